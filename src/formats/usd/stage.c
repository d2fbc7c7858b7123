#include "formats/usd/stage.h"

#include "base/guard.h"
#include "base/text.h"
#include "formats/usd/compose.h"

enum { MOST_PRIMS = 5000000, MOST_FPS = 240 };

static const double DEFAULT_METRES = 0.01, DEFAULT_FPS = 24;
static const double WHOLE = 1e-4; // How near a frame must be to a whole number to count as one.

const UsdPrim *usd_stage_prim(const UsdStage *stage, const char *path) { return map_get_name(&stage->prims, path); }

// A class that comes through an arc yields to any `def`.
static void read_identity(PlushArena *arena, UsdPrim *prim)
{
    prim->type = "";
    bool decided = false;
    for (size_t i = 0; i < prim->opinions.count; i++) {
        const UsdOpinion *opinion = &prim->opinions.items[i];
        if (!opinion->spec)
            continue;
        if (!*prim->type)
            prim->type = usd_text(usd_spec_value(arena, opinion->spec, "typeName"), "");
        double specifier = usd_number(usd_spec_value(arena, opinion->spec, "specifier"), 0, USD_OVER);
        prim->defined |= !decided && specifier == USD_DEF;
        decided |= specifier == USD_CLASS && !opinion->mapping;
        if (usd_spec_field(opinion->spec, "relocates"))
            guard_raise("%s: the relocates on %s are not supported: resolve them with `usdcat --flatten`",
                        opinion->spec->layer->name, prim->path);
    }
}

static NameList child_names(PlushArena *arena, const UsdPrim *prim)
{
    NameList names = {0};
    Map seen = {0};
    for (size_t i = prim->opinions.count; i--;) {
        const UsdSpec *spec = prim->opinions.items[i].spec;
        for (size_t k = 0; spec && k < spec->children.count; k++) {
            const char *name = spec->children.items[k]->name;
            void **slot = map_slot_name(arena, &seen, name);
            if (!*slot && *name != '{')
                LIST_PUSH(arena, &names, name);
            *slot = &seen;
        }
    }
    return names;
}

static void add_children(UsdComposer *composer, UsdPrim *parent, const UsdSite *site, size_t depth)
{
    UsdStage *stage = composer->stage;
    PlushArena *outer = composer->scratch;
    NameList names = child_names(outer, parent);
    if (!names.count)
        return;
    if (depth > USD_MOST_DEPTH || stage->prims.count > MOST_PRIMS)
        guard_raise("%s: over %d prims, or over %d deep, are too many", stage->layer->name, MOST_PRIMS, USD_MOST_DEPTH);
    PlushArena *scratch = composer->scratch = plush_arena_create(outer);
    for (size_t i = 0; i < names.count; i++) {
        plush_poll();
        UsdPrim *prim = composer->prim = PLUSH_NEW(composer->arena, UsdPrim, 1);
        *prim = (UsdPrim){parent, names.items[i], plush_format(composer->arena, "%s/%s", parent->path, names.items[i])};
        const UsdSite *own = usd_compose_prim(composer, site);
        if (usd_number(usd_metadata(scratch, &prim->opinions, NULL, "active"), 0, 1) != 0) {
            read_identity(scratch, prim);
            LIST_PUSH(composer->arena, &parent->children, prim);
            *map_slot_name(composer->arena, &stage->prims, prim->path) = prim;
            add_children(composer, prim, own, depth + 1);
        }
        plush_arena_clear(scratch);
    }
    plush_arena_destroy(scratch);
    composer->scratch = outer;
}

// YAML may have taken a variant's name for a number.
static const PlushData *variants_as_text(PlushArena *arena, const PlushData *variants)
{
    PlushData *record = PLUSH_COPY(arena, PlushData, &PLUSH_DATA_EMPTY_RECORD, 1);
    for (size_t i = 0; variants && variants->type == PLUSH_DATA_RECORD && i < variants->count; i++) {
        const PlushData *field = &variants->items[i];
        const char *name = field->type == PLUSH_DATA_TEXT ? field->text : plush_data_json(arena, field);
        plush_data_put(arena, record, field->key, PLUSH_DATA_OF_TEXT(name));
    }
    return record;
}

// Keeps the graph's choices, each of which must have been on offer.
static void check_choices(UsdComposer *composer)
{
    for (size_t i = 0; i < composer->variants->count; i++) {
        const PlushData *wanted = &composer->variants->items[i];
        Text offered = {composer->scratch};
        Map named = {0};
        size_t before = composer->stage->choices.count;
        for (size_t k = 0; k < composer->offers.count; k++) {
            UsdChoice offer = composer->offers.items[k];
            const char *key = plush_format(composer->scratch, "%s{%s}", offer.prim, offer.set);
            if (!string_equal(wanted->key, plush_data_find(composer->variants, key) ? key : offer.set))
                continue;
            if (string_equal(offer.name, wanted->text))
                LIST_PUSH(composer->arena, &composer->stage->choices, offer);
            void **slot = map_slot_name(composer->scratch, &named, offer.name);
            if (!*slot)
                text_print(&offered, "%s%s", offered.size ? ", " : "", offer.name);
            *slot = &named;
        }
        const char *file = composer->stage->layer->name;
        if (!offered.size)
            guard_raise("%s has no variant set '%s': write SET, or /PRIM/PATH{SET}", file, wanted->key);
        if (composer->stage->choices.count == before)
            guard_raise("%s: the variant set '%s' has no '%s': it has %s", file, wanted->key, wanted->text,
                        text_string(&offered));
    }
}

