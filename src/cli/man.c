// The manual page, from the tables of commands and flags.
#include "cli/cli.h"

static const char OPENING[] =
    ".SH NAME\n"
    "plush \\- cook cloth, fur and other character effects from node graphs\n"
    ".SH SYNOPSIS\n"
    ".B plush\n"
    ".IR COMMAND \" [\" ARGUMENT \"...] [\" FLAG ...]\n"
    ".br\n"
    ".BR \"plush \\-\\-help\" \" | \" \\-\\-version\n"
    ".SH DESCRIPTION\n"
    "A graph is a YAML file that wires typed nodes.\n"
    "plush cooks what has changed since the last run, and takes the rest from its cache.\n"
    "A path to read that starts with\n.B plush:\nnames one of the graphs and scripts that come with it.\n";

static const char CLOSING[] =
    ".SH EXIT STATUS\n"
    "0 when done, 1 if a cook or a check failed, and 2 if the graph or the call is wrong.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B PLUSH_CACHE\nThe folder of the cache.\n"
    ".TP\n.B PLUSH_HOME\nThe folder that\n.B plush:\nstands for. Default: share/plush in the install.\n"
    ".TP\n.B PLUSH_PATH\nFolders of templates, separated by colons.\n"
    ".TP\n.B PLUSH_PLUGINS\nWhere plug-in nodes are found.\n"
    ".TP\n.B PLUSH_SIMD\nCaps the vector instructions: baseline or avx2.\n"
    ".SH EXAMPLES\n"
    ".EX\n"
    "plush run plush:graphs/shots/rabbit_run.yaml\n"
    "plush new walk.usdc hero.yaml\n"
    "plush run hero.yaml \\-\\-set shot=jump.usdc\n"
    ".EE\n"
    ".SH SEE ALSO\n"
    "The manual, which starts at share/doc/plush/README.md in the install.\n";

// One line. The empty character keeps a dot at its start from reading as a request.
static void print_text(const char *text)
{
    fputs("\\&", stdout);
    for (; *text; text++)
        if (*text == '-' || *text == '\\')
            fputs(*text == '-' ? "\\-" : "\\e", stdout);
        else
            putchar(*text);
    putchar('\n');
}

static void print_entry(const char *name, const char *arguments, const char *doc)
{
    fputs(".TP\n\\fB", stdout);
    for (; *name; name++)
        printf("%s%c", *name == '-' ? "\\" : "", *name);
    fputs("\\fR ", stdout);
    print_text(arguments ? arguments : "");
    print_text(doc);
}

// A command's own or, with NULL, the shared ones.
static void print_flags(const Command *command)
{
    for (const Flag *flag = cli_next_flag(command, NULL); flag; flag = cli_next_flag(command, flag))
        print_entry(flag->name, flag->value, flag->doc);
}

void cli_print_man(void)
{
    printf(".TH PLUSH 1 \"\" \"plush %s\"\n%s.SH COMMANDS\n", PLUSH_VERSION, OPENING);
    for (const Command *command = COMMANDS; command->name; command++) {
        print_entry(command->name, command->arguments, command->doc);
        puts(".RS");
        print_flags(command);
        puts(".RE");
    }
    puts(".SH SHARED FLAGS");
    print_flags(NULL);
    fputs(CLOSING, stdout);
}
