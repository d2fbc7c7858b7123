// Each round finds contacts on the present shape, then relaxes the displacement as a membrane on an elastic bed, with
// the contacts as obstacles. That changes gradually with the pose, so frames that are solved apart agree. Where
// skinning has folded the surface over, no displacement would do: there the shape itself is smoothed ("melted").
// Wrung joints are opened first, since melting would close them further.
#include "geo/contact/cuts.h"
#include "geo/contact/deintersect_solve.h"

#include <string.h>

enum { GRAIN = 256, SWEEPS = 10, FIRM_SWEEPS = 3, SPANNING_ROUNDS = 10, SPANNING_SWEEPS = 12 };
enum { PATIENT_ROUNDS = 3 };             // Before faces that still cross begin to melt.
static const float STEP = 0.4F;          // Of a contact's lack, in each sweep. Full steps crumple the surface.
static const float LATE_STEP = 0.25F;    // The same in the extra rounds, where smoothing must win.
static const float MELT_RATE = 0.5F;     // Of what is left, in each round.
static const float MELT_SPILL = 0.4F;    // Of that, to each neighbour.
static const float FOLD_BEGINS = 0.4F;   // By how much the cosine across an edge has fallen.
static const float FOLD_FULL = 1.8F;     // Likewise.
static const float SPARED = 0.6F;        // Of its melting, for a crossing face of an opened joint.
static const float ZONE_FALLOFFS = 3.5F; // How far from a contact points may move, beyond the gap.
static const float RIM_FALLOFFS = 0.5F;  // The zone fades over these, since its rim shifts with the pose.
static const float ROOM_FALLOFFS = 2;    // How far it is widened around faces that still cross.
static const float STICKING = 0.2F;      // Of the gap.
static const float THICKEST_LIMB = 0.3F; // Of the body's size.

static float painted_freedom(const Parting *parting, int32_t point)
{
    return parting->options.freedom ? parting->options.freedom[point] : 1;
}

// Finding what is wrong.

static size_t mark_cuts(Parting *parting, const bool *suspects)
{
    PairList pairs = cuts_within(parting->arena, &parting->mesh, parting->bvh, suspects);
    memset(parting->cut, 0, parting->mesh.point_count);
    size_t count = 0;
    for (size_t i = 0; i < pairs.count; i++) {
        const int32_t *first = parting->mesh.triangles[pairs.items[i].first].at;
        const int32_t *second = parting->mesh.triangles[pairs.items[i].second].at;
        float freedom = 0;
        for (int k = 0; k < 3; k++)
            freedom += painted_freedom(parting, first[k]) + painted_freedom(parting, second[k]);
        for (int k = 0; k < 3 && freedom > 0; k++)
            parting->cut[first[k]] = parting->cut[second[k]] = true;
        count += freedom > 0;
    }
    return count;
}

// Buried surface begins at a cut, so only a flood from there needs winding numbers.
static void mark_buried(Parting *parting)
{
    const DeintersectRest *rest = parting->rest;
    size_t count = parting->mesh.point_count;
    memset(parting->buried, 0, count);
    bool *seen = PLUSH_COPY(parting->arena, bool, parting->cut, count);
    IndexList queue = {0};
    for (size_t i = 0; i < count; i++)
        if (seen[i])
            LIST_PUSH(parting->arena, &queue, (int32_t)i);
    const Winding *winding = queue.count ? winding_build(parting->arena, parting->bvh) : NULL;
    for (size_t next = 0; next < queue.count; next++) {
        int32_t i = queue.items[next];
        Vec3 above = vec3_add_scaled(parting->points[i], parting->normals[i], 0.01F * rest->spacing[i]);
        parting->buried[i] = winding_at(winding, above) > 0.5F;
        for (int32_t k = rest->neighbours.starts[i]; parting->buried[i] && k < rest->neighbours.starts[i + 1]; k++) {
            int32_t j = rest->neighbours.items[k];
            if (!seen[j])
                LIST_PUSH(parting->arena, &queue, j);
            seen[j] = true;
        }
    }
}

// The zone.

