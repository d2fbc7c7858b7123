// Fitting plain data to a parameter's declared type.
#include "engine/language/evaluate.h"

#include "base/number.h"
#include "base/pattern.h"

#include <float.h>
#include <limits.h>

enum { LONGEST_BRIEF = 60 };

// How far from whole an int may be: 0.07 * 1000 is not quite 70.
static const double WHOLE_TOLERANCE = 1e-9;

bool param_is_text(const PlushParam *type)
{
    return type && type->type >= PLUSH_PARAM_STRING && type->type <= PLUSH_PARAM_CODE;
}

size_t param_width(const PlushParam *type)
{
    switch (type ? type->type : PLUSH_PARAM_DATA) {
    case PLUSH_PARAM_INT:
    case PLUSH_PARAM_FLOAT:
    case PLUSH_PARAM_DOUBLE:
    case PLUSH_PARAM_PAINTED:
        return 1;
    case PLUSH_PARAM_VEC2:
        return 2;
    case PLUSH_PARAM_VEC3:
    case PLUSH_PARAM_VEC3D:
        return 3;
    default:
        return 0;
    }
}

const PlushParam *param_inside(const PlushParam *type, const char *key)
{
    static const PlushParam number = {.type = PLUSH_PARAM_DOUBLE}, text = {.type = PLUSH_PARAM_STRING};
    if (param_width(type))
        return !key ? &number : string_equal(key, "attribute") ? &text : NULL;
    if (!type || !type->of)
        return NULL;
    if (type->type == PLUSH_PARAM_LIST)
        return key ? NULL : type->of;
    for (const PlushParam *field = type->of; key && field->name; field++)
        if (string_equal(field->name, key) || string_equal(field->name, ANY_FIELD))
            return field;
    return NULL;
}

const char *data_brief(PlushArena *arena, const PlushData *data)
{
    if (data->type == PLUSH_DATA_NONE)
        return "nothing";
    const char *whole =
        data->type == PLUSH_DATA_TEXT ? plush_format(arena, "'%s'", data->text) : plush_data_json(arena, data);
    int length = (int)strnlen(whole, LONGEST_BRIEF);
    while ((whole[length] & 0xc0) == 0x80)
        length++;
    return plush_format(arena, "%.*s%s", length, whole, whole[length] ? "..." : "");
}

const char *step_name(const Evaluation *evaluation, const Step *step)
{
    if (!step)
        return evaluation->name;
    const char *outer = step_name(evaluation, step->outer);
    return step->key ? plush_format(evaluation->arena, "%s.%s", outer, step->key)
                     : plush_format(evaluation->arena, "%s[%zu]", outer, step->index + 1);
}

static PlushData refuse(Evaluation *evaluation, const Step *step, const char *cause)
{
    evaluation_fail(evaluation, writing_place(evaluation->writing, step), "%s %s", step_name(evaluation, step), cause);
    const Tree *tree = evaluation->writing->tree;
    if (evaluation->loader && tree_is_text(tree) && sole_reference(evaluation->writing->scope, tree->text))
        report_note(evaluation->loader->messages, "it reaches %s through %s, at %s", evaluation->name, tree->text,
                    place_brief(evaluation->arena, tree->place));
    return (PlushData){0};
}

static PlushData expected(Evaluation *evaluation, const Step *step, const char *what, const PlushData *data)
{
    PlushArena *arena = evaluation->arena;
    return refuse(evaluation, step, plush_format(arena, "must be %s, not %s", what, data_brief(arena, data)));
}

static void check_fields(Evaluation *evaluation, const PlushData *record, NameList known, const Step *step)
{
    for (size_t i = 0; i < record->count; i++) {
        const char *key = record->items[i].key;
        if (name_index(known, key) < 0)
            evaluation_fail(evaluation, writing_place(evaluation->writing, &(Step){step, key}),
                            "%s has no field '%s'%s", step_name(evaluation, step), key,
                            suggest(evaluation->arena, key, known, "its fields are"));
    }
}

static const char *limits_text(PlushArena *arena, const PlushParam *type, double number)
{
    const double *range = type->range;
    const char *unit = type->unit && *type->unit ? plush_format(arena, " %s", type->unit) : "";
    if (number < range[0] && range[1] >= INT_MAX)
        return plush_format(arena, "at least %.10g%s", range[0], unit);
    if (number > range[1] && range[0] <= INT_MIN)
        return plush_format(arena, "at most %.10g%s", range[1], unit);
    return plush_format(arena, "between %.10g and %.10g%s", range[0], range[1], unit);
}

