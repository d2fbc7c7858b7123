// Measuring guides and carrying hairs with them, a hair in each lane.
#include "sim/hair/hair_lanes.h"
#include "sim/hair/kernels.h"

// Where the middle of one of `count` segments falls among the middles of `other_count`.
typedef struct {
    size_t below;
    float beyond; // The share of the way to the next.
} Station;

static Station station_of(size_t segment, size_t count, size_t other_count)
{
    if (count == other_count)
        return (Station){segment, 0};
    float at = clampf(((float)segment + 0.5F) * (float)other_count / (float)count - 0.5F, 0, (float)(other_count - 1));
    size_t below = min_size((size_t)at, other_count - 1);
    return (Station){below, below + 1 < other_count ? at - (float)below : 0};
}

LANES_INLINE Quats quats_lerp(Quats a, Quats b, float t)
{
    return quats_add_scaled(quats_scale(a, floats_all(1 - t)), b, floats_all(t));
}

// The shortest turn between two directions. If they are opposite, it is half a turn about some axis square to both.
LANES_INLINE Quats turns_between(Vec3s from, Vec3s to)
{
    Floats lengths = floats_sqrt(vec3s_dot(from, from) * vec3s_dot(to, to));
    Quats turn = {vec3s_cross(from, to), lengths + vec3s_dot(from, to)};
    Ints opposite = turn.w < 1e-6F * lengths;
    if (lanes_bits(opposite)) {
        Vec3s square = vec3s_select(floats_abs(from.x) > floats_abs(from.z), (Vec3s){-from.y, from.x, {0}},
                                    (Vec3s){{0}, -from.z, from.y});
        turn.axis = vec3s_select(opposite, square, turn.axis);
        turn.w = floats_select(opposite, (Floats){0}, turn.w);
    }
    return turn;
}

// Each segment's rotation is the one before it plus the least that is needed (parallel transport), so a curl that
// swings as a whole gives much the same rotation all along.
static void measure_guides(const Measuring *job, size_t b, size_t lane, Quats *turns)
{
    const HairBlock *block = &job->following->guides->blocks[b];
    const RootBlock *roots = &job->following->guides->roots[b];
    Mat3s skin_turn = roots_posed(job->pose, roots, lane).matrix;
    Vec3s from = gather_points(job->guide_points, roots->firsts + lane, 0);
    Quats turn = {.w = floats_all(1)};
    for (size_t k = 0; k < block->segment_count; k++) {
        Vec3s to = gather_points(job->guide_points, roots->firsts + lane, k + 1);
        Vec3s carried = block_load(&block->segments[k], lane);
        if (k > 0)
            carried = quats_apply(turn, carried);
        Quats more = turns_between(carried, mat3s_unapply(&skin_turn, vec3s_sub(to, from)));
        more.w += 1e-17F; // A segment with no length adds no turn.
        turns[k] = turn = quats_unit(quats_mul(more, turn));
        from = to;
    }
}

void SIMD_NAME(measure_guide_blocks)(void *measuring, PlushChunk chunk)
{
    const Measuring *job = measuring;
    const HairBlock *blocks = job->following->guides->blocks;
    size_t samples = job->following->samples;
    Quats *turns = LANES_NEW(chunk.scratch, Quats, blocks[chunk.end - 1].segment_count); // The last has the most.
    int32_t rows[LANES];
    for (size_t lane = 0; lane < LANES; lane++)
        rows[lane] = (int32_t)(lane * samples);

    for (size_t slot = chunk.begin * BLOCK; slot < chunk.end * BLOCK; slot += LANES) {
        size_t count = blocks[slot / BLOCK].segment_count;
        if (!count)
            continue;
        const int32_t *firsts = job->following->guides->roots[min_size(slot / BLOCK + 2, chunk.end - 1)].firsts;
        for (size_t lane = slot % BLOCK; lane < slot % BLOCK + LANES; lane++)
            __builtin_prefetch(job->guide_points + firsts[lane]);
        measure_guides(job, slot / BLOCK, slot % BLOCK, turns);
        for (size_t sample = 0; sample < samples; sample++) {
            Station at = station_of(sample, samples, count);
            Quats turn = at.beyond > 0 ? quats_lerp(turns[at.below], turns[at.below + 1], at.beyond) : turns[at.below];
            scatter_rows(job->table + following_row(job->following, slot) + sample, sizeof(Quat), rows, turn);
        }
    }
}

// A block goes through the stages below in turn. Each is a short loop of independent steps, which the processor
// overlaps; fused, they would be one long chain of waits.

enum { GROUPS = BLOCK / LANES, FETCH_AHEAD = 2, CACHE_LINE = 64 };

// What later blocks will need from memory. The groom's own order may be any, so the processor cannot guess it; and it
// is asked for a little at a time, since a burst would stall as soon as the queue of misses was full.
typedef struct {
    const int32_t *firsts;
    const char *heads, *tails; // Of the first hair in the output.
} Ahead;

// These are inlined by force: GCC drops a call to a function that only fetches.
LANES_INLINE void fetch(const void *bytes, size_t size)
{
#pragma GCC unroll 8
    for (size_t at = 0; at < size; at += CACHE_LINE)
        __builtin_prefetch((const char *)bytes + at);
}

