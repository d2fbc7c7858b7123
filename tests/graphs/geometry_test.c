// The general geometry and volume nodes, against counts and closed forms.
#include "base/list.h"
#include "formats/image/image_file.h"
#include "geo/attribute.h"
#include "tests/support/shapes.h"
#include "tests/support/support.h"

#include <float.h>

static const char SHAPES[] =
    "nodes:\n"
    "  sheet: {type: grid, size: [1, 1], rows: 11, columns: 11, st: true, name: /sheet}\n"
    "  ball: {type: sphere, radius: 0.5, rows: 25, columns: 48, name: /ball}\n"
    "  cube: {type: box, name: /cube}\n"
    "  rope: {type: line, points: 5, name: /rope}\n"
    "  both: {type: merge, in: [sheet, cube]}\n"
    "  left: {type: group, in: sheet, name: left, shape: box, center: [-0.5, 0, 0], size: [1.01, 1, 2]}\n"
    "  ramp: {type: wrangle, in: sheet, code: 'x = P.x; tag = P.x > 0.01 and \"east\" or \"west\"'}\n";

// The node `x`, which may follow others.
static const PlushValue *cooked(const char *nodes)
{
    return test_cook(plush_format(test_arena(), "%s  %s\n", SHAPES, nodes), "x", 1);
}

static const PlushPart *part(const char *nodes)
{
    const PlushValue *value = cooked(nodes);
    assert_int_equal(value->part_count, 1);
    return value->parts;
}

static const char *refusal(const char *nodes)
{
    return test_cook_error(plush_format(test_arena(), "%s  %s\n", SHAPES, nodes), "x", 1);
}

static double number(const PlushPart *from, const char *name, size_t item, size_t component)
{
    assert_non_null(plush_part_find(from, name));
    return attribute_number(plush_part_find(from, name), item, component);
}

static double total(const PlushPart *from, const char *name)
{
    double sum = number(from, name, 0, 0);
    for (size_t i = 1; i < plush_part_find(from, name)->count; i++)
        sum += number(from, name, i, 0);
    return sum;
}

static double volume(const PlushPart *from)
{
    TriMesh mesh = trimesh_of_part(test_arena(), from);
    return trimesh_volume(&mesh);
}

static double members(const char *settings)
{
    return total(part(plush_format(test_arena(), "x: {type: group, %s}", settings)), "group");
}

static void groups_keep_what_passes_every_test(void **state)
{
    (void)state;
    assert_near(members("in: sheet, numbers: '0-9 15 500'"), 11, 0);
    assert_near(members("in: sheet, shape: sphere, radius: 0.105"), 5, 0);
    assert_near(members("in: sheet, shape: sphere, radius: 0.01, grow: 2"), 13, 0);
    assert_near(members("in: sheet, over: face, numbers: '55', grow: 1"), 9, 0);
    assert_near(members("in: left, group: left, grow: -1"), 55, 0);
    assert_near(members("in: left, group: left, invert: true, border: true"), 19, 0);
    assert_near(members("in: ramp, attribute: x, min: 0.25"), 33, 0);
    assert_near(members("in: ramp, attribute: tag, match: 'e*'"), 55, 0);
    assert_near(members("in: sheet, near: rope, distance: 0.15"), 9, 0);
    assert_near(members("in: sheet, shape: sphere, radius: 0, falloff: 0.12"), 1 + 4 * (1 - smoothstepf(0, 12, 10)),
                1e-4);
    assert_near(total(part("x: {type: group, in: left, name: left, border: true, operation: subtract}"), "left"), 45,
                0);
    assert_contains(refusal("x: {type: group, in: sheet, numbers: 1-x}"), "not '1-x'");
    assert_contains(refusal("x: {type: group, in: left, group: lefr}"), "left");
    assert_contains(refusal("x: {type: group, in: sheet, name: a b}"), "cannot name an attribute");
}

