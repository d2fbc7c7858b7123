// Brings a skeleton and its motion in from a file.
#include "nodes/io/io.h"
#include "nodes/motion/motion.h"

struct PlushParams {
    const char *file, *skeleton, *animation;
    PlushData variants;
    double unit;
    int up, positions;
};

static ClipOptions options_of(const PlushParams *params)
{
    return (ClipOptions){params->file,
                         params->skeleton,
                         params->animation,
                         &params->variants,
                         params->unit,
                         params->up == 1,
                         (ClipPositions)params->positions,
                         .over = "",
                         .order = ""};
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    FormatIo io = io_begin(cook);
    ClipOptions options = options_of(params);
    Clip clip;
    if (!io_end(cook, &io, format_read_clip(&io, &options, &clip)))
        return false;
    motion_output_clip(cook, "out", &clip);
    return true;
}

static bool range(PlushArena *arena, PlushFiles *files, const PlushParams *params, PlushRange *range, PlushError *error)
{
    static const double SAME_FRAME = 1e-3;
    ClipOptions options = options_of(params);
    Clip clip;
    if (!format_read_clip(&(FormatIo){arena, files, .error = error}, &options, &clip))
        return false;
    *range = (PlushRange){1, 1 + ceil(clip.end * clip.rate - SAME_FRAME), clip.rate};
    return true;
}

PLUSH_NODE(read_clip) = {
    .doc = "Reads a skeleton and its motion from BVH, UsdSkel, glTF or FBX, in metres with Y up. The file's first "
           "frame is the clip's time 0.",
    .outputs = {{"out", PLUSH_CLIP, "The clip. That of a file with no motion is its rest pose."}},
    .params =
        {
            PLUSH_PATH(file, .required = true, .doc = "Its extension says which format it is in."),
            PLUSH_DOUBLE(unit, .value = 0.01, .range = {1e-9, 1e6}, .unit = "m",
                         .doc = "The length of one unit, where the format does not say."),
            PLUSH_ENUM(up, .choices = PLUSH_NAMES("y", "z"), .doc = "The up axis, where the format does not say."),
            PLUSH_ENUM(positions, .choices = PLUSH_NAMES("auto", "replace", "add"),
                       .doc = "What BVH position channels do to offsets. `auto` replaces them, unless the channels "
                              "below the root are near zero."),
            PLUSH_PATTERN(skeleton, .text = "", .doc = "Which of the file's skeletons to read; by default, the first."),
            PLUSH_STRING(animation, .doc = "Which of a glTF or FBX file's animations to read; by default, the first."),
            PLUSH_RECORD(variants, .doc = "USD variants to choose, as for `read`."),
        },
    .cook = cook,
    .range = range,
};
