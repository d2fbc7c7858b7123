// File formats for geometry and motion, chosen by a file's extension. A new format is one Format, listed in format.c.
#pragma once

#include "base/list.h"
#include "plush/data.h"
#include "plush/value.h"

#include <math.h>

// In place of a frame: the shape as it was modelled, before animation and skinning.
#define FORMAT_REST ((double)NAN)

// What one call on a format may use. Its results and warnings live in the arena.
typedef struct {
    PlushArena *arena;
    PlushFiles *files;
    NameList warnings;
    PlushError *error;
} FormatIo;

// All zero but for the path reads everything.
typedef struct {
    const char *path;
    const char *prims;         // A pattern of part names.
    const char *purposes;      // A pattern of USD purposes.
    const PlushData *variants; // A record from "SET" or "/PRIM/PATH{SET}" to a variant's name.
    bool allow_empty, allow_missing, visible_only;
    bool only_range;       // The source will not be read.
    bool weights;          // Parts that are read at FORMAT_REST carry their skin weights: see value/skin.h.
    bool morphs;           // Those that have morph targets come as PLUSH_MORPHS: see value/morphs.h.
    const char *animation; // Which of the file's animations plays. NULL or "" for the first.
    const void *parsed;    // From format_parse, to spare parsing the file again; may be NULL.
} ReadOptions;

typedef struct {
    const char *path;
    const char *over; // A USD file to write a layer over; NULL or "" for none.
    const PlushData *variants;
    size_t frame_count;
    size_t dense_points; // Curves with as many points go to a USD value clip a frame. 0 for never.
    double fps;
} WriteOptions;

// What a BVH file's position channels do to a joint's offset.
typedef enum { POSITIONS_AUTO, POSITIONS_REPLACE, POSITIONS_ADD } ClipPositions;

// For reading or writing a clip. No text is NULL, and "" leaves the choice to the format.
typedef struct {
    const char *path;
    const char *skeleton;  // A pattern that picks one of the file's skeletons.
    const char *animation; // The name of one of the file's animations.
    const PlushData *variants;
    double unit; // Metres, where the format does not say.
    bool z_up;   // Likewise.
    ClipPositions positions;
    const char *over;          // Writing USD: the file whose skeleton the clip is to drive.
    double first_frame;        // Writing USD: the frame of the clip's time 0.
    const char *order;         // Writing BVH: the rotation channels, such as "ZXY".
    const PlushValue *skinned; // Writing glTF: geometry with skin weights, to go with the clip. Never NULL.
} ClipOptions;

struct Clip; // See value/clip.h.
typedef struct Format Format;

// An open file. It is read-only, so threads may share it.
typedef struct {
    const Format *format;
    ReadOptions options;
    const void *state;
    bool varies;             // Whether the chosen parts differ between frames.
    double first, last, fps; // The file's own frames. A format that knows no time has only frame 1.
} Source;

typedef struct {
    const Format *format;
    WriteOptions options;
    PlushArena *arena; // Lasts until the file is finished.
    void *state;
} Target;

// These run under a guard, and fail by guard_raise or format_check.
struct Format {
    const char *extensions[5];                  // Lower case, with the dot.
    bool animated;                              // One file can hold many frames.
    void (*open)(FormatIo *io, Source *source); // Optional: work that frames share.
    void (*read)(FormatIo *io, const Source *source, double frame, PlushValue *value); // NULL if it holds no geometry.
    void (*add)(FormatIo *io, Target *target, const PlushValue *value, double frame);  // NULL if it is only read.
    void (*finish)(FormatIo *io, Target *target);                                      // Optional.
    struct Clip (*read_clip)(FormatIo *io, const ClipOptions *options); // Optional. The clip starts at time 0.
    void (*write_clip)(FormatIo *io, const ClipOptions *options, const struct Clip *clip); // Optional.
    bool in_seconds;   // Its keys are at times, not frames, so it plays at any rate.
    bool holds_morphs; // `add` takes parts of morphs as well as of geometry.
    const void *(*parse)(FormatIo *io, const ReadOptions *options); // Optional: see format_parse.
};

extern const Format FORMAT_USD, FORMAT_OBJ, FORMAT_PLY, FORMAT_BVH, FORMAT_GLTF, FORMAT_FBX;

// NULL, with an error that lists the known extensions, if there is none.
const Format *format_for(const char *path, PlushError *error);

// For a format with `parse`: the part of opening that depends only on the path, `variants` and `allow_missing`, which
// sources may share. NULL having filled io->error.
const void *format_parse(FormatIo *io, const Format *format, const ReadOptions *options);

// Each returns false having filled io->error. A source lasts as long as the arena and the files that opened it.
bool format_open(FormatIo *io, const ReadOptions *options, Source *source);
bool format_read(FormatIo *io, const Source *source, double frame, PlushValue *value);

// Start, add each frame in order, and finish, all with one PlushFiles. The target lives in the arena that starts it.
bool format_start(FormatIo *io, const WriteOptions *options, Target *target);
bool format_add(FormatIo *io, Target *target, const PlushValue *value, double frame);
bool format_finish(FormatIo *io, Target *target);

bool format_read_clip(FormatIo *io, const ClipOptions *options, struct Clip *clip);
bool format_write_clip(FormatIo *io, const ClipOptions *options, const struct Clip *clip);

// For the formats themselves.

void format_warn(FormatIo *io, const char *format, ...) PLUSH_PRINTF(2, 3);
// Raises io->error unless `done`.
void format_check(FormatIo *io, bool done);
const PlushFile *format_open_file(FormatIo *io, const char *path);
PlushSink *format_create_file(FormatIo *io, const char *path);
// A whole text file, with a NUL at the end and no byte order mark. UTF-16 becomes UTF-8; other bytes stay as they are.
const char *format_text(PlushArena *arena, const PlushFile *file, const char *name);
// A flag for each name: whether `prims` chooses it.
const bool *format_choose(FormatIo *io, const ReadOptions *options, const char *const *names, size_t count);
// Adds to `chosen` the parts that `prims` chooses.
void format_keep_chosen(FormatIo *io, const ReadOptions *options, const PlushValue *all, PlushValue *chosen);
// The name for a part that its file does not name: the file's, less any frame number, so that a sequence keeps one.
const char *format_part_name(PlushArena *arena, const char *path);
