#include "engine/cache/file_states.h"

#include "base/digest.h"
#include "base/guard.h"
#include "base/map.h"
#include "base/path.h"

#include <time.h>

// Some file systems keep time in steps of two seconds, so a younger file can change and keep its stamp.
static const int64_t SETTLED_NANOSECONDS = 2000000000;

typedef struct {
    FileNote note;
    FileUse use;
    bool young;
} FileState;

struct FileStates {
    PlushArena *arena;
    Cache *cache;
    pthread_mutex_t lock;
    Map by_path;
};

FileStates *file_states_create(PlushArena *arena, Cache *cache)
{
    FileStates *states = PLUSH_NEW(arena, FileStates, 1);
    *states = (FileStates){arena, cache, PTHREAD_MUTEX_INITIALIZER};
    return states;
}

static PlushDigest stamp_digest(FileNote note)
{
    Hasher hasher;
    hasher_start(&hasher);
    hasher_add_string(&hasher, note.path);
    HASHER_ADD(&hasher, note.stamp);
    return hasher_digest(&hasher);
}

FileUse file_use_written(FileNote note) { return (FileUse){note.path, FILE_WRITTEN, stamp_digest(note)}; }

static bool is_young(Stamp stamp)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec - SETTLED_NANOSECONDS < stamp.changed;
}

static FileUse read_digest(PlushArena *scratch, const char *path)
{
    PlushError ignored;
    const PlushFile *file = plush_files_open(files_create(scratch, NULL), path, &ignored);
    FileUse use = {path, FILE_READ};
    return file && file_digest(scratch, file, &use.digest, &ignored) ? use : (FileUse){path, FILE_ABSENT};
}

// The digest of a settled file is a record like any other, keyed on its stamp.
static FileState examine(FileStates *states, const char *path)
{
    FileState state = {file_note(path), {path, FILE_ABSENT}};
    if (!state.note.exists)
        return state;
    Record memo = {stamp_digest(state.note), .digest_count = 1, .digests = &state.use.digest};
    const Record *known = cache_find(states->cache, memo.key);
    if (known && known->digest_count == 1) {
        state.use = (FileUse){path, FILE_READ, known->digests[0]};
        return state;
    }
    PlushArena *scratch = plush_arena_create(states->arena);
    state.young = is_young(state.note.stamp);
    state.use = read_digest(scratch, path);
    FileNote after = file_note(path);
    if (!state.young && state.use.role == FILE_READ && file_note_equal(&state.note, &after))
        cache_add(scratch, states->cache, &memo, NULL);
    plush_arena_destroy(scratch);
    return state;
}

static FileState *state_of(FileStates *states, const char *path)
{
    guard_lock(&states->lock);
    FileState *state = map_get_name(&states->by_path, path);
    if (!state) {
        FileState found = examine(states, string_copy(states->arena, path));
        state = PLUSH_COPY(states->arena, FileState, &found, 1);
        *map_slot_name(states->arena, &states->by_path, state->note.path) = state;
    }
    guard_unlock(&states->lock);
    return state;
}

FileUse file_states_look(FileStates *states, const char *path) { return state_of(states, path)->use; }

bool file_states_knows(FileStates *states, const char *path)
{
    pthread_mutex_lock(&states->lock);
    bool known = map_get_name(&states->by_path, path) != NULL;
    pthread_mutex_unlock(&states->lock);
    return known;
}

static bool use_equal(FileUse a, FileUse b) { return a.role == b.role && digest_equal(a.digest, b.digest); }

bool file_states_match(FileStates *states, const Record *record)
{
    for (size_t i = 0; i < record->file_count; i++) {
        FileUse then = record->files[i];
        FileUse now =
            then.role == FILE_WRITTEN ? file_use_written(file_note(then.path)) : file_states_look(states, then.path);
        if (!use_equal(then, now))
            return false;
    }
    return true;
}

static bool complain(FileStates *states, const char *path, PlushError *error)
{
    return plush_error_set(error, "%s changed during the run: run again once it is complete",
                           path_brief(states->arena, path));
}

bool file_states_confirm(PlushArena *arena, FileStates *states, FileNotes read, FileUses *uses, PlushError *error)
{
    for (size_t i = 0; i < read.count; i++) {
        const FileState *state = state_of(states, read.items[i].path);
        FileNote now = file_note(state->note.path);
        if (!file_note_equal(&state->note, &read.items[i]) || !file_note_equal(&state->note, &now))
            return complain(states, now.path, error);
        LIST_PUSH(arena, uses, state->use);
    }
    return true;
}

bool file_states_changed(FileStates *states, const char *path, PlushError *error)
{
    FileState *state = state_of(states, path);
    FileNote now = file_note(path);
    bool same = file_note_equal(&state->note, &now);
    if (same && state->young) {
        PlushArena *scratch = plush_arena_create(states->arena);
        same = use_equal(state->use, read_digest(scratch, path));
        state->young = !same;
        plush_arena_destroy(scratch);
    }
    return !same && !complain(states, path, error);
}
