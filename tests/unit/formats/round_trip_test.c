// What is written reads back, and a file that is cut short or damaged never does harm.
#include "tests/support/formats.h"
#include "tests/support/support.h"

#include "base/decimal.h"
#include "base/files.h"
#include "base/random.h"
#include "base/vec.h"

#include <stdlib.h>

// A strip of quads, with an attribute of most kinds.
static PlushPart strip(const char *name, size_t quads, float height)
{
    PlushArena *arena = test_arena();
    PlushPart part = {name, PLUSH_MESH};
    Vec3 *points = plush_part_new_points(arena, &part, 2 * quads + 2);
    int32_t *starts = plush_part_new_starts(arena, &part, quads),
            *corners = plush_part_new_corners(arena, &part, 4 * quads);
    Vec2 *st = plush_part_new_attribute(arena, &part, "st", PLUSH_ON_CORNER, PLUSH_TYPE_VEC2);
    uint8_t *odd = plush_part_new_attribute(arena, &part, "odd", PLUSH_ON_FACE, PLUSH_TYPE_BOOL);
    for (size_t i = 0; i < part.point_count; i++)
        points[i] = (Vec3){(float)(i >> 1) / 3000, height, (float)(i & 1)};
    for (size_t i = 0; i < part.corner_count; i++) {
        corners[i] = (int32_t)(i / 4 * 2) + (int32_t[]){0, 1, 3, 2}[i % 4];
        st[i] = (Vec2){(float)i / 7, 1};
        starts[i / 4 + 1] = (int32_t)i + 1;
        odd[i / 4] = i / 4 % 2;
    }
    return part;
}

static void assert_same_mesh(const PlushPart *a, const PlushPart *b)
{
    assert_int_equal(a->point_count, b->point_count);
    assert_int_equal(a->corner_count, b->corner_count);
    assert_memory_equal(a->points, b->points, a->point_count * sizeof *a->points);
    assert_memory_equal(a->starts, b->starts, (a->face_count + 1) * sizeof *a->starts);
    assert_memory_equal(a->corners, b->corners, a->corner_count * sizeof *a->corners);
    assert_memory_equal(plush_part_find(a, "st")->items, plush_part_find(b, "st")->items,
                        a->corner_count * sizeof(Vec2));
}

static const char *const FILES[] = {"strip.usda", "strip.usdc", "strip.obj", "strip.ply"};

static void every_format_keeps_a_mesh_bit_for_bit(void **state)
{
    (void)state;
    PlushPart part = strip("/strip", 50000, 0.1F); // As text, it outgrows the spool's memory.
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        test_write_frames((WriteOptions){FILES[i]}, &(PlushValue){1, &part}, 1);
        const PlushValue *back = test_read_geometry(FILES[i], 1);
        assert_string_equal(back->parts->name, "/strip");
        assert_same_mesh(back->parts, &part);
        assert_non_null(plush_part_find(back->parts, "odd"));
    }
}

static void every_format_keeps_a_far_part_exact(void **state)
{
    (void)state;
    PlushPart part = strip("/strip", 2, 0.001F);
    part.origin = (Vec3d){0, 6400000, 0};
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        test_write_frames((WriteOptions){FILES[i]}, &(PlushValue){1, &part}, 1);
        assert_point(test_read_geometry(FILES[i], 1), "/strip", 1, 0, 6400000.001, 1);
    }
}

