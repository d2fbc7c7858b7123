#include "sim/hair/coat.h"

#include "base/list.h"
#include "sim/hair/kernels.h"

enum { BIND_GRAIN = 64, VISIT_GRAIN = 16 }; // Blocks.

static const float ROOT_TOLERANCE = 0.002F;      // Metres.
static const float ROOT_TOLERANCE_SHARE = 0.25F; // Of the hair's length: a B-spline starts below the skin.

typedef struct {
    CoatFaults faults;
    int64_t outward; // Hairs that leave the front of their triangle, less those that leave the back.
    double length;
} Survey;

typedef struct {
    const Coat *coat;
    RootBlock *roots;
    Survey *surveys;
} Binding;

static void survey_hair(Survey *survey, const Vec3 *points, size_t count, const SurfaceHit *foot, Vec3 normal)
{
    float length = polyline_length(points, count);
    survey->length += length;
    survey->faults.one_point += count == 1;
    survey->faults.zero_length += count > 1 && length == 0;
    if (foot->distance > maxf(ROOT_TOLERANCE, ROOT_TOLERANCE_SHARE * length)) {
        survey->faults.off_skin++;
        survey->faults.farthest = maxf(survey->faults.farthest, foot->distance);
    }
    size_t next = 1;
    while (next < count && vec3_distance(points[next], points[0]) == 0)
        next++;
    if (next < count)
        survey->outward += vec3_dot(vec3_sub(points[next], points[0]), normal) < 0 ? -1 : 1;
}

static void bind_blocks(void *context, PlushChunk chunk)
{
    const Binding *job = context;
    const Coat *coat = job->coat;
    int32_t hint = -1;
    for (size_t slot = chunk.begin * BLOCK; slot < chunk.end * BLOCK; slot++) {
        const HairBlock *block = &coat->blocks[slot / BLOCK];
        RootBlock *roots = &job->roots[slot / BLOCK];
        size_t lane = slot % BLOCK;
        roots->firsts[lane] = coat->rest.starts[coat->hairs[slot]];
        const Vec3 *points = coat->rest.points + roots->firsts[lane];

        SurfaceHit foot = bvh_closest_with(coat->skin->bvh, points[0], INFINITY, hint, NULL);
        hint = roots->triangles[lane] = foot.triangle < 0 ? 0 : foot.triangle; // None, if distances overflow.
        roots->u[lane] = foot.weights.y;
        roots->v[lane] = foot.weights.z;
        block_set(&roots->offsets, lane, vec3_sub(points[0], foot.point));
        for (size_t k = 0; k < block->segment_count; k++)
            block_set(&block->segments[k], lane, vec3_sub(points[k + 1], points[k]));
        if (lane < block->used)
            survey_hair(&job->surveys[chunk.index], points, block->segment_count + 1, &foot,
                        trimesh_cross(&coat->skin->rest, (size_t)hint));
    }
}

// Deals the hairs into blocks, whose segments are left unfilled.
static void lay_out(PlushArena *arena, Coat *coat, HairList order)
{
    LIST(HairBlock) blocks = {0};
    size_t segment_count = 0;
    for (size_t i = 0; i < order.count; i++) {
        size_t segments = strand_point_count(&coat->rest, (size_t)order.items[i]) - 1;
        const HairBlock *last = blocks.count ? &blocks.items[blocks.count - 1] : NULL;
        if (!last || last->used == BLOCK || last->segment_count != segments) {
            LIST_PUSH(arena, &blocks, (HairBlock){.segment_count = segments});
            segment_count += segments;
        }
        blocks.items[blocks.count - 1].used++;
    }

    Vec3Block *segments = PLUSH_NEW_RAW(arena, Vec3Block, segment_count);
    int32_t *hairs = PLUSH_NEW_RAW(arena, int32_t, blocks.count * BLOCK);
    const int32_t *next = order.items;
    for (size_t b = 0; b < blocks.count; b++) {
        HairBlock *block = &blocks.items[b];
        for (size_t lane = 0; lane < BLOCK; lane++)
            hairs[b * BLOCK + lane] = next[min_size(lane, block->used - 1)];
        next += block->used;
        block->segments = segments;
        segments += block->segment_count;
    }
    coat->block_count = blocks.count;
    coat->blocks = blocks.items;
    coat->hairs = hairs;
}

Coat coat_create(PlushArena *arena, const Skin *skin, const Strands *rest)
{
    PlushArena *scratch = plush_arena_create(arena);
    Coat coat = {.skin = skin, .rest = *rest};
    HairList order = strands_order(scratch, rest, true);
    lay_out(arena, &coat, order);

    size_t chunks = plush_chunk_count(coat.block_count, BIND_GRAIN);
    Binding job = {&coat, PLUSH_NEW_RAW(arena, RootBlock, coat.block_count), PLUSH_NEW(scratch, Survey, chunks)};
    plush_parallel(coat.block_count, BIND_GRAIN, bind_blocks, &job);
    coat.roots = job.roots;

    Survey total = {0};
    for (const Survey *part = job.surveys; part < job.surveys + chunks; part++) {
        coat.faults.off_skin += part->faults.off_skin;
        coat.faults.farthest = maxf(coat.faults.farthest, part->faults.farthest);
        coat.faults.one_point += part->faults.one_point;
        coat.faults.zero_length += part->faults.zero_length;
        total.outward += part->outward;
        total.length += part->length;
    }
    coat.side = total.outward < 0 ? -1 : 1;
    coat.mean_length = (float)(total.length / (double)max_size(order.count, 1));
    plush_arena_destroy(scratch);
    return coat;
}

typedef struct {
    const Coat *coat;
    void (*visit)(void *context, Hair hair);
    void *context;
} Visit;

static void visit_blocks(void *context, PlushChunk chunk)
{
    const Visit *job = context;
    for (size_t slot = chunk.begin * BLOCK; slot < chunk.end * BLOCK; slot++)
        if (coat_uses(job->coat, slot))
            job->visit(job->context, coat_hair(job->coat, slot));
}

void coat_each(const Coat *coat, void (*visit)(void *context, Hair hair), void *context)
{
    plush_parallel(coat->block_count, VISIT_GRAIN, visit_blocks, &(Visit){coat, visit, context});
}

void coat_carry(const Coat *coat, const SkinPose *pose, Vec3 *points)
{
    Carrying job = {.coat = coat, .pose = pose, .points = points};
    plush_parallel(coat->block_count, STREAM_GRAIN, SIMD_CALL(carry_blocks), &job);
}

typedef struct {
    const Coat *coat;
    const SkinPose *pose;
    bool per_hair;
    const Vec3 *rest;
    Vec3 *turned;
} Turning;

static void turn_hair(void *context, Hair hair)
{
    const Turning *job = context;
    Mat3 turn = quat_matrix(root_turn(job->pose, hair.root));
    size_t first = job->per_hair ? (size_t)job->coat->hairs[hair.slot] : hair.first;
    for (size_t i = first; i < first + (job->per_hair ? 1 : hair.point_count); i++)
        job->turned[i] = mat3_apply(turn, job->rest[i]);
}

void coat_turn_vectors(const Coat *coat, const SkinPose *pose, bool per_hair, const Vec3 *rest, Vec3 *turned)
{
    coat_each(coat, turn_hair, &(Turning){coat, pose, per_hair, rest, turned});
}
