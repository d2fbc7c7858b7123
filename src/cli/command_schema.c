// plush schema: a JSON Schema (draft 7) for graph files, which gives editors completion and help on hover.
#include "cli/cli.h"

#include <stdio.h>
#include <string.h>

// The parts that no node declares, with ' for ".
static const char file_schema[] =
    "'$schema': 'http://json-schema.org/draft-07/schema#', 'title': 'A plush graph', 'type': 'object',\n"
    "'required': ['plush'], 'additionalProperties': false, 'patternProperties': {'^x-': {}},\n"
    "'properties': {\n"
    "  'plush': {'const': 1, 'description': 'The version of the language.'},\n"
    "  'doc': {'type': 'string'},\n"
    "  'extends': {'$ref': '#/definitions/names', 'description': 'The files under this one, weakest first.'},\n"
    "  'frames': {'type': ['string', 'integer', 'array', 'object'], 'description': '1-100, [1, 100] or {of: NODE}.'},\n"
    "  'preroll': {'type': ['integer', 'string', 'object'], 'description': 'Frames that solvers cook before the "
    "first.'},\n"
    "  'fps': {'type': ['number', 'string']},\n"
    "  'template': {'type': 'object', 'additionalProperties': false,\n"
    "    'properties': {'name': {}, 'version': {}, 'doc': {'type': 'string'}, 'renamed': {'type': 'object'}}},\n"
    "  'inputs': {'type': 'object'}, 'outputs': {'type': 'object'}, 'params': {'type': 'object'},\n"
    "  'presets': {'type': 'object', 'additionalProperties': {'type': 'object'}},\n"
    "  'nodes': {'$ref': '#/definitions/nodes'},\n"
    "  'overrides': {'type': 'object', 'additionalProperties': {'$ref': '#/definitions/override'}}},\n"
    "'definitions': {\n"
    "  'names': {'type': ['string', 'array'], 'items': {'type': 'string'}},\n"
    "  'substituted': {'type': 'string', 'pattern': '[$]'},\n"
    "  'keys': {'type': 'object', 'required': ['keys'], 'additionalProperties': false, 'properties': {\n"
    "    'keys': {'type': 'object'}, 'interp': {'enum': ['step', 'linear', 'smooth']}, 'cycle': {'type': "
    "'boolean'}}},\n"
    "  'painted': {'type': 'object', 'required': ['attribute'], 'additionalProperties': false,\n"
    "    'properties': {'attribute': {'type': 'string'}, 'scale': {}}},\n"
    "  'farm': {'type': ['object', 'string'], 'additionalProperties': false,\n"
    "    'description': 'What its jobs ask of the farm.', 'properties': {\n"
    "    'partition': {'type': ['string', 'number']}, 'cores': {'type': ['integer', 'string']},\n"
    "    'memory': {'type': 'string', 'description': 'Such as 512M or 8G.'},\n"
    "    'time': {'type': ['integer', 'string'], 'description': 'Such as 30m, 2h or 1:30:00.'},\n"
    "    'chunk': {'type': ['integer', 'string'], 'description': 'Frames in each task of an array.'}}},\n"
    "  'nodes': {'type': 'object', 'additionalProperties': {'$ref': '#/definitions/node'}},\n"
    "  'body': {'type': 'object', 'required': ['output'],\n"
    "    'properties': {'nodes': {'$ref': '#/definitions/nodes'}, 'output': {'type': 'string'}}},\n"
    "  'override': {'type': 'object', 'additionalProperties': false, 'properties': {\n"
    "    'set': {'type': 'object', 'description': 'Parameters and inputs.'},\n"
    "    'bypass': {'type': ['boolean', 'string']},\n"
    "    'reset': {'type': ['boolean', 'string', 'array'], 'description': 'Drops what lower layers did to the "
    "node.'},\n"
    "    'nodes': {'$ref': '#/definitions/nodes'},\n"
    "    'output': {'type': ['string', 'object'], 'description': 'The node that replaces it.'},\n"
    "    'force': {'type': 'string', 'description': 'Why a lock has to be broken.'},\n"
    "    'doc': {'type': 'string'}}},\n";

static void print_json(const char *text)
{
    for (; *text; text++)
        putchar(*text == '\'' ? '"' : *text);
}

static void print_field(PlushArena *arena, const PlushData *item, const char *key, const char *as)
{
    if (plush_data_find(item, key))
        printf(", \"%s\": %s", as, plush_data_json(arena, plush_data_find(item, key)));
}

static void print_name(PlushArena *arena, const PlushData *item)
{
    printf("%s", plush_data_json(arena, plush_data_find(item, "name")));
}

static void print_param(PlushArena *arena, const PlushData *param, bool in_template);

