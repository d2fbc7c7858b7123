// Cutting a set of places in two, for grouping things that lie together.
#pragma once

#include "base/vec.h"

typedef struct {
    float place[3];
    int32_t id;
} Site;

static inline Site site_at(Vec3 place, size_t id) { return (Site){{place.x, place.y, place.z}, (int32_t)id}; }

// Reorders the sites so that the first `first_count` lie lowest along the longest side of their box.
void sites_split(Site *sites, size_t count, size_t first_count);
// About half of `count`, rounded so that the first part is whole runs of `run`.
static inline size_t half_in_runs(size_t count, size_t run) { return (plush_chunk_count(count, run) + 1) / 2 * run; }
// Reorders them so that each run of `run` lies together, on all threads.
void sites_group(Site *sites, size_t count, size_t run);
