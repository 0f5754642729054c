#include "cornell_data.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    NODE_WIDTH = 52,
    EDGE_BITS = 10,
    GIVEN_EDGE_WIDTH = 43,
    /* The files' edges start with differences of HOG, which the paper's own table does not list. */
    HOG_DIFFERENCES = 31,
    EDGE_WIDTH = GIVEN_EDGE_WIDTH - HOG_DIFFERENCES,
    ASSOCIATIVE_COLUMNS = 5,
    MOST_RAW_LABELS = 256,
    MOST_EDGES = 1024,
    LINE_SIZE = 8192
};

typedef struct scene_arrays {
    long number;
    long segments[CORNELL_MOST_NODES];
    int32_t labels[CORNELL_MOST_NODES];
    float nodes[CORNELL_MOST_NODES][NODE_WIDTH];
    uint32_t edges[MOST_EDGES][2];
    float edge_rows[MOST_EDGES][EDGE_WIDTH];
} scene_arrays;

struct cornell_arrays {
    char names[MOST_RAW_LABELS][32];
    size_t name_count;
    long class_of_raw[MOST_RAW_LABELS]; /* From 1; 0 is clutter. */
    long raw_of_class[CORNELL_CLASSES];
    uint8_t node_flags[NODE_WIDTH];
    uint8_t edge_flags[EDGE_WIDTH];
    size_t current;     /* The scene whose edges are being read. */
    size_t line_number; /* In the file that is being read. */
    scene_arrays scenes[CORNELL_MOST_SCENES];
};

/* Returns false if the line makes no sense. */
typedef bool (*line_reader)(cornell_set *set, char *line);

static bool read_name(cornell_set *set, char *line) {
    struct cornell_arrays *own = set->arrays;
    return ++own->name_count < MOST_RAW_LABELS &&
           sscanf(line, "%31s", own->names[own->name_count]) == 1;
}

static bool read_class(cornell_set *set, char *line) {
    long raw = strtol(line, &line, 10);
    long number = strtol(line, &line, 10);
    if (raw < 1 || raw >= MOST_RAW_LABELS || number < 1 || number > CORNELL_CLASSES) {
        return false;
    }
    long *first = &set->arrays->raw_of_class[number - 1];
    *first = *first > 0 && *first < raw ? *first : raw;
    set->arrays->class_of_raw[raw] = number;
    return true;
}

static bool read_object(cornell_set *set, char *line) {
    long number = strtol(line, &line, 10);
    const char *object = pcsem_classes_name(set->classes, (size_t)number - 1);
    for (; number > 0; number = strtol(line, &line, 10)) {
        if (pcsem_classes_set_object(set->classes, (size_t)number - 1, object) != PCSEM_OK) {
            return false;
        }
    }
    return true;
}

static void start_scene(cornell_set *set, long number) {
    scene_arrays *scene = &set->arrays->scenes[set->graph_count];
    scene->number = number;
    set->graphs[set->graph_count++] = (pcsem_graph){.size = sizeof(pcsem_graph),
                                                    .node_width = NODE_WIDTH,
                                                    .node_features = scene->nodes[0],
                                                    .node_flags = set->arrays->node_flags,
                                                    .edge_width = EDGE_WIDTH,
                                                    .edges = scene->edges[0],
                                                    .edge_features = scene->edge_rows[0],
                                                    .edge_flags = set->arrays->edge_flags,
                                                    .labels = scene->labels};
}

/* "scene segment raw-label values...". Clutter is left out, as in the paper. */
static bool read_node(cornell_set *set, char *line) {
    struct cornell_arrays *own = set->arrays;
    long number = strtol(line, &line, 10);
    long segment = strtol(line, &line, 10);
    long raw = strtol(line, &line, 10);
    if (raw < 1 || raw >= MOST_RAW_LABELS || own->class_of_raw[raw] == 0) {
        return true;
    }
    if (set->graph_count == 0 || own->scenes[set->graph_count - 1].number != number) {
        if (set->graph_count == CORNELL_MOST_SCENES) {
            return false;
        }
        start_scene(set, number);
    }
    scene_arrays *scene = &own->scenes[set->graph_count - 1];
    size_t node = set->graphs[set->graph_count - 1].node_count++;
    if (node == CORNELL_MOST_NODES) {
        return false;
    }
    scene->segments[node] = segment;
    scene->labels[node] = (int32_t)own->class_of_raw[raw] - 1;
    char *before = NULL;
    for (size_t c = 0; c < NODE_WIDTH; c++) {
        before = line;
        scene->nodes[node][c] = strtof(line, &line);
    }
    return line != before;
}

