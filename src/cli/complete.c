// What a shell offers for the word that is being typed. The scripts in scripts/package only pass the line on.
#include "cli/cli.h"

#include <ctype.h>
#include <string.h>

static void offer(const char *typed, const char *word, const char *doc)
{
    if (!strncmp(word, typed, strlen(typed)))
        printf("%s\t%.*s\n", word, (int)strcspn(doc, "\n"), doc);
}

static void offer_flags(const char *typed, const Command *command)
{
    for (const Flag *flag = cli_next_flag(command, NULL); flag; flag = cli_next_flag(command, flag))
        offer(typed, flag->name, flag->doc);
}

static void offer_list(const char *typed, const PlushData *list, const char *name, const char *doc)
{
    for (size_t i = 0; list && i < list->count; i++)
        offer(typed, plush_data_text(&list->items[i], name), plush_data_text(&list->items[i], doc));
}

// In a usage such as "info | verify | gc", words in lower case stand for themselves.
static void offer_choices(PlushArena *arena, const char *typed, const char *usage)
{
    char *rest, *word = strtok_r(plush_format(arena, "%s", usage), " |", &rest);
    for (; word; word = strtok_r(NULL, " |", &rest))
        if (islower((unsigned char)*word))
            offer(typed, word, "");
}

static void offer_nodes(PlushArena *arena, const char *typed, const char *path)
{
    PlushGraph *graph = plush_graph_load(path, NULL);
    if (graph && plush_graph_status(graph) == PLUSH_OK) {
        PlushData flat = plush_graph_describe(arena, graph);
        offer_list(typed, plush_data_find(&flat, "nodes"), "path", "type");
    }
    plush_graph_destroy(graph);
}

// `words` are those between the command and the one that is being typed.
static void offer_arguments(PlushArena *arena, const char *typed, const Command *command, char **words, size_t count)
{
    const char *first = NULL;
    for (size_t i = 0; i < count; i++) {
        const Flag *flag = cli_find_flag(command, words[i]);
        if (flag && flag->value && ++i == count)
            return;
        if (!flag && *words[i] != '-' && !first)
            first = words[i];
    }
    if (*typed == '-') {
        offer_flags(typed, command);
        offer_flags(typed, NULL);
    } else if (first && strstr(command->arguments, "NODE")) {
        offer_nodes(arena, typed, first);
    } else if (!first && strstr(command->arguments, "TYPE")) {
        PlushData types = plush_node_types_describe(arena, NULL);
        offer_list(typed, &types, "name", "doc");
    } else if (!first) {
        offer_choices(arena, typed, command->arguments);
    }
}

void cli_complete(PlushArena *arena, char **words, size_t count)
{
    const char *typed = count ? words[count - 1] : "";
    const Command *chosen = count > 1 ? cli_find_command(words[0]) : NULL;
    if (chosen) {
        offer_arguments(arena, typed, chosen, words + 1, count - 2);
    } else if (*typed == '-') {
        offer(typed, "--help", "Lists the commands.");
        offer(typed, "--version", "Prints the version.");
    } else {
        for (const Command *command = COMMANDS; command->name; command++)
            offer(typed, command->name, command->doc);
    }
}
