// Clips and poses through graphs, against closed forms and brute force.
#include "base/euler.h"
#include "base/random.h"
#include "base/simd.h"
#include "base/text.h"
#include "tests/support/clips.h"
#include "tests/support/runs.h"
#include "value/sealed.h"

// `take` lasts a second, and turns a quarter as it goes.
static const char RIG[] =
    "frames: 1-25\n"
    "nodes:\n"
    "  rig: {type: skeleton, joints: [{name: Hips, at: [0, 1, 0]}, {name: Neck, parent: Hips, at: [0, 1.5, 0]},\n"
    "    {name: Head, parent: Neck, at: [0, 1.7, 0], tip: [0, 0.1, 0]}, {name: Arm, parent: Hips, at: [0.2, 1.4, 0]},\n"
    "    {name: Elbow, parent: Arm, at: [0.5, 1.4, 0]}, {name: Hand, parent: Elbow, at: [0.8, 1.4, 0]}]}\n"
    "  acting: {type: rig_pose, in: rig, attributes: {smile: $(time)}, joints: {\n"
    "    Hips: {translate: '$({time, 0.1 * time, 2 * time * time})', rotate: '$({0, 90 * time, 0})'},\n"
    "    Arm: {rotate: '$({0, 0, 50 * math.sin(7 * time)})'}, Elbow: {rotate: '$({0, -20 - 60 * time ^ 3, 0})'}}}\n"
    "  take: {type: motionclip, in: acting}\n";
enum { HIPS, NECK, HEAD, ARM, ELBOW, HAND };

static const char *graph(const char *nodes) { return plush_format(test_arena(), "%s  %s\n", RIG, nodes); }

static Clip clip_in(const PlushValue *value)
{
    Clip clip;
    assert_int_equal(value->part_count, 1);
    assert_true(clip_of_part(test_arena(), value->parts, &clip, &(PlushError){0}));
    return clip;
}

static Clip clip_x(const char *nodes) { return clip_in(test_cook(graph(nodes), "x", 1)); }
static Clip take(void) { return clip_in(test_cook(RIG, "take", 1)); }
static const char *error_x(const char *nodes) { return test_cook_error(graph(nodes), "x", 1); }
static size_t pose_count(const Clip *clip) { return clip_pose_times(test_arena(), clip).count; }
static Vec3d place(const Clip *clip, int32_t joint, double time) { return clip_world(clip, joint, time).offset; }
static double apart(Vec3d a, Vec3d b) { return vec3d_length(vec3d_sub(a, b)); }
static float smile(const Clip *clip, double time) { return clip_pose(test_arena(), clip, time).channels[0].numbers[0]; }

static Pose pose_x(const char *nodes, double frame)
{
    Pose pose;
    assert_true(pose_of_part(test_arena(), test_cook(graph(nodes), "x", frame)->parts, &pose, &(PlushError){0}));
    return pose;
}

// Of any joint, or the end of its X axis.
static double gap(const Clip *a, double a_time, const Clip *b, double b_time)
{
    double most = 0;
    for (int32_t joint = 0; joint < (int32_t)a->skeleton.count; joint++) {
        Transform first = clip_world(a, joint, a_time), second = clip_world(b, joint, b_time);
        most = fmax(most, fmax(apart(first.offset, second.offset), 0.1 * apart(first.x, second.x)));
    }
    return most;
}

static double widest_gap(const Clip *a, const Clip *b)
{
    double most = 0;
    for (int i = 0; i <= 24; i++)
        most = fmax(most, gap(a, i / 24.0, b, i / 24.0));
    return most;
}

static Clip read_bvh(const char *text, const char *settings)
{
    test_write("in.bvh", text);
    return clip_x(plush_format(test_arena(), "x: {type: read_clip, file: in.bvh, unit: 1, %s}", settings));
}

static void angles_make_the_turn_again_in_every_order(void **state)
{
    (void)state;
    for (size_t i = 0; i < 600; i++) {
        EulerOrder order;
        assert_true(euler_order_named(EULER_ORDER_NAMES[i % EULER_ORDER_COUNT], &order));
        double angles[3], found[3];
        for (size_t axis = 0; axis < 3; axis++)
            angles[axis] = 1000 * random_unit(axis, i) - 500;
        angles[order.axes[1]] = i % 5 ? angles[order.axes[1]] : i % 7 < 3 ? 90 : -90;
        for (size_t axis = 0; axis < 3; axis++)
            found[axis] = angles[axis] + 5;
        Quat turn = euler_to_quat(order, angles);
        euler_follow(order, turn, found);
        assert_near(vec3_length(quat_to_spin(quat_mul(quat_inverse(turn), euler_to_quat(order, found)))), 0, 3e-6);
        for (size_t axis = 0; axis < 3; axis++)
            assert_near(found[axis], angles[axis], 10.01);
    }
}

