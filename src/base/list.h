// Growable arrays in an arena. All zero is an empty list.
#pragma once

#include "plush/base.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define LIST(Type)                                                                                                     \
    struct {                                                                                                           \
        Type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }

typedef LIST(int32_t) IndexList;
typedef LIST(const char *) NameList;

// Makes room for `wanted` items in all. Growing moves them.
#define LIST_RESERVE(arena, list, wanted)                                                                              \
    ((wanted) > (list)->capacity ? (void)((list)->items = list_grow(arena, (list)->items, (list)->count,               \
                                                                    &(list)->capacity, wanted, sizeof *(list)->items)) \
                                 : (void)0)

#define LIST_PUSH(arena, list, ...)                                                                                    \
    (LIST_RESERVE(arena, list, (list)->count + 1), (list)->items[(list)->count] = (__VA_ARGS__), (void)(list)->count++)

void *list_grow(PlushArena *arena, const void *items, size_t count, size_t *capacity, size_t wanted, size_t size);

// For an array with no capacity of its own, grown from empty by this call alone: returns it with room for one more.
void *array_extend(PlushArena *arena, const void *items, size_t count, size_t size);

// Sorts by key, stably, in linear time. `payload` moves with the keys, and may be NULL.
void sort_keys(PlushArena *arena, uint64_t *keys, int32_t *payload, size_t count);
// Both sort in rising order, and take NULL for an empty array. Names go by their bytes.
void sort_names(const char **names, size_t count);
void sort_numbers(double *numbers, size_t count);

// Puts two zeros after each of 16 bits. Three of these, interleaved, are a key along a Morton curve.
static inline uint64_t morton_spread(uint64_t bits)
{
    bits = (bits | bits << 16) & 0x0000ff0000ffU;
    bits = (bits | bits << 8) & 0x00f00f00f00fU;
    bits = (bits | bits << 4) & 0x0c30c30c30c3U;
    return (bits | bits << 2) & 0x249249249249U;
}
