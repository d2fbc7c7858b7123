// Joining points that lie together.
#pragma once

#include "geo/trimesh.h"

// For each point, the number of its cluster. In order, each free point takes all free points within `distance`, so a
// dense row does not collapse into one. A point that is not flagged in `may_join` stays alone.
int32_t *fuse_clusters(PlushArena *arena, const Vec3 *points, size_t count, float distance, const uint8_t *may_join,
                       size_t *cluster_count);
// A mesh, points or tets with each cluster as one point, at its mean. Faces and tets that collapse are dropped.
PlushPart fuse_part(PlushArena *arena, const PlushPart *part, const int32_t *clusters, size_t cluster_count);
