// Noticing that files change. It looks rather than listens, since no event comes from another machine's write to NFS.
#pragma once

#include "base/files.h"
#include "base/map.h"

// Start with `Lookout lookout = {arena}`.
typedef struct {
    PlushArena *arena;
    FileNotes files; // As they were last seen.
    Map known;
} Lookout;

// The paths are absolute, and need not exist. True if any is new.
bool lookout_add(Lookout *lookout, NameList paths);
// Forgets every other file, such as an earlier version of a publish.
void lookout_keep_only(Lookout *lookout, NameList paths);
// The first file that is not as it was at the last look; NULL if none.
const char *lookout_look(Lookout *lookout);
// A file that a process of this machine has open for writing; NULL if none is known to.
const char *lookout_busy(const Lookout *lookout);
