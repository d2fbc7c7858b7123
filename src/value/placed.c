#include "value/placed.h"

#include "value/part.h"

static const char PIVOT[] = ".pivot", AXES[] = ".axes";

void part_set_pivot(PlushArena *arena, PlushPart *part, Vec3d pivot)
{
    *(Vec3 *)plush_part_new_array(arena, part, PIVOT, PLUSH_TYPE_POSITION, 1) =
        vec3_from(vec3d_sub(pivot, part->origin));
    *(Mat3 *)plush_part_new_array(arena, part, AXES, PLUSH_TYPE_VECTOR, 3) = MAT3_IDENTITY;
}

bool part_take_frame(PlushArena *arena, PlushPart *part, Transform *frame)
{
    const Vec3 *pivot = part_array(part, PIVOT, PLUSH_TYPE_POSITION, 1),
               *axes = part_array(part, AXES, PLUSH_TYPE_VECTOR, 3);
    if (!pivot || !axes)
        return false;
    *frame = (Transform){vec3d_from(axes[0]), vec3d_from(axes[1]), vec3d_from(axes[2]),
                         vec3d_add(part->origin, vec3d_from(*pivot))};
    plush_part_remove(arena, part, PIVOT);
    plush_part_remove(arena, part, AXES);
    return true;
}
