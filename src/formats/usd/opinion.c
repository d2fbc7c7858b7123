// What a prim's opinions come to: metadata, edited lists and relationships.
#include "base/path.h"
#include "base/text.h"
#include "formats/usd/stage.h"

static const UsdSpec *spec_of(const UsdOpinion *opinion, const char *property)
{
    return opinion->spec && property ? map_get_name(&opinion->spec->property_names, property) : opinion->spec;
}

UsdValue usd_metadata(PlushArena *arena, const UsdOpinions *opinions, const char *property, const char *field)
{
    for (size_t i = 0; i < opinions->count; i++) {
        const UsdSpec *spec = spec_of(&opinions->items[i], property);
        if (spec && usd_spec_field(spec, field))
            return usd_spec_value(arena, spec, field);
    }
    return (UsdValue){0};
}

const char *usd_path_moved(PlushArena *arena, const char *path, const char *from, const char *to)
{
    size_t length = strlen(from);
    if (strncmp(path, from, length) != 0 || (path[length] && path[length] != '/' && path[length] != '.'))
        return NULL;
    return plush_format(arena, "%s%s", to, path + length);
}

// Equal for two edits that mean the same item, though they are in different folders or come through different arcs.
static const char *key_of(PlushArena *arena, const UsdOpinion *opinion, const UsdEdit *edit, bool is_target)
{
    if (is_target) {
        const char *path = edit->path;
        for (const UsdMapping *mapping = opinion->mapping; mapping; mapping = mapping->outer) {
            const char *moved = usd_path_moved(arena, path, mapping->source, mapping->target);
            path = moved ? moved : path;
        }
        return path;
    }
    const char *text = edit->text;
    if (strchr(text, '.'))
        text = path_join(arena, path_folder(arena, opinion->spec->layer->path), text);
    return plush_format(arena, "%s<%s>%a,%a", text, edit->path, edit->retime.offset, edit->retime.scale);
}

static void add_once(PlushArena *arena, UsdItems *list, Map *seen, UsdItem item)
{
    void **slot = map_slot_name(arena, seen, item.key);
    if (!*slot)
        LIST_PUSH(arena, list, item);
    *slot = seen;
}

static UsdItems apply_edits(PlushArena *arena, UsdItems weaker, const UsdOpinion *opinion, UsdValue edits,
                            bool is_target)
{
    UsdItem *own = PLUSH_NEW_RAW(arena, UsdItem, edits.count);
    Map moved = {0}, seen = {0};
    for (size_t i = 0; i < edits.count; i++) {
        own[i] = (UsdItem){edits.edits[i], opinion, key_of(arena, opinion, &edits.edits[i], is_target)};
        if (own[i].edit.verb == USD_DELETE || own[i].edit.verb == USD_APPEND)
            *map_slot_name(arena, &moved, own[i].key) = own;
    }
    UsdItems list = {0};
    for (size_t i = 0; i < edits.count; i++)
        if (own[i].edit.verb == USD_SET || own[i].edit.verb == USD_PREPEND)
            add_once(arena, &list, &seen, own[i]);
    for (size_t i = 0; !edits.replaces && i < weaker.count; i++)
        if (!map_get_name(&moved, weaker.items[i].key))
            add_once(arena, &list, &seen, weaker.items[i]);
    for (size_t i = 0; i < edits.count; i++)
        if (own[i].edit.verb == USD_ADD || own[i].edit.verb == USD_APPEND)
            add_once(arena, &list, &seen, own[i]);
    return list;
}

UsdItems usd_compose_list(PlushArena *arena, const UsdOpinions *opinions, const char *property, const char *field)
{
    UsdItems list = {0};
    for (size_t i = opinions->count; i--;) {
        const UsdSpec *spec = spec_of(&opinions->items[i], property);
        UsdValue edits = spec ? usd_spec_value(arena, spec, field) : (UsdValue){0};
        if (edits.kind == USD_EDITS)
            list = apply_edits(arena, list, &opinions->items[i], edits, property != NULL);
    }
    return list;
}

bool usd_targets(PlushArena *arena, const UsdPrim *prim, const char *name, NameList *paths)
{
    UsdItems items = usd_compose_list(arena, &prim->opinions, name, "targetPaths");
    *paths = (NameList){0};
    for (size_t i = 0; i < items.count; i++)
        LIST_PUSH(arena, paths, items.items[i].key);
    return items.count || usd_metadata(arena, &prim->opinions, name, "targetPaths").kind == USD_EDITS;
}

NameList usd_property_names(PlushArena *arena, const UsdPrim *prim, const char *prefix)
{
    NameList names = {0};
    Map seen = {0};
    for (size_t i = 0; i < prim->opinions.count; i++) {
        const UsdSpec *spec = prim->opinions.items[i].spec;
        for (size_t k = 0; spec && k < spec->properties.count; k++) {
            const char *name = spec->properties.items[k]->name;
            if (!string_starts(name, prefix) || map_get_name(&seen, name))
                continue;
            *map_slot_name(arena, &seen, name) = &seen;
            LIST_PUSH(arena, &names, name);
        }
    }
    return names;
}