static void mark_near(void *context, PlushChunk chunk)
{
    const Parting *parting = context;
    float full = ZONE_FALLOFFS * parting->options.falloff + parting->options.gap;
    for (int32_t i = (int32_t)chunk.begin; i < (int32_t)chunk.end; i++)
        if (painted_freedom(parting, i) > 0)
            parting->reach[i] = parting->cut[i] || parting->buried[i] ? full : full * contact_nearness(parting, i);
}

void parting_spread(const Parting *parting, const Vec3 *points, float *reach)
{
    const Adjacency *neighbours = &parting->rest->neighbours;
    const float *own = PLUSH_COPY(parting->arena, float, reach, neighbours->count);
    int32_t *sources = PLUSH_NEW_RAW(parting->arena, int32_t, neighbours->count);
    IndexList queue = {0};
    for (int32_t i = 0; i < (int32_t)neighbours->count; i++) {
        sources[i] = i;
        if (reach[i] > 0)
            LIST_PUSH(parting->arena, &queue, i);
    }
    for (size_t next = 0; next < queue.count; next++) {
        int32_t i = queue.items[next], source = sources[i];
        for (int32_t k = neighbours->starts[i]; k < neighbours->starts[i + 1]; k++) {
            int32_t j = neighbours->items[k];
            float left = own[source] - vec3_distance(points[source], points[j]);
            if (left > reach[j]) {
                reach[j] = left;
                sources[j] = source;
                LIST_PUSH(parting->arena, &queue, j);
            }
        }
    }
}

static void zone_spread(Parting *parting)
{
    parting_spread(parting, parting->given, parting->reach);
    parting->zone.count = 0;
    for (int32_t i = 0; i < (int32_t)parting->mesh.point_count; i++)
        if (parting->reach[i] > 0 && adjacency_count(&parting->rest->neighbours, i) > 0) {
            LIST_PUSH(parting->arena, &parting->zone, i);
            parting->in_zone[i] = true;
            float rim = smoothstepf(0, RIM_FALLOFFS * parting->options.falloff, parting->reach[i]);
            parting->freedom[i] = rim * painted_freedom(parting, i);
        }
}

// It is found on the pose as given, so that a repair does not creep away from the contact that called for it.
static void zone_find(Parting *parting)
{
    size_t count = parting->mesh.point_count;
    parting->reach = PLUSH_NEW(parting->arena, float, count);
    parting->freedom = PLUSH_NEW(parting->arena, float, count);
    parting->in_zone = PLUSH_NEW(parting->arena, bool, count);
    plush_parallel(count, 4 * GRAIN, mark_near, parting);
    zone_spread(parting);
}

// Faces that cross on its rim need room to melt.
static void zone_widen(Parting *parting)
{
    for (size_t i = 0; i < parting->mesh.point_count; i++)
        if (parting->cut[i])
            parting->reach[i] = maxf(parting->reach[i], ROOM_FALLOFFS * parting->options.falloff);
    zone_spread(parting);
}

// Contacts.

typedef struct {
    const Parting *parting;
    Contact *items;
    size_t count;
} Contacts;

static void find_contacts_of(void *context, PlushChunk chunk)
{
    const Contacts *contacts = context;
    for (size_t z = chunk.begin; z < chunk.end; z++) {
        contacts->items[2 * z] = contact_inside(contacts->parting, contacts->parting->zone.items[z]);
        contacts->items[2 * z + 1] = contact_outside(contacts->parting, contacts->parting->zone.items[z]);
    }
}

static Contacts find_contacts(const Parting *parting)
{
    Contacts contacts = {parting, PLUSH_NEW_RAW(parting->arena, Contact, 2 * parting->zone.count)};
    plush_parallel(parting->zone.count, GRAIN, find_contacts_of, &contacts);
    for (size_t c = 0; c < 2 * parting->zone.count; c++)
        if (contacts.items[c].triangle >= 0)
            contacts.items[contacts.count++] = contacts.items[c];
    return contacts;
}

