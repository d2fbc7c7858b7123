#include "engine/cook/prepare.h"

#include "base/digest.h"
#include "base/guard.h"
#include "base/map.h"
#include "engine/cook/key.h"

enum { BUCKETS = 1024, MOST_RETIRED = 4 };

struct Prepared {
    Preparations *all;
    Prepared *next;
    int references; // From cooks, from owners whose latest it is, from the retired, and from those built on it.
    Prepared *base; // What it is built on; NULL if nothing.
    PlushDigest params;
    PlushArena *maker; // Until it is finished: an arena of the cook that makes it.
    bool finished;
    // The rest is set once finished.
    Notes notes;
    uint32_t ports_read;
    PlushDigest key;
    const void *result;
};

typedef struct {
    const void *owner;
    Prepared *latest;
} Owner;

struct Preparations {
    PlushArena *arena;
    pthread_mutex_t lock;
    pthread_cond_t finished;
    Prepared *buckets[BUCKETS];
    Map owners;
    Prepared *retired[MOST_RETIRED];
    size_t retired_count;
};

Preparations *preparations_create(PlushArena *arena)
{
    Preparations *all = PLUSH_NEW(arena, Preparations, 1);
    all->arena = arena;
    all->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    all->finished = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    return all;
}

static Prepared **bucket_of(Preparations *all, PlushDigest params) { return &all->buckets[params.low % BUCKETS]; }

static void retain(Prepared *entry)
{
    pthread_mutex_lock(&entry->all->lock);
    entry->references++;
    pthread_mutex_unlock(&entry->all->lock);
}

// Under the lock.
static void release(Prepared *entry)
{
    if (!entry || --entry->references)
        return;
    Prepared **link = bucket_of(entry->all, entry->params);
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    Prepared *base = entry->base;
    plush_arena_destroy(entry->notes.arena);
    release(base);
}

// Ends a cook's use of an entry. If the cook was making it and failed, those who wait try for themselves.
static void release_from_cook(void *thing)
{
    Prepared *entry = thing;
    Preparations *all = entry->all;
    pthread_mutex_lock(&all->lock);
    if (!entry->finished)
        pthread_cond_broadcast(&all->finished);
    release(entry);
    pthread_mutex_unlock(&all->lock);
}

void preparations_retire(Preparations *all, const void *owner)
{
    pthread_mutex_lock(&all->lock);
    Owner *found = map_get(&all->owners, &owner, sizeof owner);
    if (found && found->latest) {
        Prepared **slot = &all->retired[all->retired_count++ % MOST_RETIRED];
        release(*slot);
        *slot = found->latest;
        found->latest = NULL;
    }
    pthread_mutex_unlock(&all->lock);
}

static PlushDigest key_for(const PlushCook *cook, const Prepared *entry)
{
    PlushDigest inputs = key_of_inputs(entry->params, cook->node, cook->inputs, cook->input_count, entry->ports_read);
    return key_with_time(inputs, entry->notes.reads, cook->moment.frame, cook->setting.range);
}

// Under the lock. What an entry reads is unknown until it is finished, so any with these parameters is waited for.
static Prepared *find_finished(const PlushCook *cook, PlushDigest params)
{
    Preparations *all = cook->setting.preparations;
    for (;;) {
        bool wait = false;
        for (Prepared *entry = *bucket_of(all, params); entry; entry = entry->next) {
            if (!digest_equal(entry->params, params))
                continue;
            if (entry->finished && digest_equal(entry->key, key_for(cook, entry)))
                return entry;
            wait |= !entry->finished;
        }
        if (!wait)
            return NULL;
        pthread_cond_wait(&all->finished, &all->lock);
    }
}

// A finished entry that fits, or a new one that the caller must make. The arena holds it.
static Prepared *claim(PlushArena *arena, const PlushCook *cook, PlushDigest params)
{
    Preparations *all = cook->setting.preparations;
    guard_lock(&all->lock);
    Prepared *entry = find_finished(cook, params);
    if (!entry) {
        PlushArena *own = plush_arena_create(all->arena);
        entry = PLUSH_NEW(own, Prepared, 1);
        *entry = (Prepared){all, *bucket_of(all, params), .params = params, .notes = {own}};
        *bucket_of(all, params) = entry;
    }
    entry->references++;
    guard_unlock(&all->lock);
    plush_arena_defer(arena, release_from_cook, entry);
    return entry;
}

