#include "tests/support/support.h"

#include "base/pool.h"
#include "base/text.h"
#include "geo/lattice.h"
#include "geo/trimesh.h"
#include "lua/expression.h"
#include "lua/wrangle/wrangle.h"

#include <signal.h>

static int clock_calls;

static double read_clock(void *context, WrangleClock which)
{
    (void)context;
    clock_calls++;
    return which == CLOCK_FRAME ? 7 : 0.25;
}

static bool no_names(void *context, const char *name, PlushData *value, PlushError *error)
{
    (void)context, (void)name, (void)value, (void)error;
    return true;
}

static PlushData data_of(const char *lua)
{
    PlushData data;
    PlushError error;
    assert_true(expression_evaluate(test_arena(), lua, no_names, NULL, &data, &error));
    return data;
}

// Points at whole X and Z, from 0.
static const PlushValue *sheet(int side)
{
    PlushValue *value = PLUSH_NEW(test_arena(), PlushValue, 1);
    PlushPart part = {"/sheet"};
    PlushError error;
    Vec3 *points = lattice_create(test_arena(), &part, (Lattice){side, side, .st = true}, &error);
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++)
            *points++ = (Vec3){(float)column, 0, (float)row};
    plush_value_add(test_arena(), value, &part);
    return value;
}

static bool attempt(Wrangle wrangle, Wrangled *result, CodeFault *fault)
{
    static const PlushValue nothing;
    wrangle.over = wrangle.in ? wrangle.over : WRANGLE_ONCE;
    wrangle.in = wrangle.in ? wrangle.in : &nothing;
    wrangle.group = wrangle.group ? wrangle.group : "";
    wrangle.seconds = wrangle.seconds > 0 ? wrangle.seconds : 20;
    wrangle.name = "/new";
    wrangle.clock = read_clock;
    return wrangle_run(test_arena(), &wrangle, result, fault);
}

static const PlushValue *run(Wrangle wrangle)
{
    Wrangled *result = PLUSH_NEW(test_arena(), Wrangled, 1);
    CodeFault fault;
    if (!attempt(wrangle, result, &fault))
        fail_msg("line %d: %s\n%s", fault.line, fault.error.message, wrangle.code);
    return &result->value;
}

// "LINE: message"
static const char *refusal(Wrangle wrangle)
{
    Wrangled result;
    CodeFault fault;
    if (attempt(wrangle, &result, &fault))
        fail_msg("no error from: %s", wrangle.code);
    return plush_format(test_arena(), "%d: %s", fault.line, fault.error.message);
}

#define RUN(...) run((Wrangle){__VA_ARGS__})
#define REFUSAL(...) refusal((Wrangle){__VA_ARGS__})

static const void *items_of(const PlushPart *part, const char *name, PlushDomain domain, PlushType type)
{
    const void *items = plush_part_items(part, name, domain, type);
    if (!items)
        fail_msg("%s has no %s %s on each %s", part->name, plush_type_name(type), name, plush_domain_name(domain));
    return items;
}

static const float *floats_of(const PlushValue *value, const char *name, PlushDomain domain)
{
    return items_of(value->parts, name, domain, PLUSH_TYPE_FLOAT);
}

static void assert_vec3(Vec3 actual, Vec3 expected) { assert_near(vec3_distance(actual, expected), 0, 1e-6); }

// Each part as "NAME KIND POINTS FACES;".
static const char *outline(const PlushValue *value)
{
    Text text = {test_arena()};
    for (const PlushPart *part = value->parts; part < value->parts + value->part_count; part++)
        text_print(&text, "%s %s %zu %zu;", part->name, plush_kind_name(part->kind), part->point_count,
                   part->face_count);
    return text_string(&text);
}

static void assert_same(const PlushValue *a, const PlushValue *b)
{
    assert_string_equal(outline(a), outline(b));
    for (size_t i = 0; i < a->part_count; i++) {
        const PlushPart *left = &a->parts[i], *right = &b->parts[i];
        assert_memory_equal(left->points, right->points, left->point_count * sizeof(Vec3));
        assert_int_equal(left->attribute_count, right->attribute_count);
        for (size_t k = 0; k < left->attribute_count; k++) {
            assert_int_equal(left->attributes[k].type, right->attributes[k].type);
            assert_memory_equal(left->attributes[k].items, right->attributes[k].items,
                                left->attributes[k].count * plush_type_size(left->attributes[k].type));
        }
    }
}