static void project(Parting *parting, const Contact *contact, float step)
{
    Vec3 *points = parting->points;
    const int32_t *at = parting->mesh.triangles[contact->triangle].at;
    Vec3 place = trimesh_blend(&parting->mesh, points, contact->triangle, contact->weights);
    float lack = contact->least - vec3_dot(contact->normal, vec3_sub(points[contact->point], place));
    if (lack <= 0)
        return;
    Vec3 freedoms = {parting->freedom[at[0]], parting->freedom[at[1]], parting->freedom[at[2]]};
    Vec3 shares = vec3_mul(contact->weights, freedoms);
    float own = parting->freedom[contact->point], total = own + vec3_dot(shares, contact->weights);
    // Against something fixed, the contact that it would have had in return is missing.
    step *= 2 - minf(own, shares.x + shares.y + shares.z);
    Vec3 push = vec3_scale(contact->normal, step * contact->strength * lack / maxf(total, 0.1F));
    points[contact->point] = vec3_add_scaled(points[contact->point], push, own);
    for (int k = 0; k < 3; k++)
        points[at[k]] = vec3_add_scaled(points[at[k]], push, -vec3_axis(shares, k));
}

// Melting and relaxing.

static float edge_cosine(const TriMesh *mesh, const Edge *edge)
{
    return edge->uses != 2 ? 1 : vec3_dot(trimesh_normal(mesh, edge->faces[0]), trimesh_normal(mesh, edge->faces[1]));
}

static void melt_folds(Parting *parting, const Contacts *contacts, int round)
{
    const DeintersectRest *rest = parting->rest;
    float *fold = PLUSH_NEW(parting->arena, float, parting->mesh.point_count);
    for (size_t e = 0; e < rest->edges.count; e++) {
        const Edge *edge = &rest->edges.items[e];
        if (!parting->in_zone[edge->points[0]] && !parting->in_zone[edge->points[1]])
            continue;
        float amount = smoothstepf(FOLD_BEGINS, FOLD_FULL, rest->edge_cosines[e] - edge_cosine(&parting->mesh, edge));
        for (int end = 0; end < 2; end++)
            fold[edge->points[end]] = maxf(fold[edge->points[end]], amount);
    }
    for (size_t c = 0; c < contacts->count; c++)
        fold[contacts->items[c].point] = maxf(fold[contacts->items[c].point], contacts->items[c].crease);
    for (size_t z = 0; z < parting->zone.count; z++) {
        int32_t i = parting->zone.items[z];
        // The faces of an opened joint zigzag, which is no fold; melting would wring it shut again.
        fold[i] *= 1 - parting->opened[i];
        if (round >= PATIENT_ROUNDS && parting->cut[i])
            fold[i] = maxf(fold[i], 1 - SPARED * parting->opened[i]);
    }
    for (size_t z = 0; z < parting->zone.count; z++) {
        int32_t i = parting->zone.items[z];
        float amount = fold[i];
        for (int32_t k = rest->neighbours.starts[i]; k < rest->neighbours.starts[i + 1]; k++)
            amount = maxf(amount, MELT_SPILL * fold[rest->neighbours.items[k]]);
        parting->melt[i] += (1 - parting->melt[i]) * MELT_RATE * amount;
    }
}

// One Gauss-Seidel step sets a point to `base` plus `share` of the sum of its neighbours.
typedef struct {
    Vec3 base;
    float share;
} Spring;

static Vec3 neighbour_sum(const Adjacency *neighbours, const Vec3 *points, int32_t point)
{
    Vec3 sum = {0};
    for (int32_t k = neighbours->starts[point]; k < neighbours->starts[point + 1]; k++)
        sum = vec3_add(sum, points[neighbours->items[k]]);
    return sum;
}

static Spring spring_of(const Parting *parting, int32_t i)
{
    const DeintersectRest *rest = parting->rest;
    float ratio = minf(rest->spacing[i] / parting->options.falloff, 1), firm = 1 - parting->melt[i];
    float follow = parting->freedom[i] / (1 + ratio * ratio / 4 * firm);
    float share = follow / (float)adjacency_count(&rest->neighbours, i);
    Vec3 detail = vec3_add_scaled(vec3_scale(parting->input[i], follow),
                                  neighbour_sum(&rest->neighbours, parting->input, i), -share);
    // A bed that also sticks brings a dent to an end, where a springy one would leave a long, faint tail.
    Vec3 move = vec3_sub(parting->points[i], parting->input[i]);
    float stick = STICKING * parting->options.gap;
    detail = vec3_add_scaled(detail, move, -(1 - follow) * stick / (vec3_length(move) + stick / 3));
    return (Spring){vec3_add_scaled(vec3_scale(parting->input[i], 1 - follow), detail, firm), share};
}

