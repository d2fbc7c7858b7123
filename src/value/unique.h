// Gathering parts whose names may clash.
#pragma once

#include "base/map.h"
#include "plush/value.h"

// Start with `Gathering gathering = {arena, value}`, on an empty value.
typedef struct {
    PlushArena *arena;
    PlushValue *value;
    Map names; // To the last number that was tried after each.
} Gathering;

// Adds the part. If its name is taken it becomes NAME_2, NAME_3 and so on.
void gathering_add(Gathering *gathering, const PlushPart *part);
