// What has changed since a graph last ran.
#include "base/digest.h"
#include "base/entry.h"
#include "base/path.h"
#include "engine/cook/history.h"
#include "engine/cook/report.h"
#include "engine/cook/task.h"

#include <stdlib.h>

enum { LONGEST_SHOWN_BYTES = 60, CONTEXT_BYTES = 20, MOST_FRAME_RANGES = 12 };

typedef struct {
    PlushArena *arena; // The caller's.
    PlushArena *scratch;
    PlushEngine *engine;
    const PlushGraph *graph;
    FileStates *files;
    PlushData changes;
} Inquiry;

static void add_change(Inquiry *inquiry, const char *node, const char *kind, const char *text)
{
    PlushData change = PLUSH_DATA_EMPTY_RECORD;
    if (node)
        plush_data_put(inquiry->arena, &change, "node", PLUSH_DATA_OF_TEXT(string_copy(inquiry->arena, node)));
    plush_data_put(inquiry->arena, &change, "kind", PLUSH_DATA_OF_TEXT(kind));
    plush_data_put(inquiry->arena, &change, "text", PLUSH_DATA_OF_TEXT(string_copy(inquiry->arena, text)));
    plush_data_push(inquiry->arena, &inquiry->changes, change);
}

// Settings.

static const char *find_fact(Facts facts, const char *name)
{
    for (size_t i = 0; i < facts.count; i++)
        if (string_equal(facts.items[i].name, name))
            return facts.items[i].text;
    return NULL;
}

static bool is_inside_character(char byte) { return (byte & 0xc0) == 0x80; }

// Long text, such as code, is cut down to where it first differs from the other. Paths stay whole.
static const char *excerpt(PlushArena *arena, const char *text, const char *other)
{
    if (!text)
        return "unset";
    if (strlen(text) <= LONGEST_SHOWN_BYTES || string_starts(text, "\"/"))
        return text;
    size_t start = 0;
    while (other && text[start] == other[start])
        start++;
    start = start > CONTEXT_BYTES ? start - CONTEXT_BYTES : 0;
    while (start && is_inside_character(text[start]))
        start--;
    size_t end = start + strnlen(text + start, LONGEST_SHOWN_BYTES);
    while (is_inside_character(text[end]))
        end++;
    return plush_format(arena, "%s%.*s%s", start ? "..." : "", (int)(end - start), text + start,
                        text[end] ? "..." : "");
}

static void compare_setting(Inquiry *inquiry, const char *node, const char *name, const char *then, const char *now)
{
    PlushArena *scratch = inquiry->scratch;
    if (!then || !now || !string_equal(then, now))
        add_change(inquiry, node, "setting",
                   plush_format(scratch, "%s changed from %s to %s", name, excerpt(scratch, then, now),
                                excerpt(scratch, now, then)));
}

// True if they are the same.
static bool compare_settings(Inquiry *inquiry, const char *node, Facts then, Facts now)
{
    size_t changes = inquiry->changes.count;
    for (const Fact *fact = now.items; fact < now.items + now.count; fact++) {
        compare_setting(inquiry, node, fact->name, find_fact(then, fact->name), fact->text);
        if (inquiry->changes.count > changes && string_equal(fact->name, "type"))
            return false;
    }
    for (const Fact *fact = then.items; fact < then.items + then.count; fact++)
        if (!find_fact(now, fact->name))
            compare_setting(inquiry, node, fact->name, fact->text, NULL);
    return inquiry->changes.count == changes;
}

static void list_overrides(Inquiry *inquiry, const char *node, Facts these, Facts but_not, const char *state)
{
    for (size_t i = 0; i < these.count; i++)
        if (!find_fact(but_not, these.items[i].name))
            add_change(inquiry, node, "override",
                       plush_format(inquiry->scratch, "the override at %s is %s", these.items[i].name, state));
}

// Files.

static int by_frame(const void *a, const void *b)
{
    double first = ((const FrameResult *)a)->frame, second = ((const FrameResult *)b)->frame;
    return (first > second) - (first < second);
}

static RunNode *read_again(PlushArena *arena, const Inquiry *inquiry, const char *path, double first, double last)
{
    Session *session =
        session_create(arena, inquiry->engine, &(PlushRunOptions){inquiry->graph, &path, 1, true, first, last}, 1);
    session_cook(session);
    return session->runs->status == PLUSH_OK && session->runs->goals.count ? session->runs->goals.items[0] : NULL;
}

static const char *describe_frames(PlushArena *arena, const FrameResult *results, const bool *differs, size_t count)
{
    Text text = {arena};
    size_t ranges = 0, total = 0;
    for (size_t i = 0; i < count; i++) {
        total += differs[i];
        bool opens = differs[i] && (!i || !differs[i - 1]), closes = differs[i] && (i + 1 == count || !differs[i + 1]);
        if (opens && ++ranges == MOST_FRAME_RANGES + 1)
            text_print(&text, " and more");
        if (opens && ranges <= MOST_FRAME_RANGES)
            text_print(&text, "%s%.10g", ranges > 1 ? ", " : "", results[i].frame);
        if (closes && !opens && ranges <= MOST_FRAME_RANGES)
            text_print(&text, "-%.10g", results[i].frame);
    }
    return total ? plush_format(arena, " on frame%s %s", total > 1 ? "s" : "", text_string(&text)) : NULL;
}