static void print_fields(PlushArena *arena, const PlushData *fields, bool in_template)
{
    for (size_t i = 0; i < fields->count; i++) {
        printf("%s", i ? ", " : "");
        print_name(arena, &fields->items[i]);
        printf(": ");
        print_param(arena, &fields->items[i], in_template);
    }
}

// The ways to write a value of the type, after the first, which is a substitution.
static void print_forms(PlushArena *arena, const PlushData *param, bool in_template)
{
    const char *type = plush_data_text(param, "type");
    const PlushData *fields = plush_data_find(param, "fields"), *of = plush_data_find(param, "of");
    bool is_vector = !strncmp(type, "vec", 3), is_float = !strcmp(type, "float"), is_int = !strcmp(type, "int");
    if (is_vector || is_float || is_int || !strcmp(type, "ramp")) {
        print_json(is_int ? "{'type': 'boolean'}, {'type': 'integer'" : "{'type': 'number'");
        print_field(arena, param, "min", "minimum");
        print_field(arena, param, "max", "maximum");
        print_json("}, {'$ref': '#/definitions/keys'}");
        if (is_vector)
            printf(", {\"type\": \"array\", \"minItems\": %c, \"maxItems\": %c}", type[3], type[3]);
        if (plush_data_find(param, "painted") || (is_float && in_template))
            print_json(", {'$ref': '#/definitions/painted'}");
    } else if (!strcmp(type, "bool")) {
        print_json("{'type': 'boolean'}, {'$ref': '#/definitions/keys'}");
    } else if (!strcmp(type, "enum")) {
        printf("{\"enum\": %s}", plush_data_json(arena, plush_data_find(param, "choices")));
    } else if (!strcmp(type, "body")) {
        print_json("{'$ref': '#/definitions/body'}");
    } else if (fields) {
        print_json("{'type': 'object', 'additionalProperties': false, 'properties': {");
        print_fields(arena, fields, in_template);
        printf("}}");
    } else if (of) {
        print_param(arena, of, in_template);
        print_json(", {'type': 'object', 'required': ['append']}, {'type': 'array', 'items': ");
        print_param(arena, of, in_template);
        printf("}");
    } else {
        printf("{}"); // Text may look like anything.
    }
}

static void print_param(PlushArena *arena, const PlushData *param, bool in_template)
{
    print_json("{'anyOf': [{'$ref': '#/definitions/substituted'}, ");
    print_forms(arena, param, in_template);
    printf("]");
    print_field(arena, param, "doc", "description");
    print_field(arena, param, "default", "default");
    printf("}");
}

static void print_type(PlushArena *arena, const PlushData *type)
{
    const PlushData *inputs = plush_data_find(type, "inputs"), *keys = plush_data_find(type, "keys");
    print_json("    {'if': {'required': ['type'], 'properties': {'type': {'const': ");
    print_name(arena, type);
    print_json("}}}, 'then': {'additionalProperties': false");
    print_field(arena, type, "doc", "description");
    print_json(", 'properties': {");
    for (size_t i = 0; i < keys->count; i++) {
        const char *key = keys->items[i].text;
        bool defined = !strcmp(key, "nodes") || !strcmp(key, "farm");
        printf("%s\"%s\": ", i ? ", " : "", key);
        print_json(defined ? plush_format(arena, "{'$ref': '#/definitions/%s'}", key) : "{}");
    }
    for (size_t i = 0; i < inputs->count; i++) {
        printf(", ");
        print_name(arena, &inputs->items[i]);
        print_json(plush_data_find(&inputs->items[i], "many") ? ": {'type': ['string', 'array', 'object', 'null']"
                                                              : ": {'type': ['string', 'null']");
        print_field(arena, &inputs->items[i], "doc", "description");
        printf("}");
    }
    printf("%s", plush_data_find(type, "params")->count ? ", " : "");
    print_fields(arena, plush_data_find(type, "params"), plush_data_find(type, "file"));
    printf("}}}");
}

PlushStatus command_schema(const Call *call)
{
    if (call->argument_count)
        return cli_fail(PLUSH_WRONG, "schema takes no arguments");
    fputs(plush_plugins_check(call->arena, NULL), stderr);
    PlushData types = plush_node_types_describe(call->arena, NULL);
    printf("{");
    print_json(file_schema);
    // Any name is allowed, since a template may lie beside the file.
    print_json("  'node': {'type': 'object', 'required': ['type'], 'properties': {\n"
               "    'type': {'anyOf': [{'type': 'string'}, {'enum': ['slot', 'graph'");
    for (size_t i = 0; i < types.count; i++) {
        printf(", ");
        print_name(call->arena, &types.items[i]);
    }
    print_json("]}]}}, 'allOf': [\n");
    for (size_t i = 0; i < types.count; i++) {
        print_type(call->arena, &types.items[i]);
        puts(i + 1 < types.count ? "," : "]}}}");
    }
    return PLUSH_OK;
}
