// Shape matching. Sums over a ring work on a row of a matrix at once; rotations, on a region in each lane.
#include "base/lanes_turns.h"
#include "sim/shape/solver.h"

static const float LEAST_CURVATURE = 1e-4F; // Of the fit against a turn, for Newton's step to be trusted.

// A large body outgrows the caches, and reads too many arrays at once for the processor to foresee them all.
enum { FETCH_AHEAD = 32, CACHE_LINE = 64, REGION_BYTES = sizeof(RegionBlock) / BLOCK }; // The first counts regions.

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

// Asks for `count` items of an array, FETCH_AHEAD on from `item`. They need not exist.
LANES_INLINE void fetch(const void *item, size_t size, size_t count)
{
#pragma GCC unroll 16
    for (size_t at = 0; at < count * size; at += CACHE_LINE)
        __builtin_prefetch((const char *)item + FETCH_AHEAD * size + at);
}

// Compilers convert the halves one by one.
LANES_INLINE void widen(const Wide *from, Row *to)
{
#if LANES > 4
    *to = _mm256_cvtps_pd(*from);
#else
    *to = __builtin_convertvector(*from, Row);
#endif
}

// Where points are numbered in sweeps, as in a lattice, the last of a ring is the one that no ring has read yet.
LANES_INLINE Affine sum_goals(const Affine *goals, const Adjacency *ring, size_t point)
{
    Row x = goals[point].x, y = goals[point].y, z = goals[point].z;
    const int32_t *i = ring->items + ring->starts[point], *end = ring->items + ring->starts[point + 1];
    if (i < end)
        fetch(&goals[end[-1]], sizeof *goals, 2);
    fetch(i, CACHE_LINE, 1);
    // In pairs, so that each addition waits for half as many others.
    for (; i + 1 < end; i += 2) {
        const Affine *a = &goals[i[0]], *b = &goals[i[1]];
        x += a->x + b->x, y += a->y + b->y, z += a->z + b->z;
    }
    if (i < end)
        x += goals[*i].x, y += goals[*i].y, z += goals[*i].z;
    return (Affine){x, y, z};
}

// Sums of places, each times its point's weight: alone, and times each coordinate at rest.
typedef struct {
    Row x, y, z, alone;
} Moments;

LANES_INLINE Moments moments_of(const Wide *points, const Row *weighted, size_t point)
{
    const double *weights = (const double *)&weighted[point];
    Row place;
    widen(&points[point], &place);
    return (Moments){place * weights[0], place * weights[1], place * weights[2], place * weights[3]};
}

LANES_INLINE Moments sum_moments(const Wide *points, const Row *weighted, const Adjacency *ring, size_t point)
{
    Moments sum = moments_of(points, weighted, point);
    const int32_t *i = ring->items + ring->starts[point], *end = ring->items + ring->starts[point + 1];
    if (i < end)
        fetch(&weighted[end[-1]], sizeof *weighted, 1), fetch(&points[end[-1]], sizeof *points, 1);
    fetch(i, CACHE_LINE, 1);
#pragma GCC unroll 2
    for (; i < end; i++) {
        Moments term = moments_of(points, weighted, (size_t)*i);
        sum.x += term.x, sum.y += term.y, sum.z += term.z, sum.alone += term.alone;
    }
    return sum;
}

// Four numbers for each lane, in an order that turns into a vector for each number without crossing between quads.
typedef union {
    Floats rows[4];
    Wide quads[4][LANES / 4];
} Tile;

LANES_INLINE Wide *tile_lane(Tile *tile, size_t lane) { return &tile->quads[lane % 4][lane / 4]; }

// Picks two numbers from each quad of `a`, and then two from that of `b`.
#define QUAD(first, i, j, k, l) (first) + (i), (first) + (j), LANES + (first) + (k), LANES + (first) + (l)
#if LANES == 16
#define PICK(a, b, ...)                                                                                                \
    __builtin_shufflevector(a, b, QUAD(0, __VA_ARGS__), QUAD(4, __VA_ARGS__), QUAD(8, __VA_ARGS__),                    \
                            QUAD(12, __VA_ARGS__))
#elif LANES == 8
#define PICK(a, b, ...) __builtin_shufflevector(a, b, QUAD(0, __VA_ARGS__), QUAD(4, __VA_ARGS__))
#else
#define PICK(a, b, ...) __builtin_shufflevector(a, b, QUAD(0, __VA_ARGS__))
#endif

LANES_INLINE void transpose(const Floats from[4], Floats to[4])
{
    Floats low = PICK(from[0], from[1], 0, 1, 0, 1), next_low = PICK(from[2], from[3], 0, 1, 0, 1);
    Floats high = PICK(from[0], from[1], 2, 3, 2, 3), next_high = PICK(from[2], from[3], 2, 3, 2, 3);
    to[0] = PICK(low, next_low, 0, 2, 0, 2), to[1] = PICK(low, next_low, 1, 3, 1, 3);
    to[2] = PICK(high, next_high, 0, 2, 0, 2), to[3] = PICK(high, next_high, 1, 3, 1, 3);
}

