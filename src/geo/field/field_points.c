// Volumes from points: each tile asks a tree for what lies near it.
#include "geo/adjacency.h"
#include "geo/bvh/bvh.h"
#include "geo/field/field.h"

enum { TILES_PER_CHUNK = 8 };

// Where splats weigh less than this in all, their mean fades.
#define FULL_WEIGHT 0.25F

// What a ball sweeps on its way to another: a cone with round ends.
typedef struct {
    Vec3 start, axis;
    float length, radius;
    float flare; // Radius gained in a metre.
    float lean;  // How far along the axis the nearest ball moves for each metre away from it.
} Limb;

static Limb limb_of(const Balls *balls, size_t index)
{
    size_t other = balls->links && balls->links[index] >= 0 ? (size_t)balls->links[index] : index;
    Vec3 along = vec3_sub(balls->centres[other], balls->centres[index]);
    float length = vec3_length(along), gain = balls->radii[other] - balls->radii[index];
    if (fabsf(gain) >= 0.999F * length) {
        size_t larger = gain > 0 ? other : index;
        return (Limb){.start = balls->centres[larger], .radius = balls->radii[larger]};
    }
    float flare = gain / length;
    return (Limb){balls->centres[index],           vec3_unit(along), length, balls->radii[index], flare,
                  flare / sqrtf(1 - flare * flare)};
}

static inline float limb_distance(const Limb *limb, Vec3 place)
{
    Vec3 offset = vec3_sub(place, limb->start);
    float along = vec3_dot(offset, limb->axis), away2 = vec3_length2(vec3_add_scaled(offset, limb->axis, -along));
    float nearest = clampf(along + sqrtf(away2) * limb->lean, 0, limb->length);
    return sqrtf(away2 + (along - nearest) * (along - nearest)) - limb->radius - nearest * limb->flare;
}

static Box limb_box(const Limb *limb, float reach)
{
    Vec3 end = vec3_add_scaled(limb->start, limb->axis, limb->length);
    return box_join(box_pad((Box){limb->start, limb->start}, limb->radius + reach),
                    box_pad((Box){end, end}, limb->radius + limb->length * limb->flare + reach));
}

// Asks for the tiles near the limb's surface, and marks those deep within it.
static void touch_limb(Volume *volume, const Limb *limb, float reach)
{
    CellRange range = volume_range(volume, limb_box(limb, reach));
    Cell low = tile_of(range.low), high = tile_of(range.high), tile;
    float tile_radius = sqrtf(3) / 2 * TILE_SIDE * volume->voxel;
    for (tile.z = low.z; tile.z <= high.z; tile.z++)
        for (tile.y = low.y; tile.y <= high.y; tile.y++)
            for (tile.x = low.x; tile.x <= high.x; tile.x++) {
                float distance = limb_distance(limb, box_centre(tile_box(volume, tile)));
                int32_t *slot = volume_slot(volume, tile);
                if (*slot != TILE_INSIDE && distance < reach + tile_radius)
                    *slot = distance < -volume->background - tile_radius ? TILE_INSIDE : TILE_WANTED;
            }
}

// The lesser, rounded off where the two are within `blend` of each other.
static float melt(float a, float b, float blend)
{
    float overlap = blend - fabsf(a - b);
    return minf(a, b) - (overlap > 0 ? overlap * overlap / (4 * blend) : 0);
}

typedef struct {
    const Volume *volume;
    const Bvh *tree;
    const Limb *limbs;
    const int32_t *chains; // Of linked limbs, which meet without melting: else each joint would bulge.
    float blend;
} LimbJob;

static void fill_limb_tile(PlushArena *scratch, const LimbJob *job, size_t tile)
{
    const Volume *volume = job->volume;
    IndexList near = {0};
    bvh_overlap(scratch, job->tree, tile_box(volume, volume->tiles[tile]), &near);
    uint64_t *order = PLUSH_NEW_RAW(scratch, uint64_t, near.count);
    for (size_t i = 0; i < near.count; i++)
        order[i] = (uint64_t)job->chains[near.items[i]];
    sort_keys(scratch, order, near.items, near.count);
    for (int offset = 0; offset < TILE_VOXELS; offset++) {
        Vec3 place = volume_place(volume, tile_voxel(volume->tiles[tile], offset));
        float whole = INFINITY;
        for (size_t i = 0; i < near.count;) {
            float chain = INFINITY;
            for (size_t first = i; i < near.count && order[i] == order[first]; i++)
                chain = minf(chain, limb_distance(&job->limbs[near.items[i]], place));
            whole = melt(whole, chain, job->blend);
        }
        volume->values[tile * TILE_VOXELS + (size_t)offset] = clampf(whole, -volume->background, volume->background);
    }
}

