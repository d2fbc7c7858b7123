// Writes frames of five million hairs as value clips, into the folder that is named, and prints the seconds for each.
#include "base/files.h"
#include "base/pool.h"
#include "base/random.h"
#include "formats/format.h"

#include <stdio.h>

enum { HAIRS = 5000000, POINTS_PER_HAIR = 5, FRAMES = 5 };

static PlushPart make_hair(PlushArena *arena)
{
    PlushPart hair = {"/fur", PLUSH_CURVES};
    float *numbers = (float *)plush_part_new_points(arena, &hair, (size_t)HAIRS * POINTS_PER_HAIR);
    int32_t *starts = plush_part_new_starts(arena, &hair, HAIRS);
    for (size_t i = 0; i < 3 * hair.point_count; i++)
        numbers[i] = (float)(random_bits(0, i) >> 40) / (1 << 24);
    for (int32_t i = 0; i <= HAIRS; i++)
        starts[i] = i * POINTS_PER_HAIR;
    return hair;
}

static bool measure(void *folder, PlushError *error)
{
    PlushArena *arena = plush_arena_create(NULL);
    pool_enter(pool_create(arena, 0));
    PlushPart hair = make_hair(arena);
    FormatIo io = {arena, files_create(arena, folder), .error = error};
    Target target;
    WriteOptions options = {"fur.usdc", .frame_count = FRAMES, .dense_points = 1, .fps = 24};
    bool done = format_start(&io, &options, &target);
    double seconds = 0;
    for (int frame = 1; done && frame <= FRAMES; frame++) {
        double began = clock_seconds();
        done = format_add(&io, &target, &(PlushValue){1, &hair}, frame) && files_commit(io.files, error);
        seconds += clock_seconds() - began;
        // As the peer does: a page cache that has to grow would be most of what is measured.
        remove(plush_format(arena, "%s/fur.clips/%04d.usdc", (const char *)folder, frame));
    }
    printf("%f\n", seconds / FRAMES);
    pool_enter(NULL);
    plush_arena_destroy(arena);
    return done;
}

int main(int count, char **arguments)
{
    PlushError error = {"name a folder to write in"};
    if (count == 2 && plush_guard(measure, arguments[1], &error))
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
