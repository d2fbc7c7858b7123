// Each round finds contacts on the present shape, then relaxes the displacement as a membrane on an elastic bed, with
// the contacts as obstacles. That problem has one solution, which changes gradually with the pose: so frames that are
// solved apart do not flicker. Where skinning has folded the surface over, the shape itself is smoothed ("melted").
#include "geo/deintersect.h"

#include "geo/adjacency.h"
#include "geo/bvh.h"

#include <string.h>

static const float SWEEPS = 10.0F;
static const float REST_SHARE = 0.5F;
static const float OPPOSED = 0.4F;
static const float MELT_RATE = 0.5F;
static const float CUT_RATE = 0.5F;
static const float FOLD_LO = 0.8F;
static const float FOLD_HI = 1.6F;
static const float THIN = 0.5F;
static const float CUTFROM = 3.0F;
static const float BEDM = 0.5F;
static const float STEP = 1.0F;

enum { GRAIN = 256 };
static const float ZONE_FALLOFFS = 3;

struct DeintersectRest {
    TriMesh mesh;
    Edges edges;
    Adjacency neighbours, triangles;
    const Vec3 *normals;
    const int32_t *pieces;
    const float *spacing;      // The mean length of each point's edges.
    const float *edge_cosines; // Between the faces on either side of each edge.
    const SurfaceHit *backs;   // The far side of the body, straight behind each point.
    const bool *buried;
    const Bvh *bvh;
    float size;
};

// The point must lie at least `least` along `normal` from a place on a triangle.
typedef struct {
    int32_t point, triangle;
    Vec3 weights, normal;
    float least, strength;
} Contact;

typedef struct {
    PlushArena *arena;
    const DeintersectRest *rest;
    DeintersectOptions options;
    const Vec3 *input;
    Vec3 *points;
    TriMesh mesh;
    Bvh *bvh;
    const Vec3 *normals;
    IndexList zone; // The points that may move, rising.
    float *reach;   // How much further the zone extends from each point; negative outside it.
    float *melt;
    bool *cut, *buried;
    Contact *contacts; // Two for each point of the zone.
} Solve;

typedef struct {
    const Triangle *triangles;
    int32_t first, second;
} Apart;

static bool is_apart(const void *context, int32_t triangle)
{
    const Apart *apart = context;
    return !triangle_has(apart->triangles[triangle], apart->first) &&
           !triangle_has(apart->triangles[triangle], apart->second);
}

static SurfaceHit cast_from(const Solve *solve, int32_t point, int32_t other, Vec3 direction, float limit)
{
    Apart apart = {solve->mesh.triangles, point, other};
    return bvh_ray(solve->bvh, solve->points[point], direction, limit, &(BvhFilter){is_apart, &apart});
}

typedef struct {
    const Solve *solve;
    const int32_t *edges;
    bool *crossed;
} CutSearch;

static void find_cut_edges(void *context, PlushChunk chunk)
{
    const CutSearch *search = context;
    const Solve *solve = search->solve;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        const int32_t *ends = solve->rest->edges.items[search->edges[i]].points;
        Vec3 along = vec3_sub(solve->points[ends[1]], solve->points[ends[0]]);
        search->crossed[i] = cast_from(solve, ends[0], ends[1], along, 1).triangle >= 0;
    }
}

static size_t mark_cuts(Solve *solve, bool everywhere)
{
    const Edges *edges = &solve->rest->edges;
    int32_t *tried = PLUSH_NEW_RAW(solve->arena, int32_t, edges->count);
    size_t count = 0, cuts = 0;
    for (size_t e = 0; e < edges->count; e++)
        if (everywhere || solve->reach[edges->items[e].points[0]] >= 0)
            tried[count++] = (int32_t)e;
    CutSearch search = {solve, tried, PLUSH_NEW_RAW(solve->arena, bool, count)};
    plush_parallel(count, 4 * GRAIN, find_cut_edges, &search);
    memset(solve->cut, 0, solve->mesh.point_count);
    for (size_t i = 0; i < count; i++)
        if (search.crossed[i]) {
            solve->cut[edges->items[tried[i]].points[0]] = solve->cut[edges->items[tried[i]].points[1]] = true;
            cuts++;
        }
    return cuts;
}