static double root_number(PlushArena *arena, const UsdLayer *layer, const char *field)
{
    return usd_number(usd_spec_value(arena, &layer->root, field), 0, NAN);
}

static bool is_whole(double number) { return fabs(number - round(number)) < WHOLE; }

// NAN if the layer states no rate. Time codes are frames, unless they are plainly finer ticks.
static double layer_fps(PlushArena *arena, const UsdLayer *layer)
{
    double frames = root_number(arena, layer, "framesPerSecond"),
           codes = root_number(arena, layer, "timeCodesPerSecond");
    if (isnan(codes) || (frames > 0 && codes > frames && is_whole(codes / frames)))
        return frames;
    return codes > MOST_FPS ? DEFAULT_FPS : codes;
}

// The range is the strongest that the stack states. So is the rate, unless the root's range is in its own whole frames.
static void read_timing(PlushArena *arena, UsdStage *stage)
{
    double first = NAN, last = NAN;
    stage->rate = usd_layer_rate(arena, stage->layer);
    stage->fps = NAN;
    for (size_t i = 0; i < stage->stack.count; i++) {
        const UsdOpinion *opinion = &stage->stack.items[i];
        const UsdLayer *layer = opinion->spec->layer;
        if (isnan(first) || isnan(last)) {
            first = usd_retime(opinion->retime, root_number(arena, layer, "startTimeCode"));
            last = usd_retime(opinion->retime, root_number(arena, layer, "endTimeCode"));
        }
        if (isnan(stage->fps))
            stage->fps = layer_fps(arena, layer);
        if (isnan(stage->fps) && is_whole(first) && is_whole(last))
            stage->fps = stage->rate;
    }
    if (!(stage->fps > 0 && isfinite(stage->fps)))
        stage->fps = stage->rate;
    bool known = isfinite(first) && isfinite(last);
    stage->first = known ? floor(fmin(first, last) * stage->fps / stage->rate + WHOLE) : NAN;
    stage->last = known ? ceil(fmax(first, last) * stage->fps / stage->rate - WHOLE) + 0.0 : NAN;
}

// USD takes units and axes from the root layer alone. Where that is silent, its sublayers are a better guide than
// USD's fallback of centimetres.
static void read_space(PlushArena *arena, UsdStage *stage)
{
    stage->metres = usd_number(usd_metadata(arena, &stage->stack, NULL, "metersPerUnit"), 0, DEFAULT_METRES);
    if (!(stage->metres > 0 && isfinite(stage->metres)))
        guard_raise("%s: metersPerUnit is %g, and must be above 0", stage->layer->name, stage->metres);
    stage->z_up = string_equal(usd_text(usd_metadata(arena, &stage->stack, NULL, "upAxis"), "Y"), "Z");
    stage->borrows_units = stage->metres != DEFAULT_METRES && !usd_spec_field(&stage->layer->root, "metersPerUnit");
    stage->borrows_axis = stage->z_up && !usd_spec_field(&stage->layer->root, "upAxis");
    if (stage->borrows_units || stage->borrows_axis)
        format_warn(stage->layers.io,
                    "%s lacks metersPerUnit or upAxis, so its sublayers' are used: %g and %c. State them there, since "
                    "other programs assume 0.01 and Y",
                    stage->layer->name, stage->metres, stage->z_up ? 'Z' : 'Y');
    Transform scale = transform_scaling((Vec3d){stage->metres, stage->metres, stage->metres});
    Transform turn = transform_rotation(0, stage->z_up ? -90 : 0);
    stage->to_ours = transform_mul(&turn, &scale);
}

const UsdStage *usd_stage_open(FormatIo *io, const ReadOptions *options)
{
    UsdStage *stage = PLUSH_NEW(io->arena, UsdStage, 1);
    stage->layers.io = io;
    stage->layer = usd_layer_open(&stage->layers, NULL, options->path);
    format_check(io, stage->layer != NULL);
    UsdComposer composer = {stage, io->arena, plush_arena_create(io->arena), &stage->root, options->allow_missing};
    composer.variants = variants_as_text(composer.scratch, options->variants);
    const UsdOpinions *stack = usd_compose_stack(&composer, stage->layer);
    stage->stack = *stack;
    stage->root = (UsdPrim){.name = "", .path = "", .type = "", .defined = true, .opinions = *stack};
    read_timing(composer.scratch, stage);
    read_space(composer.scratch, stage);
    add_children(&composer, &stage->root, usd_compose_root(&composer, stack), 1);
    check_choices(&composer);
    plush_arena_destroy(composer.scratch);
    stage->layers.io = NULL;
    return stage;
}
