#include "base/packed.h"

const void *unpack_bytes(Unpacker *from, size_t size)
{
    from->failed |= size > from->left;
    if (from->failed)
        return NULL;
    const char *bytes = from->at;
    from->at += size;
    from->left -= size;
    return bytes;
}

void unpack_into(Unpacker *from, void *variable, size_t size)
{
    const void *bytes = unpack_bytes(from, size);
    if (bytes)
        memcpy(variable, bytes, size);
    else
        memset(variable, 0, size);
}

const char *unpack_string(Unpacker *from)
{
    const char *string = unpack_bytes(from, strnlen(from->at, from->left) + 1);
    return string ? string : "";
}

size_t unpack_count(Unpacker *from)
{
    uint32_t count;
    UNPACK(from, count);
    from->failed |= count > from->left;
    return from->failed ? 0 : count;
}

void pack_count(Text *text, size_t count)
{
    uint32_t narrow = (uint32_t)count;
    PACK(text, narrow);
}
