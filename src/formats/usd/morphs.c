// UsdSkel's blend shapes: read as morph targets, or applied by their animation.
#include "base/text.h"
#include "formats/usd/shape.h"
#include "formats/usd/skeleton.h"
#include "geo/deform/morphing.h"
#include "value/part.h"
#include "value/pose.h"

#include <stdlib.h>

// An attribute of a blend shape, which is sparse if it has indices.
typedef struct {
    const Vec3 *items;
    const int32_t *indices; // NULL if there is an item for each point.
    size_t count;
} Offsets;

static Offsets get_offsets(UsdMoment *moment, const UsdPrim *shape, const char *name, size_t point_count)
{
    UsdValue offsets = usd_as(moment->arena, usd_get_kept(moment, shape, name), USD_FLOAT, 3);
    UsdValue indices = usd_as(moment->arena, usd_get_kept(moment, shape, "pointIndices"), USD_INT, 1);
    size_t expected = indices.count ? indices.count : point_count;
    if (offsets.count && offsets.count != expected)
        usd_fail(moment, shape, "it has %zu %s for %zu points", offsets.count, name, expected);
    for (size_t i = 0; offsets.count && i < indices.count; i++)
        if ((size_t)indices.ints[i] >= point_count)
            usd_fail(moment, shape, "it moves point %d of %zu", indices.ints[i], point_count);
    return (Offsets){offsets.items, indices.count ? indices.ints : NULL, offsets.count};
}

static void add_offsets(Offsets offsets, float weight, Vec3 *to)
{
    for (size_t i = 0; i < offsets.count; i++) {
        size_t point = offsets.indices ? (size_t)offsets.indices[i] : i;
        to[point] = vec3_add_scaled(to[point], offsets.items[i], weight);
    }
}

// The neutral shape, an in-between or the whole target, and the weight at which it is reached.
typedef struct {
    double weight;
    const char *offsets, *normal_offsets; // NULL for the neutral shape.
} Key;

typedef LIST(Key) Keys;

// The whole target, and then its in-betweens as the file lists them.
static void add_keys(PlushArena *arena, const UsdPrim *shape, Keys *keys)
{
    LIST_PUSH(arena, keys, (Key){1, "offsets", "normalOffsets"});
    NameList names = usd_property_names(arena, shape, "inbetweens:");
    for (size_t i = 0; i < names.count; i++) {
        float at = (float)usd_number(usd_metadata(arena, &shape->opinions, names.items[i], "weight"), 0, 0);
        if (at != 0 && at != 1 && isfinite(at))
            LIST_PUSH(arena, keys, (Key){at, names.items[i], plush_format(arena, "%s:normalOffsets", names.items[i])});
    }
}

// Reading.

// One for each point; NULL if the blend shape has no such attribute.
static const Vec3 *read_offsets(UsdMoment *moment, const UsdPrim *shape, const char *name, size_t count)
{
    Offsets offsets = get_offsets(moment, shape, name, count);
    Vec3 *all = offsets.count ? PLUSH_NEW(moment->arena, Vec3, count) : NULL;
    add_offsets(offsets, 1, all);
    return all;
}

// A target that is not there moves nothing.
static MorphTarget read_target(UsdMoment *moment, const UsdPrim *shape, const char *name, size_t count)
{
    PlushArena *arena = moment->arena;
    MorphTarget target = {name};
    Keys keys = {0};
    if (shape)
        add_keys(arena, shape, &keys);
    else
        morph_target_put(arena, &target, (MorphShape){1});
    for (size_t i = 0; i < keys.count; i++) {
        const Vec3 *moves = read_offsets(moment, shape, keys.items[i].offsets, count);
        const Vec3 *turns = read_offsets(moment, shape, keys.items[i].normal_offsets, count);
        moves = moves ? moves : PLUSH_NEW(arena, Vec3, count);
        morph_target_put(arena, &target, morph_shape_pack(arena, (float)keys.items[i].weight, moves, turns, count));
    }
    return target;
}

