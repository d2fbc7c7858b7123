// The check that `make lint` makes of floors and lengths must be able to fail.
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

static const char *const FLOORS[] = {"include/plush", "src/base",   "src/value", "src/geo",  "src/lua",
                                     "src/formats",   "src/render", "src/sim",   "src/anim", "engine",
                                     "nodes",         "src/view",   "src/cli",   NULL};

// What the check says of such a file. It must fail if, and only if, it says something.
static const char *check(const char *path, const char *text)
{
    test_write(path, text);
    int status = system(plush_format(test_arena(), "cd '%s' && '%s' %s >said 2>&1", test_path("."),
                                     test_project_path("scripts/shape.sh"), path));
    const char *said = test_read("said", NULL);
    assert_int_equal(status != 0, *said != '\0');
    return said;
}

static void no_floor_includes_one_above_it(void **state)
{
    (void)state;
    for (const char *const *floor = FLOORS; floor[1]; floor++) {
        const char *text = "#include \"plush/base.h\"\n";
        size_t count = 0;
        for (const char *const *above = floor + 1; *above; above++, count++)
            text = plush_format(test_arena(), "%s#include \"%s/a.h\"\n", text,
                                strchr(*above, '/') ? strchr(*above, '/') + 1 : *above);
        const char *said = check(plush_format(test_arena(), "%s/a.c", *floor), text);
        assert_null(strstr(said, "a.c:1:"));
        for (size_t line = 2; line < 2 + count; line++)
            assert_contains(said, plush_format(test_arena(), "a.c:%zu: includes point down only", line));
    }
}

static void no_spelling_gets_round_it(void **state)
{
    (void)state;
    assert_string_equal(check("src/geo/a.c", "#include \"base/vec.h\"\n#include <sys/stat.h>\n"), "");
    assert_contains(check("src/geo/a.c", "#include <sim/a.h>\n"), "down only");
    assert_contains(check("src/geo/a.c", "#  include \"src/sim/a.h\"\n"), "down only");
    assert_contains(check("src/geo/a.c", "#include \"base/../sim/a.h\"\n"), "down only");
    assert_contains(check("engine/a.c", "#include \"geo/a.h\"\n"), "down only");
    assert_contains(check("src/cli/a.c", "#include \"base/a.h\"\n"), "down only");
    assert_contains(check("src/sim/a.c", "#include \"plush/node.h\"\n"), "nothing of graphs");
    assert_contains(check("src/attic/a.c", "\n"), "no floor");
}

static void long_lines_and_files_are_refused(void **state)
{
    (void)state;
    assert_string_equal(check("a.yaml", plush_format(test_arena(), "é%119s\n", "")), "");
    assert_contains(check("a.yaml", plush_format(test_arena(), "\n%121s\n", "")), "a.yaml:2: the line is past");
    assert_contains(check("a.py", memset(PLUSH_NEW(test_arena(), char, 701), '\n', 700)), "too long");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(no_floor_includes_one_above_it),
        TEST(no_spelling_gets_round_it),
        TEST(long_lines_and_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