static void relax(Parting *parting, const Contacts *contacts, float step)
{
    const IndexList *zone = &parting->zone;
    Spring *springs = PLUSH_NEW_RAW(parting->arena, Spring, zone->count);
    for (size_t z = 0; z < zone->count; z++)
        springs[z] = spring_of(parting, zone->items[z]);
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (size_t z = 0; z < zone->count; z++) {
            Vec3 sum = neighbour_sum(&parting->rest->neighbours, parting->points, zone->items[z]);
            parting->points[zone->items[z]] = vec3_add_scaled(springs[z].base, sum, springs[z].share);
        }
        for (size_t c = 0; c < contacts->count; c++)
            project(parting, &contacts->items[c], step);
    }
    // The bed pulls a deep dent partly shut again.
    for (int sweep = 0; sweep < FIRM_SWEEPS; sweep++)
        for (size_t c = 0; c < contacts->count; c++)
            project(parting, &contacts->items[c], step * contacts->items[c].firmness);
}

// After points have moved. Returns how many pairs of triangles cross.
static size_t look_again(Parting *parting)
{
    bvh_refit_triangles(parting->bvh, parting->points);
    parting->normals = trimesh_point_normals(parting->arena, &parting->mesh);
    return mark_cuts(parting, parting->in_zone);
}

// Adds the free neighbours of the points that cross.
static void grow_patch(const Parting *parting, bool *in_patch, IndexList *patch)
{
    const Adjacency *neighbours = &parting->rest->neighbours;
    for (size_t z = 0; z < parting->zone.count; z++) {
        int32_t i = parting->zone.items[z];
        for (int32_t k = neighbours->starts[i]; parting->cut[i] && k < neighbours->starts[i + 1]; k++) {
            int32_t j = neighbours->items[k];
            if (!in_patch[j] && painted_freedom(parting, j) >= 1 && parting->in_zone[j]) {
                in_patch[j] = true;
                LIST_PUSH(parting->arena, patch, j);
            }
        }
    }
}

// A limb that was buried whole comes out as a crumpled stump. Spanning that like a soap film leaves a smooth cap. The
// shape with the fewest crossings is kept.
static size_t span_what_crosses(Parting *parting, size_t cuts)
{
    const Adjacency *neighbours = &parting->rest->neighbours;
    size_t count = parting->mesh.point_count;
    Vec3 *points = parting->points, *best = PLUSH_COPY(parting->arena, Vec3, points, count);
    bool *in_patch = PLUSH_NEW(parting->arena, bool, count);
    IndexList patch = {0};
    for (int round = 0; round < SPANNING_ROUNDS && cuts; round++) {
        grow_patch(parting, in_patch, &patch);
        for (int sweep = 0; sweep < SPANNING_SWEEPS; sweep++)
            for (size_t p = 0; p < patch.count; p++)
                points[patch.items[p]] = vec3_scale(neighbour_sum(neighbours, points, patch.items[p]),
                                                    1 / (float)adjacency_count(neighbours, patch.items[p]));
        size_t left = look_again(parting);
        if (left < cuts) {
            cuts = left;
            memcpy(best, points, count * sizeof *best);
        }
    }
    memcpy(points, best, count * sizeof *best);
    return cuts;
}

static Parting parting_create(PlushArena *arena, const DeintersectRest *rest, DeintersectOptions options, Vec3 *points)
{
    size_t count = rest->mesh.point_count;
    Parting parting = {arena, rest, options, PLUSH_COPY(arena, Vec3, points, count), points, rest->mesh};
    parting.mesh.points = points;
    parting.bvh = bvh_posed(arena, rest->bvh, points);
    parting.normals = trimesh_point_normals(arena, &parting.mesh);
    parting.given = parting.input;
    parting.melt = PLUSH_NEW(arena, float, count);
    parting.opened = PLUSH_NEW(arena, float, count);
    parting.cut = PLUSH_NEW(arena, bool, count);
    parting.buried = PLUSH_NEW(arena, bool, count);
    return parting;
}

