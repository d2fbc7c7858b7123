#include "sim/cloth/untangle.h"

#include "geo/closest.h"
#include "sim/cloth/contacts.h"

static const float SHALLOWEST = 0.1F; // The sine of a crossing's angle, below which it weighs no more.
static const float ALIGNED = 0.7F;    // The cosine between directions that agree.
static const float PULL_SPEED = 2;    // Against the parting speed.

// Where the inner of two layers lies on a collider and faces away from it, the side on which the first belongs.
static bool layer_side(const Solver *solver, int32_t first, int32_t second, Vec3 *side)
{
    int order = solver->materials[first].layer - solver->materials[second].layer;
    size_t inner = (size_t)(order > 0 ? second : first);
    Vec3 outward;
    if (order == 0 || !solver_outward(solver, inner, &outward) || vec3_dot(outward, solver->normals[inner]) < ALIGNED)
        return false;
    *side = vec3_scale(solver->normals[inner], order > 0 ? 1 : -1);
    return true;
}

void untangle_layers(const Solver *solver, Contact *contact)
{
    Vec3 side;
    if (layer_side(solver, contact->at[0], contact->at[3], &side) &&
        vec3_dot(side, quad_vec3(contact->normal)) < -ALIGNED)
        contact->normal = -contact->normal;
}

static Vec3 place_of(const Solver *solver, int32_t point) { return quad_vec3(solver->points[point]); }

static Vec3 normal_of(const Solver *solver, int32_t triangle)
{
    const int32_t *at = solver->model->mesh.triangles[triangle].at;
    Quad first = solver->points[at[0]];
    return vec3_unit(quad_vec3(quad_cross(solver->points[at[1]] - first, solver->points[at[2]] - first)));
}

// The way to move the edge, against the triangle, that shortens the curve fastest.
static Vec3 descent(const Solver *solver, IndexPair crossing)
{
    const Edge *edge = &solver->model->edges.items[crossing.first];
    Vec3 from = place_of(solver, edge->points[0]), normal = normal_of(solver, crossing.second), sum = {0};
    Vec3 along = vec3_unit(vec3_sub(place_of(solver, edge->points[1]), from));
    float slope = vec3_dot(along, normal);
    slope = copysignf(maxf(fabsf(slope), SHALLOWEST), slope);
    for (int k = 0; k < 2 && edge->faces[k] >= 0; k++) {
        int32_t apex = triangle_opposite(solver->model->mesh.triangles[edge->faces[k]], edge);
        Vec3 face = vec3_cross(along, vec3_sub(place_of(solver, apex), from));
        Vec3 curve = vec3_unit(vec3_cross(vec3_unit(face), normal));
        if (vec3_dot(curve, vec3_cross(face, along)) < 0)
            curve = vec3_scale(curve, -1);
        sum = vec3_add(sum, vec3_add_scaled(curve, normal, -vec3_dot(along, curve) / slope));
    }
    return sum;
}

// Crossing i has two sides: 2i is its edge's sheet and 2i + 1 its triangle's. Crossings at the two ends of one pair of
// triangles follow each other along a curve, so this joins their sides into the two sheets of each curve.
static int32_t *join_sides(const Solver *solver, const PairList *crossings)
{
    uint64_t *keys = PLUSH_NEW_RAW(solver->scratch, uint64_t, 2 * crossings->count);
    int32_t *lower_sides = PLUSH_NEW_RAW(solver->scratch, int32_t, 2 * crossings->count);
    size_t count = 0;
    for (size_t i = 0; i < crossings->count; i++) {
        const Edge *edge = &solver->model->edges.items[crossings->items[i].first];
        uint64_t triangle = (uint64_t)crossings->items[i].second;
        for (int k = 0; k < 2 && edge->faces[k] >= 0; k++) {
            uint64_t face = (uint64_t)edge->faces[k];
            keys[count] = face < triangle ? face << 32 | triangle : triangle << 32 | face;
            lower_sides[count++] = (int32_t)(2 * i) + (face > triangle);
        }
    }
    sort_keys(solver->scratch, keys, lower_sides, count);
    int32_t *sheets = sets_create(solver->scratch, 2 * crossings->count);
    for (size_t i = 1; i < count; i++)
        if (keys[i] == keys[i - 1]) {
            sets_join(sheets, lower_sides[i], lower_sides[i - 1]);
            sets_join(sheets, lower_sides[i] ^ 1, lower_sides[i - 1] ^ 1);
        }
    return sheets;
}

