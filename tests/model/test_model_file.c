#include "support/clouds.h"

#include "base/random.h"
#include "base/registry.h"
#include "model/model.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static const synth_options street = {.kind = SYNTH_STREET, .seed = 1, .points = 8000};

static void seal(pcs_buffer *file) {
    uint32_t sum = (uint32_t)crc32_z(0, file->data, file->size - sizeof sum);
    memcpy(file->data + file->size - sizeof sum, &sum, sizeof sum);
}

static pcsem_status try_loading(const pcs_buffer *file, size_t size) {
    pcsem_model *model = NULL;
    pcsem_status status = pcsem_model_load_memory(&model, context, file->data, size);
    ck_assert((status == PCSEM_OK) == (model != NULL));
    pcsem_model_free(model);
    return status;
}

static void check_damage(pcs_buffer *file) {
    pcs_random random = {8};
    for (size_t size = 0; size < file->size; size += 1 + size / 3) {
        ck_assert_int_eq(try_loading(file, size), PCSEM_ERROR_FORMAT);
    }
    for (int round = 0; round < 200; round++) {
        size_t at = 8 + pcs_random_below(&random, round % 2 ? 1000 : (uint32_t)file->size - 12);
        uint8_t change = (uint8_t)(1 + pcs_random_below(&random, 255));
        file->data[at] ^= change;
        FAILS(try_loading(file, file->size), PCSEM_ERROR_FORMAT, "checksum");
        seal(file);
        ck_assert_int_ne(try_loading(file, file->size), PCSEM_ERROR_MEMORY);
        file->data[at] ^= change;
        seal(file);
    }
}

static void check_later_formats(pcs_buffer *file) {
    file->size -= sizeof(uint32_t);
    pcs_buffer_append(file, "more\1\0\0\0x----", 13);
    seal(file);
    OK(try_loading(file, file->size));
    file->data[file->size - 13] = 'M';
    seal(file);
    FAILS(try_loading(file, file->size), PCSEM_ERROR_UNSUPPORTED, "later pcsem");
    file->data[8] = 2;
    seal(file);
    FAILS(try_loading(file, file->size), PCSEM_ERROR_UNSUPPORTED, "format 2");
}

START_TEST(a_model_comes_back_whole_and_damage_is_refused) {
    pcsem_model *model = train_generated(street, 1);
    pcsem_model *loaded = NULL;
    OK(pcsem_model_save(model, context, "street.model"));
    OK(pcsem_model_load(&loaded, context, "street.model"));
    ck_assert(pcsem_is_model_file("street.model") && !pcsem_is_model_file("."));
    pcs_buffer files[2] = {pcs_buffer_new(context), pcs_buffer_new(context)};
    pcs_model_put(&files[0], model);
    pcs_model_put(&files[1], loaded);
    ck_assert_uint_eq(files[0].size, files[1].size);
    ck_assert_mem_eq(files[0].data, files[1].data, files[0].size);
    cloud points = cloud_generate(street);
    int32_t *codes[2] = {label_cloud(model, &points), label_cloud(loaded, &points)};
    ck_assert_double_eq(agreement(codes[0], codes[1], points.count), 1);
    check_damage(&files[0]);
    check_later_formats(&files[1]);
    for (int i = 0; i < 2; i++) {
        free(codes[i]);
        pcs_buffer_release(&files[i]);
    }
    cloud_free(&points);
    pcsem_model_free(loaded);
    pcsem_model_free(model);
}

static size_t one_column(const pcsem_setup *setup) {
    (void)setup;
    return 1;
}

static pcsem_status constant(const pcsem_setup *setup, const pcsem_batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        batch->out[i * batch->stride] = (float)(1 / setup->parameters[0]);
    }
    return PCSEM_OK;
}

static void renew_context(void) {
    pcsem_context_free(context);
    context = new_context(2);
}

START_TEST(a_model_names_the_feature_that_is_missing_or_has_changed) {
    pcsem_feature feature = {.size = sizeof feature,
                             .name = "mine",
                             .version = 3,
                             .parameters = "divisor=1",
                             .width = one_column,
                             .compute = constant};
    OK(pcsem_register_node_feature(context, &feature));
    pcsem_segment_options segments = {.size = sizeof segments, .node_features = "+mine:divisor=0"};
    pcsem_train_options options = {.size = sizeof options, .segments = &segments};
    pcsem_scene *scene = NULL;
    pcsem_model *model = NULL;
    OK(synth_scene(&scene, context, street));
    FAILS(pcsem_model_train(&model, context, (const pcsem_scene *const *)&scene, 1, &options),
          PCSEM_ERROR_DATA, "mine_0 is not finite");
    segments.node_features = "extent, mine:divisor=0.25";
    model = train_lightly(&scene, 1, &options);
    OK(pcsem_model_save(model, context, "mine.model"));
    pcsem_scene_free(scene);
    renew_context();
    ck_assert_str_eq(pcsem_model_describe(model)->node_features, "extent,mine:divisor=0.25");
    pcsem_model_free(model);
    FAILS(pcsem_model_load(&model, context, "mine.model"), PCSEM_ERROR_FORMAT,
          "unknown node feature 'mine'");
    feature.version = 4;
    OK(pcsem_register_node_feature(context, &feature));
    FAILS(pcsem_model_load(&model, context, "mine.model"), PCSEM_ERROR_FORMAT,
          "version 3 of 'mine'");
}

static pcsem_status one_segment(const pcsem_setup *setup, pcsem_segments *segments,
                                uint32_t *voxel_segment) {
    (void)setup;
    (void)segments;
    voxel_segment[0] = 0;
    return PCSEM_OK;
}

START_TEST(a_registered_part_keeps_its_own_strings) {
    char name[] = "mine";
    char parameters[] = "divisor=2";
    pcsem_feature feature = {.size = sizeof feature,
                             .name = name,
                             .parameters = parameters,
                             .width = one_column,
                             .compute = constant};
    pcsem_segmenter segmenter = {
        .size = sizeof segmenter, .name = name, .parameters = parameters, .segment = one_segment};
    OK(pcsem_register_node_feature(context, &feature));
    OK(pcsem_register_edge_feature(context, &feature));
    OK(pcsem_register_segmenter(context, &segmenter));
    name[0] = parameters[0] = '?';
    const pcsem_feature *node = pcs_lookup(context, PCSEM_REGISTRY_NODE_FEATURE, "mine");
    const pcsem_feature *edge = pcs_lookup(context, PCSEM_REGISTRY_EDGE_FEATURE, "mine");
    const pcsem_segmenter *kept = pcs_lookup(context, PCSEM_REGISTRY_SEGMENTER, "mine");
    ck_assert_str_eq(node->parameters, "divisor=2");
    ck_assert_str_eq(edge->parameters, "divisor=2");
    ck_assert_str_eq(kept->parameters, "divisor=2");
}

TEST_MAIN(a_registered_part_keeps_its_own_strings, a_model_comes_back_whole_and_damage_is_refused,
          a_model_names_the_feature_that_is_missing_or_has_changed)
