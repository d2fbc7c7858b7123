// A layer being written. Attributes' values go to the file as they come; the tree of prims follows at the end.
#pragma once

#include "formats/usd/layer.h"

typedef LIST(UsdEntry) UsdEntries;

typedef struct {
    const char *name;
    const char *type;          // NULL for a relationship.
    const char *interpolation; // NULL for none.
    bool uniform, has_default;
    uint64_t default_place; // Places come from usd_draft_store, or are USD_BLOCKED_PLACE.
    LIST(double) times;
    LIST(uint64_t) places;
    const char *target; // A relationship's: the path of a prim in this draft, or NULL for none.
} UsdDraftProperty;

typedef struct UsdDraftPrim UsdDraftPrim;
struct UsdDraftPrim {
    const char *name, *type; // The type is NULL to leave it as it is.
    UsdSpecifier specifier;
    UsdEntries metadata; // Named as in a crate. "apiSchemas" holds one name, to prepend.
    LIST(UsdDraftPrim *) children;
    LIST(const UsdDraftProperty *) properties;
    Map child_names;
    uint32_t number; // Of its path, once a crate has listed it.
};

typedef struct UsdDraft UsdDraft;

typedef struct {
    void (*start)(UsdDraft *draft);
    uint64_t (*store)(UsdDraft *draft, PlushArena *scratch, const char *type, UsdValue value);
    void (*finish)(UsdDraft *draft, PlushArena *scratch);
} UsdEncoding;

extern const UsdEncoding USD_CRATE_ENCODING, USD_TEXT_ENCODING;

struct UsdDraft {
    PlushArena *arena;
    PlushSink *sink;
    const UsdEncoding *encoding;
    void *state; // The encoding's.
    UsdDraftPrim root;
};

// Text if the path ends in .usda; otherwise a crate.
UsdDraft *usd_draft_create(FormatIo *io, PlushArena *arena, const char *path);
// Finds the prim, or adds it and any missing ancestors as overs.
UsdDraftPrim *usd_draft_prim(UsdDraft *draft, const char *path);
// The same, and makes it a `def` of this type, which must last as long as the draft.
void usd_draft_define(UsdDraft *draft, const char *path, const char *type);
// Adds or replaces. The value must last as long as the draft.
void usd_draft_set(UsdDraft *draft, UsdDraftPrim *prim, UsdEntry entry);
void usd_draft_close(FormatIo *io, UsdDraft *draft);

// The type's name ends in "[]" for an array. Numbers are of the kind that the type is read as; ints also serve for any
// other whole type.
static inline uint64_t usd_draft_store(UsdDraft *draft, PlushArena *scratch, const char *type, UsdValue value)
{
    return draft->encoding->store(draft, scratch, type, value);
}

UsdEntry usd_text_entry(PlushArena *arena, const char *key, const char *type, const char *text);
// Of the type "double" or "bool".
UsdEntry usd_number_entry(PlushArena *arena, const char *key, const char *type, double number);
UsdEntry usd_dictionary_entry(PlushArena *arena, const char *key, const UsdEntry *entries, size_t count);
