// The functions of FORMAT_USD that lie outside read.c, which defines it.
#pragma once

#include "formats/format.h"

void usd_add(FormatIo *io, Target *target, const PlushValue *value, double frame);
void usd_finish(FormatIo *io, Target *target);
struct Clip usd_read_clip(FormatIo *io, const ClipOptions *options);
void usd_write_clip(FormatIo *io, const ClipOptions *options, const struct Clip *clip);
