// Each lane is one pose. The middle of a span strays furthest, so it is tried first.
#include "anim/playback.h"
#include "base/lanes.h"

enum { MOST_TERMS = 24 };

typedef struct {
    Vec3s x, y, z, offset;
} Frames;

// sin(t a) / sin(a) is a power series in cos(a) - 1: Eberly, "A fast and accurate algorithm for computing SLERP".
typedef struct {
    Floats share, from[MOST_TERMS], to[MOST_TERMS];
    int known;
} Series;

LANES_INLINE void series_extend(Series *series, int count)
{
    for (int i = series->known; i < count; i++) {
        float square = (float)(i * i), scale = 1 / (float)(i * (2 * i + 1));
        series->from[i] = series->from[i - 1] * (series->from[0] * series->from[0] - square) * scale;
        series->to[i] = series->to[i - 1] * (series->share * series->share - square) * scale;
    }
    series->known = count > series->known ? count : series->known;
}

LANES_INLINE Vec3s mix(Vec3 a, Vec3 b, Floats share)
{
    return vec3s_add_scaled(vec3s_all(a), vec3s_all(vec3_sub(b, a)), share);
}

LANES_INLINE Frames locals_between(const PlainLocal *a, const PlainLocal *b, Series *series)
{
    float cosine = quat_dot(a->turn, b->turn), gap = minf(fabsf(cosine), 1) - 1, left = -gap;
    int count = 1;
    for (; left > 2e-7F && count < MOST_TERMS; count++)
        left *= -gap / 2;
    series_extend(series, count);
    Floats from = {0}, to = {0};
    for (int i = count - 1; i >= 0; i--) {
        from = from * gap + series->from[i];
        to = to * gap + series->to[i];
    }
    to = cosine < 0 ? -to : to;
    Floats x = from * a->turn.x + to * b->turn.x, y = from * a->turn.y + to * b->turn.y;
    Floats z = from * a->turn.z + to * b->turn.z, w = from * a->turn.w + to * b->turn.w;
    Vec3s twice = mix(vec3_scale(a->scale, 2), vec3_scale(b->scale, 2), series->share);
    return (Frames){vec3s_scale((Vec3s){0.5F - y * y - z * z, x * y + z * w, x * z - y * w}, twice.x),
                    vec3s_scale((Vec3s){x * y - z * w, 0.5F - x * x - z * z, y * z + x * w}, twice.y),
                    vec3s_scale((Vec3s){x * z + y * w, y * z - x * w, 0.5F - x * x - y * y}, twice.z),
                    mix(a->shift, b->shift, series->share)};
}

LANES_INLINE Vec3s turned(const Frames *by, Vec3s a)
{
    return vec3s_add_scaled(vec3s_add_scaled(vec3s_scale(by->x, a.x), by->y, a.y), by->z, a.z);
}

LANES_INLINE Floats distance2(Vec3s place, const float *marker, size_t stride)
{
    Vec3s miss =
        vec3s_sub(place, (Vec3s){floats_load(marker), floats_load(marker + stride), floats_load(marker + 2 * stride)});
    return vec3s_dot(miss, miss);
}

// For the poses from `first` on that lie before `to`.
static float block_error(const Playback *playback, size_t from, size_t to, size_t first, float most_each,
                         Frames *worlds)
{
    size_t used = min_size(LANES, to - first), stride = playback->stride;
    double start = playback->times[from], scale = 1 / (playback->times[to] - start);
    Series series;
    for (size_t lane = 0; lane < LANES; lane++)
        series.share[lane] = lane < used ? (float)((playback->times[first + lane] - start) * scale) : 0;
    series.from[0] = 1 - series.share;
    series.to[0] = series.share;
    series.known = 1;

    Floats sum = {0}, worst = {0}, reach = floats_all(playback->reach);
    const PlainLocal *a = playback->locals + from * playback->joint_count;
    const PlainLocal *b = playback->locals + to * playback->joint_count;
    for (size_t joint = 0; joint < playback->joint_count; joint++) {
        Frames own = locals_between(&a[joint], &b[joint], &series);
        if (playback->parents[joint] >= 0) {
            const Frames *above = &worlds[playback->parents[joint]];
            own = (Frames){turned(above, own.x), turned(above, own.y), turned(above, own.z),
                           vec3s_add(above->offset, turned(above, own.offset))};
        }
        worlds[joint] = own;
        if (!playback->counted[joint])
            continue;
        const float *markers = playback->markers + joint * MARKER_NUMBERS * stride + first;
        Floats origin = distance2(own.offset, markers, stride);
        Floats x = distance2(vec3s_add_scaled(own.offset, own.x, reach), markers + 3 * stride, stride);
        Floats y = distance2(vec3s_add_scaled(own.offset, own.y, reach), markers + 6 * stride, stride);
        sum += origin + x + y;
        worst = floats_max(floats_max(worst, origin), floats_max(x, y));
    }
    float total = 0;
    for (size_t lane = 0; lane < used; lane++)
        total += worst[lane] > most_each ? INFINITY : sum[lane];
    return total;
}

float SIMD_NAME(playback_error)(const Playback *playback, size_t from, size_t to, float most_sum, float most_each,
                                float *room)
{
    size_t blocks = (to - from - 1 + LANES - 1) / LANES, middle = (blocks - 1) / 2;
    float total = 0;
    for (size_t i = 0; i < blocks; i++) {
        size_t block = i % 2 ? middle + (i + 1) / 2 : middle - i / 2;
        total += block_error(playback, from, to, from + 1 + block * LANES, most_each, (Frames *)room);
        if (!(total <= most_sum) || isinf(total))
            return INFINITY;
    }
    return total;
}
