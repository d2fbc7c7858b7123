// A clip as a SkelAnimation: under a skeleton of its own, or in a layer that drives another file's.
#include "base/guard.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/usd/names.h"
#include "formats/usd/skeleton.h"
#include "formats/usd/usd.h"
#include "formats/usd/writer.h"
#include "value/clip.h"

enum { LONGEST_JOINT_PATH = 100000 };

typedef struct {
    UsdWriter writer;
    const Clip *clip;
    const char *skeleton_path;
    const UsdPrim *driven; // The other file's skeleton; NULL if there is none.
    size_t count;          // Of the animation's joints.
    const char **paths;
    const int32_t *sources; // The clip's joint for each.
    UsdDraftProperty *shifts, *turns, *scales, *weights, *extent;
} Job;

static UsdDraftProperty *add_property(Job *job, const char *path, UsdDraftProperty property)
{
    UsdDraftProperty *added = PLUSH_COPY(job->writer.arena, UsdDraftProperty, &property, 1);
    LIST_PUSH(job->writer.arena, &usd_draft_prim(job->writer.root, path)->properties, added);
    return added;
}

static void add_uniform(Job *job, const char *path, const char *name, const char *type, UsdValue value)
{
    uint64_t place = usd_draft_store(job->writer.root, job->writer.arena, type, value);
    usd_declare_default(&job->writer, path, (UsdDraftProperty){name, type, .uniform = true}, place);
}

static void add_sample(Job *job, UsdDraftProperty *property, double time, UsdValue value)
{
    PlushArena *arena = job->writer.arena;
    LIST_PUSH(arena, &property->times, time);
    LIST_PUSH(arena, &property->places, usd_draft_store(job->writer.root, arena, property->type, value));
}

static void add_matrices(Job *job, const char *name, const Transform *transforms)
{
    double(*rows)[4] = plush_arena_alloc(job->writer.arena, 4 * job->count, sizeof *rows, true);
    for (size_t i = 0; i < job->count; i++) {
        const Vec3d columns[] = {transforms[i].x, transforms[i].y, transforms[i].z, transforms[i].offset};
        for (size_t k = 0; k < 4; k++)
            memcpy(rows[4 * i + k], &columns[k], sizeof(Vec3d));
        rows[4 * i + 3][3] = 1;
    }
    add_uniform(job, job->skeleton_path, name, "matrix4d[]", (UsdValue){USD_DOUBLE, job->count, 16, .items = rows});
}

static void define_skeleton(Job *job)
{
    PlushArena *arena = job->writer.arena;
    const Skeleton *skeleton = &job->clip->skeleton;
    job->count = skeleton->count;
    job->paths = PLUSH_NEW_RAW(arena, const char *, job->count);
    job->sources = skeleton_match(arena, skeleton, skeleton->names, job->count);
    Transform *rests = PLUSH_NEW_RAW(arena, Transform, job->count);
    for (size_t i = 0; i < job->count; i++)
        job->paths[i] = usd_identifier(arena, skeleton->names[i], strlen(skeleton->names[i]), '_');
    joint_names_make_unique(arena, job->paths, job->count);
    for (size_t i = 0; i < job->count; i++) {
        if (skeleton->parents[i] >= 0)
            job->paths[i] = plush_format(arena, "%s/%s", job->paths[skeleton->parents[i]], job->paths[i]);
        if (strlen(job->paths[i]) > LONGEST_JOINT_PATH)
            guard_raise("the joint %.60s lies too deep for USD, which names it by its path", skeleton->names[i]);
        rests[i] = local_transform(skeleton->rest[i]);
    }
    usd_draft_define(job->writer.root, "/character", "SkelRoot");
    usd_draft_define(job->writer.root, job->skeleton_path = "/character/skeleton", "Skeleton");
    job->extent = add_property(job, "/character", (UsdDraftProperty){"extent", "float3[]"});
    add_uniform(job, job->skeleton_path, "joints", "token[]", (UsdValue){USD_TEXT, job->count, 1, .texts = job->paths});
    add_matrices(job, "restTransforms", rests);
    add_matrices(job, "bindTransforms", skeleton_worlds(arena, skeleton, skeleton->rest));
}

static void find_skeleton(FormatIo *io, Job *job, const char *pattern)
{
    const Skeleton *skeleton = &job->clip->skeleton;
    job->driven = usd_choose_skeleton(io, job->writer.stage, pattern);
    job->skeleton_path = job->driven->path;
    UsdMoment moment = usd_moment(io, job->writer.stage, NAN);
    UsdRig rig = usd_rig_read(&moment, job->driven);
    const char **names = usd_joint_names(io->arena, &rig);
    const int32_t *sources = job->sources = skeleton_match(io->arena, skeleton, names, job->count = rig.paths.count);
    job->paths = PLUSH_COPY(io->arena, const char *, rig.paths.texts, job->count);
    for (size_t i = 0; i < job->count; i++)
        if (sources[i] < 0 || skeleton->parents[sources[i]] != (rig.parents[i] < 0 ? -1 : sources[rig.parents[i]]))
            usd_fail(&moment, job->driven, "the clip lacks its joint %s, or has it elsewhere: use `retarget`",
                     names[i]);
    for (const UsdPrim *above = job->driven; above; above = above->parent)
        if (above->instance)
            usd_draft_set(job->writer.root, usd_draft_prim(job->writer.root, above->path),
                          usd_number_entry(io->arena, "instanceable", "bool", false));
}

