#include "geo/contact/faults.h"

#include "geo/attribute.h"
#include "geo/contact/cuts.h"

#define ROOM_IN_DEPTHS 3.0F  // The gap that cloth needs, in units of the depth that is tolerated.
#define PANEL_MISMATCH 0.25F // Beyond this share, `st` is taken for a texture's coordinates.

// Points sorted into square columns that run along z.
typedef struct {
    float per_metre;
    int32_t side;
    Adjacency members;
} Columns;

static int32_t column_step(const Columns *columns, float offset)
{
    return (int32_t)clampf(offset * columns->per_metre, 0, (float)(columns->side - 1));
}

static Columns columns_of(PlushArena *arena, const Vec3 *points, size_t count, Box bounds)
{
    Vec3 size = box_size(bounds);
    Columns columns = {.side = (int32_t)sqrt((double)count) + 1};
    columns.per_metre = (float)columns.side / maxf(maxf(size.x, size.y), 1e-9F);
    int32_t *keys = PLUSH_NEW_RAW(arena, int32_t, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = column_step(&columns, points[i].y - bounds.low.y) * columns.side +
                  column_step(&columns, points[i].x - bounds.low.x);
    columns.members = adjacency_invert(arena, keys, count, (size_t)columns.side * (size_t)columns.side);
    return columns;
}

// 1 or -1, by the way that it faces, if the triangle lies beyond the point along z.
static int crossing(Vec3 a, Vec3 b, Vec3 c, Vec3 point)
{
    a = vec3_sub(a, point);
    b = vec3_sub(b, point);
    c = vec3_sub(c, point);
    float u = b.x * c.y - b.y * c.x, v = c.x * a.y - c.y * a.x, w = a.x * b.y - a.y * b.x;
    float depth = u * a.z + v * b.z + w * c.z;
    return ((minf(u, minf(v, w)) >= 0) & (depth > 0)) - ((maxf(u, maxf(v, w)) <= 0) & (depth < 0));
}

// The points from which a ray leaves the mesh more often than it enters, or less: a cheap first test of being inside.
static IndexList find_enclosed(PlushArena *arena, const TriMesh *mesh, const Vec3 *points, size_t count)
{
    Box bounds = box_of_points(points, count);
    Columns columns = columns_of(arena, points, count, bounds);
    int32_t *balances = PLUSH_NEW(arena, int32_t, count);
    bounds.high.z = INFINITY;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        Box box = trimesh_box(mesh, t);
        if (!box_overlaps(box, bounds))
            continue;
        const int32_t *at = mesh->triangles[t].at;
        Vec3 low = vec3_sub(box.low, bounds.low), high = vec3_sub(box.high, bounds.low);
        int32_t left = column_step(&columns, low.x), right = column_step(&columns, high.x);
        for (int32_t row = column_step(&columns, low.y); row <= column_step(&columns, high.y); row++) {
            const int32_t *starts = columns.members.starts + row * columns.side;
            for (int32_t k = starts[left]; k < starts[right + 1]; k++) {
                int32_t i = columns.members.items[k];
                balances[i] += crossing(mesh->points[at[0]], mesh->points[at[1]], mesh->points[at[2]], points[i]);
            }
        }
    }
    IndexList enclosed = {0};
    for (size_t i = 0; i < count; i++)
        if (balances[i])
            LIST_PUSH(arena, &enclosed, (int32_t)i);
    return enclosed;
}

static bool is_inside(const Winding *winding, Vec3 point) { return fabsf(winding_at(winding, point)) > 0.5F; }

void solid_pose(PlushArena *arena, Solid *solid)
{
    if (!solid->tree)
        solid->tree = bvh_posed(arena, solid->rest, solid->mesh.points);
}

void tally_inside(PlushArena *arena, Solid *solid, const Vec3 *points, size_t count, float depth, Tally *inside,
                  Tally *pinched)
{
    IndexList enclosed = find_enclosed(arena, &solid->mesh, points, count);
    if (enclosed.count && !solid->winding) {
        solid_pose(arena, solid);
        solid->winding = winding_build(arena, solid->tree);
    }
    *inside = *pinched = (Tally){0};
    for (size_t k = 0; k < enclosed.count; k++) {
        Vec3 point = points[enclosed.items[k]];
        if (!is_inside(solid->winding, point))
            continue;
        SurfaceHit hit = bvh_closest(solid->tree, point, INFINITY);
        Vec3 beyond = vec3_add_scaled(hit.point, vec3_unit(vec3_sub(hit.point, point)), ROOM_IN_DEPTHS * depth);
        tally_add(is_inside(solid->winding, beyond) ? pinched : inside, hit.distance, depth, point);
        plush_poll();
    }
    inside->total = pinched->total = count;
}

