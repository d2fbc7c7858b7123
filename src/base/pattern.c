#include "base/pattern.h"

#include "base/list.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { MATCH_LIMIT = 200000, LONGEST_PATTERN = 1 << 20, NAMES_SUGGESTED = 5 };
static const double MOST_SECONDS = 3;
static const char SPACES[] = " \t\r\n";

typedef struct {
    PlushArena *arena;
    const char *pattern;
    const char *const *names;
    size_t count;
    bool *selected;
    double deadline;
} Selection;

static bool in_time(const Selection *selection, PlushError *error)
{
    plush_poll();
    return clock_seconds() < selection->deadline ||
           plush_error_set(error, "the pattern '%.200s' takes too long to match", selection->pattern);
}

// Follows every way through the glob at once, so the time is the product of the two lengths at worst. `reached` has
// room for a flag at each place in the name, its end included.
static bool glob_matches(const char *glob, size_t size, const char *name, bool *reached)
{
    size_t length = strlen(name);
    memset(reached, 0, length + 1);
    reached[0] = true;
    for (size_t g = 0; g < size; g++) {
        if (glob[g] == '*') {
            bool crosses = g + 1 < size && glob[g + 1] == '*';
            g += crosses;
            for (size_t i = 0; i < length; i++)
                reached[i + 1] |= reached[i] && (crosses || name[i] != '/');
            continue;
        }
        bool alive = false;
        for (size_t i = length; i > 0; i--) {
            reached[i] = reached[i - 1] && (glob[g] == '?' ? name[i - 1] != '/' : name[i - 1] == glob[g]);
            alive |= reached[i];
        }
        reached[0] = false;
        if (!alive)
            return false;
    }
    for (size_t i = 0; i < length; i++)
        if (reached[i] && name[i] == '/' && (i || *glob == '/'))
            return true;
    return reached[length] || (size == 1 && *glob == '/' && *name == '/');
}

static bool name_matches(const char *glob, size_t size, const char *name, bool *reached)
{
    // "**/" stands for no element too, and a path may be given without its leading slash.
    if (size > 3 && string_starts(glob, "**/") && *name != '/' && glob_matches(glob + 3, size - 3, name, reached))
        return true;
    if (glob_matches(glob, size, name, reached))
        return true;
    if (memchr(glob, '/', size))
        return *glob != '/' && *name == '/' && glob_matches(glob, size, name + 1, reached);
    return glob_matches(glob, size, path_name(name), reached);
}

static bool select_by_globs(const Selection *selection, PlushError *error)
{
    size_t longest = 0;
    for (size_t i = 0; i < selection->count; i++)
        if (strlen(selection->names[i]) > longest)
            longest = strlen(selection->names[i]);
    bool *reached = PLUSH_NEW_RAW(selection->arena, bool, longest + 1);

    const char *at = selection->pattern + strspn(selection->pattern, SPACES);
    for (size_t i = 0; i < selection->count; i++)
        selection->selected[i] = *at == '^';
    for (; *at; at += strspn(at, SPACES)) {
        bool excludes = *at == '^';
        at += excludes;
        size_t size = strcspn(at, SPACES);
        if (!size)
            return plush_error_set(error, "in the pattern '%.200s', nothing follows '^'", selection->pattern);
        for (size_t i = 0; i < selection->count; i++) {
            if (name_matches(at, size, selection->names[i], reached))
                selection->selected[i] = !excludes;
            if (i % 256 == 0 && !in_time(selection, error))
                return false;
        }
        at += size;
    }
    return true;
}

static void free_code(void *code) { pcre2_code_free(code); }
static void free_match(void *match) { pcre2_match_data_free(match); }
static void free_limits(void *limits) { pcre2_match_context_free(limits); }

static bool regex_fault(const Selection *selection, int code, const char *what, PlushError *error)
{
    PCRE2_UCHAR cause[200];
    pcre2_get_error_message(code, cause, sizeof cause);
    return plush_error_set(error, "the pattern '%.200s' %s: %s", selection->pattern, what, (const char *)cause);
}

static bool select_by_regex(const Selection *selection, const char *regex, PlushError *error)
{
    int code;
    PCRE2_SIZE offset;
    pcre2_code *compiled = pcre2_compile((PCRE2_SPTR)regex, PCRE2_ZERO_TERMINATED, 0, &code, &offset, NULL);
    if (!compiled)
        return regex_fault(selection, code, "is not a regular expression", error);
    plush_arena_defer(selection->arena, free_code, compiled);
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    plush_arena_defer(selection->arena, free_match, match);
    pcre2_match_context *limits = pcre2_match_context_create(NULL);
    plush_arena_defer(selection->arena, free_limits, limits);
    if (!match || !limits)
        memory_exhausted(0);
    pcre2_set_match_limit(limits, MATCH_LIMIT);

    for (size_t i = 0; i < selection->count; i++) {
        code = pcre2_match(compiled, (PCRE2_SPTR)selection->names[i], PCRE2_ZERO_TERMINATED, 0, 0, match, limits);
        if (code < PCRE2_ERROR_NOMATCH)
            return regex_fault(selection, code, "takes too long to match", error);
        if (!in_time(selection, error))
            return false;
        selection->selected[i] = code >= 0;
    }
    return true;
}

static bool nothing_matches(const Selection *selection, const char *noun, PlushError *error)
{
    size_t count = selection->count;
    if (!count)
        return plush_error_set(error, "no %s matches '%.200s': there are none", noun, selection->pattern);
    uint64_t *distances = PLUSH_NEW_RAW(selection->arena, uint64_t, count);
    int32_t *order = PLUSH_NEW_RAW(selection->arena, int32_t, count);
    for (size_t i = 0; i < count; i++) {
        distances[i] = spelling_distance(selection->pattern, selection->names[i]);
        order[i] = (int32_t)i;
    }
    sort_keys(selection->arena, distances, order, count);
    Text nearest = {selection->arena};
    for (size_t i = 0; i < count && i < NAMES_SUGGESTED; i++)
        text_print(&nearest, "%s%s", i ? ", " : "", selection->names[order[i]]);
    return plush_error_set(error, "no %s matches '%.200s'; nearest: %s", noun, selection->pattern, nearest.bytes);
}

bool pattern_select(PlushArena *arena, const char *pattern, const char *const *names, size_t count, bool allow_empty,
                    const char *noun, bool *selected, PlushError *error)
{
    if (strlen(pattern) > LONGEST_PATTERN)
        return plush_error_set(error, "the pattern is over %d bytes long", LONGEST_PATTERN);
    Selection selection = {plush_arena_create(arena), pattern, names, count, selected, clock_seconds() + MOST_SECONDS};
    bool sound = string_starts(pattern, "re:") ? select_by_regex(&selection, pattern + 3, error)
                                               : select_by_globs(&selection, error);
    if (sound && !allow_empty && !(count && memchr(selected, true, count)))
        sound = nothing_matches(&selection, noun, error);
    plush_arena_destroy(selection.arena);
    return sound;
}

bool pattern_check(PlushArena *arena, const char *pattern, PlushError *error)
{
    return pattern_select(arena, pattern, NULL, 0, true, "", NULL, error);
}