static void mark_buried(Solve *solve, size_t cuts)
{
    const DeintersectRest *rest = solve->rest;
    size_t count = solve->mesh.point_count;
    memset(solve->buried, 0, count);
    if (cuts == 0)
        return;
    const Winding *winding = winding_build(solve->arena, solve->bvh);
    bool *seen = PLUSH_COPY(solve->arena, bool, solve->cut, count);
    IndexList queue = {0};
    for (size_t i = 0; i < count; i++)
        if (seen[i])
            LIST_PUSH(solve->arena, &queue, (int32_t)i);
    for (size_t next = 0; next < queue.count; next++) {
        int32_t i = queue.items[next];
        Vec3 above = vec3_add_scaled(solve->points[i], solve->normals[i], 0.01F * rest->spacing[i]);
        solve->buried[i] = winding_at(winding, above) > 0.5F;
        for (int32_t k = rest->neighbours.starts[i]; solve->buried[i] && k < rest->neighbours.starts[i + 1]; k++) {
            int32_t j = rest->neighbours.items[k];
            if (!seen[j])
                LIST_PUSH(solve->arena, &queue, j);
            seen[j] = true;
        }
    }
}

static float thickness_at(const DeintersectRest *rest, int32_t point) { return rest->backs[point].distance; }

// Whether the triangle is the other side of the limb that the point is on, rather than something that it has met.
static bool is_own_back(const DeintersectRest *rest, int32_t point, int32_t triangle)
{
    const int32_t *at = rest->mesh.triangles[triangle].at;
    if (rest->pieces[point] != rest->pieces[at[0]])
        return false;
    if (rest->buried[point] && (rest->buried[at[0]] || rest->buried[at[1]] || rest->buried[at[2]]))
        return false;
    Vec3 centre = trimesh_blend(&rest->mesh, rest->mesh.points, triangle, (Vec3){1.0F / 3, 1.0F / 3, 1.0F / 3});
    Vec3 across = vec3_sub(centre, rest->mesh.points[point]);
    Vec3 normal = trimesh_cross(&rest->mesh, triangle);
    return vec3_dot(across, rest->normals[point]) < 0 && vec3_dot(across, normal) > 0 &&
           vec3_dot(vec3_unit(normal), rest->normals[point]) < 0.5F &&
           vec3_length(across) < 2 * maxf(thickness_at(rest, point), thickness_at(rest, at[0]));
}

typedef struct {
    const Solve *solve;
    int32_t point;
} Facing;

static bool is_facing(const void *context, int32_t triangle)
{
    const Facing *facing = context;
    const Solve *solve = facing->solve;
    const int32_t *at = solve->mesh.triangles[triangle].at;
    Vec3 normal = vec3_add(vec3_add(solve->normals[at[0]], solve->normals[at[1]]), solve->normals[at[2]]);
    if (vec3_dot(normal, solve->normals[facing->point]) >= 0 ||
        triangle_has(solve->mesh.triangles[triangle], facing->point))
        return false;
    return !is_own_back(solve->rest, facing->point, triangle);
}

static float gap_between(const Solve *solve, int32_t point, const SurfaceHit *hit)
{
    const DeintersectRest *rest = solve->rest;
    if (rest->pieces[point] != rest->pieces[rest->mesh.triangles[hit->triangle].at[0]] || rest->buried[point])
        return solve->options.gap;
    Vec3 place = trimesh_blend(&rest->mesh, rest->mesh.points, hit->triangle, hit->weights);
    return minf(solve->options.gap, REST_SHARE * vec3_distance(place, rest->mesh.points[point]));
}

