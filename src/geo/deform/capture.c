#include "geo/deform/capture.h"

#include "geo/bvh/nearest.h"

enum { POINTS_PER_CHUNK = 512, LOOSE_RING = 8, JACOBI_SWEEPS = 4 };

// Below this ratio of their spreads across and along, points count as a line.
#define LINE_RATIO 1e-5

static Vec3d unit(Vec3d a) { return vec3d_scale(a, 1 / vec3d_length(a)); }

static void turn_pair(Vec3d *a, Vec3d *b, double cosine, double sine)
{
    Vec3d first = *a;
    *a = vec3d_sub(vec3d_scale(first, cosine), vec3d_scale(*b, sine));
    *b = vec3d_add(vec3d_scale(first, sine), vec3d_scale(*b, cosine));
}

// One-sided Jacobi: turns the axes until a matrix's images of them are square to each other.
static void square_up(Vec3d axes[3], Vec3d images[3])
{
    for (int step = 0; step < 3 * JACOBI_SWEEPS; step++) {
        int p = step % 3, q = (step + 1) % 3;
        double pp = vec3d_dot(images[p], images[p]), qq = vec3d_dot(images[q], images[q]);
        double pq = vec3d_dot(images[p], images[q]);
        if (pq * pq <= 1e-16 * (pp + qq) * (pp + qq))
            continue;
        double ratio = (qq - pp) / (2 * pq), tangent = copysign(1, ratio) / (fabs(ratio) + sqrt(1 + ratio * ratio));
        double cosine = 1 / sqrt(1 + tangent * tangent);
        turn_pair(&images[p], &images[q], cosine, cosine * tangent);
        turn_pair(&axes[p], &axes[q], cosine, cosine * tangent);
    }
}

Mat3 rotation_fit(const Vec3 *from, const Vec3 *to, size_t centre, const int32_t *others, size_t count)
{
    Vec3d axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, images[3] = {{0}};
    for (size_t k = 0; k < count; k++) {
        Vec3 before = vec3_sub(from[others[k]], from[centre]);
        Vec3d after = vec3d_from(vec3_sub(to[others[k]], to[centre]));
        for (int axis = 0; axis < 3; axis++)
            images[axis] = vec3d_add(images[axis], vec3d_scale(after, vec3_axis(before, axis)));
    }
    square_up(axes, images);
    double sizes[3] = {vec3d_length(images[0]), vec3d_length(images[1]), vec3d_length(images[2])};
    int most = sizes[0] >= sizes[1] && sizes[0] >= sizes[2] ? 0 : sizes[1] >= sizes[2] ? 1 : 2;
    int next = sizes[(most + 1) % 3] >= sizes[(most + 2) % 3] ? (most + 1) % 3 : (most + 2) % 3;
    if (sizes[most] == 0)
        return MAT3_IDENTITY;
    Vec3 x = vec3_from(axes[most]), y = vec3_from(axes[next]), to_x = vec3_from(unit(images[most]));
    if (sizes[next] < LINE_RATIO * sizes[most])
        return quat_matrix(quat_between(x, to_x));
    Vec3 to_z = vec3_unit(vec3_cross(to_x, vec3_from(unit(images[next])))), z = vec3_cross(x, y);
    Mat3 into_axes = {{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}};
    return mat3_mul((Mat3){to_x, vec3_cross(to_z, to_x), to_z}, into_axes);
}

typedef struct {
    const Bvh *tree;
    const Vec3 *points;
    size_t width;
    float radius;
    int32_t *drivers;
    float *weights;
} BindJob;

static void bind_chunk(void *context, PlushChunk chunk)
{
    const BindJob *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        Neighbour near[CAPTURE_MOST_DRIVERS + 1];
        size_t found = nearest_points(job->tree, job->points[i], job->radius, NULL, job->width + 1, near);
        float reach = found > job->width ? near[--found].distance
                      : found            ? minf(job->radius, 2 * near[found - 1].distance)
                                         : 0;
        float *weights = job->weights + i * job->width, total = 0;
        for (size_t k = 0; k < found; k++) {
            // Never quite zero, since all the drivers may be equally far.
            float share = reach > 0 ? near[k].distance / reach : 0, root = 1.001F - share * share;
            total += weights[k] = root * root;
        }
        for (size_t k = 0; k < job->width; k++) {
            job->drivers[i * job->width + k] = k < found ? near[k].index : -1;
            weights[k] = k < found ? weights[k] / total : 0;
        }
    }
}

