#include "base/parcel.h"

#include "base/digest.h"
#include "base/files.h"

void pack_strings(Text *text, const char *const *strings, size_t count)
{
    pack_count(text, count);
    for (size_t i = 0; i < count; i++)
        pack_string(text, strings[i]);
}

NameList unpack_strings(PlushArena *arena, Unpacker *from)
{
    NameList strings = {0};
    for (size_t left = unpack_count(from); left; left--)
        LIST_PUSH(arena, &strings, unpack_string(from));
    return strings;
}

void parcel_seal(Text *text)
{
    PlushDigest digest = digest_bytes(text->bytes, text->size);
    PACK(text, digest);
}

bool parcel_open(PlushArena *arena, const char *path, Unpacker *from, PlushError *error)
{
    PlushArena *scratch = plush_arena_create(arena);
    const PlushFile *file = plush_files_open(files_create(scratch, NULL), path, error);
    const char *bytes = file ? plush_file_read_all(arena, file, error) : NULL;
    size_t size = bytes ? plush_file_size(file) : 0;
    plush_arena_destroy(scratch);
    if (!bytes)
        return false;
    *from = (Unpacker){bytes, size < sizeof(PlushDigest) ? 0 : size - sizeof(PlushDigest)};
    PlushDigest digest = digest_bytes(bytes, from->left);
    return (from->left && !memcmp(&digest, bytes + from->left, sizeof digest)) ||
           plush_error_set(error, "%s is damaged, or plush did not write it", path);
}
