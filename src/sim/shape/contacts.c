// Contacts of the surface's points with bodies and colliders. Each round gives a point a plane for the nearest body
// and for each collider that it could reach, so nothing is too fast to be caught.
#include "sim/shape/solver.h"

// In edges.
static const float DEEPEST = 0.6F;    // How far inside something a point is still found.
static const float SLACK = 0.3F;      // Allows for changes of speed within a round.
static const float KIN = 2.5F;        // Parts of a body that rest nearer than this never collide.
static const float LOOK_AHEAD = 0.5F; // Finding nothing this much further off spares later rounds the search.
static const float LONGEST_WAY_BACK = 4;

static const float CRUSHED = 0.25F; // The share of its volume under which a tet no longer says which side is out.
enum { GRAIN = 256 };

typedef LIST(Contact) ContactList;

// What the triangles in one leaf of the surface's tree have in common.
typedef struct {
    Box areas; // Round those of their first corners.
    int32_t lowest_body, highest_body;
} Patch;

typedef struct {
    const Solver *solver;
    PlushArena *arena;
    TriMesh surface;
    const uint8_t *is_crushed;
    const Patch *patches;
    Vec3 mean_velocity;
    float fastest;      // Against the mean.
    ContactList *found; // For each chunk.
} Search;

typedef struct {
    const Search *search;
    int32_t point;
} Seeker;

static float facing_of(PlushArena *arena, const TriMesh *mesh)
{
    Edges edges = trimesh_edges(arena, mesh);
    for (size_t i = 0; i < edges.count; i++)
        if (edges.items[i].balance)
            return 0;
    return trimesh_volume(mesh) < 0 ? -1 : 1;
}

void shape_contacts_begin(PlushArena *arena, Solver *solver)
{
    const ShapeFrame *frame = solver->frame;
    if (frame->self_contact || (frame->bodies_collide && solver->model->bodies.count > 1))
        solver->surface_tree = bvh_posed(arena, solver->model->surface_tree, solver->state.points);
    solver->clearances = PLUSH_NEW(arena, float, solver->model->mesh.point_count);
    solver->obstacles = PLUSH_NEW(arena, Obstacle, frame->collider_count);
    for (size_t c = 0; c < frame->collider_count; c++) {
        const ShapeCollider *collider = &frame->colliders[c];
        size_t count = collider->mesh.point_count;
        Obstacle *obstacle = &solver->obstacles[c];
        *obstacle = (Obstacle){collider->mesh, PLUSH_COPY(arena, Vec3, collider->before, count),
                               PLUSH_NEW_RAW(arena, Vec3, count), .outward = facing_of(arena, &collider->mesh)};
        obstacle->mesh.points = obstacle->points;
        obstacle->tree = bvh_of_triangles(arena, &obstacle->mesh);
        for (size_t i = 0; i < count; i++) {
            Vec3 travel = vec3_sub(collider->mesh.points[i], collider->before[i]);
            obstacle->velocities[i] = vec3_scale(travel, 1 / frame->seconds);
            obstacle->speed = maxf(obstacle->speed, vec3_length(obstacle->velocities[i]));
        }
    }
}

static bool is_foreign(const void *context, int32_t triangle)
{
    const Seeker *seeker = context;
    const ShapeModel *model = seeker->search->solver->model;
    return model->body_of[seeker->point] != model->body_of[model->surface.triangles[triangle].at[0]];
}

static bool may_touch(const void *context, int32_t triangle)
{
    const Seeker *seeker = context;
    const Search *search = seeker->search;
    const Solver *solver = search->solver;
    const ShapeModel *model = solver->model;
    int32_t point = seeker->point, corner = search->surface.triangles[triangle].at[0];
    if (is_foreign(context, triangle))
        return solver->frame->bodies_collide;
    float kin = KIN * model->edges[point];
    return solver->frame->self_contact && vec3_dot(solver->areas[point], solver->areas[corner]) < 0 &&
           vec3_length2(wide_vector(model->rest[point] - model->rest[corner])) > kin * kin &&
           !search->is_crushed[point] && !search->is_crushed[corner];
}

