extern "C" {
#include "sim/rigid/bullet.h"
}

#include <BulletCollision/CollisionShapes/btConvexPointCloudShape.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkEpaPenetrationDepthSolver.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkPairDetector.h>
#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>
#include <BulletCollision/NarrowPhaseCollision/btPointCollector.h>
#include <BulletCollision/NarrowPhaseCollision/btVoronoiSimplexSolver.h>
#include <BulletDynamics/ConstraintSolver/btSequentialImpulseConstraintSolver.h>
#include <BulletDynamics/Dynamics/btRigidBody.h>
#include <LinearMath/btConvexHullComputer.h>

#include <cmath>
#include <vector>

namespace
{

constexpr float MOST_SHRINKING = 0.4F; // Of a hull's inner radius.
constexpr float FILLING = 0.95F;       // The margin gives back this much of it, so that neighbours start apart.
constexpr float GOLDEN_ANGLE = 2.39996323F;

static_assert(sizeof(btVector3) == sizeof(PlushVec4), "Bullet must be built for single precision");

btVector3 theirs(PlushVec3 a) { return {a.x, a.y, a.z}; }
PlushVec3 ours(const btVector3 &a) { return {a.x(), a.y(), a.z()}; }

btMatrix3x3 of_columns(PlushVec3 x, PlushVec3 y, PlushVec3 z) { return {x.x, y.x, z.x, x.y, y.y, z.y, x.z, y.z, z.z}; }

float hull_volume(const PlushVec3 *points, size_t count)
{
    btConvexHullComputer hull;
    hull.compute(&points->x, sizeof *points, static_cast<int>(count), 0, 0);
    float volume = 0;
    for (int face = 0; face < hull.faces.size(); face++) {
        const auto *first = &hull.edges[hull.faces[face]];
        auto corner = [&](int index) { return hull.vertices[index] - hull.vertices[0]; };
        for (const auto *edge = first->getNextEdgeOfFace(); edge != first; edge = edge->getNextEdgeOfFace())
            volume += corner(first->getSourceVertex())
                          .triple(corner(edge->getSourceVertex()), corner(edge->getTargetVertex()));
    }
    return btFabs(volume) / 6;
}

// All of the points if they are few, and otherwise those that lie furthest out in evenly spread directions.
std::vector<btVector3> outermost(const btAlignedObjectArray<btVector3> &points, int most)
{
    std::vector<bool> chosen(points.size(), points.size() <= most);
    for (int i = 0; points.size() > most && i < most; i++) {
        float height = 1 - (2 * static_cast<float>(i) + 1) / static_cast<float>(most), reach;
        float radius = btSqrt(1 - height * height), angle = GOLDEN_ANGLE * static_cast<float>(i);
        btVector3 direction(radius * btCos(angle), height, radius * btSin(angle));
        chosen[direction.maxDot(&points[0], points.size(), reach)] = true;
    }
    std::vector<btVector3> kept;
    for (int i = 0; i < points.size(); i++)
        if (chosen[i])
            kept.push_back(points[i]);
    return kept;
}

Hull hull_of(const PlushVec3 *points, size_t count, float margin, PlushVec4 core[HULL_MOST_POINTS])
{
    btConvexHullComputer hull;
    hull.compute(&points->x, sizeof *points, static_cast<int>(count), 0, 0);
    std::vector<btVector3> kept = outermost(hull.vertices, HULL_MOST_POINTS);
    float shrunk =
        hull.compute(kept[0].m_floats, sizeof kept[0], static_cast<int>(kept.size()), margin, MOST_SHRINKING);
    if (shrunk > 0 && hull.vertices.size())
        kept = outermost(hull.vertices, HULL_MOST_POINTS);
    for (size_t i = 0; i < kept.size(); i++)
        core[i] = {kept[i].x(), kept[i].y(), kept[i].z(), 0};
    return {core, static_cast<int>(kept.size()), FILLING * btMax(shrunk, 0.F)};
}

struct Cloud : btConvexPointCloudShape {
    Cloud(const Hull &hull, float scale)
        : btConvexPointCloudShape(reinterpret_cast<btVector3 *>(const_cast<PlushVec4 *>(hull.points)), hull.count,
                                  {scale, scale, scale}, false)
    {
        setMargin(hull.margin * scale);
        m_shapeType = CUSTOM_CONVEX_SHAPE_TYPE; // So that Bullet calls the function below.
    }

