// A PlushFiles, and its notes on what was read and written through it.
#pragma once

#include "base/list.h"

// What the file system says of a file. While it stays equal, an old enough file has not changed.
typedef struct {
    uint64_t size, inode;
    int64_t modified, changed; // Nanoseconds since 1970. No program can set `changed` back.
} Stamp;

typedef struct {
    const char *path; // Absolute.
    bool exists;
    Stamp stamp;
} FileNote;

typedef LIST(FileNote) FileNotes;

// The arena closes its files, and removes those that were not committed. Relative paths are read from the working
// directory and written under `out`; if that is NULL, nothing can be written.
PlushFiles *files_create(PlushArena *arena, const char *out);
// Gives every closed sink its name.
bool files_commit(PlushFiles *files, PlushError *error);
FileNotes files_read(PlushFiles *files);
FileNotes files_written(PlushFiles *files); // Once committed.

// Anything but a regular file counts as absent.
FileNote file_note(const char *path);
bool file_note_equal(const FileNote *a, const FileNote *b);
bool file_digest(PlushArena *arena, const PlushFile *file, PlushDigest *digest, PlushError *error);

// A range of another file as a file of its own, such as a member of an archive. NULL if it runs past the end.
const PlushFile *file_slice(PlushArena *arena, const PlushFile *file, uint64_t offset, uint64_t size, const char *path);
// Bytes that are already in memory, as a file. They are not copied.
const PlushFile *file_from_memory(PlushArena *arena, const void *bytes, size_t size, const char *path);
