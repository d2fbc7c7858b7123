#include "base/pool.h"
#include "base/random.h"
#include "render/render.h"
#include "tests/support/support.h"

#include <string.h>

static const Vec3 BLACK = {0}, RED = {1, 0, 0};

static PlushValue value_of(PlushPart part)
{
    PlushValue value = {0};
    plush_value_add(test_arena(), &value, &part);
    return value;
}

static PlushPart polygon(const Vec3 *points, int32_t count)
{
    PlushPart part = {"/polygon", PLUSH_MESH};
    memcpy(plush_part_new_points(test_arena(), &part, (size_t)count), points, (size_t)count * sizeof *points);
    memcpy(plush_part_new_starts(test_arena(), &part, 1), (int32_t[]){0, count}, 2 * sizeof(int32_t));
    int32_t *corners = plush_part_new_corners(test_arena(), &part, (size_t)count);
    for (int32_t i = 0; i < count; i++)
        corners[i] = i;
    return part;
}

static PlushPart ball(Vec3 centre, float diameter)
{
    PlushPart part = {"/ball", PLUSH_POINTS};
    *plush_part_new_points(test_arena(), &part, 1) = centre;
    *(float *)plush_part_new_attribute(test_arena(), &part, "width", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT) = diameter;
    return part;
}

// Upright hairs from y = -0.5 to 0.5, evenly spaced from x = -0.5 to 0.5, at random depths.
static PlushPart fence(size_t count, float width)
{
    PlushPart part = {"/fence", PLUSH_CURVES};
    Vec3 *points = plush_part_new_points(test_arena(), &part, 2 * count);
    int32_t *starts = plush_part_new_starts(test_arena(), &part, count);
    for (size_t i = 0; i < 2 * count; i++) {
        size_t hair = i / 2;
        points[i] = (Vec3){((float)hair + 0.5F) / (float)count - 0.5F, i % 2 ? 0.5F : -0.5F, random_unit(1, hair) / 10};
    }
    for (size_t i = 0; i <= count; i++)
        starts[i] = (int32_t)(2 * i);
    *(float *)plush_part_new_attribute(test_arena(), &part, "width", PLUSH_ON_PART, PLUSH_TYPE_FLOAT) = width;
    return part;
}

static Image draw(PlushValue value, RenderOptions options)
{
    Image image;
    PlushError error;
    if (!render_image(test_arena(), &value, &options, &image, &error))
        fail_msg("%s", error.message);
    return image;
}

static RenderOptions small(void)
{
    RenderOptions options = RENDER_DEFAULT;
    options.width = options.height = 64;
    return options;
}

// A long lens that sees 2 m by 2 m about the origin, from +Z.
static const Camera FRONT = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .distance = 100, .slope = 0.01F};

// The square metres that a part hides of a plain backdrop.
static double hidden_area(PlushPart part, int max_hairs)
{
    const Vec3 grey = {0.5F, 0.5F, 0.5F};
    RenderOptions options = small();
    options.samples = 16;
    options.camera = &FRONT;
    options.looks = &(Look){&BLACK, .max_hairs = max_hairs};
    options.stage = (Stage){.sky = grey, .horizon = grey};
    Image image = draw(value_of(part), options);
    double hidden = 0;
    for (int i = 0; i < image.width * image.height; i++)
        hidden += 1 - image.pixels[i].y / grey.y;
    return hidden * 4 / (image.width * image.height);
}

static void assert_same_image(Image a, Image b)
{
    assert_memory_equal(a.pixels, b.pixels, (size_t)a.width * a.height * sizeof(Vec4));
}

static void shapes_cover_their_true_area(void **state)
{
    (void)state;
    assert_near(hidden_area(polygon((Vec3[]){{-0.7F, -0.5F}, {0.3F, -0.5F}, {0.1F, 0.6F}}, 3), 1), 0.55, 0.002);
    assert_near(hidden_area(ball((Vec3){0}, 1), 1), PI / 4, 0.002);
    assert_near(hidden_area(fence(50, 0.004F), 50), 0.2, 0.01);
}

