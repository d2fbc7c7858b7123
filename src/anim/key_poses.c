// The best keys are the cheapest path of so many spans, found by dynamic programming. A span whose own error passes
// that of some whole choice cannot be in the best one, and most show it at the first glance.
#include "anim/key_poses.h"

#include "anim/playback.h"
#include "base/list.h"

#include <string.h>

enum { MOST_SPANS = 30000000, GRAIN = 8 };
static const float NO_ERROR = 1e-6F; // Metres: a choice that is as near as this throughout cannot be bettered.

typedef struct {
    Playback playback;
    size_t pose_count, longest; // The most poses that a span may cover.
    size_t key_count, *keys;    // The best choice so far,
    float error;                // and its error.

    // One pass.
    IndexList candidates; // The poses that may be keys.
    size_t window;        // The most candidates that a span may cover.
    float *errors;        // A row for each candidate, of the spans of 1 to `window`.
    size_t *lengths;      // Of the longest in each row that may be in a better choice.
} Search;

// Places are taken from the first root's, so that floats keep them exact far from the origin.
static Playback playback_of(PlushArena *arena, const Clip *clip, Times times, const KeyPoseOptions *options)
{
    size_t joints = clip->skeleton.count, stride = times.count + SIMD_MAX_LANES;
    PlainLocal *locals = PLUSH_NEW_RAW(arena, PlainLocal, times.count * joints);
    float *markers = PLUSH_NEW(arena, float, joints *MARKER_NUMBERS *stride);
    Vec3d origin = clip_local(clip, 0, times.items[0]).shift;
    PlushArena *scratch = plush_arena_create(arena);
    for (size_t i = 0; i < times.count; i++, plush_arena_clear(scratch), plush_poll()) {
        Local *pose = clip_pose(scratch, clip, times.items[i]).locals;
        for (size_t joint = 0; joint < joints; joint++) {
            if (clip->skeleton.parents[joint] < 0)
                pose[joint].shift = vec3d_sub(pose[joint].shift, origin);
            locals[i * joints + joint] =
                (PlainLocal){vec3_from(pose[joint].shift), quat_unit(pose[joint].turn), pose[joint].scale};
        }
        const Transform *worlds = skeleton_worlds(scratch, &clip->skeleton, pose);
        for (size_t joint = 0; joint < joints; joint++)
            for (size_t marker = 0; marker < 3; marker++) {
                Vec3d end = {marker == 1 ? options->reach : 0, marker == 2 ? options->reach : 0, 0};
                Vec3 place = vec3_from(transform_point(&worlds[joint], end));
                for (int axis = 0; axis < 3; axis++)
                    markers[(joint * MARKER_NUMBERS + 3 * marker + (size_t)axis) * stride + i] = vec3_axis(place, axis);
            }
    }
    plush_arena_destroy(scratch);
    return (Playback){joints,      stride,  clip->skeleton.parents, options->joints, locals,
                      times.items, markers, options->reach};
}

static void measure_rows(void *context, PlushChunk chunk)
{
    static const float ROUNDING = 1.0001F;
    const Search *search = context;
    const int32_t *poses = search->candidates.items;
    float *room = PLUSH_NEW_RAW(chunk.scratch, float, playback_room(&search->playback));
    for (size_t from = chunk.begin; from < chunk.end; from++, plush_poll())
        for (size_t to = from + 1; to <= from + search->window && to < search->candidates.count &&
                                   (size_t)(poses[to] - poses[from]) <= search->longest;
             to++) {
            float error = SIMD_CALL(playback_error)(&search->playback, (size_t)poses[from], (size_t)poses[to],
                                                    search->error * ROUNDING, INFINITY, room);
            search->errors[from * search->window + to - from - 1] = error;
            search->lengths[from] = isinf(error) ? search->lengths[from] : to - from;
        }
}

// Takes the best choice among the candidates, unless the one so far is better.
static void improve(PlushArena *parent, Search *search, IndexList candidates, size_t window)
{
    size_t count = candidates.count, key_count = search->key_count;
    if (count < key_count ||
        search->error <= NO_ERROR * NO_ERROR * (float)(search->pose_count * search->playback.joint_count))
        return;
    PlushArena *arena = plush_arena_create(parent);
    search->candidates = candidates;
    search->window = window = min_size(window, min_size(count, search->longest));
    search->errors = PLUSH_NEW_RAW(arena, float, count *window);
    search->lengths = PLUSH_NEW(arena, size_t, count);
    plush_parallel(count, GRAIN, measure_rows, search);

    // For each number of keys left, the cheapest way from each candidate to the last, and its first step.
    double *onward = PLUSH_NEW_RAW(arena, double, count);
    size_t slack = count - key_count + 1; // The places that any one key can have.
    int32_t *steps = PLUSH_NEW(arena, int32_t, key_count * slack);
    for (size_t i = 0; i < count; i++)
        onward[i] = i + 1 == count ? 0 : INFINITY;
    for (size_t key = key_count - 1; key-- > 0; plush_poll()) {
        for (size_t from = key; from < key + slack; from++) {
            double best = INFINITY;
            for (size_t length = 1; length <= search->lengths[from] && from + length <= key + slack; length++) {
                double total = search->errors[from * window + length - 1] + onward[from + length];
                steps[key * slack + from - key] = total < best ? (int32_t)length : steps[key * slack + from - key];
                best = total < best ? total : best;
            }
            onward[from] = best;
        }
    }
    for (size_t key = 0, at = 0; onward[0] < search->error && key + 1 < key_count; key++) {
        at += (size_t)steps[key * slack + at - key];
        search->keys[key + 1] = (size_t)candidates.items[at];
    }
    search->error = minf(search->error, (float)onward[0]);
    plush_arena_destroy(arena);
}

