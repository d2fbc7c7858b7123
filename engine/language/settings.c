// A node's parameters: as values, as the struct that its code reads, and as a digest.
#include "engine/language/evaluate.h"

#include "base/digest.h"
#include "engine/language/plugins.h"
#include "engine/language/strength.h"

// The fields of a `per_part` entry that are not parameters.
static const char *const rule_fields[] = {"parts", "preset", "allow_empty", NULL};

static size_t field_size(PlushParamType type)
{
    static const size_t sizes[] = {
        [PLUSH_PARAM_BOOL] = sizeof(bool),        [PLUSH_PARAM_INT] = sizeof(int),
        [PLUSH_PARAM_FLOAT] = sizeof(float),      [PLUSH_PARAM_DOUBLE] = sizeof(double),
        [PLUSH_PARAM_VEC2] = sizeof(PlushVec2),   [PLUSH_PARAM_VEC3] = sizeof(PlushVec3),
        [PLUSH_PARAM_VEC3D] = sizeof(PlushVec3d), [PLUSH_PARAM_ENUM] = sizeof(int),
        [PLUSH_PARAM_RAMP] = sizeof(PlushRamp),   [PLUSH_PARAM_PAINTED] = sizeof(PlushPainted),
        [PLUSH_PARAM_LIST] = sizeof(PlushData),   [PLUSH_PARAM_RECORD] = sizeof(PlushData),
        [PLUSH_PARAM_DATA] = sizeof(PlushData),   [PLUSH_PARAM_BODY] = 0,
    };
    return sizes[type] ? sizes[type] : sizeof(void *);
}

// `value` has been conformed.
static void encode(PlushArena *arena, const PlushParam *param, const PlushData *value, void *params)
{
    void *field = (char *)params + param->offset;
    const PlushData *items = value->items;
    PlushError unused;
    switch (param->type) {
    case PLUSH_PARAM_BOOL:
        *(bool *)field = value->flag;
        break;
    case PLUSH_PARAM_INT:
        *(int *)field = (int)value->number;
        break;
    case PLUSH_PARAM_FLOAT:
        *(float *)field = (float)value->number;
        break;
    case PLUSH_PARAM_DOUBLE:
        *(double *)field = value->number;
        break;
    case PLUSH_PARAM_VEC2:
    case PLUSH_PARAM_VEC3:
        for (size_t i = 0; i < value->count; i++)
            ((float *)field)[i] = (float)items[i].number;
        break;
    case PLUSH_PARAM_VEC3D:
        *(PlushVec3d *)field = (PlushVec3d){items[0].number, items[1].number, items[2].number};
        break;
    case PLUSH_PARAM_ENUM:
        *(int *)field = name_index(names_of(param->choices), value->text);
        break;
    case PLUSH_PARAM_RAMP:
        plush_ramp_read(arena, value, field, &unused);
        break;
    case PLUSH_PARAM_PAINTED:
        *(PlushPainted *)field = value->type == PLUSH_DATA_NUMBER
                                     ? (PlushPainted){(float)value->number}
                                     : (PlushPainted){(float)items[1].number, items[0].text};
        break;
    case PLUSH_PARAM_LIST:
    case PLUSH_PARAM_RECORD:
    case PLUSH_PARAM_DATA:
        *(PlushData *)field = *value;
        ((PlushData *)field)->key = NULL;
        break;
    case PLUSH_PARAM_BODY:
        break;
    default:
        *(const char **)field = value->text;
    }
}

// {parts, preset, allow_empty, PARAMETER...}, with no defaults.
static const PlushParam *rule_type(PlushArena *arena, const Interface *interface)
{
    PlushParam *fields = PLUSH_NEW(arena, PlushParam, interface->params.count + COUNT_OF(rule_fields)), *field = fields;
    *field++ = (PlushParam){"parts", PLUSH_PARAM_PATTERN, .required = true};
    *field++ = (PlushParam){"allow_empty", PLUSH_PARAM_BOOL};
    if (interface->presets.count)
        *field++ = interface->preset;
    for (size_t i = 0; i < interface->params.count; i++) {
        const PlushParam *param = &interface->params.items[i];
        if (param->type != PLUSH_PARAM_BODY && name_index(names_of(rule_fields), param->name) < 0) {
            *field = *param;
            field++->required = false;
        }
    }
    PlushParam rule[] = {{ANY_FIELD, PLUSH_PARAM_RECORD, .of = fields}, {0}};
    return PLUSH_COPY(arena, PlushParam, rule, COUNT_OF(rule));
}