static void split_and_delete_cut_by_part_face_and_point(void **state)
{
    (void)state;
    assert_string_equal(part("x: {type: split, in: both, parts: cube}")->name, "/cube");
    assert_string_equal(part("x: {type: delete, in: both, parts: cube}")->name, "/sheet");
    assert_string_equal(part("x: {type: delete, in: both, parts: cube, invert: true}")->name, "/cube");
    const PlushValue *halves = cooked("s: {type: split, in: left, group: left}\n  x: {type: merge, in: [s, s.other]}");
    assert_int_equal(halves->parts[0].face_count, 50);
    assert_int_equal(halves->parts[1].face_count, 50);
    assert_int_equal(part("x: {type: delete, in: left, group: left, over: point}")->face_count, 40);
    assert_int_equal(cooked("x: {type: delete, in: both}")->part_count, 0);
    assert_contains(refusal("x: {type: split, in: both, parts: cub}"), "cube");
}

static void outside_a_group_an_attribute_keeps_what_it_had_in_any_form(void **state)
{
    (void)state;
    const PlushPart *made = part("a: {type: attribute_create, in: left, name: Cd, value: [0, 0.5, 0], over: part}\n"
                                 "  x: {type: attribute_create, in: a, name: Cd, value: [1, 1, 1], group: left}");
    assert_near(number(made, "Cd", 0, 1), 1, 0);
    assert_near(number(made, "Cd", 10, 1), 0.5, 0);
    made = part("a: {type: group, in: left, name: pin}\n"
                "  x: {type: attribute_create, in: a, name: pin, value: 0.5, group: left}");
    assert_near(total(made, "pin"), 66 * 0.5 + 55, 0);
    made = part("a: {type: attribute_create, in: left, name: kind, value: wool, over: part}\n"
                "  x: {type: attribute_create, in: a, name: kind, value: silk, group: left}");
    assert_string_equal(plush_attribute_text(plush_part_find(made, "kind"), 0), "silk");
    assert_string_equal(plush_attribute_text(plush_part_find(made, "kind"), 10), "wool");
}

static void joined_parts_keep_their_own_colours(void **state)
{
    (void)state;
    const char *form = "a: {type: attribute_create, in: cube, name: Cd, value: [1, 0, 0], over: part}\n"
                       "  b: {type: attribute_create, in: sheet, name: Cd, value: [%g, 0, 0], over: %s}\n"
                       "  x: {type: merge, in: [a, b], join: true}";
    assert_near(total(part(plush_format(test_arena(), form, 0.5, "part")), "Cd"), 8 + 121 * 0.5, 0);
    assert_near(total(part(plush_format(test_arena(), form, 0.5, "face")), "Cd"), 6 + 100 * 0.5, 0);
    assert_int_equal(plush_part_find(part(plush_format(test_arena(), form, 1.0, "part")), "Cd")->domain, PLUSH_ON_PART);
    const PlushPart *made = part("a: {type: attribute_create, in: cube, name: material, value: wool, over: part}\n"
                                 "  b: {type: attribute_create, in: sheet, name: material, value: silk, over: part}\n"
                                 "  x: {type: merge, in: [a, b], join: true}");
    assert_int_equal(plush_part_find(made, "material")->domain, PLUSH_ON_FACE);
    assert_string_equal(plush_attribute_text(plush_part_find(made, "material"), 5), "wool");
    assert_string_equal(plush_attribute_text(plush_part_find(made, "material"), 6), "silk");
}

static void attributes_are_created_renamed_promoted_and_removed(void **state)
{
    (void)state;
    const PlushPart *made = part("a: {type: attribute_create, in: left, name: mass, value: 2}\n"
                                 "  x: {type: attribute_create, in: a, name: mass, value: 5, group: left}");
    assert_near(total(made, "mass"), 66 * 5 + 55 * 2, 0);
    made = part("x: {type: attribute_create, in: cube, name: id, value: 16777217, as: int, over: face}");
    assert_near(total(made, "id"), 6 * 16777217.0, 0);
    assert_string_equal(
        plush_part_text(part("x: {type: attribute_create, in: cube, name: kind, value: wool, over: part}"), "kind"),
        "wool");
    assert_near(number(part("x: {type: attribute_create, in: cube, name: Cd, value: [1, 0.5, 0]}"), "Cd", 7, 1), 0.5,
                0);
    assert_near(
        total(part("x: {type: attribute_create, in: cube, name: k, value: {keys: {0: 0, 2: 1}, interp: linear}}"), "k"),
        4, 1e-6);
    assert_contains(refusal("x: {type: attribute_create, in: cube, name: k, value: [1, 2], as: vec3}"),
                    "cannot be stored");
    assert_near(total(part("x: {type: attribute_promote, in: left, attributes: left, to: face, method: max}"), "left"),
                60, 0);
    assert_near(total(part("x: {type: attribute_promote, in: ramp, attributes: x, to: part, method: min}"), "x"), -0.5,
                0);
    made = part("x: {type: attribute_rename, in: left, name: left, to: pin}");
    assert_true(total(made, "pin") == 66 && !plush_part_find(made, "left"));
    made = part("x: {type: attribute_remove, in: ramp, attributes: ^st}");
    assert_true(made->attribute_count == 1 && plush_part_find(made, "st"));
}

