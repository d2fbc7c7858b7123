#include "sim/cloth/contacts.h"

#include "sim/cloth/untangle.h"

enum { PATCHES_PER_CHUNK = 64, PAIRS_PER_CHUNK = 64 };
enum { MOST_PAIRS = 256 };               // For each patch, on average. A deep pile has a tenth of that.
static const float THICKEST = 2;         // In spacings. Thicker cloth would push its own neighbours away.
static const float MARGIN = 1.6F;        // In thicknesses.
static const float LEAST_FOLD = 2.4F;    // Radians between two normals, before neighbouring cloth can meet itself.
static const float SELF_FRICTION = 0.5F; // Of the cloth's. Facets catch on each other, which makes up the rest.
static const float FIRMNESS = 0.8F;      // The share of an overlap that one substep undoes.

Contacts contacts_prepare(Solver *solver)
{
    const Patches *patches = &solver->model->patches;
    Contacts contacts = {.solver = solver,
                         .margin = MARGIN * minf(solver->thickest, THICKEST * solver->model->spacing),
                         .boxes = PLUSH_NEW_RAW(solver->arena, Box, patches->count),
                         .cones = PLUSH_NEW_RAW(solver->arena, Cone, patches->count)};
    for (int kind = 0; kind < ITEM_KINDS; kind++)
        for (int axis = 0; axis < 3; axis++) {
            contacts.items[kind].low[axis] = PLUSH_NEW(solver->arena, float, patches->items[kind].count + BLOCK);
            contacts.items[kind].high[axis] = PLUSH_NEW(solver->arena, float, patches->items[kind].count + BLOCK);
        }
    return contacts;
}

static void bound_patches(void *context, PlushChunk chunk)
{
    for (size_t i = chunk.begin; i < chunk.end; i++)
        SIMD_CALL(cloth_bound_patch)(context, i);
}

// A connected piece of surface whose normals stay within a half space cannot meet itself (Volino and Thalmann).
static bool may_meet(const void *context, int32_t first, int32_t second)
{
    const Contacts *contacts = context;
    Cone a = contacts->cones[first], b = contacts->cones[second];
    float left = LEAST_FOLD - a.angle - b.angle;
    if (2 * maxf(a.angle, b.angle) > LEAST_FOLD || vec3_dot(a.axis, b.axis) < cosf(left))
        return true;
    const Adjacency *near = &contacts->solver->model->patches.near;
    for (int32_t k = near->starts[first]; k < near->starts[first + 1]; k++)
        if (near->items[k] == second)
            return false;
    return true;
}

static PairList pair_patches(Contacts *contacts)
{
    const Solver *solver = contacts->solver;
    size_t count = solver->model->patches.count;
    plush_parallel(count, PATCHES_PER_CHUNK, bound_patches, contacts);
    if (contacts->tree)
        bvh_refit_boxes(contacts->tree, contacts->boxes);
    else
        contacts->tree = bvh_of_boxes(solver->arena, contacts->boxes, count);
    PairList pairs = bvh_self_pairs(solver->scratch, contacts->tree, 0, &(PairFilter){may_meet, contacts});
    for (int32_t i = 0; i < (int32_t)count; i++)
        if (2 * contacts->cones[i].angle > LEAST_FOLD)
            LIST_PUSH(solver->scratch, &pairs, (IndexPair){i, i});
    return pairs;
}

bool contact_begin(const Solver *solver, Contact *contact)
{
    const int32_t *at = contact->at;
    const Quad *points = solver->points;
    Quad moves = contact->weights * (Quad){points[at[0]][3], points[at[1]][3], points[at[2]][3], points[at[3]][3]};
    float mobility = quad_dot(moves, contact->weights) + moves[3] * contact->weights[3];
    float lightest = maxf(maxf(points[at[0]][3], points[at[1]][3]), maxf(points[at[2]][3], points[at[3]][3]));
    if (mobility <= 0.01F * lightest) // Next to a pin, the lever would fling the free points.
        return false;
    contact->shares = moves * (1 / mobility);
    contact->last = quad_blend(points, at, contact->weights);
    contact->level = quad_dot(contact->last, contact->normal);
    contact->rise = contact->friction = 0;
    contact->zone = zone_of(&solver->model->zones, at, 4);
    return true;
}

