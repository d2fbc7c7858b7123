#include "engine/language/document.h"

#include "base/encoding.h"
#include "base/path.h"
#include "base/shipped.h"

enum { MAX_EXTENDS_DEPTH = 256 };

Shelf *shelf_create(PlushArena *arena, Shelf *below)
{
    Shelf *shelf = PLUSH_NEW(arena, Shelf, 1);
    shelf->arena = arena;
    shelf->users = 1;
    shelf->origin = (Origin){arena, .search = search_path(arena)};
    if (below) {
        size_t count = below->layers.count;
        shelf->layers = (Layers){PLUSH_COPY(arena, const Document *, below->layers.items, count), count, count};
        shelf->below = below;
        below->users++;
    }
    return shelf;
}

void shelf_release(Shelf *shelf)
{
    while (shelf && --shelf->users == 0) {
        PlushArena *arena = shelf->arena;
        shelf = shelf->below;
        plush_arena_destroy(arena);
    }
}

// A faulty document of an earlier load is read again, so that its errors are reported again.
static const Document *shelf_find(const Shelf *shelf, const char *key)
{
    for (const Shelf *at = shelf; at; at = at->below) {
        const Document *document = map_get_name(&at->documents, key);
        if (document && (at == shelf || !document->faulty))
            return document;
    }
    return NULL;
}

Source *source_of_text(PlushArena *arena, const char *name, const char *text)
{
    return PLUSH_COPY(arena, Source, (&(Source){name, path_absolute(arena, "."), text}), 1);
}

const char *source_read(Shelf *shelf, Messages *messages, const char *path, Place wanted, Source **source, size_t *size)
{
    PlushArena *arena = shelf->arena;
    *source = PLUSH_NEW(arena, Source, 1);
    **source = (Source){string_copy(arena, path_brief(arena, path)), path_folder(arena, path), ""};
    PlushError error;
    const char *bytes = origin_read(&shelf->origin, path, size, &error);
    if (!bytes)
        report(messages, NULL, wanted.source ? wanted : (Place){*source, 1, 1}, "%s", error.message);
    return bytes;
}

const Tree *source_parse(Shelf *shelf, Messages *messages, const char *path, Place wanted, Source **source)
{
    size_t size;
    const char *bytes = source_read(shelf, messages, path, wanted, source, &size);
    if (!bytes)
        return NULL;
    Decoded decoded;
    PlushError error;
    bool readable = encoding_decode(shelf->arena, bytes, size, &decoded, &error);
    (*source)->text = decoded.text;
    if (!readable)
        report(messages, NULL, (Place){*source, decoded.line, decoded.column}, "%s", error.message);
    return readable ? yaml_parse(shelf->arena, *source, messages) : NULL;
}

static void check_top(Messages *messages, const Tree *root, bool needs_version)
{
    NameList known = names_of(PLUSH_NAMES("plush", "doc", "extends", "frames", "preroll", "fps", "template", "inputs",
                                          "params", "presets", "nodes", "outputs", "overrides"));
    EACH_ITEM(item, root)
    if (name_index(known, item->key) < 0 && !string_starts(item->key, "x-"))
        report(messages, NULL, tree_key_place(item), "unknown key '%s'%s", item->key,
               messages_suggest(messages, item->key, known, "a graph file takes"));
    const Tree *version = tree_find(root, "plush");
    if (!version && needs_version)
        report(messages, NULL, (Place){root->place.source, 1, 1}, "a graph file starts with 'plush: 1'");
    else if (version && !string_equal(tree_text(root, "plush"), "1") && !string_equal(tree_text(root, "plush"), "1.0"))
        report(messages, NULL, version->place, "this plush reads only version 1 of the language");
}

const Document *document_from_tree(PlushArena *arena, Messages *messages, const Tree *root, bool needs_version)
{
    Document *document = PLUSH_NEW(arena, Document, 1);
    document->source = root->place.source;
    document->root = root;
    if (root->kind != TREE_MAP && (needs_version || root->kind != TREE_LIST || root->count)) {
        report(messages, NULL, root->place, "%s: a graph file is a mapping that starts with 'plush: 1'",
               tree_is_null(root) ? "the file is empty" : "this is not a graph");
        return NULL;
    }
    check_top(messages, root, needs_version);
    document->header = tree_expect_map(messages, NULL, tree_find(root, "template"), "{name: settle, version: 1}");
    document->inputs = tree_expect_map(messages, NULL, tree_find(root, "inputs"), "{in: mesh}");
    document->outputs = tree_expect_map(messages, NULL, tree_find(root, "outputs"), "{out: NODE}");
    document->params = tree_expect_map(messages, NULL, tree_find(root, "params"), "{gap: 0.004}");
    document->presets = tree_expect_map(messages, NULL, tree_find(root, "presets"), "{denim: {stiffness: 0.98}}");
    document->nodes = tree_expect_map(messages, NULL, tree_find(root, "nodes"), "{floor: {type: grid}}");
    document->overrides =
        tree_expect_map(messages, NULL, tree_find(root, "overrides"), "{fx/solve: {set: {substeps: 40}}}");
    document->extends = tree_find(root, "extends");
    document->frames = tree_find(root, "frames");
    document->fps = tree_find(root, "fps");
    document->preroll = tree_find(root, "preroll");
    tree_expect_keys(messages, NULL, document->header, PLUSH_NAMES("name", "version", "doc", "renamed"));
    return document;
}

