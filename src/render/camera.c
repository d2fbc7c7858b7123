#include "render/camera.h"

static const double MIN_SIZE = 1e-4; // Metres. A single point is framed as if it were this large.

// In sizes of the subject.
static const double BOB = 0.1;         // Rises and falls up to this are not followed.
static const double GROUND_REACH = 2;  // A subject that starts higher than this above 0 gets a ground of its own.
static const double GROUND_SINK = 0.1; // The ground gives way to a subject that sinks further into it.
static const double GROUND_GAP = 1e-3; // Keeps a flat subject clear of the ground.

static const double MARGIN = 1.1; // Room around the first frame for later poses.

static Vec3d lower(Vec3d a, Vec3d b) { return (Vec3d){fmin(a.x, b.x), fmin(a.y, b.y), fmin(a.z, b.z)}; }
static Vec3d upper(Vec3d a, Vec3d b) { return (Vec3d){fmax(a.x, b.x), fmax(a.y, b.y), fmax(a.z, b.z)}; }

Extent extent_of_value(const PlushValue *value)
{
    Extent extent = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    double count = 0;
    for (const PlushPart *part = value->parts; part != value->parts + value->part_count; part++) {
        Box box = BOX_EMPTY;
        Vec3d sum = vec3d_scale(part->origin, (double)part->point_count);
        for (size_t i = 0; i < part->point_count; i++) {
            box = box_add(box, part->points[i]);
            sum = vec3d_add(sum, vec3d_from(part->points[i]));
        }
        extent.low = lower(extent.low, vec3d_add(part->origin, vec3d_from(box.low)));
        extent.high = upper(extent.high, vec3d_add(part->origin, vec3d_from(box.high)));
        extent.mean = vec3d_add(extent.mean, sum);
        count += (double)part->point_count;
    }
    if (count == 0)
        return (Extent){{-0.5, 0, -0.5}, {0.5, 1, 0.5}, {0, 0.5, 0}};
    extent.mean = vec3d_scale(extent.mean, 1 / count);
    return extent;
}

Vec3 direction_of_angles(Vec2 degrees)
{
    double around = degrees.x * RADIANS_PER_DEGREE, up = degrees.y * RADIANS_PER_DEGREE;
    return vec3_from((Vec3d){sin(around) * cos(up), sin(up), cos(around) * cos(up)});
}

static Vec3d extent_centre(const Extent *extent) { return vec3d_scale(vec3d_add(extent->low, extent->high), 0.5); }

static double extent_size(const Extent *extent)
{
    return fmax(vec3d_length(vec3d_sub(extent->high, extent->low)), MIN_SIZE);
}

// The least distance from which a camera that looks at `target` sees all of the extent.
static double distance_to_fit(const Camera *camera, float aspect, const Extent *extent, Vec3d target)
{
    double distance = MIN_SIZE;
    for (int corner = 0; corner < 8; corner++) {
        Vec3d place = {corner & 1 ? extent->high.x : extent->low.x, corner & 2 ? extent->high.y : extent->low.y,
                       corner & 4 ? extent->high.z : extent->low.z};
        Vec3d offset = vec3d_sub(place, target);
        double across = fabs(vec3d_dot(offset, vec3d_from(camera->axes.x))) / aspect;
        double up = fabs(vec3d_dot(offset, vec3d_from(camera->axes.y)));
        distance = fmax(distance, vec3d_dot(offset, vec3d_from(camera->axes.z)) + fmax(across, up) / camera->slope);
    }
    return distance;
}

static Vec3d followed_target(const Extent *first, const Extent *now)
{
    Vec3d moved = vec3d_sub(now->mean, first->mean);
    double bob = BOB * extent_size(first);
    moved.y -= bob * tanh(moved.y / bob);
    return vec3d_add(extent_centre(first), moved);
}

static double ground_under(const Extent *first, const Extent *now)
{
    double size = extent_size(first);
    bool stands_on_zero = first->low.y >= 0 && first->low.y <= GROUND_REACH * size;
    return fmin(stands_on_zero ? 0 : first->low.y, now->low.y + GROUND_SINK * size) - GROUND_GAP * size;
}

Camera camera_follow(const View *view, float aspect, const Extent *first, const Extent *now)
{
    Vec3 back = direction_of_angles(view->angle), right = direction_of_angles((Vec2){view->angle.x + 90, 0});
    Camera camera = {
        .target = view->target ? *view->target : followed_target(first, now),
        .axes = {right, vec3_cross(back, right), back},
        .slope = (float)tan(view->field_of_view * RADIANS_PER_DEGREE / 2),
        .ground = ground_under(first, now),
    };
    camera.distance = MARGIN * distance_to_fit(&camera, aspect, first, extent_centre(first));
    if (!view->target)
        camera.distance = fmax(camera.distance, distance_to_fit(&camera, aspect, now, camera.target));

    // Zooming narrows the lens: moving closer could put the eye inside the subject.
    camera.slope /= view->zoom;
    Vec3 pan = mat3_apply(camera.axes, (Vec3){view->pan.x, view->pan.y, 0});
    camera.target = vec3d_add(camera.target, vec3d_scale(vec3d_from(pan), 2 * camera.slope * camera.distance));
    return camera;
}
