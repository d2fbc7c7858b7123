#include "engine/farm/slurm.h"

#include "base/digest.h"
#include "base/entry.h"
#include "base/files.h"
#include "base/path.h"
#include "base/text.h"
#include "engine/farm/papers.h"
#include "engine/farm/process.h"
#include "plush/farm.h"

#include <ctype.h>
#include <stdio.h>
#include <time.h>

// The file's first line is a tag that the jobs carry as their comment, since Slurm's ids can come round again. The
// ids follow, one a line.
static const char *ids_path(PlushArena *arena, const char *folder) { return path_join(arena, folder, "slurm"); }

bool slurm_was_sent(PlushArena *arena, const char *folder) { return file_note(ids_path(arena, folder)).exists; }

// A user's defaults, such as SQUEUE_PARTITION, would hide jobs.
static NameList ask_squeue(PlushArena *arena, const char *const *flags, bool *answered, PlushError *error)
{
    NameList words = {0};
    words_add(arena, &words, PLUSH_NAMES("squeue", "--noheader", "--all"));
    words_add(arena, &words, flags);
    const char *output = process_output(arena, words, "SQUEUE_", error);
    *answered = output != NULL;
    return text_lines(arena, output);
}

// Scripts.

// sbatch refuses a script that holds a carriage return just before a line feed, so the quotes part them.
static void add_quoted(Text *script, const char *word)
{
    text_print(script, " '");
    for (; *word; word++)
        if (*word == '\'')
            text_print(script, "'\\''");
        else if (*word == '\r')
            text_print(script, "\r''");
        else
            text_add(script, word, 1);
    text_print(script, "'");
}

static Text job_script(PlushArena *arena, const PlushData *plan, const PlushData *job, const char *stem)
{
    Text script = {arena};
    text_print(&script, "#!/bin/sh\nexec >>");
    add_quoted(&script, stem);
    text_print(&script, "-\"$SLURM_ARRAY_TASK_ID\".log 2>&1\ncd"); // Only so that messages name files as the user does.
    add_quoted(&script, plush_data_text(plan, "directory"));
    text_print(&script, " 2>/dev/null\ncase $SLURM_ARRAY_TASK_ID in\n");
    const PlushData *tasks = data_list(job, "tasks");
    for (size_t i = 0; i < tasks->count; i++) {
        const PlushData *words = data_list(&tasks->items[i], "command");
        text_print(&script, "%zu) exec", i);
        for (size_t w = 0; w < words->count; w++)
            add_quoted(&script, words->items[w].text);
        text_print(&script, " ;;\n");
    }
    text_print(&script, "esac\nexit 2\n");
    return script;
}

// Sending.

// Slurm passes a name on to logs and to mail, so it gets only plain characters. A writer's ends with its target.
static const char *job_name(PlushArena *arena, const PlushData *plan, const PlushData *job)
{
    const char *target = plush_data_text(job, "target");
    char *name = plush_format(arena, "plush-%s-%s%s%s", plush_data_text(plan, "submission"),
                              plush_data_text(job, "node"), *target ? "-" : "", target);
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '-')
            *at = *at == '/' ? '.' : '_';
    return name;
}

static void add_resources(PlushArena *arena, const PlushData *job, NameList *words)
{
    static const char *const FLAGS[][2] = {{"cores", "--cpus-per-task"}, {"megabytes", "--mem"}, {"minutes", "--time"}};
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++)
        if (plush_data_find(job, FLAGS[i][0]))
            LIST_PUSH(arena, words, plush_format(arena, "%s=%.0f", FLAGS[i][1], plush_data_number(job, FLAGS[i][0])));
    if (plush_data_find(job, "partition"))
        LIST_PUSH(arena, words, plush_format(arena, "--partition=%s", plush_data_text(job, "partition")));
}

