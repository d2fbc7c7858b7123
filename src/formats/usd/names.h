// What USD calls the attributes that we know by name.
#pragma once

#include "plush/value.h"

typedef struct {
    const char *ours, *property;
    PlushType type;
} UsdAlias;

extern const UsdAlias USD_ALIASES[]; // Ends with a NULL name.

// For a property that starts with "primvars:". The result is part of it, or constant.
const char *usd_our_name(const char *property);
// The text as a prim's or a property's name: anything but letters, digits and the `also` becomes an underscore.
char *usd_identifier(PlushArena *arena, const char *text, size_t size, char also);
