// UsdSkel: blend shapes, then linear or dual quaternion skinning.
#include "value/skin.h"
#include "base/text.h"
#include "formats/space.h"
#include "formats/usd/shape.h"
#include "formats/usd/skeleton.h"
#include "value/part.h"

enum { GRAIN = 4096 };

// A joint's transform as a stretch followed by a rigid motion, the latter as a dual quaternion.
typedef struct {
    Vec3d real, dual;
    double real_w, dual_w;
    Transform stretch;
} Screw;

typedef struct {
    const int32_t *indices;
    const float *weights;
    size_t influences, stride; // The stride is 0 if all points share their influences.
    const Transform *joints;
    const Screw *screws; // NULL for linear skinning.
    Transform bind, space;
    const Vec3 *points, *normals;
    const int32_t *normal_points; // The point of each normal; NULL if they are in step.
    Vec3 *skinned;
} Skinning;

static void add_scaled(Transform *sum, const Transform *t, double weight)
{
    sum->x = vec3d_add(sum->x, vec3d_scale(t->x, weight));
    sum->y = vec3d_add(sum->y, vec3d_scale(t->y, weight));
    sum->z = vec3d_add(sum->z, vec3d_scale(t->z, weight));
    sum->offset = vec3d_add(sum->offset, vec3d_scale(t->offset, weight));
}

static Screw screw_of(const Transform *t)
{
    Transform r = transform_nearest_rotation(t), back = TRANSFORM_IDENTITY;
    Quat q = quat_of_rotation(&r);
    Screw screw = {{q.x, q.y, q.z}, .real_w = q.w};
    screw.dual = vec3d_scale(vec3d_add(vec3d_scale(t->offset, screw.real_w), vec3d_cross(t->offset, screw.real)), 0.5);
    screw.dual_w = -0.5 * vec3d_dot(t->offset, screw.real);
    transform_invert(&r, &back);
    screw.stretch = transform_mul(&back, t);
    screw.stretch.offset = (Vec3d){0};
    return screw;
}

static Transform blend_screws(const Skinning *job, const int32_t *indices, const float *weights)
{
    size_t heaviest = 0;
    for (size_t k = 1; k < job->influences; k++)
        heaviest = weights[k] > weights[heaviest] ? k : heaviest;
    Screw sum = {0};
    for (size_t k = 0; k < job->influences; k++) {
        if (weights[k] == 0 || weights[heaviest] == 0)
            continue;
        const Screw *screw = &job->screws[indices[k]], *pivot = &job->screws[indices[heaviest]];
        bool opposed = vec3d_dot(screw->real, pivot->real) + screw->real_w * pivot->real_w < 0;
        double weight = opposed ? -weights[k] : weights[k];
        sum.real = vec3d_add(sum.real, vec3d_scale(screw->real, weight));
        sum.dual = vec3d_add(sum.dual, vec3d_scale(screw->dual, weight));
        sum.real_w += screw->real_w * weight;
        sum.dual_w += screw->dual_w * weight;
        add_scaled(&sum.stretch, &screw->stretch, weights[k]);
    }
    double length2 = vec3d_dot(sum.real, sum.real) + sum.real_w * sum.real_w,
           scale = length2 > 0 ? 1 / sqrt(length2) : 0;
    const double real[] = {sum.real.x * scale, sum.real.y * scale, sum.real.z * scale, sum.real_w * scale};
    Transform rigid = usd_rotation((UsdValue){USD_DOUBLE, 1, 4, .doubles = real}, 0);
    Vec3d shift = vec3d_sub(vec3d_scale(sum.dual, sum.real_w), vec3d_scale(sum.real, sum.dual_w));
    rigid.offset = vec3d_scale(vec3d_add(shift, vec3d_cross(sum.real, sum.dual)), 2 * scale * scale);
    return transform_mul(&rigid, &sum.stretch);
}

