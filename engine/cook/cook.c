// The calls that a node makes on its PlushCook.
#include "engine/cook/cook.h"

#include "base/files.h"
#include "base/guard.h"
#include "base/pattern.h"

#include <stdio.h>

enum { MOST_WARNINGS = 20 };

PlushArena *plush_scratch(PlushCook *cook) { return cook->scratch; }
PlushError *plush_error(PlushCook *cook) { return &cook_fault(cook)->error; }

// Inputs and outputs.

static const Wire *read_port(PlushCook *cook, const char *name, size_t *count)
{
    int port = port_index(cook->node->type->inputs, PLUSH_MAX_INPUTS, name);
    cook->ports_read |= 1U << port;
    return port_wires(cook->node, port, count);
}

static const PlushValue *hand_over(PlushCook *cook, const Input *input)
{
    if (!input)
        return &sealed_empty()->value;
    if (cook->preparing)
        sealed_hold(cook->scratch, input->value);
    return &input->value->value;
}

// The wire's value as seen at that time or, failing that, the first that was needed of it.
static const Input *find_input(const PlushCook *cook, const Wire *wire, Seen seen)
{
    size_t usual = (size_t)(wire - cook->node->wires);
    if (usual < cook->input_count && cook->inputs[usual].wire == wire && cook->inputs[usual].seen == seen)
        return &cook->inputs[usual];
    const Input *first = NULL;
    for (const Input *input = cook->inputs; input < cook->inputs + cook->input_count; input++) {
        if (input->wire == wire && input->seen == seen)
            return input;
        if (input->wire == wire && !first)
            first = input;
    }
    return first;
}

static const PlushValue *wire_value(PlushCook *cook, const char *port, size_t wire, Seen seen)
{
    size_t count;
    const Wire *wires = read_port(cook, port, &count);
    return hand_over(cook, wire < count ? find_input(cook, &wires[wire], seen) : NULL);
}

const PlushValue *plush_input(PlushCook *cook, const char *port) { return wire_value(cook, port, 0, SEEN_NOW); }

const PlushValue *plush_input_before(PlushCook *cook, const char *port)
{
    return wire_value(cook, port, 0, SEEN_BEFORE);
}

const PlushValue *plush_wire(PlushCook *cook, const char *port, size_t wire)
{
    return wire_value(cook, port, wire, SEEN_NOW);
}

const PlushValue *plush_wire_before(PlushCook *cook, const char *port, size_t wire)
{
    return wire_value(cook, port, wire, SEEN_BEFORE);
}

size_t plush_wire_count(PlushCook *cook, const char *port)
{
    size_t count;
    read_port(cook, port, &count);
    return count;
}

const char *plush_wire_label(PlushCook *cook, const char *port, size_t wire)
{
    size_t count;
    const Wire *wires = read_port(cook, port, &count);
    return wire < count && wires[wire].label ? string_copy(cook->scratch, wires[wire].label) : NULL;
}

static InputList *list_needed(const PlushCook *cook)
{
    InputList *ports = PLUSH_NEW(cook->scratch, InputList, PLUSH_MAX_INPUTS);
    for (const Input *input = cook->inputs; input < cook->inputs + cook->input_count; input++)
        if (input->wire->port != PORT_CAPTURE && input->seen != SEEN_BEFORE)
            LIST_PUSH(cook->scratch, &ports[input->wire->port], input);
    return ports;
}

const PlushValue *plush_needed(PlushCook *cook, const char *port, size_t index)
{
    size_t count;
    const Wire *wires = read_port(cook, port, &count);
    if (!cook->needed)
        cook->needed = list_needed(cook);
    return count && index < cook->needed[wires->port].count ? hand_over(cook, cook->needed[wires->port].items[index])
                                                            : NULL;
}

PlushValue *plush_output(PlushCook *cook, const char *port)
{
    return &cook->outputs[port_index(cook->node->type->outputs, PLUSH_MAX_OUTPUTS, port)];
}

const PlushValue *plush_previous(PlushCook *cook, const char *output)
{
    int port = port_index(cook->node->type->outputs, PLUSH_MAX_OUTPUTS, output);
    return &(cook->previous ? cook->previous[port] : sealed_empty())->value;
}

// Time.

double plush_frame(PlushCook *cook)
{
    cook->notes->reads |= READS_FRAME;
    return cook->moment.frame;
}

double plush_fps(PlushCook *cook)
{
    cook->notes->reads |= READS_FPS;
    return cook->setting.range.fps;
}

