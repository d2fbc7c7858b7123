// The flags of the command line.
#include "cli/cli.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_THREADS = 256, HIGHEST_PORT = 65535 };

enum { SWITCH, TEXT, SET, PARAMS, FRAMES, FRAME, SECONDS, THREADS, PORT, SIZE }; // How a flag's value is read.

#define AT(field) offsetof(Call, field)

static const Flag FLAGS[] = {
    {"--frames", "A-B", FRAMES, 0, true, "The frames to output. It never changes a result."},
    {"--set", "KEY=VALUE", SET, 0, true, "Sets a graph's parameter, or a node's: fx/solve.substeps=40."},
    {"--params", "FILE", PARAMS, 0, true, "Takes such keys from YAML, JSON or CSV."},
    {"--row", "COLUMN=VALUE", TEXT, AT(graph.row), true, "Picks the row of a CSV file."},
    {"--out", "DIR", TEXT, AT(run.out), true, "Where writers write. Default: out."},
    {"--cache", "DIR", TEXT, AT(engine.cache), true, "Default: PLUSH_CACHE, or .plush."},
    {"--threads", "N", THREADS, 0, true, "Default: one for each core."},
    {"--memory", "SIZE", SIZE, AT(engine.memory), true, "For values, such as 512M or 8G. Default: a quarter of all."},
    {"--report", "FILE", TEXT, AT(report), true, "Writes what each node did, as JSON."},
    {"--quiet", NULL, SWITCH, AT(quiet), true, "Prints only errors and warnings."},
    {"--help", NULL, SWITCH, AT(help), true, "Prints this."},
    {"--dry-run", NULL, SWITCH, AT(run.dry), false, "Says what is up to date, what will cook and what may."},
    {"--verify", NULL, SWITCH, AT(run.verify), false, "Cooks everything again, and compares it with the cache."},
    {"--keep", NULL, SWITCH, AT(run.keep), false, "Keeps the named nodes' values in the cache on disk."},
    {"--frozen-plugins", NULL, SWITCH, AT(graph.frozen_plugins), false, "Runs the plug-ins that a frozen graph holds."},
    {"--stats", NULL, SWITCH, AT(stats), false, "Prints a table of time and memory by node."},
    {"--trace", "FILE", TEXT, AT(trace), false, "Writes a Chrome trace of every cook."},
    {"--frame", "N", FRAME, 0, false, "Default: the first."},
    {"--size", "SIZE", SIZE, AT(size), false, "The most that gc leaves, such as 20G."},
    {"--partition", "NAME", TEXT, AT(partition), false, "For the jobs to which the graph gives none."},
    {"--wait", NULL, SWITCH, AT(wait), false, "Waits until every job has ended, and prints their status."},
    {"--cancel", NULL, SWITCH, AT(cancel), false, "Cancels the jobs that have not ended."},
    {"--resubmit", NULL, SWITCH, AT(resubmit), false, "Submits what is still missing, from the same frozen graph."},
    {"--submit", NULL, SWITCH, AT(submit), false, "Cooks on Slurm, and not on this machine."},
    {"--override", "FILE", TEXT, AT(override), false, "A layer to put on top whenever it exists."},
    {"--then", "COMMAND", TEXT, AT(then), false, "A shell command to run each time that a new result is whole."},
    {"--settle", "SECONDS", SECONDS, AT(settle), false, "How long files must stay unchanged. Default: 2."},
    {"--once", NULL, SWITCH, AT(once), false, "Exits after the first result or failure."},
    {"--root", "PRIM", TEXT, AT(root), false, "The character to take, where there are several."},
    {"--port", "N", PORT, 0, false, "On loopback. Default: any that is free."},
    {"--json", NULL, SWITCH, AT(json), false, "Prints JSON."},
    {"--yaml", NULL, SWITCH, AT(yaml), false, "Prints YAML."},
    {"--dot", NULL, SWITCH, AT(dot), false, "Prints Graphviz's DOT, which is the default."},
    {"--markdown", NULL, SWITCH, AT(markdown), false, "Prints Markdown."},
};

enum { FLAG_COUNT = sizeof FLAGS / sizeof *FLAGS };

static bool is_own(const Flag *flag, const Command *command)
{
    const char *found = strstr(command->own_flags, flag->name);
    return found && found[strlen(flag->name)] == ' ';
}

const Flag *cli_next_flag(const Command *command, const Flag *after)
{
    for (const Flag *flag = after ? after + 1 : FLAGS; flag < FLAGS + FLAG_COUNT; flag++)
        if (command ? is_own(flag, command) : flag->shared)
            return flag;
    return NULL;
}

// A decimal number at the start of the text; NULL if there is none.
static const char *read_number(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end > text && isfinite(*number) && !isspace((unsigned char)*text) ? end : NULL;
}

static bool read_frames(const char *text, PlushRunOptions *run)
{
    const char *rest = read_number(text, &run->first);
    run->last = run->first;
    if (rest && *rest == '-')
        rest = read_number(rest + 1, &run->last);
    run->has_frames = true;
    return rest && !*rest;
}

