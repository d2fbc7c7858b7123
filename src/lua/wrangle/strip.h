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
    int width;                      // Components in an item; 0 for text.
    void *items;                    // NULL, with no `strings`, reads as zero everywhere.
    const char *text;               // What the items of a text attribute point into.
    const char **strings;           // Instead of both, in one that is being written. NULL stands for "".
    bool uniform;                   // The first item serves for every element.
    double origin[MOST_COMPONENTS]; // Of positions; zero for other types.
} Strip;

// A value on its way from Lua to an attribute. It must not be copied.
typedef struct {
    PlushType type;  // Bool, float, vec2, vec3, vec4 or text.
    Operand numbers; // Of width 0 for text.
    const char *text;
} Given;

// Checks a record from attributes' names to the names of types.
bool types_check(const PlushData *types, PlushError *error);
// The type that the record gives an attribute, or TYPE_UNKNOWN.
int type_declared(const PlushData *types, const char *name);
// The type that an attribute has by convention, such as normal for N, or TYPE_UNKNOWN.
int type_conventional(const char *name);

// For reading only. An attribute with no items reads as zero.
Strip strip_of(const PlushAttribute *attribute, PlushVec3d origin);
// A strip to write, with an item for each of the part's elements. It starts as `initial`, whose items must be of the
// same width, or as zero if that is NULL.
Strip strip_create(PlushArena *arena, const PlushPart *part, const char *name, PlushDomain domain, PlushType type,
                   const Strip *initial);
// Makes it the part's attribute or, if it is P, the part's points.
void strip_attach(PlushArena *arena, const Strip *strip, PlushPart *part);

// One component of `count` consecutive items.
void strip_read(const Strip *strip, int component, size_t first, size_t count, double *values);
// Pushes `count` consecutive items, as an array if there are several; one component of them, unless that is -1. With
// `arrays`, a bool is a number even alone.
void strip_push(lua_State *lua, const Strip *strip, int component, size_t first, size_t count, bool arrays);

// Raises if the value is nothing that an attribute can hold.
void given_read(lua_State *lua, int index, const char *name, Given *given);
// Writes it to `count` consecutive items, or to one component of them, skipping those whose flag is not set (`flags`
// may be NULL). Text is copied to the arena. Fails if the type does not fit or a number is not finite.
bool strip_write(PlushArena *arena, const Strip *strip, int component, size_t first, size_t count, const double *flags,
                 const Given *given, PlushError *error);