// Every `stride`th pose, the last, and those within `near` of a key.
static IndexList candidates_of(PlushArena *arena, const Search *search, size_t stride, size_t near)
{
    IndexList poses = {0};
    for (size_t i = 0, key = 0; i < search->pose_count; i++) {
        while (search->keys[key] + near < i)
            key++;
        if (i % stride == 0 || i + near >= search->keys[key])
            LIST_PUSH(arena, &poses, (int32_t)i);
    }
    return poses;
}

// Even keys give a first bound, and the best among short spans a tighter one. Where keys lie far apart most spans err
// alike, and few can be ruled out: then some of the poses are searched, and after that those around the keys.
static void choose_best(PlushArena *arena, Search *search, bool exact, bool *chosen)
{
    enum { SHORT_CLIP = 250, NARROW_GAP = 16, COARSE_CANDIDATES = 128 };
    size_t *keys = search->keys = PLUSH_NEW_RAW(arena, size_t, search->key_count), last = search->pose_count - 1;
    float *room = PLUSH_NEW_RAW(arena, float, playback_room(&search->playback));
    for (size_t key = 0; key < search->key_count; key++) {
        keys[key] = key * last / (search->key_count - 1);
        if (key)
            search->error +=
                SIMD_CALL(playback_error)(&search->playback, keys[key - 1], keys[key], INFINITY, INFINITY, room);
    }
    size_t gap = last / (search->key_count - 1);
    if (search->key_count > 2 && (exact || last < SHORT_CLIP || gap <= NARROW_GAP)) {
        IndexList all = candidates_of(arena, search, 1, 0);
        if (8 * gap < search->longest)
            improve(arena, search, all, 2 * gap + 1);
        improve(arena, search, all, all.count);
    } else if (search->key_count > 2) {
        size_t stride = min_size(last / COARSE_CANDIDATES + 1, gap / 4);
        improve(arena, search, candidates_of(arena, search, stride, 0), SIZE_MAX);
        improve(arena, search, candidates_of(arena, search, SIZE_MAX, stride), 4 * stride + 1);
    }
    for (size_t key = 0; key < search->key_count; key++)
        chosen[keys[key]] = true;
}

static void choose_fewest(PlushArena *arena, const Search *search, float tolerance, bool *chosen)
{
    size_t *needed = PLUSH_NEW(arena, size_t, search->pose_count),
           *before = PLUSH_NEW(arena, size_t, search->pose_count);
    float *room = PLUSH_NEW_RAW(arena, float, playback_room(&search->playback)), most = tolerance * tolerance;
    for (size_t to = 1; to < search->pose_count; to++, plush_poll()) {
        before[to] = to - 1;
        for (size_t from = to - min_size(to, search->longest); from + 1 < to; from++)
            if (needed[from] < needed[before[to]] &&
                !isinf(SIMD_CALL(playback_error)(&search->playback, from, to, INFINITY, most, room)))
                before[to] = from;
        needed[to] = needed[before[to]] + 1;
    }
    chosen[0] = true;
    for (size_t key = search->pose_count - 1; key > 0; key = before[key])
        chosen[key] = true;
}

bool *key_poses_choose(PlushArena *arena, const Clip *clip, Times times, const KeyPoseOptions *options,
                       PlushError *error)
{
    bool *chosen = PLUSH_NEW(arena, bool, times.count + 1);
    size_t key_count = options->count ? max_size(options->count, 2) : 0;
    if (times.count <= max_size(key_count, 2))
        return memset(chosen, true, times.count);
    size_t window = min_size(options->longest ? options->longest : SIZE_MAX, times.count - max_size(key_count, 2) + 1);
    if (key_count && (key_count - 1) * window < times.count - 1) {
        plush_error_set(error, "%zu keys at most %zu poses apart cannot span %zu poses", key_count, window,
                        times.count);
        return NULL;
    }
    if (times.count * max_size(window, key_count) > MOST_SPANS) {
        plush_error_set(error,
                        "%zu poses are too many to search: resample or trim the clip, or keep `max_span` and "
                        "`count` under %zu",
                        times.count, MOST_SPANS / times.count);
        return NULL;
    }
    Search search = {playback_of(arena, clip, times, options), times.count, window, key_count};
    if (key_count)
        choose_best(arena, &search, options->exact, chosen);
    else
        choose_fewest(arena, &search, options->tolerance, chosen);
    return chosen;
}
