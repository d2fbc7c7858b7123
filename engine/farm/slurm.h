// Slurm, through sbatch, squeue and scancel. Each job of a plan is one array, even if it has one task.
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "plush/data.h"

// Sends a plan, in its documented form, whose folder exists. If Slurm refuses a job, those before it are cancelled.
bool slurm_send(PlushArena *arena, const PlushData *plan, PlushError *error);
bool slurm_was_sent(PlushArena *arena, const char *folder);

// What Slurm remembers of a submission. It forgets a job some minutes after its end.
typedef struct {
    const char *tag;
    NameList ids;  // By job. The last are missing if sending was cut short.
    Map states;    // From "ID_TASK".
    Map reasons;   // From "ID": why Slurm has not started it, unless it only waits for other jobs.
    NameList live; // The ids that have tasks yet to end.
} Queue;

// Has the tag and the ids, and no more until Slurm is asked.
Queue queue_of(PlushArena *arena, const char *folder);
bool slurm_ask(PlushArena *arena, Queue *queue, PlushError *error);
// Such as "PENDING"; NULL if it is not known. Both count from 0.
const char *queue_state(PlushArena *arena, const Queue *queue, size_t job, size_t task);
// Such as "Resources"; NULL if there is none.
const char *queue_reason(const Queue *queue, size_t job);
bool slurm_state_is_final(const char *state);