PlushPart usd_morphs_read(UsdMoment *moment, const UsdPrim *prim, const PlushPart *part)
{
    PlushArena *arena = moment->arena;
    UsdValue shapes = usd_as(arena, usd_get_kept(moment, prim, "skel:blendShapes"), USD_TEXT, 1);
    NameList paths = {0};
    usd_targets(arena, prim, "skel:blendShapeTargets", &paths);
    if (paths.count != shapes.count || shapes.count > MOST_MORPH_TARGETS)
        usd_fail(moment, prim, "it has %zu blendShapeTargets for %zu blendShapes, of which the most is %d", paths.count,
                 shapes.count, MOST_MORPH_TARGETS);
    const char **names = PLUSH_COPY(arena, const char *, shapes.texts, shapes.count);
    joint_names_make_unique(arena, names, shapes.count);
    Morphs morphs = {*part};
    for (size_t i = 0; i < shapes.count; i++) {
        const UsdPrim *target = usd_stage_prim(moment->stage, paths.items[i]);
        if (!target)
            format_warn(moment->clips.io, "%s: its blend shape %s is missing, and so moves nothing", prim->path,
                        paths.items[i]);
        LIST_PUSH(arena, &morphs.targets, read_target(moment, target, names[i], part->point_count));
    }
    Transform space = usd_world_transform(moment, prim);
    morphs_transform_targets(arena, &morphs, &space);
    return morphs_part(arena, &morphs);
}

// Applying.

typedef struct {
    const UsdPrim *target;
    Vec3 *points, *normals; // The normals are NULL unless there is one for each point.
    size_t count;
} Morphing;

static void apply_offsets(UsdMoment *moment, const Morphing *job, const char *name, Vec3 *to, double weight)
{
    if (name && to && weight != 0)
        add_offsets(get_offsets(moment, job->target, name, job->count), (float)weight, to);
}

static int compare_keys(const void *a, const void *b)
{
    const Key *first = a, *second = b;
    return (first->weight > second->weight) - (first->weight < second->weight);
}

// The weight falls between two keys, or beyond the two at an end.
static void apply_target(UsdMoment *moment, const Morphing *job, double weight)
{
    PlushArena *arena = moment->arena;
    Keys keys = {0};
    LIST_PUSH(arena, &keys, (Key){0});
    add_keys(arena, job->target, &keys);
    qsort(keys.items, keys.count, sizeof *keys.items, compare_keys);
    const Key *pair = keys.items;
    while (pair + 2 < keys.items + keys.count && pair[1].weight <= weight)
        pair++;
    double span = pair[1].weight - pair[0].weight, share = span > 0 ? (weight - pair[0].weight) / span : 0;
    for (size_t i = 0; i < 2; i++) {
        apply_offsets(moment, job, pair[i].offsets, job->points, i ? share : 1 - share);
        apply_offsets(moment, job, pair[i].normal_offsets, job->normals, i ? share : 1 - share);
    }
}

void usd_morphs_apply(UsdMoment *moment, const UsdPrim *prim, const UsdPrim *skeleton, PlushPart *part)
{
    PlushArena *arena = moment->arena;
    UsdValue shapes = usd_skel_names(moment, prim, "skel:blendShapes");
    const UsdPrim *animation = usd_animation_of(moment, skeleton);
    if (!shapes.count || !animation || !part->point_count)
        return;
    NameList targets;
    usd_targets(arena, prim, "skel:blendShapeTargets", &targets);
    if (targets.count != shapes.count)
        usd_fail(moment, prim, "it has %zu blendShapeTargets for %zu blendShapes", targets.count, shapes.count);
    UsdValue names = usd_skel_names(moment, animation, "blendShapes");
    UsdValue weights = usd_get(moment, animation, "blendShapeWeights");
    Map places = usd_index_names(arena, names);

    const Vec3 *points = part->points, *normals = plush_part_items(part, "N", PLUSH_ON_POINT, PLUSH_TYPE_NORMAL);
    size_t count = part->point_count, size = count * sizeof *points;
    Morphing job = {.points = memcpy(plush_part_new_points(arena, part, count), points, size), .count = count};
    if (normals)
        job.normals = memcpy(part_new_raw(arena, part, "N", PLUSH_ON_POINT, PLUSH_TYPE_NORMAL, count), normals, size);
    for (size_t i = 0; i < shapes.count; i++) {
        size_t place = usd_place_of(&places, names, shapes.texts[i], strlen(shapes.texts[i]));
        double weight = place < names.count ? usd_number(weights, place, 0) : 0;
        job.target = usd_stage_prim(moment->stage, targets.items[i]);
        if (job.target && weight != 0)
            apply_target(moment, &job, weight);
    }
    for (size_t i = 0; normals && i < count; i++)
        job.normals[i] = vec3_unit(job.normals[i]);
}
