#include "engine/cook/report.h"

#include "base/entry.h"

static PlushNodeReport report_node(PlushArena *arena, const RunNode *node)
{
    static const PlushNodeStatus STATUSES[] = {
        [OUTCOME_KNOWN] = PLUSH_NODE_OK,
        [OUTCOME_MAY_COOK] = PLUSH_NODE_MAY_COOK,
        [OUTCOME_WILL_COOK] = PLUSH_NODE_WILL_COOK,
        [OUTCOME_BLOCKED] = PLUSH_NODE_BLOCKED,
        [OUTCOME_FAILED] = PLUSH_NODE_FAILED,
    };
    PlushNodeReport report = {string_copy(arena, node->node->path), string_copy(arena, node->node->type_name),
                              .seconds = node->seconds, .bytes = node->bytes, .varies = node->varies};
    Outcome worst = OUTCOME_KNOWN;
    for (const Task *task = node->tasks; task; task = task->sibling) {
        Outcome outcome = task->outcome == OUTCOME_OPEN ? OUTCOME_BLOCKED : task->outcome;
        worst = outcome > worst ? outcome : worst;
        report.cooked += task->cooked;
        report.reused += !task->cooked && outcome == OUTCOME_KNOWN;
        if (outcome == OUTCOME_MAY_COOK || outcome == OUTCOME_WILL_COOK) {
            report.frame = report.pending ? fmin(report.frame, task->frame) : task->frame;
            report.last_frame = report.pending ? fmax(report.last_frame, task->frame) : task->frame;
            report.pending++;
        }
    }
    if (!node->varies) {
        report.cooked = report.cooked != 0;
        report.reused = report.reused && !report.cooked;
        report.pending = report.pending != 0;
    }
    report.status = node->failure ? PLUSH_NODE_FAILED : STATUSES[worst];
    if (node->failure) {
        report.error = string_copy(arena, node->failure->cause);
        report.frame = node->failure->frame;
    }
    return report;
}

static const PlushTrace *copy_trace(PlushArena *arena, const PlushTrace *trace)
{
    PlushTrace *copy = PLUSH_NEW(arena, PlushTrace, 1);
    for (size_t i = 0; i < trace->events.count; i++) {
        TraceEvent event = trace->events.items[i];
        event.node = string_copy(arena, event.node);
        LIST_PUSH(arena, &copy->events, event);
    }
    return copy;
}

static void report_inputs(PlushArena *arena, const Run *run, PlushReport *report)
{
    NameList inputs = {0};
    Map seen = {0};
    for (size_t i = 0; i < run->inputs.count; i++) {
        void **slot = map_slot_name(run->session->arena, &seen, run->inputs.items[i]);
        if (!*slot)
            LIST_PUSH(arena, &inputs, *slot = string_copy(arena, run->inputs.items[i]));
    }
    report->inputs = inputs.items;
    report->input_count = inputs.count;
}

PlushReport run_report(PlushArena *arena, const Run *run)
{
    PlushReport report = {run->status, clock_seconds() - run->session->began};
    report.messages = string_copy(arena, text_string(&run->messages));
    report.trace = copy_trace(arena, &run->trace);

    report.node_count = run->nodes ? run->options.graph->node_count : 0;
    PlushNodeReport *nodes = PLUSH_NEW_RAW(arena, PlushNodeReport, report.node_count);
    for (size_t i = 0; i < report.node_count; i++)
        nodes[i] = report_node(arena, &run->nodes[i]);
    report.nodes = nodes;

    report.file_count = run->files.count;
    const char **files = PLUSH_NEW_RAW(arena, const char *, report.file_count);
    for (size_t i = 0; i < report.file_count; i++)
        files[i] = string_copy(arena, run->files.items[i]);
    report.files = files;
    report_inputs(arena, run, &report);
    return report;
}

static PlushData seconds_data(double seconds) { return PLUSH_DATA_OF_NUMBER(round(seconds * 1e6) / 1e6); }

const char *plush_node_status_name(PlushNodeStatus status)
{
    static const char *const NAMES[] = {"ok", "failed", "blocked", "will cook", "may cook"};
    return NAMES[status];
}

