// Reads a picture.

#include "formats/image/image_file.h"
#include "plush/node.h"

enum { SPACE_SRGB, SPACE_RAW };

struct PlushParams {
    const char *file;
    int color_space;
};

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushPart part;
    if (!image_read(plush_scratch(cook), plush_files(cook), params->file, params->color_space == SPACE_SRGB, &part,
                    plush_error(cook)))
        return false;
    plush_value_add(plush_scratch(cook), plush_output(cook, "out"), &part);
    return true;
}

PLUSH_NODE(read_image) = {
    .doc = "Reads a PNG or JPEG file.",
    .outputs = {{"out", PLUSH_IMAGE, "One part, named after the file, in linear colour."}},
    .params =
        {
            PLUSH_PATH(file, .required = true, .doc = "The picture."),
            PLUSH_ENUM(color_space, .choices = PLUSH_NAMES("srgb", "raw"),
                       .doc = "`srgb` for colours; `raw` keeps the numbers of a mask or a height map."),
        },
    .cook = cook,
};
