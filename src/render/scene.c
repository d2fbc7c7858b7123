#include "render/scene.h"

#include "base/list.h"
#include "base/random.h"
#include "geo/trimesh.h"
#include "render/embree.h"
#include "value/select.h"

static const float CREASE_COSINE = 0.75F; // A point's normal that leans further than this from a face is on an edge.
static const float CLEARANCE = 2e-4F;     // Keeps a ray from hitting the surface that it leaves.
static const float DEFAULT_CURVE_PIXELS = 0.8F, DEFAULT_POINT_PIXELS = 4;

typedef struct {
    const PlushPart *part;
    const Look *look;
    Paint paint;
    float widening;     // Makes up for the hairs that are left out.
    const Vec4 *points; // In the scene's space; w is a radius.

    TriMesh mesh;
    const Vec3 *normals;
    bool normals_on_corners, normals_given;

    const int32_t *segment_points, *segment_curves;
} Shape;

struct Scene {
    const Embree *embree;
    RTCDevice device;
    RTCScene solids, hair; // Apart, since a solid settles a shadow far sooner than hairs can be counted.
    Shape *shapes;         // By Embree's geometry ID, which is the part's index.
    Box bounds;
    bool has_hair;
};

typedef struct {
    EmbreeContext embree; // First: a filter is handed its address.
    int count, limit;
} HairCount;

// Building.

static Vec3 centre_of(Vec4 point) { return (Vec3){point.x, point.y, point.z}; }

// Stochastic simplification (Cook et al. 2007): fewer, wider hairs cover as much of the picture.
static Shape shape_of_part(PlushArena *arena, const PlushPart *part, const Look *look, size_t ordinal)
{
    size_t all = part->face_count, most = (size_t)look->max_hairs;
    float widening = 1;
    if (part->kind == PLUSH_CURVES && all > most) {
        int32_t *kept = PLUSH_NEW_RAW(arena, int32_t, most);
        for (size_t i = 0; i < most; i++) {
            size_t from = i * all / most, to = (i + 1) * all / most;
            kept[i] = (int32_t)(from + random_bits(0, i) % (to - from));
        }
        PlushPart thinned = part_take_faces(arena, part, kept, most);
        part = PLUSH_COPY(arena, PlushPart, &thinned, 1);
        widening = (float)all / (float)most;
    }
    return (Shape){part, look, paint_of_part(arena, part, look, ordinal), widening};
}

// Fills in each point's radius from `width`, on whichever domain that lies.
static void set_radii(const Shape *shape, Vec4 *points, float scale, float pixel)
{
    const PlushPart *part = shape->part;
    const PlushAttribute *width = plush_part_find(part, "width");
    const float *widths = width && width->type == PLUSH_TYPE_FLOAT && width->count > 0 ? width->items : NULL;
    float fallback = pixel * (part->kind == PLUSH_CURVES ? DEFAULT_CURVE_PIXELS : DEFAULT_POINT_PIXELS);
    size_t curve = 0;
    for (size_t i = 0; i < part->point_count; i++) {
        float drawn = fallback;
        if (widths && width->domain == PLUSH_ON_FACE) {
            while ((size_t)part->starts[curve + 1] <= i)
                curve++;
            drawn = widths[curve] * scale;
        } else if (widths) {
            drawn = widths[width->domain == PLUSH_ON_POINT ? i : 0] * scale;
        }
        points[i].w = maxf(drawn, shape->look->min_width * pixel) / 2;
    }
}

static void place_points(PlushArena *arena, Scene *scene, Shape *shape, const Camera *camera, float pixel)
{
    const PlushPart *part = shape->part;
    Vec3d offset = vec3d_sub(part->origin, camera->target);
    double scale = 1 / scene_unit(camera);
    Vec4 *points = PLUSH_NEW_RAW(arena, Vec4, part->point_count);
    for (size_t i = 0; i < part->point_count; i++) {
        Vec3 place = vec3_from(vec3d_scale(vec3d_add(offset, vec3d_from(part->points[i])), scale));
        points[i] = (Vec4){place.x, place.y, place.z, 0};
    }
    if (part->kind & (PLUSH_CURVES | PLUSH_POINTS))
        set_radii(shape, points, (float)scale * shape->widening, pixel);
    for (size_t i = 0; i < part->point_count; i++)
        scene->bounds = box_join(scene->bounds, box_pad(box_add(BOX_EMPTY, centre_of(points[i])), points[i].w));
    shape->points = points;
}

