// Primitives, transform and scatter, against closed forms.

#include "tests/support/support.h"

#include "geo/adjacency.h"
#include "geo/deform/affine.h"
#include "tests/support/shapes.h"

static const PlushPart *part_of(const char *node)
{
    const PlushValue *value = test_cook(plush_format(test_arena(), "nodes:\n  n: %s\n", node), "n", 1);
    assert_int_equal(value->part_count, 1);
    return value->parts;
}

static void assert_solid(const PlushPart *part, double area, double volume, double tolerance)
{
    TriMesh mesh = trimesh_of_part(test_arena(), part);
    Edges edges = mesh_edges(test_arena(), part);
    for (size_t i = 0; i < edges.count; i++)
        assert_true(edges.items[i].uses == 2 && edges.items[i].balance == 0);
    assert_int_equal(part->point_count + part->face_count, edges.count + 2);
    assert_near(trimesh_area(&mesh) / area, 1, tolerance);
    assert_near(trimesh_volume(&mesh) / volume, 1, tolerance);
}

static void solids_are_closed_and_face_outwards(void **state)
{
    (void)state;
    assert_solid(part_of("{type: box, size: [1, 2, 3]}"), 22, 6, 1e-6);
    assert_solid(part_of("{type: sphere, radius: 2, rows: 80, columns: 160, st: true}"), 16 * PI, 32 * PI / 3, 1e-3);
    assert_solid(part_of("{type: sphere, rows: 3, columns: 4}"), 4 * sqrt(3), 4.0 / 3, 1e-6);
    assert_solid(part_of("{type: tube, radius: 6, taper: 0.5, height: 4, columns: 200, cap: true}"), 90 * PI, 84 * PI,
                 1e-3);
}

static void a_grid_is_flat_and_centred(void **state)
{
    (void)state;
    const PlushPart *grid = part_of("{type: grid, size: [4, 2], rows: 3, columns: 5}");
    TriMesh mesh = trimesh_of_part(test_arena(), grid);
    assert_int_equal(grid->point_count, 15);
    assert_int_equal(grid->face_count, 8);
    assert_int_equal(grid->attribute_count, 0);
    assert_near(vec3_distance(grid->points[1], (Vec3){-1, 0, -1}), 0, 0);
    assert_near(vec3_distance(grid->points[14], (Vec3){2, 0, 1}), 0, 0);
    for (size_t i = 0; i < mesh.triangle_count; i++)
        assert_near(trimesh_normal(&mesh, i).y, 1, 0);

    const PlushPart *line = part_of("{type: line, from: [9000, 0, 0], to: [9000.001, 0, 0], points: 5}");
    assert_near(line->origin.x + line->points[2].x, 9000.0005, 2e-6);
}

static void absurd_counts_are_refused(void **state)
{
    (void)state;
    const char *nodes[] = {"{type: grid, rows: 1000000, columns: 1000000}",
                           "{type: sphere, rows: 65536, columns: 65536}",
                           "{type: tube, rows: 99999999, columns: 99999999}",
                           "{type: line, points: 2000000000}",
                           "{type: grid, rows: 1}",
                           "{type: scatter, in: b, count: 1e12}"};
    for (size_t i = 0; i < sizeof nodes / sizeof *nodes; i++)
        assert_contains(
            test_cook_error(plush_format(test_arena(), "nodes:\n  b: {type: box}\n  n: %s\n", nodes[i]), "n", 1),
            ":4:");
}

static const char MOVES[] =
    "nodes:\n"
    "  ball: {type: sphere, rows: 9, columns: 11, st: true}\n"
    "  marked: {type: wrangle, in: ball, types: {home: position}, code: N = P v = P Cd = P home = P}\n"
    "  moved: {type: transform, in: marked, scale: [2, 1, -1], rotate: [90, 0, 90],\n"
    "          translate: [5000, 2, 3], pivot: [0, 1, 0]}\n";

static void transform_scales_then_turns_then_moves(void **state)
{
    (void)state;
    const PlushPart *ball = test_cook(MOVES, "ball", 1)->parts, *moved = test_cook(MOVES, "moved", 1)->parts;
    const Vec3 *normals = plush_part_find(moved, "N")->items, *velocities = plush_part_find(moved, "v")->items;
    for (size_t i = 0; i < ball->point_count; i++) {
        Vec3 p = ball->points[i];
        Vec3d expected = {5000.0 - p.z, 3 + 2 * p.x, 2 + p.y};
        assert_near(vec3d_length(vec3d_sub(vec3d_add(moved->origin, vec3d_from(moved->points[i])), expected)), 0, 1e-5);
        assert_near(vec3_distance(velocities[i], (Vec3){-p.z, 2 * p.x, p.y}), 0, 1e-6);
        assert_near(vec3_distance(normals[i], vec3_unit((Vec3){-p.z, p.x / 2, p.y})), 0, 1e-6);
    }
    assert_memory_equal(plush_part_find(moved, "home")->items, moved->points, moved->point_count * sizeof(Vec3));
    assert_memory_equal(plush_part_find(moved, "Cd")->items, ball->points, ball->point_count * sizeof(Vec3));
    TriMesh before = trimesh_of_part(test_arena(), ball), after = trimesh_of_part(test_arena(), moved);
    assert_near(trimesh_volume(&after) / trimesh_volume(&before), 2, 1e-4);
}

