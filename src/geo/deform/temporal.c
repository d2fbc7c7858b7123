#include "geo/deform/temporal.h"

enum {
    MOST_FRAMES = 2 * TEMPORAL_MOST_RADIUS + 1,
    POINTS_PER_CHUNK = 8192,
    LEAST_FOR_LINE = 3,
    LEAST_FOR_PARABOLA = 5
};

typedef struct {
    const Vec3 *const *poses;
    Window window;
    float taps[MOST_FRAMES];
    Vec3 *filtered;
} Job;

// How much each frame counts towards the fitted curve's value at the middle one.
static void fit_taps(Window window, bool is_parabola, float *taps)
{
    int radius = window.before > window.after ? window.before : window.after;
    double weights[TEMPORAL_MOST_RADIUS + 1] = {1}, moments[5] = {0};
    for (int k = 1; k <= radius; k++)
        weights[k] = weights[k - 1] * (radius - k + 1) / (radius + k);
    for (int k = -window.before; k <= window.after; k++)
        for (int power = 0; power < 5; power++)
            moments[power] += weights[k < 0 ? -k : k] * pow(k, power);
    // The first row of the inverse of the normal equations.
    Vec3d row = is_parabola ? vec3d_cross((Vec3d){moments[1], moments[2], moments[3]},
                                          (Vec3d){moments[2], moments[3], moments[4]})
                            : (Vec3d){moments[2], -moments[1], 0};
    row = vec3d_scale(row, 1 / vec3d_dot(row, (Vec3d){moments[0], moments[1], moments[2]}));
    for (int k = -window.before; k <= window.after; k++)
        taps[k + window.before] = (float)(weights[k < 0 ? -k : k] * vec3d_dot(row, (Vec3d){1, k, k * k}));
}

static void convolve(void *context, PlushChunk chunk)
{
    const Job *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        // Summed as offsets, so that a still point stays exactly where it is.
        Vec3 now = job->poses[job->window.before][i], offset = {0};
        for (int k = 0; k <= job->window.before + job->window.after; k++)
            offset = vec3_add_scaled(offset, vec3_sub(job->poses[k][i], now), job->taps[k]);
        job->filtered[i] = vec3_add(now, offset);
    }
}

static void take_medians(void *context, PlushChunk chunk)
{
    const Job *job = context;
    int radius = job->window.before < job->window.after ? job->window.before : job->window.after;
    Vec3 sorted[MOST_FRAMES] = {{0}};
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        // An insertion sort of all three coordinates at once.
        for (int k = 0; k <= 2 * radius; k++) {
            Vec3 next = job->poses[job->window.before - radius + k][i];
            for (int place = 0; place < k; place++) {
                Vec3 lower = vec3_min(sorted[place], next);
                next = vec3_max(sorted[place], next);
                sorted[place] = lower;
            }
            sorted[k] = next;
        }
        job->filtered[i] = sorted[radius];
    }
}

Vec3 *temporal_filter(PlushArena *arena, const Vec3 *const *poses, size_t count, Window window, Filter filter)
{
    Job job = {poses, window, .filtered = PLUSH_NEW_RAW(arena, Vec3, count)};
    int frames = window.before + window.after + 1;
    if (frames >= LEAST_FOR_LINE)
        fit_taps(window, filter == FILTER_FIT && frames >= LEAST_FOR_PARABOLA, job.taps);
    plush_parallel(count, POINTS_PER_CHUNK, filter == FILTER_MEDIAN ? take_medians : convolve, &job);
    return job.filtered;
}
