// Reading and writing geometry files in a test's folder, without a graph.
#pragma once

#include "formats/format.h"

// Fails the test if the file cannot be read. The options' path is a name in the test's folder.
const PlushValue *test_read_with(ReadOptions options, double frame);
// Why the file cannot be read. Fails the test if it can.
const char *test_read_error(ReadOptions options, double frame);
// Writes values as frames 1, 2 and so on.
void test_write_frames(WriteOptions options, const PlushValue *values, size_t count);
// The world position of a point of the named part, which must be there.
PlushVec3d test_point_in(const PlushValue *value, const char *part, size_t point);

#define test_read_geometry(name, frame) test_read_with((ReadOptions){name}, frame)
#define assert_point(value, part, point, x, y, z)                                                                      \
    check_point(test_point_in(value, part, point), x, y, z, __FILE__, __LINE__)

void check_point(PlushVec3d actual, double x, double y, double z, const char *file, int line);
