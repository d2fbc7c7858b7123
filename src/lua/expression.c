#include "lua/expression.h"

#include "base/text.h"
#include "lua/convert.h"
#include "lua/library.h"
#include "lua/names.h"

#include <pthread.h>

#define RETURN "return "

static const SandboxLimits LIMITS = {.seconds = 0.5, .bytes = 64 << 20, .advice = "look for a loop that never ends"};

// Names are looked up before Lua starts, since a look-up may evaluate expressions of its own. One that fails is an
// error only if the expression goes on to read it.
typedef struct {
    const char *name;
    bool named, indexed; // `named`: used other than by a call.
    PlushData value;
    const char *failure;
} Name;

typedef struct {
    PlushArena *arena, *scratch;
    const char *source;
    LIST(Name) names;
    PlushData *result;
    int line; // Of a failure.
} Expression;

// Each thread keeps a sandbox for as long as nothing fails in it.

static _Thread_local Sandbox *kept;
static pthread_key_t kept_arena;

static void release_arena(void *arena) { plush_arena_destroy(arena); }
static void create_key(void) { pthread_key_create(&kept_arena, release_arena); }

static int open_library(lua_State *lua)
{
    library_open(lua);
    return 0;
}

static bool run(lua_CFunction work, Expression *expression, PlushError *error)
{
    CodeFault fault;
    Sandbox *sandbox = kept;
    kept = NULL;
    bool ready = sandbox;
    if (!ready) {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, create_key);
        PlushArena *arena = plush_arena_create(NULL);
        plush_arena_destroy(pthread_getspecific(kept_arena));
        pthread_setspecific(kept_arena, arena);
        sandbox = sandbox_create(arena, LIMITS);
        ready = sandbox_run(sandbox, open_library, NULL, &fault);
    }
    if (ready && sandbox_run(sandbox, work, expression, &fault))
        kept = sandbox;
    plush_arena_destroy(expression->scratch);
    if (!kept) {
        expression->line = fault.line;
        *error = fault.error;
        library_explain(error);
    }
    return kept;
}

static Name *find_name(const Expression *expression, const char *name)
{
    for (size_t i = 0; i < expression->names.count; i++)
        if (string_equal(expression->names.items[i].name, name))
            return &expression->names.items[i];
    return NULL;
}

static Expression expression_begin(PlushArena *arena, const char *source, PlushData *result)
{
    Expression expression = {arena, plush_arena_create(arena), .result = result};
    const char *statement = plush_format(expression.scratch, RETURN "%s", source);
    NameUses uses = free_names_find(expression.scratch, statement);
    for (size_t i = 0; i < uses.count; i++) {
        if (!find_name(&expression, uses.items[i].name))
            LIST_PUSH(expression.scratch, &expression.names, (Name){uses.items[i].name});
        Name *name = find_name(&expression, uses.items[i].name);
        name->named |= !uses.items[i].called;
        name->indexed |= uses.items[i].indexed;
    }
    // A parameter may share its name with a function: a call means the function.
    for (size_t i = 0; i < uses.count; i++)
        if (uses.items[i].called && find_name(&expression, uses.items[i].name)->named)
            uses.items[i].key = plush_format(expression.scratch, "%s()", uses.items[i].name);
    expression.source = free_names_respell(expression.scratch, statement, uses) + strlen(RETURN);
    return expression;
}

static int read_name(lua_State *lua)
{
    const Expression *expression = sandbox_of(lua)->context;
    const char *text = luaL_checkstring(lua, 2);
    const Name *name = find_name(expression, text);
    if (!name)
        text = lua_pushlstring(lua, text, strcspn(text, "("));
    if (name && name->failure)
        sandbox_fail(lua, "%s", name->failure);
    if (name && name->value.type != PLUSH_DATA_NONE)
        convert_push(lua, &name->value, CONVERT_VECTORS);
    else if (lua_getglobal(lua, text) == LUA_TNIL && !library_withholds(text))
        sandbox_fail(lua, "unknown name '%s'", text);
    return 1;
}

static int refuse_assignment(lua_State *lua)
{
    sandbox_fail(lua, "an expression cannot set '%s': declare it with `local`", luaL_checkstring(lua, 2));
}

// Pushes the expression as a function.
static void compile(lua_State *lua, const Expression *expression)
{
    static const luaL_Reg access[] = {{"__index", read_name}, {"__newindex", refuse_assignment}, {NULL, NULL}};
    if (find_name(expression, "_ENV"))
        sandbox_fail(lua, "'_ENV' is not available");
    lua_newtable(lua);
    luaL_newlib(lua, access);
    lua_setmetatable(lua, -2);
    int names = lua_gettop(lua);
    if (sandbox_compile(lua, plush_format(expression->scratch, RETURN "(%s\n)", expression->source), names))
        return;
    // Without the brackets, Lua's message speaks only of what the user wrote.
    if (sandbox_compile(lua, plush_format(expression->scratch, RETURN "%s", expression->source), names))
        sandbox_fail(lua, "expected one value: a list or a vector is written {1, 2, 3}");
    lua_error(lua);
}

static int evaluate(lua_State *lua)
{
    Expression *expression = sandbox_of(lua)->context;
    compile(lua, expression);
    lua_call(lua, 0, 1);
    if (lua_isnil(lua, -1))
        sandbox_fail(lua, "the expression gives nil");
    *expression->result = convert_read(lua, -1, expression->arena, CONVERT_VECTORS);
    return 0;
}

bool expression_evaluate(PlushArena *arena, const char *source, ExpressionLookup lookup, void *context,
                         PlushData *result, PlushError *error)
{
    Expression expression = expression_begin(arena, source, result);
    for (size_t i = 0; i < expression.names.count; i++) {
        Name *name = &expression.names.items[i];
        if (name->named && !lookup(context, name->name, &name->value, error))
            name->failure = string_copy(expression.scratch, error->message);
    }
    return run(evaluate, &expression, error);
}

static int list_names(lua_State *lua)
{
    Expression *expression = sandbox_of(lua)->context;
    compile(lua, expression);
    for (size_t i = 0; i < expression->names.count; i++) {
        // A function's name that is not called, such as `length`, can only mean a parameter.
        const Name *name = &expression->names.items[i];
        int type = lua_getglobal(lua, name->name);
        lua_pop(lua, 1);
        if (type == LUA_TNIL || (type == LUA_TFUNCTION && name->named) || (type == LUA_TTABLE && !name->indexed))
            plush_data_push(expression->arena, expression->result,
                            PLUSH_DATA_OF_TEXT(string_copy(expression->arena, name->name)));
    }
    return 0;
}

bool expression_names(PlushArena *arena, const char *source, PlushData *names, PlushError *error)
{
    *names = PLUSH_DATA_EMPTY_LIST;
    Expression expression = expression_begin(arena, source, names);
    return run(list_names, &expression, error);
}

static int compile_block(lua_State *lua)
{
    const Expression *block = sandbox_of(lua)->context;
    lua_newtable(lua);
    return sandbox_compile(lua, block->source, -1) ? 0 : lua_error(lua);
}

bool code_check(const char *source, int *line, PlushError *error)
{
    Expression block = {.source = source};
    bool sound = run(compile_block, &block, error);
    *line = block.line;
    return sound;
}
