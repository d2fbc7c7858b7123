// What a locked template has opened.
#include "engine/language/model.h"

// Replacing a node needs a key of its own, spelt "replace" under `open`.
enum { KEY_REPLACE = KEY_NODES };

enum { MAX_LISTED = 60 };

bool locked_between(const Scope *inner, const Scope *outer)
{
    for (const Scope *home = inner->home; home != outer && home->owner; home = home->owner->scope->home)
        if (home->interface->locked)
            return true;
    return false;
}

static int key_named(const Entry *entry, const char *name)
{
    int key = entry->interface ? interface_key(entry->interface, name) : KEY_UNKNOWN;
    if (key == KEY_UNKNOWN && string_equal(name, "file") && entry_writing(entry, KEY_FILE))
        return KEY_FILE;
    return key == KEY_UNKNOWN && string_equal(name, "replace") ? KEY_REPLACE : key;
}

static bool opens_all(const Tree *item)
{
    return tree_is_true(item) || (tree_is_text(item) && *item->text && !item->text[strspn(item->text, "*")]);
}

// An item of `open` as a path inside the entry, perhaps with a key after a dot.
static const Entry *find_opened(Messages *messages, const Entry *entry, const char *item, const char **key,
                                const char **cause)
{
    const char *dot = strchr(item, '.');
    *key = dot ? dot + 1 : NULL;
    return entry_find(messages, entry, dot ? string_copy_n(messages->arena, item, (size_t)(dot - item)) : item, cause);
}

void locks_check_open(Loader *loader, const Entry *entry)
{
    Messages *messages = loader->messages;
    Tree items = tree_as_list(entry_writing(entry, KEY_OPEN)->tree);
    EACH_ITEM(item, &items)
    {
        const char *name = tree_is_text(item) ? item->text : "", *key, *cause;
        bool flag;
        if (opens_all(item) || text_to_bool(name, &flag) || key_named(entry, name) != KEY_UNKNOWN)
            continue;
        const Entry *inner = find_opened(messages, entry, name, &key, &cause);
        if (!inner && (!entry->extras || !entry->extras->inner))
            cause = interface_lacks(messages, entry->interface, name);
        else if (inner && inner->interface && key && key_named(inner, key) == KEY_UNKNOWN)
            cause = interface_lacks(messages, inner->interface, key);
        else if (inner)
            continue;
        report(messages, entry, item->place, "cannot open '%s': %s", name, cause);
    }
}

static bool lies_in(const Entry *entry, const Entry *outer)
{
    while (entry && entry != outer)
        entry = entry->scope->owner;
    return entry != NULL;
}

// Whether an entry lets a key of the target, which is the entry itself or lies inside it, be changed.
static bool entry_opens(PlushArena *arena, const Entry *entry, const Entry *target, int key)
{
    if (entry == target && entry->interface->is_slot)
        return key != KEY_KEEPS;
    const Writing *open = entry_writing(entry, KEY_OPEN);
    Tree items = tree_as_list(open ? open->tree : NULL);
    EACH_ITEM(item, &items)
    {
        if (!tree_is_text(item))
            continue;
        if (opens_all(item) || (entry == target && key_named(entry, item->text) == key))
            return true;
        const char *only = NULL;
        const Entry *inner = entry == target ? NULL : find_opened(&(Messages){arena}, entry, item->text, &only, NULL);
        if (inner && (only ? inner == target && key_named(target, only) == key : lies_in(target, inner)))
            return true;
    }
    return false;
}

// Every locked template on the way must leave it open. Gives the scope of the first that does not.
static const Scope *find_lock(PlushArena *arena, const Entry *target, int key, const Scope *writer)
{
    for (const Entry *entry = target; entry->scope->home != writer && entry->scope->home->owner;
         entry = entry->scope->home->owner)
        if (entry->scope->home->interface->locked && !entry_opens(arena, entry, target, key))
            return entry->scope->home;
    return NULL;
}

bool key_is_locked(PlushArena *arena, const Entry *entry, int key, const Scope *writer)
{
    return find_lock(arena, entry, key, writer) != NULL;
}

typedef struct {
    PlushArena *arena;
    const Scope *writer;
    PlushData open;
} Listing;

