// What a file declares: inputs, outputs, parameters and presets.
#include "engine/language/evaluate.h"

#include "base/number.h"

static const struct {
    const char *name;
    PlushParamType type;
} param_types[] = {
    {"bool", PLUSH_PARAM_BOOL},     {"int", PLUSH_PARAM_INT},
    {"float", PLUSH_PARAM_PAINTED}, // It may be on its way to a parameter that takes a painted map.
    {"vec2", PLUSH_PARAM_VEC2},     {"vec3", PLUSH_PARAM_VEC3},
    {"string", PLUSH_PARAM_STRING}, {"enum", PLUSH_PARAM_ENUM},
    {"path", PLUSH_PARAM_PATH},     {"pattern", PLUSH_PARAM_PATTERN},
    {"ramp", PLUSH_PARAM_RAMP},     {"code", PLUSH_PARAM_CODE},
    {"list", PLUSH_PARAM_LIST},     {"record", PLUSH_PARAM_RECORD},
    {"any", PLUSH_PARAM_DATA},
};

static const struct {
    const char *name;
    PlushKind kinds;
} port_types[] = {
    {"any", PLUSH_ANY},       {"geometry", PLUSH_GEOMETRY}, {"mesh", PLUSH_MESH},     {"curves", PLUSH_CURVES},
    {"points", PLUSH_POINTS}, {"tets", PLUSH_TETS},         {"volume", PLUSH_VOLUME}, {"pose", PLUSH_POSE},
    {"clip", PLUSH_CLIP},     {"morphs", PLUSH_MORPHS},     {"image", PLUSH_IMAGE},
};

static const char *const long_form_keys[] = {"type", "default", "doc", "unit",   "min",
                                             "max",  "choices", "of",  "fields", NULL};

const char *param_type_name(PlushParamType type)
{
    for (size_t i = 0; i < COUNT_OF(param_types); i++)
        if (param_types[i].type == type)
            return param_types[i].name;
    return type == PLUSH_PARAM_BODY       ? "body"
           : type == PLUSH_PARAM_VEC3D    ? "vec3"
           : type == PLUSH_PARAM_OUT_PATH ? "path"
                                          : "float";
}

const char *kinds_name(PlushArena *arena, PlushKind kinds)
{
    Text text = {arena};
    for (size_t i = 0; i < COUNT_OF(port_types); i++)
        if ((kinds & port_types[i].kinds) == port_types[i].kinds) {
            text_print(&text, "%s%s", text.size ? " or " : "", port_types[i].name);
            kinds &= ~port_types[i].kinds;
        }
    return text.size ? text.bytes : "any";
}

static int find_param_type(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(param_types); i++)
        if (string_equal(param_types[i].name, name))
            return (int)param_types[i].type;
    return -1;
}

bool declaration_is_long(const Tree *tree)
{
    if (tree_find(tree, "type"))
        return find_param_type(tree_text(tree, "type")) >= 0;
    if (!tree_find(tree, "default") && !tree_find(tree, "doc"))
        return false;
    EACH_ITEM(item, tree)
    if (name_index(names_of(long_form_keys), item->key) < 0)
        return false;
    return true;
}

const Tree *declaration_value(const Tree *tree)
{
    if (declaration_is_long(tree))
        return tree_find(tree, "default");
    return tree_is_null(tree) ? NULL : tree;
}

static PlushParamType type_of_value(PlushArena *arena, const Tree *tree)
{
    const Tree *keys = tree_find(tree, "keys");
    if (keys && keys->kind == TREE_MAP && keys->count)
        return type_of_value(arena, keys->items);
    if (tree->kind == TREE_MAP)
        return tree_find(tree, "attribute") && tree->count <= 2 ? PLUSH_PARAM_PAINTED : PLUSH_PARAM_RECORD;
    if (tree->kind == TREE_LIST) {
        bool numbers = tree->count == 2 || tree->count == 3;
        EACH_ITEM(item, tree)
        numbers = numbers && tree_is_text(item) && tree_data(arena, item).type == PLUSH_DATA_NUMBER;
        return !numbers ? PLUSH_PARAM_LIST : tree->count == 2 ? PLUSH_PARAM_VEC2 : PLUSH_PARAM_VEC3;
    }
    PlushDataType type = tree_data(arena, tree).type;
    if (type == PLUSH_DATA_NONE || is_sole_substitution(tree->text))
        return PLUSH_PARAM_DATA;
    return type == PLUSH_DATA_BOOL     ? PLUSH_PARAM_BOOL
           : type == PLUSH_DATA_NUMBER ? PLUSH_PARAM_PAINTED
                                       : PLUSH_PARAM_STRING;
}

