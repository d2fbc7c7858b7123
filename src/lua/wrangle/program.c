// Each use of a free name is bound before the code runs. `P.y` is rewritten as a name of its own, so that it reads and
// writes the attribute in place while `P` alone gives a copy.

#include "lua/wrangle/program.h"

#include "base/map.h"
#include "base/text.h"
#include "lua/library.h"
#include "lua/names.h"

static const char *const CLOCK_NAMES[] = {"frame", "time", "dt", "fps", "first", "last"};
static const char *const OWN_NAMES[] = {"index", "count", "part", "geo", "inputs"};

typedef struct {
    bool named, assigned, defined; // `named`: used other than by a call.
    Column *column;
} Usage;

typedef struct {
    lua_State *lua;
    PlushArena *arena;
    Program *program;
    Map usages, keys;
} Binder;

static _Noreturn void refuse(const Binder *binder, const NameUse *use, const char *cause)
{
    sandbox_fail_at(binder->lua, use->line, plush_format(binder->arena, "'%s' %s", use->name, cause));
}

static int find_name(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (string_equal(name, names[i]))
            return (int)i;
    return -1;
}

static int library_type(lua_State *lua, const char *name)
{
    int type = lua_getglobal(lua, name);
    lua_pop(lua, 1);
    return type;
}

// A ramp that is called is sampled by the code; one that is not is animation, and is sampled at the frame.
static void bind_ramp(const Binder *binder, const NameUse *use, const PlushData *data, Binding *binding)
{
    const Wrangle *wrangle = binder->program->wrangle;
    PlushRamp *ramp = PLUSH_NEW(binder->arena, PlushRamp, 1);
    PlushError error;
    if (!plush_ramp_read(binder->arena, data, ramp, &error))
        refuse(binder, use, plush_format(binder->arena, "in `with`: %s", error.message));
    if (use->called) {
        binding->kind = BINDING_RAMP;
        binding->ramp = ramp;
        return;
    }
    double frame = wrangle->clock(wrangle->context, CLOCK_FRAME);
    PlushData numbers = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; i < ramp->width; i++)
        plush_data_push(binder->arena, &numbers, PLUSH_DATA_OF_NUMBER(plush_ramp_at(ramp, frame, i)));
    binding->data = ramp->width > 1 ? numbers : numbers.items[0];
}

// What the graph gives the code: `with`, and labelled inputs.
static bool bind_given(const Binder *binder, const NameUse *use, Binding *binding)
{
    const Wrangle *wrangle = binder->program->wrangle;
    const PlushData *data = plush_data_find(&wrangle->with, use->name);
    binding->kind = BINDING_DATA;
    if (plush_data_find(data, "keys")) {
        bind_ramp(binder, use, data, binding);
        return true;
    }
    if (use->called && library_type(binder->lua, use->name) == LUA_TFUNCTION)
        return false;
    if (data)
        binding->data = *data;
    for (size_t i = 0; !data && i < wrangle->input_count; i++)
        if (wrangle->inputs[i].label && string_equal(wrangle->inputs[i].label, use->name)) {
            binding->kind = BINDING_SUBJECT;
            binding->subject = binder->program->inputs[i];
            return true;
        }
    return data;
}

static bool bind_own(const Binder *binder, const NameUse *use, Binding *binding)
{
    static const BindingKind kinds[] = {BINDING_INDEX, BINDING_DATA, BINDING_PART, BINDING_SUBJECT, BINDING_INPUTS};
    const Program *program = binder->program;
    int clock = find_name(use->name, CLOCK_NAMES, COUNT_OF(CLOCK_NAMES));
    int own = find_name(use->name, OWN_NAMES, COUNT_OF(OWN_NAMES));
    binding->kind = own < 0 ? BINDING_DATA : kinds[own];
    if (clock >= 0)
        binding->data = PLUSH_DATA_OF_NUMBER(program->wrangle->clock(program->wrangle->context, (WrangleClock)clock));
    else if (binding->kind == BINDING_SUBJECT)
        binding->subject = program->in;
    else
        binding->data = PLUSH_DATA_OF_NUMBER(program->element_count);
    return clock >= 0 || own >= 0;
}

// An attribute may share its name with a function, as `length` does: a call means the function.
static bool means_library(const Binder *binder, const NameUse *use, const Usage *usage)
{
    int type = library_type(binder->lua, use->name);
    if (type == LUA_TNIL && !library_withholds(use->name))
        return false;
    Program *program = binder->program;
    return use->called || (!usage->assigned && type_declared(&program->wrangle->types, use->name) == TYPE_UNKNOWN &&
                           subject_type(program->in, program->domain, use->name) == TYPE_UNKNOWN);
}

