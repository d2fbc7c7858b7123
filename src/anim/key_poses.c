// The best keys are the cheapest path of so many spans, found by dynamic programming. A span whose own error passes
// that of some whole choice cannot be in the best one, and most show it at the first glance.
#include "anim/key_poses.h"

#include "anim/playback.h"

#include <string.h>

enum { MOST_SPANS = 30000000, GRAIN = 8 };
static const float NO_ERROR = 1e-6F; // Metres: a choice that is as near as this throughout cannot be bettered.

typedef struct {
    Playback playback;
    size_t count, window; // Of the poses; the longest span that is tried.
    float bound;
    float *errors;   // Row `from` has the spans of 1 to `window` poses.
    size_t *lengths; // Of the longest in each row that is within the bound.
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
    const Search *search = context;
    float *room = PLUSH_NEW_RAW(chunk.scratch, float, playback_room(&search->playback));
    for (size_t from = chunk.begin; from < chunk.end; from++, plush_poll())
        for (size_t length = 1; length <= search->window && from + length < search->count; length++) {
            float error =
                SIMD_CALL(playback_error)(&search->playback, from, from + length, search->bound, INFINITY, room);
            search->errors[from * search->window + length - 1] = error;
            search->lengths[from] = isinf(error) ? search->lengths[from] : length;
        }
}

// Improves on `keys` if spans within the window can, and returns their error.
static float improve(PlushArena *parent, Search *search, size_t window, size_t *keys, size_t key_count)
{
    PlushArena *arena = plush_arena_create(parent);
    size_t count = search->count;
    search->window = window;
    search->errors = PLUSH_NEW_RAW(arena, float, count *window);
    search->lengths = PLUSH_NEW(arena, size_t, count);
    plush_parallel(count, GRAIN, measure_rows, search);

    // For each number of keys left, the cheapest way from each pose to the last, and its first step.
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
    float least = (float)onward[0];
    for (size_t key = 0; !isinf(least) && key + 1 < key_count; key++)
        keys[key + 1] = keys[key] + (size_t)steps[key * slack + keys[key] - key];
    plush_arena_destroy(arena);
    return minf(least, search->bound);
}

// Even keys give a first bound, and the best among short spans a tighter one.
static void choose_best(PlushArena *arena, Search *search, size_t window, size_t key_count, bool *chosen)
{
    static const float ROUNDING = 1.0001F;
    size_t *keys = PLUSH_NEW_RAW(arena, size_t, key_count), last = search->count - 1;
    float *room = PLUSH_NEW_RAW(arena, float, playback_room(&search->playback)), error = 0;
    for (size_t key = 0; key < key_count; key++) {
        keys[key] = key * last / (key_count - 1);
        if (key)
            error += SIMD_CALL(playback_error)(&search->playback, keys[key - 1], keys[key], INFINITY, INFINITY, room);
    }
    float negligible = NO_ERROR * NO_ERROR * (float)(search->count * search->playback.joint_count);
    const size_t windows[] = {2 * last / (key_count - 1) + 1, window};
    for (size_t pass = windows[0] * 4 > window; pass < 2 && key_count > 2 && error > negligible; pass++) {
        search->bound = error * ROUNDING;
        error = improve(arena, search, windows[pass], keys, key_count);
    }
    for (size_t key = 0; key < key_count; key++)
        chosen[keys[key]] = true;
}

static void choose_fewest(PlushArena *arena, const Search *search, size_t window, float tolerance, bool *chosen)
{
    size_t *needed = PLUSH_NEW(arena, size_t, search->count), *before = PLUSH_NEW(arena, size_t, search->count);
    float *room = PLUSH_NEW_RAW(arena, float, playback_room(&search->playback)), most = tolerance * tolerance;
    for (size_t to = 1; to < search->count; to++, plush_poll()) {
        before[to] = to - 1;
        for (size_t from = to - min_size(to, window); from + 1 < to; from++)
            if (needed[from] < needed[before[to]] &&
                !isinf(SIMD_CALL(playback_error)(&search->playback, from, to, INFINITY, most, room)))
                before[to] = from;
        needed[to] = needed[before[to]] + 1;
    }
    chosen[0] = true;
    for (size_t key = search->count - 1; key > 0; key = before[key])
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
                        "%zu poses are too many to search: resample or trim the clip, or keep `longest` and "
                        "`count` under %zu",
                        times.count, MOST_SPANS / times.count);
        return NULL;
    }
    Search search = {playback_of(arena, clip, times, options), times.count};
    if (key_count)
        choose_best(arena, &search, window, key_count, chosen);
    else
        choose_fewest(arena, &search, window, options->tolerance, chosen);
    return chosen;
}
