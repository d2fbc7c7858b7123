#include "engine/language/evaluate.h"

#include "base/csv.h"
#include "base/digest.h"
#include "base/number.h"

enum { FEW_FIELDS = 16 };

Evaluation evaluation_at_load(Loader *loader, const Entry *about, const char *name, const Writing *writing)
{
    const PlushRange *range = &loader->graph->range;
    return (Evaluation){loader->arena,  loader,       .range = range,    .moment = {range->first},
                        .about = about, .name = name, .writing = writing};
}

void evaluation_fail(Evaluation *evaluation, Place place, const char *format, ...)
{
    Text cause = {evaluation->arena};
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&cause, format, arguments);
    va_end(arguments);
    if (evaluation->loader) {
        report(evaluation->loader->messages, evaluation->about, place, "%s", cause.bytes);
    } else if (!evaluation->failed) {
        plush_error_set(&evaluation->fault->error, "%s", cause.bytes);
        evaluation->fault->place = place;
    }
    evaluation->failed = true;
}

bool evaluation_defers(Evaluation *evaluation)
{
    bool defers = evaluation->loader && evaluation->findings.computed;
    evaluation->findings.unknown |= defers;
    return defers;
}

typedef struct {
    const Tree *tree;
    size_t missing; // Steps that the tree does not have.
} Reach;

static Reach reach(const Tree *tree, const Step *step, size_t skipped)
{
    size_t length = 0;
    for (const Step *at = step; at; at = at->outer)
        length++;
    if (length <= skipped)
        return (Reach){tree};
    Reach outer = reach(tree, step->outer, skipped);
    const Tree *inner = NULL;
    if (!outer.missing && step->key)
        inner = tree_find(outer.tree, step->key);
    else if (!outer.missing && outer.tree->kind == TREE_LIST && step->index < outer.tree->count)
        inner = &outer.tree->items[step->index];
    return inner ? (Reach){inner} : (Reach){outer.tree, outer.missing + 1};
}

static Place trace(const Writing *writing, const Step *step, int *rank)
{
    size_t length = 0, skipped = 0;
    for (const Step *at = step; at; at = at->outer)
        length++;
    for (int hops = 0;; hops++) {
        Reach best = reach(writing->tree, step, skipped);
        const Writing *found = writing;
        for (const Writing *lower = writing->below; lower && best.missing; lower = lower->below) {
            Reach other = reach(lower->tree, step, skipped);
            if (other.missing < best.missing) {
                best = other;
                found = lower;
            }
        }
        *rank = found->rank > *rank ? found->rank : *rank;
        const Scope *scope = found->scope;
        const Param *param = scope && tree_is_text(best.tree) ? sole_reference(scope, best.tree->text) : NULL;
        if (!param || !param->writing || hops == MAX_PARAM_DEPTH)
            return best.tree->place;
        writing = param->writing;
        skipped = length - best.missing;
    }
}

Place writing_place(const Writing *writing, const Step *step) { return trace(writing, step, &(int){0}); }

int writing_rank(const Writing *writing, const Step *step)
{
    int rank = 0;
    trace(writing, step, &rank);
    return rank;
}

// Numbers between commas, semicolons or spaces, in brackets or not: 2,0,0 or (2, 0, 0) or "1,5 0 0".
static bool read_vector(PlushArena *arena, const Tree *tree, PlushData *vector)
{
    static const char *const separators[] = {" ;()[]", " ;()[],"};
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        *vector = PLUSH_DATA_EMPTY_LIST;
        char *rest, *word = strtok_r(string_copy(arena, tree->text), separators[i], &rest);
        for (double number; word; word = strtok_r(NULL, separators[i], &rest)) {
            bool comma = tree->place.source->separator && word[strlen(word) - 1] != ',';
            if (!number_parse(word, &number) && !(comma && number_parse_comma(word, &number)))
                break;
            plush_data_push(arena, vector, PLUSH_DATA_OF_NUMBER(number));
        }
        if (!word && vector->count > 1)
            return true;
    }
    return false;
}

static PlushData read_tree(Evaluation *evaluation, const Tree *tree, const Scope *scope, const PlushParam *type);

static PlushData read_untextual(Evaluation *evaluation, const Tree *tree, const Scope *scope, const PlushParam *type)
{
    size_t width = param_width(type);
    char separator = tree->place.source->separator;
    double number;
    PlushData vector;
    if (width && number_parse(tree->text, &number))
        return PLUSH_DATA_OF_NUMBER(number);
    if (width > 1 && read_vector(evaluation->arena, tree, &vector))
        return vector;
    if (width && separator && csv_number(separator, tree->text, &number))
        return PLUSH_DATA_OF_NUMBER(number);
    if (tree->kind == TREE_LOOSE && string_equal(tree->text, "null"))
        return (PlushData){0};
    const Tree *loosened = width == 1 && *tree->text != '{' ? tree : tree_loosen(evaluation->arena, tree);
    if (loosened != tree) {
        PlushData data = read_tree(evaluation, loosened, scope, type);
        // With no type to go by, commas make a list only of numbers.
        bool typed = type && type->type != PLUSH_PARAM_DATA;
        if (typed || strchr("[{", *tree->text) || (data.count && data.items[0].type == PLUSH_DATA_NUMBER))
            return data;
    }
    return strchr(tree->text, '$') ? substitute(evaluation, tree, scope, type) : tree_data(evaluation->arena, tree);
}

