// Measures what is wrong with fur.
#include "nodes/geometry/edit.h"
#include "nodes/quality/findings.h"

static const Measure IN_SKIN = {"fur_in_skin", "hairs end inside the skin", " mm", 1000};
static const Measure THROUGH = {"fur_through", "hairs come through the cloth", " mm", 1000};

struct PlushParams {
    float fur_in_skin, fur_through, depth;
    int samples;
};

typedef struct {
    RestSkin skin;
    const Bvh *cloth;
} Rest;

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *cloth = plush_input(cook, "cloth_rest");
    TriMesh mesh = trimesh_of_value(arena, cloth, value_origin(cloth));
    return PLUSH_COPY(arena, Rest, (&(Rest){rest_skin(cook), bvh_of_triangles(arena, &mesh)}), 1);
}

// How much of a hair lies beyond the first cloth that it meets.
static float length_through(const Bvh *cloth, const Vec3 *points, int32_t count, Vec3 shift)
{
    Box box = box_of_points(points, (size_t)count);
    if (bvh_closest(cloth, vec3_add(box_centre(box), shift), vec3_length(box_size(box)) / 2).triangle < 0)
        return 0;
    float beyond = 0;
    for (int32_t i = 1; i < count; i++) {
        Vec3 step = vec3_sub(points[i], points[i - 1]);
        float under = beyond > 0 ? 0 : bvh_ray(cloth, vec3_add(points[i - 1], shift), step, 1, NULL).distance;
        beyond += (1 - under) * vec3_length(step);
    }
    return beyond;
}

static void measure_part(PlushCook *cook, const PlushParams *params, const PlushPart *part, Solid *skin,
                         const Bvh *cloth, float depth, Findings *findings)
{
    PlushArena *arena = plush_scratch(cook);
    size_t count = min_size(part->face_count, (size_t)params->samples), tip_count = 0;
    Vec3 *tips = PLUSH_NEW_RAW(arena, Vec3, count), shift = vec3_from(vec3d_sub(part->origin, skin->mesh.origin));
    Tally inside, pinched, through = {0};
    for (size_t k = 0; k < count; k++) {
        const int32_t *starts = part->starts + k * part->face_count / count;
        if (starts[0] == starts[1])
            continue;
        Vec3 tip = tips[tip_count++] = vec3_add(part->points[starts[1] - 1], shift);
        if (cloth)
            tally_add(&through, length_through(cloth, part->points + starts[0], starts[1] - starts[0], shift), depth,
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
    Solid skin;
    if (!rest || !posed_skin(cook, &rest->skin, in, &skin))
        return false;
    const Bvh *cloth = garments->part_count
                           ? bvh_posed(arena, rest->cloth, value_points_about(arena, garments, skin.mesh.origin))
                           : NULL;
    Findings findings = {0};
    for (size_t p = 0; p < in->part_count; p++)
        measure_part(cook, params, &in->parts[p], &skin, cloth, params->depth * rest->skin.size, &findings);
    findings_output(cook, &findings, "/findings/fur");
    return true;
}

PLUSH_NODE(measure_fur) = {
    .doc = "Measures, on a sample of the hairs, how many end inside the skin or come through the cloth.",
    .inputs = {{"in", PLUSH_CURVES, "The fur."},
               {"skin", PLUSH_MESH, "The body."},
               {"cloth", PLUSH_MESH, "The garments.", .optional = true},
               SKIN_REST_PORT,
               {"cloth_rest", PLUSH_MESH, "The garments in that pose.", .optional = true, .at_start = true,
                .like = "cloth"}},
    .outputs = {{"out", PLUSH_POINTS, "Findings, for `quality_gate` and `quality_report`."}},
    .params =
        {
            LIMIT_PARAM(fur_in_skin, 1,
                        "hairs that end more than `depth` inside the skin, where there is room outside."),
            LIMIT_PARAM(fur_through, 1, "hairs that come more than `depth` through a garment."),
            PLUSH_FLOAT(depth, .value = 0.001, .range = {0, 1000}, .unit = "m",
                        .doc = "On an adult. It scales with the skin."),
            PLUSH_INT(samples, .value = 2000, .range = {1, PLUSH_MAX_COUNT},
                      .doc = "The most hairs to test in a part."),
        },
    .prepare = prepare,
    .cook = cook,
};
