#include "sim/cloth/panels.h"

#include "base/list.h"

#include <string.h>

static const float MOST_UNEVEN = 1.35F; // Between the tenth and the ninetieth percentile of the edges' scales.
static const float MOST_OFF_METRES = 1.5F;

static bool fills_unit_square(const Vec2 *st, size_t count)
{
    Box box = BOX_EMPTY;
    for (size_t i = 0; i < count; i++)
        box = box_add(box, (Vec3){st[i].x, st[i].y, 0});
    return box.low.x == 0 && box.low.y == 0 && box.high.x == 1 && box.high.y == 1;
}

static float percentile(const uint64_t *sorted_bits, size_t count, size_t percent)
{
    uint32_t bits = (uint32_t)sorted_bits[count * percent / 100];
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

float panels_unit(PlushArena *arena, const TriMesh *mesh, const Vec2 *st)
{
    size_t corner_count = 3 * mesh->triangle_count, count = 0;
    uint64_t *scales = PLUSH_NEW_RAW(arena, uint64_t, corner_count); // Positive floats sort as their bits do.
    for (size_t t = 0; t < mesh->triangle_count; t++)
        for (size_t k = 0, next = 2; k < 3; next = k++) {
            const int32_t *at = mesh->triangles[t].at;
            float flat = vec2_length(vec2_sub(st[3 * t + k], st[3 * t + next]));
            if (flat == 0)
                continue;
            float scale = vec3_distance(mesh->points[at[k]], mesh->points[at[next]]) / flat;
            uint32_t bits;
            memcpy(&bits, &scale, sizeof bits);
            scales[count++] = bits;
        }
    if (2 * count <= corner_count || fills_unit_square(st, corner_count))
        return 0;
    sort_keys(arena, scales, NULL, count);
    if (percentile(scales, count, 90) > MOST_UNEVEN * percentile(scales, count, 10))
        return 0;
    float unit = percentile(scales, count, 50);
    return unit < MOST_OFF_METRES && unit > 1 / MOST_OFF_METRES ? 1 : unit;
}
