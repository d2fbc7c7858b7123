// Turns a vertex whose links are all done into feeds or into a GraphNode, checking the kinds on its wires.
#include "engine/language/links.h"

#include "base/digest.h"
#include "base/path.h"
#include "engine/language/evaluate.h"
#include "lua/expression.h"

enum { MAX_WIRES = 4 * MAX_NODES };

// Appends the link's feeds to the emitter's.
static void add_feeds(Emitter *emitter, const Link *link)
{
    Loader *loader = emitter->loader;
    const Vertex *from = link->from && link->from->state == VERTEX_DONE ? link->from : NULL;
    bool is_alias = from && from->kind >= VERTEX_INPUT;
    size_t count = is_alias ? from->feed_count : 1;
    if ((emitter->wire_count += count) > MAX_WIRES && !loader->stopped) {
        report(loader->messages, NULL, link->place, "the graph expands to more than %d wires", MAX_WIRES);
        loader->stopped = true;
    }
    for (size_t i = 0; i < count && !loader->stopped; i++) {
        Feed feed = is_alias ? from->feeds[i] : (Feed){from, link->output, PLUSH_ANY};
        if (from && from->kind == VERTEX_NODE)
            feed.kinds = from->kinds[link->output];
        feed.kinds = feed.from ? feed.kinds : 0;
        feed.label = link->label ? link->label : feed.label;
        LIST_PUSH(loader->arena, &emitter->feeds, feed);
    }
}

// Checks the feeds from `first` on against a port, and narrows them to what it lets through.
static void check_feeds(Emitter *emitter, const Entry *entry, const PlushPort *port, size_t first, Place place)
{
    Loader *loader = emitter->loader;
    if (!port->many && emitter->feeds.count > first + 1)
        report(loader->messages, entry, place, "the input '%s' takes one node, and this is a list of %zu; use a merge",
               port->name, emitter->feeds.count - first);
    for (size_t i = first; i < emitter->feeds.count && port->kinds; i++) {
        Feed *feed = &emitter->feeds.items[i];
        if (feed->kinds && !(feed->kinds & port->kinds))
            report(loader->messages, entry, place, "the input '%s' takes %s, but %s gives %s", port->name,
                   kinds_name(loader->arena, port->kinds), feed->from->entry->path,
                   kinds_name(loader->arena, feed->kinds));
        feed->kinds &= port->kinds;
    }
}

static void finish_alias(Emitter *emitter, Vertex *vertex, const Link *links, size_t count)
{
    PlushArena *arena = emitter->loader->arena;
    const PlushPort *port =
        vertex->kind == VERTEX_INPUT ? &vertex->entry->interface->inputs.items[vertex->index] : NULL;
    for (size_t i = 0; i < count; i++) {
        size_t first = emitter->feeds.count;
        add_feeds(emitter, &links[i]);
        // A node checks its own inputs. Once it is bypassed or replaced, its kinds no longer matter.
        if (port && !vertex->entry->interface->type)
            check_feeds(emitter, vertex->entry, port, first, links[i].place);
    }
    if (!emitter->feeds.count && !(port && port->many))
        LIST_PUSH(arena, &emitter->feeds, (Feed){0});
    vertex->feed_count = port ? emitter->feeds.count : 1;
    if (!port)
        emitter->feeds.items[0].label = NULL;
    vertex->feeds = PLUSH_COPY(arena, Feed, emitter->feeds.items, vertex->feed_count);
}

// The feed as a region sees it. What lies outside a body reaches it as a capture of every owner in between.
static Wire wire_from(Loader *loader, Region *region, const Feed *feed, Place place)
{
    const Vertex *from = feed->from;
    if (!from)
        return (Wire){WIRE_FROM_NOTHING, .place = place};
    if (from->kind == VERTEX_BODY_INPUT && from->region == region)
        return (Wire){WIRE_FROM_BODY_INPUT, from->index, .place = place};
    if (from->kind == VERTEX_NODE && from->entry->scope->region == region)
        return (Wire){from->index, feed->output, .place = place};
    if (!region->outer) {
        report(loader->messages, NULL, place, "%s is inside a body, and cannot be read from outside it",
               from->entry->path);
        return (Wire){WIRE_FROM_NOTHING, .place = place};
    }
    Wire outer = wire_from(loader, region->outer, feed, place);
    Extras *owner = region->scope->owner->extras;
    int32_t *capture =
        index_map_slot(loader->arena, &region->captured, (uint64_t)(uint32_t)outer.node << 32 | (uint32_t)outer.output);
    if (*capture < 0) {
        *capture = (int32_t)owner->captures.count;
        outer.port = PORT_CAPTURE;
        LIST_PUSH(loader->arena, &owner->captures, outer);
    }
    return (Wire){WIRE_FROM_CAPTURE, *capture, .place = place};
}

