// Loads the embedded module that calls Bullet.
#include "sim/rigid/bullet.h"

#include "base/native.h"

#include <dlfcn.h>
#include <stdatomic.h>

// The shared object, which the Makefile embeds.
extern const char bullet_module[], bullet_module_end[];

const Bullet *bullet_load(PlushError *error)
{
    static const Bullet *_Atomic functions;
    if (functions)
        return functions;
    void *module = native_load("plush-bullet", bullet_module, (size_t)(bullet_module_end - bullet_module), error);
    if (module)
        functions = dlsym(module, "plush_bullet");
    else
        plush_error_prefix(error, "rigid bodies need Bullet, from the package libbullet-dev");
    return functions;
}
