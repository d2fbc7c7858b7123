#include "sim/cloth/jump.h"

#include <string.h>

enum { SQUARINGS = 24 };
static const double INERTIA = 1e-3; // Settles a tie, as of points on a line, in favour of not turning.

static void square_to_unit_trace(double matrix[4][4])
{
    double square[4][4] = {{0}}, trace = 0;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            trace += matrix[i][j] * matrix[i][j];
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            for (int k = 0; k < 4; k++)
                square[i][j] += matrix[i][k] * matrix[k][j] / trace;
    memcpy(matrix, square, sizeof square);
}

// Horn's method: the best rotation is the leading eigenvector of a matrix, which squaring brings out.
static Quat best_rotation(const Vec3 *before, Vec3 from, const Vec3 *after, Vec3 to, size_t count)
{
    Vec3d x = {0}, y = {0}, z = {0};
    double bound = 1e-30;
    for (size_t i = 0; i < count; i++) {
        Vec3d a = vec3d_from(vec3_sub(before[i], from)), b = vec3d_from(vec3_sub(after[i], to));
        x = vec3d_add(x, vec3d_scale(b, a.x));
        y = vec3d_add(y, vec3d_scale(b, a.y));
        z = vec3d_add(z, vec3d_scale(b, a.z));
        bound += vec3d_length(a) * vec3d_length(b);
    }
    double matrix[4][4] = {{bound + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y},
                           {x.y + y.x, bound - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                           {z.x + x.z, y.z + z.y, bound - x.x - y.y + z.z, x.y - y.x},
                           {y.z - z.y, z.x - x.z, x.y - y.x, bound * (1 + INERTIA) + x.x + y.y + z.z}};
    for (int i = 0; i < SQUARINGS; i++)
        square_to_unit_trace(matrix);
    int best = 3;
    for (int i = 0; i < 3; i++)
        best = matrix[i][i] > matrix[best][best] ? i : best;
    const double *row = matrix[best];
    return quat_unit((Quat){(float)row[0], (float)row[1], (float)row[2], (float)row[3]});
}

static float share_felt(float amount, float limit) { return amount > limit ? limit * limit / (amount * amount) : 1; }

Jump jump_find(const Vec3 *before, const Vec3 *after, size_t count, float seconds, JumpLimits limits, Vec3 *velocity)
{
    Vec3 from = mean_of_points(before, count), to = mean_of_points(after, count);
    Vec3 change = vec3_sub(vec3_scale(vec3_sub(to, from), 1 / seconds), *velocity);
    float push_felt = share_felt(vec3_length(change), limits.acceleration * seconds);
    *velocity = vec3_add_scaled(*velocity, change, push_felt);

    Quat rotation = best_rotation(before, from, after, to, count);
    float turn_felt = share_felt(2 * acosf(minf(fabsf(rotation.w), 1)), limits.turn * seconds);
    return (Jump){push_felt < 1 || turn_felt < 1, quat_matrix(quat_slerp(rotation, QUAT_IDENTITY, turn_felt)), from,
                  vec3_add_scaled(to, *velocity, -seconds)};
}

const Vec3 *jump_start(PlushArena *arena, const Jump *jump, const Vec3 *before, const Vec3 *after, size_t count)
{
    if (!jump->happens)
        return before;
    Vec3 *carried = PLUSH_NEW_RAW(arena, Vec3, count);
    double saved = 0;
    for (size_t i = 0; i < count; i++) {
        carried[i] = jump_apply(jump, before[i]);
        saved += vec3_distance(before[i], after[i]) - vec3_distance(carried[i], after[i]);
    }
    return saved > 0 ? carried : before;
}
