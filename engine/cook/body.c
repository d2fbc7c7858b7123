// Cooking a body: the small graph inside a loop. It runs within its owner's cook, and is cached only as part of that.
#include "engine/cook/cook.h"

typedef struct {
    bool needed;
    Resolved resolved;
    PlushNeeds needs;
    const Sealed *results[PLUSH_MAX_OUTPUTS];
} Step;

typedef struct {
    PlushArena *arena;
    PlushCook *owner;
    const PlushBody *body;
    const PlushValue *const *inputs;
    Moment moment;
    Step *steps;
} BodyRun;

static bool check_need(BodyRun *run, const GraphNode *node, const Need *need)
{
    if (need->follows)
        return true;
    const PlushPort *port = &node->type->inputs[need->wire->port];
    if (!port->at_start)
        return plush_fail(run->owner, "a node inside a loop sees only the present frame: move it out of the loop");
    return !need->wire->implied ||
           plush_fail(run->owner, "a node inside a loop cannot look back at the start frame: wire `%s`", port->name);
}

// Finds what one node reads, and marks that as needed.
static bool plan(BodyRun *run, size_t index)
{
    const GraphNode *node = &run->body->nodes[index];
    PlushCook *owner = run->owner;
    Step *step = &run->steps[index];
    blame_node(owner->setting.blame, node);
    if (node->type->step || node->type->finish)
        return plush_fail(owner, "a %s cannot go inside a loop", node->type->step ? "solver" : "writer");
    if (!params_at(run->arena, node, run->moment, &step->resolved, cook_fault(owner)))
        return false;
    step->needs = (PlushNeeds){run->arena, node, owner->setting.range, run->moment.frame};
    needs_add(&step->needs, step->resolved.params);
    if (node->reads_time || step->needs.reads_frame)
        owner->notes->reads |= READS_FRAME | READS_FPS;
    if (step->needs.reads_range)
        owner->notes->reads |= READS_RANGE;
    for (size_t i = 0; i < step->needs.list.count; i++) {
        const Need *need = &step->needs.list.items[i];
        if (!check_need(run, node, need))
            return false;
        if (need->wire->node >= 0)
            run->steps[need->wire->node].needed = true;
    }
    return true;
}

static const Sealed *captured(const PlushCook *owner, int index)
{
    size_t count;
    const Wire *wire = port_wires(owner->node, PORT_CAPTURE, &count) + index;
    const Input *input = owner->inputs;
    while (input->wire != wire || input->seen != SEEN_NOW)
        input++;
    return input->value;
}

static const Sealed *value_on(BodyRun *run, const Wire *wire)
{
    switch (wire->node) {
    case WIRE_FROM_BODY_INPUT:
        return sealed_create(run->arena, run->inputs[wire->output], plush_error(run->owner));
    case WIRE_FROM_CAPTURE:
        run->owner->ports_read |= 1U << PORT_CAPTURE;
        return captured(run->owner, wire->output);
    case WIRE_FROM_NOTHING:
        return sealed_empty();
    default:
        return run->steps[wire->node].results[wire->output];
    }
}

static bool cook_step(BodyRun *run, size_t index)
{
    const GraphNode *node = &run->body->nodes[index];
    Step *step = &run->steps[index];
    size_t count = step->needs.list.count;
    PlushArena *scratch = plush_arena_create(run->arena);
    Input *inputs = PLUSH_NEW_RAW(scratch, Input, count);
    for (size_t i = 0; i < count; i++) {
        const Need *need = &step->needs.list.items[i];
        const Sealed *value = value_on(run, need->wire);
        if (!value)
            return false;
        inputs[i] = (Input){need->wire, need->seen, value->digest, value};
    }
    PlushCook cook = {scratch, run->owner->notes, run->owner->setting, node, node, run->moment, inputs, count};
    cook.resolved = step->resolved;
    if (!cook_run(&cook, node->type->cook, step->results))
        return false;
    for (size_t i = 0; i < output_count(node->type); i++)
        sealed_hold(run->arena, step->results[i]);
    plush_arena_destroy(scratch);
    return true;
}

const PlushValue *plush_cook_body(PlushCook *cook, const PlushBody *body, const PlushValue *const *inputs,
                                  size_t iteration)
{
    BodyRun run = {plush_arena_create(cook->scratch), cook, body, inputs, {cook->moment.frame, iteration}};
    run.steps = PLUSH_NEW(run.arena, Step, body->node_count);
    if (body->output.node >= 0)
        run.steps[body->output.node].needed = true;
    for (size_t i = body->node_count; i-- > 0;)
        if ((run.steps[i].needed |= body->nodes[i].type->checks) && !plan(&run, i))
            return NULL;
    for (size_t i = 0; i < body->node_count; i++)
        if (run.steps[i].needed && !cook_step(&run, i))
            return NULL;
    blame_node(cook->setting.blame, cook->node);
    const Sealed *result = value_on(&run, &body->output);
    if (!result)
        return NULL;
    sealed_hold(cook->scratch, result);
    plush_arena_destroy(run.arena);
    return &result->value;
}
