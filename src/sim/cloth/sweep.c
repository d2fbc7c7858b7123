#include "sim/cloth/sweep.h"

#include "sim/cloth/relax.h"

enum { EVENING_PASSES = 3 };
static const float EVENING_EFFORT = 0.25F;
static const float STRAIN_MEMORY = 0.01F; // Seconds, for a metre of cloth: about how long it takes to bounce.

typedef struct {
    const Solver *solver;
    int step;          // One past the last only settles it.
    size_t first_zone; // Of the level being relaxed.
} Sweep;

static float progress_after(const Solver *solver, int step) { return (float)(step + 1) / (float)solver->steps; }

// Ending one step and beginning the next in a single visit saves the threads a meeting.
static void sweep_leaf(void *context, PlushChunk chunk)
{
    const Sweep *sweep = context;
    const Solver *solver = sweep->solver;
    size_t blocks = solver->model->zones.leaf_size / BLOCK;
    size_t first = chunk.begin * blocks, end = min_size(first + blocks, solver->block_count);
    if (sweep->step > 0)
        SIMD_CALL(cloth_settle)(solver, first, end, progress_after(solver, sweep->step - 1));
    if (sweep->step == solver->steps)
        return;
    SIMD_CALL(cloth_predict)(solver, first, end);
    SIMD_CALL(cloth_relax)(solver, sweep->first_zone + chunk.begin, progress_after(solver, sweep->step));
}

static void sweep_branch(void *context, PlushChunk chunk)
{
    const Sweep *sweep = context;
    SIMD_CALL(cloth_relax)(sweep->solver, sweep->first_zone + chunk.begin, progress_after(sweep->solver, sweep->step));
}

void sweep_substep(Solver *solver)
{
    solver->effort = 1;
    float memory = STRAIN_MEMORY * sqrtf(solver->model->size);
    size_t leaves = solver->model->zones.leaf_count;
    for (int step = 0; step <= solver->steps; step++) {
        bool first = solver->substep == 0 && step == 0; // Nothing is remembered from the last frame.
        solver->forgetting = first ? 1 : solver->step_seconds / (solver->step_seconds + memory);
        solver->bending = (solver->substep * solver->steps + step) % solver->bend_stride == 0;
        plush_parallel(leaves, 1, sweep_leaf, &(Sweep){solver, step, leaves});
        for (size_t zones = leaves / 2; zones > 0 && step < solver->steps; zones /= 2)
            plush_parallel(zones, 1, sweep_branch, &(Sweep){solver, step, zones});
    }
}

void sweep_even_out(Solver *solver)
{
    solver->bending = false;
    solver->forgetting = 1;
    solver->effort = EVENING_EFFORT;
    for (int pass = 0; pass < EVENING_PASSES; pass++)
        for (size_t zones = solver->model->zones.leaf_count; zones > 0; zones /= 2)
            plush_parallel(zones, 1, sweep_branch, &(Sweep){solver, solver->steps - 1, zones});
}
