#include "anim/keyframes.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_save("input.keys", bytes, size);
    PlushError error;
    PlushArena *arena = plush_arena_create(NULL);
    Keyframes keyframes;
    bool read =
        keyframes_read(&(FormatIo){arena, files_create(arena, NULL), .error = &error}, "input.keys", &keyframes);
    for (size_t i = 0; read && i < keyframes.joints.count; i++)
        for (int k = 0; k < CURVE_COUNT; k++) {
            const Bezier *curve = &keyframes.joints.items[i].curves[k];
            for (size_t key = 0; key < curve->count; key++)
                if (!isfinite(bezier_at(curve, curve->keys[key].frame + 0.3)))
                    abort();
        }
    plush_arena_destroy(arena);
    return 0;
}
