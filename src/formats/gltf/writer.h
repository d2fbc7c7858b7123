// Writing glTF 2.0: a GLB, or text with its buffer embedded. Everything here raises on failure.
#pragma once

#include "base/text.h"
#include "formats/gltf/gltf.h"

typedef struct {
    FormatIo *io;
    PlushArena *arena;
    const char *name; // The file's, for messages.
    json_t *root;     // The arena owns it.
    Text buffer;
} GltfWriter;

// Parts of geometry or morphs and, if `clip` is not NULL, its joints and animation, which skin and morph them.
void gltf_write(FormatIo *io, const char *path, const PlushValue *parts, const Clip *clip);

// Each takes over `item`. The first appends it to an object's list, which it makes if need be, and returns its index.
int gltf_append(json_t *object, const char *list, json_t *item);
void gltf_set(json_t *object, const char *field, json_t *item);
// Bytes that are not UTF-8 become underscores.
json_t *gltf_text(GltfWriter *writer, const char *text);
void gltf_set_numbers(json_t *object, const char *field, const double *numbers, size_t count);

// Each returns the new accessor's index. Floats are stored as they are, and 32-bit indices likewise.
int gltf_add_accessor(GltfWriter *writer, const void *items, size_t count, size_t width, int type);
// With the least and greatest numbers, which positions and times must have.
int gltf_add_bounded(GltfWriter *writer, const float *numbers, size_t count, size_t width);
// Sparse, if most of them are zero.
int gltf_add_deltas(GltfWriter *writer, const Vec3 *deltas, size_t count);

// Returns the new mesh's index, or -1 if there is nothing to draw. `skin` may be NULL.
int gltf_add_mesh(GltfWriter *writer, const Morphs *morphs, const Skin *skin);
void gltf_save(GltfWriter *writer, const char *path);
