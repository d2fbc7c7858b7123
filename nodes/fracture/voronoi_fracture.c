// Breaks meshes into the Voronoi cells of some points.
#include "geo/cut/voronoi.h"
#include "nodes/fracture/cutting.h"

enum { MOST_POINTS = 2000000 };

struct PlushParams {
    bool own_points, cap;
};

typedef struct {
    PlushArena *arena;
    const Stock *stocks;
    const Vec3 *sites;
    const Bvh *tree;
    PartList *pieces;
} Fracture;

static void break_by_own_points(void *context, PlushChunk chunk)
{
    const Fracture *job = context;
    const Stock *stock = &job->stocks[chunk.index];
    IndexList near = {0};
    LIST(Vec3) own = {0};
    bvh_overlap(chunk.scratch, job->tree, bvh_bounds(stock->bvh), &near);
    for (size_t i = 0; i < near.count; i++)
        if (winding_at(stock->winding, job->sites[near.items[i]]) > 0.5F)
            LIST_PUSH(chunk.scratch, &own, job->sites[near.items[i]]);
    if (!own.count)
        LIST_PUSH(chunk.scratch, &own, box_centre(bvh_bounds(stock->bvh)));
    job->pieces[chunk.index] = *voronoi_pieces(job->arena, stock, 1, own.items, own.count);
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue in = cutting_meshes(arena, plush_input(cook, "in")), *points = plush_input(cook, "points");
    size_t count = value_point_count(points);
    if (count > MOST_POINTS)
        return plush_fail(cook, "`points` has %zu points: the limit is %d", count, MOST_POINTS);
    if (!in.part_count)
        return true;
    Fracture job = {arena, cutting_stocks(cook, &in, params->cap),
                    count ? value_points_about(arena, points, value_origin(&in)) : in.parts[0].points};
    if (!job.stocks)
        return false;
    if (params->own_points) {
        job.tree = bvh_of_points(arena, job.sites, count);
        job.pieces = PLUSH_NEW(arena, PartList, in.part_count);
        plush_parallel(in.part_count, 1, break_by_own_points, &job);
    } else {
        job.pieces = voronoi_pieces(arena, job.stocks, in.part_count, job.sites, max_size(count, 1));
    }
    for (size_t i = 0; i < in.part_count; i++)
        cutting_output(cook, &job.pieces[i], "piece");
    return true;
}

PLUSH_NODE(voronoi_fracture) = {
    .doc = "Breaks closed meshes into the regions nearest to each point. Every island of a region is a closed piece.",
    .inputs = {{"in", PLUSH_MESH, "What to break. It may be concave, hollow or have holes through it."},
               {"points", PLUSH_GEOMETRY, "One for each region. They may coincide, or lie outside."}},
    .outputs = {{"out", PLUSH_MESH,
                 "A part for each piece, named PART/piece_N, with PART in `source` and new faces in `inside`."}},
    .params =
        {
            PLUSH_BOOL(own_points, .doc = "Each part is cut only by the points inside it, and stays whole with none."),
            CAP_PARAM,
        },
    .cook = cook,
};
