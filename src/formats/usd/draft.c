#include "formats/usd/draft.h"

#include "base/guard.h"
#include "base/path.h"
#include "base/text.h"

#include <strings.h>

UsdDraft *usd_draft_create(FormatIo *io, PlushArena *arena, const char *path)
{
    UsdDraft *draft = PLUSH_NEW(arena, UsdDraft, 1);
    bool text = !strcasecmp(path_extension(path), ".usda");
    *draft = (UsdDraft){arena, format_create_file(io, path), text ? &USD_TEXT_ENCODING : &USD_CRATE_ENCODING};
    draft->encoding->start(draft);
    return draft;
}

UsdDraftPrim *usd_draft_prim(UsdDraft *draft, const char *path)
{
    UsdDraftPrim *prim = &draft->root;
    size_t depth = 0;
    for (const char *at = path; *at == '/';) {
        size_t length = strcspn(++at, "/");
        UsdDraftPrim *child = map_get(&prim->child_names, at, length);
        if (++depth >= USD_MOST_DEPTH)
            guard_raise("the part %.60s... is over %d prims deep", path, USD_MOST_DEPTH);
        if (!child) {
            child = PLUSH_NEW(draft->arena, UsdDraftPrim, 1);
            *child = (UsdDraftPrim){string_copy_n(draft->arena, at, length), .specifier = USD_OVER};
            *map_slot_name(draft->arena, &prim->child_names, child->name) = child;
            LIST_PUSH(draft->arena, &prim->children, child);
        }
        prim = child;
        at += length;
    }
    return prim;
}

void usd_draft_define(UsdDraft *draft, const char *path, const char *type)
{
    UsdDraftPrim *prim = usd_draft_prim(draft, path);
    prim->specifier = USD_DEF;
    prim->type = type;
}

void usd_draft_set(UsdDraft *draft, UsdDraftPrim *prim, UsdEntry entry)
{
    for (size_t i = 0; i < prim->metadata.count; i++)
        if (string_equal(prim->metadata.items[i].key, entry.key)) {
            prim->metadata.items[i] = entry;
            return;
        }
    LIST_PUSH(draft->arena, &prim->metadata, entry);
}

void usd_draft_close(FormatIo *io, UsdDraft *draft)
{
    draft->encoding->finish(draft, io->arena);
    format_check(io, plush_sink_close(draft->sink, io->error));
}

UsdEntry usd_text_entry(PlushArena *arena, const char *key, const char *type, const char *text)
{
    return (UsdEntry){key, {USD_TEXT, 1, 1, .texts = PLUSH_COPY(arena, const char *, &text, 1)}, type};
}

UsdEntry usd_number_entry(PlushArena *arena, const char *key, const char *type, double number)
{
    UsdValue value = {USD_DOUBLE, 1, 1, .doubles = PLUSH_COPY(arena, double, &number, 1)};
    return (UsdEntry){key, usd_as(arena, value, usd_kind_of(usd_type_named(type)->store), 1), type};
}

UsdEntry usd_dictionary_entry(PlushArena *arena, const char *key, const UsdEntry *entries, size_t count)
{
    return (UsdEntry){
        key, {USD_DICTIONARY, count, 1, .entries = PLUSH_COPY(arena, UsdEntry, entries, count)}, "dictionary"};
}
