// Soft bodies that move by stretching their own flesh.
#include "nodes/body/body.h"
#include "nodes/soft/procdef.h"
#include "value/part.h"

typedef struct {
    Vec3d origin; // Among the bodies, where floats are fine enough for a substep.
    TetMesh rest;
    const ShapeModel *model;
} Prepared;

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *rest = plush_input(cook, "rest");
    Prepared *prepared = PLUSH_NEW(arena, Prepared, 1);
    for (size_t p = 0; p < rest->part_count; p++) {
        TetMesh mesh = tets_of_part(&rest->parts[p]);
        size_t solid = 0;
        while (solid < mesh.tet_count && tet_volume(mesh.points, mesh.tets[solid]) == 0)
            solid++;
        if (solid == mesh.tet_count) {
            plush_fail(cook, "%s has %s", rest->parts[p].name,
                       solid ? "no volume at rest: wire its true shape to `rest`" : "no tets: remove the part");
            return NULL;
        }
    }
    Vec3d centre = vec3d_from(box_centre(box_of_points(rest->parts->points, rest->parts->point_count)));
    prepared->origin = vec3d_add(rest->parts->origin, (Vec3d){trunc(centre.x), trunc(centre.y), trunc(centre.z)});
    prepared->rest = tets_of_value(arena, rest, prepared->origin);
    prepared->model = shape_model_create(arena, &prepared->rest);
    return prepared;
}

// The state as `value` has it. NULL on failure.
static const Prepared *begin(PlushCook *cook, const PlushValue *value, Poking *poking)
{
    const Prepared *prepared = check_pose_of(cook, "in", "rest") ? plush_prepared(cook) : NULL;
    if (prepared)
        *poking = (Poking){cook, &prepared->rest, shape_model_neighbours(prepared->model), prepared->origin,
                           procdef_read_state(plush_scratch(cook), value, prepared->origin)};
    return prepared;
}

static void warn_if_buried(const Poking *poking, double ground_height)
{
    double depth =
        ground_height - poking->origin.y - box_of_points(poking->state.points, poking->rest->point_count).low.y;
    if (depth > tets_mean_edge(poking->rest))
        plush_warn(poking->cook,
                   "a body starts %.3g m deep in the ground, and will rise out of it: lift it, lower "
                   "`ground_height` or turn `ground` off",
                   depth);
}

static bool start(PlushCook *cook, const PlushParams *params)
{
    const PlushValue *in = plush_input(cook, "in");
    if (in->part_count == 0)
        return true;
    Poking poking;
    const Prepared *prepared = begin(cook, in, &poking);
    if (!prepared)
        return false;
    if (params->ground)
        warn_if_buried(&poking, params->ground_height);
    shape_start(prepared->model, poking.state);
    Clock *clocks = PLUSH_NEW(plush_scratch(cook), Clock, in->part_count);
    for (size_t p = 0; p < in->part_count; p++)
        clocks[p].cycle = plush_time(cook) / plush_params_for(cook, in->parts[p].name)->period;
    procdef_write_state(&poking, clocks);
    return true;
}

// A collider that is new, or has new faces, stands still for the frame.
static void gather_colliders(PlushCook *cook, Vec3d origin, ShapeFrame *frame)
{
    PlushArena *arena = plush_scratch(cook);
    LIST(ShapeCollider) colliders = {0};
    for (size_t wire = 0; wire < plush_wire_count(cook, "collider"); wire++) {
        const PlushValue *now = plush_wire(cook, "collider", wire), *before = plush_wire_before(cook, "collider", wire);
        for (size_t p = 0; p < now->part_count; p++) {
            TriMesh mesh = trimesh_of_value(arena, &(PlushValue){1, &now->parts[p]}, origin);
            bool was_there = p < before->part_count && part_is_pose_of(&before->parts[p], &now->parts[p]);
            const Vec3 *from = was_there ? plush_part_points_about(arena, &before->parts[p], origin) : mesh.points;
            if (mesh.triangle_count > 0)
                LIST_PUSH(arena, &colliders, (ShapeCollider){mesh, from});
        }
    }
    frame->colliders = colliders.items;
    frame->collider_count = colliders.count;
}

// Returns the clocks at the frame's end; NULL on failure. Fields are read at rest, where their directions belong.
static const Clock *gather_flesh(PlushCook *cook, ShapeFrame *frame)
{
    const PlushValue *in = plush_input(cook, "in"), *rest = plush_input(cook, "rest");
    Flesh *flesh = PLUSH_NEW_RAW(plush_scratch(cook), Flesh, value_point_count(in));
    Clock *clocks = PLUSH_NEW(plush_scratch(cook), Clock, in->part_count);
    frame->flesh = flesh;
    for (size_t p = 0; p < in->part_count; flesh += in->parts[p++].point_count) {
        PlushPart part = in->parts[p];
        for (const char *const *name = PLUSH_NAMES("along", "through"); *name; name++)
            if (plush_part_find(&rest->parts[p], *name))
                plush_part_share(plush_scratch(cook), &part, *plush_part_find(&rest->parts[p], *name));
        const PlushParams *params = plush_params_for(cook, part.name);
        Clock clock =
            *(const Clock *)part_array(&plush_previous(cook, "out")->parts[p], ".clock", PLUSH_TYPE_DOUBLE, 2);
        if (!flesh_of_part(cook, params, &part, clock, frame->seconds, flesh))
            return NULL;
        clocks[p] = (Clock){clock.cycle + 1 / (plush_fps(cook) * params->period), clock.seconds + frame->seconds};
    }
    return clocks;
}

