#include "sim/hair/avoid.h"

#include "base/list.h"
#include "geo/field/field.h"

enum { GRAIN = 512, MAX_FIELD_HAIRS = 4000 };

// Crowding goes from none to full as this much room is lost.
static const float ROOM_IGNORED = 0.15F, ROOM_CROWDED = 0.9F;
static const float VOXELS_PER_BLUR = 1.5F;

// Room is the signed distance to the skin from a place one hair length above it, in hair lengths.
typedef struct {
    const Avoidance *avoidance;
    const TriMesh *mesh;
    const Bvh *bvh;
    const Vec3 *normals;
    float *room;
    SurfaceHit *intruders;
} Sounding;

static void sound_points(void *context, PlushChunk chunk)
{
    const Sounding *job = context;
    float side = job->avoidance->coat->side;
    for (size_t point = chunk.begin; point < chunk.end; point++) {
        float reach = job->avoidance->reaches[point];
        job->room[point] = 1;
        job->intruders[point].triangle = -1;
        if (reach == 0)
            continue;
        Vec3 above = vec3_add_scaled(job->mesh->points[point], job->normals[point], side * reach);
        SurfaceHit hit = job->intruders[point] = bvh_closest(job->bvh, above, reach);
        if (hit.triangle >= 0) {
            float facing = side * vec3_dot(vec3_sub(above, hit.point), trimesh_cross(job->mesh, (size_t)hit.triangle));
            job->room[point] = copysignf(hit.distance / reach, facing);
        }
    }
}

static Sounding sound(PlushArena *arena, const Avoidance *avoidance, const TriMesh *mesh, const Bvh *bvh)
{
    Sounding job = {avoidance,
                    mesh,
                    bvh,
                    trimesh_point_normals(arena, mesh),
                    PLUSH_NEW_RAW(arena, float, mesh->point_count),
                    PLUSH_NEW_RAW(arena, SurfaceHit, mesh->point_count)};
    plush_parallel(mesh->point_count, GRAIN, sound_points, &job);
    return job;
}

Avoidance avoidance_create(PlushArena *arena, const Coat *coat)
{
    const TriMesh *mesh = &coat->skin->rest;
    float *reaches = PLUSH_NEW(arena, float, mesh->point_count);
    for (size_t slot = 0; slot < coat_slot_count(coat); slot++) {
        float length = strand_length(&coat->rest, (size_t)coat->hairs[slot]);
        const int32_t *at = mesh->triangles[coat_hair(coat, slot).root.triangle].at;
        for (int corner = 0; corner < 3; corner++)
            reaches[at[corner]] = maxf(reaches[at[corner]], length);
    }
    Avoidance avoidance = {coat, reaches, NULL};
    avoidance.rest_room = sound(arena, &avoidance, mesh, coat->skin->bvh).room;
    return avoidance;
}

typedef struct {
    const Coat *coat;
    const SkinPose *pose;
    AvoidOptions options;
    const float *crowding; // For each point of the skin, from 0 to 1.
    Volume flow, normals;
    Vec3 *points;
} Regrowth;

static float crowding_at(const Regrowth *job, Root root)
{
    const int32_t *at = job->pose->mesh.triangles[root.triangle].at;
    return vec3_dot(root_weights(root), (Vec3){job->crowding[at[0]], job->crowding[at[1]], job->crowding[at[2]]});
}

typedef struct {
    LIST(Vec3) places, values;
} Arrows;

static void add_arrow(PlushArena *arena, Arrows *arrows, Vec3 place, Vec3 value)
{
    LIST_PUSH(arena, &arrows->places, place);
    LIST_PUSH(arena, &arrows->values, value);
}

// Samples the crowded hairs. Every so many will do for a dense groom, since the field is blurred.
static void sample_hairs(PlushArena *arena, const Regrowth *job, Arrows *flow, Arrows *normals)
{
    size_t slots = coat_slot_count(job->coat), stride = slots / MAX_FIELD_HAIRS + 1;
    for (size_t slot = 0; slot < slots; slot += stride) {
        Hair hair = coat_hair(job->coat, slot);
        if (!coat_uses(job->coat, slot) || crowding_at(job, hair.root) <= 0)
            continue;
        const Vec3 *points = job->points + hair.first;
        add_arrow(arena, normals, points[0], vec3_scale(root_normal(job->pose, hair.root), job->coat->side));
        for (size_t k = 1; k < hair.point_count; k++)
            add_arrow(arena, flow, vec3_lerp(points[k - 1], points[k], 0.5F),
                      vec3_unit(vec3_sub(points[k], points[k - 1])));
    }
}

static bool blur_arrows(PlushArena *arena, const Arrows *arrows, float blur, Volume *field, PlushError *error)
{
    Splats splats = {arrows->places.count, arrows->places.items, (const float *)arrows->values.items, 3, blur};
    return field_of_splats(arena, &splats, blur / VOXELS_PER_BLUR, field, error);
}

static void regrow_hair(void *context, Hair hair)
{
    const Regrowth *job = context;
    float share = job->options.amount * crowding_at(job, hair.root);
    if (share <= 0)
        return;
    Vec3 *points = job->points + hair.first, was = points[0];
    for (size_t k = 1; k < hair.point_count; k++) {
        Vec3 own = vec3_sub(points[k], was), middle = vec3_add_scaled(points[k - 1], own, 0.5F);
        Vec3 velocity = vec3_add_scaled(volume_sample_vector(&job->flow, middle),
                                        volume_sample_vector(&job->normals, middle), job->options.lift);
        // A little of the hair's own way always remains, to decide where the field is still.
        const float inertia = 0.1F;
        Vec3 way = vec3_unit(vec3_add_scaled(vec3_scale(velocity, share), vec3_unit(own), 1 - share + inertia));
        was = points[k];
        points[k] = vec3_add(points[k - 1], vec3_length2(way) > 0 ? vec3_scale(way, vec3_length(own)) : own);
    }
}

bool avoidance_apply(PlushArena *arena, const Avoidance *avoidance, const SkinPose *pose, AvoidOptions options,
                     Vec3 *points, PlushError *error)
{
    const Coat *coat = avoidance->coat;
    Sounding now = sound(arena, avoidance, &pose->mesh, bvh_posed(arena, coat->skin->bvh, pose->mesh.points));
    float *crowding = PLUSH_NEW_RAW(arena, float, pose->mesh.point_count);
    Arrows flow = {0}, normals = {0};
    for (size_t point = 0; point < pose->mesh.point_count; point++) {
        crowding[point] = smoothstepf(ROOM_IGNORED, ROOM_CROWDED, avoidance->rest_room[point] - now.room[point]);
        const SurfaceHit *other = &now.intruders[point];
        if (crowding[point] > 0 && other->triangle >= 0) // It may be bare, and so bring no normals of its own.
            add_arrow(arena, &normals, other->point,
                      vec3_scale(trimesh_normal(&pose->mesh, (size_t)other->triangle), coat->side));
    }

    Regrowth job = {.coat = coat, .pose = pose, .options = options, .crowding = crowding, .points = points};
    sample_hairs(arena, &job, &flow, &normals);
    if (!flow.places.count)
        return true;
    float blur = options.smoothing * coat->mean_length;
    if (!blur_arrows(arena, &flow, blur, &job.flow, error) || !blur_arrows(arena, &normals, blur, &job.normals, error))
        return false;
    coat_each(coat, regrow_hair, &job);
    return true;
}
