// What can be written on a node of some type.
#include "engine/language/model.h"

bool interface_add_key(PlushArena *arena, Interface *interface, const char *name, int key)
{
    void **slot = map_slot_name(arena, &interface->keys, name);
    if (*slot)
        return false;
    *slot = (void *)(uintptr_t)(key + 1);
    LIST_PUSH(arena, &interface->key_names, name);
    return true;
}

int interface_key(const Interface *interface, const char *name)
{
    for (int i = 0; *name && i < MAX_RENAMES; i++, name = tree_text(interface->renamed, name)) {
        void *found = map_get_name(&interface->keys, name);
        if (found)
            return (int)(uintptr_t)found - 1;
    }
    return KEY_UNKNOWN;
}

int interface_input(const Interface *interface, const char *name)
{
    int key = interface_key(interface, name);
    return key_is_input(interface, key) ? key - KEY_FIRST_INPUT : -1;
}

int interface_output(const Interface *interface, const char *name)
{
    const char *wanted = name ? name : "out";
    for (int hops = 0; *wanted && hops < MAX_RENAMES; hops++, wanted = tree_text(interface->renamed, wanted))
        for (size_t i = 0; i < interface->outputs.count; i++)
            if (string_equal(interface->outputs.items[i].name, wanted))
                return (int)i;
    return !name && interface->outputs.count ? 0 : -1;
}

NameList port_names(PlushArena *arena, const PlushPort *ports, size_t count)
{
    NameList names = {0};
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(arena, &names, ports[i].name);
    return names;
}

const char *interface_title(PlushArena *arena, const Interface *interface)
{
    if (!interface->layers.count)
        return interface->is_slot ? "this slot" : interface->name;
    NameList files = {0};
    for (size_t i = 0; i < interface->layers.count; i++)
        if (interface->layers.items[i]->nodes || !i)
            LIST_PUSH(arena, &files, interface->layers.items[i]->source->name);
    if (!interface->locked)
        return names_join(arena, files);
    const char *version = tree_text(interface->layers.items[interface->layers.count - 1]->header, "version");
    return plush_format(arena, "the template %s (%s%s%s)", interface->name, names_join(arena, files),
                        *version ? ", version " : "", version);
}

const char *interface_lacks(Messages *messages, const Interface *interface, const char *name)
{
    NameList own = {0};
    for (size_t i = 0; i < interface->key_names.count; i++)
        if (interface_key(interface, interface->key_names.items[i]) >= KEY_FIRST_INPUT)
            LIST_PUSH(messages->arena, &own, interface->key_names.items[i]);
    const char *hint = messages_suggest(messages, name, interface->key_names, NULL);
    return plush_format(messages->arena, "%s has no input or parameter '%s'%s",
                        interface_title(messages->arena, interface), name,
                        *hint ? hint : messages_suggest(messages, name, own, "it takes"));
}

// These come last, so that an input or a parameter of the same name wins.
static void add_common_keys(PlushArena *arena, Interface *interface)
{
    interface_add_key(arena, interface, "type", KEY_TYPE);
    interface_add_key(arena, interface, "doc", KEY_DOC);
    interface_add_key(arena, interface, "open", KEY_OPEN);
    interface_add_key(arena, interface, "bypass", KEY_BYPASS);
    interface_add_key(arena, interface, "cache", KEY_CACHE);
    interface_add_key(arena, interface, "farm", KEY_FARM);
    interface_add_key(arena, interface, "preset", KEY_PRESET);

    const char **names = PLUSH_NEW(arena, const char *, interface->presets.count + 1);
    for (size_t i = 0; i < interface->presets.count; i++)
        names[i] = interface->presets.items[i]->key;
    PlushParam name = {.type = PLUSH_PARAM_ENUM, .choices = names};
    interface->preset = (PlushParam){"preset", PLUSH_PARAM_LIST, .of = PLUSH_COPY(arena, PlushParam, &name, 1)};
}

static void add_type_presets(Loader *loader, Interface *interface)
{
    const PlushPreset *presets = interface->type->presets;
    for (size_t i = 0; i < PLUSH_MAX_PRESETS && presets[i].name; i++) {
        Source *source = PLUSH_NEW(loader->arena, Source, 1);
        *source = (Source){plush_format(loader->arena, "<plush>/%s", interface->name), .text = presets[i].values};
        Tree *values = (Tree *)yaml_parse(loader->arena, source, loader->messages);
        if (values) {
            values->key = presets[i].name;
            LIST_PUSH(loader->arena, &interface->presets, values);
        }
    }
}

Interface *interface_of_type(Loader *loader, const char *name, const PlushNodeType *type)
{
    PlushArena *arena = loader->arena;
    Interface *interface = PLUSH_NEW(arena, Interface, 1);
    *interface = (Interface){
        name, {(PlushPort *)type->inputs}, {(PlushPort *)type->outputs}, {(PlushParam *)type->params}, .type = type};
    bool starts = type->step != NULL;
    for (size_t i = 0; i < PLUSH_MAX_INPUTS && type->inputs[i].name; i++, interface->inputs.count++) {
        interface_add_key(arena, interface, type->inputs[i].name, input_key(i));
        starts |= type->inputs[i].at_start;
    }
    while (interface->outputs.count < PLUSH_MAX_OUTPUTS && type->outputs[interface->outputs.count].name)
        interface->outputs.count++;
    for (size_t i = 0; i < PLUSH_MAX_PARAMS && type->params[i].name; i++, interface->params.count++) {
        interface_add_key(arena, interface, type->params[i].name, param_key(interface, i));
        if (type->params[i].type == PLUSH_PARAM_BODY && string_equal(type->params[i].name, "body")) {
            interface_add_key(arena, interface, "nodes", KEY_NODES);
            interface_add_key(arena, interface, "output", KEY_OUTPUT);
        }
        starts |= type->params[i].type == PLUSH_PARAM_BODY;
    }
    if (starts)
        interface_add_key(arena, interface, "start", KEY_START);
    if (type->per_part)
        interface_add_key(arena, interface, "per_part", KEY_PER_PART);
    add_type_presets(loader, interface);
    add_common_keys(arena, interface);
    settings_read_defaults(loader, interface);
    return interface;
}

const Interface *interface_of_layers(Loader *loader, const char *name, Layers layers, bool locked)
{
    Interface *interface = PLUSH_NEW(loader->arena, Interface, 1);
    *interface = (Interface){name, .layers = layers, .locked = locked};
    declare_layers(loader, interface);
    interface_add_key(loader->arena, interface, "start", KEY_START);
    add_common_keys(loader->arena, interface);
    return interface;
}

const Interface *interface_of_slot(Loader *loader, const Tree *slot)
{
    PlushArena *arena = loader->arena;
    Interface *interface = PLUSH_NEW(arena, Interface, 1);
    *interface = (Interface){"slot", .is_slot = true};
    LIST_PUSH(arena, &interface->outputs, (PlushPort){"out", .like = "in"});
    LIST_PUSH(arena, &interface->inputs, (PlushPort){"in", PLUSH_ANY, .optional = true});
    interface_add_key(arena, interface, "in", input_key(0));
    interface_add_key(arena, interface, "keeps", KEY_KEEPS);
    add_common_keys(arena, interface);
    EACH_ITEM(item, slot)
    if (interface_add_key(arena, interface, item->key, input_key(interface->inputs.count)))
        LIST_PUSH(arena, &interface->inputs,
                  (PlushPort){item->key, PLUSH_ANY, .optional = true, .many = !tree_is_text(item)});
    return interface;
}
