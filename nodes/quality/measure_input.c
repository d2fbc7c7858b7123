// Measures what is wrong with the animation, before anything is simulated.
#include "nodes/geometry/edit.h"
#include "nodes/quality/findings.h"

static const Measure FLIPS = {"flips", "triangles turn over in one frame, as when a joint flips", " degrees", 1};
static const Measure JUMPS = {"jumps", "points jump in one frame, as when pre-roll is missing", " m", 1};
static const Measure BURIED = {"bind_pose", "points start inside the skin, which may not be in its bind pose", " mm",
                               1000};
static const Measure UPROOTED = {"bind_pose", "roots start off the skin, which may not be in its bind pose", " mm",
                                 1000};

enum { MOST_ROOTS = 5000 };

struct PlushParams {
    float flips, jumps, bind_pose;
    float flip_angle, jump_length, misfit;
};

// The frame before comes first.
static void needs(PlushNeeds *needs, const PlushParams *params)
{
    (void)params;
    double frame = plush_needs_frame(needs);
    plush_need(needs, "skin", 0, frame > plush_needs_range(needs).first ? frame - 1 : frame);
    plush_need_now(needs, "skin", 0);
}

typedef struct {
    RestSkin skin;
    Findings misfits;
} Rest;

static Tally tally_roots(const RestSkin *skin, const PlushPart *groom, float misfit)
{
    Tally tally = {0};
    Vec3 shift = vec3_from(vec3d_sub(groom->origin, skin->mesh.origin));
    for (size_t k = 0, count = min_size(groom->face_count, MOST_ROOTS); k < count; k++) {
        const int32_t *starts = groom->starts + k * groom->face_count / count;
        if (starts[0] < starts[1]) {
            Vec3 root = vec3_add(groom->points[starts[0]], shift);
            tally_add(&tally, bvh_closest(skin->tree, root, INFINITY).distance, misfit, root);
        }
    }
    return tally;
}

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    Rest *rest = PLUSH_NEW(arena, Rest, 1);
    rest->skin = rest_skin(cook);
    Solid solid = {rest->skin.mesh, rest->skin.tree};
    Vec3d origin = solid.mesh.origin;
    float misfit = params->misfit * rest->skin.size;
    const PlushValue *garments = plush_input(cook, "garments"), *groom = plush_input(cook, "groom");
    for (size_t p = 0; p < garments->part_count; p++) {
        const PlushPart *part = &garments->parts[p];
        Tally inside, pinched;
        tally_inside(arena, &solid, plush_part_points_about(arena, part, origin), part->point_count, misfit, &inside,
                     &pinched);
        findings_add(arena, &rest->misfits, part->name, &BURIED, inside, origin, params->bind_pose);
    }
    for (size_t p = 0; solid.mesh.triangle_count && p < groom->part_count; p++)
        findings_add(arena, &rest->misfits, groom->parts[p].name, &UPROOTED,
                     tally_roots(&rest->skin, &groom->parts[p], misfit), origin, params->bind_pose);
    return rest;
}

static Tally tally_flips(const TriMesh *before, const TriMesh *now, size_t part, float degrees)
{
    Tally tally = {0};
    float least_cosine = cosf(degrees * (float)RADIANS_PER_DEGREE);
    for (size_t t = now->triangle_starts[part]; t < now->triangle_starts[part + 1]; t++) {
        Vec3 from = trimesh_cross(before, t), to = trimesh_cross(now, t);
        float along = vec3_dot(from, to), whole = sqrtf(vec3_length2(from)) * sqrtf(vec3_length2(to));
        float turn = along < least_cosine * whole ? acosf(maxf(along / whole, -1)) / (float)RADIANS_PER_DEGREE : 0;
        tally_add(&tally, turn, degrees, now->points[now->triangles[t].at[0]]);
    }
    return tally;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *skin = plush_input(cook, "skin"), *earlier = plush_needed(cook, "skin", 0);
    if (!check_same_points(cook, skin, "`skin`", plush_input(cook, "skin_rest"), "`skin_rest`") ||
        !check_same_points(cook, skin, "`skin`", earlier, "the frame before"))
        return false;
    const Rest *rest = plush_prepared(cook);
    if (!rest)
        return false;
    TriMesh now = rest->skin.mesh, before = now;
    Vec3d origin = value_origin(skin);
    now.points = value_points_about(arena, skin, origin);
    before.points = value_points_about(arena, earlier, origin);
    Findings findings = {0};
    for (size_t i = 0; plush_frame(cook) == plush_range(cook).first && i < rest->misfits.count; i++)
        LIST_PUSH(arena, &findings, rest->misfits.items[i]);
    for (size_t p = 0; p < skin->part_count; p++) {
        Tally jumps = {0};
        for (size_t i = now.point_starts[p]; i < now.point_starts[p + 1]; i++)
            tally_add(&jumps, vec3_distance(before.points[i], now.points[i]), params->jump_length * rest->skin.size,
                      now.points[i]);
        findings_add(arena, &findings, skin->parts[p].name, &FLIPS, tally_flips(&before, &now, p, params->flip_angle),
                     origin, params->flips);
        findings_add(arena, &findings, skin->parts[p].name, &JUMPS, jumps, origin, params->jumps);
    }
    findings_output(cook, &findings, "/findings/input");
    return true;
}

PLUSH_NODE(measure_input) = {
    .doc = "Finds flipped joints, jumps and a missing bind pose from the skin alone, so it works on baked caches too. "
           "Lengths are an adult's, and scale with the skin.",
    .inputs = {{"skin", PLUSH_MESH, "The animated body."},
               {"garments", PLUSH_MESH, "As they were modelled.", .optional = true, .at_start = true},
               {"groom", PLUSH_CURVES, "As it was modelled.", .optional = true, .at_start = true},
               SKIN_REST_PORT},
    .outputs = {{"out", PLUSH_POINTS, "Findings, for `quality_gate` and `quality_report`."}},
    .params =
        {
            LIMIT_PARAM(flips, 1, "triangles that turn more than `flip_angle` in one frame."),
            LIMIT_PARAM(jumps, 1, "points that move more than `jump_length` in one frame."),
            PLUSH_FLOAT(bind_pose, .value = 2, .range = {0, 100}, .unit = "%", .prepared = true,
                        .doc = "The limit on garment points inside the skin at the start, and roots off it, by more "
                               "than `misfit`."),
            PLUSH_FLOAT(flip_angle, .value = 100, .range = {0, 180}, .unit = "degrees", .doc = "See `flips`."),
            PLUSH_FLOAT(jump_length, .value = 0.6, .range = {0, 1e6}, .unit = "m", .doc = "See `jumps`."),
            PLUSH_FLOAT(misfit, .value = 0.005, .range = {0, 1000}, .unit = "m", .prepared = true,
                        .doc = "See `bind_pose`."),
        },
    .needs = needs,
    .prepare = prepare,
    .cook = cook,
};
