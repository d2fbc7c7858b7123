// plush nodes [TYPE...]: the reference, for a terminal, as Markdown or as JSON.
#include "cli/cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE_COLUMNS = 110, NAME_COLUMNS = 22 };

// An input, an output, a parameter, a preset or something open.
typedef struct {
    const char *name, *facts, *doc;
} Row;

const char *cli_data_text(PlushArena *arena, const PlushData *data)
{
    bool bare = data->type == PLUSH_DATA_TEXT && *data->text && !strchr(data->text, '\n');
    return bare ? data->text : plush_data_json(arena, data);
}

static const char *join(PlushArena *arena, const PlushData *items, const char *between)
{
    const char *text = "";
    for (size_t i = 0; i < items->count; i++) {
        const PlushData *item = &items->items[i];
        text = plush_format(arena, "%s%s%s%s%s", text, i ? between : "", item->key ? item->key : "",
                            item->key ? ": " : "", cli_data_text(arena, item));
    }
    return text;
}

// As in "float in m, 0 to 1, default 0.5".
static const char *facts_of(PlushArena *arena, const PlushData *item, const char *quote)
{
    const PlushData *choices = plush_data_find(item, "choices"), *of = plush_data_find(item, "of"),
                    *inputs = plush_data_find(item, "inputs");
    const PlushData *min = plush_data_find(item, "min"), *max = plush_data_find(item, "max"),
                    *value = plush_data_find(item, "default");
    const char *facts = choices ? join(arena, choices, " or ") : plush_data_text(item, "type");
    if (of)
        facts = plush_format(arena, "list of %s", facts_of(arena, of, quote));
    if (inputs)
        facts = plush_format(arena, "body, given input.%s", join(arena, inputs, ", input."));
    if (plush_data_find(item, "unit"))
        facts = plush_format(arena, "%s in %s", facts, plush_data_text(item, "unit"));
    if (min && max)
        facts = plush_format(arena, "%s, %g to %g", facts, min->number, max->number);
    else if (min || max)
        facts = plush_format(arena, "%s, at %s %g", facts, min ? "least" : "most", (min ? min : max)->number);
    for (const char *const *flag = PLUSH_NAMES("painted", "many", "optional", "required"); *flag; flag++)
        if (plush_data_number(item, *flag) != 0)
            facts = plush_format(arena, "%s, %s", facts, *flag);
    bool blank =
        !value || (value->type == PLUSH_DATA_TEXT ? !*value->text : value->type >= PLUSH_DATA_LIST && !value->count);
    return blank ? facts : plush_format(arena, "%s, default %s%s%s", facts, quote, cli_data_text(arena, value), quote);
}

static void print_wrapped(const char *text, int column, int indent)
{
    for (text += strspn(text, " \n"); *text; text += strspn(text, " \n")) {
        int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > PAGE_COLUMNS)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
    }
    putchar('\n');
}

// Outside code, Markdown would take these for emphasis, tags or the edge of a cell.
static void print_markdown(const char *text)
{
    for (bool in_code = false; *text; text++) {
        in_code ^= *text == '`';
        if (*text == '|' || (!in_code && strchr("*<", *text)))
            putchar('\\');
        putchar(*text == '\n' ? ' ' : *text);
    }
}

static void print_row(const Call *call, Row row)
{
    if (call->markdown) {
        printf("| `%s` | ", row.name);
        print_markdown(row.facts);
        printf(" | ");
        print_markdown(row.doc);
        puts(" |");
        return;
    }
    print_wrapped(row.facts, printf("  %-*s ", NAME_COLUMNS - 3, row.name), NAME_COLUMNS);
    if (*row.doc)
        print_wrapped(row.doc, printf("%*s", NAME_COLUMNS, ""), NAME_COLUMNS);
}

static void print_items(const Call *call, const PlushData *items, const char *prefix)
{
    PlushArena *arena = call->arena;
    const char *quote = call->markdown ? "`" : "";
    for (size_t i = 0; items && i < items->count; i++) {
        const PlushData *item = &items->items[i], *of = plush_data_find(item, "of");
        if (item->key) {
            print_row(call, (Row){item->key, join(arena, item, ", "), ""});
            continue;
        }
        const char *name = plush_format(arena, "%s%s", prefix, plush_data_text(item, "name"));
        print_row(call, (Row){name, facts_of(arena, item, quote), plush_data_text(item, "doc")});
        print_items(call, plush_data_find(of ? of : item, "fields"), plush_format(arena, "%s.", name));
    }
}