static bool step(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *previous = plush_previous(cook, "out");
    if (previous->part_count == 0)
        return true;
    Poking poking;
    const Prepared *prepared = begin(cook, previous, &poking);
    if (!prepared)
        return false;
    ShapeFrame frame = {.seconds = (float)(1 / plush_fps(cook)),
                        .substeps = params->substeps,
                        .pins_before = value_points_about(arena, plush_input_before(cook, "in"), poking.origin),
                        .pins = value_points_about(arena, plush_input(cook, "in"), poking.origin),
                        .gravity = params->gravity,
                        .current = params->wind,
                        .has_ground = params->ground,
                        .bodies_collide = params->body_contact,
                        .self_contact = params->self_contact,
                        .ground = (float)(params->ground_height - poking.origin.y),
                        .thickness = params->clearance};
    const Clock *clocks = gather_flesh(cook, &frame);
    if (!clocks)
        return false;
    gather_colliders(cook, poking.origin, &frame);
    pokes_push(&poking, &params->pushes, &frame);
    pokes_drag(&poking, &params->drags, &frame);
    pokes_touch(&poking, &params->touches, &frame);
    shape_step(arena, prepared->model, &frame, poking.state);
    procdef_write_state(&poking, clocks);
    return true;
}

PLUSH_NODE(procdef_solve) = {
    .doc = "Animates soft bodies with no skeleton. The flesh round each point stretches by three cyclic charts, and "
           "shape matching makes one motion of it all. It reads the fields `along`, `through`, `amplitude`, `phase` "
           "and `pin`; without the first two, the directions are X, Y and Z.",
    .inputs = {{"in", PLUSH_TETS, "The bodies, with their fields. They start as here, at `v`, and pins follow it."},
               {"rest", PLUSH_TETS, "Their rest shape and directions.", .at_start = true, .like = "in"},
               {"collider", PLUSH_MESH, "Solids or sheets, which may move.", .optional = true, .many = true}},
    .outputs = {{"out", PLUSH_TETS, "The moving bodies, with their velocities in `v`."}},
    .params =
        {
            PLUSH_RAMP(along, .text = "1", .doc = "Length along the flow over a cycle, from 0 to 1. 1 is at rest."),
            PLUSH_RAMP(across, .text = "1", .doc = "The same across the flow, within its layer."),
            PLUSH_RAMP(through, .text = "1", .doc = "The same through the layers."),
            PLUSH_FLOAT(period, .value = 1, .range = {1e-3, 1e6}, .unit = "s", .doc = "Of a cycle. It can be keyed."),
            PLUSH_FLOAT(offset, .range = {-1e6, 1e6}, .unit = "cycles", .doc = "Where in the cycle frame 1 is."),
            PLUSH_FLOAT(amplitude, .value = 1, .range = {-100, 100}, .doc = "Scales the amplitude field."),
            PLUSH_FLOAT(ease, .value = 0.5, .range = {0, 1e6}, .unit = "s", .doc = "The charts fade in over this."),
            PLUSH_BOOL(keep_volume, .doc = "Directions with no chart give way to keep the volume, or else all three."),
            PLUSH_PAINTED(stiffness, .value = 1, .range = {0, PROCDEF_STIFFEST},
                          .doc = "Of the flesh. Four times as stiff takes twice the substeps."),
            PLUSH_FLOAT(damping, .value = 4, .range = {0, 1e4}, .unit = "1/s",
                        .doc = "Calms wobble, but not travel or spin."),
            PLUSH_INT(substeps, .value = 10, .range = {1, 10000},
                      .doc = "The fewest in a frame. `stiffness` adds more."),
            PLUSH_VEC3(gravity, .vector = {0, -9.81, 0}, .range = {-1e4, 1e4}, .unit = "m/s^2",
                       .doc = "Less buoyancy."),
            PLUSH_PAINTED(drag, .range = {0, 1e3}, .doc = "The density of the fluid against the body's: 1 in water."),
            PLUSH_VEC3(wind, .range = {-1e3, 1e3}, .unit = "m/s", .doc = "The fluid's velocity."),
            PLUSH_BOOL(ground, .value = true, .doc = "Whether there is a level ground."),
            PLUSH_DOUBLE(ground_height, .unit = "m", .doc = "Where it is."),
            PLUSH_PAINTED(friction, .value = 0.6, .range = {0, 100}, .doc = "Against ground, colliders and bodies."),
            PLUSH_BOOL(body_contact, .value = true, .doc = "Whether bodies collide with each other."),
            PLUSH_BOOL(self_contact, .value = true, .doc = "Whether a body collides with itself."),
            PLUSH_FLOAT(clearance, .value = 0.15, .range = {0.03, 1},
                        .doc = "The room kept from colliders and bodies for the embedded surface, in edge lengths."),
            PLUSH_LIST(pushes, .of = PUSH_RECORDS, .doc = "Shoves."),
            PLUSH_LIST(drags, .of = DRAG_RECORDS, .doc = "Hands that take hold, move and let go."),
            PLUSH_LIST(touches, .of = TOUCH_RECORDS, .doc = "Each sends a wave of stretch out from where it lands."),
        },
    .presets = {{"water", "{gravity: [0, 0, 0], ground: false, drag: 1, damping: 1}"},
                {"weightless", "{gravity: [0, 0, 0], ground: false}"}},
    .per_part = true,
    .prepare = prepare,
    .cook = start,
    .step = step,
};
