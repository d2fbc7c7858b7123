// What a written layer says beside its samples.
#include "base/guard.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/usd/skeleton.h"
#include "formats/usd/writer.h"

void usd_declare_default(UsdWriter *writer, const char *path, UsdDraftProperty property, uint64_t place)
{
    UsdDraftPrim *prim = usd_draft_prim(writer->samples, path);
    for (size_t i = 0; i < prim->properties.count; i++)
        if (string_equal(prim->properties.items[i]->name, property.name))
            return;
    property.has_default = property.type != NULL;
    property.default_place = place;
    LIST_PUSH(writer->arena, &prim->properties, PLUSH_COPY(writer->arena, UsdDraftProperty, &property, 1));
}

static void clear_flag(UsdWriter *writer, const char *path, const char *key)
{
    usd_draft_set(writer->root, usd_draft_prim(writer->root, path),
                  usd_number_entry(writer->arena, key, "bool", false));
}

static const char *type_of(PlushKind kind)
{
    return kind == PLUSH_MESH     ? "Mesh"
           : kind == PLUSH_CURVES ? "BasisCurves"
           : kind == PLUSH_POINTS ? "Points"
                                  : "TetMesh";
}

// Our points are already deformed.
static void unbind(UsdMoment *moment, UsdWriter *writer, const UsdTrack *track)
{
    static const UsdDraftProperty bindings[] = {{"primvars:skel:jointIndices", "int[]"},
                                                {"primvars:skel:jointWeights", "float[]"},
                                                {"skel:blendShapes", "token[]", .uniform = true}};
    bool bound = false;
    for (size_t i = 0; i < COUNT_OF(bindings); i++) {
        const UsdPrim *holder = usd_skel_holder(moment, track->space, bindings[i].name);
        if (holder && holder == track->original)
            usd_declare_default(writer, track->path, bindings[i], USD_BLOCKED_PLACE);
        bound |= holder != NULL;
    }
    if (!bound)
        return;
    usd_declare_default(writer, track->path, (UsdDraftProperty){"skel:skeleton"}, 0);
    UsdEntry schema = usd_text_entry(writer->arena, "apiSchemas", "token[]", "SkelBindingAPI");
    usd_draft_set(writer->samples, usd_draft_prim(writer->samples, track->path), schema);
}

// The unpacked copies take the instancer's place.
static void unpack_instancer(FormatIo *io, UsdWriter *writer, const UsdPrim *instancer)
{
    UsdDraftPrim *prim = usd_draft_prim(writer->root, instancer->path);
    if (prim->type)
        return;
    UsdCopiedList parts = usd_instancer_parts(io->arena, writer->stage, instancer);
    for (size_t i = 0; i < parts.count; i++)
        if (!map_get_name(&writer->track_paths, parts.items[i].name))
            format_warn(io, "%s is gone from the result: its instancer is replaced by the parts that were written",
                        parts.items[i].name);
    prim->type = "Xform";
    for (size_t i = 0; i < instancer->children.count; i++)
        clear_flag(writer, instancer->children.items[i]->path, "active");
}

static void check_active(const UsdTrack *track)
{
    const char *name = track->path + strlen(track->space->path) + 1;
    for (size_t i = 0; !track->original && i < track->space->opinions.count; i++) {
        const UsdSpec *spec = track->space->opinions.items[i].spec;
        if (spec && !track->space->instance && map_get(&spec->child_names, name, strcspn(name, "/")))
            guard_raise("cannot write %s: that prim, or one above it, is inactive in %s. Rename the part", track->path,
                        spec->layer->name);
    }
}

static void open_ancestors(FormatIo *io, UsdMoment *moment, UsdWriter *writer, const UsdTrack *track)
{
    check_active(track);
    if (usd_is_instancer(track->space))
        unpack_instancer(io, writer, track->space);
    for (const UsdPrim *prim = track->space; prim->parent; prim = prim->parent) {
        if (prim->instance && prim != track->original)
            clear_flag(writer, prim->path, "instanceable");
        if (usd_has(moment, prim, "extentsHint"))
            usd_declare_default(writer, prim->path, (UsdDraftProperty){"extentsHint", "float3[]"}, USD_BLOCKED_PLACE);
    }
    unbind(moment, writer, track);
}

