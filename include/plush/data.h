// Small trees of plain data: structured parameters, results of expressions, reports.
#ifndef PLUSH_DATA_H
#define PLUSH_DATA_H

#include "plush/base.h"

PLUSH_BEGIN

typedef enum {
    PLUSH_DATA_NONE,
    PLUSH_DATA_BOOL,
    PLUSH_DATA_NUMBER,
    PLUSH_DATA_TEXT,
    PLUSH_DATA_LIST, // Vectors are lists of numbers.
    PLUSH_DATA_RECORD,
} PlushDataType;

typedef struct PlushData PlushData;
struct PlushData {
    PlushDataType type;
    uint32_t count;  // Items of a list, or fields of a record.
    const char *key; // Set on the fields of a record.
    union {
        bool flag;
        double number;
        const char *text;
        const PlushData *items;
    };
};

#define PLUSH_DATA_OF_BOOL(value) ((PlushData){.type = PLUSH_DATA_BOOL, .flag = (value)})
#define PLUSH_DATA_OF_NUMBER(value) ((PlushData){.type = PLUSH_DATA_NUMBER, .number = (double)(value)})
#define PLUSH_DATA_OF_TEXT(value) ((PlushData){.type = PLUSH_DATA_TEXT, .text = (value)})
#define PLUSH_DATA_EMPTY_LIST ((PlushData){.type = PLUSH_DATA_LIST})
#define PLUSH_DATA_EMPTY_RECORD ((PlushData){.type = PLUSH_DATA_RECORD})

// Add to a list or record that was built from empty by these calls alone. Text and keys are not copied.
PLUSH_API bool plush_data_push(PlushArena *arena, PlushData *list, PlushData item);
PLUSH_API bool plush_data_put(PlushArena *arena, PlushData *record, const char *key, PlushData field);

// NULL if `record` is NULL, is not a record or lacks the key.
PLUSH_API const PlushData *plush_data_find(const PlushData *record, const char *key);
// A field's value: 0, or "", if it is missing or of another type. A bool counts as 0 or 1.
PLUSH_API double plush_data_number(const PlushData *record, const char *key);
PLUSH_API const char *plush_data_text(const PlushData *record, const char *key);
PLUSH_API PlushVec3 plush_data_vec3(const PlushData *record, const char *key);

PLUSH_API PlushData plush_data_copy(PlushArena *arena, const PlushData *data);
// JSON on one line. Whole numbers have no decimal point; bytes that are not UTF-8 become U+FFFD.
PLUSH_API const char *plush_data_json(PlushArena *arena, const PlushData *data);

PLUSH_END

#endif
