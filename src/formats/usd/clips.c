#include "formats/usd/clips.h"

#include "base/guard.h"
#include "base/path.h"
#include "base/text.h"

#include <stdlib.h>

enum {
    MOST_TEMPLATE_CLIPS = 1000000,
    MOST_KEPT_CLIPS = 16, // So few are long ones, and are opened once for all frames.
};

// A time of the declaring layer, and a clip's number or a time within the clips.
typedef struct {
    double at, to;
} Knot;

typedef LIST(Knot) Knots;

struct UsdClips {
    const UsdLayer *from;
    NameList assets;
    Knots active, times;
    const UsdLayer *manifest;
    LIST(const UsdLayer *) all; // Without a manifest, every clip has to be asked what it holds.
    bool fills_gaps;
};

// One set's entries, as the layers of a site compose them.
typedef struct {
    const UsdOpinions *opinions;
    const UsdValue *dictionaries;
    const char *name;
} Declaration;

static UsdValue entry(const Declaration *set, const char *key, size_t *from)
{
    for (size_t i = 0; i < set->opinions->count; i++) {
        UsdValue value = usd_entry(usd_entry(set->dictionaries[i], set->name), key);
        if (value.kind != USD_NONE) {
            if (from)
                *from = i;
            return value;
        }
    }
    return (UsdValue){0};
}

// Equal times keep their order: two knots at one time are a jump.
static Knots read_knots(PlushArena *arena, const Declaration *set, const char *key, size_t anchor)
{
    size_t from = anchor;
    UsdValue pairs = usd_as(arena, entry(set, key, &from), USD_DOUBLE, 2);
    UsdRetime own = set->opinions->items[from].retime, wanted = set->opinions->items[anchor].retime;
    uint64_t *keys = PLUSH_NEW_RAW(arena, uint64_t, pairs.count);
    int32_t *order = PLUSH_NEW_RAW(arena, int32_t, pairs.count);
    for (size_t i = 0; i < pairs.count; i++) {
        memcpy(&keys[i], &pairs.doubles[2 * i], sizeof *keys);
        keys[i] = keys[i] >> 63 ? ~keys[i] : keys[i] | 1ULL << 63;
        order[i] = (int32_t)i;
    }
    sort_keys(arena, keys, order, pairs.count);
    Knots knots = {0};
    for (size_t i = 0; i < pairs.count; i++) {
        Knot knot = {pairs.doubles[2 * order[i]], pairs.doubles[2 * order[i] + 1]};
        if (from != anchor)
            knot.at = (usd_retime(own, knot.at) - wanted.offset) / wanted.scale;
        LIST_PUSH(arena, &knots, knot);
    }
    return knots;
}

// "###" stands for a padded frame, and "###.###" for one with decimals.
static const char *template_asset(PlushArena *arena, const char *template, double time)
{
    const char *hashes = strchr(template, '#');
    if (!hashes)
        return template;
    int whole = (int)strspn(hashes, "#"), decimals = hashes[whole] == '.' ? (int)strspn(hashes + whole + 1, "#") : 0;
    int width = whole + (decimals ? decimals + 1 : 0);
    return plush_format(arena, "%.*s%0*.*f%s", (int)(hashes - template), template, width, decimals,
                        decimals ? time : trunc(time), hashes + width);
}

