#include "geo/contact/deintersect_solve.h"

static const float SEARCH_GAPS = 1.4F;   // How far a point that is not buried looks.
static const float NEAR_GAPS = 0.8F;     // With less room than this, it is in contact in full.
static const float DEEPEST = 0.15F;      // Of the body's size: how far a buried one does.
static const float SPRING_BACK = 0.3F;   // Of its move: how much further a point looks, lest it spring back unseen.
static const float REST_SHARE = 0.5F;    // Of the room that two places have at rest: the most that they are given.
static const float THINNEST = 0.5F;      // Of a limb's thickness.
static const float OPPOSED = 0.4F;       // Cosine from which two normals count in full as facing each other.
static const float CREASE_WIDTH = 0.12F; // Of the body's size: contacts nearer than this at rest are creases.
static const float LIMBS_APART = 0.3F;   // Likewise: those further apart are between separate limbs.

typedef struct {
    const Parting *parting;
    int32_t point;
} Search;

static bool is_apart(const void *context, int32_t triangle)
{
    const Search *search = context;
    return !triangle_has(search->parting->mesh.triangles[triangle], search->point);
}

SurfaceHit parting_cast(const Parting *parting, int32_t point, Vec3 direction, float limit)
{
    BvhFilter filter = {is_apart, &(Search){parting, point}};
    return bvh_ray(parting->bvh, parting->points[point], direction, limit, &filter);
}

static bool is_same_piece(const DeintersectRest *rest, int32_t point, int32_t triangle)
{
    return rest->pieces[point] == rest->pieces[rest->mesh.triangles[triangle].at[0]];
}

// Whether the triangle is the other side of the limb that the point is on, rather than something that it has met.
static bool is_own_back(const DeintersectRest *rest, int32_t point, int32_t triangle)
{
    const int32_t *at = rest->mesh.triangles[triangle].at;
    bool met_at_rest = rest->buried[point] && (rest->buried[at[0]] || rest->buried[at[1]] || rest->buried[at[2]]);
    if (met_at_rest || !is_same_piece(rest, point, triangle))
        return false;
    Vec3 centre = trimesh_blend(&rest->mesh, rest->mesh.points, triangle, (Vec3){1.0F / 3, 1.0F / 3, 1.0F / 3});
    Vec3 across = vec3_sub(centre, rest->mesh.points[point]);
    Vec3 normal = trimesh_cross(&rest->mesh, triangle);
    return vec3_dot(across, rest->normals[point]) < 0 && vec3_dot(across, normal) > 0 &&
           vec3_dot(vec3_unit(normal), rest->normals[point]) < 0.5F &&
           vec3_length(across) < 2 * maxf(rest->backs[point].distance, rest->backs[at[0]].distance);
}

static bool is_facing(const void *context, int32_t triangle)
{
    const Search *search = context;
    const Vec3 *normals = search->parting->normals;
    Vec3 theirs = trimesh_blend(&search->parting->mesh, normals, triangle, (Vec3){1, 1, 1});
    return vec3_dot(theirs, normals[search->point]) < 0 && is_apart(context, triangle) &&
           !is_own_back(search->parting->rest, search->point, triangle);
}

// From the place to the point, in the rest pose.
static Vec3 apart_at_rest(const DeintersectRest *rest, int32_t point, const SurfaceHit *place)
{
    return vec3_sub(rest->mesh.points[point],
                    trimesh_blend(&rest->mesh, rest->mesh.points, place->triangle, place->weights));
}

// Never more than the rest pose has, so that lips and toes are left as they were modelled.
static float gap_between(const Parting *parting, int32_t point, const SurfaceHit *place)
{
    const DeintersectRest *rest = parting->rest;
    float gap = parting->options.gap;
    if (rest->buried[point] || !is_same_piece(rest, point, place->triangle))
        return gap;
    Vec3 apart = apart_at_rest(rest, point, place), own = rest->normals[point];
    Vec3 theirs = vec3_unit(trimesh_blend(&rest->mesh, rest->normals, place->triangle, place->weights));
    float distance = vec3_length(apart), height = vec3_dot(apart, vec3_unit(vec3_sub(theirs, own)));
    float slit = smoothstepf(OPPOSED, 0, vec3_dot(theirs, own)) * smoothstepf(4 * gap, 2 * gap, distance);
    return minf(gap, REST_SHARE * distance - slit * (distance - height));
}

float contact_nearness(const Parting *parting, int32_t point)
{
    SurfaceHit hit = parting_cast(parting, point, parting->normals[point], SEARCH_GAPS * parting->options.gap);
    float gap = hit.triangle >= 0 ? gap_between(parting, point, &hit) : 0;
    return gap > 0 ? smoothstepf(SEARCH_GAPS * gap, NEAR_GAPS * gap, hit.distance) : 0;
}

Contact contact_outside(const Parting *parting, int32_t point)
{
    const DeintersectRest *rest = parting->rest;
    float full_gap = parting->options.gap;
    float radius = SEARCH_GAPS * full_gap + (parting->buried[point] ? DEEPEST * rest->size : 0);
    radius += minf(SPRING_BACK * vec3_distance(parting->points[point], parting->input[point]), full_gap);
    BvhFilter filter = {is_facing, &(Search){parting, point}};
    SurfaceHit hit = bvh_closest_with(parting->bvh, parting->points[point], radius, -1, &filter);
    if (hit.triangle < 0)
        return (Contact){.triangle = -1};

    Vec3 own = parting->normals[point];
    Vec3 theirs = vec3_unit(trimesh_blend(&parting->mesh, parting->normals, hit.triangle, hit.weights));
    Contact contact = {point, hit.triangle, hit.weights, vec3_unit(vec3_sub(theirs, own))};
    float height = vec3_dot(contact.normal, vec3_sub(parting->points[point], hit.point));
    // A place that lies more to the side than ahead is not in the way.
    float aside = sqrtf(maxf(hit.distance * hit.distance - height * height, 0)) / (fabsf(height) + full_gap);
    contact.strength = smoothstepf(0, OPPOSED, -vec3_dot(theirs, own)) * smoothstepf(2, 1, aside);
    float gap = gap_between(parting, point, &hit);
    contact.least = lerpf(minf(height, gap), gap, contact.strength);
    float apart =
        is_same_piece(rest, point, hit.triangle) ? vec3_length(apart_at_rest(rest, point, &hit)) / rest->size : 1;
    contact.crease = contact.strength * smoothstepf(0, full_gap, gap - height) * smoothstepf(CREASE_WIDTH, 0, apart);
    contact.firmness = smoothstepf(LIMBS_APART / 2, LIMBS_APART, apart) * (1 - parting->melt[point]);
    return contact;
}

Contact contact_inside(const Parting *parting, int32_t point)
{
    const SurfaceHit *back = &parting->rest->backs[point];
    if (back->triangle < 0)
        return (Contact){.triangle = -1};
    Vec3 behind = trimesh_blend(&parting->mesh, parting->input, back->triangle, back->weights);
    Vec3 across = vec3_sub(parting->input[point], behind);
    float least = THINNEST * minf(vec3_length(across), back->distance);
    return (Contact){point, back->triangle, back->weights, vec3_unit(across), least, .strength = 1};
}
