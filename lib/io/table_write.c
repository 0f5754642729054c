/* Writes text tables. CSV and TXT start with their column names. XYZ and PTS have them in a
 * comment, and only if a reader could not do without. */
#include "io/table.h"
#include "io/writer.h"

#include <string.h>

static bool columns_are(const pcs_packing *packing, const char *names) {
    pcs_text rest = pcs_text_of(names);
    for (size_t i = 0; i < packing->column_count; i++) {
        pcs_text word = pcs_take_word(&rest);
        const char *name = packing->columns[i].to.name;
        if (strlen(name) != pcs_length(word) || memcmp(name, word.begin, pcs_length(word)) != 0) {
            return false;
        }
    }
    return rest.begin == rest.end;
}

static pcsem_status write_header(pcs_writer *writer, const pcs_packing *packing, char delimiter) {
    bool pts = pcs_text_among(writer->extension, "pts");
    bool plain = pcs_text_among(writer->extension, "csv tsv txt");
    bool usual = columns_are(packing, "x y z") ||
                 (pts && (columns_are(packing, "x y z intensity") ||
                          columns_are(packing, "x y z intensity red green blue")));
    if (pts) {
        pcs_print(writer->context, &writer->text, "%ju\n", (uintmax_t)writer->total);
    }
    if (plain || !usual || writer->total == 0) {
        pcs_buffer_append(&writer->text, "# ", plain ? 0 : 2);
        for (size_t i = 0; i < packing->column_count; i++) {
            pcs_print_cell(&writer->text, pcs_text_of(packing->columns[i].to.name));
            pcs_buffer_append(&writer->text, i + 1 < packing->column_count ? &delimiter : "\n", 1);
        }
    }
    const pcs_file *file = packing->scene->file;
    if (file && file->crs[PCS_CRS_WKT].size + file->crs[PCS_CRS_KEYS].size > 0) {
        pcs_writer_drop(writer, "the input's", "CRS and units");
    }
    return pcs_write_text(writer);
}

/* Programs that ignore names take the first three columns for the position. */
static pcsem_status lay_out(pcs_writer *writer, const pcsem_scene *piece, pcs_packing *packing) {
    PCS_TRY(pcs_packing_start(packing, piece, &writer->scratch, "text"));
    bool native =
        pcs_came_from(piece, &pcs_table_format) && pcs_text_among(writer->extension, "csv tsv txt");
    for (size_t axis = 0; !native && axis < 3; axis++) {
        const pcs_field *field = &piece->roles[PCS_ROLE_X + axis];
        PCS_TRY(pcs_packing_flatten(packing, field, pcs_usual_name(piece, field)));
    }
    for (const pcs_field *field = piece->fields; field < piece->fields + piece->field_count;
         field++) {
        if (native || !pcs_scene_is_axis(piece, field)) {
            PCS_TRY(pcs_packing_flatten(packing, field,
                                        native ? field->name : pcs_usual_name(piece, field)));
        }
    }
    return PCSEM_OK;
}

static pcsem_status append(pcs_writer *writer, const pcsem_scene *piece) {
    char delimiter = pcs_text_among(writer->extension, "csv") ? ',' : ' ';
    delimiter = (char)(pcs_text_among(writer->extension, "tsv") ? '\t' : delimiter);
    pcs_packing packing;
    PCS_TRY(lay_out(writer, piece, &packing));
    if (writer->written == 0) {
        PCS_TRY(write_header(writer, &packing, delimiter));
    }
    return pcs_write_rows(writer, &packing, delimiter);
}

const pcs_file_format pcs_table_format = {"xyz csv txt pts tsv asc", NULL, pcs_table_open, append};
