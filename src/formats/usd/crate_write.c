// Writes a crate of version 0.8.0. Arrays are stored plain, so that they go from memory to the file in one copy.
#include "base/guard.h"
#include "base/text.h"
#include "formats/usd/crate.h"
#include "formats/usd/draft.h"

#include <lz4.h>

// Each token is also the string of the same number.
typedef struct {
    Map numbers;
    Text text;
    uint32_t count;
} Tokens;

typedef LIST(uint64_t) Places;

// Where the number of a path is to go, once that is known.
typedef struct {
    uint64_t offset;
    const char *path;
} Link;

typedef struct {
    UsdDraft *draft;
    PlushArena *arena;
    IndexList field_names, sets, path_names, jumps, spec_sets, spec_kinds;
    Places field_places;
    const UsdDraftProperty *timed; // The last to have samples, and where its times are.
    uint64_t times_place;
    LIST(Link) links;
} Tables;

static uint32_t token(UsdDraft *draft, const char *text)
{
    Tokens *tokens = draft->state;
    uint32_t *number = map_get_name(&tokens->numbers, text);
    if (!number) {
        number = PLUSH_COPY(draft->arena, uint32_t, &tokens->count, 1);
        *map_slot_name(draft->arena, &tokens->numbers, string_copy(draft->arena, text)) = number;
        text_add(&tokens->text, text, strlen(text) + 1);
        tokens->count++;
    }
    return *number;
}

static void put_u32(UsdDraft *draft, uint32_t number) { plush_sink_write(draft->sink, &number, sizeof number); }
static void put_u64(UsdDraft *draft, uint64_t number) { plush_sink_write(draft->sink, &number, sizeof number); }
static uint64_t coded(unsigned code, uint64_t payload) { return (uint64_t)code << CRATE_CODE_SHIFT | payload; }

// The place of a value that starts here. OpenUSD maps aligned arrays instead of copying them.
static uint64_t begin(UsdDraft *draft, unsigned code)
{
    plush_sink_write(draft->sink, &(uint64_t){0}, -plush_sink_size(draft->sink) % sizeof(uint64_t));
    return coded(code, plush_sink_size(draft->sink));
}

static void start(UsdDraft *draft)
{
    draft->state = PLUSH_COPY(draft->arena, Tokens, &(Tokens){.text = {draft->arena}}, 1);
    token(draft, ""); // A property's token is negated in the table of paths, so none may be number 0.
    plush_sink_write(draft->sink, &(CrateHeader){0}, sizeof(CrateHeader));
}

static uint64_t store(UsdDraft *draft, PlushArena *scratch, const char *type_name, UsdValue value)
{
    const UsdType *type = usd_type_named(type_name);
    bool is_array = string_ends(type_name, "[]");
    if (is_array && !value.count)
        return CRATE_ARRAY | coded(type->code, 0);
    if (!is_array && (value.kind == USD_TEXT || (value.kind == USD_INT && value.width == 1)))
        return CRATE_INLINE |
               coded(type->code, value.kind == USD_TEXT ? token(draft, value.texts[0]) : (uint32_t)value.ints[0]);
    uint64_t place = begin(draft, type->code) | (is_array ? CRATE_ARRAY : 0);
    size_t count = value.count * value.width;
    if (is_array)
        put_u64(draft, value.count);
    if (value.kind == USD_TEXT) {
        for (size_t i = 0; i < count; i++)
            put_u32(draft, token(draft, value.texts[i]));
    } else if (type->store == USD_STORE_BYTE) {
        uint8_t *bytes = PLUSH_NEW_RAW(scratch, uint8_t, count);
        for (size_t i = 0; i < count; i++)
            bytes[i] = (uint8_t)value.ints[i];
        plush_sink_write(draft->sink, bytes, count);
    } else if (type->store == USD_STORE_HALF) {
        for (size_t i = 0; i < count; i++)
            plush_sink_write(draft->sink, &(uint16_t){usd_half_of_float(value.floats[i])}, sizeof(uint16_t));
    } else if (type->store == USD_STORE_INT64) {
        for (size_t i = 0; i < count; i++)
            put_u64(draft, (uint64_t)(int64_t)value.ints[i]);
    } else {
        plush_sink_write(draft->sink, value.items, count * (value.kind == USD_DOUBLE ? sizeof(double) : sizeof(float)));
    }
    return place;
}

