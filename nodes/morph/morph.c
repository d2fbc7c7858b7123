// Blends morph targets into a base, by weights, widgets and a pose's channels.
#include "nodes/morph/morph.h"

#include "base/text.h"
#include "geo/deform/morphing.h"

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    MorphSet *set = morph_set_build(cook, params);
    return set && widgets_attach(cook, params, set) ? set : NULL;
}

// For each name, the weight that the pose or `weights` sets; NAN where neither does. NULL on failure.
static float *given_weights(PlushCook *cook, const PlushParams *params, const MorphSet *set)
{
    const PlushValue *pose = plush_input(cook, "pose");
    float *weights = PLUSH_NEW_RAW(plush_scratch(cook), float, set->names.count);
    bool posed = false;
    for (size_t i = 0; i < set->names.count; i++) {
        weights[i] = NAN;
        for (size_t p = 0; p < pose->part_count; p++) {
            const float *channel =
                plush_part_items(&pose->parts[p], set->names.items[i], PLUSH_ON_PART, PLUSH_TYPE_FLOAT);
            weights[i] = channel ? *channel : weights[i];
            posed |= channel != NULL;
        }
    }
    if (pose->part_count && !posed)
        plush_warn(cook, "`pose` has no channel that is called like one of the %zu targets", set->names.count);
    for (size_t i = 0; i < params->weights.count; i++) {
        int32_t place = morph_set_find(cook, set, params->weights.items[i].key, "`weights`");
        if (place < 0)
            return NULL;
        weights[place] = (float)params->weights.items[i].number;
    }
    return weights;
}

// The part of `in` that has the base's name or, failing that, its place.
static bool find_moving(PlushCook *cook, const MorphSet *set, size_t index, PlushPart *moving)
{
    const PlushValue *in = plush_input(cook, "in");
    const PlushPart *base = &set->morphs[index].base, *part = &in->parts[index];
    if (!string_equal(part->name, base->name) && plush_value_find(in, base->name))
        part = plush_value_find(in, base->name);
    Morphs own;
    if (!morphs_of_part(plush_scratch(cook), part, &own, plush_error(cook)))
        return false;
    *moving = own.base;
    return part->point_count == base->point_count ||
           plush_fail(cook, "%s has %zu points, but %zu in `rest`", part->name, part->point_count, base->point_count);
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    size_t part_count = plush_input(cook, "in")->part_count;
    if (part_count == 0)
        return true;
    const MorphSet *set = plush_prepared(cook);
    if (!set)
        return false;
    if (set->count != part_count)
        return plush_fail(cook, "`in` has %zu parts, but `rest` has %zu", part_count, set->count);
    float *given = given_weights(cook, params, set), *driven = PLUSH_NEW(arena, float, set->names.count);
    if (!given || !widgets_drive(cook, params, set, driven))
        return false;

    const char *widgets = widgets_describe(arena, params);
    for (size_t p = 0; p < set->count; p++) {
        const Morphs *morphs = &set->morphs[p];
        float *weights = PLUSH_NEW_RAW(arena, float, morphs->targets.count);
        for (size_t t = 0; t < morphs->targets.count; t++) {
            int32_t place = morph_set_find(cook, set, morphs->targets.items[t].name, "the base");
            weights[t] = (isnan(given[place]) ? morphs->targets.items[t].weight : given[place]) + driven[place];
        }
        PlushPart moving, weighed = set->parts[p];
        if (!find_moving(cook, set, p, &moving))
            return false;
        moving = morphs_apply(arena, &moving, morphs, weights);
        plush_value_add(arena, plush_output(cook, "out"), &moving);
        morphs_part_weigh(arena, &weighed, weights, morphs->targets.count);
        plush_part_set_text(arena, &weighed, ".morph_widgets", PLUSH_ON_PART, &widgets);
        plush_value_add(arena, plush_output(cook, "morphs"), &weighed);
    }
    return true;
}

#define EACH(kind, ...) ((const PlushParam[]){{"*", kind, __VA_ARGS__}, {0}})

