// Shape matching. Sums over a ring work on a point's coordinates at once; rotations, on a region in each lane.
#include "base/lanes.h"
#include "sim/shape/solver.h"

static const float LEAST_CURVATURE = 1e-4F; // Of the fit against a turn, for Newton's step to be trusted.

typedef struct {
    Vec3s x, y, z;
} Mat3s;

typedef struct {
    Vec3s axis;
    Floats real;
} Quats;

LANES_INLINE Vec3s apply(Mat3s m, Vec3s a)
{
    return vec3s_add_scaled(vec3s_add_scaled(vec3s_scale(m.x, a.x), m.y, a.y), m.z, a.z);
}

LANES_INLINE Vec3s unapply(Mat3s m, Vec3s a)
{
    return (Vec3s){vec3s_dot(m.x, a), vec3s_dot(m.y, a), vec3s_dot(m.z, a)};
}
LANES_INLINE Mat3s multiply(Mat3s a, Mat3s b) { return (Mat3s){apply(a, b.x), apply(a, b.y), apply(a, b.z)}; }

LANES_INLINE Mat3s rotation_of(Quats q)
{
    Floats x = q.axis.x, y = q.axis.y, z = q.axis.z, w = q.real;
    return (Mat3s){{1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)},
                   {2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)},
                   {2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)}};
}

// One step towards the rotation nearest to `moments`: Newton's or, where the region is crushed or inside out, a step
// up the gradient. From the last substep's answer, one is enough. It is never a mirror, so inverted regions recover.
LANES_INLINE Quats improve_turn(Quats turn, Mat3s moments)
{
    Mat3s rotation = rotation_of(turn);
    Mat3s b = {unapply(rotation, moments.x), unapply(rotation, moments.y), unapply(rotation, moments.z)};
    Vec3s torque = {b.y.z - b.z.y, b.z.x - b.x.z, b.x.y - b.y.x};
    Floats xy = -0.5F * (b.x.y + b.y.x), yz = -0.5F * (b.y.z + b.z.y), zx = -0.5F * (b.z.x + b.x.z);
    Mat3s curve = {{b.y.y + b.z.z, xy, zx}, {xy, b.z.z + b.x.x, yz}, {zx, yz, b.x.x + b.y.y}};
    Mat3s adjugate = {vec3s_cross(curve.y, curve.z), vec3s_cross(curve.z, curve.x), vec3s_cross(curve.x, curve.y)};
    Floats determinant = vec3s_dot(curve.x, adjugate.x);
    Ints is_convex = (curve.x.x > 0) & (adjugate.z.z > 0) & (determinant > LEAST_CURVATURE);
    Floats size = floats_sqrt(vec3s_dot(b.x, b.x) + vec3s_dot(b.y, b.y) + vec3s_dot(b.z, b.z)) + LEAST_CURVATURE;
    Vec3s spin = vec3s_scale(vec3s_select(is_convex, apply(adjugate, torque), torque),
                             1 / floats_select(is_convex, determinant, size));
    Vec3s half = vec3s_scale(spin, 0.5F / floats_sqrt(floats_max(vec3s_dot(spin, spin), floats_all(1))));
    Quats next = {vec3s_add(vec3s_add_scaled(turn.axis, half, turn.real), vec3s_cross(turn.axis, half)),
                  turn.real - vec3s_dot(turn.axis, half)};
    Floats scale = 1 / floats_sqrt(vec3s_dot(next.axis, next.axis) + next.real * next.real);
    return (Quats){vec3s_scale(next.axis, scale), next.real * scale};
}

LANES_INLINE Mat3s stretch_now(const Solver *solver, const RegionBlock *block, size_t lane)
{
    Floats terms[STRETCH_TERMS];
    for (int k = 0; k < STRETCH_TERMS; k++) {
        Floats from = floats_load(&block->stretch[!solver->round_end][k][lane]);
        terms[k] = from + (floats_load(&block->stretch[solver->round_end][k][lane]) - from) * solver->round_share;
    }
    return (Mat3s){{terms[0], terms[3], terms[5]}, {terms[3], terms[1], terms[4]}, {terms[5], terms[4], terms[2]}};
}

