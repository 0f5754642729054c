/* A one-label problem compiled for the solvers.
 *
 * Nodes with one permitted label are folded into their neighbours. The free nodes keep only their
 * permitted labels, called choices, and stand in breadth-first order, one connected part after
 * another. Parallel edges become one pair of arcs. Every cost vector and table is shifted to a
 * least value of zero, and padded to whole quads with INFINITY.
 */
#ifndef PCS_INFER_FIELD_H
#define PCS_INFER_FIELD_H

#include "infer/problem.h"
#include "infer/quad.h"

/* Offsets are in quads. */
typedef struct pcs_node {
    uint32_t source; /* Its index in the problem. */
    uint32_t count;  /* Of choices. */
    uint32_t slot;   /* Into costs, beliefs and labels. */
    uint32_t inbox;  /* Into messages: one vector for each arc, in order. */
    uint32_t first_arc;
    uint32_t later_arc; /* Arcs to earlier nodes come before this one. */
    uint32_t end_arc;
} pcs_node;

typedef struct pcs_arc {
    uint32_t other;
    uint32_t other_quads;
    uint32_t table;      /* A row for each own choice. */
    uint32_t back_table; /* A row for each of the other's. */
    uint32_t outbox;     /* This arc's message, in the other's inbox. */
} pcs_arc;

enum {
    PCS_MOST_BLOCKS = 16
};

/* A connected range of nodes, and how far it is solved. */
typedef struct pcs_part {
    uint32_t begin;
    uint32_t end;
    /* A large part begins with blocks that have no arcs between them. One more start ends them. */
    uint32_t *block_starts;
    uint32_t block_count;
    uint32_t iterations;
    bool is_tree;
    bool timed_out;
    double energy; /* Of the field's choices. */
    double bound;
    double belief_bound; /* Holds with any one node's belief added. */
} pcs_part;

typedef struct pcs_field {
    pcsem_context *context;
    uint32_t node_count;
    uint32_t arc_count;
    uint32_t part_count;
    uint32_t slot_count;
    pcs_node *nodes;
    pcs_arc *arcs;
    pcs_part *parts;
    uint32_t *labels; /* The problem's label for each choice. */
    pcs_quad *costs;
    pcs_quad *tables; /* Each can be read to a multiple of four rows. */
    double constant;  /* All that was folded and shifted away; INFINITY if nothing is feasible. */
    int32_t *fixed_labels; /* By the problem's index; -1 for the free nodes. */

    uint32_t *choices; /* The best labelling so far. */
    uint32_t *trial;   /* Room for another. */
    pcs_quad *messages;
    pcs_quad *beliefs;
    float *shares; /* Laid out as costs: a relaxation's value for each choice. Or NULL. */
} pcs_field;

pcsem_status pcs_field_build(pcs_field *field, pcsem_context *context, pcs_arena *arena,
                             const pcsem_mrf *problem, bool skip_fixed_edges);

/* Writes the choices as labels of the problem. */
void pcs_field_labels(const pcs_field *field, size_t problem_nodes, int32_t *labels);

double pcs_part_energy(const pcs_field *field, const pcs_part *part, const uint32_t *choices);

/* Takes field->trial as the part's labelling if its energy, which is given, is an improvement. */
void pcs_part_offer(const pcs_field *field, pcs_part *part, double energy);

/* Float costs cannot tell energies apart that are closer than this share. */
#define PCS_PRECISION 1e-6

/* What a labelling must get below to count as better than one of `energy`. */
PCS_INLINE double pcs_target(double energy) {
    return energy * (1 - PCS_PRECISION);
}

PCS_INLINE bool pcs_part_solved(const pcs_part *part) {
    return part->bound >= pcs_target(part->energy);
}

PCS_INLINE size_t pcs_part_arcs(const pcs_field *field, const pcs_part *part) {
    return field->nodes[part->end - 1].end_arc - field->nodes[part->begin].first_arc;
}

/* One over the number of chains that pass through the node. */
PCS_INLINE float pcs_node_weight(const pcs_node *node) {
    return 1 / (float)PCS_MAX(node->later_arc - node->first_arc, node->end_arc - node->later_arc);
}

PCS_INLINE size_t pcs_first_choice(const pcs_node *node) {
    return (size_t)node->slot * PCS_QUAD;
}

PCS_INLINE float *pcs_node_costs(const pcs_field *field, const pcs_node *node) {
    return (float *)(field->costs + node->slot);
}

PCS_INLINE float *pcs_node_beliefs(const pcs_field *field, const pcs_node *node) {
    return (float *)(field->beliefs + node->slot);
}

/* The costs of the other node's choices, given this node's. */
PCS_INLINE float *pcs_arc_row(const pcs_field *field, const pcs_arc *arc, uint32_t choice) {
    return (float *)(field->tables + arc->table + (size_t)choice * arc->other_quads);
}

#endif