// Nearly all of the surface that is near a point is its own, and faces the same way.
static bool may_touch_patch(const void *context, size_t leaf)
{
    const Seeker *seeker = context;
    const Solver *solver = seeker->search->solver;
    const Patch *patch = &seeker->search->patches[leaf];
    int32_t body = solver->model->body_of[seeker->point];
    Vec3 area = solver->areas[seeker->point];
    Vec3 least = vec3_min(vec3_mul(area, patch->areas.low), vec3_mul(area, patch->areas.high));
    return patch->lowest_body != body || patch->highest_body != body || least.x + least.y + least.z < 0;
}

// Completes a contact whose normal is so far that of the surface, and keeps it if it may close in this round.
static void consider(const Search *search, Contact contact, SurfaceHit hit, ContactList *found)
{
    const Solver *solver = search->solver;
    float edge = solver->model->edges[contact.point], gap = solver->frame->thickness * edge;
    Vec3 offset = vec3_sub(solver->state.points[contact.point], hit.point);
    float side = vec3_dot(offset, contact.normal) < 0 ? -1 : 1, distance = side * hit.distance;
    if (hit.distance > SHAPE_ESCAPE * edge)
        contact.normal = vec3_scale(offset, 1 / distance);
    float closing = vec3_dot(vec3_sub(contact.velocity, solver->state.velocities[contact.point]), contact.normal);
    if (distance > gap + SLACK * edge + maxf(closing, 0) * solver->round_seconds)
        return;
    contact.weights = hit.weights;
    contact.place = hit.point;
    contact.gap = minf(gap, distance + SHAPE_ESCAPE * edge * solver->round_seconds / solver->step);
    LIST_PUSH(search->arena, found, contact);
}

static float reach_of(const Solver *solver, int32_t point, float speed)
{
    return (DEEPEST + solver->frame->thickness) * solver->model->edges[point] + speed * solver->round_seconds;
}

static Vec3 outward_at(const Search *search, SurfaceHit hit)
{
    return vec3_unit(trimesh_blend(&search->surface, search->solver->areas, (size_t)hit.triangle, hit.weights));
}

static bool is_behind(const Search *search, int32_t point, SurfaceHit hit)
{
    return vec3_dot(vec3_sub(search->surface.points[point], hit.point), outward_at(search, hit)) < 0;
}

// A point that is more than halfway through a body is nearest to the far side, and leaving by that would knit the two
// together. The way back is a side that faces it.
static SurfaceHit way_back(const Search *search, int32_t point, SurfaceHit nearest)
{
    const Solver *solver = search->solver;
    Vec3 own = vec3_unit(solver->areas[point]);
    if (vec3_dot(own, outward_at(search, nearest)) < 0 || !solver->frame->bodies_collide)
        return nearest;
    Seeker seeker = {search, point};
    SurfaceHit hit = bvh_ray(solver->surface_tree, search->surface.points[point], vec3_scale(own, -1),
                             LONGEST_WAY_BACK * solver->model->edges[point], &(BvhFilter){is_foreign, &seeker});
    return hit.triangle >= 0 && is_behind(search, point, hit) ? hit : nearest;
}

static void seek_bodies(const Search *search, int32_t point, ContactList *found)
{
    const Solver *solver = search->solver;
    float speed = vec3_distance(solver->state.velocities[point], search->mean_velocity) + search->fastest;
    float reach = reach_of(solver, point, speed), *clearance = &solver->clearances[point];
    SurfaceHit hit = {.triangle = -1, .distance = *clearance};
    if (*clearance <= reach)
        hit = bvh_closest_with(solver->surface_tree, solver->state.points[point],
                               reach + LOOK_AHEAD * solver->model->edges[point], -1,
                               &(BvhFilter){may_touch, &(Seeker){search, point}, may_touch_patch});
    *clearance = hit.distance - speed * solver->round_seconds;
    if (hit.triangle < 0 || hit.distance > reach)
        return;
    if (is_behind(search, point, hit)) {
        if (hit.distance > DEEPEST * solver->model->edges[point])
            return;
        hit = way_back(search, point, hit);
    }
    const int32_t *at = search->surface.triangles[hit.triangle].at;
    Contact contact = {point, {at[0], at[1], at[2]}, .normal = outward_at(search, hit)};
    contact.velocity = trimesh_blend(&search->surface, solver->state.velocities, (size_t)hit.triangle, hit.weights);
    consider(search, contact, hit, found);
}

