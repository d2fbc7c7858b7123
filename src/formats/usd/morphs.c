// UsdSkel's blend shapes as morph targets.
#include "base/text.h"
#include "formats/usd/shape.h"
#include "geo/deform/morphing.h"
#include "value/pose.h"

// One for each point; NULL if the blend shape has no such attribute.
static const Vec3 *read_offsets(UsdMoment *moment, const UsdPrim *shape, const char *name, size_t count)
{
    UsdValue offsets = usd_as(moment->arena, usd_get_kept(moment, shape, name), USD_FLOAT, 3);
    UsdValue indices = usd_as(moment->arena, usd_get_kept(moment, shape, "pointIndices"), USD_INT, 1);
    if (offsets.count == 0)
        return NULL;
    if (offsets.count != (indices.count ? indices.count : count))
        usd_fail(moment, shape, "it has %zu %s for %zu points", offsets.count, name,
                 indices.count ? indices.count : count);
    Vec3 *all = PLUSH_NEW(moment->arena, Vec3, count);
    for (size_t i = 0; i < offsets.count; i++) {
        size_t point = indices.count ? (size_t)indices.ints[i] : i;
        if (point >= count)
            usd_fail(moment, shape, "it moves point %d of %zu", indices.ints[i], count);
        all[point] = vec3_add(all[point], ((const Vec3 *)offsets.items)[i]);
    }
    return all;
}

static MorphShape read_shape(UsdMoment *moment, const UsdPrim *prim, const char *inbetween, float at, size_t count)
{
    PlushArena *arena = moment->arena;
    const Vec3 *moves = read_offsets(moment, prim, inbetween ? inbetween : "offsets", count);
    const Vec3 *turns = read_offsets(
        moment, prim, inbetween ? plush_format(arena, "%s:normalOffsets", inbetween) : "normalOffsets", count);
    return morph_shape_pack(arena, at, moves ? moves : PLUSH_NEW(arena, Vec3, count), turns, count);
}

// A target that is not there moves nothing.
static MorphTarget read_target(UsdMoment *moment, const UsdPrim *prim, const char *name, size_t count)
{
    PlushArena *arena = moment->arena;
    MorphTarget target = {name};
    morph_target_put(arena, &target, prim ? read_shape(moment, prim, NULL, 1, count) : (MorphShape){1});
    NameList names = prim ? usd_property_names(arena, prim, "inbetweens:") : (NameList){0};
    for (size_t i = 0; i < names.count; i++) {
        float at = (float)usd_number(usd_metadata(arena, &prim->opinions, names.items[i], "weight"), 0, 0);
        if (at != 0 && at != 1 && isfinite(at))
            morph_target_put(arena, &target, read_shape(moment, prim, names.items[i], at, count));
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
