// A child's sites are its parent's, each moved down by the child's name, and then those that its own arcs add.
#include "formats/usd/compose.h"

#include "base/guard.h"
#include "base/text.h"
#include "formats/usd/clips.h"

#include <strings.h>

enum { MOST_LAYERS = 10000, MOST_NESTING = 100, MOST_WORK = 1000000 };

typedef enum { ARC_INHERIT, ARC_VARIANT, ARC_REFERENCE, ARC_PAYLOAD, ARC_SPECIALIZE } Arc; // Strongest first.

typedef struct {
    Arc arc;
    const char *path;
} Class;

// One path in one stack of layers.
struct UsdSite {
    UsdSite *parent, *first_child, *next; // Children are in order of strength.
    const UsdOpinions *stack;
    const char *path; // "" for the root.
    UsdOpinions opinions;
    UsdRetime retime;
    const UsdMapping *mapping;
    Arc arc;
    size_t depth;             // Of the prim that holds the arc: an ancestor's arcs are weaker.
    bool direct;              // The arc is this prim's own.
    bool attached;            // It is among its parent's children.
    bool expanded;            // Its arcs, but for variants, have been followed.
    UsdItems sets;            // Of variants. The `from` of one that has been chosen is NULL.
    const char *set, *choice; // Of a variant of this prim.
    LIST(Class) classes;      // Those that are waiting for it to be attached, to be implied above it.
};

typedef LIST(UsdSite *) Sites;

static void expand(UsdComposer *composer, UsdSite *site);
static void imply_class(UsdComposer *composer, UsdSite *site, Class class);

// Arcs can multiply without a cycle, so each prim has a budget.
static void spend(UsdComposer *composer, size_t work)
{
    composer->work += work;
    if (composer->work > MOST_WORK || composer->nesting > MOST_NESTING)
        guard_raise("%s: the arcs of %s nest over %d deep, or multiply past any real use", composer->stage->layer->name,
                    composer->prim->path, MOST_NESTING);
}

static void add_layer(UsdComposer *composer, UsdOpinions *stack, const UsdLayer *layer, UsdRetime retime,
                      const UsdMapping *above, size_t depth)
{
    FormatIo *io = composer->stage->layers.io;
    PlushArena *scratch = composer->scratch;
    for (const UsdMapping *outer = above; outer; outer = outer->outer)
        if (outer->source == layer->path)
            guard_raise("%s sublayers itself, by way of %s", layer->name, above->target);
    if (stack->count >= MOST_LAYERS || depth > MOST_NESTING)
        guard_raise("%s: over %d sublayers, or over %d deep, are too many", layer->name, MOST_LAYERS, MOST_NESTING);
    if (usd_spec_field(&layer->root, "layerRelocates"))
        guard_raise("%s: relocates are not supported: resolve them with `usdcat --flatten`", layer->name);
    LIST_PUSH(composer->arena, stack, (UsdOpinion){&layer->root, retime});
    UsdValue paths = usd_spec_value(scratch, &layer->root, "subLayers");
    UsdValue offsets = usd_spec_value(scratch, &layer->root, "subLayerOffsets");
    for (size_t i = 0; paths.kind == USD_TEXT && i < paths.count; i++) {
        const UsdLayer *below = usd_layer_open(&composer->stage->layers, layer, paths.texts[i]);
        if (!below) {
            plush_error_prefix(io->error, "a sublayer of %s", layer->name);
            format_check(io, composer->allow_missing);
            format_warn(io, "%s", io->error->message);
            continue;
        }
        UsdRetime own = {usd_number(offsets, 2 * i, 0), usd_number(offsets, 2 * i + 1, 1)};
        own.scale *= usd_layer_rate(scratch, layer) / usd_layer_rate(scratch, below);
        add_layer(composer, stack, below, usd_retime_chain(retime, own), &(UsdMapping){layer->path, layer->name, above},
                  depth + 1);
    }
}

