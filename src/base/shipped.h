// The graphs and scripts that come with plush.
#pragma once

#include "plush/base.h"

// "plush:graphs/x.yaml" becomes the path of that file under PLUSH_HOME or, without that, in the install or the checkout
// that this code was loaded from. Any other path comes back as it is.
const char *shipped_path(PlushArena *arena, const char *path);
