// Memory, errors, threads and files: what every other plush header builds on.
#ifndef PLUSH_BASE_H
#define PLUSH_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PLUSH_VERSION "0.1.0"
#define PLUSH_API __attribute__((visibility("default")))
#define PLUSH_PRINTF(text, first) __attribute__((format(printf, text, first)))

#ifdef __cplusplus
#define PLUSH_BEGIN extern "C" {
#define PLUSH_END }
#else
#define PLUSH_BEGIN
#define PLUSH_END
#endif

PLUSH_BEGIN

// PLUSH_VERSION as the library was built.
PLUSH_API const char *plush_version(void);

// Lets plush handle this signal, such as SIGVTALRM, and send it to the threads that run Lua. Lua then runs up to twice
// as fast, and its time limit reaches inside a string pattern. Plush handles no signal otherwise. Call it once, first.
PLUSH_API void plush_lend_signal(int number);

typedef struct {
    float x, y;
} PlushVec2;

typedef struct {
    float x, y, z;
} PlushVec3;

typedef struct {
    float x, y, z, w;
} PlushVec4;

// A place or an offset that has to stay exact kilometres from the world's origin.
typedef struct {
    double x, y, z;
} PlushVec3d;

// XXH3-128 of some content.
typedef struct {
    uint64_t low, high;
} PlushDigest;

// Errors. A function that can fail takes a PlushError last, and returns false or NULL having filled it.

typedef struct {
    char message[1024]; // The cause: lower case, no final stop.
} PlushError;

// Both return false, so that a caller can write `return plush_error_set(...)`.
PLUSH_API bool plush_error_set(PlushError *error, const char *format, ...) PLUSH_PRINTF(2, 3);
// Puts "PREFIX: " before the message.
PLUSH_API bool plush_error_prefix(PlushError *error, const char *format, ...) PLUSH_PRINTF(2, 3);

// Runs `work` and returns its answer. If memory runs out or the run is interrupted, control comes straight back here
// and the answer is false. That is safe because no function owns anything: arenas do. Under a guard, a thread has the
// "C" locale and the default floating-point modes. Every cook and every callback runs under one.
//
// No call needs a guard. Outside one, a function that runs out of memory returns NULL, false, PLUSH_FAILED or zeroes.
PLUSH_API bool plush_guard(bool (*work)(void *context, PlushError *error), void *context, PlushError *error);
// Leaves for the nearest guard if the run was interrupted. Call it in serial loops that can last over 0.1 s.
PLUSH_API void plush_poll(void);

// The name that `wrong` is most likely a misspelling of; NULL if none is close.
PLUSH_API const char *plush_nearest_name(const char *wrong, const char *const *names, size_t count);

// Arenas. Under a guard, allocation never returns NULL. Several threads may allocate from one arena.

typedef struct PlushArena PlushArena;

// A child is destroyed with its parent, or sooner by hand. `parent` may be NULL.
PLUSH_API PlushArena *plush_arena_create(PlushArena *parent);
PLUSH_API void plush_arena_destroy(PlushArena *arena);
// Frees everything in the arena and keeps it for use.
PLUSH_API void plush_arena_clear(PlushArena *arena);
// Calls `release(thing)` when the arena is cleared, latest first. This is how an arena owns a library's object.
// If memory runs out, it is called at once.
PLUSH_API bool plush_arena_defer(PlushArena *arena, void (*release)(void *thing), void *thing);
// Aligned to 16 bytes, or to 64 from 256 bytes up.
PLUSH_API void *plush_arena_alloc(PlushArena *arena, size_t count, size_t size, bool zeroed);
PLUSH_API void *plush_arena_copy(PlushArena *arena, const void *items, size_t count, size_t size);
PLUSH_API char *plush_format(PlushArena *arena, const char *format, ...) PLUSH_PRINTF(2, 3);

#define PLUSH_NEW(arena, Type, count) ((Type *)plush_arena_alloc(arena, count, sizeof(Type), true))
#define PLUSH_NEW_RAW(arena, Type, count) ((Type *)plush_arena_alloc(arena, count, sizeof(Type), false))
#define PLUSH_COPY(arena, Type, items, count) ((Type *)plush_arena_copy(arena, items, count, sizeof(Type)))

// Parallel loops.

typedef struct {
    size_t begin, end;   // The items to do.
    size_t index;        // begin / grain: a slot for this chunk's share of a reduction.
    PlushArena *scratch; // Cleared after the chunk.
} PlushChunk;

// Cuts `count` items into chunks of `grain` and runs them on whichever threads are idle, the caller's included. The
// chunks do not depend on the number of threads. Loops may nest. Starting one costs under a microsecond.
PLUSH_API bool plush_parallel(size_t count, size_t grain, void (*work)(void *context, PlushChunk chunk), void *context);

static inline size_t plush_chunk_count(size_t count, size_t grain) { return (count + grain - 1) / grain; }

// Files. Nodes and formats reach the disk only through a PlushFiles, which notes what they touch.

typedef struct PlushFiles PlushFiles;
typedef struct PlushFile PlushFile; // Open for reading, from any thread.
typedef struct PlushSink PlushSink; // A file being written under a temporary name.

// The file stays open for as long as `files` lasts. The error names the path.
PLUSH_API const PlushFile *plush_files_open(PlushFiles *files, const char *path, PlushError *error);
PLUSH_API bool plush_files_exist(PlushFiles *files, const char *path);
// A relative path lies under the output folder; folders are made as needed. Files take their names only once the
// whole node has succeeded, in the order in which they were closed: close a root layer last.
PLUSH_API PlushSink *plush_files_create(PlushFiles *files, const char *path, PlushError *error);

PLUSH_API const char *plush_file_path(const PlushFile *file); // Absolute.
PLUSH_API uint64_t plush_file_size(const PlushFile *file);
// Fails if the range runs past the end.
PLUSH_API bool plush_file_read(const PlushFile *file, uint64_t offset, void *bytes, size_t size, PlushError *error);
// The whole file, followed by a NUL.
PLUSH_API char *plush_file_read_all(PlushArena *arena, const PlushFile *file, PlushError *error);

PLUSH_API const char *plush_sink_path(const PlushSink *sink); // Absolute: where the file will appear.
PLUSH_API uint64_t plush_sink_size(const PlushSink *sink);
// Writes are buffered. The first failure is remembered, and plush_sink_close reports it.
PLUSH_API void plush_sink_write(PlushSink *sink, const void *bytes, size_t size);
PLUSH_API void plush_sink_print(PlushSink *sink, const char *format, ...) PLUSH_PRINTF(2, 3);
// Replaces bytes that are already written, such as a header.
PLUSH_API void plush_sink_patch(PlushSink *sink, uint64_t offset, const void *bytes, size_t size);
// A sink that is never closed is discarded.
PLUSH_API bool plush_sink_close(PlushSink *sink, PlushError *error);

// Writes a whole file, which appears by rename. For programs: a node uses plush_files_create.
PLUSH_API bool plush_save(PlushArena *arena, const char *path, const void *bytes, size_t size, PlushError *error);

PLUSH_END

#endif
