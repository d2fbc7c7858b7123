// Chooses prims from a stage and reads them. Opening reads each once, which tells what varies; what does not is kept.
#include "base/guard.h"
#include "base/pattern.h"
#include "base/text.h"
#include "formats/usd/shape.h"
#include "formats/usd/usd.h"
#include "value/buffer.h"

typedef struct {
    const UsdPrim *prim;     // The geometry, the outermost instancer, or a prim that we cannot read.
    const UsdCopied *copied; // NULL unless it is an instancer.
    const char *purpose;
    bool varies, posed;
    UsdShape shape; // If it varies, as the file has it; if not, its part is the finished one.
} Item;

typedef struct {
    const UsdStage *stage;
    LIST(Item) items;
    Map kept;
} Scene;

static const char *refusal_of(PlushArena *arena, const UsdStage *stage, const UsdPrim *prim)
{
    static const struct {
        const char *type, *advice;
    } lacking[] = {{"NurbsPatch", "convert it to a mesh"},
                   {"Volume", "make the volume from a mesh or points"},
                   {"GenerativeProcedural", "bake what it generates"}};
    for (size_t i = 0; i < COUNT_OF(lacking); i++)
        if (string_equal(prim->type, lacking[i].type))
            return plush_format(arena, "%s: %s is a %s, which is not supported: %s, or leave it out of `prims`",
                                stage->layer->name, prim->path, prim->type, lacking[i].advice);
    return NULL;
}

// The nearest prim that states a purpose decides it for all below.
static void list_items(UsdMoment *moment, Scene *scene, const UsdPrim *prim, const char *purpose)
{
    PlushArena *arena = moment->clips.io->arena;
    if (string_equal(prim->type, "Material") || string_equal(prim->type, "Shader") || (!prim->defined && !prim->fault))
        return;
    purpose = usd_get_token(moment, prim, "purpose", purpose);
    if (usd_shape_kind(prim->type) || prim->fault || refusal_of(arena, scene->stage, prim) || usd_is_instancer(prim))
        LIST_PUSH(arena, &scene->items, (Item){prim, .purpose = string_copy(arena, purpose)});
    for (size_t i = 0; prim->defined && !usd_is_instancer(prim) && i < prim->children.count; i++)
        list_items(moment, scene, prim->children.items[i], purpose);
}

// A broken prim matters if it is chosen, if it lies above one that is, or if what the pattern asks for may lie below
// it.
static void check_whole(FormatIo *io, const Source *source, const UsdPrim *prim)
{
    for (; prim; prim = prim->parent) {
        if (prim->fault && !source->options.allow_missing)
            guard_raise("%s (to go on without it, set `allow_missing`, or leave it out of `prims`)", prim->fault);
        if (prim->fault)
            format_warn(io, "%s", prim->fault);
    }
}

static bool has_purpose(FormatIo *io, const char *purposes, const char *purpose)
{
    static const char *const names[] = {"default", "render", "proxy", "guide"};
    bool wanted[COUNT_OF(names)];
    if (!purposes || !*purposes)
        return true;
    format_check(io, pattern_select(io->arena, purposes, names, COUNT_OF(names), false, "purpose", wanted, io->error));
    for (size_t i = 1; i < COUNT_OF(names); i++)
        if (string_equal(purpose, names[i]))
            return wanted[i];
    return wanted[0];
}

static const char *purpose_of_copies(UsdMoment *moment, const UsdCopied *copied, const char *otherwise)
{
    for (; copied; copied = copied->outer)
        for (const UsdPrim *prim = copied->prim; prim != copied->root->parent; prim = prim->parent)
            if (usd_has(moment, prim, "purpose"))
                return usd_get_token(moment, prim, "purpose", otherwise);
    return otherwise;
}

static void add_copies(UsdMoment *moment, const Source *source, Scene *scene, Item instancer)
{
    FormatIo *io = moment->clips.io;
    UsdCopiedList parts = usd_instancer_parts(io->arena, scene->stage, instancer.prim);
    for (size_t i = 0; i < parts.count; i++) {
        const char *purpose = string_copy(io->arena, purpose_of_copies(moment, &parts.items[i], instancer.purpose));
        if (has_purpose(io, source->options.purposes, purpose))
            LIST_PUSH(io->arena, &scene->items, (Item){instancer.prim, &parts.items[i], purpose});
    }
}

static void choose_items(UsdMoment *moment, const Source *source, Scene *scene)
{
    FormatIo *io = moment->clips.io;
    Scene all = *scene;
    const char **names = PLUSH_NEW_RAW(io->arena, const char *, all.items.count);
    for (size_t i = 0; i < all.items.count; i++) {
        const UsdPrim *prim = all.items.items[i].prim;
        names[i] = prim->path;
        if (prim->fault && strstr(source->options.prims, plush_format(io->arena, "%s/", prim->path)))
            check_whole(io, source, prim);
    }
    const bool *chosen = format_choose(io, &source->options, names, all.items.count);
    scene->items.count = scene->items.capacity = 0;
    for (size_t i = 0; i < all.items.count; i++) {
        Item item = all.items.items[i];
        if (!chosen[i] || !has_purpose(io, source->options.purposes, item.purpose))
            continue;
        check_whole(io, source, item.prim);
        const char *refusal = refusal_of(io->arena, scene->stage, item.prim);
        if (refusal)
            guard_raise("%s", refusal);
        if (usd_shape_kind(item.prim->type) && item.prim->defined)
            LIST_PUSH(io->arena, &scene->items, item);
        if (usd_is_instancer(item.prim))
            add_copies(moment, source, scene, item);
    }
}

