// plush graph GRAPH: the flattened graph as DOT, YAML or JSON.
#include "cli/cli.h"

#include <stdio.h>
#include <string.h>

// A JSON string is also a string in YAML.
static const char *quoted(PlushArena *arena, const char *text)
{
    return plush_data_json(arena, &PLUSH_DATA_OF_TEXT(text));
}

static const char *wire_name(PlushArena *arena, const PlushData *wire)
{
    const char *node = plush_data_text(wire, "node"), *output = plush_data_text(wire, "output");
    if (!*node)
        return "null";
    return quoted(arena, strcmp(output, "out") ? plush_format(arena, "%s.%s", node, output) : node);
}

static bool same_port(const PlushData *a, const PlushData *b)
{
    return !strcmp(plush_data_text(a, "port"), plush_data_text(b, "port"));
}

static void print_yaml_inputs(PlushArena *arena, const PlushData *wires, int indent)
{
    for (size_t first = 0, end; first < wires->count; first = end) {
        for (end = first + 1; end < wires->count && same_port(&wires->items[first], &wires->items[end]);)
            end++;
        bool labelled = plush_data_find(&wires->items[first], "label"), several = end > first + 1;
        printf("%*s%s: %s", indent, "", plush_data_text(&wires->items[first], "port"),
               labelled  ? "{"
               : several ? "["
                         : "");
        for (size_t i = first; i < end; i++) {
            printf("%s", i > first ? ", " : "");
            if (labelled)
                printf("%s: ", quoted(arena, plush_data_text(&wires->items[i], "label")));
            printf("%s", wire_name(arena, &wires->items[i]));
        }
        puts(labelled ? "}" : several ? "]" : "");
    }
}

static void print_yaml_nodes(PlushArena *arena, const PlushData *nodes, int indent)
{
    printf("%*snodes:%s\n", indent, "", nodes->count ? "" : " {}");
    for (size_t i = 0; i < nodes->count; i++) {
        const PlushData *node = &nodes->items[i], *params = plush_data_find(node, "params"),
                        *bodies = plush_data_find(node, "bodies");
        printf("%*s%s:\n", indent + 2, "", quoted(arena, plush_data_text(node, "path")));
        printf("%*stype: %s\n", indent + 4, "", plush_data_text(node, "type"));
        print_yaml_inputs(arena, plush_data_find(node, "inputs"), indent + 4);
        for (size_t j = 0; j < params->count; j++)
            printf("%*s%s: %s\n", indent + 4, "", params->items[j].key, plush_data_json(arena, &params->items[j]));
        for (size_t j = 0; j < bodies->count; j++) {
            printf("%*s%s:\n", indent + 4, "", bodies->items[j].key);
            print_yaml_nodes(arena, plush_data_find(&bodies->items[j], "nodes"), indent + 6);
            printf("%*soutput: %s\n", indent + 6, "", wire_name(arena, plush_data_find(&bodies->items[j], "output")));
        }
    }
}

static void print_yaml(PlushArena *arena, const PlushData *graph)
{
    puts("plush: 1");
    for (size_t i = 0; i < graph->count; i++)
        if (strcmp(graph->items[i].key, "nodes") != 0)
            printf("%s: %s\n", graph->items[i].key, plush_data_json(arena, &graph->items[i]));
    print_yaml_nodes(arena, plush_data_find(graph, "nodes"), 0);
}

// A body's inputs are drawn as coming from its owner.
static void print_dot_wire(PlushArena *arena, const PlushData *wire, const char *to, const char *owner)
{
    const char *from = plush_data_text(wire, "node"), *port = plush_data_text(wire, "port"),
               *output = plush_data_text(wire, "output");
    if (!*from)
        return;
    printf("  %s -> %s", quoted(arena, owner && !strcmp(from, "input") ? owner : from), quoted(arena, to));
    if (strcmp(output, "out") != 0)
        printf(" [taillabel=%s]", quoted(arena, output));
    if (strcmp(port, "in") != 0)
        printf(" [label=%s]", quoted(arena, port));
    puts(";");
}

static void print_dot_nodes(PlushArena *arena, const PlushData *nodes, const char *owner)
{
    for (size_t i = 0; i < nodes->count; i++) {
        const PlushData *node = &nodes->items[i], *wires = plush_data_find(node, "inputs"),
                        *bodies = plush_data_find(node, "bodies");
        const char *path = plush_data_text(node, "path");
        printf("  %s [label=%s%s];\n", quoted(arena, path),
               quoted(arena, plush_format(arena, "%s\n%s", path, plush_data_text(node, "type"))),
               owner ? ", style=\"rounded,dashed\"" : "");
        for (size_t j = 0; j < wires->count; j++)
            print_dot_wire(arena, &wires->items[j], path, owner);
        for (size_t j = 0; j < bodies->count; j++) {
            print_dot_nodes(arena, plush_data_find(&bodies->items[j], "nodes"), path);
            print_dot_wire(arena, plush_data_find(&bodies->items[j], "output"), path, path);
        }
    }
}

PlushStatus command_graph(const Call *call)
{
    if (call->argument_count != 1)
        return cli_fail(PLUSH_WRONG, "graph takes one graph file");
    const PlushGraph *graph = cli_load(call, call->arguments[0]);
    if (plush_graph_status(graph) != PLUSH_OK)
        return plush_graph_status(graph);
    PlushData flat = plush_graph_describe(call->arena, graph);
    if (call->json) {
        puts(plush_data_json(call->arena, &flat));
    } else if (call->yaml) {
        print_yaml(call->arena, &flat);
    } else {
        puts(
            "digraph plush {\n  node [shape=box, style=rounded, fontname=sans];\n  edge [fontname=sans, fontsize=10];");
        print_dot_nodes(call->arena, plush_data_find(&flat, "nodes"), NULL);
        puts("}");
    }
    return PLUSH_OK;
}
