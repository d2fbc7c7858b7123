// The grammar of a usda file. An attribute's values are passed over, and decoded when they are asked for.
#include "base/decimal.h"
#include "base/files.h"
#include "base/guard.h"
#include "base/text.h"
#include "formats/usd/scan.h"

#include <stdlib.h>

enum { MOST_FIELDS = 4096, MOST_KEPT_BYTES = 1 << 20 };

// Where a value is spelt. Its place is its number among these.
typedef struct {
    size_t offset, size, line, column;
} Span;

// The text of a large file is not kept: each value is read from the file again.
typedef struct {
    const PlushFile *file;
    size_t skipped; // Bytes of the file before the text.
    LIST(Span) spans;
} TextLayer;

static UsdValue decode(PlushArena *arena, const UsdSpec *spec, uint64_t place)
{
    const TextLayer *layer = spec->layer->reader;
    Span span = layer->spans.items[place];
    char *text = PLUSH_NEW_RAW(arena, char, span.size + 1);
    PlushError error;
    if (!plush_file_read(layer->file, layer->skipped + span.offset, text, span.size, &error))
        guard_raise("%s", error.message);
    text[span.size] = 0;
    Scanner scanner = {arena, spec->layer->name, text, text, span.line, span.column};
    if (scan_accept_word(&scanner, "edit"))
        guard_raise("%s: array edits are not supported: resolve them with `usdcat --flatten`", scanner.name);
    return scan_typed(&scanner, usd_type_named(usd_text(usd_spec_value(arena, spec, "typeName"), "")));
}

static void put_field(Scanner *scanner, UsdSpec *spec, UsdField field)
{
    UsdField *old = (UsdField *)usd_spec_field(spec, field.name);
    if (spec->fields.count > MOST_FIELDS)
        scan_expected(scanner, "fewer than thousands of metadata");
    if (old)
        *old = field;
    else
        LIST_PUSH(scanner->arena, &spec->fields, field);
}

static void put(Scanner *scanner, UsdSpec *spec, const char *name, UsdValue value)
{
    put_field(scanner, spec, (UsdField){name, .value = PLUSH_COPY(scanner->arena, UsdValue, &value, 1)});
}

static void put_text(Scanner *scanner, UsdSpec *spec, const char *name, const char *text)
{
    put(scanner, spec, name, (UsdValue){USD_TEXT, 1, 1, .texts = PLUSH_COPY(scanner->arena, const char *, &text, 1)});
}

static void put_number(Scanner *scanner, UsdSpec *spec, const char *name, double number)
{
    put(scanner, spec, name, (UsdValue){USD_DOUBLE, 1, 1, .doubles = PLUSH_COPY(scanner->arena, double, &number, 1)});
}

static UsdVerb read_verb(Scanner *scanner)
{
    static const char *const words[] = {"", "delete", "add", "prepend", "append", "reorder"};
    for (UsdVerb verb = USD_DELETE; verb <= USD_REORDER; verb++)
        if (scan_accept_word(scanner, words[verb]))
            return verb;
    return USD_SET;
}

static UsdRetime read_retime(Scanner *scanner)
{
    UsdRetime retime = USD_SAME_TIME;
    if (!scan_accept(scanner, '('))
        return retime;
    while (scan_more(scanner, ')')) {
        const char *key = scan_word(scanner);
        scan_expect(scanner, '=');
        if (string_equal(key, "offset") || string_equal(key, "scale"))
            *(*key == 'o' ? &retime.offset : &retime.scale) = scan_number(scanner);
        else
            scan_skip(scanner);
    }
    return retime;
}

// A relative path starts from the prim that holds it. Variants in a path are dropped.
static const char *read_path(Scanner *scanner, const UsdSpec *spec)
{
    const char *at = scan_string(scanner);
    if (!*at || (*at == '/' && !strchr(at, '{')))
        return at;
    Text path = {scanner->arena};
    if (*at != '/')
        text_print(&path, "%s", usd_spec_path(scanner->arena, spec->is_property ? spec->parent : spec));
    for (size_t length; *at; at += length + (at[length] != 0)) {
        length = strcspn(at, "/{}");
        const char *slash = path.size ? memrchr(path.bytes, '/', path.size) : NULL;
        if (length == 2 && !memcmp(at, "..", 2))
            path.size = slash ? (size_t)(slash - path.bytes) : 0;
        else if (at[length] != '}' && length > (*at == '.'))
            text_print(&path, "%s%.*s", *at == '.' ? "" : "/", (int)length, at);
    }
    return string_copy_n(scanner->arena, text_string(&path), path.size);
}

