/* The point formats of LAS. */
#include "io/las.h"

#include <math.h>
#include <string.h>

_Static_assert(sizeof(pcs_las_header) == 375 && sizeof(pcs_vlr_header) == 54 &&
                   sizeof(pcs_extra_bytes) == 192,
               "the structs must match the file's bytes");

const pcs_las_shape pcs_las_shapes[PCS_LAS_FORMATS] = {
    {20, 0, 0, 0, 0, 2},    {28, 20, 0, 0, 0, 3},   {26, 0, 20, 0, 0, 2},    {34, 20, 28, 0, 0, 3},
    {57, 20, 0, 0, 28, 5},  {63, 20, 28, 0, 34, 5}, {30, 22, 0, 0, 0, 7},    {36, 22, 30, 0, 0, 7},
    {38, 22, 30, 36, 0, 8}, {59, 22, 0, 0, 30, 10}, {67, 22, 30, 36, 38, 10}};

const uint16_t pcs_las_crs_ids[PCS_CRS_PARTS] = {2112, 34735, 34736, 34737};

const pcsem_type pcs_las_extra_types[10] = {PCSEM_UINT8,   PCSEM_INT8,   PCSEM_UINT16, PCSEM_INT16,
                                            PCSEM_UINT32,  PCSEM_INT32,  PCSEM_UINT64, PCSEM_INT64,
                                            PCSEM_FLOAT32, PCSEM_FLOAT64};

/* Each list ends with a nameless entry. */
typedef struct entry {
    const char *name;
    pcsem_type type;
    uint8_t place;
    uint8_t shift;
    uint8_t bits;
} entry;

static const entry COMMON[] = {{"x", PCSEM_INT32, 0, 0, 0},
                               {"y", PCSEM_INT32, 4, 0, 0},
                               {"z", PCSEM_INT32, 8, 0, 0},
                               {"intensity", PCSEM_UINT16, 12, 0, 0},
                               {0}};

static const entry OLD[] = {
    {"return_number", PCSEM_UINT8, 14, 0, 3},       {"number_of_returns", PCSEM_UINT8, 14, 3, 3},
    {"scan_direction_flag", PCSEM_UINT8, 14, 6, 1}, {"edge_of_flight_line", PCSEM_UINT8, 14, 7, 1},
    {"classification", PCSEM_UINT8, 15, 0, 5},      {"synthetic", PCSEM_UINT8, 15, 5, 1},
    {"key_point", PCSEM_UINT8, 15, 6, 1},           {"withheld", PCSEM_UINT8, 15, 7, 1},
    {"scan_angle_rank", PCSEM_INT8, 16, 0, 0},      {"user_data", PCSEM_UINT8, 17, 0, 0},
    {"point_source_id", PCSEM_UINT16, 18, 0, 0},    {0}};

static const entry EXTENDED[] = {{"return_number", PCSEM_UINT8, 14, 0, 4},
                                 {"number_of_returns", PCSEM_UINT8, 14, 4, 4},
                                 {"synthetic", PCSEM_UINT8, 15, 0, 1},
                                 {"key_point", PCSEM_UINT8, 15, 1, 1},
                                 {"withheld", PCSEM_UINT8, 15, 2, 1},
                                 {"overlap", PCSEM_UINT8, 15, 3, 1},
                                 {"scanner_channel", PCSEM_UINT8, 15, 4, 2},
                                 {"scan_direction_flag", PCSEM_UINT8, 15, 6, 1},
                                 {"edge_of_flight_line", PCSEM_UINT8, 15, 7, 1},
                                 {"classification", PCSEM_UINT8, 16, 0, 0},
                                 {"user_data", PCSEM_UINT8, 17, 0, 0},
                                 {"scan_angle", PCSEM_INT16, 18, 0, 0},
                                 {"point_source_id", PCSEM_UINT16, 20, 0, 0},
                                 {0}};

static const entry TIME[] = {{"gps_time", PCSEM_FLOAT64, 0, 0, 0}, {0}};

static const entry COLOUR[] = {{"red", PCSEM_UINT16, 0, 0, 0},
                               {"green", PCSEM_UINT16, 2, 0, 0},
                               {"blue", PCSEM_UINT16, 4, 0, 0},
                               {0}};

static const entry INFRARED[] = {{"nir", PCSEM_UINT16, 0, 0, 0}, {0}};

static const entry WAVE[] = {{"wavepacket_index", PCSEM_UINT8, 0, 0, 0},
                             {"wavepacket_offset", PCSEM_UINT64, 1, 0, 0},
                             {"wavepacket_size", PCSEM_UINT32, 9, 0, 0},
                             {"return_point_wave_location", PCSEM_FLOAT32, 13, 0, 0},
                             {"x_t", PCSEM_FLOAT32, 17, 0, 0},
                             {"y_t", PCSEM_FLOAT32, 21, 0, 0},
                             {"z_t", PCSEM_FLOAT32, 25, 0, 0},
                             {0}};

size_t pcs_las_known_size(const pcs_las_header *header) {
    size_t size = header->minor == 4 ? sizeof *header : PCS_LAS_OLD_HEADER;
    return header->minor == 3 && header->size >= PCS_LAS_WAVE_HEADER ? PCS_LAS_WAVE_HEADER : size;
}

size_t pcs_las_fields(const pcs_las_header *header, pcs_field out[PCS_LAS_MOST_FIELDS]) {
    const pcs_las_shape *shape = &pcs_las_shapes[header->format];
    const entry *const parts[] = {
        COMMON, header->format < PCS_LAS_FIRST_EXTENDED ? OLD : EXTENDED, TIME, COLOUR, INFRARED,
        WAVE};
    const size_t places[] = {0, 0, shape->time, shape->colour, shape->infrared, shape->wave};
    size_t count = 0;
    for (size_t i = 0; i < PCS_COUNT(parts); i++) {
        for (const entry *next = parts[i]; next->name && (i < 2 || places[i] > 0); next++) {
            out[count++] = (pcs_field){.name = next->name,
                                       .type = next->type,
                                       .width = 1,
                                       .shift = next->shift,
                                       .bits = next->bits,
                                       .in_record = true,
                                       .place = places[i] + next->place};
        }
    }
    for (size_t axis = 0; axis < 3; axis++) {
        out[axis].scale = header->scale[axis];
        out[axis].offset = header->offset[axis];
    }
    return count;
}

double pcs_las_round(const pcs_las_header *header, size_t axis, double value) {
    double steps = nearbyint((value - header->offset[axis]) / header->scale[axis]);
    return steps * header->scale[axis] + header->offset[axis];
}

bool pcs_vlr_is(const pcs_vlr *vlr, const char *user, unsigned id) {
    return vlr->header.id == id && strncmp(vlr->header.user, user, sizeof vlr->header.user) == 0;
}

bool pcs_vlr_print(pcs_buffer *out, const char *user, unsigned id, pcs_bytes payload) {
    pcs_vlr_header header = {.id = (uint16_t)id, .length = (uint16_t)payload.size};
    memcpy(header.user, user, strlen(user) + 1);
    if (payload.size <= UINT16_MAX) {
        pcs_buffer_append(out, &header, sizeof header);
        pcs_buffer_append(out, payload.data, payload.size);
    }
    return payload.size <= UINT16_MAX;
}