static Contact contact_outside(const Solve *solve, int32_t point)
{
    float radius = solve->buried[point] ? 0.1F * solve->rest->size : 1.5F * solve->options.gap;
    Facing facing = {solve, point};
    SurfaceHit hit = bvh_closest_with(solve->bvh, solve->points[point], radius, -1, &(BvhFilter){is_facing, &facing});
    if (hit.triangle < 0)
        return (Contact){.triangle = -1};
    Vec3 theirs = vec3_unit(trimesh_blend(&solve->mesh, solve->normals, hit.triangle, hit.weights));
    Vec3 normal = vec3_unit(vec3_sub(theirs, solve->normals[point]));
    float height = vec3_dot(normal, vec3_sub(solve->points[point], hit.point));
    float gap = gap_between(solve, point, &hit);
    float strength = smoothstepf(0, OPPOSED, -vec3_dot(theirs, solve->normals[point]));
    // A place that lies more to the side than ahead is not in the way.
    float aside = sqrtf(maxf(hit.distance * hit.distance - height * height, 0));
    strength *=
        1 - smoothstepf(0.5F, 1, aside / (fabsf(height) + solve->options.gap + 1e-3F * solve->rest->spacing[point]));
    return (Contact){point, hit.triangle, hit.weights, normal, lerpf(minf(height, gap), gap, strength), strength};
}

// Keeps a thin limb from being pushed through itself.
static Contact contact_inside(const Solve *solve, int32_t point)
{
    const SurfaceHit *back = &solve->rest->backs[point];
    if (back->triangle < 0)
        return (Contact){.triangle = -1};
    Vec3 across =
        vec3_sub(solve->input[point], trimesh_blend(&solve->mesh, solve->input, back->triangle, back->weights));
    float least = THIN * minf(vec3_length(across), back->distance);
    return (Contact){point, back->triangle, back->weights, vec3_unit(across), least, 1};
}

static void find_contacts(void *context, PlushChunk chunk)
{
    const Solve *solve = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        solve->contacts[2 * i] = contact_inside(solve, solve->zone.items[i]);
        solve->contacts[2 * i + 1] = contact_outside(solve, solve->zone.items[i]);
    }
}

static void find_close_points(void *context, PlushChunk chunk)
{
    const Solve *solve = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        SurfaceHit hit = cast_from(solve, (int32_t)i, -1, solve->normals[i], 1.2F * solve->options.gap);
        if (hit.triangle >= 0 && hit.distance < 1.2F * gap_between(solve, (int32_t)i, &hit))
            solve->reach[i] = 0;
    }
}

static void zone_grow(Solve *solve, IndexList *seeds)
{
    const DeintersectRest *rest = solve->rest;
    for (size_t next = 0; next < seeds->count; next++) {
        int32_t i = seeds->items[next];
        for (int32_t k = rest->neighbours.starts[i]; solve->reach[i] > 0 && k < rest->neighbours.starts[i + 1]; k++) {
            int32_t j = rest->neighbours.items[k];
            float left = maxf(solve->reach[i] - vec3_distance(rest->mesh.points[i], rest->mesh.points[j]), 0);
            if (left > solve->reach[j]) {
                solve->reach[j] = left;
                LIST_PUSH(solve->arena, seeds, j);
            }
        }
    }
    solve->zone.count = 0;
    for (size_t i = 0; i < solve->mesh.point_count; i++)
        if (solve->reach[i] >= 0)
            LIST_PUSH(solve->arena, &solve->zone, (int32_t)i);
}

static void zone_update(Solve *solve, bool first)
{
    float full = ZONE_FALLOFFS * solve->options.falloff + solve->options.gap;
    IndexList seeds = {0};
    for (size_t i = 0; i < solve->mesh.point_count; i++) {
        float moved = vec3_length2(vec3_sub(solve->points[i], solve->input[i]));
        float notable = 0.2F * solve->options.gap;
        bool seed = solve->cut[i] || solve->buried[i] || solve->melt[i] > 0 || moved > notable * notable ||
                    (first && solve->reach[i] == 0);
        if (seed && solve->reach[i] < full) {
            solve->reach[i] = full;
            LIST_PUSH(solve->arena, &seeds, (int32_t)i);
        }
    }
    zone_grow(solve, &seeds);
}

static float edge_cosine(const TriMesh *mesh, const Edge *edge)
{
    return edge->uses != 2 ? 1 : vec3_dot(trimesh_normal(mesh, edge->faces[0]), trimesh_normal(mesh, edge->faces[1]));
}

