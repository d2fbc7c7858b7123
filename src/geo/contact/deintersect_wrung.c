// Linear skinning wrings a twisted joint to a thread through which its sides cross, and smoothing only makes that
// thinner. About the limb's axis, though, radius, angle and height can each be smoothed by itself. That spreads the
// twist along a tube that stays open.
#include "geo/contact/deintersect_solve.h"

enum { POINTS_PER_SWEEP = 5, FEWEST_SWEEPS = 30, MOST_SWEEPS = 1000 };
static const float STRAIN_BEGINS = 0.15F; // The mean share by which a point's edges have shrunk or grown.
static const float STRAIN_FULL = 0.3F;    // Likewise.
static const float JOINT_REACH = 0.04F;   // Of the body's size: how far a joint extends from a fully strained point.
static const float JOINT_RIM = 0.25F;     // Of that: the width over which it fades.
static const float END_BEGINS = 0.5F;     // Of a joint's length: how near to an end a point counts towards it.
static const float END_FULL = 0.2F;       // Likewise.
static const float INNER_SAY = 0.1F;      // In placing an end: that of a point inside, where the rim has up to 0.3.
static const float TWIST_BEGINS = 1.5F;   // Radians between the ends. Less than this only makes creases.
static const float TWIST_FULL = 2.05F;    // Likewise.
static const float WAIST = 0.4F;          // Of the joint's mean radius at rest: what the tube narrows towards.
static const float SAG = 0.1F;            // Of the way there, in each sweep.
static const float FULLEST = 1.5F;        // Waists: how far a point may be moved out from the axis.
static const float HOLD = 0.5F;           // How firmly a point that is half free keeps its place.
static const float FREE_FALLOFFS = 2;     // How far inside the zone a point is wholly free.
static const float FULL_TURN = 2 * (float)PI;

// Cylindrical coordinates are kept in a Vec3, as radius, angle and height.
typedef struct {
    Vec3 origin;
    Mat3 axes;
} Cylinder;

// The surface falls into connected regions that are all loose or all firm. A joint is a loose one between two firm
// ones, its ends. The arrays have an entry for each point, and serve one joint after another.
typedef struct {
    Parting *parting;
    const float *loose; // From 0, which is firm, to 1.
    const int32_t *regions;
    int32_t *border; // For each region: how many edges join it to this joint.

    const int32_t *points;
    int32_t count, sweeps, ends[2];
    float *along;          // From 0 at one end to 1 at the other.
    Vec3 *resting, *posed; // In cylindrical coordinates,
    Vec3 *smoothed;        // like these.
    Cylinder at_rest, in_pose;
} Joint;

static Cylinder cylinder_between(Vec3 from, Vec3 to)
{
    Vec3 axis = vec3_unit(vec3_sub(to, from)), side = vec3_unit(vec3_perpendicular(axis));
    return (Cylinder){from, {side, vec3_cross(axis, side), axis}};
}

static Vec3 cylinder_measure(const Cylinder *cylinder, Vec3 point)
{
    Vec3 local = mat3_unapply(cylinder->axes, vec3_sub(point, cylinder->origin));
    return (Vec3){hypotf(local.x, local.y), atan2f(local.y, local.x), local.z};
}

static Vec3 cylinder_place(const Cylinder *cylinder, Vec3 at)
{
    return vec3_add(cylinder->origin, mat3_apply(cylinder->axes, (Vec3){at.x * cosf(at.y), at.x * sinf(at.y), at.z}));
}

static float angle_near(float angle, float target) { return target + remainderf(angle - target, FULL_TURN); }

// Finding joints.

static const float *find_loose(const Parting *parting)
{
    const DeintersectRest *rest = parting->rest;
    float *loose = PLUSH_NEW(parting->arena, float, rest->mesh.point_count), reach = JOINT_REACH * rest->size;
    for (size_t e = 0; e < rest->edges.count; e++) {
        const int32_t *ends = rest->edges.items[e].points;
        float before = vec3_distance(rest->mesh.points[ends[0]], rest->mesh.points[ends[1]]);
        float after = vec3_distance(parting->given[ends[0]], parting->given[ends[1]]);
        for (int end = 0; end < 2 && before != after; end++)
            loose[ends[end]] +=
                fabsf(after - before) / maxf(after, before) / (float)adjacency_count(&rest->neighbours, ends[end]);
    }
    for (size_t i = 0; i < rest->mesh.point_count; i++)
        loose[i] = reach * smoothstepf(STRAIN_BEGINS, STRAIN_FULL, loose[i]);
    parting_spread(parting, rest->mesh.points, loose);
    for (size_t i = 0; i < rest->mesh.point_count; i++)
        loose[i] = smoothstepf(0, JOINT_RIM * reach, loose[i]);
    return loose;
}

