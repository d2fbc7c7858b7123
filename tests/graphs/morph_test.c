// The nodes morph, read_morphs and tension, and the widgets' mappings.
#include "tests/support/formats.h"
#include "tests/support/support.h"

#include "anim/widget.h"
#include "base/random.h"
#include "base/text.h"
#include "geo/deform/morphing.h"
#include "geo/normals.h"

static const char SHAPES[] = "nodes:\n"
                             "  sheet: {type: grid, name: /sheet, size: [2, 2], rows: 70, columns: 70}\n"
                             "  base: {type: wrangle, in: sheet, code: 'side = (P.x + 1) / 2; east = P.x > 0'}\n"
                             "  right: {type: transform, in: base, translate: [1, 0, 0]}\n"
                             "  up: {type: transform, in: base, translate: [0, 1, 0]}\n"
                             "  arc: {type: transform, in: base, translate: [0, 0.5, 0.25]}\n"
                             "  bump: {type: wrangle, in: base, code: 'P.y = 0.1 * smoothstep(0.4, 0, length(P))'}\n"
                             "  coarse: {type: grid, name: /sheet, rows: 2, columns: 3}\n";
enum { LAST = 70 * 70 - 1 };

static const char *graph(const char *more) { return plush_format(test_arena(), "%s%s\n", SHAPES, more); }

static const char *morph(const char *settings)
{
    return graph(plush_format(test_arena(), "  it: {type: morph, in: base, %s}", settings));
}

static void assert_moved(const char *nodes, double frame, size_t point, Vec3d by)
{
    Vec3d base = test_point_in(test_cook(nodes, "base", 1), "/sheet", point);
    assert_point(test_cook(nodes, "it", frame), "/sheet", point, base.x + by.x, base.y + by.y, base.z + by.z);
}

static void each_place_gives_its_target_alone(void **state)
{
    (void)state;
    for (WidgetKind kind = WIDGET_BILINEAR; kind <= WIDGET_PARAMETRIC_CORNERS; kind++)
        for (size_t place = 0; place < widget_places(kind); place++)
            for (size_t i = 0; i < WIDGET_MOST_TARGETS; i++) {
                Vec2 handle = widget_place(kind, place);
                assert_near(widget_weights(kind, handle).of[i], i == place, 1e-6);
                assert_near(widget_weights(kind, vec2_scale(handle, 0.25F)).of[i], 0.25 * (i == place), 1e-6);
                assert_near(widget_weights(kind, vec2_scale(handle, 7)).of[i], i == place, 1e-6);
            }
    assert_near(widget_weights(WIDGET_TRIANGULAR, (Vec2){0, -0.5F}).of[1], 0.5, 1e-6);
    assert_near(widget_weights(WIDGET_PARAMETRIC_CORNERS, (Vec2){0.5F, 1}).of[3], 0.75, 1e-6);
    assert_near(widget_weights(WIDGET_LINEAR, (Vec2){-1, 1}).of[0], 0, 0);
}

static void weights_are_continuous_and_zero_at_the_centre(void **state)
{
    (void)state;
    for (WidgetKind kind = WIDGET_NONE; kind <= WIDGET_PARAMETRIC_CORNERS; kind++)
        for (size_t i = 0; i < WIDGET_MOST_TARGETS; i++) {
            float before = widget_weights(kind, (Vec2){0}).of[i];
            assert_near(before, 0, 0);
            for (int step = 1; step < 5000; step++) { // A spiral, in steps of under 0.02.
                float angle = 0.01F * (float)step,
                      now = widget_weights(kind, vec2_scale((Vec2){cosf(angle), sinf(angle)}, angle / 30)).of[i];
                assert_near(now, before, 0.04);
                before = now;
            }
        }
}

static void weights_and_every_target_of_a_widget_add_up(void **state)
{
    (void)state;
    const char *nodes =
        morph("targets: {right: right, up: up, arc: arc}, weights: {up: -2},\n"
              "    widgets: {a: {kind: linear, targets: [right, up]}, b: {kind: bilinear, targets: ['', arc]}},\n"
              "    handles: {a: 0.5, b: {keys: {1: -1, 3: 1}}}");
    assert_moved(nodes, 1, 0, (Vec3d){0.5, -1.5, 0});
    assert_moved(nodes, 3, LAST, (Vec3d){0.5, -1, 0.25});
}

