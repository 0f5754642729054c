/* RGB-D frames, in memory and in folders, and the up direction. */
#include "io/files.h"

#include "io/image.h"

#include <synth/synth.h>

#include <png.h>
#include <unistd.h>

/* After stdio.h, which it needs. */
#include <jpeglib.h>

enum {
    WIDTH = 160,
    HEIGHT = 120,
    VIEWS = 4
};

/* A turn that leaves no axis where it was. Its last column is where z goes. */
static const double TURN[3][3] = {
    {2.0 / 3, -1.0 / 3, 2.0 / 3}, {2.0 / 3, 2.0 / 3, -1.0 / 3}, {-1.0 / 3, 2.0 / 3, 2.0 / 3}};

static pcsem_scene *stitch(const pcsem_frame *frames, size_t count, size_t stride) {
    pcsem_scene *scene = NULL;
    OK(pcsem_scene_create(&scene, context));
    OK(pcsem_scene_set_frames(scene, frames, count, stride));
    return scene;
}

static void expect_up(const pcsem_scene *scene, double x, double y, double z, double degrees) {
    double up[3];
    OK(pcsem_scene_get_up(scene, up));
    ck_assert_msg(up[0] * x + up[1] * y + up[2] * z >= cos(degrees * M_PI / 180),
                  "up is (%g, %g, %g), not (%g, %g, %g)", up[0], up[1], up[2], x, y, z);
}

START_TEST(readings_become_points_in_order) {
    const uint16_t depth[2][4] = {{1000, 0, 2000, 9}, {65535, 500, 0, 9}};
    const uint8_t colour[18] = {[6] = 1, 2, 3};
    pcsem_frame frames[2] = {{.size = sizeof *frames,
                              .width = 3,
                              .height = 2,
                              .fx = 2,
                              .fy = 4,
                              .cx = 1,
                              .cy = 0.5,
                              .depth = depth,
                              .depth_row = sizeof *depth,
                              .colour = colour,
                              .blue_first = 1}};
    frames[1] = frames[0];
    frames[1].depth = (const float[]){NAN, -1, 0, INFINITY, 0, 3};
    frames[1].depth_type = PCSEM_FLOAT32;
    frames[1].depth_row = 0;
    frames[1].labels = (const uint16_t[]){0, 0, 0, 0, 0, 700};
    memcpy(frames[1].pose, (const double[]){0, -1, 0, 500000, 1, 0, 0, 20, 0, 0, 1, 30, 0, 0, 0, 1},
           sizeof frames->pose);
    pcsem_scene *scene = stitch(frames, 2, 0);
    uint32_t sources[2][4];
    ck_assert_uint_eq(pcsem_scene_size(scene), 4);
    OK(pcsem_scene_get_pixels(scene, sources[0], sources[1]));
    ck_assert_mem_eq(sources, ((uint32_t[]){0, 0, 0, 1, 0, 2, 4, 5}), sizeof sources);
    ck_assert(value_at(scene, "x", 1) == 1 && value_at(scene, "y", 1) == -0.25 &&
              value_at(scene, "red", 1) == 3);
    ck_assert(value_at(scene, "x", 3) == 499999.625 && value_at(scene, "y", 3) == 21.5 &&
              value_at(scene, "z", 3) == 33);
    expect_labels(scene, CODES(-1, -1, -1, 700));
    double camera[3];
    ck_assert(pcs_scene_camera(scene, 3, camera) && camera[1] == 20);
    ck_assert(pcs_scene_camera(scene, 2, camera) && camera[1] == 0);
    OK(pcsem_scene_set_frames(scene, frames, 1, 2));
    ck_assert_uint_eq(pcsem_scene_size(scene), 2);
    frames[1].pose[1] = 5;
    FAILS(pcsem_scene_set_frames(scene, frames, 2, 0), PCSEM_ERROR_ARGUMENT, "frame 1: its pose");
    ck_assert_uint_eq(pcsem_scene_size(scene), 0);
    pcsem_scene_free(scene);
}

static void save_grey(const char *path, const void *pixels, png_uint_32 format, png_uint_32 width) {
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = width, .height = HEIGHT, .format = format};
    ck_assert(png_image_write_to_file(&image, path, 0, pixels, 0, NULL));
}

