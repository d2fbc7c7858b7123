#include "engine/cache/store.h"

#include "base/digest.h"
#include "value/buffer.h"

#include <math.h>

enum { FIRST_BUCKETS = 64, OVERHEAD_BYTES = 2048 };

struct Pin {
    const Sealed *value;
    int count;
    double wanted_until;
    Pin *next_in_bucket;
    Pin *older, *newer; // In a ring of the unpinned.
};

struct Store {
    PlushArena *arena;
    uint64_t budget;
    Pin **buckets;
    size_t bucket_count, count;
    Pin *spare;
    Pin passing, lasting; // The heads of the rings: values that are wanted for a while, and for good.
    double frame;
};

static void release_all(void *thing)
{
    const Store *store = thing;
    for (size_t i = 0; i < store->bucket_count; i++)
        for (const Pin *pin = store->buckets[i]; pin; pin = pin->next_in_bucket)
            sealed_release(pin->value);
}

Store *store_create(PlushArena *arena, uint64_t budget)
{
    Store *store = PLUSH_NEW(arena, Store, 1);
    *store = (Store){arena, budget, PLUSH_NEW(arena, Pin *, FIRST_BUCKETS), FIRST_BUCKETS, .frame = -INFINITY};
    store->passing.older = store->passing.newer = &store->passing;
    store->lasting.older = store->lasting.newer = &store->lasting;
    plush_arena_defer(arena, release_all, store);
    return store;
}

static Pin **link_to(Store *store, PlushDigest digest)
{
    Pin **link = &store->buckets[digest.low & (store->bucket_count - 1)];
    while (*link && !digest_equal((*link)->value->digest, digest))
        link = &(*link)->next_in_bucket;
    return link;
}

static void leave_ring(Pin *pin)
{
    pin->older->newer = pin->newer;
    pin->newer->older = pin->older;
}

static void drop(Store *store, Pin *pin)
{
    leave_ring(pin);
    *link_to(store, pin->value->digest) = pin->next_in_bucket;
    sealed_release(pin->value);
    pin->next_in_bucket = store->spare;
    store->spare = pin;
    store->count--;
}

static void trim(Store *store)
{
    while (buffer_total() + store->count * OVERHEAD_BYTES > store->budget) {
        Pin *ring = store->passing.newer != &store->passing ? &store->passing : &store->lasting;
        if (ring->newer == ring)
            return;
        drop(store, ring->newer);
    }
}

static void grow(Store *store)
{
    Pin **old = store->buckets;
    size_t old_count = store->bucket_count;
    store->buckets = PLUSH_NEW(store->arena, Pin *, 2 * old_count);
    store->bucket_count *= 2;
    for (size_t i = 0; i < old_count; i++)
        for (Pin *pin = old[i], *next; pin; pin = next) {
            next = pin->next_in_bucket;
            pin->next_in_bucket = NULL;
            *link_to(store, pin->value->digest) = pin;
        }
}

Pin *store_find(Store *store, PlushDigest digest)
{
    Pin *pin = *link_to(store, digest);
    if (pin && !pin->count++)
        leave_ring(pin);
    return pin;
}

Pin *store_add(Store *store, const Sealed *value)
{
    Pin *pin = store_find(store, value->digest);
    if (pin)
        return pin;
    if (store->count == store->bucket_count)
        grow(store);
    pin = store->spare ? store->spare : PLUSH_NEW(store->arena, Pin, 1);
    store->spare = pin->next_in_bucket;
    *pin = (Pin){value, 1, -INFINITY};
    sealed_retain(value);
    *link_to(store, value->digest) = pin;
    store->count++;
    trim(store);
    return pin;
}

const Sealed *pin_value(const Pin *pin) { return pin->value; }

void store_unpin(Store *store, Pin *pin, double wanted_until)
{
    pin->wanted_until = fmax(pin->wanted_until, wanted_until);
    if (--pin->count)
        return;
    Pin *ring = pin->wanted_until == INFINITY ? &store->lasting : &store->passing;
    pin->older = ring->older;
    pin->newer = ring;
    ring->older->newer = pin;
    ring->older = pin;
    if (pin->wanted_until < store->frame)
        drop(store, pin);
    trim(store);
}

void store_pass(Store *store, double frame)
{
    store->frame = frame;
    for (Pin *pin = store->passing.newer, *next; pin != &store->passing; pin = next) {
        next = pin->newer;
        if (pin->wanted_until < frame)
            drop(store, pin);
    }
}
