// The writing half of FORMAT_BVH: Biovision's motion capture files.
#pragma once

#include "formats/format.h"
#include "value/clip.h"

void bvh_write_clip(FormatIo *io, const ClipOptions *options, const Clip *clip);
