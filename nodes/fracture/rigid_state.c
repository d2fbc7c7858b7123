#include "nodes/fracture/rigid_state.h"

#include "base/map.h"
#include "base/text.h"
#include "geo/attribute.h"
#include "value/part.h"
#include "value/select.h"

static const float UNBREAKABLE = 1e30F; // Newtons.

void *state_renew(PlushArena *arena, PlushPart *part, const char *name, PlushDomain domain, PlushType type)
{
    const void *old = plush_part_items(part, name, domain, type);
    void *items = plush_part_new_attribute(arena, part, name, domain, type);
    return old ? memcpy(items, old, plush_part_count(part, domain) * plush_type_size(type)) : items;
}

RigidState state_open(PlushArena *arena, PlushPart *pieces, PlushPart *bonds)
{
    const Vec3 *centres = pieces->points;
    RigidState state = {plush_part_new_points(arena, pieces, pieces->point_count)};
    memcpy(state.centres, centres, pieces->point_count * sizeof *centres);
    state.velocities = state_renew(arena, pieces, "v", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
    state.spins = state_renew(arena, pieces, "w", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
    state.turns = state_renew(arena, pieces, "orient", PLUSH_ON_POINT, PLUSH_TYPE_VEC4);
    state.still = state_renew(arena, pieces, "still", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    state.bodies = state_renew(arena, pieces, "body", PLUSH_ON_POINT, PLUSH_TYPE_INT);
    state.broken = state_renew(arena, bonds, "broken", PLUSH_ON_FACE, PLUSH_TYPE_BOOL);
    return state;
}

void state_wake_for_weather(PlushArena *arena, const RigidFrame *frame, PlushPart *pieces, RigidState *state)
{
    const Vec3 now[] = {frame->gravity, frame->wind, {frame->has_ground, frame->has_ground ? frame->ground : 0}};
    const Vec3 *before = part_array(pieces, ".weather", PLUSH_TYPE_VEC3, COUNT_OF(now));
    bool same = before != NULL;
    for (size_t i = 0; same && i < COUNT_OF(now); i++)
        same = vec3_distance(before[i], now[i]) == 0;
    if (same)
        return;
    memset(state->still, 0, pieces->point_count * sizeof *state->still);
    memcpy(plush_part_new_array(arena, pieces, ".weather", PLUSH_TYPE_VEC3, COUNT_OF(now)), now, sizeof now);
}

void state_place_bonds(PlushArena *arena, const RigidModel *model, const Vec3 *centres, PlushPart *bonds)
{
    Vec3 *points = plush_part_new_points(arena, bonds, 2 * model->bond_count);
    for (size_t i = 0; i < bonds->point_count; i++)
        points[i] = centres[model->bond_ends[i]];
}

ContactList contacts_of_part(PlushArena *arena, const PlushPart *part)
{
    const int32_t *a = plush_part_items(part, ".a", PLUSH_ON_POINT, PLUSH_TYPE_INT);
    const int32_t *b = plush_part_items(part, ".b", PLUSH_ON_POINT, PLUSH_TYPE_INT);
    const Vec3 *on_a = plush_part_items(part, ".on_a", PLUSH_ON_POINT, PLUSH_TYPE_VEC3);
    const Vec3 *on_b = plush_part_items(part, ".on_b", PLUSH_ON_POINT, PLUSH_TYPE_VEC3);
    const Vec3 *normals = plush_part_items(part, "N", PLUSH_ON_POINT, PLUSH_TYPE_NORMAL);
    const float *gaps = plush_part_items(part, "gap", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    const float *impulses = plush_part_items(part, "impulse", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    ContactList contacts = {0};
    for (size_t i = 0; i < part->point_count; i++) {
        if (i == 0 || a[i] != a[i - 1] || b[i] != b[i - 1])
            LIST_PUSH(arena, &contacts, (Contact){a[i], b[i], normals[i]});
        Contact *contact = &contacts.items[contacts.count - 1];
        contact->points[contact->count++] = (ContactPoint){on_a[i], on_b[i], gaps[i], impulses[i]};
    }
    return contacts;
}

PlushPart contacts_to_part(PlushArena *arena, const RigidModel *model, const RigidState *state, Vec3d origin)
{
    const Contact *first = state->contacts.items;
    size_t count = 0, i = 0;
    for (size_t c = 0; c < state->contacts.count; c++)
        count += (size_t)first[c].count;
    PlushPart part = {"/contacts", PLUSH_POINTS, origin};
    Vec3 *places = plush_part_new_points(arena, &part, count);
    int32_t *a = plush_part_new_attribute(arena, &part, ".a", PLUSH_ON_POINT, PLUSH_TYPE_INT);
    int32_t *b = plush_part_new_attribute(arena, &part, ".b", PLUSH_ON_POINT, PLUSH_TYPE_INT);
    Vec3 *on_a = plush_part_new_attribute(arena, &part, ".on_a", PLUSH_ON_POINT, PLUSH_TYPE_VEC3);
    Vec3 *on_b = plush_part_new_attribute(arena, &part, ".on_b", PLUSH_ON_POINT, PLUSH_TYPE_VEC3);
    Vec3 *normals = plush_part_new_attribute(arena, &part, "N", PLUSH_ON_POINT, PLUSH_TYPE_NORMAL);
    float *gaps = plush_part_new_attribute(arena, &part, "gap", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    float *impulses = plush_part_new_attribute(arena, &part, "impulse", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    for (size_t c = 0; c < state->contacts.count; c++)
        for (const ContactPoint *point = first[c].points; point < first[c].points + first[c].count; point++, i++) {
            int32_t piece = model->hulls[first[c].a].piece;
            places[i] = vec3_add(state->centres[piece], quat_apply(state->turns[piece], point->on_a));
            a[i] = first[c].a;
            b[i] = first[c].b;
            on_a[i] = point->on_a;
            on_b[i] = point->on_b;
            normals[i] = first[c].normal;
            gaps[i] = point->gap;
            impulses[i] = point->impulse;
        }
    return part;
}

static const char **point_names(PlushArena *arena, const PlushPart *part)
{
    const PlushAttribute *names = plush_part_find(part, "name");
    return names && names->type == PLUSH_TYPE_TEXT && names->domain == PLUSH_ON_POINT ? attribute_texts(arena, names)
                                                                                      : NULL;
}

// The place of each wanted name among `names`; -1 if it has none.
static int32_t *find_names(PlushArena *arena, const char **names, size_t count, const char **wanted,
                           size_t wanted_count)
{
    Map places = {0};
    map_reserve(arena, &places, count);
    for (size_t i = 0; i < count; i++)
        *map_slot_name(arena, &places, names[i]) = &names[i];
    int32_t *found = PLUSH_NEW_RAW(arena, int32_t, wanted_count);
    for (size_t i = 0; i < wanted_count; i++) {
        const char **place = map_get_name(&places, wanted[i]);
        found[i] = place ? (int32_t)(place - names) : -1;
    }
    return found;
}

const char **part_names(PlushArena *arena, const PlushValue *value)
{
    const char **names = PLUSH_NEW_RAW(arena, const char *, value->part_count);
    for (size_t i = 0; i < value->part_count; i++)
        names[i] = value->parts[i].name;
    return names;
}

// Bonds with no `strength` never break by themselves.
static void complete_bonds(PlushArena *arena, PlushPart *bonds, const int32_t *ends)
{
    const PlushAttribute *given = plush_part_find(bonds, "strength");
    PlushAttribute strength =
        given ? attribute_promote(arena, bonds, given, PLUSH_ON_FACE, REDUCE_LEAST) : (PlushAttribute){0};
    float *strengths = plush_part_new_attribute(arena, bonds, "strength", PLUSH_ON_FACE, PLUSH_TYPE_FLOAT);
    int32_t *first = plush_part_new_attribute(arena, bonds, "piece_a", PLUSH_ON_FACE, PLUSH_TYPE_INT);
    int32_t *second = plush_part_new_attribute(arena, bonds, "piece_b", PLUSH_ON_FACE, PLUSH_TYPE_INT);
    for (size_t i = 0; i < bonds->face_count; i++) {
        strengths[i] = given ? (float)attribute_size(&strength, i) : UNBREAKABLE;
        first[i] = ends[2 * i];
        second[i] = ends[2 * i + 1];
    }
    state_renew(arena, bonds, "broken", PLUSH_ON_FACE, PLUSH_TYPE_BOOL);
}

const int32_t *bonds_of_constraints(PlushCook *cook, const PlushValue *constraints, const PlushValue *pieces,
                                    PlushPart *bonds)
{
    PlushArena *arena = plush_scratch(cook);
    *bonds = constraints->part_count ? part_join(arena, constraints->parts, constraints->part_count)
                                     : (PlushPart){"/constraints", PLUSH_CURVES};
    bonds->origin = value_origin(pieces);
    const char **wanted = point_names(arena, bonds), **names = part_names(arena, pieces);
    bool are_pairs = true;
    for (size_t i = 0; i < bonds->face_count; i++)
        are_pairs &= bonds->starts[i + 1] - bonds->starts[i] == 2;
    if (!are_pairs || (bonds->point_count && !wanted)) {
        plush_fail(cook, "each curve of `constraints` must have two points, with a piece's name in their `name`");
        return NULL;
    }
    const int32_t *ends = find_names(arena, names, pieces->part_count, wanted, bonds->point_count);
    for (size_t i = 0; i < bonds->point_count; i++)
        if (ends[i] < 0) {
            plush_fail(cook, "constraint %zu names '%s', which is not one of the pieces", i / 2, wanted[i]);
            return NULL;
        }
    complete_bonds(arena, bonds, ends);
    return ends;
}

bool motions_of_points(PlushCook *cook, const PlushValue *points, const PlushValue *pieces, Motions *motions)
{
    PlushArena *arena = plush_scratch(cook);
    PlushPart all = points->part_count ? part_join(arena, points->parts, points->part_count) : (PlushPart){0};
    const char **names = point_names(arena, &all);
    *motions = (Motions){all.origin, plush_part_items(&all, "rest", PLUSH_ON_POINT, PLUSH_TYPE_POSITION), all.points,
                         .turns = plush_part_items(&all, "orient", PLUSH_ON_POINT, PLUSH_TYPE_VEC4)};
    motions->velocities = state_renew(arena, &all, "v", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
    motions->spins = state_renew(arena, &all, "w", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
    if (all.point_count && !(names && motions->rest && motions->turns))
        return plush_fail(cook, "`points` must have `name`, `rest` and `orient`, as those of rigid_solve do");
    motions->of_part = find_names(arena, names, all.point_count, part_names(arena, pieces), pieces->part_count);
    return true;
}
