#include "sim/cloth/relax.h"

#include "sim/cloth/quad_lanes.h"

// Real threads buckle between the points of a mesh. A mesh that could not shorten at all would lock like paper.
static const float SLACK_STRAIN = 0.03F;
static const float SLACK_STIFFNESS = 0.1F; // Of that in tension.
static const float LOSS = 2.5F;           // How much less a thread pulls for each unit that its strain has just fallen.
static const float LOCKING_SHEAR = 0.15F; // Radians, at which the threads of a weave close up.

LANES_INLINE Floats thread_strain(Floats length)
{
    Floats strain = length - 1;
    return strain - (1 - SLACK_STIFFNESS) * floats_clamp(strain, floats_all(-SLACK_STRAIN), floats_all(0));
}

// Fabric gives back less than it took: while a strain is falling below its recent mean, it pulls less. That stills
// bouncing, which is too smooth for viscosity to reach, and never asks more of a step than the stiffness does.
LANES_INLINE Floats with_loss(Floats strain, float *recent, Floats forgetting)
{
    Floats change = (strain - floats_load(recent)) * (1 - forgetting);
    floats_store(recent, strain - change);
    return floats_clamp(strain + LOSS * change, floats_min(strain, floats_all(0)), floats_max(strain, floats_all(0)));
}

LANES_INLINE Vec3s mix(Vec3s a, Floats a_weight, Vec3s b, Floats b_weight)
{
    return vec3s_add_scaled(vec3s_scale(a, a_weight), b, b_weight);
}

// A register of triangles on its way through the four stages below. One long loop would spend most of its time
// waiting for its own results; in short ones the processor overlaps the turns.
typedef struct {
    Vec3s weft, warp;
    Floats weft_length, warp_length, skew;   // At first, squared lengths and the threads' dot product.
    Floats weft_pull, warp_pull, shear_pull; // For each unit of thread: at first, the inverse lengths.
} Weave;

LANES_INLINE void measure_weave(const Quad *points, const FaceBatch *batch, size_t lane, Weave *weave)
{
    Vec3s ab = quads_gather_offsets(points, batch->at[1] + lane, batch->at[0] + lane);
    Vec3s ac = quads_gather_offsets(points, batch->at[2] + lane, batch->at[0] + lane);
    Vec3s weft = mix(ab, floats_load(batch->weft[0] + lane), ac, floats_load(batch->weft[1] + lane));
    Vec3s warp = mix(ab, floats_load(batch->warp[0] + lane), ac, floats_load(batch->warp[1] + lane));
    weave->weft = weft;
    weave->warp = warp;
    weave->weft_length = vec3s_dot(weft, weft);
    weave->warp_length = vec3s_dot(warp, warp);
    weave->skew = vec3s_dot(weft, warp);
}

LANES_INLINE void root_weave(Weave *weave)
{
    weave->weft_length = floats_sqrt(weave->weft_length + 1e-12F);
    weave->warp_length = floats_sqrt(weave->warp_length + 1e-12F);
    Floats inverse_both = 1 / (weave->weft_length * weave->warp_length);
    weave->weft_pull = weave->warp_length * inverse_both;
    weave->warp_pull = weave->weft_length * inverse_both;
    weave->skew *= inverse_both;
}

// Weft, warp and shear in turn, each seeing what the last did.
LANES_INLINE void pull_weave(FaceGains *gains, size_t lane, Floats forgetting, float effort, Weave *weave)
{
    Floats coupling = floats_load(gains->coupling + lane), skew = weave->skew;
    Floats weft = effort * floats_load(gains->weft + lane) *
                  with_loss(thread_strain(weave->weft_length), gains->recent[0] + lane, forgetting);
    Floats warp =
        effort * floats_load(gains->warp + lane) *
        (with_loss(thread_strain(weave->warp_length), gains->recent[1] + lane, forgetting) - coupling * skew * weft);
    skew = with_loss(skew - coupling * (weft + warp), gains->recent[2] + lane, forgetting);
    Floats locked = skew - floats_clamp(skew, floats_all(-LOCKING_SHEAR), floats_all(LOCKING_SHEAR));
    weave->shear_pull = (floats_load(gains->shear + lane) * skew + floats_load(gains->lock + lane) * locked) *
                        (effort * floats_min(weave->weft_pull, weave->warp_pull));
    weave->weft_pull *= weft;
    weave->warp_pull *= warp;
}

LANES_INLINE void apply_weave(Quad *points, const FaceBatch *batch, size_t lane, const Weave *weave)
{
    Vec3s weft = mix(weave->weft, weave->weft_pull, weave->warp, weave->shear_pull);
    Vec3s warp = mix(weave->warp, weave->warp_pull, weave->weft, weave->shear_pull);
    Rows b = rows_of(mix(weft, floats_load(batch->weft[0] + lane), warp, floats_load(batch->warp[0] + lane)));
    Rows c = rows_of(mix(weft, floats_load(batch->weft[1] + lane), warp, floats_load(batch->warp[1] + lane)));
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        row_pull(points, batch->at[0] + lane + k, -(b.at[k] + c.at[k]));
        row_pull(points, batch->at[1] + lane + k, b.at[k]);
        row_pull(points, batch->at[2] + lane + k, c.at[k]);
    }
}

