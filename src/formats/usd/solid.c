// USD's built-in shapes, as meshes.
#include "base/text.h"
#include "formats/usd/shape.h"

enum { SIDES = 32, QUARTER_RINGS = 8 };

bool usd_is_solid(const char *type)
{
    static const char *const solids[] = {"Cube", "Sphere",  "Cylinder",  "Cylinder_1",
                                         "Cone", "Capsule", "Capsule_1", "Plane"};
    for (size_t i = 0; i < COUNT_OF(solids); i++)
        if (string_equal(type, solids[i]))
            return true;
    return false;
}

static double size_of(UsdMoment *moment, const UsdPrim *prim, const char *name, double otherwise)
{
    return usd_number(usd_get(moment, prim, name), 0, otherwise);
}

// From a shape that stands along Z.
static Vec3 along(char axis, double x, double y, double z)
{
    return vec3_from(axis == 'X' ? (Vec3d){z, x, y} : axis == 'Y' ? (Vec3d){y, z, x} : (Vec3d){x, y, z});
}

static void set_quads(PlushArena *arena, PlushPart *part, const int32_t *corners, size_t count)
{
    int32_t *starts = plush_part_new_starts(arena, part, count);
    for (size_t i = 0; i <= count; i++)
        starts[i] = (int32_t)(4 * i);
    memcpy(plush_part_new_corners(arena, part, 4 * count), corners, 4 * count * sizeof *corners);
}

static void make_box(PlushArena *arena, PlushPart *part, char axis, Vec3d size, bool flat)
{
    static const int32_t corners[] = {4, 5, 7, 6, 0, 2, 3, 1, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5};
    static const int32_t top[] = {0, 1, 3, 2};
    Vec3 *points = plush_part_new_points(arena, part, flat ? 4 : 8);
    for (size_t i = 0; i < part->point_count; i++)
        points[i] =
            along(axis, (i & 1 ? 0.5 : -0.5) * size.x, (i & 2 ? 0.5 : -0.5) * size.y, (i & 4 ? 0.5 : -0.5) * size.z);
    set_quads(arena, part, flat ? top : corners, flat ? 1 : 6);
}

// The outline of a round shape, from the bottom up: x is the radius and y the height. Its ends lie on the axis.
typedef LIST(Vec2) Outline;

static void revolve(PlushArena *arena, PlushPart *part, char axis, Outline outline)
{
    size_t rings = outline.count - 2, top = rings * SIDES + 1, corner = 0;
    Vec3 *points = plush_part_new_points(arena, part, top + 1);
    int32_t *starts = plush_part_new_starts(arena, part, (rings + 1) * SIDES);
    int32_t *corners = plush_part_new_corners(arena, part, (4 * rings + 2) * SIDES);
    points[0] = along(axis, 0, 0, outline.items[0].y);
    points[top] = along(axis, 0, 0, outline.items[rings + 1].y);
    for (size_t face = 0; face < part->face_count; face++) {
        size_t ring = face / SIDES, side = face % SIDES, upper = face + 1, next = ring * SIDES + (side + 1) % SIDES + 1;
        Vec2 at = outline.items[ring + 1];
        double angle = 2 * PI * (double)side / SIDES;
        if (ring < rings)
            points[upper] = along(axis, at.x * cos(angle), at.x * sin(angle), at.y);
        corners[corner++] = (int32_t)(ring ? upper - SIDES : 0);
        if (ring)
            corners[corner++] = (int32_t)(next - SIDES);
        if (ring < rings)
            corners[corner++] = (int32_t)next;
        corners[corner++] = (int32_t)(ring < rings ? upper : top);
        starts[face + 1] = (int32_t)corner;
    }
}

// Steps of a half circle, from -QUARTER_RINGS at the bottom to QUARTER_RINGS at the top.
static void add_arc(PlushArena *arena, Outline *outline, double radius, double centre, int first, int last)
{
    for (int step = first; step <= last; step++) {
        double angle = PI / 2 * step / QUARTER_RINGS;
        LIST_PUSH(arena, outline, (Vec2){(float)(radius * cos(angle)), (float)(centre + radius * sin(angle))});
    }
}

static Outline outline_of(UsdMoment *moment, const UsdPrim *prim)
{
    PlushArena *arena = moment->arena;
    bool capsule = string_starts(prim->type, "Capsule");
    double radius = size_of(moment, prim, "radius", capsule ? 0.5 : 1);
    float half = (float)size_of(moment, prim, "height", capsule ? 1 : 2) / 2;
    float bottom = (float)size_of(moment, prim, "radiusBottom", radius);
    float top = (float)size_of(moment, prim, "radiusTop", radius);
    Outline outline = {0};
    if (string_equal(prim->type, "Sphere")) {
        add_arc(arena, &outline, radius, 0, -QUARTER_RINGS, QUARTER_RINGS);
    } else if (capsule) {
        add_arc(arena, &outline, bottom, -half, -QUARTER_RINGS, 0);
        add_arc(arena, &outline, top, half, 0, QUARTER_RINGS);
    } else {
        LIST_PUSH(arena, &outline, (Vec2){0, -half});
        LIST_PUSH(arena, &outline, (Vec2){bottom, -half});
        if (!string_equal(prim->type, "Cone"))
            LIST_PUSH(arena, &outline, (Vec2){top, half});
        LIST_PUSH(arena, &outline, (Vec2){0, half});
    }
    return outline;
}

void usd_solid_read(UsdMoment *moment, const UsdPrim *prim, PlushPart *part)
{
    char axis = *usd_get_token(moment, prim, "axis", "Z");
    if (string_equal(prim->type, "Cube")) {
        double size = size_of(moment, prim, "size", 2);
        make_box(moment->arena, part, 'Z', (Vec3d){size, size, size}, false);
    } else if (string_equal(prim->type, "Plane")) {
        double width = size_of(moment, prim, "width", 2), length = size_of(moment, prim, "length", 2);
        make_box(moment->arena, part, axis, axis == 'Z' ? (Vec3d){width, length} : (Vec3d){length, width}, true);
    } else {
        revolve(moment->arena, part, axis, outline_of(moment, prim));
    }
}
