#include "geo/deform/morphing.h"

#include "geo/normals.h"
#include "value/part.h"

#include <string.h>

// Memory is what limits a blend, and a core draws on it twice as fast from several places at once as from one. So
// targets are added STREAMS at a time, to a chunk of sums that stays in the second-level cache.
enum { STREAMS = 8, FETCH_AHEAD = 768, CACHE_LINE = 64 }; // The last two are bytes.
enum { CHUNK_BLOCKS = 1024, CHUNK_POINTS = CHUNK_BLOCKS * MORPH_BLOCK, BLOCK_FLOATS = 3 * MORPH_BLOCK };

typedef float Quad __attribute__((vector_size(16), aligned(4)));
enum { BLOCK_QUADS = BLOCK_FLOATS / 4 };

static inline Vec3 face_area(const PlushPart *mesh, const Vec3 *points, size_t face)
{
    const int32_t *corners = mesh->corners + mesh->starts[face], count = mesh->starts[face + 1] - mesh->starts[face];
    Vec3 first = points[corners[0]], sum = {0};
    for (int32_t c = 2; c < count; c++)
        sum = vec3_add(sum, vec3_cross(vec3_sub(points[corners[c - 1]], first), vec3_sub(points[corners[c]], first)));
    return sum;
}

static inline void add_to_corners(const PlushPart *mesh, size_t face, Vec3 area, Vec3 *sums)
{
    for (int32_t c = mesh->starts[face]; c < mesh->starts[face + 1]; c++)
        sums[mesh->corners[c]] = vec3_add(sums[mesh->corners[c]], area);
}

static const PlushAttribute *normals_of(const PlushPart *part)
{
    const PlushAttribute *normals = plush_part_find(part, "N");
    return normals && normals->type == PLUSH_TYPE_NORMAL && normals->domain != PLUSH_ON_PART ? normals : NULL;
}

MorphGauge morph_gauge(PlushArena *arena, const PlushPart *base, float tolerance)
{
    if (base->kind != PLUSH_MESH || !normals_of(base))
        return (MorphGauge){base, tolerance};
    Vec3 *areas = PLUSH_NEW(arena, Vec3, base->point_count);
    Vec3 *face_areas = PLUSH_NEW_RAW(arena, Vec3, base->face_count);
    for (size_t face = 0; face < base->face_count; face++) {
        face_areas[face] = face_area(base, base->points, face);
        add_to_corners(base, face, face_areas[face], areas);
    }
    Vec3 *directions = PLUSH_NEW_RAW(arena, Vec3, base->point_count);
    for (size_t i = 0; i < base->point_count; i++)
        directions[i] = vec3_unit(areas[i]);
    return (MorphGauge){base, tolerance, areas, directions, face_areas};
}

static inline bool touches(const PlushPart *mesh, size_t face, const uint8_t *moved)
{
    for (int32_t c = mesh->starts[face]; c < mesh->starts[face + 1]; c++)
        if (moved[mesh->corners[c]])
            return true;
    return false;
}

static const uint8_t *moved_points(PlushArena *arena, const MorphGauge *gauge, const Vec3 *points)
{
    const Vec3 *base = gauge->base->points;
    size_t count = gauge->base->point_count;
    float least2 = gauge->tolerance * gauge->tolerance;
    uint8_t *moved = PLUSH_NEW_RAW(arena, uint8_t, count);
    for (size_t i = 0; i < count; i++)
        moved[i] = vec3_length2(vec3_sub(points[i], base[i])) > least2;
    return moved;
}

