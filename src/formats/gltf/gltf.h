// Reading glTF 2.0, as text or as GLB. Everything here raises on failure.
#pragma once

#include "formats/asset/asset.h"

#include <jansson.h>

enum { GLB_MAGIC = 0x46546C67, GLB_JSON = 0x4E4F534A, GLB_BINARY = 0x004E4942 };
enum { GLTF_BYTE = 5120, GLTF_UBYTE, GLTF_SHORT, GLTF_USHORT, GLTF_UINT = 5125, GLTF_FLOAT };
enum { GLTF_POINTS, GLTF_LINES, GLTF_LINE_LOOP, GLTF_LINE_STRIP, GLTF_TRIANGLES, GLTF_STRIP, GLTF_FAN };

typedef struct {
    const uint8_t *bytes;
    size_t size;
} GltfBytes;

typedef struct {
    FormatIo *io;
    PlushArena *arena; // For what the asset does not keep.
    const char *path, *name;
    const json_t *root;
    GltfBytes binary;   // A GLB's own buffer.
    GltfBytes *buffers; // Each is loaded when it is first used.
    double budget;      // How many more numbers may be decoded: accessors can share bytes, or have none.
} Gltf;

// An object in one of the file's lists, which knows its place for messages.
typedef struct {
    Gltf *file;
    const json_t *json;
    const char *list;
    size_t index;
} GltfItem;

// Checks the container, the version and the extensions that are required.
Gltf gltf_open(FormatIo *io, PlushArena *arena, const char *path);
_Noreturn void gltf_fail(GltfItem item, const char *format, ...) PLUSH_PRINTF(2, 3);
size_t gltf_count(const Gltf *file, const char *list);
// The object that `reference`, a number inside `from`, names in a list.
GltfItem gltf_follow(GltfItem from, const json_t *reference, const char *list);
GltfItem gltf_item(Gltf *file, const char *list, size_t index);
// A field's object, under the same place. Its json is NULL if it is absent.
GltfItem gltf_inside(GltfItem item, const char *field);
// A whole number, not negative; `otherwise` if it is absent.
size_t gltf_size(GltfItem item, const char *field, size_t otherwise);
// Exactly `count` numbers. False, leaving them alone, if the field is absent.
bool gltf_numbers(GltfItem item, const char *field, double *numbers, size_t count);
// Its `name`, or else `kind` and its index. It lasts as long as the asset.
const char *gltf_name(GltfItem item, const char *kind);
GltfBytes gltf_view(GltfItem view);
// Takes from the budget.
void gltf_spend(GltfItem item, double numbers);

typedef struct {
    size_t count, width;
    float *numbers;
} GltfArray;

// An accessor's items, with any sparse ones laid over them. With a `width` of 0 any will do. What is not finite is an
// error if `strict`, and otherwise 0.
GltfArray gltf_floats(PlushArena *arena, GltfItem accessor, size_t width, bool strict);
// Each is checked to be below `limit`.
IndexList gltf_indices(GltfItem accessor, size_t limit);

// A mesh's primitives, as one part for each kind. Skin weights are left in the attributes JOINTS_n and WEIGHTS_n.
typedef struct {
    size_t count;
    Morphs parts[3];
} GltfMesh;

GltfMesh gltf_mesh(GltfItem mesh);
Asset *gltf_load(FormatIo *io, const char *path);