/* "class class segment segment index:bit...". The count of a feature's bits is its level. */
static bool read_edge(cornell_set *set, char *line) {
    scene_arrays *scene = &set->arrays->scenes[set->arrays->current];
    pcsem_graph *graph = &set->graphs[set->arrays->current];
    if (set->arrays->line_number <= 1 + graph->node_count) {
        return true;
    }
    size_t edge = graph->edge_count++;
    if (edge == MOST_EDGES) {
        return false;
    }
    for (size_t word = 0; word < 4; word++) {
        long segment = strtol(line, &line, 10);
        uint32_t node = 0;
        while (node < graph->node_count && scene->segments[node] != segment) {
            node++;
        }
        scene->edges[edge][word % 2] = node;
    }
    for (size_t bit = 0; bit < (size_t)GIVEN_EDGE_WIDTH * EDGE_BITS; bit++) {
        line = strchr(line, ':');
        if (!line) {
            return false;
        }
        bool is_above = strtol(line + 1, &line, 10) == 0;
        if (bit / EDGE_BITS >= HOG_DIFFERENCES && is_above) {
            scene->edge_rows[edge][bit / EDGE_BITS - HOG_DIFFERENCES]++;
        }
    }
    return true;
}

static pcsem_status read_lines(cornell_set *set, pcsem_context *context, const char *folder,
                               const char *name, line_reader read) {
    char path[LINE_SIZE / 2];
    char line[LINE_SIZE];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    bool good = file != NULL;
    for (set->arrays->line_number = 0; good && fgets(line, sizeof line, file);) {
        set->arrays->line_number++;
        good = strchr("#@\r\n", line[0]) || read(set, line);
    }
    if (file) {
        (void)fclose(file);
    }
    (void)snprintf(line, sizeof line, file ? "%s: a line makes no sense" : "cannot open %s", path);
    return good ? PCSEM_OK : pcsem_context_fail(context, PCSEM_ERROR_IO, line);
}

static pcsem_status read_classes(cornell_set *set, pcsem_context *context, const char *folder) {
    pcsem_status status = read_lines(set, context, folder, "labelmap.txt", read_class);
    if (status == PCSEM_OK) {
        status = pcsem_classes_create(&set->classes, context);
    }
    for (int32_t code = 1; status == PCSEM_OK && code <= CORNELL_CLASSES; code++) {
        const char *name = set->arrays->names[set->arrays->raw_of_class[code - 1]];
        status = pcsem_classes_add(set->classes, name, &code, 1);
    }
    return status == PCSEM_OK ? read_lines(set, context, folder, "objectmap.txt", read_object)
                              : status;
}

/* Nodes have 13 columns of colour, 7 of shape, 31 of HOG and the distance from the wall. */
static void set_flags(struct cornell_arrays *own) {
    memset(own->node_flags, PCSEM_COLUMN_APPEARANCE, 13);
    memset(own->node_flags + 20, PCSEM_COLUMN_APPEARANCE, 31);
    memset(own->edge_flags, PCSEM_COLUMN_ASSOCIATIVE, ASSOCIATIVE_COLUMNS);
}

pcsem_status cornell_read(cornell_set *set, pcsem_context *context, const char *folder,
                          const char *name) {
    *set = (cornell_set){.name = name, .arrays = calloc(1, sizeof *set->arrays)};
    if (!set->arrays) {
        return pcsem_context_fail(context, PCSEM_ERROR_MEMORY, "out of memory");
    }
    set_flags(set->arrays);
    char own[LINE_SIZE / 4];
    (void)snprintf(own, sizeof own, "%s/%s", folder, name);
    pcsem_status status = read_lines(set, context, folder, "labels.txt", read_name);
    if (status == PCSEM_OK) {
        status = read_classes(set, context, own);
    }
    if (status == PCSEM_OK) {
        status = read_lines(set, context, own, "data_nodefeats.txt", read_node);
    }
    for (size_t g = 0; status == PCSEM_OK && strcmp(name, "home") == 0 && g < set->graph_count;
         g++) {
        char file[32];
        (void)snprintf(file, sizeof file, "datas_%ld.txt", set->arrays->scenes[g].number);
        set->arrays->current = g;
        status = read_lines(set, context, own, file, read_edge);
    }
    return status;
}

void cornell_free(cornell_set *set) {
    pcsem_classes_free(set->classes);
    free(set->arrays);
}

pcsem_learn_options cornell_learning(pcsem_edge_type edges) {
    return (pcsem_learn_options){.size = sizeof(pcsem_learn_options),
                                 .node_map = PCSEM_MAP_BINS,
                                 .edges = edges,
                                 .loss = PCSEM_LOSS_HAMMING,
                                 .oracle = PCSEM_ORACLE_TRWS};
}
