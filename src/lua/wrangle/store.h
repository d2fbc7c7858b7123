// An attribute as Lua reads and writes it: in doubles, with positions in world space.
#pragma once

#include "lua/vector.h"
#include "plush/data.h"
#include "plush/value.h"

enum { TYPE_UNKNOWN = -1 };

typedef struct {
    const char *name;
    PlushDomain domain;
    PlushType type;
    void *items;                    // NULL, with no `strings`, reads as zero everywhere.
    const char *text;               // What the items of a text attribute point into.
    const char **strings;           // Instead of both, in one that is being written. NULL stands for "".
    bool uniform;                   // The first item serves for every element.
    double origin[MOST_COMPONENTS]; // Of positions; zero for other types.
} Store;

// A value on its way from Lua to an attribute. It must not be copied.
typedef struct {
    PlushType type; // Bool, float, vec2, vec3, vec4 or text.
    Operand numbers;
    const char *text;
} Given;

// Components in an item; 0 for text.
int type_width(PlushType type);
// Checks a record from attributes' names to the names of types.
bool types_check(const PlushData *types, PlushError *error);
// The type that the record gives an attribute, or TYPE_UNKNOWN.
int type_declared(const PlushData *types, const char *name);
// The type that an attribute has by convention, such as normal for N, or TYPE_UNKNOWN.
int type_conventional(const char *name);

// For reading only.
Store store_of(const PlushAttribute *attribute, PlushVec3d origin);
// A store to write, with an item for each of the part's elements. It starts as `initial`, whose items must be of the
// same width, or as zero if that is NULL.
Store store_create(PlushArena *arena, const PlushPart *part, const char *name, PlushDomain domain, PlushType type,
                   const Store *initial);
// Makes it the part's attribute or, if it is P, the part's points.
void store_attach(PlushArena *arena, const Store *store, PlushPart *part);

// One component of `count` consecutive items.
void store_read(const Store *store, int component, size_t first, size_t count, double *values);
const char *store_text(const Store *store, size_t index);
// Pushes `count` consecutive items, as an array if there are several; one component of them, unless that is -1. With
// `arrays`, a bool is a number even alone.
void store_push(lua_State *lua, const Store *store, int component, size_t first, size_t count, bool arrays);

// Raises if the value is nothing that an attribute can hold.
void given_read(lua_State *lua, int index, const char *name, Given *given);
// Writes it to `count` consecutive items, or to one component of them, skipping those whose flag is not set (`flags`
// may be NULL). Text is copied to the arena. Fails if the type does not fit or a number is not finite.
bool store_write(PlushArena *arena, const Store *store, int component, size_t first, size_t count, const double *flags,
                 const Given *given, PlushError *error);
