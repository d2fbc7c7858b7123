// Wavefront OBJ. Each object is a part, and each group a flag on its faces.
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "formats/format.h"

// A corner of a face or a line. Indices count from 0 over the whole file, and are -1 if absent.
typedef struct {
    int32_t point, st, normal;
} ObjCorner;

typedef struct {
    size_t first, count; // Among the file's corners.
    int32_t groups;      // Which `g` statement is in force; -1 for none.
    const char *material;
} ObjElement;

typedef LIST(ObjElement) ObjElements;

typedef struct {
    const char *name;
    ObjElements faces, lines;
    IndexList points; // Those that are listed under its name.
} ObjObject;

typedef struct {
    LIST(Vec3d) points;
    LIST(Vec3) colors, normals; // There are as many colours as points, or none.
    LIST(Vec2) sts;
    LIST(ObjCorner) corners;
    LIST(NameList) groups;
    LIST(ObjObject *) objects;
} ObjFile;

ObjFile obj_parse(FormatIo *io, const char *path);
void obj_add(FormatIo *io, Target *target, const PlushValue *value, double frame);
