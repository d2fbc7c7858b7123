// Composition: the tree of sites, joined by arcs, whose opinions make up one prim.
#pragma once

#include "formats/usd/stage.h"

typedef struct UsdSite UsdSite;

typedef struct {
    UsdStage *stage;
    PlushArena *arena;   // The stage's.
    PlushArena *scratch; // For sites. The caller clears it once it is done with a prim and all below it.
    UsdPrim *prim;       // Being composed.
    bool allow_missing;
    const PlushData *variants; // The graph's choices, as text.
    LIST(UsdChoice) offers;    // Every variant of the sets that those apply to.
    Map stacks;                // By the path of their root layer.
    size_t work, nesting;
} UsdComposer;

// The layer and its sublayers, as opinions on the root.
const UsdOpinions *usd_compose_stack(UsdComposer *composer, const UsdLayer *layer);
UsdSite *usd_compose_root(UsdComposer *composer, const UsdOpinions *stack);
// Gives composer->prim its opinions, from its parent's sites, and returns its own.
UsdSite *usd_compose_prim(UsdComposer *composer, const UsdSite *parent);