static UsdEdit read_edit(Scanner *scanner, const UsdSpec *spec, UsdVerb verb)
{
    UsdEdit edit = {verb, "", "", USD_SAME_TIME};
    char first = scan_peek(scanner);
    if (first != '@' && first != '<') {
        bool quoted = first == '"' || first == '\'';
        edit.text = quoted ? scan_string(scanner) : plush_format(scanner->arena, "%.0f", scan_number(scanner));
        return edit;
    }
    if (first == '@')
        edit.text = scan_string(scanner);
    if (scan_peek(scanner) == '<')
        edit.path = read_path(scanner, spec);
    if (!spec->is_property)
        edit.retime = read_retime(scanner);
    return edit;
}

// Each verb has a statement of its own, and adds to the field.
static void read_edits(Scanner *scanner, UsdSpec *spec, const char *name, UsdVerb verb)
{
    LIST(UsdEdit) edits = {0};
    UsdValue earlier = usd_spec_value(scanner->arena, spec, name);
    for (size_t i = 0; verb != USD_SET && earlier.kind == USD_EDITS && !earlier.replaces && i < earlier.count; i++)
        if (earlier.edits[i].verb != verb)
            LIST_PUSH(scanner->arena, &edits, earlier.edits[i]);
    if (scan_accept(scanner, '['))
        while (scan_more(scanner, ']'))
            LIST_PUSH(scanner->arena, &edits, read_edit(scanner, spec, verb));
    else if (!scan_accept_word(scanner, "None"))
        LIST_PUSH(scanner->arena, &edits, read_edit(scanner, spec, verb));
    put(scanner, spec, name, (UsdValue){USD_EDITS, edits.count, 1, .edits = edits.items, .replaces = verb == USD_SET});
}

static void read_sublayers(Scanner *scanner, UsdSpec *spec)
{
    NameList paths = {0};
    LIST(UsdRetime) retimes = {0};
    scan_expect(scanner, '[');
    while (scan_more(scanner, ']')) {
        LIST_PUSH(scanner->arena, &paths, scan_string(scanner));
        LIST_PUSH(scanner->arena, &retimes, read_retime(scanner));
    }
    put(scanner, spec, "subLayers", (UsdValue){USD_TEXT, paths.count, 1, .texts = paths.items});
    put(scanner, spec, "subLayerOffsets", (UsdValue){USD_DOUBLE, retimes.count, 2, .items = retimes.items});
}

