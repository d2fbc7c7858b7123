// Base64, for the buffers that a .gltf file embeds.
#pragma once

#include "base/text.h"

// Both append to `to`.
void base64_encode(Text *to, const void *bytes, size_t size);
// False if there is a character that is no digit, padding or space.
bool base64_decode(Text *to, const char *digits);
