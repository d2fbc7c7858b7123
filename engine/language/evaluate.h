// From what is written to typed values: substitute each layer's tree, merge the layers, then conform to the type.
#pragma once

#include "engine/language/model.h"

// A field's name or, if that is NULL, an item's index.
typedef struct Step {
    const struct Step *outer;
    const char *key;
    size_t index;
} Step;

// The evaluation of one parameter. At load it has a loader, reports every fault and gathers findings. At cook it has
// a `fault` instead, and changes nothing in the graph.
typedef struct {
    PlushArena *arena;
    Loader *loader;
    Fault *fault;
    const PlushRange *range;
    Moment moment;
    Map *memo; // At cook: the parameters that vary, once known.
    const Entry *about;
    const char *name;
    const Writing *writing;
    int depth; // Of the parameters being evaluated around this one.
    Findings findings;
    bool failed;
} Evaluation;

enum { MAX_PARAM_DEPTH = 64, MAX_TEXT_BYTES = 1 << 20, MAX_DATA_ITEMS = 1000000 };

// In a record's `of`, the field that stands for every key. Its own fields get no defaults.
#define ANY_FIELD "*"

// evaluate.c

Evaluation evaluation_at_load(Loader *loader, const Entry *about, const char *name, const Writing *writing);
// The value of the writing and those below it, over `fallback`, which may be NULL. False if it failed or is unknown.
bool evaluate(Evaluation *evaluation, const PlushParam *type, const PlushData *fallback, PlushData *value);
// For what shapes the graph, and so cannot vary in time. Reports any failure.
bool evaluate_constant(Loader *loader, const Entry *about, const char *name, const Writing *writing,
                       const PlushParam *type, PlushData *value);
// A scalar's text, substituted. NULL, having reported why, on failure.
const char *evaluate_name(Loader *loader, const Entry *about, const Tree *tree, Scope *scope);
// The layers merged, and not yet conformed.
PlushData gather(Evaluation *evaluation, const Writing *writing, const PlushParam *type, const PlushData *fallback);
PlushData data_merge(Evaluation *evaluation, const PlushData *below, const PlushData *above, const Step *step);
bool data_equal(const PlushData *a, const PlushData *b);
// A fault on any frame.
void evaluation_fail(Evaluation *evaluation, Place place, const char *format, ...) PLUSH_PRINTF(3, 4);
// Whether a fault that other frames may not share should be left for the cook to find. If so, the value is unknown.
bool evaluation_defers(Evaluation *evaluation);
// Where a part of a value was written, looking through `$name` to whoever set that.
Place writing_place(const Writing *writing, const Step *step);
// The strongest layer on the way there.
int writing_rank(const Writing *writing, const Step *step);

// substitute.c

// A scalar that holds a dollar sign.
PlushData substitute(Evaluation *evaluation, const Tree *tree, const Scope *scope, const PlushParam *type);
// The parameter that the text consists of, as $name, ${name} or $(name); NULL if it is anything else.
Param *sole_reference(const Scope *scope, const char *text);
// Whether the text is one reference or one expression, and nothing more.
bool is_sole_substitution(const char *text);
// Evaluates it at load, once.
void param_settle(Loader *loader, Param *param, int depth);

// conform.c

// Checks a value, and gives it the one form that its type has: keys become the number at this frame, an enum its
// name, a vector a list, and a record has its defaults.
PlushData conform(Evaluation *evaluation, const PlushParam *type, const PlushData *data, const Step *step);
// The declared default, conformed.
PlushData param_default(PlushArena *arena, const PlushParam *type);
// The type of an item or, with a key, of a field. NULL means anything.
const PlushParam *param_inside(const PlushParam *type, const char *key);
bool param_is_text(const PlushParam *type);
// 1 for a number, 2 or 3 for a vector, 0 for anything else.
size_t param_width(const PlushParam *type);
// As in per_part.jacket.layer or points[2].
const char *step_name(const Evaluation *evaluation, const Step *step);
// Short enough for a message.
const char *data_brief(PlushArena *arena, const PlushData *data);
