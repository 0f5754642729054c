#include "segment/regions.h"

#include "base/random.h"
#include "base/threads.h"

#include <math.h>

enum {
    CHUNK = 256,
    /* A voxel with this many neighbours, itself included, or fewer also looks at coarser cells. */
    LONELY = 3,
    LAST_BRIDGE_LEVEL = 3,
    MOST_BRIDGES = 27,
    /* Fewer cells than this give no reliable normal. */
    STEADY = 6
};

/* How much a difference in each quantity keeps two voxels apart. */
static const float normal_weight = 1.0F;
static const float shape_weight = 1.0F;
static const float height_weight = 1.4F;
static const float colour_weight = 4.0F;
static const float intensity_weight = 1.2F;
static const float returns_weight = 0.7F;
static const float position_weight = 0.04F;

typedef struct describe_job {
    const pcsem_segments *segments;
    pcs_descriptor *descriptors;
} describe_job;

PCS_VECTORISED static pcsem_status describe_voxels(void *argument, pcs_span span) {
    const describe_job *job = argument;
    const pcs_voxels voxels = job->segments->voxels;
    const pcs_pyramid *pyramid = job->segments->pyramid;
    const pcs_level *levels = pyramid->levels;
    float per_voxel = 1 / voxels.size;
    /* The normal enters as its outer product, which does not depend on its sign. */
    const float n = normal_weight * PCS_DESCRIPTOR_UNIT;
    const float s = shape_weight * PCS_DESCRIPTOR_UNIT;
    const float c = colour_weight * PCS_DESCRIPTOR_UNIT;
    const float p = position_weight * PCS_DESCRIPTOR_UNIT * per_voxel;
    const pcs_floats weights = {n * 0.866F,
                                n / 2,
                                n,
                                n,
                                n,
                                s,
                                s,
                                height_weight * PCS_DESCRIPTOR_UNIT,
                                c,
                                c,
                                c,
                                intensity_weight * PCS_DESCRIPTOR_UNIT,
                                returns_weight * PCS_DESCRIPTOR_UNIT,
                                p,
                                p,
                                p};
    for (uint32_t voxel = (uint32_t)span.begin; voxel < span.end; voxel++) {
        const float *wide = (const float *)&levels[1].shapes[levels[0].parent[voxel]];
        const float *own = (const float *)&levels[0].shapes[voxel];
        const float *normal = (own[PCS_OCCUPIED] < STEADY ? wide : own) + PCS_NORMAL_X;
        pcs_vec centre = voxels.centres[voxel];
        pcs_vec colour = voxels.colours ? voxels.colours[voxel] : (pcs_vec){0};
        pcs_vec echo = voxels.echoes ? voxels.echoes[voxel] : (pcs_vec){0};
        float terrain = (*pcs_fine_column(job->segments->heights, pyramid, voxel))[PCS_TERRAIN];
        float height = pcs_rough_log2(0.5F + fabsf(centre[2] - terrain) * per_voxel);
        /* A little noise breaks the ties of a regular lattice, which would chain it all together.
         */
        uint64_t noise = pcs_hash(voxels.keys[voxel] & 0x3fffffff);
        pcs_floats values = {normal[2] * normal[2],
                             normal[0] * normal[0] - normal[1] * normal[1],
                             normal[0] * normal[1],
                             normal[1] * normal[2],
                             normal[2] * normal[0],
                             wide[PCS_LINEARITY] + (float)(noise & 255) / 4096,
                             wide[PCS_SCATTER] + (float)(noise >> 8 & 255) / 4096,
                             height,
                             colour[0],
                             colour[1],
                             colour[2],
                             pcs_rough_log2(0.5F + echo[0]),
                             echo[2],
                             centre[0],
                             centre[1],
                             centre[2]};
        job->descriptors[voxel] = __builtin_convertvector(
            __builtin_convertvector(values * weights, pcs_ints), pcs_descriptor);
    }
    return PCSEM_OK;
}

pcsem_status pcs_regions_of_voxels(pcsem_segments *segments, pcs_regions *out) {
    PCS_TRY(pcs_segments_need_heights(segments));
    pcs_progress(segments->context, "segments", 0);
    *out = (pcs_regions){.count = segments->voxels.count, .pyramid = segments->pyramid};
    PCS_NEW(segments->context, &segments->scratch, out->descriptors, out->count);
    describe_job job = {segments, out->descriptors};
    return pcs_parallel(segments->context, out->count, CHUNK, describe_voxels, &job);
}

typedef struct group_job {
    const pcs_regions *from;
    const pcs_groups *groups;
    pcs_regions *out;
    uint32_t *tallies; /* Those of each thread's link_list. */
    atomic_size_t most_links;
} group_job;

typedef struct link_list {
    uint32_t *pairs;
    size_t count;
    /* By group + 1, so that PCS_NONE has a place too: twice the contact, plus one once listed. */
    uint32_t *tallies;
} link_list;

/* Branch-free, as whether a neighbour is new cannot be predicted. It may write past the end. */
PCS_INLINE void add_link(link_list *list, uint32_t group, uint32_t contact) {
    uint32_t tally = list->tallies[group + 1U];
    list->tallies[group + 1U] = (tally + 2 * contact) | 1;
    list->pairs[2 * list->count] = group;
    list->count += tally == 0;
}

