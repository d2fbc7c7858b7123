// Brings geometry in from a file.
#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "geo/deform/repose.h"
#include "nodes/io/io.h"

struct PlushParams {
    const char *file, *prims, *purposes, *animation;
    PlushData time, variants;
    bool visible_only, allow_empty, allow_missing, skin_weights;
};

static ReadOptions options_of(const PlushParams *params)
{
    return (ReadOptions){params->file,
                         params->prims,
                         params->purposes,
                         &params->variants,
                         params->allow_empty,
                         params->allow_missing,
                         params->visible_only,
                         .weights = params->skin_weights,
                         .animation = params->animation};
}

static const void *parse(PlushCook *cook, const PlushParams *params)
{
    FormatIo io = io_begin(cook);
    ReadOptions options = options_of(params);
    const void *parsed = format_parse(&io, format_for(params->file, io.error), &options);
    return io_end(cook, &io, parsed != NULL) ? parsed : NULL;
}

// Readers of different prims of one file parse it once between them.
static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    FormatIo io = io_begin(cook);
    ReadOptions options = options_of(params);
    const Format *format = format_for(params->file, io.error);
    const char *variants = plush_data_json(io.arena, &params->variants);
    const char *key = plush_format(io.arena, "%d %s %s", params->allow_missing, variants, params->file);
    if (format && format->parse && !(options.parsed = plush_prepared_base(cook, key, parse)))
        return NULL;
    Source *source = PLUSH_NEW(io.arena, Source, 1);
    return io_end(cook, &io, format_open(&io, &options, source)) ? source : NULL;
}

// Only a source that varies looks at the frame, so that a still one cooks once.
static bool choose_frame(PlushCook *cook, const PlushData *time, const Source *source, double *frame)
{
    static const double SAME_RATE = 1e-3;
    *frame = source->first;
    if (source->options.weights || (time->type == PLUSH_DATA_TEXT && string_equal(time->text, "rest"))) {
        *frame = FORMAT_REST;
    } else if (time->type == PLUSH_DATA_NUMBER) {
        *frame = time->number;
    } else if (time->type != PLUSH_DATA_NONE && (time->type != PLUSH_DATA_TEXT || *time->text)) {
        if (time->type != PLUSH_DATA_TEXT || !number_parse(time->text, frame))
            return plush_fail(cook, "`time` is %s: it should be a frame, or rest",
                              plush_data_json(plush_scratch(cook), time));
    } else if (source->varies) {
        *frame = plush_frame(cook);
        if (!source->format->in_seconds && fabs(plush_fps(cook) - source->fps) > SAME_RATE)
            plush_warn(cook, "%s has %g frames a second and the graph has %g: set `fps`, or `frames: {of: NODE}`",
                       path_name(source->options.path), source->fps, plush_fps(cook));
    }
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    if (!*params->file)
        return params->allow_empty || plush_fail(cook, "`file` is empty: name one, or set `allow_empty`");
    const Source *source = plush_prepared(cook);
    double frame;
    if (!source || !choose_frame(cook, &params->time, source, &frame))
        return false;
    if (source->format->in_seconds && source->varies)
        frame = 1 + (frame - 1) * source->fps / plush_fps(cook);
    FormatIo io = io_begin(cook);
    return io_end(cook, &io, format_read(&io, source, frame, plush_output(cook, "out")));
}

static bool range(PlushArena *arena, PlushFiles *files, const PlushParams *params, PlushRange *range, PlushError *error)
{
    FormatIo io = {arena, files, .error = error};
    ReadOptions options = options_of(params);
    Source source;
    options.only_range = true;
    if (!format_open(&io, &options, &source))
        return false;
    *range = (PlushRange){source.first, source.last, source.fps};
    return true;
}

static bool at_rest(PlushArena *arena, PlushFiles *files, const PlushParams *params, double frame, bool *answer,
                    PlushError *error)
{
    static const float SAME_POSE = 2e-3F; // Of the size.
    FormatIo io = {arena, files, .error = error};
    ReadOptions options = options_of(params);
    Source source;
    PlushValue rest = {0}, pose = {0};
    if (!format_open(&io, &options, &source) || !format_read(&io, &source, FORMAT_REST, &rest) ||
        !format_read(&io, &source, frame, &pose))
        return false;
    size_t count = value_point_count(&rest);
    *answer = true;
    if (count == 0 || count != value_point_count(&pose))
        return true;
    const Vec3 *modelled = value_points_about(arena, &rest, value_origin(&rest));
    float apart = farthest_apart(modelled, value_points_about(arena, &pose, value_origin(&rest)), count);
    *answer = apart <= SAME_POSE * vec3_length(box_size(box_of_points(modelled, count)));
    return true;
}

PLUSH_NODE(read) = {
    .doc = "Reads geometry from USD, glTF, FBX, OBJ or PLY: a part for each prim or object, in world space, in "
           "metres with Y up, and skinned if the file says so. For a file a frame, put $F4 in the name.",
    .outputs = {{"out", PLUSH_GEOMETRY, "The parts, named by their prim paths."}},
    .params =
        {
            PLUSH_PATH(file, .required = true, .prepared = true, .doc = "Its extension says which format it is in."),
            PLUSH_PATTERN(prims, .text = "", .prepared = true, .doc = "The prims to read; by default, all."),
            PLUSH_DATA(time, .doc = "One of the file's frames to read instead of the current one, or `rest` for the "
                                    "shape before animation and skinning."),
            PLUSH_RECORD(
                variants, .prepared = true,
                .doc = "USD variants to choose: `SET: NAME` for every prim, or `\"/PRIM{SET}\": NAME` for one."),
            PLUSH_PATTERN(purposes, .text = "", .prepared = true,
                          .doc = "Which of USD's default, render, proxy and guide prims to read; by default, all."),
            PLUSH_STRING(animation, .prepared = true,
                         .doc = "The glTF or FBX animation to play; by default, the first."),
            PLUSH_BOOL(visible_only, .prepared = true,
                       .doc = "Leaves prims out on the frames where they are invisible."),
            PLUSH_BOOL(skin_weights, .prepared = true,
                       .doc = "Reads the shape at rest, whatever `time` is, with the weights that `skin` needs."),
            PLUSH_BOOL(allow_empty, .prepared = true, .doc = "Lets `prims` match nothing, and `file` be empty."),
            PLUSH_BOOL(allow_missing, .prepared = true,
                       .doc = "Makes a missing sublayer, reference or payload a warning."),
        },
    .prepare = prepare,
    .cook = cook,
    .range = range,
    .at_rest = at_rest,
};
