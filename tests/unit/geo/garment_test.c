// The algorithms on either side of a cloth solve: remeshing, and wrapping.
#include "base/random.h"
#include "geo/adjacency.h"
#include "geo/deform/wrap.h"
#include "geo/remesh/remesh.h"
#include "tests/support/shapes.h"
#include "tests/support/support.h"

typedef struct {
    TriMesh mesh;
    Vec2 *st;
} Garment;

// A tube 0.5 high and 1 round, sewn from two panels that overlap in `st`, in long and uneven triangles.
static Garment sleeve(int32_t rows, uint64_t seed)
{
    enum { COLUMNS = 40 };
    Vec3 *points = PLUSH_NEW(test_arena(), Vec3, rows * COLUMNS);
    Triangle *triangles = PLUSH_NEW(test_arena(), Triangle, 2 * rows * COLUMNS);
    Vec2 *st = PLUSH_NEW(test_arena(), Vec2, 6 * rows * COLUMNS);
    for (int32_t i = 0; i < rows * COLUMNS; i++) {
        int32_t row = i / COLUMNS;
        float angle = 2 * (float)PI * (float)(i % COLUMNS) / COLUMNS;
        float height = (float)row + (row > 0 && row < rows - 1 ? 0.8F * random_unit(seed, i) - 0.4F : 0);
        points[i] = (Vec3){sinf(angle) / 2 / (float)PI, 0.5F * height / (float)(rows - 1), cosf(angle) / 2 / (float)PI};
    }
    static const int32_t ACROSS[] = {0, 1, 1, 0, 1, 0}, UP[] = {0, 0, 1, 0, 1, 1};
    size_t corner_count = 6 * (size_t)(rows - 1) * COLUMNS;
    for (int32_t c = 0; c < (int32_t)corner_count; c++) {
        int32_t column = c / 6 % COLUMNS,
                point = (c / 6 / COLUMNS + UP[c % 6]) * COLUMNS + (column + ACROSS[c % 6]) % COLUMNS;
        triangles[c / 3].at[c % 3] = point;
        st[c] = (Vec2){(float)(column % (COLUMNS / 2) + ACROSS[c % 6]) / COLUMNS, points[point].y};
    }
    return (Garment){{(size_t)rows * COLUMNS, corner_count / 3, points, triangles}, st};
}

static TriMesh remeshed(const TriMesh *source, RemeshOptions options, Remeshed *result)
{
    PlushError error;
    assert_true(remesh(test_arena(), source, options, result, &error));
    Vec3 *points = PLUSH_NEW(test_arena(), Vec3, result->point_count);
    for (size_t i = 0; i < result->point_count; i++)
        points[i] = trimesh_blend(source, source->points, result->points[i].triangle, result->points[i].weights);
    return (TriMesh){result->point_count, result->triangle_count, points, result->triangles};
}

// Also checks the Euler number, and returns the length of the border.
static double check_even(const TriMesh *mesh, float edge, int euler)
{
    Edges edges = trimesh_edges(test_arena(), mesh);
    double sum = 0, border = 0;
    for (size_t e = 0; e < edges.count; e++) {
        float length = vec3_distance(mesh->points[edges.items[e].points[0]], mesh->points[edges.items[e].points[1]]);
        assert_near(length / edge, 1, 0.55);
        assert_true(edges.items[e].uses == 1 || (edges.items[e].uses == 2 && edges.items[e].balance == 0));
        sum += length;
        border += edges.items[e].uses == 1 ? length : 0;
    }
    assert_near(sum / (double)edges.count / edge, 1, 0.08);
    assert_int_equal(mesh->point_count + mesh->triangle_count - edges.count, euler);
    return border;
}

