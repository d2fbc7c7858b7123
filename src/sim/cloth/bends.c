// How each triangle and its neighbours bend: see BendBatch.
#include "sim/cloth/model.h"

static const float FLAT_ANGLE = 1e-3F; // Radians. Rounding bends a flat mesh by less.

// One triangle on an edge, at rest.
typedef struct {
    float along; // How far along the edge its third corner stands, from 0 to 1.
    float height;
    Vec2 direction; // Of the edge.
} Wing;

static Wing wing_of(const ClothModel *model, const Flat *flats, int32_t face, int32_t from, int32_t to)
{
    const int32_t *at = model->mesh.triangles[face].at;
    Vec2 corners[3] = {0};
    for (int k = 0; k < 3; k++)
        corners[at[k] == from ? 0 : at[k] == to ? 1 : 2] = flats[face].at[k];
    Vec2 base = vec2_sub(corners[1], corners[0]), apex = vec2_sub(corners[2], corners[0]);
    float length = vec2_length(base);
    Vec2 direction = vec2_scale(base, 1 / length);
    return (Wing){vec2_dot(direction, apex) / length, fabsf(vec2_cross(direction, apex)), direction};
}

// Fills in a triangle's six points, and the face beyond each side or -1. Where two sides would share a far corner, the
// second goes without, since a lane cannot move one point twice.
static void find_neighbours(const ClothModel *model, int32_t face, int32_t at[6], int32_t beyond[3])
{
    const Triangle *triangles = model->mesh.triangles;
    for (int k = 0; k < 3; k++) {
        const Edge *edge = &model->edges.items[model->edges.of_corner[3 * (size_t)face + (size_t)k]];
        beyond[k] = edge->faces[0] == face ? edge->faces[1] : edge->faces[1] == face ? edge->faces[0] : -1;
        int32_t far = beyond[k] < 0 ? -1 : triangle_opposite(triangles[beyond[k]], edge);
        for (int earlier = 0; earlier < k; earlier++)
            beyond[k] = at[3 + earlier] == far ? -1 : beyond[k];
        at[k] = triangles[face].at[k];
        at[3 + k] = beyond[k] < 0 ? triangles[face].at[(k + 2) % 3] : far;
    }
}

// As the solver measures it.
static float rest_fold(const ClothModel *model, const int32_t at[6], int side, Vec3 weights)
{
    const Vec3 *points = model->mesh.points;
    Vec3 base = points[at[side]], edge = vec3_sub(points[at[(side + 1) % 3]], base);
    Vec3 own = vec3_sub(points[at[(side + 2) % 3]], base), far = vec3_sub(points[at[3 + side]], base);
    Vec3 normal = vec3_cross(edge, vec3_sub(vec3_scale(own, weights.y), vec3_scale(far, weights.z)));
    float fold = vec3_dot(vec3_blend(edge, own, far, weights), vec3_unit(normal));
    return fabsf(fold) < FLAT_ANGLE ? 0 : clampf(fold, -2, 2);
}

// A side with no neighbour folds in whatever way costs least.
static void free_side(double energy[3][3], int side)
{
    const double row[3] = {energy[side][0], energy[side][1], energy[side][2]};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            energy[i][j] = i == side || j == side || row[side] <= 0 ? 0 : energy[i][j] - row[i] * row[j] / row[side];
}

static void fill_bend(ClothModel *model, const Flat *flats, int32_t face, BendBatch *batch, size_t lane)
{
    int32_t at[6], beyond[3];
    find_neighbours(model, face, at, beyond);
    Wing wings[3];
    double curvatures[3], energy[3][3]; // Across each side, for each unit of its fold.
    for (int k = 0; k < 3; k++) {
        Wing own = wings[k] = wing_of(model, flats, face, at[k], at[(k + 1) % 3]);
        Wing far = beyond[k] < 0 ? own : wing_of(model, flats, beyond[k], at[k], at[(k + 1) % 3]);
        curvatures[k] = 2 / (own.height + far.height);
        if (beyond[k] < 0)
            continue;
        Vec3 weights = {-own.along / own.height - far.along / far.height, 1 / own.height, 1 / far.height};
        for (int j = 0; j < 3; j++)
            batch->weights[k][j][lane] = vec3_axis(weights, j);
        if (!flats[face].from_panel && !flats[beyond[k]].from_panel)
            batch->rest[k][lane] = rest_fold(model, at, k, weights);
        model->curved |= batch->rest[k][lane] != 0;
    }
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            double cosine = vec2_dot(wings[i].direction, wings[j].direction);
            energy[i][j] = flat_area(&flats[face]) * curvatures[i] * curvatures[j] * cosine * cosine;
        }
    for (int k = 0; k < 3; k++)
        if (beyond[k] < 0)
            free_side(energy, k);
    for (int i = 0; i < 3; i++)
        for (int j = i; j < 3; j++)
            batch->energy[SYMMETRIC[i][j]][lane] = (float)energy[i][j];
}

void model_build_bends(PlushArena *arena, ClothModel *model, const Flat *flats)
{
    size_t count = model->mesh.triangle_count;
    int32_t *points = PLUSH_NEW_RAW(arena, int32_t, 6 * count), beyond[3];
    for (size_t i = 0; i < count; i++)
        find_neighbours(model, (int32_t)i, points + 6 * i, beyond);
    Batches batches = zones_batch(arena, &model->zones, points, 6, count);
    BendBatch *bends = PLUSH_NEW(arena, BendBatch, batches.count);
    for (size_t i = 0; i < batches.count * BLOCK; i++) {
        BendBatch *batch = &bends[i / BLOCK];
        int32_t face = batches.lanes[i];
        for (size_t k = 0; k < 6; k++)
            batch->at[k][i % BLOCK] =
                face < 0 ? (int32_t)zones_spare_slot(&model->zones, (size_t)-face) : points[6 * (size_t)face + k];
        if (face >= 0)
            fill_bend(model, flats, face, batch, i % BLOCK);
    }
    model->bends = bends;
    model->bend_starts = batches.starts;
    model->bend_batches = batches.count;
}
