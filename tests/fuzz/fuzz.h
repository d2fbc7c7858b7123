// What the libFuzzer targets share. A target is NAME_fuzz.c, and starts from the files in seeds/NAME.
#pragma once

#include "base/files.h"
#include "formats/format.h"
#include "value/clip.h"
#include "value/sealed.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void fuzz_save(const char *name, const uint8_t *bytes, size_t size)
{
    FILE *file = fopen(name, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file))
        abort();
}

// Reads the bytes as a geometry file, at rest and on a few frames, from the working directory.
static inline int fuzz_geometry(const char *name, const uint8_t *bytes, size_t size)
{
    fuzz_save(name, bytes, size);
    PlushError error;
    PlushArena *arena = plush_arena_create(NULL);
    FormatIo io = {arena, files_create(arena, NULL), .error = &error};
    Source source;
    bool read = format_open(&io, &(ReadOptions){name, .allow_missing = true}, &source);
    const double frames[] = {1, FORMAT_REST, 2.5, 1e6};
    for (size_t i = 0; read && i < (source.varies ? COUNT_OF(frames) : 1); i++) {
        PlushValue value = {0};
        read = format_read(&io, &source, frames[i], &value);
        // A transform may fairly overflow an attribute, which the engine then reports.
        if (read && !sealed_create(arena, &value, &error) && !strstr(error.message, "infinite")) {
            fprintf(stderr, "what was read is not sound: %s\n", error.message);
            abort();
        }
    }
    plush_arena_destroy(arena);
    return 0;
}

typedef struct {
    FormatIo io;
    const char *name;
} ClipTrial;

static inline bool fuzz_play(void *context, PlushError *error)
{
    ClipTrial *trial = context;
    PlushArena *arena = trial->io.arena;
    Clip clip;
    if (!format_read_clip(&trial->io, &(ClipOptions){trial->name, "", "", .unit = 0.01}, &clip))
        return false;
    PlushPart part = clip_part(arena, &clip);
    bool sound = sealed_create(arena, &(PlushValue){1, &part}, error) || strstr(error->message, "infinite");
    if (!sound || !clip_of_part(arena, &part, &clip, error))
        abort();
    Pose pose = clip_pose(arena, &clip, 0.37 * clip.end);
    return pose_part(arena, &pose).point_count > 0;
}

// Reads the bytes as a clip, and plays it.
static inline int fuzz_clip(const char *name, const uint8_t *bytes, size_t size)
{
    fuzz_save(name, bytes, size);
    PlushError error;
    PlushArena *arena = plush_arena_create(NULL);
    plush_guard(fuzz_play, &(ClipTrial){{arena, files_create(arena, NULL), .error = &error}, name}, &error);
    plush_arena_destroy(arena);
    return 0;
}