static bool make(const PlushCook *cook, Prepared *entry, PlushPrepareFunction function)
{
    PlushCook inner = *cook;
    inner.scratch = entry->notes.arena;
    inner.notes = &entry->notes;
    inner.previous = NULL;
    inner.preparing = entry;
    inner.ports_read = 0;
    if (!node_resolve_part(inner.scratch, cook->node, cook->moment, NULL, true, &inner.resolved, cook_fault(cook)))
        return false;
    entry->result = function(&inner, inner.resolved.params);
    entry->ports_read = inner.ports_read;
    entry->key = key_for(cook, entry);
    return entry->result != NULL;
}

// The entry for these parameters, made if need be and held by the arena. NULL on failure.
static Prepared *obtain(PlushCook *cook, PlushArena *arena, PlushDigest params, PlushPrepareFunction function)
{
    PlushArena *hold = plush_arena_create(arena);
    Prepared *entry = claim(hold, cook, params);
    if (entry->finished)
        return entry;
    entry->maker = hold;
    if (!make(cook, entry, function)) {
        for (const Prepared *part = entry; part; part = part->base)
            notes_list_files(cook->notes->arena, &part->notes, &cook->notes->tried);
        plush_arena_destroy(hold);
        return NULL;
    }
    pthread_mutex_lock(&entry->all->lock);
    entry->finished = true;
    pthread_cond_broadcast(&entry->all->finished);
    pthread_mutex_unlock(&entry->all->lock);
    return entry;
}

static void make_latest(const PlushCook *cook, Prepared *entry)
{
    Preparations *all = cook->setting.preparations;
    guard_lock(&all->lock);
    Owner *owner = map_get(&all->owners, &cook->owner, sizeof cook->owner);
    if (!owner) {
        owner = PLUSH_COPY(all->arena, Owner, &(Owner){cook->owner}, 1);
        *map_slot(all->arena, &all->owners, &owner->owner, sizeof owner->owner) = owner;
    }
    entry->references++;
    release(owner->latest);
    owner->latest = entry;
    guard_unlock(&all->lock);
}

static void inherit_notes(Notes *notes, Prepared *entry)
{
    notes->reads |= entry->notes.reads;
    for (size_t i = 0; i < entry->notes.warnings.count; i++)
        notes_warn(notes, entry->notes.warnings.items[i]);
    if (!entry->notes.files)
        return;
    for (size_t i = notes->borrowed_files.count; i-- > 0;)
        if (notes->borrowed_files.items[i] == entry->notes.files)
            return;
    // The cook may open more through them, so they are looked at only when it has ended.
    retain(entry);
    plush_arena_defer(notes->arena, release_from_cook, entry);
    LIST_PUSH(notes->arena, &notes->borrowed_files, entry->notes.files);
}

const void *plush_prepared(PlushCook *cook)
{
    Resolved resolved;
    if (cook->prepared)
        return cook->prepared;
    if (!cook->node->type->prepare)
        guard_raise("the node asked for what it prepared, but declares no `prepare`");
    if (!node_resolve_part(cook->scratch, cook->node, cook->moment, NULL, true, &resolved, cook_fault(cook)))
        return NULL;
    Prepared *entry = obtain(cook, cook->scratch, resolved.digest, cook->node->type->prepare);
    if (!entry)
        return NULL;
    make_latest(cook, entry);
    for (Prepared *part = entry; part; part = part->base)
        inherit_notes(cook->notes, part);
    return cook->prepared = entry->result;
}

const void *plush_prepared_base(PlushCook *cook, const char *key, PlushPrepareFunction function)
{
    if (!cook->preparing || cook->preparing->base)
        guard_raise("only `prepare` may ask for a base, and only once");
    const char *name = plush_format(cook->scratch, "%p %s", (const void *)cook->node->type, key);
    Prepared *base = obtain(cook, cook->preparing->maker, digest_bytes(name, strlen(name)), function);
    if (!base)
        return NULL;
    retain(base);
    cook->preparing->base = base;
    return base->result;
}
