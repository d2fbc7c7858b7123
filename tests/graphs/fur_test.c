// The fur nodes and their template, as a graph uses them.
#include "geo/trimesh.h"
#include "sim/hair/strands.h"
#include "tests/support/hair.h"
#include "tests/support/support.h"

// A ball with a coat and whiskers, which turns about y and rises; and a hat that it carries.
#define SCENE                                                                                                          \
    "frames: 1-6\n"                                                                                                    \
    "nodes:\n"                                                                                                         \
    "  ball: {type: sphere, radius: 0.1}\n"                                                                            \
    "  coat: {type: groom, in: ball, name: /coat, count: 3000, clump: 0.3}\n"                                          \
    "  whiskers: {type: groom, in: ball, name: /whiskers, count: 6, points: 9, length: 0.1, lean: 0, taper: 0}\n"      \
    "  both: {type: merge, in: [coat, whiskers]}\n"                                                                    \
    "  skin: {type: transform, in: ball, rotate: [0, $(30 * (frame - 1)), 0], translate: [0, $(frame - 1), 0]}\n"      \
    "  hat: {type: sphere, radius: 0.108, rows: 12, columns: 19}\n"

static const Vec3 *world(const PlushPart *part) { return plush_part_points_about(test_arena(), part, (Vec3d){0}); }

static float moved(const PlushPart *a, const PlushPart *b)
{
    assert_int_equal(a->point_count, b->point_count);
    return test_farthest(world(a), world(b), a->point_count);
}

static const char *run_output(const char *graph, const char *node, int status)
{
    test_write("graph.yaml", plush_format(test_arena(), "plush: 1\n%s", graph));
    TestRun run = test_plush("run", "graph.yaml", node);
    assert_int_equal(run.status, status);
    return run.output;
}

static void a_groom_follows_its_maps(void **state)
{
    (void)state;
    const PlushPart *hairs =
        test_cook("nodes:\n"
                  "  sheet: {type: grid, size: [2, 2], rows: 41, columns: 41}\n"
                  "  maps:\n"
                  "    type: wrangle\n"
                  "    in: sheet\n"
                  "    code: thick, long, way, Cd = max(P.x, 0), 2 + P.z, vec(0, 1, 1), vec(1, P.x, 0)\n"
                  "  hair: {type: groom, in: maps, count: 4000, density: {attribute: thick},\n"
                  "         length: {attribute: long, scale: 0.01}, length_variation: 0, frizz: 0,\n"
                  "         comb_map: way, lean: 30, droop: 0}\n",
                  "hair", 1)
            ->parts;
    Strands strands = strands_of_part(hairs);
    const Vec3 *colors = plush_part_items(hairs, "Cd", PLUSH_ON_FACE, PLUSH_TYPE_VEC3);
    size_t near_half = 0;
    assert_int_equal(strands.count, 4000);
    for (size_t hair = 0; hair < strands.count; hair++) {
        Vec3 root = strands.points[5 * hair], span = vec3_sub(strands.points[5 * hair + 4], root);
        float length = 0.01F * (2 + root.z);
        assert_true(root.x >= 0 && root.y == 0);
        assert_near(vec3_distance(span, (Vec3){0, length * sqrtf(0.75F), length / 2}), 0, 1e-6);
        assert_near(colors[hair].y, root.x, 1e-5);
        near_half += root.x < 0.5F;
    }
    assert_in_range(near_half, 980, 1020);
}

static void clumps_gather_tips_and_keep_lengths(void **state)
{
    (void)state;
    const PlushPart *hairs = test_cook("nodes:\n"
                                       "  sheet: {type: grid, size: [0.1, 0.1]}\n"
                                       "  hair: {type: groom, in: sheet, count: 2000, clump: 1, clump_size: 0.01,\n"
                                       "         length: 0.1, length_variation: 0, frizz: 0}\n",
                                       "hair", 1)
                                 ->parts;
    Strands strands = strands_of_part(hairs);
    size_t tufts = 0;
    for (size_t hair = 0; hair < strands.count; hair++) {
        assert_near(strand_length(&strands, hair), 0.1, 1e-6);
        size_t other = 0;
        while (vec3_distance(strands.points[5 * hair + 4], strands.points[5 * other + 4]) > 0.001F)
            other++;
        tufts += other == hair;
    }
    assert_in_range(tufts, 90, 130);
}

static void the_template_carries_every_part_with_its_attributes(void **state)
{
    (void)state;
    const char *graph = SCENE "  fur: {type: fur, groom: both, skin: skin}\n"
                              "  rigid: {type: transform, in: both, rotate: [0, 120, 0], translate: [0, 4, 0]}\n";
    const PlushValue *fur = test_cook(graph, "fur", 5), *rigid = test_cook(graph, "rigid", 5);
    assert_int_equal(fur->part_count, 2);
    for (size_t i = 0; i < 2; i++) {
        assert_string_equal(fur->parts[i].name, rigid->parts[i].name);
        assert_near(moved(&fur->parts[i], &rigid->parts[i]), 0, 5e-5);
    }
    assert_non_null(plush_part_items(&fur->parts[0], "width", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT));
    assert_non_null(plush_part_items(&fur->parts[1], "width", PLUSH_ON_PART, PLUSH_TYPE_FLOAT));
    const PlushValue *guides = test_cook(graph, "fur/cull", 1);
    assert_int_equal(guides->parts[0].face_count, 300);
    assert_int_equal(guides->parts[1].face_count, 6);
}

