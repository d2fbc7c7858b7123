// What the stages of loading share. In order, they are:
//
//   expand   makes an Entry for every node in every instance, with the overrides that reach it (expand.c, overrides.c)
//   lock     refuses the overrides that a template has not opened (locks.c)
//   time     settles frames, rate and pre-roll (timing.c)
//   wire     follows names through instances, slots and bypasses, and emits each GraphNode in order
//            (links.c, wiring.c), with its parameters evaluated (settings.c)
//
// Each stage goes on past errors, so that one load reports them all.
#pragma once

#include "engine/language/document.h"

typedef struct Scope Scope;
typedef struct Patch Patch;
typedef struct Stage Stage;
typedef struct Vertex Vertex;
typedef struct Region Region;

enum { MAX_NODES = 1000000, MAX_NESTING = 64, MAX_RENAMES = 32, DEFAULT_FPS = 24 };

// What can be written on a node is numbered: these, then its inputs, then its parameters.
enum {
    KEY_UNKNOWN = -1,
    KEY_TYPE,
    KEY_DOC,
    KEY_OPEN,
    KEY_NODES, // These two are a loop's body, written on the node itself.
    KEY_OUTPUT,
    KEY_FARM, // It changes no result, so no lock covers it.
    KEY_FILE, // Of `type: graph`.
    KEY_KEEPS,
    KEY_BYPASS,
    KEY_PRESET,
    KEY_CACHE,
    KEY_START,
    KEY_PER_PART,
    KEY_FIRST_INPUT,
};

// A node type, a template, a graph file or a slot, as seen from outside.
typedef struct {
    const char *name;
    LIST(PlushPort) inputs, outputs;
    LIST(PlushParam) params;
    LIST(const Tree *) presets; // Each has its name for a key.
    PlushParam preset;          // The type of `preset`.
    Map keys;                   // From a name to its number, plus 1.
    NameList key_names;
    bool is_slot;

    // Of a node type.
    const PlushNodeType *type;
    const Plugin *plugin; // NULL if it is built in.
    const PlushData *defaults;
    const PlushParams *default_params;
    size_t params_size;
    PlushParam per_part;
    const PlushData *preset_values;

    // Of a file.
    Layers layers;
    bool locked;
    const Tree *renamed;
    LIST(const Tree *) declarations, output_sources;
} Interface;

static inline int input_key(size_t input) { return KEY_FIRST_INPUT + (int)input; }
static inline int param_key(const Interface *interface, size_t param)
{
    return input_key(interface->inputs.count + param);
}
static inline bool key_is_param(const Interface *interface, int key) { return key >= param_key(interface, 0); }
static inline bool key_is_input(const Interface *interface, int key)
{
    return key >= KEY_FIRST_INPUT && !key_is_param(interface, key);
}

// One layer's word on one key.
typedef struct Writing Writing;
struct Writing {
    const Tree *tree;
    Scope *scope; // In which its names resolve.
    Writing *below;
    Writing *next;      // The strongest writing of the entry's next key.
    const Patch *patch; // NULL if the node itself says it.
    Vertex *vertex;     // Of an input.
    int key;
    int rank; // Of its layer, as a patch's is.
};

typedef enum { PARAM_UNSEEN, PARAM_BUSY, PARAM_KNOWN, PARAM_FAILED } ParamState;

// What evaluating a value at load has shown.
typedef struct {
    bool substitutes;
    bool varies;           // With the frame or the iteration.
    bool computed;         // An expression read one of them, so an error on this frame says nothing of the others.
    bool iterates, timed;  // It names the iteration; the frame or the time.
    bool unknown;          // It failed on this frame.
    bool early;            // It needs the graph's frames or rate, which are not settled yet.
    int depth;             // Of the parameters that it reads through.
    PlushDigest signature; // Of its value or, if it varies, of everything that decides its values.
} Findings;

