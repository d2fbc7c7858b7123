#include "geo/lattice.h"

#include "base/vec.h"

// Fails if a primitive of that many points is absurd.
static bool primitive_fits(double point_count, PlushError *error)
{
    return point_count <= PRIMITIVE_MOST_POINTS ||
           plush_error_set(error, "%.0f points are too many: the limit is %d", point_count, PRIMITIVE_MOST_POINTS);
}

typedef struct {
    Lattice lattice;
    int32_t *starts, *corners;
    Vec2 *st;
    int32_t corner_count;
} Builder;

// Row -1 and row `rows` are the poles.
static void add_corner(Builder *builder, int row, int column)
{
    const Lattice *lattice = &builder->lattice;
    int32_t point = row * lattice->columns + (row < 0 || row == lattice->rows ? 0 : column % lattice->columns);
    if (builder->st)
        builder->st[builder->corner_count] =
            (Vec2){(float)column / (float)(lattice->columns - !lattice->closed),
                   1 - (float)(row + lattice->poles) / (float)(lattice->rows - 1 + 2 * lattice->poles)};
    builder->corners[builder->corner_count++] = row < 0 ? 0 : point + lattice->poles;
}

static void end_face(Builder *builder) { *++builder->starts = builder->corner_count; }

static void add_faces(Builder *builder)
{
    const Lattice *lattice = &builder->lattice;
    for (int row = -lattice->poles; row < lattice->rows - !lattice->poles; row++) {
        plush_poll();
        for (int column = 0; column < lattice->columns - !lattice->closed; column++) {
            add_corner(builder, row, column);
            add_corner(builder, row + 1, column);
            if (row + 1 < lattice->rows)
                add_corner(builder, row + 1, column + 1);
            if (row >= 0)
                add_corner(builder, row, column + 1);
            end_face(builder);
        }
    }
    for (int end = 0; end < 2 * lattice->caps; end++) {
        for (int column = 0; column < lattice->columns; column++)
            add_corner(builder, end ? lattice->rows - 1 : 0, end ? lattice->columns - 1 - column : column);
        end_face(builder);
    }
}

Vec3 *lattice_create(PlushArena *arena, PlushPart *part, Lattice lattice, PlushError *error)
{
    if (!primitive_fits((double)lattice.rows * lattice.columns, error))
        return NULL;
    size_t across = (size_t)lattice.columns - !lattice.closed, quads = across * ((size_t)lattice.rows - 1);
    size_t triangles = lattice.poles ? 2 * across : 0, caps = lattice.caps ? 2 : 0;
    part->kind = PLUSH_MESH;
    Builder builder = {lattice, plush_part_new_starts(arena, part, quads + triangles + caps),
                       plush_part_new_corners(arena, part, 4 * quads + 3 * triangles + caps * across)};
    if (lattice.st)
        builder.st = plush_part_new_attribute(arena, part, "st", PLUSH_ON_CORNER, PLUSH_TYPE_VEC2);
    add_faces(&builder);
    return plush_part_new_points(arena, part, (size_t)lattice.rows * lattice.columns + (lattice.poles ? 2 : 0));
}
