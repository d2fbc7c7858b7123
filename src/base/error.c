#include "plush/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool plush_error_set(PlushError *error, const char *format, ...)
{
    PlushError fresh; // An argument may be the old message.
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    memcpy(error->message, fresh.message, strlen(fresh.message) + 1);
    return false;
}

bool plush_error_prefix(PlushError *error, const char *format, ...)
{
    PlushError prefix;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix.message, sizeof prefix.message, format, arguments);
    va_end(arguments);
    return plush_error_set(error, "%s: %s", prefix.message, error->message);
}
