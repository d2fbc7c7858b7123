// Frames, rate, pre-roll, and where solvers start.
#include "engine/language/evaluate.h"

#include "base/files.h"
#include "base/number.h"

enum { MAX_FRAME = 10000000, MAX_FRAME_COUNT = 1000000 };

static const PlushParam fps_type = {.type = PLUSH_PARAM_DOUBLE, .range = {0.001, 100000}};
static const PlushParam preroll_type = {.type = PLUSH_PARAM_INT, .range = {0, MAX_FRAME_COUNT}};
static const PlushParam frame_type = {.type = PLUSH_PARAM_INT, .range = {-MAX_FRAME, MAX_FRAME}};

static bool read_number(Loader *loader, const Entry *about, const char *name, Writing writing, const PlushParam *type,
                        double *number)
{
    PlushData value;
    writing.below = NULL;
    if (!evaluate_constant(loader, about, name, &writing, type, &value))
        return false;
    *number = value.number;
    return true;
}

// "1-100", "-10-20" or "7".
static bool parse_span(PlushArena *arena, const char *text, double *first, double *last)
{
    Text packed = {arena};
    for (; *text; text++)
        text_add(&packed, text, *text != ' ');
    char *dash = packed.size ? strchr(packed.bytes + 1, '-') : NULL;
    if (dash)
        *dash = 0;
    return number_parse(text_string(&packed), first) && number_parse(dash ? dash + 1 : packed.bytes, last);
}

static bool check_span(Loader *loader, Place place, const PlushRange *range)
{
    if (range->first > range->last)
        return report(loader->messages, NULL, place, "frames run backwards, from %.10g to %.10g", range->first,
                      range->last);
    if (fabs(range->first) > MAX_FRAME || fabs(range->last) > MAX_FRAME ||
        range->last - range->first >= MAX_FRAME_COUNT)
        return report(loader->messages, NULL, place,
                      "frames %.10g to %.10g are too many: a graph has at most %d, within %d of zero", range->first,
                      range->last, MAX_FRAME_COUNT, MAX_FRAME);
    return true;
}

static bool read_span(Loader *loader, const Writing *writing, PlushRange *range)
{
    static const PlushParam anything = {.type = PLUSH_PARAM_DATA};
    PlushData value;
    if (!evaluate_constant(loader, NULL, "frames", &(Writing){writing->tree, writing->scope}, &anything, &value))
        return false;
    Place place = writing_place(writing, NULL);
    bool understood = value.type == PLUSH_DATA_NUMBER;
    if (understood) {
        range->first = range->last = value.number;
    } else if (value.type == PLUSH_DATA_TEXT) {
        understood = parse_span(loader->arena, value.text, &range->first, &range->last);
    } else if (value.type == PLUSH_DATA_LIST && value.count == 2) {
        understood = value.items[0].type == PLUSH_DATA_NUMBER && value.items[1].type == PLUSH_DATA_NUMBER;
        *range = (PlushRange){value.items[0].number, value.items[1].number, range->fps};
    }
    if (!understood || range->first != round(range->first) || range->last != round(range->last))
        return report(loader->messages, NULL, place,
                      "frames are whole, and written 1-100, [1, 100] or {of: NODE}, not %s",
                      data_brief(loader->arena, &value));
    return check_span(loader, place, range);
}

static bool report_unread(Loader *loader, const Settings *settings, const PlushError *error)
{
    Place place = tree_key_place(settings->entry->tree);
    loader->data_errors++;
    report(loader->messages, settings->entry, place, "%s", error->message);
    report_lines(loader->messages, culprits_note(loader->arena, settings, place, error->message));
    return false;
}

static void note_files(Loader *loader, PlushFiles *files)
{
    FileNotes read = files_read(files);
    for (size_t i = 0; i < read.count; i++)
        origin_note(&loader->shelf->origin, read.items[i].path);
}

static bool ask_node(Loader *loader, const Entry *entry, PlushRange *range)
{
    Settings settings;
    const PlushParams *params = settings_early(loader, entry, &settings);
    if (!params)
        return false;
    PlushArena *scratch = plush_arena_create(loader->arena);
    PlushError error;
    PlushFiles *files = files_create(scratch, NULL);
    bool known = entry->interface->type->range(scratch, files, params, range, &error);
    note_files(loader, files);
    plush_arena_destroy(scratch);
    return known || report_unread(loader, &settings, &error);
}

// The node in {of: NODE}; NULL if there is none.
static const Entry *named_node(Loader *loader, const Tree *tree, Scope *scope)
{
    const Tree *of = tree_find(tree, "of");
    tree_expect_keys(loader->messages, NULL, tree, PLUSH_NAMES("of"));
    const char *path = evaluate_name(loader, NULL, of, scope), *cause = NULL;
    const Entry *entry = path ? scope_find(loader->messages, scope, path, &cause) : NULL;
    if (cause)
        report(loader->messages, NULL, of->place, "%s", cause);
    return entry && entry->interface ? entry : NULL;
}

static bool read_frames(Loader *loader, const Writing *writing, PlushRange *range);

