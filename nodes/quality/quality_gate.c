// Turns findings into warnings and errors.
#include "base/pattern.h"
#include "base/text.h"
#include "nodes/quality/findings.h"

// So that a misspelt one is caught, even on a character that it does not apply to.
static const char *const MEASURES[] = {"penetration", "pinch",       "crossings", "strain", "pops",     "escape",
                                       "fur_in_skin", "fur_through", "flips",     "jumps",  "bind_pose"};

struct PlushParams {
    const char *block, *warn;
    int quiet;
};

// The frames looked back on, latest first, come after the current one.
static void needs(PlushNeeds *needs, const PlushParams *params)
{
    plush_need_now(needs, "in", PLUSH_EVERY_WIRE);
    if (*params->block || *params->warn)
        plush_need_now(needs, "findings", 0);
    for (int back = 1; *params->warn && back <= params->quiet; back++)
        if (plush_needs_frame(needs) - back >= plush_needs_range(needs).first)
            plush_need(needs, "findings", 0, plush_needs_frame(needs) - back);
}

// A flag for each finding. NULL on failure.
static const bool *choose(PlushCook *cook, const char *pattern, const Findings *findings)
{
    PlushArena *arena = plush_scratch(cook);
    NameList names = {0};
    for (size_t i = 0; i < findings->count + COUNT_OF(MEASURES); i++)
        LIST_PUSH(arena, &names, i < findings->count ? findings->items[i].measure : MEASURES[i - findings->count]);
    bool *chosen = PLUSH_NEW(arena, bool, names.count);
    return !*pattern ||
                   pattern_select(arena, pattern, names.items, names.count, false, "measure", chosen, plush_error(cook))
               ? chosen
               : NULL;
}

static const char *describe(PlushArena *arena, const Finding *finding)
{
    return plush_format(arena, "%s: %s is %.3g%%, over its limit of %g%%: %s; worst at (%.3f, %.3f, %.3f)",
                        finding->part, finding->measure, finding->share, finding->limit, finding->detail,
                        finding->place.x, finding->place.y, finding->place.z);
}

static bool is_news(const Finding *finding, const Findings *earlier)
{
    for (const Finding *old = earlier->items; old != NULL && old < earlier->items + earlier->count; old++)
        if (finding_fails(old) && string_equal(old->part, finding->part) &&
            string_equal(old->measure, finding->measure))
            return false;
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    Findings findings = {0}, earlier = {0};
    const PlushValue *value;
    for (size_t k = 0; (value = plush_needed(cook, "findings", k)); k++)
        if (!findings_read(cook, value, k ? &earlier : &findings))
            return false;
    const bool *blocks = choose(cook, params->block, &findings),
               *warns = blocks ? choose(cook, params->warn, &findings) : NULL;
    if (!warns)
        return false;
    for (size_t i = 0; i < findings.count; i++) {
        const Finding *finding = &findings.items[i];
        if (finding_fails(finding) && blocks[i])
            return plush_fail(cook, "%s", describe(plush_scratch(cook), finding));
        if (finding_fails(finding) && warns[i] && is_news(finding, &earlier))
            plush_warn(cook, "%s", describe(plush_scratch(cook), finding));
    }
    *plush_output(cook, "out") = *plush_input(cook, "in");
    return true;
}

PLUSH_NODE(quality_gate) = {
    .doc = "Warns of findings that are over their limits, or fails on them, which stops all that depends on it.",
    .inputs = {{"in", PLUSH_ANY, "What is held back.", .optional = true},
               {"findings", PLUSH_POINTS, "From the `measure_` nodes, merged."}},
    .outputs = {{"out", PLUSH_ANY, "`in`, unchanged.", .like = "in"}},
    .params =
        {
            PLUSH_STRING(
                block,
                .doc = "A pattern of the measures that fail the frame, such as `escape flips`. Empty means none."),
            PLUSH_STRING(warn, .text = "**", .doc = "A pattern of those that warn, on the frame where a fault begins."),
            PLUSH_INT(quiet, .value = 12, .range = {0, 1000}, .unit = "frames",
                      .doc = "A fault that comes back within this long is the same fault."),
        },
    .checks = true,
    .needs = needs,
    .cook = cook,
};