// `earlier` has a line "ID NAME" for each job that was in the queue. A writer goes after those with its target, which
// could otherwise finish last and leave an older result in the files.
static void add_dependencies(PlushArena *arena, const PlushData *job, NameList ids, NameList earlier, NameList *words)
{
    const PlushData *after = data_list(job, "after");
    Text list = {arena};
    for (const PlushData *item = after->items; item && item < after->items + after->count; item++)
        text_print(&list, "%s%s:%s",
                   list.size ? "," : "--dependency=", plush_data_number(item, "each") ? "aftercorr" : "afterok",
                   ids.items[(size_t)plush_data_number(item, "job") - 1]);
    const char *target = plush_data_text(job, "target");
    for (size_t i = 0; *target && i < earlier.count; i++)
        if (string_ends(earlier.items[i], target))
            text_print(&list, "%safterany:%.*s", list.size ? "," : "--dependency=", (int)strcspn(earlier.items[i], " "),
                       earlier.items[i]);
    if (list.size)
        words_add(arena, words, PLUSH_NAMES(text_string(&list), "--kill-on-invalid-dep=yes"));
}

// Gives Slurm's id; NULL on failure.
static const char *send_job(PlushArena *arena, const PlushData *plan, const char *tag, NameList ids, NameList earlier,
                            PlushError *error)
{
    const PlushData *job = &data_list(plan, "jobs")->items[ids.count];
    const char *stem = plush_format(arena, "%s/%zu", plush_data_text(plan, "folder"), ids.count + 1);
    const char *path = plush_format(arena, "%s.sh", stem);
    // Slurm's own remarks go to the log too, unless it would take part of the path for a pattern.
    const char *remarks = strpbrk(stem, "%\\") ? "/dev/null" : plush_format(arena, "%s-%%a.log", stem);
    Text script = job_script(arena, plan, job, stem);
    NameList words = {0};
    words_add(arena, &words,
              PLUSH_NAMES("sbatch", "--parsable", "--nodes=1", "--ntasks=1", "--job-name", job_name(arena, plan, job),
                          "--comment", tag, "--chdir=/", "--open-mode=append", "--output", remarks,
                          plush_format(arena, "--array=0-%u", data_list(job, "tasks")->count - 1)));
    add_resources(arena, job, &words);
    add_dependencies(arena, job, ids, earlier, &words);
    LIST_PUSH(arena, &words, path);
    bool saved = plush_save(arena, path, script.bytes, script.size, error);
    NameList lines = text_lines(arena, saved ? process_output(arena, words, NULL, error) : NULL);
    const char *answer = lines.count ? lines.items[lines.count - 1] : ""; // A site's wrapper may print before it.
    if (isdigit((unsigned char)*answer))
        return string_copy_n(arena, answer, strspn(answer, "0123456789"));
    if (lines.count)
        plush_error_set(error, "sbatch gave no job id, but said: %s", answer);
    plush_error_prefix(error, "cannot submit %s", plush_data_text(job, "node"));
    return NULL;
}

static const char *new_tag(PlushArena *arena, const char *folder)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    Hasher hasher;
    hasher_start(&hasher);
    hasher_add_string(&hasher, folder);
    HASHER_ADD(&hasher, now);
    return plush_format(arena, "plush-%.16s", digest_name(hasher_digest(&hasher)).text);
}

bool slurm_send(PlushArena *arena, const PlushData *plan, PlushError *error)
{
    const char *folder = plush_data_text(plan, "folder"), *tag = new_tag(arena, folder);
    bool answered; // If not, sbatch says what is wrong.
    NameList ids = {0}, earlier = ask_squeue(arena, PLUSH_NAMES("--format=%F %j"), &answered, error);
    Text lines = {arena};
    text_print(&lines, "%s\n", tag);
    // Each id is saved at once, so that jobs can be cancelled however this process ends.
    while (plush_save(arena, ids_path(arena, folder), lines.bytes, lines.size, error)) {
        if (ids.count == data_list(plan, "jobs")->count)
            return true;
        plush_error_set(error, "sbatch gave no job id");
        const char *id = send_job(arena, plan, tag, ids, earlier, error);
        if (!id)
            break;
        LIST_PUSH(arena, &ids, id);
        text_print(&lines, "%s\n", id);
    }
    PlushError ignored;
    plush_farm_cancel(arena, folder, &ignored);
    return false;
}

