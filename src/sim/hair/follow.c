#include "sim/hair/follow.h"

#include "base/list.h"
#include "geo/bvh/nearest.h"
#include "sim/hair/kernels.h"

enum {
    RANKED = GUIDES_PER_HAIR + 1, // A guide's weight fades to zero as the runner-up catches it, so there are no seams.
    KNOWN = 6,                    // Guides that each point of the skin knows of.
    LINK_GRAIN = 64,              // Blocks.
};

// A path along edges is seldom longer than the shortest over the surface by more than the inverse of this.
static const float PATH_SLACK = 0.7F;

typedef struct {
    size_t count;
    Neighbour items[KNOWN]; // Nearest first.
} Ranking;

// Keeps the `limit` nearest, each once. True if the ranking changed.
static bool ranking_offer(Ranking *ranking, size_t limit, Neighbour offer)
{
    if (ranking->count == limit && offer.distance >= ranking->items[limit - 1].distance)
        return false;
    size_t at = 0;
    while (at < ranking->count && ranking->items[at].index != offer.index)
        at++;
    if (at < ranking->count && offer.distance >= ranking->items[at].distance)
        return false;
    if (at == limit)
        at--;
    else if (at == ranking->count)
        ranking->count++;
    for (; at > 0 && ranking->items[at - 1].distance > offer.distance; at--)
        ranking->items[at] = ranking->items[at - 1];
    ranking->items[at] = offer;
    return true;
}

// The guides that have a length.
typedef struct {
    size_t count;
    Vec3 *places, *ways;
    Triangle *corners;
    size_t *slots;
    const Bvh *tree;
} GuideRoots;

static Vec3 rest_place(const Coat *coat, Root root)
{
    return trimesh_blend(&coat->skin->rest, coat->skin->rest.points, (size_t)root.triangle, root_weights(root));
}

// From root to tip.
static Vec3 rest_way(const Coat *coat, size_t slot)
{
    const HairBlock *block = &coat->blocks[slot / BLOCK];
    Vec3 span = {0};
    for (size_t k = 0; k < block->segment_count; k++)
        span = vec3_add(span, block_get(&block->segments[k], slot % BLOCK));
    return vec3_unit(span);
}

static GuideRoots find_guide_roots(PlushArena *arena, const Coat *guides)
{
    size_t most = guides->rest.count;
    GuideRoots roots = {0,
                        PLUSH_NEW_RAW(arena, Vec3, most),
                        PLUSH_NEW_RAW(arena, Vec3, most),
                        PLUSH_NEW_RAW(arena, Triangle, most),
                        PLUSH_NEW_RAW(arena, size_t, most),
                        NULL};
    for (size_t slot = 0; slot < coat_slot_count(guides); slot++) {
        if (!coat_uses(guides, slot) || strand_length(&guides->rest, (size_t)guides->hairs[slot]) == 0)
            continue;
        Root root = coat_hair(guides, slot).root;
        roots.ways[roots.count] = rest_way(guides, slot);
        roots.places[roots.count] = rest_place(guides, root);
        roots.corners[roots.count] = guides->skin->rest.triangles[root.triangle];
        roots.slots[roots.count++] = slot;
    }
    roots.tree = bvh_of_points(arena, roots.places, roots.count);
    return roots;
}

static bool pass_on(const Ranking *from, Ranking *to, float step)
{
    bool changed = false;
    for (size_t i = 0; i < from->count; i++)
        changed |= ranking_offer(to, KNOWN, (Neighbour){from->items[i].index, from->items[i].distance + step});
    return changed;
}

// For each point of the skin, the guides that are nearest along its edges: label correcting from all guides at once.
static const Ranking *spread_guides(PlushArena *arena, const Skin *skin, const GuideRoots *roots)
{
    const Vec3 *points = skin->rest.points;
    size_t count = skin->rest.point_count;
    Ranking *known = PLUSH_NEW(arena, Ranking, count);
    for (size_t guide = 0; guide < roots->count; guide++)
        for (const int32_t *at = roots->corners[guide].at; at < roots->corners[guide].at + 3; at++)
            ranking_offer(&known[*at], KNOWN,
                          (Neighbour){(int32_t)guide, vec3_distance(roots->places[guide], points[*at])});

    int32_t *queue = PLUSH_NEW_RAW(arena, int32_t, count);
    bool *queued = PLUSH_NEW_RAW(arena, bool, count);
    for (size_t point = 0; point < count; point++) {
        queue[point] = (int32_t)point;
        queued[point] = true;
    }
    for (size_t head = 0, tail = count; head < tail; head++) {
        int32_t point = queue[head % count];
        queued[point] = false;
        for (int32_t i = skin->neighbours.starts[point]; i < skin->neighbours.starts[point + 1]; i++) {
            int32_t next = skin->neighbours.items[i];
            if (pass_on(&known[point], &known[next], vec3_distance(points[point], points[next])) && !queued[next]) {
                queue[tail++ % count] = next;
                queued[next] = true;
            }
        }
        if (head % count == 0)
            plush_poll();
    }
    return known;
}

typedef struct {
    const Following *following;
    GuideRoots roots;
    const Ranking *known;
    LinkBlock *links;
    size_t *unguided; // For each chunk.
} Linking;

typedef struct {
    const Triangle *corners; // Of each guide's triangle.
    Triangle own;
} Touching;

static bool touches(const void *context, int32_t guide)
{
    const Touching *test = context;
    const int32_t *at = test->corners[guide].at;
    bool shared = false;
    for (int corner = 0; corner < 3; corner++)
        shared |= (at[0] == test->own.at[corner]) | (at[1] == test->own.at[corner]) | (at[2] == test->own.at[corner]);
    return shared;
}

