// A stage: the prims that a root layer and everything that it brings in compose to. It is read-only once open.
#pragma once

#include "formats/usd/layer.h"

typedef struct UsdClips UsdClips;
typedef struct UsdMapping UsdMapping;

// Takes the paths that a layer writes to those of the stage, an arc at a time.
struct UsdMapping {
    const char *source, *target;
    const UsdMapping *outer;
};

// What one layer, or one set of value clips, says of a prim.
typedef struct {
    const UsdSpec *spec; // NULL for clips.
    UsdRetime retime;
    const UsdMapping *mapping;
    const UsdClips *clips;
    const char *clip_path; // The prim's path within the clips.
} UsdOpinion;

typedef LIST(UsdOpinion) UsdOpinions; // Strongest first.

typedef struct UsdPrim UsdPrim;
struct UsdPrim {
    const UsdPrim *parent;
    const char *name, *path, *type;
    bool defined;      // By `def`, as against `over` and `class`.
    bool instance;     // What lies below it cannot be overridden.
    const char *fault; // Why some of it is missing; NULL if nothing is.
    UsdOpinions opinions;
    LIST(UsdPrim *) children; // The active ones.
};

// A variant that the graph chose.
typedef struct {
    const char *prim, *set, *name;
} UsdChoice;

typedef struct {
    UsdLayers layers;
    const UsdLayer *layer;
    UsdOpinions stack; // The root layer and its sublayers.
    UsdPrim root;
    Map prims; // By path.
    LIST(UsdChoice) choices;
    Transform to_ours; // From its units and axes to metres with Y up.
    double metres;     // In one unit.
    bool z_up;
    bool borrows_units, borrows_axis; // From a sublayer, where OpenUSD would fall back on others.
    double rate, fps;                 // Time codes, and frames, a second.
    double first, last;               // Frames. NAN if the file does not say.
} UsdStage;

// The stage lives in the io's arena. It keeps neither the io nor the options.
const UsdStage *usd_stage_open(FormatIo *io, const ReadOptions *options);
// NULL if there is no such active prim.
const UsdPrim *usd_stage_prim(const UsdStage *stage, const char *path);

static inline double usd_time_of_frame(const UsdStage *stage, double frame)
{
    return stage->rate == stage->fps ? frame : frame * stage->rate / stage->fps;
}

// An item of an edited list, and the opinion that put it there.
typedef struct {
    UsdEdit edit;
    const UsdOpinion *from;
    const char *key;
} UsdItem;

typedef LIST(UsdItem) UsdItems;

// The list that the opinions' edits of a field come to. With a `property`, the field is that property's.
UsdItems usd_compose_list(PlushArena *arena, const UsdOpinions *opinions, const char *property, const char *field);
// The strongest value of a field of the prim, or of its property.
UsdValue usd_metadata(PlushArena *arena, const UsdOpinions *opinions, const char *property, const char *field);
// Where `path` lies under `from`, the same place under `to`. Otherwise NULL.
const char *usd_path_moved(PlushArena *arena, const char *path, const char *from, const char *to);
// The stage's paths that a relationship points at. False if no layer says anything of it.
bool usd_targets(PlushArena *arena, const UsdPrim *prim, const char *name, NameList *paths);
// The names of the prim's properties that start with `prefix`, each once.
NameList usd_property_names(PlushArena *arena, const UsdPrim *prim, const char *prefix);
