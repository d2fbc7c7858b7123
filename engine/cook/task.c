#include "engine/cook/task.h"

#include "base/digest.h"
#include "base/guard.h"
#include "engine/cook/messages.h"
#include "engine/cook/prepare.h"
#include "engine/cook/queue.h"
#include "engine/cook/stream.h"

enum {
    LOOKAHEAD_FRAMES = 4, // How far a solver's inputs may run ahead of it.
    LONGEST_LAG_FRAMES = 32,
    MOST_SOLVER_FRAMES = 1000000,
    MOST_TASKS = 50000000,
};

// Later than any frame, and so never passed; yet not "for good", so it goes first when memory is short.
static const double SOME_DAY = 1e300;

static Session *session_of(const Task *task) { return task->node->run->session; }
static const PlushNodeType *type_of(const Task *task) { return task->node->node->type; }

static void add_to_agenda(Task *task)
{
    Session *session = session_of(task);
    task->next = session->agenda;
    session->agenda = task;
}

static void wait_for(Task *task, Task *other)
{
    task->next = other->waiters;
    other->waiters = task;
}

void task_resume(Task *task, Stage stage, Task *other)
{
    task->stage = stage;
    task->cursor = 0;
    if (other)
        wait_for(task, other);
    else
        add_to_agenda(task);
}

static Task *find_task(RunNode *node, double frame)
{
    if (!node->first || node->first->frame == frame)
        return node->first;
    return map_get(&node->run->session->tasks, &(Task){node, frame}, offsetof(Task, due));
}

Task *task_for(RunNode *node, double frame, double due)
{
    if (node->fixed)
        return node->fixed;
    if (node->node->type->step)
        frame = node->node->start + fmax(0, round(frame - node->node->start));
    frame += 0.0; // Minus zero is frame 0.
    Task *task = find_task(node, frame);
    if (task)
        return task;

    Session *session = node->run->session;
    if (session->tasks.count == MOST_TASKS)
        guard_raise("the run needs more than %d cooks: run fewer frames at a time", MOST_TASKS);
    task = PLUSH_NEW_RAW(session->arena, Task, 1);
    *task = (Task){node, frame, due, -INFINITY, node->tasks};
    node->tasks = task;
    if (node->first)
        *map_slot(session->arena, &session->tasks, task, offsetof(Task, due)) = task;
    else
        node->first = task;
    add_to_agenda(task);
    return task;
}

// Values.

bool task_pin(Task *task, const Record *record)
{
    Store *store = session_of(task)->engine->store;
    size_t count = 0;
    while (count < record->digest_count && (task->pins[count] = store_find(store, record->digests[count])))
        count++;
    task->held = count == record->digest_count;
    if (!task->held)
        task_unpin(task);
    return task->held;
}

// Its node has come to a standstill: the frame before gave the same.
static bool repeats(const Task *task)
{
    const Record *now = task->record, *before = task->sibling ? task->sibling->record : NULL;
    return now && before && digest_equal(now->key, before->key);
}

// What is pulled out of turn, or repeats, will likely be wanted by the next frame too.
static double wanted_until(const Task *task)
{
    const RunNode *node = task->node;
    const Run *run = node->run;
    if (!run->session->engine->options.once)
        return node->varies ? SOME_DAY : INFINITY;
    if (!node->varies)
        return node->readers ? INFINITY : -INFINITY;
    bool far_ahead = task->frame > run_frame(run, run->admitted) + LONGEST_LAG_FRAMES;
    return fmax(task->asked + 1, far_ahead ? -INFINITY : task->frame + fmax(node->lag, repeats(task)));
}

void task_unpin(Task *task)
{
    for (size_t i = 0; i < PLUSH_MAX_OUTPUTS && task->pins[i]; i++) {
        store_unpin(session_of(task)->engine->store, task->pins[i], wanted_until(task));
        task->pins[i] = NULL;
        task->held = false;
    }
}

// The inputs of a task, in order: the frame before comes last. An entry may be NULL.
static Task *source(const Task *task, size_t index)
{
    return index < task->pull_count ? task->pulls[index].task : task->previous;
}

static void start_using(Task *task)
{
    for (size_t i = 0; !task->using && i <= task->pull_count; i++)
        if (source(task, i))
            source(task, i)->users++;
    task->using = true;
}

static void unpin_if_unused(Task *task)
{
    if (task->users || task->stage != STAGE_REST)
        return;
    task->wanted = false;
    task_unpin(task);
}

static void stop_using(Task *task)
{
    for (size_t i = 0; task->using && i <= task->pull_count; i++)
        if (source(task, i)) {
            source(task, i)->users--;
            unpin_if_unused(source(task, i));
        }
    task->using = false;
}

static void want(Task *task)
{
    task->wanted = true;
    if (task->stage == STAGE_REST && task->outcome == OUTCOME_KNOWN && !task->held)
        task_resume(task, STAGE_FETCH, NULL);
}

void task_demand(Task *task)
{
    task->users++;
    want(task);
}

void task_release(Task *task)
{
    task->users--;
    unpin_if_unused(task);
}

// Coming to rest.

