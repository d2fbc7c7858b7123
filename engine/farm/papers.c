#include "engine/farm/papers.h"

#include "base/files.h"
#include "base/text.h"

#include <jansson.h>

char *paper_text(PlushArena *arena, const char *path)
{
    PlushArena *scratch = plush_arena_create(arena);
    PlushError ignored;
    const PlushFile *file = plush_files_open(files_create(scratch, NULL), path, &ignored);
    char *text = file ? plush_file_read_all(arena, file, &ignored) : NULL;
    plush_arena_destroy(scratch);
    return text;
}

static PlushData data_of_json(PlushArena *arena, json_t *json)
{
    if (json_is_string(json))
        return PLUSH_DATA_OF_TEXT(string_copy(arena, json_string_value(json)));
    if (json_is_number(json))
        return PLUSH_DATA_OF_NUMBER(json_number_value(json));
    if (json_is_boolean(json))
        return PLUSH_DATA_OF_BOOL(json_is_true(json));
    PlushData data = {json_is_array(json)    ? PLUSH_DATA_LIST
                      : json_is_object(json) ? PLUSH_DATA_RECORD
                                             : PLUSH_DATA_NONE};
    for (size_t i = 0; i < json_array_size(json); i++)
        plush_data_push(arena, &data, data_of_json(arena, json_array_get(json, i)));
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
        plush_data_put(arena, &data, string_copy(arena, json_object_iter_key(at)),
                       data_of_json(arena, json_object_iter_value(at)));
    return data;
}

static void release_json(void *json) { json_decref(json); }

PlushData paper_json(PlushArena *arena, const char *path)
{
    PlushArena *scratch = plush_arena_create(arena);
    const char *text = paper_text(scratch, path);
    json_t *json = text ? json_loads(text, 0, NULL) : NULL;
    plush_arena_defer(scratch, release_json, json);
    PlushData data = data_of_json(arena, json);
    plush_arena_destroy(scratch);
    return data;
}

const PlushData *data_list(const PlushData *record, const char *key)
{
    static const PlushData EMPTY = {PLUSH_DATA_LIST};
    const PlushData *field = plush_data_find(record, key);
    return field && field->type == PLUSH_DATA_LIST ? field : &EMPTY;
}

void data_add_texts(PlushArena *arena, const PlushData *record, const char *key, NameList *texts)
{
    const PlushData *list = data_list(record, key);
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].type == PLUSH_DATA_TEXT)
            LIST_PUSH(arena, texts, string_copy(arena, list->items[i].text));
}

NameList text_lines(PlushArena *arena, const char *text)
{
    NameList lines = {0};
    char *rest, *line = strtok_r(string_copy(arena, text ? text : ""), "\n", &rest);
    for (; line; line = strtok_r(NULL, "\n", &rest))
        LIST_PUSH(arena, &lines, line);
    return lines;
}
