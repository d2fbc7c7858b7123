#include "view/data.h"

#include <jansson.h>

static PlushData convert(PlushArena *arena, json_t *json)
{
    PlushData data = json_is_array(json) ? PLUSH_DATA_EMPTY_LIST : PLUSH_DATA_EMPTY_RECORD;
    switch (json_typeof(json)) {
    case JSON_OBJECT:
        for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
            plush_data_put(arena, &data, plush_format(arena, "%s", json_object_iter_key(at)),
                           convert(arena, json_object_iter_value(at)));
        return data;
    case JSON_ARRAY:
        for (size_t i = 0; i < json_array_size(json); i++)
            plush_data_push(arena, &data, convert(arena, json_array_get(json, i)));
        return data;
    case JSON_STRING:
        return PLUSH_DATA_OF_TEXT(plush_format(arena, "%s", json_string_value(json)));
    case JSON_NULL:
        return (PlushData){0};
    default:
        return json_is_number(json) ? PLUSH_DATA_OF_NUMBER(json_number_value(json))
                                    : PLUSH_DATA_OF_BOOL(json_is_true(json));
    }
}

static void release(void *json) { json_decref(json); }

bool data_from_json(PlushArena *arena, const char *text, size_t size, PlushData *data, PlushError *error)
{
    json_error_t fault;
    json_t *json = json_loadb(text, size, JSON_DECODE_INT_AS_REAL, &fault);
    if (!json)
        return plush_error_set(error, "the request is not JSON: %s", fault.text);
    plush_arena_defer(arena, release, json);
    *data = convert(arena, json);
    return true;
}

PlushData data_as_list(const PlushData *list)
{
    return list && list->type == PLUSH_DATA_LIST ? *list : PLUSH_DATA_EMPTY_LIST;
}

PlushData data_as_record(const PlushData *record)
{
    return record && record->type == PLUSH_DATA_RECORD ? *record : PLUSH_DATA_EMPTY_RECORD;
}

const char **data_texts(PlushArena *arena, const PlushData *list, size_t *count)
{
    PlushData items = data_as_list(list);
    const char **texts = PLUSH_NEW(arena, const char *, items.count);
    *count = 0;
    for (size_t i = 0; i < items.count; i++)
        if (items.items[i].type == PLUSH_DATA_TEXT)
            texts[(*count)++] = plush_format(arena, "%s", items.items[i].text);
    return texts;
}

PlushData data_of_names(PlushArena *arena, const char *const *texts, size_t count)
{
    PlushData list = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; i < count; i++)
        plush_data_push(arena, &list, PLUSH_DATA_OF_TEXT(texts[i]));
    return list;
}

PlushData data_of_place(PlushArena *arena, PlushVec3d place)
{
    const PlushData numbers[] = {PLUSH_DATA_OF_NUMBER(place.x), PLUSH_DATA_OF_NUMBER(place.y),
                                 PLUSH_DATA_OF_NUMBER(place.z)};
    return (PlushData){PLUSH_DATA_LIST, 3, .items = PLUSH_COPY(arena, PlushData, numbers, 3)};
}

PlushData data_of_field(PlushArena *arena, const char *key, PlushData field)
{
    PlushData record = PLUSH_DATA_EMPTY_RECORD;
    plush_data_put(arena, &record, key, field);
    return record;
}
