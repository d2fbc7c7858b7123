#include "sim/rigid/shape.h"

enum { FACET_SAMPLES = 48, CANDIDATE_FACETS = 3, CANDIDATES = CANDIDATE_FACETS + 3 };

static const double THINNEST = 0.05; // Of the margin: a dent that is shallower does not count.

typedef struct {
    Polyhedron shell;
    double excess; // The volume that its hull adds.
} Lump;

typedef LIST(Lump) LumpList;

typedef struct {
    PlushArena *arena;
    const Bullet *bullet;
    const Stock *stock;
    double least_dent;
} Splitter;

Mat3 gyration_add_point(Mat3 sum, Vec3 offset, float weight)
{
    float length2 = weight * vec3_length2(offset);
    return (Mat3){vec3_add_scaled(vec3_add(sum.x, (Vec3){length2, 0, 0}), offset, -weight * offset.x),
                  vec3_add_scaled(vec3_add(sum.y, (Vec3){0, length2, 0}), offset, -weight * offset.y),
                  vec3_add_scaled(vec3_add(sum.z, (Vec3){0, 0, length2}), offset, -weight * offset.z)};
}

// The corners of a triangle about `hub`, and the volume of the tetrahedron that they make with it.
static float tetrahedron(const TriMesh *mesh, size_t triangle, Vec3 hub, Vec3 corners[3])
{
    for (int k = 0; k < 3; k++)
        corners[k] = vec3_sub(mesh->points[mesh->triangles[triangle].at[k]], hub);
    return vec3_dot(corners[0], vec3_cross(corners[1], corners[2])) / 6;
}

// A tetrahedron's second moments are those of a twentieth of its mass at each corner and at their sum.
static RigidShape weigh(const TriMesh *mesh, Vec3 near)
{
    RigidShape shape = {.volume = (float)trimesh_volume(mesh)};
    Vec3d moment = {0};
    Vec3 at[3];
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        float volume = tetrahedron(mesh, t, near, at);
        moment = vec3d_add(moment, vec3d_scale(vec3d_from(vec3_add(vec3_add(at[0], at[1]), at[2])), volume / 4));
    }
    shape.centre = vec3_add(near, vec3_from(vec3d_scale(moment, 1 / shape.volume)));
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        float weight = tetrahedron(mesh, t, shape.centre, at) / shape.volume / 20;
        shape.gyration = gyration_add_point(shape.gyration, vec3_add(vec3_add(at[0], at[1]), at[2]), weight);
        for (int k = 0; k < 3; k++) {
            shape.gyration = gyration_add_point(shape.gyration, at[k], weight);
            shape.radius = maxf(shape.radius, vec3_length(at[k]));
        }
    }
    return shape;
}

static const Vec3 *points_about(PlushArena *arena, const Polyhedron *shell, Vec3d centre)
{
    Vec3 *points = PLUSH_NEW_RAW(arena, Vec3, shell->points.count);
    for (size_t i = 0; i < shell->points.count; i++)
        points[i] = vec3_from(vec3d_sub(shell->points.items[i], centre));
    return points;
}

// The planes of the facets that have most of the shell in front of them, deepest first. There are none if it is convex.
static size_t find_dents(const Splitter *splitter, const Polyhedron *shell, Plane planes[CANDIDATE_FACETS])
{
    double depths[CANDIDATE_FACETS];
    size_t count = 0, samples = min_size(shell->facets.count, FACET_SAMPLES);
    for (size_t i = 0; i < samples; i++) {
        const Facet *facet = &shell->facets.items[i * shell->facets.count / samples];
        Plane plane = {facet->normal,
                       vec3d_dot(facet->normal, shell->points.items[shell->sides.items[facet->begin].from])};
        double depth = 0;
        for (size_t k = 0; k < shell->points.count; k++)
            depth = fmax(depth, plane_height(plane, shell->points.items[k]));
        size_t rank = 0;
        while (rank < count && depths[rank] > depth)
            rank++;
        if (depth <= splitter->least_dent || rank == CANDIDATE_FACETS || (rank < count && depths[rank] == depth))
            continue;
        count = min_size(count + 1, CANDIDATE_FACETS);
        for (size_t k = count - 1; k > rank; k--) {
            depths[k] = depths[k - 1];
            planes[k] = planes[k - 1];
        }
        depths[rank] = depth;
        planes[rank] = plane;
    }
    return count;
}

