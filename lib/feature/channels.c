/* "channels": a segment's colour, intensity and returns, as far as they are in use. */
#include "feature/families.h"

const pcs_optional_column pcs_channel_names[PCS_MOST_CHANNEL_COLUMNS] = {
    {"brightness", PCSEM_CHANNEL_COLOUR},        {"redness", PCSEM_CHANNEL_COLOUR},
    {"greenness", PCSEM_CHANNEL_COLOUR},         {"saturation", PCSEM_CHANNEL_COLOUR},
    {"brightness_spread", PCSEM_CHANNEL_COLOUR}, {"texture", PCSEM_CHANNEL_COLOUR},
    {"intensity", PCSEM_CHANNEL_INTENSITY},      {"intensity_spread", PCSEM_CHANNEL_INTENSITY},
    {"several_returns", PCSEM_CHANNEL_RETURNS},  {"not_last_return", PCSEM_CHANNEL_RETURNS}};

size_t pcs_channel_columns(const pcsem_setup *setup) {
    uint8_t used[PCS_MOST_CHANNEL_COLUMNS];
    return pcs_list_columns(setup, pcs_channel_names, PCS_MOST_CHANNEL_COLUMNS, used);
}

static float spread(float mean, float mean_square) {
    return sqrtf(PCS_MAX(mean_square - mean * mean, 0.0F));
}

void pcs_describe_channels(uint32_t channels, const pcs_floats *summary, float *out) {
    const float *mean = (const float *)summary;
    if (channels & PCSEM_CHANNEL_COLOUR) {
        float red = mean[PCS_MEAN_RED];
        float green = mean[PCS_MEAN_GREEN];
        float blue = mean[PCS_MEAN_BLUE];
        float brightness = (red + green + blue) / 3;
        float inverse = 1 / (brightness + 0.05F);
        *out++ = brightness;
        *out++ = (red - blue) * inverse;
        *out++ = (green - (red + blue) / 2) * inverse;
        *out++ =
            (PCS_MAX(red, PCS_MAX(green, blue)) - PCS_MIN(red, PCS_MIN(green, blue))) * inverse;
        *out++ = spread(brightness, mean[PCS_MEAN_BRIGHTNESS_SQUARED]);
        *out++ = pcs_squash(100 * mean[PCS_MEAN_TEXTURE]);
    }
    if (channels & PCSEM_CHANNEL_INTENSITY) {
        *out++ = mean[PCS_MEAN_INTENSITY];
        *out++ = spread(mean[PCS_MEAN_INTENSITY], mean[PCS_MEAN_INTENSITY_SQUARED]);
    }
    if (channels & PCSEM_CHANNEL_RETURNS) {
        out[0] = mean[PCS_MEAN_SEVERAL_RETURNS];
        out[1] = mean[PCS_MEAN_NOT_LAST];
    }
}

static void column(const pcsem_setup *setup, size_t index, pcsem_column *out) {
    pcs_name_column(setup, pcs_channel_names, "mean", index, out);
}

static pcsem_status prepare(const pcsem_setup *setup, pcsem_segments *segments, void **state) {
    (void)setup;
    (void)state;
    return pcs_segments_need_summaries(segments);
}

static pcsem_status compute(const pcsem_setup *setup, const pcsem_batch *batch) {
    for (size_t row = 0; row < batch->count; row++) {
        pcs_describe_channels(setup->channels, &batch->segments->summaries[batch->first + row],
                              batch->out + row * batch->stride);
    }
    return PCSEM_OK;
}

const pcsem_feature pcs_channels_feature = {.size = sizeof(pcsem_feature),
                                            .name = "channels",
                                            .version = 1,
                                            .width = pcs_channel_columns,
                                            .column = column,
                                            .prepare = prepare,
                                            .compute = compute};
