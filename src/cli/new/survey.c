// Measuring the prims of a shot, at rest and on a few frames.
#include "cli/new/new.h"

#include <stdlib.h>

enum { POSES = 4, SAMPLES = 256, MOST_UNREAD = 200 };
static const uint64_t SCRAMBLER = 0x9E3779B97F4A7C15;
static const double UNCHANGED = 2e-3; // Of a prim's size.

typedef struct {
    const Call *call;
    const char *path;
    PlushEngine *engine;
    const PlushGraph *graph;
    PlushValue unread;  // Empty parts, named for the prims that are left out.
    PlushData warnings; // Those that have been printed, as keys.
    PlushStatus status;
} Reader;

static PlushData read_node(const Reader *reader)
{
    PlushArena *arena = reader->call->arena;
    const char *prims = "**";
    for (size_t p = 0; p < reader->unread.part_count; p++)
        prims = plush_format(arena, "%s ^%s", prims, reader->unread.parts[p].name);
    PlushData node = cli_record(arena, "type", PLUSH_DATA_OF_TEXT("read"));
    plush_data_put(arena, &node, "file", PLUSH_DATA_OF_TEXT(cli_double_dollars(arena, reader->path)));
    plush_data_put(arena, &node, "prims", PLUSH_DATA_OF_TEXT(cli_double_dollars(arena, prims)));
    plush_data_put(arena, &node, "allow_empty", PLUSH_DATA_OF_BOOL(true));
    return node;
}

static const PlushGraph *reading_graph(const Reader *reader)
{
    PlushArena *arena = reader->call->arena;
    PlushData rest = read_node(reader), shown = read_node(reader);
    plush_data_put(arena, &rest, "time", PLUSH_DATA_OF_TEXT("rest"));
    plush_data_put(arena, &shown, "purposes", PLUSH_DATA_OF_TEXT("default render"));
    plush_data_put(arena, &shown, "visible_only", PLUSH_DATA_OF_BOOL(true));
    PlushData nodes = cli_record(arena, "file", read_node(reader));
    plush_data_put(arena, &nodes, "rest", rest);
    plush_data_put(arena, &nodes, "shown", shown);
    return cli_reading_graph(reader->call, reader->path, nodes, true);
}

// Every node and frame would give the same warnings.
static void print_once(void *context, const char *text)
{
    Reader *reader = context;
    const char *node = strstr(text, " file (frame "), *cause = node ? strstr(node, ": ") : NULL;
    if (!cause || plush_data_find(&reader->warnings, cause))
        return;
    PlushArena *arena = reader->call->arena;
    plush_data_put(arena, &reader->warnings, plush_format(arena, "%s", cause), PLUSH_DATA_OF_BOOL(true));
    cli_print_cause(NULL, text);
}

// A NURBS patch or a volume in the set should not keep the character from being found. The error names it.
static bool leave_out_refused(Reader *reader, const PlushReport *report)
{
    const char *start = strstr(report->messages, ", which is not supported");
    while (start && start > report->messages && strncmp(start, ": /", strlen(": /")) != 0)
        start--;
    if (!start || *start != ':' || reader->unread.part_count == MOST_UNREAD)
        return false;
    PlushArena *arena = reader->call->arena;
    const char *name = plush_format(arena, "%.*s", (int)strcspn(start + 2, " "), start + 2);
    if (plush_value_find(&reader->unread, name))
        return false;
    plush_value_add(arena, &reader->unread, &(PlushPart){name});
    reader->graph = reading_graph(reader);
    return true;
}

// NULL, having printed why, on failure.
static const PlushValue *read_at(Reader *reader, PlushArena *arena, const char *node, double frame)
{
    PlushReport report;
    const PlushValue *value;
    do
        value = plush_evaluate(arena, reader->engine, reader->graph, node, frame, &report);
    while (!value && leave_out_refused(reader, &report));
    cli_end_progress();
    if (!value)
        reader->status = cli_fail_reading(&report);
    return value;
}

static Bounds bounds_of(const PlushPart *part)
{
    Bounds bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (const PlushVec3 *point = part->points; point < part->points + part->point_count; point++) {
        const double at[] = {part->origin.x + point->x, part->origin.y + point->y, part->origin.z + point->z};
        for (int axis = 0; axis < 3; axis++) {
            bounds.low[axis] = fmin(bounds.low[axis], at[axis]);
            bounds.high[axis] = fmax(bounds.high[axis], at[axis]);
        }
    }
    return bounds;
}

static PlushVec3d between(PlushVec3 from, PlushVec3 to)
{
    return (PlushVec3d){(double)to.x - from.x, (double)to.y - from.y, (double)to.z - from.z};
}

static double length_of(PlushVec3d way) { return hypot(hypot(way.x, way.y), way.z); }

// By place and not by number, since exporters split points along the seams of textures.
static uint64_t scramble(PlushVec3 point)
{
    uint32_t bits[3];
    memcpy(bits, &point, sizeof bits);
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        hash = (hash + bits[axis]) * SCRAMBLER;
        hash ^= hash >> 32;
    }
    return hash;
}

static void measure_surface(Prim *prim, const PlushPart *part)
{
    double volume = 0;
    uint64_t unmatched = 0; // Sides cancel where each is also run along the other way.
    for (size_t f = 0; f < part->face_count; f++)
        for (int32_t c = part->starts[f] + 2; c < part->starts[f + 1]; c++) {
            PlushVec3 corner = part->points[part->corners[part->starts[f]]];
            PlushVec3d a = between(corner, part->points[part->corners[c - 1]]);
            PlushVec3d b = between(corner, part->points[part->corners[c]]), out = between(part->points[0], corner);
            PlushVec3d cross = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
            prim->area += length_of(cross) / 2;
            volume += (cross.x * out.x + cross.y * out.y + cross.z * out.z) / 6;
        }
    for (size_t f = 0; f < part->face_count; f++)
        for (int32_t c = part->starts[f], before = part->starts[f + 1] - 1; c < part->starts[f + 1]; before = c++) {
            uint64_t from = scramble(part->points[part->corners[before]]),
                     to = scramble(part->points[part->corners[c]]);
            unmatched += from * to * (from - to);
        }
    prim->open = unmatched != 0;
    prim->volume = fabs(volume);
}

