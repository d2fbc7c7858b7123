// Measures what is wrong with fur.
#include "nodes/geometry/edit.h"
#include "nodes/quality/findings.h"
#include "value/part.h"

static const Measure IN_SKIN = {"fur_in_skin", "hairs end inside the skin", " mm", 1000};
static const Measure THROUGH = {"fur_through", "hairs come through the cloth", " mm", 1000};

struct PlushParams {
    float fur_in_skin, fur_through, depth;
    int samples;
};

typedef struct {
    RestSkin skin;
    const Bvh *cloth, *render;
} Rest;

// What hides a hair on this frame.
typedef struct {
    PlushCook *cook;
    const Rest *rest;
    Solid skin;
    const Bvh *cloth;
    const Bvh *render; // Made when it is first needed.
} Cover;

static const Bvh *tree_of(PlushArena *arena, const PlushValue *value, Vec3d origin)
{
    TriMesh mesh = trimesh_of_value(arena, value, origin);
    return bvh_of_triangles(arena, &mesh);
}

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *cloth = plush_input(cook, "cloth_rest"), *render = plush_input(cook, "render_rest");
    Rest rest = {rest_skin(cook), tree_of(arena, cloth, value_origin(cloth)),
                 tree_of(arena, render, value_origin(render))};
    return PLUSH_COPY(arena, Rest, &rest, 1);
}

static void pose_cover(Cover *cover)
{
    PlushArena *arena = plush_scratch(cover->cook);
    const PlushValue *render = plush_input(cover->cook, "render");
    Vec3d origin = cover->skin.mesh.origin;
    cover->render = render->part_count && value_is_pose_of(render, plush_input(cover->cook, "render_rest"))
                        ? bvh_posed(arena, cover->rest->render, value_points_about(arena, render, origin))
                        : tree_of(arena, render, origin);
    solid_pose(arena, &cover->skin);
}

// Whether a point can be seen from any of the 26 directions to a cube's corners, edges and faces. One that is within
// a garment's thickness, under another garment or shut in between limbs cannot.
static bool shows(Cover *cover, Vec3 point)
{
    if (!cover->render)
        pose_cover(cover);
    const Bvh *screens[] = {cover->render, cover->skin.tree, cover->cloth};
    for (int i = 0; i < 27; i++) {
        Vec3 way = vec3_sub((Vec3){(float)(i % 3), (float)(i / 3 % 3), floorf((float)i / 9)}, (Vec3){1, 1, 1});
        bool is_clear = vec3_length2(way) > 0;
        for (size_t k = 0; is_clear && k < sizeof screens / sizeof *screens; k++)
            is_clear = bvh_ray(screens[k], point, way, INFINITY, NULL).triangle < 0;
        if (is_clear)
            return true;
    }
    return false;
}

// How much of a hair shows beyond the first cloth that it meets.
static float length_through(Cover *cover, const Vec3 *points, int32_t count, Vec3 shift)
{
    Box box = box_of_points(points, (size_t)count);
    if (bvh_closest(cover->cloth, vec3_add(box_centre(box), shift), vec3_length(box_size(box)) / 2).triangle < 0)
        return 0;
    float shown = 0, under = 1;
    for (int32_t i = 1; i < count; i++) {
        Vec3 step = vec3_sub(points[i], points[i - 1]);
        under = under < 1 ? 0 : bvh_ray(cover->cloth, vec3_add(points[i - 1], shift), step, 1, NULL).distance;
        if (under < 1 && shows(cover, vec3_add(points[i], shift)))
            shown += (1 - under) * vec3_length(step);
    }
    return shown;
}

static void measure_part(PlushCook *cook, const PlushParams *params, const PlushPart *part, Cover *cover,
                         Findings *findings)
{
    PlushArena *arena = plush_scratch(cook);
    Solid *skin = &cover->skin;
    float depth = params->depth * cover->rest->skin.size;
    size_t count = min_size(part->face_count, (size_t)params->samples), tip_count = 0;
    Vec3 *tips = PLUSH_NEW_RAW(arena, Vec3, count), shift = vec3_from(vec3d_sub(part->origin, skin->mesh.origin));
    Tally inside, pinched, through = {0};
    for (size_t k = 0; k < count; k++) {
        const int32_t *starts = part->starts + k * part->face_count / count;
        if (starts[0] == starts[1])
            continue;
        Vec3 tip = tips[tip_count++] = vec3_add(part->points[starts[1] - 1], shift);
        if (cover->cloth)
            tally_add(&through, length_through(cover, part->points + starts[0], starts[1] - starts[0], shift), depth,
                      tip);
        plush_poll();
    }
    tally_inside(arena, skin, tips, tip_count, depth, &inside, &pinched);
    findings_add(arena, findings, part->name, &IN_SKIN, inside, skin->mesh.origin, params->fur_in_skin);
    findings_add(arena, findings, part->name, &THROUGH, through, skin->mesh.origin, params->fur_through);
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in"), *garments = plush_input(cook, "cloth");
    if (in->part_count == 0)
        return true;
    const Rest *rest = check_same_points(cook, garments, "`cloth`", plush_input(cook, "cloth_rest"), "`cloth_rest`")
                           ? plush_prepared(cook)
                           : NULL;
    Cover cover = {cook, rest};
    if (!rest || !posed_skin(cook, &rest->skin, in, &cover.skin))
        return false;
    if (garments->part_count)
        cover.cloth = bvh_posed(arena, rest->cloth, value_points_about(arena, garments, cover.skin.mesh.origin));
    Findings findings = {0};
    for (size_t p = 0; p < in->part_count; p++)
        measure_part(cook, params, &in->parts[p], &cover, &findings);
    findings_output(cook, &findings, "/findings/fur");
    return true;
}

PLUSH_NODE(measure_fur) = {
    .doc = "Measures, on a sample of the hairs, how many end inside the skin or come through the cloth.",
    .inputs = {{"in", PLUSH_CURVES, "The fur."},
               {"skin", PLUSH_MESH, "The body."},
               {"cloth", PLUSH_MESH, "The simulated garments.", .optional = true},
               {"render", PLUSH_GEOMETRY, "The garments as they are seen, whose thickness hides hair.",
                .optional = true},
               SKIN_REST_PORT,
               {"cloth_rest", PLUSH_MESH, "The garments in that pose.", .optional = true, .at_start = true,
                .like = "cloth"},
               {"render_rest", PLUSH_GEOMETRY, "`render`, in that pose.", .optional = true, .at_start = true,
                .like = "render"}},
    .outputs = {{"out", PLUSH_POINTS, "Findings, for `quality_gate` and `quality_report`."}},
    .params =
        {
            LIMIT_PARAM(fur_in_skin, 1,
                        "hairs that end more than `depth` inside the skin, where there is room outside."),
            LIMIT_PARAM(fur_through, 0.5, "hairs that come through a garment, and show for more than `depth`."),
            PLUSH_FLOAT(depth, .value = 0.001, .range = {0, 1000}, .unit = "m",
                        .doc = "On an adult. It scales with the skin."),
            PLUSH_INT(samples, .value = 2000, .range = {1, PLUSH_MAX_COUNT},
                      .doc = "The most hairs to test in a part."),
        },
    .prepare = prepare,
    .cook = cook,
};
