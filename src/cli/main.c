// Choosing a command, and the state of the process around it.
#include "cli/cli.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>

const Command COMMANDS[] = {
    {"run", "GRAPH [NODE...]", "Cooks the named nodes, or every node that writes or checks.", 1, SIZE_MAX,
     "--dry-run --verify --keep --frozen-plugins --stats --trace ", command_run},
    {"new", "SHOT [FILE.yaml]", "Starts a character file, by default character.yaml, from a USD shot's prims.", 1, 2,
     "--root ", command_new},
    {"check", "GRAPH...", "Loads and type-checks without cooking, and reports every error.", 1, SIZE_MAX, "",
     command_check},
    {"why", "GRAPH [NODE...]", "Says what has changed since the last run, and what that dirties.", 1, SIZE_MAX,
     "--json ", command_why},
    {"inspect", "GRAPH NODE | FILE", "Shows the parts, counts, bounds, attributes and digest of a value.", 1, 2,
     "--frame --json ", command_inspect},
    {"view", "GRAPH [NODE...]", "Serves a page that shows the graph as it cooks, and edits it.", 1, SIZE_MAX, "--port ",
     command_view},
    {"overrides", "GRAPH...", "Lists every override in force, and the forced ones' reasons.", 1, SIZE_MAX, "--json ",
     command_overrides},
    {"graph", "GRAPH", "Prints the flattened graph.", 1, 1, "--dot --yaml --json ", command_graph},
    {"nodes", "[TYPE]", "Prints the reference of nodes and templates.", 0, 1, "--json --markdown ", command_nodes},
    {"schema", "", "Prints a JSON Schema of graph files, for editors.", 0, 0, "", command_schema},
    {"script", "FILE.lua [ARG...]", "Runs a Lua batch script with the plush module.", 1, SIZE_MAX, "", command_script,
     .passes_flags = true},
    {"submit", "GRAPH [NODE...]", "Cooks what is not up to date as jobs on Slurm.", 1, SIZE_MAX,
     "--dry-run --json --partition --wait ", command_submit},
    {"status", "[NUMBER]", "Follows, cancels or resubmits a submission: by default, the latest.", 0, 1,
     "--json --wait --cancel --resubmit ", command_status},
    {"watch", "GRAPH [NODE...]", "Cooks again whenever a file that the graph depends on changes.", 1, SIZE_MAX,
     "--submit --partition --override --then --settle --once ", command_watch},
    {"cache", "info | verify | gc", "Measures, checks or trims the cache.", 1, 1, "--size --json ", command_cache},
    {0},
};

// A command's own or, with NULL, the shared ones.
static void print_flags(FILE *stream, const Command *command)
{
    for (const Flag *flag = cli_next_flag(command, NULL); flag; flag = cli_next_flag(command, flag))
        fprintf(stream, "  %-11s %-13s %s\n", flag->name, flag->value ? flag->value : "", flag->doc);
}

static void print_help(FILE *stream, const Command *chosen)
{
    if (chosen) {
        fprintf(stream, "usage: plush %s %s\n\n%s\n\n", chosen->name, chosen->arguments, chosen->doc);
        print_flags(stream, chosen);
    } else {
        fprintf(stream, "usage: plush COMMAND [ARGUMENT...] [FLAG...]\n\n");
        for (const Command *command = COMMANDS; command->name; command++)
            fprintf(stream, "  %-9s %-18s %s\n", command->name, command->arguments, command->doc);
        fprintf(stream, "\n`plush COMMAND --help` adds a command's own flags to these:\n\n");
    }
    print_flags(stream, NULL);
}

const Command *cli_find_command(const char *name)
{
    for (const Command *command = COMMANDS; command->name; command++)
        if (!strcmp(command->name, name))
            return command;
    return NULL;
}

