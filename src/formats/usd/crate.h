// The layout of a crate (usdc) file, and what its two readers share.
#pragma once

#include "formats/usd/layer.h"

typedef struct {
    char magic[8];
    uint8_t version[8];
    uint64_t contents; // Where the table of sections is.
    uint64_t reserved[8];
} CrateHeader;

typedef struct {
    char name[16];
    uint64_t start, size;
} CrateSection;

// A value is known by 64 bits: these flags, its type's code, and 48 bits of offset or of the value itself.
#define CRATE_ARRAY (1ULL << 63)
#define CRATE_INLINE (1ULL << 62)
#define CRATE_PACKED (1ULL << 61)
#define CRATE_ARRAY_EDIT (1ULL << 60)
enum { CRATE_CODE_SHIFT = 48 };

// The types that usd_type_coded does not describe, and those that we name.
enum {
    CRATE_BOOL = 1,
    CRATE_STRING = 10,
    CRATE_TOKEN = 11,
    CRATE_ASSET = 12,
    CRATE_DICTIONARY = 31,
    CRATE_TOKEN_EDITS = 32,
    CRATE_STRING_EDITS = 33,
    CRATE_PATH_EDITS = 34,
    CRATE_REFERENCE_EDITS = 35,
    CRATE_ID_EDITS = 37,
    CRATE_TOKENS = 41,
    CRATE_SPECIFIER = 42,
    CRATE_VARIABILITY = 44,
    CRATE_VARIANT_CHOICES = 45,
    CRATE_SAMPLES = 46,
    CRATE_PAYLOAD = 47,
    CRATE_DOUBLES = 48,
    CRATE_RETIMES = 49,
    CRATE_STRINGS = 50,
    CRATE_BLOCK = 51,
    CRATE_PAYLOAD_EDITS = 55,
};

// The first byte of a list's edits says which of them follow.
enum {
    CRATE_REPLACES = 1,
    CRATE_HAS_SET = 2,
    CRATE_HAS_ADD = 4,
    CRATE_HAS_DELETE = 8,
    CRATE_HAS_REORDER = 16,
    CRATE_HAS_PREPEND = 32,
    CRATE_HAS_APPEND = 64,
};

enum { CRATE_ATTRIBUTE_SPEC = 1, CRATE_PRIM_SPEC = 6, CRATE_ROOT_SPEC = 7, CRATE_RELATIONSHIP_SPEC = 8 };

// Paths are stored depth first. A jump above 0 is the distance to the sibling of a path that also has a child.
enum { CRATE_SIBLING_NEXT = 0, CRATE_CHILD_NEXT = -1, CRATE_LEAF = -2 };

typedef struct {
    const PlushFile *file;
    const char *name;
    int version; // The minor number.
    const char **tokens;
    const uint32_t *strings;
    UsdSpec **paths;
    size_t token_count, string_count, path_count;
} Crate;

// A place in a crate. Small reads come from a window, so that each is not a system call.
typedef struct {
    const Crate *crate;
    PlushArena *arena;
    uint64_t at;
    uint64_t window_start;
    size_t window_size;
    unsigned char window[512];
} CrateCursor;

_Noreturn void crate_damaged(const CrateCursor *cursor, const char *what);
void crate_read(CrateCursor *cursor, void *bytes, size_t size);
uint32_t crate_u32(CrateCursor *cursor);
uint64_t crate_u64(CrateCursor *cursor);
// Fails unless the rest of the file has room for so many items.
size_t crate_expect(const CrateCursor *cursor, uint64_t count, size_t item_size);
void *crate_array(CrateCursor *cursor, uint64_t count, size_t item_size);
// Reads a length and LZ4 blocks that give up to `capacity` bytes, followed by a NUL.
char *crate_inflate(CrateCursor *cursor, uint64_t capacity, size_t *size);
// Reads delta-coded integers of 4 or 8 bytes.
void *crate_integers(CrateCursor *cursor, uint64_t count, size_t item_size);
const char *crate_token(const CrateCursor *cursor, uint64_t index);
UsdValue crate_decode(PlushArena *arena, const UsdSpec *spec, uint64_t place);