static void points_move_and_the_rest_is_shared(void **state)
{
    (void)state;
    const PlushValue *in = sheet(3);
    clock_calls = 0;
    const PlushPart *out = RUN("P.y = P.y + 1", .in = in)->parts;
    assert_int_equal(clock_calls, 0);
    assert_vec3(out->points[5], (Vec3){2, 1, 1});
    assert_vec3(in->parts->points[5], (Vec3){2, 0, 1});
    assert_ptr_equal(out->corners, in->parts->corners);
    assert_ptr_equal(out->attributes->items, in->parts->attributes->items);

    RUN("local frame = 1 P.y = frame -- time\nlocal t = {time = 'time'}", .in = in);
    assert_int_equal(clock_calls, 0);
    assert_near(RUN("P.y = frame * dt", .in = in)->parts->points->y, 1.75, 0);
}

static void reads_are_copies(void **state)
{
    (void)state;
    const PlushValue *out = RUN("local old, flat = P, P\n"
                                "flat.x = 100\n"
                                "P.y, P.z = 2, P.x\n"
                                "step = P - old\n"
                                "do local P = P; P.y = 50 end\n"
                                "length = length(step) + 0 * length2(P)\n"
                                "function double(x) return 2 * x end\n"
                                "twice = double(length)",
                                .in = sheet(2));
    assert_vec3(out->parts->points[3], (Vec3){1, 2, 1});
    assert_vec3(((const Vec3 *)items_of(out->parts, "step", PLUSH_ON_POINT, PLUSH_TYPE_VEC3))[1], (Vec3){0, 2, 1});
    assert_near(floats_of(out, "twice", PLUSH_ON_POINT)[3], 4, 0);
    assert_near(floats_of(RUN("length = length + length(P)", .in = out), "length", PLUSH_ON_POINT)[0], 4, 0);
}

static void new_attributes_take_their_types(void **state)
{
    (void)state;
    const PlushValue *out = RUN("if index == 1 then heavy = 3 label = 'p' .. index end\n"
                                "right = P.x > 0  Cd = 0.5  id = index  piece = piece + 2  age = (age or 5) + 1\n"
                                "uv = {P.x, P.z}  v.y = 3",
                                .in = sheet(2), .types = data_of("{piece = 'int'}"));
    const PlushPart *part = out->parts;
    assert_memory_equal(floats_of(out, "heavy", PLUSH_ON_POINT), ((float[]){0, 3, 0, 0}), 4 * sizeof(float));
    assert_memory_equal(floats_of(out, "age", PLUSH_ON_POINT), ((float[]){6, 6, 6, 6}), 4 * sizeof(float));
    assert_memory_equal(items_of(part, "right", PLUSH_ON_POINT, PLUSH_TYPE_BOOL), ((uint8_t[]){0, 1, 0, 1}), 4);
    assert_int_equal(((const int32_t *)items_of(part, "id", PLUSH_ON_POINT, PLUSH_TYPE_INT))[3], 3);
    assert_int_equal(((const int32_t *)items_of(part, "piece", PLUSH_ON_POINT, PLUSH_TYPE_INT))[3], 2);
    assert_vec3(*(const Vec3 *)items_of(part, "Cd", PLUSH_ON_POINT, PLUSH_TYPE_VEC3), (Vec3){0.5F, 0.5F, 0.5F});
    assert_vec3(*(const Vec3 *)items_of(part, "v", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR), (Vec3){0, 3, 0});
    items_of(part, "uv", PLUSH_ON_POINT, PLUSH_TYPE_VEC2);
    assert_string_equal(plush_attribute_text(plush_part_find(part, "label"), 0), "");
    assert_string_equal(plush_attribute_text(plush_part_find(part, "label"), 1), "p1");

    out = RUN("label = label .. '!' P.y = 1", .in = out, .group = "right");
    assert_string_equal(plush_attribute_text(plush_part_find(out->parts, "label"), 1), "p1!");
    assert_near(out->parts->points[2].y, 0, 0);
    assert_near(out->parts->points[3].y, 1, 0);
}

