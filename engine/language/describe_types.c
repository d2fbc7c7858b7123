// Node types and templates, as plain data.
#include "plush/describe.h"

#include "base/entry.h"
#include "base/path.h"
#include "engine/language/evaluate.h"
#include "engine/language/plugins.h"

#include <limits.h>

static void put_text(PlushArena *arena, PlushData *record, const char *key, const char *text)
{
    if (text && *text)
        plush_data_put(arena, record, key, PLUSH_DATA_OF_TEXT(text));
}

static void put_flag(PlushArena *arena, PlushData *record, const char *key, bool flag)
{
    if (flag)
        plush_data_put(arena, record, key, PLUSH_DATA_OF_BOOL(true));
}

static void put_items(PlushArena *arena, PlushData *record, const char *key, PlushData items)
{
    if (items.count)
        plush_data_put(arena, record, key, items);
}

static PlushData describe_ports(PlushArena *arena, const PlushPort *ports, size_t count, bool inputs)
{
    PlushData list = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; i < count; i++) {
        const PlushPort *port = &ports[i];
        PlushData record = PLUSH_DATA_EMPTY_RECORD;
        put_text(arena, &record, "name", port->name);
        put_text(arena, &record, "type", kinds_name(arena, port->kinds));
        put_flag(arena, &record, "optional", inputs && (port->optional || port->like));
        put_flag(arena, &record, "many", port->many);
        put_text(arena, &record, "doc", port->doc);
        plush_data_push(arena, &list, record);
    }
    return list;
}

static PlushData describe_param(PlushArena *arena, const PlushParam *param, PlushData value, bool in_file);

static PlushData describe_field(PlushArena *arena, const PlushParam *field, bool in_file)
{
    bool has_default = !field->required && field->type != PLUSH_PARAM_BODY;
    return describe_param(arena, field, has_default ? param_default(arena, field) : (PlushData){0}, in_file);
}

static PlushData describe_param(PlushArena *arena, const PlushParam *param, PlushData value, bool in_file)
{
    PlushData record = PLUSH_DATA_EMPTY_RECORD, choices = PLUSH_DATA_EMPTY_LIST, fields = PLUSH_DATA_EMPTY_LIST;
    put_text(arena, &record, "name", param->name);
    put_text(arena, &record, "type", param_type_name(param->type));
    put_flag(arena, &record, "required", param->required);
    if (value.type != PLUSH_DATA_NONE)
        plush_data_put(arena, &record, "default", value);
    put_text(arena, &record, "unit", param->unit);
    for (size_t i = 0; i < 2 && param->range[0] != param->range[1]; i++)
        if (fabs(param->range[i]) < INT_MAX)
            plush_data_put(arena, &record, i ? "max" : "min", PLUSH_DATA_OF_NUMBER(param->range[i]));
    for (size_t i = 0; param->choices && param->choices[i]; i++)
        plush_data_push(arena, &choices, PLUSH_DATA_OF_TEXT(param->choices[i]));
    put_items(arena, &record, param->type == PLUSH_PARAM_BODY ? "inputs" : "choices", choices);
    put_flag(arena, &record, "painted", param->type == PLUSH_PARAM_PAINTED && !in_file);
    put_flag(arena, &record, "written_to", param->type == PLUSH_PARAM_OUT_PATH);
    if (param->type == PLUSH_PARAM_LIST && param->of)
        plush_data_put(arena, &record, "of", describe_param(arena, param->of, (PlushData){0}, in_file));
    for (const PlushParam *field = param->of; param->type == PLUSH_PARAM_RECORD && field && field->name; field++)
        plush_data_push(arena, &fields, describe_field(arena, field, in_file));
    put_items(arena, &record, "fields", fields);
    put_text(arena, &record, "doc", param->doc);
    return record;
}

// A file's default is what its strongest layer says.
static PlushData file_default(PlushArena *arena, const Interface *interface, const PlushParam *param)
{
    for (size_t i = interface->layers.count; i-- > 0;) {
        const Tree *item = tree_find(interface->layers.items[i]->params, param->name);
        const Tree *value = item ? declaration_value(item) : NULL;
        if (value)
            return param_is_text(param) && tree_is_text(value) ? PLUSH_DATA_OF_TEXT(value->text)
                                                               : tree_data(arena, value);
    }
    return (PlushData){0};
}

