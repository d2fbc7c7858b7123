// What the files of the shape solver share. A frame is cut into rounds, and a round into substeps. Stretches, normals
// and contacts are found once a round.
#pragma once

#include "base/simd.h"
#include "geo/bvh/bvh.h"
#include "sim/shape/shape.h"

// A vector and one more number, for arithmetic on all four at once.
typedef float Wide __attribute__((vector_size(16)));

static inline Wide wide_of(Vec3 a, float last) { return (Wide){a.x, a.y, a.z, last}; }
static inline Wide wide_rolled(Wide a) { return __builtin_shufflevector(a, a, 1, 2, 0, 3); } // y, z, x.
static inline Vec3 wide_vector(Wide a) { return (Vec3){a[0], a[1], a[2]}; }

// Both halves of shape matching are plain sums over a ring (Rivers and James 2007), whose large terms then cancel:
// hence doubles.
typedef double Row __attribute__((vector_size(32), aligned(16)));
typedef struct {
    Row x, y, z;
} Affine;

struct ShapeModel {
    TetMesh mesh;
    Adjacency neighbours;
    Adjacency bodies; // The points of each.
    const int32_t *body_of;
    const float *masses; // Against the mean.
    float mean_volume;   // Of a point.
    const float *edges;  // For each point, the mean length of its edges.
    const Wide *rest;    // Each point, and its weight in a region: its mass, shared among the regions that it is in.
    const Row *weighted; // Each point and 1, times that weight.
    const Row *centres;  // Of each region at rest, and one over its weight.
    const float *scales; // For each region, one over its second moment.
    TriMesh surface;
    const Bvh *surface_tree;
    IndexList outer; // The surface's points.
};

enum { BLOCK = SIMD_MAX_LANES, STRETCH_TERMS = 6 };

// A block of regions, laid out for vector instructions.
typedef struct {
    float turn[4][BLOCK];
    float stretch[2][STRETCH_TERMS][BLOCK]; // xx, yy, zz, xy, yz and zx, at the two ends of the round.
    float pull[BLOCK];                      // The share of the way to its goals that a substep goes.
} RegionBlock;

// Keeps a point on one side of a place on a triangle, of a body or a collider.
typedef struct {
    int32_t point;
    int32_t corners[3]; // The first is -1 on a collider.
    Vec3 weights, normal;
    Vec3 place, velocity; // On a collider, at the round's start.
    float gap;            // The least to keep.
} Contact;

typedef struct {
    TriMesh mesh; // As it is at the round's start.
    Vec3 *points, *velocities;
    Bvh *tree;
    const Winding *winding; // NULL for a sheet.
    float speed;            // Of its fastest point.
    float outward;          // 1 or -1 as a closed one faces, and 0 for a sheet.
} Obstacle;

typedef struct {
    const Grip *grip;
    IndexList points;
    Vec3 from; // Their centre at the frame's start.
} Hand;

typedef struct {
    const ShapeModel *model;
    const ShapeFrame *frame;
    ShapeState state;
    float step;          // Seconds.
    float elapsed;       // Seconds from the frame's start to the end of this substep.
    float round_seconds; // Its length.
    float round_share;   // How far through the round this substep ends.
    int round_end;       // Which of a block's two stretches is that of the round's end.
    RegionBlock *blocks;
    Affine *goals; // For each region: columns, each with one number of the shift, from a rest place to where it
                   // belongs; times the pull.
    double *pulls; // For each point, the sum of its regions' pulls.
    Wide *points, *velocities; // The state's own are brought up to date after each round.
    Vec3 *areas;               // For each point, its share of the surface's area, facing out.
    Wide *lost_spins; // For each point, the angular momentum a unit of mass that stepping has lost in this round.
    bool has_drag;
    IndexList pinned;
    IndexList held; // The points that a pin, a hand or a contact may move in this round.
    bool *is_held;
    bool coasts_next; // Whether another substep follows in this round.
    LIST(Hand) hands;
    Bvh *surface_tree; // NULL if no body can meet one.
    float *clearances; // For each point, how far off any body is known to be.
    Obstacle *obstacles;
    LIST(Contact) contacts;
} Solver;

// Moves a point, as a force would have within this substep.
static inline void solver_move(const Solver *solver, size_t point, Vec3 by)
{
    solver->points[point] += wide_of(by, 0);
    solver->velocities[point] += wide_of(by, 0) * (1 / solver->step);
}

// The part of a slip along a surface that friction takes back, where the surface pushed by `depth`.
static inline Vec3 friction_hold(Vec3 slip, Vec3 normal, float depth, float friction)
{
    slip = vec3_add_scaled(slip, normal, -vec3_dot(slip, normal));
    float length = vec3_length(slip), most = friction * depth;
    return vec3_scale(slip, length > most ? -most / length : -1);
}

// Edges that an overlap may shrink by in a substep, so that what starts buried comes out gently.
#define SHAPE_ESCAPE 0.02F

// Each takes a chunk of blocks. In turn they fill `goals`, and move the points.
SIMD_DECLARE(void, shape_match_blocks, (void *solver, PlushChunk chunk));
SIMD_DECLARE(void, shape_pull_blocks, (void *solver, PlushChunk chunk));

// Sets the stretches at `round_end` to those of so many seconds into the frame.
void shape_stretch(const Solver *solver, float seconds);

void shape_contacts_begin(PlushArena *arena, Solver *solver);
// For the round that begins now.
void shape_contacts_find(PlushArena *arena, Solver *solver);
void shape_contacts_resolve(const Solver *solver);
