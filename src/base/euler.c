#include "base/euler.h"

#include <strings.h>

const char *const EULER_ORDER_NAMES[] = {"ZYX", "ZXY", "YXZ", "YZX", "XYZ", "XZY", NULL};

bool euler_order_named(const char *name, EulerOrder *order)
{
    for (const char *const *known = EULER_ORDER_NAMES; *known; known++)
        if (!strcasecmp(*known, name)) {
            *order = (EulerOrder){{(*known)[0] - 'X', (*known)[1] - 'X', (*known)[2] - 'X'}};
            return true;
        }
    return false;
}

Quat euler_to_quat(EulerOrder order, const double degrees[3])
{
    Quat turn = QUAT_IDENTITY;
    for (int i = 0; i < 3; i++) {
        int axis = order.axes[i];
        float radians = (float)(remainder(degrees[axis], 360) * RADIANS_PER_DEGREE);
        turn = quat_mul(turn, quat_from_axis((Vec3){axis == 0, axis == 1, axis == 2}, radians));
    }
    return turn;
}

// Bernardes and Viollet, "Quaternion to Euler angles conversion". The outer angles come as their sum and difference,
// so the turn is exact at gimbal lock too, where one of those is free and stays as it was.
void euler_follow(EulerOrder order, Quat turn, double degrees[3])
{
    static const double LOCKED = 1e-6;
    const int *axes = order.axes;
    const double v[] = {turn.x, turn.y, turn.z}, sign = axes[1] == (axes[0] + 1) % 3 ? 1 : -1;
    double first = v[axes[0]], middle = v[axes[1]], last = sign * v[axes[2]];
    double plus = hypot(turn.w + middle, first + last), minus = hypot(turn.w - middle, first - last);
    double sum = plus < LOCKED ? degrees[axes[0]] + sign * degrees[axes[2]]
                               : 2 * atan2(first + last, turn.w + middle) / RADIANS_PER_DEGREE;
    double difference = minus < LOCKED ? degrees[axes[0]] - sign * degrees[axes[2]]
                                       : 2 * atan2(first - last, turn.w - middle) / RADIANS_PER_DEGREE;
    double tilt = 2 * atan2(plus, minus) / RADIANS_PER_DEGREE - 90;
    double outer = (sum + difference) / 2, inner = sign * (sum - difference) / 2;

    const double choices[2][3] = {{outer, tilt, inner}, {outer + 180, 180 - tilt, inner + 180}};
    double steps[2][3], sizes[2] = {0};
    for (int choice = 0; choice < 2; choice++)
        for (int i = 0; i < 3; i++) {
            steps[choice][i] = remainder(choices[choice][i] - degrees[axes[i]], 360);
            sizes[choice] += fabs(steps[choice][i]);
        }
    for (int i = 0; i < 3; i++)
        degrees[axes[i]] += steps[sizes[1] < sizes[0]][i];
}

Vec3 quat_to_spin(Quat turn)
{
    Vec3 axis = {turn.x, turn.y, turn.z};
    return vec3_scale(vec3_unit(axis), copysignf(2 * atan2f(vec3_length(axis), fabsf(turn.w)), turn.w));
}

Quat quat_of_spin(Vec3 spin) { return quat_from_axis(vec3_unit(spin), vec3_length(spin)); }