static void transfer_interpolates_and_fades(void **state)
{
    (void)state;
    const PlushPart *got = part("x: {type: attribute_transfer, in: ball, from: ramp, attributes: x tag st}");
    // From half a metre, floats cannot tell which of two places this close together is the nearer.
    for (size_t i = 0; i < got->point_count; i++)
        assert_near(number(got, "x", i, 0), got->points[i].x, 0.5 * sqrtf(2 * FLT_EPSILON));
    assert_int_equal(plush_part_find(got, "st")->domain, PLUSH_ON_CORNER);
    got = part("one: {type: attribute_create, in: sheet, name: wet, value: 1}\n"
               "  x: {type: attribute_transfer, in: rope, from: one, attributes: wet, distance: 0.25, falloff: 0.5}");
    assert_near(number(got, "wet", 2, 0), 0.5, 1e-6);
    assert_near(total(got, "wet"), 2.5, 1e-6);
    got = part(
        "h: {type: wrangle, in: rope, code: h = P.y}\n  up: {type: transform, in: sheet, translate: [0, 0.375, 0]}\n"
        "  x: {type: attribute_transfer, in: sheet, rest: up, from: h, attributes: h, samples: 2}");
    assert_near(total(got, "h"), 121 * 0.375, 1e-3);
}

static void noise_stays_in_its_group_and_range(void **state)
{
    (void)state;
    const PlushPart *bumpy =
        part("x: {type: attribute_noise, in: left, group: left, kind: along_normal, amplitude: 0.05}");
    const PlushPart *flat = part("x: {type: merge, in: [sheet]}");
    float highest = 0;
    for (size_t i = 0; i < flat->point_count; i++) {
        assert_near(bumpy->points[i].x, flat->points[i].x, 0);
        assert_near(bumpy->points[i].y, 0, flat->points[i].x > 0.01F ? 0 : 0.05);
        highest = maxf(highest, bumpy->points[i].y);
    }
    assert_true(highest > 0.01F);
    assert_near(total(part("x: {type: attribute_noise, in: ball, name: wet, mean: 3, size: 0.05}"), "wet") / 1106, 3,
                0.01);
}

static void a_picture_is_read_from_its_bottom_left(void **state)
{
    (void)state;
    Vec4 pixels[] = {{1, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 1, 1}, {1, 1, 1, 1}};
    Text file = {test_arena()};
    PlushError error;
    assert_true(image_encode(test_arena(), &(Image){2, 2, pixels}, true, &file, &error));
    test_write_bytes("map.png", file.bytes, file.size);
    const PlushPart *painted =
        part("map: {type: read_image, file: map.png}\n"
             "  x: {type: attribute_from_image, in: sheet, image: map, over: corner, wrap: clamp}");
    for (size_t c = 0; c < painted->corner_count; c++) {
        float u = clampf(2 * (float)number(painted, "st", c, 0) - 0.5F, 0, 1);
        float v = clampf(2 * (float)number(painted, "st", c, 1) - 0.5F, 0, 1);
        assert_near(number(painted, "Cd", c, 0), (1 - u) * v + u * (1 - v), 1e-4);
        assert_near(number(painted, "Cd", c, 2), 1 - v, 1e-4);
    }
}