static void save_jpeg(const char *path, const uint8_t *rgb) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &bytes, &size);
    jpeg.image_width = WIDTH;
    jpeg.image_height = HEIGHT;
    jpeg.input_components = 3;
    jpeg.in_color_space = JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    for (size_t row = 0; row < HEIGHT; row++) {
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){(uint8_t *)rgb + 3 * row * WIDTH}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    save(path, bytes, size);
    free(bytes);
}

static void save_numbers(const char *path, const double *numbers, size_t count) {
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    for (size_t i = 0; i < count; i++) {
        fprintf(file, "%.17g\t", numbers[i]);
    }
    fclose(file);
}

/* Frames 9 and 10, which sort the other way as text. */
static pcsem_frame *save_folder(void) {
    pcsem_frame *frames = NULL;
    OK(synth_room_views(&frames, context, 1, 2, WIDTH, HEIGHT));
    save_numbers("camera-intrinsics.txt",
                 (const double[]){frames->fx, 0, frames->cx, 0, frames->fy, frames->cy, 0, 0, 1},
                 9);
    save_numbers("frame-9.pose.txt", frames[0].pose, 16);
    save_numbers("frame-10.pose.txt", frames[1].pose, 16);
    save_grey("frame-9.depth.png", frames[0].depth, PNG_FORMAT_LINEAR_Y, WIDTH);
    save_grey("frame-10.depth.png", frames[1].depth, PNG_FORMAT_LINEAR_Y, WIDTH);
    OK(pcs_write_png(context, "frame-9.color.png", frames[0].colour, WIDTH, HEIGHT));
    save_jpeg("frame-10.color.jpg", frames[1].colour);
    static uint8_t codes[WIDTH * HEIGHT];
    pcs_copy_strided(codes, 1, (const uint8_t *)frames[0].labels, 2, 1, sizeof codes);
    save_grey("frame-9.label.png", codes, PNG_FORMAT_GRAY, WIDTH);
    save_grey("frame-10.label.png", frames[1].labels, PNG_FORMAT_LINEAR_Y, WIDTH);
    return frames;
}

START_TEST(a_folder_gives_the_scene_of_its_frames) {
    pcsem_frame *frames = save_folder();
    pcsem_scene *expected = stitch(frames, 2, 0);
    pcsem_scene *scene = load(".");
    expect_same_field(expected, scene, "x", 0);
    expect_same_field(expected, scene, "label", 0);
    double *greens[] = {values_of(expected, "green"), values_of(scene, "green")};
    double errors[2] = {0};
    for (size_t i = 0; i < scene->count; i++) {
        errors[i >= scene->views[1].first] +=
            fabs(greens[0][i] - greens[1][i]) / (double)scene->count;
    }
    ck_assert(errors[0] == 0 && errors[1] < 5);
    free(greens[0]);
    free(greens[1]);
    pcsem_scene_free(scene);
    pcsem_scene_free(expected);
    free(frames);
}

START_TEST(a_faulty_folder_names_the_file) {
    static const char *const CUT[] = {"frame-10.color.jpg", "frame-9.depth.png",
                                      "frame-9.pose.txt"};
    for (size_t i = 0; i < PCS_COUNT(CUT); i++) {
        free(save_folder());
        size_t size = 0;
        free(slurp(CUT[i], &size));
        ck_assert_int_eq(truncate(CUT[i], (off_t)size / 2), 0);
        FAILS(try_load("."), PCSEM_ERROR_FORMAT, CUT[i]);
    }
    pcsem_frame *frames = save_folder();
    save_grey("frame-9.label.png", frames->labels, PNG_FORMAT_GRAY, WIDTH / 2);
    FAILS(try_load("."), PCSEM_ERROR_FORMAT, "80x120");
    save_grey("frame-9.depth.png", frames->depth, PNG_FORMAT_GRAY, WIDTH);
    FAILS(try_load("."), PCSEM_ERROR_FORMAT, "16-bit");
    ck_assert_int_eq(unlink("frame-9.depth.png"), 0);
    FAILS(try_load("."), PCSEM_ERROR_IO, "frame-9.depth.png");
    free(frames);
}

