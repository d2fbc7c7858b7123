// A submission on disk. Its folder, CACHE/farm/NUMBER, holds:
//
//   graph.frozen, plan.json   what its jobs cook, and how
//   request                   what was asked, for a resubmission
//   JOB.sh, slurm             the scripts, and Slurm's id for each job, once they are sent
//   JOB-TASK.log, .json       each task's output, and its report once it has ended
//   cancelled                 if it was
#pragma once

#include "engine/farm/plan.h"
#include "engine/farm/request.h"

PlushSubmission submission_create(PlushArena *arena, const Request *request, const Plan *plan, PlushFarmStep step);
// Cancels the latest submission of the same command, which could otherwise finish last and leave stale files.
bool submission_cancel_older(PlushArena *arena, const Request *request, PlushError *error);
// Jobs count from 1, and tasks from 0.
const char *submission_task_file(PlushArena *arena, const char *folder, size_t job, size_t task, const char *ending);

// status.c

// Also adds to `inputs` the files of data that its tasks have reported.
bool submission_status(PlushArena *arena, const char *folder, PlushData *status, NameList *inputs, PlushError *error);
// For how many seconds to leave a scheduler alone, having waited this many already.
double submission_pause(double waited);
