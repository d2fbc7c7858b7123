#include "engine/cook/prepare.h"

#include "base/digest.h"
#include "base/guard.h"
#include "base/map.h"
#include "engine/cook/key.h"

enum { BUCKETS = 1024, MOST_RETIRED = 4 };

typedef struct Prepared Prepared;
struct Prepared {
    Preparations *all;
    Prepared *next;
    int references; // From cooks, from owners whose latest it is, and from the retired.
    PlushDigest params;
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

// Under the lock.
static void release(Prepared *entry)
{
    if (!entry || --entry->references)
        return;
    Prepared **link = bucket_of(entry->all, entry->params);
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    plush_arena_destroy(entry->notes.arena);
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

static bool make(const PlushCook *cook, Prepared *entry)
{
    PlushCook inner = *cook;
    inner.scratch = entry->notes.arena;
    inner.notes = &entry->notes;
    inner.previous = NULL;
    inner.preparing = true;
    inner.ports_read = 0;
    if (!node_resolve_part(inner.scratch, cook->node, cook->moment, NULL, true, &inner.resolved, cook_fault(cook)))
        return false;
    entry->result = cook->node->type->prepare(&inner, inner.resolved.params);
    entry->ports_read = inner.ports_read;
    entry->key = key_for(cook, entry);
    return entry->result != NULL;
}

static void make_latest(const PlushCook *cook, Prepared *entry)
{
    Preparations *all = cook->setting.preparations;
    guard_lock(&all->lock);
    if (!entry->finished) {
        entry->finished = true;
        pthread_cond_broadcast(&all->finished);
    }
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
    size_t count = notes->borrowed_files.count;
    if (!entry->notes.files || (count && notes->borrowed_files.items[count - 1] == entry->notes.files))
        return;
    // The cook may open more through them, so they are looked at only when it has ended.
    pthread_mutex_lock(&entry->all->lock);
    entry->references++;
    pthread_mutex_unlock(&entry->all->lock);
    plush_arena_defer(notes->arena, release_from_cook, entry);
    LIST_PUSH(notes->arena, &notes->borrowed_files, entry->notes.files);
}

const void *plush_prepared(PlushCook *cook)
{
    Resolved resolved;
    if (cook->prepared)
        return cook->prepared;
    if (!node_resolve_part(cook->scratch, cook->node, cook->moment, NULL, true, &resolved, cook_fault(cook)))
        return NULL;
    PlushArena *hold = plush_arena_create(cook->scratch);
    Prepared *entry = claim(hold, cook, resolved.digest);
    if (!entry->finished && !make(cook, entry)) {
        notes_list_files(cook->notes->arena, &entry->notes, &cook->notes->tried);
        plush_arena_destroy(hold);
        return NULL;
    }
    make_latest(cook, entry);
    inherit_notes(cook->notes, entry);
    return cook->prepared = entry->result;
}