static void bvh_turns_in_the_order_of_its_channels(void **state)
{
    (void)state;
    for (const char *const *order = EULER_ORDER_NAMES; *order; order++) {
        const char *axes = *order;
        Clip clip =
            read_bvh(plush_format(test_arena(),
                                  "HIERARCHY\r\nROOT ns:Legend\r\n{\r\nOFFSET 9 9 9\r\nCHANNELS 6 %crotation "
                                  "%cROTATION %crotation Zposition Xposition Yposition\r\nJOINT End of arm {\r\n"
                                  "OFFSET 1 2 3\r\nCHANNELS 1 Xrotation\r\nEnd site {OFFSET 0 1 0}}}\r\n"
                                  "MOTION\r\nFrames:\t7\r\nFrame Time:.008333\r\n\r\n"
                                  "0 0 0 0 0 0 0\r\n20 -70 130 3 1,5\r\n2e0 0\r\n",
                                  axes[0], axes[1], axes[2]),
                     "");
        Transform expected = transform_translation((Vec3d){1.5, 2, 3});
        for (int i = 0; i < 3; i++) {
            Transform turn = transform_rotation(axes[i] - 'X', (double[]){20, -70, 130}[i]);
            expected = transform_mul(&expected, &turn);
        }
        assert_near(apart(place(&clip, 1, 1), transform_point(&expected, (Vec3d){1, 2, 3})), 0, 3e-6);
        assert_string_equal(clip.skeleton.names[0], "ns:Legend");
        assert_string_equal(clip.skeleton.names[1], "End of arm");
        assert_near(clip.rate, 120, 0);
        assert_near(clip.end, 1.0 / 120, 0);
    }
}

static const char SLIDING[] = "HIERARCHY\nROOT a\n{\nOFFSET 0 0 5\nCHANNELS 1 Zposition\nJOINT a\n{\nOFFSET 0 2 0\n"
                              "CHANNELS 2 Yposition Xrotation\n}\n}\nMOTION\nFrames: 1\nFrame Time: 0.1\n";

static void bvh_positions_replace_offsets_unless_they_are_near_zero(void **state)
{
    (void)state;
    const struct {
        const char *frame, *settings;
        Vec3d expected;
    } cases[] = {{"1 2.1 0", "", {0, 2.1, 1}},
                 {"1 0.1 0", "", {0, 2.1, 6}},
                 {"1 0.1 0", "positions: replace", {0, 0.1, 1}},
                 {"1 2.1 0", "up: z", {0, 1, -2.1}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Clip clip = read_bvh(plush_format(test_arena(), "%s%s", SLIDING, cases[i].frame), cases[i].settings);
        assert_near(apart(place(&clip, 1, 0), cases[i].expected), 0, 1e-9);
        assert_string_equal(clip.skeleton.names[1], "a_2");
    }
}

static void bvh_reads_the_same_plain_wrapped_or_miscounted(void **state)
{
    (void)state;
    enum { FRAMES = 200, WIDTH = 10 };
    const char *const forms[][3] = {
        {"200", " ", "\n"}, {"200", "\t", " \r\n\n"}, {"200", "\n", "\n"}, {"9", " ", "\n"}};
    Clip clips[COUNT_OF(forms)];
    Text text;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        text = (Text){test_arena()};
        text_print(&text,
                   "HIERARCHY\nROOT a {\nOFFSET 1 2 3\nCHANNELS 9 Xposition Yposition Zposition Yrotation Xrotation "
                   "Zrotation Xscale Yscale Zscale\nJOINT b {\nOFFSET 1 2 3\nJOINT c {\nOFFSET 3 1 2\nCHANNELS 1 "
                   "Yrotation\n}}}\nMOTION\nFrames: %s\nFrame Time: 0.005\n",
                   forms[i][0]);
        for (int n = 1; n <= FRAMES * WIDTH; n++)
            text_print(&text, "%.4f%s", n % WIDTH > 6 ? 1.5 + sin(n) : 100 * sin(n), forms[i][n % WIDTH ? 1 : 2]);
        clips[i] = read_bvh(text_string(&text), "");
        assert_int_equal(pose_count(&clips[i]), FRAMES);
        assert_near(widest_gap(&clips[0], &clips[i]), 0, 0);
    }
    Clip z_up = read_bvh(text_string(&text), "up: z");
    for (int frame = 0; frame < FRAMES; frame++) {
        Vec3d theirs = place(&clips[0], 2, frame * 0.005);
        assert_near(apart(place(&z_up, 2, frame * 0.005), (Vec3d){theirs.x, theirs.z, -theirs.y}), 0, 1e-4);
    }
}

