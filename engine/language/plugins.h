// Node types from shared objects. Only the caller says where those lie: a graph file cannot. They are read as data, and
// one is loaded only when its version is right and a graph uses one of its types.
#pragma once

#include "engine/language/model.h"

struct Plugin {
    const char *path;
    NameList types;
    const char *fault; // Why it cannot be used; NULL if nothing is known against it.
    void *module;      // NULL until it is loaded, which also sets the digest.
    PlushDigest digest;
    bool used; // By this load, or refused to it with an error.
};

// Lists the shelf's plug-ins: those of the shelf below, of a frozen graph or of the search path. `options` may be NULL.
void plugins_find(Shelf *shelf, const PlushGraphOptions *options);
// Notes, among the graph's files, where a plug-in for this unknown type might appear.
void plugins_expect(Shelf *shelf, const char *type);
// The first that declares the type; NULL if none does.
Plugin *plugin_declaring(const Shelf *shelf, const char *type);
// Loads it if need be, and adds it to the graph's. NULL if it is faulty, or if the type's name is not its alone.
const PlushNodeType *plugin_use(Loader *loader, Plugin *plugin, const char *type, PlushError *error);
// Warns of the faults of those that are not used.
void plugins_warn(Loader *loader);

// soundness.c

// Whether a declaration keeps the rules that its compiler cannot check.
bool node_type_is_sound(PlushArena *arena, const PlushNodeType *type, PlushError *error);
