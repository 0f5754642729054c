/* Rows of text become records, on all threads. Text files and ascii PLY and PCD all come here. */
#ifndef PCS_IO_ROWS_H
#define PCS_IO_ROWS_H

#include "io/text.h"
#include "scene/scene.h"

typedef struct pcs_rows {
    pcs_text text;
    size_t first_line; /* The number of the text's first line, for messages. */
    char delimiter;    /* ' ' is any run of blanks. */
    /* As people save tables: comments, quotes, empty cells and decimal commas. */
    bool loose;
    bool names_first; /* The first column has no meaning, so it may name the points. */
    /* A line with one integer counts the rows of a scan. They are added to `promised`. */
    bool counted;
    uint64_t promised;
    /* After a failure, the field whose cell was no number, or SIZE_MAX. */
    size_t wordy_field;
} pcs_rows;

/* Whether a line of a loose table is empty, only delimiters, or a comment. */
bool pcs_row_is_void(pcs_text line);
/* Whether what looks like a comment is a point with a name such as #12. */
bool pcs_row_has_numbered_name(const pcs_rows *rows, pcs_text line);
/* Whether a cell of a loose table stands for no value. */
bool pcs_cell_is_missing(pcs_text cell);

/* Reads one cell for each value of the scene's fields, in order, and binds the records. */
pcsem_status pcs_read_rows(pcs_rows *rows, pcsem_scene *scene);

/* A field of words holds `offset << PCS_WORD_SHIFT | length`. */
enum {
    PCS_WORD_SHIFT = 20
};

#endif
