// Makes a mesh to simulate from a garment that was only modelled to be rendered.
#include "base/list.h"
#include "geo/remesh/fuse.h"
#include "geo/remesh/wall.h"
#include "plush/node.h"
#include "value/select.h"

#include <string.h>

static const float SAME_PLACE = 1e-5F; // Of the part's diagonal.

// Exporters split points along the seams of textures.
static PlushPart sewn(PlushArena *arena, const PlushPart *part)
{
    float distance = SAME_PLACE * vec3_length(box_size(box_of_points(part->points, part->point_count)));
    uint8_t *all = memset(PLUSH_NEW_RAW(arena, uint8_t, part->point_count), 1, part->point_count);
    size_t count;
    const int32_t *clusters = fuse_clusters(arena, part->points, part->point_count, distance, all, &count);
    return count < part->point_count ? fuse_part(arena, part, clusters, count) : *part;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in");
    for (size_t p = 0; p < in->part_count; p++) {
        if (!in->parts[p].face_count)
            continue;
        PlushPart part = sewn(arena, &in->parts[p]);
        TriMesh mesh = trimesh_of_part(arena, &part);
        const uint8_t *outer = wall_outer(arena, &mesh);
        IndexList faces = {0};
        for (size_t t = 0; t < mesh.triangle_count; t++)
            if (outer[t] && (!faces.count || faces.items[faces.count - 1] != mesh.faces[t]))
                LIST_PUSH(arena, &faces, mesh.faces[t]);
        PlushPart wall = part_take_faces(arena, &part, faces.items, faces.count);
        plush_value_add(arena, plush_output(cook, "out"), &wall);
    }
    return true;
}

PLUSH_NODE(outer_wall) = {
    .doc = "Makes thin garments to simulate from ones that were modelled to be rendered. It welds split seams, and "
           "drops the inner wall, the rims and small pieces such as buttons.",
    .inputs = {{"in", PLUSH_MESH, "Garments at rest, with or without thickness, facing outwards."}},
    .outputs = {{"out", PLUSH_MESH, "One sheet for each part, with its name and attributes."}},
    .cook = cook,
};