// The weighted sum of present offsets times rest offsets, into one lane. Returns the present centre's offset.
LANES_INLINE Wide measure_region(const Solver *solver, size_t region, Mat3s *moments, size_t lane)
{
    const ShapeModel *model = solver->model;
    const Wide *points = solver->points, *rest = model->rest;
    const int32_t *ring = model->neighbours.items;
    Wide own = points[region], own_rest = rest[region], centre = model->centres[region];
    Wide x = {0}, y = {0}, z = {0}, sum = {0};
    for (int32_t k = model->neighbours.starts[region]; k < model->neighbours.starts[region + 1]; k++) {
        Wide offset = (points[ring[k]] - own) * rest[ring[k]][3], rest_offset = rest[ring[k]] - own_rest;
        x += offset * rest_offset[0];
        y += offset * rest_offset[1];
        z += offset * rest_offset[2];
        sum += offset;
    }
    float scale = model->scales[region];
    x = (x - sum * centre[0]) * scale, y = (y - sum * centre[1]) * scale, z = (z - sum * centre[2]) * scale;
    moments->x.x[lane] = x[0], moments->x.y[lane] = x[1], moments->x.z[lane] = x[2];
    moments->y.x[lane] = y[0], moments->y.y[lane] = y[1], moments->y.z[lane] = y[2];
    moments->z.x[lane] = z[0], moments->z.y[lane] = z[1], moments->z.z[lane] = z[2];
    return sum * centre[3];
}

LANES_INLINE Wide lane_of(const Vec3s *a, size_t lane) { return (Wide){a->x[lane], a->y[lane], a->z[lane], 0}; }

LANES_INLINE void match_lanes(const Solver *solver, size_t first, size_t count)
{
    RegionBlock *block = &solver->blocks[first / BLOCK];
    size_t at = first % BLOCK;
    Mat3s moments = {0};
    Wide centres[LANES];
    for (size_t lane = 0; lane < count; lane++)
        centres[lane] = measure_region(solver, first + lane, &moments, lane);

    Mat3s stretch = stretch_now(solver, block, at);
    Quats turn = {
        {floats_load(&block->turn[0][at]), floats_load(&block->turn[1][at]), floats_load(&block->turn[2][at])},
        floats_load(&block->turn[3][at])};
    turn = improve_turn(turn, multiply(moments, stretch));
    floats_store(&block->turn[0][at], turn.axis.x);
    floats_store(&block->turn[1][at], turn.axis.y);
    floats_store(&block->turn[2][at], turn.axis.z);
    floats_store(&block->turn[3][at], turn.real);

    Mat3s goal = multiply(rotation_of(turn), stretch);
    for (size_t lane = 0; lane < count; lane++) {
        float pull = block->pull[at + lane];
        Wide x = lane_of(&goal.x, lane) * pull, y = lane_of(&goal.y, lane) * pull, z = lane_of(&goal.z, lane) * pull;
        Wide centre = solver->model->centres[first + lane], place = solver->points[first + lane];
        place[3] = pull;
        solver->matches[first + lane] =
            (Match){{x, y, z}, centres[lane] * pull - (x * centre[0] + y * centre[1] + z * centre[2]), place};
    }
}

void SIMD_NAME(shape_match_blocks)(void *context, PlushChunk chunk)
{
    const Solver *solver = context;
    size_t end = min_size(chunk.end * BLOCK, solver->model->mesh.point_count);
    for (size_t first = chunk.begin * BLOCK; first < end; first += LANES)
        match_lanes(solver, first, min_size(LANES, end - first));
}

// A point is in the regions of its neighbours, and its own.
void SIMD_NAME(shape_pull_blocks)(void *context, PlushChunk chunk)
{
    const Solver *solver = context;
    const Adjacency *ring = &solver->model->neighbours;
    const Wide *rest = solver->model->rest;
    size_t end = min_size(chunk.end * BLOCK, ring->count);
    for (size_t i = chunk.begin * BLOCK; i < end; i++) {
        Wide own = solver->points[i], sum = solver->matches[i].shift;
        for (int32_t k = ring->starts[i]; k < ring->starts[i + 1]; k++) {
            const Match *match = &solver->matches[ring->items[k]];
            Wide offset = rest[i] - rest[ring->items[k]];
            sum += (match->axes[0] * offset[0] + match->axes[1] * offset[1]) +
                   (match->axes[2] * offset[2] + match->shift) + (match->place - own) * match->place[3];
        }
        Vec3 pull = wide_vector(sum / (float)(adjacency_count(ring, i) + 1));
        solver->lost_spins[i] = vec3_add(solver->lost_spins[i], vec3_cross(wide_vector(solver->velocities[i]), pull));
        solver_move(solver, i, pull);
    }
}
