// How far each region wants to stretch: its chart, and the waves that are passing it.
#include "sim/shape/solver.h"

static const float SHORTEST = 0.1F, LONGEST = 10;
enum { GRAIN = 512 };

typedef struct {
    const Solver *solver;
    float seconds;
} Stretching;

static inline Vec3 amplify(Vec3 stretch, float amplitude) { return vec3_lerp((Vec3){1, 1, 1}, stretch, amplitude); }

static Vec3 chart_stretch(const Flesh *flesh, float seconds, float frame_share)
{
    const Chart *chart = flesh->chart;
    double cycle = chart->cycle + (seconds - flesh->delay) * chart->cycles_per_second;
    float at = clampf((float)(cycle - floor(cycle)), 0, 1) * CHART_SAMPLES;
    size_t sample = min_size((size_t)at, CHART_SAMPLES - 1);
    return amplify(vec3_lerp(chart->samples[sample], chart->samples[sample + 1], at - (float)sample),
                   flesh->amplitude * lerpf(chart->gain.x, chart->gain.y, frame_share));
}

static inline Vec3 limit(Vec3 stretch)
{
    return vec3_min(vec3_max(stretch, (Vec3){SHORTEST, SHORTEST, SHORTEST}), (Vec3){LONGEST, LONGEST, LONGEST});
}

static Vec3 keep_volume(Vec3 stretch, Vec3 yielding)
{
    float count = yielding.x + yielding.y + yielding.z, excess = 1 / (stretch.x * stretch.y * stretch.z);
    float factor = count == 3 ? cbrtf(excess) : count == 2 ? sqrtf(excess) : excess;
    return vec3_mul(stretch, vec3_add_scaled((Vec3){1, 1, 1}, yielding, factor - 1));
}

static Vec3 wave_stretch(const Wave *wave, size_t region, float seconds)
{
    float passed = (seconds - wave->arrivals[region]) / wave->seconds;
    return amplify(wave->stretch, smoothstepf(0, 0.5F, minf(passed, 1 - passed)) * wave->strengths[region]);
}

static void store_stretch(const Solver *solver, size_t region, Vec3 stretch)
{
    const Mat3 *axes = &solver->frame->flesh[region].frame;
    // With square axes, the third direction's share is what the other two leave.
    Wide x = wide_of(axes->x, 0), y = wide_of(axes->y, 0);
    Wide along = x * (stretch.x - stretch.z), across = y * (stretch.y - stretch.z);
    Wide diagonal = along * x + across * y + stretch.z, rest = along * wide_rolled(x) + across * wide_rolled(y);
    float(*terms)[BLOCK] = solver->blocks[region / BLOCK].stretch[solver->round_end];
    for (int k = 0; k < 3; k++) {
        terms[k][region % BLOCK] = diagonal[k];
        terms[3 + k][region % BLOCK] = rest[k];
    }
}

// In stages, each a short loop, so that the processor works on several regions at once.
static void stretch_regions(void *context, PlushChunk chunk)
{
    const Stretching *job = context;
    const ShapeFrame *frame = job->solver->frame;
    const Flesh *flesh = frame->flesh + chunk.begin;
    size_t count = chunk.end - chunk.begin;
    Vec3 stretches[GRAIN];
    float share = job->seconds / frame->seconds;
    for (size_t i = 0; i < count; i++)
        stretches[i] = limit(chart_stretch(&flesh[i], job->seconds, share));
    for (size_t w = 0; w < frame->wave_count; w++)
        for (size_t i = 0; i < count; i++)
            stretches[i] = limit(vec3_mul(stretches[i], wave_stretch(&frame->waves[w], chunk.begin + i, job->seconds)));
    for (size_t i = 0; i < count; i++)
        stretches[i] = limit(keep_volume(stretches[i], flesh[i].chart->yielding));
    for (size_t i = 0; i < count; i++)
        store_stretch(job->solver, chunk.begin + i, stretches[i]);
}

void shape_stretch(const Solver *solver, float seconds)
{
    plush_parallel(solver->model->mesh.point_count, GRAIN, stretch_regions, &(Stretching){solver, seconds});
}
