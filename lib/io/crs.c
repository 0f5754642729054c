#include "io/crs.h"

#include "io/reader.h"
#include "io/writer.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEEPEST_WKT = 16,
    /* Some PLY readers refuse lines of a thousand bytes. */
    BYTES_A_COMMENT = 200
};

/* GeoTIFF's keys and codes. */
enum {
    KEY_MODEL = 1024,
    KEY_GEOGRAPHIC = 2048,
    KEY_PROJECTED = 3072,
    KEY_LINEAR_UNIT = 3076,
    KEY_VERTICAL = 4096,
    KEY_VERTICAL_UNIT = 4099,
    MODEL_PROJECTED = 1,
    MODEL_GEOGRAPHIC = 2,
    UNIT_METRE = 9001
};

static const char *const PART_NAMES[PCS_CRS_PARTS] = {"crs_wkt", "crs_geotiff_keys",
                                                      "crs_geotiff_doubles", "crs_geotiff_ascii"};

/* The arguments are a name and a length in metres. Some writers put 1 there for a foot. */
static double parse_unit(const pcsem_context *context, pcs_text arguments) {
    pcs_text name = pcs_take_cell(&arguments, ',');
    if (!arguments.begin) {
        return 0;
    }
    pcs_text number = {arguments.begin, arguments.begin};
    while (number.end < arguments.end && *number.end && !strchr(",])", *number.end)) {
        number.end++;
    }
    double metres = 0;
    if (!pcs_parse_number(context, pcs_trim(number), PCS_DECIMAL_POINT, &metres) ||
        !(metres >= 1e-4 && metres <= 1e4)) {
        return 0;
    }
    char text[64];
    pcs_format(context, text, sizeof text, "%.*s", PCS_QUOTED(name));
    if (metres == 1 && pcs_name_among(text, "ussurveyfoot footus")) {
        return PCS_US_FOOT;
    }
    return metres == 1 && pcs_name_among(text, "foot feet") ? PCS_FOOT : metres;
}

typedef struct wkt_walk {
    const pcsem_context *context;
    pcs_text path[DEEPEST_WKT]; /* The keywords of the open brackets. */
    size_t depth;
    pcs_crs_units units;
    bool projected;
} wkt_walk;

/* A unit counts if it belongs to a reference system itself, or to one of its axes. */
static void visit_node(wkt_walk *walk, pcs_text keyword, pcs_text arguments) {
    static const char PLANAR[] = "projcs projcrs projectedcrs local_cs engcrs engineeringcrs";
    walk->projected |= pcs_text_among(keyword, PLANAR);
    walk->units.degrees |= pcs_text_among(keyword, "geogcs geogcrs geographiccrs geodcrs");
    if (!pcs_text_among(keyword, "unit lengthunit") || walk->depth == 0) {
        return;
    }
    const pcs_text *owner = &walk->path[walk->depth - 1];
    owner -= walk->depth > 1 && pcs_text_among(*owner, "axis");
    if (pcs_text_among(*owner, PLANAR) && walk->units.horizontal == 0) {
        walk->units.horizontal = parse_unit(walk->context, arguments);
    } else if (pcs_text_among(*owner, "vert_cs vertcs vertcrs verticalcrs")) {
        walk->units.vertical = parse_unit(walk->context, arguments);
    }
}

static pcs_crs_units units_of_wkt(const pcsem_context *context, pcs_bytes wkt) {
    wkt_walk walk = {.context = context};
    const char *text = (const char *)wkt.data;
    size_t word = 0;
    bool quoted = false;
    for (size_t i = 0; i < wkt.size && walk.depth < DEEPEST_WKT; i++) {
        quoted ^= text[i] == '"';
        if (quoted || !text[i] || !strchr("[](),", text[i])) {
            continue;
        }
        if (text[i] == '[' || text[i] == '(') {
            pcs_text keyword = pcs_trim((pcs_text){text + word, text + i});
            size_t end = PCS_MIN(wkt.size, i + BYTES_A_COMMENT);
            visit_node(&walk, keyword, (pcs_text){text + i + 1, text + end});
            walk.path[walk.depth++] = keyword;
        } else if (text[i] != ',' && walk.depth > 0) {
            walk.depth--;
        }
        word = i + 1;
    }
    walk.units.degrees &= !walk.projected;
    return walk.units;
}