// From the bind pose to the skeleton's space.
static Transform blend_at(const Skinning *job, size_t point)
{
    const int32_t *indices = job->indices + point * job->stride;
    const float *weights = job->weights + point * job->stride;
    if (job->screws)
        return blend_screws(job, indices, weights);
    Transform sum = {0};
    for (size_t k = 0; k < job->influences; k++)
        if (weights[k] != 0)
            add_scaled(&sum, &job->joints[indices[k]], weights[k]);
    return sum;
}

static Vec3d skinned_point(const Skinning *job, size_t point)
{
    Transform blend = blend_at(job, point);
    Vec3d bound = transform_point(&job->bind, vec3d_from(job->points[point]));
    return transform_point(&job->space, transform_point(&blend, bound));
}

static void skin_points(void *context, PlushChunk chunk)
{
    const Skinning *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++)
        job->skinned[i] = vec3_from(skinned_point(job, i));
}

static void skin_normals(void *context, PlushChunk chunk)
{
    const Skinning *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        Transform blend = blend_at(job, job->normal_points ? (size_t)job->normal_points[i] : i);
        blend = transform_mul(&blend, &job->bind);
        blend = transform_mul(&job->space, &blend);
        blend = transform_for_normals(&blend);
        Vec3d normal = transform_vector(&blend, vec3d_from(job->normals[i]));
        double length = vec3d_length(normal);
        job->skinned[i] = vec3_from(vec3d_scale(normal, length > 0 ? 1 / length : 0));
    }
}

// False if the prim has none.
static bool read_influences(UsdMoment *moment, const UsdPrim *prim, size_t point_count, Skinning *job)
{
    static const char INDICES[] = "primvars:skel:jointIndices", WEIGHTS[] = "primvars:skel:jointWeights";
    PlushArena *arena = moment->arena;
    const UsdPrim *holder = usd_skel_holder(moment, prim, INDICES);
    UsdValue indices = usd_as(arena, usd_skel_get(moment, prim, INDICES), USD_INT, 1);
    UsdValue weights = usd_as(arena, usd_skel_get(moment, prim, WEIGHTS), USD_FLOAT, 1);
    if (!indices.count || !weights.count || !point_count)
        return false;
    double size = usd_number(usd_metadata(arena, &holder->opinions, INDICES, "elementSize"), 0, 1);
    const char *spread = usd_text(usd_metadata(arena, &holder->opinions, INDICES, "interpolation"), "constant");
    bool shared = string_equal(spread, "constant");
    if (indices.count != weights.count || (double)indices.count != size * (double)(shared ? 1 : point_count))
        usd_fail(moment, prim, "it has %zu jointIndices and %zu jointWeights, for %zu points of %g influences",
                 indices.count, weights.count, point_count, size);
    *job = (Skinning){indices.ints, weights.floats, (size_t)size, shared ? 0 : (size_t)size};
    return true;
}

static void check_joints(UsdMoment *moment, const UsdPrim *prim, const Skinning *job, size_t points, size_t count)
{
    for (size_t i = 0; i < (job->stride ? points : 1) * job->influences; i++)
        if ((size_t)job->indices[i] >= count && job->weights[i] != 0)
            usd_fail(moment, prim, "it is bound to joint %d, and there are %zu joints", job->indices[i], count);
}

static bool asks_for_dual(UsdMoment *moment, const UsdPrim *prim)
{
    return string_equal(usd_text(usd_skel_get(moment, prim, "primvars:skel:skinningMethod"), ""), "dualQuaternion");
}

static Transform bind_of(UsdMoment *moment, const UsdPrim *prim)
{
    return usd_matrix(usd_skel_get(moment, prim, "primvars:skel:geomBindTransform"), 0);
}

static void read_joints(UsdMoment *moment, const UsdPrim *prim, const UsdPrim *skeleton, Skinning *job, size_t points)
{
    size_t count;
    job->joints = usd_skeleton_pose(moment, skeleton, usd_skel_get(moment, prim, "skel:joints"), &count);
    check_joints(moment, prim, job, points, count);
    if (asks_for_dual(moment, prim)) {
        Screw *screws = PLUSH_NEW_RAW(moment->arena, Screw, count);
        for (size_t i = 0; i < count; i++)
            screws[i] = screw_of(&job->joints[i]);
        job->screws = screws;
    }
    job->bind = bind_of(moment, prim);
    job->space = usd_world_transform(moment, skeleton);
}

