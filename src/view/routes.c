// What the page can ask. A GET is for one of its own files; a POST carries JSON, and an error comes back as text.
#include "view/assets.h"
#include "view/http.h"
#include "view/viewer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// How long a request waits for a frame or for news, before the page asks again.
static const double FRAME_SECONDS = 0.1, NEWS_SECONDS = 0.25;

typedef struct {
    Viewer *viewer;
    PlushArena *arena;
    const PlushData *asked;
    HttpReply *reply;
    PlushError error;
} Query;

static bool reply_with(Query *query, PlushData data)
{
    *query->reply = http_text(HTTP_OK, plush_data_json(query->arena, &data));
    query->reply->type = "application/json";
    return true;
}

static const PlushGraph *main_graph(Query *query)
{
    const Take *take = query->viewer->take;
    if (!take)
        plush_error_set(&query->error, "the graph has errors");
    return take ? take->sides[SIDE_MAIN].graph : NULL;
}

// As a list of [FIRST, LAST].
static PlushData cached_frames(PlushArena *arena, const Take *take)
{
    PlushData runs = PLUSH_DATA_EMPTY_LIST;
    for (size_t begin = 0, end = 0; begin < take->frame_count; begin = ++end) {
        while (end < take->frame_count && take_has(take, end))
            end++;
        const PlushData ends[] = {PLUSH_DATA_OF_NUMBER(take->first + (double)begin),
                                  PLUSH_DATA_OF_NUMBER(take->first + (double)end - 1)};
        if (end > begin)
            plush_data_push(arena, &runs,
                            (PlushData){PLUSH_DATA_LIST, 2, .items = PLUSH_COPY(arena, PlushData, ends, 2)});
    }
    return runs;
}

static PlushData describe_take(PlushArena *arena, const Take *take)
{
    const Viewer *viewer = take->viewer;
    PlushData record = data_of_field(arena, "number", PLUSH_DATA_OF_NUMBER(take->number));
    put_number(arena, &record, "first", take->first);
    put_number(arena, &record, "last", take->first + (double)take->frame_count - 1);
    put_number(arena, &record, "fps", plush_graph_range(take->sides[SIDE_MAIN].graph).fps);
    plush_data_put(arena, &record, "busy", PLUSH_DATA_OF_BOOL(viewer->cooking != NULL));
    put_text(arena, &record, "cooking", viewer->cooking == take ? viewer->cooking_node : "");
    put_number(arena, &record, "cookingFrame", viewer->cooking_frame);
    put_text(arena, &record, "messages", take->messages);
    plush_data_put(arena, &record, "cached", cached_frames(arena, take));
    plush_data_put(arena, &record, "nodes", data_as_list(&take->nodes));
    plush_data_put(arena, &record, "changes", data_as_list(&take->changes));
    plush_data_put(arena, &record, "faults", take->faults);
    return record;
}

// {serial} gives what the viewer is doing, once that differs from what it was.
static bool route_news(Query *query)
{
    Viewer *viewer = query->viewer;
    double until = wall_seconds() + NEWS_SECONDS, known = plush_data_number(query->asked, "serial");
    while ((double)viewer->serial == known)
        if (!viewer_wait(viewer, until) && (double)viewer->serial == known)
            return true;
    PlushData news = data_of_field(query->arena, "serial", PLUSH_DATA_OF_NUMBER(viewer->serial));
    put_number(query->arena, &news, "revision", (double)viewer->revision);
    put_text(query->arena, &news, "error", viewer->error ? viewer->error : "");
    plush_data_put(query->arena, &news, "take",
                   viewer->take ? describe_take(query->arena, viewer->take) : (PlushData){0});
    return reply_with(query, news);
}

static bool route_graph(Query *query)
{
    const Viewer *viewer = query->viewer;
    PlushArena *arena = query->arena;
    const PlushGraph *graph = main_graph(query);
    PlushData record = data_of_field(arena, "revision", PLUSH_DATA_OF_NUMBER(viewer->revision)), root;
    put_text(arena, &record, "file", viewer->options.path);
    put_text(arena, &record, "folder", graph_folder(arena, viewer));
    plush_data_put(arena, &record, "asked", data_of_names(arena, viewer->options.nodes, viewer->options.node_count));
    plush_data_put(arena, &record, "edits", viewer->edits);
    if (graph && plush_node_describe(arena, graph, "", &root, &query->error)) {
        plush_data_put(arena, &record, "root", root);
        plush_data_put(arena, &record, "outline", plush_graph_outline(arena, graph));
        plush_data_put(arena, &record, "flat", plush_graph_describe(arena, graph));
        plush_data_put(arena, &record, "overrides", plush_graph_overrides(arena, graph));
    }
    return reply_with(query, record);
}

