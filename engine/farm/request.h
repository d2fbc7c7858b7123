// What was asked of the farm, and the commands that carry it out.
#pragma once

#include "engine/graph.h"
#include "plush/farm.h"

typedef struct {
    PlushFarmOptions options; // With absolute paths.
    const char *directory;    // That it was made from.
    PlushDigest identity;     // The same for the same command line.
} Request;

Request request_create(PlushArena *arena, const PlushFarmOptions *options);
bool request_save(PlushArena *arena, const char *folder, const Request *request, PlushError *error);
// It comes back with no graph and no program.
bool request_load(PlushArena *arena, const char *folder, Request *request, PlushError *error);
// A file, under the cache, that belongs to this command line.
const char *request_file(PlushArena *arena, const Request *request, const char *ending);
// The words of the `plush run` that cooks a frozen graph with these options.
NameList request_command(PlushArena *arena, const PlushFarmOptions *options, const char *frozen, const char *report);
