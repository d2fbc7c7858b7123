// All that a load takes from outside: the call, the working directory, PLUSH_PATH and files. It can be frozen, and a
// load from the frozen form gives the same graph whatever has become of those since.
#pragma once

#include "base/map.h"
#include "engine/graph.h"

typedef struct {
    const char *path, *real; // `real` is NULL until it is asked for.
    const char *bytes;       // NULL unless it has been read.
    size_t size;
} OriginFile;

typedef struct {
    PlushArena *arena;
    const char *path;          // Of the graph. NULL unless it is loaded straight from a file.
    const char *folder;        // The working directory.
    PlushGraphOptions options; // Its files are absolute.
    NameList search;           // The folders of PLUSH_PATH.
    LIST(OriginFile *) files;
    Map files_by_path;
    bool frozen; // There are no files but `files`.
    bool timed;  // `range` stands, whatever the graph's data now says.
    PlushRange range;
} Origin;

// The absolute forms of paths that have colons between them. `list` may be NULL.
NameList split_path(PlushArena *arena, const char *list);
// PLUSH_PATH as it is now.
NameList search_path(PlushArena *arena);
// Copies the call. `options` may be NULL.
void origin_set_call(Origin *origin, const char *path, const PlushGraphOptions *options);
void origin_set_options(Origin *origin, const PlushGraphOptions *options);
PlushDigest origin_identity(const Origin *origin);

// Each of these lists the path, which is absolute, among the files.

OriginFile *origin_note(Origin *origin, const char *path);
bool origin_has(Origin *origin, const char *path);
// With links followed; the path itself if it leads nowhere.
const char *origin_real_path(Origin *origin, const char *path);
// The bytes, followed by a NUL. NULL on failure.
const char *origin_read(Origin *origin, const char *path, size_t *size, PlushError *error);

Text origin_freeze(PlushArena *arena, const Origin *origin, const char *build, PlushRange range);
// Replaces the origin with the one frozen in the file at its path. Fails if another build froze that.
bool origin_thaw(Origin *origin, const char *build, PlushError *error);
