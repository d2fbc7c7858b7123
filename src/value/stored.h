// A value as bytes. Small buffers lie within them; large ones are named by digest and kept elsewhere, once.
#pragma once

#include "base/list.h"
#include "base/packed.h"
#include "value/sealed.h"

typedef LIST(const void *) BufferList;

// Appends the value to `bytes`, and its large buffers to `large`.
void stored_write(Text *bytes, BufferList *large, const Sealed *sealed);

// Fills a buffer with the content that has this digest.
typedef bool (*BufferSource)(void *context, PlushDigest digest, void *buffer);

// NULL if the bytes are damaged or a large buffer cannot be had.
const Sealed *stored_read(PlushArena *arena, Unpacker *from, BufferSource source, void *context);
