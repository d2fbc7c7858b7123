// Gives parts other prim paths.
#include "base/map.h"
#include "base/text.h"
#include "plush/node.h"

struct PlushParams {
    const char *parts, *to;
    bool allow_empty;
};

// NULL if `to` has a brace that opens nothing known.
static const char *name_for(PlushArena *arena, const char *to, const char *path)
{
    const char *slash = strrchr(path, '/'), *last = slash ? slash + 1 : path;
    const char *parent = string_copy_n(arena, path, slash ? (size_t)(slash - path) : 0);
    const char *const fields[][2] = {{"{path}", path}, {"{parent}", parent}, {"{name}", last}};
    Text name = {arena};
    while (*to) {
        size_t f = 0;
        while (*to == '{' && !string_starts(to, fields[f][0]))
            if (++f == sizeof fields / sizeof *fields)
                return NULL;
        if (*to == '{') {
            text_print(&name, "%s", fields[f][1]);
            to += strlen(fields[f][0]);
        } else {
            text_add(&name, to++, 1);
        }
    }
    const char *result = text_string(&name);
    return *result == '/' || !slash ? result : plush_format(arena, "%s/%s", parent, result);
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in");
    const PlushValue *chosen = plush_select(cook, in, params->parts, params->allow_empty);
    if (!chosen)
        return false;
    Map renamed = {0}, taken = {0};
    for (size_t p = 0; p < chosen->part_count; p++)
        *map_slot_name(arena, &renamed, chosen->parts[p].name) = (void *)&chosen->parts[p];
    for (size_t p = 0; p < in->part_count; p++) {
        PlushPart part = in->parts[p];
        if (map_get_name(&renamed, part.name) && !(part.name = name_for(arena, params->to, part.name)))
            return plush_fail(cook, "`to` is \"%s\", but only {path}, {parent} and {name} can stand in braces",
                              params->to);
        if (!*part.name || string_ends(part.name, "/") || strstr(part.name, "//"))
            return plush_fail(cook, "%s would be called \"%s\", which has an empty element", in->parts[p].name,
                              part.name);
        void **holder = map_slot_name(arena, &taken, part.name);
        if (*holder)
            return plush_fail(cook, "%s and %s would both be called %s: put {name} or {path} in `to`",
                              (const char *)*holder, in->parts[p].name, part.name);
        *holder = (void *)in->parts[p].name;
        plush_value_add(arena, plush_output(cook, "out"), &part);
    }
    return true;
}

PLUSH_NODE(rename) = {
    .doc = "Gives parts other names, and so other prim paths when they are written.",
    .inputs = {{"in", PLUSH_ANY, "Any parts."}},
    .outputs = {{"out", PLUSH_ANY, "The same parts, in the same order.", .like = "in"}},
    .params =
        {
            PLUSH_STRING(to, .required = true,
                         .doc = "A whole path or, without a leading slash, a new last element. {path}, {parent} and "
                                "{name} stand for the old path and its two halves: \"/left{path}\"."),
            PLUSH_PATTERN(parts, .text = "**", .doc = "Which parts to rename."),
            PLUSH_BOOL(allow_empty, .doc = "Let `parts` match nothing."),
        },
    .cook = cook,
};
