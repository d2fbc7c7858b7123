// The widgets of a morph node: checking them, tying them to faces, and turning handles into weights.
#include "base/text.h"
#include "geo/attribute.h"
#include "nodes/morph/morph.h"

static const char *const KINDS[] = {WIDGET_KIND_NAMES};

static WidgetKind kind_of(const PlushData *widget)
{
    size_t kind = 0;
    while (kind + 1 < COUNT_OF(KINDS) && !string_equal(KINDS[kind], plush_data_text(widget, "kind")))
        kind++;
    return (WidgetKind)kind;
}

static Vec2 handle_of(const PlushParams *params, const PlushData *widget)
{
    const PlushData *handle = plush_data_find(&params->handles, widget->key);
    return handle ? (Vec2){(float)handle->items[0].number, (float)handle->items[1].number} : (Vec2){0};
}

static bool lists(const PlushData *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (string_equal(names->items[i].text, name))
            return true;
    return false;
}

// The target itself, or a piece that is split from it.
static bool drives(const PlushParams *params, const PlushData *widget, const char *target)
{
    const PlushData *targets = plush_data_find(widget, "targets");
    const PlushData *pieces = plush_data_find(plush_data_find(&params->splits, target), "into");
    bool found = lists(targets, target);
    for (size_t i = 0; pieces && i < pieces->count; i++)
        found |= lists(targets, pieces->items[i].text);
    return found;
}

const char *widgets_blame(PlushArena *arena, const PlushParams *params, const char *target)
{
    for (size_t w = 0; w < params->widgets.count; w++)
        if (drives(params, &params->widgets.items[w], target))
            return plush_format(arena, "widget '%s': ", params->widgets.items[w].key);
    return "";
}

static bool check_widget(PlushCook *cook, const MorphSet *set, const PlushData *widget)
{
    const PlushData *targets = plush_data_find(widget, "targets");
    const char *user = plush_format(plush_scratch(cook), "widget '%s'", widget->key);
    size_t places = widget_places(kind_of(widget));
    if (targets->count < 1 || targets->count > places)
        return plush_fail(cook, "%s has %u targets, and a widget of the kind %s takes from 1 to %zu", user,
                          targets->count, KINDS[kind_of(widget)], places);
    for (size_t i = 0; i < targets->count; i++)
        if (*targets->items[i].text && morph_set_find(cook, set, targets->items[i].text, user) < 0)
            return false;
    return true;
}

// Gives the widget the faces of a material or a group, and returns whether the part has one of that name.
static bool claim_faces(PlushArena *arena, const PlushPart *base, const char *name, int32_t widget, int32_t *owners)
{
    const PlushAttribute *group = plush_part_find(base, name), *materials = plush_part_find(base, "material");
    bool found = group && type_width(group->type) == 1;
    if (found) {
        PlushAttribute on_faces = attribute_promote(arena, base, group, PLUSH_ON_FACE, REDUCE_MEAN);
        for (size_t f = 0; f < base->face_count; f++)
            owners[f] = attribute_number(&on_faces, f, 0) >= 0.5 ? widget : owners[f];
    }
    bool has_materials = materials && materials->type == PLUSH_TYPE_TEXT &&
                         (materials->domain == PLUSH_ON_FACE || materials->domain == PLUSH_ON_PART) && materials->count;
    for (size_t f = 0; has_materials && f < base->face_count; f++)
        if (string_equal(plush_attribute_text(materials, materials->domain == PLUSH_ON_FACE ? f : 0), name)) {
            owners[f] = widget;
            found = true;
        }
    return found;
}