static PlushData read_scalar(Evaluation *evaluation, const Tree *tree, const Scope *scope, const PlushParam *type)
{
    if (!param_is_text(type))
        return read_untextual(evaluation, tree, scope, type);
    bool is_path = type->type == PLUSH_PARAM_PATH || type->type == PLUSH_PARAM_OUT_PATH;
    PlushData data = PLUSH_DATA_OF_TEXT(tree->text);
    if (tree_is_null(tree) && (is_path || !string_equal(tree->text, "null")))
        data.text = "";
    else if (type->type != PLUSH_PARAM_CODE && strchr(tree->text, '$'))
        data = substitute(evaluation, tree, scope, type);
    if (type->type == PLUSH_PARAM_PATH && data.type == PLUSH_DATA_TEXT && *data.text)
        data.text = source_path(evaluation->arena, tree->place.source, data.text);
    return data;
}

static PlushData read_tree(Evaluation *evaluation, const Tree *tree, const Scope *scope, const PlushParam *type)
{
    if (tree_is_text(tree))
        return read_scalar(evaluation, tree, scope, type);
    PlushData *items = PLUSH_NEW_RAW(evaluation->arena, PlushData, tree->count);
    for (size_t i = 0; i < tree->count; i++) {
        const Tree *item = &tree->items[i];
        bool appends = item->key && tree->count == 1 && string_equal(item->key, "append");
        items[i] = read_tree(evaluation, item, scope, appends ? type : param_inside(type, item->key));
        items[i].key = item->key;
    }
    return (PlushData){tree->kind == TREE_MAP ? PLUSH_DATA_RECORD : PLUSH_DATA_LIST, tree->count, .items = items};
}

static PlushData append_items(Evaluation *evaluation, const PlushData *below, const PlushData *more, const Step *step)
{
    PlushData list = PLUSH_DATA_EMPTY_LIST;
    if (below && below->type == PLUSH_DATA_RECORD)
        evaluation_fail(evaluation, writing_place(evaluation->writing, step), "'append' extends a list, and %s is %s",
                        evaluation->name, data_brief(evaluation->arena, below));
    const PlushData *both[] = {below, more};
    for (size_t side = 0; side < COUNT_OF(both); side++) {
        if (!both[side] || both[side]->type == PLUSH_DATA_NONE)
            continue;
        bool is_list = both[side]->type == PLUSH_DATA_LIST;
        for (size_t i = 0; i < (is_list ? both[side]->count : 1); i++)
            plush_data_push(evaluation->arena, &list, is_list ? both[side]->items[i] : *both[side]);
    }
    return list;
}

// {y: 1} over a vector sets one of its numbers.
static bool set_components(PlushArena *arena, const PlushData *below, const PlushData *above, PlushData *vector)
{
    bool spread = below->type == PLUSH_DATA_NUMBER;
    if (!above->count || (!spread && (below->type != PLUSH_DATA_LIST || below->count > 3)))
        return false;
    *vector = PLUSH_DATA_EMPTY_LIST;
    size_t used = 0;
    for (size_t i = 0; i < (spread ? 3 : below->count); i++) {
        const PlushData *component = plush_data_find(above, (const char[]){(char)('x' + i), 0});
        used += component != NULL;
        plush_data_push(arena, vector, component ? *component : spread ? *below : below->items[i]);
    }
    return used == above->count;
}

static PlushData merge_fields(Evaluation *evaluation, const PlushData *below, const PlushData *above, const Step *step)
{
    PlushArena *arena = evaluation->arena;
    size_t kept = below ? below->count : 0, count = kept;
    PlushData *fields = PLUSH_NEW_RAW(arena, PlushData, kept + above->count);
    Map index = {0};
    for (size_t i = 0; i < kept; i++) {
        fields[i] = below->items[i];
        if (kept > FEW_FIELDS)
            *map_slot_name(arena, &index, fields[i].key) = &fields[i];
    }
    for (const PlushData *field = above->items; field < above->items + above->count; field++) {
        PlushData lower = {PLUSH_DATA_RECORD, (uint32_t)kept, .items = fields};
        PlushData *old =
            kept > FEW_FIELDS ? map_get_name(&index, field->key) : (PlushData *)plush_data_find(&lower, field->key);
        bool replaces = string_equal(field->key, "keys");
        PlushData merged = replaces ? *field : data_merge(evaluation, old, field, &(Step){step, field->key});
        merged.key = field->key;
        *(old ? old : &fields[count++]) = merged;
    }
    kept = 0;
    for (size_t i = 0; i < count; i++)
        if (fields[i].type != PLUSH_DATA_NONE)
            fields[kept++] = fields[i];
    return (PlushData){PLUSH_DATA_RECORD, (uint32_t)kept, .items = fields};
}

