// $name, ${name}, $(expression), $F4 and $$.
#include "engine/language/evaluate.h"

#include "base/digest.h"
#include "lua/expression.h"

#include <ctype.h>
#include <stdlib.h>

enum { MAX_PADDING = 16 };

typedef enum { PIECE_TEXT, PIECE_NAME, PIECE_EXPRESSION, PIECE_UNCLOSED } PieceKind;

typedef struct {
    PieceKind kind;
    const char *text; // With no dollar sign or brackets.
    size_t length;
    const char *next;
} Piece;

typedef struct {
    Evaluation *evaluation;
    const Scope *scope;
    Place place;
} Reader;

typedef enum { CLOCK_FRAME, CLOCK_TIME, CLOCK_ITERATION, CLOCK_DT, CLOCK_FPS, CLOCK_FIRST, CLOCK_LAST } Clock;

static const char *const clock_names[] = {"frame", "time", "iteration", "dt", "fps", "first", "last", NULL};

static size_t name_length(const char *text)
{
    size_t length = 0;
    if (isalpha((unsigned char)*text) || *text == '_')
        while (isalnum((unsigned char)text[length]) || text[length] == '_')
            length++;
    return length;
}

// The bracket that closes the one at `at`, passing over Lua's strings; NULL if there is none.
static const char *closing_bracket(const char *at)
{
    char quote = 0;
    for (int depth = 0; *at; at++) {
        if (quote && *at == '\\' && at[1])
            at++;
        else if (quote)
            quote = *at == quote ? 0 : quote;
        else if (*at == '"' || *at == '\'')
            quote = *at;
        else if (!(depth += (*at == '(') - (*at == ')')))
            return at;
    }
    return NULL;
}

static Piece next_piece(const char *at)
{
    if (*at != '$') {
        size_t length = strcspn(at, "$");
        return (Piece){PIECE_TEXT, at, length, at + length};
    }
    if (at[1] == '(' || at[1] == '{') {
        const char *end = at[1] == '(' ? closing_bracket(at + 1) : strchr(at, '}');
        if (!end)
            return (Piece){PIECE_UNCLOSED, at, 2, at + strlen(at)};
        return (Piece){at[1] == '(' ? PIECE_EXPRESSION : PIECE_NAME, at + 2, (size_t)(end - at) - 2, end + 1};
    }
    size_t length = name_length(at + 1);
    if (length)
        return (Piece){PIECE_NAME, at + 1, length, at + 1 + length};
    return (Piece){PIECE_TEXT, at, 1, at + 1 + (at[1] == '$')};
}

static Param *find_param(const Scope *scope, const char *name, size_t length)
{
    if (!scope || !scope->home->params)
        return NULL;
    const Interface *interface = scope->home->interface;
    int key = (int)(uintptr_t)map_get(&interface->keys, name, length) - 1;
    return key_is_param(interface, key) ? &scope->home->params[key - param_key(interface, 0)] : NULL;
}

bool text_has_cut_expression(const char *text)
{
    for (Piece piece = {.next = strchrnul(text, '$')}; *piece.next;)
        if ((piece = next_piece(piece.next)).kind == PIECE_UNCLOSED)
            return piece.text[1] == '(';
    return false;
}

bool is_sole_substitution(const char *text)
{
    Piece piece = next_piece(text);
    return piece.kind != PIECE_TEXT && !*piece.next;
}

Param *sole_reference(const Scope *scope, const char *text)
{
    Piece piece = next_piece(text);
    return is_sole_substitution(text) ? find_param(scope, piece.text, piece.length) : NULL;
}

static void sign(Findings *findings, const void *bytes, size_t size)
{
    Hasher hasher;
    hasher_start(&hasher);
    HASHER_ADD(&hasher, findings->signature);
    hasher_add(&hasher, bytes, size);
    findings->signature = hasher_digest(&hasher);
}

// Counts down, and stops early: shared items can stand for more than could ever be counted.
static bool fits(const PlushData *data, size_t *room, int depth)
{
    size_t size = 1 + (data->type == PLUSH_DATA_TEXT ? strlen(data->text) / sizeof *data : 0);
    if (*room < size || depth > MAX_TREE_DEPTH)
        return false;
    *room -= size;
    for (size_t i = 0; i < data->count; i++)
        if (!fits(&data->items[i], room, depth + 1))
            return false;
    return true;
}

