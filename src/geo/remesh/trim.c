// Short edges collapse onto one of their ends, shortest first. A thin limb shrinks to a girdle of three edges, where
// a collapse would pinch the surface: there the limb is cut off, and the girdle becomes a face.
#include "geo/remesh/trim.h"

#include "geo/adjacency.h"
#include "geo/contact/cuts.h"

enum { MAX_PASSES = 200 };
static const float LONGEST_EDGE = 2.2F;   // In lengths of the detail.
static const float LONGEST_GIRDLE = 4.5F; // Likewise.
static const float LARGEST_LIMB = 40;     // Area, in squares of the detail.
static const float LEAST_FACING = 0.1F;   // Cosine of the most that a collapse may turn a face.
static const float SPIKE_COSINE = 0.62F;  // Of the mean angle between a spike's axis and its edges.

typedef struct {
    PlushArena *pass;
    TriMesh mesh;
    Triangle *triangles;
    int32_t *faces;
    bool *keep;
    float detail;
    // These last for one pass.
    Adjacency fans, neighbours;
    const Bvh *bvh;
    IndexList near;
    const bool *spikes;
    bool *touched;
    int32_t *flood_of, floods;
} Trim;

static float distance_of(const Trim *trim, int32_t a, int32_t b)
{
    return vec3_distance(trim->mesh.points[a], trim->mesh.points[b]);
}

static void touch_around(Trim *trim, int32_t point)
{
    for (int32_t k = trim->neighbours.starts[point]; k < trim->neighbours.starts[point + 1]; k++)
        trim->touched[trim->neighbours.items[k]] = true;
    trim->touched[point] = true;
}

// A third point, on neither of the edge's faces, that both of its ends are joined to; or -1.
static int32_t find_girdle(const Trim *trim, const Edge *edge)
{
    const Adjacency *neighbours = &trim->neighbours;
    for (int32_t k = neighbours->starts[edge->points[0]]; k < neighbours->starts[edge->points[0] + 1]; k++) {
        int32_t third = neighbours->items[k];
        if (!triangle_has(trim->triangles[edge->faces[0]], third) &&
            !triangle_has(trim->triangles[edge->faces[1]], third) && adjacency_has(neighbours, third, edge->points[1]))
            return third;
    }
    return -1;
}

// Lists the points beyond the girdle on the side of one of the edge's faces, if that is a limb that may go.
static bool flood_limb(Trim *trim, const Edge *edge, Triangle girdle, int side, IndexList *limb)
{
    int32_t other_side = triangle_opposite(trim->triangles[edge->faces[1 - side]], edge), flood = ++trim->floods;
    LIST_PUSH(trim->pass, limb, triangle_opposite(trim->triangles[edge->faces[side]], edge));
    trim->flood_of[limb->items[0]] = flood;
    float area = 0;
    for (size_t next = 0; next < limb->count; next++) {
        int32_t point = limb->items[next];
        if (point == other_side || trim->keep[point] || trim->touched[point])
            return false;
        for (int32_t k = trim->fans.starts[point]; k < trim->fans.starts[point + 1]; k++) {
            area += vec3_length(trimesh_cross(&trim->mesh, trim->fans.items[k])) / 6;
            for (int c = 0; c < 3; c++) {
                int32_t beyond = trim->triangles[trim->fans.items[k]].at[c];
                if (trim->flood_of[beyond] != flood && !triangle_has(girdle, beyond))
                    LIST_PUSH(trim->pass, limb, beyond);
                trim->flood_of[beyond] = flood;
            }
        }
        if (area > LARGEST_LIMB * trim->detail * trim->detail)
            return false;
    }
    return true;
}

