#include "sim/cloth/fabric.h"

enum { BATCHES_PER_CHUNK = 64, LONGEST_BEND_STRIDE = 12 };
enum { MOST_STEPS = 8192 };                 // In a frame.
static const float EARTH_GRAVITY = 9.81F;   // m/s^2
static const float LONGEST_STEP = 1e-3F;    // Seconds. Flight is then right to a thousandth in a second.
static const float STRETCH_HEADROOM = 0.3F; // Points on a border are lighter, and so need shorter steps.
static const float BEND_HEADROOM = 0.5F;
static const float CHEAP_WORK = 1e5F;        // Points times steps in a frame. Less is not worth any error.
static const float MOST_BENDING_COST = 4;    // How much shorter stiff bending may make the steps.
static const float STRIDING_BEND_CAP = 0.7F; // In place of 2: an impulse that lasts several steps overshoots sooner.
static const float HALF_PIN_FREQUENCY = 30;  // rad/s, of the spring at a pin of 0.5.
static const float LOCKED_STIFFNESS = 0.5F;  // Shear of a locked weave, against the stretch of its threads.

// Steps of h make cloth as stiff as 2 * density * (spacing / h)^2 at most: see gain().
void fabric_choose_steps(Solver *solver)
{
    float stretch = 0, bend = 0; // The most for each unit of density.
    for (size_t i = 0; i < solver->count; i++) {
        const ClothMaterial *material = &solver->materials[i];
        stretch = maxf(stretch, maxf(maxf(material->warp, material->weft), 2 * material->shear) / material->density);
        bend = maxf(bend, material->bend / material->density);
    }
    const ClothFrame *frame = solver->frame;
    float spacing = solver->model->spacing;
    float tolerable = spacing * sqrtf(2 * frame->stretch_error / (EARTH_GRAVITY * solver->model->size));
    tolerable = minf(tolerable, frame->seconds * (float)solver->count / CHEAP_WORK);
    float for_stretch = STRETCH_HEADROOM * spacing * sqrtf(2 / stretch);
    float for_bend = BEND_HEADROOM * spacing * spacing / sqrtf(8 * bend);
    float longest =
        minf(minf(maxf(for_stretch, tolerable), maxf(for_bend, tolerable / MOST_BENDING_COST)), LONGEST_STEP);

    float steps = clampf(frame->seconds / longest, (float)frame->substeps, MOST_STEPS);
    solver->longest_step = frame->seconds / steps;
    solver->bend_stride = (int)clampf(for_bend / solver->longest_step, 1, LONGEST_BEND_STRIDE);
    solver->steps = (int)ceilf(steps / (float)solver->substeps);
    solver->step_seconds = solver->substep_seconds / (float)solver->steps;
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
    double longest = solver->longest_step;
    float compliance = maxf(1 / stiffness, (float)(mobility / 2.0 * longest * longest));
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

static Mat3 fold_mobility(const Solver *solver, const BendBatch *batch, size_t lane)
{
    float rates[6][3] = {{0}}; // Of each fold, as each point moves.
    for (int k = 0; k < 3; k++) {
        rates[(k + 1) % 3][k] = batch->weights[k][0][lane];
        rates[(k + 2) % 3][k] = batch->weights[k][1][lane];
        rates[3 + k][k] = batch->weights[k][2][lane];
        rates[k][k] = -(rates[(k + 1) % 3][k] + rates[(k + 2) % 3][k] + rates[3 + k][k]);
    }
    Mat3 sum = {0};
    for (int i = 0; i < 6; i++) {
        Vec3 rate = {rates[i][0], rates[i][1], rates[i][2]};
        Vec3 moved = vec3_scale(rate, solver->points[batch->at[i][lane]][3]);
        sum = (Mat3){vec3_add_scaled(sum.x, moved, rate.x), vec3_add_scaled(sum.y, moved, rate.y),
                     vec3_add_scaled(sum.z, moved, rate.z)};
    }
    return sum;
}

static Vec3 energy_row(const BendBatch *batch, size_t lane, int row)
{
    const int *at = SYMMETRIC[row];
    return (Vec3){batch->energy[at[0]][lane], batch->energy[at[1]][lane], batch->energy[at[2]][lane]};
}

// gain() for three folds at once: with K the stiffness over a step and M the mobility, it is K (1 + M K / 2)^-1.
static void fill_bend(const Solver *solver, const BendBatch *batch, BendGains *gains, size_t lane)
{
    Mat3 energy = {energy_row(batch, lane, 0), energy_row(batch, lane, 1), energy_row(batch, lane, 2)};
    Mat3 load = mat3_mul(fold_mobility(solver, batch, lane), energy);
    float trace = load.x.x + load.y.y + load.z.z, stride = (float)solver->bend_stride, bend = 0;
    if (trace <= 0)
        return;
    for (int k = 0; k < 3; k++)
        bend += solver->materials[batch->at[k][lane]].bend / 3;
    float interval = stride * solver->longest_step;
    bend = minf(bend, (stride > 1 ? STRIDING_BEND_CAP : 2) / (trace * interval * interval));
    float scale = bend * stride * solver->step_seconds * solver->step_seconds;

    Vec3 x = vec3_add_scaled((Vec3){1, 0, 0}, load.x, scale / 2);
    Vec3 y = vec3_add_scaled((Vec3){0, 1, 0}, load.y, scale / 2);
    Vec3 z = vec3_add_scaled((Vec3){0, 0, 1}, load.z, scale / 2);
    Mat3 inverse_rows = {vec3_cross(y, z), vec3_cross(z, x), vec3_cross(x, y)};
    float factor = scale / vec3_dot(x, inverse_rows.x);
    for (int i = 0; i < 3; i++) {
        Vec3 row = vec3_scale(mat3_apply(inverse_rows, energy_row(batch, lane, i)), factor);
        for (int j = i; j < 3; j++)
            gains->at[SYMMETRIC[i][j]][lane] = vec3_axis(row, j);
    }
}

static void fill_bends(void *context, PlushChunk chunk)
{
    const Solver *solver = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        solver->bend_gains[i] = (BendGains){0};
        for (size_t lane = 0; lane < BLOCK; lane++)
            fill_bend(solver, &solver->model->bends[i], &solver->bend_gains[i], lane);
    }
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
    pins->hold[lane] = 1;
    pins->pull[lane] = held * held;
    pins->drag[lane] = 2 * held * (1 - held);
}

void fabric_prepare(Solver *solver)
{
    const ClothModel *model = solver->model;
    solver->face_gains = PLUSH_NEW_RAW(solver->arena, FaceGains, model->face_batches);
    solver->bend_gains = PLUSH_NEW_RAW(solver->arena, BendGains, model->bend_batches);
    plush_parallel(model->face_batches, BATCHES_PER_CHUNK, fill_faces, solver);
    plush_parallel(model->bend_batches, BATCHES_PER_CHUNK, fill_bends, solver);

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
