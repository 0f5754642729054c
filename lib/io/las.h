/* The structures of LAS 1.0 to 1.4, as its reader, its writer and LAZ share them. */
#ifndef PCS_IO_LAS_H
#define PCS_IO_LAS_H

#include "io/formats.h"

enum {
    PCS_LAS_FORMATS = 11,
    PCS_LAS_FIRST_EXTENDED = 6, /* Point formats from this up have 8-bit classes. */
    PCS_LAS_OLD_HEADER = 227,
    PCS_LAS_WAVE_HEADER = 235,
    PCS_LAS_COMPRESSED = 0x80,
    PCS_LAS_WAVE_SIZE = 29,
    PCS_LAS_MOST_FIELDS = 32,
    PCS_LAS_RETURNS = 15
};

enum {
    PCS_LAS_EXTRA_BYTES_ID = 4,
    PCS_LAS_LASZIP_ID = 22204
};

typedef struct __attribute__((packed)) pcs_las_header {
    char signature[4];
    uint16_t source;
    uint16_t encoding;
    uint8_t project[16];
    uint8_t major;
    uint8_t minor;
    char system[32];
    char software[32];
    uint16_t day;
    uint16_t year;
    uint16_t size;
    uint32_t points_start;
    uint32_t vlr_count;
    uint8_t format;
    uint16_t record_size;
    uint32_t old_count;
    uint32_t old_by_return[5];
    double scale[3];
    double offset[3];
    double bounds[3][2]; /* The maximum comes first. */
    uint64_t waves_start;
    uint64_t evlrs_start;
    uint32_t evlr_count;
    uint64_t count;
    uint64_t by_return[PCS_LAS_RETURNS];
} pcs_las_header;

/* An extended record has a 64-bit length, and its description comes later. */
typedef struct __attribute__((packed)) pcs_vlr_header {
    uint16_t reserved;
    char user[16];
    uint16_t id;
    uint16_t length;
    char description[32];
} pcs_vlr_header;

typedef struct __attribute__((packed)) pcs_extra_bytes {
    uint16_t reserved;
    uint8_t type;
    uint8_t options;
    char name[32];
    uint8_t unused[76];
    double scale[3];
    double offset[3];
    char description[32];
} pcs_extra_bytes;

typedef struct pcs_vlr {
    pcs_vlr_header header;
    pcs_bytes whole;
    pcs_bytes payload;
    uint64_t start; /* In the input. */
    bool extended;
} pcs_vlr;

typedef struct pcs_las {
    pcs_las_header header; /* Zeros where its version has no such field. */
    pcs_bytes header_bytes;
    pcs_vlr *vlrs; /* The extended ones come last. */
    size_t vlr_count;
    pcs_bytes gap;  /* From the records to the points. */
    pcs_bytes tail; /* From the extended records, or the points, to the end of the file. */
    uint64_t tail_start;
    const pcs_field *fields; /* As the file has them. */
    size_t field_count;
    size_t described; /* Bytes of a record that the format and `descriptors` account for. */
    pcs_bytes descriptors;
} pcs_las;

/* Where the optional parts of a point format lie; 0 if it lacks one. */
typedef struct pcs_las_shape {
    uint8_t size;
    uint8_t time;
    uint8_t colour;
    uint8_t infrared;
    uint8_t wave;
    uint8_t with_colour; /* The nearest format that has colour. */
} pcs_las_shape;

extern const pcs_las_shape pcs_las_shapes[PCS_LAS_FORMATS];
/* The record ids of a CRS's parts. */
extern const uint16_t pcs_las_crs_ids[PCS_CRS_PARTS];
/* By their number in an extra-bytes descriptor, from 1. */
extern const pcsem_type pcs_las_extra_types[10];

/* How much of the struct the header's version has. */
size_t pcs_las_known_size(const pcs_las_header *header);
/* The fields of the header's point format, x, y and z first. Returns how many. */
size_t pcs_las_fields(const pcs_las_header *header, pcs_field out[PCS_LAS_MOST_FIELDS]);
/* The nearest coordinate that the file can store. */
double pcs_las_round(const pcs_las_header *header, size_t axis, double value);
bool pcs_vlr_is(const pcs_vlr *vlr, const char *user, unsigned id);
/* Appends a record, unless the payload is too long for one. */
bool pcs_vlr_print(pcs_buffer *out, const char *user, unsigned id, pcs_bytes payload);

pcsem_status pcs_las_open(pcs_reader *reader);

#endif
