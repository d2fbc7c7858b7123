#include "base/digest.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

PlushDigest digest_bytes(const void *bytes, size_t size) { return SIMD_CALL(digest_kernel)(bytes, size); }

DigestName digest_name(PlushDigest digest)
{
    DigestName name;
    snprintf(name.text, sizeof name.text, "%016" PRIx64 "%016" PRIx64, digest.high, digest.low);
    return name;
}

// What does not fit is folded, with all before it, into two digests.
void hasher_add(Hasher *hasher, const void *bytes, size_t size)
{
    PlushDigest folded[2];
    if (size > sizeof hasher->bytes - hasher->size) {
        folded[0] = hasher_digest(hasher);
        folded[1] = digest_bytes(bytes, size);
        hasher->size = 0;
        bytes = folded;
        size = sizeof folded;
    }
    if (size)
        memcpy(hasher->bytes + hasher->size, bytes, size);
    hasher->size += size;
}

void hasher_add_string(Hasher *hasher, const char *string) { hasher_add(hasher, string, strlen(string) + 1); }

void hasher_add_data(Hasher *hasher, const PlushData *data)
{
    HASHER_ADD(hasher, data->type);
    switch (data->type) {
    case PLUSH_DATA_NONE:
        break;
    case PLUSH_DATA_BOOL:
        HASHER_ADD(hasher, data->flag);
        break;
    case PLUSH_DATA_NUMBER:
        HASHER_ADD(hasher, data->number);
        break;
    case PLUSH_DATA_TEXT:
        hasher_add_string(hasher, data->text);
        break;
    case PLUSH_DATA_LIST:
    case PLUSH_DATA_RECORD:
        HASHER_ADD(hasher, data->count);
        for (size_t i = 0; i < data->count; i++) {
            if (data->type == PLUSH_DATA_RECORD)
                hasher_add_string(hasher, data->items[i].key);
            hasher_add_data(hasher, &data->items[i]);
        }
    }
}

PlushDigest hasher_digest(const Hasher *hasher) { return digest_bytes(hasher->bytes, hasher->size); }
