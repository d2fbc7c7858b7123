// The free names of Lua source: those that no `local`, loop or function declares.
#pragma once

#include "base/list.h"

typedef struct {
    const char *name;
    int line;          // From 1.
    size_t begin, end; // The bytes of the name and, if it has one, its component.
    int component;     // 0 to 3 if it is followed by .x, .y, .z or .w and nothing more; else -1.
    bool called;       // name(...)
    bool indexed;      // name.field or name[key]
    bool assigned;     // name = ..., or name.x = ...
    bool edited;       // name[key] = ..., or the same with any other field.
    bool defined;      // function name() ... end
    const char *key;   // NULL, or what free_names_respell is to have it look up instead.
} NameUse;

typedef LIST(NameUse) NameUses;

// Every use, in order. For source that Lua will refuse, the answer means nothing.
NameUses free_names_find(PlushArena *arena, const char *source);
// The source with each use that has a key spelt as a look-up of that key. Lines keep their numbers.
const char *free_names_respell(PlushArena *arena, const char *source, NameUses uses);
