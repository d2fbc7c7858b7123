// The key `farm`: what a node's jobs ask of a scheduler.
#include "engine/language/evaluate.h"

#include "base/number.h"

#include <stdio.h>
#include <strings.h>

enum { MOST_CORES = 256, MOST_CHUNK_FRAMES = 1000000 };
static const double MOST_UNITS = 1e9; // Of megabytes or minutes.

static const PlushParam FIELDS[] = {
    {"partition", PLUSH_PARAM_STRING, .text = ""},
    {"cores", PLUSH_PARAM_INT, .range = {0, MOST_CORES}},
    {"memory", PLUSH_PARAM_STRING, .text = ""},
    {"time", PLUSH_PARAM_STRING, .text = ""},
    {"chunk", PLUSH_PARAM_INT, .range = {0, MOST_CHUNK_FRAMES}},
    {0},
};

typedef struct {
    const char *name;
    double worth;
} Unit;

static const Unit MEGABYTES[] = {{"M", 1},         {"MB", 1},      {"MiB", 1},      {"G", 1 << 10},   {"GB", 1 << 10},
                                 {"GiB", 1 << 10}, {"T", 1 << 20}, {"TB", 1 << 20}, {"TiB", 1 << 20}, {0}};
static const Unit MINUTES[] = {{"", 1}, {"s", 1.0 / 60}, {"m", 1}, {"min", 1}, {"h", 60}, {"d", 24 * 60}, {0}};

// A number and a unit, rounded up; 0 if the text is anything else.
static uint64_t read_amount(PlushArena *arena, const char *text, const Unit *units)
{
    size_t digits = strspn(text, "0123456789.");
    const char *name = text + digits + (text[digits] == ' ');
    double number;
    if (!number_parse(string_copy_n(arena, text, digits), &number))
        return 0;
    for (const Unit *unit = units; unit->name; unit++)
        if (!strcasecmp(name, unit->name) && number * unit->worth <= MOST_UNITS)
            return (uint64_t)ceil(number * unit->worth);
    return 0;
}

// Also as Slurm writes it: H:MM:SS or D-H:MM:SS. Its two-part form, MM:SS, is too easily misread to be taken.
static uint64_t read_minutes(PlushArena *arena, const char *text)
{
    unsigned days = 0, hours, minutes, seconds;
    int start = 0, end = 0;
    if (sscanf(text, "%4u-%n", &days, &start) != 1 || !start)
        days = 0;
    if (sscanf(text + start, "%4u:%2u:%2u%n", &hours, &minutes, &seconds, &end) != 3 || text[start + end] ||
        *text == '-' || strchr(text + start, '-'))
        return read_amount(arena, text, MINUTES);
    return ((uint64_t)days * 24 + hours) * 60 + minutes + (seconds + 59) / 60;
}

static Resources read_resources(Loader *loader, const Entry *entry, const Writing *writing)
{
    static const PlushParam type = {.type = PLUSH_PARAM_RECORD, .of = FIELDS};
    PlushData value;
    if (!evaluate_constant(loader, entry, "farm", writing, &type, &value))
        return (Resources){0};
    const char *partition = plush_data_text(&value, "partition");
    const char *memory = plush_data_text(&value, "memory"), *time = plush_data_text(&value, "time");
    Resources asked = {*partition ? partition : NULL, (int)plush_data_number(&value, "cores"),
                       (int)plush_data_number(&value, "chunk"), read_amount(loader->arena, memory, MEGABYTES),
                       read_minutes(loader->arena, time)};
    if (*memory && !asked.megabytes)
        report(loader->messages, entry, writing_place(writing, &(Step){NULL, "memory"}),
               "farm.memory is a size, such as 512M or 8G, not '%s'", memory);
    if (*time && !asked.minutes)
        report(loader->messages, entry, writing_place(writing, &(Step){NULL, "time"}),
               "farm.time is a duration, such as 30m, 2h or 1:30:00, not '%s'", time);
    return asked;
}

const Resources *entry_resources(Loader *loader, const Entry *entry)
{
    Resources *found = NULL;
    for (const Entry *at = entry; at; at = at->scope->owner) {
        const Writing *writing = entry_writing(at, KEY_FARM);
        if (!writing)
            continue;
        Resources outer = read_resources(loader, at, writing);
        if (!found)
            found = PLUSH_COPY(loader->arena, Resources, &(Resources){.own = at == entry}, 1);
        found->partition = found->partition ? found->partition : outer.partition;
        found->cores = found->cores ? found->cores : outer.cores;
        found->chunk = found->chunk ? found->chunk : outer.chunk;
        found->megabytes = found->megabytes ? found->megabytes : outer.megabytes;
        found->minutes = found->minutes ? found->minutes : outer.minutes;
    }
    return found;
}