void settings_read_defaults(Loader *loader, Interface *interface)
{
    PlushArena *arena = loader->arena;
    PlushData *defaults = PLUSH_NEW(arena, PlushData, interface->params.count + 1);
    for (size_t i = 0; i < interface->params.count; i++) {
        const PlushParam *param = &interface->params.items[i];
        size_t end = param->offset + field_size(param->type);
        interface->params_size = end > interface->params_size ? end : interface->params_size;
        defaults[i] = param->type == PLUSH_PARAM_BODY ? (PlushData){0} : param_default(arena, param);
    }
    interface->params_size += -interface->params_size % sizeof(double); // The padding at the end of the struct.
    void *params = PLUSH_NEW(arena, char, interface->params_size);
    for (size_t i = 0; i < interface->params.count; i++)
        encode(arena, &interface->params.items[i], &defaults[i], params);
    defaults[interface->params.count] = PLUSH_DATA_EMPTY_RECORD;
    interface->defaults = defaults;
    interface->default_params = params;
    if (!interface->type->per_part && !interface->presets.count)
        return;

    interface->per_part = (PlushParam){"per_part", PLUSH_PARAM_RECORD, .of = rule_type(arena, interface)};
    PlushParam preset = {ANY_FIELD, PLUSH_PARAM_RECORD, .of = interface->per_part.of->of + 1};
    PlushData *values = PLUSH_NEW(arena, PlushData, interface->presets.count);
    for (size_t i = 0; i < interface->presets.count; i++)
        evaluate_constant(loader, NULL, interface->presets.items[i]->key, &(Writing){interface->presets.items[i]},
                          &preset, &values[i]);
    interface->preset_values = values;
}

const PlushParam *setting_type(const Interface *interface, int param)
{
    return (size_t)param < interface->params.count ? &interface->params.items[param] : &interface->per_part;
}

static const Region *body_of(const Entry *entry, size_t param)
{
    for (const Scope *body = entry->extras ? entry->extras->inner : NULL; body; body = body->next_body)
        if (body->body->key == param_key(entry->interface, param))
            return body->region;
    return NULL;
}

const PlushData *rule_value(const Interface *interface, const PlushData *rule, const char *name)
{
    const PlushData *value = plush_data_find(rule, name), *presets = plush_data_find(rule, "preset");
    for (size_t i = presets ? presets->count : 0; !value && i-- > 0;) {
        int preset = name_index(names_of(interface->preset.of->choices), presets->items[i].text);
        value = preset < 0 ? NULL : plush_data_find(&interface->preset_values[preset], name);
    }
    return name_index(names_of(rule_fields), name) < 0 ? value : NULL;
}

// What to make of a node's values.
typedef struct {
    PlushArena *arena;
    const Entry *entry;
    const PlushData *values[PLUSH_MAX_PARAMS + 1]; // Of each parameter and then `per_part`; NULL for the default.
    bool prepared_only;
    bool detached; // The result must not point into the graph.
} Assembly;

static void overrule(Assembly *assembly, const Settings *settings)
{
    const PlushData **rules = &assembly->values[assembly->entry->interface->params.count];
    if (!settings->yields.count)
        return;
    PlushData in_force = rules_yield(assembly->arena, settings, **rules, assembly->values);
    *rules = PLUSH_COPY(assembly->arena, PlushData, &in_force, 1);
}

static void add_rules(const Assembly *assembly, Hasher *hasher, Resolved *resolved)
{
    const Interface *interface = assembly->entry->interface;
    const PlushData *rules = assembly->values[interface->params.count];
    if (!rules)
        return;
    PartRule *list = PLUSH_NEW(assembly->arena, PartRule, rules->count);
    for (size_t i = 0; i < rules->count; i++) {
        const PlushData *rule = &rules->items[i];
        Place place =
            writing_place(entry_writing(assembly->entry, KEY_PER_PART), &(Step){&(Step){NULL, rule->key}, "parts"});
        list[i] = (PartRule){string_copy(assembly->arena, plush_data_text(rule, "parts")), place,
                             plush_data_number(rule, "allow_empty") != 0};
        if (!assembly->prepared_only) {
            hasher_add_string(hasher, list[i].pattern);
            HASHER_ADD(hasher, list[i].allow_empty);
        }
        for (size_t j = 0; j < interface->params.count; j++) {
            const PlushParam *param = &interface->params.items[j];
            const PlushData *value = rule_value(interface, rule, param->name);
            if (value && (param->prepared || !assembly->prepared_only)) {
                size_t where = PLUSH_MAX_PARAMS + j;
                PlushData unnamed = *value;
                unnamed.key = NULL;
                HASHER_ADD(hasher, where);
                hasher_add_string(hasher, list[i].pattern);
                hasher_add_data(hasher, &unnamed);
            }
        }
    }
    resolved->rules = list;
    resolved->rule_count = rules->count;
}

