// Cutting what is not up to date into jobs.
#pragma once

#include "engine/graph.h"
#include "plush/run.h"

typedef enum { JOB_FRAMES, JOB_SOLVER, JOB_WRITER } JobKind;

// The frames of one task of a job.
typedef struct {
    double first, last;
} Chunk;

typedef struct {
    size_t job;
    bool each; // Each task needs only the task of the same index.
} Prerequisite;

typedef struct {
    const GraphNode *node;
    JobKind kind;
    bool keeps;         // Its values must go to disk, for later jobs.
    PlushDigest target; // Of a writer: stands for the path of its first frame.
    LIST(Chunk) chunks;
    LIST(Prerequisite) after;
    NameList riders; // The cheap nodes that it cooks on the way.
} FarmJob;

typedef struct {
    PlushStatus status;
    const char *messages; // If it is not PLUSH_OK.
    LIST(FarmJob) jobs;   // Each comes after those that it needs.
    NameList inputs;      // The files of data that the results known so far came from.
    PlushDigest result;   // If there are no jobs: of the files written, and of the other goals' values.
} Plan;

// Cooks nothing. The plan points into the graph.
Plan plan_make(PlushArena *arena, const char *cache, PlushRunOptions options);
