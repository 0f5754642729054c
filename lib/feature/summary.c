#include "feature/families.h"

#include "base/threads.h"

enum {
    CHUNK = 128
};

PCS_VECTORISED static pcsem_status summarise_segments(void *argument, pcs_span span) {
    const pcsem_segments *segments = argument;
    const pcsem_segments_view view = segments->view;
    const pcs_voxels voxels = segments->voxels;
    const pcs_level *levels = segments->pyramid->levels;
    for (size_t segment = span.begin; segment < span.end; segment++) {
        pcs_vec sums[4] = {{0}};
        for (size_t i = view.first_member[segment]; i < view.first_member[segment + 1]; i++) {
            uint32_t voxel = view.members[i];
            __builtin_prefetch(&levels[1].shapes[levels[0].parent[pcs_member_ahead(&view, i)]]);
            float texture = 0;
            if (voxels.colours) {
                pcs_vec colour = voxels.colours[voxel];
                float brightness = (colour[0] + colour[1] + colour[2]) * (1.0F / 3);
                texture = colour[3] / (brightness + 0.1F);
                colour[3] = brightness * brightness;
                sums[0] += colour;
            }
            if (voxels.echoes) {
                pcs_vec echo = voxels.echoes[voxel];
                float intensity = pcs_squash(echo[0]);
                sums[1] += (pcs_vec){intensity, echo[1], echo[2], intensity * intensity};
            }
            const float *shape = (const float *)&levels[1].shapes[levels[0].parent[voxel]];
            const float *column =
                (const float *)pcs_fine_column(segments->heights, segments->pyramid, voxel);
            sums[2] += *(const pcs_vec *)(shape + PCS_LINEARITY);
            sums[3] +=
                (pcs_vec){shape[PCS_NORMAL_Z], texture, column[PCS_TERRAIN], column[PCS_LOWEST]};
        }
        segments->summaries[segment] =
            *(const pcs_floats *)sums * (1 / segments->solids[segment].moments.sum[3]);
    }
    return PCSEM_OK;
}

pcsem_status pcs_segments_need_summaries(pcsem_segments *segments) {
    if (segments->summaries) {
        return PCSEM_OK;
    }
    size_t count = segments->view.segment_count;
    PCS_TRY(pcs_segments_need_heights(segments));
    PCS_NEW(segments->context, &segments->arena, segments->summaries, count);
    return pcs_parallel(segments->context, count, CHUNK, summarise_segments, segments);
}
