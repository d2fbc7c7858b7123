#include "base/list.h"

#include "base/vec.h"

#include <stdlib.h>
#include <string.h>

enum { SMALLEST_CAPACITY = 4, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, SHORT_SORT = 32 };

static void *move_items(PlushArena *arena, const void *items, size_t count, size_t capacity, size_t size)
{
    void *moved = plush_arena_alloc(arena, capacity, size, false);
    return count ? memcpy(moved, items, count * size) : moved;
}

void *list_grow(PlushArena *arena, const void *items, size_t count, size_t *capacity, size_t wanted, size_t size)
{
    size_t grown = max_size(max_size(wanted, 2 * *capacity), SMALLEST_CAPACITY);
    void *moved = move_items(arena, items, count, grown, size);
    *capacity = grown;
    return moved;
}

void *array_extend(PlushArena *arena, const void *items, size_t count, size_t size)
{
    bool full = (count & (count - 1)) == 0; // The capacity is the next power of two.
    return full ? move_items(arena, items, count, max_size(2 * count, 1), size) : (void *)items;
}

static void insertion_sort(uint64_t *keys, int32_t *payload, size_t count)
{
    for (size_t i = 1; i < count; i++)
        for (size_t j = i; j > 0 && keys[j - 1] > keys[j]; j--) {
            uint64_t key = keys[j];
            keys[j] = keys[j - 1];
            keys[j - 1] = key;
            if (payload) {
                int32_t item = payload[j];
                payload[j] = payload[j - 1];
                payload[j - 1] = item;
            }
        }
}

typedef struct {
    uint64_t *keys;
    int32_t *payload;
} Rows;

static void sort_by_digit(Rows from, Rows to, size_t count, int shift)
{
    size_t next[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        next[(from.keys[i] >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        next[digit] += next[digit - 1];
    for (size_t i = 0; i < count; i++) {
        size_t place = next[(from.keys[i] >> shift) % DIGITS]++;
        to.keys[place] = from.keys[i];
        if (from.payload)
            to.payload[place] = from.payload[i];
    }
}

// A radix sort that skips the digits in which no keys differ.
void sort_keys(PlushArena *arena, uint64_t *keys, int32_t *payload, size_t count)
{
    if (count <= SHORT_SORT) {
        insertion_sort(keys, payload, count);
        return;
    }
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= keys[i] ^ keys[0];

    PlushArena *scratch = plush_arena_create(arena);
    Rows from = {keys, payload};
    Rows to = {PLUSH_NEW_RAW(scratch, uint64_t, count), payload ? PLUSH_NEW_RAW(scratch, int32_t, count) : NULL};
    for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((differing >> shift) % DIGITS == 0)
            continue;
        plush_poll();
        sort_by_digit(from, to, count, shift);
        Rows sorted = to;
        to = from;
        from = sorted;
    }
    if (from.keys != keys) {
        memcpy(keys, from.keys, count * sizeof *keys);
        if (payload)
            memcpy(payload, from.payload, count * sizeof *payload);
    }
    plush_arena_destroy(scratch);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void sort_names(const char **names, size_t count)
{
    if (count)
        qsort(names, count, sizeof *names, compare_names);
}

static int compare_numbers(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

void sort_numbers(double *numbers, size_t count)
{
    if (count)
        qsort(numbers, count, sizeof *numbers, compare_numbers);
}
