// Encoding PNG.
#pragma once

#include "base/text.h"

// Appends the file for rows of 8-bit pixels, top first. Its working memory stays in the arena.
void png_encode(PlushArena *arena, const uint8_t *pixels, int width, int height, int channels, Text *file);