// Makes both ends of the edge move in this direction, against the place where it crosses the triangle.
static void pull(const Solver *solver, Untangling *untangling, IndexPair crossing, Vec3 direction)
{
    const int32_t *ends = solver->model->edges.items[crossing.first].points;
    const int32_t *at = solver->model->mesh.triangles[crossing.second].at;
    Vec3 weights = {1.0F / 3, 1.0F / 3, 1.0F / 3};
    segment_crosses_triangle(place_of(solver, ends[0]), place_of(solver, ends[1]), place_of(solver, at[0]),
                             place_of(solver, at[1]), place_of(solver, at[2]), NULL, &weights);
    for (int k = 0; k < 2; k++) {
        Contact contact = {.at = {ends[k], at[0], at[1], at[2]},
                           .weights = {1, -weights.x, -weights.y, -weights.z},
                           .normal = quad_of(direction, 0)};
        untangling->directions[ends[k]] += quad_of(direction, 1);
        if (!contact_begin(solver, &contact))
            continue;
        contact.rise = PULL_SPEED * solver_parting_speed(solver) * solver->substep_seconds;
        LIST_PUSH(solver->scratch, &untangling->pulls, contact);
    }
    for (int k = 0; k < 3; k++)
        untangling->directions[at[k]] += quad_of(vec3_scale(direction, -1), 1);
}

Untangling untangle(const Solver *solver, const PairList *crossings)
{
    int32_t *sheets = join_sides(solver, crossings);
    Vec3 *descents = PLUSH_NEW(solver->scratch, Vec3, 2 * crossings->count);
    for (int32_t i = 0; i < (int32_t)crossings->count; i++) {
        Vec3 own = descent(solver, crossings->items[i]);
        Vec3 *edge = &descents[sets_find(sheets, 2 * i)], *triangle = &descents[sets_find(sheets, 2 * i + 1)];
        *edge = vec3_add(*edge, own);
        *triangle = vec3_sub(*triangle, own);
    }

    Untangling untangling = {.directions = PLUSH_NEW(solver->scratch, Quad, solver->count)};
    for (int32_t i = 0; i < (int32_t)crossings->count; i++) {
        IndexPair crossing = crossings->items[i];
        int32_t sheet = sets_find(sheets, 2 * i);
        Vec3 direction = sheet == sets_find(sheets, 2 * i + 1) ? descent(solver, crossing) : descents[sheet];
        if (solver->layered)
            layer_side(solver, solver->model->edges.items[crossing.first].points[0],
                       solver->model->mesh.triangles[crossing.second].at[0], &direction);
        pull(solver, &untangling, crossing, vec3_unit(direction));
    }
    return untangling;
}

static bool holds_tangle(const Untangling *untangling, const Contact *contact)
{
    bool pulled[2] = {false, false};
    for (int k = 0; k < 4; k++)
        pulled[contact->weights[k] > 0] |= untangling->directions[contact->at[k]][3] > 0;
    return pulled[0] && pulled[1] &&
           quad_dot(quad_blend(untangling->directions, contact->at, contact->weights), contact->normal) < 0;
}

void untangle_release(const Untangling *untangling, ContactList *contacts)
{
    size_t kept = 0;
    for (size_t i = 0; i < contacts->count; i++)
        if (!holds_tangle(untangling, &contacts->items[i]))
            contacts->items[kept++] = contacts->items[i];
    contacts->count = kept;
}
