// Writing a node: one constant declaration and a short function.
//
// A node's result may depend only on its parameters and on what it asks of its PlushCook. The engine derives the cache
// key from exactly that, so a node holds no state and opens no file by itself.
#ifndef PLUSH_NODE_H
#define PLUSH_NODE_H

#include "plush/data.h"
#include "plush/value.h"

#include <math.h>

PLUSH_BEGIN

typedef struct PlushCook PlushCook;
typedef struct PlushNeeds PlushNeeds;
typedef struct PlushBody PlushBody;     // A small graph that is a parameter: a loop's body.
typedef struct PlushParams PlushParams; // Each node's file defines this struct, with a field for each parameter.

// Parameters.

typedef enum {
    PLUSH_PARAM_BOOL,
    PLUSH_PARAM_INT, // Takes a bool too, as 0 or 1.
    PLUSH_PARAM_FLOAT,
    PLUSH_PARAM_DOUBLE, // A float to the user; for frames.
    PLUSH_PARAM_VEC2,
    PLUSH_PARAM_VEC3,  // Takes one number too, for all three.
    PLUSH_PARAM_VEC3D, // A vec3 to the user; for places in the world.
    PLUSH_PARAM_STRING,
    PLUSH_PARAM_ENUM,     // An index into `choices`.
    PLUSH_PARAM_PATH,     // A file to read: absolute by the time that the node sees it, or "".
    PLUSH_PARAM_OUT_PATH, // A file to write, for plush_files_create.
    PLUSH_PARAM_PATTERN,
    PLUSH_PARAM_CODE,
    PLUSH_PARAM_RAMP,
    PLUSH_PARAM_PAINTED,
    PLUSH_PARAM_LIST,   // Of `of[0]`.
    PLUSH_PARAM_RECORD, // With the fields `of`, defaults filled in; any fields if `of` is NULL.
    PLUSH_PARAM_DATA,   // Anything: the node checks it.
    PLUSH_PARAM_BODY,   // NULL if unset.
} PlushParamType;

typedef enum { PLUSH_STEP, PLUSH_LINEAR, PLUSH_SMOOTH } PlushInterp;

// Keys in rising order. Each holds `width` numbers, from 1 to 3.
typedef struct {
    size_t count, width;
    const double *at, *values;
    PlushInterp interp;
    bool cycle;
} PlushRamp;

// One of the ramp's numbers at `at`. The end keys hold; a smooth ramp never overshoots; an empty one gives 0.
PLUSH_API double plush_ramp_at(const PlushRamp *ramp, double at, size_t component);
// A ramp from plain data, {keys: {AT: VALUE}, interp, cycle}: how one arrives inside a list, a record or data.
PLUSH_API bool plush_ramp_read(PlushArena *arena, const PlushData *data, PlushRamp *ramp, PlushError *error);

// `value` everywhere or, if `attribute` is not NULL, `value` times that point attribute.
typedef struct {
    float value;
    const char *attribute;
} PlushPainted;

typedef struct PlushParam PlushParam;
struct PlushParam {
    const char *name;
    PlushParamType type;
    size_t offset;
    const char *doc;
    const char *unit;
    double value;               // The default of a bool, a number, a painted number or an enum.
    double vector[3];           // The default of a vector.
    const char *text;           // The default of text; as YAML, that of a ramp, a list, a record or data.
    double range[2];            // Inclusive limits on each number. None if they are equal.
    const char *const *choices; // An enum's names, or the inputs that a body is given. Ends with NULL.
    const PlushParam *of;       // See PLUSH_PARAM_LIST and PLUSH_PARAM_RECORD. Ends with a NULL name.
    bool required;
    bool prepared; // `prepare` sees it. It sees every other parameter as zero.
};

// Does not compile if the field has another type.
#define PLUSH_FIELD(field, Field, kind, ...)                                                                           \
    {                                                                                                                  \
        .name = #field, .type = (kind),                                                                                \
        .offset = _Generic(((PlushParams *)0)->field, Field                                                            \
                           : offsetof(PlushParams, field)),                                                            \
        __VA_ARGS__                                                                                                    \
    }
