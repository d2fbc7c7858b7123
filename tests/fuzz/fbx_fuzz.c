#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) { return fuzz_geometry("input.fbx", bytes, size); }