static void bind_column(Binder *binder, const NameUse *use, Usage *usage, Binding *binding)
{
    Program *program = binder->program;
    if (use->assigned && program->domain != PLUSH_ON_POINT && string_equal(use->name, "P"))
        refuse(binder, use, "can be assigned only over points: here use set_point(\"P\", point, place)");
    if (!usage->column) {
        usage->column = PLUSH_NEW(binder->arena, Column, 1);
        *usage->column = (Column){use->name, program->columns.count};
        LIST_PUSH(binder->arena, &program->columns, usage->column);
    }
    if (use->assigned && !usage->column->first_line)
        usage->column->first_line = use->line;
    usage->column->frozen |= use->edited;
    binding->kind = BINDING_COLUMN;
    binding->column = usage->column;
    binding->component = use->component;
    if (use->component >= 0)
        binding->key = plush_format(binder->arena, "%s.%c", use->name, "xyzw"[use->component]);
}

static Binding bind_use(Binder *binder, const NameUse *use, Usage *usage)
{
    if (string_equal(use->name, "_ENV"))
        refuse(binder, use, "is not available");
    Binding binding = {use->name, use->name};
    if (use->called && usage->named)
        binding.key = plush_format(binder->arena, "%s()", use->name);
    if (bind_given(binder, use, &binding) || bind_own(binder, use, &binding)) {
        if (use->assigned)
            refuse(binder, use, "is given to the code and cannot be assigned: use another name, or `local`");
    } else if (means_library(binder, use, usage)) {
        binding.kind = BINDING_LIBRARY;
    } else {
        bind_column(binder, use, usage, &binding);
    }
    if (!map_get_name(&binder->keys, binding.key)) {
        *map_slot_name(binder->arena, &binder->keys, binding.key) = usage;
        LIST_PUSH(binder->arena, &binder->program->bindings, binding);
    }
    return binding;
}

void program_bind(lua_State *lua, PlushArena *arena, Program *program)
{
    const char *source = program->wrangle->code;
    lua_newtable(lua);
    if (!sandbox_compile(lua, source, -1))
        lua_error(lua);
    lua_pop(lua, 2);

    Binder binder = {lua, arena, program};
    NameUses uses = free_names_find(arena, source);
    Text locals = {arena};
    for (size_t i = 0; i < uses.count; i++) {
        const NameUse *use = &uses.items[i];
        Usage **usage = (Usage **)map_slot_name(arena, &binder.usages, use->name);
        *usage = *usage ? *usage : PLUSH_NEW(arena, Usage, 1);
        if (use->defined && !(*usage)->defined)
            text_print(&locals, "local %s; ", use->name); // A function is no attribute.
        (*usage)->defined |= use->defined;
        (*usage)->assigned |= use->assigned;
        (*usage)->named |= !use->called;
    }
    for (size_t i = 0; i < uses.count; i++) {
        NameUse *use = &uses.items[i];
        Usage *usage = map_get_name(&binder.usages, use->name);
        const char *key = usage->defined ? use->name : bind_use(&binder, use, usage).key;
        use->key = key == use->name ? NULL : key;
    }
    program->code = plush_format(arena, "%s%s", text_string(&locals), free_names_respell(arena, source, uses));
}

void program_refuse_name(lua_State *lua, PlushArena *arena, const Program *program, const char *name)
{
    const Wrangle *wrangle = program->wrangle;
    if (program->domain == PLUSH_ON_PART && subject_type(program->in, PLUSH_ON_POINT, name) != TYPE_UNKNOWN)
        sandbox_fail(lua, "code that runs once has no '%s' of its own: read it with geo:point(\"%s\", i)", name, name);
    NameList names = {0};
    subject_names(program->in, arena, &names);
    for (size_t i = 0; i < wrangle->with.count; i++)
        LIST_PUSH(arena, &names, wrangle->with.items[i].key);
    for (size_t i = 0; i < program->bindings.count; i++)
        if (!string_equal(program->bindings.items[i].name, name))
            LIST_PUSH(arena, &names, program->bindings.items[i].name);
    for (size_t i = 0; i < COUNT_OF(CLOCK_NAMES); i++)
        LIST_PUSH(arena, &names, CLOCK_NAMES[i]);
    for (size_t i = 0; i < COUNT_OF(OWN_NAMES); i++)
        LIST_PUSH(arena, &names, OWN_NAMES[i]);
    library_names(lua, arena, &names);
    const char *likely = spelling_nearest(name, names.items, names.count);
    likely = likely && !string_equal(likely, name) ? likely : NULL;
    sandbox_fail(lua, "'%s' is not an attribute, a value in `with` or a function%s", name,
                 likely ? plush_format(arena, "; did you mean '%s'?", likely) : "");
}
