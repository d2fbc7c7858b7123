#include "sim/cloth/fabric.h"

enum { BATCHES_PER_CHUNK = 64 };
static const float EARTH_GRAVITY = 9.81F;   // m/s^2
static const float LONGEST_STEP = 1e-3F;    // Seconds. Flight is then right to a thousandth in a second.
static const float HEADROOM = 0.5F;         // Points on a border are lighter, and so need shorter steps.
static const float MOST_BENDING_COST = 4;   // How much shorter stiff bending may make the steps.
static const float HALF_PIN_FREQUENCY = 30; // rad/s, of the spring at a pin of 0.5.
static const float LOCKED_STIFFNESS = 0.5F; // Shear of a locked weave, against the stretch of its threads.

// Steps of h make cloth as stiff as 2 * density * (spacing / h)^2 at most: see gain().
float fabric_longest_step(const Solver *solver)
{
    float stretch = 0, bend = 0; // The most for each unit of density.
    for (size_t i = 0; i < solver->count; i++) {
        const ClothMaterial *material = &solver->materials[i];
        stretch = maxf(stretch, maxf(maxf(material->warp, material->weft), 2 * material->shear) / material->density);
        bend = maxf(bend, material->bend / material->density);
    }
    float spacing = solver->model->spacing;
    float tolerable = spacing * sqrtf(2 * solver->frame->stretch_error / (EARTH_GRAVITY * solver->model->size));
    float for_stretch = HEADROOM * spacing * sqrtf(2 / stretch);
    float for_bend = HEADROOM * spacing * spacing / sqrtf(8 * bend);
    return minf(minf(maxf(for_stretch, tolerable), maxf(for_bend, tolerable / MOST_BENDING_COST)), LONGEST_STEP);
}

// A constraint's impulse for each unit of error. `mobility` is how much error a unit of impulse removes.
//
// Relaxing constraints in turn, once a step, makes each softer than its compliance by half its mobility, because its
// neighbours undo some of its work. Taking that half out of the usual denominator makes cloth come to rest where the
// stated stiffness puts it, whatever the step. Stiffness that would need more than a full projection is capped.
static float gain(const Solver *solver, float stiffness, float mobility)
{
    if (mobility <= 0 || stiffness <= 0)
        return 0;
    float compliance = maxf(1 / stiffness, mobility / 2 * solver->longest_step * solver->longest_step);
    return 1 / (compliance / (solver->step_seconds * solver->step_seconds) + mobility / 2);
}

static void fill_face(const Solver *solver, const FaceBatch *batch, FaceGains *gains, size_t lane)
{
    float weft[3] = {-batch->weft[0][lane] - batch->weft[1][lane], batch->weft[0][lane], batch->weft[1][lane]};
    float warp[3] = {-batch->warp[0][lane] - batch->warp[1][lane], batch->warp[0][lane], batch->warp[1][lane]};
    float weft_mobility = 0, warp_mobility = 0, coupling = 0;
    float weft_stiffness = 0, warp_stiffness = 0, shear_stiffness = 0, third = batch->area[lane] / 3;
    for (int k = 0; k < 3; k++) {
        const ClothMaterial *material = &solver->materials[batch->at[k][lane]];
        float inverse_mass = solver->points[batch->at[k][lane]][3];
        weft_mobility += inverse_mass * weft[k] * weft[k];
        warp_mobility += inverse_mass * warp[k] * warp[k];
        coupling += inverse_mass * weft[k] * warp[k];
        weft_stiffness += material->weft * third;
        warp_stiffness += material->warp * third;
        shear_stiffness += material->shear * third;
    }
    float locked_stiffness = maxf(shear_stiffness, LOCKED_STIFFNESS * minf(weft_stiffness, warp_stiffness));
    gains->weft[lane] = gain(solver, weft_stiffness, weft_mobility);
    gains->warp[lane] = gain(solver, warp_stiffness, warp_mobility);
    gains->shear[lane] = gain(solver, shear_stiffness, weft_mobility + warp_mobility);
    gains->lock[lane] = gain(solver, locked_stiffness, weft_mobility + warp_mobility) - gains->shear[lane];
    gains->coupling[lane] = coupling;
}

