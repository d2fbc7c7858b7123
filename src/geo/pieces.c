#include "geo/pieces.h"

#include "base/map.h"
#include "base/text.h"
#include "geo/attribute.h"
#include "value/part.h"
#include "value/select.h"

#include <stdlib.h>

typedef struct {
    double number;
    const char *text;
    PlushValue value;
    IndexList members; // Of the part in hand.
} Piece;

typedef LIST(Piece *) PieceList;

typedef struct {
    PlushArena *arena;
    Map by_value;
    PieceList all, in_part;
} Splitter;

static Piece *find_piece(Splitter *splitter, const PlushAttribute *attribute, size_t i)
{
    bool named = attribute->type == PLUSH_TYPE_TEXT;
    Piece wanted = {named ? 0 : attribute_number(attribute, i, 0) + 0.0,
                    named ? plush_attribute_text(attribute, i) : ""}; // No -0.
    size_t size = named ? strlen(wanted.text) : sizeof wanted.number;
    Piece *piece = map_get(&splitter->by_value, named ? (const void *)wanted.text : &wanted.number, size);
    if (!piece) {
        piece = PLUSH_COPY(splitter->arena, Piece, &wanted, 1);
        *map_slot(splitter->arena, &splitter->by_value, named ? (const void *)piece->text : &piece->number, size) =
            piece;
        LIST_PUSH(splitter->arena, &splitter->all, piece);
    }
    return piece;
}

static void split_part(Splitter *splitter, const PlushPart *part, const PlushAttribute *attribute)
{
    PlushArena *arena = splitter->arena;
    bool by_face = attribute->domain == PLUSH_ON_FACE;
    splitter->in_part.count = 0;
    for (size_t i = 0; i < attribute->count; i++) {
        Piece *piece = find_piece(splitter, attribute, i);
        if (!piece->members.count)
            LIST_PUSH(arena, &splitter->in_part, piece);
        LIST_PUSH(arena, &piece->members, (int32_t)i);
    }
    for (size_t i = 0; i < splitter->in_part.count; i++) {
        plush_poll();
        Piece *piece = splitter->in_part.items[i];
        // Selecting needs tables as large as the whole part, which must not pile up.
        PlushArena *scratch = plush_arena_create(arena);
        uint8_t *keep = PLUSH_NEW(scratch, uint8_t, by_face ? 0 : part->point_count);
        for (size_t k = 0; !by_face && k < piece->members.count; k++)
            keep[piece->members.items[k]] = 1;
        PlushPart taken = by_face ? part_take_faces(scratch, part, piece->members.items, piece->members.count)
                                  : part_keep_points(scratch, part, keep);
        part_hold(arena, &taken);
        plush_value_add(arena, &piece->value, &taken);
        plush_arena_destroy(scratch);
        piece->members.count = 0;
    }
}

static int piece_compare(const void *a, const void *b)
{
    const Piece *left = *(Piece *const *)a, *right = *(Piece *const *)b;
    int order = strverscmp(left->text, right->text); // piece2 comes before piece10.
    return order ? order : (left->number > right->number) - (left->number < right->number);
}

bool value_split(PlushArena *arena, const PlushValue *value, const char *name, ValueList *pieces, PlushError *error)
{
    Splitter splitter = {arena};
    for (size_t i = 0; i < value->part_count; i++) {
        const PlushPart *part = &value->parts[i];
        const PlushAttribute *attribute = plush_part_find(part, name);
        if (part->kind & PLUSH_GEOMETRY && !part->point_count)
            continue;
        if (!attribute || (attribute->domain == PLUSH_ON_PART && !attribute->count))
            return plush_error_set(error, "%s has no attribute '%s' to be taken apart by", part->name, name);
        if (attribute->domain == PLUSH_ON_CORNER || type_width(attribute->type) > 1)
            return plush_error_set(
                error, "'%s' of %s is a %s on each %s: it must be a number or a text on points, faces or parts", name,
                part->name, plush_type_name(attribute->type), plush_domain_name(attribute->domain));
        if (attribute->domain == PLUSH_ON_PART)
            plush_value_add(arena, &find_piece(&splitter, attribute, 0)->value, part);
        else
            split_part(&splitter, part, attribute);
    }
    if (splitter.all.count)
        qsort(splitter.all.items, splitter.all.count, sizeof(Piece *), piece_compare);
    for (size_t i = 0; i < splitter.all.count; i++)
        LIST_PUSH(arena, pieces, splitter.all.items[i]->value);
    return true;
}
