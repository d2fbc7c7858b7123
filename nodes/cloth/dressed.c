// The garments as they are seen, when only some have a render mesh.
#include "geo/bvh/bvh.h"
#include "nodes/geometry/edit.h"

enum { MOST_SAMPLES = 2000 };
static const double LEAST_COVER = 0.5; // Of a garment's area. Buttons and a pocket do not stand for it.

// For each garment, the area of render faces that lie nearer to it than to any other.
static const double *areas_carried(PlushArena *arena, const TriMesh *garments, const TriMesh *render)
{
    double *areas = PLUSH_NEW(arena, double, garments->part_count);
    const Bvh *bvh = bvh_of_triangles(arena, garments);
    size_t runs = min_size(render->triangle_count, MOST_SAMPLES);
    for (size_t run = 0; run < runs; run++) {
        size_t first = run * render->triangle_count / runs, end = (run + 1) * render->triangle_count / runs;
        TriMesh faces = {render->point_count, end - first, render->points, render->triangles + first};
        SurfaceHit hit = bvh_closest(bvh, render->points[faces.triangles->at[0]], INFINITY);
        if (hit.triangle >= 0)
            areas[trimesh_part_of(garments, hit.triangle)] += trimesh_area(&faces);
    }
    return areas;
}

// For each garment, whether it has no render mesh.
static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *solved = plush_input(cook, "solved_rest");
    TriMesh garments = trimesh_of_value(arena, solved, value_origin(solved));
    TriMesh render = trimesh_of_value(arena, plush_input(cook, "rest"), garments.origin);
    const double *areas = areas_carried(arena, &garments, &render);
    bool *is_plain = PLUSH_NEW(arena, bool, solved->part_count + 1);
    for (size_t p = 0; p < solved->part_count; p++) {
        TriMesh garment = trimesh_of_part(arena, &solved->parts[p]);
        is_plain[p] = areas[p] < LEAST_COVER * trimesh_area(&garment);
    }
    return is_plain;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in"), *solved = plush_input(cook, "solved");
    const bool *is_plain = plush_prepared(cook);
    if (!is_plain)
        return false;
    size_t garment_count = plush_input(cook, "solved_rest")->part_count;
    if (solved->part_count != garment_count)
        return plush_fail(cook, "`solved` has %zu parts, but `solved_rest` has %zu", solved->part_count, garment_count);
    for (size_t p = 0; p < in->part_count; p++)
        plush_value_add(arena, plush_output(cook, "out"), &in->parts[p]);
    for (size_t p = 0; p < garment_count; p++)
        if (is_plain[p])
            plush_value_add(arena, plush_output(cook, "out"), &solved->parts[p]);
    return true;
}

PLUSH_NODE(dressed) = {
    .doc = "Gives the garments as they are seen: the render meshes, and each simulated garment that has none. It goes "
           "by where they lie at rest, not by their names.",
    .inputs =
        {
            {"in", PLUSH_GEOMETRY, "The render meshes.", .optional = true},
            {"solved", PLUSH_MESH, "The simulated garments.", .optional = true},
            {"rest", PLUSH_GEOMETRY, "`in`, at rest.", .optional = true, .at_start = true, .like = "in"},
            {"solved_rest", PLUSH_MESH, "`solved`, in that pose.", .optional = true, .at_start = true,
             .like = "solved"},
        },
    .outputs = {{"out", PLUSH_GEOMETRY, "The parts of `in`, then those garments.", .like = "in"}},
    .prepare = prepare,
    .cook = cook,
};
