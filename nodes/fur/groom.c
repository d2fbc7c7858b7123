// Grows hair on a skin.
#include "base/random.h"
#include "geo/trimesh.h"
#include "plush/node.h"
#include "sim/hair/grow.h"
#include "value/part.h"
#include "value/select.h"

struct PlushParams {
    const char *name, *comb_map;
    int count, points, seed;
    PlushPainted density, length, lean, droop, clump, frizz;
    PlushVec3 comb, tip_tint;
    float length_variation, clump_size, curl_radius, curl_turns, width, taper, color_variation;
};

enum { GRAIN = 4096 };

static const Vec3 *point_vectors(const PlushPart *skin, const char *name)
{
    const PlushAttribute *found = plush_part_find(skin, name);
    bool usable = found && found->domain == PLUSH_ON_POINT && plush_type_size(found->type) == sizeof(Vec3);
    return usable ? found->items : NULL;
}

static const Vec3 *comb_map(PlushCook *cook, const PlushPart *skin, const PlushParams *params)
{
    if (*params->comb_map) {
        const Vec3 *painted = point_vectors(skin, params->comb_map);
        if (!painted)
            plush_fail(cook, "%s has no vector `%s` on its points to comb by", skin->name, params->comb_map);
        return painted;
    }
    Vec3 *comb = PLUSH_NEW_RAW(plush_scratch(cook), Vec3, skin->point_count);
    for (size_t i = 0; i < skin->point_count; i++)
        comb[i] = params->comb;
    return comb;
}

static bool read_maps(PlushCook *cook, const PlushPart *skin, const PlushParams *params, GrowOptions *options)
{
    return (options->length = plush_painted(cook, skin, params->length)) &&
           (options->lean = plush_painted(cook, skin, params->lean)) &&
           (options->bend = plush_painted(cook, skin, params->droop)) &&
           (options->clump = plush_painted(cook, skin, params->clump)) &&
           (options->frizz = plush_painted(cook, skin, params->frizz)) &&
           (options->comb = comb_map(cook, skin, params));
}

typedef struct {
    const PlushParams *params;
    const SurfaceSampler *surface;
    const Vec3 *skin_colors;
    size_t color_count; // For each hair.
    int32_t *starts;
    float *widths; // NULL unless they taper.
    Vec3 *colors;
} Dressing;

static void color_hair(const Dressing *job, size_t hair)
{
    const PlushParams *params = job->params;
    SurfaceHit root = sampler_draw(job->surface, (uint64_t)params->seed, hair, (size_t)params->count);
    Vec3 color = trimesh_blend(&job->surface->mesh, job->skin_colors, (size_t)root.triangle, root.weights);
    color = vec3_scale(color, 1 + params->color_variation * (2 * random_unit((uint64_t)params->seed + 99, hair) - 1));
    for (size_t k = 0; k < job->color_count; k++) {
        float along = (float)k / (float)(params->points - 1);
        job->colors[hair * job->color_count + k] = vec3_lerp(color, vec3_mul(color, params->tip_tint), along);
    }
}

static void dress_hairs(void *context, PlushChunk chunk)
{
    const Dressing *job = context;
    size_t points = (size_t)job->params->points;
    for (size_t hair = chunk.begin; hair < chunk.end; hair++) {
        job->starts[hair + 1] = (int32_t)((hair + 1) * points);
        for (size_t k = 0; job->widths && k < points; k++) {
            float along = (float)k / (float)(points - 1);
            job->widths[hair * points + k] = job->params->width * (1 - job->params->taper * along * along);
        }
        if (job->colors)
            color_hair(job, hair);
    }
}