static void topology_changes_and_parts_come_and_go(void **state)
{
    (void)state;
    PlushPart parts[] = {strip("/a", 1, 0), strip("/a", 3, 1), strip("/b", 2, 2), strip("/a", 2, 3)};
    plush_part_new_attribute(test_arena(), &parts[1], "wet", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    const PlushValue frames[] = {{1, parts}, {2, parts + 1}, {1, parts + 3}};
    for (size_t file = 0; file < 2; file++) {
        test_write_frames((WriteOptions){FILES[file]}, frames, COUNT_OF(frames));
        for (size_t i = 0; i < COUNT_OF(frames); i++) {
            const PlushValue *back = test_read_with((ReadOptions){FILES[file], .visible_only = true}, (double)i + 1);
            assert_int_equal(back->part_count, frames[i].part_count);
            assert_same_mesh(back->parts, frames[i].parts);
            assert_int_equal(plush_part_find(back->parts, "wet") != NULL, i == 1);
        }
    }
}

static void names_and_text_stay_text(void **state)
{
    (void)state;
    const char *nasty = "\"}\n@a@ \\ \x01 é";
    PlushPart parts[] = {strip("1 st/\"a\"\nv 9 9 9", 1, 0), strip("same", 1, 1), strip("/same", 1, 2)};
    plush_part_set_text(test_arena(), parts, "my note", PLUSH_ON_PART, &nasty);
    for (size_t i = 0; i < 2; i++) {
        test_write_frames((WriteOptions){FILES[i]}, &(PlushValue){3, parts}, 1);
        const PlushValue *back = test_read_geometry(FILES[i], 1);
        assert_string_equal(back->parts->name, "/_1_st/_a__v_9_9_9");
        assert_string_equal(plush_part_text(back->parts, "my_note"), nasty);
        assert_point(back, "/same_2", 0, 0, 2, 0);
    }
    test_write_frames((WriteOptions){"a.obj"}, &(PlushValue){1, parts}, 1);
    assert_int_equal(test_read_geometry("a.obj", 1)->parts->point_count, 4);
}

static void usd_keeps_ids_and_attributes_whose_names_are_alike(void **state)
{
    (void)state;
    PlushPart part = {"/specks", PLUSH_POINTS};
    *plush_part_new_points(test_arena(), &part, 1) = (Vec3){0};
    *(int32_t *)plush_part_new_attribute(test_arena(), &part, "id", PLUSH_ON_POINT, PLUSH_TYPE_INT) = 7;
    static const char *const names[][2] = {{"x y", "x_y_2"}, {"x-y", "x_y_3"}, {"x_y", "x_y"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        *(int32_t *)plush_part_new_attribute(test_arena(), &part, names[i][0], PLUSH_ON_POINT, PLUSH_TYPE_INT) = (int)i;
    for (const char *const *file = PLUSH_NAMES("specks.usda", "specks.usdc"); *file; file++) {
        test_write_frames((WriteOptions){*file}, &(PlushValue){1, &part}, 1);
        const PlushPart *back = test_read_geometry(*file, 1)->parts;
        const int32_t *id = plush_part_items(back, "id", PLUSH_ON_POINT, PLUSH_TYPE_INT);
        assert_true(id && *id == 7);
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            const int32_t *number = plush_part_items(back, names[i][1], PLUSH_ON_POINT, PLUSH_TYPE_INT);
            assert_true(number && *number == (int)i);
        }
    }
    test_write("wide.usda", "#usda 1.0\ndef Points 'p' {point3f[] points = [(0, 0, 0)]\nint64[] ids = [5000000000]}");
    const double *wide =
        plush_part_items(test_read_geometry("wide.usda", 1)->parts, "id", PLUSH_ON_POINT, PLUSH_TYPE_DOUBLE);
    assert_true(wide && *wide == 5e9);
}

static void a_layer_over_new_topology_hides_what_no_longer_fits(void **state)
{
    (void)state;
    const char *shot =
        test_write("shot.usda", "#usda 1.0\ndef Mesh 'm' {int[] faceVertexCounts = [3]\n"
                                "int[] faceVertexIndices = [0, 1, 2]\nuniform token orientation = 'leftHanded'\n"
                                "point3f[] points = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]\n"
                                "vector3f[] velocities = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]\n"
                                "float2[] primvars:st = [(1, 1)] (interpolation = 'faceVarying')\n"
                                "int[] primvars:st:indices = [0, 0, 0]\nfloat primvars:age = 3\n"
                                "float[] primvars:mask = [1] (interpolation = 'uniform')\n"
                                "def GeomSubset 'odd' {int[] indices = [0]}}");
    PlushPart part = strip("/m", 2, 0);
    test_write_frames((WriteOptions){"over.usda", shot}, &(PlushValue){1, &part}, 1);
    const PlushPart *back = test_read_geometry("over.usda", 1)->parts;
    assert_memory_equal(back->corners, part.corners, part.corner_count * sizeof *part.corners);
    assert_memory_equal(plush_part_find(back, "st")->items, plush_part_find(&part, "st")->items, 8 * sizeof(Vec2));
    assert_memory_equal(plush_part_find(back, "odd")->items, "\0\1", 2);
    assert_non_null(plush_part_find(back, "age"));
    assert_null(plush_part_find(back, "mask"));
    assert_null(plush_part_find(back, "v"));
}

static void floats_print_short_and_read_back(void **state)
{
    (void)state;
    Text text = {test_arena()};
    for (uint64_t i = 0; i < 200000; i++) {
        union {
            uint32_t bits;
            float number;
        } any = {(uint32_t)random_bits(5, i)};
        double back;
        text.size = 0;
        any.number = isfinite(any.number) && i % 8 == 0 ? any.number : (float)(int32_t)any.bits / 3e7F;
        decimal_add_float(&text, any.number);
        const char *at = text_string(&text);
        assert_true(decimal_scan(&at, &back) && !*at && (float)back == any.number);
        assert_true(back == strtod(text_string(&text), NULL));
    }
    text.size = 0;
    decimal_add_float(&text, -0.1F);
    assert_string_equal(text_string(&text), "-0.1");
}

// Whether it can be read. If not, the error must name the file.
static bool survives(const char *name, const char *bytes, size_t size)
{
    PlushError error;
    PlushArena *arena = plush_arena_create(test_arena());
    FormatIo io = {arena, files_create(arena, NULL), .error = &error};
    Source source;
    bool read = format_open(&io, &(ReadOptions){test_write_bytes(name, bytes, size)}, &source) &&
                format_read(&io, &source, 1, &(PlushValue){0});
    plush_arena_destroy(arena);
    if (!read)
        assert_contains(error.message, name);
    return read;
}

static void damage_gives_an_error_that_names_the_file(void **state)
{
    (void)state;
    PlushPart part = strip("/strip", 2, 0);
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        size_t size;
        test_write_frames((WriteOptions){FILES[i]}, &(PlushValue){1, &part}, 1);
        const char *whole = test_read(FILES[i], &size);
        char *damaged = PLUSH_COPY(test_arena(), char, whole, size);
        for (size_t at = 0; at < size; at += 1 + i % 2) {
            bool is_binary = i % 2, cut_was_read = survives(FILES[i], whole, at);
            assert_false(is_binary && cut_was_read);
            damaged[at] = (char)random_bits(i, at);
            survives(FILES[i], damaged, size);
            damaged[at] = whole[at];
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_format_keeps_a_mesh_bit_for_bit),
        TEST(every_format_keeps_a_far_part_exact),
        TEST(topology_changes_and_parts_come_and_go),
        TEST(names_and_text_stay_text),
        TEST(usd_keeps_ids_and_attributes_whose_names_are_alike),
        TEST(a_layer_over_new_topology_hides_what_no_longer_fits),
        TEST(floats_print_short_and_read_back),
        TEST(damage_gives_an_error_that_names_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