// A driver's neighbours are those along its edges or, if it has none, the nearest.
static Adjacency find_rings(PlushArena *arena, const PlushValue *drivers, const Bvh *tree, const Vec3 *places,
                            const bool *is_used)
{
    IndexList starts = {0}, items = {0};
    LIST_PUSH(arena, &starts, 0);
    for (size_t p = 0, first = 0; p < drivers->part_count; first += drivers->parts[p++].point_count) {
        Adjacency joined = part_neighbours(arena, &drivers->parts[p]);
        for (size_t i = 0; i < joined.count; i++) {
            Neighbour near[LOOSE_RING];
            size_t wanted = is_used[first + i] && joined.starts[i] == joined.starts[i + 1] ? LOOSE_RING : 0;
            size_t found = nearest_points(tree, places[first + i], INFINITY, NULL, wanted, near);
            for (size_t k = 0; k < found; k++)
                LIST_PUSH(arena, &items, near[k].index);
            for (int32_t k = joined.starts[i]; is_used[first + i] && k < joined.starts[i + 1]; k++)
                LIST_PUSH(arena, &items, (int32_t)first + joined.items[k]);
            LIST_PUSH(arena, &starts, (int32_t)items.count);
        }
    }
    return (Adjacency){starts.count - 1, starts.items, items.items};
}

Capture capture_bind(PlushArena *arena, const PlushValue *drivers, Vec3d origin, const Vec3 *points, size_t count,
                     size_t width, float radius)
{
    const Vec3 *places = value_points_about(arena, drivers, origin);
    BindJob job = {bvh_of_points(arena, places, value_point_count(drivers)),
                   points,
                   width,
                   radius,
                   PLUSH_NEW_RAW(arena, int32_t, count * width),
                   PLUSH_NEW_RAW(arena, float, count *width)};
    plush_parallel(count, POINTS_PER_CHUNK, bind_chunk, &job);
    bool *is_used = PLUSH_NEW(arena, bool, value_point_count(drivers));
    for (size_t i = 0; i < count * width; i++)
        if (job.drivers[i] >= 0)
            is_used[job.drivers[i]] = true;
    return (Capture){count, width, job.drivers, job.weights, find_rings(arena, drivers, job.tree, places, is_used)};
}

typedef struct {
    const Capture *capture;
    const Vec3 *from, *to;
    Motion *of_drivers, *of_points;
} MotionJob;

static void move_drivers(void *context, PlushChunk chunk)
{
    const MotionJob *job = context;
    const Adjacency *rings = &job->capture->rings;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        size_t count = (size_t)(rings->starts[i + 1] - rings->starts[i]);
        Mat3 turn = count ? rotation_fit(job->from, job->to, i, rings->items + rings->starts[i], count) : MAT3_IDENTITY;
        job->of_drivers[i] = (Motion){turn, vec3_sub(job->to[i], mat3_apply(turn, job->from[i]))};
    }
}

static void move_points(void *context, PlushChunk chunk)
{
    const MotionJob *job = context;
    const Capture *capture = job->capture;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        Motion sum = {0};
        if (capture->drivers[i * capture->width] < 0)
            sum.turn = MAT3_IDENTITY;
        for (size_t k = i * capture->width; k < (i + 1) * capture->width && capture->drivers[k] >= 0; k++) {
            const Motion *next = &job->of_drivers[capture->drivers[k]];
            float weight = capture->weights[k];
            sum = (Motion){{vec3_add_scaled(sum.turn.x, next->turn.x, weight),
                            vec3_add_scaled(sum.turn.y, next->turn.y, weight),
                            vec3_add_scaled(sum.turn.z, next->turn.z, weight)},
                           vec3_add_scaled(sum.shift, next->shift, weight)};
        }
        job->of_points[i] = sum;
    }
}

Motion *capture_motions(PlushArena *arena, const Capture *capture, const Vec3 *from, const Vec3 *to)
{
    MotionJob job = {capture, from, to, PLUSH_NEW_RAW(arena, Motion, capture->rings.count),
                     PLUSH_NEW_RAW(arena, Motion, capture->count)};
    plush_parallel(capture->rings.count, POINTS_PER_CHUNK, move_drivers, &job);
    plush_parallel(capture->count, POINTS_PER_CHUNK, move_points, &job);
    return job.of_points;
}

Vec3 *motions_apply(PlushArena *arena, const Motion *motions, const PlushPart *part, Vec3d origin, Vec3d to)
{
    const Vec3 *before = plush_part_points_about(arena, part, origin);
    Vec3 *after = PLUSH_NEW_RAW(arena, Vec3, part->point_count), shift = vec3_from(vec3d_sub(origin, to));
    for (size_t i = 0; i < part->point_count; i++)
        after[i] = vec3_add(motion_apply(&motions[i], before[i]), shift);
    return after;
}
