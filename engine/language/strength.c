#include "engine/language/strength.h"

#include "engine/language/evaluate.h"

// The strongest of these presets that gives the parameter a value; NULL if none does.
static const Tree *preset_giving(const Interface *interface, IndexList presets, const char *param)
{
    for (size_t i = presets.count; i-- > 0;)
        if (tree_find(interface->presets.items[presets.items[i]], param))
            return interface->presets.items[presets.items[i]];
    return NULL;
}

static bool extends(IndexList longer, IndexList start)
{
    return start.count && longer.count > start.count &&
           !memcmp(longer.items, start.items, start.count * sizeof *start.items);
}

typedef struct {
    const Tree *preset;
    const Writing *writing;
} Choice;

// The preset that gives a parameter its value, and who chose it. To add to a list is not to choose what it had.
static Choice preset_choice(Loader *loader, const Entry *entry, const char *param)
{
    const Writing *writing = entry_writing(entry, KEY_PRESET);
    IndexList presets = entry_presets(loader, entry, writing);
    const Tree *preset = preset_giving(entry->interface, presets, param);
    for (; preset && writing->below; writing = writing->below) {
        IndexList lower = entry_presets(loader, entry, writing->below);
        if (!extends(presets, lower) || preset_giving(entry->interface, lower, param) != preset)
            break;
        presets = lower;
    }
    return (Choice){preset, writing};
}

static void warn_of_preset(Loader *loader, const Entry *entry, Choice choice, const char *name, Place written)
{
    report_warning(loader->messages, entry, choice.writing->tree->place,
                   "the preset %s does not change %s, since the value written at %s wins over presets; set it here too",
                   choice.preset->key, name, place_brief(loader->arena, written));
}

void presets_check(Loader *loader, const Entry *entry)
{
    const Interface *interface = entry->interface;
    const Writing *presets = entry_writing(entry, KEY_PRESET);
    for (const Writing *writing = presets && presets->patch ? presets : NULL; writing; writing = writing->next) {
        if (!key_is_param(interface, writing->key))
            continue;
        const char *name = interface->params.items[writing->key - param_key(interface, 0)].name;
        Choice choice = preset_choice(loader, entry, name);
        if (choice.preset && choice.writing->rank > writing->rank)
            warn_of_preset(loader, entry, choice, name, writing_place(writing, NULL));
    }
}

static bool entry_yields(Loader *loader, const Entry *entry, const PlushData *rule, const Setting *setting)
{
    const char *name = entry->interface->params.items[setting->param].name;
    bool written = plush_data_find(rule, name);
    if (!rule_value(entry->interface, rule, name))
        return false;
    const Writing *rules = entry_writing(entry, KEY_PER_PART);
    const Step field = {&(Step){NULL, rule->key}, written ? name : "preset"};
    if (setting->writing)
        return setting->writing->rank > writing_rank(rules, &field);
    Choice choice = preset_choice(loader, entry, name);
    bool stronger = choice.writing->rank > writing_rank(rules, &field);
    if (stronger && written)
        warn_of_preset(loader, entry, choice, plush_format(loader->arena, "per_part.%s.%s", rule->key, name),
                       writing_place(rules, &field));
    return stronger && !written;
}

Yields rules_find_yields(Loader *loader, const Settings *settings)
{
    Yields yields = {0};
    if (!entry_writing(settings->entry, KEY_PER_PART))
        return yields;
    const Setting *per_part = &settings->items[settings->count - 1];
    for (size_t i = 0; i < per_part->value.count; i++)
        for (const Setting *setting = settings->items; setting < per_part; setting++)
            if (entry_yields(loader, settings->entry, &per_part->value.items[i], setting))
                LIST_PUSH(loader->arena, &yields, (Yield){per_part->value.items[i].key, setting->param});
    return yields;
}

PlushData rules_yield(PlushArena *arena, const Settings *settings, PlushData rules, const PlushData *const *values)
{
    if (!settings->yields.count || rules.type != PLUSH_DATA_RECORD)
        return rules;
    rules.items = PLUSH_COPY(arena, PlushData, rules.items, rules.count);
    for (size_t i = 0; i < settings->yields.count; i++) {
        Yield yield = settings->yields.items[i];
        PlushData *rule = (PlushData *)plush_data_find(&rules, yield.rule), changed = PLUSH_DATA_EMPTY_RECORD;
        if (!rule || rule->type != PLUSH_DATA_RECORD)
            continue;
        const char *name = settings->entry->interface->params.items[yield.param].name;
        for (size_t j = 0; j < rule->count; j++)
            if (!string_equal(rule->items[j].key, name))
                plush_data_put(arena, &changed, rule->items[j].key, rule->items[j]);
        plush_data_put(arena, &changed, name, *values[yield.param]);
        changed.key = rule->key;
        *rule = changed;
    }
    return rules;
}
