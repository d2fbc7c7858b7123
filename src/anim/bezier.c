#include "anim/bezier.h"

static double cubic(double a, double b, double c, double d, double t)
{
    double s = 1 - t;
    return s * s * s * a + 3 * s * t * (s * b + t * c) + t * t * t * d;
}

// The curve's parameter at a share of the frames. With handles no longer than the span, frames never run backwards.
static double parameter_at(double out_length, double in_length, double share)
{
    enum { HALVINGS = 48 };
    if (out_length == 1.0 / 3 && in_length == 1.0 / 3)
        return share;
    double low = 0, high = 1;
    for (int i = 0; i < HALVINGS; i++)
        *(cubic(0, out_length, 1 - in_length, 1, (low + high) / 2) < share ? &low : &high) = (low + high) / 2;
    return low;
}

double bezier_at(const Bezier *curve, double frame)
{
    size_t low = 0, high = curve->count - 1;
    if (!(frame > curve->keys[low].frame) || frame >= curve->keys[high].frame)
        return curve->keys[frame >= curve->keys[high].frame ? high : low].value;
    while (high - low > 1)
        *(curve->keys[(low + high) / 2].frame <= frame ? &low : &high) = (low + high) / 2;
    const BezierKey *a = &curve->keys[low], *b = &curve->keys[high];
    double span = b->frame - a->frame;
    return cubic(a->value, a->value + a->out_slope * a->out_length * span, b->value - b->in_slope * b->in_length * span,
                 b->value, parameter_at(a->out_length, b->in_length, (frame - a->frame) / span));
}

static double secant(const BezierKey *key) { return (key[1].value - key->value) / (key[1].frame - key->frame); }

// The harmonic mean of the secants on either side (Fritsch and Butland). The ends are flat.
void bezier_smooth(Bezier *curve)
{
    for (size_t i = 0; i < curve->count; i++) {
        BezierKey *key = &curve->keys[i];
        double before = i ? secant(key - 1) : 0, after = i + 1 < curve->count ? secant(key) : 0;
        if (isnan(key->in_slope))
            key->in_slope = key->out_slope = before * after > 0 ? 2 * before * after / (before + after) : 0;
    }
}

// Least squares. A sample depends on two neighbouring slopes, so the equations are tridiagonal. A slight pull towards
// the smooth slopes settles those that the samples leave free.
void bezier_fit(PlushArena *arena, Bezier *curve, const double *frames, const double *values, size_t count)
{
    static const double PULL = 1e-4;
    BezierKey *keys = curve->keys;
    double *diagonal = PLUSH_NEW(arena, double, curve->count), *beside = PLUSH_NEW(arena, double, curve->count);
    double *right = PLUSH_NEW(arena, double, curve->count);
    bezier_smooth(curve);
    for (size_t key = 0, i = 0; key + 1 < curve->count; key++) {
        double span = keys[key + 1].frame - keys[key].frame;
        for (size_t end = key; end <= key + 1; end++) {
            diagonal[end] += PULL * span * span;
            right[end] += PULL * span * span * keys[end].out_slope;
        }
        for (; i < count && frames[i] < keys[key + 1].frame; i++) {
            double t = fmax(frames[i] - keys[key].frame, 0) / span;
            double first = span * t * (1 - t) * (1 - t), second = -span * t * t * (1 - t);
            double miss =
                values[i] - cubic(keys[key].value, keys[key].value, keys[key + 1].value, keys[key + 1].value, t);
            diagonal[key] += first * first;
            diagonal[key + 1] += second * second;
            beside[key] += first * second;
            right[key] += first * miss;
            right[key + 1] += second * miss;
        }
    }
    for (size_t key = 1; key < curve->count; key++) {
        double factor = beside[key - 1] / diagonal[key - 1];
        diagonal[key] -= factor * beside[key - 1];
        right[key] -= factor * right[key - 1];
    }
    for (size_t key = curve->count; curve->count > 1 && key-- > 0;) {
        double next = key + 1 < curve->count ? beside[key] * keys[key + 1].in_slope : 0;
        keys[key].in_slope = keys[key].out_slope = (right[key] - next) / diagonal[key];
    }
}
