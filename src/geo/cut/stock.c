#include "geo/cut/stock.h"

#include "geo/attribute.h"
#include "geo/closest.h"
#include "geo/remesh/solid.h"
#include "value/part.h"
#include "value/select.h"

#include <float.h>
#include <string.h>

enum { PARTS_PER_CHUNK = 8 };

static const double FLAT = 4; // Grains of thickness.

static Vec3d unit_or_zero(Vec3d a) { return vec3d_length(a) > 0 ? vec3d_scale(a, 1 / vec3d_length(a)) : a; }

// The polygon as one facet, if it is flat.
static bool add_polygon(PlushArena *arena, Stock *stock, const int32_t *corners, int32_t count, int32_t source)
{
    Polyhedron *solid = &stock->solid;
    const Vec3d *points = solid->points.items;
    Vec3d hub = points[corners[0]], normal = {0};
    for (int32_t i = 2; i < count; i++)
        normal =
            vec3d_add(normal, vec3d_cross(vec3d_sub(points[corners[i - 1]], hub), vec3d_sub(points[corners[i]], hub)));
    normal = unit_or_zero(normal);
    for (int32_t i = 1; count > 3 && i < count; i++)
        if (vec3d_length(normal) == 0 || fabs(vec3d_dot(normal, vec3d_sub(points[corners[i]], hub))) > stock->grain)
            return false;
    for (int32_t i = 0; i < count; i++)
        LIST_PUSH(arena, &solid->sides, (Side){corners[i], corners[(i + 1) % count]});
    polyhedron_end_facet(arena, solid, normal, source);
    return true;
}

static void build_solid(PlushArena *arena, Stock *stock)
{
    const TriMesh *closed = &stock->closed;
    const PlushPart *part = &stock->part;
    Polyhedron *solid = &stock->solid;
    solid->points.count = solid->sides.count = solid->facets.count = 0;
    for (size_t i = 0; i < closed->point_count; i++)
        LIST_PUSH(arena, &solid->points, vec3d_from(closed->points[i]));
    bool is_mended = closed->triangles != stock->mesh.triangles;
    for (size_t t = 0; t < closed->triangle_count; t++) {
        if (!is_mended && (t == 0 || stock->mesh.faces[t] != stock->mesh.faces[t - 1])) {
            const int32_t *start = &part->starts[stock->mesh.faces[t]];
            if (add_polygon(arena, stock, part->corners + start[0], start[1] - start[0], (int32_t)t)) {
                t += (size_t)(start[1] - start[0] - 3);
                continue;
            }
        }
        add_polygon(arena, stock, closed->triangles[t].at, 3, t < stock->mesh.triangle_count ? (int32_t)t : FACET_CUT);
    }
}

static void turn_outwards(PlushArena *arena, TriMesh *mesh)
{
    Triangle *turned = PLUSH_NEW_RAW(arena, Triangle, mesh->triangle_count);
    for (size_t t = 0; t < mesh->triangle_count; t++)
        turned[t] = (Triangle){{mesh->triangles[t].at[0], mesh->triangles[t].at[2], mesh->triangles[t].at[1]}};
    mesh->triangles = turned;
}

static void prepare_attributes(PlushArena *arena, PlushPart *part)
{
    static const char *const sharp[] = {"st", "N"};
    for (size_t i = 0; i < COUNT_OF(sharp); i++) {
        const PlushAttribute *old = plush_part_find(part, sharp[i]);
        if (old && old->domain != PLUSH_ON_CORNER)
            plush_part_share(arena, part, attribute_promote(arena, part, old, PLUSH_ON_CORNER, REDUCE_FIRST));
    }
    if (!plush_part_text(part, SOURCE_ATTRIBUTE))
        plush_part_set_text(arena, part, SOURCE_ATTRIBUTE, PLUSH_ON_PART, &part->name);
    plush_part_remove(arena, part, "subdivision"); // It would round the pieces off.
}