static PlushData conform_number(Evaluation *evaluation, const PlushParam *type, const PlushData *data, const Step *step)
{
    bool whole = type->type == PLUSH_PARAM_INT, flag;
    double number = data->number;
    if (whole && data->type == PLUSH_DATA_BOOL)
        number = data->flag;
    else if (whole && data->type == PLUSH_DATA_TEXT && text_to_bool(data->text, &flag))
        number = flag;
    else if (data->type != PLUSH_DATA_NUMBER && !(data->type == PLUSH_DATA_TEXT && number_parse(data->text, &number)))
        return expected(evaluation, step, whole ? "a whole number" : "a number", data);

    bool wide = type->type == PLUSH_PARAM_DOUBLE || type->type == PLUSH_PARAM_VEC3D;
    const char *wanted = NULL;
    if (whole && fabs(number - round(number)) > WHOLE_TOLERANCE * fmax(1, fabs(number)))
        wanted = "a whole number";
    number = (whole ? round(number) : number) + 0.0;
    // A limit that was declared as a float must admit the same digits written in a graph.
    bool outside = (number < type->range[0] && (float)number != (float)type->range[0]) ||
                   (number > type->range[1] && (float)number != (float)type->range[1]);
    if (type->range[0] != type->range[1] && (whole ? number < type->range[0] || number > type->range[1] : outside))
        wanted = limits_text(evaluation->arena, type, number);
    else if (!wide && fabs(number) > (whole ? (double)INT_MAX : (double)FLT_MAX))
        wanted = whole ? "within 2147483647 of zero" : "within 3.4e38 of zero";
    if (wanted && !evaluation_defers(evaluation))
        return expected(evaluation, step, wanted, data);
    return PLUSH_DATA_OF_NUMBER(number);
}

// One number suits a size or a scale. As a wind or as gravity it is a diagonal, and not the speed that was meant.
static void check_spread(const Evaluation *evaluation, const PlushParam *type, double number, const Step *step)
{
    if (evaluation->loader && number != 0 && param_width(type) == 3 && type->unit && strstr(type->unit, "/s"))
        report_warning(evaluation->loader->messages, evaluation->about, writing_place(evaluation->writing, step),
                       "%s has a direction, and one number stands for [%g, %g, %g]: give all three, as [x, y, z]",
                       step_name(evaluation, step), number, number, number);
}

static PlushData conform_vector(Evaluation *evaluation, const PlushParam *type, const PlushData *data, const Step *step)
{
    size_t width = param_width(type);
    double number;
    bool spread =
        data->type == PLUSH_DATA_NUMBER || (data->type == PLUSH_DATA_TEXT && number_parse(data->text, &number));
    if (!spread && (data->type != PLUSH_DATA_LIST || data->count != width))
        return expected(evaluation, step, width == 2 ? "two numbers, [x, y]" : "three numbers, [x, y, z]", data);
    PlushData *items = PLUSH_NEW_RAW(evaluation->arena, PlushData, width);
    for (size_t i = 0; i < width; i++)
        items[i] = spread ? conform_number(evaluation, type, data, step)
                          : conform_number(evaluation, type, &data->items[i], &(Step){step, NULL, i});
    if (spread)
        check_spread(evaluation, type, items[0].number, step);
    return (PlushData){PLUSH_DATA_LIST, (uint32_t)width, .items = items};
}

static PlushData conform_bool(Evaluation *evaluation, const PlushData *data, const Step *step)
{
    bool flag = data->type == PLUSH_DATA_NUMBER && data->number == 1;
    if (data->type == PLUSH_DATA_BOOL)
        return PLUSH_DATA_OF_BOOL(data->flag);
    if (data->type == PLUSH_DATA_NUMBER ? flag || data->number == 0
                                        : data->type == PLUSH_DATA_TEXT && text_to_bool(data->text, &flag))
        return PLUSH_DATA_OF_BOOL(flag);
    return expected(evaluation, step, "true or false", data);
}