static void values_and_ramps_come_from_with(void **state)
{
    (void)state;
    PlushData with =
        data_of("{count = 2, up = {0, 1, 0}, fade = {keys = {[0] = 0, [10] = 20}}, list = {{h = 4}, 'a'}}");
    const PlushValue *out =
        RUN("P = up * count  a = fade(index)  b = fade  c = list[1].h + #list", .in = sheet(2), .with = with);
    assert_vec3(out->parts->points[3], (Vec3){0, 2, 0});
    assert_near(floats_of(out, "a", PLUSH_ON_POINT)[3], 6, 1e-6);
    assert_near(floats_of(out, "b", PLUSH_ON_POINT)[3], 14, 1e-6);
    assert_near(floats_of(out, "c", PLUSH_ON_POINT)[3], 6, 0);
    assert_contains(REFUSAL("local u = up\nu.x = 1", .with = with), "2: this vector is read-only");
    assert_contains(REFUSAL("list[1].h = 1", .with = with), "read-only");
    assert_contains(REFUSAL("\n\nup = 1", .with = with), "3: 'up' is given to the code");
}

static void other_domains_are_carried_over(void **state)
{
    (void)state;
    const PlushValue *faces = RUN("x = P.x up = N.y s = st.x", WRANGLE_FACE, .in = sheet(3));
    assert_near(floats_of(faces, "x", PLUSH_ON_FACE)[3], 1.5, 1e-6);
    assert_near(floats_of(faces, "up", PLUSH_ON_FACE)[3], 1, 1e-6);
    assert_near(floats_of(faces, "s", PLUSH_ON_FACE)[3], 0.75, 1e-6);
    RUN("assert(N == vec(0, 1, 0) and st.x == P.x / 2 and x == (P.x < 2 and 0.5 or 1.5))", .in = faces);
    RUN("assert(st.x == P.x / 2 and x == geo:face('x', index // 4) and count == 16)", WRANGLE_CORNER, .in = faces);

    const PlushValue *curves = RUN("add_curve({{0, 0, 0}, {0, 1, 0}, {0, 2, 0}}, {w = 3}) into('/b') "
                                   "add_curve({{5, 0, 0}, {5, 2, 0}}) total = 2");
    RUN("assert(u == P.y / 2 and curve == P.x / 5 and w == (part == '/b' and 0 or 3) and total == 2)", .in = curves);
    RUN("assert(P == vec(5 * index, 0, 0) and #geo:points(index) == 3 - index)", WRANGLE_CURVE, .in = curves);
}

static void far_parts_keep_their_precision(void **state)
{
    (void)state;
    const PlushValue *far = RUN("add_point{5000.00001, 0, 0} into('/near') add_point{1, 0, 0}");
    far = RUN("P.x = P.x + 0.00001 home = P", .in = far, .types = data_of("{home = 'position'}"));
    assert_near(far->parts->origin.x + far->parts->points->x, 5000.00002, 2e-6);
    RUN("assert(home == P and geo:nearest(P) == index and geo:point('P', index) == P)", .in = far);
}

