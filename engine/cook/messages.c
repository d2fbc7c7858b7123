#include "engine/cook/messages.h"

enum { MOST_WARNINGS_A_NODE = 8 };

static bool writes_apart(const Run *run)
{
    const Session *session = run->session;
    for (size_t i = 0; i < session->run_count; i++)
        if (!string_equal(session->runs[i].out, run->out))
            return true;
    return false;
}

// Ends the message that begins at `start` with which of several runs it is about, and passes it on.
static void tell(Run *run, size_t start)
{
    const char *variant = run->options.graph->variant, *out = run->options.out;
    if (variant)
        text_print(&run->messages, "  in the variant %s%s%s\n", variant, out ? ", which writes to " : "",
                   out ? out : "");
    else if (out && writes_apart(run))
        text_print(&run->messages, "  in the run that writes to %s\n", out);
    if (!run->options.silent)
        engine_tell(run->session->engine, text_string(&run->messages) + start);
}

static void tell_plainly(Run *run, const char *severity, const char *cause)
{
    size_t start = run->messages.size;
    text_print(&run->messages, "plush: %s: %s\n", severity, cause);
    tell(run, start);
}

void run_warn(Run *run, const char *warning) { tell_plainly(run, "warning", warning); }

void run_fail(Run *run, PlushStatus status, const char *cause)
{
    if (status > run->status)
        run->status = status;
    tell_plainly(run, "error", cause);
}

void run_node_fail(RunNode *node, const Blame *blame, double frame)
{
    Run *run = node->run;
    PlushArena *arena = run->session->arena;
    if (node->failure && (node->failure->told || node->failure->frame <= frame))
        return;
    if (!node->failure) {
        LIST_PUSH(arena, &run->failed, node);
        node->failure = PLUSH_NEW(arena, Failure, 1);
    }
    const char *cause = *blame->fault.error.message ? blame->fault.error.message : "it failed";
    *node->failure = (Failure){blame->node, blame->fault.place, frame, string_copy(arena, cause)};
    if (run->status == PLUSH_OK)
        run->status = PLUSH_FAILED;
}

void run_tell_failures(Run *run, double frame)
{
    size_t untold = 0;
    for (size_t i = 0; i < run->failed.count; i++) {
        Failure *failure = run->failed.items[i]->failure;
        if (failure->frame > frame) {
            run->failed.items[untold++] = run->failed.items[i];
            continue;
        }
        size_t start = run->messages.size;
        graph_describe_fault(&run->messages, "error", failure->node, failure->place, failure->frame, failure->cause);
        failure->told = true;
        tell(run, start);
    }
    run->failed.count = untold;
}

void run_node_warn(RunNode *node, const char *warning, double frame)
{
    Run *run = node->run;
    if (node->warnings.count > MOST_WARNINGS_A_NODE)
        return;
    for (size_t i = 0; i < node->warnings.count; i++)
        if (string_equal(node->warnings.items[i], warning))
            return;
    LIST_PUSH(run->session->arena, &node->warnings, string_copy(run->session->arena, warning));
    if (node->warnings.count > MOST_WARNINGS_A_NODE)
        warning = "it has more warnings, which are not shown";
    size_t start = run->messages.size;
    graph_describe_fault(&run->messages, "warning", node->node, node->node->place, frame, warning);
    tell(run, start);
}

void run_node_warn_from(RunNode *node, const Record *record, double frame)
{
    for (size_t i = 0; i < record->warning_count; i++)
        run_node_warn(node, record->warnings[i], frame);
}
