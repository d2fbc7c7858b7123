// Value clips: an attribute's samples, taken from a series of other layers.
#pragma once

#include "formats/usd/attribute.h"

// Adds an opinion for each set of clips that these opinions, of one site, declare: just below the layer that lists the
// set's files. The clips live in the layers' arena.
void usd_clips_insert(UsdLayers *layers, PlushArena *scratch, UsdOpinions *opinions);
// Whether the clips of an opinion speak of this attribute.
bool usd_clips_hold(PlushArena *arena, const UsdOpinion *opinion, const char *name);
// Times here are those of the layer that declares the clips.
void usd_clips_span(const UsdClips *clips, double *first, double *last);
UsdValue usd_clips_value(UsdMoment *moment, const UsdOpinion *opinion, const char *name, double time);