static PlushParamType read_type_name(Loader *loader, const Tree *name)
{
    const char *text = tree_is_text(name) ? name->text : "";
    int type = find_param_type(text);
    if (type >= 0)
        return (PlushParamType)type;
    NameList names = {0};
    for (size_t i = 0; i < COUNT_OF(param_types); i++)
        LIST_PUSH(loader->arena, &names, param_types[i].name);
    report(loader->messages, NULL, name->place, "unknown parameter type '%s'%s", text,
           suggest(loader->arena, text, names, "the types are"));
    return PLUSH_PARAM_DATA;
}

static void read_limits(Loader *loader, const Tree *tree, PlushParam *param)
{
    const Tree *limits[] = {tree_find(tree, "min"), tree_find(tree, "max")};
    if (!limits[0] && !limits[1])
        return;
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        param->range[i] = i ? INFINITY : -INFINITY;
        if (limits[i] && !(tree_is_text(limits[i]) && number_parse(limits[i]->text, &param->range[i])))
            report(loader->messages, NULL, limits[i]->place, "%s must be a number", limits[i]->key);
    }
    if (param->range[0] >= param->range[1])
        report(loader->messages, NULL, tree->place, "min must be less than max");
}

static void read_choices(Loader *loader, const Tree *tree, PlushParam *param)
{
    Tree choices = tree_as_list(tree_find(tree, "choices"));
    const char **names = PLUSH_NEW(loader->arena, const char *, choices.count + 1);
    size_t count = 0;
    EACH_ITEM(choice, &choices)
    if (tree_is_text(choice))
        names[count++] = choice->text;
    param->choices = names;
    if (count && count == choices.count)
        return;
    report(loader->messages, NULL, tree->place, "an enum lists its names, as in choices: [low, high]");
    param->type = PLUSH_PARAM_STRING;
}

static PlushParam read_declaration(Loader *loader, const Tree *tree);

// A field keeps its default as text, like a node type's.
static PlushParam read_field(Loader *loader, const Tree *tree)
{
    PlushParam field = read_declaration(loader, tree);
    const Tree *value = declaration_value(tree);
    if (value) {
        PlushData data = tree_data(loader->arena, value);
        field.text = tree_is_text(value) ? value->text : plush_data_json(loader->arena, &data);
        field.value = tree_is_true(value);
    }
    return field;
}

static void read_insides(Loader *loader, const Tree *tree, PlushParam *param)
{
    const Tree *of = tree_find(tree, "of");
    const Tree *fields =
        tree_expect_map(loader->messages, NULL, tree_find(tree, "fields"), "{size: 1, name: {type: string}}");
    if ((of && param->type != PLUSH_PARAM_LIST) || (fields && param->type != PLUSH_PARAM_RECORD)) {
        report(loader->messages, NULL, tree->place, "only a list takes 'of', and only a record 'fields'");
    } else if (of || fields) {
        PlushParam *insides = PLUSH_NEW(loader->arena, PlushParam, (of ? 1 : fields->count) + 1);
        param->of = insides;
        if (of)
            *insides = read_declaration(loader, tree_is_text(of) ? tree_nest(loader->arena, "type", of) : of);
        EACH_ITEM(field, fields)
        *insides++ = read_field(loader, field);
    }
}

static PlushParam read_declaration(Loader *loader, const Tree *tree)
{
    const Tree *type = tree_find(tree, "type"), *value = declaration_value(tree);
    PlushParam param = {tree->key, PLUSH_PARAM_DATA, .required = !value};
    if (type)
        param.type = read_type_name(loader, type);
    else if (value)
        param.type = tree_find(tree, "choices") ? PLUSH_PARAM_ENUM : type_of_value(loader->arena, value);
    if (!declaration_is_long(tree))
        return param;
    tree_expect_keys(loader->messages, NULL, tree, long_form_keys);
    param.doc = tree_text(tree, "doc");
    param.unit = tree_text(tree, "unit");
    read_limits(loader, tree, &param);
    if (param.type == PLUSH_PARAM_ENUM)
        read_choices(loader, tree, &param);
    read_insides(loader, tree, &param);
    return param;
}

static void declare_params(Loader *loader, Interface *interface, const Document *layer, bool is_base)
{
    EACH_ITEM(item, layer->params)
    {
        int key = interface_key(interface, item->key);
        if (key_is_input(interface, key)) {
            report(loader->messages, NULL, tree_key_place(item), "'%s' is both an input and a parameter", item->key);
        } else if (key != KEY_UNKNOWN) {
            const char *type = param_type_name(interface->params.items[key - param_key(interface, 0)].type);
            const Tree *first = interface->declarations.items[key - param_key(interface, 0)];
            if (declaration_is_long(item) && tree_find(item, "type") && !string_equal(tree_text(item, "type"), type))
                report(loader->messages, NULL, item->place, "'%s' is declared as %s at %s, and a layer keeps that type",
                       item->key, type, place_brief(loader->arena, tree_key_place(first)));
        } else if (*item->key && !strpbrk(item->key, "./") &&
                   (is_base || declaration_is_long(item) || tree_mentions(layer->root, item->key))) {
            // In a layer, a new name that is neither declared nor used is a mistake, and reported with the layer's
            // values.
            interface_add_key(loader->arena, interface, item->key, param_key(interface, interface->params.count));
            LIST_PUSH(loader->arena, &interface->params, read_declaration(loader, item));
            LIST_PUSH(loader->arena, &interface->declarations, item);
        }
    }
}

