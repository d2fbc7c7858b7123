// Spelling a set of prims as a pattern, and text as YAML.
#include "cli/new/new.h"

#include <ctype.h>

typedef struct {
    const Shot *shot;
    const Wish *wishes;
    const char *root;
    PlushData globs;
} Speller;

// Text in which the language has nothing left to substitute but what we meant it to.
static const char *yaml_scalar(PlushArena *arena, const char *text)
{
    bool plain = *text == '/' || *text == '$' || *text == '.' || *text == '^' || isalpha((unsigned char)*text);
    for (const char *at = text; *at; at++)
        plain &= isalnum((unsigned char)*at) || strchr("/$._^*-", *at) || (*at == ' ' && at[1] && at[1] != ' ');
    return plain ? text : plush_data_json(arena, &PLUSH_DATA_OF_TEXT(text));
}

const char *yaml_text(PlushArena *arena, const char *text)
{
    return yaml_scalar(arena, cli_double_dollars(arena, text));
}

const char *path_as_glob(PlushArena *arena, const char *path)
{
    char *glob = plush_format(arena, "%s", path);
    for (char *at = glob; (at = strpbrk(at, "* \t\r\n"));)
        *at = '?';
    return glob;
}

static const char *glob_of(const Speller *speller, const char *path, size_t length)
{
    PlushArena *arena = speller->shot->arena;
    path = plush_format(arena, "%.*s", (int)length, path);
    bool rooted = speller->root && path_is_under(path, speller->root);
    const char *glob = path_as_glob(arena, path + (rooted ? strlen(speller->root) : 0));
    return plush_format(arena, "%s%s", rooted ? "$root" : "", cli_double_dollars(arena, glob));
}

// Prims `begin` to `end` are all those under one path, and the globs so far select them if `selected`. A glob takes
// all below the path that it matches, and a later one overrules it.
static void spell(Speller *speller, size_t begin, size_t end, bool selected)
{
    const Prim *prims = speller->shot->prims;
    Wish wrong = selected ? WISH_OUT : WISH_IN;
    size_t wrongs = 0, rights = 0;
    for (size_t i = begin; i < end; i++) {
        wrongs += speller->wishes[i] == wrong;
        rights += speller->wishes[i] != wrong && speller->wishes[i] != WISH_EITHER;
    }
    if (!wrongs)
        return;
    const char *path = prims[begin].path;
    size_t length = path_shared(path, prims[end - 1].path);
    bool is_prim = !path[length];
    if (length && (wrongs == end - begin || (is_prim && speller->wishes[begin] == wrong) || (selected && !rights))) {
        const char *glob = glob_of(speller, path, length);
        plush_data_push(speller->shot->arena, &speller->globs,
                        PLUSH_DATA_OF_TEXT(plush_format(speller->shot->arena, "%s%s", selected ? "^" : "", glob)));
        selected = !selected;
    }
    for (size_t child = begin + is_prim, next; child < end; child = next) {
        for (next = child + 1; next < end && path_shared(prims[child].path, prims[next].path) > length;)
            next++;
        spell(speller, child, next, selected);
    }
}

const char *shot_pattern(const Shot *shot, const Wish *wishes, const char *root, bool from_all)
{
    Speller speller = {shot, wishes, root, PLUSH_DATA_EMPTY_LIST};
    if (from_all)
        plush_data_push(shot->arena, &speller.globs, PLUSH_DATA_OF_TEXT("**"));
    spell(&speller, 0, shot->count, from_all);
    size_t size = 0;
    for (size_t i = 0; i < speller.globs.count; i++)
        size += strlen(speller.globs.items[i].text) + 1;
    char *pattern = PLUSH_NEW(shot->arena, char, size + 1), *end = pattern;
    for (size_t i = 0; i < speller.globs.count; i++)
        end = stpcpy(stpcpy(end, i ? " " : ""), speller.globs.items[i].text);
    return yaml_scalar(shot->arena, size ? pattern : "^**");
}
