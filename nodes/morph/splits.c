// Splits morph targets in two by masks.
#include "base/text.h"
#include "geo/attribute.h"
#include "geo/deform/morphing.h"
#include "nodes/morph/morph.h"

// A part that lacks the mask lies wholly outside it.
static bool split_part(PlushArena *arena, Morphs *morphs, const PlushData *split)
{
    const PlushAttribute *mask = plush_part_find(&morphs->base, plush_data_text(split, "mask"));
    bool masked = mask && type_width(mask->type) == 1;
    if (!morphs_find(morphs, split->key))
        return masked;
    size_t count = morphs->base.point_count;
    float *shares = PLUSH_NEW(arena, float, count);
    if (masked) {
        PlushAttribute on_points = attribute_promote(arena, &morphs->base, mask, PLUSH_ON_POINT, REDUCE_GREATEST);
        shares = attribute_floats(arena, &on_points);
    }
    const MorphTarget whole = *morphs_find(morphs, split->key);
    const PlushData *into = plush_data_find(split, "into");
    for (size_t side = 0; side < into->count; side++) {
        for (size_t i = 0; i < count; i++)
            shares[i] = side ? 1 - shares[i] : clampf(shares[i], 0, 1);
        MorphTarget half = morph_target_masked(arena, &whole, shares, count);
        half.name = into->items[side].text;
        *morph_target_called(arena, morphs, half.name) = half;
    }
    return masked;
}

static bool split_target(PlushCook *cook, PlushArena *arena, MorphSet *set, const PlushData *split)
{
    const PlushData *into = plush_data_find(split, "into");
    if (morph_set_find(cook, set, split->key, "`splits`") < 0)
        return false;
    if (into->count < 1 || into->count > 2 ||
        (into->count == 2 && string_equal(into->items[0].text, into->items[1].text)))
        return plush_fail(cook, "'%s' must split `into` one name, or two that differ: [INSIDE, OUTSIDE]", split->key);
    for (size_t side = 0; side < into->count; side++)
        if (map_get_name(&set->places, into->items[side].text))
            return plush_fail(cook, "'%s' cannot split into '%s', which is a target already", split->key,
                              into->items[side].text);
    bool masked = false;
    for (size_t p = 0; p < set->count; p++)
        masked |= split_part(arena, &set->morphs[p], split);
    morph_set_list_names(arena, set);
    return masked || plush_fail(cook, "cannot split '%s': the base has no group or mask '%s'", split->key,
                                plush_data_text(split, "mask"));
}

// A half may be split again, so each turn takes a split whose target is there by now. If none is, the first left fails.
bool morph_set_split(PlushCook *cook, PlushArena *arena, const PlushParams *params, MorphSet *set)
{
    size_t count = params->splits.count;
    PlushData *splits = PLUSH_COPY(arena, PlushData, params->splits.items, count);
    for (size_t done = 0; done < count; done++) {
        size_t ready = done;
        while (ready < count && !map_get_name(&set->places, splits[ready].key))
            ready++;
        ready = ready < count ? ready : done;
        if (!split_target(cook, arena, set, &splits[ready]))
            return false;
        splits[ready] = splits[done];
    }
    return true;
}
