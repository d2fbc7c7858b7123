// Reading FBX through Assimp, which is loaded on first use. Everything here raises on failure.
#pragma once

#include "base/map.h"
#include "formats/asset/asset.h"

#include <assimp/scene.h>

// The file as Assimp converts it, in its own units and axes. It lasts as long as the arena.
const struct aiScene *fbx_import(FormatIo *io, PlushArena *arena, const char *path);

typedef struct {
    FormatIo *io;
    PlushArena *scratch;
    const struct aiScene *scene;
    Asset *asset;
    Map places;                          // From a node's name to its item in `sources`.
    LIST(const struct aiNode *) sources; // Of the asset's nodes.
} Fbx;

// -1 if no node has this name.
int32_t fbx_node_called(const Fbx *fbx, const char *name, size_t length);
Transform fbx_transform(const struct aiMatrix4x4 *matrix);
// Adds a node's polygons as one mesh, if it has any.
void fbx_add_mesh(Fbx *fbx, int32_t node);
