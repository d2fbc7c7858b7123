// What the nodes that read and write files share.
#pragma once

#include "formats/format.h"
#include "plush/node.h"

static inline FormatIo io_begin(PlushCook *cook)
{
    return (FormatIo){plush_scratch(cook), plush_files(cook), .error = plush_error(cook)};
}

// Hands on the warnings, and returns `done`.
static inline bool io_end(PlushCook *cook, const FormatIo *io, bool done)
{
    for (size_t i = 0; i < io->warnings.count; i++)
        plush_warn(cook, "%s", io->warnings.items[i]);
    return done;
}