LANES_INLINE void fetch_hair(const Ahead *ahead, size_t lane)
{
    __builtin_prefetch(ahead->heads + (size_t)ahead->firsts[lane] * sizeof(Vec3), 1);
    __builtin_prefetch(ahead->tails + (size_t)ahead->firsts[lane] * sizeof(Vec3), 1);
}

LANES_INLINE void fetch_hairs(const Ahead *ahead, size_t quarter)
{
#pragma GCC unroll 4
    for (size_t lane = 0; lane < BLOCK / 4; lane++)
        fetch_hair(ahead, quarter * BLOCK / 4 + lane);
}

// Fills `turns` with a pair of samples for each lane, pair after pair.
static void blend_guides(const Carrying *job, size_t b, Quat *turns)
{
    const LinkBlock *links = &job->following->links[b];
    for (size_t sample = 0; sample < job->following->samples; sample += 2) {
        const Quat *table = job->table + sample;
        RowPair *blended = (RowPair *)(turns + sample * BLOCK);
#pragma GCC unroll 4
        for (size_t lane = 0; lane < BLOCK; lane++) {
            RowPair sum = *(const RowPair *)(table + links->rows[0][lane]) * links->weights[0][lane];
#pragma GCC unroll 2
            for (int i = 1; i < GUIDES_PER_HAIR; i++)
                sum += *(const RowPair *)(table + links->rows[i][lane]) * links->weights[i][lane];
            blended[lane] = sum;
        }
    }
}

LANES_INLINE Quats blended_turns(const Quat *turns, size_t sample, size_t lane)
{
    return gather_column(turns + (sample / 2 * BLOCK + lane) * 2 + sample % 2, 2 * sizeof *turns);
}

static void bend_segments(const Carrying *job, const HairBlock *block, const Quat *turns, Vec3Block *bent,
                          const Vec3Block *next)
{
    for (size_t k = 0; k < block->segment_count; k++) {
        Station at = station_of(k, block->segment_count, job->following->samples);
        fetch(next + k, sizeof *next);
#pragma GCC unroll 2
        for (size_t lane = 0; lane < BLOCK; lane += LANES) {
            Quats turn = blended_turns(turns, at.below, lane);
            if (at.beyond > 0)
                turn = quats_lerp(turn, blended_turns(turns, at.below + 1, lane), at.beyond);
            block_store(&bent[k], lane, quats_apply(turn, block_load(&block->segments[k], lane)));
        }
    }
}

static void write_hairs(Vec3 *points, const int32_t *lane_firsts, const RootLanes *root, const Vec3Block *segments,
                        size_t count, size_t lane)
{
    int32_t firsts[LANES];
    memcpy(firsts, lane_firsts, sizeof firsts);
    Vec3s place = root->place;
    if (!count) {
        for (int i = 0; i < LANES; i++)
            points[firsts[i]] = (Vec3){place.x[i], place.y[i], place.z[i]};
        return;
    }
    // Rows of four floats overlap within the hair: the root's ends in a spare one, and the others begin with the z
    // before them.
    scatter_rows(points, sizeof *points, firsts, (Quats){place, place.z});
    for (size_t k = 0; k < count; k++) {
        Vec3s next = vec3s_add(place, mat3s_apply(&root->matrix, block_load(&segments[k], lane)));
        scatter_rows(&points[k].z, sizeof *points, firsts, (Quats){{place.z, next.x, next.y}, next.z});
        place = next;
    }
}

void SIMD_NAME(carry_blocks)(void *carrying, PlushChunk chunk)
{
    const Carrying *job = carrying;
    const Coat *coat = job->coat;
    Quat *turns = PLUSH_NEW_RAW(chunk.scratch, Quat, job->following ? (job->following->samples + 1) * BLOCK : 0);
    Vec3Block *bent = PLUSH_NEW_RAW(chunk.scratch, Vec3Block, coat->blocks[chunk.end - 1].segment_count);
    for (size_t b = chunk.begin; b < chunk.end; b++) {
        const HairBlock *block = &coat->blocks[b];
        size_t soon = min_size(b + FETCH_AHEAD, chunk.end - 1), later = min_size(soon + FETCH_AHEAD, chunk.end - 1);
        Ahead ahead = {coat->roots[soon].firsts, (const char *)job->points,
                       (const char *)&job->points[coat->blocks[soon].segment_count].z};
        fetch_hairs(&ahead, 0);
        fetch(&coat->roots[later], sizeof(RootBlock));
        PosedCorner feet[BLOCK];
        blend_corners(job->pose, &coat->roots[b], 0, BLOCK, feet);
        fetch_hairs(&ahead, 1);
        if (job->following) {
            fetch(&job->following->links[later], sizeof(LinkBlock));
            blend_guides(job, b, turns);
            for (size_t lane = 0; lane < BLOCK; lane += 2)
                fetch(job->table + job->following->links[soon].rows[0][lane], 1);
            bend_segments(job, block, turns, bent, coat->blocks[later].segments);
        }
        fetch_hairs(&ahead, 2);
        RootLanes roots[GROUPS];
        for (size_t group = 0; group < GROUPS; group++)
            roots[group] = roots_on(feet + group * LANES, &coat->roots[b], group * LANES);
        fetch_hairs(&ahead, 3);
        for (size_t group = 0; group < GROUPS; group++)
            write_hairs(job->points, coat->roots[b].firsts + group * LANES, &roots[group],
                        job->following ? bent : block->segments, block->segment_count, group * LANES);
    }
}
