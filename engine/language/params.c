// Stacks the values that layers, presets and an instance give to a file's parameters.
#include "engine/language/evaluate.h"

#include "base/csv.h"
#include "engine/language/strength.h"

typedef struct {
    Loader *loader;
    Scope *scope;
    const Document *layer;
    int rank;
    Routes *routes;
    NameList other_columns;
    Place first_other;
} LayerReader;

static const char *const timing_names[] = {"frames", "fps", "preroll", NULL};

Writing *writing_create(Loader *loader, const Tree *tree, Scope *scope, Writing *below)
{
    return PLUSH_COPY(loader->arena, Writing, (&(Writing){tree, scope, below}), 1);
}

static void write_param(Loader *loader, Scope *scope, int key, const Tree *tree, int rank)
{
    Param *param = &scope->params[key - param_key(scope->interface, 0)];
    if (!tree)
        return;
    param->writing = writing_create(loader, tree, scope, param->writing);
    param->writing->rank = rank;
}

static void write_timing(LayerReader *reader, int key, const Tree *tree)
{
    Loader *loader = reader->loader;
    if (!tree || reader->scope->owner)
        return;
    loader->timing = writing_create(loader, tree, reader->scope, loader->timing);
    loader->timing->key = key;
}

static void add_patch(LayerReader *reader, Patch *patch)
{
    PlushArena *arena = reader->loader->arena;
    if (!patch)
        return;
    patch->writer = reader->scope;
    patch->rank = reader->rank;
    LIST_PUSH(arena, reader->routes, (Route){patch, patch->path});
    LIST_PUSH(arena, &reader->loader->graph->loaded->patches, patch);
}

static void set_on_node(LayerReader *reader, const Tree *item, const char *path, const char *fields)
{
    PlushArena *arena = reader->loader->arena;
    const Tree *set = fields ? item : tree_loosen(arena, item);
    if (!fields && set->kind != TREE_MAP) {
        const char *slash = strrchr(path, '/');
        report(reader->loader->messages, NULL, tree_key_place(item),
               "a dot comes between a node and its parameter, as in %.*s.%s",
               slash ? (int)(slash - path) : (int)strlen(path), path, slash ? slash + 1 : "PARAMETER");
        return;
    }
    if (fields) {
        Tree *field = PLUSH_COPY(arena, Tree, item, 1);
        field->key = fields;
        field->key_column += reader->layer->kind == DOCUMENT_ROW ? 0 : (int)strlen(path) + 1;
        set = PLUSH_COPY(arena, Tree, (&(Tree){TREE_MAP, 1, .items = field, .place = item->place}), 1);
    }
    add_patch(reader, PLUSH_COPY(arena, Patch, (&(Patch){path, tree_key_place(item), set}), 1));
}

static void report_unknown(LayerReader *reader, const Tree *item, const char *name, bool has_fields)
{
    PlushArena *arena = reader->loader->arena;
    const Interface *interface = reader->scope->interface;
    NameList names = {0};
    for (size_t i = 0; i < interface->params.count; i++)
        LIST_PUSH(arena, &names, interface->params.items[i].name);
    if (has_fields)
        scope_add_names(arena, reader->scope, &names);
    report(reader->loader->messages, NULL, tree_key_place(item), "%s has no parameter %s'%s'%s",
           interface_title(arena, interface), has_fields ? "or node " : "", name,
           messages_suggest(reader->loader->messages, name, names, "it has"));
}

// Where a parameter and a node share a name, `wind.x` is the parameter's field and `wind.speed` the node's parameter.
static bool has_field(const Param *param, const char *fields)
{
    return param->declared->type == PLUSH_PARAM_RECORD || (strchr("xyz", *fields) && strlen(fields) == 1);
}

// False if the name means nothing here.
static bool assign(LayerReader *reader, const Tree *item, const char *name)
{
    Loader *loader = reader->loader;
    Scope *scope = reader->scope;
    bool is_row = reader->layer->kind == DOCUMENT_ROW, blank = is_row && !*item->text;
    const char *dot = strchr(name, '.'), *fields = dot ? dot + 1 : NULL;
    const char *head = dot ? string_copy_n(loader->arena, name, (size_t)(dot - name)) : name, *rest = head;
    int key = interface_key(scope->interface, head), timing = name_index(names_of(timing_names), head);
    bool is_node = scope_step(loader->arena, scope, &rest) != NULL;
    const Tree *value = blank ? NULL : fields ? tree_nest(loader->arena, fields, item) : declaration_value(item);

    if (key_is_param(scope->interface, key) &&
        (!fields || !is_node || has_field(&scope->params[key - param_key(scope->interface, 0)], fields)))
        write_param(loader, scope, key, value, reader->rank);
    else if (timing >= 0 && !(fields && is_node))
        write_timing(reader, timing, value);
    else if (is_row ? !is_node || !fields : !is_node && !strchr(head, '/'))
        return key_is_input(scope->interface, key) && reader->layer->kind == DOCUMENT_GRAPH; // Reported already.
    else if (!blank)
        set_on_node(reader, item, head, fields);
    return true;
}