/* The value of a key that is stored in the directory itself, or 0. */
static unsigned key_value(pcs_bytes directory, unsigned key) {
    uint16_t entry[4];
    for (size_t at = sizeof entry; at + sizeof entry <= directory.size; at += sizeof entry) {
        memcpy(entry, directory.data + at, sizeof entry);
        if (entry[0] == key && entry[1] == 0) {
            return entry[3];
        }
    }
    return 0;
}

static double unit_of_keys(pcs_bytes directory, unsigned unit_key, unsigned system_key) {
    static const double METRES[] = {1, PCS_FOOT, PCS_US_FOOT};
    unsigned unit = key_value(directory, unit_key) - UNIT_METRE;
    return unit < PCS_COUNT(METRES) ? METRES[unit]
                                    : pcs_epsg_feet(key_value(directory, system_key));
}

pcs_crs_units pcs_crs_find_units(const pcsem_context *context, const pcs_bytes crs[PCS_CRS_PARTS]) {
    pcs_crs_units units = units_of_wkt(context, crs[PCS_CRS_WKT]);
    pcs_bytes keys = crs[PCS_CRS_KEYS];
    if (units.horizontal == 0 && !units.degrees) {
        unsigned model = key_value(keys, KEY_MODEL);
        units.degrees = !key_value(keys, KEY_PROJECTED) &&
                        (model == MODEL_GEOGRAPHIC ||
                         (model != MODEL_PROJECTED && key_value(keys, KEY_GEOGRAPHIC)));
        units.horizontal = units.degrees ? 0 : unit_of_keys(keys, KEY_LINEAR_UNIT, KEY_PROJECTED);
    }
    if (units.vertical == 0) {
        units.vertical = unit_of_keys(keys, KEY_VERTICAL_UNIT, KEY_VERTICAL);
    }
    return units;
}

void pcs_crs_print_comments(pcs_writer *writer, const pcsem_scene *scene, const char *marker) {
    for (size_t part = 0; scene->file && part < PCS_CRS_PARTS; part++) {
        pcs_bytes bytes = scene->file->crs[part];
        for (size_t first = 0; first < bytes.size; first += BYTES_A_COMMENT) {
            pcs_print(writer->context, &writer->text, "%s %s ", marker, PART_NAMES[part]);
            for (size_t i = first; i < PCS_MIN(first + BYTES_A_COMMENT, bytes.size); i++) {
                uint8_t byte = bytes.data[i];
                bool plain = byte > ' ' && byte < INT8_MAX && byte != '%';
                pcs_print(writer->context, &writer->text, plain ? "%c" : "%%%02X", byte);
            }
            pcs_buffer_append(&writer->text, "\n", 1);
        }
    }
}

pcsem_status pcs_crs_read_comment(pcs_reader *reader, pcs_text comment) {
    pcs_text name = pcs_take_word(&comment);
    pcs_text text = pcs_trim(comment);
    for (size_t part = 0; part < PCS_CRS_PARTS; part++) {
        if (!pcs_text_among(name, PART_NAMES[part])) {
            continue;
        }
        pcs_bytes *bytes = &reader->file->crs[part];
        uint8_t *data = (uint8_t *)bytes->data;
        if (!data) {
            PCS_NEW(reader->context, &reader->scene->arena, data, pcs_length(reader->head));
            bytes->data = data;
        }
        for (const char *at = text.begin; at < text.end; at++) {
            data[bytes->size] = (uint8_t)*at;
            if (*at == '%' && text.end - at > 2) {
                data[bytes->size] = (uint8_t)strtoul((char[]){at[1], at[2], '\0'}, NULL, 16);
                at += 2;
            }
            bytes->size++;
        }
    }
    return PCSEM_OK;
}
