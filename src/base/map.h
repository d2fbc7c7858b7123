// Hash maps in an arena. All zero is an empty map. They cannot be iterated, so no result depends on their order.
#pragma once

#include "plush/base.h"

typedef struct MapSlot MapSlot;

// From bytes to a pointer. Keys are not copied: they must outlive the map.
typedef struct {
    MapSlot *slots;
    size_t count, capacity;
} Map;

// NULL if absent.
void *map_get(const Map *map, const void *key, size_t size);
// The key's value, added as NULL if absent. The address holds until the next addition.
void **map_slot(PlushArena *arena, Map *map, const void *key, size_t size);
void *map_get_name(const Map *map, const char *name);
void **map_slot_name(PlushArena *arena, Map *map, const char *name);
void map_reserve(PlushArena *arena, Map *map, size_t count);

typedef struct IndexSlot IndexSlot;

// From a number, such as an edge's two points, to an index.
typedef struct {
    IndexSlot *slots;
    size_t count, capacity;
} IndexMap;

// -1 if absent.
int32_t index_map_get(const IndexMap *map, uint64_t key);
// The key's index, added as -1 if absent. The address holds until the next addition.
int32_t *index_map_slot(PlushArena *arena, IndexMap *map, uint64_t key);

// The same for (a, b) and (b, a).
static inline uint64_t pair_key(int32_t a, int32_t b)
{
    return a < b ? (uint64_t)a << 32 | (uint32_t)b : (uint64_t)b << 32 | (uint32_t)a;
}