static uint64_t store_names(UsdDraft *draft, unsigned code, const char *const *names, size_t count)
{
    uint64_t place = begin(draft, code);
    put_u64(draft, count);
    for (size_t i = 0; i < count; i++)
        put_u32(draft, token(draft, names[i]));
    return place;
}

// A nested value stands behind an offset that steps over its data. Ours is already written, so there is none.
static void put_nested(UsdDraft *draft, uint64_t place)
{
    put_u64(draft, sizeof(uint64_t));
    put_u64(draft, place);
}

static uint64_t store_entry(Tables *tables, const UsdEntry *entry)
{
    UsdDraft *draft = tables->draft;
    UsdValue value = entry->value;
    if (value.kind != USD_DICTIONARY)
        return store(draft, tables->arena, entry->type, value);
    bool choices = string_equal(entry->key, "variantSelection");
    uint64_t *places = PLUSH_NEW(tables->arena, uint64_t, value.count);
    for (size_t i = 0; i < value.count; i++)
        places[i] = store_entry(tables, &value.entries[i]);
    uint64_t place = begin(draft, choices ? CRATE_VARIANT_CHOICES : CRATE_DICTIONARY);
    put_u64(draft, value.count);
    for (size_t i = 0; i < value.count; i++) {
        put_u32(draft, token(draft, value.entries[i].key));
        if (choices)
            put_u32(draft, (uint32_t)places[i]);
        else
            put_nested(draft, places[i]);
    }
    return place;
}

static uint64_t store_samples(Tables *tables, const UsdDraftProperty *property)
{
    UsdDraft *draft = tables->draft;
    size_t count = property->times.count;
    if (!tables->timed || tables->timed->times.count != count ||
        memcmp((const void *)tables->timed->times.items, property->times.items, count * sizeof(double)) != 0) {
        tables->timed = property;
        tables->times_place = begin(draft, CRATE_DOUBLES);
        put_u64(draft, count);
        plush_sink_write(draft->sink, property->times.items, count * sizeof(double));
    }
    uint64_t place = begin(draft, CRATE_SAMPLES);
    put_nested(draft, tables->times_place);
    put_nested(draft, count);
    plush_sink_write(draft->sink, property->places.items, count * sizeof(uint64_t));
    return place;
}

static void add_field(Tables *tables, const char *name, uint64_t place)
{
    LIST_PUSH(tables->arena, &tables->sets, (int32_t)tables->field_names.count);
    LIST_PUSH(tables->arena, &tables->field_names, (int32_t)token(tables->draft, name));
    LIST_PUSH(tables->arena, &tables->field_places, place);
}

static void add_token(Tables *tables, const char *name, const char *text)
{
    if (text)
        add_field(tables, name, CRATE_INLINE | coded(CRATE_TOKEN, token(tables->draft, text)));
}

// Specs and paths are numbered alike. The spec's fields follow, then end_fields.
static size_t begin_spec(Tables *tables, int32_t name, int32_t kind)
{
    LIST_PUSH(tables->arena, &tables->path_names, name);
    LIST_PUSH(tables->arena, &tables->jumps, CRATE_LEAF);
    LIST_PUSH(tables->arena, &tables->spec_sets, (int32_t)tables->sets.count);
    LIST_PUSH(tables->arena, &tables->spec_kinds, kind);
    return tables->jumps.count - 1;
}

static void end_fields(Tables *tables) { LIST_PUSH(tables->arena, &tables->sets, -1); }

