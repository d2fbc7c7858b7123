// A bounding volume hierarchy over triangles, boxes or points. Any number of threads may query one. Answers do not
// depend on threads or vector level, and ties go to the lower index.
#pragma once

#include "base/list.h"
#include "geo/trimesh.h"

typedef struct Bvh Bvh;

// It copies the geometry, but keeps a pointer to the mesh's `triangles` for refits. An empty one is valid.
Bvh *bvh_of_triangles(PlushArena *arena, const TriMesh *mesh);
// Over anything, such as edges or swept triangles.
Bvh *bvh_of_boxes(PlushArena *arena, const Box *boxes, size_t count);
// For geo/bvh/nearest.h.
Bvh *bvh_of_points(PlushArena *arena, const Vec3 *points, size_t count);

// Refitting moves the same items and keeps their grouping. It is about ten times cheaper than building, and queries
// stay fast as long as neighbours stay neighbours.
void bvh_refit_triangles(Bvh *bvh, const Vec3 *points);
void bvh_refit_boxes(Bvh *bvh, const Box *boxes);
// A refitted copy of a tree of triangles, such as one that `prepare` made. It points into the original.
Bvh *bvh_posed(PlushArena *arena, const Bvh *bvh, const Vec3 *points);

Box bvh_bounds(const Bvh *bvh);
// A tree of triangles keeps them in leaves of a few neighbours, which refitting leaves alone.
size_t bvh_leaf_count(const Bvh *bvh);
// For each triangle, its leaf.
const int32_t *bvh_leaves(const Bvh *bvh);

// Queries on triangles.

// Leaves out the items that `accept` refuses. Wherever one is taken, NULL accepts all.
typedef struct {
    bool (*accept)(const void *context, int32_t item);
    const void *context;
    // May be NULL. False says that `accept` would refuse the whole leaf, which spares bvh_closest_with measuring it.
    bool (*may_accept)(const void *context, size_t leaf);
} BvhFilter;

typedef struct {
    int32_t triangle; // -1 if nothing was found; then `distance` is the limit that was given.
    float distance;   // For a ray, in lengths of its direction.
    Vec3 point;
    Vec3 weights; // Barycentric.
} SurfaceHit;

typedef LIST(SurfaceHit) SurfaceHitList;

// The nearest place within `radius`, which may be INFINITY. A small radius is much faster.
SurfaceHit bvh_closest(const Bvh *bvh, Vec3 point, float radius);
// `hint` is a triangle that is likely to be near, such as the last answer, or -1.
SurfaceHit bvh_closest_with(const Bvh *bvh, Vec3 point, float radius, int32_t hint, const BvhFilter *filter);
// One for each point, on all threads.
SurfaceHit *bvh_closest_each(PlushArena *arena, const Bvh *bvh, const Vec3 *points, size_t count, float radius);
// Appends the nearest place on every triangle within `radius`, in the tree's order.
void bvh_closest_all(PlushArena *arena, const Bvh *bvh, Vec3 point, float radius, SurfaceHitList *hits);

// The first hit, on either side, of from + t * direction for t from 0 to `limit`. For a segment, pass to - from and 1.
// No ray slips between two triangles; one through an edge may hit both.
SurfaceHit bvh_ray(const Bvh *bvh, Vec3 from, Vec3 direction, float limit, const BvhFilter *filter);
// Appends every hit, in the tree's order.
void bvh_ray_all(PlushArena *arena, const Bvh *bvh, Vec3 from, Vec3 direction, float limit, SurfaceHitList *hits);

// The generalised winding number: about 1 inside, 0 outside and 2 where a mesh overlaps itself, passing smoothly from
// one to the next across holes. Compare it with 0.5. Build it again after a refit.
typedef struct Winding Winding;
const Winding *winding_build(PlushArena *arena, const Bvh *bvh);
float winding_at(const Winding *winding, Vec3 point);

// Queries on the items' boxes, for any tree.

// Appends the items whose boxes touch `box`, in the tree's order.
void bvh_overlap(PlushArena *arena, const Bvh *bvh, Box box, IndexList *items);

typedef struct {
    int32_t first, second;
} IndexPair;

typedef LIST(IndexPair) PairList;

// `accept` is called from many threads. Put the exact test here, and only real contacts are ever stored.
typedef struct {
    bool (*accept)(const void *context, int32_t first, int32_t second);
    const void *context;
} PairFilter;

// The pairs of items whose boxes come within `margin` on every axis: each once, with first < second. It runs on all
// threads; the order depends on the tree's grouping alone.
PairList bvh_self_pairs(PlushArena *arena, const Bvh *bvh, float margin, const PairFilter *filter);