static void print_type(const Call *call, const PlushData *type)
{
    static const struct {
        const char *key, *title, *column;
    } sections[] = {{"inputs", "Input", "Type"},
                    {"outputs", "Output", "Type"},
                    {"params", "Parameter", "Type"},
                    {"presets", "Preset", "Sets"},
                    {"open", "Open node", "To"}};
    const char *name = plush_data_text(type, "name"), *version = plush_data_text(type, "version");
    printf(call->markdown ? "### %s\n\n" : "%s\n", name);
    if (call->markdown) {
        print_markdown(plush_data_text(type, "doc"));
        putchar('\n');
    } else {
        print_wrapped(plush_data_text(type, "doc"), printf("  "), 2);
        if (plush_data_find(type, "file"))
            printf("  %s%s%s\n", plush_data_text(type, "file"), *version ? ", version " : "", version);
    }
    for (size_t i = 0; i < sizeof sections / sizeof *sections; i++) {
        const PlushData *items = plush_data_find(type, sections[i].key);
        if (items && items->count && call->markdown)
            printf("\n| %s | %s | |\n|---|---|---|\n", sections[i].title, sections[i].column);
        else if (items && items->count)
            printf("\n%ss\n", sections[i].title);
        print_items(call, items, "");
    }
    const PlushData *keys = plush_data_find(type, "keys");
    for (size_t i = 0; i < keys->count; i++)
        if (!strcmp(keys->items[i].text, "per_part") || !strcmp(keys->items[i].text, "start"))
            printf("\nIt also takes `%s`.\n", keys->items[i].text);
}

static int compare_types(const void *a, const void *b)
{
    int by_family = strcmp(plush_data_text(a, "family"), plush_data_text(b, "family"));
    return by_family ? by_family : strcmp(plush_data_text(a, "name"), plush_data_text(b, "name"));
}

static const char *first_sentence(PlushArena *arena, const char *doc)
{
    const char *stop = strstr(doc, ". ");
    return stop ? plush_format(arena, "%.*s", (int)(stop - doc) + 1, doc) : doc;
}

static bool starts_family(const PlushData *types, size_t i)
{
    return !i || strcmp(plush_data_text(&types[i], "family"), plush_data_text(&types[i - 1], "family")) != 0;
}

static void print_index(const Call *call, const PlushData *types, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *name = plush_data_text(&types[i], "name"), *family = plush_data_text(&types[i], "family");
        if (call->markdown) {
            printf(starts_family(types, i) ? "\n- **%s**: " : ", ", family);
            printf("[%s](#%s)", name, name);
            continue;
        }
        if (starts_family(types, i))
            printf("%s%s\n", i ? "\n" : "", family);
        print_wrapped(first_sentence(call->arena, plush_data_text(&types[i], "doc")),
                      printf("  %-*s ", NAME_COLUMNS, name), NAME_COLUMNS + 3);
    }
}

static void print_all(const Call *call, PlushData list)
{
    PlushData *types = PLUSH_COPY(call->arena, PlushData, list.items, list.count);
    qsort(types, list.count, sizeof *types, compare_types);
    if (call->markdown)
        puts("# Nodes and templates\n\n`make docs` writes this page from the declarations, and `plush nodes TYPE` "
             "prints one entry.\n"
             "[language.md](language.md) has the keys that every node takes.");
    print_index(call, types, list.count);
    puts(call->markdown ? "" : "\n'plush nodes TYPE' lists one's inputs and parameters.");
    for (size_t i = 0; call->markdown && i < list.count; i++) {
        if (starts_family(types, i))
            printf("\n## Family: %s\n", plush_data_text(&types[i], "family"));
        putchar('\n');
        print_type(call, &types[i]);
    }
}

PlushStatus command_nodes(const Call *call)
{
    if (!call->argument_count)
        fputs(plush_plugins_check(call->arena, NULL), stderr);
    PlushData types = call->argument_count ? PLUSH_DATA_EMPTY_LIST : plush_node_types_describe(call->arena, NULL);
    for (size_t i = 0; i < call->argument_count; i++) {
        PlushData type;
        PlushError error;
        if (!plush_node_type_describe(call->arena, NULL, call->arguments[i], &type, &error))
            return cli_fail(PLUSH_WRONG, "%s", error.message);
        plush_data_push(call->arena, &types, type);
    }
    if (call->json)
        puts(plush_data_json(call->arena, call->argument_count == 1 ? types.items : &types));
    else if (!call->argument_count)
        print_all(call, types);
    for (size_t i = 0; !call->json && i < call->argument_count; i++) {
        printf("%s", i ? "\n" : "");
        print_type(call, &types.items[i]);
    }
    return PLUSH_OK;
}
