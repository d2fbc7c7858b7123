// Puts several values into one.

#include "base/list.h"
#include "plush/node.h"
#include "value/select.h"
#include "value/unique.h"

struct PlushParams {
    bool join;
};

// Each kind of geometry becomes one part, where its first part stood.
static PlushValue join_kinds(PlushArena *arena, const PlushValue *value)
{
    PlushValue joined = {0};
    PlushKind done = 0;
    for (size_t i = 0; i < value->part_count; i++) {
        PlushPart part = value->parts[i];
        if (part.kind & done)
            continue;
        if (part.kind & PLUSH_GEOMETRY) {
            LIST(PlushPart) alike = {0};
            for (size_t k = i; k < value->part_count; k++)
                if (value->parts[k].kind == part.kind)
                    LIST_PUSH(arena, &alike, value->parts[k]);
            part = part_join(arena, alike.items, alike.count);
            done |= part.kind;
        }
        plush_value_add(arena, &joined, &part);
    }
    return joined;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    Gathering all = {plush_scratch(cook), plush_output(cook, "out")};
    for (size_t wire = 0, count = plush_wire_count(cook, "in"); wire < count; wire++) {
        const PlushValue *value = plush_wire(cook, "in", wire);
        for (size_t i = 0; i < value->part_count; i++)
            gathering_add(&all, &value->parts[i]);
    }
    if (params->join)
        *all.value = join_kinds(all.arena, all.value);
    return true;
}

PLUSH_NODE(merge) = {
    .doc =
        "Lists the parts of all its inputs, in order. A name that is already taken becomes NAME_2, NAME_3 and so on.",
    .inputs = {{"in", PLUSH_ANY, "What to merge.", .optional = true, .many = true}},
    .outputs = {{"out", PLUSH_ANY, "All their parts.", .like = "in"}},
    .params = {PLUSH_BOOL(join, .doc = "Makes one part of each kind of geometry, named after the first.")},
    .cook = cook,
};