static void parts_share_the_arrays_of_a_clip_that_have_not_changed(void **state)
{
    (void)state;
    const PlushValue *value = test_cook(RIG, "take", 1);
    Clip clip = clip_in(value);
    PlushPart same = clip_part(test_arena(), &clip);
    assert_ptr_equal(plush_part_find(&same, ".key_turn")->items, plush_part_find(value->parts, ".key_turn")->items);

    Pose pose = clip_pose(test_arena(), &clip, 0.3);
    PlushPart built = pose_part(test_arena(), &pose), shared = pose_part_sharing(test_arena(), &pose, value->parts);
    PlushError error;
    assert_memory_equal(&sealed_create(test_arena(), &(PlushValue){1, &built}, &error)->digest,
                        &sealed_create(test_arena(), &(PlushValue){1, &shared}, &error)->digest, sizeof(PlushDigest));

    Track arm = clip.tracks[ARM];
    clip.tracks[ARM] = clip.tracks[ELBOW];
    clip.tracks[ELBOW] = arm;
    PlushPart swapped = clip_part(test_arena(), &clip);
    Clip back = clip_in(&(PlushValue){1, &swapped});
    assert_near(widest_gap(&clip, &back), 0, 0);
}

static void damaged_bvh_is_an_error_with_its_line(void **state)
{
    (void)state;
    const char *const cases[][2] = {{"1 2 3\n1 2\n1 2 3\n", "in.bvh:16: frame 2 has 2 numbers, and the joints have 3"},
                                    {"1 2 3 4\n", "in.bvh:15: frame 1 has 4 numbers"},
                                    {"1 nan 3\n", "in.bvh:15: 'nan' is where a channel's number should be"},
                                    {"", "ends before the first of its 1 frames"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_write("in.bvh", plush_format(test_arena(), "%s%s", SLIDING, cases[i][0]));
        assert_contains(error_x("x: {type: read_clip, file: in.bvh}"), cases[i][1]);
    }
    for (size_t size = 0; size < sizeof SLIDING; size += 7) {
        test_write_bytes("in.bvh", SLIDING, size);
        assert_contains(error_x("x: {type: read_clip, file: in.bvh}"), "in.bvh:");
    }
}

static void clips_come_back_from_every_format(void **state)
{
    (void)state;
    Clip original = take();
    for (const char *const *name = PLUSH_NAMES("a.bvh", "a.usda", "a.usdc"); *name; name++) {
        PlushReport report = test_run(test_graph(
            "save.yaml", graph(plush_format(test_arena(), "x: {type: write_clip, in: take, file: %s}", *name))));
        assert_ok(&report);
        Clip back = clip_x(plush_format(test_arena(), "x: {type: read_clip, file: out/%s}", *name));
        assert_near(widest_gap(&original, &back), 0, 3e-6);
        assert_near(back.end, 1, 1e-9);
        assert_string_equal(back.skeleton.names[HAND], "Hand");
        if (!string_ends(*name, "bvh"))
            assert_near(smile(&back, 0.5), 0.5, 1e-6);
    }
    assert_contains(test_plush("inspect", "out/a.bvh").output, "6 joints, 25 poses from 0 to 1 s, at 24 frames");
}

static void a_pose_is_written_as_a_point_a_joint(void **state)
{
    (void)state;
    PlushReport report = test_run(test_graph("pose.yaml", graph("p: {type: motionclip_evaluate, in: take}\n"
                                                                "  w: {type: write, in: p, file: p.$F.obj}")));
    assert_ok(&report);
    assert_contains(test_read("out/p.1.obj", NULL), "\nv 0 1 0\nv 0 1.5 0\nv 0 1.7 0\nv 0.2 1.4 0\n");
    assert_contains(test_read("out/p.25.obj", NULL), "\nv 1 1.1 2\n");
}

static void deleted_joints_are_interpolated_or_at_rest(void **state)
{
    (void)state;
    Clip whole = take(), x = clip_x("x: {type: motionclip_pose_delete, in: take, joints: Hips, from: 2, to: 24}");
    assert_near(apart(place(&x, HIPS, 0.5), (Vec3d){0.5, 1.05, 1}), 0, 1e-6);
    assert_int_equal(x.tracks[ARM].count, 25);
    x = clip_x("x: {type: motionclip_pose_delete, in: take, joints: Arm, children: true}");
    assert_near(apart(place(&x, HAND, 0.7), place(&x, ARM, 0.7)), 0.6, 1e-6);
    assert_int_equal(x.tracks[HAND].count, 0);
    x = clip_x("x: {type: motionclip_pose_delete, in: take, every: 5, invert: true, keep_ends: true}");
    assert_int_equal(pose_count(&x), 6);
    assert_near(gap(&x, 10 / 24.0, &whole, 10 / 24.0), 0, 0);
    assert_near(smile(&x, 0.3), 0.3, 1e-6);
    assert_contains(error_x("x: {type: motionclip_pose_delete, in: take, joints: Elbo}"), "Elbow");
    assert_contains(error_x("x: {type: motionclip_pose_delete, in: take, from: 40}"), "from frame 1 to 25");
}

static void an_inserted_pose_replaces_or_lengthens(void **state)
{
    (void)state;
    Clip x = clip_x("x: {type: motionclip_pose_insert, in: take, pose: rig, frame: 13}");
    assert_int_equal(pose_count(&x), 25);
    assert_near(apart(place(&x, HAND, 0.5), (Vec3d){0.8, 1.4, 0}), 0, 1e-7);
    x = clip_x("x: {type: motionclip_pose_insert, in: take, pose: acting, frame: 49, joints: Hips}");
    assert_near(apart(place(&x, HIPS, 1.5), (Vec3d){1.5, 1.15, 5}), 0, 1e-6);
    assert_near(smile(&x, x.end), 2, 1e-6);
}

static void retiming_plays_the_right_moments(void **state)
{
    (void)state;
    const struct {
        const char *settings;
        double end, time, source;
    } cases[] = {{"from: 7, to: 19, speed: 2", 0.25, 0.1, 0.45},
                 {"speed: -1, start: 25", 2, 1.3, 0.7},
                 {"from: 0.5, units: seconds, rate: 8", 0.5, 0.125, 0.625},
                 {"frame: {keys: {1: 25, 49: 13}, interp: linear}", 2, 1, 0.75},
                 {"time: {keys: {1: 0.5, 13: 1}, interp: linear}", 0.5, 0.25, 0.75},
                 {"speed: {keys: {1: 0, 25: 1}, interp: linear}", 1.5, 0.5, 0.125}};
    Clip whole = take();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Clip x = clip_x(plush_format(test_arena(), "x: {type: motionclip_retime, in: take, %s}", cases[i].settings));
        assert_near(x.end, cases[i].end, 1e-6);
        assert_near(gap(&x, cases[i].time, &whole, cases[i].source), 0, 1e-5);
        assert_near(smile(&x, cases[i].time), cases[i].source, 1e-5);
    }
    assert_contains(error_x("x: {type: motionclip_retime, in: take, speed: 0}"), "never ends");
}