void usd_declare_track(FormatIo *io, UsdWriter *writer, const UsdTrack *track)
{
    usd_draft_prim(writer->root, track->path);
    if (!track->known || track->known->part.kind != track->kind)
        usd_draft_define(writer->root, track->path, type_of(track->kind));
    size_t known = track->space ? strlen(track->space->path) : 0;
    for (size_t end = strlen(track->path); --end > known;) {
        const char *path = track->path[end] == '/' ? string_copy_n(io->arena, track->path, end) : NULL;
        if (path && !usd_draft_prim(writer->root, path)->type)
            usd_draft_define(writer->root, path, "Xform");
    }
    if (track->space) {
        UsdMoment moment = usd_moment(io, writer->stage, track->times.items[0]);
        open_ancestors(io, &moment, writer, track);
    }
    if (vec3d_equal(track->anchor, (Vec3d){0}))
        return;
    UsdValue offset = {USD_DOUBLE, 1, 3, .items = &track->anchor};
    UsdValue order = usd_text_entry(io->arena, "", "", "xformOp:translate").value;
    usd_declare_default(writer, track->path, (UsdDraftProperty){"xformOp:translate", "double3"},
                        usd_draft_store(writer->samples, io->arena, "double3", offset));
    usd_declare_default(writer, track->path, (UsdDraftProperty){"xformOpOrder", "token[]", .uniform = true},
                        usd_draft_store(writer->samples, io->arena, "token[]", order));
}

static void set_number(UsdDraft *draft, const char *key, double number)
{
    if (isfinite(number))
        usd_draft_set(draft, &draft->root, usd_number_entry(draft->arena, key, "double", number));
}

static void set_token(UsdDraft *draft, const char *key, const char *text)
{
    if (text)
        usd_draft_set(draft, &draft->root, usd_text_entry(draft->arena, key, "token", text));
}

// A layer over another has the same rate, so that time codes mean the same in both. Units or an axis that only a
// sublayer states stay unsaid, so that every program places the result as it places the input.
static void declare_units(const UsdWriter *writer, UsdDraft *draft)
{
    static const char *const rates[] = {"timeCodesPerSecond", "framesPerSecond"};
    const UsdStage *stage = writer->stage;
    if (!stage || !stage->borrows_units)
        set_number(draft, "metersPerUnit", stage ? stage->metres : 1);
    if (!stage || !stage->borrows_axis)
        set_token(draft, "upAxis", stage && stage->z_up ? "Z" : "Y");
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        set_number(draft, rates[i],
                   stage ? usd_number(usd_spec_value(draft->arena, &stage->layer->root, rates[i]), 0, NAN)
                         : writer->options->fps);
}

// A file that lies beside the result, or below it, is named from there so that the two can move together.
static void declare_sublayers(UsdWriter *writer)
{
    PlushArena *arena = writer->arena;
    NameList paths = {0};
    const char *input = path_absolute(arena, writer->options->over);
    const char *relative = path_relative(arena, path_folder(arena, writer->stem), input);
    if (writer->samples != writer->root)
        LIST_PUSH(arena, &paths, plush_format(arena, "./%s", path_name(plush_sink_path(writer->samples->sink))));
    LIST_PUSH(arena, &paths, string_starts(relative, "../") ? input : plush_format(arena, "./%s", relative));
    UsdEntry entry = {"subLayers", {USD_TEXT, paths.count, 1, .texts = paths.items}, "asset[]"};
    usd_draft_set(writer->root, &writer->root->root, entry);
}