// Guides that are sparser than the mesh are known to the triangle's corners. Denser ones are searched for, among
// those on the triangles that it touches.
static Ranking nearest_guides(const Linking *job, Root root)
{
    const TriMesh *mesh = &job->following->hairs->skin->rest;
    Touching touching = {job->roots.corners, mesh->triangles[root.triangle]};
    Vec3 place = rest_place(job->following->hairs, root);
    Ranking best = {0};
    for (const int32_t *at = touching.own.at; at < touching.own.at + 3; at++) {
        const Ranking *known = &job->known[*at];
        float to_corner = vec3_distance(place, mesh->points[*at]);
        for (const Neighbour *guide = known->items; guide < known->items + known->count; guide++) {
            float straight = vec3_distance(place, job->roots.places[guide->index]);
            ranking_offer(&best, RANKED,
                          (Neighbour){guide->index, maxf(straight, PATH_SLACK * guide->distance - to_corner)});
        }
    }
    if (best.count < RANKED) // This piece of skin has no more.
        return best;
    Neighbour found[RANKED];
    size_t count = nearest_points(job->roots.tree, place, best.items[RANKED - 1].distance,
                                  &(BvhFilter){touches, &touching}, RANKED, found);
    for (size_t i = 0; i < count; i++)
        ranking_offer(&best, RANKED, found[i]);
    return best;
}

// Nearly zero for a guide that is combed the other way, across a parting.
static float likeness(Vec3 way, Vec3 guide_way)
{
    float alike = (1 + vec3_dot(way, guide_way)) / 2;
    return alike * alike * alike * alike + 1e-3F;
}

// Shepard's weights, with the reach set by the runner-up.
static void link_hair(const Linking *job, const Ranking *best, size_t slot)
{
    LinkBlock *links = &job->links[slot / BLOCK];
    size_t lane = slot % BLOCK;
    Vec3 way = rest_way(job->following->hairs, slot);
    const float tiny = 1e-9F, past_ties = 1.001F;
    float cut = best->count == RANKED ? 1 / (past_ties * (best->items[RANKED - 1].distance + tiny)) : 0;
    float weights[GUIDES_PER_HAIR] = {1}, total = best->count ? 0 : 1;
    for (size_t i = 0; i < GUIDES_PER_HAIR; i++) {
        links->rows[i][lane] = 0;
        if (i < best->count) {
            links->rows[i][lane] = (int32_t)following_row(job->following, job->roots.slots[best->items[i].index]);
            weights[i] =
                (1 / (best->items[i].distance + tiny) - cut) * likeness(way, job->roots.ways[best->items[i].index]);
            total += weights[i];
        }
    }
    for (size_t i = 0; i < GUIDES_PER_HAIR; i++)
        links->weights[i][lane] = weights[i] / total;
}

static void link_blocks(void *context, PlushChunk chunk)
{
    const Linking *job = context;
    const Coat *hairs = job->following->hairs;
    for (size_t slot = chunk.begin * BLOCK; slot < chunk.end * BLOCK; slot++) {
        Ranking best = nearest_guides(job, coat_hair(hairs, slot).root);
        link_hair(job, &best, slot);
        job->unguided[chunk.index] += !best.count && coat_uses(hairs, slot);
    }
}

// The guides' mean number of segments, rounded up, unless the table's rows could not then be numbered.
static size_t choose_samples(const Coat *guides)
{
    size_t segments = 0;
    for (size_t block = 0; block < guides->block_count; block++)
        segments += guides->blocks[block].segment_count;
    size_t mean = segments ? (segments - 1) / guides->block_count + 1 : 1;
    return max_size(min_size(mean, INT32_MAX / (coat_slot_count(guides) + 1)), 1);
}

Following following_create(PlushArena *arena, const Coat *hairs, const Coat *guides)
{
    PlushArena *scratch = plush_arena_create(arena);
    size_t chunks = plush_chunk_count(hairs->block_count, LINK_GRAIN);
    LinkBlock *links = PLUSH_NEW_RAW(arena, LinkBlock, hairs->block_count);
    Following following = {hairs, guides, choose_samples(guides), links, 0};
    Linking job = {&following, find_guide_roots(scratch, guides), NULL, links, PLUSH_NEW(scratch, size_t, chunks)};
    job.known = spread_guides(scratch, hairs->skin, &job.roots);
    plush_parallel(hairs->block_count, LINK_GRAIN, link_blocks, &job);
    for (size_t chunk = 0; chunk < chunks; chunk++)
        following.unguided += job.unguided[chunk];
    plush_arena_destroy(scratch);
    return following;
}

void following_pose(PlushArena *arena, const Following *following, const SkinPose *pose, const Vec3 *guide_points,
                    Vec3 *points)
{
    PlushArena *scratch = plush_arena_create(arena);
    size_t rows = following_row(following, coat_slot_count(following->guides));
    Quat *table = PLUSH_NEW_RAW(scratch, Quat, rows + 1); // Rows are read in pairs.
    for (size_t row = 0; row < following->samples; row++)
        table[row] = QUAT_IDENTITY;
    Measuring measuring = {following, pose, guide_points, table};
    plush_parallel(following->guides->block_count, STREAM_GRAIN, SIMD_CALL(measure_guide_blocks), &measuring);
    Carrying carrying = {following->hairs, pose, points, following, table};
    plush_parallel(following->hairs->block_count, STREAM_GRAIN, SIMD_CALL(carry_blocks), &carrying);
    plush_arena_destroy(scratch);
}