static bool read_ramp(Evaluation *evaluation, const PlushData *data, const Step *step, PlushRamp *ramp)
{
    PlushError error;
    if (data->type == PLUSH_DATA_RECORD)
        check_fields(evaluation, data, names_of(PLUSH_NAMES("keys", "interp", "cycle")), step);
    const PlushData *cycle = plush_data_find(data, "cycle"), *interp = plush_data_find(data, "interp");
    if (interp && interp->type != PLUSH_DATA_TEXT)
        expected(evaluation, &(Step){step, "interp"}, "step, linear or smooth", interp);
    if (cycle && cycle->type != PLUSH_DATA_BOOL)
        expected(evaluation, &(Step){step, "cycle"}, "true or false", cycle);
    if (!plush_ramp_read(evaluation->arena, data, ramp, &error))
        evaluation_fail(evaluation, writing_place(evaluation->writing, step), "%s: %s", step_name(evaluation, step),
                        error.message);
    return !evaluation->failed;
}

static PlushData conform_plain(Evaluation *evaluation, const PlushParam *type, const PlushData *data, const Step *step)
{
    if (type->type == PLUSH_PARAM_BOOL)
        return conform_bool(evaluation, data, step);
    return param_width(type) > 1 ? conform_vector(evaluation, type, data, step)
                                 : conform_number(evaluation, type, data, step);
}

// As when keys that count from 1 are pasted into a shot that begins at 1001.
static void check_keys_reach(const Evaluation *evaluation, const PlushRamp *ramp, const Step *step)
{
    const Entry *about = evaluation->about;
    const PlushRange *range = evaluation->range;
    bool overrides = evaluation->writing->patch || (about && about->scope->stage);
    if (!evaluation->loader || !evaluation->loader->knows_frames || !overrides || ramp->cycle || ramp->count < 2)
        return;
    double end = ramp->at[ramp->count - 1];
    if (end < range->first - range->preroll)
        report_warning(evaluation->loader->messages, about, writing_place(evaluation->writing, step),
                       "the keys of %s end at frame %.10g, before the frames %.10g-%.10g, so it never changes",
                       step_name(evaluation, step), end, range->first, range->last);
}

static PlushData conform_keys(Evaluation *evaluation, const PlushParam *type, const PlushData *data, const Step *step)
{
    PlushRamp ramp;
    if (!read_ramp(evaluation, data, step, &ramp))
        return (PlushData){0};
    const PlushData *keys = plush_data_find(data, "keys");
    if (!keys->count)
        return refuse(evaluation, step, "has no keys");
    for (size_t i = 0; evaluation->loader && i < keys->count; i++)
        conform_plain(evaluation, type, &keys->items[i], &(Step){&(Step){step, "keys"}, keys->items[i].key});
    if (evaluation->failed)
        return (PlushData){0};
    check_keys_reach(evaluation, &ramp, step);
    evaluation->findings.varies = evaluation->findings.timed = true;
    if (type->type == PLUSH_PARAM_BOOL)
        ramp.interp = PLUSH_STEP;
    PlushData now = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; i < ramp.width; i++) {
        double number = plush_ramp_at(&ramp, evaluation->moment.frame, i);
        plush_data_push(evaluation->arena, &now,
                        PLUSH_DATA_OF_NUMBER(type->type == PLUSH_PARAM_INT ? round(number) : number));
    }
    return conform_plain(evaluation, type, ramp.width == 1 ? &now.items[0] : &now, step);
}

static PlushData conform_animated(Evaluation *evaluation, const PlushParam *type, const PlushData *data,
                                  const Step *step)
{
    if (plush_data_find(data, "keys"))
        return conform_keys(evaluation, type, data, step);
    if (plush_data_find(data, "attribute"))
        return refuse(evaluation, step, "cannot be painted: it takes one value for all points");
    return conform_plain(evaluation, type, data, step);
}

