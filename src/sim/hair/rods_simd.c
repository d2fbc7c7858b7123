// The rod solver's substep, with a hair in each lane.
//
// The unknowns are a small rotation of each segment away from its guess. The energy of all that lies beyond a point is
// a quadratic in that point's shift and its segment's rotation, so it is folded from the tip to the root (a Riccati
// recursion), and the rotations are then read off from the root to the tip.
#include "sim/hair/beads.h"
#include "sim/hair/hair_lanes.h"

static const float FIRST_MODE = 3.516F;    // A cantilever's slowest swing, in units of sqrt(EI / density A) / L^2.
static const float MAX_CORRECTION = 0.6F;  // Radians a substep: about as far as the linear model holds.
static const float LENGTHWISE_DRAG = 0.1F; // Against that across the hair.
static const float SHORTEST_JOINT = 0.02F; // Of the hair's mean segment, for repeated points.

// Matrices, as columns.

static Mat3s mat3s_mul(const Mat3s *a, const Mat3s *b)
{
    return (Mat3s){mat3s_apply(a, b->x), mat3s_apply(a, b->y), mat3s_apply(a, b->z)};
}

// `a` crossed with each column.
LANES_INLINE Mat3s mat3s_crossed(Vec3s a, Mat3s m)
{
    return (Mat3s){vec3s_cross(a, m.x), vec3s_cross(a, m.y), vec3s_cross(a, m.z)};
}

LANES_INLINE Floats mat3s_trace(Mat3s m) { return m.x.x + m.y.y + m.z.z; }

LANES_INLINE Mat3s mat3s_add_diagonal(Mat3s m, Floats s)
{
    m.x.x += s;
    m.y.y += s;
    m.z.z += s;
    return m;
}

// Scales by `along` in the direction of a unit axis, and by `across` square to it.
LANES_INLINE Mat3s mat3s_about(Vec3s axis, Floats along, Floats across)
{
    Vec3s a = vec3s_scale(axis, along - across);
    return mat3s_add_diagonal((Mat3s){vec3s_scale(a, axis.x), vec3s_scale(a, axis.y), vec3s_scale(a, axis.z)}, across);
}

// Of a symmetric matrix with no negative eigenvalue. One that rounding could hide is raised.
LANES_INLINE Mat3s mat3s_inverse(Mat3s m)
{
    Floats scale = 1 / floats_max(mat3s_trace(m), floats_all(1e-30F));
    m = mat3s_add_diagonal(mat3s_scale(mat3s_add(m, mat3s_transpose(m)), 0.5F * scale), floats_all(2e-6F));
    Mat3s adjugate = {vec3s_cross(m.y, m.z), vec3s_cross(m.z, m.x), vec3s_cross(m.x, m.y)};
    return mat3s_scale(adjugate, scale / floats_max(vec3s_dot(m.x, adjugate.x), floats_all(1e-12F)));
}

LANES_INLINE Floats vec3s_length(Vec3s a) { return floats_sqrt(vec3s_dot(a, a)); }
LANES_INLINE Vec3s vec3s_times(Vec3s a, float s) { return vec3s_scale(a, floats_all(s)); }
LANES_INLINE Vec3s vec3s_over(Vec3s a, Floats length) { return vec3s_scale(a, 1 / (length + 1e-20F)); }

// Turns and rotation vectors, by Cayley's map.

LANES_INLINE Quats turned_by(Quats q, Vec3s rotation)
{
    return quats_unit(quats_mul((Quats){rotation, floats_all(2)}, q));
}

LANES_INLINE Floats signs_of(Floats a) { return floats_select(a < 0, floats_all(-1), floats_all(1)); }

LANES_INLINE Vec3s rotation_of(Quats q)
{
    return vec3s_scale(q.axis, 2 * signs_of(q.w) / floats_max(floats_abs(q.w), floats_all(0.8F)));
}

// How far a joint is bent and twisted, in the rest pose's axes: 4 tan(angle / 4), which rises all the way round.
LANES_INLINE Vec3s joint_strain(Quats parent, Quats child)
{
    Quats q = quats_mul(quats_inverse(parent), child);
    return vec3s_scale(q.axis, 4 * signs_of(q.w) / (1 + floats_abs(q.w)));
}