// Returns the points of each.
static Adjacency find_regions(Joint *joint)
{
    const DeintersectRest *rest = joint->parting->rest;
    size_t count = rest->mesh.point_count;
    int32_t *regions = sets_create(joint->parting->arena, count);
    for (size_t e = 0; e < rest->edges.count; e++) {
        const int32_t *ends = rest->edges.items[e].points;
        if ((joint->loose[ends[0]] > 0) == (joint->loose[ends[1]] > 0))
            sets_join(regions, ends[0], ends[1]);
    }
    joint->regions = regions;
    return adjacency_invert(joint->parting->arena, regions, count, sets_number(regions, count));
}

// They are the two regions with the longest borders. False if there are not two, or if no point may move.
static bool find_ends(Joint *joint)
{
    const Adjacency *neighbours = &joint->parting->rest->neighbours;
    IndexList met = {0};
    bool may_move = false;
    for (const int32_t *i = joint->points; i < joint->points + joint->count; i++) {
        may_move |= joint->parting->freedom[*i] > 0;
        for (int32_t k = neighbours->starts[*i]; k < neighbours->starts[*i + 1]; k++) {
            int32_t j = neighbours->items[k];
            if (joint->loose[j] == 0 && joint->border[joint->regions[j]]++ == 0)
                LIST_PUSH(joint->parting->arena, &met, joint->regions[j]);
        }
    }
    for (int end = 0; end < 2 && met.count >= 2; end++) {
        joint->ends[end] = met.items[0];
        for (size_t m = 0; m < met.count; m++)
            if (joint->border[met.items[m]] > joint->border[joint->ends[end]])
                joint->ends[end] = met.items[m];
        joint->border[joint->ends[end]] = 0;
    }
    for (size_t m = 0; m < met.count; m++)
        joint->border[met.items[m]] = 0;
    return may_move && met.count >= 2;
}

// Measuring one.

static void measure_along(Joint *joint)
{
    const Adjacency *neighbours = &joint->parting->rest->neighbours;
    for (const int32_t *i = joint->points; i < joint->points + joint->count; i++)
        joint->along[*i] = 0.5F;
    for (int32_t sweep = 0; sweep < joint->sweeps; sweep++)
        for (const int32_t *i = joint->points; i < joint->points + joint->count; i++) {
            float sum = 0;
            for (int32_t k = neighbours->starts[*i]; k < neighbours->starts[*i + 1]; k++) {
                int32_t j = neighbours->items[k], region = joint->regions[j];
                sum += region == joint->ends[0]   ? 0
                       : region == joint->ends[1] ? 1
                                                  : joint->along[joint->loose[j] > 0 ? j : *i];
            }
            joint->along[*i] = sum / (float)adjacency_count(neighbours, *i);
        }
}

// How much a point tells about one end. The rim tells most: further in, the shape is already spoilt.
static float say_in_end(const Joint *joint, int32_t point, int end)
{
    float loose = joint->loose[point], away = fabsf(joint->along[point] - (float)end);
    return joint->parting->rest->spacing[point] * smoothstepf(END_BEGINS, END_FULL, away) * loose *
           (1 + INNER_SAY - loose);
}

// Its axes are zero if the ends cannot be told apart.
static Cylinder fit_cylinder(const Joint *joint, const Vec3 *points)
{
    Vec3 centres[2], first = points[joint->points[0]];
    for (int end = 0; end < 2; end++) {
        Vec3 sum = {0};
        float total = 0;
        for (const int32_t *i = joint->points; i < joint->points + joint->count; i++) {
            float say = say_in_end(joint, *i, end);
            sum = vec3_add_scaled(sum, vec3_sub(points[*i], first), say);
            total += say;
        }
        if (!(total > 0))
            return (Cylinder){0};
        centres[end] = vec3_add_scaled(first, sum, 1 / total);
    }
    return cylinder_between(centres[0], centres[1]);
}

// The mean angle by which an end has turned about the axis.
static float turn_of_end(const Joint *joint, int end)
{
    float sine = 0, cosine = 0;
    for (const int32_t *i = joint->points; i < joint->points + joint->count; i++) {
        Vec3 before = joint->resting[*i], after = joint->posed[*i];
        float say = say_in_end(joint, *i, end) * before.x * after.x;
        sine += say * sinf(after.y - before.y);
        cosine += say * cosf(after.y - before.y);
    }
    return atan2f(sine, cosine);
}

