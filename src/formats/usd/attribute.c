#include "formats/usd/attribute.h"

#include "base/guard.h"
#include "base/text.h"
#include "formats/usd/clips.h"

// Time codes this close are one: changing rates leaves rounding behind, and a sample must then come back as it is.
static const double SAME_TIME = 1e-7;

UsdMoment usd_moment(FormatIo *io, const UsdStage *stage, double time)
{
    return (UsdMoment){stage, io->arena,         {io, .shared = &stage->layers.layers},
                       time,  .first = INFINITY, .last = -INFINITY};
}

void usd_fail(const UsdMoment *moment, const UsdPrim *prim, const char *format, ...)
{
    Text text = {moment->arena};
    text_print(&text, "%s: %s", moment->stage->layer->name, prim->path);
    if (moment->varied && !isnan(moment->time))
        text_print(&text, " (time code %g)", moment->time);
    text_print(&text, ": ");
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&text, format, arguments);
    va_end(arguments);
    guard_raise("%s", text_string(&text));
}

bool usd_same_time(double a, double b) { return fabs(a - b) <= SAME_TIME; }

size_t usd_times_until(const double *times, size_t count, size_t stride, double time)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (times[middle * stride] <= time + SAME_TIME)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

UsdValue usd_sample(PlushArena *arena, const UsdSpec *spec, UsdValue samples, double time)
{
    size_t after = usd_times_until(samples.doubles, samples.count, 1, time), before = after ? after - 1 : 0;
    UsdValue from = usd_decode(arena, spec, samples.places[before]);
    if (!after || after == samples.count || usd_same_time(samples.doubles[before], time) ||
        samples.places[before] == samples.places[after] || (from.kind != USD_FLOAT && from.kind != USD_DOUBLE))
        return from;
    const UsdType *type = usd_type_named(usd_text(usd_spec_value(arena, spec, "typeName"), ""));
    double share = (time - samples.doubles[before]) / (samples.doubles[after] - samples.doubles[before]);
    return usd_blend(arena, type, from, usd_decode(arena, spec, samples.places[after]), share);
}

// Where an attribute's value comes from.
typedef struct {
    const UsdOpinion *opinion; // NULL if nothing gives it one.
    const UsdSpec *spec;       // NULL for clips.
    UsdValue samples;          // With no items for a default.
} Winner;

static Winner strongest(UsdMoment *moment, const UsdPrim *prim, const char *name, bool timed)
{
    for (size_t i = 0; i < prim->opinions.count; i++) {
        const UsdOpinion *opinion = &prim->opinions.items[i];
        if (opinion->clips) {
            if (timed && usd_clips_hold(moment->arena, opinion, name))
                return (Winner){opinion};
            continue;
        }
        const UsdSpec *spec = map_get_name(&opinion->spec->property_names, name);
        if (!spec)
            continue;
        UsdValue samples = timed ? usd_spec_value(moment->arena, spec, "timeSamples") : (UsdValue){0};
        if (samples.kind == USD_SAMPLES && samples.count)
            return (Winner){opinion, spec, samples};
        if (timed && usd_spec_field(spec, "spline"))
            usd_fail(moment, prim, "%s is animated by a spline, which is not supported: export time samples", name);
        if (usd_spec_field(spec, "default"))
            return (Winner){opinion, spec};
    }
    return (Winner){0};
}

static Winner resolve(UsdMoment *moment, const UsdPrim *prim, const char *name)
{
    Winner winner = strongest(moment, prim, name, !isnan(moment->time));
    return winner.opinion || !isnan(moment->time) ? winner : strongest(moment, prim, name, true);
}

static void note_span(UsdMoment *moment, UsdRetime retime, double first, double last)
{
    moment->varied = true;
    moment->first = fmin(moment->first, fmin(usd_retime(retime, first), usd_retime(retime, last)));
    moment->last = fmax(moment->last, fmax(usd_retime(retime, first), usd_retime(retime, last)));
}

static UsdValue value_of(UsdMoment *moment, Winner winner, const char *name)
{
    if (!winner.opinion)
        return (UsdValue){0};
    if (winner.spec && !winner.samples.count)
        return usd_spec_value(moment->arena, winner.spec, "default");
    moment->posed = true;
    UsdRetime retime = winner.opinion->retime;
    double time = (moment->time - retime.offset) / retime.scale;
    time = isnan(time) ? -INFINITY : time;
    if (!winner.spec) {
        double first, last;
        usd_clips_span(winner.opinion->clips, &first, &last);
        note_span(moment, retime, first, last);
        return usd_clips_value(moment, winner.opinion, name, isinf(time) ? first : time);
    }
    size_t last = winner.samples.count - 1, same = 0; // A crate stores equal samples once.
    while (same < last && winner.samples.places[same + 1] == winner.samples.places[0])
        same++;
    if (same < last)
        note_span(moment, retime, winner.samples.doubles[0], winner.samples.doubles[last]);
    return usd_sample(moment->arena, winner.spec, winner.samples, time);
}

static UsdValue unblocked(UsdValue value) { return value.kind == USD_BLOCK ? (UsdValue){0} : value; }

UsdValue usd_get(UsdMoment *moment, const UsdPrim *prim, const char *name)
{
    return unblocked(value_of(moment, resolve(moment, prim, name), name));
}

UsdValue usd_get_kept(UsdMoment *moment, const UsdPrim *prim, const char *name)
{
    Winner winner = resolve(moment, prim, name);
    if (!winner.spec || winner.samples.count)
        return unblocked(value_of(moment, winner, name));
    const UsdValue *kept = moment->kept ? map_get(moment->kept, &winner.spec, sizeof winner.spec) : NULL;
    if (kept)
        return *kept;
    PlushArena *arena = moment->keeping ? moment->clips.io->arena : moment->arena;
    UsdValue value = unblocked(usd_spec_value(arena, winner.spec, "default"));
    if (moment->keeping)
        *map_slot(arena, moment->keeping, PLUSH_COPY(arena, const UsdSpec *, &winner.spec, 1), sizeof winner.spec) =
            PLUSH_COPY(arena, UsdValue, &value, 1);
    return value;
}

bool usd_has(UsdMoment *moment, const UsdPrim *prim, const char *name)
{
    Winner winner = strongest(moment, prim, name, true);
    if (!winner.spec || winner.samples.count)
        return winner.opinion != NULL;
    return usd_spec_field(winner.spec, "default")->place != USD_BLOCKED_PLACE;
}

const char *usd_get_token(UsdMoment *moment, const UsdPrim *prim, const char *name, const char *otherwise)
{
    return usd_text(usd_get(moment, prim, name), otherwise);
}
