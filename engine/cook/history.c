#include "engine/cook/history.h"

#include "base/digest.h"

static const char FORMAT[] = "history 1";

typedef struct {
    PlushDigest fingerprint; // Equal if the rest would be, and far cheaper to find.
    PlushDigest checksum;
} Head;

static const char *history_path(PlushArena *arena, const PlushEngine *engine, const PlushGraph *graph)
{
    const char *name = plush_format(arena, "%s %s", FORMAT, graph->path);
    return plush_format(arena, "%s/runs/%s", cache_folder(engine->cache),
                        digest_name(digest_bytes(name, strlen(name))).text);
}

Facts graph_facts(PlushArena *arena, const PlushGraph *graph)
{
    Facts facts = {0};
    LIST_PUSH(arena, &facts,
              (Fact){"frames", plush_format(arena, "%.10g-%.10g", graph->range.first, graph->range.last)});
    LIST_PUSH(arena, &facts, (Fact){"fps", plush_format(arena, "%.10g", graph->range.fps)});
    LIST_PUSH(arena, &facts, (Fact){"preroll", plush_format(arena, "%.10g", graph->preroll)});
    LIST_PUSH(arena, &facts, (Fact){"the build of plush", plush_format(arena, "%.12s", graph->catalog->build)});
    for (size_t i = 0; i < graph->plugins.count; i++) {
        const GraphPlugin *plugin = &graph->plugins.items[i];
        LIST_PUSH(arena, &facts,
                  (Fact){plush_format(arena, "the plug-in %s", plugin->name),
                         plush_format(arena, "%.12s", digest_name(plugin->digest).text)});
    }
    return facts;
}

static void add_wire(Text *text, const PlushGraph *graph, const Wire *wire)
{
    const GraphNode *from = wire->node >= 0 ? &graph->nodes[wire->node] : NULL;
    if (text->size)
        text_print(text, ", ");
    if (wire->label)
        text_print(text, "%s: ", wire->label);
    text_print(text, "%s", from ? from->path : "nothing");
    if (from && wire->output)
        text_print(text, ".%s", from->type->outputs[wire->output].name);
}

PastNode node_facts(PlushArena *arena, const PlushGraph *graph, const GraphNode *node)
{
    PastNode past = {node->path};
    LIST_PUSH(arena, &past.settings, (Fact){"type", node->type_name});
    if (node->type->step)
        LIST_PUSH(arena, &past.settings, (Fact){"start", plush_format(arena, "%.10g", node->start)});
    PlushData settings = node_settings(arena, node), overrides = node_overrides(arena, node);
    for (size_t i = 0; i < settings.count; i++)
        LIST_PUSH(arena, &past.settings, (Fact){settings.items[i].key, plush_data_json(arena, &settings.items[i])});
    for (int port = 0; port < PLUSH_MAX_INPUTS && node->type->inputs[port].name; port++) {
        size_t count;
        const Wire *wires = port_wires(node, port, &count);
        Text text = {arena};
        for (size_t i = 0; i < count; i++)
            add_wire(&text, graph, &wires[i]);
        if (count && !wires->implied)
            LIST_PUSH(arena, &past.settings, (Fact){node->type->inputs[port].name, text_string(&text)});
    }
    for (size_t i = 0; i < overrides.count; i++)
        LIST_PUSH(arena, &past.overrides, (Fact){overrides.items[i].text, ""});
    return past;
}

PlushDigest task_result(const Task *task)
{
    return digest_bytes(task->record->digests, task->record->digest_count * sizeof(PlushDigest));
}

// Saving.

static void fingerprint_node(Hasher *hasher, PlushArena *scratch, const RunNode *run_node)
{
    const GraphNode *node = run_node->node;
    PlushData overrides = node_overrides(scratch, node);
    hasher_add_string(hasher, node->path);
    HASHER_ADD(hasher, node->start);
    if (overrides.count)
        hasher_add_data(hasher, &overrides);
    if (node->varies) {
        PlushData settings = node_settings(scratch, node);
        hasher_add_data(hasher, &settings);
    } else {
        HASHER_ADD(hasher, node->fixed.digest);
    }
    for (size_t i = 0; i < node->wire_count; i++) {
        const int ends[] = {node->wires[i].node, node->wires[i].output, node->wires[i].port};
        HASHER_ADD(hasher, ends);
        if (node->wires[i].label)
            hasher_add_string(hasher, node->wires[i].label);
    }
    FileUses files = run_node_files(scratch, run_node);
    for (size_t i = 0; i < files.count; i++)
        HASHER_ADD(hasher, files.items[i].digest);
}