// A parameter of a graph or of an instance.
typedef struct {
    const PlushParam *declared;
    const Scope *scope;
    Writing *writing;
    ParamState state;
    PlushData value;
    Findings findings;
} Param;

// One entry of `overrides`, or a flag that does the same.
struct Patch {
    const char *path;
    Place place;
    const Tree *set, *bypass, *reset, *nodes, *output, *force;
    Scope *writer;
    int rank; // Stronger is higher. 0 stands for what a node itself says.
    Entry *target;
    bool dropped;    // By a stronger `reset`.
    NameList undone; // The keys that stronger ones reset.
};

// A patch on its way down, with what is left of its path.
typedef struct {
    Patch *patch;
    const char *rest;
} Route;

typedef LIST(Route) Routes;

// The `nodes` of an override. With an `output` it is a replacement.
struct Stage {
    const Patch *patch;
    Scope *scope;
    Stage *below;
    Vertex **outputs;
    bool in_force; // Neither bypassed nor itself discarded.
    bool uses_original;
    bool leaks; // An output that it does not replace is in use.
};

// What few nodes have.
typedef struct {
    Routes routes;    // The patches for it and for what is inside it, weakest first.
    Stage *stages;    // Strongest first.
    Scope *inner;     // An instance's nodes, or the first of a node's bodies.
    Vertex **outputs; // With no replacement.
    Vertex **results; // As other nodes see them.
    LIST(Wire) captures;
} Extras;

// A node, an instance or a slot, as written.
struct Entry {
    const char *path;
    const Tree *tree; // Its key is the name.
    Scope *scope;
    const Interface *interface; // NULL after an error.
    Writing *writings;          // In order of key.
    Vertex *vertex;
    Extras *extras; // May be NULL.
};

// A set of nodes that can name each other: a file's, a body's or an override's.
struct Scope {
    Entry *owner; // NULL at the top.
    Scope *outer; // Where to look next for a name.
    Scope *home;  // The scope of the file that wrote it.
    Region *region;
    int depth;
    LIST(Entry) entries;
    Map names;

    const Interface *interface; // Of a file.
    Param *params;

    Stage *stage; // Of an override.

    const Writing *body; // Of a body.
    Scope *next_body;
};

// The nodes that cook together: the graph's, or one body's.
struct Region {
    Scope *scope;
    Region *outer;
    LIST(GraphNode) nodes;
    const PlushBody *body;
    PlushDigest digest;
    IndexMap captured; // From a wire of the outer region to its place among the owner's captures.
};

// A parameter that is not left at its default.
typedef struct {
    const Writing *writing;
    const PlushData *fallback; // The default, under the node's presets.
    PlushData value;
    int param; // One past the last for `per_part`.
    bool varies;
} Setting;

// A parameter for which a `per_part` entry takes the node's value after all.
typedef struct {
    const char *rule;
    int param;
} Yield;

typedef LIST(Yield) Yields;

struct Settings {
    const Entry *entry;
    const PlushRange *range;
    const Setting *items;
    size_t count;
    bool literal; // The node's own text decides every value.
    Yields yields;
};

struct Loaded {
    PlushArena *arena;
    Shelf *shelf;
    Scope *root;
    LIST(Patch *) patches;
    const char *messages;
    const PlushGraph *first; // The one that plush_graph_with started from. It lasts as long as its shelf.
    const char *unreadable;  // The messages, if the layers themselves could not be read.
};

enum { TIMING_FRAMES, TIMING_FPS, TIMING_PREROLL }; // Their keys.

typedef struct {
    PlushArena *arena;
    PlushGraph *graph;
    Shelf *shelf;
    Messages *messages;
    Map interfaces;
    Map failed_expressions; // By place. A runaway one is not run again for each instance.
    size_t node_count;
    bool stopped; // A layer is missing or a limit on size was passed, so further errors would be noise.
    bool knows_fps, knows_frames;
    size_t data_errors; // Those of the errors that are the fault of a file of data.
    Writing *timing;    // Of frames, fps and preroll in the top scope, in one stack.
} Loader;