#define PLUSH_BOOL(field, ...) PLUSH_FIELD(field, bool, PLUSH_PARAM_BOOL, __VA_ARGS__)
#define PLUSH_INT(field, ...) PLUSH_FIELD(field, int, PLUSH_PARAM_INT, __VA_ARGS__)
#define PLUSH_FLOAT(field, ...) PLUSH_FIELD(field, float, PLUSH_PARAM_FLOAT, __VA_ARGS__)
#define PLUSH_DOUBLE(field, ...) PLUSH_FIELD(field, double, PLUSH_PARAM_DOUBLE, __VA_ARGS__)
#define PLUSH_VEC2(field, ...) PLUSH_FIELD(field, PlushVec2, PLUSH_PARAM_VEC2, __VA_ARGS__)
#define PLUSH_VEC3(field, ...) PLUSH_FIELD(field, PlushVec3, PLUSH_PARAM_VEC3, __VA_ARGS__)
#define PLUSH_VEC3D(field, ...) PLUSH_FIELD(field, PlushVec3d, PLUSH_PARAM_VEC3D, __VA_ARGS__)
#define PLUSH_STRING(field, ...) PLUSH_FIELD(field, const char *, PLUSH_PARAM_STRING, __VA_ARGS__)
#define PLUSH_ENUM(field, ...) PLUSH_FIELD(field, int, PLUSH_PARAM_ENUM, __VA_ARGS__)
#define PLUSH_PATH(field, ...) PLUSH_FIELD(field, const char *, PLUSH_PARAM_PATH, __VA_ARGS__)
#define PLUSH_OUT_PATH(field, ...) PLUSH_FIELD(field, const char *, PLUSH_PARAM_OUT_PATH, __VA_ARGS__)
#define PLUSH_PATTERN(field, ...) PLUSH_FIELD(field, const char *, PLUSH_PARAM_PATTERN, __VA_ARGS__)
#define PLUSH_CODE(field, ...) PLUSH_FIELD(field, const char *, PLUSH_PARAM_CODE, __VA_ARGS__)
#define PLUSH_RAMP(field, ...) PLUSH_FIELD(field, PlushRamp, PLUSH_PARAM_RAMP, __VA_ARGS__)
#define PLUSH_PAINTED(field, ...) PLUSH_FIELD(field, PlushPainted, PLUSH_PARAM_PAINTED, __VA_ARGS__)
#define PLUSH_LIST(field, ...) PLUSH_FIELD(field, PlushData, PLUSH_PARAM_LIST, __VA_ARGS__)
#define PLUSH_RECORD(field, ...) PLUSH_FIELD(field, PlushData, PLUSH_PARAM_RECORD, __VA_ARGS__)
#define PLUSH_DATA(field, ...) PLUSH_FIELD(field, PlushData, PLUSH_PARAM_DATA, __VA_ARGS__)
#define PLUSH_BODY(field, ...) PLUSH_FIELD(field, const PlushBody *, PLUSH_PARAM_BODY, __VA_ARGS__)
#define PLUSH_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

// The declaration.

typedef struct {
    const char *name;
    PlushKind kinds;
    const char *doc;
    bool optional;    // Left unwired, it reads as an empty value.
    bool many;        // Takes a list of nodes, or a mapping from labels to nodes.
    bool at_start;    // Pulled at the node's `start` frame alone: a rest pose.
    const char *like; // An input: left unwired, it takes this port's wires. An output: it has this input's kinds.
} PlushPort;

typedef struct {
    const char *name;
    const char *values; // A YAML mapping of parameters.
} PlushPreset;

typedef struct {
    double first, last; // The graph's frames, whatever --frames selects.
    double fps;
    double preroll; // Frames before the first that solvers cook.
} PlushRange;

enum { PLUSH_MAX_INPUTS = 10, PLUSH_MAX_OUTPUTS = 4, PLUSH_MAX_PARAMS = 40, PLUSH_MAX_PRESETS = 12 };