static void report_unset(Loader *loader, const Param *param)
{
    const Scope *scope = param->scope;
    const char *name = param->declared->name, *doc = param->declared->doc;
    const Tree *declaration = scope->interface->declarations.items[param - scope->params];
    if (scope->owner)
        report(loader->messages, scope->owner, tree_key_place(scope->owner->tree), "%s needs the parameter '%s'",
               interface_title(loader->arena, scope->interface), name);
    else
        report(loader->messages, NULL, tree_key_place(declaration),
               "the parameter '%s' has no default: give it a value, as in --set %s=VALUE", name, name);
    if (scope->owner && doc && *doc)
        report_note(loader->messages, "%s: %s", name, doc);
}

// [1, 2, 3] in short form is a vector, until someone appends to it.
static const PlushParam *param_type(PlushArena *arena, const Param *param)
{
    static const PlushParam list = {.type = PLUSH_PARAM_LIST};
    const Scope *scope = param->scope;
    if (param_width(param->declared) > 1 &&
        !declaration_is_long(scope->interface->declarations.items[param - scope->params]))
        for (const Writing *writing = param->writing; writing; writing = writing->below)
            if (tree_find(tree_loosen(arena, writing->tree), "append"))
                return &list;
    return param->declared;
}

void param_settle(Loader *loader, Param *param, int depth)
{
    if (param->state != PARAM_UNSEEN)
        return;
    param->state = PARAM_FAILED;
    if (!param->writing) {
        report_unset(loader, param);
        return;
    }
    param->state = PARAM_BUSY;
    Evaluation evaluation = evaluation_at_load(loader, param->scope->owner, param->declared->name, param->writing);
    evaluation.depth = depth;
    size_t room = MAX_DATA_ITEMS;
    bool known = evaluate(&evaluation, param_type(loader->arena, param), NULL, &param->value);
    if (known && !fits(&param->value, &room, 0))
        evaluation_fail(&evaluation, param->writing->tree->place, "%s holds more than %d values, or nests over %d deep",
                        evaluation.name, MAX_DATA_ITEMS, MAX_TREE_DEPTH);
    param->findings = evaluation.findings;
    param->state = evaluation.failed ? PARAM_FAILED : evaluation.findings.early ? PARAM_UNSEEN : PARAM_KNOWN;
    if (param->state == PARAM_KNOWN && !param->findings.varies) {
        Hasher hasher;
        hasher_start(&hasher);
        hasher_add_data(&hasher, &param->value);
        param->findings.signature = hasher_digest(&hasher);
    }
}

// At load: settles a parameter that the text names, whether or not this frame reads it.
static bool mention_param(const Reader *reader, Param *param)
{
    Evaluation *evaluation = reader->evaluation;
    Findings *findings = &evaluation->findings;
    const char *name = param->declared->name;
    if (param->state == PARAM_BUSY) {
        evaluation_fail(evaluation, reader->place, "the parameter '%s' depends on itself%s%s: a cycle", name,
                        name == evaluation->name ? "" : ", through ", name == evaluation->name ? "" : evaluation->name);
        return false;
    }
    if (evaluation->depth < MAX_PARAM_DEPTH)
        param_settle(evaluation->loader, param, evaluation->depth + 1);
    if ((evaluation->depth >= MAX_PARAM_DEPTH && param->state == PARAM_UNSEEN) ||
        param->findings.depth >= MAX_PARAM_DEPTH) {
        evaluation_fail(evaluation, reader->place, "parameters refer to one another more than %d deep",
                        MAX_PARAM_DEPTH);
        return false;
    }
    evaluation->failed |= param->state == PARAM_FAILED;
    findings->early |= param->state == PARAM_UNSEEN;
    findings->depth = param->findings.depth >= findings->depth ? param->findings.depth + 1 : findings->depth;
    sign(findings, &param->findings.signature, sizeof param->findings.signature);
    if (param->findings.iterates && evaluation->about && evaluation->about->scope->region != param->scope->region)
        evaluation_fail(evaluation, reader->place,
                        "'%s' varies with the iteration of an outer loop, which an inner "
                        "loop cannot see; carry it in an attribute",
                        name);
    findings->iterates |= param->findings.iterates;
    findings->timed |= param->findings.timed;
    return param->state == PARAM_KNOWN && !evaluation->failed;
}

static bool read_param_at_cook(Evaluation *evaluation, const Param *param, PlushData *value)
{
    const PlushData *known = map_get(evaluation->memo, param, offsetof(Param, writing));
    if (!known) {
        Evaluation inner = *evaluation;
        inner.name = param->declared->name;
        inner.writing = param->writing;
        evaluation->failed |= !evaluate(&inner, param_type(inner.arena, param), NULL, value);
        if (evaluation->failed)
            return false;
        known = PLUSH_COPY(evaluation->arena, PlushData, value, 1);
        *map_slot(evaluation->arena, evaluation->memo, param, offsetof(Param, writing)) = (void *)known;
    }
    *value = *known;
    return true;
}