static void melt_folds(Solve *solve, int round)
{
    const DeintersectRest *rest = solve->rest;
    float *fold = PLUSH_NEW(solve->arena, float, solve->mesh.point_count);
    for (size_t e = 0; e < rest->edges.count; e++) {
        const Edge *edge = &rest->edges.items[e];
        if (solve->reach[edge->points[0]] < 0)
            continue;
        float amount =
            MELT_RATE * smoothstepf(FOLD_LO, FOLD_HI, rest->edge_cosines[e] - edge_cosine(&solve->mesh, edge));
        for (int end = 0; end < 2; end++)
            fold[edge->points[end]] = maxf(fold[edge->points[end]], amount);
    }
    for (size_t z = 0; z < solve->zone.count; z++) {
        int32_t i = solve->zone.items[z];
        if (round >= CUTFROM && solve->cut[i])
            fold[i] = maxf(fold[i], CUT_RATE);
    }
    for (size_t z = 0; z < solve->zone.count; z++) {
        int32_t i = solve->zone.items[z];
        float amount = fold[i];
        for (int32_t k = rest->neighbours.starts[i]; k < rest->neighbours.starts[i + 1]; k++)
            amount = maxf(amount, 0.5F * fold[rest->neighbours.items[k]]);
        solve->melt[i] += (1 - solve->melt[i]) * amount;
    }
}

static float freedom_of(const Solve *solve, int32_t point)
{
    return solve->options.freedom ? solve->options.freedom[point] : 1;
}

static void project(Solve *solve, const Contact *contact)
{
    const int32_t *at = solve->mesh.triangles[contact->triangle].at;
    Vec3 place = trimesh_blend(&solve->mesh, solve->points, contact->triangle, contact->weights);
    float lack = contact->least - vec3_dot(contact->normal, vec3_sub(solve->points[contact->point], place));
    if (lack <= 0)
        return;
    Vec3 shares = vec3_mul(contact->weights,
                           (Vec3){freedom_of(solve, at[0]), freedom_of(solve, at[1]), freedom_of(solve, at[2])});
    float own = freedom_of(solve, contact->point), total = own + vec3_dot(shares, contact->weights);
    Vec3 push = vec3_scale(contact->normal, STEP * contact->strength * lack / maxf(total, 0.1F));
    solve->points[contact->point] = vec3_add_scaled(solve->points[contact->point], push, own);
    for (int k = 0; k < 3; k++)
        solve->points[at[k]] = vec3_add_scaled(solve->points[at[k]], push, -vec3_axis(shares, k));
}

// One Gauss-Seidel step sets a point to `base` plus `share` of the sum of its neighbours.
typedef struct {
    Vec3 base;
    float share;
} Spring;

static Spring spring_of(const Solve *solve, int32_t i)
{
    const DeintersectRest *rest = solve->rest;
    int32_t begin = rest->neighbours.starts[i], end = rest->neighbours.starts[i + 1];
    Vec3 sum = {0};
    for (int32_t k = begin; k < end; k++)
        sum = vec3_add(sum, solve->input[rest->neighbours.items[k]]);
    float falloff = maxf(solve->options.falloff, rest->spacing[i]);
    float bed = rest->spacing[i] * rest->spacing[i] / (4 * falloff * falloff) * (1 - BEDM * solve->melt[i]);
    float follow = freedom_of(solve, i) / (1 + bed), share = follow / (float)(end - begin);
    Vec3 detail = vec3_add_scaled(vec3_scale(solve->input[i], follow), sum, -share);
    return (Spring){vec3_add_scaled(vec3_scale(solve->input[i], 1 - follow), detail, 1 - solve->melt[i]), share};
}

static void relax(Solve *solve)
{
    const Adjacency *neighbours = &solve->rest->neighbours;
    Spring *springs = PLUSH_NEW_RAW(solve->arena, Spring, solve->zone.count);
    for (size_t z = 0; z < solve->zone.count; z++)
        springs[z] = spring_of(solve, solve->zone.items[z]);
    size_t count = 0;
    for (size_t c = 0; c < 2 * solve->zone.count; c++)
        if (solve->contacts[c].triangle >= 0)
            solve->contacts[count++] = solve->contacts[c];
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (size_t z = 0; z < solve->zone.count; z++) {
            int32_t i = solve->zone.items[z];
            Vec3 sum = {0};
            for (int32_t k = neighbours->starts[i]; k < neighbours->starts[i + 1]; k++)
                sum = vec3_add(sum, solve->points[neighbours->items[k]]);
            solve->points[i] = vec3_add_scaled(springs[z].base, sum, springs[z].share);
        }
        for (size_t c = 0; c < count; c++)
            project(solve, &solve->contacts[c]);
    }
}

