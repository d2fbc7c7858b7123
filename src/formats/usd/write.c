// Streams frames into a layer. A value is stored when it changes; at the end, what never changed becomes a default, and
// what never differed from the file that is written over is left unsaid.
#include "base/digest.h"
#include "base/guard.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/usd/names.h"
#include "formats/usd/usd.h"
#include "formats/usd/writer.h"
#include "value/unique.h"

#include <strings.h>

static const double FAR = 100; // Metres from its parent, beyond which a new prim gets a translation.

// One frame's share of the work.
typedef struct {
    FormatIo *io;
    UsdWriter *writer;
    double frame;
    UsdMoment moment;
    UsdDraft *clip; // NULL until a dense track needs it.
} Pass;

static UsdDraft *create_draft(FormatIo *io, const UsdWriter *writer, PlushArena *arena, const char *path)
{
    UsdDraft *draft = usd_draft_create(io, arena, path);
    if (writer->stage && map_get_name(&writer->stage->layers.layers, plush_sink_path(draft->sink)))
        guard_raise("cannot write %s: it is a layer of %s, which it is to be written over", path_name(path),
                    writer->stage->layer->name);
    return draft;
}

UsdWriter usd_writer_open(FormatIo *io, PlushArena *arena, const WriteOptions *options)
{
    UsdWriter writer = {arena, options};
    if (!strcasecmp(path_extension(options->path), ".usdz"))
        guard_raise("cannot write %s: write usdc or usda, and pack it with `usdzip`", path_name(options->path));
    if (options->over) {
        FormatIo lasting = {arena, io->files, .error = io->error};
        writer.stage = usd_stage_open(
            &lasting, &(ReadOptions){options->over, .variants = options->variants, .allow_missing = true});
    }
    writer.root = writer.samples = create_draft(io, &writer, arena, options->path);
    const char *path = plush_sink_path(writer.root->sink);
    writer.stem = string_copy_n(arena, path, strlen(path) - strlen(path_extension(path)));
    return writer;
}

static UsdWriter *create_writer(FormatIo *io, Target *target)
{
    UsdWriter *writer = PLUSH_NEW(target->arena, UsdWriter, 1);
    *writer = usd_writer_open(io, target->arena, &target->options);
    if (writer->stage && writer->root->encoding == &USD_TEXT_ENCODING)
        writer->samples =
            create_draft(io, writer, target->arena, plush_format(io->arena, "%s.samples.usdc", writer->stem));
    return writer;
}

static const char *prim_path(PlushArena *arena, const char *name)
{
    Text path = {arena};
    for (const char *at = name; *at; at += *at == '/') {
        size_t length = strcspn(at, "/");
        if (length)
            text_print(&path, "/%s", usd_identifier(arena, at, length, 0));
        at += length;
    }
    return path.size ? text_string(&path) : "/part";
}

static UsdTrack *track_at(UsdWriter *writer, const char *path)
{
    UsdTrack *track = map_get_name(&writer->track_paths, path);
    if (track)
        return track;
    track = PLUSH_NEW(writer->arena, UsdTrack, 1);
    track->path = string_copy(writer->arena, path);
    *map_slot_name(writer->arena, &writer->track_paths, track->path) = track;
    LIST_PUSH(writer->arena, &writer->tracks, track);
    usd_draft_prim(writer->root, path);
    for (size_t end = strlen(path); writer->stage && !track->space; end--)
        if (!path[end] || path[end] == '/')
            track->space = end ? map_get(&writer->stage->prims, path, end) : &writer->stage->root;
    if (track->space && string_equal(track->space->path, path))
        track->original = track->space;
    return track;
}

static UsdChannel *channel_of(Pass *pass, UsdTrack *track, const UsdProperty *property)
{
    PlushArena *arena = pass->writer->arena;
    const char *key = property->subset ? plush_format(pass->io->arena, "/%s", property->subset) : property->name;
    UsdChannel *channel = map_get_name(&track->channel_names, key);
    if (!channel) {
        channel = PLUSH_NEW(arena, UsdChannel, 1);
        channel->property.name = string_copy(arena, property->name);
        channel->path = property->subset ? plush_format(arena, "%s%s", track->path, key) : track->path;
        channel->in_clips = track->dense && property->moves;
        *map_slot_name(arena, &track->channel_names, string_copy(arena, key)) = channel;
        LIST_PUSH(arena, &track->channels, channel);
    }
    UsdDraftProperty *own = &channel->property;
    if (!own->type || (property->data.items && !channel->has_value)) {
        own->type = string_copy(arena, property->type);
        own->interpolation = property->interpolation;
        own->uniform = property->uniform;
    }
    if (property->data.items &&
        (!string_equal(own->type, property->type) || own->interpolation != property->interpolation))
        guard_raise("%s: %s has another type or domain than on earlier frames, which USD cannot hold", track->path,
                    property->name);
    channel->has_value |= property->data.items != NULL;
    channel->moves |= property->moves;
    channel->differs |= !property->same;
    return channel;
}

