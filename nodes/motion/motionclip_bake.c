// Writes a clip's keys as curves that an animator can edit.
#include "anim/keyframes.h"
#include "nodes/motion/motion.h"

struct PlushParams {
    const char *file;
};

static void needs(PlushNeeds *needs, const PlushParams *params)
{
    (void)params;
    plush_need(needs, "in", 0, plush_needs_range(needs).first);
    plush_need(needs, "source", 0, plush_needs_range(needs).first);
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    Clip clip, source;
    if (plush_stream(cook)->index > 0)
        return true;
    if (!motion_clip(cook, plush_needed(cook, "in", 0), "in", &clip) ||
        !motion_clip(cook, plush_needed(cook, "source", 0), "source", &source) ||
        !motion_conform(cook, &clip.skeleton, &source))
        return false;
    Keyframes keyframes = keyframes_bake(plush_scratch(cook), &clip, &source, plush_fps(cook));
    PlushSink *sink = plush_files_create(plush_files(cook), params->file, plush_error(cook));
    if (!sink)
        return false;
    keyframes_write(plush_scratch(cook), sink, &keyframes);
    return plush_sink_close(sink, plush_error(cook));
}

PLUSH_NODE(motionclip_bake) = {
    .doc = "Writes a clip as Bézier channels in a text file, with a key at each of its poses, for an animator to edit "
           "and rig_pose to play.",
    .inputs =
        {
            {"in", PLUSH_CLIP, "The key poses."},
            {"source", PLUSH_CLIP, "The dense clip that they came from. The handles are fitted to it.",
             .optional = true, .like = "in"},
        },
    .params = {PLUSH_OUT_PATH(file, .required = true, .doc = "A text file, such as walk.keys.")},
    .needs = needs,
    .cook = cook,
    .finish = motion_finish,
};