// A rigid or evenly scaled prim keeps the ratios of its points' distances.
static void compare_poses(Prim *prim, const PlushPart *rest, const PlushPart *pose)
{
    prim->changes |= rest->point_count != pose->point_count;
    if (prim->changes)
        return;
    size_t count = rest->point_count;
    double before[SAMPLES], after[SAMPLES], sum_before = 0, sum_after = 0, longest = 0, farthest = 0;
    for (size_t s = 0; s < SAMPLES; s++) {
        size_t a = s * count / SAMPLES, b = (s * SCRAMBLER >> 32) % count;
        sum_before += before[s] = length_of(between(rest->points[a], rest->points[b]));
        sum_after += after[s] = length_of(between(pose->points[a], pose->points[b]));
        longest = fmax(longest, after[s]);
        PlushVec3d way = between(rest->points[a], pose->points[a]), from = rest->origin, to = pose->origin;
        way = (PlushVec3d){way.x + to.x - from.x, way.y + to.y - from.y, way.z + to.z - from.z};
        farthest = fmax(farthest, length_of(way));
    }
    prim->moves |= farthest > UNCHANGED * longest;
    for (size_t s = 0; s < SAMPLES; s++)
        prim->deforms |= fabs(before[s] * sum_after - after[s] * sum_before) > UNCHANGED * longest * sum_before;
}

// A slash sorts before any other character.
static int compare_paths(const char *a, const char *b)
{
    for (; *a && *a == *b; a++)
        b++;
    return (*a == '/' ? 1 : 2 * (unsigned char)*a) - (*b == '/' ? 1 : 2 * (unsigned char)*b);
}

static int compare_parts(const void *a, const void *b)
{
    return compare_paths(((const PlushPart *)a)->name, ((const PlushPart *)b)->name);
}

// The parts with any points and the unread ones, sorted.
static PlushValue sorted(PlushArena *arena, const PlushValue *value, const PlushValue *unread)
{
    PlushPart *parts = PLUSH_NEW(arena, PlushPart, value->part_count + unread->part_count);
    size_t count = 0;
    for (; count < unread->part_count; count++)
        parts[count] = unread->parts[count];
    for (size_t p = 0; p < value->part_count; p++)
        if (value->parts[p].point_count)
            parts[count++] = value->parts[p];
    qsort(parts, count, sizeof *parts, compare_parts);
    return (PlushValue){count, parts};
}

static Prim prim_of(PlushArena *arena, const PlushPart *part)
{
    Prim prim = {plush_format(arena, "%s", part->name), part->kind, part->point_count, part->face_count};
    prim.rest = prim.posed = bounds_of(part);
    prim.role = part->kind ? ROLE_PROP : ROLE_UNREAD;
    prim.pinned = plush_part_find(part, "pin") != NULL;
    prim.meaning = path_meaning(part->name);
    if (part->kind == PLUSH_MESH)
        measure_surface(&prim, part);
    return prim;
}

static bool survey_pose(Reader *reader, Shot *shot, const PlushValue *rest, int pose)
{
    PlushArena *arena = plush_arena_create(shot->arena);
    double frame = shot->range.first + floor((shot->range.last - shot->range.first) * pose / (POSES - 1));
    const PlushValue *all = read_at(reader, arena, "file", frame);
    const PlushValue *shown = all ? read_at(reader, arena, "shown", frame) : NULL;
    for (int pass = 0; shown && pass < 2; pass++) {
        const PlushValue *value = pass ? shown : all;
        for (const PlushPart *part = value->parts; part < value->parts + value->part_count; part++) {
            const PlushPart *still = bsearch(part, rest->parts, rest->part_count, sizeof *part, compare_parts);
            if (!still || !part->point_count)
                continue;
            Prim *prim = &shot->prims[still - rest->parts];
            prim->shown |= pass;
            prim->posed = pose ? prim->posed : bounds_of(part);
            compare_poses(prim, still, part);
        }
    }
    plush_arena_destroy(arena);
    return shown != NULL;
}

PlushStatus shot_survey(const Call *call, const char *path, Shot *shot)
{
    Reader reader = {call, path, .warnings = PLUSH_DATA_EMPTY_RECORD};
    Call reading = *call;
    reading.engine.context = &reader;
    reading.engine.on_message = print_once;
    reading.engine.once = true;
    reader.engine = cli_engine(&reading);
    reader.graph = reading_graph(&reader);
    if (!reader.engine || plush_graph_status(reader.graph) != PLUSH_OK)
        return PLUSH_FAILED;
    *shot = (Shot){call->arena, .range = plush_graph_range(reader.graph)};
    const PlushValue *value = read_at(&reader, call->arena, "rest", shot->range.first);
    if (!value)
        return reader.status;
    PlushValue rest = sorted(call->arena, value, &reader.unread);
    shot->prims = PLUSH_NEW(call->arena, Prim, rest.part_count);
    for (; shot->count < rest.part_count; shot->count++)
        shot->prims[shot->count] = prim_of(call->arena, &rest.parts[shot->count]);
    shot->range = plush_graph_range(reader.graph); // It may be known only now that some prims are left out.
    for (int pose = 0; pose < POSES && survey_pose(&reader, shot, &rest, pose);)
        pose++;
    return reader.status;
}