static void inbetweens_bend_the_way_to_a_target(void **state)
{
    (void)state;
    const char *nodes =
        morph("targets: {up: up, arc: arc}, inbetweens: {arc: {of: up, at: 0.5}}, weights: {up: $(frame / 4 - 0.5)}");
    static const double ASIDE[] = {-0.125, 0, 0.125, 0.25, 0.125, 0, -0.125};
    for (int frame = 1; frame <= 7; frame++)
        assert_moved(nodes, frame, 100, (Vec3d){0, frame / 4.0 - 0.5, ASIDE[frame - 1]});
}

static void halves_follow_the_mask_and_sum_to_the_whole(void **state)
{
    (void)state;
    const char *nodes =
        morph("targets: {up: up}, splits: {up: {mask: side, into: [e, w]}}, weights: {e: 1, w: $(frame - 1)}");
    for (size_t point = 0; point <= LAST; point += 701) {
        assert_moved(nodes, 1, point,
                     (Vec3d){0, (test_point_in(test_cook(nodes, "base", 1), "/sheet", point).x + 1) / 2, 0});
        assert_moved(nodes, 2, point, (Vec3d){0, 1, 0});
    }
}

static void a_half_can_be_split_again_in_any_order(void **state)
{
    (void)state;
    const char *nodes = morph("targets: {up: up}, weights: {far: 1}, cache: true,\n"
                              "    splits: {e: {mask: east, into: far}, up: {mask: side, into: e}}");
    assert_moved(nodes, 1, LAST, (Vec3d){0, 1, 0});
    assert_moved(nodes, 1, 30, (Vec3d){0});
}

static void deltas_are_sparse_and_carry_normals(void **state)
{
    (void)state;
    const char *nodes = graph("  lit: {type: normals, in: base}\n"
                              "  it: {type: morph, in: lit, targets: {bump: bump}, weights: {bump: 1}}");
    const PlushPart *morphs = test_cook(nodes, "it.morphs", 1)->parts, *out = test_cook(nodes, "it", 1)->parts;
    assert_in_range(plush_part_find(morphs, ".morph_moves")->count, LAST / 10, LAST / 4);
    const PlushAttribute *normals = plush_part_find(out, "N");
    const Vec3 *fresh = mesh_normals(test_arena(), out, normals->domain, 1);
    float steepest = 1;
    for (size_t i = 0; i < normals->count; i++) {
        assert_near(vec3_distance(((const Vec3 *)normals->items)[i], fresh[i]), 0, 0.01);
        steepest = minf(steepest, fresh[i].y);
    }
    assert_true(steepest < 0.95F);
}

// More points than a chunk holds, and more targets than are added at once, from empty to whole.
static void many_targets_add_up_in_their_order_to_the_bit(void **state)
{
    (void)state;
    enum { POINTS = 20003, TARGETS = 21 };
    PlushPart base = {"cloud", PLUSH_POINTS};
    memset(plush_part_new_points(test_arena(), &base, POINTS), 0, POINTS * sizeof(Vec3));
    Vec3 *expected = PLUSH_NEW(test_arena(), Vec3, POINTS);
    Morphs morphs = {base};
    float weights[TARGETS];
    for (size_t t = 0; t < TARGETS; t++) {
        Vec3 *moves = PLUSH_NEW(test_arena(), Vec3, POINTS);
        weights[t] = 0.07F * (float)t - 0.3F;
        for (size_t i = t % 3 * 7000; i < POINTS; i++) {
            if (random_bits(t, i / 20) % (TARGETS - 1) < t)
                moves[i] = (Vec3){sinf((float)(i + t)), (float)t, 1e-3F * (float)i};
            expected[i] = vec3_add_scaled(expected[i], moves[i], weights[t]);
        }
        MorphTarget target = {"target"};
        morph_target_put(test_arena(), &target, morph_shape_pack(test_arena(), 1, moves, NULL, POINTS));
        LIST_PUSH(test_arena(), &morphs.targets, target);
    }
    assert_memory_equal(morphs_apply(test_arena(), &base, &morphs, weights).points, expected, POINTS * sizeof(Vec3));
}

