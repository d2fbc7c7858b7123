#include "engine/farm/request.h"

#include "base/digest.h"
#include "base/parcel.h"
#include "base/path.h"
#include "engine/farm/process.h"
#include "engine/graph.h"
#include "plush/cache.h"

#include <inttypes.h>

static void pack_goals(Text *bytes, const PlushRunOptions *run)
{
    const double frames[] = {run->has_frames, run->first, run->last};
    pack_string(bytes, run->out);
    pack_strings(bytes, run->nodes, run->node_count);
    PACK(bytes, frames);
}

Request request_create(PlushArena *arena, const PlushFarmOptions *options)
{
    Request request = {*options, path_absolute(arena, ".")};
    request.options.cache = path_absolute(arena, plush_cache_folder(options->cache));
    request.options.run.out = path_absolute(arena, options->run.out ? options->run.out : "out");
    PlushDigest graph = graph_identity(options->run.graph);
    Text bytes = {arena};
    PACK(&bytes, graph);
    pack_goals(&bytes, &request.options.run);
    request.identity = digest_bytes(bytes.bytes, bytes.size);
    return request;
}

bool request_save(PlushArena *arena, const char *folder, const Request *request, PlushError *error)
{
    const PlushFarmOptions *options = &request->options;
    Text bytes = {arena};
    pack_goals(&bytes, &options->run);
    pack_string(&bytes, options->cache);
    pack_string(&bytes, options->partition ? options->partition : "");
    pack_string(&bytes, request->directory);
    PACK(&bytes, options->threads);
    PACK(&bytes, options->memory);
    PACK(&bytes, request->identity);
    parcel_seal(&bytes);
    return plush_save(arena, path_join(arena, folder, "request"), bytes.bytes, bytes.size, error);
}

bool request_load(PlushArena *arena, const char *folder, Request *request, PlushError *error)
{
    Unpacker from;
    if (!parcel_open(arena, path_join(arena, folder, "request"), &from, error))
        return false;
    const char *out = unpack_string(&from);
    NameList nodes = unpack_strings(arena, &from);
    double frames[3];
    UNPACK(&from, frames);
    *request = (Request){{{NULL, nodes.items, nodes.count, frames[0] != 0, frames[1], frames[2], out}}};
    request->options.cache = unpack_string(&from);
    const char *partition = unpack_string(&from);
    request->options.partition = *partition ? partition : NULL;
    request->directory = unpack_string(&from);
    UNPACK(&from, request->options.threads);
    UNPACK(&from, request->options.memory);
    UNPACK(&from, request->identity);
    return true;
}

const char *request_file(PlushArena *arena, const Request *request, const char *ending)
{
    return plush_format(arena, "%s/farm/calls/%s%s", request->options.cache, digest_name(request->identity).text,
                        ending);
}

NameList request_command(PlushArena *arena, const PlushFarmOptions *options, const char *frozen, const char *report)
{
    const PlushRunOptions *run = &options->run;
    NameList words = {0};
    words_add(arena, &words,
              PLUSH_NAMES(options->program, "run", frozen, "--cache", options->cache, "--out", run->out, "--report",
                          report, "--quiet", "--threads", plush_format(arena, "%d", options->threads)));
    if (options->memory)
        words_add(arena, &words, PLUSH_NAMES("--memory", plush_format(arena, "%" PRIu64, options->memory)));
    if (run->has_frames)
        words_add(arena, &words, PLUSH_NAMES("--frames", plush_format(arena, "%.10g-%.10g", run->first, run->last)));
    if (run->keep)
        LIST_PUSH(arena, &words, "--keep");
    if (run->graph->plugins.count)
        LIST_PUSH(arena, &words, "--frozen-plugins");
    LIST_PUSH(arena, &words, "--");
    for (size_t i = 0; i < run->node_count; i++)
        LIST_PUSH(arena, &words, run->nodes[i]);
    return words;
}