MorphShape morph_plan(PlushArena *arena, PlushArena *scratch, const MorphGauge *gauge, const Vec3 *points, float at)
{
    const PlushPart *base = gauge->base;
    const uint8_t *moved = moved_points(scratch, gauge, points);
    size_t block_count = (base->point_count + MORPH_BLOCK - 1) / MORPH_BLOCK;
    uint8_t *changes = PLUSH_NEW(scratch, uint8_t, block_count);
    for (size_t i = 0; i < base->point_count; i++)
        changes[i / MORPH_BLOCK] |= moved[i];
    bool may_spread = gauge->areas && memchr(changes, 0, block_count); // Normals also turn beside a moved point.
    for (size_t face = 0; may_spread && face < base->face_count; face++)
        if (touches(base, face, moved))
            for (int32_t c = base->starts[face]; c < base->starts[face + 1]; c++)
                changes[base->corners[c] / MORPH_BLOCK] = 1;
    IndexList blocks = {0};
    for (size_t b = 0; b < block_count; b++)
        if (changes[b])
            LIST_PUSH(scratch, &blocks, (int32_t)b);
    return (MorphShape){at, blocks.count, PLUSH_COPY(arena, int32_t, blocks.items, blocks.count),
                        .will_turn = gauge->areas && blocks.count};
}

// Only the faces that touch a moved point are measured again.
static const Vec3 *measure_turns(PlushArena *arena, const MorphGauge *gauge, const Vec3 *points, const uint8_t *moved)
{
    const PlushPart *base = gauge->base;
    Vec3 *turns = PLUSH_NEW(arena, Vec3, base->point_count);
    for (size_t face = 0; face < base->face_count; face++)
        if (touches(base, face, moved))
            add_to_corners(base, face, vec3_sub(face_area(base, points, face), gauge->face_areas[face]), turns);
    for (size_t i = 0; i < base->point_count; i++)
        if (vec3_length2(turns[i]) > 0)
            turns[i] = vec3_sub(vec3_unit(vec3_add(gauge->areas[i], turns[i])), gauge->directions[i]);
    return turns;
}

void morph_measure(PlushArena *scratch, const MorphGauge *gauge, const Vec3 *points, const MorphShape *shape)
{
    size_t count = gauge->base->point_count;
    const Vec3 *base = gauge->base->points;
    const uint8_t *moved = moved_points(scratch, gauge, points);
    Vec3 *moves = PLUSH_NEW_RAW(scratch, Vec3, count);
    for (size_t i = 0; i < count; i++)
        moves[i] = moved[i] ? vec3_sub(points[i], base[i]) : (Vec3){0};
    morph_shape_fill(shape, moves, shape->turns ? measure_turns(scratch, gauge, points, moved) : NULL, count);
}

MorphTarget morph_target_masked(PlushArena *arena, const MorphTarget *target, const float *shares, size_t point_count)
{
    MorphShape *shapes = PLUSH_COPY(arena, MorphShape, target->shapes, target->shape_count);
    PlushArena *scratch = plush_arena_create(arena);
    for (MorphShape *shape = shapes; shape < shapes + target->shape_count; shape++) {
        Vec3 *moves = morph_shape_unpack(scratch, shape, shape->moves, point_count);
        Vec3 *turns = morph_shape_unpack(scratch, shape, shape->turns, point_count);
        for (size_t i = 0; i < point_count; i++) {
            moves[i] = vec3_scale(moves[i], shares[i]);
            turns[i] = vec3_scale(turns[i], shares[i]);
        }
        *shape = morph_shape_pack(arena, shape->at, moves, shape->turns ? turns : NULL, point_count);
    }
    plush_arena_destroy(scratch);
    return (MorphTarget){target->name, 0, target->shape_count, shapes};
}

static const Vec3 *carry(PlushArena *arena, const Vec3 *deltas, size_t count, const Transform *transform, double scale)
{
    Vec3 *carried = PLUSH_NEW_RAW(arena, Vec3, count);
    for (size_t i = 0; i < count; i++)
        carried[i] = vec3_from(vec3d_scale(transform_vector(transform, vec3d_from(deltas[i])), scale));
    return carried;
}