static void read_template(UsdLayers *layers, UsdClips *clips, const Declaration *set, const char *template)
{
    PlushArena *arena = layers->io->arena;
    double first = usd_number(entry(set, "templateStartTime", NULL), 0, NAN);
    double last = usd_number(entry(set, "templateEndTime", NULL), 0, NAN);
    double stride = usd_number(entry(set, "templateStride", NULL), 0, NAN);
    double offset = usd_number(entry(set, "templateActiveOffset", NULL), 0, 0);
    if (!(stride > 0 && last >= first && (last - first) / stride < MOST_TEMPLATE_CLIPS))
        guard_raise("%s: the clips '%s' need a start, an end and a stride that give 1 to %d files", clips->from->name,
                    set->name, MOST_TEMPLATE_CLIPS);
    const char *folder = path_folder(arena, clips->from->path);
    if (offset != 0)
        LIST_PUSH(arena, &clips->times, (Knot){first - fabs(offset), first - fabs(offset)});
    for (size_t i = 0, count = (size_t)((last - first) / stride + 1e-6) + 1; i < count; i++) {
        plush_poll();
        double time = first + (double)i * stride;
        const char *asset = template_asset(arena, template, time);
        if (clips->from->package ? !usd_layer_open(layers, clips->from, asset)
                                 : !plush_files_exist(layers->io->files, path_join(arena, folder, asset)))
            continue;
        LIST_PUSH(arena, &clips->active, (Knot){time + offset, (double)clips->assets.count});
        LIST_PUSH(arena, &clips->times, (Knot){time, time});
        LIST_PUSH(arena, &clips->assets, asset);
    }
    if (offset != 0)
        LIST_PUSH(arena, &clips->times, (Knot){last + fabs(offset), last + fabs(offset)});
    if (!clips->assets.count)
        guard_raise("%s: none of the value clips %s exists", clips->from->name, template);
}

static const UsdLayer *open_clip(UsdLayers *layers, const UsdLayer *from, const char *asset)
{
    const UsdLayer *layer = usd_layer_open(layers, from, asset);
    format_check(layers->io, layer || plush_error_prefix(layers->io->error, "the value clips of %s", from->name));
    return layer;
}

// NULL if the set is not complete, as USD allows.
static const UsdClips *read_set(UsdLayers *layers, const Declaration *set, size_t *anchor)
{
    PlushArena *arena = layers->io->arena;
    UsdValue assets = entry(set, "assetPaths", anchor);
    const char *template = assets.kind == USD_TEXT ? NULL : usd_text(entry(set, "templateAssetPath", anchor), NULL);
    if (assets.kind != USD_TEXT && !template)
        return NULL;
    UsdClips *clips = PLUSH_NEW(arena, UsdClips, 1);
    clips->from = set->opinions->items[*anchor].spec->layer;
    clips->fills_gaps = usd_number(entry(set, "interpolateMissingClipValues", NULL), 0, 0) != 0;
    if (template) {
        read_template(layers, clips, set, template);
    } else {
        clips->assets = (NameList){PLUSH_COPY(arena, const char *, assets.texts, assets.count), assets.count};
        clips->active = read_knots(arena, set, "active", *anchor);
        clips->times = read_knots(arena, set, "times", *anchor);
    }
    for (size_t i = 0; i < clips->active.count; i++)
        if (!(clips->active.items[i].to >= 0 && clips->active.items[i].to < (double)clips->assets.count))
            guard_raise("%s: the clips '%s' make number %g active, and there are %zu", clips->from->name, set->name,
                        clips->active.items[i].to, clips->assets.count);
    for (size_t i = 0; clips->assets.count <= MOST_KEPT_CLIPS && i < clips->assets.count; i++)
        usd_layer_open(layers, clips->from, clips->assets.items[i]); // One that is missing matters only when active.
    size_t from = 0;
    const char *manifest = usd_text(entry(set, "manifestAssetPath", &from), "");
    if (*manifest)
        clips->manifest = usd_layer_open(layers, set->opinions->items[from].spec->layer, manifest);
    for (size_t i = 0; !clips->manifest && i < clips->active.count; i++)
        LIST_PUSH(arena, &clips->all,
                  open_clip(layers, clips->from, clips->assets.items[(size_t)clips->active.items[i].to]));
    return clips->active.count ? clips : NULL;
}

