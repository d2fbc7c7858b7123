// Saves geometry to a file.
#include "base/path.h"
#include "nodes/io/io.h"

struct PlushParams {
    const char *file, *over;
    PlushData variants;
    int dense;
};

static bool start(PlushCook *cook, const PlushParams *params, PlushStream *stream)
{
    FormatIo io = io_begin(cook);
    io.arena = stream->arena;
    WriteOptions options = {params->file,  params->over,          &params->variants,
                            stream->count, (size_t)params->dense, plush_fps(cook)};
    Target *target = stream->state = PLUSH_NEW(stream->arena, Target, 1);
    if (!format_start(&io, &options, target))
        return false;
    if (!target->format->animated && stream->count > 1)
        return plush_fail(cook, "%s holds one frame, and %zu are to be written: put $F4 in its name",
                          path_name(params->file), stream->count);
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushStream *stream = plush_stream(cook);
    if (!stream->state && !start(cook, params, stream))
        return false;
    FormatIo io = io_begin(cook);
    PlushValue value = *plush_input(cook, "in");
    PlushPart *parts = PLUSH_COPY(io.arena, PlushPart, value.parts, value.part_count);
    for (size_t i = 0; i < value.part_count; i++)
        parts[i].kind = parts[i].kind == PLUSH_POSE ? PLUSH_POINTS : parts[i].kind;
    value.parts = parts;
    return io_end(cook, &io, format_add(&io, stream->state, &value, plush_frame(cook)));
}

static bool finish(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    FormatIo io = io_begin(cook);
    return io_end(cook, &io, format_finish(&io, plush_stream(cook)->state));
}

PLUSH_NODE(write) = {
    .doc = "Writes geometry as USD, glTF, OBJ or PLY. One USD file holds all the frames; for a file a frame, put $F4 "
           "in the name.",
    .inputs = {{"in", PLUSH_GEOMETRY | PLUSH_POSE | PLUSH_MORPHS,
                "Each part becomes the prim or object of its name; a pose, a point a joint. Only glTF takes morphs."}},
    .params =
        {
            PLUSH_OUT_PATH(file, .required = true, .doc = "Its extension chooses the format."),
            PLUSH_PATH(over, .text = "",
                       .doc = "A USD file. The result sublayers it and says only what differs, in its local spaces, "
                              "units, axes and rate. A usda result keeps its samples in a usdc beside it."),
            PLUSH_RECORD(variants, .doc = "The variants that `over` was read with, which the result then chooses."),
            PLUSH_INT(dense, .value = 1e6, .range = {0, PLUSH_MAX_COUNT}, .unit = "points",
                      .doc = "Curves with this many go to one usdc a frame, joined by value clips. 0 for never."),
        },
    .cook = cook,
    .finish = finish,
};