const UsdOpinions *usd_compose_stack(UsdComposer *composer, const UsdLayer *layer)
{
    UsdOpinions *stack = map_get_name(&composer->stacks, layer->path);
    if (!stack) {
        stack = *map_slot_name(composer->arena, &composer->stacks, layer->path) =
            PLUSH_NEW(composer->arena, UsdOpinions, 1);
        add_layer(composer, stack, layer, USD_SAME_TIME, NULL, 0);
    }
    return stack;
}

static UsdSite *site_at_root(UsdComposer *composer, UsdSite pattern)
{
    UsdSite *site = PLUSH_COPY(composer->scratch, UsdSite, &pattern, 1);
    site->path = "";
    spend(composer, site->stack->count);
    for (size_t i = 0; i < site->stack->count; i++) {
        const UsdOpinion *layer = &site->stack->items[i];
        LIST_PUSH(composer->scratch, &site->opinions,
                  (UsdOpinion){layer->spec, usd_retime_chain(site->retime, layer->retime), site->mapping});
    }
    return site;
}

UsdSite *usd_compose_root(UsdComposer *composer, const UsdOpinions *stack)
{
    return site_at_root(composer, (UsdSite){.stack = stack, .retime = USD_SAME_TIME});
}

static UsdOpinions opinions_below(UsdComposer *composer, const UsdSite *site, const char *name)
{
    UsdOpinions below = {0};
    spend(composer, site->opinions.count + 1);
    for (size_t i = 0; i < site->opinions.count; i++) {
        UsdOpinion opinion = site->opinions.items[i];
        if (opinion.clips && *name != '{')
            opinion.clip_path = plush_format(composer->arena, "%s/%s", opinion.clip_path, name);
        else if (opinion.clips || !(opinion.spec = map_get_name(&opinion.spec->child_names, name)))
            continue;
        LIST_PUSH(composer->scratch, &below, opinion);
    }
    return below;
}

// Under an instance, only what comes through the instance's own arcs is heard: the rest is `muted`.
static UsdSite *descend(UsdComposer *composer, const UsdSite *site, UsdSite *parent, const char *name, bool muted)
{
    UsdSite *below = PLUSH_NEW(composer->scratch, UsdSite, 1), **link = &below->first_child;
    *below = (UsdSite){parent,           .stack = site->stack, .retime = site->retime,    .mapping = site->mapping,
                       .arc = site->arc, .depth = site->depth, .attached = site->attached};
    below->path = plush_format(composer->scratch, "%s/%s", site->path, name);
    for (size_t i = 0; i < site->classes.count; i++)
        LIST_PUSH(composer->scratch, &below->classes,
                  (Class){site->classes.items[i].arc,
                          plush_format(composer->scratch, "%s/%s", site->classes.items[i].path, name)});
    muted &= !site->direct;
    if (!muted)
        below->opinions = opinions_below(composer, site, name);
    for (const UsdSite *child = site->first_child; child; child = child->next) {
        UsdSite *moved = descend(composer, child, below, name, muted);
        if (moved->opinions.count || moved->first_child) {
            *link = moved;
            link = &moved->next;
        }
    }
    return below;
}

static void attach(UsdSite *site)
{
    site->direct = site->attached = true;
    for (const char *at = site->parent->path; *at; at++)
        site->depth += *at == '/';
    UsdSite **link = &site->parent->first_child;
    while (*link && ((*link)->arc < site->arc || ((*link)->arc == site->arc && (*link)->depth >= site->depth)))
        link = &(*link)->next;
    site->next = *link;
    *link = site;
}

static void list_sites(PlushArena *arena, UsdSite *site, Sites *sites, Sites *later)
{
    LIST_PUSH(arena, sites, site);
    for (UsdSite *child = site->first_child; child; child = child->next)
        if (child->arc == ARC_SPECIALIZE)
            LIST_PUSH(arena, later, child);
    for (UsdSite *child = site->first_child; child && child->arc != ARC_SPECIALIZE; child = child->next)
        list_sites(arena, child, sites, later);
}

