// plush inspect
#include "cli/cli.h"

#include <string.h>
#include <unistd.h>

static void print_extent(const PlushData *record, const char *faces)
{
    printf("%.0f points", plush_data_number(record, "points"));
    if (plush_data_number(record, "faces"))
        printf(", %.0f %s", plush_data_number(record, "faces"), faces);
    const PlushData *bounds = plush_data_find(record, "bounds");
    for (size_t side = 0; bounds && side < bounds->count; side++) {
        const PlushData *place = bounds->items[side].items;
        printf("%s (%.6g, %.6g, %.6g)", side ? " to" : ", from", place[0].number, place[1].number, place[2].number);
    }
    putchar('\n');
}

static void print_joints(const PlushData *part, const PlushData *joints)
{
    printf("%u joints", joints->count);
    if (plush_data_find(part, "rate"))
        printf(", %.0f poses from %.6g to %.6g s, at %.6g frames a second", plush_data_number(part, "poses"),
               plush_data_number(part, "start"), plush_data_number(part, "end"), plush_data_number(part, "rate"));
    putchar('\n');
    for (const PlushData *joint = joints->items; joint < joints->items + joints->count; joint++) {
        int parent = (int)plush_data_number(joint, "parent");
        PlushVec3 at = plush_data_vec3(joint, "at");
        printf("    %-24s %10.4f %10.4f %10.4f%s%s\n", plush_data_text(joint, "name"), at.x, at.y, at.z,
               parent < 0 ? "" : "  under ", parent < 0 ? "" : plush_data_text(&joints->items[parent], "name"));
    }
}

static void print_part(const PlushData *part)
{
    const char *kind = plush_data_text(part, "kind");
    printf("\n%s\n  %s: ", plush_data_text(part, "name"), kind);
    const PlushData *joints = plush_data_find(part, "joints");
    if (joints)
        print_joints(part, joints);
    else
        print_extent(part, strcmp(kind, "mesh") ? kind : "faces");
    const PlushData *attributes = plush_data_find(part, "attributes");
    for (const PlushData *item = attributes->items; item < attributes->items + attributes->count; item++)
        if (!joints || *plush_data_text(item, "name") != '.')
            printf("  %-16s %-8s %-6s %9.0f\n", plush_data_text(item, "name"), plush_data_text(item, "type"),
                   plush_data_text(item, "domain"), plush_data_number(item, "count"));
}

static void print_value(const PlushData *value)
{
    const PlushData *parts = plush_data_find(value, "parts");
    printf("frame %.10g, digest %s\n%u part%s: ", plush_data_number(value, "frame"), plush_data_text(value, "digest"),
           parts->count, parts->count == 1 ? "" : "s");
    print_extent(value, "faces or curves");
    for (size_t i = 0; i < parts->count; i++)
        print_part(&parts->items[i]);
}

// A dollar in the name of a file that exists is only a dollar.
static const PlushGraph *graph_of_file(const Call *call, const char *path, bool is_clip)
{
    PlushArena *arena = call->arena;
    bool exists = !access(path, F_OK);
    PlushData node = cli_record(arena, "type", PLUSH_DATA_OF_TEXT(is_clip ? "read_clip" : "read"));
    plush_data_put(arena, &node, "file", PLUSH_DATA_OF_TEXT(exists ? cli_double_dollars(arena, path) : path));
    if (!is_clip)
        plush_data_put(arena, &node, "allow_empty", PLUSH_DATA_OF_BOOL(true));
    return cli_reading_graph(call, path, cli_record(arena, "file", node), exists);
}

// A file with no geometry, as motion libraries deliver them, shows its clip if it has one.
static const PlushValue *clip_or(const Call *call, PlushEngine *engine, const char *path, const PlushValue *empty)
{
    PlushReport report;
    const PlushValue *clip = plush_evaluate(call->arena, engine, graph_of_file(call, path, true), "file", 1, &report);
    return clip ? clip : empty;
}

PlushStatus command_inspect(const Call *call)
{
    bool of_file = call->argument_count == 1;
    const char *path = call->arguments[0];
    if (of_file && cli_has_extension(path, PLUSH_NAMES(".yaml", ".yml")))
        return cli_fail(PLUSH_WRONG, "name the node to look at: plush inspect %s NODE", path);
    const PlushGraph *graph =
        of_file ? graph_of_file(call, path, cli_has_extension(path, PLUSH_NAMES(".bvh"))) : cli_load(call, path);
    if (plush_graph_status(graph) != PLUSH_OK)
        return cli_report(call, &(PlushReport){plush_graph_status(graph), .messages = plush_graph_messages(graph)});
    Call once = *call;
    once.engine.once = true;
    once.engine.on_message = of_file ? cli_print_cause : NULL;
    PlushEngine *engine = cli_engine(&once);
    if (!engine)
        return PLUSH_FAILED;

    double frame = call->has_frame        ? call->frame
                   : call->run.has_frames ? call->run.first
                                          : plush_graph_range(graph).first;
    PlushReport report;
    const PlushValue *value =
        plush_evaluate(call->arena, engine, graph, of_file ? "file" : call->arguments[1], frame, &report);
    if (of_file && value && !value->part_count)
        value = clip_or(call, engine, path, value);
    cli_end_progress();
    if (!value && of_file)
        cli_fail_reading(&report);
    else if (!value)
        fputs(report.messages, stderr);
    if (!value || cli_is_stdout(call->report))
        return cli_report(call, &report);
    PlushData data = plush_value_describe(call->arena, value);
    plush_data_put(call->arena, &data, "frame", PLUSH_DATA_OF_NUMBER(frame));
    if (call->json)
        puts(plush_data_json(call->arena, &data));
    else
        print_value(&data);
    return cli_report(call, &report);
}