LANES_INLINE Vec3s to_lanes(const Tile *tile)
{
    Floats numbers[4];
    transpose(tile->rows, numbers);
    return (Vec3s){numbers[0], numbers[1], numbers[2]};
}

LANES_INLINE void from_lanes(Vec3s lanes, Tile *tile)
{
    transpose((Floats[]){lanes.x, lanes.y, lanes.z, {0}}, tile->rows);
}

// What passes between the sums over rings and the work in lanes: a matrix and a centre for each region.
typedef struct {
    Tile x, y, z;
    Row centres[LANES];
} Batch;

// The columns of the weighted sum of present offsets times rest offsets, and the present centre.
LANES_INLINE void measure_region(const Solver *solver, size_t region, Batch *batch, size_t lane)
{
    const ShapeModel *model = solver->model;
    const double *centre = (const double *)&model->centres[region];
    float scale = model->scales[region];
    fetch(centre, sizeof(Row), 1);
    fetch(&solver->goals[region], sizeof(Affine), 1);
    fetch((const char *)solver->blocks + region * REGION_BYTES, REGION_BYTES, 1);
    Moments sum = sum_moments(solver->points, model->weighted, &model->neighbours, region);
    *tile_lane(&batch->x, lane) = __builtin_convertvector(sum.x - sum.alone * centre[0], Wide) * scale;
    *tile_lane(&batch->y, lane) = __builtin_convertvector(sum.y - sum.alone * centre[1], Wide) * scale;
    *tile_lane(&batch->z, lane) = __builtin_convertvector(sum.z - sum.alone * centre[2], Wide) * scale;
    batch->centres[lane] = sum.alone * centre[3];
}

// From columns that are already scaled by the pull, the map that takes the rest centre to the present one.
LANES_INLINE void set_goal(const Solver *solver, size_t region, Batch *batch, size_t lane)
{
    Row x, y, z;
    widen(tile_lane(&batch->x, lane), &x), widen(tile_lane(&batch->y, lane), &y), widen(tile_lane(&batch->z, lane), &z);
    const double *rest = (const double *)&solver->model->centres[region];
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
    Mat3s moments = {to_lanes(&batch.x), to_lanes(&batch.y), to_lanes(&batch.z)};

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
    from_lanes(vec3s_scale(goal.x, pull), &batch.x);
    from_lanes(vec3s_scale(goal.y, pull), &batch.y);
    from_lanes(vec3s_scale(goal.z, pull), &batch.z);
    for (size_t lane = 0; lane < count; lane++)
        set_goal(solver, first + lane, &batch, lane);
}

// Both kernels work on copies, which the compiler knows that no store can change.
void SIMD_NAME(shape_match_blocks)(void *context, PlushChunk chunk)
{
    Solver own = *(const Solver *)context, *solver = &own;
    ShapeModel model = *own.model;
    own.model = &model;
    size_t end = min_size(chunk.end * BLOCK, solver->model->mesh.point_count);
    for (size_t first = chunk.begin * BLOCK; first < end; first += LANES)
        match_lanes(solver, first, min_size(LANES, end - first));
}

// A point is in the regions of its neighbours, and its own.
void SIMD_NAME(shape_pull_blocks)(void *context, PlushChunk chunk)
{
    const Solver own = *(const Solver *)context, *solver = &own;
    const Adjacency neighbours = solver->model->neighbours, *ring = &neighbours;
    const Wide *rest = solver->model->rest;
    enum { LINE_POINTS = CACHE_LINE / sizeof(Wide) };
    float rate = 1 / solver->step;
    size_t end = min_size(chunk.end * BLOCK, ring->count);
    for (size_t i = chunk.begin * BLOCK; i < end; i++) {
        if (i % LINE_POINTS == 0) {
            fetch(&rest[i], sizeof(Wide), 1), fetch(&solver->pulls[i], sizeof(double), 1);
            fetch(&solver->points[i], sizeof(Wide), 1), fetch(&solver->velocities[i], sizeof(Wide), 1);
            fetch(&solver->lost_spins[i], sizeof(Wide), 1);
        }
        Affine sum = sum_goals(solver->goals, ring, i);
        Row goal = sum.x * rest[i][0] + sum.y * rest[i][1] + sum.z * rest[i][2] + (Row){sum.x[3], sum.y[3], sum.z[3]};
        Row place;
        widen(&solver->points[i], &place);
        Wide miss = __builtin_convertvector(goal - place * solver->pulls[i], Wide);
        Wide pull = __builtin_shufflevector(miss, (Wide){0}, 0, 1, 2, 4) / (float)(adjacency_count(ring, i) + 1);
        Wide velocity = solver->velocities[i], cross = velocity * wide_rolled(pull) - wide_rolled(velocity) * pull;
        solver->lost_spins[i] += wide_rolled(cross);
        solver->points[i] += pull;
        solver->velocities[i] = velocity + pull * rate;
    }
}
