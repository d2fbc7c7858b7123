// Saves a clip to a file.
#include "base/euler.h"
#include "nodes/io/io.h"
#include "nodes/motion/motion.h"

struct PlushParams {
    const char *file, *over, *skeleton;
    PlushData variants;
    double unit, first_frame;
    int order;
};

// A clip is the same on every frame, so the graph's first speaks for all.
static void needs(PlushNeeds *needs, const PlushParams *params)
{
    (void)params;
    double first = plush_needs_range(needs).first;
    plush_need(needs, "in", 0, first);
    plush_need(needs, "skinned", PLUSH_EVERY_WIRE, first);
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    if (plush_stream(cook)->index > 0)
        return true;
    Clip clip;
    if (!motion_clip(cook, plush_needed(cook, "in", 0), "in", &clip))
        return false;
    const PlushValue *skinned = plush_needed(cook, "skinned", 0);
    ClipOptions options = {params->file,
                           params->skeleton,
                           "",
                           &params->variants,
                           params->unit,
                           .over = params->over,
                           .first_frame = params->first_frame,
                           .order = EULER_ORDER_NAMES[params->order],
                           .skinned = skinned ? skinned : &(PlushValue){0}};
    FormatIo io = io_begin(cook);
    return io_end(cook, &io, format_write_clip(&io, &options, &clip));
}

PLUSH_NODE(write_clip) = {
    .doc = "Writes a whole clip, at its own rate, as BVH, UsdSkel or glTF.",
    .inputs =
        {
            {"in", PLUSH_CLIP, "The clip."},
            {"skinned", PLUSH_GEOMETRY | PLUSH_MORPHS, "For glTF: meshes at rest, with skin weights, to go with it.",
             .optional = true},
        },
    .params =
        {
            PLUSH_OUT_PATH(file, .required = true, .doc = "Its extension chooses the format."),
            PLUSH_DOUBLE(unit, .value = 0.01, .range = {1e-9, 1e6}, .unit = "m",
                         .doc = "The length of one unit in a BVH file."),
            PLUSH_ENUM(order, .choices = EULER_ORDER_NAMES, .value = 1, .doc = "Of a BVH file's rotation channels."),
            PLUSH_PATH(over, .text = "",
                       .doc = "A USD file with a skeleton of the same joints. The result sublayers it and animates "
                              "that skeleton, in its units, axes and rate."),
            PLUSH_PATTERN(skeleton, .text = "", .doc = "Which of that file's skeletons; by default, the first."),
            PLUSH_RECORD(variants, .doc = "The variants of that file to choose."),
            PLUSH_DOUBLE(first_frame, .value = 1, FRAME_RANGE, .doc = "The USD frame of the clip's time 0."),
        },
    .needs = needs,
    .cook = cook,
    .finish = motion_finish,
};