static bool read_param(Evaluation *evaluation, const Param *param, PlushData *value)
{
    if (!evaluation->loader && (param->findings.varies || param->state != PARAM_KNOWN))
        return read_param_at_cook(evaluation, param, value);
    evaluation->findings.varies |= param->findings.varies;
    evaluation->findings.computed |= param->findings.varies;
    evaluation->findings.unknown |= param->findings.unknown;
    *value = param->value;
    return !param->findings.unknown;
}

static double read_clock(Evaluation *evaluation, Clock clock)
{
    const PlushRange *range = evaluation->range;
    double frame = evaluation->moment.frame;
    double values[] = {frame,
                       (frame - 1) / range->fps,
                       (double)evaluation->moment.iteration,
                       1 / range->fps,
                       range->fps,
                       range->first,
                       range->last};
    evaluation->findings.varies |= clock <= CLOCK_ITERATION;
    evaluation->findings.computed |= clock <= CLOCK_ITERATION;
    return values[clock];
}

static bool mention_clock(const Reader *reader, Clock clock)
{
    Evaluation *evaluation = reader->evaluation;
    const Loader *loader = evaluation->loader;
    if (clock == CLOCK_ITERATION) {
        evaluation->findings.iterates = evaluation->about && evaluation->about->scope->region->outer;
        if (!evaluation->findings.iterates)
            evaluation_fail(evaluation, reader->place, "'iteration' exists only in the body of a loop");
        return evaluation->findings.iterates;
    }
    evaluation->findings.timed |= clock <= CLOCK_TIME;
    if (clock == CLOCK_FRAME)
        return true;
    evaluation->findings.early |= clock >= CLOCK_FIRST ? !loader->knows_frames : !loader->knows_fps;
    double value = clock >= CLOCK_FIRST ? read_clock(evaluation, clock) : evaluation->range->fps;
    sign(&evaluation->findings, &value, sizeof value);
    return !evaluation->findings.early;
}

static bool mention(const Reader *reader, const char *name)
{
    Param *param = find_param(reader->scope, name, strlen(name));
    int clock = name_index(names_of(clock_names), name);
    if (param || clock >= 0)
        return param ? mention_param(reader, param) : mention_clock(reader, (Clock)clock);
    Evaluation *evaluation = reader->evaluation;
    NameList names = {0};
    for (size_t i = 0; reader->scope && i < reader->scope->home->interface->params.count; i++)
        LIST_PUSH(evaluation->arena, &names, reader->scope->home->interface->params.items[i].name);
    for (size_t i = 0; clock_names[i]; i++)
        LIST_PUSH(evaluation->arena, &names, clock_names[i]);
    evaluation_fail(
        evaluation, reader->place, "there is no parameter '%s'%s", name,
        messages_suggest(evaluation->loader->messages, name, names, "$$ is a dollar sign, and the names here are"));
    return false;
}

static bool look_up(void *context, const char *name, PlushData *value, PlushError *error)
{
    const Reader *reader = context;
    const Param *param = find_param(reader->scope, name, strlen(name));
    // A parameter may share a name with part of Lua's library, which expression_names leaves out.
    if (param && reader->evaluation->loader && !mention_param(reader, (Param *)param))
        return plush_error_set(error, "'%s' has no value", name);
    if (param)
        return read_param(reader->evaluation, param, value) || plush_error_set(error, "'%s' has no value", name);
    int clock = name_index(names_of(clock_names), name);
    *value = clock < 0 ? (PlushData){0} : PLUSH_DATA_OF_NUMBER(read_clock(reader->evaluation, (Clock)clock));
    return true;
}

static bool read_name(Reader *reader, const char *name, PlushData *value)
{
    PlushError ignored;
    return (!reader->evaluation->loader || mention(reader, name)) && look_up(reader, name, value, &ignored);
}

static bool mention_all(const Reader *reader, const char *source)
{
    Evaluation *evaluation = reader->evaluation;
    PlushData names;
    PlushError error;
    if (!expression_names(evaluation->arena, source, &names, &error)) {
        evaluation_fail(evaluation, reader->place, "%s: %s%s", evaluation->name, error.message,
                        strchr(source, '$') ? "; inside $(...), names take no dollar sign" : "");
        return false;
    }
    bool known = true;
    for (size_t i = 0; i < names.count; i++)
        known &= mention(reader, names.items[i].text);
    return known;
}

