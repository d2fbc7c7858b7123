#include "geo/remesh/fuse.h"

#include "geo/adjacency.h"
#include "geo/bvh/nearest.h"
#include "value/select.h"

int32_t *fuse_clusters(PlushArena *arena, const Vec3 *points, size_t count, float distance, const uint8_t *may_join,
                       size_t *cluster_count)
{
    const Bvh *tree = bvh_of_points(arena, points, count);
    int32_t *clusters = sets_create(arena, count);
    IndexList near = {0};
    for (int32_t i = 0; i < (int32_t)count; i++) {
        near.count = 0;
        if (clusters[i] == i && may_join[i])
            nearest_within(arena, tree, points[i], distance, &near);
        for (size_t k = 0; k < near.count; k++)
            if (near.items[k] > i && clusters[near.items[k]] == near.items[k] && may_join[near.items[k]])
                clusters[near.items[k]] = i;
        plush_poll();
    }
    *cluster_count = sets_number(clusters, count);
    return clusters;
}

static void fuse_faces(PlushArena *arena, const PlushPart *part, const int32_t *clusters, PlushPart *fused)
{
    IndexList faces = {0}, kept = {0}, ends = {0};
    for (size_t face = 0; face < part->face_count; face++) {
        int32_t first = part->starts[face], last = part->starts[face + 1] - 1;
        size_t before = kept.count;
        for (int32_t c = first; c <= last; c++)
            if (clusters[part->corners[c]] != clusters[part->corners[c < last ? c + 1 : first]])
                LIST_PUSH(arena, &kept, c);
        bool is_whole = kept.count - before >= (part->kind == PLUSH_TETS ? 4 : 3);
        // Of four corners, opposite ones may have joined too.
        for (size_t k = before; kept.count - before == 4 && k < before + 2; k++)
            is_whole &= clusters[part->corners[kept.items[k]]] != clusters[part->corners[kept.items[k + 2]]];
        if (is_whole) {
            LIST_PUSH(arena, &faces, (int32_t)face);
            LIST_PUSH(arena, &ends, (int32_t)kept.count);
        } else {
            kept.count = before;
        }
    }
    int32_t *starts = plush_part_new_starts(arena, fused, faces.count);
    int32_t *corners = plush_part_new_corners(arena, fused, kept.count);
    for (size_t i = 0; i < faces.count; i++)
        starts[i + 1] = ends.items[i];
    for (size_t i = 0; i < kept.count; i++)
        corners[i] = clusters[part->corners[kept.items[i]]];
    part_gather_attributes(arena, fused, part, PLUSH_ON_FACE, faces.items);
    part_gather_attributes(arena, fused, part, PLUSH_ON_CORNER, kept.items);
}

PlushPart fuse_part(PlushArena *arena, const PlushPart *part, const int32_t *clusters, size_t cluster_count)
{
    PlushPart fused = *part;
    Adjacency members = adjacency_invert(arena, clusters, part->point_count, cluster_count);
    Vec3 *points = plush_part_new_points(arena, &fused, cluster_count);
    float *weights = PLUSH_NEW_RAW(arena, float, part->point_count);
    for (size_t i = 0; i < cluster_count; i++) {
        int32_t first = members.starts[i], count = members.starts[i + 1] - first;
        points[i] = part->points[members.items[first]];
        for (int32_t k = 0; k < count; k++) {
            points[i] = vec3_lerp(points[i], part->points[members.items[first + k]], 1 / (float)(k + 1));
            weights[first + k] = 1 / (float)count;
        }
    }
    part_blend_attributes(arena, &fused, part, PLUSH_ON_POINT, members.starts, members.items, weights);
    if (part->kind != PLUSH_POINTS)
        fuse_faces(arena, part, clusters, &fused);
    return fused;
}
