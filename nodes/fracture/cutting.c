#include "nodes/fracture/cutting.h"

PlushValue cutting_meshes(PlushArena *arena, const PlushValue *value)
{
    PlushValue meshes = {0};
    for (size_t i = 0; i < value->part_count; i++)
        if (value->parts[i].face_count)
            plush_value_add(arena, &meshes, &value->parts[i]);
    return meshes;
}

const Stock *cutting_stocks(PlushCook *cook, const PlushValue *value, bool cap)
{
    const Stock *stocks = stocks_of_value(plush_scratch(cook), value);
    for (const Stock *stock = stocks; stock < stocks + value->part_count; stock++) {
        size_t open = stock_open_edges(stock);
        if (stock->is_flat) {
            plush_fail(cook, "%s is %s and encloses nothing: give it some thickness", stock->part.name,
                       open ? "open" : "flat");
            return NULL;
        }
        if (open && !cap) {
            plush_fail(cook, "%s is open along %zu edges: close it, or set `cap`", stock->part.name, open);
            return NULL;
        }
        if (open)
            plush_warn(cook, "%s is open along %zu edges, and has been capped", stock->part.name, open);
    }
    return stocks;
}

void cutting_output(PlushCook *cook, const PartList *pieces, const char *stem)
{
    PlushArena *arena = plush_scratch(cook);
    PlushValue *out = plush_output(cook, "out");
    for (size_t i = 0; i < pieces->count; i++) {
        PlushPart piece = pieces->items[i];
        piece.name = plush_format(arena, "%s/%s_%zu", piece.name, stem, i);
        plush_value_add(arena, out, &piece);
    }
}