// The hairs of one step's lanes.
typedef struct {
    const Substep *substep;
    const HairBlock *block;
    const RootBlock *roots;
    size_t lane;
} Bundle;

#define LOAD(bundle, k, field)                                                                                         \
    gather_rows(&(bundle)->substep->beads[k].field, sizeof(Bead), (bundle)->roots->firsts + (bundle)->lane)
#define STORE(bundle, k, field, ...)                                                                                   \
    scatter_rows(&(bundle)->substep->beads[k].field, sizeof(Bead), (bundle)->roots->firsts + (bundle)->lane,           \
                 __VA_ARGS__)

static Bundle bundle_at(const Substep *substep, size_t slot)
{
    const Coat *coat = substep->rods->coat;
    return (Bundle){substep, &coat->blocks[slot / BLOCK], &coat->roots[slot / BLOCK], slot % BLOCK};
}

// The segment that ends at point k.
LANES_INLINE Vec3s rest_segment(const Bundle *bundle, size_t k)
{
    return block_load(&bundle->block->segments[k - 1], bundle->lane);
}

// Each segment goes on spinning as it was.
static void guess_bundle(const Bundle *bundle)
{
    const Substep *substep = bundle->substep;
    RootLanes from = roots_posed(substep->frame->before, bundle->roots, bundle->lane);
    RootLanes to = roots_posed(&substep->frame->around->pose, bundle->roots, bundle->lane);
    Quats first = from.turn, last = to.turn;
    Floats share = floats_all(substep->share), same = signs_of(vec3s_dot(first.axis, last.axis) + first.w * last.w);
    Vec3s place = vec3s_add_scaled(from.place, vec3s_sub(to.place, from.place), share);
    Quats turn = quats_unit(quats_add_scaled(quats_scale(first, 1 - share), last, share * same));
    for (size_t k = 0; k <= bundle->block->segment_count; k++) {
        if (k > 0) {
            turn = turned_by(LOAD(bundle, k, turn), vec3s_times(LOAD(bundle, k, spin).axis, substep->seconds));
            place = vec3s_add(place, quats_apply(turn, rest_segment(bundle, k)));
        }
        STORE(bundle, k, guess, (Quats){place});
        STORE(bundle, k, guess_turn, turn);
    }
}

void SIMD_NAME(guess_rod_blocks)(void *substep, PlushChunk chunk)
{
    for (size_t slot = chunk.begin * BLOCK; slot < chunk.end * BLOCK; slot += LANES) {
        Bundle bundle = bundle_at(substep, slot);
        if (bundle.lane < bundle.block->used)
            guess_bundle(&bundle);
    }
}

// For a point's shift u and its segment's rotation r: u.Au / 2 + u.Br + r.Cr / 2 - force.u - torque.r.
typedef struct {
    Mat3s a, b, c;
    Vec3s force, torque;
} Energy;

// A segment's best rotation is `free`, plus what its parent's rotation and its first point's shift bring.
typedef struct {
    Vec3s segment, free;
    Mat3s by_rotation, by_shift_transposed;
} Response;

// What the sweep from the tip carries along.
typedef struct {
    Energy energy;
    Floats mass;  // Beyond the present segment's middle.
    Vec3s pull;   // The force on that mass, but for contacts.
    Floats after; // The length of the segment after.
    Floats shortest, viscosity;
    Mat3s skin_turn;
} Sweep;

