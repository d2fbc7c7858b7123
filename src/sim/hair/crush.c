#include "sim/hair/crush.h"

enum { POINT_GRAIN = 1024, BLOCK_GRAIN = 256 };

static const float START_ABOVE = 2e-4F;    // Metres.
static const float FULL_DEPTH = 0.25F;     // In mean hair lengths.
static const float PRESSED_HEIGHT = 0.05F; // Of a segment's length.
static const float OVERSHOOT = 0.5F;       // Likewise: how far a hair may run off a sharp crease before it turns back.

// How far a place on the skin lies under other skin, along its normal; 0 if it is in the open. A ray from a buried
// place leaves more skin than it enters. So does one under an open sheet, which the dearer winding number then tells
// apart.
static float depth_at(PlushArena *arena, SurfaceHitList *hits, const Burial *burial, Vec3 place, Vec3 normal)
{
    const Surroundings *around = burial->around;
    Vec3 above = vec3_add_scaled(place, normal, START_ABOVE);
    hits->count = 0;
    bvh_ray_all(arena, around->skin, above, normal, INFINITY, hits);
    int exits = 0;
    float depth = INFINITY;
    for (size_t i = 0; i < hits->count; i++) {
        bool leaves = vec3_dot(root_normal(&around->pose, (Root){.triangle = hits->items[i].triangle}), normal) > 0;
        exits += leaves ? 1 : -1;
        depth = leaves ? minf(depth, hits->items[i].distance) : depth;
    }
    return exits > 0 && winding_at(burial->winding, above) > 0.5F ? depth : 0;
}

typedef struct {
    const Burial *burial;
    const Vec3 *normals;
    bool *buried;
} Sounding;

static void sound_points(void *context, PlushChunk chunk)
{
    const Sounding *job = context;
    const Vec3 *points = job->burial->around->pose.mesh.points;
    SurfaceHitList hits = {0};
    for (size_t i = chunk.begin; i < chunk.end; i++)
        job->buried[i] = vec3_length2(job->normals[i]) > 0 &&
                         depth_at(chunk.scratch, &hits, job->burial, points[i], job->normals[i]) > 0;
}

Burial burial_find(PlushArena *arena, const Surroundings *around)
{
    const TriMesh *mesh = &around->pose.mesh;
    bool *buried = PLUSH_NEW_RAW(arena, bool, mesh->point_count);
    Burial burial = {around, winding_build(arena, around->skin), buried};
    plush_parallel(mesh->point_count, POINT_GRAIN, sound_points,
                   &(Sounding){&burial, trimesh_point_normals(arena, mesh), buried});
    return burial;
}

typedef struct {
    const SkinPose *pose;
    Vec3 up;
} Facing;

// The other limb's skin faces the opposite way.
static bool is_own_skin(const void *context, int32_t triangle)
{
    const Facing *test = context;
    return vec3_dot(root_normal(test->pose, (Root){.triangle = triangle}), test->up) > -0.5F;
}

// Walks the hair over the skin from its root, so that it follows a fold.
static void press_hair(const Surroundings *around, Touch ground, float share, Vec3 *points, size_t count)
{
    Vec3 was = points[0];
    for (size_t k = 1; k < count; k++) {
        Vec3 from = points[k - 1], own = vec3_sub(points[k], was);
        float length = vec3_length(own);
        Vec3 onward = k > 1 ? vec3_scale(vec3_unit(vec3_sub(from, points[k - 2])), length) : own;
        Vec3 pressed = segment_slide(from, onward, ground, PRESSED_HEIGHT * length);
        SurfaceHit hit = bvh_closest_with(around->skin, vec3_add(from, pressed), 2 * length, -1,
                                          &(BvhFilter){is_own_skin, &(Facing){&around->pose, ground.normal}});
        if (hit.triangle >= 0) {
            ground = (Touch){hit.point, root_normal(&around->pose, (Root){.triangle = hit.triangle})};
            if (hit.distance > OVERSHOOT * length && vec3_distance(hit.point, from) > 0)
                pressed = vec3_scale(vec3_unit(vec3_sub(hit.point, from)), length);
            pressed = segment_slide(from, pressed, ground, PRESSED_HEIGHT * length);
        }
        was = points[k];
        Vec3 way = vec3_unit(vec3_lerp(own, pressed, share));
        points[k] = vec3_add(from, vec3_length2(way) > 0 ? vec3_scale(way, length) : own);
    }
}

typedef struct {
    const Coat *coat;
    const Burial *burial;
    Vec3 *points;
} Crushing;

static void crush_blocks(void *context, PlushChunk chunk)
{
    const Crushing *job = context;
    const SkinPose *pose = &job->burial->around->pose;
    const bool *buried = job->burial->buried;
    SurfaceHitList hits = {0};
    for (size_t slot = chunk.begin * BLOCK; slot < chunk.end * BLOCK; slot++) {
        const int32_t *at = pose->mesh.triangles[job->coat->roots[slot / BLOCK].triangles[slot % BLOCK]].at;
        if (!(buried[at[0]] || buried[at[1]] || buried[at[2]]) || !coat_uses(job->coat, slot))
            continue;
        Hair hair = coat_hair(job->coat, slot);
        Touch ground = {
            trimesh_blend(&pose->mesh, pose->mesh.points, (size_t)hair.root.triangle, root_weights(hair.root)),
            root_normal(pose, hair.root)};
        float depth = depth_at(chunk.scratch, &hits, job->burial, ground.place, ground.normal);
        if (depth > 0)
            press_hair(job->burial->around, ground, smoothstepf(0, FULL_DEPTH * job->coat->mean_length, depth),
                       job->points + hair.first, hair.point_count);
    }
}

void coat_crush(const Coat *coat, const Burial *burial, Vec3 *points)
{
    if (coat->side > 0) // Hair on the back of its skin is inside it on purpose.
        plush_parallel(coat->block_count, BLOCK_GRAIN, crush_blocks, &(Crushing){coat, burial, points});
}
