#include "nodes/soft/procdef.h"

#include "nodes/soft/hints.h"

static bool is_still(const PlushRamp *ramp)
{
    for (size_t i = 0; i < ramp->count * ramp->width; i++)
        if (ramp->values[i] != 1)
            return false;
    return true;
}

static float sample(const PlushRamp *ramp, double at) { return ramp->count ? (float)plush_ramp_at(ramp, at, 0) : 1; }

static float gain_at(const PlushParams *params, double seconds)
{
    return params->amplitude * (params->ease > 0 ? smoothstepf(0, params->ease, (float)seconds) : 1);
}

static bool check_chart(PlushCook *cook, const PlushRamp *ramp, const char *name)
{
    for (size_t i = 0; i < ramp->count; i++) {
        if (ramp->at[i] < 0 || ramp->at[i] > 1)
            return plush_fail(cook, "`%s` has a key at %g, but a chart runs over one cycle, from 0 to 1", name,
                              ramp->at[i]);
        if (ramp->width != 1 || ramp->values[i] <= 0)
            return plush_fail(cook, "each key of `%s` must be one number above 0: a length, where 1 is at rest", name);
    }
    return true;
}

static const Chart *chart_of(PlushArena *arena, const PlushParams *params, Clock clock, float seconds)
{
    Chart *chart = PLUSH_NEW(arena, Chart, 1);
    for (int i = 0; i <= CHART_SAMPLES; i++) {
        double at = (double)i / CHART_SAMPLES;
        chart->samples[i] =
            (Vec3){sample(&params->along, at), sample(&params->across, at), sample(&params->through, at)};
    }
    Vec3 still = {is_still(&params->along), is_still(&params->across), is_still(&params->through)};
    if (params->keep_volume)
        chart->yielding = vec3_length2(still) > 0 ? still : (Vec3){1, 1, 1};
    chart->cycle = clock.cycle + params->offset;
    chart->cycles_per_second = 1.0 / params->period;
    chart->gain = (Vec2){gain_at(params, clock.seconds), gain_at(params, clock.seconds + seconds)};
    return chart;
}

// Leaves `numbers` NULL if the part has no such field.
static bool find_field(const Edit *edit, const char *name, size_t width, const float **numbers)
{
    *numbers = NULL;
    return !plush_part_find(&edit->part, name) || (*numbers = point_numbers(edit, name, width)) != NULL;
}

bool flesh_of_part(PlushCook *cook, const PlushParams *params, const PlushPart *part, Clock clock, float seconds,
                   Flesh *flesh)
{
    Edit edit = {cook, plush_scratch(cook), .part = *part};
    const float *along, *through, *amplitude, *phase, *pin;
    if (!check_chart(cook, &params->along, "along") || !check_chart(cook, &params->across, "across") ||
        !check_chart(cook, &params->through, "through") || !find_field(&edit, "along", 3, &along) ||
        !find_field(&edit, "through", 3, &through) || !find_field(&edit, "amplitude", 1, &amplitude) ||
        !find_field(&edit, "phase", 1, &phase) || !find_field(&edit, "pin", 1, &pin))
        return false;
    const float *stiffness = plush_painted(cook, part, params->stiffness);
    const float *friction = stiffness ? plush_painted(cook, part, params->friction) : NULL;
    const float *drag = friction ? plush_painted(cook, part, params->drag) : NULL;
    if (!drag)
        return false;
    const Chart *chart = chart_of(edit.arena, params, clock, seconds);
    for (size_t i = 0; i < part->point_count; i++)
        flesh[i] = (Flesh){.frame = field_frame(along ? ((const Vec3 *)along)[i] : (Vec3){1, 0, 0},
                                                through ? ((const Vec3 *)through)[i] : (Vec3){0, 0, 1}, false),
                           .chart = chart,
                           .amplitude = amplitude ? amplitude[i] : 1,
                           .delay = phase ? phase[i] : 0,
                           .stiffness = clampf(stiffness[i], 0, PROCDEF_STIFFEST),
                           .pin = pin ? clampf(pin[i], 0, 1) : 0,
                           .friction = maxf(friction[i], 0),
                           .drag = maxf(drag[i], 0),
                           .damping = params->damping};
    return true;
}
