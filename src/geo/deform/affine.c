#include "geo/deform/affine.h"

#include "value/part.h"
#include "value/select.h"

enum { GRAIN = 1 << 16 };

typedef struct {
    Mat3 axes;
    Vec3 offset;
    bool unit; // Results are brought back to unit length.
    const Vec3 *from;
    Vec3 *to;
} Move;

static void move_chunk(void *context, PlushChunk chunk)
{
    const Move *move = context;
    SIMD_CALL(affine_kernel)
    (&move->axes, move->offset, move->from + chunk.begin, move->to + chunk.begin, chunk.end - chunk.begin);
    for (size_t i = chunk.begin; move->unit && i < chunk.end; i++)
        move->to[i] = vec3_unit(move->to[i]);
}

static void move_all(Move move, const Vec3 *from, Vec3 *to, size_t count)
{
    move.from = from;
    move.to = to;
    plush_parallel(count, GRAIN, move_chunk, &move);
}

static bool only_shifts(const Transform *t)
{
    Transform rest = TRANSFORM_IDENTITY;
    return vec3d_equal(t->x, rest.x) && vec3d_equal(t->y, rest.y) && vec3d_equal(t->z, rest.z);
}

void part_turn_faces(PlushArena *arena, PlushPart *part)
{
    if (!part->corner_count)
        return;
    PlushPart before = *part;
    int32_t *corners = plush_part_new_corners(arena, part, part->corner_count);
    int32_t *sources = PLUSH_NEW_RAW(arena, int32_t, part->corner_count);
    for (size_t face = 0; face < part->face_count; face++)
        for (int32_t first = part->starts[face], end = part->starts[face + 1], k = first; k < end; k++) {
            sources[k] = k == first ? k : first + end - k;
            corners[k] = before.corners[sources[k]];
        }
    part_gather_attributes(arena, part, &before, PLUSH_ON_CORNER, sources);
}

PlushPart part_transformed(PlushArena *arena, const PlushPart *part, const Transform *transform)
{
    PlushPart moved = *part;
    Vec3d origin = transform_point(transform, part->origin);
    moved.origin = origin_near(origin);
    Move positions = {transform_axes(transform), vec3_from(vec3d_sub(origin, moved.origin))};
    move_all(positions, part->points, plush_part_new_points(arena, &moved, part->point_count), part->point_count);

    for (size_t i = 0; i < part->attribute_count; i++) {
        const PlushAttribute *old = &part->attributes[i];
        bool turns = (old->type == PLUSH_TYPE_VECTOR || old->type == PLUSH_TYPE_NORMAL) && !only_shifts(transform);
        if (!turns && old->type != PLUSH_TYPE_POSITION)
            continue;
        Move move = turns ? (Move){positions.axes} : positions;
        if (old->type == PLUSH_TYPE_NORMAL) {
            Transform for_normals = transform_for_normals(transform);
            move = (Move){transform_axes(&for_normals), .unit = true};
        }
        move_all(move, old->items, part_new_raw(arena, &moved, old->name, old->domain, old->type, old->count),
                 old->count);
    }
    if (transform_determinant(transform) < 0)
        part_turn_faces(arena, &moved);
    return moved;
}
