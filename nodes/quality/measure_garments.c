// Measures what is wrong with simulated garments.
#include "nodes/geometry/edit.h"
#include "nodes/quality/findings.h"

static const Measure PENETRATION = {"penetration", "points are inside the skin", " mm", 1000};
static const Measure PINCH = {"pinch", "points are inside skin that runs into itself", " mm", 1000};
static const Measure CROSSINGS = {"crossings", "triangles cut other cloth"};
static const Measure STRAIN = {"strain", "edges are stretched or squashed", "%", 100};
static const Measure POPS = {"pops", "points jump", " mm", 1000};
static const Measure ESCAPE = {"escape", "points have left the body", " m", 1};

struct PlushParams {
    float penetration, pinch, crossings, strain, pops, escape;
    float depth, max_stretch, pop_length;
};

typedef struct {
    RestSkin skin;
    TriMesh cloth;
    const Bvh *tree;
    const SurfaceHit *feet; // The skin under each point.
    RestLengths *lengths;   // For each part.
} Rest;

// With no pre-roll, the first frame holds the garments as they were modelled. Dropping from that shape is no pop.
static bool sees_pops(double frame, PlushRange range)
{
    return frame - 2 >= range.first + (range.preroll == 0) && frame + 1 <= range.last;
}

static void needs(PlushNeeds *needs, const PlushParams *params)
{
    (void)params;
    double frame = plush_needs_frame(needs);
    bool is_windowed = sees_pops(frame, plush_needs_range(needs));
    for (int step = is_windowed ? -2 : 0; step <= is_windowed; step++) {
        plush_need(needs, "in", 0, frame + step);
        plush_need(needs, "skin", PLUSH_EVERY_WIRE, frame + step);
    }
    plush_need_now(needs, "render", PLUSH_EVERY_WIRE);
}

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *cloth = plush_input(cook, "rest");
    Rest *rest = PLUSH_NEW(arena, Rest, 1);
    rest->skin = rest_skin(cook);
    rest->cloth = trimesh_of_value(arena, cloth, rest->skin.mesh.origin);
    rest->tree = bvh_of_triangles(arena, &rest->cloth);
    rest->feet = bvh_closest_each(arena, rest->skin.tree, rest->cloth.points, rest->cloth.point_count, INFINITY);
    rest->lengths = PLUSH_NEW_RAW(arena, RestLengths, cloth->part_count);
    for (size_t p = 0; p < cloth->part_count; p++)
        rest->lengths[p] = rest_lengths(arena, &cloth->parts[p]);
    return rest;
}

// One for each part; nothing is tested at the ends of the shot. NULL on failure.
static const Tally *tally_pops(PlushCook *cook, const Rest *rest, Vec3d origin, float jump)
{
    PlushArena *arena = plush_scratch(cook);
    Tally *tallies = PLUSH_NEW(arena, Tally, rest->cloth.part_count);
    const Vec3 *cloth[POP_FRAMES], *skin[POP_FRAMES];
    if (!sees_pops(plush_frame(cook), plush_range(cook)))
        return tallies;
    for (size_t k = 0; k < POP_FRAMES; k++) {
        const PlushValue *garments = plush_needed(cook, "in", k);
        const PlushValue *body = plush_wire_count(cook, "skin") ? plush_needed(cook, "skin", k) : &(PlushValue){0};
        if (!check_same_points(cook, garments, "a nearby frame", plush_input(cook, "in"), "`in`") ||
            !check_same_points(cook, body, "a nearby frame", plush_input(cook, "skin"), "`skin`"))
            return NULL;
        cloth[k] = value_points_about(arena, garments, origin);
        skin[k] = value_points_about(arena, body, origin);
    }
    for (size_t p = 0; p < rest->cloth.part_count; p++)
        for (size_t i = rest->cloth.point_starts[p]; i < rest->cloth.point_starts[p + 1]; i++) {
            Vec3 track[POP_FRAMES], under[POP_FRAMES] = {{0}};
            const SurfaceHit *foot = &rest->feet[i];
            for (size_t k = 0; k < POP_FRAMES; k++) {
                track[k] = cloth[k][i];
                if (foot->triangle >= 0)
                    under[k] = trimesh_blend(&rest->skin.mesh, skin[k], (size_t)foot->triangle, foot->weights);
            }
            tally_add(&tallies[p], pop_size(track, under), jump, track[2]);
        }
    return tallies;
}

