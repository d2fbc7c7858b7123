// Detailed geometry carried by tets.
#include "geo/deform/embed.h"
#include "base/text.h"
#include "geo/normals.h"
#include "nodes/body/body.h"

// How one part rides.
typedef struct {
    ptrdiff_t carrier; // A part of the tets, or -1 for all of them.
    Embedding embedding;
} Ride;

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in"), *rest = plush_input(cook, "rest");
    Ride *rides = PLUSH_NEW(arena, Ride, in->part_count);
    for (size_t p = 0; p < in->part_count; p++) {
        const PlushPart *part = &in->parts[p];
        const char *own = part->kind == PLUSH_TETS ? part->name : plush_format(arena, "%s_tets", part->name);
        const PlushPart *carrier = plush_value_find(rest, own);
        // Where names repeat, the index decides.
        if (p < rest->part_count && string_equal(rest->parts[p].name, own))
            carrier = &rest->parts[p];
        TetMesh mesh = tets_of_value(arena, carrier ? &(PlushValue){1, carrier} : rest, part->origin);
        if (mesh.tet_count == 0) {
            plush_fail(cook, "there are no tets to carry %s", part->name);
            return NULL;
        }
        rides[p].carrier = carrier ? carrier - rest->parts : -1;
        rides[p].embedding = embedding_bind(arena, &mesh, part->points, part->point_count);
    }
    return rides;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in"), *tets = plush_input(cook, "tets");
    if (in->part_count == 0)
        return true;
    const Ride *rides = check_pose_of(cook, "tets", "rest") ? plush_prepared(cook) : NULL;
    for (size_t p = 0; rides && p < in->part_count; p++) {
        PlushPart part = in->parts[p];
        const PlushValue *carrier = rides[p].carrier < 0 ? tets : &(PlushValue){1, &tets->parts[rides[p].carrier]};
        part.origin = value_origin(carrier);
        part_move(arena, &part,
                  embedding_carry(arena, &rides[p].embedding, value_points_about(arena, carrier, part.origin)));
        plush_part_remove(arena, &part, "v");
        plush_value_add(arena, plush_output(cook, "out"), &part);
    }
    return rides != NULL;
}

PLUSH_NODE(embed) = {
    .doc = "Carries geometry along with the tets that it lies in or near, smoothly. A part rides in NAME_tets if there "
           "is such a part, and otherwise in whichever tets are nearest.",
    .inputs = {{"in", PLUSH_GEOMETRY, "What rides, at rest.", .at_start = true},
               {"tets", PLUSH_TETS, "The moving tets."},
               {"rest", PLUSH_TETS, "The tets at rest.", .at_start = true, .like = "tets"}},
    .outputs = {{"out", PLUSH_GEOMETRY, "The moving geometry.", .like = "in"}},
    .prepare = prepare,
    .cook = cook,
};
