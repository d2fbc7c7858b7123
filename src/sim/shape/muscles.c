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

static Vec3 region_stretch(const ShapeFrame *frame, size_t region, float seconds)
{
    const Flesh *flesh = &frame->flesh[region];
    Vec3 stretch = limit(chart_stretch(flesh, seconds, seconds / frame->seconds));
    for (size_t w = 0; w < frame->wave_count; w++) {
        const Wave *wave = &frame->waves[w];
        float passed = (seconds - wave->arrivals[region]) / wave->seconds;
        if (passed > 0 && passed < 1) {
            float swell = smoothstepf(0, 0.5F, minf(passed, 1 - passed));
            stretch = limit(vec3_mul(stretch, amplify(wave->stretch, swell * wave->strengths[region])));
        }
    }
    return limit(keep_volume(stretch, flesh->chart->yielding));
}

static void stretch_regions(void *context, PlushChunk chunk)
{
    const Stretching *job = context;
    const Solver *solver = job->solver;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        Vec3 gain = vec3_sub(region_stretch(solver->frame, i, job->seconds), (Vec3){1, 1, 1});
        Mat3 axes = solver->frame->flesh[i].frame;
        Vec3 x = {axes.x.x, axes.y.x, axes.z.x}, y = {axes.x.y, axes.y.y, axes.z.y}, z = {axes.x.z, axes.y.z, axes.z.z};
        Vec3 gx = vec3_mul(gain, x), gy = vec3_mul(gain, y), gz = vec3_mul(gain, z);
        const float terms[STRETCH_TERMS] = {1 + vec3_dot(gx, x), 1 + vec3_dot(gy, y), 1 + vec3_dot(gz, z),
                                            vec3_dot(gx, y),     vec3_dot(gy, z),     vec3_dot(gz, x)};
        for (int k = 0; k < STRETCH_TERMS; k++)
            solver->blocks[i / BLOCK].stretch[solver->round_end][k][i % BLOCK] = terms[k];
    }
}

void shape_stretch(const Solver *solver, float seconds)
{
    plush_parallel(solver->model->mesh.point_count, GRAIN, stretch_regions, &(Stretching){solver, seconds});
}
