#include "sim/cloth/colliders.h"

#include "sim/cloth/quad_lanes.h"

static const float FACING = 0.5F;     // The cosine between two normals, below which they are different surfaces.
static const float SIDEWAYS = 1.001F; // Of triangles that meet at the nearest place, this picks the one faced most.
static const float THINNEST = 1e-4F;  // Of its length. A thinner triangle has no trustworthy normal.

void SIMD_NAME(cloth_pose_facets)(const Shard *shard, float progress, Facets *facets)
{
    Vec3s low = vec3s_all(BOX_EMPTY.low), high = vec3s_all(BOX_EMPTY.high);
    for (size_t lane = 0; lane < BLOCK; lane += LANES) {
        Vec3s at[3];
        for (int k = 0; k < 3; k++) {
            at[k] = vec3s_add_scaled(block_load(&shard->corners[k], lane), block_load(&shard->travels[k], lane),
                                     floats_all(progress));
            low = vec3s_min(low, at[k]);
            high = vec3s_max(high, at[k]);
        }
        Vec3s base = vec3s_sub(at[1], at[0]), side = vec3s_sub(at[2], at[0]);
        Vec3s along = vec3s_scale(base, vec3s_inverse_length(base)), normal = vec3s_cross(along, side);
        normal = vec3s_scale(normal, vec3s_inverse_length(normal));
        Vec3s across = vec3s_cross(normal, along);
        Floats length = vec3s_dot(base, along), x = vec3s_dot(side, along), y = vec3s_dot(side, across);
        block_store(&facets->origin, lane, at[0]);
        block_store(&facets->along, lane, along);
        block_store(&facets->across, lane, across);
        block_store(&facets->normal, lane, normal);
        floats_store(facets->length + lane, length);
        floats_store(facets->apex_x + lane, x);
        floats_store(facets->apex_y + lane, floats_select(y > THINNEST * length, y, floats_all(0)));
        floats_store(facets->inverse_left + lane, 1 / (x * x + y * y + 1e-30F));
        floats_store(facets->inverse_right + lane, 1 / ((x - length) * (x - length) + y * y + 1e-30F));
    }
    facets->box = box_of_lanes(low, high);
}

unsigned SIMD_NAME(cloth_near_shard)(const Colliders *colliders, size_t shard, size_t block, const float *reaches)
{
    const Solver *solver = colliders->solver;
    Box box = colliders->facets[shard].box;
    float share = 1 / (float)solver->substeps;
    Vec3s travel = vec3s_all(vec3_scale(colliders->shards[shard].travel, share));
    unsigned near = 0;
    for (size_t lane = 0; lane < BLOCK; lane += LANES) {
        Vec3s from = quads_gather(solver->points + block * BLOCK + lane, IN_ORDER).at;
        Vec3s velocity = quads_gather(solver->velocities + block * BLOCK + lane, IN_ORDER).at;
        Vec3s to = vec3s_sub(vec3s_add_scaled(from, velocity, floats_all(solver->substep_seconds)), travel);
        Vec3s below = vec3s_sub(vec3s_all(box.low), vec3s_max(from, to));
        Vec3s above = vec3s_sub(vec3s_min(from, to), vec3s_all(box.high));
        Vec3s gap = vec3s_max(vec3s_max(below, above), vec3s_all((Vec3){0}));
        Floats reach = floats_load(reaches + lane) + colliders->shards[shard].spread * share;
        near |= lanes_bits(vec3s_dot(gap, gap) < reach * reach) << lane;
    }
    return near;
}

// From (x, y) to the segment that runs from the origin to (end_x, end_y).
LANES_INLINE Floats segment_distance2(Floats x, Floats y, Floats end_x, Floats end_y, Floats inverse_length2)
{
    Floats along = floats_clamp((x * end_x + y * end_y) * inverse_length2, floats_all(0), floats_all(1));
    x -= end_x * along;
    y -= end_y * along;
    return x * x + y * y;
}

LANES_INLINE Floats measure(const Facets *facets, size_t lane, Vec3s point, Measures *measures)
{
    Vec3s offset = vec3s_sub(point, block_load(&facets->origin, lane));
    Floats x = vec3s_dot(offset, block_load(&facets->along, lane));
    Floats y = vec3s_dot(offset, block_load(&facets->across, lane));
    Floats height = vec3s_dot(offset, block_load(&facets->normal, lane)), length = floats_load(facets->length + lane);
    Floats apex_x = floats_load(facets->apex_x + lane), apex_y = floats_load(facets->apex_y + lane);

    Floats past = x - floats_clamp(x, floats_all(0), length);
    Floats left = segment_distance2(x, y, apex_x, apex_y, floats_load(facets->inverse_left + lane));
    Floats right = segment_distance2(x - length, y, apex_x - length, apex_y, floats_load(facets->inverse_right + lane));
    Ints over = (y >= 0) & (x * apex_y >= y * apex_x) & ((x - length) * apex_y <= y * (apex_x - length));
    Floats aside = floats_select(over, floats_all(0), floats_min(past * past + y * y, floats_min(left, right)));
    Floats distance2 = floats_select(apex_y > 0, aside * SIDEWAYS + height * height, floats_all(INFINITY));
    floats_store(measures->distance2 + lane, distance2);
    floats_store(measures->height + lane, height);
    return distance2;
}

// The first triangle at the least of these distances.
LANES_INLINE int32_t first_at_least(Floats distances, const Measures *measures, size_t count)
{
    float least = floats_least(distances);
    for (size_t i = 0; i < count && least < INFINITY; i++)
        for (size_t lane = 0; lane < BLOCK; lane += LANES) {
            unsigned equal = lanes_bits(floats_load(measures[i].distance2 + lane) == least);
            if (equal)
                return measures[i].shard * BLOCK + (int32_t)lane + __builtin_ctz(equal);
        }
    return -1;
}

Touches SIMD_NAME(cloth_touches)(const Colliders *colliders, Vec3 point, float overlap, Measures *measures,
                                 size_t count)
{
    Floats least = floats_all(INFINITY);
    for (size_t i = 0; i < count; i++)
        for (size_t lane = 0; lane < BLOCK; lane += LANES)
            least =
                floats_min(least, measure(&colliders->facets[measures[i].shard], lane, vec3s_all(point), &measures[i]));
    int32_t nearest = first_at_least(least, measures, count);
    if (nearest < 0)
        return (Touches){-1, -1};

    Vec3s normal = vec3s_all(block_get(&colliders->facets[nearest / BLOCK].normal, (size_t)nearest % BLOCK));
    least = floats_all(INFINITY);
    for (size_t i = 0; i < count; i++)
        for (size_t lane = 0; lane < BLOCK; lane += LANES) {
            Floats distance2 = floats_load(measures[i].distance2 + lane),
                   height = floats_load(measures[i].height + lane);
            Ints differs = vec3s_dot(normal, block_load(&colliders->facets[measures[i].shard].normal, lane)) < FACING;
            Ints faces = (height > -overlap) & (height * height > 0.5F * distance2);
            distance2 = floats_select(differs & faces, distance2, floats_all(INFINITY));
            floats_store(measures[i].distance2 + lane, distance2);
            least = floats_min(least, distance2);
        }
    return (Touches){nearest, first_at_least(least, measures, count)};
}