// Strongest first: as `clipSets` has them, else by name.
static NameList set_names(PlushArena *arena, const UsdOpinions *opinions, const UsdValue *dictionaries)
{
    NameList names = {0};
    Map seen = {0};
    UsdItems listed = usd_compose_list(arena, opinions, NULL, "clipSets");
    for (size_t i = 0; i < listed.count; i++) {
        LIST_PUSH(arena, &names, listed.items[i].edit.text);
        *map_slot_name(arena, &seen, listed.items[i].edit.text) = &seen;
    }
    if (usd_metadata(arena, opinions, NULL, "clipSets").replaces)
        return names;
    for (size_t i = 0; i < opinions->count; i++)
        for (size_t k = 0; dictionaries[i].kind == USD_DICTIONARY && k < dictionaries[i].count; k++) {
            void **slot = map_slot_name(arena, &seen, dictionaries[i].entries[k].key);
            if (!*slot)
                LIST_PUSH(arena, &names, dictionaries[i].entries[k].key);
            *slot = &seen;
        }
    if (names.count)
        sort_names(names.items + listed.count, names.count - listed.count);
    return names;
}

void usd_clips_insert(UsdLayers *layers, PlushArena *scratch, UsdOpinions *opinions)
{
    if (usd_metadata(scratch, opinions, NULL, "clips").kind != USD_DICTIONARY)
        return;
    UsdValue *dictionaries = PLUSH_NEW(scratch, UsdValue, opinions->count);
    for (size_t i = 0; i < opinions->count; i++)
        if (opinions->items[i].spec)
            dictionaries[i] = usd_spec_value(scratch, opinions->items[i].spec, "clips");
    NameList names = set_names(scratch, opinions, dictionaries);
    UsdOpinions *added = PLUSH_NEW(scratch, UsdOpinions, opinions->count), all = {0};
    for (size_t i = 0; i < names.count; i++) {
        Declaration set = {opinions, dictionaries, names.items[i]};
        size_t anchor = 0;
        const char *path = usd_text(entry(&set, "primPath", NULL), "");
        const UsdClips *clips = *path ? read_set(layers, &set, &anchor) : NULL;
        if (clips)
            LIST_PUSH(scratch, &added[anchor], (UsdOpinion){NULL, opinions->items[anchor].retime, NULL, clips, path});
    }
    for (size_t i = 0; i < opinions->count; i++) {
        LIST_PUSH(scratch, &all, opinions->items[i]);
        for (size_t k = 0; k < added[i].count; k++)
            LIST_PUSH(scratch, &all, added[i].items[k]);
    }
    *opinions = all;
}

static const UsdSpec *spec_in(const UsdLayer *layer, const UsdOpinion *opinion, const char *name)
{
    const UsdSpec *prim = layer ? usd_layer_find(layer, opinion->clip_path) : NULL;
    return prim ? map_get_name(&prim->property_names, name) : NULL;
}

bool usd_clips_hold(PlushArena *arena, const UsdOpinion *opinion, const char *name)
{
    const UsdClips *clips = opinion->clips;
    const UsdSpec *spec = spec_in(clips->manifest, opinion, name);
    if (spec)
        return usd_number(usd_spec_value(arena, spec, "variability"), 0, 0) == 0;
    for (size_t i = 0; i < clips->all.count; i++)
        if ((spec = spec_in(clips->all.items[i], opinion, name)) && usd_spec_field(spec, "timeSamples"))
            return true;
    return false;
}

void usd_clips_span(const UsdClips *clips, double *first, double *last)
{
    const Knots *knots = clips->times.count ? &clips->times : &clips->active;
    *first = knots->items[0].at;
    *last = knots->items[knots->count - 1].at;
}

// One attribute in the clip that the `index`th active knot names.
typedef struct {
    size_t index;
    const UsdSpec *spec; // NULL if the clip has no samples of it.
    UsdValue samples;
} Clip;

static Clip clip_at(UsdMoment *moment, const UsdOpinion *opinion, const char *name, size_t index)
{
    const UsdClips *clips = opinion->clips;
    const char *asset = clips->assets.items[(size_t)clips->active.items[index].to];
    const UsdSpec *spec = spec_in(open_clip(&moment->clips, clips->from, asset), opinion, name);
    UsdValue samples = spec ? usd_spec_value(moment->arena, spec, "timeSamples") : (UsdValue){0};
    return (Clip){index, samples.kind == USD_SAMPLES && samples.count ? spec : NULL, samples};
}

