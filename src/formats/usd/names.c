#include "formats/usd/names.h"

#include "base/text.h"

#include <ctype.h>

const UsdAlias USD_ALIASES[] = {
    {"N", "normals", PLUSH_TYPE_NORMAL},
    {"width", "widths", PLUSH_TYPE_FLOAT},
    {"v", "velocities", PLUSH_TYPE_VECTOR},
    {"id", "ids", PLUSH_TYPE_INT},
    {"hole", "holeIndices", PLUSH_TYPE_BOOL},
    {"Cd", "primvars:displayColor", PLUSH_TYPE_VEC3},
    {0},
};

const char *usd_our_name(const char *property)
{
    const char *name = property + strlen("primvars:");
    for (const UsdAlias *alias = USD_ALIASES; alias->ours; alias++)
        if (string_equal(alias->property, property) ||
            (string_equal(alias->property, name) && alias->type != PLUSH_TYPE_INT && alias->type != PLUSH_TYPE_BOOL))
            return alias->ours;
    return name;
}

char *usd_identifier(PlushArena *arena, const char *text, size_t size, char also)
{
    Text name = {arena};
    bool starts = true;
    for (size_t i = 0; i < size; i++) {
        unsigned char letter = (unsigned char)text[i];
        size_t length = utf8_length(text + i, size - i);
        if (starts && isdigit(letter))
            text_add(&name, "_", 1);
        starts = !starts && letter == (unsigned char)also && i + 1 < size;
        if (starts || isalnum(letter) || length > 1)
            text_add(&name, text + i, length);
        else
            text_add(&name, "_", 1);
        i += length ? length - 1 : 0;
    }
    return string_copy(arena, name.size ? text_string(&name) : "_");
}