static bool read_expression(Reader *reader, const char *source, PlushData *value)
{
    Evaluation *evaluation = reader->evaluation;
    PlushError error;
    if (evaluation->loader && !mention_all(reader, source))
        return false;
    Loader *loader = evaluation->loader;
    if (loader && map_get(&loader->failed_expressions, &reader->place, sizeof reader->place)) {
        evaluation->failed = true;
        return false;
    }
    if (expression_evaluate(evaluation->arena, source, look_up, reader, value, &error))
        return true;
    if (evaluation->failed || evaluation->findings.early || evaluation_defers(evaluation))
        return false;
    evaluation_fail(evaluation, reader->place, "%s: %s", evaluation->name, error.message);
    if (loader)
        *map_slot(loader->arena, &loader->failed_expressions, PLUSH_COPY(loader->arena, Place, &reader->place, 1),
                  sizeof(Place)) = loader;
    return false;
}

// $F and $F4. The name runs on in "$F4_left", which is the frame and then "_left" unless it is a parameter.
static bool read_frame(const Reader *reader, Piece *piece, PlushData *value)
{
    size_t length = 1 + strspn(piece->text + 1, "0123456789");
    if (*piece->text != 'F' || (length < piece->length && piece->text[length] != '_') ||
        find_param(reader->scope, piece->text, piece->length))
        return false;
    long padding = length > 1 ? strtol(piece->text + 1, NULL, 10) : 0;
    double frame = round(read_clock(reader->evaluation, CLOCK_FRAME)) + 0.0;
    reader->evaluation->findings.timed = true;
    if (length < piece->length)
        piece->next = piece->text + length;
    *value = length == 1 ? PLUSH_DATA_OF_NUMBER(frame)
                         : PLUSH_DATA_OF_TEXT(plush_format(reader->evaluation->arena, "%0*.0f",
                                                           padding < MAX_PADDING ? (int)padding : MAX_PADDING, frame));
    return true;
}

static bool read_piece(Reader *reader, Piece *piece, PlushData *value)
{
    Evaluation *evaluation = reader->evaluation;
    const char *text = string_copy_n(evaluation->arena, piece->text, piece->length);
    *value = PLUSH_DATA_OF_TEXT(text);
    if (piece->kind == PIECE_UNCLOSED)
        evaluation_fail(evaluation, reader->place,
                        "unbalanced '%s': close it and quote the whole value, or write $$ "
                        "for a dollar sign",
                        text);
    if (piece->kind == PIECE_NAME)
        return read_frame(reader, piece, value) || read_name(reader, text, value);
    return piece->kind == PIECE_EXPRESSION ? read_expression(reader, text, value) : piece->kind == PIECE_TEXT;
}

static void splice(Text *text, const PlushData *value)
{
    if (value->type == PLUSH_DATA_TEXT) {
        text_add(text, value->text, strlen(value->text));
    } else if (value->type != PLUSH_DATA_LIST) {
        text_print(text, "%s", plush_data_json(text->arena, value));
    } else {
        for (size_t i = 0; i < value->count; i++) {
            text_add(text, " ", i > 0);
            splice(text, &value->items[i]);
        }
    }
}

// Some values mean something else by where they go. Text that becomes a path is relative to whoever wrote the text,
// a path that is written to is relative to --out, and keys that become a ramp are not animation.
static bool depends_on_use(const Param *param, const PlushParam *type)
{
    bool path = type && (type->type == PLUSH_PARAM_PATH || type->type == PLUSH_PARAM_OUT_PATH);
    bool structured = type && (type->type == PLUSH_PARAM_RAMP || type->of) && !param->declared->of;
    return (path || structured) && type != param->declared &&
           (type->type != param->declared->type || type->type == PLUSH_PARAM_RECORD);
}

PlushData substitute(Evaluation *evaluation, const Tree *tree, const Scope *scope, const PlushParam *type)
{
    Reader reader = {evaluation, scope, tree->place};
    Param *param = sole_reference(scope, tree->text);
    PlushData value = {0};
    evaluation->findings.substitutes = true;
    if (param && evaluation->loader && !mention_param(&reader, param))
        return value;
    if (param && depends_on_use(param, type))
        return gather(evaluation, param->writing, type, NULL);
    if (param)
        return read_param(evaluation, param, &value) ? value : (PlushData){0};

    Text text = {evaluation->arena};
    bool known = true;
    for (const char *at = tree->text; *at && text.size <= MAX_TEXT_BYTES;) {
        Piece piece = next_piece(at);
        known &= read_piece(&reader, &piece, &value);
        if (at == tree->text && !*piece.next)
            return known ? value : (PlushData){0};
        if (known)
            splice(&text, &value);
        at = piece.next;
    }
    if (text.size > MAX_TEXT_BYTES)
        evaluation_fail(evaluation, tree->place, "%s grows to more than %d bytes", evaluation->name, MAX_TEXT_BYTES);
    return known ? PLUSH_DATA_OF_TEXT(text_string(&text)) : (PlushData){0};
}
