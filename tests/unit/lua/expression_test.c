#include "tests/support/support.h"

#include "base/pool.h"
#include "base/text.h"
#include "lua/expression.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static bool look_up(void *context, const char *name, PlushData *value, PlushError *error)
{
    static const char *const sources[][2] = {
        {"gap", "0.004"},
        {"frame", "5"},
        {"wind", "{1, 2, 3}"},
        {"shot", "'walk'"},
        {"length", "2"},
        {"twice", "gap * 2"},
        {"layers", "{{name = 'a'}, {name = 'b'}}"},
        {"unset", "error('unset is not set', 0)"},
    };
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++)
        if (string_equal(name, sources[i][0]))
            return expression_evaluate(test_arena(), sources[i][1], look_up, context, value, error);
    return true;
}

static const char *json_of(const char *source)
{
    PlushData result;
    PlushError error;
    if (!expression_evaluate(test_arena(), source, look_up, NULL, &result, &error))
        fail_msg("%s: %s", source, error.message);
    return plush_data_json(test_arena(), &result);
}

static const char *error_of(const char *source)
{
    PlushData result;
    PlushError error;
    if (expression_evaluate(test_arena(), source, look_up, NULL, &result, &error))
        fail_msg("%s gave %s", source, plush_data_json(test_arena(), &result));
    return string_copy(test_arena(), error.message);
}

static const char *block(const char *statements)
{
    return plush_format(test_arena(), "(function() %s end)()", statements);
}

static const char *names_of(const char *source)
{
    PlushData names;
    PlushError error;
    if (!expression_names(test_arena(), source, &names, &error))
        fail_msg("%s: %s", source, error.message);
    return plush_data_json(test_arena(), &names);
}

static void values_keep_their_types(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"math.max(gap, 0.002)", "0.004"},
        {"twice", "0.008"},
        {"shot .. '_' .. frame", "\"walk_5\""},
        {"('%04d'):format(frame)", "\"0005\""},
        {"shot:gsub('w', 't')", "\"talk\""},
        {"frame > 3 and not false", "true"},
        {"wind * 2 + {1, 1, 1}", "[3, 5, 7]"},
        {"-wind / 2", "[-0.5, -1, -1.5]"},
        {"{wind.z, wind[1], #wind}", "[3, 1, 3]"},
        {"table.concat(wind, ',')", "\"1,2,3\""},
        {"wind == vec(1, 2, 3)", "true"},
        {"{b = 1, a = {}}", "{\"a\": [], \"b\": 1}"},
        {"layers[2].name", "\"b\""},
        {"true and 1 or unset", "1"},
        {"length + 1 -- a comment", "3"},
        {"length(vec(3, 4))", "5"},
        {"length(vec(3, 4)) * length", "10"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(json_of(cases[i][0]), cases[i][1]);
}

static void functions_match_closed_forms(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"cross({1, 0, 0}, {0, 1, 0})", "[0, 0, 1]"},
        {"{dot(wind, wind), length2(wind), distance(wind, {1, 5, 7})}", "[14, 14, 5]"},
        {"{normalize(vec(0, 3, 4)), normalize(vec())}", "[[0, 0.6, 0.8], [0, 0, 0]]"},
        {"round(rotate({1, 0, 2}, {0, 0, 5}, 90) * 1e9) / 1e9", "[0, 1, 2]"},
        {"{fit(3, 2, 4, 10, 20), fit(9, 2, 4, 10, 20), fit(1, 1, 1, 0, 5)}", "[15, 20, 5]"},
        {"{smoothstep(0, 4, 1), clamp(7, 0, 2), mix(2, 4, 0.25), fract(-0.25), sign(-3)}",
         "[0.15625, 2, 2.5, 0.75, -1]"},
        {"{min(3, 1, 2), max(wind, 2), where(less(wind, 2), 9, wind)}", "[1, [2, 2, 3], [9, 2, 3]]"},
        {"{vec(2), vec(vec(1, 2), 3, 4), wind % 2, wind // 2, wind ^ 2}",
         "[[2, 2, 2], [1, 2, 3, 4], [1, 0, 1], [0, 1, 1], [1, 4, 9]]"},
        {"rand(1, 2) == rand(1.0, 2) and rand(1, 2) ~= rand(2, 1) and noise(3) ~= noise(4)", "true"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(json_of(cases[i][0]), cases[i][1]);
}

static void faults_say_why(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"gapp", "unknown name 'gapp'"},
        {"unset", "unset is not set"},
        {"1 +", "near <eof>"},
        {"1, 2, 3", "{1, 2, 3}"},
        {"0/0", "NaN"},
        {"{1, 1/0}", "infinite"},
        {"nil", "gives nil"},
        {"math.sin", "a function cannot"},
        {"wind + vec(1, 2)", "a vector of 3 with a vector of 2"},
        {"wind.w", "has no 'w'"},
        {"wind < 2", "no order"},
        {"os.time()", "'os' is not available"},
        {"io.open('a')", "sealed"},
        {"load('return 1')()", "'load' is not"},
        {"_ENV", "not available"},
        {"('%p'):format({})", "addresses"},
        {"string.dump(sin)", "dump"},
        {"error({})", "raised a table"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(error_of(cases[i][0]), cases[i][1]);
    assert_contains(error_of(block("local t = {} t[1] = t return t")), "holds itself");
}