static void both_solvers_keep_the_groom_under_the_cloth_far_from_the_origin(void **state)
{
    (void)state;
    for (int advanced = 0; advanced < 2; advanced++) {
        const char *graph =
            plush_format(test_arena(),
                         SCENE "  far: {type: transform, in: ball, translate: &far [$(5022 + frame), 0, 0]}\n"
                               "  cloth: {type: transform, in: hat, translate: *far}\n"
                               "  groom: {type: transform, in: coat, translate: [5023, 0, 0]}\n"
                               "  fur: {type: fur, groom: groom, skin: far, cloth: cloth, solver: %s}\n",
                         advanced ? "advanced" : "basic");
        const PlushPart *fur = test_cook(graph, "fur", 6)->parts;
        const Vec3 *points = plush_part_points_about(test_arena(), fur, (Vec3d){5028, 0, 0});
        for (size_t i = 0; i < fur->point_count; i++)
            assert_near(vec3_length(points[i]), 0.1034, 0.0046);
    }
}

static void a_distance_field_holds_the_fur_down(void **state)
{
    (void)state;
    const PlushPart *guides =
        test_cook("nodes:\n"
                  "  sheet: {type: grid, size: [0.1, 0.1]}\n"
                  "  hair: {type: groom, in: sheet, count: 50, comb: [1, 0, 0], droop: 0, length_variation: 0}\n"
                  "  block: {type: box, size: [0.2, 0.04, 0.2]}\n"
                  "  lid: {type: transform, in: block, translate: [0, 0.03, 0]}\n"
                  "  field: {type: volume_from_mesh, in: lid, voxel: 0.004}\n"
                  "  solve: {type: fur_solve, in: hair, skin: sheet, field: field, clearance: 0.1}\n",
                  "solve", 1)
            ->parts;
    assert_near(box_of_points(guides->points, guides->point_count).high.y, 0.008, 1e-4);
}

static void each_part_has_its_own_settings_and_a_volume_is_wind(void **state)
{
    (void)state;
    const char *graph =
        SCENE "  blown: {type: hair_solve, in: both, skin: ball, per_part: {w: {parts: /whiskers, preset: gale}}}\n"
              "  air: {type: wrangle, in: hat, code: 'v = vec(9, 0, 0)'}\n"
              "  field: {type: volume_from_points, in: air, attribute: v, radius: 0.3, voxel: 0.05}\n"
              "  fanned: {type: hair_solve, in: whiskers, skin: ball, wind_field: field}\n";
    const PlushValue *rest = test_cook(graph, "both", 1), *blown = test_cook(graph, "blown", 6);
    assert_near(moved(&blown->parts[0], &rest->parts[0]), 0, 1e-5);
    assert_true(moved(&blown->parts[1], &rest->parts[1]) > 0.05F);
    const PlushPart *fanned = test_cook(graph, "fanned", 6)->parts;
    assert_true(box_of_points(fanned->points, fanned->point_count).low.x > -0.125F);
    assert_true(moved(fanned, &rest->parts[1]) > 0.05F);
}

static void guides_of_another_name_still_guide(void **state)
{
    (void)state;
    const char *graph = SCENE "  bent: {type: wrangle, in: coat, code: 'P.x = P.x + 0.002 * u * (frame - 1)'}\n"
                              "  named: {type: rename, in: bent, to: /guides}\n"
                              "  same: {type: interpolate, in: coat, guides: bent, skin: ball}\n"
                              "  other: {type: interpolate, in: coat, guides: named, skin: ball}\n";
    const PlushPart *same = test_cook(graph, "same", 4)->parts;
    assert_true(moved(same, test_cook(graph, "coat", 1)->parts) > 0.004F);
    assert_near(moved(same, test_cook(graph, "other", 4)->parts), 0, 0);
}

static void ribbons_turn_with_the_skin(void **state)
{
    (void)state;
    const PlushPart *hairs = test_cook(SCENE "  ribbons: {type: wrangle, in: whiskers, code: 'N = vec(0, 0, 1)'}\n"
                                             "  bound: {type: bind, in: ribbons, skin: skin}\n",
                                       "bound", 4)
                                 ->parts;
    const Vec3 *normals = plush_part_items(hairs, "N", PLUSH_ON_POINT, PLUSH_TYPE_NORMAL);
    for (size_t i = 0; i < hairs->point_count; i++)
        assert_near(normals[i].x, 1, 1e-5);
}