static void seek_obstacle(const Search *search, const Obstacle *obstacle, int32_t point, ContactList *found)
{
    const Solver *solver = search->solver;
    const Winding *winding = obstacle->winding;
    Vec3 place = solver->state.points[point];
    float speed = vec3_length(solver->state.velocities[point]) + obstacle->speed;
    SurfaceHit hit = bvh_closest(obstacle->tree, place, reach_of(solver, point, speed));
    if (hit.triangle < 0)
        return;
    Contact contact = {point, {-1}, .normal = trimesh_normal(&obstacle->mesh, (size_t)hit.triangle)};
    bool is_inside = winding && fabsf(winding_at(winding, place)) > 0.5F;
    if (winding && hit.distance < SHAPE_ESCAPE * solver->model->edges[point])
        contact.normal = vec3_scale(contact.normal, obstacle->outward);
    else if ((vec3_dot(vec3_sub(place, hit.point), contact.normal) < 0) != is_inside)
        contact.normal = vec3_scale(contact.normal, -1);
    contact.velocity = trimesh_blend(&obstacle->mesh, obstacle->velocities, (size_t)hit.triangle, hit.weights);
    consider(search, contact, hit, found);
}

static void seek(void *context, PlushChunk chunk)
{
    const Search *search = context;
    const Solver *solver = search->solver;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        int32_t point = solver->model->outer.items[i];
        if (solver->surface_tree)
            seek_bodies(search, point, &search->found[chunk.index]);
        for (size_t c = 0; c < solver->frame->collider_count; c++)
            seek_obstacle(search, &solver->obstacles[c], point, &search->found[chunk.index]);
    }
}

static const Patch *find_patches(PlushArena *arena, const Solver *solver)
{
    const ShapeModel *model = solver->model;
    size_t count = bvh_leaf_count(solver->surface_tree);
    const int32_t *leaves = bvh_leaves(solver->surface_tree);
    Patch *patches = PLUSH_NEW_RAW(arena, Patch, count);
    for (size_t i = 0; i < count; i++)
        patches[i] = (Patch){BOX_EMPTY, INT32_MAX, -1};
    for (size_t t = 0; t < model->surface.triangle_count; t++) {
        Patch *patch = &patches[leaves[t]];
        int32_t corner = model->surface.triangles[t].at[0], body = model->body_of[corner];
        patch->areas = box_add(patch->areas, solver->areas[corner]);
        patch->lowest_body = body < patch->lowest_body ? body : patch->lowest_body;
        patch->highest_body = body > patch->highest_body ? body : patch->highest_body;
    }
    return patches;
}

static void survey_bodies(Search *search)
{
    const Solver *solver = search->solver;
    const ShapeModel *model = solver->model;
    bvh_refit_triangles(solver->surface_tree, solver->state.points);
    uint8_t *is_crushed = PLUSH_NEW(search->arena, uint8_t, model->mesh.point_count);
    for (size_t t = 0; t < model->surface.triangle_count; t++) {
        Tet tet = model->mesh.tets[model->surface.faces[t]];
        if (!(tet_volume(solver->state.points, tet) / tet_volume(model->mesh.points, tet) > CRUSHED))
            is_crushed[tet.at[0]] = is_crushed[tet.at[1]] = is_crushed[tet.at[2]] = is_crushed[tet.at[3]] = 1;
    }
    search->is_crushed = is_crushed;
    search->patches = find_patches(search->arena, solver);
    const Vec3 *velocities = solver->state.velocities;
    for (size_t i = 0; i < model->outer.count; i++)
        search->mean_velocity =
            vec3_add_scaled(search->mean_velocity, velocities[model->outer.items[i]], 1 / (float)model->outer.count);
    for (size_t i = 0; i < model->outer.count; i++)
        search->fastest =
            maxf(search->fastest, vec3_distance(velocities[model->outer.items[i]], search->mean_velocity));
}

