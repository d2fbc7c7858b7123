#include "sim/hair/relax.h"

static const float FLAT_RISE = 0.05F; // Of a flattened segment's length.

typedef struct {
    const Relaxing *model;
    const SkinPose *before; // NULL if `previous` is in the present pose.
    const Vec3 *previous;   // It may be `points`.
    float share;
    Vec3 *points;
} Step;

static void flatten_hair(void *context, Hair hair)
{
    const Step *job = context;
    const Vec3 *goal = job->model->goal + hair.first;
    Vec3 *points = job->points + hair.first;
    Vec3 up = vec3_scale(root_normal(&job->model->around->pose, hair.root), job->model->coat->side);
    points[0] = goal[0];
    for (size_t k = 1; k < hair.point_count; k++) {
        Vec3 segment = vec3_sub(goal[k], goal[k - 1]);
        if (vec3_dot(segment, up) > FLAT_RISE * vec3_length(segment))
            segment = segment_slide((Vec3){0}, segment, (Touch){.normal = up}, FLAT_RISE * vec3_length(segment));
        points[k] = vec3_add(points[k - 1], segment);
    }
}

// Turns a segment away until it has its clearance, or lies level with the surface.
static Vec3 shy_from(Vec3 from, Vec3 segment, Touch touch, float clearance)
{
    float height = vec3_dot(vec3_sub(from, touch.place), touch.normal), wanted = minf(clearance, height);
    return height + vec3_dot(segment, touch.normal) < wanted ? segment_slide(from, segment, touch, wanted) : segment;
}

static Vec3 keep_from_cloth(const Relaxing *model, Vec3 from, Vec3 segment)
{
    const Barrier *cloth = &model->around->cloth;
    Touch touch;
    if (barrier_stops(cloth, from, vec3_add(from, segment), &touch))
        segment = shy_from(from, segment, touch, model->clearance);
    Vec3 end = vec3_add(from, segment);
    SurfaceHit near = bvh_closest(cloth->bvh, end, model->clearance);
    if (near.triangle < 0 || near.distance == 0)
        return segment;
    return shy_from(from, segment, (Touch){near.point, vec3_unit(vec3_sub(end, near.point))}, model->clearance);
}

static Vec3 keep_from_fields(const Relaxing *model, Vec3 from, Vec3 segment)
{
    for (size_t i = 0; i < model->field_count; i++) {
        Vec3 end = vec3_add(from, segment), slope;
        float distance = volume_sample_gradient(&model->fields[i], vec3_add(end, model->field_shifts[i]), &slope);
        Vec3 normal = vec3_unit(slope);
        if (distance < model->clearance && vec3_length2(normal) > 0)
            segment =
                shy_from(from, segment, (Touch){vec3_add_scaled(end, normal, -distance), normal}, model->clearance);
    }
    return segment;
}

static void relax_hair(void *context, Hair hair)
{
    const Step *job = context;
    const Relaxing *model = job->model;
    const Vec3 *goal = model->goal + hair.first, *previous = job->previous + hair.first;
    Vec3 *points = job->points + hair.first, was = previous[0];
    Mat3 turn = MAT3_IDENTITY;
    if (job->before)
        turn = quat_matrix(
            quat_mul(root_turn(&model->around->pose, hair.root), quat_inverse(root_turn(job->before, hair.root))));

    points[0] = goal[0];
    for (size_t k = 1; k < hair.point_count; k++) {
        Vec3 wanted = vec3_sub(goal[k], goal[k - 1]), carried = mat3_apply(turn, vec3_sub(previous[k], was));
        Vec3 way = vec3_unit(vec3_lerp(carried, wanted, job->share));
        Vec3 segment = vec3_length2(way) > 0 ? vec3_scale(way, vec3_length(wanted)) : wanted;
        if (model->around->cloth.mesh.triangle_count && vec3_length2(segment) > 0)
            segment = keep_from_cloth(model, points[k - 1], segment);
        was = previous[k];
        points[k] = vec3_add(points[k - 1], keep_from_fields(model, points[k - 1], segment));
    }
}

void relax_start(const Relaxing *relaxing, int steps, Vec3 *points)
{
    Step job = {.model = relaxing, .previous = points, .points = points};
    coat_each(relaxing->coat, flatten_hair, &job);
    for (int left = steps; left > 0; left--) {
        job.share = 1 / (float)left;
        coat_each(relaxing->coat, relax_hair, &job);
    }
    coat_tuck(relaxing->coat, relaxing->around, points);
}

void relax_step(const Relaxing *relaxing, const SkinPose *before, const Vec3 *previous, float share, Vec3 *points)
{
    coat_each(relaxing->coat, relax_hair, &(Step){relaxing, before, previous, share, points});
    coat_tuck(relaxing->coat, relaxing->around, points);
}
