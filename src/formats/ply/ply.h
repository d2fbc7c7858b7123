// Stanford PLY, as text or binary. A file is one mesh or one cloud of points.
#pragma once

#include "formats/format.h"

typedef struct {
    const char *name, *alias;
    size_t size;
    enum { PLY_SIGNED, PLY_UNSIGNED, PLY_REAL } kind;
} PlyType;

// A property of an element, with its numbers for every row.
typedef struct {
    const char *name;
    const PlyType *type, *count_type; // The latter is NULL unless each row has a list.
    LIST(double) numbers;
    IndexList counts;
} PlyColumn;

typedef struct {
    const char *name;
    size_t rows;
    LIST(PlyColumn) columns;
} PlyElement;

typedef LIST(PlyElement) PlyElements;

PlyElements ply_parse(FormatIo *io, const char *path);
void ply_add(FormatIo *io, Target *target, const PlushValue *value, double frame);