typedef bool (*PlushCookFunction)(PlushCook *cook, const PlushParams *params);
typedef const void *(*PlushPrepareFunction)(PlushCook *cook, const PlushParams *params);

typedef struct {
    const char *doc;
    PlushPort inputs[PLUSH_MAX_INPUTS];
    PlushPort outputs[PLUSH_MAX_OUTPUTS];
    PlushParam params[PLUSH_MAX_PARAMS];
    PlushPreset presets[PLUSH_MAX_PRESETS];
    bool cached;   // Its values go to disk unless the graph says otherwise: they cost more to cook than to read.
    bool per_part; // Takes `per_part`: see plush_params_for.
    bool checks;   // Runs on every frame even if nothing depends on it.

    // Makes the outputs of one frame. Frames cook side by side, in any order.
    PlushCookFunction cook;

    // Optional: says which inputs `cook` reads at which frames, by plush_need. Ports with `at_start` need no call.
    void (*needs)(PlushNeeds *needs, const PlushParams *params);

    // Optional: work that frames and nodes can share, built in plush_scratch and then read-only; NULL on failure. It is
    // keyed on the `prepared` parameters, and on the inputs and files that it reads, into which it may keep pointers.
    PlushPrepareFunction prepare;

    // A solver has a `step`. Then `cook` makes only the start frame, and `step` makes each later frame from
    // plush_previous and the inputs of both frames. The outputs are the whole state, and always go to disk.
    PlushCookFunction step;

    // A writer has a `finish`, a PLUSH_OUT_PATH and no outputs. Consecutive frames with the same paths make a stream:
    // `cook` is called for each in order, then `finish` once with no inputs. See plush_stream.
    PlushCookFunction finish;

    // Optional: the frames and rate of what it reads, for `frames: {of: NODE}`.
    bool (*range)(PlushArena *arena, PlushFiles *files, const PlushParams *params, PlushRange *range,
                  PlushError *error);
    // Optional: whether what it reads is in its rest pose at `frame`, for `preroll: {of: NODE}`.
    bool (*at_rest)(PlushArena *arena, PlushFiles *files, const PlushParams *params, double frame, bool *answer,
                    PlushError *error);
} PlushNodeType;

// Declares the node `name`. The build finds this macro at the start of a line, and a plug-in exports its symbol, whose
// number is the version of the interface: raise it with any change to these headers that breaks a compiled node.
#define PLUSH_NODE(name) PLUSH_API const PlushNodeType PLUSH_NODE_SYMBOL(name)
#define PLUSH_NODE_SYMBOL(name) plush_node_v1_##name

// Inside `needs`. Asking for the frame or the range makes the node vary in time.

enum { PLUSH_EVERY_WIRE = -1 };
PLUSH_API void plush_need(PlushNeeds *needs, const char *port, int wire, double frame);
// Asks for it at the frame being cooked, without looking at which that is.
PLUSH_API void plush_need_now(PlushNeeds *needs, const char *port, int wire);
PLUSH_API double plush_needs_frame(PlushNeeds *needs);
PLUSH_API PlushRange plush_needs_range(PlushNeeds *needs);

// Inside `cook`, `prepare`, `step` and `finish`. Call these from the node's own thread, not from a parallel loop.

// Cleared when the call returns. Build outputs in it.
PLUSH_API PlushArena *plush_scratch(PlushCook *cook);
// Never NULL. Its parts have the port's kinds. Empty if the port is unwired or was not needed.
PLUSH_API const PlushValue *plush_input(PlushCook *cook, const char *port);
// How many nodes are wired to the port; one of their values; its label, or NULL if the graph gave a list.
PLUSH_API size_t plush_wire_count(PlushCook *cook, const char *port);
PLUSH_API const PlushValue *plush_wire(PlushCook *cook, const char *port, size_t wire);
PLUSH_API const char *plush_wire_label(PlushCook *cook, const char *port, size_t wire);
// The `index`th value that `needs` asked of this port, in the order asked; NULL past the last.
PLUSH_API const PlushValue *plush_needed(PlushCook *cook, const char *port, size_t index);
// Starts empty. Fill it with plush_value_add, or assign an input to it. NaN or broken topology in it fails the node.
PLUSH_API PlushValue *plush_output(PlushCook *cook, const char *port);

