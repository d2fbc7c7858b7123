// A writer's consecutive frames that go to the same files.
//
// A stream has one record: the key of each frame, and the files as it left them. Frames that match it write nothing.
// The first that does not makes the stream start again from its first frame.
#pragma once

#include "engine/cook/session.h"

struct Stream {
    size_t begin, count; // Among the run's frames.
    PlushDigest key;
    const Record *record; // While every frame so far has matched it.
    // The rest is set while the stream is being written.
    PlushStream shown;
    PlushDigest *frame_keys;
    Notes notes;
};

// Under the session's lock.

// Cuts a writer's frames into streams. False, with the failure noted, if another has claimed one of its paths.
bool streams_plan(RunNode *node);
Task *stream_previous(const Task *task);
// Called for each frame in order, with its key.
bool stream_is_up_to_date(Task *task, PlushDigest key);
// False, with the blame set, if the frame would be written over a file that it is made from.
bool stream_spares_sources(const Task *task, Blame *blame);
// Lists a finished stream's files in the report, and tells its warnings.
void stream_report(Task *task, const Record *record);

// In the task's job.

// Writes one frame. After the last it finishes and names the files, and sets `*record`.
bool stream_write(Task *task, PlushCook *cook, PlushDigest key, const Record **record);
// Frees the stream, and discards what it has written but not named.
void stream_close(Task *task);