// Every side of every tet: the outer ones hide the rest.
static TriMesh sides_of_tets(PlushArena *arena, const PlushPart *part)
{
    static const int SIDES[4][3] = {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}};
    size_t count = 4 * part->face_count;
    Triangle *triangles = PLUSH_NEW_RAW(arena, Triangle, count), *corners = PLUSH_NEW_RAW(arena, Triangle, count);
    int32_t *faces = PLUSH_NEW_RAW(arena, int32_t, count);
    for (size_t i = 0; i < count; i++) {
        faces[i] = (int32_t)(i / 4);
        for (int k = 0; k < 3; k++) {
            corners[i].at[k] = part->starts[i / 4] + SIDES[i % 4][k];
            triangles[i].at[k] = part->corners[corners[i].at[k]];
        }
    }
    return (TriMesh){part->point_count, count, part->points, triangles, .faces = faces, .corners = corners};
}

static void find_normals(PlushArena *arena, Shape *shape)
{
    const Vec3 *on_corners = plush_part_items(shape->part, "N", PLUSH_ON_CORNER, PLUSH_TYPE_NORMAL);
    shape->normals = on_corners ? on_corners : plush_part_items(shape->part, "N", PLUSH_ON_POINT, PLUSH_TYPE_NORMAL);
    shape->normals_on_corners = on_corners != NULL;
    shape->normals_given = shape->normals != NULL;
    if (shape->normals_given || shape->part->kind == PLUSH_TETS)
        return;

    // Weighted by angle, so that the way in which polygons were cut does not show.
    Vec3 *normals = PLUSH_NEW(arena, Vec3, shape->part->point_count);
    for (size_t i = 0; i < shape->mesh.triangle_count; i++) {
        const int32_t *points = shape->mesh.triangles[i].at;
        for (int k = 0; k < 3; k++) {
            Vec3 at = centre_of(shape->points[points[k]]);
            Vec3 a = vec3_sub(centre_of(shape->points[points[(k + 1) % 3]]), at);
            Vec3 b = vec3_sub(centre_of(shape->points[points[(k + 2) % 3]]), at);
            Vec3 cross = vec3_cross(a, b);
            float angle = atan2f(vec3_length(cross), vec3_dot(a, b));
            normals[points[k]] = vec3_add_scaled(normals[points[k]], vec3_unit(cross), angle);
        }
    }
    for (size_t i = 0; i < shape->part->point_count; i++)
        normals[i] = vec3_unit(normals[i]);
    shape->normals = normals;
}

static size_t list_segments(PlushArena *arena, Shape *shape)
{
    const PlushPart *part = shape->part;
    int32_t *points = PLUSH_NEW_RAW(arena, int32_t, part->point_count + 4);
    int32_t *curves = PLUSH_NEW_RAW(arena, int32_t, part->point_count);
    size_t count = 0;
    for (int32_t curve = 0; (size_t)curve < part->face_count; curve++) {
        for (int32_t point = part->starts[curve]; point + 1 < part->starts[curve + 1]; point++) {
            points[count] = point;
            curves[count++] = curve;
        }
    }
    shape->segment_points = points;
    shape->segment_curves = curves;
    return count;
}

static void count_hair(const struct RTCFilterFunctionNArguments *arguments)
{
    HairCount *hairs = (HairCount *)arguments->context;
    if (++hairs->count < hairs->limit)
        arguments->valid[0] = 0;
}

// Everything is allocated before the geometry is made, so that nothing can leave it unreleased.
static void attach_shape(PlushArena *arena, Scene *scene, Shape *shape)
{
    const Embree *embree = scene->embree;
    PlushKind kind = shape->part->kind;
    RTCGeometry geometry = NULL;
    if (kind == PLUSH_CURVES) {
        size_t count = list_segments(arena, shape);
        geometry = embree->NewGeometry(scene->device, RTC_GEOMETRY_TYPE_FLAT_LINEAR_CURVE);
        embree->SetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT, shape->segment_points, 0,
                                        sizeof(int32_t), count);
        embree->SetGeometryOccludedFilterFunction(geometry, count_hair);
        scene->has_hair = true;
    } else if (kind == PLUSH_POINTS) {
        geometry = embree->NewGeometry(scene->device, RTC_GEOMETRY_TYPE_SPHERE_POINT);
    } else {
        shape->mesh = kind == PLUSH_TETS ? sides_of_tets(arena, shape->part) : trimesh_of_part(arena, shape->part);
        find_normals(arena, shape);
        geometry = embree->NewGeometry(scene->device, RTC_GEOMETRY_TYPE_TRIANGLE);
        embree->SetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, shape->mesh.triangles, 0,
                                        sizeof(Triangle), shape->mesh.triangle_count);
    }
    embree->SetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0,
                                    shape->mesh.triangles ? RTC_FORMAT_FLOAT3 : RTC_FORMAT_FLOAT4, shape->points, 0,
                                    sizeof(Vec4), shape->part->point_count);
    embree->CommitGeometry(geometry);
    embree->AttachGeometryByID(kind == PLUSH_CURVES ? scene->hair : scene->solids, geometry,
                               (unsigned)(shape - scene->shapes));
    embree->ReleaseGeometry(geometry);
}

