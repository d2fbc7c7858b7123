#include "engine/cache/record.h"

#include <xxhash.h>

enum { ENTRY_MAGIC = 0x31736c70, ENTRY_ALIGNMENT = 8 };

typedef struct {
    uint32_t magic, size; // The size counts what follows the frame.
    uint64_t checksum;
} Frame;

typedef struct {
    PlushDigest key;
    PackSpan values;
    uint32_t reads, digest_count;
} Head;

void file_use_pack(Text *bytes, const FileUse *use)
{
    pack_string(bytes, use->path);
    PACK(bytes, use->role);
    PACK(bytes, use->digest);
}

FileUse file_use_unpack(Unpacker *from)
{
    FileUse use = {unpack_string(from)};
    UNPACK(from, use.role);
    UNPACK(from, use.digest);
    return use;
}

void record_write(Text *bytes, const Record *record)
{
    static const char padding[ENTRY_ALIGNMENT];
    size_t start = bytes->size;
    Frame frame = {ENTRY_MAGIC};
    Head head = {record->key, record->values, record->reads, record->digest_count};
    PACK(bytes, frame);
    PACK(bytes, head);
    text_add(bytes, record->digests, record->digest_count * sizeof *record->digests);
    pack_count(bytes, record->file_count);
    for (size_t i = 0; i < record->file_count; i++)
        file_use_pack(bytes, &record->files[i]);
    pack_count(bytes, record->warning_count);
    for (size_t i = 0; i < record->warning_count; i++)
        pack_string(bytes, record->warnings[i]);
    text_add(bytes, padding, (start - bytes->size) % ENTRY_ALIGNMENT);

    frame.size = (uint32_t)(bytes->size - start - sizeof frame);
    frame.checksum = XXH3_64bits(bytes->bytes + start + sizeof frame, frame.size);
    memcpy(bytes->bytes + start, &frame, sizeof frame);
}

static bool decode(PlushArena *arena, Unpacker from, Record *record)
{
    Head head;
    UNPACK(&from, head);
    *record = (Record){head.key, head.reads, head.digest_count, .values = head.values};
    record->digests = unpack_bytes(&from, head.digest_count * sizeof *record->digests);
    if ((record->file_count = (uint32_t)unpack_count(&from))) {
        FileUse *files = PLUSH_NEW_RAW(arena, FileUse, record->file_count);
        for (size_t i = 0; i < record->file_count; i++)
            files[i] = file_use_unpack(&from);
        record->files = files;
    }
    if ((record->warning_count = (uint32_t)unpack_count(&from))) {
        const char **warnings = PLUSH_NEW_RAW(arena, const char *, record->warning_count);
        for (size_t i = 0; i < record->warning_count; i++)
            warnings[i] = unpack_string(&from);
        record->warnings = warnings;
    }
    return !from.failed;
}

bool record_read(PlushArena *arena, const char *bytes, size_t size, size_t *offset, Record *record, bool *damaged)
{
    Frame frame;
    bool unfinished = false;
    for (size_t at = *offset; at + sizeof frame <= size; at += ENTRY_ALIGNMENT) {
        const char *payload = bytes + at + sizeof frame;
        memcpy(&frame, bytes + at, sizeof frame);
        bool framed = frame.magic == ENTRY_MAGIC && frame.size % ENTRY_ALIGNMENT == 0;
        bool whole = frame.size <= size - at - sizeof frame;
        if (framed && whole && XXH3_64bits(payload, frame.size) == frame.checksum &&
            decode(arena, (Unpacker){payload, frame.size}, record)) {
            *damaged |= at != *offset;
            *offset = at + sizeof frame + frame.size;
            return true;
        }
        unfinished |= framed && !whole;
        *damaged |= !unfinished;
    }
    return false;
}
