/* libpng and libjpeg report errors by a long jump, so each decoder keeps its state in a struct that
 * belongs to the function above the jump. */
#include "io/image.h"

#include "io/output.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>
#include <png.h>

enum {
    PNG_SIGNATURE = 8,
    /* Deflate shrinks at most 1032 times, and a pixel takes at least a bit; JPEG needs two bits for
     * a block of 64 pixels. */
    MOST_PIXELS_A_BYTE = 1032 * 8
};

static pcsem_status encode_png(pcsem_context *context, png_image *image, const uint8_t *rgb,
                               pcs_arena *arena, const char *path) {
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(*image);
    uint8_t *bytes = NULL;
    PCS_NEW(context, arena, bytes, size);
    if (!png_image_write_to_memory(image, bytes, &size, 0, rgb, 0, NULL)) {
        return PCS_FAIL(context, PCSEM_ERROR_IO, "cannot write %s: %s", path, image->message);
    }
    return pcs_write_file(context, path, bytes, size);
}

pcsem_status pcs_write_png(pcsem_context *context, const char *path, const uint8_t *rgb,
                           size_t width, size_t height) {
    if (width - 1 >= PCS_MAX_IMAGE_SIDE || height - 1 >= PCS_MAX_IMAGE_SIDE) {
        return PCS_FAIL(context, PCSEM_ERROR_LIMIT, "a picture has 1 to %d pixels a side",
                        PCS_MAX_IMAGE_SIDE);
    }
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)width,
                       .height = (png_uint_32)height,
                       .format = PNG_FORMAT_RGB,
                       .flags = PNG_IMAGE_FLAG_FAST};
    pcs_arena arena = pcs_arena_new(context);
    pcsem_status status = encode_png(context, &image, rgb, &arena, path);
    pcs_arena_release(&arena);
    return status;
}

typedef struct decoder {
    struct jpeg_error_mgr jpeg_errors; /* First, so that libjpeg's pointer leads back here. */
    jmp_buf escape;
    pcsem_context *context;
    const uint8_t *data;
    size_t size;
    size_t position;
    pcs_image_kind kind;
    pcs_arena *arena;
    pcs_image *image;
    png_structp png;
    png_infop png_info;
    struct jpeg_decompress_struct jpeg;
} decoder;

static _Noreturn void escape(decoder *state, const char *cause) {
    pcs_set_error(state->context, "the image is damaged or truncated: %s", cause);
    longjmp(state->escape, 1);
}

static pcsem_status allocate_pixels(decoder *state, size_t width, size_t height) {
    if (width > PCS_MAX_IMAGE_SIDE || height > PCS_MAX_IMAGE_SIDE) {
        return PCS_FAIL(state->context, PCSEM_ERROR_LIMIT,
                        "the image is over the limit of %d pixels a side", PCS_MAX_IMAGE_SIDE);
    }
    if (width * height / MOST_PIXELS_A_BYTE > state->size) {
        escape(state, "it is too short for its pixels");
    }
    size_t pixel_size = state->kind == PCS_IMAGE_COLOUR ? 3 : sizeof(uint16_t);
    *state->image = (pcs_image){width, height, NULL};
    PCS_ALLOCATED(state->context,
                  state->image->pixels = pcs_arena_take(state->arena, width * height, pixel_size));
    return PCSEM_OK;
}

static void on_png_error(png_structp png, png_const_charp message) {
    escape(png_get_error_ptr(png), message);
}

static void on_png_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static void feed_png(png_structp png, png_bytep out, size_t size) {
    decoder *state = png_get_io_ptr(png);
    if (size > state->size - state->position) {
        escape(state, "it ends early");
    }
    memcpy(out, state->data + state->position, size);
    state->position += size;
}