// No swing takes cloth further from the body than its gap at rest and the length of all the garments.
static Tally tally_escape(const Rest *rest, Box body, const TriMesh *cloth, size_t part)
{
    Tally tally = {0};
    float length = vec3_length(box_size(bvh_bounds(rest->tree)));
    for (size_t i = cloth->point_starts[part]; rest->skin.mesh.triangle_count && i < cloth->point_starts[part + 1];
         i++) {
        Vec3 point = cloth->points[i];
        tally_add(&tally, vec3_distance(point, vec3_min(vec3_max(point, body.low), body.high)),
                  length + rest->feet[i].distance, point);
    }
    return tally;
}

static void add_depths(PlushCook *cook, const PlushParams *params, const Rest *rest, Solid *skin, Findings *findings)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *seen = plush_input(cook, plush_input(cook, "render")->part_count ? "render" : "in");
    for (size_t p = 0; skin->mesh.triangle_count && p < seen->part_count; p++) {
        const PlushPart *part = &seen->parts[p];
        Tally inside, pinched;
        tally_inside(arena, skin, plush_part_points_about(arena, part, skin->mesh.origin), part->point_count,
                     params->depth * rest->skin.size, &inside, &pinched);
        findings_add(arena, findings, part->name, &PENETRATION, inside, skin->mesh.origin, params->penetration);
        findings_add(arena, findings, part->name, &PINCH, pinched, skin->mesh.origin, params->pinch);
    }
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in");
    if (in->part_count == 0)
        return true;
    const Rest *rest =
        check_same_points(cook, in, "`in`", plush_input(cook, "rest"), "`rest`") ? plush_prepared(cook) : NULL;
    Solid skin;
    if (!rest || !posed_skin(cook, &rest->skin, in, &skin))
        return false;
    Vec3d origin = skin.mesh.origin;
    const Tally *pops = tally_pops(cook, rest, origin, params->pop_length * rest->skin.size);
    if (!pops)
        return false;
    TriMesh cloth = rest->cloth;
    cloth.points = value_points_about(arena, in, origin);
    const Tally *crossings = tally_crossings(arena, &cloth, bvh_posed(arena, rest->tree, cloth.points));
    Box body = box_of_points(skin.mesh.points, skin.mesh.point_count);
    Findings findings = {0};
    add_depths(cook, params, rest, &skin, &findings);
    for (size_t p = 0; p < in->part_count; p++) {
        const char *name = in->parts[p].name;
        Tally strain = tally_strain(&rest->lengths[p], cloth.points + cloth.point_starts[p], params->max_stretch / 100);
        findings_add(arena, &findings, name, &CROSSINGS, crossings[p], origin, params->crossings);
        findings_add(arena, &findings, name, &STRAIN, strain, origin, params->strain);
        findings_add(arena, &findings, name, &POPS, pops[p], origin, params->pops);
        findings_add(arena, &findings, name, &ESCAPE, tally_escape(rest, body, &cloth, p), origin, params->escape);
    }
    findings_output(cook, &findings, "/findings/garments");
    return true;
}

PLUSH_NODE(measure_garments) = {
    .doc = "Measures penetration, crossings, strain, pops and escape. Lengths are an adult's, and scale with the skin.",
    .inputs = {{"in", PLUSH_MESH, "The simulated garments."},
               {"skin", PLUSH_MESH, "The body.", .optional = true},
               {"render", PLUSH_GEOMETRY, "The garments as they are seen, to test for penetration instead.",
                .optional = true},
               {"rest", PLUSH_MESH, "`in`, in the bind pose.", .optional = true, .at_start = true, .like = "in"},
               SKIN_REST_PORT},
    .outputs = {{"out", PLUSH_POINTS, "Findings, for `quality_gate` and `quality_report`."}},
    .params =
        {
            LIMIT_PARAM(penetration, 0.1, "points more than `depth` inside the skin."),
            LIMIT_PARAM(pinch, 5, "such points that have nowhere to go."),
            LIMIT_PARAM(crossings, 1, "triangles that cut any garment."),
            LIMIT_PARAM(strain, 1,
                        "edges that are more than `max_stretch` from their length in the flat panels, or at rest."),
            LIMIT_PARAM(pops, 2, "points that move `pop_length` more suddenly than the body explains."),
            LIMIT_PARAM(escape, 0, "points that have fallen off or exploded."),
            PLUSH_FLOAT(depth, .value = 0.001, .range = {0, 1000}, .unit = "m", .doc = "See `penetration`."),
            PLUSH_FLOAT(max_stretch, .value = 15, .range = {0, 1e6}, .unit = "%", .doc = "See `strain`."),
            PLUSH_FLOAT(pop_length, .value = 0.01, .range = {0, 1000}, .unit = "m", .doc = "See `pops`."),
        },
    .needs = needs,
    .prepare = prepare,
    .cook = cook,
};
