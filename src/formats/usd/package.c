// A usdz file is a zip archive whose members are stored as they are.
#include "base/files.h"
#include "base/guard.h"
#include "base/text.h"
#include "formats/usd/layer.h"

#include <inttypes.h>

typedef struct __attribute__((packed)) {
    char signature[4];
    uint16_t version, flags, method, time, date;
    uint32_t checksum, stored_size, size;
    uint16_t name_size, extra_size;
} LocalHeader;

enum { SIZES_FOLLOW_DATA = 1 << 3 };

_Noreturn static void cut_short(const char *name, uint64_t offset)
{
    guard_raise("%s is cut short or damaged at byte %" PRIu64, name, offset);
}

const UsdPackage *usd_read_package(PlushArena *arena, const PlushFile *file, const char *name)
{
    UsdPackage *package = PLUSH_NEW(arena, UsdPackage, 1);
    PlushError error;
    for (uint64_t offset = 0;;) {
        LocalHeader header;
        if (!plush_file_read(file, offset, &header, sizeof header, &error))
            cut_short(name, offset);
        if (package->first && !memcmp(header.signature, "PK\1\2", 4)) // The directory follows the last member.
            return package;
        char *member = PLUSH_NEW(arena, char, header.name_size + 1U);
        if (memcmp(header.signature, "PK\3\4", 4) != 0 ||
            !plush_file_read(file, offset + sizeof header, member, header.name_size, &error))
            cut_short(name, offset);
        if (header.method || header.flags & SIZES_FOLLOW_DATA || header.size == UINT32_MAX)
            guard_raise("%s: %s is compressed, streamed or over 4 GB, which usdz does not allow: unzip the file, or "
                        "pack it with `usdzip`",
                        name, member);
        uint64_t start = offset + sizeof header + header.name_size + header.extra_size;
        const char *path = plush_format(arena, "%s[%s]", plush_file_path(file), member);
        const PlushFile *slice = file_slice(arena, file, start, header.size, path);
        if (!slice)
            cut_short(name, offset);
        *map_slot_name(arena, &package->members, member) = (void *)slice;
        if (!package->first && !string_ends(member, "/"))
            package->first = member;
        offset = start + header.size;
    }
}