typedef struct {
    Emitter *emitter;
    const Entry *entry;
    const Link *links;
    size_t link_count;
    PlushKind kinds[PLUSH_MAX_INPUTS]; // That arrive at each port.
} Wiring;

// Wires `port` to what is linked to `source`. False if nothing is.
static bool add_wires(Wiring *wiring, int port, int source)
{
    Emitter *emitter = wiring->emitter;
    const PlushPort *declared = &wiring->entry->interface->inputs.items[port];
    size_t before = emitter->wires.count;
    for (const Link *link = wiring->links; link < wiring->links + wiring->link_count; link++) {
        if (link->port != source)
            continue;
        emitter->feeds.count = 0;
        add_feeds(emitter, link);
        if (port == source)
            check_feeds(emitter, wiring->entry, declared, 0, link->place);
        for (size_t i = 0; i < emitter->feeds.count; i++) {
            const Feed *feed = &emitter->feeds.items[i];
            // In a list, an empty value keeps its place: a switch counts them.
            if (!feed->from && !declared->many && (declared->optional || declared->like))
                continue;
            Wire wire = wire_from(emitter->loader, wiring->entry->scope->region, feed, link->place);
            wire.port = port;
            wire.label = feed->label;
            wire.implied = port != source;
            wiring->kinds[port] |= feed->kinds;
            LIST_PUSH(emitter->loader->arena, &emitter->wires, wire);
        }
    }
    return emitter->wires.count > before;
}

static void wire_port(Wiring *wiring, int port)
{
    const Entry *entry = wiring->entry;
    const Interface *interface = entry->interface;
    const PlushPort *declared = &interface->inputs.items[port];
    int source = port;
    for (int hops = 0; source >= 0 && hops < PLUSH_MAX_INPUTS; hops++) {
        if (add_wires(wiring, port, source))
            return;
        const char *like = interface->inputs.items[source].like;
        source = like ? interface_input(interface, like) : -1;
    }
    const Writing *writing = entry_writing(entry, input_key((size_t)port));
    if (!declared->optional && !declared->like && (!writing || !declared->many))
        report_unwired(wiring->emitter->loader, entry, declared);
}

void report_unwired(Loader *loader, const Entry *entry, const PlushPort *port)
{
    report(loader->messages, entry, tree_key_place(entry->tree), "%s needs the input '%s'",
           interface_title(loader->arena, entry->interface), port->name);
    if (port->doc && *port->doc)
        report_note(loader->messages, "%s: %s", port->name, port->doc);
}

static void sign_wire(Hasher *hasher, const Wire *wire)
{
    int numbers[] = {wire->node, wire->output, wire->port, wire->implied, wire->label != NULL};
    HASHER_ADD(hasher, numbers);
    hasher_add_string(hasher, wire->label ? wire->label : "");
}

static void close_body(Emitter *emitter, Region *region, const Link *link)
{
    emitter->feeds.count = 0;
    add_feeds(emitter, link);
    Feed nothing = {0};
    Wire output =
        wire_from(emitter->loader, region, emitter->feeds.count ? emitter->feeds.items : &nothing, link->place);
    region->body = PLUSH_COPY(emitter->loader->arena, PlushBody,
                              (&(PlushBody){region->nodes.items, region->nodes.count, output}), 1);
    Hasher hasher;
    hasher_start(&hasher);
    HASHER_ADD(&hasher, region->digest);
    sign_wire(&hasher, &output);
    region->digest = hasher_digest(&hasher);
}

static void sign_body_node(Loader *loader, Region *region, const GraphNode *node, PlushDigest signature)
{
    const Entry *entry = node->settings->entry;
    if (node->type->finish || node->type->step)
        report(loader->messages, entry, node->place, "%s %s, so it cannot be inside a body", node->type_name,
               node->type->finish ? "writes files" : "is a solver that keeps its own state");
    else if (region->body && node->type->checks)
        report_warning(loader->messages, entry, node->place,
                       "this never runs: the body's output does not depend on it");
    if (region->body)
        return;
    Hasher hasher;
    hasher_start(&hasher);
    HASHER_ADD(&hasher, region->digest);
    HASHER_ADD(&hasher, signature);
    if (interface_key(entry->interface, "start") == KEY_START)
        HASHER_ADD(&hasher, node->start);
    for (size_t i = 0; i < node->wire_count; i++)
        sign_wire(&hasher, &node->wires[i]);
    region->digest = hasher_digest(&hasher);
}

