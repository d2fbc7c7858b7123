// The tables of a crate, which give a layer its specs and their fields.
#include "base/guard.h"
#include "base/text.h"
#include "formats/usd/crate.h"

#include <stdlib.h>

enum { OLDEST_VERSION = 4, NEWEST_VERSION = 14, MOST_SECTIONS = 64 };

typedef struct {
    Crate *crate;
    UsdLayer *layer;
    PlushArena *arena; // The layer's. The cursor's is for what is needed only here.
    CrateCursor cursor;
    const CrateSection *sections;
    size_t section_count;
    UsdField *sets; // Runs of fields, each ended by one with no name.
    size_t set_size;
} Tables;

// Moves to the section, and reads the count that it starts with.
static uint64_t enter(Tables *tables, const char *name)
{
    for (size_t i = 0; i < tables->section_count; i++)
        if (!strncmp(tables->sections[i].name, name, sizeof tables->sections[i].name)) {
            tables->cursor.at = tables->sections[i].start;
            return crate_u64(&tables->cursor);
        }
    crate_damaged(&tables->cursor, plush_format(tables->arena, "it has no %s section", name));
}

static void read_header(Tables *tables)
{
    CrateHeader header;
    crate_read(&tables->cursor, &header, sizeof header);
    const uint8_t *v = header.version;
    if (v[0] || v[1] < OLDEST_VERSION || v[1] > NEWEST_VERSION)
        guard_raise("%s is a usdc file of version %d.%d.%d, and plush reads 0.%d to 0.%d: convert it with `usdcat FILE "
                    "-o NEW.usda`",
                    tables->crate->name, v[0], v[1], v[2], OLDEST_VERSION, NEWEST_VERSION);
    tables->crate->version = v[1];
    tables->cursor.at = header.contents;
    tables->section_count = crate_u64(&tables->cursor);
    if (tables->section_count > MOST_SECTIONS)
        crate_damaged(&tables->cursor, "it claims too many sections");
    tables->sections = crate_array(&tables->cursor, tables->section_count, sizeof(CrateSection));
}

static void read_names(Tables *tables)
{
    Crate *crate = tables->crate;
    CrateCursor *cursor = &tables->cursor;
    size_t count = enter(tables, "TOKENS"), size;
    const char *packed = crate_inflate(cursor, crate_u64(cursor), &size);
    const char *text = PLUSH_COPY(tables->arena, char, packed, size + 1), *end = text + size;
    crate->tokens = PLUSH_NEW_RAW(tables->arena, const char *, min_size(count, size));
    for (; crate->token_count < count; text += strlen(text) + 1) {
        if (text >= end)
            crate_damaged(cursor, "it has fewer names than it claims");
        crate->tokens[crate->token_count++] = text;
    }
    crate->string_count = enter(tables, "STRINGS");
    const uint32_t *strings = crate_array(cursor, crate->string_count, sizeof *strings);
    crate->strings = PLUSH_COPY(tables->arena, uint32_t, strings, crate->string_count);
}

static void read_fields(Tables *tables)
{
    CrateCursor *cursor = &tables->cursor;
    size_t count = enter(tables, "FIELDS"), size;
    const uint32_t *names = crate_integers(cursor, count, sizeof *names);
    const uint64_t *places = (const void *)crate_inflate(cursor, count * sizeof *places, &size);
    if (size != count * sizeof *places)
        crate_damaged(cursor, "it has fewer fields than it claims");

    tables->set_size = enter(tables, "FIELDSETS");
    const uint32_t *members = crate_integers(cursor, tables->set_size, sizeof *members);
    tables->sets = PLUSH_NEW(tables->arena, UsdField, tables->set_size + 1);
    for (size_t i = 0; i < tables->set_size; i++) {
        if (members[i] == UINT32_MAX)
            continue;
        if (members[i] >= count)
            crate_damaged(cursor, "a field is out of range");
        tables->sets[i] = (UsdField){crate_token(cursor, names[members[i]]), places[members[i]]};
    }
}

