// Times the distance field of the OBJ triangles on standard input, as the OpenVDB peer does.
// Usage: field THREADS
#include "geo/field/field.h"
#include "base/list.h"
#include "base/pool.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { RUNS = 10 };

static const FieldOptions OPTIONS = {.voxel = 0.005F, .band = 0.015F};

static TriMesh read_triangles(PlushArena *arena)
{
    LIST(Vec3) points = {0};
    LIST(Triangle) triangles = {0};
    char line[256];
    while (fgets(line, sizeof line, stdin)) {
        char *next = line + 1;
        float a = strtof(next, &next), b = strtof(next, &next), c = strtof(next, &next);
        if (line[0] == 'v')
            LIST_PUSH(arena, &points, (Vec3){a, b, c});
        else
            LIST_PUSH(arena, &triangles, (Triangle){{(int32_t)a - 1, (int32_t)b - 1, (int32_t)c - 1}});
    }
    return (TriMesh){points.count, triangles.count, points.items, triangles.items};
}

static size_t count_in_band(const Volume *volume)
{
    size_t count = 0;
    for (size_t i = 0; i < volume->tile_count * TILE_VOXELS; i++)
        count += fabsf(volume->values[i]) < volume->background;
    return count;
}

int main(int argc, char **argv)
{
    PlushArena *arena = plush_arena_create(NULL), *scratch = plush_arena_create(arena);
    pool_enter(pool_create(arena, argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0));
    TriMesh mesh = read_triangles(arena);
    Volume volume;
    PlushError error;
    double wall = clock_seconds();
    clock_t processor = clock();
    for (int run = 0; run < RUNS; run++) {
        plush_arena_clear(scratch);
        if (!field_of_solid(scratch, &mesh, OPTIONS, &volume, &error)) {
            fprintf(stderr, "%s\n", error.message);
            return 1;
        }
    }
    wall = clock_seconds() - wall;
    processor = clock() - processor;
    printf("{\"wall_ms\": %.2f, \"cpu_ms\": %.2f, \"active_voxels\": %zu}\n", 1000 * wall / RUNS,
           1000.0 * (double)processor / CLOCKS_PER_SEC / RUNS, count_in_band(&volume));
    return 0;
}