// A value that equals its default stays out of the digest, so writing a default down dirties nothing.
static Resolved assemble(const Assembly *assembly)
{
    const Interface *interface = assembly->entry->interface;
    PlushArena *arena = assembly->arena;
    char *params = assembly->detached ? PLUSH_NEW(arena, char, interface->params_size)
                                      : PLUSH_COPY(arena, char, interface->default_params, interface->params_size);
    Hasher hasher;
    hasher_start(&hasher);
    hasher_add_string(&hasher, interface->name);
    if (interface->plugin)
        HASHER_ADD(&hasher, interface->plugin->digest);
    for (size_t i = 0; i < interface->params.count; i++) {
        const PlushParam *param = &interface->params.items[i];
        if ((!assembly->values[i] && !assembly->detached) || (assembly->prepared_only && !param->prepared))
            continue;
        PlushData value = assembly->values[i] ? *assembly->values[i] : interface->defaults[i];
        value.key = NULL;
        const Region *body = param->type == PLUSH_PARAM_BODY ? body_of(assembly->entry, i) : NULL;
        if (body || !data_equal(&value, &interface->defaults[i])) {
            HASHER_ADD(&hasher, i);
            body ? HASHER_ADD(&hasher, body->digest) : hasher_add_data(&hasher, &value);
        }
        if (body)
            *(const PlushBody **)(params + param->offset) = body->body;
        if (assembly->detached)
            value = plush_data_copy(arena, &value);
        encode(arena, param, &value, params);
    }
    Resolved resolved = {(const PlushParams *)params};
    add_rules(assembly, &hasher, &resolved);
    resolved.digest = hasher_digest(&hasher);
    return resolved;
}

static const PlushData *preset_value(const Interface *interface, IndexList presets, size_t param)
{
    for (size_t i = presets.count; param < interface->params.count && i-- > 0;) {
        const PlushData *value =
            plush_data_find(&interface->preset_values[presets.items[i]], interface->params.items[param].name);
        if (value)
            return value;
    }
    return NULL;
}

static void report_missing(Loader *loader, const Entry *entry, const PlushParam *param)
{
    bool is_body = param->type == PLUSH_PARAM_BODY;
    report(loader->messages, entry, tree_key_place(entry->tree), "%s needs %s", entry->interface->name,
           is_body ? "a body: 'nodes' and an 'output'"
                   : plush_format(loader->arena, "the parameter '%s'", param->name));
    if (param->doc)
        report_note(loader->messages, "%s: %s", param->name, param->doc);
}

// Lists what is written or preset, not yet evaluated. Returns how many there are.
static size_t list_settings(Loader *loader, const Entry *entry, Setting *settings)
{
    const Interface *interface = entry->interface;
    IndexList presets = entry_presets(loader, entry, entry_writing(entry, KEY_PRESET));
    const Writing *next = entry->writings;
    size_t count = 0;
    for (size_t i = 0; i < interface->params.count; i++) {
        while (next && next->key < param_key(interface, i))
            next = next->next;
        const Writing *writing = next && next->key == param_key(interface, i) ? next : NULL;
        const PlushData *preset = preset_value(interface, presets, i),
                        *fallback = preset ? preset : &interface->defaults[i];
        if (writing || preset)
            settings[count++] = (Setting){writing, fallback, *fallback, (int)i};
        else if (interface->params.items[i].required)
            report_missing(loader, entry, &interface->params.items[i]);
    }
    const Writing *per_part = entry_writing(entry, KEY_PER_PART);
    if (per_part)
        settings[count++] = (Setting){per_part, NULL, PLUSH_DATA_EMPTY_RECORD, (int)interface->params.count};
    return count;
}

// If it fails, or is not known on the first frame, it keeps its fallback.
static Evaluation settle_setting(Loader *loader, const Entry *entry, Setting *setting)
{
    const PlushParam *type = setting_type(entry->interface, setting->param);
    Evaluation evaluation = evaluation_at_load(loader, entry, type->name, setting->writing);
    PlushData value;
    if (setting->writing && type->type != PLUSH_PARAM_BODY && evaluate(&evaluation, type, setting->fallback, &value))
        setting->value = value;
    setting->varies = evaluation.findings.varies;
    return evaluation;
}

// A variant differs from the graph that it was made from in a few nodes, and takes the values of the rest from it.
static bool reuse_settings(Loader *loader, const Entry *entry, GraphNode *node)
{
    const PlushGraph *first = loader->graph->loaded->first;
    const Region *region = entry->scope->region;
    const GraphNode *old =
        !region->outer && region->nodes.count < first->node_count ? &first->nodes[region->nodes.count] : NULL;
    if (!old || entry->extras || !old->settings->literal || old->settings->entry->tree != entry->tree ||
        old->type != node->type)
        return false;
    Settings settings = {entry, &loader->graph->range, old->settings->items, old->settings->count, true};
    node->settings = PLUSH_COPY(loader->arena, Settings, &settings, 1);
    node->fixed = old->fixed;
    return true;
}

