// Takes meshes away from others.
#include "geo/cut/subtract.h"
#include "nodes/fracture/cutting.h"

enum { MOST_TRIANGLES = 200000 };

struct PlushParams {
    bool cap;
};

// The cutters as one closed mesh about `origin`.
static TriMesh join_cutters(PlushArena *arena, const Stock *cutters, size_t count, Vec3d origin)
{
    PlushValue closed = {0};
    for (size_t i = 0; i < count; i++) {
        PlushPart part = trimesh_to_part(arena, &cutters[i].closed, "");
        plush_value_add(arena, &closed, &part);
    }
    return trimesh_of_value(arena, &closed, origin);
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    PlushValue in = cutting_meshes(arena, plush_input(cook, "in"));
    PlushValue others = cutting_meshes(arena, plush_input(cook, "cutters"));
    const Stock *stocks = cutting_stocks(cook, &in, params->cap);
    const Stock *cutters = stocks ? cutting_stocks(cook, &others, params->cap) : NULL;
    if (!cutters)
        return false;
    TriMesh mesh = join_cutters(arena, cutters, others.part_count, value_origin(&in));
    if (mesh.triangle_count > MOST_TRIANGLES)
        return plush_fail(cook, "`cutters` has %zu triangles: the limit is %d", mesh.triangle_count, MOST_TRIANGLES);
    const Winding *winding = winding_build(arena, bvh_of_triangles(arena, &mesh));
    for (size_t i = 0; i < in.part_count; i++) {
        PartList blocks = subtract_blocks(arena, &stocks[i], &mesh, winding);
        cutting_output(cook, &blocks, "block");
    }
    return true;
}

PLUSH_NODE(subtract) = {
    .doc = "Takes closed meshes away from others. What is left comes as closed blocks that fit together, split along "
           "the cutters' planes, so it suits cutters with few faces, such as bricks.",
    .inputs = {{"in", PLUSH_MESH, "What to cut."},
               {"cutters", PLUSH_MESH, "What to take away. They may be concave, overlap, and lie flush with `in`."}},
    .outputs = {{"out", PLUSH_MESH,
                 "A part for each block, named PART/block_N, with PART in `source` and new faces in `inside`."}},
    .params = {CAP_PARAM},
    .cook = cook,
};