// {path}
static bool route_node(Query *query)
{
    const PlushGraph *graph = main_graph(query);
    PlushData node;
    return graph &&
           plush_node_describe(query->arena, graph, plush_data_text(query->asked, "path"), &node, &query->error) &&
           reply_with(query, node);
}

// The arrays that go with a frame.
typedef struct {
    PlushArena *arena;
    const char **had; // Sorted.
    size_t had_count;
    PlushData places; // {ID: [OFFSET, SIZE]}
    size_t size;
    char *bytes; // NULL while they are being measured.
} Cargo;

static int by_text(const void *a, const void *b) { return strcmp(*(const char *const *)a, *(const char *const *)b); }

static void load_array(void *context, const Array *array)
{
    Cargo *cargo = context;
    if (bsearch(&array->id, cargo->had, cargo->had_count, sizeof *cargo->had, by_text))
        return;
    const PlushData place[] = {PLUSH_DATA_OF_NUMBER(cargo->size), PLUSH_DATA_OF_NUMBER(array->size)};
    if (cargo->bytes)
        memcpy(cargo->bytes + cargo->size, array->bytes, array->size);
    else
        plush_data_put(cargo->arena, &cargo->places, array->id,
                       (PlushData){PLUSH_DATA_LIST, 2, .items = PLUSH_COPY(cargo->arena, PlushData, place, 2)});
    cargo->size += array->size;
}

static void load_sides(const Query *query, size_t index, Cargo *cargo)
{
    cargo->size = 0;
    for (const Side *side = query->viewer->take->sides; side < query->viewer->take->sides + SIDE_COUNT; side++)
        if (side->graph)
            packet_visit(side->packets[index], plush_data_text(query->asked, "attribute"), load_array, cargo);
}

// The length of a JSON header as 32 bits, the header padded to a multiple of four bytes, and then the arrays.
static void reply_with_frame(Query *query, size_t index)
{
    PlushArena *arena = query->arena;
    const Take *take = query->viewer->take;
    Cargo cargo = {arena, .places = PLUSH_DATA_EMPTY_RECORD};
    cargo.had = data_texts(arena, plush_data_find(query->asked, "have"), &cargo.had_count);
    qsort(cargo.had, cargo.had_count, sizeof *cargo.had, by_text);
    load_sides(query, index, &cargo);

    PlushData header = data_of_field(arena, "arrays", cargo.places), sides = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; i < SIDE_COUNT && take->sides[i].graph; i++)
        plush_data_push(arena, &sides, take->sides[i].packets[index]->values);
    plush_data_put(arena, &header, "sides", sides);
    put_number(arena, &header, "take", (double)take->number);
    put_number(arena, &header, "frame", take->first + (double)index);
    const char *text = plush_data_json(arena, &header);
    uint32_t length = ((uint32_t)strlen(text) + 3) & ~3U;

    size_t size = sizeof length + length + cargo.size;
    char *bytes = PLUSH_NEW_RAW(arena, char, size + 1);
    memcpy(bytes, &length, sizeof length);
    snprintf(bytes + sizeof length, length + 1, "%-*s", (int)length, text);
    cargo.bytes = bytes + sizeof length + length;
    load_sides(query, index, &cargo);
    *query->reply = (HttpReply){HTTP_OK, "application/octet-stream", bytes, size};
}

// Moves the playhead, and replies with that frame if it is ready soon. Returns whether it was.
static bool offer_frame(Query *query)
{
    Viewer *viewer = query->viewer;
    double frame = plush_data_number(query->asked, "frame"), until = wall_seconds() + FRAME_SECONDS;
    cook_seek(viewer, frame);
    while (!viewer->take || !take_has(viewer->take, take_index(viewer->take, frame)))
        if (!viewer_wait(viewer, until))
            return false;
    reply_with_frame(query, take_index(viewer->take, frame));
    return true;
}

// {frame, attribute, have}
static bool route_frame(Query *query)
{
    offer_frame(query);
    return true;
}

