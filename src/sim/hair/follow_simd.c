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
    Mat3s skin_turn = quats_matrix(root_turns(job->pose, roots, lane));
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
        measure_guides(job, slot / BLOCK, slot % BLOCK, turns);
        for (size_t sample = 0; sample < samples; sample++) {
            Station at = station_of(sample, samples, count);
            Quats turn = at.beyond > 0 ? quats_lerp(turns[at.below], turns[at.below + 1], at.beyond) : turns[at.below];
            scatter_rows(job->table + following_row(job->following, slot) + sample, sizeof(Quat), rows, turn);
        }
    }
}

LANES_INLINE Quats blend_guides(const Quat *table, const LinkBlock *links, size_t lane)
{
    Quats sum =
        quats_scale(gather_rows(table, sizeof *table, links->rows[0] + lane), floats_load(links->weights[0] + lane));
#pragma GCC unroll 2
    for (int i = 1; i < GUIDES_PER_HAIR; i++)
        sum = quats_add_scaled(sum, gather_rows(table, sizeof *table, links->rows[i] + lane),
                               floats_load(links->weights[i] + lane));
    return sum;
}

static void carry_hairs(const Carrying *job, size_t b, size_t lane)
{
    const HairBlock block = job->coat->blocks[b];
    const RootBlock *roots = &job->coat->roots[b];
    const int32_t *firsts = roots->firsts + lane;
    const LinkBlock *links = job->following ? &job->following->links[b] : NULL;
    Vec3 *points = job->points;
    Mat3s skin_turn = quats_matrix(root_turns(job->pose, roots, lane));
    Vec3s place = root_places(job->pose, roots, lane, &skin_turn);
    if (!block.segment_count) {
        for (int i = 0; i < LANES; i++)
            points[firsts[i]] = (Vec3){place.x[i], place.y[i], place.z[i]};
        return;
    }

    // Rows of four floats overlap within the hair: the root's ends in a spare one, and the others begin with the z
    // before them.
    scatter_rows(points, sizeof *points, firsts, (Quats){place, place.z});
    for (size_t k = 0; k < block.segment_count; k++) {
        Vec3s segment = block_load(&block.segments[k], lane);
        if (links) {
            Station at = station_of(k, block.segment_count, job->following->samples);
            Quats turn = blend_guides(job->table + at.below, links, lane);
            if (at.beyond > 0)
                turn = quats_lerp(turn, blend_guides(job->table + at.below + 1, links, lane), at.beyond);
            segment = quats_apply(turn, segment);
        }
        Vec3s next = vec3s_add(place, mat3s_apply(&skin_turn, segment));
        scatter_rows(&points[k].z, sizeof *points, firsts, (Quats){{place.z, next.x, next.y}, next.z});
        place = next;
    }
}

void SIMD_NAME(carry_blocks)(void *carrying, PlushChunk chunk)
{
    const Carrying *job = carrying;
    for (size_t b = chunk.begin; b < chunk.end; b++) {
        for (size_t lane = 0; lane < job->coat->blocks[b].used; lane += LANES) {
            // The groom's own order may be any, so nothing else would fetch the next block's points in time.
            const int32_t *coming = job->coat->roots[min_size(b + 2, chunk.end - 1)].firsts + lane;
            for (int i = 0; i < LANES; i++) {
                __builtin_prefetch(job->points + coming[i], 1);
                __builtin_prefetch(&job->points[(size_t)coming[i] + job->coat->blocks[b].segment_count].z, 1);
            }
            carry_hairs(job, b, lane);
        }
    }
}