// Gives the hairs their topology, widths and colours, each on the smallest domain that can hold it.
static void dress(PlushArena *arena, PlushPart *hairs, const PlushPart *skin, Dressing job)
{
    const PlushParams *params = job.params;
    job.starts = plush_part_new_starts(arena, hairs, (size_t)params->count);
    job.starts[0] = 0;
    if (params->taper > 0)
        job.widths = part_new_raw(arena, hairs, "width", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT, hairs->point_count);
    else
        *(float *)plush_part_new_attribute(arena, hairs, "width", PLUSH_ON_PART, PLUSH_TYPE_FLOAT) = params->width;

    const PlushAttribute *color = plush_part_find(skin, "Cd");
    if ((job.skin_colors = point_vectors(skin, "Cd"))) {
        bool tinted = vec3_distance(params->tip_tint, (Vec3){1, 1, 1}) > 0;
        job.color_count = tinted ? (size_t)params->points : 1;
        job.colors = part_new_raw(arena, hairs, "Cd", tinted ? PLUSH_ON_POINT : PLUSH_ON_FACE, PLUSH_TYPE_VEC3,
                                  hairs->face_count * job.color_count);
    } else if (color && color->domain == PLUSH_ON_PART) {
        plush_part_share(arena, hairs, *color);
    }
    plush_parallel(hairs->face_count, GRAIN, dress_hairs, &job);
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in");
    if (!value_point_count(in) || !params->count)
        return true;
    size_t point_count = (size_t)params->count * (size_t)params->points;
    if (point_count > PLUSH_MAX_COUNT)
        return plush_fail(cook, "%d hairs of %d points are more than the %d points that a part can hold", params->count,
                          params->points, PLUSH_MAX_COUNT);

    PlushPart skin = part_join(arena, in->parts, in->part_count);
    GrowOptions options = {.count = (size_t)params->count,
                           .points = (size_t)params->points,
                           .length_variation = params->length_variation,
                           .clump_size = params->clump_size,
                           .curl_radius = params->curl_radius,
                           .curl_turns = params->curl_turns,
                           .seed = (uint64_t)params->seed};
    const float *density = plush_painted(cook, &skin, params->density);
    if (!density || !read_maps(cook, &skin, params, &options))
        return false;
    TriMesh mesh = trimesh_of_part(arena, &skin);
    SurfaceSampler surface = sampler_create(arena, &mesh, density);
    if (!(surface.total > 0)) {
        plush_warn(cook, "no hair grows: %s has no area where the density is above zero", skin.name);
        return true;
    }

    PlushPart hairs = {.name = params->name, .kind = PLUSH_CURVES, .origin = skin.origin};
    grow_hairs(arena, &surface, &options, plush_part_new_points(arena, &hairs, point_count));
    dress(arena, &hairs, &skin, (Dressing){.params = params, .surface = &surface});
    plush_value_add(arena, plush_output(cook, "out"), &hairs);
    return true;
}

PLUSH_NODE(groom) = {
    .doc = "Grows hair on a skin from density, length and comb maps, with clumps, curl and frizz. Each hair takes the "
           "skin's `Cd` at its root.",
    .inputs = {{"in", PLUSH_MESH, "The skin at rest."}},
    .outputs = {{"out", PLUSH_CURVES, "The hairs, as one part."}},
    .params =
        {
            PLUSH_STRING(name, .text = "/fur", .doc = "The part's name."),
            PLUSH_INT(count, .value = 20000, .range = {0, 1e9}, .doc = "Hairs in all."),
            PLUSH_INT(points, .value = 5, .range = {2, 1000}, .doc = "Points in each hair."),
            PLUSH_PAINTED(density, .value = 1, .doc = "Where the hairs go: only its proportions count."),
            PLUSH_PAINTED(length, .value = 0.02, .range = {0, 1e3}, .unit = "m", .doc = "Length along the hair."),
            PLUSH_FLOAT(length_variation, .value = 0.3, .range = {0, 1},
                        .doc = "Hairs are shorter by up to this share."),
            PLUSH_VEC3(comb, .vector = {0, -1, 0}, .doc = "The direction in which the hair lies along the skin."),
            PLUSH_STRING(comb_map, .text = "", .doc = "A vector attribute on the points to use in place of `comb`."),
            PLUSH_PAINTED(lean, .value = 35, .unit = "degrees", .doc = "The root's tilt from the normal to the comb."),
            PLUSH_PAINTED(droop, .value = 35, .unit = "degrees", .doc = "How much further the tip tilts."),
            PLUSH_PAINTED(clump, .doc = "How far tips gather to the centre of their clump, from 0 to 1."),
            PLUSH_FLOAT(clump_size, .value = 0.01, .range = {1e-5, 1e3}, .unit = "m", .doc = "A clump's width."),
            PLUSH_PAINTED(frizz, .value = 0.08, .doc = "How far tips stray, in hair lengths."),
            PLUSH_FLOAT(curl_radius, .range = {0, 1e3}, .unit = "m", .doc = "The radius of the curls."),
            PLUSH_FLOAT(curl_turns, .value = 2, .doc = "Turns in each hair. A turn needs about six points."),
            PLUSH_FLOAT(width, .value = 0.0003, .range = {0, 1e3}, .unit = "m", .doc = "The width at the root."),
            PLUSH_FLOAT(taper, .value = 0.8, .range = {0, 1}, .doc = "The share of the width that is lost by the tip."),
            PLUSH_VEC3(tip_tint, .vector = {1, 1, 1}, .doc = "Multiplies the colour at the tip."),
            PLUSH_FLOAT(color_variation, .range = {0, 1}, .doc = "Hairs are lighter or darker by up to this share."),
            PLUSH_INT(seed, .doc = "Picks another groom."),
        },
    .cook = cook,
};