static void a_concave_face_keeps_its_notch(void **state)
{
    (void)state;
    Vec3 points[] = {{0.8F, 0}, {0.8F, 0.4F}, {0.4F, 0.4F}, {0.4F, 0.8F}, {0, 0.8F}, {0, 0}};
    assert_near(hidden_area(polygon(points, 6), 1), 0.48, 0.003);
}

static void a_tet_shows_its_outline(void **state)
{
    (void)state;
    PlushPart tet = polygon((Vec3[]){{0, 0, 0}, {0.8F, 0, 0}, {0, 0.8F, 0}, {0.1F, 0.1F, 0.5F}}, 4);
    tet.kind = PLUSH_TETS;
    assert_near(hidden_area(tet, 1), 0.32, 0.003);
}

static void thinned_hair_covers_as_much(void **state)
{
    (void)state;
    PlushPart dense = fence(4000, 0.00005F);
    assert_near(hidden_area(dense, 4000), 0.2, 0.01);
    assert_near(hidden_area(dense, 100), 0.2, 0.015);
}

static void edges_are_anti_aliased(void **state)
{
    (void)state;
    // A sliver a fifth of a pixel wide, between the pixels' centres.
    Vec3 points[] = {{-0.003F, -0.5F}, {0.003F, -0.5F}, {0.003F, 0.5F}, {-0.003F, 0.5F}};
    assert_near(hidden_area(polygon(points, 4), 1), 0.006, 0.002);
}

static void a_shadow_falls_away_from_the_light(void **state)
{
    (void)state;
    // From straight above, with the light 45 degrees up on the left: a ball 0.5 m high shades 0.5 m to its right.
    Camera above = {.axes = {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}, .distance = 100, .slope = 0.01F};
    RenderOptions options = small();
    options.camera = &above;
    options.stage.light = (Vec2){-90, 45};
    options.looks = &(Look){&RED, .max_hairs = 1};
    Image image = draw(value_of(ball((Vec3){0, 0.5F, 0}, 0.3F)), options);
    const Vec4 *row = image.pixels + 32 * 64;
    assert_near(row[16].x, options.stage.ground.x, 0.02);
    assert_true(row[48].x < 0.5F * row[16].x);
    assert_true(row[32].x > 0.5F && row[32].y < 0.01F);
}

static PlushValue still_life(void)
{
    PlushValue value = value_of(fence(300, 0.01F));
    PlushPart parts[] = {ball((Vec3){0.3F, 0, 0.5F}, 0.4F), polygon((Vec3[]){{0, 0, -1}, {1, 0, 0}, {0, 1, 0}}, 3)};
    plush_value_add(test_arena(), &value, &parts[0]);
    plush_value_add(test_arena(), &value, &parts[1]);
    return value;
}

static void threads_change_no_bit(void **state)
{
    (void)state;
    Image two = draw(still_life(), small());
    Pool *pool = pool_enter(NULL);
    assert_same_image(draw(still_life(), small()), two);
    pool_enter(pool_create(test_arena(), 5));
    assert_same_image(draw(still_life(), small()), two);
    pool_enter(pool);
}

static void kilometres_from_the_origin_look_the_same(void **state)
{
    (void)state;
    PlushPart part = fence(40, 0.01F);
    Image near = draw(value_of(part), small());
    part.origin = (Vec3d){5000, 0, -7000};
    Image far = draw(value_of(part), small());
    for (int i = 0; i < 64 * 64; i++)
        assert_near(far.pixels[i].x, near.pixels[i].x, 0.01);
}

static void degenerate_geometry_gives_a_finite_picture(void **state)
{
    (void)state;
    PlushPart stub = fence(2, 0);
    memset(plush_part_new_points(test_arena(), &stub, 4), 0, 4 * sizeof(Vec3));
    memcpy(plush_part_new_starts(test_arena(), &stub, 3), (int32_t[]){0, 1, 1, 4}, 4 * sizeof(int32_t));
    PlushValue values[] = {{0},
                           value_of(stub),
                           value_of(ball((Vec3){0}, -1)),
                           value_of(polygon((Vec3[3]){{0}}, 3)),
                           value_of(polygon((Vec3[]){{0}, {1e30F, 0, 0}, {0, 1e30F, 0}}, 3))};
    for (size_t k = 0; k < sizeof values / sizeof *values; k++) {
        Image image = draw(values[k], small());
        for (int i = 0; i < 64 * 64; i++)
            assert_true(image.pixels[i].x >= 0 && image.pixels[i].x <= 1);
    }
}