// Depth first, but what is specialized is weaker than all else, wherever it hangs.
static Sites sites_by_strength(UsdComposer *composer, UsdSite *root)
{
    Sites sites = {0}, later = {0};
    LIST_PUSH(composer->scratch, &later, root);
    for (size_t i = 0; i < later.count; i++)
        list_sites(composer->scratch, later.items[i], &sites, &later);
    spend(composer, sites.count);
    return sites;
}

// The graph's choice if it made one: for this prim, else for every prim.
static const char *choice_of_graph(const UsdComposer *composer, const char *set, bool on_this_prim)
{
    const PlushData *variants = composer->variants;
    const char *key = plush_format(composer->scratch, "%s{%s}", composer->prim->path, set);
    const PlushData *choice = on_this_prim ? plush_data_find(variants, key) : NULL;
    choice = choice ? choice : plush_data_find(variants, set);
    return choice ? choice->text : NULL;
}

static const char *choice_of_layers(UsdComposer *composer, const Sites *sites, const char *set)
{
    for (size_t i = 0; i < sites->count; i++) // A choice that has been followed stands.
        if (sites->items[i]->set && string_equal(sites->items[i]->set, set))
            return sites->items[i]->choice;
    for (size_t i = 0; i < sites->count; i++) {
        const UsdOpinions *opinions = &sites->items[i]->opinions;
        spend(composer, opinions->count);
        for (const UsdOpinion *opinion = opinions->items; opinion && opinion < opinions->items + opinions->count;
             opinion++) {
            UsdValue choices = {0};
            if (opinion->spec)
                choices = usd_spec_value(composer->scratch, opinion->spec, "variantSelection");
            const char *choice = usd_text(usd_entry(choices, set), NULL);
            if (choice && *choice == '`')
                guard_raise("%s: the variable expression %s is not supported: choose the variant of '%s' with "
                            "`variants`",
                            opinion->spec->layer->name, choice, set);
            if (choice)
                return choice;
        }
    }
    return NULL;
}

// Notes the variants that a site offers, so that a choice that names none of them can be explained.
static void note_offers(UsdComposer *composer, const UsdSite *site, const char *set)
{
    const char *prefix = plush_format(composer->scratch, "{%s=", set);
    for (size_t i = 0; i < site->opinions.count; i++) {
        const UsdSpec *spec = site->opinions.items[i].spec;
        for (size_t k = 0; spec && k < spec->children.count; k++) {
            const char *name = spec->children.items[k]->name;
            if (string_starts(name, prefix) && !string_equal(name + strlen(prefix), "}"))
                LIST_PUSH(composer->arena, &composer->offers,
                          (UsdChoice){composer->prim->path, string_copy(composer->arena, set),
                                      string_copy_n(composer->arena, name + strlen(prefix),
                                                    strcspn(name + strlen(prefix), "}"))});
        }
    }
}

// Follows the strongest variant set that has a choice. That may bring further sets, and choices for those that lack
// one.
static bool choose_variant(UsdComposer *composer, UsdSite *root)
{
    Sites sites = sites_by_strength(composer, root);
    for (size_t i = 0; i < sites.count; i++) {
        UsdSite *site = sites.items[i];
        for (size_t k = 0; k < site->sets.count; k++) {
            const char *set = site->sets.items[k].edit.text;
            if (!site->sets.items[k].from)
                continue;
            const char *choice = choice_of_graph(composer, set, !root->parent);
            if (choice)
                note_offers(composer, site, set);
            else if (!(choice = choice_of_layers(composer, &sites, set)))
                continue;
            site->sets.items[k].from = NULL;
            UsdSite *variant = PLUSH_NEW(composer->scratch, UsdSite, 1);
            *variant = (UsdSite){site,
                                 .stack = site->stack,
                                 .path = site->path,
                                 .retime = site->retime,
                                 .mapping = site->mapping,
                                 .arc = ARC_VARIANT,
                                 .set = set,
                                 .choice = choice};
            if (*choice)
                variant->opinions =
                    opinions_below(composer, site, plush_format(composer->scratch, "{%s=%s}", set, choice));
            attach(variant);
            expand(composer, variant);
            return true;
        }
    }
    return false;
}

