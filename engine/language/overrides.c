// Reading overrides, taking them to their nodes, and making sure that none does nothing in silence.
#include "engine/language/model.h"

static bool check_force(Messages *messages, const Tree *force)
{
    bool flag;
    if (!force || (tree_is_text(force) && !tree_is_null(force) && force->text[strspn(force->text, " \n")] &&
                   !text_to_bool(force->text, &flag)))
        return true;
    return report(messages, NULL, force->place, "'force' takes the reason, in words, for whoever reads this next");
}

static bool check_keys(Messages *messages, const Tree *item)
{
    NameList known = names_of(PLUSH_NAMES("set", "bypass", "reset", "nodes", "output", "force", "doc"));
    bool fine = true;
    EACH_ITEM(field, item)
    {
        if (name_index(known, field->key) >= 0)
            continue;
        const char *hint = suggest(messages->arena, field->key, known, NULL);
        fine = report(
            messages, NULL, tree_key_place(field), "an override has no key '%s'%s", field->key,
            *hint ? hint : plush_format(messages->arena, "; to change a parameter, write set: {%s: ...}", field->key));
    }
    return fine;
}

Patch *patch_read(Loader *loader, const Tree *item)
{
    Messages *messages = loader->messages;
    Place place = tree_key_place(item);
    if (item->kind != TREE_MAP && !tree_is_null(item) && (item->kind != TREE_LIST || item->count)) {
        report(messages, NULL, place, "an override is a mapping, such as fx/solve: {set: {substeps: 40}}");
        return NULL;
    }
    size_t errors_before = messages->errors;
    if (!check_keys(messages, item))
        return NULL;
    Patch patch = {item->key + (*item->key == '/'),     place,
                   .bypass = tree_find(item, "bypass"), .reset = tree_find(item, "reset"),
                   .output = tree_find(item, "output"), .force = tree_find(item, "force")};
    patch.set = tree_expect_map(messages, NULL, tree_find(item, "set"), "{substeps: 40}");
    patch.nodes = tree_expect_map(messages, NULL, tree_find(item, "nodes"), "{calm: {type: dejitter, in: original}}");
    bool resets;
    if (patch.reset && tree_is_text(patch.reset) && text_to_bool(patch.reset->text, &resets) && !resets)
        patch.reset = NULL;
    check_force(messages, patch.force);
    if (!patch.set && !patch.bypass && !patch.reset && !patch.nodes && !patch.output &&
        messages->errors == errors_before)
        report(messages, NULL, place, "this override does nothing: give it set, bypass, reset, or nodes and an output");
    return PLUSH_COPY(loader->arena, Patch, &patch, 1);
}

void routes_deliver(Loader *loader, Scope *scope, const Routes *routes, Routes *orphans)
{
    for (size_t i = 0; i < routes->count; i++) {
        Route route = routes->items[i];
        Entry *entry = scope_step(loader->arena, scope, &route.rest);
        Routes *list = entry ? &entry_extras(loader, entry)->routes : orphans;
        LIST_PUSH(loader->arena, list, route);
    }
}

void routes_report_orphans(Loader *loader, const Scope *scope, const Routes *orphans)
{
    for (size_t i = 0; i < orphans->count && !loader->stopped; i++) {
        const Route *route = &orphans->items[i];
        report(loader->messages, NULL, route->patch->place, "%s: this override has nothing to apply to: %s",
               route->patch->path, scope_lacks(loader->messages, scope, route->rest));
    }
}

bool patch_undoes(const Patch *patch, const char *key) { return name_index(patch->undone, key) >= 0; }

static bool patch_sets(const Patch *patch, const char *name)
{
    EACH_ITEM(item, patch->set)
    if (string_starts(item->key, name) && strcspn(item->key, ".") == strlen(name))
        return true;
    return patch->bypass && string_equal(name, "bypass");
}

// `reset: true` drops all that weaker layers did at or inside the node; a list, only those keys.
static bool reset_route(Loader *loader, const Patch *resetter, const Route *weaker)
{
    Patch *patch = weaker->patch;
    if (patch->rank >= resetter->rank || (!resetter->force && locked_between(patch->writer, resetter->writer)))
        return false;
    if (tree_is_true(resetter->reset))
        return patch->dropped = true;
    Tree keys = tree_as_list(resetter->reset);
    bool undid = false;
    EACH_ITEM(key, &keys)
    if (!*weaker->rest && tree_is_text(key) && patch_sets(patch, key->text)) {
        LIST_PUSH(loader->arena, &patch->undone, key->text);
        undid = true;
    }
    return undid;
}

void overrides_reset(Loader *loader, Entry *entry)
{
    const Routes *routes = &entry->extras->routes;
    for (size_t i = routes->count; i-- > 0;) {
        const Patch *patch = routes->items[i].patch;
        if (*routes->items[i].rest || !patch->reset || patch->dropped)
            continue;
        bool undid = false;
        for (size_t j = 0; j < i; j++)
            undid |= reset_route(loader, patch, &routes->items[j]);
        if (!undid)
            report_warning(loader->messages, entry, tree_key_place(patch->reset),
                           "no lower layer overrides this, so there is nothing to reset");
    }
}