static void a_blend_turns_the_short_way_within_its_mask(void **state)
{
    (void)state;
    const char *two = "a: {type: rig_pose, in: rig, joints: {Hips: {rotate: [0, 170, 0]}, Arm: {rotate: [0, 0, 90]}}}\n"
                      "  b: {type: rig_pose, in: rig, joints: {Hips: {rotate: [0, -170, 0]}}}\n"
                      "  c: {type: motionclip, in: a}\n  d: {type: motionclip, in: b}\n"
                      "  x: {type: motionclip_blend, in: c, other: d, joints: Hips, weight: ";
    Clip x = clip_x(plush_format(test_arena(), "%s0.5}", two));
    assert_near(apart(place(&x, HAND, 0), (Vec3d){-0.2, 2, 0}), 0, 1e-6);
    x = clip_x(plush_format(test_arena(), "%s{keys: {1: 0, 21: 1}, interp: linear}}", two));
    assert_near(place(&x, ARM, 5 / 24.0).z, -0.2 * sin(175 * RADIANS_PER_DEGREE), 1e-6);
    assert_contains(error_x("s: {type: skeleton, joints: [{name: a}]}\n  c: {type: motionclip, in: s}\n"
                            "  x: {type: motionclip_blend, in: take, other: c}"),
                    "retarget");
}