static void copies_are_placed_scaled_and_turned(void **state)
{
    (void)state;
    const PlushPart *copies = part("sites: {type: wrangle, in: rope, code: 'pscale = index + 1; Cd = vec(index)'}\n"
                                   "  x: {type: copy_to_points, in: cube, points: sites, scale: 0.1}");
    assert_near(volume(copies), 0.225, 1e-5);
    assert_near(total(copies, "Cd"), 80, 0);
    assert_near(total(copies, "copy"), 80, 0);
    copies = part("sites: {type: normals, in: ball}\n  spike: {type: line, to: [0, 0, 0.25]}\n"
                  "  x: {type: copy_to_points, in: spike, points: sites}");
    for (size_t i = 0; i < copies->point_count; i++)
        assert_near(vec3_length(copies->points[i]), i % 2 ? 0.75 : 0.5, 1e-3);
}

static void smoothing_can_keep_volume_and_borders(void **state)
{
    (void)state;
    double whole = volume(part("x: {type: merge, in: [ball]}"));
    assert_true(volume(part("x: {type: smooth, in: ball, iterations: 30}")) < 0.8 * whole);
    assert_near(volume(part("x: {type: smooth, in: ball, iterations: 30, keep_volume: true}")), whole, 0.02 * whole);
    const PlushPart *ironed = part("n: {type: wrangle, in: sheet, code: 'if index == 60 then P.y = 1 end'}\n"
                                   "  x: {type: smooth, in: n, iterations: 400}");
    assert_near(test_gap(&(PlushValue){1, ironed}, cooked("x: {type: merge, in: [sheet]}")), 0, 1e-4);
    const PlushPart *blurred = part("x: {type: smooth, in: left, name: left, iterations: 1}");
    assert_near(number(blurred, "left", 60, 0), 0.875, 1e-6);
}

static void subdivision_matches_its_published_rules(void **state)
{
    (void)state;
    const PlushPart *fine = part("x: {type: subdivide, in: cube}");
    assert_true(fine->point_count == 26 && fine->face_count == 24);
    assert_near(fabsf(fine->points[0].x), 5.0 / 18, 1e-6);
    assert_near(vec3_length(fine->points[8]), 0.375 * sqrt(2), 1e-6);
    assert_near(volume(part("x: {type: subdivide, in: cube, scheme: linear, levels: 2}")), 1, 1e-6);
    fine = part("x: {type: subdivide, in: ramp, levels: 2}");
    for (size_t i = 0; i < fine->point_count; i++)
        assert_near(number(fine, "x", i, 0), fine->points[i].x, 1e-6);
    fine = part("o: {type: sphere, rows: 3, columns: 4}\n  x: {type: subdivide, in: o, scheme: loop}");
    assert_true(fine->point_count == 18 && fine->face_count == 32 && volume(fine) > 0);
    assert_near(vec3_length(fine->points[0]), 33.0 / 64, 1e-6);
    assert_int_equal(part("x: {type: subdivide, in: rope, levels: 2}")->point_count, 17);
    assert_contains(refusal("x: {type: subdivide, in: ball, levels: 12}"), "the limit is");
    assert_contains(refusal("x: {type: subdivide, in: cube, scheme: loop}"), "triangles alone");
}

static void normals_keep_sharp_edges_on_corners(void **state)
{
    (void)state;
    const PlushPart *cube = part("x: {type: normals, in: cube}");
    for (size_t i = 0; i < 8; i++)
        assert_near(number(cube, "N", i, 0), cube->points[i].x * 2 / sqrt(3), 1e-6);
    cube = part("x: {type: normals, in: cube, over: corner}");
    const Vec3 *normals = plush_part_items(cube, "N", PLUSH_ON_CORNER, PLUSH_TYPE_NORMAL);
    for (size_t c = 0; c < 24; c++)
        assert_near(vec3_dot(normals[c], cube->points[cube->corners[c]]), 0.5, 1e-6);
}

static void fuse_closes_seams_and_drops_what_collapses(void **state)
{
    (void)state;
    const PlushPart *strip =
        part("row: {type: line, to: [2, 0, 0], points: 3}\n"
             "  tiles: {type: copy_to_points, in: sheet, points: row}\n  x: {type: fuse, in: tiles}");
    assert_true(strip->point_count == 31 * (size_t)11 && strip->face_count == 300);
    strip = part("x: {type: fuse, in: left, group: left, distance: 9}");
    assert_true(strip->point_count == 56 && strip->face_count == 50 && strip->corner_count == 190);
}