// Inertia, gravity, drag and contacts at point k.
static void add_point(const Bundle *bundle, size_t k, Vec3s tangent, Floats mass, Sweep *sweep)
{
    const RodOptions *options = bundle->substep->options;
    float rate = 1 / bundle->substep->seconds;
    Vec3s heading = vec3s_times(vec3s_sub(LOAD(bundle, k, guess).axis, LOAD(bundle, k, place).axis), rate);
    Vec3s velocity = LOAD(bundle, k, velocity).axis, air = LOAD(bundle, k, air).axis;
    Vec3s push = vec3s_add(vec3s_times(vec3s_sub(velocity, heading), rate), vec3s_all(options->gravity));

    float per_metre = options->drag * AIR_DENSITY / ((float)PI * options->radius * options->density);
    Floats drag = per_metre * vec3s_length(vec3s_cross(vec3s_sub(air, velocity), tangent));
    Mat3s resistance = mat3s_about(tangent, LENGTHWISE_DRAG * drag, drag);
    push = vec3s_scale(vec3s_add(push, mat3s_apply(&resistance, vec3s_sub(air, heading))), mass);
    Mat3s inertia = mat3s_scale(mat3s_add_diagonal(resistance, floats_all(rate)), mass * rate);

    Vec3s d = LOAD(bundle, k, diagonal).axis, s = LOAD(bundle, k, skew).axis;
    Mat3s contact = {{d.x, s.x, s.y}, {s.x, d.y, s.z}, {s.y, s.z, d.z}};
    sweep->energy.a = mat3s_add(sweep->energy.a, mat3s_add(inertia, contact));
    sweep->energy.force = vec3s_add(sweep->energy.force, vec3s_add(push, LOAD(bundle, k, force).axis));
    sweep->pull = vec3s_add(sweep->pull, push);
    sweep->mass += mass;
}

// What keeps the groom from sagging: a force, fixed in the root's frame, that cancels all the weight which a segment
// bears at rest except a pull along it. So upright hair does not buckle, and hanging hair still swings.
static Vec3s support(const Bundle *bundle, Vec3s rest_tangent, const Sweep *sweep)
{
    const RodOptions *options = bundle->substep->options;
    Vec3s weight = vec3s_scale(vec3s_all(options->gravity), sweep->mass);
    Vec3s hanging = vec3s_scale(rest_tangent, floats_max(vec3s_dot(weight, rest_tangent), (Floats){0}));
    return mat3s_apply(&sweep->skin_turn, vec3s_times(vec3s_sub(hanging, weight), 1 - options->sag));
}

// Restates the energy for the shift of the segment's first point. Tension stiffens the segment against turning.
static void cross_segment(Energy *e, Vec3s segment, Vec3s tangent, Vec3s held, Vec3s pull)
{
    Mat3s b = mat3s_add(e->b, mat3s_transpose(mat3s_crossed(segment, e->a)));
    Floats taut = floats_max(vec3s_dot(vec3s_add(pull, held), segment), (Floats){0});
    e->c = mat3s_add(mat3s_add(e->c, mat3s_about(tangent, (Floats){0}, taut)),
                     mat3s_add(mat3s_crossed(segment, b), mat3s_transpose(mat3s_crossed(segment, e->b))));
    e->b = b;
    e->torque = vec3s_add(e->torque, vec3s_cross(segment, vec3s_add(e->force, held)));
}

// Takes the segment's best rotation, which leaves the energy in terms of its parent's.
static void cross_joint(Energy *e, Mat3s stiffness, Vec3s strain, Response *response)
{
    Mat3s compliance = mat3s_inverse(mat3s_add(e->c, stiffness));
    Mat3s follows = mat3s_mul(&compliance, &stiffness), yields = mat3s_mul(&e->b, &compliance);
    response->by_rotation = follows;
    response->by_shift_transposed = yields;
    response->free = vec3s_sub(mat3s_apply(&compliance, e->torque), mat3s_apply(&follows, strain));

    Mat3s b_transposed = mat3s_transpose(e->b), follows_transposed = mat3s_transpose(follows);
    Mat3s a = mat3s_add(e->a, mat3s_scale(mat3s_mul(&yields, &b_transposed), floats_all(-1)));
    e->a = mat3s_scale(mat3s_add(a, mat3s_transpose(a)), floats_all(0.5F));
    e->force = vec3s_sub(e->force, mat3s_apply(&e->b, response->free));
    e->b = mat3s_mul(&e->b, &follows);
    e->c = mat3s_mul(&follows_transposed, &e->c);
    e->torque = vec3s_add(mat3s_unapply(&follows, e->torque), mat3s_apply(&e->c, strain));
}

