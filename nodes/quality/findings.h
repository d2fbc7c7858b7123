// What the measuring nodes hand to gates and reports: a point for each part and measure, at its worst place.
#pragma once

#include "base/list.h"
#include "geo/contact/faults.h"
#include "plush/node.h"

typedef struct {
    const char *part, *measure;
    const char *detail; // Counts and sizes, in words.
    float share, limit; // Percent of the part's elements at fault, and how many may be.
    Vec3d place;
} Finding;

typedef LIST(Finding) Findings;

typedef struct {
    const char *name;
    const char *fault; // Follows "N of M".
    const char *unit;  // Of the worst; NULL leaves that unsaid.
    float per_unit;
} Measure;

#define LIMIT_PARAM(field, percent, what)                                                                              \
    PLUSH_FLOAT(field, .value = percent, .range = {0, 100}, .unit = "%", .doc = "The limit on " what)

void findings_add(PlushArena *arena, Findings *findings, const char *part, const Measure *measure, Tally tally,
                  Vec3d origin, float limit);
// Makes them the node's output, as one part.
void findings_output(PlushCook *cook, const Findings *findings, const char *name);
// Appends those in a value. Fails if it does not hold findings.
bool findings_read(PlushCook *cook, const PlushValue *value, Findings *findings);

static inline bool finding_fails(const Finding *finding) { return finding->share > finding->limit; }

// The skin at rest, which the measures scale with and refit.
typedef struct {
    TriMesh mesh;
    const Bvh *tree;
    float size; // 1 for an adult, or with no skin.
} RestSkin;

// From the input `skin_rest`, in `prepare`.
RestSkin rest_skin(PlushCook *cook);
// The input `skin`, about its own origin, or `fallback`'s if it is empty. Fails unless it has the points of `rest`.
bool posed_skin(PlushCook *cook, const RestSkin *rest, const PlushValue *fallback, Solid *solid);

#define SKIN_REST_PORT                                                                                                 \
    {                                                                                                                  \
        "skin_rest", PLUSH_MESH, "The skin in the bind pose.", .optional = true, .at_start = true, .like = "skin"      \
    }
