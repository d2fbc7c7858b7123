// Solid angles are summed lane by lane and added up last, so that every vector level gives the same bits.
#include "geo/bvh/bvh_walk.h"

// Good to 1e-5, by the polynomial of Hastings.
LANES_INLINE Floats floats_atan2(Floats y, Floats x)
{
    Floats across = floats_abs(x), up = floats_abs(y);
    Floats t = floats_min(across, up) / floats_max(floats_max(across, up), floats_all(FLT_MIN)), t2 = t * t;
    Floats angle = t * (0.9998660F + t2 * (-0.3302995F + t2 * (0.1801410F + t2 * (-0.0851330F + t2 * 0.0208351F))));
    angle = floats_select(up > across, (float)(PI / 2) - angle, angle);
    angle = floats_select(x < 0, (float)PI - angle, angle);
    return floats_select(y < 0, -angle, angle);
}

// Exactly, by the formula of Van Oosterom and Strackee.
LANES_INLINE void add_leaf(const Bvh *bvh, size_t leaf, const Vec3s *point, float *angles)
{
    const TrianglePack *pack = &bvh->leaves[leaf];
    int32_t used = (int32_t)min_size(bvh->counts[0] - leaf * FAN, FAN);
    for (int first = 0; first < FAN; first += LANES) {
        Vec3s a = vec3s_sub(pack_load(pack->corners[0], first), *point);
        Vec3s b = vec3s_sub(pack_load(pack->corners[1], first), *point);
        Vec3s c = vec3s_sub(pack_load(pack->corners[2], first), *point);
        Floats to_a = floats_sqrt(vec3s_dot(a, a)), to_b = floats_sqrt(vec3s_dot(b, b));
        Floats to_c = floats_sqrt(vec3s_dot(c, c));
        Floats spread = to_a * to_b * to_c + vec3s_dot(a, b) * to_c + vec3s_dot(b, c) * to_a + vec3s_dot(c, a) * to_b;
        Floats angle = 2 * floats_atan2(vec3s_dot(a, vec3s_cross(b, c)), spread);
        angle = floats_select(lane_numbers(first) < used, angle, floats_all(0));
        floats_store(angles + first, floats_load(angles + first) + angle);
    }
}

static void add_pack(const Winding *winding, int level, size_t index, const Vec3s *point, float *angles)
{
    const DipolePack *pack = &winding->levels[level][index];
    unsigned near = 0;
    FOR_LANES (first) {
        Vec3s offset = vec3s_sub(pack_load(pack->centre, first), *point);
        Floats distance2 = vec3s_dot(offset, offset);
        Ints is_near = distance2 <= floats_load(pack->far2 + first);
        Floats cube = floats_max(distance2 * floats_sqrt(distance2), floats_all(FLT_MIN));
        Floats angle = floats_select(is_near, floats_all(0), vec3s_dot(offset, pack_load(pack->area, first)) / cube);
        floats_store(angles + first, floats_load(angles + first) + angle);
        near |= lanes_bits(is_near) << first;
    }
    for (near &= bvh_used_lanes(winding->bvh, level, index); near;) {
        size_t entry = index * FAN + take_lane(&near);
        if (level == 1)
            add_leaf(winding->bvh, entry, point, angles);
        else
            add_pack(winding, level - 1, entry, point, angles);
    }
}

float SIMD_NAME(tree_winding)(const Winding *winding, Vec3 point)
{
    Vec3s query = vec3s_all(point);
    float angles[FAN] = {0}, sum = 0;
    add_pack(winding, winding->bvh->top, 0, &query, angles);
    for (int lane = 0; lane < FAN; lane++)
        sum += angles[lane];
    return sum / (float)(4 * PI);
}