static void a_sequence_goes_on_from_where_it_has_got_to(void **state)
{
    (void)state;
    const char *far = "far: {type: transform, in: take, rotate: [0, 200, 0], translate: [5000, 0, -3]}\n"
                      "  x: {type: motionclip_sequence, in: [take, far], blend: ";
    Clip x = clip_x(plush_format(test_arena(), "%s0}", far));
    assert_near(x.end, 2, 1e-9);
    assert_near(apart(place(&x, HIPS, 2), (Vec3d){3, 1.1, 1}), 0, 1e-5);
    assert_near(clip_world(&x, HIPS, 2).z.z, -1, 1e-6);
    assert_true(gap(&x, 1 - 1e-4, &x, 1) > 0.3);
    x = clip_x(plush_format(test_arena(), "%s12}", far));
    assert_near(gap(&x, 1 - 1e-4, &x, 1), 0, 1e-3);
    assert_near(place(&x, HIPS, 1).y, 1.05, 1e-6);
    assert_near(smile(&x, 1), 0.5, 1e-6);
    Vec3d arriving = vec3d_sub(place(&x, HIPS, 1), place(&x, HIPS, 23 / 24.0));
    assert_near(24 * apart(arriving, vec3d_sub(place(&x, HIPS, 25 / 24.0), place(&x, HIPS, 1))), 0, 1.6); // From 4.
}

static void every_cycle_is_the_same_and_ends_as_it_begins(void **state)
{
    (void)state;
    Clip x = clip_x("c: {type: motionclip_cycle, in: take, count: 4.5}\n"
                    "  x: {type: motionclip_extract_locomotion, in: c}");
    assert_near(x.end, 4.5, 1e-9);
    for (int frame = 0; frame <= 24; frame++)
        assert_near(gap(&x, frame / 24.0, &x, 3 + frame / 24.0), 0, 1e-5);
    assert_near(gap(&x, 0, &x, 1), 0, 1e-5);
    x = clip_x("x: {type: motionclip_cycle, in: take, count: 4}"); // Four quarter turns come home.
    assert_near(gap(&x, 0, &x, 4), 0, 1e-5);
    x = clip_x(
        "w: {type: rig_pose, in: rig, joints: {Arm: {rotate: '$({0, 0, 40 * math.sin(frame * math.pi / 9)})'}}}\n"
        "  c: {type: motionclip, in: w}\n  x: {type: motionclip_cycle, in: c, count: 1, search: 6}");
    assert_near(x.end, 18 / 24.0, 1e-9);
}

static void locomotion_comes_out_and_goes_back(void **state)
{
    (void)state;
    Clip whole = take(), x = clip_x("x: {type: motionclip_extract_locomotion, in: take}");
    assert_near(apart(place(&x, ARM, 0.5), (Vec3d){0.2, 1.45, 0}), 0, 1e-6);
    for (const char *const *how = PLUSH_NAMES("axes: xz", "smooth: 6", "joint: Hand, turn: full, axes: xyz"); *how;
         how++) {
        x = clip_x(plush_format(test_arena(),
                                "a: {type: motionclip_extract_locomotion, in: take, %s}\n"
                                "  x: {type: motionclip_extract_locomotion, in: a, apply: a.locomotion}",
                                *how));
        assert_near(widest_gap(&x, &whole), 0, 1e-6);
    }
}