void morphs_transform_targets(PlushArena *arena, Morphs *morphs, const Transform *transform)
{
    Transform for_normals = transform_for_normals(transform);
    double size = cbrt(fabs(transform_determinant(&for_normals))), shrink = size > 0 ? 1 / size : 0;
    morphs->targets.items = PLUSH_COPY(arena, MorphTarget, morphs->targets.items, morphs->targets.count);
    morphs->targets.capacity = morphs->targets.count;
    for (size_t t = 0; t < morphs->targets.count; t++) {
        MorphTarget *target = &morphs->targets.items[t];
        MorphShape *shapes = PLUSH_COPY(arena, MorphShape, target->shapes, target->shape_count);
        for (size_t s = 0; s < target->shape_count; s++) {
            size_t count = shapes[s].block_count * MORPH_BLOCK;
            shapes[s].moves = carry(arena, shapes[s].moves, count, transform, 1);
            shapes[s].turns = shapes[s].turns ? carry(arena, shapes[s].turns, count, &for_normals, shrink) : NULL;
        }
        target->shapes = shapes;
    }
}

typedef struct {
    const MorphShape *shape;
    float share;
} Term;

typedef LIST(Term) Terms;

// Of the base and the shapes in their order, key `key`. The base is NULL.
static const MorphShape *key_shape(const MorphTarget *target, size_t base_key, size_t key)
{
    return key == base_key ? NULL : &target->shapes[key - (key > base_key)];
}

static float key_weight(const MorphShape *shape) { return shape ? shape->at : 0; }

static void add_terms(PlushArena *arena, Terms *terms, const MorphTarget *target, float weight)
{
    size_t base_key = 0, key = 0;
    while (base_key < target->shape_count && target->shapes[base_key].at < 0)
        base_key++;
    while (key + 1 < target->shape_count && key_weight(key_shape(target, base_key, key + 1)) <= weight)
        key++;
    const MorphShape *low = key_shape(target, base_key, key), *high = key_shape(target, base_key, key + 1);
    float share = (weight - key_weight(low)) / (key_weight(high) - key_weight(low));
    if (low && share != 1 && low->block_count)
        LIST_PUSH(arena, terms, (Term){low, 1 - share});
    if (high && share != 0 && high->block_count)
        LIST_PUSH(arena, terms, (Term){high, share});
}

typedef struct {
    Terms terms;
    bool turning;
    const Vec3 *from; // NULL for zero.
    Vec3 *to;
} Sum;

