#include "geo/deform/repose.h"

enum { MAX_FIT_STEPS = 3000, SQUARINGS = 24 };
static const double FIT_TOLERANCE = 1e-3; // Of the first residual.
static const double ROUNDING = 2e-6;      // Of a coordinate.

// The leading eigenvector of a symmetric matrix with no negative eigenvalue, by repeated squaring. Ties go to w.
static Quat leading_vector(double m[4][4])
{
    for (int step = 0; step < SQUARINGS; step++) {
        double square[4][4] = {0}, trace = 0;
        for (int i = 0; i < 64; i++)
            square[i / 16][i / 4 % 4] += m[i / 16][i % 4] * m[i % 4][i / 4 % 4];
        for (int i = 0; i < 4; i++)
            trace += square[i][i];
        if (!(trace > 0))
            return QUAT_IDENTITY;
        for (int i = 0; i < 16; i++)
            m[i / 4][i % 4] = square[i / 4][i % 4] / trace;
    }
    int best = 3;
    for (int i = 0; i < 3; i++)
        best = m[i][i] > m[best][best] ? i : best;
    Quat q = {(float)m[best][0], (float)m[best][1], (float)m[best][2], (float)m[best][3]};
    return quat_unit(q);
}

// Horn's method.
RigidFit rigid_fit(const Vec3 *from, const Vec3 *to, size_t count)
{
    RigidFit fit = {mean_of_points(from, count), mean_of_points(to, count)};
    double s[3][3] = {0}, shift = 0, m[4][4];
    for (size_t i = 0; i < count; i++) {
        Vec3 a = vec3_sub(from[i], fit.from), b = vec3_sub(to[i], fit.to);
        for (int k = 0; k < 9; k++)
            s[k / 3][k % 3] += (double)vec3_axis(a, k / 3) * vec3_axis(b, k % 3);
        shift += (double)vec3_length(a) * vec3_length(b);
    }
    double trace = s[0][0] + s[1][1] + s[2][2];
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            m[i][j] = s[i][j] + s[j][i] + (i == j ? shift - trace : 0);
        m[i][3] = m[3][i] = s[(i + 1) % 3][(i + 2) % 3] - s[(i + 2) % 3][(i + 1) % 3];
    }
    m[3][3] = shift + trace;
    fit.turn = leading_vector(m);
    return fit;
}

// How each point's surroundings turn: normal onto normal, then about that as its edges do.
static Quat *point_turns(PlushArena *arena, const TriMesh *rest, const Adjacency *neighbours, const Vec3 *pose)
{
    TriMesh posed = {rest->point_count, rest->triangle_count, pose, rest->triangles};
    const Vec3 *before = trimesh_point_normals(arena, rest), *after = trimesh_point_normals(arena, &posed);
    Quat *turns = PLUSH_NEW_RAW(arena, Quat, rest->point_count);
    for (size_t i = 0; i < rest->point_count; i++) {
        turns[i] = QUAT_IDENTITY;
        if (vec3_length2(before[i]) == 0 || vec3_length2(after[i]) == 0)
            continue;
        Quat tilt = quat_between(before[i], after[i]);
        float sine = 0, cosine = 0;
        for (int32_t k = neighbours->starts[i]; k < neighbours->starts[i + 1]; k++) {
            Vec3 old = quat_apply(tilt, vec3_sub(rest->points[neighbours->items[k]], rest->points[i]));
            Vec3 now = vec3_sub(pose[neighbours->items[k]], pose[i]);
            sine += vec3_dot(vec3_cross(old, now), after[i]);
            cosine += vec3_dot(old, now) - vec3_dot(old, after[i]) * vec3_dot(now, after[i]);
        }
        turns[i] = quat_mul(quat_from_axis(after[i], atan2f(sine, cosine)), tilt);
    }
    return turns;
}

static Vec3 edge_sum(const Adjacency *neighbours, const Vec3 *points, int32_t i)
{
    Vec3 sum = vec3_scale(points[i], (float)adjacency_count(neighbours, i));
    for (int32_t k = neighbours->starts[i]; k < neighbours->starts[i + 1]; k++)
        sum = vec3_sub(sum, points[neighbours->items[k]]);
    return sum;
}

