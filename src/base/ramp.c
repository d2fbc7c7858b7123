// Ramps and animation curves.

#include "base/entry.h"
#include "base/number.h"
#include "base/text.h"
#include "plush/node.h"

#include <stdlib.h>

enum { MAX_WIDTH = 3 };

static double secant(const PlushRamp *ramp, size_t key, size_t component)
{
    const double *value = ramp->values + key * ramp->width + component;
    return (value[ramp->width] - value[0]) / (ramp->at[key + 1] - ramp->at[key]);
}

// The harmonic mean of the secants on either side keeps the curve monotone between keys (Fritsch and Butland).
static double slope(const PlushRamp *ramp, size_t key, size_t component)
{
    bool end = key == 0 || key == ramp->count - 1;
    if (end && !ramp->cycle)
        return 0;
    double before = secant(ramp, end ? ramp->count - 2 : key - 1, component);
    double after = secant(ramp, end ? 0 : key, component);
    return before * after > 0 ? 2 * before * after / (before + after) : 0;
}

double plush_ramp_at(const PlushRamp *ramp, double at, size_t component)
{
    if (ramp->count == 0)
        return 0;
    component = component < ramp->width ? component : ramp->width - 1;
    size_t low = 0, high = ramp->count - 1;
    double period = ramp->at[high] - ramp->at[0];
    if (ramp->cycle && period > 0)
        at -= period * floor((at - ramp->at[0]) / period);
    if (!(at > ramp->at[0]))
        return ramp->values[component];
    if (at >= ramp->at[high])
        return ramp->values[high * ramp->width + component];
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(ramp->at[middle] <= at ? &low : &high) = middle;
    }
    double from = ramp->values[low * ramp->width + component], to = ramp->values[high * ramp->width + component];
    double span = ramp->at[high] - ramp->at[low], t = (at - ramp->at[low]) / span;
    if (ramp->interp != PLUSH_SMOOTH)
        return ramp->interp == PLUSH_STEP ? from : from + (to - from) * t;
    double bend = (1 - t) * slope(ramp, low, component) - t * slope(ramp, high, component);
    return from + (to - from) * t * t * (3 - 2 * t) + span * t * (1 - t) * bend;
}

typedef struct {
    double at, values[MAX_WIDTH];
    size_t width;
} Key;

static int key_compare(const void *a, const void *b)
{
    double left = ((const Key *)a)->at, right = ((const Key *)b)->at;
    return (left > right) - (left < right);
}

static bool key_read(const PlushData *field, Key *key, PlushError *error)
{
    if (!number_parse(field->key, &key->at))
        return plush_error_set(error, "the key '%s' is not a number", field->key);
    const PlushData *numbers = field->type == PLUSH_DATA_LIST ? field->items : field;
    key->width = field->type == PLUSH_DATA_LIST ? field->count : 1;
    bool fits = key->width >= 1 && key->width <= MAX_WIDTH;
    for (size_t i = 0; fits && i < MAX_WIDTH; i++) {
        const PlushData *number = &numbers[i < key->width ? i : 0];
        fits = number->type == PLUSH_DATA_NUMBER || number->type == PLUSH_DATA_BOOL;
        key->values[i] = number->type == PLUSH_DATA_NUMBER ? number->number : fits && number->flag;
    }
    return fits || plush_error_set(error, "the key at %s must hold one to three numbers", field->key);
}

static bool interp_read(const char *name, PlushInterp *interp, PlushError *error)
{
    *interp = string_equal(name, "step") ? PLUSH_STEP : string_equal(name, "smooth") ? PLUSH_SMOOTH : PLUSH_LINEAR;
    return *interp != PLUSH_LINEAR || !*name || string_equal(name, "linear") ||
           plush_error_set(error, "interp must be step, linear or smooth, not '%s'", name);
}

bool plush_ramp_read(PlushArena *arena, const PlushData *data, PlushRamp *ramp, PlushError *error)
{
    GUARDED(error, false);
    const PlushData *fields = plush_data_find(data, "keys");
    if (!fields || fields->type != PLUSH_DATA_RECORD)
        return plush_error_set(error, "a ramp is written {keys: {0: 0, 1: 1}}");
    *ramp = (PlushRamp){.count = fields->count, .width = 1, .cycle = plush_data_number(data, "cycle") != 0};
    Key *keys = PLUSH_NEW(arena, Key, ramp->count);
    for (size_t i = 0; i < ramp->count; i++) {
        if (!key_read(&fields->items[i], &keys[i], error))
            return false;
        if (keys[i].width > 1 && ramp->width > 1 && keys[i].width != ramp->width)
            return plush_error_set(error, "some keys hold two numbers and some three");
        ramp->width = keys[i].width > 1 ? keys[i].width : ramp->width;
    }
    if (ramp->count > 1)
        qsort(keys, ramp->count, sizeof *keys, key_compare);
    double *at = PLUSH_NEW(arena, double, ramp->count), *values = PLUSH_NEW(arena, double, ramp->count * ramp->width);
    for (size_t i = 0; i < ramp->count; i++) {
        if (i > 0 && keys[i].at == at[i - 1])
            return plush_error_set(error, "there are two keys at %g", keys[i].at);
        at[i] = keys[i].at;
        memcpy(values + i * ramp->width, keys[i].values, ramp->width * sizeof *values);
    }
    ramp->at = at;
    ramp->values = values;
    return interp_read(plush_data_text(data, "interp"), &ramp->interp, error);
}