static void add_property(Tables *tables, const UsdDraftProperty *property)
{
    UsdDraft *draft = tables->draft;
    begin_spec(tables, -(int32_t)token(draft, property->name),
               property->type ? CRATE_ATTRIBUTE_SPEC : CRATE_RELATIONSHIP_SPEC);
    add_field(tables, "custom", CRATE_INLINE | coded(CRATE_BOOL, false));
    add_field(tables, "variability", CRATE_INLINE | coded(CRATE_VARIABILITY, property->uniform || !property->type));
    add_token(tables, "typeName", property->type);
    add_token(tables, "interpolation", property->interpolation);
    if (property->has_default)
        add_field(tables, "default", property->default_place);
    if (property->times.count)
        add_field(tables, "timeSamples", store_samples(tables, property));
    if (!property->type) {
        add_field(tables, "targetPaths", begin(draft, CRATE_PATH_EDITS));
        plush_sink_write(draft->sink, &(uint8_t){CRATE_REPLACES | (property->target ? CRATE_HAS_SET : 0)}, 1);
    }
    if (property->target) {
        put_u64(draft, 1);
        LIST_PUSH(tables->arena, &tables->links, (Link){plush_sink_size(draft->sink), property->target});
        put_u32(draft, 0);
    }
    end_fields(tables);
}

static void add_sublayers(Tables *tables, UsdValue paths)
{
    add_field(tables, "subLayers", store_names(tables->draft, CRATE_STRINGS, paths.texts, paths.count));
    add_field(tables, "subLayerOffsets", begin(tables->draft, CRATE_RETIMES));
    put_u64(tables->draft, paths.count);
    for (size_t i = 0; i < paths.count; i++)
        plush_sink_write(tables->draft->sink, &USD_SAME_TIME, sizeof(UsdRetime));
}

static void add_schema(Tables *tables, const char *schema)
{
    add_field(tables, "apiSchemas", begin(tables->draft, CRATE_TOKEN_EDITS));
    plush_sink_write(tables->draft->sink, &(uint8_t){CRATE_HAS_PREPEND}, 1);
    put_u64(tables->draft, 1);
    put_u32(tables->draft, token(tables->draft, schema));
}

static void add_prim_fields(Tables *tables, const UsdDraftPrim *prim)
{
    if (prim->name)
        add_field(tables, "specifier", CRATE_INLINE | coded(CRATE_SPECIFIER, prim->specifier));
    add_token(tables, "typeName", prim->type);
    for (size_t i = 0; i < prim->metadata.count; i++) {
        const UsdEntry *entry = &prim->metadata.items[i];
        if (string_equal(entry->key, "subLayers"))
            add_sublayers(tables, entry->value);
        else if (string_equal(entry->key, "apiSchemas"))
            add_schema(tables, entry->value.texts[0]);
        else
            add_field(tables, entry->key, store_entry(tables, entry));
    }
    const char **names = PLUSH_NEW(tables->arena, const char *, prim->children.count + prim->properties.count);
    for (size_t i = 0; i < prim->children.count; i++)
        names[i] = prim->children.items[i]->name;
    if (prim->children.count)
        add_field(tables, "primChildren", store_names(tables->draft, CRATE_TOKENS, names, prim->children.count));
    for (size_t i = 0; i < prim->properties.count; i++)
        names[i] = prim->properties.items[i]->name;
    if (prim->properties.count)
        add_field(tables, "properties", store_names(tables->draft, CRATE_TOKENS, names, prim->properties.count));
    end_fields(tables);
}

static void add_prim(Tables *tables, UsdDraftPrim *prim)
{
    size_t own = prim->name ? begin_spec(tables, (int32_t)token(tables->draft, prim->name), CRATE_PRIM_SPEC)
                            : begin_spec(tables, 0, CRATE_ROOT_SPEC);
    prim->number = (uint32_t)own;
    add_prim_fields(tables, prim);
    for (size_t i = 0, before = own; i < prim->properties.count + prim->children.count; i++) {
        size_t next = tables->jumps.count;
        int32_t *jump = &tables->jumps.items[before];
        *jump = !i ? CRATE_CHILD_NEXT : *jump == CRATE_LEAF ? CRATE_SIBLING_NEXT : (int32_t)(next - before);
        if (i < prim->properties.count)
            add_property(tables, prim->properties.items[i]);
        else
            add_prim(tables, prim->children.items[i - prim->properties.count]);
        before = next;
    }
}

