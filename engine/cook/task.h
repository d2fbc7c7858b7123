// Moving tasks along. Everything here is called under the session's lock.
#pragma once

#include "engine/cook/session.h"

// The node's task for a frame, put on the agenda if it is new.
Task *task_for(RunNode *node, double frame, double due);
// Counts the caller among the task's users, for good, and asks for its values.
void task_demand(Task *task);
// Undoes that.
void task_release(Task *task);
// Takes every task on the agenda as far as it can go without a job.
void tasks_advance(Session *session);

// The task's inputs, with values if `held`.
Input *task_inputs(PlushArena *arena, const Task *task, bool held);
// Its key, with no time in it.
PlushDigest task_key(const Task *task, const Input *inputs);
// Pins the outputs that a record names, if all are in memory.
bool task_pin(Task *task, const Record *record);
void task_unpin(Task *task);

// Ends what the task was doing, and wakes those that wait for it. `reads` is what it is known to ask of time.
void task_rest(Task *task, Outcome outcome, uint32_t reads);
// Rests it on a record that the cache had.
void task_reuse(Task *task, Found found);
void task_fail(Task *task, const Blame *blame, uint32_t reads);
// Puts a task back on the agenda: at once, or when `other` comes to rest.
void task_resume(Task *task, Stage stage, Task *other);
