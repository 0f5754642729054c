/* Graphs with features, and learning on them. A labelling y of a graph scores
 *
 *     sum over nodes i of w[y_i] . phi(i)  +  sum over edges (i, j) of w[y_i, y_j] . psi(i, j)
 *
 * where phi and psi are feature maps of the node and edge columns, and a structural SVM finds w.
 * Scenes become such graphs, and a caller can bring graphs of its own. */
#ifndef PCSEM_GRAPH_H
#define PCSEM_GRAPH_H

#include <pcsem/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/** What a feature column means to the learner; any of these, or-ed together. */
enum {
    /** From colour or images, not from shape. */
    PCSEM_COLUMN_APPEARANCE = 1,
    /** An edge column that says whether the two ends belong to one object. */
    PCSEM_COLUMN_ASSOCIATIVE = 2,
    /** Depends on position alone, so an imagined segment has it too. */
    PCSEM_COLUMN_POSITION = 4,
    /** An edge column, never negative, that says how much the ends touch: the Potts weight. */
    PCSEM_COLUMN_CONTACT = 8
};

/** The most columns that nodes, or edges, may have. */
#define PCSEM_MAX_COLUMNS 16384

/** The most landmarks of an RBF map. */
#define PCSEM_MAX_LANDMARKS 2048

/** Nodes and directed edges, each with a row of finite features. It only points at the caller's
 *  arrays. Graphs that train or use one model have the same widths and flags. */
typedef struct pcsem_graph {
    size_t size;
    size_t node_count;
    size_t node_width;
    const float *node_features; /**< node_count rows of node_width. */
    const uint8_t *node_flags;  /**< PCSEM_COLUMN_* for each column, or NULL. */
    size_t edge_count;
    size_t edge_width;
    /** edge_count pairs (i, j) of different nodes. Both (i, j) and (j, i) may be listed. */
    const uint32_t *edges;
    const float *edge_features; /**< edge_count rows of edge_width. */
    const uint8_t *edge_flags;  /**< PCSEM_COLUMN_* for each column, or NULL. */
    /** For training: each node's index in the class table, or -1 if it is unlabelled. */
    const int32_t *labels;
    /** For training: how much each node counts, such as its points. NULL counts each as 1. */
    const float *weights;
    /** For training: each node's place, numbered across all the graphs. Validation never splits a
     *  place, so copies of one must share its number. NULL makes the graph one place. */
    const uint32_t *groups;
} pcsem_graph;

/** How columns become the features that the weights multiply. */
typedef enum pcsem_map {
    PCSEM_MAP_DEFAULT = 0,
    PCSEM_MAP_LINEAR = 1, /**< Standardised columns. */
    PCSEM_MAP_BINS = 2,   /**< Ten cumulative indicators a column. */
    PCSEM_MAP_RBF = 3,    /**< A Nystrom map of the Gaussian kernel. */
    PCSEM_MAP_TREES = 4   /**< Scores of boosted trees blended with a smooth scorer's. */
} pcsem_map;

/** Which pairs of classes an edge has weights for. */
typedef enum pcsem_edge_type {
    PCSEM_EDGES_DEFAULT = 0,
    PCSEM_EDGES_NONE = 1,            /**< Nodes alone. */
    PCSEM_EDGES_POTTS = 2,           /**< One reward for equal classes, tuned by validation. */
    PCSEM_EDGES_ASSOCIATIVE = 3,     /**< Equal classes. */
    PCSEM_EDGES_OBJECT = 4,          /**< Classes that are parts of one object. */
    PCSEM_EDGES_NON_ASSOCIATIVE = 5, /**< Every ordered pair. */
    /** Parts of one object for PCSEM_COLUMN_ASSOCIATIVE columns; every pair for the rest. */
    PCSEM_EDGES_PARSIMONIOUS = 6
} pcsem_edge_type;

/** What a wrong node costs in training. */
typedef enum pcsem_loss {
    PCSEM_LOSS_DEFAULT = 0,
    PCSEM_LOSS_BALANCED = 1, /**< The square root of its share of its class: best for mIoU. */
    PCSEM_LOSS_HAMMING = 2,  /**< The same in every class: best for accuracy. */
    PCSEM_LOSS_INVERSE = 3   /**< Its share of its class: best for mean recall. */
} pcsem_loss;

/** How training finds the labelling that most violates the margin. */
typedef enum pcsem_oracle {
    PCSEM_ORACLE_DEFAULT = 0,
    PCSEM_ORACLE_TRWS = 1, /**< One label a node. */
    PCSEM_ORACLE_QPBO = 2  /**< Any number of labels, each 0, 1/2 or 1. */
} pcsem_oracle;

/** How the SVM's objective is minimised. */
typedef enum pcsem_solver {
    PCSEM_SOLVER_DEFAULT = 0,
    PCSEM_SOLVER_CUTTING_PLANES = 1, /**< 1-slack; best for a small C or a tight tolerance. */
    PCSEM_SOLVER_FRANK_WOLFE = 2     /**< Block-coordinate; best for many examples. */
} pcsem_solver;

/** Which columns a model may use. */
typedef enum pcsem_column_use {
    PCSEM_USE_ALL = 0,
    PCSEM_USE_APPEARANCE = 1, /**< Those flagged PCSEM_COLUMN_APPEARANCE. */
    PCSEM_USE_SHAPE = 2       /**< The others. */
} pcsem_column_use;

/** How to learn. Zero is the preset's choice; without a preset that is trees, non-associative
 *  edges, the balanced loss and TRW-S. */
typedef struct pcsem_learn_options {
    size_t size;
    pcsem_map node_map;
    pcsem_map edge_map; /**< Without a preset, zero follows node_map. */
    pcsem_edge_type edges;
    pcsem_loss loss;
    pcsem_oracle oracle;
    pcsem_solver solver;
    pcsem_column_use columns;
    /** The SVM's weight on the summed loss. Zero chooses it by validation. */
    double c;
    /** The SVM stops when its duality gap is this share of its objective, or at a limit on
     *  iterations that grows as this shrinks. */
    double tolerance;
    /** Scales the work of training and the size of the trees map: 1 is usual, 0.2 is light. */
    double effort;
    /** Landmarks of an RBF map for nodes; one for edges has an eighth as many. */
    size_t landmarks;
    /** Varies the random choices. */
    uint64_t seed;
} pcsem_learn_options;

#ifdef __cplusplus
}
#endif

#endif