static void put_deflated(Tables *tables, const void *bytes, size_t size)
{
    int room = LZ4_compressBound((int)min_size(size, LZ4_MAX_INPUT_SIZE));
    char *packed = PLUSH_NEW(tables->arena, char, (size_t)room + 1); // The first byte, 0, stands for one block.
    if (size > LZ4_MAX_INPUT_SIZE)
        guard_raise("a table of %zu bytes is too large for a usdc file", size);
    size_t length = (size_t)LZ4_compress_default(bytes, packed + 1, (int)size, room) + 1;
    put_u64(tables->draft, length);
    plush_sink_write(tables->draft->sink, packed, length);
}

// See crate_integers. The commonest step in our tables is 1.
static void put_integers(Tables *tables, IndexList numbers)
{
    const int32_t common = 1;
    size_t size = sizeof common + (numbers.count + 3) / 4;
    unsigned char *bytes = PLUSH_NEW(tables->arena, unsigned char, size + numbers.count * sizeof(int32_t));
    memcpy(bytes, &common, sizeof common);
    for (size_t i = 0; i < numbers.count; i++) {
        int32_t step = numbers.items[i] - (i ? numbers.items[i - 1] : 0);
        unsigned code = step == common ? 0 : step == (int8_t)step ? 1 : step == (int16_t)step ? 2 : 3;
        bytes[sizeof common + i / 4] |= (unsigned char)(code << 2 * (i % 4));
        memcpy(bytes + size, &step, (1U << code) / 2);
        size += (1U << code) / 2;
    }
    put_deflated(tables, bytes, size);
}

static IndexList counting(PlushArena *arena, size_t count)
{
    IndexList numbers = {0};
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(arena, &numbers, (int32_t)i);
    return numbers;
}

static CrateSection begin_section(UsdDraft *draft, const char *name, size_t count)
{
    CrateSection section = {.start = plush_sink_size(draft->sink)};
    memcpy(section.name, name, strlen(name) + 1);
    put_u64(draft, count);
    return section;
}

static void finish(UsdDraft *draft, PlushArena *scratch)
{
    const Tokens *tokens = draft->state;
    Tables tables = {draft, scratch};
    add_prim(&tables, &draft->root);
    for (size_t i = 0; i < tables.links.count; i++)
        plush_sink_patch(draft->sink, tables.links.items[i].offset,
                         &usd_draft_prim(draft, tables.links.items[i].path)->number, sizeof(uint32_t));
    IndexList paths = counting(scratch, tables.jumps.count);

    CrateSection sections[6];
    sections[0] = begin_section(draft, "TOKENS", tokens->count);
    put_u64(draft, tokens->text.size);
    put_deflated(&tables, tokens->text.bytes, tokens->text.size);
    sections[1] = begin_section(draft, "STRINGS", tokens->count);
    plush_sink_write(draft->sink, counting(scratch, tokens->count).items, tokens->count * sizeof(int32_t));
    sections[2] = begin_section(draft, "FIELDS", tables.field_names.count);
    put_integers(&tables, tables.field_names);
    put_deflated(&tables, tables.field_places.items, tables.field_places.count * sizeof(uint64_t));
    sections[3] = begin_section(draft, "FIELDSETS", tables.sets.count);
    put_integers(&tables, tables.sets);
    sections[4] = begin_section(draft, "PATHS", paths.count);
    put_u64(draft, paths.count);
    put_integers(&tables, paths);
    put_integers(&tables, tables.path_names);
    put_integers(&tables, tables.jumps);
    sections[5] = begin_section(draft, "SPECS", paths.count);
    put_integers(&tables, paths);
    put_integers(&tables, tables.spec_sets);
    put_integers(&tables, tables.spec_kinds);

    CrateHeader header = {{'P', 'X', 'R', '-', 'U', 'S', 'D', 'C'}, {0, 8, 0}, plush_sink_size(draft->sink)};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        sections[i].size = (i + 1 < COUNT_OF(sections) ? sections[i + 1].start : header.contents) - sections[i].start;
    put_u64(draft, COUNT_OF(sections));
    plush_sink_write(draft->sink, sections, sizeof sections);
    plush_sink_patch(draft->sink, 0, &header, sizeof header);
}

const UsdEncoding USD_CRATE_ENCODING = {start, store, finish};