// Asking.

bool slurm_state_is_final(const char *state)
{
    static const char *const FINAL[] = {"COMPLETED", "FAILED",    "CANCELLED", "TIMEOUT",  "OUT_OF_MEMORY",
                                        "NODE_FAIL", "PREEMPTED", "BOOT_FAIL", "DEADLINE", "REVOKED"};
    for (size_t i = 0; i < COUNT_OF(FINAL); i++)
        if (string_equal(state, FINAL[i]))
            return true;
    return false;
}

static void read_queue_line(PlushArena *arena, const char *line, Queue *queue)
{
    char id[32], task[32], state[32], comment[32], reason[128] = "";
    if (sscanf(line, "%31s %31s %31s %31s %127[^\n]", id, task, state, comment, reason) < 4 ||
        !string_equal(comment, queue->tag))
        return;
    *map_slot_name(arena, &queue->states, plush_format(arena, "%s_%s", id, task)) = string_copy(arena, state);
    if (string_equal(state, "PENDING") && !string_equal(reason, "Dependency") && !string_equal(reason, "None"))
        *map_slot_name(arena, &queue->reasons, string_copy(arena, id)) = string_copy(arena, reason);
    if (slurm_state_is_final(state) || map_get_name(&queue->states, id))
        return;
    char *live = string_copy(arena, id);
    *map_slot_name(arena, &queue->states, live) = live;
    LIST_PUSH(arena, &queue->live, live);
}

Queue queue_of(PlushArena *arena, const char *folder)
{
    NameList saved = text_lines(arena, paper_text(arena, ids_path(arena, folder)));
    return saved.count ? (Queue){saved.items[0], {saved.items + 1, saved.count - 1}} : (Queue){0};
}

bool slurm_ask(PlushArena *arena, Queue *queue, PlushError *error)
{
    if (!queue->ids.count)
        return true;
    Text list = {arena}; // The first comes twice: asked for one id alone, squeue fails if it has forgotten it.
    text_print(&list, "--jobs=%s", queue->ids.items[0]);
    for (size_t i = 0; i < queue->ids.count; i++)
        text_print(&list, ",%s", queue->ids.items[i]);
    bool answered;
    NameList lines = ask_squeue(
        arena, PLUSH_NAMES("--array", "--states=all", "--format=%F %K %T %k %r", text_string(&list)), &answered, error);
    for (size_t i = 0; i < lines.count; i++)
        read_queue_line(arena, lines.items[i], queue);
    return answered;
}

const char *queue_state(PlushArena *arena, const Queue *queue, size_t job, size_t task)
{
    if (job >= queue->ids.count)
        return NULL;
    return map_get_name(&queue->states, plush_format(arena, "%s_%zu", queue->ids.items[job], task));
}

const char *queue_reason(const Queue *queue, size_t job)
{
    return job < queue->ids.count ? map_get_name(&queue->reasons, queue->ids.items[job]) : NULL;
}

bool plush_farm_cancel(PlushArena *arena, const char *folder, PlushError *error)
{
    GUARDED(error, false);
    Queue queue = queue_of(arena, folder);
    if (!slurm_ask(arena, &queue, error))
        return false;
    if (!queue.live.count)
        return true;
    NameList words = {0};
    words_add(arena, &words, PLUSH_NAMES("scancel", "--quiet"));
    for (size_t i = 0; i < queue.live.count; i++)
        LIST_PUSH(arena, &words, queue.live.items[i]);
    return plush_save(arena, path_join(arena, folder, "cancelled"), "", 0, error) &&
           process_output(arena, words, "SCANCEL_", error);
}