static void pose_obstacle(PlushArena *arena, Obstacle *obstacle, const Vec3 *before, float seconds)
{
    if (seconds > 0 && obstacle->speed == 0)
        return;
    for (size_t i = 0; i < obstacle->mesh.point_count; i++)
        obstacle->points[i] = vec3_add_scaled(before[i], obstacle->velocities[i], seconds);
    bvh_refit_triangles(obstacle->tree, obstacle->points);
    obstacle->winding = obstacle->outward != 0 ? winding_build(arena, obstacle->tree) : NULL;
}

void shape_contacts_find(PlushArena *arena, Solver *solver)
{
    const ShapeModel *model = solver->model;
    size_t chunks = plush_chunk_count(model->outer.count, GRAIN);
    Search search = {solver, arena, model->surface, .found = PLUSH_NEW(arena, ContactList, chunks)};
    search.surface.points = solver->state.points;
    if (solver->surface_tree)
        survey_bodies(&search);
    for (size_t c = 0; c < solver->frame->collider_count; c++)
        pose_obstacle(arena, &solver->obstacles[c], solver->frame->colliders[c].before, solver->elapsed);
    plush_parallel(model->outer.count, GRAIN, seek, &search);
    // Colliders come last, and so win.
    solver->contacts.count = 0;
    for (int on_collider = 0; on_collider < 2; on_collider++)
        for (const ContactList *list = search.found; list < search.found + chunks; list++)
            for (size_t i = 0; i < list->count; i++)
                if ((list->items[i].corners[0] < 0) == on_collider)
                    LIST_PUSH(arena, &solver->contacts, list->items[i]);
}

static Vec3 blend_corners(const Wide *values, const Contact *contact)
{
    return wide_vector(values[contact->corners[0]] * contact->weights.x +
                       values[contact->corners[1]] * contact->weights.y +
                       values[contact->corners[2]] * contact->weights.z);
}

// Parts the two sides by equal and opposite impulses.
static void share_out(const Solver *solver, const Contact *contact, Vec3 parting)
{
    const float *masses = solver->model->masses;
    float gives[3], total = 1 / masses[contact->point];
    for (int k = 0; k < 3; k++) {
        gives[k] = vec3_axis(contact->weights, k) / masses[contact->corners[k]];
        total += gives[k] * vec3_axis(contact->weights, k);
    }
    solver_move(solver, (size_t)contact->point, vec3_scale(parting, 1 / (masses[contact->point] * total)));
    for (int k = 0; k < 3; k++)
        solver_move(solver, (size_t)contact->corners[k], vec3_scale(parting, -gives[k] / total));
}

void shape_contacts_resolve(const Solver *solver)
{
    for (size_t i = 0; i < solver->contacts.count; i++) {
        const Contact *contact = &solver->contacts.items[i];
        size_t point = (size_t)contact->point;
        bool on_body = contact->corners[0] >= 0;
        Vec3 place =
            on_body ? blend_corners(solver->points, contact)
                    : vec3_add_scaled(contact->place, contact->velocity, solver->round_share * solver->round_seconds);
        float depth = contact->gap - vec3_dot(vec3_sub(wide_vector(solver->points[point]), place), contact->normal);
        if (depth <= 0)
            continue;
        Vec3 velocity = on_body ? blend_corners(solver->velocities, contact) : contact->velocity;
        Vec3 slip = vec3_scale(vec3_sub(wide_vector(solver->velocities[point]), velocity), solver->step);
        Vec3 parting = vec3_add_scaled(
            friction_hold(slip, contact->normal, depth, solver->frame->flesh[point].friction), contact->normal, depth);
        if (on_body) {
            share_out(solver, contact, parting);
        } else {
            solver_move(solver, point, parting);
            solver->state.touched[point] = 1;
        }
    }
}
