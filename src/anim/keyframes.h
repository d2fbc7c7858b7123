// Curves that pose joints, and the text file that holds them (docs/motion.md).
#pragma once

#include "anim/bezier.h"
#include "base/euler.h"
#include "formats/format.h"
#include "value/clip.h"

// Three of each, for X, Y and Z: metres, degrees and factors.
enum { CURVE_SHIFT = 0, CURVE_TURN = 3, CURVE_SCALE = 6, CURVE_COUNT = 9 };

typedef struct {
    const char *name;
    EulerOrder order;
    Bezier curves[CURVE_COUNT]; // Those with no keys change nothing.
} KeyedJoint;

typedef struct {
    const char *name;
    Bezier curve;
} KeyedAttribute;

typedef struct {
    double fps;
    LIST(KeyedJoint) joints;
    LIST(KeyedAttribute) attributes;
} Keyframes;

// The number that changes nothing.
static inline double curve_neutral(int curve) { return curve >= CURVE_SCALE; }
// Shifts a joint in its parent's axes, and turns and scales it in its own.
Local local_posed(Local local, EulerOrder order, const double numbers[CURVE_COUNT]);

// The curves that take the rest pose through the clip's keys. Between those, they follow `source` as best they can. It
// has the same skeleton, and may be the clip.
Keyframes keyframes_bake(PlushArena *arena, const Clip *clip, const Clip *source, double fps);

bool keyframes_read(FormatIo *io, const char *path, Keyframes *keyframes);
void keyframes_write(PlushArena *arena, PlushSink *sink, const Keyframes *keyframes);