// Whether it, or any prim from there up to `stop`, is invisible.
static bool is_hidden(UsdMoment *moment, const UsdPrim *prim, const UsdPrim *stop)
{
    for (; prim != stop; prim = prim->parent)
        if (string_equal(usd_get_token(moment, prim, "visibility", ""), "invisible"))
            return true;
    return false;
}

// `shape` receives what the file holds.
static PlushPart read_item(UsdMoment *moment, const Item *item, const UsdShape *known, UsdShape *shape)
{
    if (!item->copied)
        *shape = usd_shape_read(moment, item->prim, known);
    PlushPart part =
        item->copied ? usd_instancer_read(moment, item->copied) : usd_shape_place(moment, item->prim, shape);
    if (!string_equal(item->purpose, "default"))
        plush_part_set_text(moment->arena, &part, "purpose", PLUSH_ON_PART, &item->purpose);
    bool hidden = is_hidden(moment, item->prim, &moment->stage->root);
    for (const UsdCopied *copied = item->copied; copied; copied = copied->outer)
        hidden |= is_hidden(moment, copied->prim, copied->root->parent);
    if (hidden)
        *(uint8_t *)plush_part_new_attribute(moment->arena, &part, "hidden", PLUSH_ON_PART, PLUSH_TYPE_BOOL) = 1;
    return part;
}

static void survey_item(UsdMoment *moment, Item *item)
{
    UsdShape shape = {0};
    moment->varied = moment->posed = false;
    PlushPart part = read_item(moment, item, NULL, &shape);
    item->varies = moment->varied;
    item->posed = moment->posed;
    item->shape = usd_shape_keep(moment->clips.io->arena, item->varies ? &shape : &(UsdShape){part});
    plush_arena_clear(moment->arena);
}

static const void *parse(FormatIo *io, const ReadOptions *options) { return usd_stage_open(io, options); }

static void usd_open(FormatIo *io, Source *source)
{
    Scene *scene = PLUSH_NEW(io->arena, Scene, 1);
    const UsdStage *stage = scene->stage =
        source->options.parsed ? source->options.parsed : parse(io, &source->options);
    source->state = scene;
    source->fps = stage->fps;
    source->first = stage->first;
    source->last = stage->last;
    if (source->options.only_range && !isnan(stage->first))
        return;
    UsdMoment moment = usd_moment(io, stage, isnan(stage->first) ? -INFINITY : usd_time_of_frame(stage, stage->first));
    moment.arena = plush_arena_create(io->arena);
    moment.kept = moment.keeping = &scene->kept;
    list_items(&moment, scene, &stage->root, "default");
    choose_items(&moment, source, scene);
    for (size_t i = 0; i < scene->items.count; i++) {
        plush_poll();
        survey_item(&moment, &scene->items.items[i]);
        source->varies |= scene->items.items[i].varies;
    }
    plush_arena_destroy(moment.arena);
    if (isnan(stage->first)) {
        source->first = source->varies ? round(moment.first * stage->fps / stage->rate) : 1;
        source->last = source->varies ? round(moment.last * stage->fps / stage->rate) : 1;
    }
}

static void check_finite(const UsdMoment *moment, const UsdPrim *prim, const PlushPart *part)
{
    if (buffer_facts(part->points).finite && isfinite(vec3d_length(part->origin)))
        return;
    size_t point = 0;
    while (point + 1 < part->point_count && isfinite(vec3_dot(part->points[point], (Vec3){0})))
        point++;
    usd_fail(moment, prim, "point %zu is not finite, in the file or under its transform", point);
}

static void usd_read(FormatIo *io, const Source *source, double frame, PlushValue *value)
{
    const Scene *scene = source->state;
    UsdMoment moment = usd_moment(io, scene->stage, usd_time_of_frame(scene->stage, frame));
    moment.kept = &scene->kept;
    for (size_t i = 0; i < scene->items.count; i++) {
        plush_poll();
        const Item *item = &scene->items.items[i];
        UsdShape shape;
        bool differs = isnan(frame) ? item->posed : item->varies;
        PlushPart part = differs ? read_item(&moment, item, &item->shape, &shape) : item->shape.part;
        check_finite(&moment, item->prim, &part);
        if (source->options.weights && isnan(frame) && !item->copied)
            usd_skin_attach(&moment, item->prim, &part);
        if (source->options.morphs && isnan(frame) && !item->copied)
            part = usd_morphs_read(&moment, item->prim, &part);
        if (!source->options.visible_only || !plush_part_find(&part, "hidden"))
            plush_value_add(io->arena, value, &part);
    }
}

const Format FORMAT_USD = {{".usd", ".usda", ".usdc", ".usdz"},
                           true,
                           usd_open,
                           usd_read,
                           usd_add,
                           usd_finish,
                           usd_read_clip,
                           usd_write_clip,
                           .parse = parse};
