// The rules of a node's declaration that a compiler cannot check.
#include "engine/language/evaluate.h"
#include "engine/language/plugins.h"

static NameList names_of_ports(PlushArena *arena, const PlushPort *ports, size_t most)
{
    size_t count = 0;
    while (count < most && ports[count].name)
        count++;
    return port_names(arena, ports, count);
}

static bool check_ports(const PlushPort *ports, size_t count, NameList inputs, PlushError *error)
{
    for (const PlushPort *port = ports; port < ports + count; port++) {
        if (!(port->kinds & PLUSH_ANY))
            return plush_error_set(error, "the port '%s' has no kinds", port->name);
        if (port->like && name_index(inputs, port->like) < 0)
            return plush_error_set(error, "the port '%s' is like '%s', which is no input", port->name, port->like);
    }
    return true;
}

static bool check_unique(NameList names, PlushError *error)
{
    for (size_t i = 0; i < names.count; i++)
        if (name_index(names, names.items[i]) != (int)i)
            return plush_error_set(error, "it uses the name '%s' twice", names.items[i]);
    return true;
}

// An input or a parameter would hide the key of that name.
static bool check_not_common(NameList names, PlushError *error)
{
    for (const char *const *key = PLUSH_NAMES("type", "bypass", "doc", "preset", "cache", "farm", "open"); *key; key++)
        if (name_index(names, *key) >= 0)
            return plush_error_set(error, "every node takes '%s' already: give its own another name", *key);
    return true;
}

static bool check_choices(const PlushParam *param, const char *name, PlushError *error)
{
    if (!param->choices)
        return plush_error_set(error, "'%s' has no choices", name);
    NameList choices = names_of(param->choices);
    bool among =
        param->text ? name_index(choices, param->text) >= 0 : param->value >= 0 && param->value < (double)choices.count;
    return param->type == PLUSH_PARAM_BODY || among ||
           plush_error_set(error, "the default of '%s' is none of its choices", name);
}

// `name` is that of the parameter that this is, or is inside.
static bool check_param(PlushArena *arena, const PlushParam *param, const char *name, PlushError *error)
{
    if (param->type == PLUSH_PARAM_ENUM || param->type == PLUSH_PARAM_BODY)
        return check_choices(param, name, error);
    if (param->type == PLUSH_PARAM_LIST && param->of && !check_param(arena, param->of, name, error))
        return false;
    for (const PlushParam *field = param->of; param->type == PLUSH_PARAM_RECORD && field && field->name; field++)
        if (!check_param(arena, field, name, error))
            return false;
    return !param->text || param_default(arena, param).type != PLUSH_DATA_NONE ||
           plush_error_set(error, "the default of '%s' is not valid: %s", name, param->text);
}

static bool check_roles(const PlushNodeType *type, bool has_outputs, bool has_out_path, PlushError *error)
{
    if (!type->cook)
        return plush_error_set(error, "it has no `cook`");
    if (type->finish && (has_outputs || !has_out_path || type->step))
        return plush_error_set(error, "a writer needs a PLUSH_OUT_PATH, and can have no outputs and no `step`");
    return type->finish || has_outputs || type->checks || plush_error_set(error, "it has no output");
}

bool node_type_is_sound(PlushArena *arena, const PlushNodeType *type, PlushError *error)
{
    NameList inputs = names_of_ports(arena, type->inputs, PLUSH_MAX_INPUTS),
             outputs = names_of_ports(arena, type->outputs, PLUSH_MAX_OUTPUTS),
             keys = port_names(arena, type->inputs, inputs.count);
    bool has_out_path = false;
    for (const PlushParam *param = type->params; param < type->params + PLUSH_MAX_PARAMS && param->name; param++) {
        if (!check_param(arena, param, param->name, error))
            return false;
        has_out_path |= param->type == PLUSH_PARAM_OUT_PATH;
        LIST_PUSH(arena, &keys, param->name);
    }
    for (size_t i = 0; i < PLUSH_MAX_PRESETS && type->presets[i].name; i++)
        if (!type->presets[i].values)
            return plush_error_set(error, "the preset '%s' has no values", type->presets[i].name);
    return check_roles(type, outputs.count > 0, has_out_path, error) && check_unique(keys, error) &&
           check_not_common(keys, error) && check_unique(outputs, error) &&
           check_ports(type->inputs, inputs.count, inputs, error) &&
           check_ports(type->outputs, outputs.count, inputs, error);
}
