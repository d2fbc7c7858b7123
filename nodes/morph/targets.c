// Turns what is wired to a morph node into its targets.
#include "base/path.h"
#include "base/text.h"
#include "geo/deform/morphing.h"
#include "nodes/morph/morph.h"

// One part of one wired shape.
typedef struct {
    const char *target;
    float at;
    size_t part;
    const PlushPart *sculpt;
    MorphShape shape;
    const MorphShape *stored; // Its place in the set's part. NULL if another has taken that.
} Sculpt;

typedef struct {
    PlushCook *cook;
    const PlushParams *params;
    PlushArena *arena; // Goes once the deltas are in the set's parts.
    MorphSet *set;
    MorphGauge *gauges;
    LIST(Sculpt) sculpts;
    NameList wired;
} Builder;

// By name or else, if there are as many, by place. The number of parts if there is none.
static size_t match_part(const MorphSet *set, const PlushValue *value, size_t index)
{
    for (size_t p = 0; p < set->count; p++)
        if (string_equal(set->morphs[p].base.name, value->parts[index].name))
            return p;
    return value->part_count == set->count ? index : set->count;
}

static bool add_sculpt(Builder *builder, const char *name, const PlushValue *value)
{
    const PlushData *between = plush_data_find(&builder->params->inbetweens, name);
    Sculpt sculpt = {between ? plush_data_text(between, "of") : name,
                     between ? (float)plush_data_number(between, "at") : 1};
    const char *widget = widgets_blame(builder->arena, builder->params, sculpt.target);
    for (size_t i = 0; i < builder->wired.count; i++)
        if (string_equal(builder->wired.items[i], name))
            return plush_fail(builder->cook, "two targets are called '%s': give `targets` as {NAME: node}", name);
    LIST_PUSH(builder->arena, &builder->wired, name);
    if (value->part_count == 0 && builder->set->count)
        return plush_fail(builder->cook, "%sthe target '%s' has 0 points, and the base %s has %zu", widget, name,
                          builder->set->morphs[0].base.name, builder->set->morphs[0].base.point_count);
    for (size_t i = 0; builder->set->count && i < value->part_count; i++) {
        sculpt.sculpt = &value->parts[i];
        sculpt.part = match_part(builder->set, value, i);
        if (sculpt.part == builder->set->count)
            return plush_fail(builder->cook, "%sthe target '%s' has %zu parts and the base has %zu, with no %s", widget,
                              name, value->part_count, builder->set->count, sculpt.sculpt->name);
        const PlushPart *base = &builder->set->morphs[sculpt.part].base;
        if (sculpt.sculpt->point_count != base->point_count)
            return plush_fail(builder->cook, "%sthe target '%s' has %zu points, and the base %s has %zu", widget, name,
                              sculpt.sculpt->point_count, base->name, base->point_count);
        LIST_PUSH(builder->arena, &builder->sculpts, sculpt);
    }
    return true;
}

// On a wire with no label, each part is a target, called by the end of its name.
static bool gather_sculpts(Builder *builder)
{
    for (size_t wire = 0; wire < plush_wire_count(builder->cook, "targets"); wire++) {
        const PlushValue *value = plush_wire(builder->cook, "targets", wire);
        const char *label = plush_wire_label(builder->cook, "targets", wire);
        if (label && !add_sculpt(builder, label, value))
            return false;
        for (size_t i = 0; !label && i < value->part_count; i++)
            if (!add_sculpt(builder, path_name(value->parts[i].name), &(PlushValue){1, &value->parts[i]}))
                return false;
    }
    return true;
}

static void plan_chunk(void *context, PlushChunk chunk)
{
    const Builder *builder = context;
    Sculpt *sculpt = &builder->sculpts.items[chunk.begin];
    const MorphGauge *gauge = &builder->gauges[sculpt->part];
    const Vec3 *points = plush_part_points_about(chunk.scratch, sculpt->sculpt, gauge->base->origin);
    sculpt->shape = morph_plan(builder->arena, chunk.scratch, gauge, points, sculpt->at);
}

static void measure_chunk(void *context, PlushChunk chunk)
{
    const Builder *builder = context;
    const Sculpt *sculpt = &builder->sculpts.items[chunk.begin];
    const MorphGauge *gauge = &builder->gauges[sculpt->part];
    const Vec3 *points = plush_part_points_about(chunk.scratch, sculpt->sculpt, gauge->base->origin);
    if (sculpt->stored)
        morph_measure(chunk.scratch, gauge, points, sculpt->stored);
}

