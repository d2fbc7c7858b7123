// What `render` and `contact_sheet` share: their parameters, and the way from those to a picture.
#pragma once

#include "plush/node.h"
#include "render/render.h"

struct PlushParams {
    const char *file;
    int width, height, samples;
    PlushData frames;

    PlushVec2 angle, pan;
    float zoom, field_of_view, blur;
    PlushData target;
    const char *focus;

    PlushVec2 light;
    float light_radius, exposure;
    PlushVec3 sky_color, horizon_color, ground_color;
    bool ground;
    float clear_distance;

    PlushData color;
    const char *color_by;
    PlushVec2 color_range;
    float gloss, sheen, min_width;
    int max_hairs;

    int every;          // `render` alone.
    int count, columns; // `contact_sheet` alone.
    const char *title;
};

#define STUDIO_NUMBERS ((const PlushParam[]){{"number", PLUSH_PARAM_DOUBLE, .doc = "A number."}, {0}})

// clang-format off
#define STUDIO_PARAMS                                                                                                  \
    PLUSH_INT(samples, .value = 6, .range = {1, 4096}, .doc = "Rays for each pixel. More are smoother and slower."),   \
    PLUSH_VEC2(angle, .vector = {30, 12}, .unit = "degrees",                                                           \
               .doc = "Where the camera stands: round from +Z towards +X, and up from level."),                        \
    PLUSH_FLOAT(zoom, .value = 1, .range = {0.01, 1000}, .doc = "Magnification. At 1 the subject fits."),              \
    PLUSH_VEC2(pan, .range = {-100, 100}, .doc = "Moves the camera right and up, in picture heights."),                \
    PLUSH_LIST(target, .of = STUDIO_NUMBERS, .unit = "m",                                                              \
               .doc = "A place to look at, as [x, y, z]. Without one the camera follows the subject."),                \
    PLUSH_PATTERN(focus, .text = "**", .doc = "The parts that the camera frames and follows."),                        \
    PLUSH_FLOAT(field_of_view, .value = 26, .range = {1, 120}, .unit = "degrees",                                      \
                .doc = "From top to bottom, before `zoom`. Wider brings the camera closer."),                          \
    PLUSH_FLOAT(blur, .range = {0, 0.5},                                                                               \
                .doc = "Depth of field: how far the horizon is out of focus, in picture heights."),                    \
    PLUSH_VEC2(light, .vector = {-40, 45}, .unit = "degrees",                                                          \
               .doc = "Where the key light stands: round from the camera towards its right, and up from level."),      \
    PLUSH_FLOAT(light_radius, .value = 7, .range = {0, 45}, .unit = "degrees", .doc = "The key light's radius."),      \
    PLUSH_FLOAT(exposure, .range = {-10, 10}, .unit = "stops", .doc = "Brightens the picture."),                       \
    PLUSH_VEC3(sky_color, .vector = {0.42, 0.53, 0.68}, .range = {0, 10}, .doc = "The backdrop, high up."),            \
    PLUSH_VEC3(horizon_color, .vector = {0.74, 0.76, 0.78}, .range = {0, 10},                                          \
               .doc = "The backdrop at the horizon, into which the ground fades."),                                    \
    PLUSH_VEC3(ground_color, .vector = {0.58, 0.56, 0.53}, .range = {0, 10}, .doc = "The ground, out of shadow."),     \
    PLUSH_BOOL(ground, .value = true, .doc = "Draws a ground to catch the shadows."),                                  \
    PLUSH_FLOAT(clear_distance, .value = 4.5, .range = {0.01, 1e6},                                                    \
                .doc = "How far off the ground has half faded into the horizon, in picture heights."),                 \
    PLUSH_LIST(color, .of = STUDIO_NUMBERS,                                                                            \
               .doc = "Linear [red, green, blue]. Without one a part shows its `Cd`, or a colour from a palette."),    \
    PLUSH_STRING(color_by, .doc = "An attribute to show as colour, on the parts that have it."),                       \
    PLUSH_VEC2(color_range,                                                                                            \
               .doc = "The numbers that `color_by` shows as blue and as red. If equal, a part's least and greatest."), \
    PLUSH_FLOAT(gloss, .value = 0.25, .range = {0, 1}, .doc = "From chalk to wet."),                                   \
    PLUSH_FLOAT(sheen, .value = 0.2, .range = {0, 1}, .doc = "The glow of a nap seen edge on, as on velvet."),         \
    PLUSH_FLOAT(min_width, .value = 0.3, .range = {0, 100}, .unit = "pixels",                                          \
                .doc = "Curves and points whose `width` is less are drawn this wide."),                                \
    PLUSH_INT(max_hairs, .value = 300000, .range = {1, 100000000},                                                     \
              .doc = "Of a part with more curves, this many are drawn, widened to cover as much.")
// clang-format on

// Whether `frames` lists this one.
bool studio_lists_frame(const PlushParams *params, double frame);
// Warns if it lists one that the graph does not have.
void studio_warn_of_frames(PlushCook *cook, const PlushParams *params);

// Asks for `in` at the frame being cooked, and at the graph's first, which the camera is set up on.
void studio_need(PlushNeeds *needs);
// The geometry on these wires of `in`, at the frame being cooked, as one value.
PlushValue studio_geometry(PlushCook *cook, size_t first_wire, size_t wire_count);

// The camera for this frame. It takes in every wire.
bool studio_camera(PlushCook *cook, const PlushParams *params, Camera *camera);
// The pixels live in the stream's arena.
bool studio_draw(PlushCook *cook, const PlushParams *params, const Camera *camera, const PlushValue *geometry,
                 Image *image);