static bool sets_an_input(const Entry *entry, const Patch *patch)
{
    EACH_ITEM(item, patch->set)
    {
        int key = (int)(uintptr_t)map_get(&entry->interface->keys, item->key, strcspn(item->key, ".")) - 1;
        if (key == KEY_UNKNOWN || key_is_input(entry->interface, key) || tree_find(item, "output"))
            return true;
    }
    return false;
}

static void check_reset_keys(Loader *loader, const Entry *entry, const Tree *reset)
{
    Tree keys = tree_as_list(tree_is_true(reset) ? NULL : reset);
    EACH_ITEM(key, &keys)
    {
        const char *name = tree_is_text(key) ? key->text : "";
        if (interface_key(entry->interface, name) == KEY_UNKNOWN && !string_equal(name, "file"))
            report(loader->messages, entry, key->place, "%s",
                   interface_lacks(loader->messages, entry->interface, name));
    }
}

static void apply_patch(Loader *loader, Entry *entry, Patch *patch)
{
    Scope *scope = patch->writer;
    patch->target = entry;
    if (patch->nodes || patch->output) {
        Stage *stage = PLUSH_NEW(loader->arena, Stage, 1);
        scope = scope_create(loader, entry, patch->writer, patch->nodes);
        *stage = (Stage){patch, scope, entry->extras->stages};
        scope->stage = entry->extras->stages = stage;
        if (!patch->output && !sets_an_input(entry, patch))
            report(loader->messages, entry, tree_key_place(patch->nodes),
                   "these nodes go nowhere: name one as the 'output', or wire one in with 'set'");
    }
    check_reset_keys(loader, entry, patch->reset);
    EACH_ITEM(item, patch->set)
    entry_write(loader, entry, item, scope, patch);
    if (patch->bypass)
        entry_write(loader, entry, patch->bypass, scope, patch);
}

void overrides_apply(Loader *loader, Entry *entry)
{
    const Routes *routes = &entry->extras->routes;
    for (size_t i = 0; i < routes->count; i++)
        if (!*routes->items[i].rest && !routes->items[i].patch->dropped)
            apply_patch(loader, entry, routes->items[i].patch);
}

Routes overrides_passing(Loader *loader, Entry *entry, const Scope *scope)
{
    Routes passing = {0};
    for (size_t i = 0; i < entry->extras->routes.count; i++) {
        Route route = entry->extras->routes.items[i];
        if (!*route.rest || route.patch->dropped || entry_step(entry, &route.rest, route.patch->rank) != scope)
            continue;
        LIST_PUSH(loader->arena, &passing, route);
        if (!scope)
            report(loader->messages, NULL, route.patch->place,
                   "%s: this override has nothing to apply to: %s is a %s (%s), with no node '%s' inside it",
                   route.patch->path, entry->path, entry->interface->name,
                   place_brief(loader->arena, tree_key_place(entry->tree)), route.rest);
    }
    return passing;
}

static bool sets_a_param(const Patch *patch)
{
    const Interface *interface = patch->target->interface;
    for (const Writing *top = patch->target->writings; top; top = top->next)
        for (const Writing *writing = top; writing; writing = writing->below)
            if (writing->patch == patch && writing->key != KEY_BYPASS && writing->key != KEY_KEEPS &&
                !key_is_input(interface, writing->key))
                return true;
    return false;
}

// A replacement above `floor` that does not use what lies below it.
static const Stage *find_discarding(const Entry *entry, const Stage *floor)
{
    for (const Stage *stage = entry->extras->stages; stage != floor; stage = stage->below)
        if (stage->in_force && stage->patch->output && !stage->uses_original && !stage->leaks)
            return stage;
    return NULL;
}

static void report_discarded(Loader *loader, const Patch *patch, const Stage *stage)
{
    PlushArena *arena = loader->arena;
    const Patch *replacement = stage->patch;
    if (patch->rank >= replacement->rank)
        report(loader->messages, patch->target, patch->place,
               "this override does nothing: the replacement of %s at %s discards the node", replacement->target->path,
               place_brief(arena, replacement->place));
    else if (!locked_between(patch->writer, replacement->writer))
        report(loader->messages, replacement->target, replacement->place,
               "this replacement discards %s, which %s overrides; build on 'original', or add 'reset: true' to drop "
               "that override",
               patch->target->path, place_brief(arena, patch->place));
}

void overrides_check_discarded(Loader *loader)
{
    const Loaded *loaded = loader->graph->loaded;
    for (size_t i = 0; i < loaded->patches.count; i++) {
        const Patch *patch = loaded->patches.items[i];
        if (!patch->target || !(patch->set || patch->bypass || patch->output))
            continue;
        const Stage *stage = sets_a_param(patch) ? find_discarding(patch->target, NULL) : NULL;
        for (const Scope *scope = patch->target->scope; !stage && scope != patch->writer && scope->owner;
             scope = scope->owner->scope)
            if (!scope->stage || scope->stage->patch->output)
                stage = find_discarding(scope->owner, scope->stage);
        if (stage)
            report_discarded(loader, patch, stage);
    }
}
