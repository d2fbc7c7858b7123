// Counting what is wrong with a frame of cloth, fur or skin. All places are about one origin.
#pragma once

#include "geo/adjacency.h"
#include "geo/bvh/bvh.h"

typedef struct {
    size_t count, total; // Elements at fault, and tested.
    float worst;         // How bad the worst is, in the measure's own unit.
    Vec3 place;          // Of the worst.
} Tally;

// Counts one element, which is at fault if `badness` is over `tolerance`.
static inline void tally_add(Tally *tally, float badness, float tolerance, Vec3 place)
{
    tally->total++;
    if (badness > tolerance && (tally->count++ == 0 || badness > tally->worst)) {
        tally->worst = badness;
        tally->place = place;
    }
}

typedef struct {
    TriMesh mesh;
    const Bvh *rest; // Of the same triangles, in any pose.
    const Bvh *tree; // These two are made when they are first needed.
    const Winding *winding;
} Solid;

// Makes its `tree`, if it has none yet.
void solid_pose(PlushArena *arena, Solid *solid);

// Points more than `depth` inside, by metres. Those that have no room just outside the nearest skin either, because
// the body runs into itself there, go to `pinched`, and the rest to `inside`.
void tally_inside(PlushArena *arena, Solid *solid, const Vec3 *points, size_t count, float depth, Tally *inside,
                  Tally *pinched);

// For each part, its triangles that cut any other, by how many they cut.
Tally *tally_crossings(PlushArena *arena, const TriMesh *mesh, const Bvh *tree);

typedef struct {
    Edges edges;
    const float *lengths; // Zero for an edge that is not tested.
} RestLengths;

// From the flat panels in `st`, if they are in metres, or else from the part's own shape. Pinned edges are left out.
RestLengths rest_lengths(PlushArena *arena, const PlushPart *part);
// Edges that are longer or shorter than at rest by more than a share, by that share.
Tally tally_strain(const RestLengths *rest, const Vec3 *points, float tolerance);

enum { POP_FRAMES = 4 };

// A point at four frames running. It pops on the third if its acceleration turns back by more than the skin's
// acceleration and its own speed over the skin explain, both in the world and against the skin. Returns the excess.
float pop_size(const Vec3 point[POP_FRAMES], const Vec3 skin[POP_FRAMES]);