START_TEST(up_is_found_in_a_turned_world) {
    for (uint64_t seed = 1; seed <= 3; seed++) {
        pcsem_frame *frames = NULL;
        OK(synth_room_views(&frames, context, seed, VIEWS, WIDTH, HEIGHT));
        for (pcsem_frame *frame = frames; frame < frames + VIEWS; frame++) {
            double turned[12] = {0};
            for (size_t i = 0; i < 36; i++) {
                turned[i / 3] += TURN[i / 12][i % 3] * frame->pose[4 * (i % 3) + i / 3 % 4];
            }
            memcpy(frame->pose, turned, sizeof turned);
        }
        for (size_t count = 1; count <= VIEWS; count += VIEWS - 1) {
            pcsem_scene *scene = stitch(frames, count, seed);
            expect_up(scene, TURN[0][2], TURN[1][2], TURN[2][2], 2);
            pcsem_scene_free(scene);
        }
        free(frames);
    }
}

/* The rays of a camera that looks `pitch` radians down meet a wall ahead, or the floor. */
static pcsem_scene *image_of_a_wall(double pitch, double distance) {
    static double xyz[HEIGHT * WIDTH][3];
    for (size_t i = 0; i < PCS_COUNT(xyz); i++) {
        size_t row = i / WIDTH;
        const double ray[3] = {((double)(i % WIDTH) - 80) / 140, ((double)row - 60) / 140, 1};
        double ahead = cos(pitch) - ray[1] * sin(pitch);
        double down = sin(pitch) + ray[1] * cos(pitch);
        double depth = down > 0 ? PCS_MIN(distance / ahead, 1.5 / down) : distance / ahead;
        for (size_t axis = 0; axis < 3; axis++) {
            xyz[i][axis] = depth * ray[axis];
        }
    }
    pcsem_scene *scene = NULL;
    OK(pcsem_scene_create(&scene, context));
    OK(pcsem_scene_set_points(scene, PCS_COUNT(xyz), PCSEM_FLOAT64, xyz, 0));
    expect_up(scene, 0, 0, 1, 0);
    OK(pcsem_scene_set_width(scene, WIDTH));
    return scene;
}

START_TEST(one_wall_is_not_taken_for_the_floor) {
    for (int step = -2; step <= 5; step++) {
        double pitch = 0.17 * step;
        pcsem_scene *scene = image_of_a_wall(pitch, step < 3 ? 1 : 3);
        expect_up(scene, 0, -cos(pitch), -sin(pitch), 2);
        pcsem_scene_free(scene);
    }
}

START_TEST(an_image_that_is_not_a_cameras_is_z_up) {
    pcsem_scene *scene = image_of_a_wall(0.3, 3);
    double *depths = values_of(scene, "z");
    OK(pcsem_scene_set_field(scene, "x", PCSEM_FLOAT64, depths, 0));
    expect_up(scene, 0, 0, 1, 0);
    free(depths);
    pcsem_scene_free(scene);
}

START_TEST(up_is_estimated_for_a_bare_cloud_on_request) {
    for (synth_kind kind = SYNTH_ROOM; kind <= SYNTH_LANDSCAPE; kind++) {
        pcsem_scene *scene = NULL;
        OK(synth_scene(&scene, context, (synth_options){.kind = kind, .seed = 2, .points = 30000}));
        double *heights = values_of(scene, "z");
        double *widths = values_of(scene, "y");
        for (size_t i = 0; i < scene->count; i++) {
            heights[i] = -heights[i];
        }
        OK(pcsem_scene_set_field(scene, "y", PCSEM_FLOAT64, heights, 0));
        OK(pcsem_scene_set_field(scene, "z", PCSEM_FLOAT64, widths, 0));
        OK(pcsem_scene_set_up(scene, NULL));
        expect_up(scene, 0, -1, 0, kind == SYNTH_LANDSCAPE ? 15 : 4);
        free(heights);
        free(widths);
        pcsem_scene_free(scene);
    }
}

TEST_MAIN(readings_become_points_in_order, a_folder_gives_the_scene_of_its_frames,
          a_faulty_folder_names_the_file, up_is_found_in_a_turned_world,
          one_wall_is_not_taken_for_the_floor, an_image_that_is_not_a_cameras_is_z_up,
          up_is_estimated_for_a_bare_cloud_on_request)