// load.c

// One with an empty graph, that knows the types that a load with these options would. They may be NULL.
Loader loader_for_types(PlushArena *arena, const PlushGraphOptions *options);

// interface.c

Interface *interface_of_type(Loader *loader, const char *name, const PlushNodeType *type);
const Interface *interface_of_layers(Loader *loader, const char *name, Layers layers, bool locked);
const Interface *interface_of_slot(Loader *loader, const Tree *slot);
// Numbers a name. False if it is taken.
bool interface_add_key(PlushArena *arena, Interface *interface, const char *name, int key);
// Under its present or a former name.
int interface_key(const Interface *interface, const char *name);
// A port's index; -1 if there is none.
int interface_input(const Interface *interface, const char *name);
// For NULL, the main output.
int interface_output(const Interface *interface, const char *name);
// "cloth_solve", or "the template charfx (FILE)".
const char *interface_title(PlushArena *arena, const Interface *interface);
// Why a key is unknown, with the nearest that is known.
const char *interface_lacks(Messages *messages, const Interface *interface, const char *name);
NameList port_names(PlushArena *arena, const PlushPort *ports, size_t count);

// types.c

// The node type or template that a source means by this name. NULL, having reported why, if there is none.
const Interface *interface_find(Loader *loader, const Entry *about, const char *name, Place place);
// The same for the graph file at this absolute path.
const Interface *interface_of_file(Loader *loader, const char *path, Place place);
// Every name that `type` could take in this folder, which may be NULL.
NameList type_names(const Loader *loader, const char *folder);
// Whether plush itself gives the name a meaning as a `type`.
bool is_shipped_type(const PlushCatalog *catalog, const char *name);

// declare.c

// Adds the parameters, ports and presets that the layers declare.
void declare_layers(Loader *loader, Interface *interface);
// The value in a layer's entry for a parameter, be it a declaration or not; NULL if it has none.
const Tree *declaration_value(const Tree *tree);
bool declaration_is_long(const Tree *tree);
const char *param_type_name(PlushParamType type);
const char *kinds_name(PlushArena *arena, PlushKind kinds);

// expand.c

// Makes the top scope and everything under it.
Scope *expand_root(Loader *loader, const Interface *interface);
Extras *entry_extras(Loader *loader, Entry *entry);
// A scope under `owner` that holds `nodes`, not yet expanded.
Scope *scope_create(Loader *loader, Entry *owner, Scope *outer, const Tree *nodes);
// Lays an item of a node, or of an override's `set`, over what the entry has. Its key may go on into fields.
void entry_write(Loader *loader, Entry *entry, const Tree *item, Scope *scope, const Patch *patch);

// params.c

// Gives a file's scope its parameters, and adds to `routes` what its layers say of its nodes, weakest first.
void scope_read_layers(Loader *loader, Scope *scope, Routes *routes);
// The presets that one of the entry's writings names, weakest first, as indices. It may be NULL.
IndexList entry_presets(Loader *loader, const Entry *entry, const Writing *writing);
Writing *writing_create(Loader *loader, const Tree *tree, Scope *scope, Writing *below);

// find.c

Writing *entry_writing(const Entry *entry, int key);
// The strongest stage, from this one down, that is a replacement.
Stage *stage_replacing(Stage *stage);
// Takes the first name off a path, minding `renamed`, and gives its node; NULL, taking nothing, if there is none.
Entry *scope_step(PlushArena *arena, const Scope *scope, const char **path);
// The scope inside an entry that a path goes on into, for a layer of this rank. NULL if the entry has no inside.
Scope *entry_step(const Entry *entry, const char **path, int rank);
// NULL if the path names no node. Then `cause`, unless it is NULL, says why. Nothing is reported.
Entry *scope_find(Messages *messages, const Scope *scope, const char *path, const char **cause);
// The same for a path inside an entry.
Entry *entry_find(Messages *messages, const Entry *entry, const char *path, const char **cause);
// Says that a scope lacks the first name of a path, naming the files that it comes from and the nearest name.
const char *scope_lacks(Messages *messages, const Scope *scope, const char *path);
void scope_add_names(PlushArena *arena, const Scope *scope, NameList *names);
// Calls `visit` on every entry inside this one, at any depth.
void entry_visit(const Entry *entry, void (*visit)(void *context, const Entry *entry), void *context);