void interface_describe(PlushArena *arena, PlushData *record, const Interface *interface)
{
    PlushData params = PLUSH_DATA_EMPTY_LIST, presets = PLUSH_DATA_EMPTY_RECORD, keys = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; i < interface->params.count; i++) {
        const PlushParam *param = &interface->params.items[i];
        plush_data_push(arena, &params,
                        interface->type ? describe_field(arena, param, false)
                                        : describe_param(arena, param, file_default(arena, interface, param), true));
    }
    for (size_t i = 0; i < interface->presets.count; i++)
        plush_data_put(arena, &presets, interface->presets.items[i]->key,
                       tree_data(arena, interface->presets.items[i]));
    for (size_t i = 0; i < interface->key_names.count; i++)
        if (interface_key(interface, interface->key_names.items[i]) < KEY_FIRST_INPUT)
            plush_data_push(arena, &keys, PLUSH_DATA_OF_TEXT(interface->key_names.items[i]));
    plush_data_put(arena, record, "inputs",
                   describe_ports(arena, interface->inputs.items, interface->inputs.count, true));
    plush_data_put(arena, record, "outputs",
                   describe_ports(arena, interface->outputs.items, interface->outputs.count, false));
    plush_data_put(arena, record, "params", params);
    put_items(arena, record, "presets", presets);
    plush_data_put(arena, record, "keys", keys);
}

const char *interface_doc(const Interface *interface)
{
    if (!interface->layers.count)
        return interface->type && interface->type->doc ? interface->type->doc : "";
    const Document *file = interface->layers.items[interface->layers.count - 1];
    return tree_text(tree_find(file->header, "doc") ? file->header : file->root, "doc");
}

static PlushData describe_entry(Loader *loader, const Entry *entry)
{
    PlushArena *arena = loader->arena;
    const Interface *interface = entry->interface;
    const PlushCatalog *catalog = loader->graph->catalog;
    PlushData record = PLUSH_DATA_EMPTY_RECORD;
    put_text(arena, &record, "name", interface->name);
    if (interface->type) {
        for (size_t i = 0; i < catalog->node_count; i++)
            put_text(arena, &record, "family",
                     catalog->nodes[i].type == interface->type ? catalog->nodes[i].family : NULL);
        put_text(arena, &record, "family", interface->plugin ? "plug-ins" : NULL);
        put_text(arena, &record, "doc", interface->type->doc);
        put_text(arena, &record, "file", interface->plugin ? path_brief(arena, interface->plugin->path) : NULL);
        interface_describe(arena, &record, interface);
        return record;
    }
    const Document *file = interface->layers.items[interface->layers.count - 1];
    put_text(arena, &record, "family", interface->locked ? "templates" : "graphs");
    put_text(arena, &record, "doc", interface_doc(interface));
    put_text(arena, &record, "file", file->source->name);
    put_text(arena, &record, "version", tree_text(file->header, "version"));
    interface_describe(arena, &record, interface);
    PlushData open = locks_list_open(arena, entry, entry->scope), relative = PLUSH_DATA_EMPTY_RECORD;
    for (size_t i = 0; i < open.count; i++)
        plush_data_put(arena, &relative, open.items[i].key + strlen(entry->path) + 1, open.items[i]);
    put_items(arena, &record, "open", relative);
    return record;
}

// Expands a graph of one such node, since only an instance shows what a template leaves open.
bool plush_node_type_describe(PlushArena *arena, const PlushGraphOptions *options, const char *name, PlushData *type,
                              PlushError *error)
{
    GUARDED(error, false);
    Loader loader = loader_for_types(arena, options);
    const Source *source = source_of_text(arena, "plush", "");
    Place place = {source, 1, 1};
    bool is_file = *path_extension(name);
    Tree fields[] = {{TREE_QUOTED, .text = is_file ? "graph" : name, "type", 1, 1, place},
                     {TREE_QUOTED, .text = name, "file", 1, 1, place}};
    Tree node = {TREE_MAP, is_file ? 2 : 1, .items = fields, "node", 1, 1, place};
    Document document = {
        .source = source, .root = &node, .nodes = &(Tree){TREE_MAP, 1, .items = &node, .place = place}};
    Layers layers = {0};
    LIST_PUSH(arena, &layers, &document);
    const Entry *entry = expand_root(&loader, interface_of_layers(&loader, "", layers, false))->entries.items;
    if (!entry->interface || !(entry->interface->type || entry->interface->layers.count)) {
        if (!loader.messages->shown.count)
            return plush_error_set(error, "a slot is part of the language: see docs/overrides.md");
        const Message *first = loader.messages->shown.items;
        plush_error_set(error, "%s", first->cause);
        return first->place.source != source && plush_error_prefix(error, "%s", place_brief(arena, first->place));
    }
    *type = describe_entry(&loader, entry);
    return true;
}

PlushData plush_node_types_describe(PlushArena *arena, const PlushGraphOptions *options)
{
    GUARDED(NULL, (PlushData){0});
    Loader loader = loader_for_types(arena, options);
    NameList names = type_names(&loader, path_absolute(arena, "."));
    PlushData list = PLUSH_DATA_EMPTY_LIST, type;
    PlushError not_a_template;
    for (size_t i = 0; i < names.count; i++)
        if (!strchr(names.items[i], '.') &&
            plush_node_type_describe(arena, options, names.items[i], &type, &not_a_template))
            plush_data_push(arena, &list, type);
    return list;
}