// About `origin`. Seams are welded, faces turned outwards and holes capped.
static Stock stock_of_part(PlushArena *arena, const PlushPart *part, Vec3d origin)
{
    Stock stock = {*part, trimesh_of_value(arena, &(PlushValue){1, part}, origin)};
    prepare_attributes(arena, &stock.part);
    stock.closed = solid_close(arena, &stock.mesh);
    if (trimesh_volume(&stock.closed) < 0)
        turn_outwards(arena, &stock.closed);
    stock.bvh = bvh_of_triangles(arena, &stock.closed);
    stock.winding = winding_build(arena, stock.bvh);
    Box box = bvh_bounds(stock.bvh);
    Vec3 reach = vec3_max(box.high, vec3_scale(box.low, -1));
    stock.grain = part->face_count ? FLT_EPSILON * maxf(reach.x, maxf(reach.y, reach.z)) : 0;
    stock.is_flat = !(trimesh_volume(&stock.closed) > FLAT * stock.grain * trimesh_area(&stock.closed) / 2);
    build_solid(arena, &stock);
    return stock;
}

typedef struct {
    PlushArena *arena;
    const PlushValue *value;
    Stock *stocks;
} Stocking;

static void stock_chunk(void *context, PlushChunk chunk)
{
    const Stocking *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++)
        job->stocks[i] = stock_of_part(job->arena, &job->value->parts[i], value_origin(job->value));
}

Stock *stocks_of_value(PlushArena *arena, const PlushValue *value)
{
    Stocking job = {arena, value, PLUSH_NEW_RAW(arena, Stock, value->part_count)};
    plush_parallel(value->part_count, PARTS_PER_CHUNK, stock_chunk, &job);
    return job.stocks;
}

// Carrying attributes.

typedef struct {
    int32_t triangle;
    Vec3 weights;
} Spot;

static bool is_own_triangle(const void *context, int32_t triangle)
{
    return (size_t)triangle < ((const Stock *)context)->mesh.triangle_count;
}

// The nearest place on the face that has this triangle.
static Spot spot_on_face(const TriMesh *mesh, int32_t triangle, Vec3 place)
{
    Spot best = {triangle};
    float least = INFINITY;
    for (int32_t t = triangle; (size_t)t < mesh->triangle_count && mesh->faces[t] == mesh->faces[triangle]; t++) {
        const int32_t *at = mesh->triangles[t].at;
        Vec3 weights = closest_on_triangle(place, mesh->points[at[0]], mesh->points[at[1]], mesh->points[at[2]]);
        float distance = vec3_distance(place, trimesh_blend(mesh, mesh->points, (size_t)t, weights));
        if (distance < least) {
            least = distance;
            best = (Spot){t, weights};
        }
    }
    return best;
}

static void blend(PlushArena *arena, PlushArena *scratch, const Stock *stock, PlushPart *piece, PlushDomain domain,
                  const Spot *spots)
{
    size_t count = plush_part_count(piece, domain);
    int32_t *starts = PLUSH_NEW(scratch, int32_t, count + 1);
    Triangle *sources = PLUSH_NEW_RAW(scratch, Triangle, count);
    Vec3 *weights = PLUSH_NEW_RAW(scratch, Vec3, count);
    for (size_t i = 0; i < count; i++) {
        starts[i + 1] = starts[i] + 3;
        sources[i] = (domain == PLUSH_ON_POINT ? stock->mesh.triangles : stock->mesh.corners)[spots[i].triangle];
        weights[i] = spots[i].weights;
    }
    part_blend_attributes(arena, piece, &stock->part, domain, starts, (const int32_t *)sources, (const float *)weights);
}

static void carry_attributes(PlushArena *arena, PlushArena *scratch, const Stock *stock, const Polyhedron *shell,
                             PlushPart *piece)
{
    const Facet *facets = shell->facets.items;
    Spot *of_points = PLUSH_NEW_RAW(scratch, Spot, piece->point_count);
    Spot *of_corners = PLUSH_NEW_RAW(scratch, Spot, piece->corner_count);
    int32_t *faces = PLUSH_NEW_RAW(scratch, int32_t, piece->face_count);
    memset(of_points, -1, piece->point_count * sizeof *of_points);
    for (size_t f = 0; f < piece->face_count; f++)
        for (int32_t k = facets[f].begin; facets[f].source != FACET_CUT && k < facets[f].end; k++)
            of_points[piece->corners[k]] = of_corners[k] =
                spot_on_face(&stock->mesh, facets[f].source, piece->points[piece->corners[k]]);
    for (size_t i = 0; i < piece->point_count; i++)
        if (of_points[i].triangle < 0) {
            BvhFilter own = {is_own_triangle, stock};
            SurfaceHit hit = bvh_closest_with(stock->bvh, piece->points[i], INFINITY, -1, &own);
            of_points[i] = spot_on_face(&stock->mesh, hit.triangle, piece->points[i]);
        }
    for (size_t f = 0; f < piece->face_count; f++) {
        for (int32_t k = facets[f].begin; facets[f].source == FACET_CUT && k < facets[f].end; k++)
            of_corners[k] = of_points[piece->corners[k]];
        faces[f] = stock->mesh.faces[of_corners[facets[f].begin].triangle];
    }
    blend(arena, scratch, stock, piece, PLUSH_ON_POINT, of_points);
    blend(arena, scratch, stock, piece, PLUSH_ON_CORNER, of_corners);
    part_gather_attributes(arena, piece, &stock->part, PLUSH_ON_FACE, faces);
}

