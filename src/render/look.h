// What a part is made of, to the eye.
#pragma once

#include "base/vec.h"
#include "plush/value.h"

typedef struct {
    const Vec3 *color;    // Linear. NULL: the part's Cd, or else a colour from a palette.
    const char *color_by; // An attribute to show instead, on the parts that have it; or NULL.
    Vec2 color_range;     // The numbers at the two ends of its ramp. If they are equal, its least and greatest.
    float gloss;          // From 0, chalk, to 1, wet.
    float sheen;          // The glow of a nap seen edge on, from 0 to 1.
    float min_width;      // Pixels. Thinner curves and points are drawn this wide.
    int max_hairs;        // Of a part with more curves, this many are drawn, and wider. At least 1.
} Look;

#define LOOK_DEFAULT ((Look){.gloss = 0.25F, .sheen = 0.2F, .min_width = 0.3F, .max_hairs = 300000})

// One colour for each element of a domain.
typedef struct {
    PlushDomain domain;
    const Vec3 *colors;
} Paint;

// `ordinal` picks from the palette.
Paint paint_of_part(PlushArena *arena, const PlushPart *part, const Look *look, size_t ordinal);
