#include "plush/data.h"

#include "base/entry.h"
#include "base/list.h"
#include "base/text.h"

#include <math.h>

static bool has_items(const PlushData *data)
{
    return data->type == PLUSH_DATA_LIST || data->type == PLUSH_DATA_RECORD;
}

bool plush_data_put(PlushArena *arena, PlushData *record, const char *key, PlushData field)
{
    GUARDED(NULL, false);
    PlushData *items = array_extend(arena, record->items, record->count, sizeof field);
    field.key = key;
    items[record->count++] = field;
    record->items = items;
    return true;
}

bool plush_data_push(PlushArena *arena, PlushData *list, PlushData item)
{
    return plush_data_put(arena, list, NULL, item);
}

const PlushData *plush_data_find(const PlushData *record, const char *key)
{
    if (record && record->type == PLUSH_DATA_RECORD)
        for (size_t i = 0; i < record->count; i++)
            if (string_equal(record->items[i].key, key))
                return &record->items[i];
    return NULL;
}

static double as_number(const PlushData *data)
{
    if (data && data->type == PLUSH_DATA_BOOL)
        return data->flag;
    return data && data->type == PLUSH_DATA_NUMBER ? data->number : 0;
}

double plush_data_number(const PlushData *record, const char *key) { return as_number(plush_data_find(record, key)); }

const char *plush_data_text(const PlushData *record, const char *key)
{
    const PlushData *field = plush_data_find(record, key);
    return field && field->type == PLUSH_DATA_TEXT ? field->text : "";
}

PlushVec3 plush_data_vec3(const PlushData *record, const char *key)
{
    const PlushData *field = plush_data_find(record, key);
    if (!field || field->type != PLUSH_DATA_LIST || field->count != 3)
        return (PlushVec3){0};
    const PlushData *items = field->items;
    return (PlushVec3){(float)as_number(&items[0]), (float)as_number(&items[1]), (float)as_number(&items[2])};
}

PlushData plush_data_copy(PlushArena *arena, const PlushData *data)
{
    GUARDED(NULL, (PlushData){0});
    PlushData copy = *data;
    if (data->key)
        copy.key = string_copy(arena, data->key);
    if (data->type == PLUSH_DATA_TEXT)
        copy.text = string_copy(arena, data->text);
    if (has_items(data)) {
        PlushData *items = PLUSH_NEW_RAW(arena, PlushData, data->count);
        for (size_t i = 0; i < data->count; i++)
            items[i] = plush_data_copy(arena, &data->items[i]);
        copy.items = items;
    }
    return copy;
}

static void add_json_string(Text *json, const char *string)
{
    text_add(json, "\"", 1);
    for (const char *at = string, *end = at + strlen(at); at < end;) {
        size_t length = utf8_length(at, (size_t)(end - at));
        if (!length)
            text_print(json, "\\ufffd");
        else if (*at == '"' || *at == '\\' || *at == '\n')
            text_print(json, "\\%c", *at == '\n' ? 'n' : *at);
        else if ((unsigned char)*at < ' ')
            text_print(json, "\\u%04x", (unsigned)*at);
        else
            text_add(json, at, length);
        at += length ? length : 1;
    }
    text_add(json, "\"", 1);
}

static void add_json(Text *json, const PlushData *data)
{
    bool record = data->type == PLUSH_DATA_RECORD;
    if (has_items(data)) {
        text_add(json, record ? "{" : "[", 1);
        for (size_t i = 0; i < data->count; i++) {
            text_add(json, ", ", i ? 2 : 0);
            if (record) {
                add_json_string(json, data->items[i].key);
                text_add(json, ": ", 2);
            }
            add_json(json, &data->items[i]);
        }
        text_add(json, record ? "}" : "]", 1);
    } else if (data->type == PLUSH_DATA_TEXT) {
        add_json_string(json, data->text);
    } else if (data->type == PLUSH_DATA_NUMBER && isfinite(data->number)) {
        text_add_number(json, data->number);
    } else {
        text_print(json, "%s", data->type != PLUSH_DATA_BOOL ? "null" : data->flag ? "true" : "false");
    }
}

const char *plush_data_json(PlushArena *arena, const PlushData *data)
{
    GUARDED(NULL, NULL);
    Text json = {arena};
    add_json(&json, data);
    return text_string(&json);
}
