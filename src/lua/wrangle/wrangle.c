#include "lua/wrangle/wrangle.h"

#include "base/pool.h"
#include "base/text.h"
#include "geo/attribute.h"
#include "lua/wrangle/worker.h"

enum { MOST_THREADS = 256, CHUNKS_WANTED = 128, LEAST_GRAIN = 32, MOST_GRAIN = 4096, ARRAY_GRAIN = 16 * BLOCK_LANES };

typedef struct {
    Job job;
    Worker *workers[MOST_THREADS];
    Edits *edits; // For each chunk.
    size_t chunk_count;
    atomic_size_t wanted_before; // Chunks from here on are skipped, since an earlier one has failed.
    size_t failed_chunk;
    CodeFault *fault;
} Run;

// Setting up.

// `once` reads and writes the first part's own attributes.
static PlushValue *stand_in(PlushArena *arena, const Wrangle *wrangle)
{
    PlushValue *value = PLUSH_NEW(arena, PlushValue, 1);
    plush_value_add(arena, value,
                    wrangle->in->part_count ? wrangle->in->parts : &(PlushPart){wrangle->name, PLUSH_POINTS});
    return value;
}

static Job create_job(PlushArena *arena, const Wrangle *wrangle)
{
    static const PlushDomain domains[] = {PLUSH_ON_POINT, PLUSH_ON_FACE, PLUSH_ON_FACE, PLUSH_ON_CORNER, PLUSH_ON_PART};
    Job job = {arena,
               {wrangle, domains[wrangle->over], subject_create(arena, wrangle->in, "the input")},
               .lock = PTHREAD_MUTEX_INITIALIZER};
    job.program.inputs = PLUSH_NEW(arena, Subject *, wrangle->input_count);
    for (size_t i = 0; i < wrangle->input_count; i++) {
        const char *label = wrangle->inputs[i].label;
        job.program.inputs[i] =
            subject_create(arena, wrangle->inputs[i].value, label ? label : plush_format(arena, "inputs[%zu]", i + 1));
    }
    bool once = wrangle->over == WRANGLE_ONCE;
    job.parts = once ? stand_in(arena, wrangle) : wrangle->in;
    job.elements = once ? subject_create(arena, job.parts, "the input") : job.program.in;
    job.program.element_count = subject_count(job.elements, job.program.domain);
    job.runs = PLUSH_NEW(arena, bool, job.parts->part_count);
    for (size_t i = 0; i < job.parts->part_count; i++) {
        const PlushKind kinds[] = {PLUSH_GEOMETRY, PLUSH_MESH | PLUSH_TETS | PLUSH_CURVES, PLUSH_CURVES,
                                   PLUSH_MESH | PLUSH_TETS, PLUSH_ANY};
        job.runs[i] =
            job.parts->parts[i].kind & kinds[wrangle->over] && (once || !wrangle->selected || wrangle->selected[i]);
    }
    return job;
}

// A strip for each part, to read; zero where a part lacks the attribute. Returns its type on the first that has it.
static int find_strips(Job *job, const char *name, Strip *strips)
{
    int type = TYPE_UNKNOWN;
    for (size_t i = 0; i < job->parts->part_count; i++)
        if (subject_strip(job->elements, i, job->program.domain, name, &strips[i]) && type == TYPE_UNKNOWN)
            type = (int)strips[i].type;
    return type;
}

static bool prepare_column(Job *job, Column *column, CodeFault *fault)
{
    column->strips = PLUSH_NEW(job->arena, Strip, job->parts->part_count);
    int found = find_strips(job, column->name, column->strips);
    int type = type_declared(&job->program.wrangle->types, column->name);
    type = type == TYPE_UNKNOWN ? found : type;
    type = type == TYPE_UNKNOWN && column->first_line ? type_conventional(column->name) : type;
    column->type = type;
    column->settled = type != TYPE_UNKNOWN;
    for (size_t i = 0; column->settled && i < job->parts->part_count; i++) {
        Strip *strip = &column->strips[i];
        if (!strip->items)
            *strip = strip_of(&(PlushAttribute){column->name, job->program.domain, (PlushType)type}, (Vec3d){0});
        if (!column->first_line || !job->runs[i] || type_width(strip->type) == type_width((PlushType)type))
            continue;
        fault->line = column->first_line;
        return plush_error_set(&fault->error, "'%s' is of type %s in %s, and cannot become %s", column->name,
                               plush_type_name(strip->type), job->parts->parts[i].name,
                               plush_type_name((PlushType)type));
    }
    if (column->settled && column->first_line)
        job_open_column(job, column, (PlushType)type);
    return true;
}

static bool prepare_group(Job *job, PlushError *error)
{
    const char *name = job->program.wrangle->group;
    if (!*name || !job->program.element_count)
        return true;
    job->group = PLUSH_NEW(job->arena, Strip, job->parts->part_count);
    if (find_strips(job, name, job->group) == TYPE_UNKNOWN)
        return plush_error_set(error, "group: the input has no attribute '%s'", name);
    for (size_t i = 0; i < job->parts->part_count; i++)
        if (job->group[i].items && job->group[i].width != 1)
            return plush_error_set(error, "group: '%s' must be a bool or a number, not %s", name,
                                   plush_type_name(job->group[i].type));
    return true;
}

// Running.

