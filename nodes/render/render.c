// Writes shaded previews.

#include "formats/image/image_file.h"
#include "nodes/render/studio.h"

static bool is_chosen(const PlushParams *params, double frame, double first)
{
    return params->frames.count > 0 ? studio_lists_frame(params, frame) : fmod(frame - first, params->every) == 0;
}

static void needs(PlushNeeds *needs, const PlushParams *params)
{
    if (is_chosen(params, plush_needs_frame(needs), plush_needs_range(needs).first))
        studio_need(needs);
}

// Frames that share a file would each replace the one before, so only the last is worth drawing.
static bool is_last_chosen(PlushCook *cook, const PlushParams *params)
{
    const PlushStream *stream = plush_stream(cook);
    double frame = plush_frame(cook), first = plush_range(cook).first;
    if (!is_chosen(params, frame, first))
        return false;
    for (size_t ahead = 1; stream->index + ahead < stream->count; ahead++)
        if (is_chosen(params, frame + (double)ahead, first))
            return false;
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    if (!image_check_path(params->file, plush_error(cook)))
        return false;
    if (!is_last_chosen(cook, params))
        return true;
    PlushValue geometry = studio_geometry(cook, 0, plush_wire_count(cook, "in"));
    Camera camera;
    Image image;
    return studio_camera(cook, params, &camera) && studio_draw(cook, params, &camera, &geometry, &image) &&
           image_write(plush_scratch(cook), plush_files(cook), params->file, &image, plush_error(cook));
}

static bool finish(PlushCook *cook, const PlushParams *params)
{
    if (plush_stream(cook)->first == plush_range(cook).first)
        studio_warn_of_frames(cook, params);
    return true;
}

PLUSH_NODE(render) = {
    .doc = "Writes a ray-traced preview of meshes, hair and points, from a camera that frames and follows them.",
    .inputs = {{"in", PLUSH_GEOMETRY, "What to draw, all together.", .many = true}},
    .params =
        {
            PLUSH_OUT_PATH(file, .required = true,
                           .doc = "A PNG or JPEG file. Without `$F` it shows the last of the chosen frames."),
            PLUSH_LIST(frames, .of = STUDIO_NUMBERS, .doc = "Draws only these frames, instead of going by `every`."),
            PLUSH_INT(every, .value = 1, .range = {1, 1000000}, .unit = "frames",
                      .doc = "Draws the graph's first frame, and then one in this many."),
            PLUSH_INT(width, .value = 640, .range = {1, IMAGE_MAX_SIDE}, .unit = "pixels", .doc = "Of the picture."),
            PLUSH_INT(height, .value = 480, .range = {1, IMAGE_MAX_SIDE}, .unit = "pixels", .doc = "Of the picture."),
            STUDIO_PARAMS,
        },
    .per_part = true,
    .needs = needs,
    .cook = cook,
    .finish = finish,
};