// A failure is shelved too, as a document with no root, so that a broken file is parsed once.
static const Document *shelve(Shelf *shelf, Messages *messages, const char *key, const Tree *root, size_t errors_before)
{
    Document *document = root ? (Document *)document_from_tree(shelf->arena, messages, root, true) : NULL;
    if (!document)
        document = PLUSH_NEW(shelf->arena, Document, 1);
    document->faulty = messages->errors > errors_before;
    *map_slot_name(shelf->arena, &shelf->documents, string_copy(shelf->arena, key)) = document;
    return document;
}

const Document *document_read(Shelf *shelf, Messages *messages, const char *path, Place wanted)
{
    const char *key = origin_real_path(&shelf->origin, path);
    const Document *document = shelf_find(shelf, key);
    if (!document) {
        size_t errors_before = messages->errors;
        Source *source;
        const Tree *root = source_parse(shelf, messages, path, wanted, &source);
        document = shelve(shelf, messages, key, root, errors_before);
    }
    return document->root ? document : NULL;
}

const Document *document_read_template(Shelf *shelf, Messages *messages, const char *path)
{
    const Document *document = shelf_find(shelf, origin_real_path(&shelf->origin, path));
    if (document && document->root)
        return tree_find(document->root, "template") ? document : NULL;
    if (!origin_has(&shelf->origin, path))
        return NULL;
    // Any other file that happens to have the name is no concern of this graph, however broken it is.
    Messages ignored = {messages->arena};
    Source *source;
    const Tree *root = source_parse(shelf, &ignored, path, (Place){0}, &source);
    if (root ? !tree_find(root, "template") : !strstr(source->text, "template:"))
        return NULL;
    if (!ignored.errors)
        return shelve(shelf, messages, origin_real_path(&shelf->origin, path), root, messages->errors);
    document = document_read(shelf, messages, path, (Place){0});
    return document ? document : PLUSH_NEW(shelf->arena, Document, 1);
}

const Document *document_shipped(Shelf *shelf, Messages *messages, const PlushCatalogTemplate *shipped)
{
    const Document *document = shelf_find(shelf, shipped->name);
    if (!document) {
        size_t errors_before = messages->errors;
        Source *source = PLUSH_NEW(shelf->arena, Source, 1);
        *source = (Source){plush_format(shelf->arena, "<plush>/%s.yaml", shipped->name), NULL, shipped->text};
        document = shelve(shelf, messages, shipped->name, yaml_parse(shelf->arena, source, messages), errors_before);
    }
    return document;
}

typedef struct Extending {
    const Document *document;
    const struct Extending *above;
    int depth;
} Extending;

static bool refuse_cycle(Messages *messages, const Extending *at, const Document *base, Place place)
{
    const char *names = base->source->name;
    for (; at; at = at->above) {
        names = plush_format(messages->arena, "%s -> %s", at->document->source->name, names);
        if (at->document == base)
            return report(messages, NULL, place, "these files extend one another in a cycle: %s", names);
    }
    return true;
}

static bool add_extended(Shelf *shelf, Messages *messages, Layers *layers, const Extending *at);

static bool add_base(Shelf *shelf, Messages *messages, Layers *layers, const Extending *at, const Tree *name)
{
    if (!tree_is_text(name) || !*name->text)
        return report(messages, NULL, name->place, "'extends' takes a file or a list of files");
    if (at->depth >= MAX_EXTENDS_DEPTH)
        return report(messages, NULL, name->place, "files extend one another more than %d deep", MAX_EXTENDS_DEPTH);
    const char *path = source_path(shelf->arena, at->document->source, name->text);
    bool fresh = !shelf_find(shelf, origin_real_path(&shelf->origin, path));
    const Document *base = document_read(shelf, messages, path, name->place);
    if (!base)
        return false;
    if (fresh)
        ((Source *)base->source)->extended = name->place;
    for (size_t i = 0; i < layers->count; i++)
        if (layers->items[i] == base)
            return true;
    return refuse_cycle(messages, at, base, name->place) &&
           add_extended(shelf, messages, layers, &(Extending){base, at, at->depth + 1});
}

static bool add_extended(Shelf *shelf, Messages *messages, Layers *layers, const Extending *at)
{
    Tree names = tree_as_list(at->document->extends);
    bool whole = true;
    EACH_ITEM(name, &names)
    whole &= add_base(shelf, messages, layers, at, name);
    if (layers->count >= MAX_LAYERS)
        return report(messages, NULL, at->document->root->place, "the graph has more than %d layers", MAX_LAYERS);
    LIST_PUSH(shelf->arena, layers, at->document);
    return whole;
}

bool layers_add(Shelf *shelf, Messages *messages, Layers *layers, const Document *document)
{
    return document && document->root && add_extended(shelf, messages, layers, &(Extending){document});
}

const char *source_path(PlushArena *arena, const Source *source, const char *path)
{
    path = shipped_path(arena, path);
    return source->folder ? path_join(arena, source->folder, path) : path_absolute(arena, path);
}
