// Laplacian smoothing of anything that lives on points.
#pragma once

#include "geo/adjacency.h"

typedef enum {
    BORDERS_FIXED,
    BORDERS_SLIDE, // A mesh's open edges are smoothed along themselves. The ends of curves are fixed.
    BORDERS_FREE,
} Borders;

// For each point, those that it is drawn towards.
Adjacency smooth_neighbours(PlushArena *arena, const PlushPart *part, Borders borders);

typedef struct {
    int iterations;
    float step;           // The share of the way to its neighbours' mean that a point goes each time.
    bool keep_volume;     // Follows each step by one backwards (Taubin's method), so that only fine detail goes.
    const float *weights; // Scales each point's step. NULL is 1 everywhere.
} Smoothing;

// Returns a smoothed copy of `width` numbers for each point.
float *smooth_numbers(PlushArena *arena, const Adjacency *neighbours, const float *numbers, size_t width,
                      Smoothing smoothing);