static bool poll_once(void *context, PlushError *error)
{
    (void)context, (void)error;
    plush_poll();
    return true;
}

// An interruption must not jump over Embree's frames, so it is caught here and Embree is told to stop.
static bool may_go_on(void *context, double progress)
{
    (void)progress;
    return plush_guard(poll_once, context, &(PlushError){0});
}

static void release_scene(void *thing)
{
    Scene *scene = thing;
    const Embree *embree = scene->embree;
    embree->ReleaseScene(scene->solids);
    embree->ReleaseScene(scene->hair);
    embree->ReleaseDevice(scene->device);
}

Scene *scene_create(PlushArena *arena, const PlushValue *value, const Look *looks, const Camera *camera, float pixel,
                    PlushError *error)
{
    const Embree *embree = embree_load(error);
    if (!embree)
        return NULL;
    Scene *scene = PLUSH_NEW(arena, Scene, 1);
    scene->embree = embree;
    scene->shapes = PLUSH_NEW(arena, Shape, value->part_count);
    scene->bounds = BOX_EMPTY;
    scene->device = embree->NewDevice("threads=1");
    if (!scene->device) {
        plush_error_set(error, "the ray tracer did not start (Embree error %d)", (int)embree->GetDeviceError(NULL));
        return NULL;
    }
    scene->solids = embree->NewScene(scene->device);
    scene->hair = embree->NewScene(scene->device);
    plush_arena_defer(arena, release_scene, scene);
    embree->SetSceneFlags(scene->solids, RTC_SCENE_FLAG_ROBUST);

    size_t solid_count = 0, hair_count = 0;
    for (size_t i = 0; i < value->part_count; i++) {
        const PlushPart *part = &value->parts[i];
        size_t ordinal = part->kind == PLUSH_CURVES ? hair_count++ : solid_count++;
        if (!(part->kind & PLUSH_GEOMETRY) || (part->kind == PLUSH_POINTS ? part->point_count : part->face_count) == 0)
            continue;
        plush_poll();
        scene->shapes[i] = shape_of_part(arena, part, &looks[i], ordinal);
        place_points(arena, scene, &scene->shapes[i], camera, pixel);
        attach_shape(arena, scene, &scene->shapes[i]);
    }
    scene->bounds = box_pad(scene->bounds, CLEARANCE);
    embree->SetSceneProgressMonitorFunction(scene->solids, may_go_on, NULL);
    embree->SetSceneProgressMonitorFunction(scene->hair, may_go_on, NULL);
    embree->CommitScene(scene->solids);
    embree->CommitScene(scene->hair);
    plush_poll();

    enum RTCError failure = embree->GetDeviceError(scene->device);
    if (failure == RTC_ERROR_NONE)
        return scene;
    plush_error_set(error, "the ray tracer %s (Embree error %d)",
                    failure == RTC_ERROR_OUT_OF_MEMORY ? "ran out of memory" : "failed", (int)failure);
    return NULL;
}

// Tracing.

static Vec3 facing(Vec3 normal, Vec3 side) { return vec3_dot(normal, side) < 0 ? vec3_scale(normal, -1) : normal; }

static Vec3 triangle_color(const Shape *shape, size_t triangle, Vec3 weights)
{
    const Vec3 *colors = shape->paint.colors;
    if (shape->paint.domain == PLUSH_ON_PART)
        return colors[0];
    if (shape->paint.domain == PLUSH_ON_FACE)
        return colors[shape->mesh.faces[triangle]];
    const int32_t *at =
        shape->paint.domain == PLUSH_ON_POINT ? shape->mesh.triangles[triangle].at : shape->mesh.corners[triangle].at;
    return vec3_blend(colors[at[0]], colors[at[1]], colors[at[2]], weights);
}

static void describe_triangle(const Shape *shape, const struct RTCHit *found, Vec3 flat, SceneHit *hit)
{
    const int32_t *points = shape->mesh.triangles[found->primID].at;
    const int32_t *normals_at = shape->normals_on_corners ? shape->mesh.corners[found->primID].at : points;
    Vec3 weights = {1 - found->u - found->v, found->u, found->v};
    Vec3 corners[3], normals[3], lifts[3];
    for (int k = 0; k < 3; k++) {
        corners[k] = centre_of(shape->points[points[k]]);
        normals[k] = shape->normals ? facing(vec3_unit(shape->normals[normals_at[k]]), flat) : flat;
        if (vec3_dot(normals[k], flat) <= (shape->normals_given ? 0 : CREASE_COSINE))
            normals[k] = flat;
    }
    // Rays leave from the curved surface that the normals imply, or facets would show in the shadow's edge (Hanika).
    Vec3 place = vec3_blend(corners[0], corners[1], corners[2], weights);
    for (int k = 0; k < 3; k++)
        lifts[k] = vec3_scale(normals[k], maxf(vec3_dot(vec3_sub(corners[k], place), normals[k]), 0));
    hit->place = vec3_add(place, vec3_blend(lifts[0], lifts[1], lifts[2], weights));
    hit->normal = vec3_unit(vec3_blend(normals[0], normals[1], normals[2], weights));
    hit->color = triangle_color(shape, found->primID, weights);
}

