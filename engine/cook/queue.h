// The tasks that are ready for a thread. Called under the session's lock.
#pragma once

#include "engine/cook/session.h"

void queue_add(Task *task, Stage stage);
// The most urgent; NULL if there is none.
Task *queue_take(Session *session);
// No task in the queue is due before this frame.
double queue_horizon(const Session *session);