static void panels_come_out_even_and_stay_sewn(void **state)
{
    (void)state;
    for (int trial = 0; trial < 6; trial++) {
        Garment garment = sleeve(trial % 2 ? 3 : 60, trial);
        float edge = 0.02F + 0.008F * (float)trial;
        Remeshed result;
        TriMesh mesh = remeshed(&garment.mesh, (RemeshOptions){edge, .st = garment.st, .flat = true}, &result);
        assert_near(check_even(&mesh, edge, 0), 2, 0.03);
        double flat_area = 0;
        for (size_t t = 0; t < mesh.triangle_count; t++) {
            Vec3 st[3] = {0};
            for (size_t k = 0; k < 9; k++) {
                const SurfaceHit *place = &result.corners[3 * t + k / 3];
                Vec2 old = garment.st[3 * (size_t)place->triangle + k % 3];
                st[k / 3] =
                    vec3_add_scaled(st[k / 3], (Vec3){old.x, old.y, 0}, vec3_axis(place->weights, (int)(k % 3)));
            }
            double area = vec3_cross(vec3_sub(st[1], st[0]), vec3_sub(st[2], st[0])).z / 2;
            assert_near(area / (vec3_length(trimesh_cross(&mesh, t)) / 2), 1, 0.05);
            flat_area += area;
        }
        assert_near(flat_area, 0.5, 1e-4);
    }
}

static void a_closed_surface_stays_closed(void **state)
{
    (void)state;
    TriMesh ball = test_sphere((Vec3){0}, 1, 24);
    Remeshed result;
    TriMesh mesh = remeshed(&ball, (RemeshOptions){0.15F, .crease = 1}, &result);
    assert_near(check_even(&mesh, 0.15F, 2), 0, 0);
    assert_near(trimesh_volume(&mesh), 4 * PI / 3, 0.1);
    assert_in_range(remeshed(&ball, (RemeshOptions){.crease = 1}, &result).point_count, ball.point_count,
                    11 * ball.point_count / 10);
}

static void dirty_faces_are_dropped_and_fins_are_kept(void **state)
{
    (void)state;
    Vec3 points[] = {{0, 0, 0}, {1, 0, 0}, {0.5F, 1, 0}, {0.5F, -1, 0}, {0.5F, 0, 1}, {0.75F, 0.5F, 1e-7F}};
    Triangle triangles[] = {{{0, 1, 2}}, {{1, 0, 3}}, {{0, 1, 4}}, {{2, 1, 0}}, {{0, 0, 1}}, {{2, 1, 5}}};
    Remeshed result;
    TriMesh mesh = remeshed(&(TriMesh){6, 6, points, triangles}, (RemeshOptions){0.1F, .crease = 1}, &result);
    size_t piece_count;
    trimesh_components(test_arena(), &mesh, &piece_count);
    assert_int_equal(piece_count, 1);
    assert_near(trimesh_area(&mesh), 1.5, 0.01);
}

static void slivers_leave_no_trace(void **state)
{
    (void)state;
    // A square with a strip of a micron down its middle.
    Vec3 points[] = {{0, 0, 0}, {0.5F, 0, 0}, {0.500001F, 1e-6F, 0}, {1, 0, 0},
                     {0, 1, 0}, {0.5F, 1, 0}, {0.5F, 1, 0},          {1, 1, 0}};
    Triangle triangles[] = {{{0, 1, 5}}, {{0, 5, 4}}, {{1, 2, 6}}, {{1, 6, 5}}, {{2, 3, 7}}, {{2, 7, 6}}};
    Remeshed result;
    TriMesh mesh = remeshed(&(TriMesh){8, 6, points, triangles}, (RemeshOptions){0.1F, .crease = 1}, &result);
    assert_near(check_even(&mesh, 0.1F, 1), 4, 1e-3);

    // A ball with a point in the middle of a side of every tenth triangle.
    TriMesh ball = test_sphere((Vec3){0}, 1, 12);
    Vec3 *more = PLUSH_NEW(test_arena(), Vec3, ball.point_count + ball.triangle_count);
    Triangle *cut = PLUSH_NEW(test_arena(), Triangle, 3 * ball.triangle_count);
    TriMesh dirty = {ball.point_count, 0, more, cut};
    for (size_t i = 0; i < ball.point_count; i++)
        more[i] = ball.points[i];
    for (size_t t = 0; t < ball.triangle_count; t++) {
        Triangle whole = ball.triangles[t];
        for (int k = 0; k < (t % 10 ? 1 : 3); k++)
            cut[dirty.triangle_count++] =
                t % 10 ? whole : triangle_with(whole, whole.at[k], (int32_t)dirty.point_count);
        if (t % 10 == 0)
            more[dirty.point_count++] = vec3_lerp(more[whole.at[0]], more[whole.at[1]], 0.5F);
    }
    mesh = remeshed(&dirty, (RemeshOptions){0.2F, .crease = 1}, &result);
    assert_near(check_even(&mesh, 0.2F, 2), 0, 0);
}