static void describe_hair(const Shape *shape, const struct RTCHit *found, Vec3 to_eye, SceneHit *hit)
{
    int32_t point = shape->segment_points[found->primID], curve = shape->segment_curves[found->primID];
    const Vec4 *segment = &shape->points[point], *root = &shape->points[shape->part->starts[curve]];
    const Vec3 *colors = shape->paint.colors;
    hit->is_hair = true;
    hit->tangent = vec3_unit(vec3_sub(centre_of(segment[1]), centre_of(segment[0])));
    // A hair that can be seen is open towards the eye, and its root points away from the skin.
    Vec3 sprout = vec3_unit(vec3_sub(centre_of(root[1]), centre_of(root[0])));
    hit->normal = vec3_unit(vec3_add_scaled(to_eye, sprout, 0.9F));
    hit->color = shape->paint.domain == PLUSH_ON_POINT ? vec3_lerp(colors[point], colors[point + 1], found->u)
                                                       : colors[shape->paint.domain == PLUSH_ON_FACE ? curve : 0];
}

static struct RTCRay embree_ray(SceneRay ray, float reach)
{
    return (struct RTCRay){.org_x = ray.from.x,
                           .org_y = ray.from.y,
                           .org_z = ray.from.z,
                           .dir_x = ray.direction.x,
                           .dir_y = ray.direction.y,
                           .dir_z = ray.direction.z,
                           .tfar = reach,
                           .mask = UINT32_MAX};
}

// Most rays of a preview miss everything, and this says so sooner than a call to Embree.
static bool misses_box(SceneRay ray, Box box)
{
    Vec3 inverse = {1 / ray.direction.x, 1 / ray.direction.y, 1 / ray.direction.z};
    Vec3 a = vec3_mul(vec3_sub(box.low, ray.from), inverse), b = vec3_mul(vec3_sub(box.high, ray.from), inverse);
    Vec3 enter = vec3_min(a, b), leave = vec3_max(a, b);
    return maxf(maxf(enter.x, enter.y), maxf(enter.z, 0)) > minf(minf(leave.x, leave.y), leave.z);
}

bool scene_trace(const Scene *scene, SceneRay ray, float reach, SceneHit *hit)
{
    if (misses_box(ray, scene->bounds))
        return false;
    struct RTCRayHit query = {embree_ray(ray, reach), {.geomID = RTC_INVALID_GEOMETRY_ID}};
    embree_intersect(scene->embree, scene->solids, &query);
    if (scene->has_hair)
        embree_intersect(scene->embree, scene->hair, &query);
    if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID)
        return false;

    const Shape *shape = &scene->shapes[query.hit.geomID];
    Vec3 to_eye = vec3_scale(ray.direction, -1);
    Vec3 flat = facing(vec3_unit((Vec3){query.hit.Ng_x, query.hit.Ng_y, query.hit.Ng_z}), to_eye);
    *hit = (SceneHit){shape->look, .place = vec3_add_scaled(ray.from, ray.direction, query.ray.tfar), .normal = flat};
    if (shape->mesh.triangles)
        describe_triangle(shape, &query.hit, flat, hit);
    else if (shape->segment_points)
        describe_hair(shape, &query.hit, to_eye, hit);
    else
        hit->color = shape->paint.colors[shape->paint.domain == PLUSH_ON_POINT ? query.hit.primID : 0];
    hit->place = vec3_add_scaled(hit->place, hit->is_hair ? to_eye : flat, CLEARANCE);
    hit->color = vec3_min(vec3_max(hit->color, (Vec3){0}), (Vec3){1, 1, 1});
    return true;
}

int scene_count_cover(const Scene *scene, SceneRay ray, int limit)
{
    if (misses_box(ray, scene->bounds))
        return 0;
    HairCount hairs = {.limit = limit};
    if (embree_occluded(scene->embree, scene->solids, &hairs.embree, embree_ray(ray, INFINITY)))
        return limit;
    if (scene->has_hair && embree_occluded(scene->embree, scene->hair, &hairs.embree, embree_ray(ray, INFINITY)))
        return limit;
    return hairs.count;
}
