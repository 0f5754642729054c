/* LAS records in and out of LASzip, whose interface is a struct for one point. */
#include "io/laz.h"

#ifdef PCS_WITH_LASZIP

#include <laszip/laszip_api.h>
#include <string.h>

/* LASzip 3.4.3 never frees 72 bytes of its decoder for point formats 6 to 10. That would hide our
 * own leaks from a sanitizer. */
#if PCS_ADDRESS_SANITIZER
#include <sanitizer/lsan_interface.h>
#define WATCH_LEAKS(on) ((on) ? __lsan_enable() : __lsan_disable())
#else
#define WATCH_LEAKS(on) ((void)0)
#endif

/* Both kinds of record start as LASzip's struct does. */
enum {
    OLD_CORE = 20,
    SHARED_START = 14,
    FIVE_BIT_CLASSES = 32
};

typedef struct __attribute__((packed)) extended_core {
    uint8_t start[SHARED_START];
    uint8_t returns;
    uint8_t flags;
    uint8_t classification;
    uint8_t user_data;
    int16_t scan_angle;
    uint16_t source;
} extended_core;

typedef struct session {
    pcsem_context *context;
    const pcs_las_header *header;
    laszip_POINTER handle;
    laszip_point_struct *point;
} session;

pcsem_status pcs_laszip_require(pcsem_context *context) {
    (void)context;
    return PCSEM_OK;
}

PCS_INLINE void exchange(uint8_t *record, void *member, size_t size, bool to_record) {
    memcpy(to_record ? record : member, to_record ? member : record, size);
}

PCS_INLINE void exchange_parts(const session *zip, uint8_t *record, bool to_record) {
    const pcs_las_shape *shape = &pcs_las_shapes[zip->header->format];
    laszip_point_struct *point = zip->point;
    if (zip->header->format < PCS_LAS_FIRST_EXTENDED) {
        exchange(record, point, OLD_CORE, to_record);
    } else {
        exchange(record, point, SHARED_START, to_record);
    }
    if (shape->time) {
        exchange(record + shape->time, &point->gps_time, sizeof point->gps_time, to_record);
    }
    if (shape->colour) {
        exchange(record + shape->colour, point->rgb, 3 * sizeof *point->rgb, to_record);
    }
    if (shape->infrared) {
        exchange(record + shape->infrared, &point->rgb[3], sizeof *point->rgb, to_record);
    }
    if (shape->wave) {
        exchange(record + shape->wave, point->wave_packet, PCS_LAS_WAVE_SIZE, to_record);
    }
    if (point->num_extra_bytes > 0) {
        exchange(record + shape->size, point->extra_bytes, (size_t)point->num_extra_bytes,
                 to_record);
    }
}

static void to_extended(const laszip_point_struct *point, extended_core *core) {
    core->returns =
        (uint8_t)(point->extended_return_number | point->extended_number_of_returns << 4);
    core->flags =
        (uint8_t)(point->extended_classification_flags | point->extended_scanner_channel << 4 |
                  point->scan_direction_flag << 6 | point->edge_of_flight_line << 7);
    core->classification = point->extended_classification;
    core->user_data = point->user_data;
    core->scan_angle = point->extended_scan_angle;
    core->source = point->point_source_ID;
}

/* LASzip insists that the old fields agree with the extended ones. */
static void from_extended(const extended_core *core, laszip_point_struct *point) {
    unsigned flags = core->flags;
    point->extended_point_type = 1;
    point->extended_return_number = core->returns & 15U;
    point->extended_number_of_returns = core->returns >> 4 & 15U;
    point->extended_classification_flags = flags & 15U;
    point->synthetic_flag = flags & 1U;
    point->keypoint_flag = flags >> 1 & 1U;
    point->withheld_flag = flags >> 2 & 1U;
    point->extended_scanner_channel = flags >> 4 & 3U;
    point->scan_direction_flag = flags >> 6 & 1U;
    point->edge_of_flight_line = flags >> 7 & 1U;
    point->extended_classification = core->classification;
    point->classification =
        (core->classification < FIVE_BIT_CLASSES ? core->classification : 0U) & 31U;
    point->user_data = core->user_data;
    point->extended_scan_angle = core->scan_angle;
    point->point_source_ID = core->source;
}

static pcsem_status failure(const session *zip, pcsem_status status) {
    laszip_CHAR *message = NULL;
    laszip_get_error(zip->handle, &message);
    return PCS_FAIL(zip->context, status, "%s: LASzip says \"%s\"",
                    status == PCSEM_ERROR_FORMAT ? "the compressed points are damaged or truncated"
                                                 : "cannot write the compressed points",
                    message ? message : "");
}