bool widgets_attach(PlushCook *cook, const PlushParams *params, MorphSet *set)
{
    PlushArena *arena = plush_scratch(cook);
    int32_t **owners = PLUSH_NEW(arena, int32_t *, set->count);
    for (size_t p = 0; p < set->count; p++) {
        owners[p] = plush_part_new_attribute(arena, &set->parts[p], ".morph_widget", PLUSH_ON_FACE, PLUSH_TYPE_INT);
        memset(owners[p], -1, set->parts[p].face_count * sizeof(int32_t));
    }
    for (size_t w = 0; set->count && w < params->widgets.count; w++) {
        const PlushData *widget = &params->widgets.items[w], *ties = plush_data_find(widget, "on");
        if (!check_widget(cook, set, widget))
            return false;
        for (size_t i = 0; ties && i < ties->count; i++) {
            bool found = false;
            for (size_t p = 0; p < set->count; p++)
                found |= claim_faces(arena, &set->morphs[p].base, ties->items[i].text, (int32_t)w, owners[p]);
            if (!found)
                return plush_fail(cook, "widget '%s' is on '%s', and the base has no such material or group",
                                  widget->key, ties->items[i].text);
        }
    }
    return true;
}

static bool check_handle(PlushCook *cook, const PlushParams *params, const char *name)
{
    const PlushData *widget = plush_data_find(&params->widgets, name);
    if (widget)
        return kind_of(widget) != WIDGET_NONE ||
               plush_fail(cook, "widget '%s' is of the kind none, which has no handle: set `weights`", name);
    NameList names = {0};
    for (size_t w = 0; w < params->widgets.count; w++)
        LIST_PUSH(plush_scratch(cook), &names, params->widgets.items[w].key);
    return plush_fail(cook, "`handles` names the widget '%s', which is not among the %zu that there are%s", name,
                      names.count, morph_hint(plush_scratch(cook), name, names));
}

bool widgets_drive(PlushCook *cook, const PlushParams *params, const MorphSet *set, float *weights)
{
    for (size_t h = 0; h < params->handles.count; h++)
        if (!check_handle(cook, params, params->handles.items[h].key))
            return false;
    for (size_t w = 0; w < params->widgets.count; w++) {
        const PlushData *widget = &params->widgets.items[w], *targets = plush_data_find(widget, "targets");
        WidgetWeights given = widget_weights(kind_of(widget), handle_of(params, widget));
        for (size_t i = 0; i < targets->count; i++)
            if (*targets->items[i].text)
                weights[morph_set_find(cook, set, targets->items[i].text, widget->key)] += given.of[i];
    }
    return true;
}

static PlushData pair_of(PlushArena *arena, Vec2 place)
{
    PlushData pair = PLUSH_DATA_EMPTY_LIST;
    plush_data_push(arena, &pair, PLUSH_DATA_OF_NUMBER(place.x));
    plush_data_push(arena, &pair, PLUSH_DATA_OF_NUMBER(place.y));
    return pair;
}

const char *widgets_describe(PlushArena *arena, const PlushParams *params)
{
    PlushData all = PLUSH_DATA_EMPTY_LIST;
    for (size_t w = 0; w < params->widgets.count; w++) {
        const PlushData *widget = &params->widgets.items[w];
        PlushData entry = PLUSH_DATA_EMPTY_RECORD, places = PLUSH_DATA_EMPTY_LIST;
        WidgetKind kind = kind_of(widget);
        for (size_t i = 0; kind != WIDGET_NONE && i < widget_places(kind); i++)
            plush_data_push(arena, &places, pair_of(arena, widget_place(kind, i)));
        plush_data_put(arena, &entry, "name", PLUSH_DATA_OF_TEXT(widget->key));
        const PlushData *ties = plush_data_find(widget, "on");
        plush_data_put(arena, &entry, "kind", PLUSH_DATA_OF_TEXT(KINDS[kind]));
        plush_data_put(arena, &entry, "targets", *plush_data_find(widget, "targets"));
        plush_data_put(arena, &entry, "on", ties ? *ties : PLUSH_DATA_EMPTY_LIST);
        plush_data_put(arena, &entry, "places", places);
        plush_data_put(arena, &entry, "handle", pair_of(arena, widget_clamp(kind, handle_of(params, widget))));
        plush_data_push(arena, &all, entry);
    }
    return plush_data_json(arena, &all);
}
