// What the files of the morph node share.
#pragma once

#include "anim/widget.h"
#include "base/map.h"
#include "plush/node.h"
#include "value/morphs.h"

struct PlushParams {
    PlushData weights, handles, widgets, inbetweens, splits;
    float tolerance;
};

// What does not depend on the weights.
typedef struct {
    size_t count; // Of parts.
    Morphs *morphs;
    PlushPart *parts; // The same, as the parts of the output `morphs`.
    NameList names;   // Of the targets on any part.
    Map places;       // From each of those to its item in `names`.
} MorphSet;

// Measures `targets` against `rest`, and then splits them. NULL on failure.
MorphSet *morph_set_build(PlushCook *cook, const PlushParams *params);
// Adds the halves that `splits` asks for to the set's morphs, in the arena. Its parts are left as they are.
bool morph_set_split(PlushCook *cook, PlushArena *arena, const PlushParams *params, MorphSet *set);
// Makes `names` and `places` again, from the morphs.
void morph_set_list_names(PlushArena *arena, MorphSet *set);
// Finds the target, or adds an empty one.
MorphTarget *morph_target_called(PlushArena *arena, Morphs *morphs, const char *name);
// The target's place in `names`. -1, with an error that starts with `user`, if there is none.
int32_t morph_set_find(PlushCook *cook, const MorphSet *set, const char *name, const char *user);
// "; did you mean 'NAME'?", or else a list of the names.
const char *morph_hint(PlushArena *arena, const char *wrong, NameList names);

// "widget 'NAME': " for the first widget that drives the target, or "".
const char *widgets_blame(PlushArena *arena, const PlushParams *params, const char *target);
// Checks the widgets against the set, and marks on its parts the faces that each is tied to.
bool widgets_attach(PlushCook *cook, const PlushParams *params, MorphSet *set);
// Adds what the handles give to a weight for each of the set's names.
bool widgets_drive(PlushCook *cook, const PlushParams *params, const MorphSet *set, float *weights);
// The widgets and their handles as JSON, for a viewer.
const char *widgets_describe(PlushArena *arena, const PlushParams *params);