static bool keep_apart(const Solver *solver, Contact *contact)
{
    if (solver->layered)
        untangle_layers(solver, contact);
    if (!contact_begin(solver, contact))
        return false;
    const ClothMaterial *first = &solver->materials[contact->at[0]], *second = &solver->materials[contact->at[3]];
    float thickness = minf((first->thickness + second->thickness) / 2, THICKEST * solver->model->spacing);
    contact->level = minf(contact->level, thickness);
    contact->rise =
        minf(FIRMNESS * (thickness - contact->level), solver_parting_speed(solver) * solver->substep_seconds);
    bool pinched = solver->pinched[contact->at[0]] || solver->pinched[contact->at[3]];
    contact->friction = pinched ? 0 : SELF_FRICTION * minf(first->friction, second->friction);
    return true;
}

typedef struct {
    const Contacts *contacts;
    const IndexPair *pairs;
    Findings *findings; // For each chunk.
} Searching;

static void search_pairs(void *context, PlushChunk chunk)
{
    const Searching *job = context;
    const Solver *solver = job->contacts->solver;
    Findings found = {0};
    SIMD_CALL(cloth_search_patches)
    (chunk.scratch, job->contacts, job->pairs + chunk.begin, chunk.end - chunk.begin, &found);
    Findings *kept = &job->findings[chunk.index];
    LIST_RESERVE(solver->scratch, &kept->contacts, found.contacts.count);
    for (size_t i = 0; i < found.contacts.count; i++)
        if (keep_apart(solver, &found.contacts.items[i]))
            kept->contacts.items[kept->contacts.count++] = found.contacts.items[i];
    for (size_t i = 0; i < found.crossings.count; i++)
        LIST_PUSH(solver->scratch, &kept->crossings, found.crossings.items[i]);
}

static void sort_by_zone(Solver *solver, const Findings *findings, size_t count)
{
    size_t zones = zones_count(&solver->model->zones);
    int32_t *starts = PLUSH_NEW(solver->scratch, int32_t, zones + 2);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < findings[i].contacts.count; k++)
            starts[findings[i].contacts.items[k].zone + 2]++;
    for (size_t zone = 0; zone < zones; zone++)
        starts[zone + 2] += starts[zone + 1];
    solver->contacts = PLUSH_NEW_RAW(solver->scratch, Contact, (size_t)starts[zones + 1]);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < findings[i].contacts.count; k++)
            solver->contacts[starts[findings[i].contacts.items[k].zone + 1]++] = findings[i].contacts.items[k];
    solver->contact_starts = starts;
}

void contacts_find(Contacts *contacts)
{
    Solver *solver = contacts->solver;
    PairList pairs = pair_patches(contacts);
    if (pairs.count > MOST_PAIRS * solver->model->patches.count) {
        contacts->crowded = true;
        pairs.count = 0;
    }
    size_t chunks = plush_chunk_count(pairs.count, PAIRS_PER_CHUNK);
    Findings *findings = PLUSH_NEW(solver->scratch, Findings, chunks + 1);
    plush_parallel(pairs.count, PAIRS_PER_CHUNK, search_pairs, &(Searching){contacts, pairs.items, findings});

    PairList crossings = {0};
    for (size_t i = 0; i < chunks; i++)
        for (size_t k = 0; k < findings[i].crossings.count; k++)
            LIST_PUSH(solver->scratch, &crossings, findings[i].crossings.items[k]);
    contacts->crossing_count = crossings.count;
    if (crossings.count) {
        Untangling untangling = untangle(solver, &crossings);
        for (size_t i = 0; i < chunks; i++)
            untangle_release(&untangling, &findings[i].contacts);
        findings[chunks].contacts = untangling.pulls;
        for (size_t i = 0; i < solver->count; i++)
            solver->tangled[i] |= untangling.directions[i][3] > 0;
    }
    sort_by_zone(solver, findings, chunks + 1);
}
