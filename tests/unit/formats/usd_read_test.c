// Reading USD, against values worked out by hand. tests/referee compares far more with OpenUSD.
#include "tests/support/formats.h"
#include "tests/support/support.h"

#include "base/text.h"
#include "base/vec.h"

#define TRIANGLE                                                                                                       \
    "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\n"                                              \
    "point3f[] points = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]\n"

static void put(const char *name, const char *metadata, const char *prims)
{
    test_write(name, plush_format(test_arena(), "#usda 1.0\n(metersPerUnit = 1; %s)\n%s", metadata, prims));
}

static const PlushValue *read_prims(const char *prims, double frame)
{
    put("a.usda", "", prims);
    return test_read_geometry("a.usda", frame);
}

static const char *refusal(const char *metadata, const char *prims)
{
    put("a.usda", metadata, prims);
    return test_read_error((ReadOptions){"a.usda"}, 1);
}

static void units_axes_and_winding_become_ours(void **state)
{
    (void)state;
    put("a.usda", "metersPerUnit = 0.01; upAxis = 'Z'",
        "def Mesh 'm' {" TRIANGLE "uniform token orientation = 'leftHanded'\n"
        "texCoord2f[] primvars:uv = [(0, 0), (7, 7)] (interpolation = 'faceVarying')\n"
        "int[] primvars:uv:indices = [0, 1, 0]}");
    const PlushValue *value = test_read_geometry("a.usda", 1);
    assert_point(value, "/m", 1, 0, 0, -0.01);
    assert_point(value, "/m", 2, 0, 0.01, 0);
    assert_memory_equal(value->parts->corners, ((int32_t[]){0, 2, 1}), 3 * sizeof(int32_t));
    const Vec2 *st = plush_part_items(value->parts, "st", PLUSH_ON_CORNER, PLUSH_TYPE_VEC2);
    assert_true(st && st[1].x == 0 && st[2].x == 7);
}

static void a_set_far_from_the_origin_keeps_its_precision(void **state)
{
    (void)state;
    const PlushValue *value = read_prims("def Mesh 'm' {" TRIANGLE "double3 xformOp:translate = (5000000.001, 0, 0)\n"
                                         "uniform token[] xformOpOrder = ['xformOp:translate']}",
                                         1);
    assert_point(value, "/m", 0, 5000001.001, 0, 0);
}

static void samples_hold_at_the_ends_and_blend_between(void **state)
{
    (void)state;
    put("anim.usda", "timeCodesPerSecond = 48",
        "def Points 'p' {point3f[] points = [(9, 9, 9)]\n"
        "point3f[] points.timeSamples = {8: [(4, 0, 0)], 0: [(0, 0, 0)], 12: [(1, 1, 1), (2, 2, 2)]}}");
    put("a.usda", "timeCodesPerSecond = 24; subLayers = [@anim.usda@ (offset = 10)]", "");
    static const double expected[][2] = {{-5, 0}, {11, 1}, {13.5, 3.5}, {15, 4}, {99, 1}};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_near(test_point_in(test_read_geometry("a.usda", expected[i][0]), "/p", 0).x, expected[i][1], 1e-6);
    assert_point(test_read_geometry("a.usda", FORMAT_REST), "/p", 0, 9, 9, 9);
}

static void a_joint_turns_its_points_but_not_at_rest(void **state)
{
    (void)state;
    const char *prims =
        "def SkelRoot 'r' {rel skel:skeleton = <s>\n"
        "def Skeleton 's' {uniform token[] joints = ['a']\nrel skel:animationSource = <../turn>\n"
        "uniform matrix4d[] bindTransforms = [((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))]}\n"
        "def SkelAnimation 'turn' {uniform token[] joints = ['a']\nfloat3[] translations = [(0, 0, 5)]\n"
        "half3[] scales = [(1, 1, 1)]\nquatf[] rotations.timeSamples = {0: [(1, 0, 0, 0)], 2: [(0, 0, 0, 1)]}}\n"
        "def Mesh 'm' {" TRIANGLE "int[] primvars:skel:jointIndices = [0]\nfloat[] primvars:skel:jointWeights = [1]}}";
    assert_point(read_prims(prims, 1), "/r/m", 0, 0, 1, 5);
    assert_point(read_prims(prims, FORMAT_REST), "/r/m", 0, 1, 0, 0);
}