static size_t first_block_from(const MorphShape *shape, size_t block)
{
    size_t low = 0;
    for (size_t high = shape->block_count; low < high;) {
        size_t middle = (low + high) / 2;
        if ((size_t)shape->blocks[middle] < block)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// What is left of one term's deltas within a chunk.
typedef struct {
    const int32_t *block, *end;
    const float *deltas;
    float share;
} Stream;

static Stream stream_of(Term term, bool turning, size_t first_block)
{
    const MorphShape *shape = term.shape;
    const float *deltas = (const float *)(turning ? shape->turns : shape->moves);
    if (!deltas)
        return (Stream){0};
    size_t begin = first_block_from(shape, first_block), end = first_block_from(shape, first_block + CHUNK_BLOCKS);
    return (Stream){shape->blocks + begin, shape->blocks + end, deltas + begin * BLOCK_FLOATS, term.share};
}

// How many blocks, up to `most`, it has with no gap from its next.
static size_t stream_run(const Stream *stream, size_t most)
{
    size_t run = 1;
    most = min_size(most, (size_t)(stream->end - stream->block));
    if ((size_t)(stream->block[most - 1] - stream->block[0]) == most - 1)
        return most;
    while ((size_t)(stream->block[run] - stream->block[0]) == run)
        run++;
    return run;
}

// Adds the next `run` blocks of each stream.
static void add_run(float *sums, Stream *const *streams, size_t count, size_t run)
{
    for (size_t at = 0; at < run * BLOCK_FLOATS; at += BLOCK_FLOATS) {
        Quad block[BLOCK_QUADS];
#pragma GCC unroll 6
        for (size_t i = 0; i < BLOCK_QUADS; i++)
            block[i] = ((const Quad *)(sums + at))[i];
        for (size_t s = 0; s < count; s++) {
            const Quad *deltas = (const Quad *)(streams[s]->deltas + at);
            __builtin_prefetch((const char *)deltas + FETCH_AHEAD);
            __builtin_prefetch((const char *)deltas + FETCH_AHEAD + CACHE_LINE);
#pragma GCC unroll 6
            for (size_t i = 0; i < BLOCK_QUADS; i++)
                block[i] += deltas[i] * streams[s]->share;
        }
#pragma GCC unroll 6
        for (size_t i = 0; i < BLOCK_QUADS; i++)
            ((Quad *)(sums + at))[i] = block[i];
    }
    for (size_t s = 0; s < count; s++) {
        streams[s]->block += run;
        streams[s]->deltas += run * BLOCK_FLOATS;
    }
}

// In runs of blocks that the same streams have. Each point takes its terms in their order.
static void add_streams(float *sums, size_t first_block, Stream *streams, size_t count)
{
    for (size_t done = 0, run; done < CHUNK_BLOCKS; done += run) {
        Stream *present[STREAMS];
        size_t present_count = 0;
        run = CHUNK_BLOCKS - done;
        for (Stream *stream = streams; stream < streams + count; stream++) {
            size_t gap = stream->block < stream->end ? (size_t)*stream->block - first_block - done : run;
            run = gap ? min_size(run, gap) : stream_run(stream, run);
            if (!gap)
                present[present_count++] = stream;
        }
        if (present_count)
            add_run(sums + done * BLOCK_FLOATS, present, present_count, run);
    }
}

static void sum_chunk(void *context, PlushChunk chunk)
{
    const Sum *job = context;
    float sums[CHUNK_BLOCKS * BLOCK_FLOATS] = {0};
    size_t first = chunk.begin / MORPH_BLOCK, size = (chunk.end - chunk.begin) * sizeof(Vec3);
    if (job->from)
        memcpy(sums, job->from + chunk.begin, size);
    for (size_t t = 0; t < job->terms.count;) {
        Stream streams[STREAMS];
        size_t count = 0;
        for (; count < STREAMS && t < job->terms.count; t++) {
            streams[count] = stream_of(job->terms.items[t], job->turning, first);
            count += streams[count].block != streams[count].end;
        }
        add_streams(sums, first, streams, count);
    }
    memcpy(job->to + chunk.begin, sums, size);
}

static void turn_normals(PlushArena *arena, PlushPart *part, PlushAttribute normals, Terms terms)
{
    Vec3 *turned = part_new_raw(arena, part, "N", normals.domain, PLUSH_TYPE_NORMAL, normals.count);
    if (normals.domain == PLUSH_ON_FACE) {
        const Vec3 *fresh = part->kind == PLUSH_MESH ? mesh_normals(arena, part, PLUSH_ON_FACE, 0) : normals.items;
        memcpy(turned, fresh, normals.count * sizeof *turned);
        return;
    }
    Sum job = {terms, true, NULL, PLUSH_NEW_RAW(arena, Vec3, part->point_count)};
    plush_parallel(part->point_count, CHUNK_POINTS, sum_chunk, &job);
    for (size_t i = 0; i < normals.count; i++) {
        Vec3 old = ((const Vec3 *)normals.items)[i];
        Vec3 turn = job.to[normals.domain == PLUSH_ON_CORNER ? (size_t)part->corners[i] : i];
        turned[i] = vec3_length2(turn) > 0 ? vec3_unit(vec3_add(old, turn)) : old;
    }
}

PlushPart morphs_apply(PlushArena *arena, const PlushPart *part, const Morphs *morphs, const float *weights)
{
    PlushPart morphed = *part;
    Terms terms = {0};
    for (size_t t = 0; t < morphs->targets.count; t++)
        add_terms(arena, &terms, &morphs->targets.items[t], weights[t]);
    if (terms.count == 0)
        return morphed;
    Sum job = {terms, false, part->points, plush_part_new_points(arena, &morphed, part->point_count)};
    plush_parallel(part->point_count, CHUNK_POINTS, sum_chunk, &job);
    if (normals_of(part))
        turn_normals(arena, &morphed, *normals_of(part), terms);
    return morphed;
}