size_t deintersect(PlushArena *arena, const DeintersectRest *rest, DeintersectOptions options, Vec3 *points)
{
    if (!(options.gap > 0 && options.falloff > 0))
        return 0;
    Parting parting = parting_create(arena, rest, options, points);
    size_t cuts = mark_cuts(&parting, NULL);
    mark_buried(&parting);
    zone_find(&parting);
    if (parting.zone.count && parting_unwring(&parting)) {
        cuts = look_again(&parting);
        parting.input = PLUSH_COPY(arena, Vec3, points, rest->mesh.point_count);
    }
    for (int round = 0; parting.zone.count && round < (cuts ? 3 : 1) * options.iterations; round++) {
        if (round > 0 || parting.input != parting.given)
            mark_buried(&parting);
        if (cuts && round >= PATIENT_ROUNDS)
            zone_widen(&parting);
        Contacts contacts = find_contacts(&parting);
        melt_folds(&parting, &contacts, round);
        relax(&parting, &contacts, round < options.iterations ? STEP : LATE_STEP);
        cuts = look_again(&parting);
    }
    return cuts ? span_what_crosses(&parting, cuts) : 0;
}

static void measure_edges(PlushArena *arena, DeintersectRest *rest)
{
    const TriMesh *mesh = &rest->mesh;
    float *cosines = PLUSH_NEW_RAW(arena, float, rest->edges.count),
          *spacing = PLUSH_NEW(arena, float, mesh->point_count);
    for (size_t e = 0; e < rest->edges.count; e++) {
        const int32_t *ends = rest->edges.items[e].points;
        cosines[e] = edge_cosine(mesh, &rest->edges.items[e]);
        for (int end = 0; end < 2; end++)
            spacing[ends[end]] += vec3_distance(mesh->points[ends[0]], mesh->points[ends[1]]) /
                                  (float)adjacency_count(&rest->neighbours, ends[end]);
    }
    rest->edge_cosines = cosines;
    rest->spacing = spacing;
}

static void look_inside(PlushArena *arena, DeintersectRest *rest)
{
    size_t count = rest->mesh.point_count;
    Parting parting =
        parting_create(arena, rest, (DeintersectOptions){0}, PLUSH_COPY(arena, Vec3, rest->mesh.points, count));
    mark_cuts(&parting, NULL);
    mark_buried(&parting);
    SurfaceHit *backs = PLUSH_NEW_RAW(arena, SurfaceHit, count);
    for (int32_t i = 0; i < (int32_t)count; i++) {
        SurfaceHit *back = &backs[i];
        *back = parting_cast(&parting, i, vec3_scale(rest->normals[i], -1), THICKEST_LIMB * rest->size);
        if (back->triangle >= 0 &&
            (parting.buried[i] || vec3_dot(trimesh_cross(&rest->mesh, back->triangle), rest->normals[i]) > 0 ||
             rest->pieces[rest->mesh.triangles[back->triangle].at[0]] != rest->pieces[i]))
            back->triangle = -1;
    }
    rest->backs = backs;
    rest->buried = parting.buried;
}

const DeintersectRest *deintersect_prepare(PlushArena *arena, const TriMesh *mesh, float size)
{
    size_t piece_count;
    DeintersectRest *rest = PLUSH_NEW(arena, DeintersectRest, 1);
    rest->mesh = *mesh;
    rest->size = size;
    rest->edges = trimesh_edges(arena, mesh);
    rest->neighbours = edges_neighbours(arena, &rest->edges, mesh->point_count);
    rest->normals = trimesh_point_normals(arena, mesh);
    rest->pieces = trimesh_components(arena, mesh, &piece_count);
    rest->bvh = bvh_of_triangles(arena, mesh);
    measure_edges(arena, rest);
    look_inside(arena, rest);
    return rest;
}
