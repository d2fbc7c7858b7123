// Writes usda. Text lists an attribute's samples together and frames arrive one by one, so values wait in a spool.
#include "base/decimal.h"
#include "base/guard.h"
#include "formats/usd/draft.h"

#include <errno.h>
#include <stdio.h>

enum { INDENT = 4, SPOOL_MEMORY = 4 << 20, COPY_BYTES = 1 << 20 };

// A value's place is its number. The spool is the file, which has no name, and then the text.
typedef struct {
    FILE *file;
    uint64_t file_size;
    Text text;
    LIST(uint64_t) starts;
} Spool;

static void close_spool(void *file) { fclose(file); }

_Noreturn static void spool_failed(void) { guard_raise("cannot use a temporary file: %s", strerror(errno)); }

static void drain(UsdDraft *draft)
{
    Spool *spool = draft->state;
    if (!spool->file && (spool->file = tmpfile()))
        plush_arena_defer(draft->arena, close_spool, spool->file);
    if (!spool->file || fwrite(spool->text.bytes, 1, spool->text.size, spool->file) != spool->text.size ||
        fflush(spool->file))
        spool_failed();
    spool->file_size += spool->text.size;
    spool->text.size = 0;
    plush_poll();
}

static void add_quoted(Text *text, const char *string)
{
    text_add(text, "\"", 1);
    for (const char *at = string; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == '"' || *at == '\\')
            text_print(text, *at == '"' || *at == '\\' ? "\\%c" : "\\x%02x", *at);
        else
            text_add(text, at, 1);
    }
    text_add(text, "\"", 1);
}

static void add_asset(Text *text, const char *path)
{
    for (const char *at = path; *at; at++)
        if ((unsigned char)*at < ' ' || string_starts(at, "@@@") || string_equal(at, "@"))
            guard_raise("USD cannot name the file '%s': rename it without control characters or runs of @", path);
    const char *quote = strchr(path, '@') ? "@@@" : "@";
    text_print(text, "%s%s%s", quote, path, quote);
}

static void add_item(Text *text, const char *type, UsdValue value, size_t item)
{
    if (value.kind == USD_TEXT) {
        (string_starts(type, "asset") ? add_asset : add_quoted)(text, value.texts[item]);
        return;
    }
    bool is_quaternion = string_starts(type, "quat"), is_matrix = string_starts(type, "matrix4");
    size_t depth = is_matrix ? 2 : value.width > 1;
    text_add(text, "((", depth);
    for (size_t k = 0; k < value.width; k++) {
        size_t i = item * value.width + (is_quaternion ? (k + 3) % 4 : k); // The real part is written first.
        const char *between = !k ? "" : is_matrix && k % 4 == 0 ? "), (" : ", ";
        text_add(text, between, strlen(between));
        if (value.kind == USD_INT)
            decimal_add_int(text, value.ints[i]);
        else if (value.kind == USD_FLOAT)
            decimal_add_float(text, value.floats[i]);
        else
            text_add_number(text, value.doubles[i]);
    }
    text_add(text, "))", depth);
}

// With a draft, the text is its spool's.
static void add_value(Text *text, const char *type, UsdValue value, UsdDraft *draft)
{
    bool is_array = string_ends(type, "[]");
    text_add(text, "[", is_array);
    for (size_t i = 0; i < value.count; i++) {
        text_add(text, ", ", i ? 2 : 0);
        add_item(text, type, value, i);
        if (draft && text->size > SPOOL_MEMORY)
            drain(draft);
    }
    text_add(text, "]", is_array);
}

static void start(UsdDraft *draft)
{
    Spool *spool = draft->state = PLUSH_NEW(draft->arena, Spool, 1);
    spool->text.arena = draft->arena;
    LIST_PUSH(draft->arena, &spool->starts, 0);
}

static uint64_t store(UsdDraft *draft, PlushArena *scratch, const char *type, UsdValue value)
{
    (void)scratch;
    Spool *spool = draft->state;
    add_value(&spool->text, type, value, draft);
    LIST_PUSH(draft->arena, &spool->starts, spool->file_size + spool->text.size);
    return spool->starts.count - 2;
}

typedef struct {
    const Spool *spool;
    PlushSink *sink;
    PlushArena *arena;
    char *bytes; // COPY_BYTES of them, if the spool has a file.
} Printer;

static void print_stored(const Printer *printer, uint64_t place)
{
    const Spool *spool = printer->spool;
    if (place == USD_BLOCKED_PLACE) {
        plush_sink_print(printer->sink, "None");
        return;
    }
    uint64_t at = spool->starts.items[place], end = spool->starts.items[place + 1];
    for (size_t size; at < end && at < spool->file_size; at += size) {
        size = min_size(min_size(end, spool->file_size) - at, COPY_BYTES);
        if (fseeko(spool->file, (off_t)at, SEEK_SET) || fread(printer->bytes, 1, size, spool->file) != size)
            spool_failed();
        plush_sink_write(printer->sink, printer->bytes, size);
        plush_poll();
    }
    if (at < end)
        plush_sink_write(printer->sink, spool->text.bytes + (at - spool->file_size), end - at);
}