static void read_paths(Tables *tables)
{
    Crate *crate = tables->crate;
    CrateCursor *cursor = &tables->cursor;
    size_t claimed = enter(tables, "PATHS"), count = crate_u64(cursor);
    const uint32_t *indices = crate_integers(cursor, count, sizeof *indices);
    const int32_t *names = crate_integers(cursor, count, sizeof *names);
    const int32_t *jumps = crate_integers(cursor, count, sizeof *jumps);
    if (claimed > count + 1) // The empty path has a number, but no place in the tree.
        crate_damaged(cursor, "it has fewer paths than it claims");
    crate->path_count = claimed;
    crate->paths = PLUSH_NEW(tables->arena, UsdSpec *, claimed);
    UsdSpec **parents = PLUSH_NEW(cursor->arena, UsdSpec *, count);
    for (size_t i = 0; i < count; i++) {
        bool has_child = jumps[i] > 0 || jumps[i] == CRATE_CHILD_NEXT;
        size_t sibling = jumps[i] > 0 ? i + (size_t)jumps[i] : jumps[i] == CRATE_SIBLING_NEXT ? i + 1 : 0;
        if (indices[i] >= claimed || (i && !parents[i]) || sibling >= count || (has_child && i + 1 >= count))
            crate_damaged(cursor, "its paths do not form a tree");
        UsdSpec *spec = &tables->layer->root;
        if (i)
            spec =
                usd_spec_add(tables->arena, parents[i], crate_token(cursor, (uint64_t)llabs(names[i])), names[i] < 0);
        crate->paths[indices[i]] = spec;
        if (has_child)
            parents[i + 1] = spec;
        if (sibling)
            parents[sibling] = parents[i];
    }
}

static void read_specs(Tables *tables)
{
    enum { MOST_FIELDS = 4096 };
    CrateCursor *cursor = &tables->cursor;
    size_t count = enter(tables, "SPECS");
    const uint32_t *paths = crate_integers(cursor, count, sizeof *paths);
    const uint32_t *sets = crate_integers(cursor, count, sizeof *sets);
    for (size_t i = 0; i < count; i++) {
        UsdSpec *spec = paths[i] < tables->crate->path_count ? tables->crate->paths[paths[i]] : NULL;
        if (!spec || sets[i] >= tables->set_size)
            crate_damaged(cursor, "a spec is out of range");
        spec->fields.items = tables->sets + sets[i];
        for (spec->fields.count = 0; spec->fields.items[spec->fields.count].name; spec->fields.count++)
            if (spec->fields.count > MOST_FIELDS)
                crate_damaged(cursor, "a spec has thousands of fields");
    }
}

// The table of paths also holds those that are only pointed at, and is not in the order in which prims were written.
static void settle(Tables *tables, UsdSpec *spec)
{
    size_t kept = 0;
    for (size_t i = 0; i < spec->properties.count; i++) {
        UsdSpec *property = spec->properties.items[i];
        if (property->fields.count)
            spec->properties.items[kept++] = property;
        else
            *map_slot_name(tables->arena, &spec->property_names, property->name) = NULL;
    }
    spec->properties.count = kept;

    UsdSpecList all = spec->children;
    Map listed = {0};
    spec->children = (UsdSpecList){0};
    UsdValue order = usd_spec_value(tables->cursor.arena, spec, "primChildren");
    for (size_t i = 0; order.kind == USD_TEXT && i < order.count; i++) {
        UsdSpec *child = map_get_name(&spec->child_names, order.texts[i]);
        void **slot = map_slot_name(tables->cursor.arena, &listed, order.texts[i]);
        if (child && !*slot)
            LIST_PUSH(tables->arena, &spec->children, child);
        *slot = spec;
    }
    for (size_t i = 0; i < all.count; i++) {
        UsdSpec *child = all.items[i];
        if (*child->name == '{')
            LIST_PUSH(tables->arena, &spec->children, child);
        else if (!map_get_name(&listed, child->name))
            *map_slot_name(tables->arena, &spec->child_names, child->name) = NULL;
        settle(tables, child);
    }
}

void usd_read_crate(PlushArena *arena, const PlushFile *file, UsdLayer *layer)
{
    Crate *crate = PLUSH_NEW(arena, Crate, 1);
    *crate = (Crate){file, layer->name};
    layer->reader = crate;
    layer->decode = crate_decode;
    Tables tables = {crate, layer, arena, {crate, plush_arena_create(arena)}};
    read_header(&tables);
    read_names(&tables);
    read_fields(&tables);
    read_paths(&tables);
    read_specs(&tables);
    settle(&tables, &layer->root);
    plush_arena_destroy(tables.cursor.arena);
}