Tally *tally_crossings(PlushArena *arena, const TriMesh *mesh, const Bvh *tree)
{
    PairList pairs = cuts_within(arena, mesh, tree, NULL);
    float *cuts = PLUSH_NEW(arena, float, mesh->triangle_count);
    for (size_t i = 0; i < pairs.count; i++) {
        cuts[pairs.items[i].first]++;
        cuts[pairs.items[i].second]++;
    }
    Tally *tallies = PLUSH_NEW(arena, Tally, mesh->part_count);
    for (size_t p = 0; p < mesh->part_count; p++)
        for (size_t t = mesh->triangle_starts[p]; t < mesh->triangle_starts[p + 1]; t++)
            tally_add(&tallies[p], cuts[t], 0, mesh->points[mesh->triangles[t].at[0]]);
    return tallies;
}

// NULL if the part has no `st`.
static float *panel_lengths(PlushArena *arena, const PlushPart *part, const Edges *edges)
{
    const Vec2 *on_corners = plush_part_items(part, "st", PLUSH_ON_CORNER, PLUSH_TYPE_VEC2);
    const Vec2 *on_points = plush_part_items(part, "st", PLUSH_ON_POINT, PLUSH_TYPE_VEC2);
    if (!on_corners && !on_points)
        return NULL;
    float *lengths = PLUSH_NEW(arena, float, edges->count);
    for (size_t face = 0; face < part->face_count; face++)
        for (int32_t c = part->starts[face]; c < part->starts[face + 1]; c++) {
            int32_t next = c + 1 < part->starts[face + 1] ? c + 1 : part->starts[face], edge = edges->of_corner[c];
            Vec2 side = on_corners ? vec2_sub(on_corners[next], on_corners[c])
                                   : vec2_sub(on_points[part->corners[next]], on_points[part->corners[c]]);
            lengths[edge] += vec2_length(side) / (float)edges->items[edge].uses;
        }
    return lengths;
}

static float edge_length(const Edge *edge, const Vec3 *points)
{
    return vec3_distance(points[edge->points[0]], points[edge->points[1]]);
}

RestLengths rest_lengths(PlushArena *arena, const PlushPart *part)
{
    Edges edges = mesh_edges(arena, part);
    float *flat = panel_lengths(arena, part, &edges), *posed = PLUSH_NEW_RAW(arena, float, edges.count);
    double total = 0, mismatch = 0;
    for (size_t i = 0; i < edges.count; i++) {
        total += posed[i] = edge_length(&edges.items[i], part->points);
        mismatch += flat ? fabsf(flat[i] - posed[i]) : 0;
    }
    float *lengths = flat && mismatch < PANEL_MISMATCH * total ? flat : posed;
    const PlushAttribute *pin = plush_part_find(part, "pin");
    for (size_t i = 0; pin && pin->domain == PLUSH_ON_POINT && i < edges.count; i++)
        if (attribute_size(pin, (size_t)edges.items[i].points[0]) >= 1 &&
            attribute_size(pin, (size_t)edges.items[i].points[1]) >= 1)
            lengths[i] = 0;
    return (RestLengths){edges, lengths};
}

Tally tally_strain(const RestLengths *rest, const Vec3 *points, float tolerance)
{
    Tally tally = {0};
    for (size_t i = 0; i < rest->edges.count; i++) {
        const Edge *edge = &rest->edges.items[i];
        if (rest->lengths[i] > 0)
            tally_add(&tally, fabsf(edge_length(edge, points) / rest->lengths[i] - 1), tolerance,
                      points[edge->points[0]]);
    }
    return tally;
}

static Vec3 acceleration(const Vec3 *track) { return vec3_add_scaled(vec3_add(track[0], track[2]), track[1], -2); }

// A sudden step of some length gives that length. Falling, swinging and a single blow give nothing.
static float reversal(const Vec3 *track)
{
    return sqrtf(maxf(-vec3_dot(acceleration(track), acceleration(track + 1)), 0));
}

float pop_size(const Vec3 point[POP_FRAMES], const Vec3 skin[POP_FRAMES])
{
    Vec3 over_skin[POP_FRAMES];
    for (int k = 0; k < POP_FRAMES; k++)
        over_skin[k] = vec3_sub(point[k], skin[k]);
    float jolt = maxf(vec3_length(acceleration(skin)), vec3_length(acceleration(skin + 1)));
    float speed = minf(vec3_distance(over_skin[0], over_skin[1]), vec3_distance(over_skin[2], over_skin[3]));
    return minf(reversal(point), reversal(over_skin)) - jolt - speed / 2;
}