// overrides.c

// Reads one entry of `overrides`. NULL, having reported why, if it is malformed.
Patch *patch_read(Loader *loader, const Tree *item);
// Hands each route to the entry of the scope that it names, or adds it to `orphans`.
void routes_deliver(Loader *loader, Scope *scope, const Routes *routes, Routes *orphans);
void routes_report_orphans(Loader *loader, const Scope *scope, const Routes *orphans);
// Marks what the entry's overrides reset.
void overrides_reset(Loader *loader, Entry *entry);
// Applies the rest of those that end at the entry.
void overrides_apply(Loader *loader, Entry *entry);
// The routes that go on into one of the entry's scopes. With NULL, reports those that have nowhere to go.
Routes overrides_passing(Loader *loader, Entry *entry, const Scope *scope);
bool patch_undoes(const Patch *patch, const char *key);
// After wiring: reports each `set` whose node a replacement has discarded.
void overrides_check_discarded(Loader *loader);

// locks.c

void locks_check_open(Loader *loader, const Entry *entry);
void locks_check_patches(Loader *loader);
// What is open inside an instance to layers of this scope, as {PATH: [KEY, ...]}.
PlushData locks_list_open(PlushArena *arena, const Entry *instance, const Scope *writer);
bool key_is_locked(PlushArena *arena, const Entry *entry, int key, const Scope *writer);
// Whether a locked template lies between an inner scope and an outer one.
bool locked_between(const Scope *inner, const Scope *outer);

// timing.c

void timing_settle(Loader *loader);
double entry_start(Loader *loader, const Entry *entry);

// resources.c

// What `farm` says on the entry and on the instances around it; NULL if nothing.
const Resources *entry_resources(Loader *loader, const Entry *entry);

// wiring.c

void wire_graph(Loader *loader);

// settings.c

// Fills in the node's `settings`, `varies` and `fixed`. `signature` covers its parameters even if they vary.
void settings_build(Loader *loader, const Entry *entry, GraphNode *node, PlushDigest *signature);
// The parameters that can be known before the graph's frames are, which also go in `early`. NULL on failure.
const PlushParams *settings_early(Loader *loader, const Entry *entry, Settings *early);
// For a Setting's `param`.
const PlushParam *setting_type(const Interface *interface, int param);
// The value that a `per_part` entry gives a parameter, itself or through its presets; NULL if it gives none.
const PlushData *rule_value(const Interface *interface, const PlushData *rule, const char *name);
// Fills in what an interface knows of a node type's defaults.
void settings_read_defaults(Loader *loader, Interface *interface);

// describe_node.c

// NULL unless the parameter is a body, and is set.
const PlushBody *node_body(const GraphNode *node, const PlushParam *param);
// Its value or, if that varies, its expression or keys.
PlushData param_describe(PlushArena *arena, const Param *param);

// culprits.c

// Lines for a message at `shown`. They say where each file, pattern or map that the cause names was set, if that was in
// another source.
const char *culprits_note(PlushArena *arena, const Settings *settings, Place shown, const char *cause);

// describe_types.c

// Adds the fields from `inputs` to `keys` that plush_node_types_describe lists.
void interface_describe(PlushArena *arena, PlushData *record, const Interface *interface);
const char *interface_doc(const Interface *interface);

// slot.c

extern const PlushNodeType slot_guard_type;