static void complete(UsdComposer *composer, UsdSite *root)
{
    expand(composer, root);
    while (choose_variant(composer, root))
        continue;
}

static bool is_cycle(PlushArena *arena, const UsdSite *from, const UsdOpinions *stack, const char *path)
{
    for (const UsdSite *site = from; site; site = site->parent)
        if (site->stack == stack &&
            (usd_path_moved(arena, path, site->path, "") || usd_path_moved(arena, site->path, path, "")))
            return true;
    return false;
}

// Its opinions, strongest first. Returns whether they make it an instance.
static bool flatten(UsdComposer *composer, UsdSite *root, UsdOpinions *all)
{
    Sites sites = sites_by_strength(composer, root);
    bool has_arcs = false;
    *all = (UsdOpinions){0};
    for (size_t i = 0; i < sites.count; i++) {
        has_arcs |= sites.items[i]->direct;
        for (size_t k = 0; k < sites.items[i]->opinions.count; k++)
            LIST_PUSH(composer->scratch, all, sites.items[i]->opinions.items[k]);
    }
    return has_arcs && usd_number(usd_metadata(composer->scratch, all, NULL, "instanceable"), 0, 0) != 0;
}

// The site at `path`, as a child of `from`. With `ancestral`, the arcs of the path's ancestors are followed too.
static UsdSite *graft(UsdComposer *composer, UsdSite *from, UsdSite pattern, const char *path, bool ancestral)
{
    UsdMapping mapping = {string_copy(composer->arena, path), string_copy(composer->arena, from->path), from->mapping};
    pattern.parent = from;
    pattern.mapping = PLUSH_COPY(composer->arena, UsdMapping, &mapping, 1);
    UsdSite *site = site_at_root(composer, pattern);
    composer->nesting++;
    bool instance = false;
    for (const char *at = path; *at == '/';) {
        size_t length = strcspn(++at, "/");
        site = descend(composer, site, from, string_copy_n(composer->scratch, at, length), instance);
        at += length;
        if (*at && ancestral) {
            complete(composer, site);
            instance = flatten(composer, site, &(UsdOpinions){0});
        }
    }
    composer->nesting--;
    attach(site);
    for (size_t i = 0; i < site->classes.count; i++)
        imply_class(composer, site, site->classes.items[i]);
    site->classes.count = 0;
    return site;
}

// A class is also looked for in each stack that brings this one in, so that a shot can override an asset's class.
static void imply_class(UsdComposer *composer, UsdSite *site, Class class)
{
    for (; site->attached; site = site->parent) {
        if (site->arc == ARC_VARIANT)
            continue;
        UsdSite *parent = site->parent;
        const char *moved = usd_path_moved(composer->scratch, class.path, site->mapping->source, site->mapping->target);
        class.path = moved ? moved : class.path;
        bool is_new = moved || parent->stack != site->stack || class.arc == ARC_SPECIALIZE;
        if (is_new && !is_cycle(composer->scratch, parent, parent->stack, class.path)) {
            UsdSite pattern = {.stack = parent->stack, .retime = parent->retime, .arc = class.arc};
            expand(composer, graft(composer, parent, pattern, class.path, false));
        }
    }
    if (site->parent)
        LIST_PUSH(composer->scratch, &site->classes, class);
}

// Shading has no bearing on geometry, and often comes in formats of its own.
static bool is_shading(const char *asset)
{
    const char *dot = strrchr(asset, '.');
    return dot && (!strcasecmp(dot, ".mtlx") || !strcasecmp(dot, ".mdl"));
}

static void note_fault(UsdComposer *composer, const UsdItem *item, const char *cause)
{
    if (!composer->prim->fault)
        composer->prim->fault =
            plush_format(composer->arena, "%s: the arc from %s to @%s@<%s> is broken: %s",
                         item->from->spec->layer->name, composer->prim->path, item->edit.text, item->edit.path, cause);
}

static bool has_specs(const UsdSite *site) { return site->opinions.count || site->first_child; }

