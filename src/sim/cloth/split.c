#include "sim/cloth/split.h"

enum { FEWEST_FOR_THREADS = 2048 };

static int longest_axis(const Site *sites, size_t count)
{
    Box box = BOX_EMPTY;
    for (size_t i = 0; i < count; i++)
        box = box_add(box, (Vec3){sites[i].place[0], sites[i].place[1], sites[i].place[2]});
    Vec3 size = box_size(box);
    return size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
}

// Moves the sites below `limit` to the front, without a branch to mispredict, and returns how many there are.
static size_t partition(Site *sites, size_t count, int axis, float limit)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        Site site = sites[i];
        bool moves = sites[i].place[axis] < limit;
        sites[i] = sites[below];
        sites[below] = site;
        below += moves;
    }
    return below;
}

// Quickselect.
void sites_split(Site *sites, size_t count, size_t first_count)
{
    int axis = longest_axis(sites, count);
    while (first_count > 0 && first_count < count) {
        float a = sites[count / 4].place[axis], b = sites[count / 2].place[axis], c = sites[count * 3 / 4].place[axis];
        float pivot = maxf(minf(a, b), minf(maxf(a, b), c));
        size_t below = partition(sites, count, axis, pivot);
        if (below >= first_count) {
            count = below;
            continue;
        }
        if (below == 0)
            below = max_size(partition(sites, count, axis, nextafterf(pivot, INFINITY)), 1);
        sites += below;
        count -= below;
        first_count -= min_size(below, first_count);
    }
}

typedef struct {
    Site *sites;
    size_t run;
} Grouping;

static void group_half(void *context, PlushChunk chunk)
{
    const Grouping *job = context;
    sites_group(job->sites + chunk.begin, chunk.end - chunk.begin, job->run);
}

void sites_group(Site *sites, size_t count, size_t run)
{
    if (count <= run)
        return;
    size_t half = half_in_runs(count, run);
    sites_split(sites, count, half);
    if (count >= FEWEST_FOR_THREADS) {
        plush_parallel(count, half, group_half, &(Grouping){sites, run});
        return;
    }
    sites_group(sites, half, run);
    sites_group(sites + half, count - half, run);
}