static void every_vector_level_moves_points_alike(void **state)
{
    (void)state;
    enum { MOST = 70 };
    Vec3 from[MOST], to[MOST];
    for (size_t i = 0; i < MOST; i++)
        from[i] = i % 5 ? test_place(1, i) : (Vec3){-0.0F, 0, -0.0F};
    Mat3 axes = {test_place(2, 0), test_place(2, 1), test_place(2, 2)};
    for (SimdLevel level = SIMD_BASELINE; level <= SIMD_AVX512; level++) {
        simd_limit(level);
        for (size_t count = 0; count <= MOST; count++) {
            SIMD_CALL(affine_kernel)(&axes, (Vec3){0, 1, 0}, from, to, count);
            for (size_t i = 0; i < count; i++)
                assert_memory_equal(&to[i], (Vec3[]){vec3_add(mat3_apply(axes, from[i]), (Vec3){0, 1, 0})},
                                    sizeof(Vec3));
        }
    }
}

static const char SCATTERS[] = "nodes:\n"
                               "  sheet: {type: grid, size: [2, 2], rows: 4, columns: 3, st: true}\n"
                               "  painted: {type: wrangle, in: sheet, code: 'thick = P.x + 1'}\n"
                               "  even: {type: scatter, in: painted, count: 4000}\n"
                               "  other: {type: scatter, in: painted, count: 4000, seed: 1}\n"
                               "  sloped: {type: scatter, in: painted, count: 4000, density: {attribute: thick}}\n"
                               "  bent: {type: wrangle, in: painted, code: 'P.y = 9 * max(P.x, 0)'}\n"
                               "  stuck: {type: scatter, in: bent, rest: painted, count: 4000}\n"
                               "  ball: {type: sphere}\n"
                               "  filled: {type: scatter, in: ball, count: 4000, inside: true}\n"
                               "  hollow: {type: scatter, in: sheet, inside: true}\n"
                               "  bare: {type: scatter, in: sheet, density: 0}\n";

static void scatter_follows_area_and_density(void **state)
{
    (void)state;
    const PlushPart *even = test_cook(SCATTERS, "even", 1)->parts, *sloped = test_cook(SCATTERS, "sloped", 1)->parts;
    const PlushPart *stuck = test_cook(SCATTERS, "stuck", 1)->parts;
    const float *thick = plush_part_items(even, "thick", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    const Vec2 *st = plush_part_items(even, "st", PLUSH_ON_POINT, PLUSH_TYPE_VEC2);
    assert_int_equal(even->point_count, 4000);
    double mean = 0, mean_square = 0, sloped_mean = 0;
    for (size_t i = 0; i < even->point_count; i++) {
        float x = even->points[i].x;
        assert_near(thick[i], x + 1, 1e-5);
        assert_near(st[i].x, (x + 1) / 2, 1e-5);
        assert_near(vec3_distance(stuck->points[i], (Vec3){x, 9 * maxf(x, 0), even->points[i].z}), 0, 1e-5);
        mean += x / 4000;
        mean_square += x * x / 4000;
        sloped_mean += sloped->points[i].x / 4000;
    }
    assert_near(mean, 0, 0.02);
    assert_near(mean_square, 1.0 / 3, 0.02);
    assert_near(sloped_mean, 1.0 / 3, 0.02);
    assert_memory_not_equal(even->points, test_cook(SCATTERS, "other", 1)->parts->points, sizeof(Vec3));
    assert_contains(test_cook_error(SCATTERS, "bare", 1), "nowhere to put a point");
}

static void scatter_fills_a_solid_evenly(void **state)
{
    (void)state;
    const PlushPart *filled = test_cook(SCATTERS, "filled", 1)->parts;
    double inner = 0;
    for (size_t i = 0; i < filled->point_count; i++) {
        assert_true(vec3_length(filled->points[i]) <= 1);
        inner += vec3_length(filled->points[i]) < 0.5F;
    }
    assert_near(inner / 4000, 0.125, 0.02);
    assert_contains(test_cook_error(SCATTERS, "hollow", 1), "encloses too little");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(solids_are_closed_and_face_outwards),
        TEST(a_grid_is_flat_and_centred),
        TEST(absurd_counts_are_refused),
        TEST(transform_scales_then_turns_then_moves),
        TEST(every_vector_level_moves_points_alike),
        TEST(scatter_follows_area_and_density),
        TEST(scatter_fills_a_solid_evenly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
