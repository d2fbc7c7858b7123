// Shape matching. Sums over a ring work on a row of a matrix at once; rotations, on a region in each lane.
#include "base/lanes_turns.h"
#include "sim/shape/solver.h"

static const float LEAST_CURVATURE = 1e-4F; // Of the fit against a turn, for Newton's step to be trusted.

LANES_INLINE Mat3s multiply(Mat3s a, Mat3s b)
{
    return (Mat3s){mat3s_apply(&a, b.x), mat3s_apply(&a, b.y), mat3s_apply(&a, b.z)};
}

LANES_INLINE Mat3s rotation_of(Quats q)
{
    Floats x = q.axis.x, y = q.axis.y, z = q.axis.z, w = q.w;
    return (Mat3s){{1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)},
                   {2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)},
                   {2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)}};
}

// One step towards the rotation nearest to `moments`: Newton's or, where the region is crushed or inside out, a step
// up the gradient. From the last substep's answer, one is enough. It is never a mirror, so inverted regions recover.
LANES_INLINE Quats improve_turn(Quats turn, Mat3s moments)
{
    Mat3s rotation = rotation_of(turn);
    Mat3s b = {mat3s_unapply(&rotation, moments.x), mat3s_unapply(&rotation, moments.y),
               mat3s_unapply(&rotation, moments.z)};
    Vec3s torque = {b.y.z - b.z.y, b.z.x - b.x.z, b.x.y - b.y.x};
    Floats xy = -0.5F * (b.x.y + b.y.x), yz = -0.5F * (b.y.z + b.z.y), zx = -0.5F * (b.z.x + b.x.z);
    Mat3s curve = {{b.y.y + b.z.z, xy, zx}, {xy, b.z.z + b.x.x, yz}, {zx, yz, b.x.x + b.y.y}};
    Mat3s adjugate = {vec3s_cross(curve.y, curve.z), vec3s_cross(curve.z, curve.x), vec3s_cross(curve.x, curve.y)};
    Floats determinant = vec3s_dot(curve.x, adjugate.x);
    Ints is_convex = (curve.x.x > 0) & (adjugate.z.z > 0) & (determinant > LEAST_CURVATURE);
    Floats size = floats_sqrt(vec3s_dot(b.x, b.x) + vec3s_dot(b.y, b.y) + vec3s_dot(b.z, b.z)) + LEAST_CURVATURE;
    Vec3s spin = vec3s_scale(vec3s_select(is_convex, mat3s_apply(&adjugate, torque), torque),
                             1 / floats_select(is_convex, determinant, size));
    Vec3s half = vec3s_scale(spin, 0.5F / floats_sqrt(floats_max(vec3s_dot(spin, spin), floats_all(1))));
    Quats next = {vec3s_add(vec3s_add_scaled(turn.axis, half, turn.w), vec3s_cross(turn.axis, half)),
                  turn.w - vec3s_dot(turn.axis, half)};
    Floats scale = 1 / floats_sqrt(vec3s_dot(next.axis, next.axis) + next.w * next.w);
    return (Quats){vec3s_scale(next.axis, scale), next.w * scale};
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

LANES_INLINE Affine sum_ring(const Affine *terms, const Adjacency *ring, size_t point)
{
    Row x = terms[point].x, y = terms[point].y, z = terms[point].z;
    const int32_t *i = ring->items + ring->starts[point], *end = ring->items + ring->starts[point + 1];
    // In pairs, so that each addition waits for half as many others.
    for (; i + 1 < end; i += 2) {
        const Affine *a = &terms[i[0]], *b = &terms[i[1]];
        x += a->x + b->x, y += a->y + b->y, z += a->z + b->z;
    }
    if (i < end)
        x += terms[*i].x, y += terms[*i].y, z += terms[*i].z;
    return (Affine){x, y, z};
}

void SIMD_NAME(shape_weigh_blocks)(void *context, PlushChunk chunk)
{
    const Solver *solver = context;
    size_t end = min_size(chunk.end * BLOCK, solver->model->mesh.point_count);
    for (size_t i = chunk.begin * BLOCK; i < end; i++) {
        Wide rest = solver->model->rest[i], place = solver->points[i];
        Row weighted = (Row){rest[0], rest[1], rest[2], 1} * rest[3];
        solver->moments[i] = (Affine){weighted * place[0], weighted * place[1], weighted * place[2]};
    }
}

// Four numbers for each lane, to and from a vector for each of the numbers.
typedef union {
    Floats lanes[4];
    Wide quads[4][LANES / 4];
} Tile;

LANES_INLINE void transpose(const Wide from[4], Wide to[4])
{
    Wide low = __builtin_shufflevector(from[0], from[1], 0, 4, 1, 5),
         high = __builtin_shufflevector(from[0], from[1], 2, 6, 3, 7);
    Wide next_low = __builtin_shufflevector(from[2], from[3], 0, 4, 1, 5),
         next_high = __builtin_shufflevector(from[2], from[3], 2, 6, 3, 7);
    to[0] = __builtin_shufflevector(low, next_low, 0, 1, 4, 5);
    to[1] = __builtin_shufflevector(low, next_low, 2, 3, 6, 7);
    to[2] = __builtin_shufflevector(high, next_high, 0, 1, 4, 5);
    to[3] = __builtin_shufflevector(high, next_high, 2, 3, 6, 7);
}

LANES_INLINE Vec3s to_lanes(const Wide vectors[LANES])
{
    Tile tile;
#pragma GCC unroll 4
    for (size_t q = 0; q < LANES / 4; q++) {
        Wide turned[4];
        transpose(vectors + 4 * q, turned);
        tile.quads[0][q] = turned[0], tile.quads[1][q] = turned[1], tile.quads[2][q] = turned[2];
    }
    return (Vec3s){tile.lanes[0], tile.lanes[1], tile.lanes[2]};
}

LANES_INLINE void from_lanes(Vec3s lanes, Wide vectors[LANES])
{
    Tile tile = {{lanes.x, lanes.y, lanes.z}};
#pragma GCC unroll 4
    for (size_t q = 0; q < LANES / 4; q++)
        transpose((Wide[]){tile.quads[0][q], tile.quads[1][q], tile.quads[2][q], {0}}, vectors + 4 * q);
}

// What passes between the sums over rings and the work in lanes: a matrix and a centre for each region.
typedef struct {
    Wide x[LANES], y[LANES], z[LANES];
    Row centres[LANES];
} Batch;

// The rows of the weighted sum of present offsets times rest offsets, and the present centre.
LANES_INLINE void measure_region(const Solver *solver, size_t region, Batch *batch, size_t lane)
{
    Affine sum = sum_ring(solver->moments, &solver->model->neighbours, region);
    Row centre = solver->model->centres[region];
    float scale = solver->model->scales[region];
    batch->x[lane] = __builtin_convertvector(sum.x - centre * sum.x[3], Wide) * scale;
    batch->y[lane] = __builtin_convertvector(sum.y - centre * sum.y[3], Wide) * scale;
    batch->z[lane] = __builtin_convertvector(sum.z - centre * sum.z[3], Wide) * scale;
    batch->centres[lane] = (Row){sum.x[3], sum.y[3], sum.z[3]} * centre[3];
}

// From columns that are already scaled by the pull, the map that takes the rest centre to the present one.
LANES_INLINE void set_goal(const Solver *solver, size_t region, const Batch *batch, size_t lane)
{
    Row x = __builtin_convertvector(batch->x[lane], Row), y = __builtin_convertvector(batch->y[lane], Row);
    Row z = __builtin_convertvector(batch->z[lane], Row), rest = solver->model->centres[region];
    Row shift = batch->centres[lane] * solver->blocks[region / BLOCK].pull[region % BLOCK] -
                (x * rest[0] + y * rest[1] + z * rest[2]);
    solver->goals[region] =
        (Affine){__builtin_shufflevector(x, shift, 0, 1, 2, 4), __builtin_shufflevector(y, shift, 0, 1, 2, 5),
                 __builtin_shufflevector(z, shift, 0, 1, 2, 6)};
}

LANES_INLINE void match_lanes(const Solver *solver, size_t first, size_t count)
{
    RegionBlock *block = &solver->blocks[first / BLOCK];
    size_t at = first % BLOCK;
    Batch batch;
    for (size_t lane = 0; lane < LANES; lane++)
        measure_region(solver, first + min_size(lane, count - 1), &batch, lane);
    Vec3s x = to_lanes(batch.x), y = to_lanes(batch.y), z = to_lanes(batch.z);
    Mat3s moments = {{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}};

    Mat3s stretch = stretch_now(solver, block, at);
    Quats turn = {
        {floats_load(&block->turn[0][at]), floats_load(&block->turn[1][at]), floats_load(&block->turn[2][at])},
        floats_load(&block->turn[3][at])};
    turn = improve_turn(turn, multiply(moments, stretch));
    floats_store(&block->turn[0][at], turn.axis.x);
    floats_store(&block->turn[1][at], turn.axis.y);
    floats_store(&block->turn[2][at], turn.axis.z);
    floats_store(&block->turn[3][at], turn.w);

    Mat3s goal = multiply(rotation_of(turn), stretch);
    Floats pull = floats_load(&block->pull[at]);
    from_lanes(vec3s_scale(goal.x, pull), batch.x);
    from_lanes(vec3s_scale(goal.y, pull), batch.y);
    from_lanes(vec3s_scale(goal.z, pull), batch.z);
    for (size_t lane = 0; lane < count; lane++)
        set_goal(solver, first + lane, &batch, lane);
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
    float rate = 1 / solver->step;
    size_t end = min_size(chunk.end * BLOCK, ring->count);
    for (size_t i = chunk.begin * BLOCK; i < end; i++) {
        Affine sum = sum_ring(solver->goals, ring, i);
        Row goal = sum.x * rest[i][0] + sum.y * rest[i][1] + sum.z * rest[i][2] + (Row){sum.x[3], sum.y[3], sum.z[3]};
        Wide miss =
            __builtin_convertvector(goal - __builtin_convertvector(solver->points[i], Row) * solver->pulls[i], Wide);
        Wide pull = __builtin_shufflevector(miss, (Wide){0}, 0, 1, 2, 4) / (float)(adjacency_count(ring, i) + 1);
        Wide velocity = solver->velocities[i], cross = velocity * wide_rolled(pull) - wide_rolled(velocity) * pull;
        solver->lost_spins[i] += wide_rolled(cross);
        solver->points[i] += pull;
        solver->velocities[i] = velocity + pull * rate;
    }
}