/* Joins a voxel in a thin or sparse place to one voxel of each cell around it. */
PCS_INLINE void add_bridges(link_list *list, const pcs_pyramid *pyramid, uint32_t voxel,
                            const uint32_t *group_of) {
    int height = 0;
    uint32_t cell = voxel;
    do {
        cell = pyramid->levels[height++].parent[cell];
    } while (height < LAST_BRIDGE_LEVEL &&
             pyramid->levels[height].neighbours.of[cell].count <= LONELY);
    const pcs_level *level = &pyramid->levels[height];
    const uint32_t *cells = pcs_lists_get(&level->neighbours, cell);
    for (size_t i = 0; i < level->neighbours.of[cell].count; i++) {
        add_link(list, group_of[level->first_voxel[cells[i]]], 0);
    }
}

PCS_INLINE size_t most_links(const pcs_regions *from, uint32_t member) {
    if (!from->pyramid) {
        return from->links.of[member].count / 2;
    }
    size_t count = from->pyramid->levels[0].neighbours.of[member].count;
    return count + (count <= LONELY ? MOST_BRIDGES : 0);
}

PCS_INLINE void add_links_of(link_list *list, const pcs_regions *from, uint32_t member,
                             const uint32_t *group_of) {
    const pcs_lists *lists = from->pyramid ? &from->pyramid->levels[0].neighbours : &from->links;
    const uint32_t *entries = pcs_lists_get(lists, member);
    size_t count = lists->of[member].count;
    if (!from->pyramid) {
        for (size_t i = 0; i < count; i += 2) {
            add_link(list, group_of[entries[i]], entries[i + 1]);
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        add_link(list, group_of[entries[i]], 1);
    }
    if (count <= LONELY) {
        add_bridges(list, from->pyramid, member, group_of);
    }
}

static pcsem_status count_links(void *argument, pcs_span span) {
    group_job *job = argument;
    size_t most = 0;
    for (size_t i = span.begin; i < span.end; i++) {
        most += most_links(job->from, job->groups->members[i]);
    }
    atomic_fetch_add(&job->most_links, most);
    return PCSEM_OK;
}

PCS_VECTORISED static pcsem_status group_regions(void *argument, pcs_span span) {
    const group_job *job = argument;
    const pcs_regions *from = job->from;
    const pcs_groups groups = *job->groups;
    pcs_regions *out = job->out;
    for (size_t group = span.begin; group < span.end; group++) {
        const uint32_t *members = groups.members + groups.first[group];
        size_t count = groups.first[group + 1] - groups.first[group];
        const pcs_descriptor *reference = &from->descriptors[members[0]];
        pcs_floats sum = {0};
        float size = 0;
        size_t most = 1;
        for (size_t i = 0; i < count; i++) {
            float weight = from->pyramid ? 1 : from->sizes[members[i]];
            pcs_ints offset = pcs_descriptor_difference(&from->descriptors[members[i]], reference);
            sum += weight * __builtin_convertvector(offset, pcs_floats);
            size += weight;
            most += most_links(from, members[i]);
        }
        pcs_ints mean = __builtin_convertvector(sum * (1 / size), pcs_ints);
        out->descriptors[group] = (pcs_descriptor)((pcs_wrapping)*reference +
                                                   __builtin_convertvector(mean, pcs_wrapping));
        out->sizes[group] = size;

        link_list list = {pcs_lists_open(&out->links, span.worker, 2 * most), 0,
                          job->tallies + span.worker * (groups.count + PCS_LANES)};
        list.tallies[0] = 1;
        list.tallies[group + 1] = 1;
        for (size_t i = 0; i < count; i++) {
            add_links_of(&list, from, members[i], groups.of);
        }
        list.tallies[group + 1] = 0;
        for (size_t i = 0; i < list.count; i++) {
            uint32_t *tally = &list.tallies[list.pairs[2 * i] + 1];
            list.pairs[2 * i + 1] = *tally / 2;
            *tally = 0;
        }
        pcs_lists_close(&out->links, span.worker, group, 2 * list.count);
    }
    return PCSEM_OK;
}

pcsem_status pcs_regions_group(pcsem_context *context, pcs_arena *arena, pcs_arena *scratch,
                               const pcs_regions *from, const pcs_groups *groups,
                               pcs_regions *out) {
    group_job job = {.from = from, .groups = groups, .out = out};
    *out = (pcs_regions){.count = groups->count};
    PCS_TRY(
        pcs_parallel(context, groups->first[groups->count], 16 * (size_t)CHUNK, count_links, &job));
    PCS_NEW(context, arena, out->descriptors, out->count);
    PCS_NEW(context, arena, out->sizes, out->count);
    PCS_NEW_ZEROED(context, scratch, job.tallies,
                   (out->count + PCS_LANES) * pcsem_context_threads(context));
    size_t room = 4 * (atomic_load(&job.most_links) + out->count);
    PCS_TRY(pcs_lists_new(context, arena, out->count, room, &out->links));
    PCS_TRY(pcs_parallel(context, out->count, CHUNK / 4, group_regions, &job));
    pcs_lists_trim(arena, &out->links);
    return PCSEM_OK;
}

pcsem_status pcs_segments_need_regions(pcsem_segments *segments) {
    if (segments->regions) {
        return PCSEM_OK;
    }
    pcs_mark mark = pcs_arena_mark(&segments->scratch);
    pcs_groups groups = pcs_segments_groups(segments);
    pcs_regions voxels;
    pcs_regions *regions = NULL;
    PCS_TRY(pcs_regions_of_voxels(segments, &voxels));
    PCS_NEW(segments->context, &segments->arena, regions, 1);
    PCS_TRY(pcs_regions_group(segments->context, &segments->arena, &segments->scratch, &voxels,
                              &groups, regions));
    pcs_arena_rewind(&segments->scratch, mark);
    segments->regions = regions;
    return PCSEM_OK;
}
