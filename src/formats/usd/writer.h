// The state of a USD file that is being written, frame by frame.
#pragma once

#include "formats/usd/draft.h"
#include "formats/usd/rigid.h"

// One attribute of one prim, over the frames so far.
typedef struct {
    UsdDraftProperty property;
    const char *path;   // Of its prim.
    PlushDigest digest; // Of the last value that was stored,
    uint64_t place;     // and where.
    bool has_value, moves, in_clips;
    bool differs; // From the prim that is written over, on some frame.
} UsdChannel;

// One prim, over the frames so far.
typedef struct {
    const char *path;
    PlushKind kind;          // 0 for a SkelRoot, whose extent has to hold what lies below it.
    const UsdPrim *original; // NULL if the prim is new.
    const UsdPrim *space;    // The original, or its nearest ancestor. NULL if no file is written over.
    const UsdShape *known;   // The original's shape; NULL if it has none.
    Vec3d anchor;            // A new prim's translation, which keeps its points small.
    UsdRigid *rigid;         // NULL unless its motion is written as a transform.
    bool dense;
    Box bounds;         // A SkelRoot's, on this frame.
    LIST(double) times; // At which it has been there,
    LIST(double) shown; // and visible.
    LIST(UsdChannel *) channels;
    Map channel_names;
} UsdTrack;

typedef struct {
    PlushArena *arena;
    const WriteOptions *options;
    const UsdStage *stage;    // What is written over; NULL if nothing is.
    UsdDraft *root, *samples; // They are one, but for a text layer over another file.
    const char *stem;         // The root's absolute path without its extension.
    LIST(UsdTrack *) tracks;
    Map track_paths;
    LIST(double) times;
    NameList clips; // Relative to the root.
    LIST(double) clip_times;
} UsdWriter;

// Opens what is written over, and starts the root layer.
UsdWriter usd_writer_open(FormatIo *io, PlushArena *arena, const WriteOptions *options);
// Says what the track's prim and its ancestors need in order to show it: definitions, and an end to instancing and to
// skinning.
void usd_declare_track(FormatIo *io, UsdWriter *writer, const UsdTrack *track);
// The root's units, axes, rate, range, sublayers and variants.
void usd_declare_stage(UsdWriter *writer);
// Joins the dense tracks to their clips, and writes the clips' manifest.
void usd_declare_clips(FormatIo *io, UsdWriter *writer);
// Adds an attribute with only a default to a prim of the samples, unless it has one of that name.
void usd_declare_default(UsdWriter *writer, const char *path, UsdDraftProperty property, uint64_t place);