// Keys and a painted map are records only in spelling: one does not merge into the other.
static bool is_other_form(const PlushData *below, const PlushData *above)
{
    return plush_data_find(below, "keys") ? plush_data_find(above, "attribute") : plush_data_find(above, "keys");
}

PlushData data_merge(Evaluation *evaluation, const PlushData *below, const PlushData *above, const Step *step)
{
    if (above->type != PLUSH_DATA_RECORD)
        return *above;
    if (above->count == 1 && string_equal(above->items[0].key, "append"))
        return append_items(evaluation, below, &above->items[0], step);
    PlushData vector;
    if (below && set_components(evaluation->arena, below, above, &vector))
        return vector;
    bool merges = below && below->type == PLUSH_DATA_RECORD && !is_other_form(below, above);
    return merge_fields(evaluation, merges ? below : NULL, above, step);
}

PlushData gather(Evaluation *evaluation, const Writing *writing, const PlushParam *type, const PlushData *fallback)
{
    LIST(PlushData) records = {0};
    PlushData value = fallback ? *fallback : (PlushData){0};
    for (; writing; writing = writing->below) {
        PlushData data = read_tree(evaluation, writing->tree, writing->scope, type);
        if (data.type != PLUSH_DATA_RECORD) {
            value = data;
            break;
        }
        LIST_PUSH(evaluation->arena, &records, data);
    }
    while (records.count)
        value = data_merge(evaluation, &value, &records.items[--records.count], NULL);
    return value;
}

static void hash_tree(Hasher *hasher, const Tree *tree)
{
    HASHER_ADD(hasher, tree->kind);
    HASHER_ADD(hasher, tree->count);
    if (tree_is_text(tree))
        hasher_add_string(hasher, tree->text);
    EACH_ITEM(item, tree)
    {
        hasher_add_string(hasher, item->key ? item->key : "");
        hash_tree(hasher, item);
    }
}

// So far the signature covers what was read. This adds what was written.
static void sign_writings(Evaluation *evaluation, const PlushParam *type)
{
    Hasher hasher;
    hasher_start(&hasher);
    HASHER_ADD(&hasher, evaluation->findings.signature);
    HASHER_ADD(&hasher, type->type);
    for (const Writing *writing = evaluation->writing; writing; writing = writing->below) {
        const char *folder = writing->tree->place.source->folder;
        hash_tree(&hasher, writing->tree);
        hasher_add_string(&hasher, folder && !param_width(type) ? folder : "");
    }
    evaluation->findings.signature = hasher_digest(&hasher);
}

bool evaluate(Evaluation *evaluation, const PlushParam *type, const PlushData *fallback, PlushData *value)
{
    *value = gather(evaluation, evaluation->writing, type, fallback);
    const Findings *findings = &evaluation->findings;
    if (!evaluation->failed && !findings->unknown && !findings->early)
        *value = conform(evaluation, type, value, NULL);
    if (evaluation->loader && findings->varies)
        sign_writings(evaluation, type);
    return !evaluation->failed && !findings->unknown && !findings->early;
}

bool evaluate_constant(Loader *loader, const Entry *about, const char *name, const Writing *writing,
                       const PlushParam *type, PlushData *value)
{
    Evaluation evaluation = evaluation_at_load(loader, about, name, writing);
    evaluate(&evaluation, type, NULL, value);
    if (evaluation.failed)
        return false;
    if (evaluation.findings.early)
        return report(loader->messages, about, writing->tree->place,
                      "%s cannot depend on the graph's frames or rate, which are settled after it", name);
    return !evaluation.findings.varies ||
           report(loader->messages, about, writing_place(writing, NULL), "%s cannot change from frame to frame%s", name,
                  string_equal(name, "bypass") ? "; a switch node can" : "");
}

const char *evaluate_name(Loader *loader, const Entry *about, const Tree *tree, Scope *scope)
{
    static const PlushParam text = {.type = PLUSH_PARAM_STRING};
    if (tree_is_text(tree) && !strchr(tree->text, '$'))
        return tree->text;
    PlushData value;
    const char *name = tree->key ? tree->key : "a name";
    return evaluate_constant(loader, about, name, &(Writing){tree, scope}, &text, &value) ? value.text : NULL;
}

bool data_equal(const PlushData *a, const PlushData *b)
{
    if (a->type != b->type || a->count != b->count)
        return false;
    if (a->type == PLUSH_DATA_TEXT)
        return string_equal(a->text, b->text);
    if (a->type == PLUSH_DATA_BOOL)
        return a->flag == b->flag;
    if (a->type == PLUSH_DATA_NUMBER)
        return a->number == b->number && signbit(a->number) == signbit(b->number);
    for (size_t i = 0; i < a->count; i++)
        if (!data_equal(&a->items[i], &b->items[i]) ||
            (a->type == PLUSH_DATA_RECORD && !string_equal(a->items[i].key, b->items[i].key)))
            return false;
    return true;
}
