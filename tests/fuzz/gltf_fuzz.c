// The reader goes by a file's content, so this tries GLB too.
#include "tests/fuzz/fuzz.h"
#include "value/clip.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char NAME[] = "input.gltf";
    fuzz_geometry(NAME, bytes, size);
    PlushArena *arena = plush_arena_create(NULL);
    FormatIo io = {arena, files_create(arena, NULL), .error = &(PlushError){0}};
    Source source;
    if (format_open(&io, &(ReadOptions){NAME, .weights = true, .morphs = true}, &source) &&
        format_read(&io, &source, FORMAT_REST, &(PlushValue){0}))
        format_read_clip(&io, &(ClipOptions){NAME, "", ""}, &(Clip){0});
    plush_arena_destroy(arena);
    return 0;
}