static void fold_segment(const Bundle *bundle, size_t k, Sweep *sweep, Response *response)
{
    const Substep *substep = bundle->substep;
    Quats turn = LOAD(bundle, k, guess_turn), parent = LOAD(bundle, k - 1, guess_turn);
    Vec3s rest = rest_segment(bundle, k), segment = response->segment = quats_apply(turn, rest);
    Floats length = vec3s_length(rest), before = k > 1 ? vec3s_length(rest_segment(bundle, k - 1)) : (Floats){0};
    Vec3s tangent = vec3s_over(segment, length);
    add_point(bundle, k, tangent, 0.5F * (length + sweep->after), sweep);
    sweep->after = length;
    cross_segment(&sweep->energy, segment, tangent, support(bundle, vec3s_over(rest, length), sweep), sweep->pull);

    // Viscosity is a second spring, whose rest shape is that of the last substep.
    Vec3s was = joint_strain(LOAD(bundle, k - 1, turn), LOAD(bundle, k, turn));
    Vec3s strain = vec3s_add_scaled(joint_strain(parent, turn), was, -sweep->viscosity / (1 + sweep->viscosity));
    Floats bend = substep->bending * (1 + sweep->viscosity) / floats_max(0.5F * (length + before), sweep->shortest);
    cross_joint(&sweep->energy, mat3s_about(tangent, substep->options->twist * bend, bend), quats_apply(parent, strain),
                response);
}

static Sweep start_sweep(const Bundle *bundle)
{
    const Substep *substep = bundle->substep;
    size_t count = bundle->block->segment_count;
    Floats length = floats_all(1e-6F);
    for (size_t k = 1; k <= count; k++)
        length += vec3s_length(rest_segment(bundle, k));
    float per_length2 = 2 * substep->options->damping / (FIRST_MODE * sqrtf(substep->bending) * substep->seconds);
    return (Sweep){.shortest = SHORTEST_JOINT / (float)max_size(count, 1) * length,
                   .viscosity = per_length2 * length * length,
                   .skin_turn = quats_matrix(LOAD(bundle, 0, guess_turn))};
}

static void move_bead(const Bundle *bundle, size_t k, Vec3s place, Quats turn)
{
    float rate = 1 / bundle->substep->seconds;
    Vec3s spin = rotation_of(quats_mul(turn, quats_inverse(LOAD(bundle, k, turn))));
    STORE(bundle, k, velocity, (Quats){vec3s_times(vec3s_sub(place, LOAD(bundle, k, place).axis), rate)});
    STORE(bundle, k, spin, (Quats){vec3s_times(spin, rate)});
    STORE(bundle, k, place, (Quats){place});
    STORE(bundle, k, turn, turn);
}

static void solve_bundle(const Bundle *bundle, Response *responses)
{
    size_t count = bundle->block->segment_count;
    Sweep sweep = start_sweep(bundle);
    for (size_t k = count; k > 0; k--)
        fold_segment(bundle, k, &sweep, &responses[k - 1]);

    Vec3s place = LOAD(bundle, 0, guess).axis, rotation = {0}, shift = {0};
    move_bead(bundle, 0, place, LOAD(bundle, 0, guess_turn));
    for (size_t k = 1; k <= count; k++) {
        const Response *response = &responses[k - 1];
        rotation = vec3s_sub(vec3s_add(response->free, mat3s_apply(&response->by_rotation, rotation)),
                             mat3s_unapply(&response->by_shift_transposed, shift));
        Floats angle = vec3s_length(rotation);
        rotation = vec3s_scale(rotation, MAX_CORRECTION / floats_max(angle, floats_all(MAX_CORRECTION)));
        rotation = vec3s_select(angle < 1e18F, rotation, (Vec3s){0}); // Absurd settings overflow.
        shift = vec3s_add(shift, vec3s_cross(rotation, response->segment));
        Quats turn = turned_by(LOAD(bundle, k, guess_turn), rotation);
        place = vec3s_add(place, quats_apply(turn, rest_segment(bundle, k)));
        move_bead(bundle, k, place, turn);
    }
}

void SIMD_NAME(solve_rod_blocks)(void *substep, PlushChunk chunk)
{
    size_t most = bundle_at(substep, chunk.end * BLOCK - 1).block->segment_count;
    Response *responses = LANES_NEW(chunk.scratch, Response, most);
    for (size_t slot = chunk.begin * BLOCK; slot < chunk.end * BLOCK; slot += LANES) {
        Bundle bundle = bundle_at(substep, slot);
        if (bundle.lane < bundle.block->used)
            solve_bundle(&bundle, responses);
    }
}