static void edited_trails_and_poses_go_back_in(void **state)
{
    (void)state;
    Clip whole = take();
    Clip x = clip_x("none: {type: motionclip_pose_delete, in: take}\n  all: {type: motionclip_extract, in: take}\n"
                    "  x: {type: motionclip_update, in: none, poses: all}");
    assert_near(widest_gap(&x, &whole), 0, 2e-6);
    x = clip_x("path: {type: motionclip_extract, in: take, joints: Hand}\n"
               "  pulled: {type: wrangle, in: path.trails, code: 'P.x = P.x - 0.001; P.y = P.y * 0.995; grip = u'}\n"
               "  x: {type: motionclip_update, in: take, poses: pulled, chain: 2}");
    assert_near(place(&x, HAND, 1).y, 0.995 * place(&whole, HAND, 1).y, 2e-5);
    assert_near(apart(place(&x, HAND, 1), place(&x, ELBOW, 1)), 0.3, 1e-6);
    Pose pose = clip_pose(test_arena(), &x, 0.25);
    assert_near(channel_find(pose.channels, pose.channel_count, "grip")->numbers[HAND], 0.25, 1e-6);
    assert_int_equal(channel_find(pose.channels, pose.channel_count, "smile")->width, 1);
}

enum { SHORT = 12 };

// How the first SHORT frames play back from those in `keys`: the sum of the squared distances, and the greatest.
static Vec2 playback_error(const Clip *whole, unsigned keys)
{
    Clip thin = clip_create(test_arena(), "", &whole->skeleton, 0, 1, 24);
    for (size_t joint = 0; joint < whole->skeleton.count; joint++)
        for (size_t key = 0; key < SHORT; key++)
            if (keys >> key & 1)
                track_add(test_arena(), &thin.tracks[joint], (double)key / 24, track_key(&whole->tracks[joint], key));
    Vec2 error = {0};
    for (int i = 0; i < SHORT * (int)whole->skeleton.count; i++) {
        Transform a = clip_world(whole, i / SHORT, i % SHORT / 24.0),
                  b = clip_world(&thin, i / SHORT, i % SHORT / 24.0);
        for (int marker = 0; marker < 3; marker++) {
            Vec3d end = {marker == 1 ? 0.1 : 0, marker == 2 ? 0.1 : 0, 0};
            float miss = (float)apart(transform_point(&a, end), transform_point(&b, end));
            error = (Vec2){error.x + miss * miss, maxf(error.y, miss)};
        }
    }
    return error;
}

static unsigned chosen_keys(const char *wild, const char *settings)
{
    Clip x =
        clip_x(plush_format(test_arena(), "%s\n  x: {type: motionclip_extract_key_poses, in: c, %s}", wild, settings));
    unsigned keys = 0;
    for (size_t i = 0; i < x.tracks[0].count; i++)
        keys |= 1U << lround(x.tracks[0].times[i] * 24);
    return keys;
}

static void key_poses_equal_brute_force(void **state)
{
    (void)state;
    for (int seed = 0; seed < 3; seed++) {
        simd_limit((SimdLevel)seed);
        const char *wild = plush_format(test_arena(),
                                        "w: {type: rig_pose, in: acting, joints: {Arm: {rotate: '$({40 * frame, 60 * "
                                        "math.sin(frame ^ 1.%d), 0})'}}}\n"
                                        "  c: {type: motionclip, in: w, frames: [1, 12]}",
                                        seed);
        Clip whole = clip_in(test_cook(graph(wild), "c", 1));
        float least[SHORT + 1] = {0};
        int fewest = SHORT;
        for (unsigned keys = 1U << (SHORT - 1) | 1; keys < 1U << SHORT; keys += 2) {
            Vec2 error = playback_error(&whole, keys);
            int count = __builtin_popcount(keys);
            least[count] = least[count] == 0 ? error.x : minf(least[count], error.x);
            fewest = error.y <= 0.3F && count < fewest ? count : fewest;
        }
        for (int count = 2; count < SHORT; count++) {
            unsigned keys = chosen_keys(wild, plush_format(test_arena(), "count: %d", count));
            assert_int_equal(__builtin_popcount(keys), count);
            assert_near(playback_error(&whole, keys).x / least[count], 1, 1e-4);
        }
        unsigned keys = chosen_keys(wild, "tolerance: 0.3");
        assert_int_equal(__builtin_popcount(keys), fewest);
        assert_true(playback_error(&whole, keys).y <= 0.3F);
    }
}

