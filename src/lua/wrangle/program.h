// What a wrangle's free names stand for.
#pragma once

#include "lua/wrangle/subject.h"
#include "lua/wrangle/wrangle.h"
#include "plush/node.h"

#include <stdatomic.h>

// An attribute that the code names.
typedef struct {
    const char *name;
    size_t number;   // Among the program's columns.
    int first_line;  // That assigns to it; 0 if none does.
    bool frozen;     // The code indexes into it to assign, which would change only a copy.
    bool settled;    // Its type was known before the code ran.
    atomic_int type; // If the code assigns to a new attribute, the first value decides.
    Strip *strips;   // One for each part.
} Column;

typedef enum {
    // These are the same for every element.
    BINDING_LIBRARY,
    BINDING_DATA,
    BINDING_RAMP,
    BINDING_SUBJECT,
    BINDING_INPUTS,
    // These are not.
    BINDING_COLUMN,
    BINDING_INDEX,
    BINDING_PART,
} BindingKind;

typedef struct {
    const char *key; // The name as the compiled code spells it: P, P.y or length().
    const char *name;
    BindingKind kind;
    int component; // Of a column; -1 for all.
    union {
        PlushData data;
        const PlushRamp *ramp;
        Subject *subject;
        Column *column;
    };
} Binding;

typedef struct {
    const Wrangle *wrangle;
    PlushDomain domain;
    Subject *in, **inputs;
    size_t element_count;
    const char *code; // With the bindings' keys in place of names, on the same lines.
    LIST(Binding) bindings;
    LIST(Column *) columns;
} Program;

// Fills in the code, the bindings and the columns' names. It runs in a sandbox whose global table is complete, and
// raises Lua errors.
void program_bind(lua_State *lua, PlushArena *arena, Program *program);
// Raises the error for a name that stands for nothing, with the nearest that does.
_Noreturn void program_refuse_name(lua_State *lua, PlushArena *arena, const Program *program, const char *name);
