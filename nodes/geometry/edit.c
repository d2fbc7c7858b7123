#include "nodes/geometry/edit.h"

#include "base/pattern.h"
#include "base/text.h"
#include "geo/normals.h"

#include <ctype.h>

static bool is_public(const PlushAttribute *attribute) { return attribute->name[0] != '.'; }
static bool is_mask(const PlushAttribute *attribute)
{
    return is_public(attribute) && type_width(attribute->type) == 1;
}

static const Map *select_names(PlushCook *cook, const PlushValue *value, const char *pattern, bool allow_empty,
                               bool (*is_eligible)(const PlushAttribute *), const char *noun)
{
    PlushArena *arena = plush_scratch(cook);
    Map *chosen = PLUSH_NEW(arena, Map, 1), seen = {0};
    NameList names = {0};
    for (size_t p = 0; p < value->part_count; p++)
        for (size_t a = 0; a < value->parts[p].attribute_count; a++) {
            const PlushAttribute *attribute = &value->parts[p].attributes[a];
            if (is_eligible(attribute) && !map_get_name(&seen, attribute->name)) {
                *map_slot_name(arena, &seen, attribute->name) = chosen;
                LIST_PUSH(arena, &names, attribute->name);
            }
        }
    bool *matches = PLUSH_NEW(arena, bool, names.count);
    if (!pattern_select(arena, pattern, names.items, names.count, allow_empty || value->part_count == 0, noun, matches,
                        plush_error(cook)))
        return NULL;
    for (size_t i = 0; i < names.count; i++)
        if (matches[i])
            *map_slot_name(arena, chosen, names.items[i]) = chosen;
    return chosen;
}

const Map *select_attributes(PlushCook *cook, const PlushValue *value, const char *pattern, bool allow_empty)
{
    return select_names(cook, value, pattern, allow_empty, is_public, "attribute");
}

static bool has_group(const Region *region) { return region->group && *region->group; }

Edit *edits_begin(PlushCook *cook, const PlushParams *params, const Region *region, const void *context)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in"),
                     *chosen = plush_select(cook, in, region->parts, region->allow_empty);
    const Map *groups = &(Map){0};
    if (chosen && has_group(region))
        groups = select_names(cook, chosen, region->group, region->allow_empty, is_mask, "group");
    if (!chosen || !groups)
        return NULL;
    Edit *edits = PLUSH_NEW_RAW(arena, Edit, in->part_count + 1);
    for (size_t p = 0, next = 0; p < in->part_count; p++) {
        const PlushPart *part = &in->parts[p];
        bool is_chosen = next < chosen->part_count && string_equal(chosen->parts[next].name, part->name);
        next += is_chosen;
        edits[p] = (Edit){cook, arena, params, region, context, p, *part, is_chosen};
        for (size_t a = 0; a < part->attribute_count; a++)
            if (is_mask(&part->attributes[a]) && map_get_name(groups, part->attributes[a].name))
                LIST_PUSH(arena, &edits[p].groups, part->attributes[a]);
    }
    return edits;
}

bool edit_parts(PlushCook *cook, const PlushParams *params, const Region *region, const void *context,
                bool (*change)(Edit *edit))
{
    Edit *edits = edits_begin(cook, params, region, context);
    for (size_t p = 0; edits && p < plush_input(cook, "in")->part_count; p++) {
        if (edits[p].is_chosen && !change(&edits[p]))
            return false;
        plush_value_add(plush_scratch(cook), plush_output(cook, "out"), &edits[p].part);
    }
    return edits != NULL;
}

float *edit_weights(const Edit *edit, PlushDomain domain)
{
    size_t count = plush_part_count(&edit->part, domain);
    float *weights = PLUSH_NEW(edit->arena, float, count);
    for (size_t g = 0; g < edit->groups.count; g++) {
        const PlushAttribute *group = &edit->groups.items[g];
        PlushAttribute here = attribute_promote(edit->arena, &edit->part, group, domain,
                                                domain > group->domain ? REDUCE_LEAST : REDUCE_GREATEST);
        const float *shares = attribute_floats(edit->arena, &here);
        for (size_t i = 0; i < min_size(count, here.count); i++)
            weights[i] = clampf(shares[i], weights[i], 1);
    }
    if (!has_group(edit->region) || edit->region->invert)
        for (size_t i = 0; i < count; i++)
            weights[i] = 1 - weights[i];
    return weights;
}

