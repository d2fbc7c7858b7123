#include "sim/hair/tuck.h"

#include "base/list.h"
#include "sim/hair/kernels.h"

enum { TUCK_GRAIN = 32, SLIDES = 4 };

// Of a segment's length. Cloth gets more, lest a hair's width show through a thin sheet.
static const float SKIN_CLEARANCE = 0.04F, CLOTH_CLEARANCE = 0.12F;
// In a dead end, a segment tries these turns about the normal of what first stopped it. Radians.
static const float SWERVES[] = {0, 0.6F, -0.6F, 1.3F, -1.3F, 2.1F, -2.1F, 3.1F};

bool barrier_stops(const Barrier *barrier, Vec3 from, Vec3 to, Touch *touch)
{
    Vec3 way = vec3_sub(to, from);
    SurfaceHit hit = bvh_ray(barrier->bvh, from, way, 1, NULL);
    if (hit.triangle < 0)
        return false;
    Vec3 normal = trimesh_normal(&barrier->mesh, (size_t)hit.triangle);
    *touch = (Touch){hit.point, vec3_scale(normal, vec3_dot(normal, way) > 0 ? -1 : 1)};
    return true;
}

Vec3 segment_slide(Vec3 from, Vec3 segment, Touch touch, float height)
{
    float length = vec3_length(segment);
    float rise = clampf(height - vec3_dot(vec3_sub(from, touch.place), touch.normal), -length, length);
    Vec3 level = vec3_add_scaled(segment, touch.normal, -vec3_dot(segment, touch.normal));
    level = vec3_length(level) > 1e-3F * length ? vec3_unit(level) : vec3_perpendicular(touch.normal);
    return vec3_add_scaled(vec3_scale(touch.normal, rise), level, sqrtf(maxf(length * length - rise * rise, 0)));
}

// A segment that is looking for a way.
typedef struct {
    const Surroundings *around;
    float side;
    Vec3 from;
    Vec3 eye; // Where tests begin: `from`, or just above it at the root.
    bool minds_cloth;
} Probe;

typedef struct {
    const SkinPose *pose;
    Vec3 way; // Reversed if the hair grows on the back of the faces.
} Entering;

static bool enters(const void *context, int32_t triangle)
{
    const Entering *test = context;
    return vec3_dot(root_normal(test->pose, (Root){.triangle = triangle}), test->way) < 0;
}

// What first stops the segment, and the height above it to aim for. A hair may leave skin in which it is buried.
static bool is_stopped(const Probe *probe, Vec3 segment, Touch *touch, float *height)
{
    const Surroundings *around = probe->around;
    Vec3 end = vec3_add(probe->from, segment), way = vec3_sub(end, probe->eye);
    Entering entering = {&around->pose, vec3_scale(way, probe->side)};
    SurfaceHit hit = bvh_ray(around->skin, probe->eye, way, 1, &(BvhFilter){enters, &entering});

    if (probe->minds_cloth && barrier_stops(&around->cloth, probe->eye, hit.triangle < 0 ? end : hit.point, touch)) {
        *height = minf(CLOTH_CLEARANCE * vec3_length(segment),
                       0.7F * vec3_dot(vec3_sub(probe->eye, touch->place), touch->normal));
        return true;
    }
    if (hit.triangle < 0)
        return false;
    *height = SKIN_CLEARANCE * vec3_length(segment);
    *touch = (Touch){hit.point, vec3_scale(root_normal(&around->pose, (Root){.triangle = hit.triangle}), probe->side)};
    return true;
}

static bool slide_free(const Probe *probe, Vec3 *segment)
{
    for (int slide = 0; slide < SLIDES; slide++) {
        Touch touch;
        float height;
        if (!is_stopped(probe, *segment, &touch, &height))
            return true;
        *segment = segment_slide(probe->from, *segment, touch, height / (float)(1 + slide * slide));
    }
    return false;
}

static Vec3 find_way(Probe probe, Vec3 wanted)
{
    Touch touch;
    float height;
    if (vec3_length2(wanted) == 0 || !is_stopped(&probe, wanted, &touch, &height))
        return wanted;
    Vec3 slid = segment_slide(probe.from, wanted, touch, height);
    for (size_t i = 0; i < COUNT_OF(SWERVES); i++) {
        Vec3 segment = i ? quat_apply(quat_from_axis(touch.normal, SWERVES[i]), slid) : slid;
        if (slide_free(&probe, &segment))
            return segment;
    }
    // There is no room at all, as where cloth is pinched: lie along the skin.
    probe.minds_cloth = false;
    slide_free(&probe, &slid);
    return slid;
}

void tuck_hair(const Tucking *job, Hair hair)
{
    Vec3 *points = job->points + hair.first, was = points[0];
    Vec3 up = vec3_scale(root_normal(&job->around->pose, hair.root), job->coat->side);
    float height = vec3_dot(up, was) - job->around->pose.triangles[hair.root.triangle].plane.w * job->coat->side;
    Probe probe = {job->around, job->coat->side, was, vec3_add_scaled(was, up, maxf(ROOT_LIFT - height, 0)), true};
    size_t k = 1;
    // A root may be sunk, as a B-spline's is: the points by which the hair rises to the surface stay where they are.
    for (; k < hair.point_count && vec3_dot(up, vec3_sub(points[k], was)) > 0 &&
           vec3_dot(up, vec3_sub(points[k], probe.eye)) < 0;
         k++)
        probe.from = was = points[k];
    for (; k < hair.point_count; k++) {
        Vec3 segment = find_way(probe, vec3_sub(points[k], was));
        was = points[k];
        probe.from = points[k] = vec3_add(probe.from, segment);
        if (vec3_length2(segment) > 0)
            probe.eye = probe.from;
    }
}

void coat_tuck(const Coat *coat, const Surroundings *around, Vec3 *points)
{
    plush_parallel(coat->block_count, TUCK_GRAIN, SIMD_CALL(tuck_blocks), &(Tucking){coat, around, points});
}