// The stretch of the time mapping that holds `time`, from one knot to the next. Beyond the ends, time stands still.
typedef struct {
    double first, last, slope, offset;
    bool jumps; // It ends at two knots of one time.
} Stretch;

static Stretch stretch_at(const UsdOpinion *opinion, double time)
{
    const Knots *times = &opinion->clips->times;
    if (!times->count) // OpenUSD then gives the clips the stage's time, whatever offsets lie between.
        return (Stretch){-INFINITY, INFINITY, opinion->retime.scale, opinion->retime.offset};
    size_t after = usd_times_until(&times->items->at, times->count, 2, time);
    bool jumps = after + 1 < times->count && times->items[after].at == times->items[after + 1].at;
    if (!after)
        return (Stretch){-INFINITY, times->items[0].at, 0, times->items[0].to, jumps};
    Knot a = times->items[after - 1];
    if (after == times->count)
        return (Stretch){a.at, INFINITY, 0, a.to};
    double slope = (times->items[after].to - a.to) / (times->items[after].at - a.at);
    return (Stretch){a.at, times->items[after].at, slope, a.to - a.at * slope, jumps};
}

static UsdValue value_in(UsdMoment *moment, const Clip *clip, Stretch stretch, double time)
{
    return usd_sample(moment->arena, clip->spec, clip->samples, time * stretch.slope + stretch.offset);
}

// The last time, up to `time`, at which the clip has a sample: its start and the knots count as such.
static double last_sample(const UsdClips *clips, const Clip *clip, Stretch stretch, double time)
{
    double start = clips->active.items[clip->index].at, last = fmax(stretch.first, start <= time ? start : -INFINITY);
    for (size_t i = 0; stretch.slope != 0 && i < clip->samples.count; i++) {
        double at = (clip->samples.doubles[i] - stretch.offset) / stretch.slope;
        last = at <= time || usd_same_time(at, time) ? fmax(last, at) : last;
    }
    return last;
}

// Where the clip has no sample left before the next one starts, the value is blended towards that one's first.
UsdValue usd_clips_value(UsdMoment *moment, const UsdOpinion *opinion, const char *name, double time)
{
    static const double JUST_BEFORE = 1e-6;
    const UsdClips *clips = opinion->clips;
    const Knot *active = clips->active.items;
    size_t count = clips->active.count, started = usd_times_until(&active->at, count, 2, time);
    size_t now = started ? started - 1 : 0;
    Clip clip = clip_at(moment, opinion, name, now), next = {now};
    const UsdSpec *declared = spec_in(clips->manifest, opinion, name);
    if (!clip.spec && (!clips->fills_gaps || (declared && usd_spec_field(declared, "default"))))
        return declared ? usd_spec_value(moment->arena, declared, "default") : (UsdValue){0};
    while (!clip.spec && clip.index)
        clip = clip_at(moment, opinion, name, clip.index - 1);

    double end = clip.index + 1 < count ? active[clip.index + 1].at - JUST_BEFORE : INFINITY;
    Stretch stretch = stretch_at(opinion, fmin(time, end));
    double from = clip.spec ? last_sample(clips, &clip, stretch, end) : -INFINITY;
    if (clip.spec && (stretch.last < end || time < from || usd_same_time(time, from) || isinf(from)))
        return value_in(moment, &clip, stretch, time);
    while (!next.spec && next.index + 1 < count && (clips->fills_gaps || next.index == now))
        next = clip_at(moment, opinion, name, next.index + 1);
    if (!next.spec)
        return clip.spec ? value_in(moment, &clip, stretch, isinf(end) ? time : from) : (UsdValue){0};

    double to = active[next.index].at;
    if (clip.spec && stretch.jumps && usd_same_time(stretch.last, to))
        return value_in(moment, &clip, stretch, time);
    UsdValue upper = value_in(moment, &next, stretch_at(opinion, to), to);
    if (!clip.spec)
        return upper;
    const UsdType *type = usd_type_named(usd_text(usd_spec_value(moment->arena, clip.spec, "typeName"), ""));
    return usd_blend(moment->arena, type, value_in(moment, &clip, stretch, from), upper, (time - from) / (to - from));
}