static pcsem_status choose_png_form(const decoder *state) {
    png_structp png = state->png;
    int type = png_get_color_type(png, state->png_info);
    bool grey = !(type & PNG_COLOR_MASK_COLOR);
    if (state->kind == PCS_IMAGE_COLOUR) {
        png_set_expand(png);
        png_set_strip_16(png);
        png_set_gray_to_rgb(png);
    } else if (state->kind == PCS_IMAGE_DEPTH &&
               (!grey || png_get_bit_depth(png, state->png_info) != 16)) {
        return PCS_FAIL(state->context, PCSEM_ERROR_FORMAT,
                        "a depth image must be 16-bit grey, in millimetres");
    } else if (!grey && type != PNG_COLOR_TYPE_PALETTE) {
        return PCS_FAIL(state->context, PCSEM_ERROR_FORMAT,
                        "a label image must hold codes, as grey levels or a palette's indices");
    } else {
        png_set_packing(png);
        png_set_swap(png);
    }
    png_set_strip_alpha(png);
    return PCSEM_OK;
}

static pcsem_status decode_png(decoder *state) {
    state->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, state, on_png_error, on_png_warning);
    state->png_info = png_create_info_struct(state->png);
    PCS_ALLOCATED(state->context, state->png_info);
    png_structp png = state->png;
    png_set_read_fn(png, state, feed_png);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, state->png_info);
    size_t width = png_get_image_width(png, state->png_info);
    size_t height = png_get_image_height(png, state->png_info);
    PCS_TRY(choose_png_form(state));
    PCS_TRY(allocate_pixels(state, width, height));
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, state->png_info);
    size_t row_size = png_get_rowbytes(png, state->png_info);
    uint8_t *bytes = state->image->pixels;
    for (size_t row = 0; row < height * (size_t)passes; row++) {
        png_read_row(png, bytes + row % height * row_size, NULL);
    }
    png_read_end(png, NULL);
    uint16_t *codes = state->image->pixels;
    for (size_t i = row_size == width ? width * height : 0; i > 0; i--) {
        codes[i - 1] = bytes[i - 1];
    }
    return PCSEM_OK;
}

static void on_jpeg_error(j_common_ptr jpeg) {
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    escape((decoder *)jpeg->err, message);
}

/* After a warning libjpeg would make up the missing pixels. */
static void on_jpeg_message(j_common_ptr jpeg, int level) {
    if (level < 0) {
        on_jpeg_error(jpeg);
    }
}

static pcsem_status decode_jpeg(decoder *state) {
    struct jpeg_decompress_struct *jpeg = &state->jpeg;
    jpeg->err = jpeg_std_error(&state->jpeg_errors);
    jpeg->err->error_exit = on_jpeg_error;
    jpeg->err->emit_message = on_jpeg_message;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, state->data, state->size);
    jpeg_read_header(jpeg, TRUE);
    jpeg->out_color_space = JCS_RGB;
    PCS_TRY(allocate_pixels(state, jpeg->image_width, jpeg->image_height));
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row =
            (uint8_t *)state->image->pixels + 3 * state->image->width * jpeg->output_scanline;
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    return PCSEM_OK;
}

static pcsem_status decode_guarded(decoder *state) {
    if (setjmp(state->escape) != 0) {
        return PCSEM_ERROR_FORMAT;
    }
    if (state->size >= PNG_SIGNATURE && png_sig_cmp(state->data, 0, PNG_SIGNATURE) == 0) {
        return decode_png(state);
    }
    if (state->kind != PCS_IMAGE_COLOUR) {
        return PCS_FAIL(state->context, PCSEM_ERROR_FORMAT, "it is not a PNG image");
    }
    return decode_jpeg(state);
}

pcsem_status pcs_decode_image(pcsem_context *context, const uint8_t *data, size_t size,
                              pcs_image_kind kind, pcs_arena *arena, pcs_image *out) {
    decoder state = {
        .context = context, .data = data, .size = size, .kind = kind, .arena = arena, .image = out};
    pcsem_status status = decode_guarded(&state);
    png_destroy_read_struct(&state.png, &state.png_info, NULL);
    jpeg_destroy_decompress(&state.jpeg);
    return status;
}
