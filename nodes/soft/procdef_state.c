// The state of procdef_solve, as attributes of its output.
#include "nodes/soft/procdef.h"
#include "value/part.h"

#include <string.h>

ShapeState procdef_read_state(PlushArena *arena, const PlushValue *value, Vec3d origin)
{
    return (ShapeState){PLUSH_COPY(arena, Vec3, value_points_about(arena, value, origin), value_point_count(value)),
                        value_gather(arena, value, "v", PLUSH_TYPE_VECTOR, NULL),
                        value_gather(arena, value, ".turn", PLUSH_TYPE_VEC4, NULL),
                        value_gather(arena, value, ".touched", PLUSH_TYPE_BOOL, NULL)};
}

static void store(PlushArena *arena, PlushPart *part, const char *name, PlushType type, const void *items)
{
    memcpy(part_new_raw(arena, part, name, PLUSH_ON_POINT, type, part->point_count), items,
           part->point_count * plush_type_size(type));
}

void procdef_write_state(const Poking *poking, const Clock *clocks)
{
    PlushArena *arena = plush_scratch(poking->cook);
    const PlushValue *in = plush_input(poking->cook, "in");
    for (size_t p = 0, first = 0; p < in->part_count; first += in->parts[p++].point_count) {
        PlushPart part = in->parts[p];
        part.origin = poking->origin;
        memcpy(plush_part_new_points(arena, &part, part.point_count), poking->state.points + first,
               part.point_count * sizeof(Vec3));
        store(arena, &part, "v", PLUSH_TYPE_VECTOR, poking->state.velocities + first);
        store(arena, &part, ".turn", PLUSH_TYPE_VEC4, poking->state.turns + first);
        store(arena, &part, ".touched", PLUSH_TYPE_BOOL, poking->state.touched + first);
        for (size_t i = 0; i < poking->memories.count; i++)
            store(arena, &part, poking->memories.items[i].name, PLUSH_TYPE_FLOAT,
                  poking->memories.items[i].values + first);
        memcpy(plush_part_new_array(arena, &part, ".clock", PLUSH_TYPE_DOUBLE, 2), &clocks[p], sizeof(Clock));
        plush_value_add(arena, plush_output(poking->cook, "out"), &part);
    }
}
