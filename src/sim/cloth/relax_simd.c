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

LANES_INLINE void move_points(Quad *points, const int32_t *at, Quads from, Vec3s impulse)
{
    quads_scatter(points, at, vec3s_add_scaled(from.at, impulse, from.fourth), from.fourth);
}

LANES_INLINE Vec3s mix(Vec3s a, Floats a_weight, Vec3s b, Floats b_weight)
{
    return vec3s_add_scaled(vec3s_scale(a, a_weight), b, b_weight);
}

// Weft, warp and shear in turn, each seeing what the last did.
LANES_INLINE void relax_faces(Quad *points, const FaceBatch *batch, FaceGains *gains, size_t lane, Floats forgetting)
{
    Quads a = quads_gather(points, batch->at[0] + lane), b = quads_gather(points, batch->at[1] + lane);
    Quads c = quads_gather(points, batch->at[2] + lane);
    Floats weft_b = floats_load(batch->weft[0] + lane), weft_c = floats_load(batch->weft[1] + lane);
    Floats warp_b = floats_load(batch->warp[0] + lane), warp_c = floats_load(batch->warp[1] + lane);
    Vec3s ab = vec3s_sub(b.at, a.at), ac = vec3s_sub(c.at, a.at);
    Vec3s weft = mix(ab, weft_b, ac, weft_c), warp = mix(ab, warp_b, ac, warp_c);

    Floats weft_length = floats_sqrt(vec3s_dot(weft, weft) + 1e-12F);
    Floats warp_length = floats_sqrt(vec3s_dot(warp, warp) + 1e-12F);
    Floats inverse_both = 1 / (weft_length * warp_length);
    Floats inverse_weft = warp_length * inverse_both, inverse_warp = weft_length * inverse_both;
    Floats skew = vec3s_dot(weft, warp) * inverse_both, coupling = floats_load(gains->coupling + lane);

    Floats weft_pull =
        floats_load(gains->weft + lane) * with_loss(thread_strain(weft_length), gains->recent[0] + lane, forgetting);
    Floats warp_pull =
        floats_load(gains->warp + lane) *
        with_loss(thread_strain(warp_length - coupling * skew * weft_pull), gains->recent[1] + lane, forgetting);
    skew -= coupling * (weft_pull + warp_pull);
    skew = with_loss(skew, gains->recent[2] + lane, forgetting);
    Floats locked = skew - floats_clamp(skew, floats_all(-LOCKING_SHEAR), floats_all(LOCKING_SHEAR));
    Floats shear_pull = (floats_load(gains->shear + lane) * skew + floats_load(gains->lock + lane) * locked) *
                        floats_min(inverse_weft, inverse_warp);

    Vec3s on_weft = mix(weft, weft_pull * inverse_weft, warp, shear_pull);
    Vec3s on_warp = mix(warp, warp_pull * inverse_warp, weft, shear_pull);
    Vec3s from_b = mix(on_weft, weft_b, on_warp, warp_b), from_c = mix(on_weft, weft_c, on_warp, warp_c);
    move_points(points, batch->at[0] + lane, a, vec3s_add(from_b, from_c));
    quads_scatter(points, batch->at[1] + lane, vec3s_sub(b.at, vec3s_scale(from_b, b.fourth)), b.fourth);
    quads_scatter(points, batch->at[2] + lane, vec3s_sub(c.at, vec3s_scale(from_c, c.fourth)), c.fourth);
}

