// Cooks nodes of the user's own on each part or piece.

#include "base/text.h"
#include "geo/pieces.h"
#include "plush/node.h"
#include "value/select.h"
#include "value/unique.h"

struct PlushParams {
    const PlushBody *body;
    const char *by;
    bool join;
};

typedef LIST(PlushPart) PartList;

// Parts that share a name and a kind of geometry become one, where the first stood.
static PartList join_namesakes(PlushArena *arena, PartList parts)
{
    LIST(PartList *) families = {0};
    Map by_name = {0};
    for (size_t i = 0; i < parts.count; i++) {
        const PlushPart *part = &parts.items[i];
        void **family = map_slot_name(arena, &by_name, plush_format(arena, "%d %s", part->kind, part->name));
        if (!*family || !(part->kind & PLUSH_GEOMETRY)) {
            *family = PLUSH_NEW(arena, PartList, 1);
            LIST_PUSH(arena, &families, *family);
        }
        LIST_PUSH(arena, (PartList *)*family, *part);
    }
    PartList joined = {0};
    for (size_t i = 0; i < families.count; i++)
        LIST_PUSH(arena, &joined, part_join(arena, families.items[i]->items, families.items[i]->count));
    return joined;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in");
    bool by_part = string_equal(params->by, "part");
    ValueList pieces = {0};
    for (size_t i = 0; by_part && i < in->part_count; i++)
        LIST_PUSH(arena, &pieces, (PlushValue){1, &in->parts[i]});
    if (!by_part && !value_split(arena, in, params->by, &pieces, plush_error(cook)))
        return false;

    PartList results = {0};
    for (size_t i = 0; i < pieces.count; i++) {
        const PlushValue *result = plush_cook_body(cook, params->body, (const PlushValue *[]){&pieces.items[i], in}, i);
        if (!result)
            return false;
        for (size_t k = 0; k < result->part_count; k++)
            LIST_PUSH(arena, &results, result->parts[k]);
    }
    results = params->join ? join_namesakes(arena, results) : results;
    Gathering all = {arena, plush_output(cook, "out")};
    for (size_t i = 0; i < results.count; i++)
        gathering_add(&all, &results.items[i]);
    return true;
}

PLUSH_NODE(foreach) = {
    .doc = "Cooks its own `nodes` on each part, or on each piece with one value of an attribute, and gathers their "
           "`output`.",
    .inputs = {{"in", PLUSH_ANY, "What to take apart."}},
    .outputs = {{"out", PLUSH_ANY, "The results, in order."}},
    .params =
        {
            PLUSH_BODY(
                body, .choices = PLUSH_NAMES("in", "whole"), .required = true,
                .doc = "`input.in` is the piece, `input.whole` all of the input, and `iteration` counts from 0."),
            PLUSH_STRING(by, .text = "part",
                         .doc = "`part`, or a number or text attribute. Pieces come in the order of its values."),
            PLUSH_BOOL(join, .value = true,
                       .doc = "Joins results of one name into one part. Otherwise they become NAME, NAME_2 and so on."),
        },
    .cook = cook,
};
