// What the program's commands share. The program uses the public API alone.
#pragma once

#include "plush/plush.h"

#include <stdio.h>

// A parsed command line.
typedef struct {
    PlushArena *arena;
    const char *const *arguments; // What follows the command and is not a flag.
    size_t argument_count;
    PlushGraphOptions graph;
    PlushEngineOptions engine;
    PlushRunOptions run;
    bool has_frame;
    double frame;
    const char *report, *trace;
    const char *partition, *override, *then, *root;
    double settle; // Seconds.
    int port;
    uint64_t size; // UINT64_MAX if not given.
    bool json, yaml, dot, markdown, quiet, stats, help;
    bool wait, cancel, resubmit, submit, once;
} Call;

typedef struct {
    const char *name, *arguments, *doc;
    size_t least_arguments, most_arguments;
    const char *own_flags; // Beyond the shared ones, each followed by a space.
    PlushStatus (*run)(const Call *call);
    bool passes_flags; // After its first argument, flags that are not ours are arguments too.
} Command;

typedef struct {
    const char *name, *value; // `value` is NULL for a switch.
    int type;                 // How flags.c reads the value,
    size_t offset;            // and where in the call it goes.
    bool shared;
    const char *doc;
} Flag;

// It ends at an entry with no name.
extern const Command COMMANDS[];

// NULL if there is none. A command has the shared flags too.
const Command *cli_find_command(const char *name);
const Flag *cli_find_flag(const Command *command, const char *name);
// Steps through a command's own flags or, with NULL, the shared ones. It starts from NULL, and ends with it.
const Flag *cli_next_flag(const Command *command, const Flag *after);

// Fills the call from the words after the command. False, having printed why, if they are wrong.
bool cli_parse(Call *call, const Command *command, char **words, size_t count);
// Prints the manual page, as roff.
void cli_print_man(void);
// Prints "WORD\tMEANING" for each way to finish the last of the words; nothing where a file is wanted.
void cli_complete(PlushArena *arena, char **words, size_t count);

// One line of text as it is; anything else as JSON.
const char *cli_data_text(PlushArena *arena, const PlushData *data);

// Loads the graph with the call's --params and --set, and prints its messages. The call's arena owns it.
const PlushGraph *cli_load(const Call *call, const char *path);
// Hands a graph to the call's arena, and prints its messages.
const PlushGraph *cli_keep(const Call *call, PlushGraph *graph);
// An engine that prints messages and progress, and stops on Ctrl-C. The call's arena owns it. NULL, having printed
// why, on failure.
PlushEngine *cli_engine(const Call *call);
// For a command whose arguments are GRAPH [NODE...]: loads the graph, fills `run`, and makes an engine for that one
// run.
PlushEngine *cli_begin_run(const Call *call, PlushRunOptions *run);
// Takes the progress bar off the terminal.
void cli_end_progress(void);
// The signal that stopped the engine; 0 if none has.
int cli_signal(void);
// Prints "plush: error: ..." and returns `status`.
PlushStatus cli_fail(PlushStatus status, const char *format, ...) PLUSH_PRINTF(2, 3);

// Ignoring case. The list ends with NULL.
bool cli_has_extension(const char *path, const char *const *extensions);
bool cli_is_usd(const char *path);
// So that the language reads the text as it is.
const char *cli_double_dollars(PlushArena *arena, const char *text);
// A record of one field.
PlushData cli_record(PlushArena *arena, const char *key, PlushData field);
// A graph of nodes that read one file. If `timed`, it has the frames of the node named `file`. The call's arena owns
// it.
const PlushGraph *cli_reading_graph(const Call *call, const char *path, PlushData nodes, bool timed);
// Such a graph is ours, so its warnings, as `on_message`, and its errors leave out their place in it.
void cli_print_cause(void *context, const char *text);
PlushStatus cli_fail_reading(const PlushReport *report);

// Whether a flag's path, which may be NULL, names standard output.
bool cli_is_stdout(const char *path);
// To a file, a pipe or a device. False, having printed why, on failure.
bool cli_save_json(const Call *call, const char *path, PlushData data);
// Writes the report if --report asks for it, and returns the exit status.
PlushStatus cli_report(const Call *call, const PlushReport *report);

// Such as "3.2 MB" and "1 min 05 s".
const char *cli_bytes(PlushArena *arena, uint64_t bytes);
const char *cli_duration(PlushArena *arena, double seconds);
// From the working directory, if the path lies under that.
const char *cli_brief_path(const char *path);
// Lists a dry run's nodes with their verdicts: all of them, or only those that are not up to date.
void cli_print_plan(const PlushReport *report, bool all);

// What the call asks of the farm, but for the graph. False, having printed why, on failure.
bool cli_farm_options(const Call *call, PlushFarmOptions *options);
// Prints what was planned or submitted and, with --wait, follows it to its end.
PlushStatus cli_show_submission(const Call *call, const PlushSubmission *submission);
// Prints the status of the submission in this folder: at once or, with --wait, when it has ended.
PlushStatus cli_show_status(const Call *call, const char *folder);

PlushStatus command_cache(const Call *call);
PlushStatus command_check(const Call *call);
PlushStatus command_graph(const Call *call);
PlushStatus command_inspect(const Call *call);
PlushStatus command_new(const Call *call);
PlushStatus command_nodes(const Call *call);
PlushStatus command_overrides(const Call *call);
PlushStatus command_run(const Call *call);
PlushStatus command_schema(const Call *call);
PlushStatus command_script(const Call *call);
PlushStatus command_status(const Call *call);
PlushStatus command_submit(const Call *call);
PlushStatus command_view(const Call *call);
PlushStatus command_watch(const Call *call);
PlushStatus command_why(const Call *call);