static void nothing_carries_over_or_varies(void **state)
{
    (void)state;
    assert_contains(error_of(block("x = 1 return x")), "cannot set 'x'");
    assert_contains(error_of(block("math.pi = 3 return 1")), "read-only");
    assert_contains(error_of(block("table.insert(string, 1) return 1")), "read-only");
    assert_string_equal(json_of("tostring({}) .. ('%s'):format(sin) .. tostring(wind)"), "\"tablefunction(1, 2, 3)\"");
    assert_string_equal(json_of("math.random()"), json_of("math.random()"));
    assert_string_equal(json_of("random() ~= random()"), "true");
    assert_string_equal(
        json_of(block("local s = '' for k in pairs {z = 1, a = 1, [10] = 1, 1, 1, m = 1} do s = s .. k end "
                      "for k in next, {q = 1, b = 1, [3] = 1} do s = s .. k end return s")),
        "\"1210amz3bq\"");
    assert_string_equal(
        json_of(block("local t = {} for i = 1, 777 do t[i] = {i * 37 % 5, i} end "
                      "table.sort(t, function(a, b) return a[1] < b[1] end) "
                      "for i = 2, 777 do assert(t[i - 1][1] * 1000 + t[i - 1][2] < t[i][1] * 1000 + t[i][2]) end "
                      "return #t")),
        "777");
}

static void runaways_are_stopped(void **state)
{
    (void)state;
    test_need_watchdog();
    assert_contains(error_of(block("while true do pcall(function() while true do end end) end")), "still running");
    assert_contains(error_of("('a'):rep(60):find(('a*'):rep(30) .. 'b')"), "a string pattern");
    assert_contains(error_of("('x'):rep(1e9)"), "64 MB");
    assert_contains(error_of(block("local s = 'x' while true do s = s .. s end")), "64 MB");
    assert_contains(error_of(block("local function f() return 1 + f() end return f()")), "64 MB");
    Text deep = {test_arena()};
    for (int i = 0; i < 100000; i++)
        text_print(&deep, "({");
    assert_contains(error_of(text_string(&deep)), "overflow");
    assert_string_equal(json_of("1 + 1"), "2");
}

static void *interrupt_soon(void *pool)
{
    usleep(10000);
    pool_interrupt(pool);
    return NULL;
}

static bool evaluate_guarded(void *source, PlushError *error)
{
    PlushData result;
    return expression_evaluate(test_arena(), source, look_up, NULL, &result, error);
}

static void an_interrupt_stops_loops_and_library_calls(void **state)
{
    (void)state;
    test_need_watchdog();
    const char *sources[] = {block("while true do end"),
                             block("for _ in ('a'):rep(60):gmatch(('a-'):rep(30) .. 'b') do end"),
                             "('a'):rep(60):gsub(('a*'):rep(30) .. 'b', '')", "table.move({}, 1, 1 << 60, 2)"};
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        Pool *pool = pool_create(test_arena(), 1), *outer = pool_enter(pool);
        pthread_t thread;
        pthread_create(&thread, NULL, interrupt_soon, pool);
        PlushError error;
        assert_false(plush_guard(evaluate_guarded, (void *)sources[i], &error));
        pthread_join(thread, NULL);
        pool_enter(outer);
        assert_string_equal(error.message, "interrupted");
    }
}

static void free_names_follow_scopes(void **state)
{
    (void)state;
    assert_string_equal(names_of("math.max(a, b.c, d[e], {f = g, [h] = 'i'}, j:k(), length, sin(pi)) --[[ l ]]"),
                        "[\"a\", \"b\", \"d\", \"e\", \"g\", \"h\", \"j\", \"length\"]");
    assert_string_equal(names_of(block("local a = a for b = b, 2 do local c = b end repeat local d until d "
                                       "if e then local f elseif f then else local g end ::h:: goto h "
                                       "local function i(j, ...) return i, j end local k <const> = [=[ l ]] ]=] "
                                       "while k do end return c, g, 1e-3, 0x1p4")),
                        "[\"a\", \"b\", \"e\", \"f\", \"c\", \"g\"]");
    PlushData names;
    PlushError error;
    assert_false(expression_names(test_arena(), "a b", &names, &error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(values_keep_their_types),  TEST(functions_match_closed_forms),
        TEST(faults_say_why),           TEST(nothing_carries_over_or_varies),
        TEST(runaways_are_stopped),     TEST(an_interrupt_stops_loops_and_library_calls),
        TEST(free_names_follow_scopes),
    };
    plush_lend_signal(SIGVTALRM);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
