// Graph files, and the flags and tables that act as layers on them.
#pragma once

#include "engine/language/origin.h"
#include "engine/language/tree.h"

#include <stdatomic.h>

typedef enum {
    DOCUMENT_GRAPH,  // A file, or a script's table.
    DOCUMENT_VALUES, // --set or --params: its `params` only set values.
    DOCUMENT_ROW,    // The same from a CSV file, which may have other columns too.
} DocumentKind;

// Each section is NULL if it is absent, and otherwise a map, but for the last four.
typedef struct {
    DocumentKind kind;
    const Source *source;
    const Tree *root;
    const Tree *header, *inputs, *outputs, *params, *presets, *nodes, *overrides;
    const Tree *extends, *frames, *fps, *preroll;
    bool faulty;
} Document;

typedef LIST(const Document *) Layers; // Weakest first.

typedef struct Plugin Plugin;

// The documents that one load has read. A graph made by plush_graph_with shares those of the graph below it.
typedef struct Shelf Shelf;
struct Shelf {
    PlushArena *arena;
    atomic_size_t users;
    Shelf *below;
    Map documents; // By real path.
    Layers layers; // Of the graph itself.
    Origin origin;
    LIST(Plugin) plugins;
    NameList plugin_folders;
};

enum { MAX_LAYERS = 4096 };

// It takes over the arena, and starts with one user. `below` may be NULL.
Shelf *shelf_create(PlushArena *arena, Shelf *below);
void shelf_release(Shelf *shelf);

// The bytes of a file, followed by a NUL. NULL, having reported why at `wanted`, if it cannot be read. If `wanted` has
// no source, the file itself is blamed.
const char *source_read(Shelf *shelf, Messages *messages, const char *path, Place wanted, Source **source,
                        size_t *size);
// The same, decoded and parsed.
const Tree *source_parse(Shelf *shelf, Messages *messages, const char *path, Place wanted, Source **source);
// Text that no file holds. Its paths are relative to the working directory.
Source *source_of_text(PlushArena *arena, const char *name, const char *text);
// The absolute form of a path to read that the source wrote.
const char *source_path(PlushArena *arena, const Source *source, const char *path);

const Document *document_from_tree(PlushArena *arena, Messages *messages, const Tree *root, bool needs_version);
// NULL, having reported why, on failure. `path` is absolute.
const Document *document_read(Shelf *shelf, Messages *messages, const char *path, Place wanted);
// A template that cannot be parsed is reported, and comes back with no root.
const Document *document_shipped(Shelf *shelf, Messages *messages, const PlushCatalogTemplate *shipped);
// NULL, in silence, unless the file is there and is meant as a template.
const Document *document_read_template(Shelf *shelf, Messages *messages, const char *path);

// Adds what the document extends, each file once, and then the document, which may be NULL. False on failure.
bool layers_add(Shelf *shelf, Messages *messages, Layers *layers, const Document *document);
// Adds the layers of its origin's --params and --set to the shelf's.
void layers_add_options(Shelf *shelf, Messages *messages);