static void an_absurd_edge_is_refused(void **state)
{
    (void)state;
    TriMesh ball = test_sphere((Vec3){0}, 1, 4);
    PlushError error;
    assert_false(remesh(test_arena(), &ball, (RemeshOptions){1e-5F}, &(Remeshed){0}, &error));
    assert_contains(error.message, "the limit is");
    TriMesh vast = test_sphere((Vec3){0}, 1e12F, 4);
    assert_false(remesh(test_arena(), &vast, (RemeshOptions){0}, &(Remeshed){0}, &error));
    assert_contains(error.message, "too large");
}

// Two layers lie 2 mm apart.
static void a_thick_shell_finds_its_own_layer(void **state)
{
    (void)state;
    Vec3 points[] = {{0, 0, 0}, {0, 0, 0.1F}, {0.1F, 0, 0}, {0, 0.002F, 0}, {0, 0.002F, 0.1F}, {0.1F, 0.002F, 0}};
    Triangle triangles[] = {{{0, 1, 2}}, {{3, 4, 5}}};
    Vec2 st[] = {{0, 0}, {0, 0.1F}, {0.1F, 0}, {1, 0}, {1, 0.1F}, {1.1F, 0}};
    TriMesh mesh = {6, 2, points, triangles};
    WrapSheet sheet = {&mesh, trimesh_point_normals(test_arena(), &mesh), st};
    // The top of the lower layer's shell: nearer to the upper layer.
    WrapPoints shell = {1, &(Vec3){0.02F, 0.0012F, 0.03F}};
    assert_int_equal(wrap_bind(test_arena(), &sheet, &shell)->triangle, 1);
    shell.normals = &(Vec3){0, 1, 0};
    assert_int_equal(wrap_bind(test_arena(), &sheet, &shell)->triangle, 0);
    shell.normals = NULL;
    shell.st = &(Vec2){0.02F, 0.03F};
    const Anchor *anchor = wrap_bind(test_arena(), &sheet, &shell);
    assert_int_equal(anchor->triangle, 0);
    Vec3 carried;
    anchors_carry(&mesh, sheet.normals, anchor, 1, &carried, NULL);
    assert_near(vec3_distance(carried, *shell.points), 0, 1e-7);
}

static void panels_that_overlap_in_st_are_told_apart(void **state)
{
    (void)state;
    Garment garment = sleeve(20, 1);
    size_t count = 3 * garment.mesh.triangle_count;
    Vec3 *points = PLUSH_NEW(test_arena(), Vec3, count);
    for (size_t c = 0; c < count; c++)
        points[c] = vec3_mul(garment.mesh.points[garment.mesh.triangles[c / 3].at[c % 3]], (Vec3){1.01F, 1, 1.01F});
    WrapSheet sheet = {&garment.mesh, trimesh_point_normals(test_arena(), &garment.mesh), garment.st};
    const Anchor *anchors = wrap_bind(test_arena(), &sheet, &(WrapPoints){count, points, NULL, garment.st});
    for (size_t c = 0; c < count; c++)
        assert_near(vec3_length(anchors[c].offset), 0.01 / (2 * PI), 1e-5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(panels_come_out_even_and_stay_sewn),
        TEST(a_closed_surface_stays_closed),
        TEST(dirty_faces_are_dropped_and_fins_are_kept),
        TEST(an_absurd_edge_is_refused),
        TEST(slivers_leave_no_trace),
        TEST(a_thick_shell_finds_its_own_layer),
        TEST(panels_that_overlap_in_st_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
