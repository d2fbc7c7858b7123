#include "lua/wrangle/worker.h"

#include "base/guard.h"
#include "base/text.h"
#include "lua/convert.h"
#include "lua/library.h"
#include "lua/maths.h"
#include "lua/wrangle/query.h"
#include "value/part.h"

// Every thread has a state, but only one runs `once`.
enum { ELEMENT_BYTES = 128 << 20, ONCE_BYTES = 512 << 20 };

struct Worker {
    Job *job;
    PlushArena *lua_arena;
    Sandbox *sandbox;
    int code; // In the registry.
    Editor editor;
    size_t end;
    Spot spot;
    uint64_t serial;   // Of the element or block that is running.
    uint64_t *written; // For each column, the serial that last assigned to it.
    double flags[BLOCK_LANES];
};

// Attributes.

void job_open_column(Job *job, Column *column, PlushType type)
{
    for (size_t i = 0; i < job->parts->part_count; i++) {
        Strip *strip = &column->strips[i];
        if (job->runs[i])
            *strip = strip_create(job->arena, &job->parts->parts[i], column->name, job->program.domain, type,
                                  strip->items ? strip : NULL);
    }
    column->type = (int)type;
}

typedef struct {
    Job *job;
    Column *column;
    PlushType type;
} Opening;

static bool open_column(void *context, PlushError *error)
{
    (void)error;
    const Opening *opening = context;
    job_open_column(opening->job, opening->column, opening->type);
    return true;
}

// Threads race to be first, so a new attribute takes values of just one type: otherwise the result would vary.
static void settle_type(lua_State *lua, Job *job, const Binding *binding, PlushType type)
{
    Column *column = binding->column;
    if (column->type == TYPE_UNKNOWN) {
        PlushError error;
        pthread_mutex_lock(&job->lock);
        bool open = column->type != TYPE_UNKNOWN || plush_guard(open_column, &(Opening){job, column, type}, &error);
        pthread_mutex_unlock(&job->lock);
        if (!open)
            guard_raise("%s", error.message);
    }
    PlushType other = (PlushType)column->type;
    if (type != other)
        sandbox_fail(lua, "the new attribute '%s' is given both %s and %s values: name its type in `types`",
                     column->name, plush_type_name(type < other ? type : other),
                     plush_type_name(type < other ? other : type));
}

static const Binding *find_binding(lua_State *lua)
{
    lua_pushvalue(lua, 2);
    lua_rawget(lua, lua_upvalueindex(1));
    return lua_touserdata(lua, -1);
}

static int read_column(lua_State *lua, const Worker *worker, const Binding *binding)
{
    const Column *column = binding->column;
    if (!column->settled && worker->written[column->number] != worker->serial) {
        if (!column->first_line || binding->component >= 0)
            program_refuse_name(lua, worker->editor.arena, &worker->job->program, column->name);
        return 0;
    }
    strip_push(lua, &column->strips[worker->spot.part], binding->component, worker->spot.index, worker->editor.lanes,
               worker->editor.arrays);
    if (column->frozen)
        library_freeze(lua);
    return 1;
}

static int read_name(lua_State *lua)
{
    const Worker *worker = sandbox_of(lua)->context;
    const Binding *binding = find_binding(lua);
    const Editor *editor = &worker->editor;
    if (!binding)
        return 0;
    if (binding->kind == BINDING_COLUMN)
        return read_column(lua, worker, binding);
    if (binding->kind == BINDING_PART) {
        lua_pushstring(lua, worker->job->parts->parts[worker->spot.part].name);
    } else if (editor->lanes == 1) {
        lua_pushinteger(lua, (lua_Integer)editor->element);
    } else {
        double *indices = vector_push(lua, 1, editor->lanes)->values;
        for (size_t lane = 0; lane < editor->lanes; lane++)
            indices[lane] = (double)(editor->element + lane);
    }
    return 1;
}

static int write_name(lua_State *lua)
{
    Worker *worker = sandbox_of(lua)->context;
    const Binding *binding = find_binding(lua);
    if (!binding || binding->kind != BINDING_COLUMN || !binding->column->first_line)
        sandbox_fail(lua, "'%s' cannot be assigned", lua_tostring(lua, 2));
    Column *column = binding->column;
    Given given;
    given_read(lua, 3, column->name, &given);
    if (!column->settled && binding->component < 0)
        settle_type(lua, worker->job, binding, given.type);
    else if (!column->settled && worker->written[column->number] != worker->serial)
        sandbox_fail(lua, "'%s' is new: give it a whole vector first, or name its type in `types`", column->name);
    worker->written[column->number] = worker->serial;
    PlushError error;
    if (!strip_write(worker->editor.arena, &column->strips[worker->spot.part], binding->component, worker->spot.index,
                     worker->editor.lanes, worker->editor.flags, &given, &error))
        sandbox_fail(lua, "%s", error.message);
    return 0;
}

// Starting.