static void an_attribute_shows_from_blue_to_red(void **state)
{
    (void)state;
    PlushPart part = ball((Vec3){0}, 1);
    float *heat = plush_part_new_attribute(test_arena(), &part, "heat", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    Look look = {&BLACK, "heat", {10, 20}};
    *heat = 10;
    Vec3 cold = *paint_of_part(test_arena(), &part, &look, 0).colors;
    *heat = 25;
    Vec3 hot = *paint_of_part(test_arena(), &part, &look, 0).colors;
    assert_true(cold.z > 5 * cold.x && hot.x > 5 * hot.z);
    look.color_by = "absent";
    assert_ptr_equal(paint_of_part(test_arena(), &part, &look, 0).colors, &BLACK);
}

static Extent random_extent(uint64_t seed)
{
    Vec3d low = {random_unit(seed, 0) * 9, random_unit(seed, 1) * 9, random_unit(seed, 2) * 9};
    Vec3d size = {random_unit(seed, 3) * 3, random_unit(seed, 4) * 3, random_unit(seed, 5) * 3};
    return (Extent){low, vec3d_add(low, size), vec3d_add(low, vec3d_scale(size, random_unit(seed, 6)))};
}

static void the_camera_keeps_its_subject_in_the_picture(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 500; seed++) {
        Extent first = random_extent(2 * seed), now = random_extent(2 * seed + 1);
        View view = {{360 * random_unit(seed, 7), 180 * random_unit(seed, 8) - 90}, 10 + 80 * random_unit(seed, 9), 1};
        float aspect = 0.5F + 2 * random_unit(seed, 10);
        Camera camera = camera_follow(&view, aspect, &first, &now);
        for (int corner = 0; corner < 8; corner++) {
            Vec3d place = {corner & 1 ? now.high.x : now.low.x, corner & 2 ? now.high.y : now.low.y,
                           corner & 4 ? now.high.z : now.low.z};
            Vec3 seen = mat3_unapply(camera.axes, vec3_from(vec3d_sub(place, camera.target)));
            double half_height = (camera.distance - seen.z) * camera.slope + 1e-4;
            assert_true(fabsf(seen.y) <= half_height && fabsf(seen.x) <= half_height * aspect);
        }
    }
}

static void the_camera_follows_travel_but_not_a_bob(void **state)
{
    (void)state;
    Extent first = {{0, 0, 0}, {1, 2, 1}, {0.5, 1, 0.5}}, now = {{7, 0.05, 0}, {8, 2.05, 1}, {7.5, 1.05, 0.5}};
    Camera before = camera_follow(&VIEW_DEFAULT, 1, &first, &first),
           after = camera_follow(&VIEW_DEFAULT, 1, &first, &now);
    assert_near(after.target.x - before.target.x, 7, 1e-9);
    assert_near(after.target.y, before.target.y, 0.001);
    assert_near(after.distance, before.distance, 0);
    assert_near(after.ground, 0, 0.003);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(shapes_cover_their_true_area),
        TEST(a_concave_face_keeps_its_notch),
        TEST(a_tet_shows_its_outline),
        TEST(thinned_hair_covers_as_much),
        TEST(edges_are_anti_aliased),
        TEST(a_shadow_falls_away_from_the_light),
        TEST(threads_change_no_bit),
        TEST(kilometres_from_the_origin_look_the_same),
        TEST(degenerate_geometry_gives_a_finite_picture),
        TEST(an_attribute_shows_from_blue_to_red),
        TEST(the_camera_keeps_its_subject_in_the_picture),
        TEST(the_camera_follows_travel_but_not_a_bob),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
