#include "base/digest.h"
#include "base/files.h"
#include "base/guard.h"
#include "base/map.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/pool.h"
#include "base/random.h"
#include "base/text.h"
#include "tests/support/runs.h"

#include <stdatomic.h>

static void count_release(void *counter) { ++*(int *)counter; }

static void arenas_release_their_children_and_what_they_hold(void **state)
{
    (void)state;
    int released = 0;
    PlushArena *parent = plush_arena_create(NULL), *early = plush_arena_create(parent);
    plush_arena_defer(early, count_release, &released);
    plush_arena_defer(plush_arena_create(parent), count_release, &released);
    for (size_t size = 1; size < 1000000; size *= 3)
        assert_int_equal((uintptr_t)PLUSH_NEW(parent, char, size) % (size >= 256 ? 64 : 16), 0);
    plush_arena_destroy(early);
    assert_int_equal(released, 1);
    plush_arena_destroy(parent);
    assert_int_equal(released, 2);
}

static bool exhaust_under_a_lock(void *lock, PlushError *error)
{
    (void)error;
    guard_lock(lock);
    return PLUSH_NEW(test_arena(), char, (size_t)1 << 50) != NULL;
}

static void running_out_of_memory_is_an_error_that_lets_go_of_locks(void **state)
{
    (void)state;
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    PlushError error;
    assert_false(plush_guard(exhaust_under_a_lock, &lock, &error));
    assert_contains(error.message, "out of memory");
    assert_int_equal(pthread_mutex_trylock(&lock), 0);
    pthread_mutex_unlock(&lock);
}

static void visit(void *visits, PlushChunk chunk)
{
    for (size_t i = chunk.begin; i < chunk.end; i++)
        ((atomic_int *)visits)[i]++;
}

static void visit_rows(void *visits, PlushChunk chunk)
{
    plush_parallel(100, 7, visit, (atomic_int *)visits + 100 * chunk.index);
}

static void raise_in_one_chunk(void *context, PlushChunk chunk)
{
    (void)context;
    if (chunk.index == 77)
        guard_raise("chunk %zu", chunk.index);
}

static bool run_raising_loop(void *context, PlushError *error)
{
    (void)error;
    plush_parallel(100, 1, raise_in_one_chunk, context);
    return true;
}

static void nested_loops_visit_each_item_once_and_pass_on_failure(void **state)
{
    (void)state;
    atomic_int *visits = PLUSH_NEW(test_arena(), atomic_int, 100 * 100);
    for (int round = 0; round < 50; round++)
        plush_parallel(100, 1, visit_rows, visits);
    for (size_t i = 0; i < 100 * 100; i++)
        assert_int_equal(visits[i], 50);
    PlushError error;
    assert_false(plush_guard(run_raising_loop, NULL, &error));
    assert_string_equal(error.message, "chunk 77");
}

static void maps_and_sorting_agree_with_counting(void **state)
{
    (void)state;
    enum { COUNT = 5000, KINDS = 700 };
    uint64_t keys[COUNT];
    int32_t order[COUNT], latest[KINDS];
    IndexMap map = {0};
    memset(latest, -1, sizeof latest);
    for (int32_t i = 0; i < COUNT; i++) {
        uint64_t kind = random_bits(1, i) % KINDS;
        keys[i] = random_mix(kind);
        assert_int_equal(index_map_get(&map, keys[i]), latest[kind]);
        order[i] = latest[kind] = *index_map_slot(test_arena(), &map, keys[i]) = i;
    }
    sort_keys(test_arena(), keys, order, COUNT);
    for (size_t i = 1; i < COUNT; i++) {
        assert_true(keys[i - 1] < keys[i] || (keys[i - 1] == keys[i] && order[i - 1] < order[i]));
        assert_int_equal(keys[i], random_mix(random_bits(1, order[i]) % KINDS));
    }
}

static void a_hasher_feels_every_byte(void **state)
{
    (void)state;
    enum { SIZE = 1500, PIECE = 100 };
    char bytes[SIZE] = {0};
    IndexMap seen = {0};
    for (int flipped = 0; flipped < SIZE; flipped++) {
        Hasher hasher;
        hasher_start(&hasher);
        bytes[flipped] = 1;
        for (int at = 0; at < SIZE; at += PIECE)
            hasher_add(&hasher, bytes + at, PIECE);
        bytes[flipped] = 0;
        *index_map_slot(test_arena(), &seen, hasher_digest(&hasher).low) = flipped;
    }
    assert_int_equal(seen.count, SIZE);
}

