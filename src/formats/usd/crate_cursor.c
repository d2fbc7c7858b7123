// Bytes, blocks and integers out of a crate, with every count checked against the size of the file.
#include "base/guard.h"
#include "formats/usd/crate.h"

#include <inttypes.h>
#include <lz4.h>
#include <string.h>

enum { MOST_INFLATION = 255 }; // LZ4 can do no better.

void crate_damaged(const CrateCursor *cursor, const char *what)
{
    guard_raise("%s is cut short or damaged at byte %" PRIu64 " of %" PRIu64 ": %s", cursor->crate->name, cursor->at,
                plush_file_size(cursor->crate->file), what);
}

size_t crate_expect(const CrateCursor *cursor, uint64_t count, size_t item_size)
{
    uint64_t size = plush_file_size(cursor->crate->file);
    if (cursor->at > size || count > (size - cursor->at) / item_size)
        crate_damaged(cursor, "data runs past the end");
    return count;
}

static void fetch(const CrateCursor *cursor, void *bytes, size_t size)
{
    PlushError error;
    if (!plush_file_read(cursor->crate->file, cursor->at, bytes, size, &error))
        guard_raise("%s", error.message);
}

void crate_read(CrateCursor *cursor, void *bytes, size_t size)
{
    crate_expect(cursor, size, 1);
    if (size > sizeof cursor->window) {
        fetch(cursor, bytes, size);
    } else {
        if (cursor->at < cursor->window_start || cursor->at + size > cursor->window_start + cursor->window_size) {
            cursor->window_start = cursor->at;
            cursor->window_size = min_size(sizeof cursor->window, plush_file_size(cursor->crate->file) - cursor->at);
            fetch(cursor, cursor->window, cursor->window_size);
        }
        memcpy(bytes, cursor->window + (cursor->at - cursor->window_start), size);
    }
    cursor->at += size;
}

uint32_t crate_u32(CrateCursor *cursor)
{
    uint32_t number;
    crate_read(cursor, &number, sizeof number);
    return number;
}

uint64_t crate_u64(CrateCursor *cursor)
{
    uint64_t number;
    crate_read(cursor, &number, sizeof number);
    return number;
}

void *crate_array(CrateCursor *cursor, uint64_t count, size_t item_size)
{
    void *items = plush_arena_alloc(cursor->arena, crate_expect(cursor, count, item_size), item_size, false);
    crate_read(cursor, items, count * item_size);
    return items;
}

// The first byte counts the blocks, each with its size before it; 0 stands for one block with no size.
char *crate_inflate(CrateCursor *cursor, uint64_t capacity, size_t *size)
{
    size_t packed = crate_expect(cursor, crate_u64(cursor), 1);
    if (!packed)
        crate_damaged(cursor, "a compressed block is empty");
    uint64_t end = cursor->at + packed;
    uint8_t blocks;
    crate_read(cursor, &blocks, 1);
    capacity = min_size(capacity, packed * MOST_INFLATION);
    char *bytes = PLUSH_NEW_RAW(cursor->arena, char, capacity + 1);
    *size = 0;
    for (unsigned i = 0; i < (blocks ? blocks : 1U); i++) {
        size_t length = blocks ? crate_u32(cursor) : packed - 1;
        int room = (int)min_size(capacity - *size, LZ4_MAX_INPUT_SIZE), got = -1;
        if (length <= INT32_MAX && cursor->at + length <= end)
            got = LZ4_decompress_safe(crate_array(cursor, length, 1), bytes + *size, (int)length, room);
        if (got < 0)
            crate_damaged(cursor, "a compressed block does not unpack");
        *size += (size_t)got;
    }
    bytes[*size] = 0;
    cursor->at = end;
    return bytes;
}

static int64_t signed_at(const char *bytes, size_t size)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, size);
    size_t spare = 64 - 8 * size;
    return (int64_t)(bits << spare) >> spare;
}

// The commonest step, then two bits for each step: that one, or one that follows in a quarter, half or all the width.
void *crate_integers(CrateCursor *cursor, uint64_t count, size_t item_size)
{
    if (count > PLUSH_MAX_COUNT)
        crate_damaged(cursor, "an array claims billions of integers");
    size_t size, used = item_size + (count + 3) / 4;
    const char *bytes = crate_inflate(cursor, used + count * item_size, &size);
    if (count && size < used)
        crate_damaged(cursor, "an array has fewer integers than it claims");
    void *items = plush_arena_alloc(cursor->arena, count, item_size, false);
    uint64_t common = count ? (uint64_t)signed_at(bytes, item_size) : 0, number = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned code = (unsigned char)bytes[item_size + i / 4] >> 2 * (i % 4) & 3;
        size_t width = code ? item_size >> (3 - code) : 0;
        if (used + width > size)
            crate_damaged(cursor, "an array has fewer integers than it claims");
        number += code ? (uint64_t)signed_at(bytes + used, width) : common;
        used += width;
        if (item_size == sizeof(uint32_t))
            ((uint32_t *)items)[i] = (uint32_t)number;
        else
            ((uint64_t *)items)[i] = number;
    }
    return items;
}

const char *crate_token(const CrateCursor *cursor, uint64_t index)
{
    if (index >= cursor->crate->token_count)
        crate_damaged(cursor, "a name is out of range");
    return cursor->crate->tokens[index];
}