static void add_sample(PlushArena *arena, UsdDraftProperty *property, double time, uint64_t place)
{
    if (property->times.count && property->times.items[property->times.count - 1] == time)
        return;
    LIST_PUSH(arena, &property->times, time);
    LIST_PUSH(arena, &property->places, place);
}

// The attribute is blocked on the track's frames, of the first `count`, that it has missed.
static void fill_gaps(UsdWriter *writer, const UsdTrack *track, UsdChannel *channel, size_t count)
{
    for (size_t i = channel->property.times.count; !channel->in_clips && i < count; i++)
        add_sample(writer->arena, &channel->property, track->times.items[i], USD_BLOCKED_PLACE);
}

static void record_in_clip(Pass *pass, const UsdTrack *track, const UsdProperty *property)
{
    UsdWriter *writer = pass->writer;
    PlushArena *scratch = pass->io->arena;
    if (!pass->clip) {
        const char *number =
            plush_format(scratch, pass->frame == floor(pass->frame) ? "%04.0f" : "%08.3f", pass->frame);
        const char *asset = plush_format(writer->arena, "./%s.clips/%s.usdc", path_name(writer->stem), number);
        pass->clip =
            create_draft(pass->io, writer, scratch, path_join(scratch, path_folder(scratch, writer->stem), asset));
        LIST_PUSH(writer->arena, &writer->clips, asset);
        LIST_PUSH(writer->arena, &writer->clip_times, pass->moment.time);
    }
    UsdDraftProperty *sampled = PLUSH_NEW(scratch, UsdDraftProperty, 1);
    *sampled = (UsdDraftProperty){property->name, property->type};
    add_sample(scratch, sampled, pass->moment.time,
               usd_draft_store(pass->clip, scratch, property->type, usd_property_value(scratch, property)));
    UsdDraftPrim *prim = usd_draft_prim(pass->clip, track->path);
    LIST_PUSH(scratch, &prim->properties, sampled);
}

static void record(Pass *pass, UsdTrack *track, const UsdProperty *property)
{
    UsdWriter *writer = pass->writer;
    UsdChannel *channel = channel_of(pass, track, property);
    if (channel->in_clips) {
        if (property->data.items)
            record_in_clip(pass, track, property);
        return;
    }
    fill_gaps(writer, track, channel, track->times.count - 1);
    if (property->data.items && !digest_equal(channel->digest, usd_property_digest(property))) {
        channel->digest = usd_property_digest(property);
        channel->place = usd_draft_store(writer->samples, pass->io->arena, property->type,
                                         usd_property_value(pass->io->arena, property));
    }
    add_sample(writer->arena, &channel->property, pass->moment.time,
               property->data.items ? channel->place : USD_BLOCKED_PLACE);
}

static Transform inverse_of(Pass *pass, const UsdPrim *prim)
{
    Transform world = usd_world_transform(&pass->moment, prim), inverse = TRANSFORM_IDENTITY;
    if (!transform_invert(&world, &inverse))
        format_warn(pass->io, "%s is scaled flat on some frames, so nothing that is written under it shows",
                    prim->path);
    return inverse;
}

