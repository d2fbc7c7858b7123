#include "plush/base.h"

const char *plush_version(void) { return PLUSH_VERSION; }