static void push_inputs(lua_State *lua, const Program *program)
{
    lua_newtable(lua);
    for (size_t i = 0; i < program->wrangle->input_count; i++) {
        query_push(lua, program->inputs[i], program->wrangle->arrays);
        if (program->wrangle->inputs[i].label) {
            lua_pushvalue(lua, -1);
            lua_setfield(lua, -3, program->wrangle->inputs[i].label);
        }
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    library_freeze(lua);
}

static void push_binding(lua_State *lua, const Program *program, const Binding *binding)
{
    if (binding->kind == BINDING_LIBRARY)
        lua_getglobal(lua, binding->name);
    else if (binding->kind == BINDING_DATA)
        convert_push(lua, &binding->data, CONVERT_FROZEN);
    else if (binding->kind == BINDING_RAMP)
        maths_push_ramp(lua, binding->ramp);
    else if (binding->kind == BINDING_SUBJECT)
        query_push(lua, binding->subject, program->wrangle->arrays);
    else if (binding->kind == BINDING_INPUTS)
        push_inputs(lua, program);
    else
        lua_pushlightuserdata(lua, (void *)binding);
}

static int start(lua_State *lua)
{
    enum { NAMES = 1, ACCESS, VARYING };
    Worker *worker = sandbox_of(lua)->context;
    Program *program = &worker->job->program;
    library_open(lua);
    edits_open(lua, &worker->editor);
    if (!program->code)
        program_bind(lua, worker->job->arena, program);

    for (int i = NAMES; i <= VARYING; i++)
        lua_newtable(lua);
    for (size_t i = 0; i < program->bindings.count; i++) {
        const Binding *binding = &program->bindings.items[i];
        push_binding(lua, program, binding);
        lua_setfield(lua, binding->kind >= BINDING_COLUMN ? VARYING : NAMES, binding->key);
    }
    luaL_setfuncs(lua, (const luaL_Reg[]){{"__index", read_name}, {"__newindex", write_name}, {NULL, NULL}}, 1);
    lua_setmetatable(lua, NAMES);
    if (!sandbox_compile(lua, program->code, NAMES))
        lua_error(lua);
    worker->code = luaL_ref(lua, LUA_REGISTRYINDEX);
    return 0;
}

Worker *worker_create(Job *job, CodeFault *fault)
{
    const Program *program = &job->program;
    PlushArena *arena = plush_arena_create(job->arena); // Its own, so that threads do not wait for each other.
    Worker *worker = PLUSH_NEW(arena, Worker, 1);
    worker->job = job;
    worker->lua_arena = plush_arena_create(arena);
    worker->editor = (Editor){arena, program->in, .domain = program->domain, .arrays = program->wrangle->arrays};
    SandboxLimits limits = {program->wrangle->seconds, program->domain == PLUSH_ON_PART ? ONCE_BYTES : ELEMENT_BYTES,
                            "look for a loop that never ends, or raise `time_limit`"};
    worker->sandbox = sandbox_create(worker->lua_arena, limits);
    if (!sandbox_run(worker->sandbox, start, worker, fault))
        return NULL;
    worker->written = PLUSH_NEW(arena, uint64_t, program->columns.count);
    return worker;
}

// Running.

static bool any_in_group(Worker *worker)
{
    const Strip *group = worker->job->group;
    if (!group)
        return true;
    worker->editor.flags = worker->flags;
    strip_read(&group[worker->spot.part], 0, worker->spot.index, worker->editor.lanes, worker->flags);
    for (size_t lane = 0; lane < worker->editor.lanes; lane++)
        if (worker->flags[lane] != 0)
            return true;
    return false;
}

static int run_elements(lua_State *lua)
{
    Sandbox *sandbox = sandbox_of(lua);
    Worker *worker = sandbox->context;
    const Job *job = worker->job;
    Editor *editor = &worker->editor;
    const size_t *starts = job->elements->starts[editor->domain];
    worker->spot = subject_locate(job->elements, editor->domain, editor->element);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, worker->code);
    for (; editor->element < worker->end; editor->element += editor->lanes) {
        while (editor->element == starts[worker->spot.part + 1])
            worker->spot.part++;
        size_t part = worker->spot.part, left = min_size(worker->end, starts[part + 1]) - editor->element;
        worker->spot.index = editor->element - starts[part];
        editor->lanes = !job->runs[part] ? left : editor->arrays ? min_size(left, BLOCK_LANES) : 1;
        if (!job->runs[part] || !any_in_group(worker))
            continue;
        editor->target = job->parts->parts[part].name;
        worker->serial++;
        sandbox->ticks = 0;
        sandbox->dice = (Dice){(uint64_t)job->program.wrangle->seed, 0, editor->element, editor->lanes};
        lua_pushvalue(lua, 1);
        lua_call(lua, 0, 0);
    }
    return 0;
}

bool worker_run(Worker *worker, size_t begin, size_t end, Edits *edits, CodeFault *fault, bool *overran)
{
    Editor *editor = &worker->editor;
    editor->edits = edits;
    editor->element = begin;
    worker->end = end;
    if (sandbox_run(worker->sandbox, run_elements, worker, fault))
        return true;
    *overran = sandbox_overran(worker->sandbox);
    plush_arena_destroy(worker->lua_arena);
    library_explain(&fault->error);
    const PlushPart *part = &worker->job->parts->parts[worker->spot.part];
    if (editor->domain != PLUSH_ON_PART)
        plush_error_set(&fault->error, "%s (%s %s %zu, in %s)", fault->error.message, editor->lanes > 1 ? "from" : "at",
                        part_element_name(part, editor->domain), editor->element, part->name);
    return false;
}
