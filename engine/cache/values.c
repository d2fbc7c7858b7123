#include "engine/cache/values.h"

#include "base/digest.h"
#include "base/files.h"
#include "engine/cache/log.h"
#include "value/buffer.h"

#include <unistd.h>

const char *values_buffer_path(PlushArena *arena, const char *folder, PlushDigest digest)
{
    DigestName name = digest_name(digest);
    return plush_format(arena, "%s/buffers/%.1s/%s", folder, name.text, name.text);
}

static bool write_buffer(PlushArena *arena, const char *folder, const void *buffer, PlushError *error)
{
    const char *path = values_buffer_path(arena, folder, buffer_digest(buffer));
    size_t size = buffer_size(buffer);
    return file_note(path).stamp.size == size || plush_save(arena, path, buffer, size, error);
}

bool values_write(const char *folder, const Sealed *const *values, size_t count, Text *entry, PlushError *error)
{
    Text bodies = {entry->arena};
    BufferList large = {0};
    for (size_t i = 0; i < count; i++)
        stored_write(&bodies, &large, values[i]);
    pack_count(entry, large.count);
    for (size_t i = 0; i < large.count; i++) {
        PlushDigest digest = buffer_digest(large.items[i]);
        PACK(entry, digest);
        if (!write_buffer(entry->arena, folder, large.items[i], error))
            return false;
    }
    text_add(entry, bodies.bytes, bodies.size);
    return true;
}

// Leaves `from` at the first value.
static DigestList open_entry(PlushArena *arena, const Record *record, Unpacker *from)
{
    const char *bytes = record->values.size ? log_read_pack(arena, record->log, record->values) : NULL;
    *from = bytes ? (Unpacker){bytes, record->values.size} : (Unpacker){"", .failed = true};
    DigestList digests = {.count = unpack_count(from)};
    digests.items = PLUSH_NEW_RAW(arena, PlushDigest, digests.count);
    unpack_into(from, digests.items, digests.count * sizeof *digests.items);
    return digests;
}

DigestList values_buffers(PlushArena *arena, const Record *record)
{
    Unpacker from;
    return open_entry(arena, record, &from);
}

typedef struct {
    PlushArena *arena;
    const char *folder;
} Shelf;

static bool read_buffer(void *context, PlushDigest digest, void *buffer)
{
    const Shelf *shelf = context;
    PlushArena *scratch = plush_arena_create(shelf->arena);
    const char *path = values_buffer_path(scratch, shelf->folder, digest);
    PlushError ignored;
    const PlushFile *file = plush_files_open(files_create(scratch, NULL), path, &ignored);
    bool sound = file && plush_file_read(file, 0, buffer, buffer_size(buffer), &ignored) &&
                 digest_equal(buffer_digest(buffer), digest);
    if (file && !sound)
        unlink(path);
    plush_arena_destroy(scratch);
    return sound;
}

bool values_read(PlushArena *arena, const char *folder, const Record *record, const Sealed **values)
{
    Unpacker from;
    open_entry(arena, record, &from);
    for (size_t i = 0; i < record->digest_count; i++) {
        values[i] = stored_read(arena, &from, read_buffer, &(Shelf){arena, folder});
        if (!values[i] || !digest_equal(values[i]->digest, record->digests[i]))
            return false;
    }
    return true;
}