// Returns the twist from one end to the other, the short way. Each angle is counted from that at rest, along it.
static float measure_twist(Joint *joint)
{
    const Parting *parting = joint->parting;
    joint->at_rest = fit_cylinder(joint, parting->rest->mesh.points);
    joint->in_pose = fit_cylinder(joint, parting->given);
    if (vec3_length2(joint->at_rest.axes.z) == 0 || vec3_length2(joint->in_pose.axes.z) == 0)
        return 0;
    for (const int32_t *i = joint->points; i < joint->points + joint->count; i++) {
        joint->resting[*i] = cylinder_measure(&joint->at_rest, parting->rest->mesh.points[*i]);
        joint->posed[*i] = cylinder_measure(&joint->in_pose, parting->given[*i]);
    }
    float start = turn_of_end(joint, 0), twist = angle_near(turn_of_end(joint, 1) - start, 0);
    for (const int32_t *i = joint->points; i < joint->points + joint->count; i++) {
        joint->posed[*i].y = angle_near(joint->posed[*i].y, joint->resting[*i].y + start + twist * joint->along[*i]);
        joint->smoothed[*i] = joint->posed[*i];
    }
    return twist;
}

// Opening it.

static Vec3 neighbours_mean(const Joint *joint, int32_t point)
{
    const Adjacency *neighbours = &joint->parting->rest->neighbours;
    Vec3 sum = {0};
    for (int32_t k = neighbours->starts[point]; k < neighbours->starts[point + 1]; k++) {
        int32_t j = neighbours->items[k];
        if (joint->loose[j] > 0) {
            // Across the seam where the angles at rest jump by a full turn, so do these.
            float apart = joint->resting[j].y - joint->resting[point].y;
            sum = vec3_add(sum, joint->smoothed[j]);
            sum.y -= fabsf(apart) > FULL_TURN / 2 ? copysignf(FULL_TURN, apart) : 0;
        } else {
            Vec3 firm = cylinder_measure(&joint->in_pose, joint->parting->given[j]);
            sum = vec3_add(sum, (Vec3){firm.x, angle_near(firm.y, joint->posed[point].y), firm.z});
        }
    }
    return vec3_scale(sum, 1 / (float)adjacency_count(neighbours, point));
}

static void open_joint(Joint *joint, float amount)
{
    const Parting *parting = joint->parting;
    float waist = 0, *opened = parting->opened;
    for (const int32_t *i = joint->points; i < joint->points + joint->count; i++) {
        waist += WAIST * joint->resting[*i].x / (float)joint->count;
        opened[*i] = amount * joint->loose[*i] * parting->freedom[*i] *
                     smoothstepf(0, FREE_FALLOFFS * parting->options.falloff, parting->reach[*i]);
    }
    for (int32_t sweep = 0; sweep < joint->sweeps; sweep++)
        for (const int32_t *i = joint->points; i < joint->points + joint->count; i++) {
            if (opened[*i] == 0)
                continue;
            Vec3 mean = neighbours_mean(joint, *i);
            mean.x = minf(lerpf(mean.x, waist, SAG), maxf(joint->posed[*i].x, FULLEST * waist));
            joint->smoothed[*i] = vec3_lerp(joint->posed[*i], mean, opened[*i] / lerpf(HOLD, 1, opened[*i]));
        }
    for (const int32_t *i = joint->points; i < joint->points + joint->count; i++)
        if (opened[*i] > 0)
            parting->points[*i] = cylinder_place(&joint->in_pose, joint->smoothed[*i]);
}

bool parting_unwring(Parting *parting)
{
    size_t count = parting->mesh.point_count;
    Joint joint = {parting, find_loose(parting)};
    Adjacency members = find_regions(&joint);
    joint.border = PLUSH_NEW(parting->arena, int32_t, members.count);
    joint.along = PLUSH_NEW_RAW(parting->arena, float, count);
    joint.resting = PLUSH_NEW_RAW(parting->arena, Vec3, count);
    joint.posed = PLUSH_NEW_RAW(parting->arena, Vec3, count);
    joint.smoothed = PLUSH_NEW_RAW(parting->arena, Vec3, count);
    bool moved = false;
    for (size_t region = 0; region < members.count; region++) {
        joint.points = members.items + members.starts[region];
        joint.count = adjacency_count(&members, region);
        if (joint.loose[joint.points[0]] == 0 || !find_ends(&joint))
            continue;
        joint.sweeps = (int32_t)clampf((float)joint.count / POINTS_PER_SWEEP, FEWEST_SWEEPS, MOST_SWEEPS);
        measure_along(&joint);
        float amount = smoothstepf(TWIST_BEGINS, TWIST_FULL, fabsf(measure_twist(&joint)));
        if (amount > 0)
            open_joint(&joint, amount);
        moved |= amount > 0;
    }
    return moved;
}