static bool is_weight(const Channel *channel) { return channel->domain == PLUSH_ON_PART && channel->width == 1; }

static void define_animation(Job *job)
{
    PlushArena *arena = job->writer.arena;
    const char *path = plush_format(arena, "%s/plush_animation", job->skeleton_path);
    usd_draft_define(job->writer.root, path, "SkelAnimation");
    usd_draft_set(job->writer.root, usd_draft_prim(job->writer.root, job->skeleton_path),
                  usd_text_entry(arena, "apiSchemas", "token[]", "SkelBindingAPI"));
    add_property(job, job->skeleton_path, (UsdDraftProperty){"skel:animationSource", .target = path});
    add_uniform(job, path, "joints", "token[]", (UsdValue){USD_TEXT, job->count, 1, .texts = job->paths});
    job->shifts = add_property(job, path, (UsdDraftProperty){"translations", "float3[]"});
    job->turns = add_property(job, path, (UsdDraftProperty){"rotations", "quatf[]"});
    job->scales = add_property(job, path, (UsdDraftProperty){"scales", "half3[]"});
    NameList shapes = {0};
    for (size_t i = 0; i < job->clip->channel_count; i++)
        if (is_weight(&job->clip->channels[i]))
            LIST_PUSH(arena, &shapes, job->clip->channels[i].name);
    if (!shapes.count)
        return;
    add_uniform(job, path, "blendShapes", "token[]", (UsdValue){USD_TEXT, shapes.count, 1, .texts = shapes.items});
    job->weights = add_property(job, path, (UsdDraftProperty){"blendShapeWeights", "float[]"});
}

// From our world to the skeleton's space, but still in metres.
static Transform space_at(FormatIo *io, const Job *job, double time)
{
    if (!job->driven)
        return TRANSFORM_IDENTITY;
    UsdMoment moment = usd_moment(io, job->writer.stage, time);
    double metres = job->writer.stage->metres;
    Transform space = usd_world_transform(&moment, job->driven),
              units = transform_scaling((Vec3d){metres, metres, metres});
    if (!transform_invert(&space, &space))
        usd_fail(&moment, job->driven, "it is scaled to nothing");
    return transform_mul(&units, &space);
}

static void add_pose(FormatIo *io, Job *job, const Pose *pose, double time)
{
    Vec3 *shifts = PLUSH_NEW_RAW(io->arena, Vec3, job->count), *scales = PLUSH_NEW_RAW(io->arena, Vec3, job->count);
    Quat *turns = PLUSH_NEW_RAW(io->arena, Quat, job->count);
    Transform space = space_at(io, job, time);
    for (size_t i = 0; i < job->count; i++) {
        Local local = pose->locals[job->sources[i]];
        if (job->driven && pose->skeleton.parents[job->sources[i]] < 0) {
            Transform root = local_transform(local);
            root = transform_mul(&space, &root);
            local = local_of_transform(&root);
        }
        shifts[i] = vec3_from(vec3d_scale(local.shift, job->driven ? 1 / job->writer.stage->metres : 1));
        turns[i] = local.turn;
        scales[i] = local.scale;
    }
    add_sample(job, job->shifts, time, (UsdValue){USD_FLOAT, job->count, 3, .items = shifts});
    add_sample(job, job->turns, time, (UsdValue){USD_FLOAT, job->count, 4, .items = turns});
    add_sample(job, job->scales, time, (UsdValue){USD_FLOAT, job->count, 3, .items = scales});
    LIST(float) weights = {0};
    for (size_t i = 0; i < pose->channel_count; i++)
        if (is_weight(&pose->channels[i]))
            LIST_PUSH(io->arena, &weights, pose->channels[i].numbers[0]);
    if (job->weights)
        add_sample(job, job->weights, time, (UsdValue){USD_FLOAT, weights.count, 1, .floats = weights.items});
    if (!job->extent)
        return;
    const Transform *worlds = skeleton_worlds(io->arena, &pose->skeleton, pose->locals);
    Box bounds = BOX_EMPTY;
    for (size_t i = 0; i < job->count; i++)
        bounds = box_add(bounds, vec3_from(worlds[i].offset));
    add_sample(job, job->extent, time, (UsdValue){USD_FLOAT, 2, 3, .items = &bounds});
}

void usd_write_clip(FormatIo *io, const ClipOptions *options, const Clip *clip)
{
    WriteOptions writing = {options->path, *options->over ? options->over : NULL, options->variants, .fps = clip->rate};
    Job job = {usd_writer_open(io, io->arena, &writing), clip};
    const UsdStage *stage = job.writer.stage;
    if (stage)
        find_skeleton(io, &job, options->skeleton);
    else
        define_skeleton(&job);
    define_animation(&job);

    double fps = stage ? stage->fps : clip->rate, rate = stage ? stage->rate : clip->rate;
    Times times = times_even(io->arena, clip->start, clip->end, fmax(clip->rate, fps), clip->skeleton.count);
    for (size_t i = 0; i < times.count; i++, plush_poll()) {
        double time = round((options->first_frame / fps + times.items[i]) * rate * 1e6) / 1e6;
        Pose pose = clip_pose(io->arena, clip, times.items[i]);
        LIST_PUSH(io->arena, &job.writer.times, time);
        add_pose(io, &job, &pose, time);
    }
    usd_declare_stage(&job.writer);
    usd_draft_close(io, job.writer.root);
}