static void read_port_word(Loader *loader, const char *word, Place place, PlushPort *port)
{
    NameList names = {0};
    for (size_t i = 0; i < COUNT_OF(port_types); i++)
        LIST_PUSH(loader->arena, &names, port_types[i].name);
    int type = name_index(names, word);
    if (type >= 0)
        port->kinds |= port_types[type].kinds;
    else if (string_equal(word, "optional") || string_equal(word, "many"))
        *(*word == 'm' ? &port->many : &port->optional) = true;
    else if (!string_equal(word, "or"))
        report(loader->messages, NULL, place, "unknown port type '%s'%s", word,
               suggest(loader->arena, word, names, "the types are"));
}

// "mesh", "optional mesh", [mesh, curves], or {type, optional, many, doc}.
static PlushPort read_port(Loader *loader, const Tree *tree)
{
    PlushPort port = {tree->key, .doc = tree_text(tree, "doc"), .optional = tree_is_true(tree_find(tree, "optional")),
                      .many = tree_is_true(tree_find(tree, "many"))};
    Tree types = tree_as_list(tree->kind == TREE_MAP ? tree_find(tree, "type") : tree);
    EACH_ITEM(type, &types)
    {
        char *rest, *word = strtok_r(string_copy(loader->arena, tree_is_text(type) ? type->text : "?"), " ,|", &rest);
        for (; word; word = strtok_r(NULL, " ,|", &rest))
            read_port_word(loader, word, type->place, &port);
    }
    port.kinds = port.kinds ? port.kinds : PLUSH_ANY;
    return port;
}

static void declare_ports(Loader *loader, Interface *interface, const Document *layer)
{
    PlushArena *arena = loader->arena;
    EACH_ITEM(item, layer->inputs)
    {
        if (item->kind == TREE_MAP)
            tree_expect_keys(loader->messages, NULL, item, PLUSH_NAMES("type", "optional", "many", "doc"));
        if (interface_add_key(arena, interface, item->key, input_key(interface->inputs.count)))
            LIST_PUSH(arena, &interface->inputs, read_port(loader, item));
        else
            report(loader->messages, NULL, tree_key_place(item), "a lower layer declares the input '%s' already",
                   item->key);
    }
    EACH_ITEM(item, layer->outputs)
    {
        const Tree *source = item->kind == TREE_MAP ? tree_find(item, "from") : item;
        if (item->kind == TREE_MAP)
            tree_expect_keys(loader->messages, NULL, item, PLUSH_NAMES("from", "doc"));
        size_t known = 0;
        while (known < interface->outputs.count && !string_equal(interface->outputs.items[known].name, item->key))
            known++;
        if (!source || !tree_is_text(source)) {
            report(loader->messages, NULL, item->place, "an output is a node's name, or {from: NODE, doc: TEXT}");
        } else if (known < interface->outputs.count) {
            interface->output_sources.items[known] = source;
        } else {
            LIST_PUSH(arena, &interface->outputs, (PlushPort){item->key, .doc = tree_text(item, "doc")});
            LIST_PUSH(arena, &interface->output_sources, source);
        }
    }
}

static void declare_presets(Loader *loader, Interface *interface, const Document *layer)
{
    EACH_ITEM(preset, layer->presets)
    {
        const Tree *values = tree_expect_map(loader->messages, NULL, preset, "{stiffness: 0.98}");
        EACH_ITEM(value, values)
        if (!key_is_param(interface, interface_key(interface, value->key)))
            report(loader->messages, NULL, tree_key_place(value), "the preset %s sets '%s', which is not a parameter%s",
                   preset->key, value->key, suggest(loader->arena, value->key, interface->key_names, NULL));
        LIST_PUSH(loader->arena, &interface->presets, preset);
    }
}

void declare_layers(Loader *loader, Interface *interface)
{
    const Layers *layers = &interface->layers;
    for (size_t i = 0; i < layers->count; i++) {
        const Tree *renamed = tree_find(layers->items[i]->header, "renamed");
        if (tree_expect_map(loader->messages, NULL, renamed, "{OLD: NEW}"))
            interface->renamed = renamed;
        declare_ports(loader, interface, layers->items[i]);
    }
    for (size_t i = 0; i < layers->count; i++) {
        const Document *layer = layers->items[i];
        if (layer->kind == DOCUMENT_GRAPH)
            declare_params(loader, interface, layer,
                           !i || (layer->nodes && !layer->extends && layer->source->extended.source));
    }
    for (size_t i = 0; i < layers->count; i++)
        declare_presets(loader, interface, layers->items[i]);
}
