#include "geo/deform/smooth.h"

enum { POINTS_PER_CHUNK = 4096, MOST_WIDTH = 4 };

// Taubin's pass band: shapes with a lower frequency on the mesh are kept.
#define PASS_BAND 0.02F

Adjacency smooth_neighbours(PlushArena *arena, const PlushPart *part, Borders borders)
{
    Adjacency all = part_neighbours(arena, part);
    if (borders == BORDERS_FREE)
        return all;
    const uint8_t *on_border = part_border_points(arena, part);
    Edges edges = borders == BORDERS_SLIDE && part->kind == PLUSH_MESH ? mesh_edges(arena, part) : (Edges){0};
    Edge *open = PLUSH_NEW_RAW(arena, Edge, edges.count);
    size_t open_count = 0;
    for (size_t i = 0; i < edges.count; i++)
        if (edges.items[i].uses == 1)
            open[open_count++] = edges.items[i];
    Adjacency along = edges_neighbours(arena, &(Edges){open_count, open}, part->point_count);

    int32_t *starts = PLUSH_NEW(arena, int32_t, all.count + 1), count = 0;
    int32_t *items = PLUSH_NEW_RAW(arena, int32_t, all.starts[all.count]);
    for (size_t i = 0; i < all.count; starts[++i] = count) {
        const Adjacency *from = on_border[i] ? &along : &all;
        for (int32_t k = from->starts[i]; k < from->starts[i + 1]; k++)
            items[count++] = from->items[k];
    }
    return (Adjacency){all.count, starts, items};
}

typedef struct {
    const Adjacency *neighbours;
    const float *weights;
    size_t width;
    float *from, *to;
    float step;
} Pass;

static inline void smooth_range(const Pass *pass, PlushChunk chunk, size_t width)
{
    const int32_t *starts = pass->neighbours->starts, *items = pass->neighbours->items;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        const float *own = pass->from + i * width;
        float pull[MOST_WIDTH] = {0}, step = pass->step * (pass->weights ? pass->weights[i] : 1);
        for (int32_t k = starts[i]; k < starts[i + 1]; k++)
#pragma GCC unroll 3
            for (size_t c = 0; c < width; c++)
                pull[c] += pass->from[(size_t)items[k] * width + c] - own[c];
        step /= maxf((float)(starts[i + 1] - starts[i]), 1);
        for (size_t c = 0; c < width; c++)
            pass->to[i * width + c] = own[c] + step * pull[c];
    }
}

// The common width is spelt out so that its loops unroll.
static void smooth_chunk(void *context, PlushChunk chunk)
{
    const Pass *pass = context;
    if (pass->width == 3)
        smooth_range(pass, chunk, 3);
    else
        smooth_range(pass, chunk, min_size(pass->width, MOST_WIDTH));
}

static void run_pass(Pass *pass, float step)
{
    pass->step = step;
    plush_parallel(pass->neighbours->count, POINTS_PER_CHUNK, smooth_chunk, pass);
    float *done = pass->to;
    pass->to = pass->from;
    pass->from = done;
}

float *smooth_numbers(PlushArena *arena, const Adjacency *neighbours, const float *numbers, size_t width,
                      Smoothing smoothing)
{
    size_t count = neighbours->count * width;
    Pass pass = {neighbours, smoothing.weights, width, PLUSH_COPY(arena, float, numbers, count),
                 PLUSH_NEW_RAW(arena, float, count)};
    // A longer pair of steps would amplify the finest ripples.
    float step = smoothing.keep_volume ? minf(smoothing.step, 0.65F) : smoothing.step;
    for (int i = 0; i < smoothing.iterations; i++) {
        run_pass(&pass, step);
        if (smoothing.keep_volume)
            run_pass(&pass, step / (PASS_BAND * step - 1));
        plush_poll();
    }
    return pass.from;
}
