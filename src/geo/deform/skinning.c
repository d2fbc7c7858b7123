#include "geo/deform/skinning.h"

#include "value/part.h"

enum { GRAIN = 4096 };

// A joint's move, in floats between the part's origins: as a matrix, and as a stretch followed by a dual quaternion.
typedef struct {
    Mat3 axes;
    Vec3 offset;
    Mat3 stretch;
    Quat real, dual;
} Move;

typedef struct {
    Mat3 axes;
    Vec3 offset;
} Blend;

typedef struct {
    const Skin *skin;
    const Move *moves;
    Vec3 stay; // The offset of a point with no weight.
    PlushType type;
    const int32_t *points; // The point of each item; NULL if they are in step.
    const Vec3 *from;
    Vec3 *to;
} Job;

static Quat quat_add_scaled(Quat sum, Quat q, float weight)
{
    return (Quat){sum.x + q.x * weight, sum.y + q.y * weight, sum.z + q.z * weight, sum.w + q.w * weight};
}

static Move move_of(const Transform *t, bool dual)
{
    Move move = {transform_axes(t), vec3_from(t->offset)};
    if (!dual)
        return move;
    Transform turn = transform_nearest_rotation(t);
    Mat3 rigid = transform_axes(&turn);
    move.stretch =
        (Mat3){mat3_unapply(rigid, move.axes.x), mat3_unapply(rigid, move.axes.y), mat3_unapply(rigid, move.axes.z)};
    move.real = quat_of_rotation(&turn);
    move.dual = quat_mul((Quat){move.offset.x / 2, move.offset.y / 2, move.offset.z / 2, 0}, move.real);
    return move;
}

// Kavan and others, "Geometric skinning with approximate dual quaternion blending".
static Blend blend_dual(const Job *job, const int32_t *joints, const float *weights, float total)
{
    size_t heaviest = 0;
    for (size_t k = 1; k < job->skin->influences; k++)
        heaviest = weights[k] > weights[heaviest] ? k : heaviest;
    Quat real = {0}, dual = {0};
    Mat3 stretch = {0};
    for (size_t k = 0; k < job->skin->influences; k++) {
        if (weights[k] == 0)
            continue;
        const Move *move = &job->moves[joints[k]];
        float weight = quat_dot(move->real, job->moves[joints[heaviest]].real) < 0 ? -weights[k] : weights[k];
        real = quat_add_scaled(real, move->real, weight);
        dual = quat_add_scaled(dual, move->dual, weight);
        stretch = mat3_add_scaled(stretch, move->stretch, weights[k] / total);
    }
    Quat shift = quat_mul(dual, quat_inverse(real));
    return (Blend){mat3_mul(quat_matrix(quat_unit(real)), stretch),
                   vec3_scale((Vec3){shift.x, shift.y, shift.z}, 2 / maxf(quat_dot(real, real), 1e-30F))};
}

static Blend blend_at(const Job *job, size_t point)
{
    size_t influences = job->skin->influences;
    const int32_t *joints = job->skin->joints + point * influences;
    const float *weights = job->skin->weights + point * influences;
    float total = 0;
    for (size_t k = 0; k < influences; k++)
        total += weights[k];
    if (!(total > 0))
        return (Blend){MAT3_IDENTITY, job->stay};
    if (job->skin->dual)
        return blend_dual(job, joints, weights, total);
    Blend sum = {0};
    for (size_t k = 0; k < influences; k++)
        if (weights[k] != 0) {
            const Move *move = &job->moves[joints[k]];
            float weight = weights[k] / total;
            sum = (Blend){mat3_add_scaled(sum.axes, move->axes, weight),
                          vec3_add_scaled(sum.offset, move->offset, weight)};
        }
    return sum;
}

static Vec3 carry_normal(Mat3 m, Vec3 normal)
{
    Mat3 cofactors = {vec3_cross(m.y, m.z), vec3_cross(m.z, m.x), vec3_cross(m.x, m.y)};
    return vec3_unit(vec3_scale(mat3_apply(cofactors, normal), vec3_dot(m.x, cofactors.x) < 0 ? -1 : 1));
}

static void skin_chunk(void *context, PlushChunk chunk)
{
    const Job *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        Blend blend = blend_at(job, job->points ? (size_t)job->points[i] : i);
        if (job->type == PLUSH_TYPE_POSITION)
            job->to[i] = vec3_add(mat3_apply(blend.axes, job->from[i]), blend.offset);
        else if (job->type == PLUSH_TYPE_NORMAL)
            job->to[i] = carry_normal(blend.axes, job->from[i]);
        else
            job->to[i] = mat3_apply(blend.axes, job->from[i]);
    }
}

static const int32_t *points_of(PlushArena *arena, const PlushPart *part, PlushDomain domain)
{
    if (domain != PLUSH_ON_FACE)
        return domain == PLUSH_ON_CORNER ? part->corners : NULL;
    int32_t *firsts = PLUSH_NEW_RAW(arena, int32_t, part->face_count);
    for (size_t i = 0; i < part->face_count; i++)
        firsts[i] = part->corner_count ? part->corners[part->starts[i]] : part->starts[i];
    return firsts;
}

// Rest positions stay in the world.
static void skin_attributes(PlushArena *arena, const PlushPart *part, Job job, PlushPart *posed)
{
    for (size_t i = 0; i < part->attribute_count; i++) {
        const PlushAttribute *old = &part->attributes[i];
        bool turns = (old->type == PLUSH_TYPE_VECTOR || old->type == PLUSH_TYPE_NORMAL) && old->domain != PLUSH_ON_PART;
        if (!turns && (old->type != PLUSH_TYPE_POSITION || vec3d_equal(part->origin, posed->origin)))
            continue;
        job.type = old->type;
        job.from = old->items;
        job.to = part_new_raw(arena, posed, old->name, old->domain, old->type, old->count);
        job.points = points_of(arena, part, old->domain);
        if (turns)
            plush_parallel(old->count, GRAIN, skin_chunk, &job);
        for (size_t k = 0; !turns && k < old->count; k++)
            job.to[k] = vec3_add(job.from[k], job.stay);
    }
}

PlushPart skinning_apply(PlushArena *arena, const PlushPart *part, const Skin *skin, const Transform *worlds)
{
    PlushPart posed = *part;
    if (!skin->joint_count || !part->point_count)
        return posed;
    Move *moves = PLUSH_NEW_RAW(arena, Move, skin->joint_count);
    for (size_t i = 0; i < skin->joint_count; i++) {
        Transform move = transform_mul(&worlds[i], &skin->unbinds[i]);
        if (i == 0)
            posed.origin = origin_near(transform_point(&move, vec3d_add(part->origin, vec3d_from(part->points[0]))));
        move.offset = vec3d_sub(transform_point(&move, part->origin), posed.origin);
        moves[i] = move_of(&move, skin->dual);
    }
    Job job = {skin,
               moves,
               vec3_from(vec3d_sub(part->origin, posed.origin)),
               .type = PLUSH_TYPE_POSITION,
               .from = part->points,
               .to = plush_part_new_points(arena, &posed, part->point_count)};
    plush_parallel(part->point_count, GRAIN, skin_chunk, &job);
    skin_attributes(arena, part, job, &posed);
    return posed;
}