static bool check_inbetween(Builder *builder, const PlushData *between)
{
    const PlushData *all = &builder->params->inbetweens;
    const char *of = plush_data_text(between, "of");
    float at = (float)plush_data_number(between, "at");
    bool wired = false;
    for (size_t i = 0; i < builder->wired.count; i++)
        wired |= string_equal(builder->wired.items[i], between->key);
    if (!wired)
        return plush_fail(builder->cook, "the in-between '%s' is not among the %zu wired to `targets`%s", between->key,
                          builder->wired.count, morph_hint(builder->arena, between->key, builder->wired));
    if (at == 0 || at == 1)
        return plush_fail(builder->cook, "the in-between '%s' cannot be at %g, where the %s is", between->key, at,
                          at == 0 ? "base" : "whole target");
    for (const PlushData *other = all->items; other < between; other++)
        if (string_equal(plush_data_text(other, "of"), of) && (float)plush_data_number(other, "at") == at)
            return plush_fail(builder->cook, "the in-betweens '%s' and '%s' are both at %g", other->key, between->key,
                              at);
    return morph_set_find(builder->cook, builder->set, of,
                          plush_format(builder->arena, "the in-between '%s'", between->key)) >= 0;
}

static void add_shapes(Builder *builder, bool whole)
{
    for (size_t i = 0; i < builder->sculpts.count; i++) {
        const Sculpt *sculpt = &builder->sculpts.items[i];
        if ((sculpt->at == 1) != whole)
            continue;
        MorphTarget *target = morph_target_called(builder->arena, &builder->set->morphs[sculpt->part], sculpt->target);
        if (!whole && target->shape_count == 0) // The whole target leaves this part alone.
            morph_target_put(builder->arena, target, (MorphShape){1});
        morph_target_put(builder->arena, target, sculpt->shape);
    }
    morph_set_list_names(builder->arena, builder->set);
}

// Makes the set's parts, and its morphs again from those.
static bool store(Builder *builder)
{
    PlushArena *arena = plush_scratch(builder->cook);
    MorphSet *set = builder->set;
    for (size_t p = 0; p < set->count; p++) {
        set->parts[p] = morphs_part(arena, &set->morphs[p]);
        if (!morphs_of_part(arena, &set->parts[p], &set->morphs[p], plush_error(builder->cook)))
            return false;
    }
    return true;
}

static bool store_and_measure(Builder *builder)
{
    const Morphs *planned = PLUSH_COPY(builder->arena, Morphs, builder->set->morphs, builder->set->count);
    if (!store(builder))
        return false;
    for (size_t i = 0; i < builder->sculpts.count; i++) {
        Sculpt *sculpt = &builder->sculpts.items[i];
        const MorphTarget *plan = morphs_find(&planned[sculpt->part], sculpt->target);
        const MorphTarget *stored = morphs_find(&builder->set->morphs[sculpt->part], sculpt->target);
        for (size_t s = 0; sculpt->shape.block_count && s < plan->shape_count; s++)
            if (plan->shapes[s].block_count && plan->shapes[s].blocks == sculpt->shape.blocks)
                sculpt->stored = &stored->shapes[s];
    }
    plush_parallel(builder->sculpts.count, 1, measure_chunk, builder);
    return true;
}

static bool build(Builder *builder)
{
    const PlushParams *params = builder->params;
    for (size_t p = 0; builder->sculpts.count && p < builder->set->count; p++)
        builder->gauges[p] = morph_gauge(builder->arena, &builder->set->morphs[p].base, params->tolerance);
    plush_parallel(builder->sculpts.count, 1, plan_chunk, builder);
    add_shapes(builder, true);
    for (size_t i = 0; i < params->inbetweens.count; i++)
        if (!check_inbetween(builder, &params->inbetweens.items[i]))
            return false;
    add_shapes(builder, false);
    if (builder->sculpts.count && !store_and_measure(builder))
        return false;
    return !params->splits.count ||
           (morph_set_split(builder->cook, builder->arena, params, builder->set) && store(builder));
}

MorphSet *morph_set_build(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *rest = plush_input(cook, "rest");
    MorphSet *set = PLUSH_NEW(arena, MorphSet, 1);
    *set = (MorphSet){rest->part_count, PLUSH_NEW(arena, Morphs, rest->part_count),
                      PLUSH_NEW(arena, PlushPart, rest->part_count)};
    for (size_t p = 0; p < set->count; p++) {
        if (!morphs_of_part(arena, &rest->parts[p], &set->morphs[p], plush_error(cook)))
            return NULL;
        set->parts[p] = rest->parts[p].kind == PLUSH_MORPHS ? rest->parts[p] : morphs_part(arena, &set->morphs[p]);
    }
    Builder builder = {cook, params, plush_arena_create(arena), set, PLUSH_NEW(arena, MorphGauge, set->count)};
    if (set->count && (!gather_sculpts(&builder) || !build(&builder)))
        return NULL;
    plush_arena_destroy(builder.arena);
    morph_set_list_names(arena, set);
    return set;
}