// A node that does not vary has cooked: it has no more use for its inputs, or for what it prepared.
static void finish_node(RunNode *node)
{
    const GraphNode *declared = node->node;
    node->has_cooked = true;
    for (size_t i = 0; i < declared->wire_count; i++)
        if (declared->wires[i].node >= 0)
            node->run->nodes[declared->wires[i].node].readers--;
    if (declared->type->prepare)
        preparations_retire(node->run->session->preparations, node);
}

void task_rest(Task *task, Outcome outcome, uint32_t reads)
{
    // A node that asked nothing of the frame, and whose inputs do not vary, gives the same at every frame.
    RunNode *node = task->node;
    bool presumed = node->run->surveys && outcome != OUTCOME_KNOWN && !type_of(task)->finish;
    node->varies |= (reads & READS_FRAME) || presumed;
    if (!node->varies && !node->fixed)
        node->fixed = task;
    if (!node->varies && task->cooked && !node->has_cooked)
        finish_node(node);

    task->outcome = outcome;
    task->stage = STAGE_REST;
    stop_using(task);
    while (task->waiters) {
        Task *waiter = task->waiters;
        task->waiters = waiter->next;
        add_to_agenda(waiter);
    }
    unpin_if_unused(task);
    if (task->wanted)
        want(task);
}

void task_reuse(Task *task, Found found)
{
    task->record = found.record;
    run_node_warn_from(task->node, found.record, task->frame);
    task_rest(task, OUTCOME_KNOWN, found.reads);
}

void task_fail(Task *task, const Blame *blame, uint32_t reads)
{
    run_node_fail(task->node, blame, task->frame);
    task_rest(task, OUTCOME_FAILED, reads);
}

// Keys.

Input *task_inputs(PlushArena *arena, const Task *task, bool held)
{
    Input *inputs = PLUSH_NEW_RAW(arena, Input, task->pull_count);
    for (size_t i = 0; i < task->pull_count; i++) {
        const Pull *pull = &task->pulls[i];
        inputs[i] = (Input){pull->wire, pull->seen, sealed_empty()->digest, sealed_empty()};
        if (pull->task) {
            inputs[i].digest = pull->task->record->digests[pull->wire->output];
            inputs[i].value = held ? pin_value(pull->task->pins[pull->wire->output]) : NULL;
        }
    }
    return inputs;
}

PlushDigest task_key(const Task *task, const Input *inputs)
{
    PlushDigest seeds[2 + PLUSH_MAX_OUTPUTS] = {task->node->run->build, task->params};
    size_t count = 2;
    const Record *state = type_of(task)->step && task->previous ? task->previous->record : NULL;
    for (size_t i = 0; state && i < state->digest_count; i++)
        seeds[count++] = state->digests[i];
    return key_of_inputs(digest_bytes(seeds, count * sizeof *seeds), task->node->node, inputs, task->pull_count,
                         EVERY_PORT);
}

// The stages. Each moves the task on to another, or leaves it waiting, queued or at rest.

static Task *solver_frame(const Task *task, int back)
{
    double frame = task->frame - back;
    return frame > task->node->node->start - 0.5 ? task_for(task->node, frame, fmin(task->due, frame)) : NULL;
}

static void start(Task *task)
{
    const GraphNode *node = task->node->node;
    if (node->type->step && task->frame - node->start > MOST_SOLVER_FRAMES) {
        Blame blame;
        blame_node(&blame, node);
        plush_error_set(&blame.fault.error, "it starts at frame %.10g, and can take at most %d steps", node->start,
                        MOST_SOLVER_FRAMES);
        task_fail(task, &blame, 0);
        return;
    }
    task->previous = node->type->step ? solver_frame(task, 1) : node->type->finish ? stream_previous(task) : NULL;
    start_using(task);
    Task *gate = node->type->step ? solver_frame(task, LOOKAHEAD_FRAMES) : NULL;
    task_resume(task, STAGE_PULL, gate && gate->outcome == OUTCOME_OPEN ? gate : NULL);
}

typedef struct {
    Task *task;
    PlushNeeds needs;
    Blame *blame;
} Asking;

static bool ask_needs(void *context, PlushError *error)
{
    (void)error;
    Asking *asking = context;
    Task *task = asking->task;
    PlushNeeds *needs = &asking->needs;
    Resolved resolved;
    if (!params_at(needs->arena, needs->node, (Moment){task->frame}, &resolved, &asking->blame->fault))
        return false;
    task->params = resolved.digest;
    needs_add(needs, resolved.params);
    if (needs->node->type->step && task->previous) {
        needs->frame = task->previous->frame;
        needs->before = true;
        needs_add(needs, resolved.params);
    }
    return true;
}

static Task *pull_input(const Task *task, const Need *need)
{
    RunNode *node = &task->node->run->nodes[need->wire->node];
    double lag = task->due - need->frame;
    bool trails = need->follows || (need->seen == SEEN_ELSEWHEN && task->node->varies);
    if (trails && lag > node->lag && lag <= LONGEST_LAG_FRAMES)
        node->lag = (float)lag;
    Task *input = task_for(node, need->frame, task->due);
    input->users++;
    if (!need->follows)
        input->asked = fmax(input->asked, task->due);
    return input;
}

