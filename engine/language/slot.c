// The node that stands after a filled slot, and checks that the filling kept what the slot's `keeps` lists.
#include "engine/language/model.h"
#include "value/part.h"

struct PlushParams {
    PlushData keeps;
};

static Map parts_by_name(PlushCook *cook, const PlushValue *value)
{
    Map parts = {0};
    for (size_t i = 0; i < value->part_count; i++)
        *map_slot_name(plush_scratch(cook), &parts, value->parts[i].name) = (void *)&value->parts[i];
    return parts;
}

static bool keeps_parts(PlushCook *cook, const PlushValue *before, const PlushValue *after)
{
    Map old = parts_by_name(cook, before), new = parts_by_name(cook, after);
    for (size_t i = 0; i < before->part_count; i++)
        if (!map_get_name(&new, before->parts[i].name))
            return plush_fail(cook, "this slot keeps parts, but what fills it has lost %s", before->parts[i].name);
    for (size_t i = 0; i < after->part_count; i++)
        if (!map_get_name(&old, after->parts[i].name))
            return plush_fail(cook, "this slot keeps parts, but what fills it has added %s", after->parts[i].name);
    return true;
}

static bool keeps_topology(PlushCook *cook, const PlushValue *before, const PlushValue *after)
{
    if (before->part_count != after->part_count)
        return plush_fail(cook, "this slot keeps topology, but %zu parts went in and %zu came back", before->part_count,
                          after->part_count);
    Map new = parts_by_name(cook, after);
    for (size_t i = 0; i < before->part_count; i++) {
        const PlushPart *a = &before->parts[i], *b = map_get_name(&new, a->name);
        b = b ? b : &after->parts[i];
        if (a->kind != b->kind || a->point_count != b->point_count || a->face_count != b->face_count)
            return plush_fail(cook,
                              "this slot keeps topology, but %s went in as %s with %zu points and %zu faces, and came "
                              "back as %s with %zu and %zu",
                              a->name, plush_kind_name(a->kind), a->point_count, a->face_count,
                              plush_kind_name(b->kind), b->point_count, b->face_count);
        if (!part_is_pose_of(a, b))
            return plush_fail(cook, "this slot keeps topology, but the faces of %s came back joining other points",
                              a->name);
    }
    return true;
}

static bool keeps_attribute(PlushCook *cook, const PlushValue *before, const PlushValue *after, const char *name)
{
    Map old = parts_by_name(cook, before);
    bool any_had = false;
    for (size_t i = 0; i < before->part_count; i++)
        any_had |= plush_part_find(&before->parts[i], name) != NULL;
    for (size_t i = 0; i < after->part_count; i++) {
        const PlushPart *part = &after->parts[i], *was = map_get_name(&old, part->name);
        if ((was ? plush_part_find(was, name) != NULL : any_had) && !plush_part_find(part, name))
            return plush_fail(cook, "this slot keeps the attribute '%s', but %s came back without it", name,
                              part->name);
    }
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    const PlushValue *before = plush_input(cook, "before"), *after = plush_input(cook, "in");
    *plush_output(cook, "out") = *after;
    for (size_t i = 0; i < params->keeps.count; i++) {
        const char *kept = params->keeps.items[i].text;
        if (!(string_equal(kept, "topology") ? keeps_topology(cook, before, after)
              : string_equal(kept, "parts")  ? keeps_parts(cook, before, after)
                                             : keeps_attribute(cook, before, after, kept)))
            return false;
    }
    return true;
}

static const PlushParam name[] = {{"name", PLUSH_PARAM_STRING}, {0}};

const PlushNodeType slot_guard_type = {
    .inputs = {{"in", PLUSH_ANY, "What fills the slot."},
               {"before", PLUSH_ANY, "What went into it.", .optional = true}},
    .outputs = {{"out", PLUSH_ANY, "What fills the slot.", .like = "in"}},
    .params = {PLUSH_LIST(keeps, .of = name)},
    .cook = cook,
};