static bool cut_limb(Trim *trim, const Edge *edge, int32_t third)
{
    int32_t a = edge->points[0], b = edge->points[1];
    float length = distance_of(trim, a, b) + distance_of(trim, b, third) + distance_of(trim, third, a);
    if (trim->touched[third] || length > LONGEST_GIRDLE * trim->detail)
        return false;
    Triangle caps[2] = {{{a, b, third}}, {{b, a, third}}};
    IndexList limbs[2] = {0};
    bool first = flood_limb(trim, edge, caps[0], 0, &limbs[0]), second = flood_limb(trim, edge, caps[1], 1, &limbs[1]);
    if (!first && !second)
        return false;
    int side = !first || (second && limbs[1].count < limbs[0].count);
    for (size_t i = 0; i < limbs[side].count; i++) {
        int32_t point = limbs[side].items[i];
        for (int32_t k = trim->fans.starts[point]; k < trim->fans.starts[point + 1]; k++)
            trim->faces[trim->fans.items[k]] |= INT32_MIN;
        touch_around(trim, point);
    }
    trim->triangles[edge->faces[side]] = caps[side];
    trim->faces[edge->faces[side]] &= INT32_MAX;
    return true;
}

// The volume that the surface sweeps as `from` slides to `to`; infinite if that is not allowed.
static float collapse_cost(const Trim *trim, int32_t from, int32_t to)
{
    if (trim->keep[from] || (trim->spikes[to] && !trim->spikes[from] && distance_of(trim, from, to) > trim->detail))
        return INFINITY;
    const Vec3 *points = trim->mesh.points;
    float cost = 0;
    for (int32_t k = trim->fans.starts[from]; k < trim->fans.starts[from + 1]; k++) {
        Triangle triangle = trim->triangles[trim->fans.items[k]];
        if (triangle_has(triangle, to))
            continue;
        triangle = triangle_with(triangle, from, to);
        Vec3 before = trimesh_cross(&trim->mesh, trim->fans.items[k]);
        Vec3 after = trimesh_cross(&(TriMesh){.points = points, .triangles = &triangle}, 0);
        if (vec3_dot(before, after) < LEAST_FACING * vec3_length(before) * vec3_length(after))
            return INFINITY;
        for (int c = 0; c < 3; c++)
            if (distance_of(trim, triangle.at[c], to) > LONGEST_EDGE * trim->detail)
                return INFINITY;
        cost += fabsf(vec3_dot(before, vec3_sub(points[to], points[from])));
    }
    return trim->spikes[from] ? 0 : cost;
}

// Whether the collapse would run the surface through another stretch of itself, as from one lip into the other.
static bool collapse_cuts(Trim *trim, int32_t from, int32_t to)
{
    const Vec3 *points = trim->mesh.points;
    for (int32_t k = trim->fans.starts[from]; k < trim->fans.starts[from + 1]; k++) {
        if (triangle_has(trim->triangles[trim->fans.items[k]], to))
            continue;
        Triangle moved = triangle_with(trim->triangles[trim->fans.items[k]], from, to);
        Box box = trimesh_box(&(TriMesh){.points = points, .triangles = &moved}, 0);
        trim->near.count = 0; // The tree is as old as the pass, and others have moved about as far since.
        bvh_overlap(trim->pass, trim->bvh, box_pad(box, distance_of(trim, from, to)), &trim->near);
        for (size_t n = 0; n < trim->near.count; n++) {
            int32_t t = trim->near.items[n];
            Triangle other = trim->triangles[t];
            if (trim->faces[t] >= 0 && !triangle_has(other, from) && box_overlaps(box, trimesh_box(&trim->mesh, t)) &&
                triangles_cut(points, moved, other))
                return true;
        }
    }
    return false;
}

static bool collapse(Trim *trim, const Edge *edge)
{
    float costs[2] = {collapse_cost(trim, edge->points[0], edge->points[1]),
                      collapse_cost(trim, edge->points[1], edge->points[0])};
    int end = costs[1] < costs[0];
    int32_t from = edge->points[end], to = edge->points[1 - end];
    bool tetrahedron = adjacency_count(&trim->neighbours, from) + adjacency_count(&trim->neighbours, to) <= 6;
    if (isinf(costs[end]) || tetrahedron || collapse_cuts(trim, from, to))
        return false;
    for (int32_t k = trim->fans.starts[from]; k < trim->fans.starts[from + 1]; k++) {
        int32_t t = trim->fans.items[k];
        trim->faces[t] |= triangle_has(trim->triangles[t], to) ? INT32_MIN : 0;
        trim->triangles[t] = triangle_with(trim->triangles[t], from, to);
    }
    touch_around(trim, from);
    touch_around(trim, to);
    return true;
}