// The piece's own new buffers may still be written to. If the stock had no `st`, every face is given it.
static void dress_cut_faces(PlushArena *arena, const Polyhedron *shell, PlushPart *piece)
{
    uint8_t *inside = (uint8_t *)plush_part_items(piece, INSIDE_GROUP, PLUSH_ON_FACE, PLUSH_TYPE_BOOL);
    Vec3 *normals = (Vec3 *)plush_part_items(piece, "N", PLUSH_ON_CORNER, PLUSH_TYPE_NORMAL);
    Vec2 *st = (Vec2 *)plush_part_items(piece, "st", PLUSH_ON_CORNER, PLUSH_TYPE_VEC2);
    bool had_st = st != NULL;
    inside = inside ? inside : plush_part_new_attribute(arena, piece, INSIDE_GROUP, PLUSH_ON_FACE, PLUSH_TYPE_BOOL);
    st = st ? st : part_new_raw(arena, piece, "st", PLUSH_ON_CORNER, PLUSH_TYPE_VEC2, piece->corner_count);
    for (size_t f = 0; f < piece->face_count; f++) {
        const Facet *facet = &shell->facets.items[f];
        inside[f] |= facet->source == FACET_CUT;
        if (had_st && facet->source != FACET_CUT)
            continue;
        Vec3d across, up;
        plane_axes(facet->normal, &across, &up);
        for (int32_t k = facet->begin; k < facet->end; k++) {
            Vec3d place = shell->points.items[piece->corners[k]];
            st[k] = (Vec2){(float)vec3d_dot(place, across), (float)vec3d_dot(place, up)};
            if (normals && facet->source == FACET_CUT)
                normals[k] = vec3_from(facet->normal);
        }
    }
}

// Here it is done on every thread, and while the buffers are in the processor's cache.
static void digest_now(const PlushPart *piece)
{
    buffer_facts(piece->points);
    buffer_facts(piece->starts);
    buffer_facts(piece->corners);
    for (size_t i = 0; i < piece->attribute_count; i++)
        if (piece->attributes[i].domain != PLUSH_ON_PART)
            buffer_facts(piece->attributes[i].items);
}

PlushPart stock_piece(PlushArena *arena, PlushArena *scratch, const Stock *stock, const Polyhedron *shell)
{
    PlushPart piece = {stock->part.name, PLUSH_MESH, stock->mesh.origin};
    Vec3 *points = plush_part_new_points(arena, &piece, shell->points.count);
    int32_t *starts = plush_part_new_starts(arena, &piece, shell->facets.count);
    int32_t *corners = plush_part_new_corners(arena, &piece, shell->sides.count);
    for (size_t i = 0; i < piece.point_count; i++)
        points[i] = vec3_from(shell->points.items[i]);
    for (size_t f = 0; f < piece.face_count; f++)
        starts[f + 1] = shell->facets.items[f].end;
    for (size_t k = 0; k < piece.corner_count; k++)
        corners[k] = shell->sides.items[k].from;

    // What lies on the elements is replaced below.
    piece.attributes = stock->part.attributes;
    piece.attribute_count = stock->part.attribute_count;
    bool on_elements = false;
    for (size_t i = 0; i < piece.attribute_count; i++)
        on_elements |= piece.attributes[i].domain != PLUSH_ON_PART;
    if (on_elements)
        carry_attributes(arena, scratch, stock, shell, &piece);
    dress_cut_faces(arena, shell, &piece);
    digest_now(&piece);
    return piece;
}