PlushRange plush_range(PlushCook *cook)
{
    cook->notes->reads |= READS_RANGE;
    return cook->setting.range;
}

double plush_time(PlushCook *cook) { return (plush_frame(cook) - 1) / plush_fps(cook); }

// Parameters.

bool params_at(PlushArena *arena, const GraphNode *node, Moment moment, Resolved *resolved, Fault *fault)
{
    *resolved = node->fixed;
    return !node->varies || node_resolve(arena, node, moment, resolved, fault);
}

const PlushParams *plush_params_for(PlushCook *cook, const char *part_name)
{
    PlushArena *arena = cook->scratch;
    Resolved resolved = cook->resolved;
    bool *matched = PLUSH_NEW(arena, bool, resolved.rule_count), any = false;
    Fault fault;
    for (size_t i = 0; i < resolved.rule_count; i++) {
        if (!pattern_select(arena, resolved.rules[i].pattern, &part_name, 1, true, "part", &matched[i], &fault.error))
            guard_raise("%s", fault.error.message);
        any |= matched[i];
    }
    if (any && !node_resolve_part(arena, cook->node, cook->moment, matched, cook->preparing, &resolved, &fault)) {
        cook_fault(cook)->place = fault.place;
        guard_raise("%s", fault.error.message);
    }
    return resolved.params;
}

static bool is_paint(const PlushAttribute *attribute)
{
    return attribute && attribute->type <= PLUSH_TYPE_DOUBLE && attribute->domain == PLUSH_ON_POINT;
}

static void fail_for_paint(PlushCook *cook, const PlushPart *part, const char *name)
{
    const PlushAttribute *unfit = plush_part_find(part, name);
    if (unfit) {
        plush_fail(cook, "%s of %s cannot be a painted map, which has one number on each point: %s", name, part->name,
                   unfit->type > PLUSH_TYPE_DOUBLE ? "take one channel of it" : "attribute_promote can move it there");
        return;
    }
    Text others = {cook->scratch};
    for (size_t i = 0; i < part->attribute_count; i++)
        if (is_paint(&part->attributes[i]) && part->attributes[i].name[0] != '.')
            text_print(&others, "%s%s", others.size ? ", " : "", part->attributes[i].name);
    plush_fail(cook, "%s has no attribute %s with one number on each point; it has %s", part->name, name,
               others.size ? text_string(&others) : "none");
}

const float *plush_painted(PlushCook *cook, const PlushPart *part, PlushPainted painted)
{
    const PlushAttribute *map = painted.attribute ? plush_part_find(part, painted.attribute) : NULL;
    if (painted.attribute && !is_paint(map)) {
        fail_for_paint(cook, part, painted.attribute);
        return NULL;
    }
    float *numbers = PLUSH_NEW_RAW(cook->scratch, float, part->point_count);
    for (size_t i = 0; i < part->point_count; i++)
        numbers[i] = map ? painted.value * plush_attribute_number(map, i) : painted.value;
    return numbers;
}

// Patterns.

static bool *select_parts(PlushCook *cook, const PlushValue *value, const char *pattern, bool allow_empty)
{
    const char **names = PLUSH_NEW_RAW(cook->scratch, const char *, value->part_count);
    bool *selected = PLUSH_NEW(cook->scratch, bool, value->part_count);
    for (size_t i = 0; i < value->part_count; i++)
        names[i] = value->parts[i].name;
    bool done = !value->part_count || pattern_select(cook->scratch, pattern, names, value->part_count, allow_empty,
                                                     "part", selected, plush_error(cook));
    return done ? selected : NULL;
}

static void blame_pattern(PlushCook *cook, const char *pattern)
{
    const PlushParam *params = cook->node->type->params;
    for (size_t i = 0; i < PLUSH_MAX_PARAMS && params[i].name; i++)
        if (params[i].type == PLUSH_PARAM_PATTERN && param_text(cook->resolved.params, &params[i]) == pattern)
            plush_blame_line(cook, params[i].name, 0);
}

const PlushValue *plush_select(PlushCook *cook, const PlushValue *value, const char *pattern, bool allow_empty)
{
    const bool *selected = select_parts(cook, value, pattern, allow_empty);
    if (!selected) {
        blame_pattern(cook, pattern);
        return NULL;
    }
    PlushValue *chosen = PLUSH_NEW(cook->scratch, PlushValue, 1);
    for (size_t i = 0; i < value->part_count; i++)
        if (selected[i])
            plush_value_add(cook->scratch, chosen, &value->parts[i]);
    return chosen;
}