static void start_track(Pass *pass, UsdTrack *track, const PlushPart *part, const Transform *to_space)
{
    UsdWriter *writer = pass->writer;
    const WriteOptions *options = writer->options;
    track->kind = part->kind;
    track->dense = part->kind == PLUSH_CURVES && options->frame_count > 1 && options->dense_points &&
                   part->point_count >= options->dense_points;
    if (track->original && usd_shape_kind(track->original->type) && !usd_is_solid(track->original->type)) {
        UsdMoment moment = usd_moment(pass->io, writer->stage, pass->moment.time);
        moment.arena = plush_arena_create(pass->io->arena);
        UsdShape shape = usd_shape_read(&moment, track->original, NULL);
        if (shape.part.kind == PLUSH_CURVES && !plush_part_find(&shape.part, "v")) // Nothing compares them.
            shape.part.points = NULL;
        shape = usd_shape_keep(writer->arena, &shape);
        track->known = PLUSH_COPY(writer->arena, UsdShape, &shape, 1);
        plush_arena_destroy(moment.arena);
    }
    Vec3d anchor = transform_point(to_space, part->origin);
    bool far = vec3d_length(anchor) * (writer->stage ? writer->stage->metres : 1) > FAR;
    if (track->original || usd_draft_prim(writer->root, track->path)->children.count)
        return;
    track->rigid = usd_rigid_create(writer->arena, pass->io->arena, part, to_space);
    if (far && !track->rigid)
        track->anchor = (Vec3d){round(anchor.x), round(anchor.y), round(anchor.z)};
}

static Box box_moved(Box box, const Transform *t)
{
    Box moved = BOX_EMPTY;
    for (int corner = 0; corner < 8 && box.low.x <= box.high.x; corner++) {
        Vec3d at = {corner & 1 ? box.high.x : box.low.x, corner & 2 ? box.high.y : box.low.y,
                    corner & 4 ? box.high.z : box.low.z};
        moved = box_add(moved, vec3_from(transform_point(t, at)));
    }
    return moved;
}

static bool is_present(const UsdTrack *track, double time)
{
    return track->times.count && track->times.items[track->times.count - 1] == time;
}

// A SkelRoot's extent stands for everything below it.
static void widen_roots(Pass *pass, const UsdTrack *track, const Transform *to_prim, Box bounds)
{
    for (const UsdPrim *above = track->space; above; above = above->parent) {
        Transform from_prim;
        if (!string_equal(above->type, "SkelRoot") || !transform_invert(to_prim, &from_prim))
            continue;
        UsdValue extent = usd_as(pass->io->arena, usd_get(&pass->moment, above, "extent"), USD_FLOAT, 3);
        UsdTrack *root = extent.count == 2 ? track_at(pass->writer, above->path) : NULL;
        if (!root || root->kind)
            continue;
        if (!is_present(root, pass->moment.time)) {
            LIST_PUSH(pass->writer->arena, &root->times, pass->moment.time);
            root->bounds = *(const Box *)extent.items;
        }
        Transform to_root = inverse_of(pass, above);
        to_root = transform_mul(&to_root, &from_prim);
        root->bounds = box_join(root->bounds, box_moved(bounds, &to_root));
    }
}

static void add_part(Pass *pass, UsdTrack *track, const PlushPart *part)
{
    Transform to_prim = track->space ? inverse_of(pass, track->space) : TRANSFORM_IDENTITY;
    if (!track->kind)
        start_track(pass, track, part, &to_prim);
    if (track->kind != part->kind)
        guard_raise("%s was %s on earlier frames and is now %s, which USD cannot hold", track->path,
                    plush_kind_name(track->kind), plush_kind_name(part->kind));
    to_prim.offset = vec3d_sub(to_prim.offset, track->anchor);
    LIST_PUSH(pass->writer->arena, &track->times, pass->moment.time);
    if (track->original || !plush_part_find(part, "hidden"))
        LIST_PUSH(pass->writer->arena, &track->shown, pass->moment.time);

    UsdShape shape = track->known ? usd_shape_read(&pass->moment, track->original, track->known) : (UsdShape){0};
    UsdOriginal original = {&pass->moment, track->original, track->known ? &shape : NULL};
    Box bounds;
    UsdProperties properties = track->rigid ? usd_rigid_encode(pass->io->arena, track->rigid, part, &to_prim, &bounds)
                                            : usd_encode(pass->io->arena, part, &to_prim, original, &bounds);
    if (track->rigid)
        bounds = box_moved(bounds, &track->rigid->place);
    for (size_t i = 0; i < properties.count; i++)
        record(pass, track, &properties.items[i]);
    widen_roots(pass, track, &to_prim, bounds);
}

