#include "render/embree.h"

#include <dlfcn.h>
#include <pthread.h>

#if RTC_VERSION_MAJOR >= 4
static const char LIBRARY[] = "libembree4.so.4";
#else
static const char LIBRARY[] = "libembree3.so.3";
#endif

static Embree functions;
static PlushError failure;

static bool find_functions(void *library)
{
    bool found = true;
#define FIND(name) found = found && (functions.name = dlsym(library, "rtc" #name));
    EMBREE_FUNCTIONS(FIND)
#undef FIND
    return found;
}

static void load(void)
{
    void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    if (!library || !find_functions(library))
        plush_error_set(&failure, "pictures need Embree %d, from the package libembree-dev: %s", RTC_VERSION_MAJOR,
                        dlerror());
}

const Embree *embree_load(PlushError *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!*failure.message)
        return &functions;
    *error = failure;
    return NULL;
}