// Each of these makes its answer part of the key: ask only when the result depends on it.
PLUSH_API double plush_frame(PlushCook *cook);
PLUSH_API double plush_time(PlushCook *cook); // Seconds; 0 at frame 1.
PLUSH_API double plush_fps(PlushCook *cook);
PLUSH_API PlushRange plush_range(PlushCook *cook);

// In `step`: an output, and an input, of the frame before.
PLUSH_API const PlushValue *plush_previous(PlushCook *cook, const char *output);
PLUSH_API const PlushValue *plush_input_before(PlushCook *cook, const char *port);
PLUSH_API const PlushValue *plush_wire_before(PlushCook *cook, const char *port, size_t wire);

// What `prepare` made, which it runs if need be. NULL if that failed: return false.
PLUSH_API const void *plush_prepared(PlushCook *cook);
// In `prepare`, at most once: a first part of its work, such as parsing a file, that nodes of this type share whenever
// their `key` is the same. `function` may depend only on files and on what the key spells out. NULL if it failed.
PLUSH_API const void *plush_prepared_base(PlushCook *cook, const char *key, PlushPrepareFunction function);
// The parameters with the `per_part` entries that match this part's name laid over them.
PLUSH_API const PlushParams *plush_params_for(PlushCook *cook, const char *part_name);
// One number for each point. NULL, with the error set, if the part lacks the attribute.
PLUSH_API const float *plush_painted(PlushCook *cook, const PlushPart *part, PlushPainted painted);
// The parts whose names match. NULL, with an error that lists near names, if none does and that is not allowed.
// An empty value always gives an empty one.
PLUSH_API const PlushValue *plush_select(PlushCook *cook, const PlushValue *value, const char *pattern,
                                         bool allow_empty);
// Cooks a body on one value for each of its declared inputs. NULL on failure: return false.
PLUSH_API const PlushValue *plush_cook_body(PlushCook *cook, const PlushBody *body, const PlushValue *const *inputs,
                                            size_t iteration);

typedef struct {
    PlushArena *arena; // Lasts until `finish` has returned.
    void *state;       // The node's own; NULL at first.
    size_t index;      // Of this frame in the stream.
    size_t count;      // Of the stream's frames.
    double first, last;
} PlushStream;

PLUSH_API PlushStream *plush_stream(PlushCook *cook);
// In a writer it lasts for the stream; in `prepare`, for as long as what is prepared.
PLUSH_API PlushFiles *plush_files(PlushCook *cook);

// The engine adds file, line, node and frame. Say what is wrong, with names and counts, and what would mend it.
PLUSH_API PlushError *plush_error(PlushCook *cook);
PLUSH_API bool plush_fail(PlushCook *cook, const char *format, ...) PLUSH_PRINTF(2, 3); // Returns false.
// Warnings are cached with the result and shown again when it is reused.
PLUSH_API void plush_warn(PlushCook *cook, const char *format, ...) PLUSH_PRINTF(2, 3);
// Points the error at a line, from 1, of a PLUSH_CODE parameter.
PLUSH_API void plush_blame_line(PlushCook *cook, const char *param, int line);

// What the engine is handed: every node type and shipped template.

typedef struct {
    const char *name;
    const char *family; // Its folder under nodes/.
    const PlushNodeType *type;
} PlushCatalogNode;

typedef struct {
    const char *name;
    const char *text;
} PlushCatalogTemplate;

typedef struct {
    const PlushCatalogNode *nodes; // Sorted by name.
    size_t node_count;
    const PlushCatalogTemplate *templates;
    size_t template_count;
    const char *build; // A hash of the sources, flags and library versions. It enters every key.
} PlushCatalog;

PLUSH_API const PlushCatalog *plush_catalog(void);

PLUSH_END

#endif