static void declare_variants(UsdWriter *writer)
{
    const UsdChoice *choices = writer->stage->choices.items;
    for (size_t i = 0; i < writer->stage->choices.count; i++) {
        UsdDraftPrim *prim = usd_draft_prim(writer->root, choices[i].prim);
        UsdValue earlier = {0};
        for (size_t k = 0; k < prim->metadata.count; k++)
            if (string_equal(prim->metadata.items[k].key, "variantSelection"))
                earlier = prim->metadata.items[k].value;
        if (usd_entry(earlier, choices[i].set).kind != USD_NONE)
            continue;
        UsdEntries entries = {(UsdEntry *)earlier.entries, earlier.count};
        LIST_PUSH(writer->arena, &entries, usd_text_entry(writer->arena, choices[i].set, "string", choices[i].name));
        usd_draft_set(writer->root, prim,
                      usd_dictionary_entry(writer->arena, "variantSelection", entries.items, entries.count));
        for (const UsdPrim *above = usd_stage_prim(writer->stage, choices[i].prim); above && (above = above->parent);)
            if (above->instance)
                clear_flag(writer, above->path, "instanceable");
    }
}

void usd_declare_stage(UsdWriter *writer)
{
    const UsdStage *stage = writer->stage;
    UsdDraft *root = writer->root;
    double first = writer->times.items[0], last = writer->times.items[writer->times.count - 1];
    const char *main = root->root.children.count ? root->root.children.items[0]->name : NULL;
    if (stage) {
        main = usd_text(usd_metadata(writer->arena, &stage->stack, NULL, "defaultPrim"), main);
        if (!isnan(stage->first)) { // One frame holds for all time, and so asks for no range of its own.
            first = fmin(usd_time_of_frame(stage, stage->first), writer->times.count > 1 ? first : NAN);
            last = fmax(usd_time_of_frame(stage, stage->last), writer->times.count > 1 ? last : NAN);
        }
        declare_sublayers(writer);
        declare_variants(writer);
    }
    set_token(root, "defaultPrim", main);
    declare_units(writer, root);
    declare_units(writer, writer->samples);
    set_number(root, "startTimeCode", first);
    set_number(root, "endTimeCode", last);
}

void usd_declare_clips(FormatIo *io, UsdWriter *writer)
{
    PlushArena *arena = writer->arena;
    size_t count = writer->clips.count;
    if (!count)
        return;
    UsdDraft *manifest = usd_draft_create(io, arena, plush_format(arena, "%s.clips/manifest.usda", writer->stem));
    const char *asset = plush_format(arena, "./%s.clips/manifest.usda", path_name(writer->stem));
    double *active = PLUSH_NEW_RAW(arena, double, 2 * count), *times = PLUSH_NEW_RAW(arena, double, 2 * count);
    for (size_t i = 0; i < count; i++) {
        active[2 * i] = times[2 * i] = times[2 * i + 1] = writer->clip_times.items[i];
        active[2 * i + 1] = (double)i;
    }
    for (size_t i = 0; i < writer->tracks.count; i++) {
        const UsdTrack *track = writer->tracks.items[i];
        if (!track->dense)
            continue;
        UsdDraftPrim *declared = usd_draft_prim(manifest, track->path);
        for (size_t k = 0; k < track->channels.count; k++)
            if (track->channels.items[k]->in_clips)
                LIST_PUSH(arena, &declared->properties, &track->channels.items[k]->property);
        const UsdEntry entries[] = {
            {"active", {USD_DOUBLE, count, 2, .doubles = active}, "double2[]"},
            {"assetPaths", {USD_TEXT, count, 1, .texts = writer->clips.items}, "asset[]"},
            usd_text_entry(arena, "manifestAssetPath", "asset", asset),
            usd_text_entry(arena, "primPath", "string", track->path),
            {"times", {USD_DOUBLE, count, 2, .doubles = times}, "double2[]"},
        };
        UsdEntry set = usd_dictionary_entry(arena, "plush", entries, COUNT_OF(entries));
        usd_draft_set(writer->root, usd_draft_prim(writer->root, track->path),
                      usd_dictionary_entry(arena, "clips", &set, 1));
    }
    usd_draft_close(io, manifest);
}
