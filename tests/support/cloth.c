#include "tests/support/cloth.h"

#include "geo/adjacency.h"
#include "geo/closest.h"
#include "tests/support/support.h"

TriMesh test_sheet(Vec3 corner, Vec3 across, Vec3 down, int columns, int rows)
{
    Vec3 *points = PLUSH_NEW(test_arena(), Vec3, (size_t)columns * (size_t)rows);
    Triangle *triangles = PLUSH_NEW(test_arena(), Triangle, 2 * (size_t)columns * (size_t)rows);
    size_t count = 0;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) {
            int32_t a = row * columns + column, b = a + columns, c = b + 1, d = a + 1;
            Vec3 top = vec3_add_scaled(corner, across, (float)column / (float)(columns - 1));
            points[a] = vec3_add_scaled(top, down, (float)row / (float)(rows - 1));
            if (row + 1 == rows || column + 1 == columns)
                continue;
            triangles[count++] = (Triangle){{a, b, c}};
            triangles[count++] = (Triangle){{a, c, d}};
        }
    return (TriMesh){(size_t)columns * (size_t)rows, count, points, triangles};
}

TestCloth *test_cloth(TriMesh mesh, ClothMaterial material)
{
    PlushArena *arena = test_arena();
    TestCloth *cloth = PLUSH_NEW(arena, TestCloth, 1);
    cloth->mesh = mesh;
    cloth->model = cloth_model_build(arena, &mesh, NULL);
    cloth->materials = PLUSH_NEW(arena, ClothMaterial, mesh.point_count);
    for (size_t i = 0; i < mesh.point_count; i++)
        cloth->materials[i] = material;
    cloth->frame = (ClothFrame){.seconds = TEST_FRAME,
                                .gravity = {0, -TEST_GRAVITY, 0},
                                .self_contact = true,
                                .substeps = 10,
                                .max_substeps = 40,
                                .stretch_error = 0.005F,
                                .materials = cloth->materials,
                                .targets_before = mesh.points,
                                .targets = mesh.points,
                                .colliders = cloth->colliders};
    cloth->state = (ClothState){PLUSH_COPY(arena, Vec3, mesh.points, mesh.point_count),
                                PLUSH_NEW(arena, Vec3, mesh.point_count), PLUSH_NEW(arena, float, mesh.point_count)};
    cloth_doubt_depths(cloth->model, &cloth->state);
    return cloth;
}

void test_cloth_collide(TestCloth *cloth, TriMesh collider, Vec3 velocity)
{
    cloth->collider_velocities[cloth->frame.collider_count] = velocity;
    cloth->colliders[cloth->frame.collider_count++].mesh = collider;
}

static void move_collider(ClothCollider *collider, Vec3 travel)
{
    Vec3 *moved = PLUSH_NEW(test_arena(), Vec3, collider->mesh.point_count);
    for (size_t i = 0; i < collider->mesh.point_count; i++)
        moved[i] = vec3_add(collider->mesh.points[i], travel);
    collider->before = collider->mesh.points;
    collider->mesh.points = moved;
}

void test_cloth_run(TestCloth *cloth, int frames)
{
    for (int frame = 0; frame < frames; frame++) {
        for (size_t i = 0; i < cloth->frame.collider_count; i++)
            move_collider(&cloth->colliders[i], vec3_scale(cloth->collider_velocities[i], cloth->frame.seconds));
        cloth->report = cloth_step(test_arena(), cloth->model, &cloth->frame, &cloth->state);
        cloth->frame.time += cloth->frame.seconds;
    }
    for (size_t i = 0; i < cloth->mesh.point_count; i++)
        assert_true(isfinite(vec3_length(cloth->state.points[i]) + vec3_length(cloth->state.velocities[i])));
}

Vec3 test_mean(const Vec3 *values, size_t count)
{
    Vec3d sum = {0};
    for (size_t i = 0; i < count; i++)
        sum = vec3d_add(sum, vec3d_from(values[i]));
    return vec3_from(vec3d_scale(sum, 1 / (double)count));
}

size_t test_cloth_crossings(const TestCloth *cloth)
{
    Edges edges = trimesh_edges(test_arena(), &cloth->mesh);
    const Vec3 *points = cloth->state.points;
    TriMesh posed = cloth->mesh;
    posed.points = points;
    size_t count = 0;
    for (size_t e = 0; e < edges.count; e++)
        for (size_t t = 0; t < cloth->mesh.triangle_count; t++) {
            const int32_t *ends = edges.items[e].points, *at = cloth->mesh.triangles[t].at;
            bool shares = false;
            for (int k = 0; k < 3; k++)
                shares |= at[k] == ends[0] || at[k] == ends[1];
            Vec3 along = vec3_unit(vec3_sub(points[ends[1]], points[ends[0]]));
            bool slanted = fabsf(vec3_dot(along, trimesh_normal(&posed, t))) > 1e-4F; // Else rounding decides.
            count += !shares && slanted &&
                     segment_crosses_triangle(points[ends[0]], points[ends[1]], points[at[0]], points[at[1]],
                                              points[at[2]], NULL, NULL);
        }
    return count;
}

float test_cloth_strain(const TestCloth *cloth, float shortest)
{
    float worst = 0;
    for (size_t t = 0; t < cloth->mesh.triangle_count; t++)
        for (int k = 0, next = 2; k < 3; next = k++) {
            int32_t a = cloth->mesh.triangles[t].at[k], b = cloth->mesh.triangles[t].at[next];
            float rest = vec3_distance(cloth->mesh.points[a], cloth->mesh.points[b]);
            if (rest >= shortest)
                worst = maxf(worst, fabsf(vec3_distance(cloth->state.points[a], cloth->state.points[b]) / rest - 1));
        }
    return worst;
}