static const char *const PARTS[] = {"/char/body/skin", "/char/cloth/shirt/sim", "/char/cloth/skirt/sim", "/char/fur"};

static const char *matches(const char *pattern)
{
    bool selected[COUNT_OF(PARTS)];
    PlushError error;
    if (!pattern_select(test_arena(), pattern, PARTS, COUNT_OF(PARTS), false, "part", selected, &error))
        return string_copy(test_arena(), error.message);
    return plush_format(test_arena(), "%d%d%d%d", selected[0], selected[1], selected[2], selected[3]);
}

static void patterns_select_by_glob_and_expression(void **state)
{
    (void)state;
    assert_string_equal(matches("/char/cloth/*/sim"), "0110");
    assert_string_equal(matches("**/sim ^**/skirt/*"), "0100");
    assert_string_equal(matches("^fur"), "1110");
    assert_string_equal(matches("/char/cloth skin"), "1110");
    assert_string_equal(matches("re:s(h|k)irt"), "0110");
    assert_contains(matches("/char/*/sim"), "no part");
    assert_contains(matches("/char/body/skim"), "/char/body/skin");
    assert_contains(matches("re:("), "parenthesis");
}

static void runaway_patterns_are_refused_or_harmless(void **state)
{
    (void)state;
    const char *name = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!";
    bool selected = true;
    PlushError error;
    assert_false(pattern_select(test_arena(), "re:^(a+)+$", &name, 1, true, "part", &selected, &error));
    assert_true(
        pattern_select(test_arena(), "*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*b", &name, 1, true, "part", &selected, &error));
    assert_false(selected);
}

static void paths_join_and_part(void **state)
{
    (void)state;
    assert_string_equal(path_join(test_arena(), "/no/such//folder", "./../a.usd"), "/no/such/a.usd");
    assert_string_equal(path_join(test_arena(), "/no", "/b"), "/b");
    assert_string_equal(path_relative(test_arena(), "/no/such/out", "/no/such/shots/a.usd"), "../shots/a.usd");
    assert_string_equal(path_extension("/a.b/c"), "");
}

static void files_appear_only_when_committed(void **state)
{
    (void)state;
    test_write("out/old.txt", "old");
    for (int commit = 0; commit < 2; commit++) {
        PlushArena *arena = plush_arena_create(test_arena());
        PlushFiles *files = files_create(arena, test_path("out"));
        PlushError error;
        PlushSink *sink = plush_files_create(files, "old.txt", &error);
        plush_sink_print(sink, "new");
        plush_sink_patch(sink, 0, "f", 1);
        plush_sink_print(plush_files_create(files, "unclosed.txt", &error), "half");
        assert_true(plush_sink_close(sink, &error));
        assert_true(!commit || files_commit(files, &error));
        plush_arena_destroy(arena);
        assert_string_equal(test_read("out/old.txt", NULL), commit ? "few" : "old");
        assert_int_equal(test_files("out").count, 1);
    }
}

static void json_escapes_any_bytes(void **state)
{
    (void)state;
    PlushData record = PLUSH_DATA_EMPTY_RECORD;
    plush_data_put(test_arena(), &record, "a\"b", PLUSH_DATA_OF_TEXT("\\\n\xff"));
    plush_data_put(test_arena(), &record, "n", PLUSH_DATA_OF_NUMBER(5));
    assert_string_equal(plush_data_json(test_arena(), &record), "{\"a\\\"b\": \"\\\\\\n\\ufffd\", \"n\": 5}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(arenas_release_their_children_and_what_they_hold),
        TEST(running_out_of_memory_is_an_error_that_lets_go_of_locks),
        TEST(nested_loops_visit_each_item_once_and_pass_on_failure),
        TEST(maps_and_sorting_agree_with_counting),
        TEST(a_hasher_feels_every_byte),
        TEST(patterns_select_by_glob_and_expression),
        TEST(runaway_patterns_are_refused_or_harmless),
        TEST(paths_join_and_part),
        TEST(files_appear_only_when_committed),
        TEST(json_escapes_any_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
