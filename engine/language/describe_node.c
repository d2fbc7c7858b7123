// What a node was told, and by whom.
#include "engine/language/evaluate.h"
#include "engine/language/strength.h"

enum { MAX_DESCRIBED_DEPTH = 3 };

const PlushBody *node_body(const GraphNode *node, const PlushParam *param)
{
    const void *field = (const char *)node->fixed.params + param->offset;
    return param->type == PLUSH_PARAM_BODY ? *(const PlushBody *const *)field : NULL;
}

static PlushData describe_body(PlushArena *arena, const PlushBody *body)
{
    PlushData nodes = PLUSH_DATA_EMPTY_RECORD;
    for (size_t i = 0; i < body->node_count; i++)
        plush_data_put(arena, &nodes, body->nodes[i].path, node_settings(arena, &body->nodes[i]));
    return nodes;
}

static PlushData describe_varying(PlushArena *arena, const Tree *tree, const Scope *scope, int depth);

static PlushData describe_param(PlushArena *arena, const Param *param, int depth)
{
    const Writing *writing = param->writing;
    return param->findings.varies ? describe_varying(arena, writing->tree, writing->scope, depth) : param->value;
}

PlushData param_describe(PlushArena *arena, const Param *param) { return describe_param(arena, param, 0); }

// An expression is followed by the parameters that it reads, so that a change to one of them shows.
static PlushData describe_varying(PlushArena *arena, const Tree *tree, const Scope *scope, int depth)
{
    if (!tree_is_text(tree)) {
        PlushData data = tree->kind == TREE_MAP ? PLUSH_DATA_EMPTY_RECORD : PLUSH_DATA_EMPTY_LIST;
        EACH_ITEM(item, tree)
        plush_data_put(arena, &data, item->key, describe_varying(arena, item, scope, depth));
        return data;
    }
    const Param *sole = sole_reference(scope, tree->text);
    if (sole && sole->state == PARAM_KNOWN)
        return describe_param(arena, sole, depth);
    Text reads = {arena};
    for (size_t i = 0; depth < MAX_DESCRIBED_DEPTH && i < scope->home->interface->params.count; i++) {
        const Param *param = &scope->home->params[i];
        if (param->state != PARAM_KNOWN || !tree_mentions(tree, param->declared->name))
            continue;
        PlushData value = describe_param(arena, param, depth + 1);
        text_print(&reads, "%s %s = %s", reads.size ? "," : " where", param->declared->name,
                   plush_data_json(arena, &value));
    }
    return reads.size ? PLUSH_DATA_OF_TEXT(plush_format(arena, "%s%s", tree->text, reads.bytes))
                      : tree_data(arena, tree);
}

static PlushData describe_setting(PlushArena *arena, const Setting *setting)
{
    if (!setting->varies)
        return setting->value;
    PlushData value = describe_varying(arena, setting->writing->tree, setting->writing->scope, 0);
    for (const Writing *lower = setting->writing->below; lower && value.type == PLUSH_DATA_RECORD;
         lower = lower->below) {
        PlushData below = describe_varying(arena, lower->tree, lower->scope, 0);
        Evaluation merging = {arena, .fault = &(Fault){.place = {0}}, .name = "", .writing = lower};
        value = data_merge(&merging, &below, &value, NULL);
    }
    return value;
}

PlushData node_settings(PlushArena *arena, const GraphNode *node)
{
    const Settings *settings = node->settings;
    const Interface *interface = settings->entry->interface;
    const Setting *setting = settings->items, *end = setting + settings->count;
    PlushData record = PLUSH_DATA_EMPTY_RECORD;
    for (size_t i = 0; i < interface->params.count; i++) {
        const PlushParam *param = &interface->params.items[i];
        PlushData value = interface->defaults[i];
        if (setting < end && (size_t)setting->param == i) {
            value = describe_setting(arena, setting);
            setting++;
        }
        const PlushBody *body = node_body(node, param);
        plush_data_put(arena, &record, param->name, body ? describe_body(arena, body) : value);
    }
    if (setting < end) {
        const PlushData *values[PLUSH_MAX_PARAMS];
        for (size_t i = 0; i < record.count; i++)
            values[i] = &record.items[i];
        plush_data_put(arena, &record, "per_part",
                       rules_yield(arena, settings, describe_setting(arena, setting), values));
    }
    if (interface_key(interface, "start") == KEY_START)
        plush_data_put(arena, &record, "start", PLUSH_DATA_OF_NUMBER(node->start));
    return record;
}

Place node_param_place(const GraphNode *node, const char *param, int line)
{
    const Entry *entry = node->settings->entry;
    const Writing *writing = entry_writing(entry, interface_key(entry->interface, param));
    if (!writing)
        return node->place;
    if (writing->tree->kind != TREE_BLOCK || line < 1)
        return writing_place(writing, NULL);
    Place place = writing->tree->place;
    place.line += line;
    place.column = 1 + (int)strspn(source_line(place.source, place.line), " ");
    return place;
}

static void add_routes(PlushArena *arena, const Entry *entry, PlushData *places)
{
    for (size_t i = 0; entry->extras && i < entry->extras->routes.count; i++) {
        const Patch *patch = entry->extras->routes.items[i].patch;
        if (patch->target && patch->target->extras == entry->extras)
            plush_data_push(arena, places, PLUSH_DATA_OF_TEXT(place_brief(arena, patch->place)));
    }
}

PlushData node_overrides(PlushArena *arena, const GraphNode *node)
{
    PlushData places = PLUSH_DATA_EMPTY_LIST;
    const Entry *entry = node->settings->entry;
    add_routes(arena, entry, &places);
    for (const Scope *scope = entry->scope; scope->owner; scope = scope->owner->scope)
        if (scope->stage)
            plush_data_push(arena, &places, PLUSH_DATA_OF_TEXT(place_brief(arena, scope->stage->patch->place)));
    return places;
}