// Cooks a reader again, to say which of its frames a changed file has touched.
static const char *effect_of_change(const Inquiry *inquiry, const PastNode *past)
{
    static const char SAME[] = ", but not in what this node reads";
    PlushArena *arena = plush_arena_create(inquiry->scratch);
    FrameResult *results = past->results.items;
    size_t count = past->results.count, compared = 0;
    qsort(results, count, sizeof *results, by_frame);
    bool fixed = isnan(results[0].frame);
    double first = fixed ? inquiry->graph->range.first : results[0].frame;
    RunNode *node = read_again(arena, inquiry, past->path, first, fixed ? first : results[count - 1].frame);
    const char *effect = ", and cannot be read now";
    if (node && fixed) {
        effect = node->fixed && digest_equal(task_result(node->fixed), results[0].digest) ? SAME : "";
    } else if (node) {
        bool *differs = PLUSH_NEW(arena, bool, count);
        for (size_t i = 0; i < count; i++) {
            const Task *task = task_for(node, results[i].frame, first);
            if (task->outcome != OUTCOME_KNOWN)
                continue; // It lies between frames.
            differs[compared] = !digest_equal(task_result(task), results[i].digest);
            results[compared++] = results[i];
        }
        effect = describe_frames(inquiry->scratch, results, differs, compared);
    }
    plush_arena_destroy(arena);
    return effect ? effect : SAME;
}

static void compare_files(Inquiry *inquiry, const PastNode *past, bool same_settings)
{
    const char *effect = past->results.count && same_settings ? NULL : "";
    for (const FileUse *then = past->files.items; then < past->files.items + past->files.count; then++) {
        FileUse now = file_states_look(inquiry->files, then->path);
        if (now.role == then->role && digest_equal(now.digest, then->digest))
            continue;
        if (!effect && now.role == then->role)
            effect = effect_of_change(inquiry, past);
        const char *path = path_brief(inquiry->scratch, then->path);
        add_change(inquiry, past->path, "file",
                   now.role == then->role
                       ? plush_format(inquiry->scratch, "%s changed%s", path, effect)
                       : plush_format(inquiry->scratch, "%s %s", path, now.role == FILE_READ ? "appeared" : "is gone"));
    }
}

// The graph.

// Flags the goals and all that they depend on.
static bool *find_upstream(PlushArena *arena, const Run *run)
{
    const PlushGraph *graph = run->options.graph;
    bool *upstream = PLUSH_NEW(arena, bool, graph->node_count);
    for (size_t i = 0; i < graph->node_count; i++)
        upstream[i] = run->nodes[i].is_goal || !run->options.node_count;
    graph_flag_upstream(graph, upstream);
    return upstream;
}

static void compare_node(Inquiry *inquiry, const GraphNode *node, const PastNode *past)
{
    if (!past) {
        add_change(inquiry, node->path, "node", "it is new");
        return;
    }
    PastNode now = node_facts(inquiry->scratch, inquiry->graph, node);
    bool same = compare_settings(inquiry, node->path, past->settings, now.settings);
    if (!same || now.overrides.count != past->overrides.count) { // An override that only moved is no news.
        list_overrides(inquiry, node->path, now.overrides, past->overrides, "new");
        list_overrides(inquiry, node->path, past->overrides, now.overrides, "gone");
    }
    compare_files(inquiry, past, same);
}

static void compare_graph(Inquiry *inquiry, const Run *run, History *history)
{
    const PlushGraph *graph = inquiry->graph;
    compare_settings(inquiry, NULL, history->settings, graph_facts(inquiry->scratch, graph));
    const bool *upstream = find_upstream(inquiry->scratch, run);
    Map unmet = {0};
    for (size_t i = 0; i < history->nodes.count; i++)
        *map_slot_name(inquiry->scratch, &unmet, history->nodes.items[i].path) = &history->nodes.items[i];
    for (size_t i = 0; i < graph->node_count; i++) {
        void **past = map_slot_name(inquiry->scratch, &unmet, graph->nodes[i].path);
        if (upstream[i])
            compare_node(inquiry, &graph->nodes[i], *past);
        *past = NULL;
    }
    for (size_t i = 0; i < history->nodes.count && !run->options.node_count; i++)
        if (map_get_name(&unmet, history->nodes.items[i].path))
            add_change(inquiry, history->nodes.items[i].path, "node", "it is gone");
}

PlushData plush_why(PlushArena *arena, PlushEngine *engine, const PlushRunOptions *options, PlushReport *report)
{
    GUARDED_ALWAYS(NULL, (*report = engine_give_up(engine), (PlushData){0}));
    PlushArena *scratch = engine->call;
    PlushRunOptions dry = *options;
    dry.dry = true;
    Session *session = session_create(scratch, engine, &dry, 1);
    Inquiry inquiry = {arena, scratch, engine, dry.graph, session->files};
    History history;
    if (session->runs->status == PLUSH_OK && history_load(scratch, engine, dry.graph, &history)) {
        inquiry.changes = PLUSH_DATA_EMPTY_LIST;
        compare_graph(&inquiry, session->runs, &history);
    }
    session_cook(session);
    *report = run_report(arena, session->runs);
    plush_arena_clear(scratch);
    return inquiry.changes;
}
