// File paths, as text. Results live in the arena.
#pragma once

#include "base/list.h"

// `path` if it is absolute, else `path` under `folder`, with "." and doubled slashes removed. ".." is resolved too,
// unless that would step back over a symbolic link.
char *path_join(PlushArena *arena, const char *folder, const char *path);
// Under the working directory.
char *path_absolute(PlushArena *arena, const char *path);
char *path_folder(PlushArena *arena, const char *path);
const char *path_name(const char *path);
// From the last dot of the name, such as ".usda"; "" if there is none.
const char *path_extension(const char *path);
// The way from a folder to a file. Both are absolute.
char *path_relative(PlushArena *arena, const char *folder, const char *path);
// For messages: relative to the working directory if that is shorter.
const char *path_brief(PlushArena *arena, const char *path);
// Makes the folder and any missing above it.
bool path_make_folder(const char *folder, PlushError *error);
// The names in a folder, sorted; none if it cannot be read.
NameList path_list(PlushArena *arena, const char *folder);
