// Writes frames of a shot, variants or pictures side by side.

#include "base/list.h"
#include "base/text.h"
#include "formats/image/image_file.h"
#include "nodes/render/studio.h"
#include "render/sheet.h"

// The cells so far, frame by frame.
typedef struct {
    LIST(SheetCell) cells;
    size_t frame_count;
} Sheet;

static bool is_shown(const PlushParams *params, double frame, PlushRange range)
{
    if (params->frames.count > 0)
        return studio_lists_frame(params, frame);
    double span = floor(range.last - range.first), gaps = fmin(params->count - 1, span);
    if (gaps <= 0)
        return frame == range.first + span;
    double nearest = round((frame - range.first) * gaps / span);
    return frame == range.first + round(nearest * span / gaps);
}

static void needs(PlushNeeds *needs, const PlushParams *params)
{
    if (is_shown(params, plush_needs_frame(needs), plush_needs_range(needs)))
        studio_need(needs);
}

// Several things over several frames make a row for each thing; anything else wraps at about a square.
static SheetLayout layout_of(const PlushParams *params, size_t cell_count, size_t frame_count)
{
    size_t columns = (size_t)params->columns;
    if (columns == 0)
        columns = frame_count > 1 && cell_count > frame_count ? frame_count : (size_t)ceil(sqrt((double)cell_count));
    return (SheetLayout){params->width, params->height, columns, params->title};
}

static bool add_cell(PlushCook *cook, const PlushParams *params, Image image, const char *label)
{
    PlushStream *stream = plush_stream(cook);
    Sheet *sheet = stream->state;
    PlushRange range = plush_range(cook);
    const char *when = range.last > range.first ? plush_format(stream->arena, "frame %g", plush_frame(cook)) : "";
    const char *caption = plush_format(stream->arena, "%s%s%s", label, *label && *when ? ", " : "", when);
    LIST_PUSH(stream->arena, &sheet->cells, (SheetCell){image, caption});
    SheetLayout layout = layout_of(params, sheet->cells.count, sheet->frame_count);
    return sheet_check_size(&layout, sheet->cells.count, plush_error(cook));
}

static bool add_images(PlushCook *cook, const PlushParams *params, size_t wire)
{
    const PlushValue *value = plush_needed(cook, "in", wire);
    const char *label = plush_wire_label(cook, "in", wire);
    SheetLayout layout = layout_of(params, 1, 1);
    for (size_t i = 0; i < value->part_count; i++) {
        const PlushPart *part = &value->parts[i];
        Image image;
        if (part->kind != PLUSH_IMAGE)
            continue;
        if (!image_of_part(part, &image, plush_error(cook)) ||
            !add_cell(cook, params, sheet_fit(plush_stream(cook)->arena, &layout, &image),
                      label ? label : part->name + (part->name[0] == '/')))
            return false;
    }
    return true;
}

// One cell for the geometry on these wires, and one for each image.
static bool add_wires(PlushCook *cook, const PlushParams *params, const Camera *camera, size_t first, size_t count)
{
    const Sheet *sheet = plush_stream(cook)->state;
    size_t before = sheet->cells.count;
    for (size_t wire = first; wire < first + count; wire++)
        if (!add_images(cook, params, wire))
            return false;
    PlushValue geometry = studio_geometry(cook, first, count);
    if (geometry.part_count == 0 && sheet->cells.count > before)
        return true;
    const char *label = count == 1 ? plush_wire_label(cook, "in", first) : NULL;
    Image image;
    return studio_draw(cook, params, camera, &geometry, &image) && add_cell(cook, params, image, label ? label : "");
}

// Refuses a sheet that is bound to be too large before anything is drawn.
static bool check_least_size(PlushCook *cook, const PlushParams *params)
{
    const PlushStream *stream = plush_stream(cook);
    PlushRange range = plush_range(cook);
    size_t frame_count = 0;
    for (size_t i = 0; i < stream->count; i++)
        frame_count += is_shown(params, stream->first + (double)i, range);
    SheetLayout layout = layout_of(params, frame_count, frame_count);
    return sheet_check_size(&layout, frame_count, plush_error(cook));
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushStream *stream = plush_stream(cook);
    if (!image_check_path(params->file, plush_error(cook)))
        return false;
    if (!is_shown(params, plush_frame(cook), plush_range(cook)))
        return true;
    if (!stream->state) {
        if (!check_least_size(cook, params))
            return false;
        stream->state = PLUSH_NEW(stream->arena, Sheet, 1);
    }
    ((Sheet *)stream->state)->frame_count++;

    Camera camera;
    size_t wire_count = plush_wire_count(cook, "in");
    if (!studio_camera(cook, params, &camera))
        return false;
    if (wire_count == 0 || !plush_wire_label(cook, "in", 0))
        return add_wires(cook, params, &camera, 0, wire_count);
    for (size_t wire = 0; wire < wire_count; wire++)
        if (!add_wires(cook, params, &camera, wire, 1))
            return false;
    return true;
}

static bool finish(PlushCook *cook, const PlushParams *params)
{
    const Sheet *sheet = plush_stream(cook)->state;
    if (plush_stream(cook)->first == plush_range(cook).first)
        studio_warn_of_frames(cook, params);
    if (!sheet)
        return true;

    // Each thing's frames go together, if there were as many things on every frame.
    size_t count = sheet->cells.count, frames = count % sheet->frame_count == 0 ? sheet->frame_count : 1;
    SheetCell *cells = PLUSH_NEW_RAW(plush_scratch(cook), SheetCell, count);
    for (size_t i = 0; i < count; i++)
        cells[i] = sheet->cells.items[i % frames * (count / frames) + i / frames];
    SheetLayout layout = layout_of(params, count, sheet->frame_count);
    Image image;
    return sheet_compose(plush_scratch(cook), &layout, cells, count, &image, plush_error(cook)) &&
           image_write(plush_scratch(cook), plush_files(cook), params->file, &image, plush_error(cook));
}

PLUSH_NODE(contact_sheet) = {
    .doc = "Writes one labelled picture of evenly spaced frames, of several inputs side by side, or of both.",
    .inputs = {{"in", PLUSH_GEOMETRY | PLUSH_IMAGE,
                "A list is drawn together; a mapping gives each label its own cells. Each image gets a cell.",
                .many = true}},
    .params =
        {
            PLUSH_OUT_PATH(file, .required = true, .doc = "A PNG or JPEG file."),
            PLUSH_INT(count, .value = 6, .range = {1, 1000},
                      .doc = "How many frames to show, from the graph's first to its last. 1 shows the last."),
            PLUSH_LIST(frames, .of = STUDIO_NUMBERS, .doc = "Shows these frames, instead of going by `count`."),
            PLUSH_INT(columns, .range = {0, 1000}, .doc = "Cells in a row. 0 chooses."),
            PLUSH_STRING(title, .doc = "A line of text at the top."),
            PLUSH_INT(width, .value = 320, .range = {16, 4096}, .unit = "pixels", .doc = "Of a cell."),
            PLUSH_INT(height, .value = 320, .range = {16, 4096}, .unit = "pixels", .doc = "Of a cell."),
            STUDIO_PARAMS,
        },
    .per_part = true,
    .needs = needs,
    .cook = cook,
    .finish = finish,
};