static Solve solve_create(PlushArena *arena, const DeintersectRest *rest, DeintersectOptions options, Vec3 *points)
{
    size_t count = rest->mesh.point_count;
    Solve solve = {arena, rest, options, PLUSH_COPY(arena, Vec3, points, count), points, rest->mesh};
    solve.mesh.points = points;
    solve.bvh = bvh_posed(arena, rest->bvh, points);
    solve.normals = trimesh_point_normals(arena, &solve.mesh);
    solve.reach = PLUSH_NEW_RAW(arena, float, count);
    for (size_t i = 0; i < count; i++)
        solve.reach[i] = -1;
    solve.melt = PLUSH_NEW(arena, float, count);
    solve.cut = PLUSH_NEW(arena, bool, count);
    solve.buried = PLUSH_NEW(arena, bool, count);
    solve.contacts = PLUSH_NEW_RAW(arena, Contact, 2 * count);
    return solve;
}

size_t deintersect(PlushArena *arena, const DeintersectRest *rest, DeintersectOptions options, Vec3 *points)
{
    Solve solve = solve_create(arena, rest, options, points);
    plush_parallel(rest->mesh.point_count, 4 * GRAIN, find_close_points, &solve);
    size_t cuts = mark_cuts(&solve, true);
    for (int round = 0; round < options.iterations; round++) {
        mark_buried(&solve, cuts);
        zone_update(&solve, round == 0);
        melt_folds(&solve, round);
        plush_parallel(solve.zone.count, GRAIN, find_contacts, &solve);
        relax(&solve);
        bvh_refit_triangles(solve.bvh, points);
        solve.normals = trimesh_point_normals(arena, &solve.mesh);
        cuts = mark_cuts(&solve, false);
    }
    return cuts;
}

const DeintersectRest *deintersect_prepare(PlushArena *arena, const TriMesh *mesh)
{
    size_t count = mesh->point_count, piece_count;
    DeintersectRest *rest = PLUSH_NEW(arena, DeintersectRest, 1);
    rest->mesh = *mesh;
    rest->edges = trimesh_edges(arena, mesh);
    rest->neighbours = edges_neighbours(arena, &rest->edges, count);
    rest->normals = trimesh_point_normals(arena, mesh);
    rest->pieces = trimesh_components(arena, mesh, &piece_count);
    rest->bvh = bvh_of_triangles(arena, mesh);
    rest->size = vec3_length(box_size(bvh_bounds(rest->bvh)));
    float *cosines = PLUSH_NEW_RAW(arena, float, rest->edges.count), *spacing = PLUSH_NEW(arena, float, count);
    for (size_t e = 0; e < rest->edges.count; e++)
        cosines[e] = edge_cosine(mesh, &rest->edges.items[e]);
    rest->edge_cosines = cosines;
    rest->spacing = spacing;
    Solve solve = solve_create(arena, rest, (DeintersectOptions){0}, PLUSH_COPY(arena, Vec3, mesh->points, count));
    SurfaceHit *backs = PLUSH_NEW_RAW(arena, SurfaceHit, count);
    for (size_t i = 0; i < count; i++) {
        int32_t begin = rest->neighbours.starts[i], end = rest->neighbours.starts[i + 1];
        for (int32_t k = begin; k < end; k++)
            spacing[i] +=
                vec3_distance(mesh->points[i], mesh->points[rest->neighbours.items[k]]) / (float)(end - begin);
        backs[i] = cast_from(&solve, (int32_t)i, -1, vec3_scale(rest->normals[i], -1), 0.2F * rest->size);
    }
    mark_buried(&solve, mark_cuts(&solve, true));
    for (size_t i = 0; i < count; i++)
        if (solve.buried[i] ||
            (backs[i].triangle >= 0 && vec3_dot(trimesh_cross(mesh, backs[i].triangle), rest->normals[i]) > 0))
            backs[i].triangle = -1;
    rest->backs = backs;
    rest->buried = solve.buried;
    return rest;
}