static void velocities_come_on_request(void **state)
{
    (void)state;
    const char *graph = SCENE "  rising: {type: transform, in: ball, translate: [0, $((frame - 1) ^ 2), 0]}\n"
                              "  fur: {type: fur, groom: whiskers, skin: rising, velocities: true}\n"
                              "  plain: {type: fur, groom: whiskers, skin: rising}\n";
    const double frames[] = {1, 3, 6}, speeds[] = {1, 4, 9};
    for (size_t i = 0; i < 3; i++) {
        const Vec3 *v =
            plush_part_items(test_cook(graph, "fur", frames[i])->parts, "v", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
        assert_near(v[17].y, 24 * speeds[i], 0.01);
    }
    assert_null(plush_part_find(test_cook(graph, "plain", 3)->parts, "v"));
}

static void no_groom_gives_no_fur(void **state)
{
    (void)state;
    const char *graph = SCENE "  none: {type: groom, in: ball, count: 0}\n"
                              "  basic: {type: fur, skin: skin, cloth: hat, velocities: true}\n"
                              "  advanced: {type: fur, groom: none, skin: skin, solver: advanced}\n";
    assert_int_equal(test_cook(graph, "basic", 3)->part_count, 0);
    assert_int_equal(test_cook(graph, "advanced", 3)->part_count, 0);
}

static void odd_hairs_are_named_with_counts(void **state)
{
    (void)state;
    const char *output = run_output(SCENE "  odd:\n"
                                          "    type: wrangle\n"
                                          "    in: coat\n"
                                          "    over: once\n"
                                          "    code: |\n"
                                          "      into '/coat'\n"
                                          "      local top = vec(0, 0.1, 0)\n"
                                          "      for point = 1, 4 do remove_point(point) remove_point(point + 5) end\n"
                                          "      for i = 1, 3 do add_curve {top, top, top} end\n"
                                          "      for i = 1, 4 do add_curve {top * 1.5, top * 1.6} end\n"
                                          "  fur: {type: fur, groom: odd, skin: skin, cloth: hat, solver: advanced}\n",
                                    "fur", 0);
    assert_contains(output, "/coat: 2 of 3007 hairs have only one point");
    assert_contains(output, "/coat: 3 of 3007 hairs have zero length");
    assert_contains(output, "/coat: 4 of 3007 roots lie off the skin, by up to 50.0 mm");
}

static void a_skin_or_guides_that_change_are_named_with_counts(void **state)
{
    (void)state;
    const char *graph = SCENE "  changing: {type: switch, in: [ball, hat], index: $(frame > 2)}\n"
                              "  fur: {type: fur, groom: coat, skin: changing}\n"
                              "  fewer: {type: guide_cull, in: coat, keep: $(1 / frame)}\n"
                              "  full: {type: interpolate, in: coat, guides: fewer, skin: ball}\n"
                              "  nothing: {type: merge, in: []}\n"
                              "  afloat: {type: bind, in: coat, skin: nothing}\n";
    assert_contains(test_cook_error(graph, "fur", 3),
                    "the skin changed under its groom: 192 points and 209 faces now, but 482 points and 512 faces");
    assert_contains(test_cook_error(graph, "full", 2), "7500 points and 1500 curves now, but 15000 points and 3000");
    assert_contains(test_cook_error(graph, "afloat", 1), "the skin has no faces for 3000 hairs");
}

static void threads_do_not_change_the_fur(void **state)
{
    (void)state;
    test_write("graph.yaml",
               "plush: 1\n" SCENE "  cloth: {type: transform, in: hat, translate: [0, $(frame - 1.003), 0]}\n"
               "  basic: {type: fur, groom: both, skin: skin, cloth: cloth, keep: 0.3}\n"
               "  blown: {type: fur, groom: both, skin: skin, cloth: cloth, keep: 0.3, preset: gale}\n"
               "  all: {type: merge, in: [basic, blown]}\n");
    TestRun one =
        test_plush("inspect", "graph.yaml", "all", "--frame", "4", "--threads", "1", "--cache", "one", "--quiet");
    TestRun two =
        test_plush("inspect", "graph.yaml", "all", "--frame", "4", "--threads", "3", "--cache", "two", "--quiet");
    assert_int_equal(one.status, 0);
    assert_contains(one.output, "digest");
    assert_string_equal(one.output, two.output);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_groom_follows_its_maps),
        TEST(clumps_gather_tips_and_keep_lengths),
        TEST(the_template_carries_every_part_with_its_attributes),
        TEST(both_solvers_keep_the_groom_under_the_cloth_far_from_the_origin),
        TEST(a_distance_field_holds_the_fur_down),
        TEST(each_part_has_its_own_settings_and_a_volume_is_wind),
        TEST(guides_of_another_name_still_guide),
        TEST(ribbons_turn_with_the_skin),
        TEST(velocities_come_on_request),
        TEST(no_groom_gives_no_fur),
        TEST(odd_hairs_are_named_with_counts),
        TEST(a_skin_or_guides_that_change_are_named_with_counts),
        TEST(threads_do_not_change_the_fur),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