// 512M, 512MB and 512MiB are the same.
static bool read_size(const char *text, uint64_t *size)
{
    static const char UNITS[] = "KMGT";
    double number;
    const char *rest = read_number(text, &number);
    if (!rest)
        return false;
    rest += *rest == ' ';
    const char *unit = *rest ? strchr(UNITS, toupper((unsigned char)*rest)) : NULL;
    if (unit) {
        number = ldexp(number, 10 * (int)(unit - UNITS + 1));
        rest += 1 + (rest[1] == 'i');
    }
    if (number < 0 || number > 0x1p62)
        return false;
    *size = (uint64_t)number;
    return !*rest || !strcasecmp(rest, "b");
}

// NULL, or what the text should have been.
static const char *read_whole(const Call *call, const char *text, int most, int *whole)
{
    double number;
    const char *rest = read_number(text, &number);
    if (!rest || *rest || number < 0 || number > most || number != floor(number))
        return plush_format(call->arena, "a whole number up to %d", most);
    *whole = (int)number;
    return NULL;
}

// NULL, or what the value should have been.
static const char *apply(Call *call, const Flag *flag, const char *value)
{
    void *field = (char *)call + flag->offset;
    const char *rest;
    switch (flag->type) {
    case SWITCH:
        *(bool *)field = true;
        return NULL;
    case TEXT:
        *(const char **)field = value;
        return *value ? NULL : flag->value;
    case SET:
        ((const char **)call->graph.sets)[call->graph.set_count++] = value;
        return NULL;
    case PARAMS:
        ((const char **)call->graph.params_files)[call->graph.params_file_count++] = value;
        return NULL;
    case FRAMES:
        return read_frames(value, &call->run) ? NULL : "a frame or a range, such as 12 or 1-100";
    case FRAME:
        rest = read_number(value, &call->frame);
        call->has_frame = true;
        return rest && !*rest ? NULL : "a number";
    case SECONDS:
        rest = read_number(value, field);
        return rest && !*rest && *(double *)field > 0 ? NULL : "a number of seconds above 0";
    case THREADS:
        return read_whole(call, value, MOST_THREADS, &call->engine.threads);
    case PORT:
        return read_whole(call, value, HIGHEST_PORT, &call->port);
    default:
        return read_size(value, field) ? NULL : "a size, such as 512M or 8G";
    }
}

const Flag *cli_find_flag(const Command *command, const char *name)
{
    for (const Flag *flag = FLAGS; flag < FLAGS + FLAG_COUNT; flag++)
        if (!strcmp(flag->name, name) && (flag->shared || is_own(flag, command)))
            return flag;
    return NULL;
}

static bool refuse_flag(const Command *command, const char *name)
{
    const char *names[FLAG_COUNT];
    size_t count = 0;
    for (const Flag *flag = FLAGS; flag < FLAGS + FLAG_COUNT; flag++)
        if (cli_find_flag(command, flag->name))
            names[count++] = flag->name;
    const char *nearest = plush_nearest_name(name, names, count);
    if (nearest)
        cli_fail(PLUSH_WRONG, "%s has no flag %s; did you mean %s?", command->name, name, nearest);
    else
        cli_fail(PLUSH_WRONG, "%s has no flag %s; `plush %s --help` lists them", command->name, name, command->name);
    return false;
}

// `joined` is what follows "=" in the flag's own word, and `next` the word after; either may be NULL.
static bool take_flag(Call *call, const Flag *flag, const char *joined, const char *next)
{
    const char *value = joined ? joined : next;
    if (flag->value ? !value : joined != NULL) {
        cli_fail(PLUSH_WRONG, "%s takes %s", flag->name, flag->value ? flag->value : "no value");
        return false;
    }
    const char *wanted = apply(call, flag, value);
    if (wanted)
        cli_fail(PLUSH_WRONG, "%s takes %s, not `%s`", flag->name, wanted, value);
    return !wanted;
}

bool cli_parse(Call *call, const Command *command, char **words, size_t count)
{
    const char **arguments = PLUSH_NEW(call->arena, const char *, count);
    call->arguments = arguments;
    call->graph.sets = PLUSH_NEW(call->arena, const char *, count);
    call->graph.params_files = PLUSH_NEW(call->arena, const char *, count);
    call->size = UINT64_MAX;
    bool flags_ended = false;
    for (size_t i = 0; i < count; i++) {
        if (!flags_ended && !strcmp(words[i], "--")) {
            flags_ended = true;
            continue;
        }
        const char *equals = strchr(words[i], '=');
        const char *name = plush_format(call->arena, "%.*s", (int)strcspn(words[i], "="), words[i]);
        const Flag *flag = flags_ended ? NULL : cli_find_flag(command, strcmp(name, "-h") ? name : "--help");
        if (flag) {
            if (!take_flag(call, flag, equals ? equals + 1 : NULL, i + 1 < count ? words[i + 1] : NULL))
                return false;
            i += flag->value && !equals;
        } else if (flags_ended || name[0] != '-' || !words[i][1] || (command->passes_flags && call->argument_count)) {
            arguments[call->argument_count++] = words[i];
        } else {
            return refuse_flag(command, name);
        }
    }
    return true;
}
