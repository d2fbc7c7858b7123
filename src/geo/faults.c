#include "geo/faults.h"

#include "geo/attribute.h"
#include "geo/cuts.h"

enum { POINTS_PER_CHUNK = 1024 };

#define ROOM_IN_DEPTHS 3.0F  // The gap that cloth needs, in units of the depth that is tolerated.
#define PANEL_MISMATCH 0.25F // Beyond this share, `st` is taken for a texture's coordinates.

Solid solid_posed(PlushArena *arena, const TriMesh *mesh, const Bvh *rest)
{
    const Bvh *tree = bvh_posed(arena, rest, mesh->points);
    return (Solid){*mesh, tree, winding_build(arena, tree)};
}

static bool is_inside(const Solid *solid, Vec3 point) { return fabsf(winding_at(solid->winding, point)) > 0.5F; }

// A point from which a ray gets away is outside, and most do one way or the other, which is cheap to find.
static bool may_be_inside(const Solid *solid, Vec3 point)
{
    Box bounds = bvh_bounds(solid->tree);
    Vec3 size = box_size(bounds), away = vec3_sub(point, box_centre(bounds));
    Vec3 direction = size.x < size.z ? (Vec3){copysignf(1, away.x), 0, 0} : (Vec3){0, 0, copysignf(1, away.z)};
    return bvh_ray(solid->tree, point, direction, INFINITY, NULL).triangle >= 0 &&
           bvh_ray(solid->tree, point, vec3_scale(direction, -1), INFINITY, NULL).triangle >= 0;
}

typedef struct {
    const Solid *solid;
    const Vec3 *points;
    float room;
    float *depths; // Negative where pinched.
} DepthJob;

static void find_depths(void *context, PlushChunk chunk)
{
    const DepthJob *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        Vec3 point = job->points[i];
        if (!may_be_inside(job->solid, point) || !is_inside(job->solid, point))
            continue;
        SurfaceHit hit = bvh_closest(job->solid->tree, point, INFINITY);
        Vec3 beyond = vec3_add_scaled(hit.point, vec3_unit(vec3_sub(hit.point, point)), job->room);
        job->depths[i] = is_inside(job->solid, beyond) ? -hit.distance : hit.distance;
    }
}

void tally_inside(PlushArena *arena, const Solid *solid, const Vec3 *points, size_t count, float depth, Tally *inside,
                  Tally *pinched)
{
    DepthJob job = {solid, points, ROOM_IN_DEPTHS * depth, PLUSH_NEW(arena, float, count)};
    plush_parallel(count, POINTS_PER_CHUNK, find_depths, &job);
    for (size_t i = 0; i < count; i++) {
        tally_add(inside, job.depths[i], depth, points[i]);
        tally_add(pinched, -job.depths[i], depth, points[i]);
    }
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