static void targets_apply_to_a_base_that_has_moved_and_pass_to_another_node(void **state)
{
    (void)state;
    assert_moved(graph("  it: {type: morph, in: right, rest: base, targets: {up: up}, weights: {up: 1}}"), 1, 5,
                 (Vec3d){1, 1, 0});
    assert_moved(graph("  first: {type: morph, in: base, targets: {up: up}, weights: {up: 0.5}}\n"
                       "  it: {type: morph, in: first.morphs, targets: {right: right}, weights: {right: 2}}"),
                 1, 5, (Vec3d){2, 0.5, 0});
}

static void a_viewer_can_read_the_widgets_and_their_faces(void **state)
{
    (void)state;
    const PlushPart *part =
        test_cook(morph("targets: {up: up}, handles: {b: 3}, widgets: {a: {kind: none, targets: up}, "
                        "b: {kind: linear, targets: up, on: east}}"),
                  "it.morphs", 1)
            ->parts;
    assert_contains(plush_part_text(part, ".morph_widgets"), "\"handle\": [1, 0]");
    const int32_t *owners = plush_part_items(part, ".morph_widget", PLUSH_ON_FACE, PLUSH_TYPE_INT);
    for (size_t f = 0; f < part->face_count; f++) {
        float x = part->points[part->corners[part->starts[f]]].x;
        assert_true(fabsf(x) < 0.05F || owners[f] == (x > 0 ? 1 : -1));
    }
}

static void mistakes_are_named(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"targets: {up: coarse}, widgets: {lift: {kind: linear, targets: up}}",
         "widget 'lift': the target 'up' has 6 points, and the base /sheet has 4900"},
        {"targets: {right: right}, widgets: {slide: {kind: linear, targets: rihgt}}",
         "widget 'slide' names the target 'rihgt', which is not among the 1 that there are; did you mean 'right'?"},
        {"targets: {up: up}, widgets: {a: {kind: bilinear, targets: [up, up, up]}}", "from 1 to 2"},
        {"targets: {up: up}, widgets: {a: {kind: linear, targets: up, on: lips}}", "no such material or group"},
        {"targets: {up: up}, widgets: {a: {kind: none, targets: up}}, handles: {a: 1}", "has no handle"},
        {"targets: {up: up}, handles: {a: 1}", "names the widget 'a'"},
        {"targets: {up: up}, weights: {down: 1}", "`weights` names the target 'down'"},
        {"targets: [up, right]", "two targets are called 'sheet'"},
        {"targets: {up: up, arc: arc}, inbetweens: {arc: {of: up, at: 1}}", "cannot be at 1"},
        {"targets: {arc: arc}, inbetweens: {arc: {of: up, at: 0.5}}", "the in-between 'arc' names the target 'up'"},
        {"targets: {up: up}, splits: {up: {mask: west, into: a}}", "no group or mask 'west'"},
        {"rest: coarse", "4900 points, but 6 in `rest`"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_contains(test_cook_error(morph(CASES[i][0]), "it", 1), CASES[i][1]);
}

static void usd_blend_shapes_give_what_reading_gives(void **state)
{
    (void)state;
    test_write("face.usda",
               "#usda 1.0\n(upAxis = 'Z'; metersPerUnit = 0.01)\n"
               "def SkelRoot 'r' {def Skeleton 's' {rel skel:animationSource = </r/a>}\n"
               "def SkelAnimation 'a' {token[] blendShapes = ['grin']\nfloat[] blendShapeWeights = [0.75]}\n"
               "def Points 'p' {point3f[] points = [(0, 0, 0), (100, 0, 0)]\nrel skel:skeleton = </r/s>\n"
               "token[] skel:blendShapes = ['grin']\nrel skel:blendShapeTargets = </r/p/b>\n"
               "def BlendShape 'b' {int[] pointIndices = [1]\nvector3f[] offsets = [(0, 0, 100)]\n"
               "vector3f[] inbetweens:half = [(0, 40, 50)] (weight = 0.5)}}}");
    const char *nodes =
        "nodes:\n  posed: {type: read, file: face.usda}\n  morphs: {type: read_morphs, file: face.usda}\n"
        "  it: {type: morph, in: morphs, weights: {grin: 0.75}}\n";
    assert_point(test_cook(nodes, "it", 1), "/r/p", 1, 1, 0.75, -0.2);
    assert_point(test_cook(nodes, "posed", 1), "/r/p", 1, 1, 0.75, -0.2);
}