// Appends its islands, and returns their excess.
static double add_lumps(const Splitter *splitter, const Polyhedron *solid, LumpList *lumps)
{
    ShellList shells = {0};
    polyhedron_shells(splitter->arena, solid, splitter->stock->grain, &shells);
    double total = 0;
    for (const Polyhedron *shell = shells.items; shell < shells.items + shells.count; shell++) {
        Lump lump = {*shell};
        Plane planes[CANDIDATE_FACETS];
        if (find_dents(splitter, shell, planes)) {
            const Vec3 *points = points_about(splitter->arena, shell, shell->points.items[0]);
            lump.excess =
                fmax(splitter->bullet->hull_volume(points, shell->points.count) - shell_volume(shell, NULL), 0);
        }
        total += lump.excess;
        LIST_PUSH(splitter->arena, lumps, lump);
    }
    return total;
}

// Tries the planes of its dents and three through its middle, and keeps the parts that their hulls fit best.
static LumpList split(const Splitter *splitter, const Polyhedron *shell)
{
    Plane planes[CANDIDATES];
    size_t count = find_dents(splitter, shell, planes);
    Vec3 middle = box_centre(polyhedron_bounds(shell));
    for (int axis = 0; axis < 3; axis++)
        planes[count++] = (Plane){{axis == 0, axis == 1, axis == 2}, vec3_axis(middle, axis)};
    Clipper clipper = {splitter->arena, splitter->stock->grain};
    LumpList best = {0};
    double least = INFINITY;
    for (size_t i = 0; i < count && least > 0; i++) {
        plush_poll();
        LumpList lumps = {0};
        double excess = add_lumps(splitter, polyhedron_clip(&clipper, shell, planes[i]), &lumps);
        excess += add_lumps(splitter, polyhedron_clip(&clipper, shell, plane_reversed(planes[i])), &lumps);
        if (lumps.count > 1 && excess < least) {
            least = excess;
            best = lumps;
        }
    }
    return best;
}

static LumpList convex_parts(const Splitter *splitter, double allowed, size_t most)
{
    LumpList lumps = {0};
    double excess = add_lumps(splitter, &splitter->stock->solid, &lumps);
    while (excess > allowed && lumps.count < most) {
        size_t worst = 0;
        for (size_t i = 1; i < lumps.count; i++)
            worst = lumps.items[i].excess > lumps.items[worst].excess ? i : worst;
        LumpList parts = split(splitter, &lumps.items[worst].shell);
        if (!parts.count)
            break;
        excess -= lumps.items[worst].excess;
        lumps.items[worst] = lumps.items[--lumps.count];
        for (size_t i = 0; i < parts.count; i++) {
            excess += parts.items[i].excess;
            LIST_PUSH(splitter->arena, &lumps, parts.items[i]);
        }
    }
    if (!lumps.count)
        LIST_PUSH(splitter->arena, &lumps, (Lump){splitter->stock->solid});
    return lumps;
}

RigidShape rigid_shape(PlushArena *arena, PlushArena *scratch, const Bullet *bullet, const Stock *stock,
                       ShapeOptions options)
{
    RigidShape shape = weigh(&stock->closed, box_centre(bvh_bounds(stock->bvh)));
    Splitter splitter = {scratch, bullet, stock, THINNEST * options.margin};
    LumpList lumps = convex_parts(&splitter, options.concavity * shape.volume, (size_t)options.max_hulls);
    shape.hulls = PLUSH_NEW_RAW(arena, Hull, lumps.count);
    shape.hull_count = lumps.count;
    for (size_t i = 0; i < lumps.count; i++) {
        const Polyhedron *shell = &lumps.items[i].shell;
        Vec4 core[HULL_MOST_POINTS];
        Hull *hull = &shape.hulls[i];
        *hull = bullet->hull_of(points_about(scratch, shell, vec3d_from(shape.centre)), shell->points.count,
                                options.margin, core);
        hull->points = PLUSH_COPY(arena, Vec4, core, (size_t)hull->count);
    }
    return shape;
}
