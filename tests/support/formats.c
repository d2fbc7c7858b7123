#include "tests/support/formats.h"

#include "base/files.h"
#include "base/vec.h"
#include "tests/support/support.h"

static const PlushValue *try_reading(ReadOptions options, double frame, PlushError *error)
{
    FormatIo io = {test_arena(), files_create(test_arena(), NULL), .error = error};
    Source source;
    PlushValue *value = PLUSH_NEW(io.arena, PlushValue, 1);
    options.path = test_path(options.path);
    return format_open(&io, &options, &source) && format_read(&io, &source, frame, value) ? value : NULL;
}

const PlushValue *test_read_with(ReadOptions options, double frame)
{
    PlushError error;
    const PlushValue *value = try_reading(options, frame, &error);
    if (!value)
        fail_msg("%s", error.message);
    return value;
}

const char *test_read_error(ReadOptions options, double frame)
{
    PlushError *error = PLUSH_NEW(test_arena(), PlushError, 1);
    if (try_reading(options, frame, error))
        fail_msg("%s was read, and should not have been", options.path);
    return error->message;
}

void test_write_frames(WriteOptions options, const PlushValue *values, size_t count)
{
    PlushError error;
    FormatIo io = {test_arena(), files_create(test_arena(), test_path(".")), .error = &error};
    Target target;
    options.frame_count = count;
    options.fps = 24;
    bool done = format_start(&io, &options, &target);
    for (size_t i = 0; done && i < count; i++)
        done = format_add(&io, &target, &values[i], (double)i + 1);
    if (!done || !format_finish(&io, &target) || !files_commit(io.files, &error))
        fail_msg("%s", error.message);
}

PlushVec3d test_point_in(const PlushValue *value, const char *part, size_t point)
{
    const PlushPart *found = plush_value_find(value, part);
    if (found && point < found->point_count)
        return vec3d_add(found->origin, vec3d_from(found->points[point]));
    fail_msg("there is no point %zu in a part named %s", point, part);
    return (Vec3d){0};
}

void check_point(PlushVec3d actual, double x, double y, double z, const char *file, int line)
{
    check_near(actual.x, x, 1e-5, "x", file, line);
    check_near(actual.y, y, 1e-5, "y", file, line);
    check_near(actual.z, z, 1e-5, "z", file, line);
}