static void claim_paths(Emitter *emitter, const GraphNode *node)
{
    Loader *loader = emitter->loader;
    const Entry *entry = node->settings->entry;
    for (size_t i = 0; i < entry->interface->params.count; i++) {
        const PlushParam *param = &entry->interface->params.items[i];
        const char *path = param->type == PLUSH_PARAM_OUT_PATH
                               ? *(const char *const *)((const char *)node->fixed.params + param->offset)
                               : "";
        if (!*path)
            continue;
        const Entry **writer =
            (const Entry **)map_slot_name(loader->arena, &emitter->written, path_join(loader->arena, "/--out", path));
        if (*writer)
            report(loader->messages, entry, node_param_place(node, param->name, 0),
                   "%s (%s) writes %s too; two writers cannot share a path", (*writer)->path,
                   place_brief(loader->arena, tree_key_place((*writer)->tree)), path);
        else
            *writer = entry;
    }
}

static void check_code(Emitter *emitter, const GraphNode *node)
{
    Loader *loader = emitter->loader;
    const Entry *entry = node->settings->entry;
    for (size_t i = 0; i < node->settings->count; i++) {
        const Setting *setting = &node->settings->items[i];
        if (setting->varies || setting->value.type != PLUSH_DATA_TEXT ||
            (size_t)setting->param == entry->interface->params.count)
            continue;
        const PlushParam *param = &entry->interface->params.items[setting->param];
        if (param->type != PLUSH_PARAM_CODE || map_get_name(&emitter->sound_code, setting->value.text))
            continue;
        int line;
        PlushError error;
        if (code_check(setting->value.text, &line, &error))
            *map_slot_name(loader->arena, &emitter->sound_code, setting->value.text) = emitter;
        else
            report(loader->messages, entry, node_param_place(node, param->name, line), "%s", error.message);
    }
}

static bool entry_is_cached(Loader *loader, const Entry *node)
{
    static const PlushParam flag = {.type = PLUSH_PARAM_BOOL};
    for (const Entry *entry = node; entry; entry = entry->scope->owner) {
        const Writing *writing = entry_writing(entry, KEY_CACHE);
        PlushData value;
        if (writing && evaluate_constant(loader, entry, "cache", writing, &flag, &value))
            return value.flag;
    }
    return node->interface->type->cached;
}

static void set_output_kinds(Vertex *vertex, const Wiring *wiring)
{
    const Interface *interface = vertex->entry->interface;
    for (size_t i = 0; i < interface->outputs.count; i++) {
        const PlushPort *port = &interface->outputs.items[i];
        int like = port->like ? interface_input(interface, port->like) : -1;
        vertex->kinds[i] = (uint16_t)(like >= 0 && wiring->kinds[like] ? wiring->kinds[like] : port->kinds);
    }
}

static void finish_node(Emitter *emitter, Vertex *vertex, const Link *links, size_t count)
{
    Loader *loader = emitter->loader;
    const Entry *entry = vertex->entry;
    const Interface *interface = entry->interface;
    Wiring wiring = {emitter, entry, links, count};
    emitter->wires.count = 0;
    for (size_t port = 0; port < interface->inputs.count; port++)
        wire_port(&wiring, (int)port);
    set_output_kinds(vertex, &wiring);
    const Scope *body = entry->extras ? entry->extras->inner : NULL;
    for (size_t i = 0; i < count && body; i++)
        if (links[i].port == LINK_TO_BODY) {
            close_body(emitter, body->region, &links[i]);
            body = body->next_body;
        }
    for (size_t i = 0; entry->extras && i < entry->extras->captures.count; i++)
        LIST_PUSH(loader->arena, &emitter->wires, entry->extras->captures.items[i]);

    GraphNode node = {entry->path,
                      interface->name,
                      interface->type,
                      vertex->slot ? links[0].place : tree_key_place(entry->tree),
                      .wires = PLUSH_COPY(loader->arena, Wire, emitter->wires.items, emitter->wires.count),
                      .wire_count = emitter->wires.count,
                      .cached = !vertex->slot && entry_is_cached(loader, entry),
                      .start = entry_start(loader, entry),
                      .farm = vertex->slot ? NULL : entry_resources(loader, entry)};
    PlushDigest signature;
    settings_build(loader, entry, &node, &signature);
    check_code(emitter, &node);
    Region *region = entry->scope->region;
    if (region->outer)
        sign_body_node(loader, region, &node, signature);
    else if (node.type->finish)
        claim_paths(emitter, &node);
    vertex->index = (int)region->nodes.count;
    LIST_PUSH(loader->arena, &region->nodes, node);
}

void vertex_finish(Emitter *emitter, Vertex *vertex, const Link *links, size_t count)
{
    emitter->feeds.count = 0;
    if (vertex->kind == VERTEX_NODE)
        finish_node(emitter, vertex, links, count);
    else
        finish_alias(emitter, vertex, links, count);
}