static void relax_faces(Quad *points, const FaceBatch *batches, FaceGains *gains, float forgetting, float effort)
{
    Weave weaves[LONGEST_RUN * BLOCK / LANES];
    size_t count = (size_t)batches->run * BLOCK;
    for (size_t i = 0; i < count; i += LANES)
        measure_weave(points, &batches[i / BLOCK], i % BLOCK, &weaves[i / LANES]);
    for (size_t i = 0; i < count; i += LANES)
        root_weave(&weaves[i / LANES]);
    for (size_t i = 0; i < count; i += LANES)
        pull_weave(&gains[i / BLOCK], i % BLOCK, floats_all(forgetting), effort, &weaves[i / LANES]);
    for (size_t i = 0; i < count; i += LANES)
        apply_weave(points, &batches[i / BLOCK], i % BLOCK, &weaves[i / LANES]);
}

LANES_INLINE void measure_folds(const Quad *points, const BendBatch *batch, size_t lane, bool curved, Vec3s folds[3])
{
    Vec3s sides[3];
    sides[0] = quads_gather_offsets(points, batch->at[1] + lane, batch->at[0] + lane);
    sides[1] = quads_gather_offsets(points, batch->at[2] + lane, batch->at[1] + lane);
    sides[2] = vec3s_scale(vec3s_add(sides[0], sides[1]), floats_all(-1));
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        Vec3s back = vec3s_scale(sides[(k + 2) % 3], floats_load(batch->weights[k][1] + lane));
        Vec3s far = vec3s_scale(quads_gather_offsets(points, batch->at[3 + k] + lane, batch->at[k] + lane),
                                floats_load(batch->weights[k][2] + lane));
        folds[k] = vec3s_add_scaled(vec3s_sub(far, back), sides[k], floats_load(batch->weights[k][0] + lane));
        if (curved) {
            Vec3s normal = vec3s_cross(vec3s_add(back, far), sides[k]);
            Floats rest = floats_load(batch->rest[k] + lane) * vec3s_inverse_length(normal);
            folds[k] = vec3s_sub(folds[k], vec3s_scale(normal, rest));
        }
    }
}

LANES_INLINE void apply_folds(Quad *points, const BendBatch *batch, const BendGains *gains, size_t lane,
                              const Vec3s folds[3])
{
    Vec3s pulls[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        pulls[k] = vec3s_add_scaled(mix(folds[0], floats_load(gains->at[SYMMETRIC[k][0]] + lane), folds[1],
                                        floats_load(gains->at[SYMMETRIC[k][1]] + lane)),
                                    folds[2], floats_load(gains->at[SYMMETRIC[k][2]] + lane));
        quads_pull(points, batch->at[3 + k] + lane, vec3s_scale(pulls[k], floats_load(batch->weights[k][2] + lane)));
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        int before = (k + 2) % 3, opposite = (k + 1) % 3;
        Floats sum = floats_load(batch->weights[k][0] + lane) + floats_load(batch->weights[k][1] + lane) +
                     floats_load(batch->weights[k][2] + lane);
        Vec3s others = mix(pulls[before], floats_load(batch->weights[before][0] + lane), pulls[opposite],
                           floats_load(batch->weights[opposite][1] + lane));
        quads_pull(points, batch->at[k] + lane, vec3s_sub(others, vec3s_scale(pulls[k], sum)));
    }
}

static void relax_bends(Quad *points, const BendBatch *batch, const BendGains *gains, bool curved)
{
    Vec3s folds[BLOCK / LANES][3];
    for (size_t lane = 0; lane < BLOCK; lane += LANES)
        measure_folds(points, batch, lane, curved, folds[lane / LANES]);
    for (size_t lane = 0; lane < BLOCK; lane += LANES)
        apply_folds(points, batch, gains, lane, folds[lane / LANES]);
}

LANES_INLINE void relax_contact(Quad *points, Contact *contact, float progress)
{
    Quad span = quad_blend(points, contact->at, contact->weights), slid = span - contact->last;
    float depth = contact->level + contact->rise * progress - quad_dot(span, contact->normal);
    contact->last = span;
    if (depth <= 0)
        return;
    slid -= contact->normal * quad_dot(slid, contact->normal);
    float grip = minf(contact->friction * depth / sqrtf(quad_dot(slid, slid) + 1e-30F), 1);
    Quad push = (contact->normal * depth - slid * grip) * (Quad){1, 1, 1, 0};
    contact->last = span + push;
    for (int k = 0; k < 4; k++)
        points[contact->at[k]] += push * contact->shares[k];
}