static void the_graph_chooses_variants(void **state)
{
    (void)state;
    put("a.usda", "",
        "class 'c' (variantSets = 'lod'; variants = {string lod = 'low'}) {variantSet 'lod' = {\n"
        "'low' {point3f[] points = [(1, 0, 0)]}\n'high' {point3f[] points = [(2, 0, 0)]}}}\n"
        "def Points 'p' (inherits = </c>) {}\ndef Points 'q' (inherits = </c>) {}");
    PlushData variants = PLUSH_DATA_EMPTY_RECORD, wrong = PLUSH_DATA_EMPTY_RECORD;
    plush_data_put(test_arena(), &variants, "/q{lod}", PLUSH_DATA_OF_TEXT("high"));
    const PlushValue *value = test_read_with((ReadOptions){"a.usda", .variants = &variants}, 1);
    assert_point(value, "/p", 0, 1, 0, 0);
    assert_point(value, "/q", 0, 2, 0, 0);
    plush_data_put(test_arena(), &wrong, "lod", PLUSH_DATA_OF_TEXT("hihg"));
    assert_contains(test_read_error((ReadOptions){"a.usda", .variants = &wrong}, 1), "has no 'hihg': it has low, high");
}

static void purposes_and_visibility_filter_on_request(void **state)
{
    (void)state;
    assert_int_equal(read_prims("def Xform 'g' {uniform token purpose = 'guide'\ndef Cube 'c' {}}\n"
                                "def Cube 'blinks' {token visibility.timeSamples = {1: 'invisible', 2: 'inherited'}}",
                                1)
                         ->part_count,
                     2);
    ReadOptions options = {"a.usda", .purposes = "default render", .visible_only = true};
    assert_int_equal(test_read_with(options, 1)->part_count, 0);
    assert_string_equal(test_read_with(options, 2)->parts->name, "/blinks");
}

static double volume_of(const PlushPart *part)
{
    double volume = 0;
    for (size_t face = 0; face < part->face_count; face++)
        for (int32_t first = part->starts[face], c = first + 2; c < part->starts[face + 1]; c++)
            volume += vec3_dot(part->points[part->corners[first]],
                               vec3_cross(part->points[part->corners[c - 1]], part->points[part->corners[c]]));
    return volume / 6;
}

static void solids_face_outwards_and_have_their_volumes(void **state)
{
    (void)state;
    const PlushValue *value = read_prims("def Cube 'a' {} def Sphere 'b' {} def Cylinder 'c' {token axis = 'X'}\n"
                                         "def Cone 'd' {token axis = 'Y'} def Capsule 'e' {}",
                                         1);
    const double volumes[] = {8, 4 * PI / 3, 2 * PI, 2 * PI / 3, PI / 4 + PI / 6};
    for (size_t i = 0; i < COUNT_OF(volumes); i++)
        assert_near(volume_of(&value->parts[i]) / volumes[i], 1, 0.02);
}

static void instancers_nest_and_hide(void **state)
{
    (void)state;
    const PlushValue *value = read_prims(
        "def PointInstancer 'a' (inactiveIds = [0]) {rel prototypes = <b>\nint[] protoIndices = [0, 0]\n"
        "point3f[] positions = [(0, 0, 0), (10, 0, 0)]\nfloat3[] scales = [(1, 1, 1), (2, 2, 2)]\n"
        "def PointInstancer 'b' {rel prototypes = <m>\nint[] protoIndices = [0, 0, 0]\nint64[] invisibleIds = [1]\n"
        "point3f[] positions = [(0, 0, 0), (0, 1, 0), (0, 2, 0)]\ndef Mesh 'm' {" TRIANGLE "}}}",
        1);
    assert_int_equal(value->parts->face_count, 2);
    assert_point(value, "/a/instances/b/instances/m", 3, 12, 4, 0);
}

