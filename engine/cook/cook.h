// One call of a node's function: what it is given, and what it turned out to depend on.
#pragma once

#include "engine/cache/record.h"
#include "engine/cook/needs.h"
#include "value/sealed.h"

typedef struct Preparations Preparations;
typedef struct Prepared Prepared;

typedef struct {
    const Wire *wire;
    Seen seen;
    PlushDigest digest;
    const Sealed *value; // NULL while only the key is wanted.
} Input;

typedef LIST(const Input *) InputList;

// What a cook, with the bodies that it ran and what it had prepared, asked for beyond its inputs.
typedef struct {
    PlushArena *arena;
    const char *out; // Where `files` may write; NULL but in a writer.
    uint32_t reads;
    NameList warnings;
    PlushFiles *files; // NULL until asked for.
    LIST(PlushFiles *) borrowed_files;
    NameList tried; // The files that a failed preparation looked at.
} Notes;

// Where and why a cook failed. The node may lie inside a body.
typedef struct {
    const GraphNode *node;
    Fault fault;
} Blame;

// What a cook shares with the cooks inside it.
typedef struct {
    Blame *blame;
    Preparations *preparations;
    PlushRange range;
} Setting;

struct PlushCook {
    PlushArena *scratch;
    Notes *notes;
    Setting setting;
    const GraphNode *node;
    const void *owner; // Stands for the node among the preparations.
    Moment moment;
    const Input *inputs;
    size_t input_count;
    Resolved resolved;
    const Sealed *const *previous; // In a step.
    PlushStream *stream;
    Prepared *preparing; // NULL but in `prepare`.
    uint32_t ports_read; // A bit for each.
    const void *prepared;
    InputList *needed; // For each port, what plush_needed counts through. NULL until that is called.
    PlushValue outputs[PLUSH_MAX_OUTPUTS];
};

static inline Fault *cook_fault(const PlushCook *cook) { return &cook->setting.blame->fault; }

// Checks the inputs, calls the function, and seals the outputs into `results`, which the scratch arena holds.
bool cook_run(PlushCook *cook, PlushCookFunction function, const Sealed **results);
// Sets the blame on a node, with no cause yet.
void blame_node(Blame *blame, const GraphNode *node);
void notes_warn(Notes *notes, const char *warning);

// Sets `resolved` for the moment, at no cost if the node's parameters are fixed.
bool params_at(PlushArena *arena, const GraphNode *node, Moment moment, Resolved *resolved, Fault *fault);

// Adds to `paths` copies of all that the notes say was read or looked for.
void notes_list_files(PlushArena *arena, const Notes *notes, NameList *paths);

static inline const char *param_text(const PlushParams *params, const PlushParam *param)
{
    return *(const char *const *)((const char *)params + param->offset);
}
