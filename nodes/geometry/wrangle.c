// Runs the user's Lua on each element.

#include "lua/wrangle/wrangle.h"
#include "base/pattern.h"
#include "base/text.h"
#include "plush/node.h"

struct PlushParams {
    const char *code;
    int over;
    PlushData with, types;
    bool arrays;
    const char *parts;
    bool allow_empty;
    const char *group, *name;
    int seed;
    float time_limit;
};

static double read_clock(void *context, WrangleClock which)
{
    PlushCook *cook = context;
    if (which == CLOCK_FRAME || which == CLOCK_TIME)
        return which == CLOCK_FRAME ? plush_frame(cook) : plush_time(cook);
    if (which == CLOCK_FPS || which == CLOCK_DT)
        return which == CLOCK_FPS ? plush_fps(cook) : 1 / plush_fps(cook);
    return which == CLOCK_FIRST ? plush_range(cook).first : plush_range(cook).last;
}

static bool select_parts(PlushCook *cook, const PlushParams *params, Wrangle *wrangle)
{
    size_t count = wrangle->in->part_count;
    if (string_equal(params->parts, "**") || !count)
        return true;
    const char **names = PLUSH_NEW(plush_scratch(cook), const char *, count);
    bool *selected = PLUSH_NEW(plush_scratch(cook), bool, count);
    for (size_t i = 0; i < count; i++)
        names[i] = wrangle->in->parts[i].name;
    wrangle->selected = selected;
    return pattern_select(plush_scratch(cook), params->parts, names, count, params->allow_empty, "part", selected,
                          plush_error(cook));
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    size_t input_count = plush_wire_count(cook, "inputs");
    WrangleInput *inputs = PLUSH_NEW(plush_scratch(cook), WrangleInput, input_count);
    for (size_t i = 0; i < input_count; i++)
        inputs[i] = (WrangleInput){plush_wire(cook, "inputs", i), plush_wire_label(cook, "inputs", i)};
    Wrangle wrangle = {
        .code = params->code,
        .over = plush_wire_count(cook, "in") ? (WrangleOver)params->over : WRANGLE_ONCE,
        .arrays = params->arrays,
        .in = plush_input(cook, "in"),
        .group = params->group,
        .inputs = inputs,
        .input_count = input_count,
        .with = params->with,
        .types = params->types,
        .name = params->name,
        .seed = params->seed,
        .seconds = params->time_limit,
        .clock = read_clock,
        .context = cook,
    };
    if (!select_parts(cook, params, &wrangle))
        return false;

    Wrangled result;
    CodeFault fault;
    if (!wrangle_run(plush_scratch(cook), &wrangle, &result, &fault)) {
        if (fault.line)
            plush_blame_line(cook, "code", fault.line);
        return plush_fail(cook, "%s", fault.error.message);
    }
    for (size_t i = 0; i < result.notes.count; i++)
        plush_warn(cook, "%s", result.notes.items[i]);
    *plush_output(cook, "out") = result.value;
    return true;
}

PLUSH_NODE(wrangle) = {
    .doc = "Runs Lua on each point, face or curve, or once, to change attributes and to add and remove elements. "
           "`P.y = P.y + 1` moves a point. See docs/wrangle.md.",
    .inputs =
        {
            {"in", PLUSH_GEOMETRY, "What the code runs over. Without it, the code runs once.", .optional = true},
            {"inputs", PLUSH_ANY, "More for the code to read: by label, or as inputs[1] and on.", .optional = true,
             .many = true},
        },
    .outputs = {{"out", PLUSH_GEOMETRY, "The input as the code leaves it."}},
    .params =
        {
            PLUSH_CODE(code, .required = true, .doc = "Sealed Lua. A name that is not `local` is an attribute."),
            PLUSH_ENUM(over, .choices = PLUSH_NAMES("point", "face", "curve", "corner", "once"),
                       .doc = "What the code runs for."),
            PLUSH_RECORD(with, .doc = "Values and ramps that the code reads by name."),
            PLUSH_RECORD(types, .doc = "The types of attributes, such as {piece: int}. These start at zero."),
            PLUSH_BOOL(arrays,
                       .doc = "Runs on whole blocks of elements: far faster, but with no `if` on their values."),
            PLUSH_PATTERN(parts, .text = "**", .doc = "The parts to run over. The others pass through."),
            PLUSH_BOOL(allow_empty, .doc = "Lets `parts` match nothing."),
            PLUSH_STRING(group, .doc = "Runs only where this attribute is true, or not zero."),
            PLUSH_STRING(name, .text = "/wrangle", .doc = "The part that is made when there is none to add to."),
            PLUSH_INT(seed, .doc = "Picks other numbers for random()."),
            PLUSH_FLOAT(time_limit, .value = 3, .range = {0.1, 3600}, .unit = "s",
                        .doc = "The CPU time that one element, or the one run, may take."),
        },
    .cook = cook,
};
