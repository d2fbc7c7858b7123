// Shared objects: looking into one without running it, and loading one from memory.
#pragma once

#include "base/list.h"

// The names of the variables that it exports. Fails if the file is damaged, or no shared object for this machine.
bool native_variables(PlushArena *arena, const PlushFile *file, NameList *names, PlushError *error);

// The same bytes or a copy, with no "unique" symbols. g++ makes those of inline and template variables, and the loader
// binds each to the first module that had its name: a new build would go on reading the old one's constants.
const void *native_isolate(PlushArena *arena, const void *bytes, size_t size);

// A handle for dlsym. What runs is a private copy of these very bytes, so rewriting their file does no harm, and new
// bytes give a new module. Each is loaded once, and stays. It may call plush's public functions. NULL on failure.
void *native_load(const char *name, const void *bytes, size_t size, PlushError *error);