static void a_few_keys_of_a_long_clip_are_its_corners(void **state)
{
    (void)state;
    for (int exact = 0; exact < 2; exact++) {
        Clip x = clip_x(plush_format(test_arena(),
                                     "w: {type: rig_pose, in: rig, joints: {Hips: {translate: {interp: linear, keys:\n"
                                     "    {1: [0, 0, 0], 38: [1, 0, 0], 152: [1, 2, 0], 300: [0, 0, 1]}}}}}\n"
                                     "  c: {type: motionclip, in: w, frames: [1, 300]}\n"
                                     "  x: {type: motionclip_extract_key_poses, in: c, count: 4, exact: %s}",
                                     exact ? "true" : "false"));
        assert_near(x.tracks[HIPS].times[1] * 24 + 1, 38, 1e-6);
        assert_near(x.tracks[HIPS].times[2] * 24 + 1, 152, 1e-6);
    }
}

static void baked_channels_play_back_truer_than_their_keys(void **state)
{
    (void)state;
    const char *keys = "x: {type: motionclip_extract_key_poses, in: take, count: 5}";
    PlushReport report = test_run(test_graph(
        "bake.yaml", graph(plush_format(test_arena(),
                                        "%s\n  b: {type: motionclip_bake, in: x, source: take, file: a.keys}", keys))));
    assert_ok(&report);
    Clip whole = take(), thin = clip_x(keys);
    Clip played = clip_x("p: {type: rig_pose, in: take, file: out/a.keys}\n  x: {type: motionclip, in: p}");
    for (size_t i = 0; i < 5; i++)
        assert_near(gap(&played, thin.tracks[0].times[i], &whole, thin.tracks[0].times[i]), 0, 3e-6);
    assert_true(widest_gap(&played, &whole) < widest_gap(&thin, &whole) / 3);
    assert_near(smile(&played, 0.5), 0.5, 1e-6);
}

static void channels_can_be_written_by_hand(void **state)
{
    (void)state;
    const char *node = "x: {type: rig_pose, in: rig, file: a.keys}";
    test_write("a.keys",
               "fps 12 # On twos.\r\njoint Hips\r\n tz\r\n  1 0 0 1 0.5 1\r\n  5 0 0 0 0 0.5\r\n tx\n 1 0\n 5 2");
    assert_near(pose_x(node, 5).locals[HIPS].shift.x, 1, 1e-9);
    assert_near(pose_x(node, 8).locals[HIPS].shift.z, 1.5, 1e-9); // The curve's middle: (1 + 4 x 7/8, 4 x 3/8).
    test_write("a.keys", "fps 24\njoint Hips\nrx\n5 0\n4 1\n");
    assert_contains(error_x(node), "a.keys:5: frame 4 follows frame 5");
    test_write("a.keys", "fps 24\njoint Hipz\n");
    assert_contains(error_x(node), "the nearest is 'Hips'");
}

static void dual_quaternions_keep_a_twisted_limb_round(void **state)
{
    (void)state;
    const char *limb = "ring: {type: wrangle, code: 'add_point(vec(0.1, 1.6, 0), {Neck = 0.5, Head = 0.5})\n\n"
                       "    add_point(vec(0.7, 1.4, 0.01))'}\n"
                       "  bound: {type: skin_weights, in: ring, pose: rig}\n"
                       "  p: {type: rig_pose, in: rig, joints: {Head: {rotate: [0, 120, 0]},\n"
                       "    Elbow: {rotate: [0, 0, 90]}, Hips: {translate: [3000, 0, 0]}}}\n"
                       "  x: {type: skin, in: bound, pose: p, method: ";
    for (int dual = 0; dual < 2; dual++) {
        const PlushPart *part =
            test_cook(graph(plush_format(test_arena(), "%s%s}", limb, dual ? "dual_quaternion" : "linear")), "x", 1)
                ->parts;
        double radius = dual ? 0.1 : 0.05;
        Vec3d expected = {3000 + radius / 2, 1.6, -radius * sqrt(0.75)};
        assert_near(apart(vec3d_add(part->origin, vec3d_from(part->points[0])), expected), 0, 1e-5);
        assert_near(apart(vec3d_add(part->origin, vec3d_from(part->points[1])), (Vec3d){3000.5, 1.6, 0.01}), 0, 1e-5);
    }
    assert_contains(error_x("b: {type: box}\n  x: {type: skin, in: b, pose: rig}"), "with `skin_weights`");
}