void settings_build(Loader *loader, const Entry *entry, GraphNode *node, PlushDigest *signature)
{
    if (reuse_settings(loader, entry, node)) {
        *signature = node->fixed.digest;
        return;
    }
    Setting listed[PLUSH_MAX_PARAMS + 1];
    size_t count = list_settings(loader, entry, listed);
    Setting *items = PLUSH_COPY(loader->arena, Setting, listed, count);
    bool literal = !entry->extras && !entry_writing(entry, KEY_PRESET);
    Assembly assembly = {loader->arena, entry};
    Hasher varying;
    hasher_start(&varying);
    for (size_t i = 0; i < count; i++) {
        Setting *setting = &items[i];
        Findings findings = settle_setting(loader, entry, setting).findings;
        assembly.values[setting->param] = &setting->value;
        literal &= !findings.substitutes && !findings.varies;
        if (setting->varies) {
            HASHER_ADD(&varying, setting->param);
            HASHER_ADD(&varying, findings.signature);
            node->varies = true;
            node->reads_time |= findings.timed;
        }
    }
    Settings settings = {entry, &loader->graph->range, items, count, literal};
    settings.yields = rules_find_yields(loader, &settings);
    node->settings = PLUSH_COPY(loader->arena, Settings, &settings, 1);
    presets_check(loader, entry);
    overrule(&assembly, &settings);
    node->fixed = assemble(&assembly);
    HASHER_ADD(&varying, node->fixed.digest);
    *signature = node->varies ? hasher_digest(&varying) : node->fixed.digest;
}

const PlushParams *settings_early(Loader *loader, const Entry *entry, Settings *early)
{
    Setting *settings = PLUSH_NEW_RAW(loader->arena, Setting, PLUSH_MAX_PARAMS + 1);
    size_t errors_before = loader->messages->errors, count = list_settings(loader, entry, settings);
    *early = (Settings){entry, .items = settings, .count = count};
    Assembly assembly = {loader->arena, entry};
    bool failed = false;
    for (size_t i = 0; i < count; i++) {
        Evaluation evaluation = settle_setting(loader, entry, &settings[i]);
        failed |= evaluation.failed;
        if (evaluation.findings.early && setting_type(entry->interface, settings[i].param)->type == PLUSH_PARAM_PATH)
            report(loader->messages, entry, settings[i].writing->tree->place,
                   "%s cannot depend on the graph's frames, which come from it", evaluation.name);
        assembly.values[settings[i].param] = &settings[i].value;
    }
    return failed || loader->messages->errors > errors_before ? NULL : assemble(&assembly).params;
}

static bool evaluate_settings(Assembly *assembly, const Settings *settings, Moment moment, Fault *fault)
{
    Map memo = {0};
    for (const Setting *setting = settings->items; setting < settings->items + settings->count; setting++) {
        assembly->values[setting->param] = &setting->value;
        if (!setting->varies)
            continue;
        const PlushParam *type = setting_type(settings->entry->interface, setting->param);
        Evaluation evaluation = {assembly->arena, NULL,       fault,           settings->range, moment, &memo,
                                 settings->entry, type->name, setting->writing};
        PlushData *value = PLUSH_NEW_RAW(assembly->arena, PlushData, 1);
        if (!evaluate(&evaluation, type, setting->fallback, value))
            return false;
        assembly->values[setting->param] = value;
    }
    overrule(assembly, settings);
    return true;
}

bool node_resolve(PlushArena *arena, const GraphNode *node, Moment moment, Resolved *resolved, Fault *fault)
{
    Assembly assembly = {arena, node->settings->entry};
    if (node->varies && !evaluate_settings(&assembly, node->settings, moment, fault))
        return false;
    *resolved = node->varies ? assemble(&assembly) : node->fixed;
    return true;
}

bool node_resolve_part(PlushArena *arena, const GraphNode *node, Moment moment, const bool *matched, bool prepared_only,
                       Resolved *resolved, Fault *fault)
{
    const Interface *interface = node->settings->entry->interface;
    Assembly assembly = {arena, node->settings->entry, .prepared_only = prepared_only, .detached = true};
    if (!evaluate_settings(&assembly, node->settings, moment, fault))
        return false;
    const PlushData *rules = matched ? assembly.values[interface->params.count] : NULL;
    for (size_t i = 0; rules && i < rules->count; i++)
        for (size_t j = 0; matched[i] && j < interface->params.count; j++) {
            const PlushData *value = rule_value(interface, &rules->items[i], interface->params.items[j].name);
            assembly.values[j] = value ? value : assembly.values[j];
        }
    *resolved = assemble(&assembly);
    return true;
}