static void queries_match_brute_force(void **state)
{
    (void)state;
    WrangleInput inputs[] = {{RUN("for i = 1, 200 do add_point(rand3(i), {name = 'p' .. i}) end"), "cloud"},
                             {sheet(4)}};
    RUN("for k = 1, 20 do\n"
        "  local place, order, within = rand3(k, 1), {}, 0\n"
        "  local function gap(i) return distance(cloud:point('P', i), place) end\n"
        "  for i = 0, cloud.point_count - 1 do order[i + 1] = i within = within + less(gap(i), 0.5) end\n"
        "  table.sort(order, function(a, b) return gap(a) < gap(b) end)\n"
        "  local found, far = cloud:nearest(place)\n"
        "  assert(found == order[1] and abs(far - gap(found)) < 1e-6 and not cloud:nearest(place, far * 0.9))\n"
        "  assert(table.concat(cloud:near(place, 0.5), ' ') == table.concat(order, ' ', 1, within))\n"
        "  assert(#cloud:near(place, 9, 3) == 3)\n"
        "end\n"
        "assert(inputs.cloud:find('name', 'p8') == 7 and not cloud:find('name', 'q') and cloud:has('name'))\n"
        "local sheet = inputs[2]\n"
        "local face, place, far = sheet:closest{1.5, 2, 2.25}\n"
        "assert(face == 7 and distance(place, {1.5, 0, 2.25}) < 1e-6 and far == 2)\n"
        "face, place, far = sheet:ray({0.5, 3, 0.25}, {0, -9, 0})\n"
        "assert(face == 0 and abs(far - 3) < 1e-6 and not sheet:ray({0.5, 3, 0.25}, {0, 1, 0}))\n"
        "assert(abs(sheet:at('st', {1.2, 1, 2.5}).x - 0.4) < 1e-6 and sheet:at('N', {1, 1, 1}).y == 1)\n"
        "assert(#sheet:neighbours(5) == 4 and #sheet:faces(1) == 2 and table.concat(sheet:points(0)) == '0451')\n"
        "assert(select(2, sheet:bounds()) == vec(3, 0, 3) and sheet:parts()[1].face_count == 9)\n"
        "assert(not geo:nearest(vec()) and not geo:closest(vec()))",
        .inputs = inputs, .input_count = 2);
}

static void elements_are_added(void **state)
{
    (void)state;
    const PlushValue *mesh = RUN("into('/a', {material = 'felt'})\n"
                                 "local a, b = add_point({0, 0, 0}, {Cd = {1, 0, 0}}), add_point{1, 0, 0}\n"
                                 "add_face({a, b, {0, 1, 0}}, {side = 2}, {st = {{0, 0}, {1, 0}, {0, 1}}})\n"
                                 "set_point('P', b, {4, 0, 0}) into('/b') add_point(vec())");
    assert_string_equal(outline(mesh), "/a mesh 3 1;/b points 1 0;");
    assert_string_equal(plush_part_text(mesh->parts, "material"), "felt");
    assert_near(mesh->parts->points[1].x, 4, 0);
    assert_near(floats_of(mesh, "side", PLUSH_ON_FACE)[0], 2, 0);
    assert_near(((const Vec2 *)items_of(mesh->parts, "st", PLUSH_ON_CORNER, PLUSH_TYPE_VEC2))[2].y, 1, 0);

    const PlushValue *in = RUN("heat = index", .in = sheet(2));
    const PlushValue *hair = RUN("add_curve({index, P + N}, {root = index}, {width = {2, 1}}) remove()", .in = in);
    assert_string_equal(outline(hair), "/sheet curves 8 4;");
    assert_vec3(hair->parts->points[7], (Vec3){1, 1, 1});
    assert_memory_equal(floats_of(hair, "heat", PLUSH_ON_POINT), ((float[]){0, 0, 1, 0, 2, 0, 3, 0}),
                        8 * sizeof(float));
    assert_near(floats_of(hair, "width", PLUSH_ON_POINT)[6], 2, 0);
    assert_near(floats_of(hair, "root", PLUSH_ON_FACE)[3], 3, 0);

    const PlushValue *uniform = RUN("width = 3", WRANGLE_ONCE, .in = in);
    assert_memory_equal(
        floats_of(RUN("set_point('width', 1, 5)", WRANGLE_ONCE, .in = uniform), "width", PLUSH_ON_POINT),
        ((float[]){3, 5, 3, 3}), 4 * sizeof(float));
    floats_of(RUN("add_curve({P, P + N}, nil, {width = {2, 1}}) remove()", .in = uniform), "width", PLUSH_ON_POINT);

    const PlushValue *both = RUN("add_curve{P, P + N}", WRANGLE_FACE, .in = in);
    assert_string_equal(outline(both), "/sheet mesh 4 1;/sheet_curves curves 2 1;");
    assert_string_equal(outline(RUN("add_curve{0, 3}", WRANGLE_ONCE, .in = both)),
                        "/sheet mesh 4 1;/sheet_curves curves 4 2;");
    assert_string_equal(outline(RUN("add_point(P) add_curve{P, P}", WRANGLE_CURVE, .in = hair)),
                        "/sheet curves 16 8;/sheet_points points 4 0;");
    assert_string_equal(outline(RUN("add_face{0, 1, add_point(vec(9))}", WRANGLE_ONCE, .in = in)), "/sheet mesh 5 2;");
    assert_contains(REFUSAL("\nadd_face{0, 1, 3}", WRANGLE_ONCE, .in = mesh),
                    "2: a face cannot have points in both /a and /b");
    assert_contains(REFUSAL("add_face{0, 1, 2}", WRANGLE_ONCE, .in = hair), "which holds curves");
}