PlushData data_of_texts(PlushArena *arena, const char *const *texts, size_t count)
{
    PlushData list = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; i < count; i++)
        plush_data_push(arena, &list, PLUSH_DATA_OF_TEXT(texts[i]));
    return list;
}

static PlushData node_data(PlushArena *arena, const PlushNodeReport *node)
{
    PlushData record = PLUSH_DATA_EMPTY_RECORD;
    plush_data_put(arena, &record, "path", PLUSH_DATA_OF_TEXT(node->path));
    plush_data_put(arena, &record, "type", PLUSH_DATA_OF_TEXT(node->type));
    plush_data_put(arena, &record, "status", PLUSH_DATA_OF_TEXT(plush_node_status_name(node->status)));
    plush_data_put(arena, &record, "cooked", PLUSH_DATA_OF_NUMBER(node->cooked));
    plush_data_put(arena, &record, "reused", PLUSH_DATA_OF_NUMBER(node->reused));
    plush_data_put(arena, &record, "seconds", seconds_data(node->seconds));
    plush_data_put(arena, &record, "bytes", PLUSH_DATA_OF_NUMBER(node->bytes));
    if (node->error)
        plush_data_put(arena, &record, "error", PLUSH_DATA_OF_TEXT(node->error));
    if (node->error || node->pending)
        plush_data_put(arena, &record, "frame", PLUSH_DATA_OF_NUMBER(node->frame));
    if (node->pending)
        plush_data_put(arena, &record, "pending", PLUSH_DATA_OF_NUMBER(node->pending));
    return record;
}

PlushData plush_report_data(PlushArena *arena, const PlushReport *report)
{
    GUARDED(NULL, (PlushData){0});
    PlushData record = PLUSH_DATA_EMPTY_RECORD, nodes = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; i < report->node_count; i++)
        plush_data_push(arena, &nodes, node_data(arena, &report->nodes[i]));
    plush_data_put(arena, &record, "ok", PLUSH_DATA_OF_BOOL(report->status == PLUSH_OK));
    plush_data_put(arena, &record, "seconds", seconds_data(report->seconds));
    plush_data_put(arena, &record, "nodes", nodes);
    plush_data_put(arena, &record, "files", data_of_texts(arena, report->files, report->file_count));
    plush_data_put(arena, &record, "inputs", data_of_texts(arena, report->inputs, report->input_count));
    plush_data_put(arena, &record, "messages", PLUSH_DATA_OF_TEXT(report->messages));
    return record;
}

PlushData plush_report_trace(PlushArena *arena, const PlushReport *report)
{
    GUARDED(NULL, (PlushData){0});
    PlushData record = PLUSH_DATA_EMPTY_RECORD, events = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; report->trace && i < report->trace->events.count; i++) {
        const TraceEvent *event = &report->trace->events.items[i];
        double begin = round(event->begin * 1e6), end = round(event->end * 1e6);
        PlushData entry = PLUSH_DATA_EMPTY_RECORD, details = PLUSH_DATA_EMPTY_RECORD;
        plush_data_put(arena, &details, "frame", PLUSH_DATA_OF_NUMBER(event->frame));
        plush_data_put(arena, &entry, "name", PLUSH_DATA_OF_TEXT(event->node));
        plush_data_put(arena, &entry, "cat", PLUSH_DATA_OF_TEXT(event->load ? "load" : "cook"));
        plush_data_put(arena, &entry, "ph", PLUSH_DATA_OF_TEXT("X"));
        plush_data_put(arena, &entry, "ts", PLUSH_DATA_OF_NUMBER(begin));
        plush_data_put(arena, &entry, "dur", PLUSH_DATA_OF_NUMBER(end - begin));
        plush_data_put(arena, &entry, "pid", PLUSH_DATA_OF_NUMBER(1));
        plush_data_put(arena, &entry, "tid", PLUSH_DATA_OF_NUMBER(event->thread));
        plush_data_put(arena, &entry, "args", details);
        plush_data_push(arena, &events, entry);
    }
    plush_data_put(arena, &record, "traceEvents", events);
    return record;
}
