#include "sim/rigid/bullet.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// The shared object, which the Makefile embeds.
extern const char bullet_module[], bullet_module_end[];

static const Bullet *functions;
static PlushError failure;

// The file stays open: the loader knows a library by its path, which must not come to mean another.
static void load(void)
{
    ssize_t size = bullet_module_end - bullet_module;
    int file = memfd_create("plush-bullet", MFD_CLOEXEC);
    if (file < 0 || write(file, bullet_module, (size_t)size) != size) {
        plush_error_set(&failure, "cannot unpack the rigid body solver into memory: %s", strerror(errno));
        return;
    }
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    void *module = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!module || !(functions = dlsym(module, "plush_bullet")))
        plush_error_set(&failure, "rigid bodies need Bullet, from the package libbullet-dev: %s", dlerror());
}

const Bullet *bullet_load(PlushError *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!functions)
        *error = failure;
    return functions;
}
