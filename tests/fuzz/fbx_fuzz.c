#include "tests/fuzz/fuzz.h"

// Assimp leaks what it has parsed when it refuses a file.
PLUSH_API int __lsan_is_turned_off(void) { return 1; } // NOLINT(bugprone-reserved-identifier,cert-dcl*)

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) { return fuzz_geometry("input.fbx", bytes, size); }
