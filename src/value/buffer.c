#include "value/buffer.h"

#include "base/digest.h"
#include "base/memory.h"
#include "value/scan.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum {
    HEADER_BYTES = MEMORY_ALIGNMENT,
    TAIL_BYTES = 64,        // So that a vector load at the last item stays inside.
    SCAN_BYTES = 256 << 10, // Stays in the cache between the digest and the other facts.
    SCANS_AT_ONCE = 64,
    MAGIC = 0x62756621,
};

enum { FACTS_UNKNOWN, FACTS_BEING_STORED, FACTS_KNOWN };

typedef struct {
    BufferFacts facts;
    size_t size;
    atomic_int references;
    _Atomic uint8_t state;
    uint8_t scalar;
    uint32_t magic;
} Header;

_Static_assert(sizeof(Header) <= HEADER_BYTES, "the header must fit before the items");

static const BufferFacts NO_FACTS = {
    .finite = true, .low = INT32_MAX, .high = INT32_MIN, .least_step = INT32_MAX, .greatest_step = INT32_MIN};

static _Atomic uint64_t total_bytes;

static Header *header_of(const void *buffer) { return (Header *)((const char *)buffer - HEADER_BYTES); }

static void release(void *buffer)
{
    Header *header = header_of(buffer);
    if (--header->references)
        return;
    total_bytes -= header->size;
    header->magic = 0;
    memory_give(header, HEADER_BYTES + header->size + TAIL_BYTES);
}

void *buffer_create(PlushArena *arena, size_t count, size_t item_size, Scalar scalar)
{
    size_t size = memory_size(count, item_size);
    Header *header = memory_take(HEADER_BYTES + size + TAIL_BYTES);
    *header = (Header){.size = size, .references = 1, .scalar = (uint8_t)scalar, .magic = MAGIC};
    char *items = (char *)header + HEADER_BYTES;
    memset(items + size, 0, TAIL_BYTES);
    total_bytes += size;
    plush_arena_defer(arena, release, items);
    return items;
}

void buffer_hold(PlushArena *arena, const void *buffer)
{
    header_of(buffer)->references++;
    plush_arena_defer(arena, release, (void *)buffer);
}

bool buffer_is_one(const void *address)
{
    return address && (uintptr_t)address % MEMORY_ALIGNMENT == 0 && header_of(address)->magic == MAGIC;
}

size_t buffer_size(const void *buffer) { return header_of(buffer)->size; }
Scalar buffer_scalar(const void *buffer) { return header_of(buffer)->scalar; }
uint64_t buffer_total(void) { return total_bytes; }

static BufferFacts scan_range(const void *buffer, size_t begin, size_t end)
{
    const void *bytes = (const char *)buffer + begin;
    size_t size = end - begin;
    BufferFacts facts = NO_FACTS;
    facts.digest = digest_bytes(bytes, size);
    switch (buffer_scalar(buffer)) {
    case SCALAR_BYTE:
        break;
    case SCALAR_INT:
        SIMD_CALL(scan_ints)(bytes, size / sizeof(int32_t), end < buffer_size(buffer), &facts);
        break;
    case SCALAR_FLOAT:
        facts.finite = SIMD_CALL(scan_finite)(bytes, size / sizeof(float));
        break;
    case SCALAR_DOUBLE:
        for (size_t i = 0; i < size / sizeof(double); i++)
            facts.finite &= isfinite(((const double *)bytes)[i]) != 0;
    }
    return facts;
}

typedef struct {
    const void *buffer;
    size_t offset;
    BufferFacts pieces[SCANS_AT_ONCE];
} Scan;

static void scan_chunk(void *context, PlushChunk chunk)
{
    Scan *scan = context;
    scan->pieces[chunk.index] = scan_range(scan->buffer, scan->offset + chunk.begin, scan->offset + chunk.end);
}

static void add_piece(BufferFacts *facts, const BufferFacts *piece)
{
    PlushDigest pair[] = {facts->digest, piece->digest};
    facts->digest = digest_bytes(pair, sizeof pair);
    facts->finite &= piece->finite;
    facts->low = piece->low < facts->low ? piece->low : facts->low;
    facts->high = piece->high > facts->high ? piece->high : facts->high;
    facts->least_step = piece->least_step < facts->least_step ? piece->least_step : facts->least_step;
    facts->greatest_step = piece->greatest_step > facts->greatest_step ? piece->greatest_step : facts->greatest_step;
}

static BufferFacts scan_buffer(const void *buffer)
{
    size_t size = buffer_size(buffer), batch = (size_t)SCANS_AT_ONCE * SCAN_BYTES;
    if (size <= SCAN_BYTES)
        return scan_range(buffer, 0, size);
    BufferFacts facts = NO_FACTS;
    for (Scan scan = {buffer}; scan.offset < size; scan.offset += batch) {
        size_t bytes = size - scan.offset < batch ? size - scan.offset : batch;
        plush_parallel(bytes, SCAN_BYTES, scan_chunk, &scan);
        for (size_t i = 0; i < plush_chunk_count(bytes, SCAN_BYTES); i++)
            add_piece(&facts, &scan.pieces[i]);
    }
    return facts;
}

// Threads that ask at once each scan, and the first to finish stores what all of them found.
BufferFacts buffer_facts(const void *buffer)
{
    Header *header = header_of(buffer);
    if (header->state == FACTS_KNOWN)
        return header->facts;
    BufferFacts facts = scan_buffer(buffer);
    uint8_t expected = FACTS_UNKNOWN;
    if (atomic_compare_exchange_strong(&header->state, &expected, FACTS_BEING_STORED)) {
        header->facts = facts;
        header->state = FACTS_KNOWN;
    }
    return facts;
}