uint8_t *edit_flags(const Edit *edit, PlushDomain domain)
{
    const float *weights = edit_weights(edit, domain);
    uint8_t *flags = PLUSH_NEW_RAW(edit->arena, uint8_t, plush_part_count(&edit->part, domain));
    for (size_t i = 0; i < plush_part_count(&edit->part, domain); i++)
        flags[i] = weights[i] >= 0.5F;
    return flags;
}

void edit_move(Edit *edit, const Vec3 *targets, float weight)
{
    const float *weights = edit_weights(edit, PLUSH_ON_POINT);
    Vec3 *points = PLUSH_NEW_RAW(edit->arena, Vec3, edit->part.point_count);
    bool moves = false;
    for (size_t i = 0; i < edit->part.point_count; i++) {
        float share = weight * weights[i];
        points[i] = share == 1 ? targets[i] : vec3_lerp(edit->part.points[i], targets[i], share);
        moves |= share != 0;
    }
    if (moves)
        part_move(edit->arena, &edit->part, points);
}

const PlushPart *edit_twin(const Edit *edit, const PlushValue *value, const char *port)
{
    const PlushPart *part = &edit->part;
    const PlushPart *in_place =
        value->part_count == plush_input(edit->cook, "in")->part_count ? &value->parts[edit->index] : NULL;
    const PlushPart *twin =
        in_place && string_equal(in_place->name, part->name) ? in_place : plush_value_find(value, part->name);
    twin = twin ? twin : in_place;
    if (!twin)
        plush_fail(edit->cook, "`%s` has no part %s", port, part->name);
    else if (twin->point_count != part->point_count)
        plush_fail(edit->cook, "%s has %zu points, but %zu in `%s`: they must be the same points in another pose",
                   part->name, part->point_count, twin->point_count, port);
    return twin && twin->point_count == part->point_count ? twin : NULL;
}

const Vec3 *edit_rest_points(const Edit *edit, Vec3d origin)
{
    static const Vec3 none[1];
    const PlushPart *rest =
        plush_wire_count(edit->cook, "rest") ? edit_twin(edit, plush_input(edit->cook, "rest"), "rest") : &edit->part;
    return !rest ? NULL : rest->point_count ? plush_part_points_about(edit->arena, rest, origin) : none;
}

const PlushAttribute *edit_attribute(const Edit *edit, const char *name, size_t least_width)
{
    const PlushPart *part = &edit->part;
    const PlushAttribute *found = plush_part_find(part, name);
    if (found && type_width(found->type) >= least_width)
        return found;
    if (found) {
        plush_fail(edit->cook, "'%s' on %s is of type %s, and must hold %s", name, part->name,
                   plush_type_name(found->type), least_width > 1 ? "vectors" : "numbers");
        return NULL;
    }
    Text names = {edit->arena};
    for (size_t a = 0; a < part->attribute_count; a++)
        if (is_public(&part->attributes[a]))
            text_print(&names, "%s%s", names.size ? ", " : "", part->attributes[a].name);
    plush_fail(edit->cook, "%s has no attribute '%s'; it has %s", part->name, name,
               names.size ? text_string(&names) : "none");
    return NULL;
}

bool check_attribute_name(PlushCook *cook, const char *name)
{
    if (string_equal(name, "P"))
        return plush_fail(cook, "'P' stands for the points themselves: choose another name");
    bool is_plain = isalpha((unsigned char)name[0]) || name[0] == '_';
    for (const char *c = name; *c; c++)
        is_plain &= isalnum((unsigned char)*c) || *c == '_' || *c == ':';
    return is_plain || plush_fail(cook, "'%s' cannot name an attribute: use a letter, then letters, digits or _", name);
}

bool check_same_points(PlushCook *cook, const PlushValue *a, const char *a_name, const PlushValue *b,
                       const char *b_name)
{
    if (a->part_count != b->part_count)
        return plush_fail(cook, "%s has %zu parts, but %s has %zu", a_name, a->part_count, b_name, b->part_count);
    for (size_t p = 0; p < a->part_count; p++)
        if (a->parts[p].point_count != b->parts[p].point_count)
            return plush_fail(cook, "%s has %zu points in %s, but %zu in %s", a->parts[p].name, a->parts[p].point_count,
                              a_name, b->parts[p].point_count, b_name);
    return true;
}