static void point_deform_follows_a_rigid_driver_exactly(void **state)
{
    (void)state;
    const char *const drivers[] = {"cube", "sheet", "cloud"};
    for (size_t i = 0; i < 3; i++) {
        const char *nodes =
            plush_format(test_arena(),
                         "cloud: {type: scatter, in: ball, count: 50}\n"
                         "  turned: {type: transform, in: %s, rotate: [170, 50, 10], translate: [100, 0, 0]}\n"
                         "  x: {type: point_deform, in: ball, driver: turned, rest: %s}",
                         drivers[i], drivers[i]);
        assert_near(test_gap(cooked(nodes),
                             cooked("x: {type: transform, in: ball, rotate: [170, 50, 10], translate: [100, 0, 0]}")),
                    0, 2e-4);
    }
    assert_contains(refusal("x: {type: point_deform, in: ball, driver: cube, rest: sheet}"),
                    "8 points in `driver`, but 121");
}

static void volumes_go_to_meshes_and_back(void **state)
{
    (void)state;
    assert_near(
        volume(part(
            "v: {type: volume_from_mesh, in: cube, voxel: 0.03}\n  x: {type: volume_to_mesh, in: v, level: 0.05}")),
        1 + 6 * 0.05 + 3 * PI * 0.0025 + 4 * PI / 3 * 0.000125, 0.01);
    assert_near(
        volume(part(
            "v: {type: volume_from_points, in: rope, radius: 0.2, voxel: 0.02}\n  x: {type: volume_to_mesh, in: v}")),
        PI * 0.04 * (1 + 0.8 / 3), 0.002);
    const PlushPart *got =
        part("v: {type: volume_from_mesh, in: sheet, shell: true, thickness: 0.2, voxel: 0.05, band: 0.5}\n"
             "  x: {type: volume_sample, in: rope, volume: v}");
    for (size_t i = 0; i < 5; i++)
        assert_near(number(got, "sample", i, 0), fmin(0.25 * (double)i - 0.1, 0.5), 1e-5);
    got = part("w: {type: wrangle, in: sheet, code: 'v = vec(3, 0, 0)'}\n"
               "  v: {type: volume_from_points, in: w, attribute: v, radius: 0.2, voxel: 0.05}\n"
               "  x: {type: volume_sample, in: rope, volume: v}");
    assert_near(total(got, "sample"), 3, 1e-5);
    assert_true(volume(part("v: {type: volume_from_points, in: left, attribute: left, radius: 0.2, voxel: 0.05}\n"
                            "  x: {type: volume_to_mesh, in: v, level: 0.5}")) > 0.1);
    assert_contains(
        refusal("v: {type: volume_from_mesh, in: cube, voxel: 0.1}\n  x: {type: volume_to_mesh, in: v, level: 1}"),
        "widen its `band`");
}

static void check_names_the_part_the_count_and_the_place(void **state)
{
    (void)state;
    assert_int_equal(
        part("x: {type: check, in: cube, closed: true, manifold: true, min_area: 0.9, like: cube}")->point_count, 8);
    assert_contains(refusal("x: {type: check, in: both, closed: true, message: Cap it}"),
                    "Cap it: /sheet has 40 open edges, the first at");
    assert_contains(refusal("x: {type: check, in: ramp, attribute: x, min: 0, max: 0.45}"), "66 points whose 'x'");
    assert_contains(refusal("x: {type: check, in: ramp, attributes: [st, pin]}"),
                    "no attribute 'pin'; it has st, tag, x");
    assert_contains(refusal("x: {type: check, in: cube, like: sheet}"), "121 in `like`");
    assert_contains(refusal("x: {type: check, in: cube, max_size: 0.5}"), "1 m across");
    assert_contains(refusal("x: {type: check, that: $(fps > 100)}"), "`that` is false");
    assert_int_equal(cooked("x: {type: check, in: both, min_parts: 3, severity: warning}")->part_count, 2);
}