static void list_entry(void *context, const Entry *entry)
{
    Listing *listing = context;
    const Interface *interface = entry->interface;
    if (!interface || !locked_between(entry->scope, listing->writer))
        return;
    PlushArena *arena = listing->arena;
    PlushData keys = PLUSH_DATA_EMPTY_LIST;
    bool all = !find_lock(arena, entry, KEY_REPLACE, listing->writer);
    if (all)
        plush_data_push(arena, &keys, PLUSH_DATA_OF_TEXT("replace"));
    for (size_t i = 0; i < interface->key_names.count; i++) {
        int key = interface_key(interface, interface->key_names.items[i]);
        if (key >= KEY_BYPASS && find_lock(arena, entry, key, listing->writer))
            all = false;
        else if (key >= KEY_BYPASS)
            plush_data_push(arena, &keys, PLUSH_DATA_OF_TEXT(interface->key_names.items[i]));
    }
    if (all) {
        keys = PLUSH_DATA_EMPTY_LIST;
        plush_data_push(
            arena, &keys,
            PLUSH_DATA_OF_TEXT(interface->is_slot ? "slot" : plush_format(arena, "all of this %s", interface->name)));
    }
    if (keys.count)
        plush_data_put(listing->arena, &listing->open, entry->path, keys);
}

PlushData locks_list_open(PlushArena *arena, const Entry *instance, const Scope *writer)
{
    Listing listing = {arena, writer, PLUSH_DATA_EMPTY_RECORD};
    entry_visit(instance, list_entry, &listing);
    return listing.open;
}

static void note_what_is_open(Loader *loader, const Patch *patch)
{
    PlushArena *arena = loader->arena;
    const Entry *instance = patch->target;
    while (locked_between(instance->scope, patch->writer))
        instance = instance->scope->home->owner;
    NameList params = {0};
    for (size_t i = 0; i < instance->interface->params.count; i++)
        LIST_PUSH(arena, &params, instance->interface->params.items[i].name);
    PlushData open = locks_list_open(arena, instance, patch->writer);
    report_note(loader->messages, "%s", open.count || params.count ? "what is open:" : "nothing in it is open");
    if (params.count)
        report_note(loader->messages, "  %s: %s", instance->path, names_join(arena, params));
    for (size_t i = 0; i < open.count && i < MAX_LISTED; i++) {
        NameList keys = {0};
        for (size_t j = 0; j < open.items[i].count; j++)
            LIST_PUSH(arena, &keys, open.items[i].items[j].text);
        report_note(loader->messages, "  %s: %s", open.items[i].key, names_join(arena, keys));
    }
    report_note(loader->messages, "to change it all the same, give the override 'force: REASON' in a layer");
}

static bool check_key(Loader *loader, const Patch *patch, int key, const char *action, Place place)
{
    const Scope *lock = find_lock(loader->arena, patch->target, key, patch->writer);
    return !lock || report(loader->messages, patch->target, place, "cannot %s: %s is locked, and has not opened that",
                           action, interface_title(loader->arena, lock->interface));
}

static void check_patch(Loader *loader, const Patch *patch)
{
    bool allowed = true;
    EACH_ITEM(item, patch->set)
    {
        const char *name = string_copy_n(loader->arena, item->key, strcspn(item->key, "."));
        int key = key_named(patch->target, name);
        if (key >= KEY_FILE)
            allowed &=
                check_key(loader, patch, key, plush_format(loader->arena, "set '%s'", name), tree_key_place(item));
    }
    if (patch->bypass)
        allowed &= check_key(loader, patch, KEY_BYPASS, "bypass it", tree_key_place(patch->bypass));
    if (patch->output)
        allowed &= check_key(loader, patch, KEY_REPLACE, "replace it", patch->place);
    if (!allowed && !loader->messages->dropped)
        note_what_is_open(loader, patch);
}

void locks_check_patches(Loader *loader)
{
    const Loaded *loaded = loader->graph->loaded;
    for (size_t i = 0; i < loaded->patches.count; i++) {
        const Patch *patch = loaded->patches.items[i];
        if (patch->target && !patch->force && locked_between(patch->target->scope, patch->writer))
            check_patch(loader, patch);
    }
}