static void read_values(LayerReader *reader)
{
    PlushArena *arena = reader->loader->arena;
    EACH_ITEM(item, reader->layer->params)
    {
        if (assign(reader, item, item->key))
            continue;
        size_t head = strcspn(item->key, ".");
        if (reader->layer->kind != DOCUMENT_ROW) {
            report_unknown(reader, item, string_copy_n(arena, item->key, head), item->key[head]);
        } else if (!assign(reader, item, csv_name(arena, item->key))) {
            if (!reader->other_columns.count)
                reader->first_other = tree_key_place(item);
            LIST_PUSH(arena, &reader->other_columns, item->key);
        }
    }
    if (reader->other_columns.count)
        report_warning(reader->loader->messages, NULL, reader->first_other,
                       "these columns name no parameter, and set nothing: %s",
                       names_join(arena, reader->other_columns));
}

IndexList entry_presets(Loader *loader, const Entry *entry, const Writing *writing)
{
    static const PlushParam text = {.type = PLUSH_PARAM_STRING}, texts = {.type = PLUSH_PARAM_LIST, .of = &text};
    const Interface *interface = entry->interface;
    IndexList presets = {0};
    PlushData names;
    if (!writing || !evaluate_constant(loader, entry, "preset", writing, &texts, &names))
        return presets;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i].text;
        size_t before = presets.count;
        // Layers may each add to one preset.
        for (size_t j = 0; j < interface->presets.count; j++)
            if (string_equal(interface->presets.items[j]->key, name))
                LIST_PUSH(loader->arena, &presets, (int32_t)j);
        if (presets.count == before && *name)
            report(loader->messages, entry, writing_place(writing, &(Step){.index = i}), "%s has no preset '%s'%s",
                   interface_title(loader->arena, interface), name,
                   suggest(loader->arena, name, names_of(interface->preset.of->choices), "it has"));
    }
    return presets;
}

static void read_instance(Loader *loader, Scope *scope)
{
    const Interface *interface = scope->interface;
    IndexList presets = entry_presets(loader, scope->owner, entry_writing(scope->owner, KEY_PRESET));
    presets_check(loader, scope->owner);
    for (size_t i = 0; i < presets.count; i++) {
        const Tree *preset = interface->presets.items[presets.items[i]];
        EACH_ITEM(value, preset->kind == TREE_MAP ? preset : NULL)
        {
            int key = interface_key(interface, value->key);
            if (key_is_param(interface, key))
                write_param(loader, scope, key, value, 0);
        }
    }
    for (Writing *top = scope->owner->writings; top; top = top->next) {
        if (!key_is_param(interface, top->key))
            continue;
        Param *param = &scope->params[top->key - param_key(interface, 0)];
        Writing *lowest = top;
        while (lowest->below)
            lowest = lowest->below;
        lowest->below = param->writing;
        param->writing = top;
    }
}

void scope_read_layers(Loader *loader, Scope *scope, Routes *routes)
{
    const Interface *interface = scope->interface;
    scope->params = PLUSH_NEW(loader->arena, Param, interface->params.count);
    for (size_t i = 0; i < interface->params.count; i++)
        scope->params[i] = (Param){&interface->params.items[i], scope};
    for (size_t i = 0; i < interface->layers.count; i++) {
        const Document *layer = interface->layers.items[i];
        LayerReader reader = {loader, scope, layer, (MAX_NESTING - scope->depth) * MAX_LAYERS + (int)i + 1, routes};
        write_timing(&reader, TIMING_FRAMES, layer->frames);
        write_timing(&reader, TIMING_FPS, layer->fps);
        write_timing(&reader, TIMING_PREROLL, layer->preroll);
        EACH_ITEM(item, layer->overrides)
        add_patch(&reader, patch_read(loader, item));
        read_values(&reader);
    }
    if (scope->owner)
        read_instance(loader, scope);
}