static void elements_are_removed(void **state)
{
    (void)state;
    const PlushValue *in = RUN("id = index", .in = sheet(3));
    assert_string_equal(outline(RUN("remove(index == 0)", .in = in)), "/sheet mesh 8 3;");
    assert_string_equal(outline(RUN("remove(index == 4)", .in = in)), "/sheet points 8 0;");
    assert_string_equal(outline(RUN("remove()", .in = in)), "/sheet mesh 0 0;");
    assert_string_equal(outline(RUN("remove(nil)", .in = in)), "/sheet mesh 9 4;");
    const PlushValue *half = RUN("if P.z < 1 then remove() end", WRANGLE_FACE, .in = in);
    assert_string_equal(outline(half), "/sheet mesh 6 2;");
    RUN("assert(id == P.x + 3 * P.z and st.y == 1 - P.z / 2)", WRANGLE_CORNER, .in = half);
    const PlushValue *curves = RUN("for i = 1, 3 do add_curve{vec(i), vec(i + 1), vec(i + 2)} end remove_curve(0)");
    assert_string_equal(outline(curves), "/new curves 6 2;");
    assert_string_equal(outline(RUN("remove_curve(1) remove_point(2)", WRANGLE_ONCE, .in = curves)),
                        "/new curves 2 1;");
}

static void the_array_form_agrees(void **state)
{
    (void)state;
    // 513 points in the second part: its last block is a single element.
    const PlushValue *in =
        RUN("into('/line') for i = 1, 513 do add_point(rand3(i)) end", WRANGLE_ONCE, .in = sheet(30));
    WrangleInput other = {sheet(5), "other"};
    Wrangle wrangle = {"local near, far = other:nearest(P)\n"
                       "local _, place = other:closest(P)\n"
                       "P = P + noise3(P * 0.3, 2) * random() + normalize(other:point('P', near) - place) * fade(far)\n"
                       "P.y = where(less(P.y, 0), -P.y, math.sin(index) ^ 2)\n"
                       "Cd = vec(rand(index), max(P.x, 3), other:at('st', P).x)\n"
                       "remove(less(0.9, Cd.x))",
                       .in = RUN("odd = index % 2 == 1", .in = in), .inputs = &other, .input_count = 1,
                       .with = data_of("{fade = {keys = {[0] = 0, [30] = 1}}}")};
    for (int grouped = 0; grouped < 2; grouped++) {
        wrangle.group = grouped ? "odd" : "";
        wrangle.arrays = false;
        const PlushValue *single = run(wrangle);
        wrangle.arrays = true;
        assert_same(single, run(wrangle));
    }
    assert_contains(REFUSAL("if P.y > 0 then end", .arrays = true, .in = in), "where(less");
    assert_contains(REFUSAL("add_point(P)", .arrays = true, .in = in), "the array form");
}

static void threads_change_nothing(void **state)
{
    (void)state;
    Wrangle wrangle = {"P.y = random() name = 'p' .. index % 7 set_point('last', 0, index)\n"
                       "if index % 3 == 0 then add_curve{P, P + N * rand(index)} end",
                       .in = sheet(60)};
    Wrangle failing = {"assert(index < 1000, 'too far')", .in = wrangle.in};
    const PlushValue *first = NULL;
    for (int threads = 1; threads <= 4; threads++) {
        Pool *outer = pool_enter(pool_create(test_arena(), threads));
        const PlushValue *value = run(wrangle);
        assert_string_equal(refusal(failing), "1: too far (at point 1000, in /sheet)");
        pool_enter(outer);
        assert_same(first ? first : value, value);
        first = value;
    }
    assert_near(floats_of(first, "last", PLUSH_ON_POINT)[0], 3599, 0);
    wrangle.seed = 1;
    assert_true(run(wrangle)->parts->points->y != first->parts->points->y);
}