// Files and messages.

PlushStream *plush_stream(PlushCook *cook)
{
    if (!cook->stream)
        guard_raise("the node asked for a stream, but declares no `finish`");
    return cook->stream;
}

PlushFiles *plush_files(PlushCook *cook)
{
    if (!cook->notes->files)
        cook->notes->files = files_create(cook->notes->arena, cook->notes->out);
    return cook->notes->files;
}

bool plush_fail(PlushCook *cook, const char *format, ...)
{
    PlushError error; // An argument may be the message that it replaces.
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    *plush_error(cook) = error;
    return false;
}

void notes_list_files(PlushArena *arena, const Notes *notes, NameList *paths)
{
    for (size_t i = 0; i < notes->tried.count; i++)
        LIST_PUSH(arena, paths, string_copy(arena, notes->tried.items[i]));
    for (size_t i = 0; i <= notes->borrowed_files.count; i++) {
        PlushFiles *files = i < notes->borrowed_files.count ? notes->borrowed_files.items[i] : notes->files;
        FileNotes read = files ? files_read(files) : (FileNotes){0};
        for (size_t f = 0; f < read.count; f++)
            LIST_PUSH(arena, paths, string_copy(arena, read.items[f].path));
    }
}

void notes_warn(Notes *notes, const char *warning)
{
    for (size_t i = 0; i < notes->warnings.count; i++)
        if (string_equal(notes->warnings.items[i], warning))
            return;
    if (notes->warnings.count < MOST_WARNINGS)
        LIST_PUSH(notes->arena, &notes->warnings, string_copy(notes->arena, warning));
}

void plush_warn(PlushCook *cook, const char *format, ...)
{
    Text text = {cook->scratch};
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&text, format, arguments);
    va_end(arguments);
    notes_warn(cook->notes, text_string(&text));
}

void plush_blame_line(PlushCook *cook, const char *param, int line)
{
    cook_fault(cook)->place = node_param_place(cook->node, param, line);
}

// Running.

void blame_node(Blame *blame, const GraphNode *node)
{
    blame->node = node;
    blame->fault.place = node->place;
    blame->fault.error.message[0] = 0;
}

static bool check_kinds(PlushCook *cook, const Input *input)
{
    if (input->wire->port == PORT_CAPTURE)
        return true;
    const PlushPort *port = &cook->node->type->inputs[input->wire->port];
    if (!(input->value->kinds & ~port->kinds))
        return true;
    const PlushPart *part = input->value->value.parts;
    while (part->kind & port->kinds)
        part++;
    cook_fault(cook)->place = input->wire->place;
    return plush_fail(cook, "input `%s` takes %s, but is given %s, which is %s", port->name,
                      plush_kind_name(port->kinds), part->name, plush_kind_name(part->kind));
}

static bool check_rules(PlushCook *cook)
{
    PlushValue parts = {0};
    for (size_t i = 0; i < cook->input_count && cook->resolved.rule_count; i++) {
        const PlushValue *value = cook->inputs[i].wire->port == 0 ? hand_over(cook, &cook->inputs[i]) : NULL;
        for (size_t k = 0; value && k < value->part_count; k++)
            plush_value_add(cook->scratch, &parts, &value->parts[k]);
    }
    for (size_t i = 0; i < cook->resolved.rule_count; i++) {
        const PartRule *rule = &cook->resolved.rules[i];
        if (!select_parts(cook, &parts, rule->pattern, rule->allow_empty)) {
            cook_fault(cook)->place = rule->place;
            return plush_error_prefix(plush_error(cook), "per_part");
        }
    }
    return true;
}

bool cook_run(PlushCook *cook, PlushCookFunction function, const Sealed **results)
{
    blame_node(cook->setting.blame, cook->node);
    plush_poll();
    for (size_t i = 0; i < cook->input_count; i++)
        if (!check_kinds(cook, &cook->inputs[i]))
            return false;
    if (!check_rules(cook) || !function(cook, cook->resolved.params))
        return false;
    blame_node(cook->setting.blame, cook->node);
    for (size_t i = 0; i < output_count(cook->node->type); i++)
        if (!(results[i] = sealed_create(cook->scratch, &cook->outputs[i], plush_error(cook))))
            return plush_error_prefix(plush_error(cook), "its result is unusable");
    return true;
}
