/* Class tables: the names and codes of the classes that a user cares about. */
#ifndef PCSEM_CLASSES_H
#define PCSEM_CLASSES_H

#include <pcsem/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The code, and the class index, of a point that has no class. Real codes are not negative. */
#define PCSEM_UNLABELLED (-1)

/** The most classes in one table. */
#define PCSEM_MAX_CLASSES 255

/** The most attributes in one table. */
#define PCSEM_MAX_ATTRIBUTES 32

/** An ordered list of classes. Each has a name, the code that is written for it, and perhaps more
 *  codes that are read as it. A code that is not in the table is unlabelled. */
typedef struct pcsem_classes pcsem_classes;

/** Makes an empty table. */
PCSEM_API pcsem_status pcsem_classes_create(pcsem_classes **out, pcsem_context *context);

/** Reads a table with one class a line:
 *  `CODE[,CODE...] NAME [object=NAME] [attributes=NAME,...] [colour=#RRGGBB]`. */
PCSEM_API pcsem_status pcsem_classes_read(pcsem_classes **out, pcsem_context *context,
                                          const char *path);

/** Writes a table in that form. */
PCSEM_API pcsem_status pcsem_classes_write(const pcsem_classes *classes, pcsem_context *context,
                                           const char *path);

/** Frees a table. */
PCSEM_API void pcsem_classes_free(pcsem_classes *classes);

/** Appends a class; `codes[0]` is the one written. A name or a code can be used once. */
PCSEM_API pcsem_status pcsem_classes_add(pcsem_classes *classes, const char *name,
                                         const int32_t *codes, size_t code_count);

/** Says that class `index` is a part of `object`, as a seat and a back are of a chair. */
PCSEM_API pcsem_status pcsem_classes_set_object(pcsem_classes *classes, size_t index,
                                                const char *object);

/** Gives class `index` an attribute, such as "furniture". Attributes are numbered as first used. */
PCSEM_API pcsem_status pcsem_classes_add_attribute(pcsem_classes *classes, size_t index,
                                                   const char *attribute);

/** Sets the colour, 0xRRGGBB, in which class `index` is drawn. */
PCSEM_API pcsem_status pcsem_classes_set_colour(pcsem_classes *classes, size_t index,
                                                uint32_t colour);

/** How many classes there are. */
PCSEM_API size_t pcsem_classes_count(const pcsem_classes *classes);

/** The name of class `index`, or NULL past the end. The table owns the text. */
PCSEM_API const char *pcsem_classes_name(const pcsem_classes *classes, size_t index);

/** The code written for class `index`, or PCSEM_UNLABELLED past the end. */
PCSEM_API int32_t pcsem_classes_code(const pcsem_classes *classes, size_t index);

/** The object that class `index` is a part of, or NULL. The table owns the text. */
PCSEM_API const char *pcsem_classes_object(const pcsem_classes *classes, size_t index);

/** The attributes of class `index`: bit i is set if it has attribute i. */
PCSEM_API uint32_t pcsem_classes_attributes(const pcsem_classes *classes, size_t index);

/** The name of an attribute, or NULL past the last. The table owns the text. */
PCSEM_API const char *pcsem_classes_attribute_name(const pcsem_classes *classes, size_t attribute);

/** The colour of class `index` as 0xRRGGBB: its own, or one from a palette. Grey past the end. */
PCSEM_API uint32_t pcsem_classes_colour(const pcsem_classes *classes, size_t index);

/** The index of the class that `code` is read as, or PCSEM_UNLABELLED. */
PCSEM_API int32_t pcsem_classes_index(const pcsem_classes *classes, int32_t code);

/** The index of the class called `name`, in any letter case, or PCSEM_UNLABELLED. */
PCSEM_API int32_t pcsem_classes_named(const pcsem_classes *classes, const char *name);

#ifdef __cplusplus
}
#endif

#endif
