// Decodes one value of a crate.
#include "base/guard.h"
#include "formats/usd/crate.h"

#include <string.h>

enum {
    LEAST_PACKED = 16,      // Shorter arrays are stored plain, whatever their flag.
    MOST_ENTRIES = 1 << 20, // In a dictionary and all within it: entries may share a value, and so multiply.
};

static const size_t STORE_BYTES[] = {
    [USD_STORE_BYTE] = 1, [USD_STORE_INT] = 4,   [USD_STORE_UINT] = 4,   [USD_STORE_INT64] = 8, [USD_STORE_UINT64] = 8,
    [USD_STORE_HALF] = 2, [USD_STORE_FLOAT] = 4, [USD_STORE_DOUBLE] = 8, [USD_STORE_TEXT] = 4,
};

typedef struct {
    size_t depth, entries;
} Nesting;

static UsdValue decode(const Crate *crate, PlushArena *arena, uint64_t place, Nesting *nesting);

static const char *string_at(const CrateCursor *cursor, uint32_t index)
{
    if (index >= cursor->crate->string_count)
        crate_damaged(cursor, "a string is out of range");
    return crate_token(cursor, cursor->crate->strings[index]);
}

static const char *read_string(CrateCursor *cursor) { return string_at(cursor, crate_u32(cursor)); }

static const char *read_path(CrateCursor *cursor)
{
    uint32_t index = crate_u32(cursor);
    if (index >= cursor->crate->path_count)
        crate_damaged(cursor, "a path is out of range");
    return cursor->crate->paths[index] ? usd_spec_path(cursor->arena, cursor->crate->paths[index]) : "";
}