bool usd_skin(UsdMoment *moment, const UsdPrim *prim, PlushPart *part, Transform *space)
{
    const UsdPrim *skeleton = usd_skeleton_of(moment, prim);
    Skinning job;
    if (!skeleton)
        return false;
    moment->posed = true;
    usd_morphs_apply(moment, prim, skeleton, part);
    if (!read_influences(moment, prim, part->point_count, &job))
        return false;
    read_joints(moment, prim, skeleton, &job, part->point_count);
    const PlushPart bound = *part;
    job.points = bound.points;
    part->origin = origin_near(skinned_point(&job, 0));
    job.space.offset = vec3d_sub(job.space.offset, part->origin);
    job.skinned = plush_part_new_points(moment->arena, part, bound.point_count);
    plush_parallel(bound.point_count, GRAIN, skin_points, &job);

    Transform whole = job.stride ? TRANSFORM_IDENTITY : blend_at(&job, 0);
    whole = transform_mul(&whole, &job.bind);
    *space = transform_mul(&job.space, &whole);
    space_move_attributes(moment->arena, part, space);
    const PlushAttribute *normals = plush_part_find(&bound, "N");
    if (normals && normals->type == PLUSH_TYPE_NORMAL && normals->domain != PLUSH_ON_PART) {
        job.normals = normals->items;
        job.normal_points = normals->domain == PLUSH_ON_CORNER ? bound.corners : NULL;
        if (normals->domain == PLUSH_ON_FACE) {
            int32_t *firsts = PLUSH_COPY(moment->arena, int32_t, bound.starts, bound.face_count);
            for (size_t i = 0; bound.corners && i < bound.face_count; i++)
                firsts[i] = bound.corners[firsts[i]];
            job.normal_points = firsts;
        }
        job.skinned = part_new_raw(moment->arena, part, "N", normals->domain, normals->type, normals->count);
        plush_parallel(normals->count, GRAIN, skin_normals, &job);
    }
    return true;
}

void usd_skin_attach(UsdMoment *moment, const UsdPrim *prim, PlushPart *part)
{
    PlushArena *arena = moment->arena;
    const UsdPrim *skeleton = usd_skeleton_of(moment, prim);
    Skinning job;
    if (!skeleton || !read_influences(moment, prim, part->point_count, &job))
        return;
    UsdRig rig = usd_rig_read_bound(moment, skeleton);
    size_t count, size = part->point_count * job.influences;
    const int32_t *order = usd_rig_order(arena, &rig, usd_skel_get(moment, prim, "skel:joints"), &count);
    check_joints(moment, prim, &job, part->point_count, count);
    int32_t *joints = PLUSH_NEW_RAW(arena, int32_t, size);
    float *weights = PLUSH_NEW_RAW(arena, float, size);
    for (size_t i = 0; i < size; i++) {
        size_t from = job.stride ? i : i % job.influences;
        joints[i] = job.weights[from] == 0 ? -1 : order[job.indices[from]];
        weights[i] = joints[i] < 0 ? 0 : job.weights[from];
    }

    double metres = moment->stage->metres;
    Transform placed = usd_world_transform(moment, prim), bind = bind_of(moment, prim);
    Transform units = transform_scaling((Vec3d){metres, metres, metres});
    if (!transform_invert(&placed, &placed))
        usd_fail(moment, prim, "it is scaled to nothing at rest");
    bind = transform_mul(&bind, &placed);
    for (size_t i = 0; i < rig.paths.count; i++) {
        rig.unbinds[i] = transform_mul(&rig.unbinds[i], &bind);
        rig.unbinds[i] = transform_mul(&units, &rig.unbinds[i]);
    }
    skin_attach(arena, part,
                &(Skin){rig.paths.count, usd_joint_names(arena, &rig), rig.unbinds, job.influences, joints, weights,
                        asks_for_dual(moment, prim)});
}
