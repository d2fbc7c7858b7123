#include "engine/language/origin.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/parcel.h"
#include "base/path.h"
#include "base/shipped.h"

#include <stdlib.h>

enum { MAX_FILE_BYTES = 256 << 20 };

NameList split_path(PlushArena *arena, const char *list)
{
    NameList folders = {0};
    char *rest, *item = strtok_r(string_copy(arena, list ? list : ""), ":", &rest);
    for (; item; item = strtok_r(NULL, ":", &rest))
        LIST_PUSH(arena, &folders, path_absolute(arena, item));
    return folders;
}

NameList search_path(PlushArena *arena) { return split_path(arena, getenv("PLUSH_PATH")); }

void origin_set_call(Origin *origin, const char *path, const PlushGraphOptions *options)
{
    origin->path = string_copy(origin->arena, path);
    origin_set_options(origin, options);
}

void origin_set_options(Origin *origin, const PlushGraphOptions *options)
{
    PlushArena *arena = origin->arena;
    origin->folder = path_absolute(arena, ".");
    if (!options)
        return;
    NameList files = {0}, sets = {0};
    for (size_t i = 0; i < options->params_file_count; i++)
        LIST_PUSH(arena, &files, path_absolute(arena, shipped_path(arena, options->params_files[i])));
    for (size_t i = 0; i < options->set_count; i++)
        LIST_PUSH(arena, &sets, string_copy(arena, options->sets[i]));
    const char *row = options->row ? string_copy(arena, options->row) : NULL;
    origin->options = (PlushGraphOptions){NULL, files.items, files.count, row, sets.items, sets.count};
}

// Files.

OriginFile *origin_note(Origin *origin, const char *path)
{
    OriginFile *file = map_get_name(&origin->files_by_path, path);
    if (file)
        return file;
    file = PLUSH_COPY(origin->arena, OriginFile, &(OriginFile){string_copy(origin->arena, path)}, 1);
    *map_slot_name(origin->arena, &origin->files_by_path, file->path) = file;
    LIST_PUSH(origin->arena, &origin->files, file);
    return file;
}

bool origin_has(Origin *origin, const char *path)
{
    return origin_note(origin, path)->bytes || (!origin->frozen && file_note(path).exists);
}

const char *origin_real_path(Origin *origin, const char *path)
{
    OriginFile *file = origin_note(origin, path);
    char *real = file->real || origin->frozen ? NULL : realpath(path, NULL);
    if (real) {
        plush_arena_defer(origin->arena, free, real);
        file->real = real;
    }
    return file->real ? file->real : file->path;
}

const char *origin_read(Origin *origin, const char *path, size_t *size, PlushError *error)
{
    OriginFile *known = origin_note(origin, path);
    if (!known->bytes && origin->frozen) {
        plush_error_set(error, "%s is not part of the frozen graph", path);
    } else if (!known->bytes) {
        PlushArena *scratch = plush_arena_create(origin->arena);
        const PlushFile *file = plush_files_open(files_create(scratch, NULL), path, error);
        known->size = file ? plush_file_size(file) : 0;
        if (known->size > MAX_FILE_BYTES)
            plush_error_set(error, "%s is larger than %d MB", path_brief(scratch, path), MAX_FILE_BYTES >> 20);
        else if (file)
            known->bytes = plush_file_read_all(origin->arena, file, error);
        plush_arena_destroy(scratch);
    }
    *size = known->size;
    return known->bytes;
}

// The frozen form: the build, the call, PLUSH_PATH, the range, the files, and a digest of all that.

static void pack_call(Text *bytes, const Origin *origin)
{
    const PlushGraphOptions *options = &origin->options;
    pack_string(bytes, origin->path);
    pack_string(bytes, origin->folder);
    pack_string(bytes, options->row ? options->row : "");
    pack_strings(bytes, options->params_files, options->params_file_count);
    pack_strings(bytes, options->sets, options->set_count);
}

static void unpack_call(Unpacker *from, Origin *origin)
{
    origin->path = unpack_string(from);
    origin->folder = unpack_string(from);
    const char *row = unpack_string(from);
    NameList files = unpack_strings(origin->arena, from), sets = unpack_strings(origin->arena, from);
    origin->options = (PlushGraphOptions){NULL, files.items, files.count, *row ? row : NULL, sets.items, sets.count};
}

PlushDigest origin_identity(const Origin *origin)
{
    if (!origin->path)
        return (PlushDigest){0};
    Text bytes = {plush_arena_create(origin->arena)};
    pack_call(&bytes, origin);
    PlushDigest digest = digest_bytes(bytes.bytes, bytes.size);
    plush_arena_destroy(bytes.arena);
    return digest;
}

Text origin_freeze(PlushArena *arena, const Origin *origin, const char *build, PlushRange range)
{
    Text bytes = {arena};
    pack_string(&bytes, build);
    pack_call(&bytes, origin);
    pack_strings(&bytes, origin->search.items, origin->search.count);
    PACK(&bytes, range);
    pack_count(&bytes, origin->files.count);
    for (size_t i = 0; i < origin->files.count; i++) {
        const OriginFile *file = origin->files.items[i];
        size_t stored = file->bytes ? file->size + 1 : 0; // With its NUL.
        pack_string(&bytes, file->path);
        pack_string(&bytes, file->real ? file->real : file->path);
        pack_count(&bytes, stored);
        text_add(&bytes, file->bytes ? file->bytes : "", stored);
    }
    parcel_seal(&bytes);
    return bytes;
}

bool origin_thaw(Origin *origin, const char *build, PlushError *error)
{
    if (origin->options.params_file_count || origin->options.set_count || origin->options.row)
        return plush_error_set(error, "a frozen graph takes no --set, --params or --row");
    Unpacker from;
    if (!parcel_open(origin->arena, origin->path, &from, error))
        return false;
    const char *freezer = unpack_string(&from);
    if (!string_equal(freezer, build))
        return plush_error_set(error,
                               "build %.12s of plush froze this graph, and this is build %.12s: submit it again, with "
                               "the same plush on every machine",
                               freezer, build);
    unpack_call(&from, origin);
    origin->search = unpack_strings(origin->arena, &from);
    UNPACK(&from, origin->range);
    for (size_t left = unpack_count(&from); left; left--) {
        OriginFile *file = origin_note(origin, unpack_string(&from));
        file->real = unpack_string(&from);
        size_t stored = unpack_count(&from);
        file->bytes = stored ? unpack_bytes(&from, stored) : NULL;
        file->size = stored ? stored - 1 : 0;
    }
    origin->frozen = origin->timed = true;
    return true;
}
