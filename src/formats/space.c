#include "formats/space.h"

#include "base/text.h"
#include "value/part.h"

enum { GRAIN = 1 << 16, ORIGIN_SAMPLES = 1024 };

static bool space_is_identity(const Transform *t)
{
    return vec3d_equal(t->x, (Vec3d){1, 0, 0}) && vec3d_equal(t->y, (Vec3d){0, 1, 0}) &&
           vec3d_equal(t->z, (Vec3d){0, 0, 1}) && vec3d_equal(t->offset, (Vec3d){0});
}

typedef struct {
    const Vec3 *from;
    Vec3 *to;
    Transform transform;
} Move;

static void move_chunk(void *context, PlushChunk chunk)
{
    const Move job = *(const Move *)context;
    if (space_is_identity(&job.transform)) {
        memmove(job.to + chunk.begin, job.from + chunk.begin, (chunk.end - chunk.begin) * sizeof(Vec3));
        return;
    }
    for (size_t i = chunk.begin; i < chunk.end; i++)
        job.to[i] = vec3_from(transform_point(&job.transform, vec3d_from(job.from[i])));
}

void space_move(const Vec3 *from, Vec3 *to, size_t count, const Transform *t)
{
    plush_parallel(count, GRAIN, move_chunk, &(Move){from, to, *t});
}

static void move_part(PlushArena *arena, PlushPart *part, const Transform *t)
{
    const Vec3 *points = part->points;
    if (space_is_identity(t))
        return;
    space_move(points, plush_part_new_points(arena, part, part->point_count), part->point_count, t);
    space_move_attributes(arena, part, t);
}

void space_unplace(PlushArena *arena, PlushPart *part, const Transform *t)
{
    Transform about = *t;
    about.offset = transform_point(t, part->origin);
    part->origin = (Vec3d){0};
    move_part(arena, part, &about);
}

void space_place(PlushArena *arena, PlushPart *part, const Transform *t)
{
    const Vec3 *points = part->points;
    size_t count = part->point_count;
    Box box = BOX_EMPTY;
    for (size_t i = 0; i < count; i += count / ORIGIN_SAMPLES + 1)
        box = box_add(box, points[i]);
    part->origin = origin_near(transform_point(t, vec3d_from(count ? box_centre(box) : (Vec3){0})));
    if (!isfinite(vec3d_length(part->origin))) // It would spread one bad point to all.
        part->origin = (Vec3d){0};
    Transform about = *t;
    about.offset = vec3d_sub(t->offset, part->origin);
    move_part(arena, part, &about);
}

void space_place_doubles(PlushArena *arena, PlushPart *part, const Vec3d *points, size_t count)
{
    Box box = BOX_EMPTY;
    for (size_t i = 0; i < count; i++)
        box = box_add(box, vec3_from(points[i]));
    part->origin = origin_near(vec3d_from(count ? box_centre(box) : (Vec3){0}));
    Vec3 *placed = plush_part_new_points(arena, part, count);
    for (size_t i = 0; i < count; i++)
        placed[i] = vec3_from(vec3d_sub(points[i], part->origin));
}

static void move_attribute(PlushArena *arena, PlushPart *part, PlushAttribute old, const Transform *t)
{
    Transform applied = old.type == PLUSH_TYPE_NORMAL ? transform_for_normals(t) : *t;
    if (old.type != PLUSH_TYPE_POSITION)
        applied.offset = (Vec3d){0};
    if (space_is_identity(&applied))
        return;
    Vec3 *moved = part_new_raw(arena, part, old.name, old.domain, old.type, old.count);
    space_move(old.items, moved, old.count, &applied);
    for (size_t i = 0; old.type == PLUSH_TYPE_NORMAL && i < old.count; i++)
        moved[i] = vec3_unit(moved[i]);
}

static void scale_width(PlushArena *arena, PlushPart *part, PlushAttribute old, const Transform *t)
{
    float scale = (float)cbrt(fabs(transform_determinant(t)));
    if (scale == 1)
        return;
    float *scaled = part_new_raw(arena, part, old.name, old.domain, old.type, old.count);
    for (size_t i = 0; i < old.count; i++)
        scaled[i] = ((const float *)old.items)[i] * scale;
}

void space_move_attributes(PlushArena *arena, PlushPart *part, const Transform *t)
{
    for (size_t i = 0; i < part->attribute_count; i++) {
        PlushAttribute old = part->attributes[i];
        if (old.type == PLUSH_TYPE_VECTOR || old.type == PLUSH_TYPE_NORMAL || old.type == PLUSH_TYPE_POSITION)
            move_attribute(arena, part, old, t);
        else if (old.type == PLUSH_TYPE_FLOAT && string_equal(old.name, "width"))
            scale_width(arena, part, old, t);
    }
}

typedef struct {
    const Vec3 *points;
    Box *boxes;
} Bounding;

// Four points are twelve floats in a row, so that each lane of the inner loop keeps to one axis.
static void bound_chunk(void *context, PlushChunk chunk)
{
    enum { BATCH = 4, LANES = 3 * BATCH };
    const Bounding *job = context;
    float low[LANES], high[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        low[lane] = INFINITY;
        high[lane] = -INFINITY;
    }
    size_t i = chunk.begin;
    for (; i + BATCH <= chunk.end; i += BATCH) {
        const float *numbers = (const float *)(job->points + i);
#pragma GCC unroll 3
        for (size_t group = 0; group < LANES; group += BATCH)
            for (size_t lane = group; lane < group + BATCH; lane++) {
                low[lane] = minf(low[lane], numbers[lane]);
                high[lane] = maxf(high[lane], numbers[lane]);
            }
    }
    Box box = box_of_points(job->points + i, chunk.end - i);
    for (size_t k = 0; k < LANES; k += 3)
        box = box_join(box, (Box){{low[k], low[k + 1], low[k + 2]}, {high[k], high[k + 1], high[k + 2]}});
    job->boxes[chunk.index] = box;
}

Box space_bounds(PlushArena *arena, const Vec3 *points, size_t count)
{
    size_t chunks = plush_chunk_count(count, GRAIN);
    Bounding job = {points, PLUSH_NEW_RAW(arena, Box, chunks)};
    plush_parallel(count, GRAIN, bound_chunk, &job);
    Box box = BOX_EMPTY;
    for (size_t i = 0; i < chunks; i++)
        box = box_join(box, job.boxes[i]);
    return box;
}

float space_greatest(PlushArena *arena, const float *numbers, size_t count)
{
    Vec3 high = space_bounds(arena, (const Vec3 *)numbers, count / 3).high;
    float greatest = maxf(high.x, maxf(high.y, high.z));
    for (size_t i = count - count % 3; i < count; i++)
        greatest = maxf(greatest, numbers[i]);
    return greatest;
}
