// The names of a morph node's targets.
#include "base/text.h"
#include "nodes/morph/morph.h"

enum { MOST_NAMES_LISTED = 12 };

const char *morph_hint(PlushArena *arena, const char *wrong, NameList names)
{
    const char *nearest = plush_nearest_name(wrong, names.items, names.count);
    if (nearest)
        return plush_format(arena, "; did you mean '%s'?", nearest);
    Text text = {arena};
    for (size_t i = 0; i < min_size(names.count, MOST_NAMES_LISTED); i++)
        text_print(&text, "%s%s", i ? ", " : ": ", names.items[i]);
    text_print(&text, "%s", names.count > MOST_NAMES_LISTED ? " and more" : "");
    return text_string(&text);
}

int32_t morph_set_find(PlushCook *cook, const MorphSet *set, const char *name, const char *user)
{
    const char *const *found = map_get_name(&set->places, name);
    if (!found)
        plush_fail(cook, "%s names the target '%s', which is not among the %zu that there are%s", user, name,
                   set->names.count, morph_hint(plush_scratch(cook), name, set->names));
    return found ? (int32_t)(found - set->names.items) : -1;
}

MorphTarget *morph_target_called(PlushArena *arena, Morphs *morphs, const char *name)
{
    if (!morphs_find(morphs, name))
        LIST_PUSH(arena, &morphs->targets, (MorphTarget){name});
    return morphs_find(morphs, name);
}

void morph_set_list_names(PlushArena *arena, MorphSet *set)
{
    Map seen = {0};
    set->names = (NameList){0};
    set->places = (Map){0};
    for (size_t p = 0; p < set->count; p++)
        for (size_t t = 0; t < set->morphs[p].targets.count; t++) {
            const char *name = set->morphs[p].targets.items[t].name;
            void **slot = map_slot_name(arena, &seen, name);
            if (!*slot)
                LIST_PUSH(arena, &set->names, name);
            *slot = set;
        }
    for (size_t i = 0; i < set->names.count; i++)
        *map_slot_name(arena, &set->places, set->names.items[i]) = (void *)&set->names.items[i];
}