// The frames of an instance are those that its own file gives.
static bool ask_instance(Loader *loader, const Entry *entry, Place place, PlushRange *range)
{
    Writing frames = {.scope = entry->extras ? entry->extras->inner : NULL}, fps = frames;
    for (size_t i = 0; i < entry->interface->layers.count; i++) {
        const Document *layer = entry->interface->layers.items[i];
        frames.tree = layer->frames ? layer->frames : frames.tree;
        fps.tree = layer->fps ? layer->fps : fps.tree;
    }
    if (!frames.tree)
        return report(loader->messages, NULL, place,
                      "%s is a %s, which has no frames of its own: name a node that reads a file", entry->path,
                      entry->interface->name);
    return read_frames(loader, &frames, range) &&
           (!fps.tree || read_number(loader, entry, "fps", fps, &fps_type, &range->fps));
}

static bool read_frames(Loader *loader, const Writing *writing, PlushRange *range)
{
    const Tree *tree = tree_loosen(loader->arena, writing->tree), *of = tree_find(tree, "of");
    if (!of)
        return read_span(loader, writing, range);
    const Entry *entry = named_node(loader, tree, writing->scope);
    if (!entry)
        return false;
    const PlushNodeType *type = entry->interface->type;
    return (type && type->range ? ask_node(loader, entry, range) : ask_instance(loader, entry, of->place, range)) &&
           check_span(loader, of->place, range);
}

static bool names_a_node(Loader *loader, const Writing *writing)
{
    return writing->key == TIMING_FRAMES && tree_find(tree_loosen(loader->arena, writing->tree), "of");
}

static const Writing *strongest(const Writing *writing, int key)
{
    while (writing && writing->key != key)
        writing = writing->below;
    return writing;
}

// A second, unless the node is in its rest pose on the first frame.
static void ask_preroll(Loader *loader, const Writing *writing, const Tree *tree)
{
    const Entry *entry = loader->data_errors ? NULL : named_node(loader, tree, writing->scope);
    const PlushNodeType *type = entry ? entry->interface->type : NULL;
    if (entry && !(type && type->at_rest))
        report(loader->messages, NULL, tree->place,
               "%s is a %s, which knows no rest pose: name a node that reads a file", entry->path,
               entry->interface->name);
    Settings settings;
    const PlushParams *params = type && type->at_rest ? settings_early(loader, entry, &settings) : NULL;
    if (!params)
        return;
    PlushArena *scratch = plush_arena_create(loader->arena);
    PlushError error;
    bool at_rest = true;
    PlushFiles *files = files_create(scratch, NULL);
    if (!type->at_rest(scratch, files, params, loader->graph->range.first, &at_rest, &error))
        report_unread(loader, &settings, &error);
    note_files(loader, files);
    plush_arena_destroy(scratch);
    loader->graph->preroll = at_rest ? 0 : round(loader->graph->range.fps);
}

void timing_settle(Loader *loader)
{
    PlushRange *range = &loader->graph->range, found = {1, 1, DEFAULT_FPS};
    if (loader->shelf->origin.timed) {
        *range = loader->shelf->origin.range;
        loader->graph->preroll = range->preroll;
        loader->knows_fps = loader->knows_frames = true;
        return;
    }
    // A layer that only shortens a shot keeps the rate of its file.
    const Writing *frames = strongest(loader->timing, TIMING_FRAMES), *rate = loader->timing;
    while (rate && rate->key != TIMING_FPS && !names_a_node(loader, rate))
        rate = rate->below;
    if (rate && rate->key == TIMING_FPS)
        read_number(loader, NULL, "fps", *rate, &fps_type, &range->fps);
    else if (rate && read_frames(loader, rate, &found))
        range->fps = found.fps;
    else if (rate == frames)
        frames = NULL;
    loader->knows_fps = true;

    if (frames && (frames == rate || read_frames(loader, frames, &found)))
        *range = (PlushRange){found.first, found.last, range->fps};
    loader->knows_frames = true;

    const Writing *preroll = strongest(loader->timing, TIMING_PREROLL);
    const Tree *asked = preroll ? tree_loosen(loader->arena, preroll->tree) : NULL;
    if (asked && tree_find(asked, "of"))
        ask_preroll(loader, preroll, asked);
    else if (preroll)
        read_number(loader, NULL, "preroll", *preroll, &preroll_type, &loader->graph->preroll);
    range->preroll = loader->graph->preroll;
}

double entry_start(Loader *loader, const Entry *entry)
{
    double first = loader->graph->range.first, start = first - loader->graph->preroll, preroll;
    for (; entry; entry = entry->scope->owner) {
        const Writing *writing = entry_writing(entry, KEY_START);
        if (writing && read_number(loader, entry, "start", *writing, &frame_type, &start) &&
            first - start > MAX_FRAME_COUNT)
            report(loader->messages, entry, writing_place(writing, NULL),
                   "start is more than %d frames before the first", MAX_FRAME_COUNT);
        if (writing)
            return start;
        // A character keeps the pre-roll that its own file asks for, unless the shot asks for one.
        for (size_t i = entry->interface->layers.count; !strongest(loader->timing, TIMING_PREROLL) && i-- > 0;) {
            Writing own = {entry->interface->layers.items[i]->preroll, entry->extras->inner};
            if (own.tree && !tree_find(own.tree, "of") &&
                read_number(loader, entry, "preroll", own, &preroll_type, &preroll))
                return first - preroll;
        }
    }
    return start;
}
