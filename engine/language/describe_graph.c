// A flat graph and its overrides, as plain data.
#include "plush/describe.h"

#include "base/entry.h"
#include "engine/language/evaluate.h"

// The nodes of the graph or of one body.
typedef struct Level {
    const GraphNode *nodes;
    const GraphNode *owner;
    const PlushParam *body;
    const struct Level *outer;
} Level;

static const Wire *find_capture(const GraphNode *owner, int index)
{
    const Wire *wire = owner->wires;
    while (wire->port != PORT_CAPTURE)
        wire++;
    return wire + index;
}

static PlushData describe_wire(PlushArena *arena, const Level *level, const Wire *wire, const char *port)
{
    const char *label = wire->label, *node = "", *output = "";
    for (; wire->node == WIRE_FROM_CAPTURE; level = level->outer)
        wire = find_capture(level->owner, wire->output);
    if (wire->node == WIRE_FROM_BODY_INPUT) {
        node = "input";
        output = level->body->choices[wire->output];
    } else if (wire->node >= 0) {
        node = level->nodes[wire->node].path;
        output = level->nodes[wire->node].type->outputs[wire->output].name;
    }
    PlushData record = PLUSH_DATA_EMPTY_RECORD;
    plush_data_put(arena, &record, "port", PLUSH_DATA_OF_TEXT(port));
    plush_data_put(arena, &record, "node", PLUSH_DATA_OF_TEXT(node));
    plush_data_put(arena, &record, "output", PLUSH_DATA_OF_TEXT(output));
    if (label)
        plush_data_put(arena, &record, "label", PLUSH_DATA_OF_TEXT(label));
    return record;
}

static PlushData describe_nodes(PlushArena *arena, const Level *level, size_t count);

static PlushData describe_body(PlushArena *arena, const Level *level, const GraphNode *node, const PlushParam *param)
{
    const PlushBody *body = node_body(node, param);
    Level inner = {body->nodes, node, param, level};
    PlushData record = PLUSH_DATA_EMPTY_RECORD;
    plush_data_put(arena, &record, "nodes", describe_nodes(arena, &inner, body->node_count));
    plush_data_put(arena, &record, "output", describe_wire(arena, &inner, &body->output, "output"));
    return record;
}

static void put_place(PlushArena *arena, PlushData *record, Place place)
{
    plush_data_put(arena, record, "file", PLUSH_DATA_OF_TEXT(place.source->name));
    plush_data_put(arena, record, "line", PLUSH_DATA_OF_NUMBER(place.line));
}

static PlushData describe_node(PlushArena *arena, const Level *level, const GraphNode *node)
{
    const Interface *interface = node->settings->entry->interface;
    PlushData inputs = PLUSH_DATA_EMPTY_LIST, params = PLUSH_DATA_EMPTY_RECORD, bodies = PLUSH_DATA_EMPTY_RECORD;
    for (size_t i = 0; i < node->wire_count && node->wires[i].port != PORT_CAPTURE; i++)
        if (!node->wires[i].implied)
            plush_data_push(arena, &inputs,
                            describe_wire(arena, level, &node->wires[i], node->type->inputs[node->wires[i].port].name));
    PlushData settings = node_settings(arena, node);
    for (size_t i = 0; i < settings.count; i++) {
        const PlushParam *param = i < interface->params.count ? &interface->params.items[i] : NULL;
        if (param && node_body(node, param))
            plush_data_put(arena, &bodies, param->name, describe_body(arena, level, node, param));
        else if (!param || !data_equal(&settings.items[i], &interface->defaults[i]))
            plush_data_put(arena, &params, settings.items[i].key, settings.items[i]);
    }
    PlushData record = PLUSH_DATA_EMPTY_RECORD;
    plush_data_put(arena, &record, "path", PLUSH_DATA_OF_TEXT(node->path));
    plush_data_put(arena, &record, "type", PLUSH_DATA_OF_TEXT(node->type_name));
    put_place(arena, &record, node->place);
    plush_data_put(arena, &record, "inputs", inputs);
    plush_data_put(arena, &record, "params", params);
    plush_data_put(arena, &record, "bodies", bodies);
    return record;
}

static PlushData describe_nodes(PlushArena *arena, const Level *level, size_t count)
{
    PlushData list = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; i < count; i++)
        plush_data_push(arena, &list, describe_node(arena, level, &level->nodes[i]));
    return list;
}

PlushData plush_graph_describe(PlushArena *arena, const PlushGraph *graph)
{
    GUARDED(NULL, (PlushData){0});
    PlushData record = PLUSH_DATA_EMPTY_RECORD, frames = PLUSH_DATA_EMPTY_LIST;
    plush_data_push(arena, &frames, PLUSH_DATA_OF_NUMBER(graph->range.first));
    plush_data_push(arena, &frames, PLUSH_DATA_OF_NUMBER(graph->range.last));
    plush_data_put(arena, &record, "frames", frames);
    plush_data_put(arena, &record, "fps", PLUSH_DATA_OF_NUMBER(graph->range.fps));
    plush_data_put(arena, &record, "preroll", PLUSH_DATA_OF_NUMBER(graph->range.preroll));
    plush_data_put(arena, &record, "nodes", describe_nodes(arena, &(Level){graph->nodes}, graph->node_count));
    return record;
}

// Empty if stronger layers have reset all that it does.
static PlushData describe_patch(PlushArena *arena, const Patch *patch)
{
    PlushData actions = PLUSH_DATA_EMPTY_RECORD, set = PLUSH_DATA_EMPTY_RECORD, nodes = PLUSH_DATA_EMPTY_RECORD;
    EACH_ITEM(item, patch->set)
    if (!patch_undoes(patch, string_copy_n(arena, item->key, strcspn(item->key, "."))))
        plush_data_put(arena, &set, item->key, tree_data(arena, item));
    EACH_ITEM(node, patch->nodes)
    plush_data_put(arena, &nodes, node->key, PLUSH_DATA_OF_TEXT(tree_text(node, "type")));
    if (patch->reset)
        plush_data_put(arena, &actions, "reset", tree_data(arena, patch->reset));
    if (set.count)
        plush_data_put(arena, &actions, "set", set);
    if (nodes.count)
        plush_data_put(arena, &actions, "nodes", nodes);
    if (patch->output)
        plush_data_put(arena, &actions, "output", tree_data(arena, patch->output));
    if (patch->bypass && !patch_undoes(patch, "bypass"))
        plush_data_put(arena, &actions, "bypass", tree_data(arena, patch->bypass));
    if (!actions.count)
        return actions;
    PlushData record = PLUSH_DATA_EMPTY_RECORD;
    plush_data_put(arena, &record, "path", PLUSH_DATA_OF_TEXT(patch->target->path));
    put_place(arena, &record, patch->place);
    for (size_t i = 0; i < actions.count; i++)
        plush_data_put(arena, &record, actions.items[i].key, actions.items[i]);
    if (patch->force)
        plush_data_put(arena, &record, "force", PLUSH_DATA_OF_TEXT(patch->force->text));
    return record;
}

PlushData plush_graph_overrides(PlushArena *arena, const PlushGraph *graph)
{
    GUARDED(NULL, (PlushData){0});
    const Loaded *loaded = graph->loaded;
    PlushData list = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; i < loaded->patches.count; i++) {
        const Patch *patch = loaded->patches.items[i];
        PlushData record = patch->target && !locked_between(patch->writer, loaded->root) ? describe_patch(arena, patch)
                                                                                         : (PlushData){0};
        if (record.count)
            plush_data_push(arena, &list, record);
    }
    return list;
}
