// What nodes have prepared during one run, kept in memory and shared between frames and between equal nodes.
#pragma once

#include "engine/cook/cook.h"

// The arena owns it.
Preparations *preparations_create(PlushArena *arena);
// Says that the owner will not cook again. What it prepared stays for a while, in case another wants the same.
void preparations_retire(Preparations *all, const void *owner);