// The field that a key of edited lists fills; NULL for any other key.
static const char *list_field(const char *key)
{
    static const char *const fields[][2] = {
        {"references", "references"},       {"payload", "payload"},   {"inherits", "inheritPaths"},
        {"specializes", "specializes"},     {"clipSets", "clipSets"}, {"inactiveIds", "inactiveIds"},
        {"variantSets", "variantSetNames"},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (string_equal(key, fields[i][0]))
            return fields[i][1];
    return NULL;
}

static void read_metadatum(Scanner *scanner, UsdSpec *spec)
{
    UsdVerb verb = read_verb(scanner);
    const char *key = scan_word(scanner);
    scan_expect(scanner, '=');
    char first = scan_peek(scanner);
    const char *after = scanner->at;
    double number;
    if (list_field(key)) {
        read_edits(scanner, spec, list_field(key), verb);
    } else if (string_equal(key, "subLayers")) {
        read_sublayers(scanner, spec);
    } else if (string_equal(key, "variants") || string_equal(key, "clips")) {
        put(scanner, spec, *key == 'v' ? "variantSelection" : key, scan_dictionary(scanner));
    } else if (first == '"' || first == '\'') {
        put_text(scanner, spec, key, scan_string(scanner));
    } else if (decimal_scan(&after, &number) || string_equal(key, "active") || string_equal(key, "instanceable")) {
        put_number(scanner, spec, key, scan_number(scanner));
    } else if (first != ')' && first != ';') {
        scan_skip(scanner);
        if (string_equal(key, "relocates") && memchr(after, '<', (size_t)(scanner->at - after)))
            put_number(scanner, spec, spec->parent ? key : "layerRelocates", 1);
    }
}

static void read_metadata(Scanner *scanner, UsdSpec *spec)
{
    if (!scan_accept(scanner, '('))
        return;
    while (scan_more(scanner, ')')) {
        if (*scanner->at == '"' || *scanner->at == '\'')
            scan_string(scanner);
        else
            read_metadatum(scanner, spec);
    }
}

// Passes over a value, and returns its place.
static uint64_t pass_value(Scanner *scanner, const UsdSpec *spec)
{
    if (scan_accept_word(scanner, "None"))
        return USD_BLOCKED_PLACE;
    TextLayer *layer = (TextLayer *)spec->layer->reader;
    Span span = layer->spans.count ? layer->spans.items[layer->spans.count - 1] : (Span){0};
    scan_count_lines(scanner->text + span.offset, scanner->at, &span.line, &span.column);
    span.offset = (size_t)(scanner->at - scanner->text);
    scan_accept_word(scanner, "edit");
    scan_skip(scanner);
    span.size = (size_t)(scanner->at - scanner->text) - span.offset;
    LIST_PUSH(scanner->arena, &layer->spans, span);
    return layer->spans.count - 1;
}

static bool spelt_alike(const Scanner *scanner, const UsdSpec *spec, uint64_t a, uint64_t b)
{
    const Span *spans = ((const TextLayer *)spec->layer->reader)->spans.items;
    return a != USD_BLOCKED_PLACE && b != USD_BLOCKED_PLACE && spans[a].size == spans[b].size &&
           !memcmp(scanner->text + spans[a].offset, scanner->text + spans[b].offset, spans[a].size);
}

typedef struct {
    double time;
    uint64_t place;
    size_t order;
} Sample;

static int compare_samples(const void *a, const void *b)
{
    const Sample *first = a, *second = b;
    if (first->time != second->time)
        return first->time < second->time ? -1 : 1;
    return first->order < second->order ? -1 : 1;
}

// A sample that is spelt like the one before shares its place, as it would in a crate.
static void read_samples(Scanner *scanner, UsdSpec *spec)
{
    LIST(Sample) samples = {0};
    scan_expect(scanner, '{');
    while (scan_more(scanner, '}')) {
        Sample sample = {scan_number(scanner), .order = samples.count};
        if (!isfinite(sample.time))
            scan_expected(scanner, "the time before this to be finite");
        scan_expect(scanner, ':');
        sample.place = pass_value(scanner, spec);
        if (samples.count && spelt_alike(scanner, spec, sample.place, samples.items[samples.count - 1].place))
            sample.place = samples.items[samples.count - 1].place;
        LIST_PUSH(scanner->arena, &samples, sample);
    }
    if (samples.count)
        qsort(samples.items, samples.count, sizeof *samples.items, compare_samples);
    double *times = PLUSH_NEW_RAW(scanner->arena, double, samples.count);
    uint64_t *places = PLUSH_NEW_RAW(scanner->arena, uint64_t, samples.count);
    size_t count = 0;
    for (size_t i = 0; i < samples.count; i++) {
        count -= count && times[count - 1] == samples.items[i].time;
        times[count] = samples.items[i].time;
        places[count++] = samples.items[i].place;
    }
    put(scanner, spec, "timeSamples", (UsdValue){USD_SAMPLES, count, 1, .doubles = times, .places = places});
}

static void read_property(Scanner *scanner, UsdSpec *prim, UsdVerb verb)
{
    scan_accept_word(scanner, "custom");
    bool uniform = scan_accept_word(scanner, "uniform") || scan_accept_word(scanner, "config");
    scan_accept_word(scanner, "varying");
    const char *type = scan_type_name(scanner);
    UsdSpec *spec = usd_spec_add(scanner->arena, prim, scan_word(scanner), true);
    bool is_relationship = string_equal(type, "rel");
    if (!is_relationship)
        put_text(scanner, spec, "typeName", type);
    if (uniform)
        put_number(scanner, spec, "variability", 1);
    const char *aspect = scan_accept(scanner, '.') ? scan_word(scanner) : "";
    if (scan_accept(scanner, '=')) {
        if (string_equal(aspect, "timeSamples"))
            read_samples(scanner, spec);
        else if (*aspect)
            put_field(scanner, spec, (UsdField){aspect, pass_value(scanner, spec)});
        else if (is_relationship)
            read_edits(scanner, spec, "targetPaths", verb);
        else
            put_field(scanner, spec, (UsdField){"default", pass_value(scanner, spec)});
    }
    read_metadata(scanner, spec);
}

static void read_statement(Scanner *scanner, UsdSpec *prim);

static void read_body(Scanner *scanner, UsdSpec *spec)
{
    scan_deeper(scanner);
    read_metadata(scanner, spec);
    scan_expect(scanner, '{');
    while (scan_more(scanner, '}'))
        read_statement(scanner, spec);
    scanner->depth--;
}

static void read_prim(Scanner *scanner, UsdSpec *parent, UsdSpecifier specifier)
{
    char first = scan_peek(scanner);
    const char *type = first == '"' || first == '\'' ? "" : scan_word(scanner);
    while (scan_accept(scanner, '.'))
        type = scan_word(scanner);
    scan_peek(scanner);
    const char *start = scanner->at, *name = scan_string(scanner);
    if (!*name || strpbrk(name, "/{}.") || map_get_name(&parent->child_names, name)) {
        scanner->at = start;
        scan_expected(scanner, "a prim's name that is valid, and not yet used here");
    }
    UsdSpec *spec = usd_spec_add(scanner->arena, parent, name, false);
    put_number(scanner, spec, "specifier", specifier);
    if (*type)
        put_text(scanner, spec, "typeName", type);
    read_body(scanner, spec);
}

static void read_variant_set(Scanner *scanner, UsdSpec *prim)
{
    const char *set = scan_string(scanner);
    scan_expect(scanner, '=');
    scan_expect(scanner, '{');
    while (scan_more(scanner, '}')) {
        const char *name = plush_format(scanner->arena, "{%s=%s}", set, scan_string(scanner));
        read_body(scanner, usd_spec_add(scanner->arena, prim, name, false));
    }
}

static void read_statement(Scanner *scanner, UsdSpec *prim)
{
    static const char *const specifiers[] = {[USD_DEF] = "def", [USD_OVER] = "over", [USD_CLASS] = "class"};
    plush_poll();
    for (UsdSpecifier specifier = USD_DEF; specifier <= USD_CLASS; specifier++)
        if (scan_accept_word(scanner, specifiers[specifier])) {
            read_prim(scanner, prim, specifier);
            return;
        }
    UsdVerb verb = read_verb(scanner);
    if (verb == USD_REORDER && (scan_accept_word(scanner, "nameChildren") || scan_accept_word(scanner, "properties") ||
                                scan_accept_word(scanner, "rootPrims"))) {
        scan_expect(scanner, '=');
        scan_skip(scanner);
    } else if (!prim->parent) {
        scan_expected(scanner, "def, over or class");
    } else if (scan_accept_word(scanner, "variantSet")) {
        read_variant_set(scanner, prim);
    } else {
        read_property(scanner, prim, verb);
    }
}

void usd_read_text(PlushArena *arena, const PlushFile *file, UsdLayer *layer)
{
    PlushArena *scratch = plush_arena_create(arena);
    const char *text = format_text(scratch, file, layer->name);
    Scanner scanner = {arena, layer->name, text, text};
    const char *start = text + strspn(text, " \t\r\n");
    if (!string_starts(start, "#usda") && !string_starts(start, "#sdf"))
        guard_raise("%s is not a USD file: %s", layer->name,
                    !*text                              ? "it is empty"
                    : string_starts(text, "version ht") ? "it is a Git LFS pointer: run `git lfs pull`"
                                                        : "it starts with neither '#usda' nor 'PXR-USDC'");
    TextLayer *kept = PLUSH_NEW(arena, TextLayer, 1);
    layer->reader = kept;
    layer->decode = decode;
    read_metadata(&scanner, &layer->root);
    while (scan_peek(&scanner))
        if (!scan_accept(&scanner, ';'))
            read_statement(&scanner, &layer->root);

    size_t size = (size_t)(scanner.at - text), mark = plush_file_size(file) - size;
    if (size > MOST_KEPT_BYTES && (!mark || mark == strlen("\xEF\xBB\xBF"))) {
        kept->file = file;
        kept->skipped = mark;
        plush_arena_destroy(scratch);
    } else {
        kept->file = file_from_memory(arena, text, size, layer->path);
    }
}