void usd_add(FormatIo *io, Target *target, const PlushValue *value, double frame)
{
    UsdWriter *writer = target->state = target->state ? target->state : create_writer(io, target);
    FormatIo quiet = {io->arena, io->files, .error = io->error}; // Reading has warned of the original already.
    Pass pass = {io, writer, frame, {.time = frame}};
    if (writer->stage)
        pass.moment = usd_moment(&quiet, writer->stage, usd_time_of_frame(writer->stage, frame));
    LIST_PUSH(writer->arena, &writer->times, pass.moment.time);

    PlushValue named = {0};
    Gathering gathering = {io->arena, &named};
    for (size_t i = 0; i < value->part_count; i++) {
        PlushPart part = value->parts[i];
        bool exists = writer->stage && usd_stage_prim(writer->stage, part.name);
        part.name = exists ? part.name : prim_path(io->arena, part.name);
        gathering_add(&gathering, &part);
        track_at(writer, named.parts[i].name);
    }
    for (size_t i = 0; i < named.part_count; i++) {
        plush_poll();
        add_part(&pass, track_at(writer, named.parts[i].name), &named.parts[i]);
    }
    for (size_t i = 0; i < writer->tracks.count; i++)
        if (!writer->tracks.items[i]->kind && is_present(writer->tracks.items[i], pass.moment.time)) {
            UsdProperty extent = usd_encode_extent(io->arena, writer->tracks.items[i]->bounds);
            record(&pass, writer->tracks.items[i], &extent);
        }
    if (pass.clip)
        usd_draft_close(io, pass.clip);
}

// A new prim's first points are its default too, for whoever asks with no time.
static void finish_channel(FormatIo *io, UsdWriter *writer, const UsdTrack *track, UsdChannel *channel)
{
    UsdDraftProperty *property = &channel->property;
    fill_gaps(writer, track, channel, track->times.count);
    bool constant = !channel->in_clips;
    for (size_t i = 1; i < property->places.count; i++)
        constant &= property->places.items[i] == property->places.items[0];
    bool one_frame = writer->times.count == 1;
    if (!channel->in_clips) {
        property->has_default = (constant && !channel->moves) || property->uniform || !track->original || one_frame ||
                                (track->kind && !track->known);
        property->default_place = property->places.items[0];
    }
    if (property->uniform || (constant && !channel->moves))
        property->times.count = 0;
    UsdDraftPrim *prim = usd_draft_prim(writer->samples, channel->path);
    LIST_PUSH(writer->arena, &prim->properties, property);

    const char *indices = plush_format(writer->arena, "%s:indices", property->name);
    if (track->original && usd_metadata(io->arena, &track->original->opinions, indices, "typeName").kind != USD_NONE)
        usd_declare_default(writer, track->path, (UsdDraftProperty){indices, "int[]"}, USD_BLOCKED_PLACE);
}

static void finish_visibility(FormatIo *io, UsdWriter *writer, const UsdTrack *track)
{
    if (track->shown.count == writer->times.count)
        return;
    UsdDraftProperty *visibility = PLUSH_NEW(writer->arena, UsdDraftProperty, 1);
    *visibility = (UsdDraftProperty){"visibility", "token"};
    uint64_t places[2];
    for (size_t i = 0; i < COUNT_OF(places); i++)
        places[i] = usd_draft_store(writer->samples, io->arena, "token",
                                    usd_text_entry(io->arena, "", "", i ? "inherited" : "invisible").value);
    for (size_t i = 0, next = 0; i < writer->times.count; i++) {
        bool shown = next < track->shown.count && track->shown.items[next] == writer->times.items[i];
        next += shown;
        if (!i || visibility->places.items[visibility->places.count - 1] != places[shown])
            add_sample(writer->arena, visibility, writer->times.items[i], places[shown]);
    }
    UsdDraftPrim *prim = usd_draft_prim(writer->samples, track->path);
    LIST_PUSH(writer->arena, &prim->properties, visibility);
}

void usd_finish(FormatIo *io, Target *target)
{
    UsdWriter *writer = target->state;
    for (size_t i = 0; i < writer->tracks.count; i++) {
        const UsdTrack *track = writer->tracks.items[i];
        for (size_t k = 0; k < track->channels.count; k++)
            if (track->channels.items[k]->differs)
                finish_channel(io, writer, track, track->channels.items[k]);
        if (track->kind) {
            finish_visibility(io, writer, track);
            usd_declare_track(io, writer, track);
        }
    }
    usd_declare_stage(writer);
    usd_declare_clips(io, writer);
    if (writer->samples != writer->root)
        usd_draft_close(io, writer->samples);
    usd_draft_close(io, writer->root);
}
