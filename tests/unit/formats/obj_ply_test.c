// OBJ and PLY as other programs write them.
#include "tests/support/formats.h"
#include "tests/support/support.h"

#include "base/vec.h"

#define POINTS "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"
#define PLY_POINTS "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
#define PLY_FACE "element face 1\nproperty list uchar int vertex_indices\nend_header\n"

static const PlushValue *read_text(const char *name, const char *text)
{
    test_write(name, text);
    return test_read_geometry(name, 1);
}

static const char *refusal(const char *name, const char *text)
{
    test_write(name, text);
    return test_read_error((ReadOptions){name}, 1);
}

static void obj_keeps_point_order_across_groups(void **state)
{
    (void)state;
    const PlushValue *value =
        read_text("Body.0012.OBJ", "\xEF\xBB\xBF# made by hand\r\n" POINTS "v 7 7 7\r\nvt .5 1\r\n"
                                   "vn 0 0 1\r\ng arm left\r\nusemtl red fur\r\nf 4//1 3//1 \\\r\n"
                                   " 2//1\r\ng leg\r\nf\t-5/1 -4/1 -3/-1 # last");
    const PlushPart *part = value->parts;
    assert_int_equal(value->part_count, 1);
    assert_point(value, "/Body", 4, 7, 7, 7);
    assert_memory_equal(part->corners, ((int32_t[]){3, 2, 1, 0, 1, 2}), 6 * sizeof(int32_t));
    assert_memory_equal(plush_part_items(part, "left", PLUSH_ON_FACE, PLUSH_TYPE_BOOL), "\1\0", 2);
    assert_string_equal(plush_attribute_text(plush_part_find(part, "material"), 1), "red fur");
    assert_near(((const Vec2 *)plush_part_items(part, "st", PLUSH_ON_CORNER, PLUSH_TYPE_VEC2))[5].x, 0.5, 0);
}

static void obj_objects_lines_and_loose_points_are_parts(void **state)
{
    (void)state;
    const PlushValue *value = read_text("a.obj", "o hair\n" POINTS "l 1 2\nl 2 3\nl 4 1\no caf\xE9\n" POINTS
                                                 "f 5 6 8\no dots\nv 1 2 3 1 0 0\n");
    assert_int_equal(value->part_count, 3);
    assert_int_equal(value->parts[0].kind, PLUSH_CURVES);
    assert_memory_equal(value->parts[0].starts, ((int32_t[]){0, 3, 5}), 3 * sizeof(int32_t));
    assert_point(value, "/café", 3, 0, 0, 1);
    assert_int_equal(value->parts[2].kind, PLUSH_POINTS);
    assert_int_equal(test_read_with((ReadOptions){"a.obj", "dots"}, 1)->part_count, 1);
}

static void obj_groups_and_materials_end_with_their_part(void **state)
{
    (void)state;
    const PlushValue *value =
        read_text("a.obj", POINTS "o a\ng inside\nusemtl red\nf 1 2 3\no b\ng default\nusemtl\nf 1 2 4\n");
    assert_null(plush_part_find(&value->parts[1], "default"));
    test_write_frames((WriteOptions){"b.obj"}, value, 1);
    assert_contains(test_read("b.obj", &(size_t){0}), "g default\n");
    const PlushPart *last = &test_read_geometry("b.obj", 1)->parts[1];
    assert_string_equal(last->name, "/b");
    assert_null(plush_part_find(last, "material"));
}

static void obj_faults_are_located(void **state)
{
    (void)state;
    assert_contains(refusal("a.obj", POINTS "f 1 2 9\nf 1 2 3"), "a.obj:5: it uses point 9, and the file has 4");
    assert_contains(refusal("a.obj", POINTS "f 0 1 2"), "a.obj:5: expected an index from 1");
    assert_contains(refusal("a.obj", "v 0,5 1 2"), "a point for its decimals");
    assert_contains(refusal("a.obj", "v 1 nan 2"), "a finite number");
    assert_contains(refusal("a.obj", POINTS "v 1 2"), "cut short");
    assert_contains(refusal("a.obj", POINTS "cstype bspline"), "free-form");
    assert_contains(refusal("a.obj", "<html>"), "not an OBJ");
    assert_contains(refusal("a.obj", ""), "a.obj is empty");
    assert_contains(refusal("a.stl", ""), ".obj");
}

static void ply_text_has_colours_and_other_columns(void **state)
{
    (void)state;
    const PlushPart *part = read_text("a.ply", "ply\r\nformat ascii 1.0\r\ncomment hello\r\n" PLY_POINTS
                                               "property uchar red\nproperty uchar green\nproperty uchar blue\n"
                                               "property double quality\n" PLY_FACE
                                               "0 0 0 255 188 0 1.5\n1 0 0 0 0 0 2\n0 1 0 0 0 0 3\n3 2 1 0\n\n")
                                ->parts;
    assert_int_equal(part->corners[0], 2);
    assert_near(((const Vec3 *)plush_part_items(part, "Cd", PLUSH_ON_POINT, PLUSH_TYPE_VEC3))->y, 0.5, 0.005);
    assert_near(*(const float *)plush_part_items(part, "quality", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT), 1.5, 0);
}

static void ply_may_be_big_endian(void **state)
{
    (void)state;
    static const char bytes[] = "ply\nformat binary_big_endian 1.0\nelement vertex 1\nproperty short x\n"
                                "property float y\nproperty uint8 z\nend_header\n\xFF\xFE\x3F\xC0\0\0\xC8";
    test_write_bytes("a.ply", bytes, sizeof bytes - 1);
    assert_point(test_read_geometry("a.ply", 1), "/a", 0, -2, 1.5, 200);
}

static void ply_counts_that_lie_are_located(void **state)
{
    (void)state;
    const char *body = "0 0 0\n1 0 0\n0 1 0\n";
    const char *start = plush_format(test_arena(), "ply\nformat ascii 1.0\n" PLY_POINTS PLY_FACE "%s", body);
    assert_contains(refusal("a.ply", start), "a.ply:13: the file is cut short");
    assert_contains(refusal("a.ply", plush_format(test_arena(), "%s3 0 1 5", start)), "face 0 uses vertex 5");
    assert_contains(refusal("a.ply", plush_format(test_arena(), "%s3 0 1 2\n3 0 1 2", start)), "more than the header");
    assert_contains(refusal("a.ply", "ply\nformat binary_little_endian 1.0\nelement vertex 2000000000\n"
                                     "property float x\nend_header\nabcd"),
                    "at byte 94");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(obj_keeps_point_order_across_groups),
        TEST(obj_objects_lines_and_loose_points_are_parts),
        TEST(obj_groups_and_materials_end_with_their_part),
        TEST(obj_faults_are_located),
        TEST(ply_text_has_colours_and_other_columns),
        TEST(ply_may_be_big_endian),
        TEST(ply_counts_that_lie_are_located),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