// Adds what point i wants of the edge from j to it. Each end has half a say.
static void want_edge(Vec3 *sums, int32_t i, int32_t j, Vec3 edge)
{
    sums[i] = vec3_add_scaled(sums[i], edge, 0.5F);
    sums[j] = vec3_add_scaled(sums[j], edge, -0.5F);
}

// Moves the points until their edge sums are `sums`, by conjugate gradients. Each piece keeps its centre.
static void fit_edges(PlushArena *arena, const Adjacency *neighbours, const Vec3 *sums, Vec3 *points)
{
    int32_t count = (int32_t)neighbours->count;
    Vec3 *residual = PLUSH_NEW_RAW(arena, Vec3, count), *image = PLUSH_NEW_RAW(arena, Vec3, count);
    double error = 0, noise = 0;
    for (int32_t i = 0; i < count; i++) {
        residual[i] = vec3_sub(sums[i], edge_sum(neighbours, points, i));
        error += vec3_length2(residual[i]);
        noise += ROUNDING * ROUNDING * vec3_length2(points[i]);
    }
    Vec3 *direction = PLUSH_COPY(arena, Vec3, residual, count);
    double enough = fmax(error * FIT_TOLERANCE * FIT_TOLERANCE, noise);
    for (int step = 0; step < MAX_FIT_STEPS && error > enough; step++) {
        plush_poll();
        double curvature = 0, next = 0;
        for (int32_t i = 0; i < count; i++) {
            image[i] = edge_sum(neighbours, direction, i);
            curvature += vec3_dot(image[i], direction[i]);
        }
        float along = curvature > 0 ? (float)(error / curvature) : 0;
        for (int32_t i = 0; i < count; i++) {
            points[i] = vec3_add_scaled(points[i], direction[i], along);
            residual[i] = vec3_add_scaled(residual[i], image[i], -along);
            next += vec3_length2(residual[i]);
        }
        for (int32_t i = 0; i < count; i++)
            direction[i] = vec3_add_scaled(residual[i], direction[i], (float)(next / error));
        error = next;
    }
}

void repose_between(PlushArena *arena, const TriMesh *rest, const Vec3 *pose, float share, Vec3 *points)
{
    Edges edges = trimesh_edges(arena, rest);
    Adjacency neighbours = edges_neighbours(arena, &edges, rest->point_count);
    const Quat *turns = point_turns(arena, rest, &neighbours, pose);
    RigidFit whole = rigid_fit(rest->points, pose, rest->point_count);
    Quat back = quat_inverse(whole.turn), partly = quat_slerp(QUAT_IDENTITY, whole.turn, share);
    Vec3 *sums = PLUSH_NEW(arena, Vec3, rest->point_count);
    for (int32_t i = 0; i < (int32_t)rest->point_count; i++) {
        Vec3 local =
            vec3_lerp(vec3_sub(rest->points[i], whole.from), quat_apply(back, vec3_sub(pose[i], whole.to)), share);
        points[i] = quat_apply(partly, local);
        Quat turn = quat_mul(partly, quat_slerp(QUAT_IDENTITY, quat_mul(back, turns[i]), share));
        for (int32_t k = neighbours.starts[i]; k < neighbours.starts[i + 1]; k++) {
            int32_t j = neighbours.items[k];
            Vec3 unturned = quat_apply(quat_inverse(turns[i]), vec3_sub(pose[i], pose[j]));
            want_edge(sums, i, j,
                      quat_apply(turn, vec3_lerp(vec3_sub(rest->points[i], rest->points[j]), unturned, share)));
        }
    }
    fit_edges(arena, &neighbours, sums, points);
    for (size_t i = 0; i < rest->point_count; i++)
        points[i] = vec3_add(points[i], vec3_lerp(whole.from, whole.to, share));
}

float farthest_apart(const Vec3 *first, const Vec3 *second, size_t count)
{
    float most = 0;
    for (size_t i = 0; i < count; i++)
        most = maxf(most, vec3_length2(vec3_sub(first[i], second[i])));
    return sqrtf(most);
}