static PlushDigest fingerprint(const Run *run)
{
    const PlushGraph *graph = run->options.graph;
    const double frames[] = {run->first, (double)run->frame_count, graph->preroll};
    Hasher hasher;
    hasher_start(&hasher);
    hasher_add_string(&hasher, graph->catalog->build);
    for (size_t i = 0; i < graph->plugins.count; i++)
        HASHER_ADD(&hasher, graph->plugins.items[i].digest);
    HASHER_ADD(&hasher, graph->range);
    HASHER_ADD(&hasher, frames);
    for (size_t i = 0; i < graph->node_count; i++) {
        fingerprint_node(&hasher, run->session->scratch, &run->nodes[i]);
        plush_arena_clear(run->session->scratch);
    }
    return hasher_digest(&hasher);
}

static void pack_facts(Text *bytes, Facts facts)
{
    pack_count(bytes, facts.count);
    for (size_t i = 0; i < facts.count; i++) {
        pack_string(bytes, facts.items[i].name);
        pack_string(bytes, facts.items[i].text);
    }
}

static void pack_node(Text *bytes, PlushArena *scratch, const RunNode *node)
{
    PastNode past = node_facts(scratch, node->run->options.graph, node->node);
    past.files = run_node_files(scratch, node);
    for (const Task *task = node->tasks; task && past.files.count && !node->node->wire_count; task = task->sibling)
        if (task->record && (node->varies || task == node->fixed))
            LIST_PUSH(scratch, &past.results, (FrameResult){node->varies ? task->frame : NAN, task_result(task)});

    pack_string(bytes, past.path);
    pack_facts(bytes, past.settings);
    pack_facts(bytes, past.overrides);
    pack_count(bytes, past.files.count);
    for (size_t i = 0; i < past.files.count; i++)
        file_use_pack(bytes, &past.files.items[i]);
    pack_count(bytes, past.results.count);
    text_add(bytes, past.results.items, past.results.count * sizeof *past.results.items);
}

void history_save(const Run *run)
{
    PlushArena *arena = run->session->arena, *scratch = run->session->scratch;
    const PlushGraph *graph = run->options.graph;
    const char *path = history_path(arena, run->session->engine, graph);
    Head head = {fingerprint(run)}, old;
    PlushError ignored;
    const PlushFile *file = plush_files_open(files_create(arena, NULL), path, &ignored);
    if (file && plush_file_read(file, 0, &old, sizeof old, &ignored) && digest_equal(old.fingerprint, head.fingerprint))
        return;

    Text bytes = {arena};
    PACK(&bytes, head);
    pack_facts(&bytes, graph_facts(scratch, graph));
    pack_count(&bytes, graph->node_count);
    for (size_t i = 0; i < graph->node_count; i++) {
        pack_node(&bytes, scratch, &run->nodes[i]);
        plush_arena_clear(scratch);
    }
    head.checksum = digest_bytes(bytes.bytes + sizeof head, bytes.size - sizeof head);
    memcpy(bytes.bytes, &head, sizeof head);
    plush_save(arena, path, bytes.bytes, bytes.size, &ignored);
}

// Loading.

static Facts unpack_facts(PlushArena *arena, Unpacker *from)
{
    Facts facts = {0};
    for (size_t left = unpack_count(from); left; left--) {
        const char *name = unpack_string(from);
        LIST_PUSH(arena, &facts, (Fact){name, unpack_string(from)});
    }
    return facts;
}

static PastNode unpack_node(PlushArena *arena, Unpacker *from)
{
    PastNode past = {unpack_string(from)};
    past.settings = unpack_facts(arena, from);
    past.overrides = unpack_facts(arena, from);
    for (size_t left = unpack_count(from); left; left--)
        LIST_PUSH(arena, &past.files, file_use_unpack(from));
    past.results.count = unpack_count(from);
    past.results.items = PLUSH_NEW_RAW(arena, FrameResult, past.results.count);
    unpack_into(from, past.results.items, past.results.count * sizeof *past.results.items);
    return past;
}

bool history_load(PlushArena *arena, const PlushEngine *engine, const PlushGraph *graph, History *history)
{
    PlushError ignored;
    const PlushFile *file = plush_files_open(files_create(arena, NULL), history_path(arena, engine, graph), &ignored);
    const char *bytes = file ? plush_file_read_all(arena, file, &ignored) : NULL;
    if (!bytes)
        return false;
    Unpacker from = {bytes, plush_file_size(file)};
    Head head;
    UNPACK(&from, head);
    if (!digest_equal(head.checksum, digest_bytes(from.at, from.left)))
        return false;
    *history = (History){unpack_facts(arena, &from)};
    for (size_t left = unpack_count(&from); left; left--)
        LIST_PUSH(arena, &history->nodes, unpack_node(arena, &from));
    return !from.failed;
}