static void pull(Task *task)
{
    RunNode *node = task->node;
    Session *session = session_of(task);
    Blame blame;
    blame_node(&blame, node->node);
    Asking asking = {task, {session->scratch, node->node, node->run->options.graph->range, task->frame}, &blame};
    bool asked = plush_guard(ask_needs, &asking, &blame.fault.error);
    node->varies |= asking.needs.reads_frame;
    if (!asked) {
        plush_poll();
        task_fail(task, &blame, 0);
        return;
    }
    task_resume(task, STAGE_KEY, NULL); // Its inputs go on the agenda above it.
    task->pulls = PLUSH_NEW(session->arena, Pull, asking.needs.list.count);
    task->pull_count = (uint32_t)asking.needs.list.count;
    for (size_t i = task->pull_count; i-- > 0;) {
        const Need *need = &asking.needs.list.items[i];
        Task *input = need->wire->node < 0 ? NULL : pull_input(task, need);
        task->pulls[i] = (Pull){need->wire, input, need->seen, need->follows};
    }
}

// What the task's inputs allow it; OUTCOME_OPEN if it has been left waiting for one.
static Outcome await_inputs(Task *task, bool values)
{
    for (; task->cursor <= task->pull_count; task->cursor++) {
        Task *input = source(task, task->cursor);
        if (input && (input->outcome == OUTCOME_OPEN || (values && input->outcome == OUTCOME_KNOWN && !input->held))) {
            wait_for(task, input);
            return OUTCOME_OPEN;
        }
    }
    Outcome worst = OUTCOME_KNOWN;
    for (size_t i = 0; i <= task->pull_count; i++) {
        const Task *input = source(task, i);
        if (input && input->outcome > worst)
            worst = input->outcome;
        if (input && i < task->pull_count && task->pulls[i].follows)
            task->node->varies |= input->node->varies;
    }
    return worst >= OUTCOME_BLOCKED ? OUTCOME_BLOCKED : worst > OUTCOME_KNOWN ? OUTCOME_MAY_COOK : worst;
}

static void look_up(Task *task)
{
    Outcome inputs = await_inputs(task, false);
    if (inputs != OUTCOME_KNOWN) {
        if (inputs != OUTCOME_OPEN)
            task_rest(task, inputs, 0);
        return;
    }
    Session *session = session_of(task);
    const PlushRunOptions *options = &task->node->run->options;
    PlushDigest key = task_key(task, task_inputs(session->scratch, task, false));
    Found found = {0};
    if (!type_of(task)->finish)
        found = key_look_up(session->engine->cache, session->files, key, task->frame, options->graph->range);

    Blame blame;
    if (found.record && !options->verify)
        task_reuse(task, found);
    else if (type_of(task)->finish && !stream_spares_sources(task, &blame))
        task_fail(task, &blame, 0);
    else if (type_of(task)->finish && stream_is_up_to_date(task, key))
        task_rest(task, OUTCOME_KNOWN, 0);
    else if (options->dry)
        task_rest(task, OUTCOME_WILL_COOK, found.reads);
    else
        task_resume(task, STAGE_GATHER, NULL);
}

static void fetch(Task *task)
{
    if (type_of(task)->finish)
        task_resume(task, STAGE_GATHER, NULL);
    else if (task_pin(task, task->record))
        task_rest(task, OUTCOME_KNOWN, 0);
    else
        queue_add(task, STAGE_LOAD);
}

// Cooking again a frame of a solver or a writer takes the frames before it too. They go one at a time, so that the
// inputs of a whole shot are never in memory at once.
static bool await_earlier_frames(Task *task)
{
    Task *previous = task->previous;
    if (task->outcome != OUTCOME_KNOWN || !previous || previous->held || previous->outcome != OUTCOME_KNOWN)
        return false;
    want(previous);
    wait_for(task, previous);
    return true;
}

static void gather(Task *task)
{
    const Failure *failure = task->node->failure;
    if (failure && task->frame > failure->frame && task->outcome == OUTCOME_OPEN) {
        task_rest(task, OUTCOME_BLOCKED, 0);
        return;
    }
    start_using(task);
    if (await_earlier_frames(task))
        return;
    for (size_t i = 0; !task->cursor && i <= task->pull_count; i++)
        if (source(task, i))
            want(source(task, i));
    Outcome inputs = await_inputs(task, true);
    if (inputs == OUTCOME_KNOWN)
        queue_add(task, STAGE_COOK);
    else if (inputs != OUTCOME_OPEN)
        task_rest(task, OUTCOME_BLOCKED, 0);
}

void tasks_advance(Session *session)
{
    static void (*const STAGES[])(Task *) = {
        [STAGE_START] = start, [STAGE_PULL] = pull,     [STAGE_KEY] = look_up,
        [STAGE_FETCH] = fetch, [STAGE_GATHER] = gather,
    };
    while (session->agenda) {
        Task *task = session->agenda;
        session->agenda = task->next;
        plush_poll();
        STAGES[task->stage](task);
        plush_arena_clear(session->scratch);
    }
}