static const PlushParam NAME[] = {{"name", PLUSH_PARAM_STRING, .doc = "A name."}, {0}};

static const PlushParam WIDGET[] = {
    {"kind", PLUSH_PARAM_ENUM, .choices = PLUSH_NAMES(WIDGET_KIND_NAMES), .required = true,
     .doc = "How the handle sets the weights."},
    {"targets", PLUSH_PARAM_LIST, .of = NAME, .required = true, .doc = "One to four. \"\" leaves a place empty."},
    {"on", PLUSH_PARAM_LIST, .of = NAME, .doc = "Materials or groups on which a drag in the viewer moves the handle."},
    {0},
};

static const PlushParam INBETWEEN[] = {
    {"of", PLUSH_PARAM_STRING, .required = true, .doc = "The target that passes through it."},
    {"at", PLUSH_PARAM_FLOAT, .required = true, .range = {-100, 100}, .doc = "The weight at which it does."},
    {0},
};

static const PlushParam SPLIT[] = {
    {"mask", PLUSH_PARAM_STRING, .required = true, .doc = "A group of the base, or a mask painted from 0 to 1."},
    {"into", PLUSH_PARAM_LIST, .of = NAME, .required = true, .doc = "Names for what is inside it and outside it."},
    {0},
};

PLUSH_NODE(morph) = {
    .doc = "Blends morph targets (blend shapes) into a base, by weights, by widgets or by a pose's channels.",
    .inputs = {{"in", PLUSH_GEOMETRY | PLUSH_MORPHS, "The base, with any targets that it has already."},
               {"targets", PLUSH_GEOMETRY,
                "The base in other shapes, as {NAME: node}. In a list, each part is a target called by its name.",
                .optional = true, .many = true},
               {"rest", PLUSH_GEOMETRY | PLUSH_MORPHS,
                "The base that the targets differ from, if `in` has moved since.", .optional = true, .like = "in"},
               {"pose", PLUSH_POSE, "Its channels set the weights of the targets that they are called after.",
                .optional = true}},
    .outputs = {{"out", PLUSH_GEOMETRY, "The blend. Normals follow."},
                {"morphs", PLUSH_MORPHS, "The base, its targets and their weights: for another `morph`, or for glTF."}},
    .params =
        {
            PLUSH_RECORD(weights, .of = EACH(PLUSH_PARAM_FLOAT, .range = {-100, 100}, .doc = "1 is the whole target."),
                         .doc = "{TARGET: weight}. What the widgets give is added."),
            PLUSH_RECORD(widgets, .of = EACH(PLUSH_PARAM_RECORD, .of = WIDGET, .doc = "A widget."), .prepared = true,
                         .doc = "{NAME: {kind, targets, on}}. The kinds are none, linear, bilinear, triangular, "
                                "parametric_axis and parametric_corners."),
            PLUSH_RECORD(handles, .of = EACH(PLUSH_PARAM_VEC2, .range = {-100, 100}, .doc = "0 is neutral."),
                         .doc = "{WIDGET: x} or {WIDGET: [x, y]}, from -1 to 1: where each handle is."),
            PLUSH_RECORD(inbetweens, .of = EACH(PLUSH_PARAM_RECORD, .of = INBETWEEN, .doc = "An in-between."),
                         .prepared = true,
                         .doc = "{NAME: {of, at}}: makes one of `targets` a step on the way to another."),
            PLUSH_RECORD(splits, .of = EACH(PLUSH_PARAM_RECORD, .of = SPLIT, .doc = "A split."), .prepared = true,
                         .doc = "{TARGET: {mask, into: [INSIDE, OUTSIDE]}}: adds two targets that sum to it."),
            PLUSH_FLOAT(tolerance, .value = 1e-7, .range = {0, 1}, .unit = "m", .prepared = true,
                        .doc = "A point that a target moves no farther than this is not stored."),
        },
    .prepare = prepare,
    .cook = cook,
};