static void add_entries(Text *text, const UsdEntry *entries, size_t count, int indent, bool typed)
{
    for (const UsdEntry *entry = entries; entry < entries + count; entry++) {
        text_print(text, "%*s%s%s", indent, "", typed ? entry->type : "", typed ? " " : "");
        if (string_equal(entry->key, "apiSchemas"))
            text_print(text, "prepend ");
        if (typed && strpbrk(entry->key, "-|. "))
            add_quoted(text, entry->key);
        else
            text_print(text, "%s", string_equal(entry->key, "variantSelection") ? "variants" : entry->key);
        text_print(text, " = ");
        if (entry->value.kind == USD_DICTIONARY) {
            text_print(text, "{\n");
            add_entries(text, entry->value.entries, entry->value.count, indent + INDENT, true);
            text_print(text, "%*s}", indent, "");
        } else if (string_equal(entry->type, "bool")) {
            text_print(text, "%s", entry->value.ints[0] ? "true" : "false");
        } else {
            add_value(text, entry->type, entry->value, NULL);
        }
        text_print(text, "\n");
    }
}

static void print_metadata(const Printer *printer, const UsdEntries *metadata, const char *before, int indent)
{
    if (!metadata->count)
        return;
    Text text = {printer->arena};
    add_entries(&text, metadata->items, metadata->count, indent + INDENT, false);
    plush_sink_print(printer->sink, "%s(\n%s%*s)", before, text_string(&text), indent, "");
}

static void print_property(const Printer *printer, const UsdDraftProperty *property, int indent)
{
    PlushSink *sink = printer->sink;
    if (!property->type) {
        plush_sink_print(sink, "%*srel %s = %s\n", indent, "", property->name,
                         property->target ? plush_format(printer->arena, "<%s>", property->target) : "None");
        return;
    }
    const char *declaration = plush_format(printer->arena, "%*s%s%s %s", indent, "",
                                           property->uniform ? "uniform " : "", property->type, property->name);
    if (property->has_default || property->interpolation || !property->times.count) {
        plush_sink_print(sink, "%s%s", declaration, property->has_default ? " = " : "");
        if (property->has_default)
            print_stored(printer, property->default_place);
        if (property->interpolation)
            plush_sink_print(sink, " (interpolation = \"%s\")", property->interpolation);
        plush_sink_print(sink, "\n");
    }
    if (!property->times.count)
        return;
    plush_sink_print(sink, "%s.timeSamples = {\n", declaration);
    Text time = {printer->arena};
    for (size_t i = 0; i < property->times.count; i++) {
        time.size = 0;
        text_add_number(&time, property->times.items[i]);
        plush_sink_print(sink, "%*s%s: ", indent + INDENT, "", text_string(&time));
        print_stored(printer, property->places.items[i]);
        plush_sink_print(sink, ",\n");
    }
    plush_sink_print(sink, "%*s}\n", indent, "");
}

static void print_prim(const Printer *printer, const UsdDraftPrim *prim, int indent)
{
    plush_sink_print(printer->sink, "%*s%s %s%s\"%s\"", indent, "", prim->specifier == USD_DEF ? "def" : "over",
                     prim->type ? prim->type : "", prim->type ? " " : "", prim->name);
    print_metadata(printer, &prim->metadata, " ", indent);
    plush_sink_print(printer->sink, "\n%*s{\n", indent, "");
    for (size_t i = 0; i < prim->properties.count; i++)
        print_property(printer, prim->properties.items[i], indent + INDENT);
    for (size_t i = 0; i < prim->children.count; i++) {
        plush_sink_write(printer->sink, "\n", i || prim->properties.count);
        print_prim(printer, prim->children.items[i], indent + INDENT);
    }
    plush_sink_print(printer->sink, "%*s}\n", indent, "");
}

static void finish(UsdDraft *draft, PlushArena *scratch)
{
    const Spool *spool = draft->state;
    Printer printer = {spool, draft->sink, scratch, PLUSH_NEW_RAW(scratch, char, spool->file ? COPY_BYTES : 0)};
    plush_sink_print(draft->sink, "#usda 1.0");
    print_metadata(&printer, &draft->root.metadata, "\n", 0);
    plush_sink_print(draft->sink, "\n");
    for (size_t i = 0; i < draft->root.children.count; i++) {
        plush_sink_print(draft->sink, "\n");
        print_prim(&printer, draft->root.children.items[i], 0);
    }
}

const UsdEncoding USD_TEXT_ENCODING = {start, store, finish};
