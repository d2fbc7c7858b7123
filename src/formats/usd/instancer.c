// PointInstancer, unpacked: all the copies of one prototype's prim make one part.
#include "base/guard.h"
#include "base/text.h"
#include "formats/space.h"
#include "formats/usd/shape.h"
#include "geo/deform/affine.h"
#include "value/select.h"

#include <stdlib.h>

enum { MOST_NESTING = 8, MOST_PARTS = 1000000, MOST_POINTS = 500000000 };

bool usd_is_instancer(const UsdPrim *prim) { return string_equal(prim->type, "PointInstancer"); }

typedef struct {
    PlushArena *arena;
    const UsdStage *stage;
    UsdCopiedList parts;
    size_t nesting, visits;
} Listing;

static void list_prototypes(Listing *listing, const UsdPrim *instancer, const char *name, const UsdCopied *outer);

static void list_prims(Listing *listing, UsdCopied copied)
{
    const UsdPrim *prim = copied.prim;
    if (prim->fault)
        guard_raise("%s", prim->fault);
    if (listing->nesting > MOST_NESTING || ++listing->visits > MOST_PARTS)
        guard_raise("%s: the instancers at %s hold themselves, nest over %d deep or make over %d parts",
                    listing->stage->layer->name, prim->path, MOST_NESTING, MOST_PARTS);
    if (usd_is_instancer(prim)) {
        list_prototypes(listing, prim, copied.name, &copied);
        return;
    }
    if (usd_shape_kind(prim->type))
        LIST_PUSH(listing->arena, &listing->parts, copied);
    for (size_t i = 0; i < prim->children.count; i++) {
        UsdCopied below = copied;
        below.prim = prim->children.items[i];
        below.name = plush_format(listing->arena, "%s/%s", copied.name, below.prim->name);
        if (below.prim->defined)
            list_prims(listing, below);
    }
}

static void list_prototypes(Listing *listing, const UsdPrim *instancer, const char *name, const UsdCopied *outer)
{
    NameList paths;
    Map taken = {0};
    usd_targets(listing->arena, instancer, "prototypes", &paths);
    outer = outer ? PLUSH_COPY(listing->arena, UsdCopied, outer, 1) : NULL;
    listing->nesting++;
    for (size_t i = 0; i < paths.count; i++) {
        const UsdPrim *root = usd_stage_prim(listing->stage, paths.items[i]);
        if (!root)
            continue;
        void **slot = map_slot_name(listing->arena, &taken, root->name);
        const char *own = *slot ? plush_format(listing->arena, "%s_%zu", root->name, i) : root->name;
        *slot = &taken;
        list_prims(listing, (UsdCopied){plush_format(listing->arena, "%s/instances/%s", name, own), instancer, i, root,
                                        root, outer});
    }
    listing->nesting--;
}

UsdCopiedList usd_instancer_parts(PlushArena *arena, const UsdStage *stage, const UsdPrim *instancer)
{
    Listing listing = {arena, stage};
    list_prototypes(&listing, instancer, instancer->path, NULL);
    return listing.parts;
}

// From the space of the copied prim to that of its prototype's parent.
static Transform within_prototype(UsdMoment *moment, const UsdCopied *copied)
{
    Transform within = TRANSFORM_IDENTITY;
    for (const UsdPrim *prim = copied->prim; prim != copied->root->parent; prim = prim->parent) {
        bool resets;
        Transform local = usd_local_transform(moment, prim, &resets);
        within = transform_mul(&local, &within);
    }
    return within;
}

static IndexMap hidden_ids(UsdMoment *moment, const UsdPrim *instancer)
{
    IndexMap hidden = {0};
    UsdValue invisible = usd_as(moment->arena, usd_get(moment, instancer, "invisibleIds"), USD_DOUBLE, 1);
    for (size_t i = 0; i < invisible.count; i++)
        *index_map_slot(moment->arena, &hidden, (uint64_t)llround(invisible.doubles[i])) = 0;
    UsdItems inactive = usd_compose_list(moment->arena, &instancer->opinions, NULL, "inactiveIds");
    for (size_t i = 0; i < inactive.count; i++)
        *index_map_slot(moment->arena, &hidden, (uint64_t)strtoll(inactive.items[i].edit.text, NULL, 10)) = 0;
    return hidden;
}

typedef struct {
    Transform place;
    int32_t instances[MOST_NESTING]; // Which one it is of each instancer, from the innermost out.
} Copy;

typedef LIST(Copy) Copies;

