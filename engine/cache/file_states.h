// What each file holds, as one run first saw it. A run works from one version of each file, or fails.
#pragma once

#include "base/files.h"
#include "engine/cache/cache.h"

// Any thread may call these.
typedef struct FileStates FileStates;

FileStates *file_states_create(PlushArena *arena, Cache *cache);
// The file as it is to this run. One that cannot be read counts as absent.
FileUse file_states_look(FileStates *states, const char *path);
// Whether the run has looked at the file yet.
bool file_states_knows(FileStates *states, const char *path);
// Whether each file that a record names is as it was.
bool file_states_match(FileStates *states, const Record *record);
// Adds the files that a cook has read to `uses`. Fails if one is not what the run first saw, or has changed since.
bool file_states_confirm(PlushArena *arena, FileStates *states, FileNotes read, FileUses *uses, PlushError *error);
// Whether the file has changed since the run first saw it.
bool file_states_changed(FileStates *states, const char *path, PlushError *error);

FileUse file_use_written(FileNote note);
