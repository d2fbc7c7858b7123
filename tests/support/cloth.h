// A cloth solve on plain arrays, in test_arena().
#pragma once

#include "sim/cloth/cloth.h"

#define TEST_GRAVITY 9.81F
#define TEST_FRAME (1.0F / 24)
#define TEST_COTTON                                                                                                    \
    ((ClothMaterial){                                                                                                  \
        .density = 0.15F, .warp = 1500, .weft = 1000, .shear = 60, .bend = 2.5e-5F, .damping = 40, .friction = 0.3F})

typedef struct {
    TriMesh mesh; // At rest, which is also where its pins are held.
    const ClothModel *model;
    ClothMaterial *materials;
    ClothFrame frame;
    ClothState state;
    ClothCollider colliders[2];
    Vec3 collider_velocities[2];
    ClothReport report; // Of the last frame.
} TestCloth;

// A sheet with `across` and `down` as its sides, facing down x across. Its points run across first.
TriMesh test_sheet(Vec3 corner, Vec3 across, Vec3 down, int columns, int rows);
// At rest under gravity, with the node's defaults.
TestCloth *test_cloth(TriMesh mesh, ClothMaterial material);
void test_cloth_collide(TestCloth *cloth, TriMesh collider, Vec3 velocity);
void test_cloth_run(TestCloth *cloth, int frames);

// The mean of a run of vectors.
Vec3 test_mean(const Vec3 *values, size_t count);
// How many edges pass through a triangle, by trying every pair.
size_t test_cloth_crossings(const TestCloth *cloth);
// The greatest |length / rest length - 1| among edges that are at least `shortest` long at rest.
float test_cloth_strain(const TestCloth *cloth, float shortest);