// Each of `inner` under each instance of the prototype, in the instancer's space.
static Copies place_copies(UsdMoment *moment, const UsdCopied *copied, size_t depth, Copies inner, size_t points)
{
    const UsdPrim *instancer = copied->instancer;
    UsdValue indices = usd_as(moment->arena, usd_get(moment, instancer, "protoIndices"), USD_INT, 1);
    UsdValue positions = usd_get(moment, instancer, "positions"), scales = usd_get(moment, instancer, "scales");
    UsdValue turns = usd_get(moment, instancer, "orientationsf"), ids = usd_get(moment, instancer, "ids");
    if (!turns.count)
        turns = usd_get(moment, instancer, "orientations");
    if (positions.count != indices.count)
        usd_fail(moment, instancer, "it has %zu positions for %zu protoIndices", positions.count, indices.count);
    IndexMap hidden = hidden_ids(moment, instancer);
    Transform within = within_prototype(moment, copied);
    Copies placed = {0};
    for (size_t i = 0; i < indices.count; i++) {
        if ((size_t)indices.ints[i] != copied->index ||
            index_map_get(&hidden, (uint64_t)llround(usd_number(ids, i, (double)i))) >= 0)
            continue;
        if ((placed.count + inner.count) * max_size(points, sizeof(Copy)) > MOST_POINTS)
            usd_fail(moment, instancer, "its copies of %s are too many to unpack: leave it out of `prims`",
                     copied->prim->path);
        Transform instance = usd_rotation(turns, i), scale = transform_scaling(usd_vector(scales, i, (Vec3d){1, 1, 1}));
        instance.offset = usd_vector(positions, i, (Vec3d){0});
        instance = transform_mul(&instance, &scale);
        instance = transform_mul(&instance, &within);
        for (size_t k = 0; k < inner.count; k++) {
            Copy copy = inner.items[k];
            copy.place = transform_mul(&instance, &copy.place);
            copy.instances[depth] = (int32_t)i;
            LIST_PUSH(moment->arena, &placed, copy);
        }
    }
    return placed;
}

static bool is_within(const UsdPrim *prim, const UsdPrim *root)
{
    while (prim && prim != root)
        prim = prim->parent;
    return prim != NULL;
}

// A point for each instance, with those of the instancer's primvars whose names are not yet taken.
static PlushPart instance_primvars(UsdMoment *moment, const UsdPrim *instancer, Map *taken)
{
    UsdShape shape = {{instancer->path, PLUSH_POINTS}};
    size_t count = usd_get(moment, instancer, "protoIndices").count;
    memset(plush_part_new_points(moment->arena, &shape.part, count), 0, count * sizeof(Vec3));
    UsdPrimvars primvars = usd_primvars_of(moment, instancer);
    for (size_t i = 0; i < primvars.count; i++) {
        UsdPrimvar *primvar = &primvars.items[i];
        if (!string_starts(primvar->property, "primvars:") || map_get_name(taken, primvar->name))
            continue;
        usd_primvar_read(moment, &shape, primvar);
        if (primvar->holder == instancer)
            *map_slot_name(moment->arena, taken, primvar->name) = primvar;
    }
    Transform world = usd_world_transform(moment, instancer);
    space_move_attributes(moment->arena, &shape.part, &world);
    return shape.part;
}

// A primvar within the prototype is the strongest, and then that of the nearest instancer.
static void add_primvars(UsdMoment *moment, const UsdCopied *copied, const UsdShape *shape, Copies copies,
                         PlushPart *part)
{
    Map taken = {0};
    for (size_t i = 0; i < shape->primvars.count; i++)
        if (is_within(shape->primvars.items[i].holder, copied->root))
            *map_slot_name(moment->arena, &taken, shape->primvars.items[i].name) = &taken;
    int32_t *sources = PLUSH_NEW_RAW(moment->arena, int32_t, part->point_count);
    for (size_t depth = 0; copied; copied = copied->outer, depth++) {
        PlushPart instances = instance_primvars(moment, copied->instancer, &taken);
        for (size_t i = 0; i < part->point_count; i++)
            sources[i] = copies.items[i / shape->part.point_count].instances[depth];
        part_gather_attributes(moment->arena, part, &instances, PLUSH_ON_POINT, sources);
        for (size_t i = 0; i < instances.attribute_count; i++)
            if (instances.attributes[i].domain == PLUSH_ON_PART)
                plush_part_share(moment->arena, part, instances.attributes[i]);
    }
}

PlushPart usd_instancer_read(UsdMoment *moment, const UsdCopied *copied)
{
    PlushArena *arena = moment->arena;
    UsdShape shape = usd_shape_read(moment, copied->prim, NULL);
    Transform space, back = TRANSFORM_IDENTITY;
    if (!isnan(moment->time) && usd_skin(moment, copied->prim, &shape.part, &space)) {
        space = usd_world_transform(moment, copied->prim);
        transform_invert(&space, &back);
        space_unplace(arena, &shape.part, &back);
    }
    Copies places = {&(Copy){TRANSFORM_IDENTITY}, 1};
    size_t depth = 0;
    const UsdPrim *outermost = NULL;
    for (const UsdCopied *level = copied; level; level = level->outer) {
        places = place_copies(moment, level, depth++, places, shape.part.point_count);
        outermost = level->instancer;
    }
    Transform world = usd_world_transform(moment, outermost);
    PlushPart *copies = PLUSH_NEW_RAW(arena, PlushPart, places.count);
    for (size_t i = 0; i < places.count; i++) {
        plush_poll();
        Transform place = transform_mul(&world, &places.items[i].place);
        copies[i] = shape.part;
        space_place(arena, &copies[i], &place);
        if (shape.left_handed != (transform_determinant(&place) < 0))
            part_turn_faces(arena, &copies[i]);
        int32_t *instance = plush_part_new_attribute(arena, &copies[i], "instance", PLUSH_ON_POINT, PLUSH_TYPE_INT);
        for (size_t k = 0; k < copies[i].point_count; k++)
            instance[k] = (int32_t)i;
    }
    PlushPart part = places.count
                         ? part_join(arena, copies, places.count)
                         : part_keep_points(arena, &shape.part, PLUSH_NEW(arena, uint8_t, shape.part.point_count));
    add_primvars(moment, copied, &shape, places, &part);
    part.name = copied->name;
    return part;
}
