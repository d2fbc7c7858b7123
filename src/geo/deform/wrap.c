#include "geo/deform/wrap.h"

enum { GRAIN = 512 };
static const float ST_REACH = 0.5F;   // Of an edge, in `st` and in space: the outlines of the two meshes differ.
static const float ST_WEIGHT = 4;     // How much more a miss in `st` counts than one in space.
static const float FRONT_PENALTY = 2; // On the distance to a place that the point faces.

typedef struct {
    const WrapSheet *sheet;
    const WrapPoints *points;
    const Bvh *in_space, *in_st;
    float edge, st_edge; // Typical lengths.
    Anchor *anchors;
} Binding;

static bool is_allowed(const void *context, int32_t triangle)
{
    const WrapSheet *sheet = context;
    return !sheet->allowed || sheet->allowed[triangle];
}

static float facing_cost(const Binding *binding, size_t point, const SurfaceHit *place)
{
    const WrapPoints *points = binding->points;
    bool faces = points->normals && vec3_dot(points->normals[point], vec3_sub(place->point, points->points[point])) > 0;
    return faces ? FRONT_PENALTY * place->distance : place->distance;
}

// `nearest` is the distance to the sheet.
static SurfaceHit place_by_st(const Binding *binding, size_t point, float nearest, const SurfaceHitList *hits)
{
    const TriMesh *mesh = binding->sheet->mesh;
    SurfaceHit best = {.triangle = -1};
    float least = INFINITY;
    for (size_t h = 0; h < hits->count; h++) {
        SurfaceHit place = hits->items[h];
        float miss = place.distance * binding->edge / binding->st_edge;
        place.point = trimesh_blend(mesh, mesh->points, place.triangle, place.weights);
        place.distance = vec3_distance(place.point, binding->points->points[point]);
        float cost = ST_WEIGHT * miss + facing_cost(binding, point, &place);
        if (cost < least && place.distance <= nearest + ST_REACH * binding->edge &&
            is_allowed(binding->sheet, place.triangle)) {
            best = place;
            least = cost;
        }
    }
    return best;
}

static void bind_points(void *context, PlushChunk chunk)
{
    const Binding *binding = context;
    const WrapPoints *points = binding->points;
    SurfaceHitList hits = {0};
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        BvhFilter filter = {is_allowed, binding->sheet};
        SurfaceHit nearest = bvh_closest_with(binding->in_space, points->points[i], INFINITY, -1, &filter);
        hits.count = 0;
        if (binding->in_st)
            bvh_closest_all(chunk.scratch, binding->in_st, (Vec3){points->st[i].x, points->st[i].y, 0},
                            ST_REACH * binding->st_edge, &hits);
        SurfaceHit place = place_by_st(binding, i, nearest.distance, &hits);
        if (place.triangle < 0) {
            place = nearest;
            hits.count = 0;
            float reach = minf(facing_cost(binding, i, &place), nearest.distance + binding->edge);
            bvh_closest_all(chunk.scratch, binding->in_space, points->points[i], reach, &hits);
            for (size_t h = 0; h < hits.count; h++)
                if (is_allowed(binding->sheet, hits.items[h].triangle) &&
                    facing_cost(binding, i, &hits.items[h]) < facing_cost(binding, i, &place))
                    place = hits.items[h];
        }
        binding->anchors[i] = anchor_at(binding->sheet->mesh, binding->sheet->normals, place, points->points[i]);
    }
}

static float typical_edge(const TriMesh *mesh)
{
    return (float)sqrt(2 * trimesh_area(mesh) / (double)mesh->triangle_count);
}

static TriMesh laid_flat(PlushArena *arena, const WrapSheet *sheet)
{
    size_t count = sheet->mesh->triangle_count;
    Vec3 *points = PLUSH_NEW_RAW(arena, Vec3, 3 * count);
    Triangle *triangles = PLUSH_NEW_RAW(arena, Triangle, count);
    for (size_t c = 0; c < 3 * count; c++) {
        points[c] = (Vec3){sheet->st[c].x, sheet->st[c].y, 0};
        triangles[c / 3].at[c % 3] = (int32_t)c;
    }
    return (TriMesh){3 * count, count, points, triangles};
}

Anchor *wrap_bind(PlushArena *arena, const WrapSheet *sheet, const WrapPoints *points)
{
    Binding binding = {sheet, points, bvh_of_triangles(arena, sheet->mesh), .edge = typical_edge(sheet->mesh)};
    binding.anchors = PLUSH_NEW_RAW(arena, Anchor, points->count);
    if (sheet->st && points->st) {
        TriMesh flat = laid_flat(arena, sheet);
        binding.st_edge = typical_edge(&flat);
        binding.in_st = binding.st_edge > 0 ? bvh_of_triangles(arena, &flat) : NULL;
    }
    plush_parallel(points->count, GRAIN, bind_points, &binding);
    return binding.anchors;
}

const Vec2 *value_triangle_st(PlushArena *arena, const PlushValue *value, const TriMesh *mesh)
{
    Vec2 *values = NULL;
    for (size_t p = 0; p < value->part_count; p++) {
        const Vec2 *on_corners = plush_part_items(&value->parts[p], "st", PLUSH_ON_CORNER, PLUSH_TYPE_VEC2);
        const Vec2 *on_points = plush_part_items(&value->parts[p], "st", PLUSH_ON_POINT, PLUSH_TYPE_VEC2);
        if (!on_corners && !on_points)
            continue;
        values = values ? values : PLUSH_NEW(arena, Vec2, 3 * mesh->triangle_count);
        for (size_t c = 3 * mesh->triangle_starts[p]; c < 3 * mesh->triangle_starts[p + 1]; c++)
            values[c] = on_corners ? on_corners[mesh->corners[c / 3].at[c % 3]]
                                   : on_points[mesh->triangles[c / 3].at[c % 3] - mesh->point_starts[p]];
    }
    return values;
}