static void retargeting_allows_for_names_rest_pose_and_size(void **state)
{
    (void)state;
    Clip whole = take(), x = clip_x("x: {type: retarget, in: take, skeleton: rig}");
    assert_near(widest_gap(&x, &whole), 0, 1e-6);
    x = clip_x(
        "big: {type: skeleton, joints: [{name: 'ns:hips', at: [0, 2, 0]}, {name: ARM, parent: 'ns:hips', at: [0.4, "
        "2.8, 0]},\n"
        "    {name: bend, parent: ARM, at: [0.76, 2.32, 0]}, {name: hand, parent: bend, at: [0.76, 2.32, 0.6]}]}\n"
        "  x: {type: retarget, in: take, skeleton: big, map: {bend: Elbow}}");
    for (int32_t joint = 1; joint < 4; joint++)
        assert_near(apart(place(&x, joint, 0.5), vec3d_scale(place(&whole, ARM + joint - 1, 0.5), 2)), 0, 3e-6);
    x = clip_x("up: {type: transform, in: take, translate: [0, 3, 0]}\n"
               "  x: {type: retarget, in: up, skeleton: rig, plant_feet: true}");
    assert_near(place(&x, HIPS, 5 / 24.0).y, 1, 1e-6);
    assert_contains(error_x("s: {type: skeleton, joints: [{name: a}]}\n  x: {type: retarget, in: take, skeleton: s}"),
                    "`map`");
}

static double yaw_of(const Pose *pose, int32_t joint)
{
    Vec3d ahead = joint_world(&pose->skeleton, pose->locals, joint).z;
    return atan2(ahead.x, ahead.z) / RADIANS_PER_DEGREE;
}

static void a_look_is_shared_limited_and_let_go(void **state)
{
    (void)state;
    Pose x = pose_x("x: {type: look_at, in: rig, target: [2, 3, 3]}", 1);
    Transform head = joint_world(&x.skeleton, x.locals, HEAD);
    assert_near(vec3_distance(vec3_from(head.z), vec3_unit(vec3_from(vec3d_sub((Vec3d){2, 3, 3}, head.offset)))), 0,
                1e-5);
    x = pose_x("x: {type: look_at, in: rig, target: [1000, 1.6, 0]}", 1);
    assert_near(yaw_of(&x, NECK), 0.35 * 90, 0.01);
    assert_near(yaw_of(&x, HEAD), 0.35 * 90 + 45, 0.01);
    x = pose_x("x: {type: look_at, in: rig, target: [1, 1.6, -1000]}", 1);
    assert_near(yaw_of(&x, HEAD), 0, 0.01);
}

static void the_example_runs(void **state)
{
    (void)state;
    TestRun run = test_plush("run", test_project_path("graphs/examples/motionclips.yaml"), "--quiet", "--set",
                             "trails.width=64", "--set", "trails.height=36", "--set", "key_poses.samples=1", "--set",
                             "sheet.samples=1", "--set", "sheet.count=2");
    assert_string_equal(run.output, "");
    assert_int_equal(test_files("out").count, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(angles_make_the_turn_again_in_every_order),
        TEST(bvh_turns_in_the_order_of_its_channels),
        TEST(bvh_positions_replace_offsets_unless_they_are_near_zero),
        TEST(bvh_reads_the_same_plain_wrapped_or_miscounted),
        TEST(parts_share_the_arrays_of_a_clip_that_have_not_changed),
        TEST(damaged_bvh_is_an_error_with_its_line),
        TEST(clips_come_back_from_every_format),
        TEST(a_pose_is_written_as_a_point_a_joint),
        TEST(deleted_joints_are_interpolated_or_at_rest),
        TEST(an_inserted_pose_replaces_or_lengthens),
        TEST(retiming_plays_the_right_moments),
        TEST(a_blend_turns_the_short_way_within_its_mask),
        TEST(a_sequence_goes_on_from_where_it_has_got_to),
        TEST(every_cycle_is_the_same_and_ends_as_it_begins),
        TEST(locomotion_comes_out_and_goes_back),
        TEST(edited_trails_and_poses_go_back_in),
        TEST(key_poses_equal_brute_force),
        TEST(a_few_keys_of_a_long_clip_are_its_corners),
        TEST(baked_channels_play_back_truer_than_their_keys),
        TEST(channels_can_be_written_by_hand),
        TEST(dual_quaternions_keep_a_twisted_limb_round),
        TEST(retargeting_allows_for_names_rest_pose_and_size),
        TEST(a_look_is_shared_limited_and_let_go),
        TEST(the_example_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