static void note_failure(Run *run, size_t chunk, const CodeFault *fault, bool overran)
{
    pthread_mutex_lock(&run->job.lock);
    if (chunk < run->failed_chunk) {
        run->failed_chunk = chunk;
        *run->fault = *fault;
    }
    // Looking for an earlier element that also runs away would take as long again.
    run->wanted_before = overran ? 0 : min_size(run->wanted_before, chunk);
    pthread_mutex_unlock(&run->job.lock);
}

static void run_chunk(void *context, PlushChunk chunk)
{
    Run *run = context;
    if (chunk.index >= run->wanted_before)
        return;
    Worker **worker = &run->workers[pool_thread_index()];
    CodeFault fault;
    bool overran = false;
    *worker = *worker ? *worker : worker_create(&run->job, &fault);
    Edits edits = {0}; // On this thread's stack: neighbours in the array share cache lines.
    if (*worker && worker_run(*worker, chunk.begin, chunk.end, &edits, &fault, &overran)) {
        run->edits[chunk.index] = edits;
        return;
    }
    *worker = NULL;
    note_failure(run, chunk.index, &fault, overran);
}

static bool run_all(Run *run)
{
    size_t count = run->job.program.element_count;
    size_t grain = min_size(max_size(count / CHUNKS_WANTED, LEAST_GRAIN), MOST_GRAIN);
    grain = run->job.program.wrangle->arrays ? ARRAY_GRAIN : grain;
    run->wanted_before = run->failed_chunk = run->chunk_count = plush_chunk_count(count, grain);
    run->edits = PLUSH_NEW(run->job.arena, Edits, run->chunk_count);
    plush_parallel(count, grain, run_chunk, run);
    return run->failed_chunk == run->chunk_count;
}

// Finishing.

static bool is_written(const Column *column) { return column->first_line && column->type != TYPE_UNKNOWN; }

static void attach_columns(const Job *job, size_t from, PlushPart *part)
{
    for (size_t i = 0; i < job->program.columns.count; i++)
        if (is_written(job->program.columns.items[i]))
            strip_attach(job->arena, &job->program.columns.items[i]->strips[from], part);
}

// What `once` assigns goes on every part, and makes one if there is none.
static void attach_everywhere(const Job *job, PlushValue *value)
{
    PlushPart carrier = {job->program.wrangle->name, PLUSH_POINTS, job->parts->parts->origin};
    attach_columns(job, 0, &carrier);
    if (carrier.attribute_count && !value->part_count) {
        plush_part_new_points(job->arena, &carrier, 0);
        plush_value_add(job->arena, value, &carrier);
    }
    for (size_t i = 0; i < value->part_count; i++) {
        PlushPart *part = (PlushPart *)&value->parts[i];
        for (size_t k = 0; k < carrier.attribute_count; k++) {
            Strip initial = strip_of(&carrier.attributes[k], carrier.origin);
            Strip strip = strip_create(job->arena, part, initial.name, PLUSH_ON_PART, initial.type, &initial);
            strip_attach(job->arena, &strip, part);
        }
    }
}

static void collect_notes(const Run *run, NameList *notes)
{
    const Job *job = &run->job;
    for (size_t i = 0; i < run->chunk_count; i++)
        for (size_t k = 0; k < run->edits[i].notes.count && notes->count <= MOST_NOTES; k++)
            LIST_PUSH(job->arena, notes,
                      notes->count < MOST_NOTES ? run->edits[i].notes.items[k]
                                                : "the rest of the printing is left out");
    const bool *selected = job->program.wrangle->selected;
    if (!selected && value_point_count(job->parts) && !memchr(job->runs, true, job->parts->part_count))
        LIST_PUSH(job->arena, notes, "the code did not run: the input has none of the elements that `over` names");
}

static bool finish(const Run *run, Wrangled *result)
{
    const Job *job = &run->job;
    const Wrangle *wrangle = job->program.wrangle;
    bool once = wrangle->over == WRANGLE_ONCE, edited = false;
    for (size_t i = 0; i < wrangle->in->part_count; i++) {
        PlushPart part = wrangle->in->parts[i];
        if (!once && job->runs[i])
            attach_columns(job, i, &part);
        plush_value_add(job->arena, &result->value, &part);
    }
    for (size_t i = 0; i < run->chunk_count; i++)
        edited |= run->edits[i].targets.count || run->edits[i].settings.count || run->edits[i].removals.count;
    if (edited && !edits_apply(job->arena, job->program.in, &wrangle->types, run->edits, run->chunk_count,
                               &result->value, run->fault))
        return false;
    if (once)
        attach_everywhere(job, &result->value);
    collect_notes(run, &result->notes);
    return true;
}

bool wrangle_run(PlushArena *arena, const Wrangle *wrangle, Wrangled *result, CodeFault *fault)
{
    *result = (Wrangled){0};
    fault->line = 0;
    Run run = {create_job(arena, wrangle), .fault = fault};
    if (!types_check(&wrangle->types, &fault->error) || !prepare_group(&run.job, &fault->error))
        return false;
    if (!(run.workers[pool_thread_index()] = worker_create(&run.job, fault)))
        return false;
    for (size_t i = 0; i < run.job.program.columns.count; i++)
        if (!prepare_column(&run.job, run.job.program.columns.items[i], fault))
            return false;
    return run_all(&run) && finish(&run, result);
}