static UsdValue texts_of(const CrateCursor *cursor, const uint32_t *indices, size_t count, bool tokens)
{
    const char **texts = PLUSH_NEW_RAW(cursor->arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        texts[i] = tokens ? crate_token(cursor, indices[i]) : string_at(cursor, indices[i]);
    return (UsdValue){USD_TEXT, count, 1, .texts = texts};
}

// Numbers as a file stores them, in the kind that we keep them in.
static UsdValue numbers_of(PlushArena *arena, UsdStore store, const void *stored, size_t count, size_t width)
{
    UsdValue value = {usd_kind_of(store), count, width, .items = stored};
    if (store == USD_STORE_INT || store == USD_STORE_FLOAT || store == USD_STORE_DOUBLE)
        return value;
    void *items = plush_arena_alloc(arena, count * width, value.kind == USD_DOUBLE ? 8 : 4, false);
    for (size_t i = 0; i < count * width; i++) {
        if (store == USD_STORE_BYTE)
            ((int32_t *)items)[i] = ((const uint8_t *)stored)[i];
        else if (store == USD_STORE_HALF)
            ((float *)items)[i] = usd_half_to_float(((const uint16_t *)stored)[i]);
        else if (store == USD_STORE_UINT)
            ((double *)items)[i] = ((const uint32_t *)stored)[i];
        else if (store == USD_STORE_INT64)
            ((double *)items)[i] = (double)((const int64_t *)stored)[i];
        else
            ((double *)items)[i] = (double)((const uint64_t *)stored)[i];
    }
    value.items = items;
    return value;
}

// What fits in four bytes is there as it is; a wide number is narrowed; vectors and diagonals take a byte a number.
static UsdValue decode_inline(const CrateCursor *cursor, const UsdType *type, uint32_t bits)
{
    PlushArena *arena = cursor->arena;
    const uint32_t *stored = PLUSH_COPY(arena, uint32_t, &bits, 1);
    if (type->store == USD_STORE_TEXT)
        return texts_of(cursor, stored, 1, type->code != CRATE_STRING);
    if (STORE_BYTES[type->store] * type->width <= sizeof bits)
        return numbers_of(arena, type->store, stored, 1, type->width);
    if (type->width == 1) {
        UsdStore narrow = type->store == USD_STORE_DOUBLE  ? USD_STORE_FLOAT
                          : type->store == USD_STORE_INT64 ? USD_STORE_INT
                                                           : USD_STORE_UINT;
        return usd_as(arena, numbers_of(arena, narrow, stored, 1, 1), USD_DOUBLE, 1);
    }
    size_t side = type->shape == USD_MATRIX ? (size_t)sqrt(type->width) : type->width;
    int32_t *numbers = PLUSH_NEW(arena, int32_t, type->width);
    for (size_t i = 0; i < side; i++)
        numbers[type->shape == USD_MATRIX ? i * (side + 1) : i] = (int32_t)(bits << (24 - 8 * i)) >> 24;
    return usd_as(arena, (UsdValue){USD_INT, 1, type->width, .ints = numbers}, usd_kind_of(type->store), type->width);
}

// Real numbers are packed as integers if they are whole, or as indices into a table if few of them differ.
static UsdValue decode_packed(CrateCursor *cursor, const UsdType *type, uint64_t count)
{
    size_t size = STORE_BYTES[type->store];
    if (type->width != 1 || type->store == USD_STORE_BYTE || type->store == USD_STORE_TEXT)
        crate_damaged(cursor, "an array of this type cannot be compressed");
    if (type->store < USD_STORE_HALF)
        return numbers_of(cursor->arena, type->store, crate_integers(cursor, count, size), count, 1);
    char method;
    crate_read(cursor, &method, 1);
    if (method == 'i') {
        UsdValue whole = {USD_INT, count, 1, .ints = crate_integers(cursor, count, sizeof(int32_t))};
        return usd_as(cursor->arena, whole, usd_kind_of(type->store), 1);
    }
    if (method != 't')
        crate_damaged(cursor, "an array is compressed in an unknown way");
    uint32_t table_size = crate_u32(cursor);
    const char *table = crate_array(cursor, table_size, size);
    const uint32_t *indices = crate_integers(cursor, count, sizeof *indices);
    char *stored = plush_arena_alloc(cursor->arena, count, size, false);
    for (size_t i = 0; i < count; i++) {
        if (indices[i] >= table_size)
            crate_damaged(cursor, "an index is out of range");
        memcpy(stored + i * size, table + indices[i] * size, size);
    }
    return numbers_of(cursor->arena, type->store, stored, count, 1);
}

static UsdValue decode_typed(CrateCursor *cursor, const UsdType *type, uint64_t place)
{
    enum { FIRST_WITHOUT_RANK = 5, FIRST_WITH_LONG_COUNTS = 7 };
    uint64_t count = 1;
    if (place & CRATE_ARRAY) {
        if (!cursor->at)
            return (UsdValue){usd_kind_of(type->store), 0, type->width};
        if (cursor->crate->version < FIRST_WITHOUT_RANK)
            crate_u32(cursor);
        count = cursor->crate->version < FIRST_WITH_LONG_COUNTS ? crate_u32(cursor) : crate_u64(cursor);
        if (place & CRATE_PACKED && count >= LEAST_PACKED)
            return decode_packed(cursor, type, count);
    } else if (place & CRATE_INLINE) {
        return decode_inline(cursor, type, (uint32_t)place);
    }
    const void *stored = crate_array(cursor, count, STORE_BYTES[type->store] * type->width);
    if (type->store == USD_STORE_TEXT)
        return texts_of(cursor, stored, count, type->code == CRATE_TOKEN);
    return numbers_of(cursor->arena, type->store, stored, count, type->width);
}

// Steps over what a nested value has stored, by the offset that stands before it.
static void leap(CrateCursor *cursor)
{
    uint64_t start = cursor->at;
    cursor->at = start + crate_u64(cursor);
}

static UsdValue read_dictionary(CrateCursor *cursor, Nesting *nesting, bool of_strings)
{
    size_t count = crate_expect(cursor, crate_u64(cursor), 2 * sizeof(uint32_t));
    nesting->entries += count;
    if (++nesting->depth > USD_MOST_DEPTH || nesting->entries > MOST_ENTRIES)
        crate_damaged(cursor, "a dictionary holds itself, or over a million entries");
    UsdEntry *entries = PLUSH_NEW(cursor->arena, UsdEntry, count);
    for (size_t i = 0; i < count; i++) {
        entries[i].key = read_string(cursor);
        if (of_strings) {
            entries[i].value = texts_of(cursor, &(uint32_t){crate_u32(cursor)}, 1, false);
        } else {
            leap(cursor);
            entries[i].value = decode(cursor->crate, cursor->arena, crate_u64(cursor), nesting);
        }
    }
    nesting->depth--;
    return (UsdValue){USD_DICTIONARY, count, 1, .entries = entries};
}

static UsdEdit read_edit(CrateCursor *cursor, unsigned code, UsdVerb verb, Nesting *nesting)
{
    enum { FIRST_WITH_RETIMED_PAYLOADS = 8 };
    UsdEdit edit = {verb, "", "", USD_SAME_TIME};
    if (code == CRATE_ID_EDITS)
        edit.text = plush_format(cursor->arena, "%lld", (long long)crate_u64(cursor));
    else if (code == CRATE_TOKEN_EDITS)
        edit.text = crate_token(cursor, crate_u32(cursor));
    else if (code != CRATE_PATH_EDITS)
        edit.text = read_string(cursor);
    if (code == CRATE_ID_EDITS || code == CRATE_TOKEN_EDITS || code == CRATE_STRING_EDITS)
        return edit;
    edit.path = read_path(cursor);
    if (code == CRATE_REFERENCE_EDITS ||
        (code != CRATE_PATH_EDITS && cursor->crate->version >= FIRST_WITH_RETIMED_PAYLOADS))
        crate_read(cursor, &edit.retime, sizeof edit.retime);
    if (code == CRATE_REFERENCE_EDITS)
        read_dictionary(cursor, nesting, false);
    return edit;
}

static UsdValue read_edits(CrateCursor *cursor, unsigned code, Nesting *nesting)
{
    static const struct {
        unsigned flag;
        UsdVerb verb;
    } lists[] = {{CRATE_HAS_SET, USD_SET},       {CRATE_HAS_ADD, USD_ADD},       {CRATE_HAS_PREPEND, USD_PREPEND},
                 {CRATE_HAS_APPEND, USD_APPEND}, {CRATE_HAS_DELETE, USD_DELETE}, {CRATE_HAS_REORDER, USD_REORDER}};
    LIST(UsdEdit) edits = {0};
    uint8_t flags = CRATE_REPLACES;
    if (code == CRATE_PAYLOAD) {
        UsdEdit only = read_edit(cursor, code, USD_SET, nesting);
        if (*only.text || *only.path)
            LIST_PUSH(cursor->arena, &edits, only);
    } else {
        crate_read(cursor, &flags, 1);
    }
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (uint64_t left = flags & lists[list].flag ? crate_u64(cursor) : 0; left; left--)
            LIST_PUSH(cursor->arena, &edits, read_edit(cursor, code, lists[list].verb, nesting));
    return (UsdValue){USD_EDITS, edits.count, 1, .edits = edits.items, .replaces = flags & CRATE_REPLACES};
}

static UsdValue read_samples(CrateCursor *cursor, Nesting *nesting)
{
    if (nesting->depth++)
        crate_damaged(cursor, "time samples lie within another value");
    leap(cursor);
    UsdValue times = decode(cursor->crate, cursor->arena, crate_u64(cursor), nesting);
    UsdValue samples = usd_as(cursor->arena, times, USD_DOUBLE, 1);
    leap(cursor);
    if (crate_u64(cursor) != samples.count)
        crate_damaged(cursor, "time samples and their times differ in number");
    for (size_t i = 0; i < samples.count; i++)
        if (!isfinite(samples.doubles[i]) || (i && samples.doubles[i] <= samples.doubles[i - 1]))
            crate_damaged(cursor, "time samples are out of order");
    samples.kind = USD_SAMPLES;
    samples.places = crate_array(cursor, samples.count, sizeof *samples.places);
    return samples;
}

static UsdValue read_vector(CrateCursor *cursor, unsigned code)
{
    uint64_t count = crate_u64(cursor);
    if (code == CRATE_TOKENS || code == CRATE_STRINGS)
        return texts_of(cursor, crate_array(cursor, count, sizeof(uint32_t)), count, code == CRATE_TOKENS);
    size_t width = code == CRATE_RETIMES ? 2 : 1;
    return (UsdValue){USD_DOUBLE, count, width, .doubles = crate_array(cursor, count, width * sizeof(double))};
}

static UsdValue decode(const Crate *crate, PlushArena *arena, uint64_t place, Nesting *nesting)
{
    unsigned code = place >> CRATE_CODE_SHIFT & UINT8_MAX;
    CrateCursor cursor = {crate, arena, place & ((1ULL << CRATE_CODE_SHIFT) - 1)};
    if (place & CRATE_ARRAY_EDIT)
        guard_raise("%s: array edits are not supported: resolve them with `usdcat --flatten`", crate->name);
    const UsdType *type = usd_type_coded(code);
    if (type)
        return decode_typed(&cursor, type, place);
    switch (code) {
    case CRATE_BLOCK:
        return (UsdValue){USD_BLOCK};
    case CRATE_SPECIFIER:
    case CRATE_VARIABILITY:
        return decode_inline(&cursor, usd_type_named("int"), (uint32_t)place);
    case CRATE_DICTIONARY:
    case CRATE_VARIANT_CHOICES:
        if (place & CRATE_INLINE)
            return (UsdValue){USD_DICTIONARY};
        return read_dictionary(&cursor, nesting, code == CRATE_VARIANT_CHOICES);
    case CRATE_ID_EDITS:
    case CRATE_TOKEN_EDITS:
    case CRATE_STRING_EDITS:
    case CRATE_PATH_EDITS:
    case CRATE_REFERENCE_EDITS:
    case CRATE_PAYLOAD:
    case CRATE_PAYLOAD_EDITS:
        return read_edits(&cursor, code, nesting);
    case CRATE_SAMPLES:
        return read_samples(&cursor, nesting);
    case CRATE_TOKENS:
    case CRATE_STRINGS:
    case CRATE_DOUBLES:
    case CRATE_RETIMES:
        return read_vector(&cursor, code);
    default:
        return (UsdValue){0};
    }
}

UsdValue crate_decode(PlushArena *arena, const UsdSpec *spec, uint64_t place)
{
    return decode(spec->layer->reader, arena, place, &(Nesting){0});
}