LANES_INLINE void relax_bends(Quad *points, const BendBatch *batch, const BendGains *gains, size_t lane, bool curved)
{
    Quads at[6];
    Vec3s folds[3], impulses[3] = {0};
#pragma GCC unroll 6
    for (int k = 0; k < 6; k++)
        at[k] = quads_gather(points, batch->at[k] + lane);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        Vec3s edge = vec3s_sub(at[(k + 1) % 3].at, at[k].at);
        Vec3s own = vec3s_scale(vec3s_sub(at[(k + 2) % 3].at, at[k].at), floats_load(batch->weights[k][1] + lane));
        Vec3s far = vec3s_scale(vec3s_sub(at[3 + k].at, at[k].at), floats_load(batch->weights[k][2] + lane));
        folds[k] = vec3s_add_scaled(vec3s_add(own, far), edge, floats_load(batch->weights[k][0] + lane));
        if (curved) {
            Vec3s normal = vec3s_cross(edge, vec3s_sub(own, far));
            Floats rest = floats_load(batch->rest[k] + lane) * vec3s_inverse_length(normal);
            folds[k] = vec3s_sub(folds[k], vec3s_scale(normal, rest));
        }
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        Vec3s push = vec3s_add_scaled(mix(folds[0], floats_load(gains->at[SYMMETRIC[k][0]] + lane), folds[1],
                                          floats_load(gains->at[SYMMETRIC[k][1]] + lane)),
                                      folds[2], floats_load(gains->at[SYMMETRIC[k][2]] + lane));
        Floats edge = floats_load(batch->weights[k][0] + lane), own = floats_load(batch->weights[k][1] + lane);
        Floats far = floats_load(batch->weights[k][2] + lane);
        impulses[k] = vec3s_add_scaled(impulses[k], push, -(edge + own + far));
        impulses[(k + 1) % 3] = vec3s_add_scaled(impulses[(k + 1) % 3], push, edge);
        impulses[(k + 2) % 3] = vec3s_add_scaled(impulses[(k + 2) % 3], push, own);
        move_points(points, batch->at[3 + k] + lane, at[3 + k], vec3s_scale(push, far));
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) // Last, because a missing far corner stands in for one of these.
        move_points(points, batch->at[k] + lane, at[k], impulses[k]);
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
    Floats forgetting = floats_all(solver->forgetting);
    for (int32_t i = model->bend_starts[zone]; solver->bending && i < model->bend_starts[zone + 1]; i++)
        for (size_t lane = 0; lane < BLOCK; lane += LANES) {
            if (model->curved)
                relax_bends(points, &model->bends[i], &solver->bend_gains[i], lane, true);
            else
                relax_bends(points, &model->bends[i], &solver->bend_gains[i], lane, false);
        }
    for (int32_t i = model->face_starts[zone]; i < model->face_starts[zone + 1]; i++)
        for (size_t lane = 0; lane < BLOCK; lane += LANES)
            relax_faces(points, &model->faces[i], &solver->face_gains[i], lane, forgetting);
    if (solver->contact_starts)
        for (int32_t i = solver->contact_starts[zone]; i < solver->contact_starts[zone + 1]; i++)
            relax_contact(points, &solver->contacts[i], progress);
}

void SIMD_NAME(cloth_predict)(const Solver *solver, size_t first_block, size_t end_block)
{
    Floats seconds = floats_all(solver->step_seconds);
    Vec3s fall = vec3s_scale(vec3s_all(solver->frame->gravity), seconds);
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
    return nudge(motion, mix(vec3s_sub(target, motion.place), floats_load(pins->pull + lane), lag,
                             floats_load(pins->drag + lane)));
}

// Coulomb friction: sliding is taken back by up to the friction times the push out.
LANES_INLINE Motion leave_planes(Motion motion, const PlaneBlock *planes, size_t lane, float progress)
{
    Vec3s normal = block_load(&planes->normal, lane);
    Floats level = floats_load(planes->level + lane) + floats_load(planes->rise + lane) * progress;
    Floats depth = floats_max(level - vec3s_dot(normal, motion.place), floats_all(0));
    Vec3s slid = vec3s_sub(motion.step, block_load(&planes->slide, lane));
    slid = vec3s_add_scaled(slid, normal, -vec3s_dot(slid, normal));
    Floats grip = floats_min(floats_load(planes->friction + lane) * depth * vec3s_inverse_length(slid), floats_all(1));
    return nudge(motion, mix(normal, depth, slid, -grip));
}

void SIMD_NAME(cloth_settle)(const Solver *solver, size_t first_block, size_t end_block, float progress)
{
    Floats seconds = floats_all(solver->step_seconds), rate = 1 / seconds;
    Vec3s fall = vec3s_scale(vec3s_all(solver->frame->gravity), seconds);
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