static void fill_faces(void *context, PlushChunk chunk)
{
    const Solver *solver = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        solver->face_gains[i] = (FaceGains){0};
        for (size_t lane = 0; lane < BLOCK && solver->model->faces[i].area[lane] > 0; lane++)
            fill_face(solver, &solver->model->faces[i], &solver->face_gains[i], lane);
    }
}

static float hinge_gain(const Solver *solver, const HingeBatch *batch, size_t lane)
{
    if (batch->shape[lane] == 0)
        return 0;
    float sum = 0, mobility = 0;
    for (int k = 0; k < 3; k++) {
        sum += batch->weights[k][lane];
        mobility += solver->points[batch->at[k + 1][lane]][3] * batch->weights[k][lane] * batch->weights[k][lane];
    }
    mobility += solver->points[batch->at[0][lane]][3] * sum * sum;
    float bend = (solver->materials[batch->at[0][lane]].bend + solver->materials[batch->at[1][lane]].bend) / 2;
    return gain(solver, bend * batch->shape[lane], mobility);
}

static void fill_hinges(void *context, PlushChunk chunk)
{
    const Solver *solver = context;
    for (size_t i = chunk.begin; i < chunk.end; i++)
        for (size_t lane = 0; lane < BLOCK; lane++)
            solver->hinge_gains[i][lane] = hinge_gain(solver, &solver->model->hinges[i], lane);
}

// For each piece, the period over 2 pi of the stiffest spring that its pins may have: the fewer, the stiffer.
static const float *shortest_lags(const Solver *solver)
{
    const ClothModel *model = solver->model;
    float *lags = PLUSH_NEW(solver->arena, float, model->piece_count);
    float *masses = PLUSH_NEW(solver->arena, float, model->piece_count);
    for (size_t i = 0; i < solver->count; i++) {
        masses[model->pieces[i]] += solver_mass(solver, i);
        lags[model->pieces[i]] += solver_mass(solver, i) * minf(solver->materials[i].pin, 1);
    }
    for (size_t i = 0; i < model->piece_count; i++)
        lags[i] = sqrtf(solver->frame->pin_give * model->size / EARTH_GRAVITY * lags[i] / masses[i]);
    return lags;
}

// A critically damped spring, integrated implicitly.
static void fill_pin(const Solver *solver, PinBlock *pins, size_t point, float shortest_lag)
{
    const ClothFrame *frame = solver->frame;
    size_t lane = point % BLOCK;
    Vec3 before = frame->targets_before[solver->model->order[point]];
    Vec3 travel = vec3_sub(frame->targets[solver->model->order[point]], before);
    block_set(&pins->start, lane, vec3_sub(before, solver->centre));
    block_set(&pins->travel, lane, vec3_add_scaled(travel, solver->drift, -frame->seconds));
    float lag = maxf((1 / solver->materials[point].pin - 1) / HALF_PIN_FREQUENCY, shortest_lag);
    float held = solver->step_seconds / (solver->step_seconds + lag);
    pins->pull[lane] = held * held;
    pins->drag[lane] = 2 * held * (1 - held);
}

void fabric_prepare(Solver *solver)
{
    const ClothModel *model = solver->model;
    solver->face_gains = PLUSH_NEW_RAW(solver->arena, FaceGains, model->face_batches);
    solver->hinge_gains = plush_arena_alloc(solver->arena, model->hinge_batches, sizeof *solver->hinge_gains, false);
    plush_parallel(model->face_batches, BATCHES_PER_CHUNK, fill_faces, solver);
    plush_parallel(model->hinge_batches, BATCHES_PER_CHUNK, fill_hinges, solver);

    const float *lags = shortest_lags(solver);
    solver->pins = PLUSH_NEW(solver->arena, PinBlock *, solver->block_count);
    for (size_t i = 0; i < solver->count; i++) {
        if (solver->materials[i].pin <= 0)
            continue;
        if (!solver->pins[i / BLOCK])
            solver->pins[i / BLOCK] = PLUSH_NEW(solver->arena, PinBlock, 1);
        fill_pin(solver, solver->pins[i / BLOCK], i, lags[model->pieces[i]]);
    }
}