static void instances_have_their_instancers_primvars(void **state)
{
    (void)state;
    const PlushPart *part =
        read_prims("def PointInstancer 'a' {rel prototypes = <b>\nint[] protoIndices = [0, 0]\n"
                   "point3f[] positions = [(0, 0, 0), (10, 0, 0)]\n"
                   "float[] primvars:age = [7, 8] (interpolation = 'vertex')\nfloat primvars:size = 9\n"
                   "def PointInstancer 'b' {rel prototypes = <m>\nint[] protoIndices = [0, 0, 0]\n"
                   "int64[] invisibleIds = [1]\npoint3f[] positions = [(0, 0, 0), (0, 1, 0), (0, 2, 0)]\n"
                   "float[] primvars:size = [1, 2, 3] (interpolation = 'varying')\n"
                   "float[] primvars:own = [1, 2, 3] (interpolation = 'vertex')\n"
                   "def Mesh 'm' {" TRIANGLE "float primvars:own = 5}}}",
                   1)
            ->parts;
    const float *ages = plush_part_items(part, "age", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    const float *sizes = plush_part_items(part, "size", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    assert_memory_equal(ages, ((float[]){7, 7, 7, 7, 7, 7, 8, 8, 8, 8, 8, 8}), 12 * sizeof(float));
    assert_memory_equal(sizes, ((float[]){1, 1, 1, 3, 3, 3, 1, 1, 1, 3, 3, 3}), 12 * sizeof(float));
    assert_near(*(const float *)plush_part_items(part, "own", PLUSH_ON_PART, PLUSH_TYPE_FLOAT), 5, 0);
}

static void an_orient_turns_by_its_real_part(void **state)
{
    (void)state;
    const PlushValue *value = read_prims("def Mesh 'm' {" TRIANGLE "quatd xformOp:orient = (0.5, 0, 0, 0.86)\n"
                                         "uniform token[] xformOpOrder = ['xformOp:orient']}",
                                         1);
    assert_point(value, "/m", 0, -0.5, sqrt(0.75), 0);
}

static void prototypes_are_skinned_and_have_purposes(void **state)
{
    (void)state;
    put("a.usda", "",
        "def PointInstancer 'a' {rel prototypes = <r>\nint[] protoIndices = [0]\npoint3f[] positions = [(10, 0, 0)]\n"
        "def SkelRoot 'r' {rel skel:skeleton = <s>\ndef Cube 'stand_in' {uniform token purpose = 'proxy'}\n"
        "def Skeleton 's' {uniform token[] joints = ['a']\n"
        "uniform matrix4d[] bindTransforms = [((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))]\n"
        "uniform matrix4d[] restTransforms = [((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 3, 0, 1))]}\n"
        "def Mesh 'm' {" TRIANGLE "int[] primvars:skel:jointIndices = [0]\n"
        "float[] primvars:skel:jointWeights = [1]}}}");
    const PlushValue *value = test_read_with((ReadOptions){"a.usda", .purposes = "default"}, 1);
    assert_int_equal(value->part_count, 1);
    assert_point(value, "/a/instances/r/m", 0, 11, 3, 0);
}

static void cubic_curves_keep_their_basis_and_spread_their_widths(void **state)
{
    (void)state;
    const PlushPart *part = read_prims("def BasisCurves 'c' {int[] curveVertexCounts = [4]\n"
                                       "point3f[] points = [(0, 0, 0), (0, 1, 0), (0, 2, 0), (0, 3, 0)]\n"
                                       "float[] widths = [3, 0] (interpolation = 'varying')}",
                                       1)
                                ->parts;
    assert_string_equal(plush_part_text(part, "basis"), "bezier");
    const float *widths = plush_part_items(part, "width", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    for (size_t i = 0; i < 4; i++)
        assert_near(widths[i], 3 - (double)i, 1e-6);
}

static void a_subset_of_a_solid_flags_only_its_faces(void **state)
{
    (void)state;
    const PlushPart *part = read_prims("def Cube 'c' {def GeomSubset 's' {int[] indices = [1, 99]}}", 1)->parts;
    assert_memory_equal(plush_part_items(part, "s", PLUSH_ON_FACE, PLUSH_TYPE_BOOL), ((uint8_t[]){0, 1, 0, 0, 0, 0}),
                        6);
}

static void subsets_follow_the_faces_that_are_kept(void **state)
{
    (void)state;
    const PlushPart *part =
        read_prims("def Mesh 'm' {" TRIANGLE "int[] faceVertexCounts = [2, 3, 3]\n"
                   "int[] faceVertexIndices = [0, 1, 0, 1, 2, 2, 1, 0]\ndef GeomSubset 'back' {int[] indices = [2]}}",
                   1)
            ->parts;
    assert_int_equal(part->face_count, 2);
    assert_memory_equal(plush_part_items(part, "back", PLUSH_ON_FACE, PLUSH_TYPE_BOOL), "\0\1", 2);
}

static void only_what_is_asked_for_is_decoded(void **state)
{
    (void)state;
    put("a.usda", "",
        "def Points 'p' {point3f[] points.timeSamples = {1: [(1, 0, 0)], 2: [(2, 0, 0)],\n"
        "3: [(oops)]}}\ndef Points 'bad' {point3f[] points = [(1, 2)]}");
    assert_point(test_read_with((ReadOptions){"a.usda", "/p"}, 2), "/p", 0, 2, 0, 0);
    assert_contains(test_read_error((ReadOptions){"a.usda", "/p"}, 3), "a.usda:4:6: expected a number");
    assert_contains(test_read_error((ReadOptions){"a.usda", "/bad"}, 1), "a.usda:5:39: expected 3 numbers");
}

static void what_we_lack_is_refused_by_name(void **state)
{
    (void)state;
    assert_contains(refusal("", "def NurbsPatch 'n' {}"), "/n is a NurbsPatch");
    assert_contains(refusal("relocates = {</a/b>: </a/c>}", ""), "relocates");
    assert_contains(refusal("", "def 'a' (references = @a.abc@) {}"), "Alembic");
    assert_contains(refusal("subLayers = [@`\"${SHOT}.usda\"`@]", ""), "variable expression");
    assert_contains(refusal("", "def Cube 'c' {double size.spline = {1: 2}}"), "spline");
    test_write_bytes("old.usdc", (char[88]){"PXR-USDC\0\3\0"}, 88);
    assert_contains(test_read_error((ReadOptions){"old.usdc"}, 1), "version 0.3.0");
}

static void faults_are_named(void **state)
{
    (void)state;
    assert_contains(refusal("subLayers = [@a.usda@]", ""), "sublayers itself");
    assert_contains(refusal("subLayers = [@gone.usda@]", ""), "gone.usda");
    assert_contains(refusal("", "def 'a' (references = </b>) {} def 'b' (references = </a>) {}"), "cycle");
    assert_contains(refusal("", "def Mesh 'm' {" TRIANGLE "int[] faceVertexIndices = [0, 1, 3]}"),
                    "has 3, but it has 3 points");
    assert_contains(refusal("", "def Mesh 'm' {" TRIANGLE "int[] faceVertexCounts = [4]}"), "add up to 4");
    assert_contains(refusal("", "def Points 'p' {point3f[] points = [(0, 0, 0), (nan, 0, 0)]}"),
                    "/p: point 1 is not finite");
    assert_contains(refusal("", "def Mesh 'm' {int[] a = [1,"), "cut short");
}

static void a_broken_reference_matters_only_where_it_is_read(void **state)
{
    (void)state;
    assert_contains(refusal("", "def 'set' (payload = @gone.usd@) {} def Cube 'c' {}"), "allow_missing");
    assert_contains(test_read_error((ReadOptions){"a.usda", "/c /set/tree"}, 1), "gone.usd");
    assert_int_equal(test_read_with((ReadOptions){"a.usda", "/c"}, 1)->part_count, 1);
    assert_int_equal(test_read_with((ReadOptions){"a.usda", .allow_missing = true}, 1)->part_count, 1);
}

static void arcs_that_multiply_are_refused(void **state)
{
    (void)state;
    Text prims = {test_arena()};
    for (int i = 0; i < 40; i++)
        text_print(&prims, "def 'p%d' (references = </p%d>; payload = </p%d>) {}\n", i, i + 1, i + 1);
    assert_contains(refusal("", text_string(&prims)), "multiply");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(units_axes_and_winding_become_ours),
        TEST(a_set_far_from_the_origin_keeps_its_precision),
        TEST(samples_hold_at_the_ends_and_blend_between),
        TEST(a_joint_turns_its_points_but_not_at_rest),
        TEST(the_graph_chooses_variants),
        TEST(purposes_and_visibility_filter_on_request),
        TEST(solids_face_outwards_and_have_their_volumes),
        TEST(instancers_nest_and_hide),
        TEST(instances_have_their_instancers_primvars),
        TEST(an_orient_turns_by_its_real_part),
        TEST(prototypes_are_skinned_and_have_purposes),
        TEST(cubic_curves_keep_their_basis_and_spread_their_widths),
        TEST(a_subset_of_a_solid_flags_only_its_faces),
        TEST(subsets_follow_the_faces_that_are_kept),
        TEST(only_what_is_asked_for_is_decoded),
        TEST(what_we_lack_is_refused_by_name),
        TEST(faults_are_named),
        TEST(a_broken_reference_matters_only_where_it_is_read),
        TEST(arcs_that_multiply_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
