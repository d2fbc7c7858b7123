// Reading the small files that jobs and earlier calls leave behind.
#pragma once

#include "base/list.h"
#include "plush/data.h"

// NULL if it cannot be read.
char *paper_text(PlushArena *arena, const char *path);
// PLUSH_DATA_NONE if it cannot be read.
PlushData paper_json(PlushArena *arena, const char *path);

// The list in a record's field; an empty one if there is none.
const PlushData *data_list(const PlushData *record, const char *key);
// Adds the texts in such a list.
void data_add_texts(PlushArena *arena, const PlushData *record, const char *key, NameList *texts);
// The lines that are not empty. `text` may be NULL.
NameList text_lines(PlushArena *arena, const char *text);
