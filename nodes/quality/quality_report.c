// Writes findings over time, beside pictures, as one web page.
#include "formats/html/quality_page.h"
#include "formats/image/image_file.h"
#include "nodes/quality/findings.h"
#include "render/render.h"
#include "value/part.h"

enum { MOST_CLOSE_UPS = 12, SAMPLES = 4, CLOSE_UP_ZOOM = 5 };

struct PlushParams {
    const char *file, *title;
    int thumbnails, thumbnail_size;
};

// The geometry of a series' worst frame so far, kept to be drawn at the end.
typedef struct {
    PlushArena *arena;
    PlushValue value;
} Moment;

typedef struct {
    QualityPage page;
    Extent first;
    Moment moments[MOST_CLOSE_UPS];
    size_t owners[MOST_CLOSE_UPS], moment_count;
} Report;

static void needs(PlushNeeds *needs, const PlushParams *params)
{
    plush_need_now(needs, "findings", 0);
    if (params->thumbnails > 0)
        plush_need_now(needs, "in", PLUSH_EVERY_WIRE);
}

// All wires of `in` as one value, which lasts as long as the arena.
static PlushValue hold_geometry(PlushCook *cook, PlushArena *arena)
{
    PlushValue value = {0};
    for (size_t wire = 0; wire < plush_wire_count(cook, "in"); wire++)
        for (size_t p = 0; p < plush_wire(cook, "in", wire)->part_count; p++) {
            PlushPart part = plush_wire(cook, "in", wire)->parts[p];
            part_hold(arena, &part);
            plush_value_add(arena, &value, &part);
        }
    return value;
}

static bool draw(PlushCook *cook, const PlushParams *params, const PlushValue *value, const Camera *camera,
                 Thumbnail *thumbnail)
{
    RenderOptions options = RENDER_DEFAULT;
    options.width = options.height = params->thumbnail_size;
    options.samples = SAMPLES;
    options.camera = camera;
    Image image;
    thumbnail->jpeg = (Text){plush_stream(cook)->arena};
    return render_image(plush_scratch(cook), value, &options, &image, plush_error(cook)) &&
           image_encode(plush_scratch(cook), &image, false, &thumbnail->jpeg, plush_error(cook));
}

static size_t series_of(PlushArena *arena, QualityPage *page, const Finding *finding)
{
    for (size_t i = 0; i < page->series.count; i++)
        if (string_equal(page->series.items[i].measure, finding->measure) &&
            string_equal(page->series.items[i].part, finding->part))
            return i;
    LIST_PUSH(arena, &page->series, (Series){string_copy(arena, finding->part), string_copy(arena, finding->measure)});
    return page->series.count - 1;
}

static void keep_moment(PlushCook *cook, Report *report, size_t series)
{
    size_t slot = 0;
    while (slot < report->moment_count && report->owners[slot] != series)
        slot++;
    if (slot == MOST_CLOSE_UPS)
        return;
    Moment *moment = &report->moments[slot];
    if (slot == report->moment_count) {
        report->owners[report->moment_count++] = series;
        moment->arena = plush_arena_create(plush_stream(cook)->arena);
    }
    plush_arena_clear(moment->arena);
    moment->value = hold_geometry(cook, moment->arena);
}

static void record(PlushCook *cook, Report *report, const Finding *finding)
{
    PlushArena *arena = plush_stream(cook)->arena;
    size_t index = series_of(arena, &report->page, finding);
    Series *series = &report->page.series.items[index];
    Reading reading = {plush_frame(cook), finding->share, finding->limit};
    LIST_PUSH(arena, &series->readings, reading);
    if (series->detail && reading_excess(reading) <= reading_excess(series->readings.items[series->worst]))
        return;
    series->worst = series->readings.count - 1;
    series->detail = string_copy(arena, finding->detail);
    series->place = finding->place;
    series->close_up.frame = reading.frame;
    if (finding_fails(finding))
        keep_moment(cook, report, index);
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushStream *stream = plush_stream(cook);
    Report *report = stream->state = stream->state ? stream->state : PLUSH_NEW(stream->arena, Report, 1);
    Findings findings = {0};
    if (!findings_read(cook, plush_input(cook, "findings"), &findings))
        return false;
    for (size_t i = 0; i < findings.count; i++)
        record(cook, report, &findings.items[i]);

    size_t drawn = report->page.thumbnails.count,
           gaps = max_size(min_size((size_t)params->thumbnails, stream->count), 2) - 1;
    if (drawn == (size_t)params->thumbnails || stream->index < drawn * (stream->count - 1) / gaps)
        return true;
    PlushValue value = hold_geometry(cook, plush_scratch(cook));
    if (value.part_count == 0)
        return true;
    Extent now = extent_of_value(&value);
    report->first = drawn ? report->first : now;
    Camera camera = camera_follow(&VIEW_DEFAULT, 1, &report->first, &now);
    LIST_PUSH(stream->arena, &report->page.thumbnails, (Thumbnail){plush_frame(cook)});
    return draw(cook, params, &value, &camera, &report->page.thumbnails.items[drawn]);
}

// From the side of the character that the place is on.
static Camera close_up_camera(const PlushValue *value, Vec3d place)
{
    Extent extent = extent_of_value(value);
    View view = VIEW_DEFAULT;
    view.angle.x = (float)(atan2(place.x - extent.mean.x, place.z - extent.mean.z) / RADIANS_PER_DEGREE);
    view.zoom = CLOSE_UP_ZOOM;
    Camera camera = camera_follow(&view, 1, &extent, &extent);
    camera.target = place;
    return camera;
}

static bool finish(PlushCook *cook, const PlushParams *params)
{
    const PlushStream *stream = plush_stream(cook);
    Report *report = stream->state;
    for (size_t slot = 0; slot < report->moment_count; slot++) {
        const PlushValue *value = &report->moments[slot].value;
        Series *series = &report->page.series.items[report->owners[slot]];
        Camera camera = close_up_camera(value, series->place);
        if (value->part_count && !draw(cook, params, value, &camera, &series->close_up))
            return false;
    }
    report->page.title = params->title;
    report->page.first = stream->first;
    report->page.last = stream->last;
    Text html = {plush_scratch(cook)};
    quality_page_write(&report->page, &html);
    PlushSink *sink = plush_files_create(plush_files(cook), params->file, plush_error(cook));
    if (sink)
        plush_sink_write(sink, html.bytes, html.size);
    return sink && plush_sink_close(sink, plush_error(cook));
}

PLUSH_NODE(quality_report) = {
    .doc = "Writes one self-contained HTML page: each measure over time, the frames and place of each fault, and "
           "pictures.",
    .inputs = {{"findings", PLUSH_POINTS, "From the `measure_` nodes, merged."},
               {"in", PLUSH_GEOMETRY, "What the pictures show. Take it from before any gate.", .optional = true,
                .many = true}},
    .params =
        {
            PLUSH_OUT_PATH(file, .required = true, .doc = "The page."),
            PLUSH_STRING(title, .text = "Quality report", .doc = "Its heading."),
            PLUSH_INT(
                thumbnails, .value = 6, .range = {0, 100},
                .doc = "Evenly spaced pictures. Each fault also gets a close-up of its worst frame. 0 draws nothing."),
            PLUSH_INT(thumbnail_size, .value = 176, .range = {16, 2048}, .unit = "pixels",
                      .doc = "The side of a picture."),
        },
    .needs = needs,
    .cook = cook,
    .finish = finish,
};