static PlushData conform_text(Evaluation *evaluation, const PlushParam *type, const PlushData *data, const Step *step)
{
    PlushArena *arena = evaluation->arena;
    const char *text = data->text;
    if (data->type == PLUSH_DATA_LIST && type->type == PLUSH_PARAM_PATTERN) {
        Text globs = {arena};
        for (size_t i = 0; i < data->count; i++) {
            PlushData glob = conform_text(evaluation, type, &data->items[i], &(Step){step, NULL, i});
            text_print(&globs, "%s%s", i ? " " : "", glob.type == PLUSH_DATA_TEXT ? glob.text : "");
        }
        text = text_string(&globs);
    } else if (data->type == PLUSH_DATA_NUMBER || data->type == PLUSH_DATA_BOOL) {
        text = plush_data_json(arena, data);
    } else if (data->type != PLUSH_DATA_TEXT) {
        return expected(evaluation, step, "text", data);
    }
    PlushError error;
    if (type->type == PLUSH_PARAM_PATH && *text && *text != '/')
        text = source_path(arena, writing_place(evaluation->writing, step).source, text);
    else if (type->type == PLUSH_PARAM_PATTERN && *text && !pattern_check(arena, text, &error))
        return refuse(evaluation, step, plush_format(arena, "is not a pattern: %s", error.message));
    else if (type->type == PLUSH_PARAM_ENUM && name_index(names_of(type->choices), text) < 0 &&
             !evaluation_defers(evaluation))
        return refuse(evaluation, step,
                      plush_format(arena, "must be one of %s, not '%s'%s", names_join(arena, names_of(type->choices)),
                                   text, suggest(arena, text, names_of(type->choices), NULL)));
    else if (type->required && !*text && (type->type == PLUSH_PARAM_PATH || type->type == PLUSH_PARAM_OUT_PATH))
        return refuse(evaluation, step, "is empty: it must name a file");
    return PLUSH_DATA_OF_TEXT(text);
}

static PlushData conform_painted(Evaluation *evaluation, const PlushParam *type, const PlushData *data,
                                 const Step *step)
{
    static const PlushParam name = {.type = PLUSH_PARAM_STRING};
    const PlushData *attribute = plush_data_find(data, "attribute"), *scale = plush_data_find(data, "scale");
    bool is_word = data->type == PLUSH_DATA_TEXT && !number_parse(data->text, &(double){0});
    if (!attribute && (is_word || (data->type == PLUSH_DATA_RECORD && !plush_data_find(data, "keys"))))
        return refuse(evaluation, step,
                      plush_format(evaluation->arena,
                                   "must be a number, not %s; a painted map is written {attribute: NAME}",
                                   data_brief(evaluation->arena, data)));
    if (!attribute)
        return conform_animated(evaluation, type, data, step);
    check_fields(evaluation, data, names_of(PLUSH_NAMES("attribute", "scale")), step);
    // The limits are on the product, which only the cook can see.
    PlushParam factor = {.type = PLUSH_PARAM_FLOAT,
                         .range = {type->range[0] < 0 || type->range[0] == type->range[1] ? -INFINITY : 0, INFINITY}};
    PlushData painted = PLUSH_DATA_EMPTY_RECORD;
    plush_data_put(evaluation->arena, &painted, "attribute",
                   conform_text(evaluation, &name, attribute, &(Step){step, "attribute"}));
    plush_data_put(evaluation->arena, &painted, "scale",
                   scale ? conform_animated(evaluation, &factor, scale, &(Step){step, "scale"})
                         : PLUSH_DATA_OF_NUMBER(1));
    return painted;
}

static PlushData conform_ramp(Evaluation *evaluation, const PlushData *data, const Step *step)
{
    PlushData ramp = *data, keys = PLUSH_DATA_EMPTY_RECORD;
    if (data->type == PLUSH_DATA_NUMBER || data->type == PLUSH_DATA_LIST) {
        ramp = PLUSH_DATA_EMPTY_RECORD;
        plush_data_put(evaluation->arena, &keys, "0", *data);
        plush_data_put(evaluation->arena, &ramp, "keys", keys);
    }
    return read_ramp(evaluation, &ramp, step, &(PlushRamp){0}) ? ramp : (PlushData){0};
}

static PlushData conform_list(Evaluation *evaluation, const PlushParam *type, const PlushData *data, const Step *step)
{
    // One item needs no brackets, even if it is a vector.
    bool bare_vector = param_width(type->of) > 1 && data->count && data->items[0].type == PLUSH_DATA_NUMBER;
    bool empty = data->type == PLUSH_DATA_NONE || (data->type == PLUSH_DATA_RECORD && !data->count) ||
                 (data->type == PLUSH_DATA_TEXT && !*data->text);
    bool bare = data->type != PLUSH_DATA_LIST || bare_vector;
    PlushData list = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; !empty && i < (bare ? 1 : data->count); i++)
        plush_data_push(evaluation->arena, &list,
                        bare ? conform(evaluation, type->of, data, step)
                             : conform(evaluation, type->of, &data->items[i], &(Step){step, NULL, i}));
    return list;
}