// Every node here, with settings that make it work. Its input is `odd`.
static const char *const EVERY_NODE[] = {
    "group, near: odd, falloff: 0.1, border: true, grow: 1",
    "group, over: face, shape: box, grow: -1",
    "group, over: corner, grow: 1, border: true",
    "group, over: part, shape: sphere, grow: 1",
    "split, group: g",
    "delete, group: g, over: point",
    "attribute_create, name: a, value: b, over: corner",
    "attribute_remove, attributes: g",
    "attribute_rename, name: g, to: h",
    "attribute_promote, attributes: '**', to: part",
    "attribute_transfer, from: odd, attributes: '**', samples: 3",
    "attribute_noise, kind: curl",
    "copy_to_points, points: odd",
    "smooth, borders: slide, keep_volume: true",
    "subdivide, levels: 2",
    "normals, over: corner",
    "fuse, distance: 0.15",
    "point_deform, driver: odd, rigid_curves: true",
    "volume_from_points, voxel: 0.05",
    "dejitter",
    "delta_mush",
    "freeze, frame: 1, body: odd",
    "blend, other: odd",
    "soft_edit, radius: 1e4, push: 0.1, connected: true",
    "check, closed: true, min_area: 1, severity: warning",
};

static void empty_geometry_flows_through(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(EVERY_NODE); i++) {
        const char *nodes = "odd: {type: delete, in: cube}\n  x: {in: odd, type: %s}";
        assert_int_equal(cooked(plush_format(test_arena(), nodes, EVERY_NODE[i]))->part_count, 0);
    }
}

// The engine fails any node whose output has a NaN or broken topology.
static void awkward_geometry_comes_out_sound(void **state)
{
    (void)state;
    test_write(
        "odd.usda",
        "#usda 1.0\n(metersPerUnit = 1)\n"
        "def Mesh \"fins\" {\n point3f[] points = [(0,0,0), (1,0,0), (0,1,0), (0,0,1), (0,-1,0), (2,0,0), (1,1,1)]\n"
        " int[] faceVertexCounts = [3, 3, 3, 3, 3, 5]\n int[] faceVertexIndices = [0,1,2, 0,1,3, 0,1,4, 0,1,5, 0,1,2, "
        "2,2,3,0,3]\n}\n"
        "def Mesh \"bare\" {\n point3f[] points = [(0,0,0)]\n}\n"
        "def Points \"none\" {\n point3f[] points = []\n}\n"
        "def BasisCurves \"stubs\" {\n uniform token type = \"linear\"\n int[] curveVertexCounts = [2, 1, 3]\n"
        " point3f[] points = [(0,0,0), (0,0,0), (1,0,0), (0,1,0), (0,2,0), (0,1,0)]\n}\n"
        "def TetMesh \"tet\" {\n point3f[] points = [(0,0,0), (1,0,0), (0,1,0), (0,0,0.1)]\n int4[] tetVertexIndices = "
        "[(0,1,2,3)]\n}\n");
    const char *nodes =
        "file: {type: read, file: odd.usda}\n  speck: {type: transform, in: cube, scale: 0}\n"
        "  all: {type: merge, in: [file, speck, ramp]}\n  far: {type: transform, in: all, translate: [5000, 0, 0]}\n"
        "  odd: {type: group, in: far, name: g, numbers: 0-3}\n  x: {in: odd, type: %s}";
    for (size_t i = 0; i < COUNT_OF(EVERY_NODE); i++)
        assert_true(cooked(plush_format(test_arena(), nodes, EVERY_NODE[i]))->part_count > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(groups_keep_what_passes_every_test),
        TEST(split_and_delete_cut_by_part_face_and_point),
        TEST(attributes_are_created_renamed_promoted_and_removed),
        TEST(joined_parts_keep_their_own_colours),
        TEST(outside_a_group_an_attribute_keeps_what_it_had_in_any_form),
        TEST(transfer_interpolates_and_fades),
        TEST(noise_stays_in_its_group_and_range),
        TEST(a_picture_is_read_from_its_bottom_left),
        TEST(copies_are_placed_scaled_and_turned),
        TEST(smoothing_can_keep_volume_and_borders),
        TEST(subdivision_matches_its_published_rules),
        TEST(normals_keep_sharp_edges_on_corners),
        TEST(fuse_closes_seams_and_drops_what_collapses),
        TEST(point_deform_follows_a_rigid_driver_exactly),
        TEST(volumes_go_to_meshes_and_back),
        TEST(check_names_the_part_the_count_and_the_place),
        TEST(empty_geometry_flows_through),
        TEST(awkward_geometry_comes_out_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
