// The loops of one step.
#pragma once

#include "sim/cloth/solver.h"

// `progress` is the share of the substep that is over at the end of the step.

// Moves a range of blocks of points on by their velocities and gravity.
SIMD_DECLARE(void, cloth_predict, (const Solver *solver, size_t first_block, size_t end_block));
// Relaxes a zone's bends, triangles and contacts once.
SIMD_DECLARE(void, cloth_relax, (const Solver *solver, size_t zone, float progress));
// Applies pins and colliders, which so have the last word, and takes velocities from what moved.
SIMD_DECLARE(void, cloth_settle, (const Solver *solver, size_t first_block, size_t end_block, float progress));
