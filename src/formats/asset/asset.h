// What glTF and FBX files both hold: a tree of nodes, meshes with skins and morph targets, and animations in seconds.
// A format loads one, and the functions here make geometry and clips of it. They raise on failure.
#pragma once

#include "formats/format.h"
#include "value/clip.h"
#include "value/morphs.h"
#include "value/skin.h"

enum { ASSET_MOST_NODES = 1000000, ASSET_MOST_DEPTH = 1000, ASSET_MOST_POINTS = 200000000 };

typedef struct {
    const char *name;
    int32_t parent;   // An earlier node, or -1.
    Transform matrix; // In its parent's space, unless it is animated. A root's leads to metres with Y up.
    Local rest;       // The same in pieces, for animation to replace.
    bool is_space;    // It stands for the file's units and axes, and is left out of paths.
    size_t target_count;
    const MorphTarget *targets; // The names and weights of its meshes' targets.

    // Set by asset_finish.
    Transform world; // At rest.
    bool is_joint;   // Clips have it.
    double unit;     // Metres in one unit of a joint's space. Clips leave that scale out of their joints.
} AssetNode;

typedef struct {
    const char *name;
    size_t count;
    const int32_t *nodes;
} AssetSkeleton;

typedef struct {
    int32_t node;
    Morphs morphs; // In the node's space. The base's name is what follows the node's path, usually "".
    Skin skin;     // With no joints if it is rigid, and no names. Its unbinds start from the base's own space.
    const int32_t *joint_nodes;
} AssetMesh;

typedef enum { ASSET_SHIFT, ASSET_TURN, ASSET_SCALE, ASSET_WEIGHT } AssetProperty;
typedef enum { ASSET_LINEAR, ASSET_STEP, ASSET_CUBIC } AssetInterp;

typedef struct {
    int32_t node;
    AssetProperty property;
    size_t target; // Whose weight it is.
    AssetInterp interp;
    size_t count;         // At least one key.
    double *times;        // Seconds, never falling.
    const float *numbers; // A value for each key or, if it is cubic, an in-tangent, a value and an out-tangent.
    size_t stride;        // Floats from one of those to the next.
} AssetCurve;

typedef struct {
    const char *name;
    LIST(AssetCurve) curves;
    double end, rate; // Set by asset_finish.
} AssetAnimation;

typedef struct {
    const char *name; // The file's, for messages.
    double rate;      // Frames a second. With 0, the keys' spacing decides.
    LIST(AssetNode) nodes;
    LIST(AssetSkeleton) skeletons;
    LIST(AssetMesh) meshes;
    LIST(AssetAnimation) animations;
} Asset;

// Call it once, when all is loaded. It makes names unique, scales each point's weights to a sum of 1, and chooses
// joints.
void asset_finish(PlushArena *arena, Asset *asset);
// The named one or, for NULL or "", the first. One with no curves if the file has none.
const AssetAnimation *asset_animation(PlushArena *arena, const Asset *asset, const char *name);
// Up to four numbers. With `before`, a step at that very time has not yet been taken.
Vec4 asset_curve_at(const AssetCurve *curve, double time, bool before);
// Replaces the piece of `local` that the curve drives.
void asset_curve_apply(const AssetCurve *curve, double time, bool before, Local *local);

// A Format's `open` and `read`, and its `read_clip`.
void asset_open(FormatIo *io, Source *source, const Asset *asset);
void asset_read(FormatIo *io, const Source *source, double frame, PlushValue *value);
Clip asset_clip(FormatIo *io, const ClipOptions *options, const Asset *asset);
