// Open addressing with linear probing, at most half full.
#include "base/map.h"

#include "base/random.h"

#include <string.h>
#include <xxhash.h>

enum { SMALLEST_CAPACITY = 8 };

struct MapSlot {
    const void *key; // NULL if the slot is free.
    uint32_t size, hash;
    void *value;
};

struct IndexSlot {
    uint64_t key;
    int32_t value;
    bool used;
};

static size_t capacity_for(size_t count)
{
    size_t capacity = SMALLEST_CAPACITY;
    while (capacity < 2 * count)
        capacity *= 2;
    return capacity;
}

static MapSlot key_slot(const void *key, size_t size)
{
    return (MapSlot){key, (uint32_t)size, (uint32_t)XXH3_64bits(key, size)};
}

static MapSlot *probe(const Map *map, MapSlot wanted)
{
    for (size_t i = wanted.hash;; i++) {
        MapSlot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->key ||
            (slot->hash == wanted.hash && slot->size == wanted.size && !memcmp(slot->key, wanted.key, wanted.size)))
            return slot;
    }
}

void map_reserve(PlushArena *arena, Map *map, size_t count)
{
    if (2 * count <= map->capacity)
        return;
    Map grown = {.count = map->count, .capacity = capacity_for(count)};
    grown.slots = PLUSH_NEW(arena, MapSlot, grown.capacity);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key)
            *probe(&grown, map->slots[i]) = map->slots[i];
    *map = grown;
}

void *map_get(const Map *map, const void *key, size_t size)
{
    return map->count ? probe(map, key_slot(key, size))->value : NULL;
}

void **map_slot(PlushArena *arena, Map *map, const void *key, size_t size)
{
    map_reserve(arena, map, map->count + 1);
    MapSlot wanted = key_slot(key, size), *slot = probe(map, wanted);
    if (!slot->key) {
        *slot = wanted;
        map->count++;
    }
    return &slot->value;
}

void *map_get_name(const Map *map, const char *name) { return map_get(map, name, strlen(name)); }
void **map_slot_name(PlushArena *arena, Map *map, const char *name) { return map_slot(arena, map, name, strlen(name)); }

static IndexSlot *probe_index(const IndexMap *map, uint64_t key)
{
    for (size_t i = random_mix(key);; i++) {
        IndexSlot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->used || slot->key == key)
            return slot;
    }
}

int32_t index_map_get(const IndexMap *map, uint64_t key)
{
    const IndexSlot *slot = map->count ? probe_index(map, key) : NULL;
    return slot && slot->used ? slot->value : -1;
}

int32_t *index_map_slot(PlushArena *arena, IndexMap *map, uint64_t key)
{
    if (2 * (map->count + 1) > map->capacity) {
        IndexMap grown = {.count = map->count, .capacity = capacity_for(map->count + 1)};
        grown.slots = PLUSH_NEW(arena, IndexSlot, grown.capacity);
        for (size_t i = 0; i < map->capacity; i++)
            if (map->slots[i].used)
                *probe_index(&grown, map->slots[i].key) = map->slots[i];
        *map = grown;
    }
    IndexSlot *slot = probe_index(map, key);
    if (!slot->used) {
        *slot = (IndexSlot){key, -1, true};
        map->count++;
    }
    return &slot->value;
}