static void fill_limb_tiles(void *context, PlushChunk chunk)
{
    for (size_t tile = chunk.begin; tile < chunk.end; tile++)
        fill_limb_tile(chunk.scratch, context, tile);
}

bool field_of_balls(PlushArena *arena, const Balls *balls, FieldOptions options, Volume *volume, PlushError *error)
{
    float band = maxf(options.band, 2 * options.voxel), reach = band + 2 * balls->blend;
    Limb *limbs = PLUSH_NEW_RAW(arena, Limb, balls->count);
    Box *boxes = PLUSH_NEW_RAW(arena, Box, balls->count), bounds = BOX_EMPTY;
    int32_t *chains = sets_create(arena, balls->count);
    for (size_t i = 0; i < balls->count; i++) {
        limbs[i] = limb_of(balls, i);
        boxes[i] = limb_box(&limbs[i], reach);
        bounds = box_join(bounds, boxes[i]);
        if (balls->links && balls->links[i] >= 0)
            sets_join(chains, (int32_t)i, balls->links[i]);
    }
    sets_number(chains, balls->count);
    if (!volume_begin(arena, volume, bounds, options.voxel, 1, band, error))
        return false;
    for (size_t i = 0; i < balls->count; i++) {
        touch_limb(volume, &limbs[i], reach);
        plush_poll();
    }
    if (!volume_allocate(arena, volume, error))
        return false;
    LimbJob job = {volume, bvh_of_boxes(arena, boxes, balls->count), limbs, chains, balls->blend};
    plush_parallel(volume->tile_count, TILES_PER_CHUNK, fill_limb_tiles, &job);
    return true;
}

typedef struct {
    const Volume *volume;
    const Bvh *tree;
    const Splats *splats;
} SplatJob;

static Box splat_box(const Splats *splats, size_t index)
{
    return box_pad((Box){splats->points[index], splats->points[index]}, splats->radius);
}

static void add_splat(const SplatJob *job, size_t index, Box tile, float *sums, float *weights)
{
    const Splats *splats = job->splats;
    size_t width = (size_t)splats->width;
    Box box = splat_box(splats, index);
    CellRange range = volume_range(job->volume, (Box){vec3_max(box.low, tile.low), vec3_min(box.high, tile.high)});
    float per_radius2 = 1 / (splats->radius * splats->radius);
    Cell at;
    for (at.z = range.low.z; at.z <= range.high.z; at.z++)
        for (at.y = range.low.y; at.y <= range.high.y; at.y++)
            for (at.x = range.low.x; at.x <= range.high.x; at.x++) {
                float distance2 = vec3_length2(vec3_sub(volume_place(job->volume, at), splats->points[index]));
                float root = maxf(1 - distance2 * per_radius2, 0), weight = root * root;
                weights[tile_offset(at)] += weight;
                for (size_t c = 0; c < width; c++)
                    sums[tile_offset(at) * width + c] += weight * splats->values[index * width + c];
            }
}

static void fill_splat_tiles(void *context, PlushChunk chunk)
{
    const SplatJob *job = context;
    const Volume *volume = job->volume;
    size_t width = (size_t)volume->width;
    for (size_t tile = chunk.begin; tile < chunk.end; tile++) {
        Box box = box_pad(tile_box(volume, volume->tiles[tile]), volume->voxel / 2);
        float weights[TILE_VOXELS] = {0}, *values = volume->values + tile * TILE_VOXELS * width;
        IndexList near = {0};
        bvh_overlap(chunk.scratch, job->tree, box_pad(box, job->splats->radius), &near);
        for (size_t i = 0; i < near.count; i++)
            add_splat(job, (size_t)near.items[i], box, values, weights);
        for (size_t i = 0; i < TILE_VOXELS; i++)
            for (size_t c = 0; c < width; c++)
                values[i * width + c] /= maxf(weights[i], FULL_WEIGHT);
    }
}

bool field_of_splats(PlushArena *arena, const Splats *splats, float voxel, Volume *volume, PlushError *error)
{
    const Bvh *tree = bvh_of_points(arena, splats->points, splats->count);
    if (!volume_begin(arena, volume, box_pad(bvh_bounds(tree), splats->radius), voxel, splats->width, 0, error))
        return false;
    for (size_t i = 0; i < splats->count; i++)
        volume_touch(volume, splat_box(splats, i));
    if (!volume_allocate(arena, volume, error))
        return false;
    plush_parallel(volume->tile_count, TILES_PER_CHUNK, fill_splat_tiles, &(SplatJob){volume, tree, splats});
    return true;
}
