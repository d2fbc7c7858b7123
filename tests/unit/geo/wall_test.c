#include "geo/remesh/wall.h"

#include "base/list.h"
#include "tests/support/support.h"

enum { AROUND = 48, ROWS = 20, RIM_STEPS = 6 };
static const float INNER = 0.2F, OUTER = 0.204F, HEIGHT = 0.5F;

typedef struct {
    LIST(Vec3) points;
    LIST(Triangle) triangles;
} Lathe;

// Turns a profile of (radius, height) about Y, and adds it at `centre`.
static void turn(Lathe *lathe, const Vec2 *profile, int count, bool closed, Vec3 centre)
{
    int32_t first = (int32_t)lathe->points.count;
    for (int row = 0; row < count; row++)
        for (int k = 0; k < AROUND; k++) {
            float angle = 2 * (float)M_PI * (float)k / AROUND, radius = profile[row].x;
            Vec3 point = {radius * sinf(angle), profile[row].y, radius * cosf(angle)};
            LIST_PUSH(test_arena(), &lathe->points, vec3_add(point, centre));
            if (row + 1 == count && !closed)
                continue;
            int32_t low = first + row * AROUND, high = first + (row + 1) % count * AROUND, next = (k + 1) % AROUND;
            LIST_PUSH(test_arena(), &lathe->triangles, ((Triangle){{low + k, low + next, high + next}}));
            LIST_PUSH(test_arena(), &lathe->triangles, ((Triangle){{low + k, high + next, high + k}}));
        }
}

// A tube with a button. Its rims are square with one step, and round with more; with none it has no inner wall.
static TriMesh sleeve(int rim_steps)
{
    Vec2 profile[2 * (ROWS + RIM_STEPS)];
    int count = 0;
    for (int side = 0; side < (rim_steps ? 2 : 1); side++) {
        float sign = side ? -1 : 1, half = (OUTER - INNER) / 2;
        for (int row = 0; row <= ROWS; row++)
            profile[count++] = (Vec2){side ? INNER : OUTER, sign * HEIGHT * ((float)row / ROWS - 0.5F)};
        for (int step = 1; step < rim_steps; step++) {
            float angle = (float)M_PI * (float)step / (float)rim_steps;
            profile[count++] =
                (Vec2){INNER + half + sign * half * cosf(angle), sign * (HEIGHT / 2 + half * sinf(angle))};
        }
    }
    Lathe lathe = {0};
    turn(&lathe, profile, count, rim_steps > 0, (Vec3){0});
    turn(&lathe, (Vec2[]){{0.005F, 0}, {0.005F, 0.002F}, {0.001F, 0.002F}, {0.001F, 0}}, 4, true, (Vec3){0.22F, 0, 0});
    return (TriMesh){lathe.points.count, lathe.triangles.count, lathe.points.items, lathe.triangles.items};
}

static void the_outer_wall_is_kept_whole_and_alone(void **state)
{
    (void)state;
    static const int STEPS[] = {0, 1, RIM_STEPS};
    for (size_t i = 0; i < sizeof STEPS / sizeof *STEPS; i++) {
        TriMesh mesh = sleeve(STEPS[i]);
        const uint8_t *outer = wall_outer(test_arena(), &mesh);
        for (size_t t = 0; t < mesh.triangle_count; t++) {
            Vec3 point = mesh.points[mesh.triangles[t].at[0]];
            float radius = hypotf(point.x, point.z);
            if (t < (size_t)2 * AROUND * ROWS)
                assert_true(outer[t]);
            else if (fabsf(point.y) < 0.49F * HEIGHT || radius > 1.01F * OUTER || STEPS[i] == 1)
                assert_false(outer[t]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(the_outer_wall_is_kept_whole_and_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