void SIMD_NAME(cloth_relax)(const Solver *solver, size_t zone, float progress)
{
    const ClothModel *model = solver->model;
    Quad *points = solver->points;
    for (int32_t i = model->bend_starts[zone]; solver->bending && i < model->bend_starts[zone + 1]; i++)
        relax_bends(points, &model->bends[i], &solver->bend_gains[i], model->curved);
    for (int32_t i = model->face_starts[zone]; i < model->face_starts[zone + 1]; i += model->faces[i].run)
        relax_faces(points, &model->faces[i], &solver->face_gains[i], solver->forgetting, solver->effort);
    if (solver->contact_starts)
        for (int32_t i = solver->contact_starts[zone]; i < solver->contact_starts[zone + 1]; i++)
            relax_contact(points, &solver->contacts[i], progress);
}

void SIMD_NAME(cloth_predict)(const Solver *solver, size_t first_block, size_t end_block)
{
    Floats seconds = floats_all(solver->step_seconds);
    Vec3s fall = vec3s_scale(vec3s_all(solver->gravity), seconds);
    for (size_t i = first_block * BLOCK; i < end_block * BLOCK; i += LANES) {
        Quads point = quads_gather(solver->points + i, IN_ORDER);
        Vec3s velocity = vec3s_add(quads_gather(solver->velocities + i, IN_ORDER).at, fall);
        Vec3s predicted = vec3s_add_scaled(point.at, velocity, seconds);
        block_store(&solver->predicted[i / BLOCK], i % BLOCK, predicted);
        quads_scatter(solver->points + i, IN_ORDER, predicted, point.fourth);
    }
}

// A point during a step. `step` is how far it has come, kept apart because it is far finer than `place`.
typedef struct {
    Vec3s place, step;
} Motion;

LANES_INLINE Motion nudge(Motion motion, Vec3s by)
{
    return (Motion){vec3s_add(motion.place, by), vec3s_add(motion.step, by)};
}

LANES_INLINE Motion follow_pins(Motion motion, const PinBlock *pins, size_t lane, float frame_progress, float share)
{
    Vec3s travel = block_load(&pins->travel, lane);
    Vec3s target = vec3s_add_scaled(block_load(&pins->start, lane), travel, floats_all(frame_progress));
    Vec3s lag = vec3s_sub(vec3s_scale(travel, floats_all(share)), motion.step);
    return nudge(motion,
                 mix(vec3s_sub(target, motion.place), floats_load(pins->pull + lane) * floats_load(pins->hold + lane),
                     lag, floats_load(pins->drag + lane)));
}

// Coulomb friction: sliding is taken back by up to the friction times the push out.
LANES_INLINE Motion leave_planes(Motion motion, const PlaneBlock *planes, size_t lane, float progress)
{
    Vec3s normal = block_load(&planes->normal, lane);
    Floats level = floats_load(planes->level + lane) + floats_load(planes->rise + lane) * progress;
    Floats depth =
        floats_clamp(level - vec3s_dot(normal, motion.place), floats_all(0), floats_load(planes->strength + lane));
    Vec3s slid = vec3s_sub(motion.step, block_load(&planes->slide, lane));
    slid = vec3s_add_scaled(slid, normal, -vec3s_dot(slid, normal));
    Floats grip = floats_min(floats_load(planes->friction + lane) * depth * vec3s_inverse_length(slid), floats_all(1));
    return nudge(motion, mix(normal, depth, slid, -grip));
}

void SIMD_NAME(cloth_settle)(const Solver *solver, size_t first_block, size_t end_block, float progress)
{
    Floats seconds = floats_all(solver->step_seconds), rate = 1 / seconds;
    Vec3s fall = vec3s_scale(vec3s_all(solver->gravity), seconds);
    float frame_progress = ((float)solver->substep + progress) / (float)solver->substeps;
    float share = solver->step_seconds / solver->frame->seconds;
    for (size_t i = first_block * BLOCK; i < end_block * BLOCK; i += LANES) {
        size_t block = i / BLOCK, lane = i % BLOCK;
        Quads point = quads_gather(solver->points + i, IN_ORDER);
        Vec3s velocity = vec3s_add(quads_gather(solver->velocities + i, IN_ORDER).at, fall);
        Vec3s pushed = vec3s_sub(point.at, block_load(&solver->predicted[block], lane));
        Motion motion = {point.at, vec3s_add_scaled(pushed, velocity, seconds)};
        if (solver->pins[block])
            motion = follow_pins(motion, solver->pins[block], lane, frame_progress, share);
        for (int plane = solver->plane_counts[block] - 1; plane >= 0; plane--)
            motion = leave_planes(motion, &solver->planes[block][plane], lane, progress);
        quads_scatter(solver->points + i, IN_ORDER, motion.place, point.fourth);
        quads_scatter(solver->velocities + i, IN_ORDER, vec3s_scale(motion.step, rate), floats_all(0));
    }
}