    // Bullet's own search branches on every point, and is most of the cost of a contact.
    btVector3 localGetSupportingVertexWithoutMargin(const btVector3 &direction) const override
    {
        const btVector3 *points = getUnscaledPoints();
        int best = 0;
        float furthest = points[0].dot(direction);
        for (int i = 1; i < getNumPoints(); i++) {
            float reach = points[i].dot(direction);
            best += (i - best) & -static_cast<int>(reach > furthest);
            furthest = btMax(furthest, reach);
        }
        return points[best] * m_localScaling;
    }
};

// Bullet's tolerances suit things about a metre across, so the pair is scaled to that, about b.
bool approach(const Hull *a, const Placement *at_a, const Hull *b, const Placement *at_b, Approach *found)
{
    btVector3 apart = theirs(at_a->place) - theirs(at_b->place);
    float scale = 1 / (apart.length() + a->margin + b->margin + SIMD_EPSILON);
    Cloud first(*a, scale), second(*b, scale);
    btVoronoiSimplexSolver simplex;
    btGjkEpaPenetrationDepthSolver depth;
    btGjkPairDetector::ClosestPointInput input;
    input.m_transformA = btTransform(of_columns(at_a->x, at_a->y, at_a->z), apart * scale);
    input.m_transformB = btTransform(of_columns(at_b->x, at_b->y, at_b->z));
    btPointCollector result;
    btGjkPairDetector(&first, &second, &simplex, &depth).getClosestPoints(input, result, nullptr);
    if (!result.m_hasResult || !std::isfinite(result.m_distance) || !(result.m_normalOnBInWorld.length2() > 0.5F))
        return false;
    *found = {ours(result.m_pointInWorld / scale + theirs(at_b->place)), ours(result.m_normalOnBInWorld.normalized()),
              result.m_distance / scale};
    return true;
}

void add_body(std::vector<btRigidBody> &bodies, const BulletBody &body)
{
    btRigidBody &made = bodies.emplace_back(body.inverse_mass > 0 ? 1 / body.inverse_mass : 0, nullptr, nullptr);
    made.setFlags(0);
    if (body.inverse_mass == 0)
        made.setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
    made.getWorldTransform().setOrigin(theirs(body.centre));
    made.setLinearVelocity(theirs(body.velocity));
    made.setAngularVelocity(theirs(body.spin));
    // The solver reads this alone, which spares finding the principal axes.
    const_cast<btMatrix3x3 &>(made.getInvInertiaTensorWorld()) =
        of_columns(body.inverse_inertia[0], body.inverse_inertia[1], body.inverse_inertia[2]);
}

void add_contact(std::vector<btPersistentManifold> &manifolds, const std::vector<btRigidBody> &bodies,
                 const BulletContact &contact)
{
    auto &manifold = manifolds.emplace_back(&bodies[contact.a], &bodies[contact.b], 0, BT_LARGE_FLOAT, BT_LARGE_FLOAT);
    manifold.setNumContacts(contact.count);
    for (int i = 0; i < contact.count; i++) {
        btManifoldPoint &point = manifold.getContactPoint(i);
        point.m_positionWorldOnA = point.m_positionWorldOnB = theirs(contact.points[i].place);
        point.m_normalWorldOnB = theirs(contact.normal);
        point.m_distance1 = contact.points[i].gap;
        point.m_combinedFriction = contact.friction;
        point.m_combinedRestitution = contact.points[i].bounce;
        point.m_combinedRollingFriction = point.m_combinedSpinningFriction = 0;
        point.m_appliedImpulse = contact.points[i].impulse;
    }
}

template <typename Base, typename Item> std::vector<Base *> addresses(std::vector<Item> &items)
{
    std::vector<Base *> found;
    found.reserve(items.size());
    for (Item &item : items)
        found.push_back(&item);
    return found;
}

void solve(const BulletProblem *problem)
{
    std::vector<btRigidBody> bodies;
    std::vector<btPersistentManifold> manifolds;
    bodies.reserve(problem->body_count);
    manifolds.reserve(problem->contact_count);
    for (size_t i = 0; i < problem->body_count; i++)
        add_body(bodies, problem->bodies[i]);
    for (size_t i = 0; i < problem->contact_count; i++)
        add_contact(manifolds, bodies, problem->contacts[i]);

    btContactSolverInfo info;
    info.m_timeStep = problem->seconds;
    info.m_numIterations = problem->iterations;
    info.m_linearSlop = problem->slop;
    info.m_splitImpulsePenetrationThreshold = 0;
    info.m_solverMode |= SOLVER_USE_2_FRICTION_DIRECTIONS;
    btSequentialImpulseConstraintSolver().solveGroup(
        addresses<btCollisionObject>(bodies).data(), static_cast<int>(bodies.size()),
        addresses<btPersistentManifold>(manifolds).data(), static_cast<int>(manifolds.size()), nullptr, 0, info,
        nullptr, nullptr);

    for (size_t i = 0; i < problem->body_count; i++) {
        BulletBody &body = problem->bodies[i];
        const btMatrix3x3 &turn = bodies[i].getWorldTransform().getBasis();
        body.velocity = ours(bodies[i].getLinearVelocity());
        body.spin = ours(bodies[i].getAngularVelocity());
        body.shift = ours(bodies[i].getWorldTransform().getOrigin() - theirs(body.centre));
        body.turn = ours(btVector3(turn[2][1] - turn[1][2], turn[0][2] - turn[2][0], turn[1][0] - turn[0][1]) / 2);
    }
    for (size_t i = 0; i < problem->contact_count; i++)
        for (int k = 0; k < problem->contacts[i].count; k++)
            problem->contacts[i].points[k].impulse = manifolds[i].getContactPoint(k).m_appliedImpulse;
}

} // namespace

extern "C" PLUSH_API const Bullet plush_bullet = {hull_volume, hull_of, approach, solve};