static PlushData conform_record(Evaluation *evaluation, const PlushParam *type, const PlushData *data, const Step *step)
{
    static const PlushData empty = {PLUSH_DATA_RECORD};
    PlushArena *arena = evaluation->arena;
    PlushData record = PLUSH_DATA_EMPTY_RECORD;
    if (data->type == PLUSH_DATA_NONE || (data->type == PLUSH_DATA_LIST && !data->count))
        data = &empty;
    if (data->type != PLUSH_DATA_RECORD)
        return expected(evaluation, step, "a mapping", data);
    if (!type->of || (type->of->name && string_equal(type->of->name, ANY_FIELD))) {
        for (const PlushData *field = data->items; data->count && field < data->items + data->count; field++)
            plush_data_put(arena, &record, field->key, conform(evaluation, type->of, field, &(Step){step, field->key}));
        return record;
    }
    NameList known = {0};
    for (const PlushParam *field = type->of; field->name; field++) {
        const PlushData *given = plush_data_find(data, field->name);
        LIST_PUSH(arena, &known, field->name);
        if (given)
            plush_data_put(arena, &record, field->name, conform(evaluation, field, given, &(Step){step, field->name}));
        else if (field->required)
            refuse(evaluation, step, plush_format(arena, "needs the field '%s'", field->name));
        else if (!type->name || !string_equal(type->name, ANY_FIELD))
            plush_data_put(arena, &record, field->name, param_default(arena, field));
    }
    check_fields(evaluation, data, known, step);
    return record;
}

PlushData conform(Evaluation *evaluation, const PlushParam *type, const PlushData *data, const Step *step)
{
    if (param_is_text(type))
        return conform_text(evaluation, type, data, step);
    switch (type ? type->type : PLUSH_PARAM_DATA) {
    case PLUSH_PARAM_PAINTED:
        return conform_painted(evaluation, type, data, step);
    case PLUSH_PARAM_RAMP:
        return conform_ramp(evaluation, data, step);
    case PLUSH_PARAM_LIST:
        return conform_list(evaluation, type, data, step);
    case PLUSH_PARAM_RECORD:
        return conform_record(evaluation, type, data, step);
    case PLUSH_PARAM_DATA:
    case PLUSH_PARAM_BODY:
        return *data;
    default:
        return conform_animated(evaluation, type, data, step);
    }
}

// Defaults that are written as YAML come from a declaration, so a fault in one is a fault in the program.
static PlushData written_default(PlushArena *arena, const PlushParam *type)
{
    const char *none = type->type == PLUSH_PARAM_RAMP ? "{keys: {}}" : "";
    Source source = {"a default", .text = type->text ? type->text : none};
    Writing writing = {yaml_parse(arena, &source, &(Messages){arena})};
    Fault fault;
    Evaluation evaluation = {arena, .fault = &fault, .range = &(PlushRange){1, 1, 1}, .name = type->name,
                             .writing = &writing};
    PlushData value = {0};
    if (writing.tree && evaluate(&evaluation, type, NULL, &value))
        return value;
    return type->type == PLUSH_PARAM_RECORD ? PLUSH_DATA_EMPTY_RECORD : (PlushData){0};
}

PlushData param_default(PlushArena *arena, const PlushParam *type)
{
    size_t width = param_width(type);
    if (type->type == PLUSH_PARAM_BOOL)
        return PLUSH_DATA_OF_BOOL(type->value != 0);
    if (type->type == PLUSH_PARAM_ENUM)
        return PLUSH_DATA_OF_TEXT(type->text ? type->text : type->choices[(size_t)type->value]);
    if (param_is_text(type))
        return PLUSH_DATA_OF_TEXT(type->text ? type->text : "");
    if (type->text || !width)
        return written_default(arena, type);
    PlushData vector = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; width > 1 && i < width; i++)
        plush_data_push(arena, &vector, PLUSH_DATA_OF_NUMBER(type->vector[i]));
    return width > 1 ? vector : PLUSH_DATA_OF_NUMBER(type->value);
}
