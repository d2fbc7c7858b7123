#include "geo/tension.h"

// A corner whose sine squared is below this is a straight line, and has no plane to be stretched in.
static const double FLAT = 1e-6;

// The dot products of a corner's two sides.
typedef struct {
    double uu, uv, vv;
} Metric;

static Metric metric_of(const Vec3 *points, int32_t before, int32_t here, int32_t after)
{
    Vec3d u = vec3d_from(vec3_sub(points[before], points[here])), v = vec3d_from(vec3_sub(points[after], points[here]));
    return (Metric){vec3d_dot(u, u), vec3d_dot(u, v), vec3d_dot(v, v)};
}

static double determinant(Metric m) { return m.uu * m.vv - m.uv * m.uv; }

// The square roots of the eigenvalues of one metric over the other: the greater in x.
static Vec2 principal_stretches(Metric rest, Metric now)
{
    double mean = (rest.vv * now.uu - 2 * rest.uv * now.uv + rest.uu * now.vv) / (2 * determinant(rest));
    double spread = sqrt(fmax(mean * mean - determinant(now) / determinant(rest), 0));
    return (Vec2){(float)sqrt(fmax(mean + spread, 0)), (float)sqrt(fmax(mean - spread, 0))};
}

Tension mesh_tension(PlushArena *arena, const PlushPart *mesh, const Vec3 *rest)
{
    Tension tension = {PLUSH_NEW(arena, float, mesh->point_count), PLUSH_NEW(arena, float, mesh->point_count)};
    double *areas = PLUSH_NEW(arena, double, mesh->point_count);
    for (size_t face = 0; face < mesh->face_count; face++) {
        int32_t first = mesh->starts[face], last = mesh->starts[face + 1] - 1;
        for (int32_t c = first; c <= last; c++) {
            int32_t before = mesh->corners[c > first ? c - 1 : last], here = mesh->corners[c];
            int32_t after = mesh->corners[c < last ? c + 1 : first];
            Metric at_rest = metric_of(rest, before, here, after);
            if (determinant(at_rest) <= FLAT * at_rest.uu * at_rest.vv)
                continue;
            Vec2 stretches = principal_stretches(at_rest, metric_of(mesh->points, before, here, after));
            double area = sqrt(determinant(at_rest));
            areas[here] += area;
            float share = (float)(area / areas[here]);
            tension.stretch[here] = lerpf(tension.stretch[here], maxf(stretches.x - 1, 0), share);
            tension.compression[here] = lerpf(tension.compression[here], maxf(1 - stretches.y, 0), share);
        }
    }
    return tension;
}
