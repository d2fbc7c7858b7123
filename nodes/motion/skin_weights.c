// Binds geometry to a skeleton.
#include "base/list.h"
#include "geo/closest.h"
#include "nodes/motion/motion.h"
#include "value/skin.h"

enum { GRAIN = 1024 };

struct PlushParams {
    MaskParams mask;
    int influences;
    float sharpness;
    bool painted;
};

typedef struct {
    Vec3 from, to;
    size_t joint;
} Bone;

typedef struct {
    const PlushParams *params;
    const PlushPart *part;
    size_t joint_count;
    LIST(Bone) bones;
    const float **maps; // For each joint, its painted weights or NULL.
    int32_t *joints;
    float *weights;
} Job;

// A joint moves the bones to its children and to its tip.
static void list_bones(PlushArena *arena, Job *job, const Skeleton *skeleton, const Transform *worlds,
                       const bool *chosen)
{
    for (size_t i = 0; i < skeleton->count; i++) {
        int32_t parent = skeleton->parents[i];
        Vec3 at = vec3_from(vec3d_sub(worlds[i].offset, job->part->origin));
        Vec3 tip = skeleton->tips ? vec3_from(transform_vector(&worlds[i], vec3d_from(skeleton->tips[i]))) : (Vec3){0};
        if (chosen[i])
            LIST_PUSH(arena, &job->bones, (Bone){at, vec3_add(at, tip), i});
        if (parent >= 0 && chosen[parent])
            LIST_PUSH(arena, &job->bones,
                      (Bone){vec3_from(vec3d_sub(worlds[parent].offset, job->part->origin)), at, (size_t)parent});
    }
}

static void score_by_distance(const Job *job, Vec3 point, float *scores)
{
    static const float TOUCHING = 1e-6F; // Metres.
    float nearest = INFINITY;
    for (size_t i = 0; i < job->bones.count; i++) {
        Bone bone = job->bones.items[i];
        float distance = TOUCHING + vec3_distance(point, vec3_lerp(bone.from, bone.to,
                                                                   closest_on_segment(point, bone.from, bone.to)));
        scores[bone.joint] = maxf(scores[bone.joint], 1 / distance);
        nearest = minf(nearest, distance);
    }
    for (size_t joint = 0; joint < job->joint_count; joint++)
        scores[joint] = powf(scores[joint] * nearest, job->params->sharpness);
}

static size_t greatest(const float *scores, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = scores[i] > scores[best] ? i : best;
    return best;
}

static void weigh_points(void *context, PlushChunk chunk)
{
    const Job *job = context;
    size_t influences = (size_t)job->params->influences;
    float *scores = PLUSH_NEW_RAW(chunk.scratch, float, job->joint_count);
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        float *weights = job->weights + i * influences, total = 0;
        for (size_t joint = 0; joint < job->joint_count; joint++)
            total += scores[joint] = job->maps[joint] ? maxf(job->maps[joint][i], 0) : 0;
        if (total == 0 && job->bones.count)
            score_by_distance(job, job->part->points[i], scores);
        total = 0;
        for (size_t k = 0; k < influences; k++) {
            size_t best = greatest(scores, job->joint_count);
            job->joints[i * influences + k] = (int32_t)best;
            total += weights[k] = scores[best];
            scores[best] = 0;
        }
        for (size_t k = 0; total > 0 && k < influences; k++)
            weights[k] /= total;
    }
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in");
    Pose pose;
    if (!motion_pose(cook, plush_input(cook, "pose"), "pose", &pose))
        return false;
    const Skeleton *skeleton = &pose.skeleton;
    const bool *chosen = motion_mask(cook, &params->mask, skeleton);
    if (!chosen)
        return false;
    const Transform *worlds = skeleton_worlds(arena, skeleton, pose.locals);
    Transform *unbinds = PLUSH_NEW_RAW(arena, Transform, skeleton->count);
    for (size_t i = 0; i < skeleton->count; i++)
        if (!transform_invert(&worlds[i], &unbinds[i]))
            return plush_fail(cook, "the joint %s is scaled to nothing", skeleton->names[i]);
    for (size_t i = 0; i < in->part_count; i++) {
        PlushPart part = in->parts[i];
        size_t influences = (size_t)params->influences, size = part.point_count * influences;
        Job job = {params,
                   &part,
                   skeleton->count,
                   .maps = PLUSH_NEW(arena, const float *, skeleton->count),
                   .joints = PLUSH_NEW_RAW(arena, int32_t, size),
                   .weights = PLUSH_NEW_RAW(arena, float, size)};
        for (size_t k = 0; params->painted && k < skeleton->count; k++)
            job.maps[k] = plush_part_items(&part, skeleton->names[k], PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
        list_bones(arena, &job, skeleton, worlds, chosen);
        plush_parallel(part.point_count, GRAIN, weigh_points, &job);
        skin_attach(arena, &part,
                    &(Skin){skeleton->count, skeleton->names, unbinds, influences, job.joints, job.weights});
        plush_value_add(arena, plush_output(cook, "out"), &part);
    }
    return true;
}

PLUSH_NODE(skin_weights) = {
    .doc = "Binds geometry to a skeleton, by painted weights or by the distance to each bone.",
    .inputs =
        {
            {"in", PLUSH_GEOMETRY, "The geometry."},
            {"pose", PLUSH_POSE | PLUSH_CLIP, "The pose in which it is modelled, or a clip for its rest pose."},
        },
    .outputs = {{"out", PLUSH_GEOMETRY, "The same, with the weights that `skin` needs.", .like = "in"}},
    .params =
        {
            MASK_PARAMS,
            PLUSH_INT(influences, .value = 4, .range = {1, 16}, .doc = "The most joints that move one point."),
            PLUSH_FLOAT(sharpness, .value = 6, .range = {0.1, 64},
                        .doc = "The power of the distance by which a weight falls: more gives sharper bends."),
            PLUSH_BOOL(painted, .value = true,
                       .doc = "A point where attributes named after joints are above zero takes those as its weights."),
        },
    .cook = cook,
};