// {edits, show} gives {take}; one that is left out stays as it is. With the fields of `frame` too, it gives that frame
// instead if it is ready soon, which spares each step of a drag a second request.
static bool route_wish(Query *query)
{
    Viewer *viewer = query->viewer;
    const PlushData *edits = plush_data_find(query->asked, "edits"), *show = plush_data_find(query->asked, "show");
    const char *refusal;
    if (!viewer_wish(viewer, query->arena, edits ? edits : &viewer->edits, show ? show : &viewer->show, &refusal)) {
        *query->reply = http_text(HTTP_BAD_REQUEST, refusal);
        return true;
    }
    PlushData granted = data_of_field(query->arena, "take", PLUSH_DATA_OF_NUMBER(viewer->take_count));
    return (plush_data_find(query->asked, "frame") && offer_frame(query)) || reply_with(query, granted);
}

// {node, part, point} gives how each morph target moves that point.
static bool route_moves(Query *query)
{
    const Take *take = query->viewer->take;
    const Side *side = take ? &take->sides[SIDE_MAIN] : NULL;
    const Packet *packet = side ? side->packets[take_index(take, query->viewer->playhead)] : NULL;
    double point = plush_data_number(query->asked, "point");
    for (size_t i = 0; packet && point >= 0 && point < PLUSH_MAX_COUNT && i < side->node_count; i++) {
        bool named = packet->morphs[i] && !strcmp(side->nodes[i], plush_data_text(query->asked, "node"));
        const PlushPart *part =
            named ? plush_value_find(packet->morphs[i], plush_data_text(query->asked, "part")) : NULL;
        PlushData moves;
        if (part)
            return plush_morphs_at(query->arena, part, (size_t)point, &moves, &query->error) &&
                   reply_with(query, moves);
    }
    return reply_with(query, PLUSH_DATA_EMPTY_RECORD);
}

// {name} gives the words of the command that reproduces what was saved.
static bool route_save(Query *query)
{
    if (!save_edits(query->viewer, query->arena, plush_data_text(query->asked, "name"), &query->error))
        return false;
    return reply_with(query, save_command(query->arena, query->viewer));
}

// {nodes} gives {file}.
static bool route_export(Query *query)
{
    PlushData nodes = data_as_list(plush_data_find(query->asked, "nodes"));
    const char *path;
    return export_glb(query->viewer, query->arena, &nodes, &path, &query->error) &&
           reply_with(query, data_of_field(query->arena, "file", PLUSH_DATA_OF_TEXT(path)));
}

static const struct {
    const char *name;
    bool (*answer)(Query *query); // If it says nothing, the reply is empty.
    bool locks_itself;
} ROUTES[] = {
    {"news", route_news},   {"graph", route_graph}, {"node", route_node}, {"wish", route_wish},
    {"frame", route_frame}, {"moves", route_moves}, {"save", route_save}, {"export", route_export, true},
};

static void answer_get(const char *name, HttpReply *reply)
{
    const char *extension = strrchr(name, '.');
    for (const Asset *asset = VIEW_ASSETS; asset->name; asset++)
        if (!strcmp(asset->name, name))
            *reply = (HttpReply){HTTP_OK,
                                 !strcmp(extension, ".js")    ? "text/javascript"
                                 : !strcmp(extension, ".css") ? "text/css"
                                                              : "text/html; charset=utf-8",
                                 asset->begin, (size_t)(asset->end - asset->begin)};
}

void routes_answer(void *viewer, PlushArena *arena, const HttpRequest *request, HttpReply *reply)
{
    *reply = http_text(HTTP_NOT_FOUND, "");
    if (!request->is_post)
        answer_get(*request->name ? request->name : "index.html", reply);
    for (size_t i = 0; request->is_post && i < sizeof ROUTES / sizeof *ROUTES; i++) {
        if (strcmp(ROUTES[i].name, request->name) != 0)
            continue;
        PlushData asked;
        Query query = {viewer, arena, &asked, reply};
        *reply = http_text(HTTP_NO_CONTENT, "");
        bool parsed = data_from_json(arena, request->body, request->size, &asked, &query.error);
        PlushArena *lock = ROUTES[i].locks_itself ? NULL : viewer_lock(arena, viewer);
        if (!parsed || !ROUTES[i].answer(&query))
            *reply = http_text(HTTP_BAD_REQUEST, plush_format(arena, "%s", query.error.message));
        plush_arena_destroy(lock);
    }
}
