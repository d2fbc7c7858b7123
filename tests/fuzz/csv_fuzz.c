#include "base/csv.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    PlushArena *arena;
    const char *text;
    size_t size;
} Input;

static bool parse(void *context, PlushError *error)
{
    const Input *input = context;
    Csv csv;
    if (!csv_parse(input->arena, input->text, input->size, &csv, error))
        return false;
    for (size_t i = 0; i < csv.row_count * csv.column_count; i++) {
        if (csv.cells[i].line < 1 || !*csv.names[i % csv.column_count])
            abort();
        csv_number(csv.separator, csv.cells[i].text, &(double){0});
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    PlushArena *arena = plush_arena_create(NULL);
    char *text = memcpy(PLUSH_NEW(arena, char, size + 1), bytes, size);
    plush_guard(parse, &(Input){arena, text, size}, &(PlushError){0});
    plush_arena_destroy(arena);
    return 0;
}