// A triangle that is to go has the sign bit of its face set.
static void sweep_away(Trim *trim)
{
    size_t kept = 0;
    for (size_t t = 0; t < trim->mesh.triangle_count; t++)
        if (trim->faces[t] >= 0) {
            trim->triangles[kept] = trim->triangles[t];
            trim->faces[kept++] = trim->faces[t];
        }
    trim->mesh.triangle_count = kept;
}

// Flags the tips of spikes, such as a finger leaves behind.
static const bool *find_spikes(const Trim *trim)
{
    const Vec3 *points = trim->mesh.points;
    bool *spikes = PLUSH_NEW(trim->pass, bool, trim->mesh.point_count);
    for (size_t i = 0; i < trim->mesh.point_count; i++) {
        Vec3 lean = {0};
        for (int32_t k = trim->neighbours.starts[i]; !trim->keep[i] && k < trim->neighbours.starts[i + 1]; k++)
            lean = vec3_add(lean, vec3_unit(vec3_sub(points[trim->neighbours.items[k]], points[i])));
        spikes[i] = vec3_length(lean) > SPIKE_COSINE * (float)adjacency_count(&trim->neighbours, i);
    }
    return spikes;
}

static bool trim_pass(Trim *trim)
{
    plush_poll();
    plush_arena_clear(trim->pass);
    Edges edges = trimesh_edges(trim->pass, &trim->mesh);
    trim->fans = trimesh_point_triangles(trim->pass, &trim->mesh);
    trim->neighbours = edges_neighbours(trim->pass, &edges, trim->mesh.point_count);
    trim->bvh = bvh_of_triangles(trim->pass, &trim->mesh);
    trim->spikes = find_spikes(trim);
    trim->near = (IndexList){0};
    trim->touched = PLUSH_NEW(trim->pass, bool, trim->mesh.point_count);
    uint64_t *keys = PLUSH_NEW_RAW(trim->pass, uint64_t, edges.count);
    int32_t *order = PLUSH_NEW_RAW(trim->pass, int32_t, edges.count);
    size_t count = 0;
    for (size_t e = 0; e < edges.count; e++) {
        const int32_t *ends = edges.items[e].points;
        float share = distance_of(trim, ends[0], ends[1]) / trim->detail;
        if (edges.items[e].uses != 2 || edges.items[e].balance != 0) {
            trim->keep[ends[0]] = trim->keep[ends[1]] = true;
        } else if (share < (trim->spikes[ends[0]] || trim->spikes[ends[1]] ? LONGEST_EDGE : 1) &&
                   !(trim->keep[ends[0]] && trim->keep[ends[1]])) {
            keys[count] = (uint64_t)(share * 0x1p16F);
            order[count++] = (int32_t)e;
        }
    }
    sort_keys(trim->pass, keys, order, count);
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        const Edge *edge = &edges.items[order[i]];
        if (trim->touched[edge->points[0]] || trim->touched[edge->points[1]])
            continue;
        int32_t third = find_girdle(trim, edge);
        changed |= third >= 0 ? cut_limb(trim, edge, third) : collapse(trim, edge);
    }
    sweep_away(trim);
    return changed;
}

TriMesh trim(PlushArena *arena, const TriMesh *mesh, const bool *keep, float detail)
{
    Trim trim = {plush_arena_create(arena), {mesh->point_count, mesh->triangle_count, mesh->points}, .detail = detail};
    trim.mesh.origin = mesh->origin;
    trim.mesh.triangles = trim.triangles = PLUSH_COPY(arena, Triangle, mesh->triangles, mesh->triangle_count);
    trim.mesh.faces = trim.faces = PLUSH_NEW_RAW(arena, int32_t, mesh->triangle_count);
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const int32_t *at = mesh->triangles[t].at;
        bool collapsed = at[0] == at[1] || at[1] == at[2] || at[2] == at[0];
        trim.faces[t] = collapsed ? -1 : mesh->faces ? mesh->faces[t] : (int32_t)t;
    }
    sweep_away(&trim);
    trim.keep = PLUSH_COPY(arena, bool, keep, mesh->point_count);
    trim.flood_of = PLUSH_NEW(arena, int32_t, mesh->point_count);
    for (int pass = 0; pass < MAX_PASSES && trim_pass(&trim);)
        pass++;
    plush_arena_destroy(trim.pass);
    return trim.mesh;
}
