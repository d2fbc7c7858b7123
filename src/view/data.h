// Shorthand for plain data.
#pragma once

#include "plush/data.h"

// Fails on anything but well-formed JSON.
bool data_from_json(PlushArena *arena, const char *text, size_t size, PlushData *data, PlushError *error);
// A list's items; an empty list for anything else, NULL included.
PlushData data_as_list(const PlushData *list);
// The same for a record.
PlushData data_as_record(const PlushData *record);
// A list's items that are text.
const char **data_texts(PlushArena *arena, const PlushData *list, size_t *count);
PlushData data_of_names(PlushArena *arena, const char *const *texts, size_t count);
PlushData data_of_place(PlushArena *arena, PlushVec3d place);
// {key: field}
PlushData data_of_field(PlushArena *arena, const char *key, PlushData field);

// The text is copied.
static inline void put_text(PlushArena *arena, PlushData *record, const char *key, const char *text)
{
    plush_data_put(arena, record, key, PLUSH_DATA_OF_TEXT(plush_format(arena, "%s", text)));
}

static inline void put_number(PlushArena *arena, PlushData *record, const char *key, double number)
{
    plush_data_put(arena, record, key, PLUSH_DATA_OF_NUMBER(number));
}
