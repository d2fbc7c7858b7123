// glTF, FBX and CSV files. The glTF one is the fuzzer's seed, which has one of everything.
#include "tests/support/formats.h"
#include "tests/support/support.h"

#include "base/csv.h"
#include "base/files.h"
#include "base/text.h"
#include "formats/gltf/base64.h"
#include "tests/support/clips.h"
#include "value/morphs.h"

static const char *seed(const char *name)
{
    PlushError error;
    const char *path = test_project_path(plush_format(test_arena(), "tests/fuzz/seeds/%s", name));
    return plush_file_read_all(test_arena(), plush_files_open(files_create(test_arena(), NULL), path, &error), &error);
}

static const char *replaced(const char *text, const char *old, const char *new)
{
    const char *at = strstr(text, old);
    assert_non_null(at);
    return plush_format(test_arena(), "%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

static const PlushValue *read_seed(double frame)
{
    test_write("all.gltf", seed("gltf/all.gltf"));
    return test_read_geometry("all.gltf", frame);
}

static void assert_corners(const PlushPart *part, const int32_t *corners, size_t count)
{
    assert_int_equal(part->corner_count, count);
    assert_memory_equal(part->corners, corners, count * sizeof *corners);
}

static void primitives_of_each_mode_keep_their_winding(void **state)
{
    (void)state;
    const PlushValue *value = read_seed(FORMAT_REST);
    const PlushPart *strip = plush_value_find(value, "/strip"), *loop = plush_value_find(value, "/loop");
    assert_int_equal(value->part_count, 5);
    assert_corners(strip, (const int32_t[]){0, 1, 2, 1, 3, 2}, 6);
    assert_corners(plush_value_find(value, "/fan"), (const int32_t[]){0, 3, 1, 0, 2, 3}, 6); // It is mirrored.
    assert_point(value, "/fan", 3, -1, 1, 3);
    assert_true(loop->kind == PLUSH_CURVES && loop->face_count == 1 && loop->point_count == 5);
    assert_point(value, "/loop", 2, 1, 1, 0);
    assert_int_equal(plush_value_find(value, "/loop_points")->kind, PLUSH_POINTS);
    const Vec2 *st = plush_part_items(strip, "st", PLUSH_ON_POINT, PLUSH_TYPE_VEC2);
    assert_true(st[1].x == 1 && st[1].y == 0 && st[2].x == 0 && st[2].y == 1);
    assert_string_equal(plush_attribute_text(plush_part_find(strip, "material"), 1), "felt");
}

// Hermite's cubic from 0 to 1 over two seconds, leaving at 1 a second and arriving at -0.5.
static double bump_at(double seconds)
{
    double t = seconds / 2;
    return (t * t * t - 2 * t * t + t) * 2 + (3 * t * t - 2 * t * t * t) + (t * t * t - t * t) * -1;
}

static void curves_follow_the_specification(void **state)
{
    (void)state;
    for (int frame = 1; frame <= 49; frame += 6) {
        const PlushValue *value = read_seed(frame);
        double seconds = (frame - 1) / 24.0, angle = seconds * PI / 4;
        assert_point(value, "/strip", 3, 1, 1, 2 * bump_at(seconds));
        assert_point(value, "/skinned", 1, frame == 49 ? 12 : 2, 0,
                     0); // A step. The mesh's own node counts for nothing.
        assert_point(value, "/skinned", 3, frame == 49 ? 12 : 2, 2, 0);
        test_write("far.gltf", replaced(seed("gltf/all.gltf"), "\"translation\": [0, 1, 0]",
                                        "\"translation\": [0, 1, 0], \"children\": [7]"));
        assert_point(test_read_geometry("far.gltf", frame), "/rig/hip/knee/unseen", 2, frame == 49 ? 10 : 0,
                     2 + 2 * cos(angle), 2 * sin(angle)); // The short way round.
    }
    assert_point(test_read_with((ReadOptions){"all.gltf", .animation = "idle"}, 30), "/strip", 3, 1, 1, 0.5);
    assert_point(read_seed(FORMAT_REST), "/strip", 3, 1, 1, 0);
    assert_contains(test_read_error((ReadOptions){"all.gltf", .animation = "run"}, 1), "'run'; it has act, idle");
}

static Clip read_clip(const char *name)
{
    PlushError error = {0};
    FormatIo io = {test_arena(), files_create(test_arena(), NULL), .error = &error};
    Clip clip;
    format_read_clip(&io, &(ClipOptions){test_path(name), "", ""}, &clip);
    assert_string_equal(error.message, "");
    return clip;
}

static void a_clip_is_in_metres_and_keeps_steps_and_cubics(void **state)
{
    (void)state;
    read_seed(1);
    Clip clip = read_clip("all.gltf");
    assert_true(clip.skeleton.count == 2 && clip.end == 2 && clip.rate == 24 && clip.channel_count == 1);
    assert_true(clip.skeleton.rest[1].shift.y == 2 && clip.skeleton.rest[0].scale.x == 1);
    assert_near(clip_world(&clip, 1, 1.999).offset.x, 0, 1e-9);
    assert_near(clip_world(&clip, 1, 2).offset.x, 10, 1e-6);
    assert_string_equal(clip.channels[0].name, "bump");
    for (int i = 0; i < 28; i++) {
        float weight;
        channel_at(&clip.channels[0], i * 0.071, &weight);
        assert_near(weight, bump_at(i * 0.071), 1e-4);
    }
}

static void buffers_can_lie_beside_the_file(void **state)
{
    (void)state;
    const char *text = seed("gltf/all.gltf"), *uri = strstr(text, "data:");
    uri = string_copy_n(test_arena(), uri, strcspn(uri, "\""));
    Text bytes = {test_arena()};
    assert_true(base64_decode(&bytes, strchr(uri, ',') + 1));
    test_write("out.gltf", plush_format(test_arena(), "\xEF\xBB\xBF%s", replaced(text, uri, "my%20data.bin")));
    assert_contains(test_read_error((ReadOptions){"out.gltf"}, 1), "my data.bin");
    test_write_bytes("my data.bin", bytes.bytes, bytes.size);
    assert_point(test_read_geometry("out.gltf", 49), "/strip", 3, 1, 1, 2);
    test_write_bytes("my data.bin", bytes.bytes, bytes.size - 1);
    assert_contains(test_read_error((ReadOptions){"out.gltf"}, 1), "cut short");
}

static void faults_are_named_with_their_place(void **state)
{
    (void)state;
    static const char *const CASES[][3] = {
        {"\"count\": 4", "\"count\": 4000000000", "accessors[0]: its 4000000000 items end at byte"},
        {"\"count\": 4", "\"count\": 3", "meshes[0]: a TEXCOORD_0 has 4 items for 3 vertices"},
        {"\"mesh\": 1", "\"mesh\": 9", "nodes[1]: it refers to meshes[9], and there are 4"},
        {"\"children\": [6]", "\"children\": [6, 4]", "nodes[4]: it lies in a loop"},
        {"\"joints\": [5, 6]", "\"joints\": [5]", "nodes[3]: its vertex 2 is bound to joint 1, and its skin has 1"},
        {"\"STEP\"", "\"CUBICSPLINE\"", "has 6 numbers, and 2 keys need 18"},
        {"\"2.0\"", "\"1.0\"", "version 1.0"},
        {"\"scene\": 0", "\"extensionsRequired\": [\"KHR_draco_mesh_compression\"]", "without compression"},
        {"\"scene\": 0,", "\"scene\": 0", "bad.gltf:4:"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        test_write("bad.gltf", replaced(seed("gltf/all.gltf"), CASES[i][0], CASES[i][1]));
        assert_contains(test_read_error((ReadOptions){"bad.gltf"}, 1), CASES[i][2]);
    }
}

static void morphs_come_back_from_both_containers(void **state)
{
    (void)state;
    read_seed(1);
    const PlushValue *before = test_read_with((ReadOptions){"all.gltf", .morphs = true}, FORMAT_REST);
    for (const char *const *name = PLUSH_NAMES("again.gltf", "again.glb"); *name; name++) {
        test_write_frames((WriteOptions){*name}, before, 1);
        const PlushValue *after = test_read_geometry(*name, 1);
        assert_int_equal(after->part_count, before->part_count);
        assert_point(after, "/strip", 3, 1, 1, 0.5);
        assert_corners(plush_value_find(after, "/fan"), plush_value_find(before, "/fan")->corners, 6);
        const PlushPart *strip = &test_read_with((ReadOptions){*name, .morphs = true}, FORMAT_REST)->parts[0];
        assert_string_equal(plush_part_text(strip, "morph_targets"), "bump");
        assert_memory_equal(plush_part_find(strip, "st")->items, plush_part_find(before->parts, "st")->items,
                            4 * sizeof(Vec2));
    }
    size_t size;
    const char *bytes = test_read("again.glb", &size);
    for (size_t cut = 0; cut < size; cut += 97) {
        test_write_bytes("cut.glb", bytes, cut);
        assert_contains(test_read_error((ReadOptions){"cut.glb"}, 1), "cut.glb");
    }
}

static void fbx_comes_in_metres_with_its_points_joined(void **state)
{
    (void)state;
    const char *text = seed("fbx/quads.fbx");
    test_write("quads.fbx", text);
    const PlushValue *value = test_read_with((ReadOptions){"quads.fbx", .morphs = true}, FORMAT_REST);
    Morphs morphs;
    assert_true(morphs_of_part(test_arena(), plush_value_find(value, "/sheet"), &morphs, &(PlushError){0}));
    assert_true(morphs.base.point_count == 6 && morphs.base.face_count == 2 && morphs.targets.count == 1);
    assert_point(value, "/sheet", 2, 1, 0.5, -1);
    assert_string_equal(morphs.targets.items[0].name, "lift");
    assert_near(morphs.targets.items[0].shapes->moves[2].y, 0.25, 1e-6);

    test_write_bytes("cut.fbx", text, strlen(text) / 2);
    assert_contains(test_read_error((ReadOptions){"cut.fbx"}, 1), "cut.fbx is cut short");
    test_write_bytes("cut.fbx", "Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0\xff\0\0\0\0\0\0\0\0\0\0\0\0", 40);
    assert_contains(test_read_error((ReadOptions){"cut.fbx"}, 1), "the record at byte 27");
}

static void tables_lose_what_is_not_data(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        size_t rows, warnings;
    } CASES[] = {
        {"shot,gap\na,1\nb,2\nTotal,3\n", 2, 1},
        {"shot;gap\n;[m]\na;1\nb;2,5\nsum:;3,5\n", 2, 2},
        {"Here, as asked:\n```csv\nshot,gap\na,1\n```\nAnything else, just say.\n", 1, 0},
        {"| Shot | Gap |\n|:---|---:|\n| a | 1 |\n", 1, 0},
        {"Details,Values,\nshot,gap,wind\na,1,2\n", 1, 0},
        {"shot,gap\na,-\nb,2\ntotal,open\n", 3, 0},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Csv csv;
        assert_true(csv_parse(test_arena(), CASES[i].text, strlen(CASES[i].text), &csv, &(PlushError){0}));
        assert_string_equal(csv.names[1], "gap");
        assert_string_equal(csv.cells[0].text, "a");
        assert_int_equal(csv.row_count, CASES[i].rows);
        assert_int_equal(csv.warning_count, CASES[i].warnings);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(primitives_of_each_mode_keep_their_winding),
        TEST(curves_follow_the_specification),
        TEST(a_clip_is_in_metres_and_keeps_steps_and_cubics),
        TEST(buffers_can_lie_beside_the_file),
        TEST(faults_are_named_with_their_place),
        TEST(morphs_come_back_from_both_containers),
        TEST(fbx_comes_in_metres_with_its_points_joined),
        TEST(tables_lose_what_is_not_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