static void errors_name_the_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"local a = 1\nP.y = = 2", "2: unexpected symbol near '='"},
        {"--[[\n]] local s = [[\n]]\nP.y = hieght",
         "4: 'hieght' is not an attribute, a value in `with` or a function; did you mean 'height'?"},
        {"P = normalise(P)", "did you mean 'normalize'?"},
        {"\nP.y = 1 / P.x", "2: 'P' would become infinite (at point 0, in /sheet)"},
        {"P = P * (0 / 0)", "would become NaN"},
        {"P = 'up'", "'P' is of type position, and cannot take a text value"},
        {"P.w = 1", "has no .w"},
        {"P[2] = 1", "read-only"},
        {"list = {}", "write `local list`"},
        {"id = 0.5", "cannot hold 0.5"},
        {"fresh.x = 1", "'fresh' is new"},
        {"mixed = index > 0 or 1", "both bool and float"},
        {"frame = 1", "cannot be assigned"},
        {"local function f()\nerror('mine')\nend\nf()", "2: mine"},
        {"geo:point('P', 4)", "there is no point 4: the input has 4"},
        {"geo:point('hieght', 0)", "did you mean 'height'?"},
        {"geo.nearest(P)", "with a colon"},
        {"geo:neighbors(0)", "did you mean 'neighbours'?"},
        {"geo:sample(P)", "not a volume"},
        {"\nset_face('height', 0, 1)", "2: 'height' is a point attribute"},
        {"add_face{0, 1}", "three points"},
        {"os.remove('a')", "1: 'os' is not available"},
        {"_ENV.x = 1", "not available"},
    };
    const PlushValue *in = RUN("height = 1", .in = sheet(2));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(REFUSAL(cases[i][0], .in = in), cases[i][1]);
    assert_contains(REFUSAL("P.y = 1", WRANGLE_FACE, .in = in), "only over points");
    assert_contains(REFUSAL("local p = P", WRANGLE_ONCE, .in = in), "geo:point(\"P\", i)");
    assert_contains(REFUSAL("", .in = in, .group = "absent"), "no attribute 'absent'");
    assert_contains(REFUSAL("", .types = data_of("{a = 'real'}")), "'a' must be one of");
    assert_contains(REFUSAL("height = 1", .in = in, .types = data_of("{height = 'vec3'}")), "cannot become vec3");
}

static void runaways_are_stopped_at_their_line(void **state)
{
    (void)state;
    test_need_watchdog();
    const PlushValue *in = sheet(20);
    assert_contains(REFUSAL("local a\nwhile true do end", .in = in, .seconds = 0.1),
                    "2: the Lua code is still running");
    assert_contains(REFUSAL("\n\nlocal a = ('a'):rep(99):match(('.-'):rep(20) .. 'b')", .seconds = 0.1),
                    "3: the Lua code is still");
    assert_contains(REFUSAL("\nlocal a = ('a'):rep(1 << 30)"), "2: the Lua code needs more than its 512 MB");
}

static void printing_is_capped(void **state)
{
    (void)state;
    Wrangled result;
    CodeFault fault;
    assert_true(attempt((Wrangle){"print(index, P, {})", .in = sheet(20)}, &result, &fault));
    assert_int_equal(result.notes.count, 21);
    assert_string_equal(result.notes.items[1], "1 (1, 0, 0) table");
    assert_true(attempt((Wrangle){"x = 1", WRANGLE_CURVE, .in = sheet(2)}, &result, &fault));
    assert_contains(result.notes.items[0], "did not run");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(points_move_and_the_rest_is_shared),
        TEST(reads_are_copies),
        TEST(new_attributes_take_their_types),
        TEST(values_and_ramps_come_from_with),
        TEST(other_domains_are_carried_over),
        TEST(far_parts_keep_their_precision),
        TEST(queries_match_brute_force),
        TEST(elements_are_added),
        TEST(elements_are_removed),
        TEST(the_array_form_agrees),
        TEST(threads_change_nothing),
        TEST(errors_name_the_line),
        TEST(runaways_are_stopped_at_their_line),
        TEST(printing_is_capped),
    };
    plush_lend_signal(SIGVTALRM);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
