/* The ten attributes of Koppula et al., for the classes of their homes and offices and for common
 * indoor names. The authors' own table was not released; this one is model-labelled. */
#include "scene/classes.h"

#include <pcsem/learn.h>

enum {
    WALL = 1 << 0,
    FLOOR = 1 << 1,
    FLAT = 1 << 2,
    FURNITURE = 1 << 3,
    FABRIC = 1 << 4,
    HEAVY = 1 << 5,
    SEAT = 1 << 6,
    SMALL = 1 << 7,
    ON_TABLE = 1 << 8,
    ELECTRONICS = 1 << 9
};

static const char *const attribute_names[] = {
    "wall",  "floor",        "flat-horizontal", "furniture",        "fabric",
    "heavy", "seating-area", "small-object",    "table-top-object", "electronics"};

static const struct {
    unsigned attributes;
    const char *classes[12];
} table[] = {
    {WALL | HEAVY, {"wall"}},
    {FLOOR | FLAT | HEAVY, {"floor"}},
    {HEAVY, {"ceiling", "window", "door"}},
    {FURNITURE | HEAVY | FLAT, {"tableTop", "table", "desk"}},
    {FURNITURE | HEAVY,
     {"tableLeg", "tableDrawer", "shelfRack", "shelf", "cabinet", "furniture", "bedSide"}},
    {FURNITURE | HEAVY | FABRIC | SEAT | FLAT, {"bed", "sofaBase"}},
    {FURNITURE | HEAVY | FABRIC | SEAT, {"sofa"}},
    {FURNITURE | HEAVY | FABRIC, {"sofaBackRest", "sofaArm"}},
    {FURNITURE | SEAT | FLAT, {"chairBase"}},
    {FURNITURE | SEAT, {"chair"}},
    {FURNITURE, {"chairBackRest", "chairBack"}},
    {FABRIC, {"quilt", "curtain"}},
    {FABRIC | SMALL, {"pillow"}},
    {SMALL, {"objects", "picture"}},
    {SMALL | ON_TABLE, {"book", "books", "paper"}},
    {SMALL | ON_TABLE | ELECTRONICS, {"laptop", "keyboard"}},
    {ON_TABLE | ELECTRONICS, {"monitor", "tv", "printerFront", "printerSide"}},
    {ELECTRONICS, {"cpuFront", "cpuSide", "cpuTop"}},
};

pcsem_status pcsem_classes_add_indoor_attributes(pcsem_classes *classes) {
    if (!classes || !classes->context) {
        return PCSEM_ERROR_ARGUMENT;
    }
    bool found = false;
    for (size_t a = 0; a < PCS_COUNT(attribute_names); a++) {
        for (size_t row = 0; row < PCS_COUNT(table); row++) {
            for (const char *const *name = table[row].classes; *name; name++) {
                int32_t index = pcsem_classes_named(classes, *name);
                if (index >= 0 && (table[row].attributes >> a & 1)) {
                    PCS_TRY(
                        pcsem_classes_add_attribute(classes, (size_t)index, attribute_names[a]));
                    found = true;
                }
            }
        }
    }
    if (!found) {
        return PCS_FAIL(classes->context, PCSEM_ERROR_DATA,
                        "no class has a known indoor name, such as wall, floor or chair: give "
                        "attributes in the class table");
    }
    return PCSEM_OK;
}
