// --set and --params, as layers.
#include "engine/language/document.h"

#include "base/csv.h"
#include "base/path.h"

#include <strings.h>

static void add_values(Shelf *shelf, Messages *messages, DocumentKind kind, Tree values)
{
    Document *document = PLUSH_NEW(shelf->arena, Document, 1);
    const Tree *root = PLUSH_COPY(shelf->arena, Tree, &values, 1);
    *document = (Document){kind, root->place.source, root, .params = root};
    layers_add(shelf, messages, &shelf->layers, document);
}

static const char *trimmed(PlushArena *arena, const char *text, size_t length)
{
    for (; length && *text == ' '; length--)
        text++;
    while (length && text[length - 1] == ' ')
        length--;
    return string_copy_n(arena, text, length);
}

// KEY=VALUE as an item of a map. NULL, having reported why, if it is anything else.
static const Tree *read_flag(Shelf *shelf, Messages *messages, const char *flag, const char *text)
{
    PlushArena *arena = shelf->arena;
    Source *source = source_of_text(arena, flag, string_copy(arena, text));
    source->folder = shelf->origin.folder;
    size_t length = strcspn(text, "=");
    if (!length || !text[length]) {
        report(messages, NULL, (Place){source, 1, 1}, "%s takes NAME=VALUE, not '%s'", flag, text);
        return NULL;
    }
    Tree item = {TREE_LOOSE, .text = source->text + length + 1,  trimmed(arena, text, length), 1,
                 1,          (Place){source, 1, (int)length + 2}};
    return PLUSH_COPY(arena, Tree, &item, 1);
}

static const CsvCell *cell_at(const Csv *csv, size_t row, size_t column)
{
    return &csv->cells[row * csv->column_count + column];
}

static NameList column_values(PlushArena *arena, const Csv *csv, size_t column)
{
    NameList values = {0};
    for (size_t row = 0; row < csv->row_count; row++)
        LIST_PUSH(arena, &values, cell_at(csv, row, column)->text);
    return values;
}

static bool pick_row(Messages *messages, const Source *source, const Csv *csv, const Tree *wanted, size_t *picked)
{
    PlushArena *arena = messages->arena;
    Place top = {source, csv->header[0].line, csv->header[0].column};
    *picked = 0;
    if (!csv->row_count)
        return report(messages, NULL, top, "the table has a header and no rows");
    if (!wanted)
        return csv->row_count == 1 || report(messages, NULL, top, "the table has %zu rows: pick one, as in --row %s=%s",
                                             csv->row_count, csv->names[0], csv->cells[0].text);
    NameList columns = {(const char **)csv->names, csv->column_count};
    int column = name_index(columns, csv_name(arena, wanted->key));
    if (column < 0)
        return report(messages, NULL, top, "--row names the column '%s', which the table lacks%s", wanted->key,
                      suggest(arena, wanted->key, columns, "its columns are"));
    NameList values = column_values(arena, csv, (size_t)column);
    int row = name_index(values, wanted->text);
    if (row < 0)
        return report(messages, NULL, top, "no row has %s=%s; that column holds %s", wanted->key, wanted->text,
                      names_join(arena, values));
    *picked = (size_t)row;
    for (size_t other = *picked + 1; other < values.count; other++) {
        const CsvCell *cell = cell_at(csv, other, (size_t)column);
        if (string_equal(cell->text, wanted->text))
            return report(messages, NULL, (Place){source, cell->line, cell->column},
                          "two rows have %s=%s: this one, and that on line %d", wanted->key, wanted->text,
                          cell_at(csv, *picked, (size_t)column)->line);
    }
    return true;
}

static Tree cell_item(const Source *source, const CsvCell *name, const CsvCell *value)
{
    return (Tree){TREE_LOOSE, .text = value->text, name->text,
                  name->line, name->column,        (Place){source, value->line, value->column}};
}

// A table of two columns, the second called "value", lists a parameter a row.
static bool lists_parameters(const Csv *csv) { return csv->column_count == 2 && string_equal(csv->names[1], "value"); }

static void add_table(Shelf *shelf, Messages *messages, const char *path, const Tree *wanted)
{
    Source *source;
    size_t size, row = 0;
    const char *bytes = source_read(shelf, messages, path, (Place){0}, &source, &size);
    if (!bytes)
        return;
    Csv csv = {0};
    PlushError error;
    bool parsed = csv_parse(shelf->arena, bytes, size, &csv, &error);
    source->text = csv.text ? csv.text : "";
    source->separator = csv.separator;
    if (!parsed) {
        report(messages, NULL, (Place){source, csv.line, csv.column}, "%s", error.message);
        return;
    }
    for (const CsvCell *aside = csv.warnings; aside && aside < csv.warnings + csv.warning_count; aside++)
        report_warning(messages, NULL, (Place){source, aside->line, aside->column}, "%s", aside->text);
    bool upright = !wanted && lists_parameters(&csv);
    if (!upright && !pick_row(messages, source, &csv, wanted, &row))
        return;
    LIST(Tree) items = {0};
    for (size_t i = 0; i < (upright ? csv.row_count : csv.column_count); i++) {
        Tree item = upright ? cell_item(source, cell_at(&csv, i, 0), cell_at(&csv, i, 1))
                            : cell_item(source, &csv.header[i], cell_at(&csv, row, i));
        LIST_PUSH(shelf->arena, &items, item);
    }
    add_values(shelf, messages, DOCUMENT_ROW,
               (Tree){TREE_MAP, (uint32_t)items.count, .items = items.items, .place = {source, 1, 1}});
}

static void add_file(Shelf *shelf, Messages *messages, const char *path)
{
    Source *source;
    const Tree *root = source_parse(shelf, messages, path, (Place){0}, &source);
    if (root && root->kind == TREE_LIST && root->count == 1)
        root = root->items;
    if (root && tree_is_null(root))
        report(messages, NULL, root->place, "the file is empty; if it is meant to set nothing, write {}");
    else if (tree_find(root, "plush") || (tree_find(root, "params") && root->count == 1))
        layers_add(shelf, messages, &shelf->layers, document_from_tree(shelf->arena, messages, root, false));
    else if (tree_expect_map(messages, NULL, root, "{gap: 0.01, fx/solve.substeps: 40}"))
        add_values(shelf, messages, DOCUMENT_VALUES, *root);
}

static bool is_table(const char *path)
{
    const char *extension = path_extension(path);
    return !strcasecmp(extension, ".csv") || !strcasecmp(extension, ".tsv") || !strcasecmp(extension, ".txt");
}

void layers_add_options(Shelf *shelf, Messages *messages)
{
    const PlushGraphOptions *options = &shelf->origin.options;
    const Tree *row = options->row ? read_flag(shelf, messages, "--row", options->row) : NULL;
    if (options->row && !row)
        return;
    bool has_table = false;
    for (size_t i = 0; i < options->params_file_count; i++) {
        const char *path = options->params_files[i];
        has_table |= is_table(path);
        if (is_table(path))
            add_table(shelf, messages, path, row);
        else
            add_file(shelf, messages, path);
    }
    if (row && !has_table)
        report(messages, NULL, tree_key_place(row), "--row picks a row of a CSV file: name one with --params");
    for (size_t i = 0; i < options->set_count; i++) {
        const Tree *item = read_flag(shelf, messages, "--set", options->sets[i]);
        if (item)
            add_values(shelf, messages, DOCUMENT_VALUES, (Tree){TREE_MAP, 1, .items = item, .place = item->place});
    }
}