static PlushStatus refuse_command(const char *name)
{
    const char *names[sizeof COMMANDS / sizeof *COMMANDS];
    size_t count = 0;
    for (; COMMANDS[count].name; count++)
        names[count] = COMMANDS[count].name;
    const char *nearest = plush_nearest_name(name, names, count);
    return nearest ? cli_fail(PLUSH_WRONG, "there is no command `%s`; did you mean `%s`?", name, nearest)
                   : cli_fail(PLUSH_WRONG, "there is no command `%s`; `plush --help` lists them", name);
}

// Refuses a shot or a script where a graph belongs, naming the command that takes it.
static PlushStatus check_graph_argument(const Call *call, const Command *command)
{
    bool takes_data = command->run == command_inspect && call->argument_count == 1;
    if (strncmp(command->arguments, "GRAPH", strlen("GRAPH")) != 0 || takes_data)
        return PLUSH_OK;
    const char *path = call->arguments[0];
    if (cli_is_usd(path))
        return cli_fail(PLUSH_WRONG,
                        "%s is USD, not a graph: `plush new` starts a character file from it, and `plush inspect` "
                        "lists its prims",
                        path);
    if (cli_has_extension(path, PLUSH_NAMES(".lua")))
        return cli_fail(PLUSH_WRONG, "%s is a script, not a graph: `plush script` runs it", path);
    return PLUSH_OK;
}

static PlushStatus dispatch(Call *call, char **words, size_t count)
{
    if (!count) {
        print_help(stderr, NULL);
        return PLUSH_WRONG;
    }
    if (!strcmp(words[0], "--help") || !strcmp(words[0], "-h") || !strcmp(words[0], "help")) {
        print_help(stdout, count > 1 ? cli_find_command(words[1]) : NULL);
        return PLUSH_OK;
    }
    if (!strcmp(words[0], "--version")) {
        printf("plush %s (build %.12s)\n", PLUSH_VERSION, plush_catalog()->build);
        return PLUSH_OK;
    }
    if (!strcmp(words[0], "--man")) {
        cli_print_man();
        return PLUSH_OK;
    }
    if (!strcmp(words[0], "--complete")) {
        cli_complete(call->arena, words + 1, count - 1);
        return PLUSH_OK;
    }
    const Command *command = cli_find_command(words[0]);
    if (!command)
        return refuse_command(words[0]);
    if (!cli_parse(call, command, words + 1, count - 1))
        return PLUSH_WRONG;
    if (call->help) {
        print_help(stdout, command);
        return PLUSH_OK;
    }
    if (call->argument_count < command->least_arguments || call->argument_count > command->most_arguments)
        return cli_fail(PLUSH_WRONG, "usage: plush %s %s", command->name, command->arguments);
    PlushStatus status = check_graph_argument(call, command);
    return status == PLUSH_OK ? command->run(call) : status;
}

typedef struct {
    char **words;
    size_t count;
    Call call;
    PlushStatus status;
} Program;

static bool run_program(void *context, PlushError *error)
{
    (void)error;
    Program *program = context;
    program->call.arena = plush_arena_create(NULL);
    program->status = dispatch(&program->call, program->words, program->count);
    return true;
}

// A stage can hold a file open for each of thousands of layers.
static void allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit))
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

int main(int count, char **words)
{
    signal(SIGXFSZ, SIG_IGN); // A quota is an error to report.
    plush_lend_signal(SIGVTALRM);
    allow_many_files();
    Program program = {words + 1, (size_t)count - 1};
    PlushError error;
    if (!plush_guard(run_program, &program, &error))
        program.status = cli_fail(PLUSH_FAILED, "%s", error.message);
    plush_arena_destroy(program.call.arena);
    if ((fflush(stdout) || ferror(stdout)) && program.status == PLUSH_OK)
        program.status = cli_fail(PLUSH_FAILED, "cannot write to standard output");
    if (cli_signal()) { // So that a shell's loop stops too.
        signal(cli_signal(), SIG_DFL);
        raise(cli_signal());
    }
    return (int)program.status;
}
