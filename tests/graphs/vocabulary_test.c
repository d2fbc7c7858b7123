// One name for one thing, across every node and template. docs/vocabulary.md states the rules.
#include "tests/support/support.h"

#include <jansson.h>
#include <string.h>

static const char *const UNITS[] = {"",       "%",      "1/s",    "Hz",      "N",         "N m",    "N/m",   "Pa",
                                    "m",      "m^2",    "m/s",    "m/s^2",   "kg/m^2",    "kg/m^3", "s",     "frames",
                                    "cycles", "pixels", "points", "degrees", "degrees/s", "poses",  "stops", NULL};

// These take the unit of what the node works on, which is time in one node and length or pixels in another.
static const char *const ANY_UNIT[] = {"density", "every", "from", "height", "offset", "radius", "to", "width", NULL};

static const struct {
    const char *word, *instead;
} SYNONYMS[] = {
    {"passes", "iterations"},
    {"rounds", "iterations"},
    {"steps", "substeps"},
    {"amount", "amplitude"},
    {"mix", "weight"},
    {"mask", "group"},
    {"where", "group"},
    {"colliders", "collider"},
    {"obstacle", "collider"},
    {"collide", "self_contact"},
    {"self_collide", "self_contact"},
    {"life", "lifetime"},
    {"caps", "cap"},
    {"cusp", "crease"},
    {"current", "wind"},
    {"path", "file"},
    {"filename", "file"},
    {"random_seed", "seed"},
    {"restitution", "bounce"},
    {"colour", "color"},
    {"centre", "center"},
    {"at_least", "min_NAME"},
    {"at_most", "max_NAME"},
};

static bool listed(const char *const *names, const char *name)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static const char *text_of(const json_t *record, const char *key)
{
    const char *text = json_string_value(json_object_get(record, key));
    return text ? text : "";
}

// Every entry of one list, such as "params", of every type. Each gets its type's name as `owner`.
static json_t *gather(const char *list)
{
    json_t *types = json_loads(test_plush("nodes", "--json").output, 0, NULL), *all = json_array();
    for (size_t t = 0; t < json_array_size(types); t++) {
        json_t *type = json_array_get(types, t), *entries = json_object_get(type, list);
        for (size_t e = 0; e < json_array_size(entries); e++) {
            json_object_set(json_array_get(entries, e), "owner", json_object_get(type, "name"));
            json_array_append(all, json_array_get(entries, e));
        }
    }
    json_decref(types);
    assert_true(json_array_size(all) > 100);
    return all;
}

// A switch, a whole number and an amount are different things. A ramp or a vector is an amount in another shape.
static bool differ(const json_t *a, const json_t *b)
{
    const char *name = text_of(a, "name"), *type_a = text_of(a, "type"), *type_b = text_of(b, "type");
    if ((strcmp(type_a, "bool") == 0) != (strcmp(type_b, "bool") == 0))
        return true;
    if (listed(ANY_UNIT, name))
        return false;
    if (strcmp(name, "count") != 0 && (strcmp(type_a, "int") == 0) != (strcmp(type_b, "int") == 0))
        return true;
    return strcmp(text_of(a, "unit"), text_of(b, "unit")) != 0;
}

static void a_shared_parameter_name_has_one_unit(void **state)
{
    (void)state;
    json_t *params = gather("params");
    for (size_t i = 0; i < json_array_size(params); i++) {
        const json_t *a = json_array_get(params, i);
        if (!listed(UNITS, text_of(a, "unit")))
            fail_msg("%s.%s has the unknown unit '%s'", text_of(a, "owner"), text_of(a, "name"), text_of(a, "unit"));
        for (size_t j = 0; j < i; j++) {
            const json_t *b = json_array_get(params, j);
            if (strcmp(text_of(a, "name"), text_of(b, "name")) == 0 && differ(a, b))
                fail_msg("`%s` is one thing in %s and another in %s", text_of(a, "name"), text_of(a, "owner"),
                         text_of(b, "owner"));
        }
    }
    json_decref(params);
}

static void check_name(const char *owner, const char *name, bool is_port)
{
    if (name[strspn(name, "abcdefghijklmnopqrstuvwxyz_")] != '\0')
        fail_msg("%s.%s is not in lower case with underscores", owner, name);
    if (is_port && strncmp(name, "rest_", strlen("rest_")) == 0)
        fail_msg("%s.%s: the rest pose of PORT is PORT_rest", owner, name);
    for (size_t s = 0; s < sizeof SYNONYMS / sizeof *SYNONYMS; s++)
        if (strcmp(name, SYNONYMS[s].word) == 0)
            fail_msg("%s.%s: other nodes call that `%s`", owner, name, SYNONYMS[s].instead);
}

static void no_name_is_a_synonym_of_another(void **state)
{
    (void)state;
    for (const char *const *list = PLUSH_NAMES("params", "inputs", "outputs"); *list; list++) {
        json_t *entries = gather(*list);
        for (size_t i = 0; i < json_array_size(entries); i++) {
            const json_t *entry = json_array_get(entries, i);
            check_name(text_of(entry, "owner"), text_of(entry, "name"), strcmp(*list, "params") != 0);
        }
        json_decref(entries);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_shared_parameter_name_has_one_unit),
        TEST(no_name_is_a_synonym_of_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