static void gltf_plays_in_seconds_at_any_rate(void **state)
{
    (void)state;
    const char *nodes = plush_format(test_arena(), "fps: 10\nnodes:\n  it: {type: read, file: '%s'}\n",
                                     test_project_path("tests/fuzz/seeds/gltf/all.gltf"));
    assert_point(test_cook(nodes, "it", 20), "/skinned", 1, 2, 0, 0);
    assert_point(test_cook(nodes, "it", 21), "/skinned", 1, 12, 0, 0);
}

static void tension_finds_the_principal_stretches_in_any_direction(void **state)
{
    (void)state;
    const PlushPart *part =
        test_cook(graph("  turned: {type: transform, in: base, rotate: [0, 33, 0]}\n"
                        "  pulled: {type: transform, in: turned, scale: [1.5, 1, 0.8], rotate: [40, 0, 0]}\n"
                        "  it: {type: tension, in: pulled, rest: base}"),
                  "it", 1)
            ->parts;
    static const struct {
        const char *name;
        double share;
    } MAPS[] = {{"stretch", 0.5}, {"compression", 0.2}, {"tension", 0.3}};
    for (size_t m = 0; m < COUNT_OF(MAPS); m++)
        for (size_t i = 0; i < part->point_count; i++)
            assert_near(((const float *)plush_part_find(part, MAPS[m].name)->items)[i], MAPS[m].share, 1e-4);
}

static void seeded_variants_repeat_and_differ(void **state)
{
    (void)state;
    test_write("face.yaml",
               plush_format(test_arena(), "plush: 1\n%s",
                            morph("targets: {up: up, bump: bump}, widgets: "
                                  "{a: {kind: bilinear, targets: [up, '']}, b: {kind: none, targets: bump}}")));
    const char *script = test_project_path("scripts/character_variants.lua");
    for (const char *const *count = PLUSH_NAMES("count=2", "count=3"); *count; count++) {
        TestRun run =
            test_plush("script", script, "face.yaml", "node=it", "size=16", "mesh=obj", *count, "--out", *count);
        if (run.status)
            fail_msg("%s", run.output);
    }
    assert_string_equal(test_read("count=2/variants/2.obj", NULL), test_read("count=3/variants/2.obj", NULL));
    assert_string_not_equal(test_read("count=3/variants/2.obj", NULL), test_read("count=3/variants/3.obj", NULL));
    assert_non_null(test_read("count=3/variants.png", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_place_gives_its_target_alone),
        TEST(weights_are_continuous_and_zero_at_the_centre),
        TEST(weights_and_every_target_of_a_widget_add_up),
        TEST(inbetweens_bend_the_way_to_a_target),
        TEST(halves_follow_the_mask_and_sum_to_the_whole),
        TEST(a_half_can_be_split_again_in_any_order),
        TEST(deltas_are_sparse_and_carry_normals),
        TEST(many_targets_add_up_in_their_order_to_the_bit),
        TEST(targets_apply_to_a_base_that_has_moved_and_pass_to_another_node),
        TEST(a_viewer_can_read_the_widgets_and_their_faces),
        TEST(mistakes_are_named),
        TEST(usd_blend_shapes_give_what_reading_gives),
        TEST(gltf_plays_in_seconds_at_any_rate),
        TEST(tension_finds_the_principal_stretches_in_any_direction),
        TEST(seeded_variants_repeat_and_differ),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