static void add_reference(UsdComposer *composer, UsdSite *site, Arc arc, const UsdItem *item)
{
    PlushArena *scratch = composer->scratch;
    const UsdLayer *from = item->from->spec->layer;
    UsdSite pattern = {.stack = site->stack, .arc = arc};
    UsdRetime retime = item->edit.retime;
    if (is_shading(item->edit.text))
        return;
    if (string_ends(item->edit.text, ".abc")) {
        note_fault(composer, item, "Alembic is not supported: convert it with `usdcat`");
        return;
    }
    if (*item->edit.text) {
        const UsdLayer *layer = usd_layer_open(&composer->stage->layers, from, item->edit.text);
        if (!layer) {
            note_fault(composer, item, composer->stage->layers.io->error->message);
            return;
        }
        pattern.stack = usd_compose_stack(composer, layer);
        retime.scale *= usd_layer_rate(scratch, from) / usd_layer_rate(scratch, layer);
    }
    pattern.retime = usd_retime_chain(item->from->retime, retime);
    const char *path = item->edit.path;
    if (!*path)
        path = usd_text(usd_spec_value(scratch, pattern.stack->items[0].spec, "defaultPrim"), "");
    if (!*path) {
        note_fault(composer, item, "it names no prim, and that file has no defaultPrim");
        return;
    }
    path = *path == '/' ? path : plush_format(scratch, "/%s", path);
    if (is_cycle(scratch, site, pattern.stack, path))
        note_fault(composer, item, "it makes a cycle");
    else if (!has_specs(graft(composer, site, pattern, path, true)))
        note_fault(composer, item, "there is no such prim");
}

static void add_class(UsdComposer *composer, UsdSite *site, Arc arc, const UsdItem *item)
{
    if (*item->edit.path != '/' || is_cycle(composer->scratch, site, site->stack, item->edit.path)) {
        note_fault(composer, item, "it makes a cycle");
        return;
    }
    graft(composer, site, (UsdSite){.stack = site->stack, .retime = site->retime, .arc = arc}, item->edit.path, true);
    imply_class(composer, site, (Class){arc, item->edit.path});
}

static void add_arcs(UsdComposer *composer, UsdSite *site)
{
    static const char *const fields[] = {
        [ARC_INHERIT] = "inheritPaths",
        [ARC_REFERENCE] = "references",
        [ARC_PAYLOAD] = "payload",
        [ARC_SPECIALIZE] = "specializes",
    };
    usd_clips_insert(&composer->stage->layers, composer->scratch, &site->opinions);
    site->sets = usd_compose_list(composer->scratch, &site->opinions, NULL, "variantSetNames");
    for (Arc arc = ARC_INHERIT; arc <= ARC_SPECIALIZE; arc++) {
        if (arc == ARC_VARIANT)
            continue;
        UsdItems items = usd_compose_list(composer->scratch, &site->opinions, NULL, fields[arc]);
        for (size_t i = 0; i < items.count; i++)
            (arc == ARC_REFERENCE || arc == ARC_PAYLOAD ? add_reference : add_class)(composer, site, arc,
                                                                                     &items.items[i]);
    }
}

static void expand(UsdComposer *composer, UsdSite *site)
{
    composer->nesting++;
    spend(composer, 1);
    if (!site->expanded) {
        site->expanded = true;
        add_arcs(composer, site);
    }
    for (UsdSite *child = site->first_child; child; child = child->next)
        expand(composer, child);
    composer->nesting--;
}

UsdSite *usd_compose_prim(UsdComposer *composer, const UsdSite *parent)
{
    UsdPrim *prim = composer->prim;
    composer->work = 0;
    UsdSite *root = descend(composer, parent, NULL, prim->name, prim->parent->instance);
    complete(composer, root);
    UsdOpinions all;
    prim->instance = flatten(composer, root, &all);
    prim->opinions = (UsdOpinions){PLUSH_COPY(composer->arena, UsdOpinion, all.items, all.count), all.count};
    return root;
}
