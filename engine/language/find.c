// Following paths through scopes.
#include "engine/language/model.h"

#include <limits.h>

Writing *entry_writing(const Entry *entry, int key)
{
    Writing *writing = entry->writings;
    while (writing && writing->key < key)
        writing = writing->next;
    return writing && writing->key == key ? writing : NULL;
}

Stage *stage_replacing(Stage *stage)
{
    while (stage && !stage->patch->output)
        stage = stage->below;
    return stage;
}

static Entry *first_entry(const Scope *scope, const char *path)
{
    return map_get(&scope->names, path, strcspn(path, "/"));
}

// A former name that the template has since given to another node means that node.
static const char *renamed_path(PlushArena *arena, const Scope *scope, const char *path)
{
    EACH_ITEM(rename, scope->interface ? scope->interface->renamed : NULL)
    {
        size_t length = strlen(rename->key);
        if (tree_is_text(rename) && string_starts(path, rename->key) && (!path[length] || path[length] == '/') &&
            (strchr(rename->key, '/') || !first_entry(scope, path)))
            return plush_format(arena, "%s%s", rename->text, path + length);
    }
    return NULL;
}

Entry *scope_step(PlushArena *arena, const Scope *scope, const char **path)
{
    const char *current = *path, *renamed;
    for (int i = 0; i < MAX_RENAMES && (renamed = renamed_path(arena, scope, current)); i++)
        current = renamed;
    Entry *entry = first_entry(scope, current);
    if (entry) {
        current += strcspn(current, "/");
        *path = current + (*current == '/');
    }
    return entry;
}

Scope *entry_step(const Entry *entry, const char **path, int rank)
{
    const Extras *extras = entry->extras;
    if (!extras)
        return NULL;
    int hidden = 0;
    for (; extras->stages && string_starts(*path, "original/"); hidden++)
        *path += strlen("original/");
    Scope *fallback = extras->inner;
    for (const Stage *stage = extras->stages; stage; stage = stage->below) {
        if (stage->patch->rank <= rank && first_entry(stage->scope, *path) && !hidden--)
            return stage->scope;
        if (stage->patch->rank <= rank && !fallback)
            fallback = stage->scope;
    }
    for (Scope *inner = extras->inner; inner; inner = inner->next_body)
        if (first_entry(inner, *path))
            return inner;
    return fallback;
}

void scope_add_names(PlushArena *arena, const Scope *scope, NameList *names)
{
    LIST_RESERVE(arena, names, names->count + scope->entries.count);
    for (size_t i = 0; i < scope->entries.count; i++)
        names->items[names->count++] = scope->entries.items[i].tree->key;
}

typedef struct {
    const char *name;
    const Entry *found;
} Namesake;

static void note_namesake(void *context, const Entry *entry)
{
    Namesake *namesake = context;
    if (!namesake->found && entry->path && string_equal(entry->tree->key, namesake->name))
        namesake->found = entry;
}

const char *scope_lacks(Messages *messages, const Scope *scope, const char *path)
{
    PlushArena *arena = messages->arena;
    const char *name = string_copy_n(arena, path, strcspn(path, "/")), *hint = "", *title;
    if (scope->interface)
        title = interface_title(arena, scope->interface);
    else if (scope->stage)
        title = plush_format(arena, "the override at %s", place_brief(arena, scope->stage->patch->place));
    else
        title = plush_format(arena, "the body at %s", place_brief(arena, scope->body->tree->place));

    if (messages_can_suggest(messages)) {
        Namesake namesake = {name};
        for (size_t i = 0; i < scope->entries.count; i++)
            entry_visit(&scope->entries.items[i], note_namesake, &namesake);
        NameList names = {0};
        scope_add_names(arena, scope, &names);
        hint = messages_suggest(messages, name, names, "its nodes are");
        if (namesake.found)
            hint = plush_format(arena, "; did you mean '%s'?", namesake.found->path);
    }
    return plush_format(arena, "%s has no node '%s'%s", title, name, hint);
}

Entry *scope_find(Messages *messages, const Scope *scope, const char *path, const char **cause)
{
    Entry *entry = scope_step(messages->arena, scope, &path);
    if (!entry && cause)
        *cause = scope_lacks(messages, scope, path);
    return entry && *path && entry->interface ? entry_find(messages, entry, path, cause) : entry;
}

Entry *entry_find(Messages *messages, const Entry *entry, const char *path, const char **cause)
{
    const Scope *scope = entry_step(entry, &path, INT_MAX);
    if (!scope && cause)
        *cause = plush_format(messages->arena, "%s is a %s, with no node '%s' inside it", entry->path,
                              entry->interface->name, path);
    return scope ? scope_find(messages, scope, path, cause) : NULL;
}

static void scope_visit(const Scope *scope, void (*visit)(void *context, const Entry *entry), void *context)
{
    for (size_t i = 0; i < scope->entries.count; i++) {
        visit(context, &scope->entries.items[i]);
        entry_visit(&scope->entries.items[i], visit, context);
    }
}

void entry_visit(const Entry *entry, void (*visit)(void *context, const Entry *entry), void *context)
{
    if (!entry->extras)
        return;
    for (const Scope *inner = entry->extras->inner; inner; inner = inner->next_body)
        scope_visit(inner, visit, context);
    for (const Stage *stage = entry->extras->stages; stage; stage = stage->below)
        scope_visit(stage->scope, visit, context);
}
