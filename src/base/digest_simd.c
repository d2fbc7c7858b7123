// xxHash picks its vector instructions when it is compiled, and the packaged library has only the baseline's.
#include "base/digest.h"
#include "base/lanes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

PlushDigest SIMD_NAME(digest_kernel)(const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (PlushDigest){hash.low64, hash.high64};
}