static pcsem_status read_points(session *zip, uint64_t first, size_t count, bool look_past,
                                uint8_t *records) {
    const pcs_las_header *header = zip->header;
    if (laszip_get_point_pointer(zip->handle, &zip->point) ||
        zip->point->num_extra_bytes != header->record_size - pcs_las_shapes[header->format].size ||
        (first > 0 && laszip_seek_point(zip->handle, (laszip_I64)first))) {
        return failure(zip, PCSEM_ERROR_FORMAT);
    }
    for (size_t i = 0; i < count; i++, records += header->record_size) {
        if (i % PCS_LAZ_CHUNK == 0) {
            PCS_TRY(pcs_poll_cancel(zip->context));
        }
        if (laszip_read_point(zip->handle)) {
            return failure(zip, PCSEM_ERROR_FORMAT);
        }
        exchange_parts(zip, records, true);
        if (header->format >= PCS_LAS_FIRST_EXTENDED) {
            to_extended(zip->point, (extended_core *)records);
        }
    }
    return look_past && laszip_read_point(zip->handle) ? failure(zip, PCSEM_ERROR_FORMAT)
                                                       : PCSEM_OK;
}

pcsem_status pcs_laszip_decode(pcsem_context *context, const char *path,
                               const pcs_las_header *header, uint64_t first, size_t count,
                               bool look_past, uint8_t *records) {
    session zip = {.context = context, .header = header};
    if (laszip_create(&zip.handle)) {
        return PCS_OUT_OF_MEMORY(context);
    }
    laszip_BOOL compressed = 0;
    WATCH_LEAKS(false);
    pcsem_status status = laszip_open_reader(zip.handle, path, &compressed)
                              ? failure(&zip, PCSEM_ERROR_FORMAT)
                              : read_points(&zip, first, count, look_past, records);
    WATCH_LEAKS(true);
    laszip_close_reader(zip.handle);
    laszip_destroy(zip.handle);
    return status;
}

static bool open_writer(session *zip, const char *path, size_t count) {
    laszip_header_struct *header = NULL;
    if (laszip_get_header_pointer(zip->handle, &header)) {
        return false;
    }
    header->version_minor = 4;
    header->header_size = sizeof *zip->header;
    header->offset_to_point_data = sizeof *zip->header;
    header->point_data_format = zip->header->format;
    header->point_data_record_length = zip->header->record_size;
    header->extended_number_of_point_records = count;
    return !laszip_request_native_extension(zip->handle, 1) &&
           !laszip_set_chunk_size(zip->handle, PCS_LAZ_CHUNK) &&
           !laszip_open_writer(zip->handle, path, 1) &&
           !laszip_get_point_pointer(zip->handle, &zip->point);
}

pcsem_status pcs_laszip_encode(pcsem_context *context, const char *path,
                               const pcs_las_header *header, const uint8_t *records, size_t count) {
    session zip = {.context = context, .header = header};
    if (laszip_create(&zip.handle)) {
        return PCS_OUT_OF_MEMORY(context);
    }
    bool written = open_writer(&zip, path, count);
    for (size_t i = 0; written && i < count; i++, records += header->record_size) {
        exchange_parts(&zip, (uint8_t *)records, false);
        if (header->format >= PCS_LAS_FIRST_EXTENDED) {
            from_extended((const extended_core *)records, zip.point);
        }
        written = !laszip_write_point(zip.handle);
    }
    pcsem_status status = written ? PCSEM_OK : failure(&zip, PCSEM_ERROR_IO);
    if (laszip_close_writer(zip.handle) && written) {
        status = failure(&zip, PCSEM_ERROR_IO);
    }
    laszip_destroy(zip.handle);
    return status;
}

#else

pcsem_status pcs_laszip_require(pcsem_context *context) {
    return PCS_FAIL(
        context, PCSEM_ERROR_UNSUPPORTED,
        "this build cannot do LAZ, for lack of LASzip: run scripts/get-laszip and build "
        "again, or use LAS");
}

pcsem_status pcs_laszip_decode(pcsem_context *context, const char *path,
                               const pcs_las_header *header, uint64_t first, size_t count,
                               bool look_past, uint8_t *records) {
    (void)path;
    (void)header;
    (void)first;
    (void)count;
    (void)look_past;
    (void)records;
    return pcs_laszip_require(context);
}

pcsem_status pcs_laszip_encode(pcsem_context *context, const char *path,
                               const pcs_las_header *header, const uint8_t *records, size_t count) {
    (void)path;
    (void)header;
    (void)records;
    (void)count;
    return pcs_laszip_require(context);
}

#endif
