// Copies attributes from whatever is nearest on other geometry.
#include "geo/transfer.h"
#include "nodes/geometry/edit.h"

// A corner looks from this much of the way to its face's centre, so that it finds its own side of a seam.
#define CORNER_INSET 1e-3F

struct PlushParams {
    const char *attributes;
    float distance, falloff;
    int samples;
    Region region;
};

// Where each element looks from, about the source's origin.
static const Vec3 *places_of(const Edit *edit, const Vec3 *points, PlushDomain domain)
{
    const PlushPart *part = &edit->part;
    if (domain != PLUSH_ON_CORNER)
        return part_centres(edit->arena, part, points, domain);
    const Vec3 *centres = part_centres(edit->arena, part, points, PLUSH_ON_FACE);
    const int32_t *faces = corner_faces(edit->arena, part);
    Vec3 *places = PLUSH_NEW_RAW(edit->arena, Vec3, part->corner_count);
    for (size_t c = 0; c < part->corner_count; c++)
        places[c] = vec3_lerp(points[part->corners[c]], centres[faces[c]], CORNER_INSET);
    return places;
}

// Takes the source's attributes on one domain. They come to points if the part has no such elements.
static void transfer_domain(Edit *edit, const Vec3 *points, PlushDomain from)
{
    const PlushParams *params = edit->params;
    PlushDomain to = plush_part_count(&edit->part, from) ? from : PLUSH_ON_POINT;
    size_t count = plush_part_count(&edit->part, to);
    PlushPart found = {.origin = edit->part.origin, .point_count = count, .face_count = count, .corner_count = count};
    float reach = params->distance > 0 ? params->distance : INFINITY;
    const float *distances =
        transfer_attributes(edit->arena, edit->context, from, places_of(edit, points, to),
                            (TransferOptions){reach + params->falloff, (size_t)params->samples}, &found);
    float *weights = edit_weights(edit, to);
    for (size_t i = 0; i < count; i++)
        if (distances[i] > reach || isinf(distances[i]))
            weights[i] *= isinf(distances[i]) ? 0 : 1 - smoothstepf(0, params->falloff, distances[i] - reach);
    for (size_t a = 0; a < found.attribute_count; a++) {
        PlushAttribute attribute = found.attributes[a];
        attribute.domain = to;
        attribute_lay(edit->arena, &edit->part, attribute, weights);
    }
}

static bool change(Edit *edit)
{
    const PlushPart *source = &((const TransferSource *)edit->context)->part;
    const Vec3 *points = edit_rest_points(edit, source->origin);
    bool is_used[PLUSH_ON_PART + 1] = {0};
    for (size_t a = 0; a < source->attribute_count; a++) {
        is_used[source->attributes[a].domain] = true;
        if (source->attributes[a].domain == PLUSH_ON_PART)
            plush_part_share(edit->arena, &edit->part, source->attributes[a]);
    }
    for (PlushDomain domain = PLUSH_ON_POINT; points && domain < PLUSH_ON_PART; domain++)
        if (is_used[domain])
            transfer_domain(edit, points, domain);
    return points != NULL;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *from = plush_input(cook, "from");
    const Map *names = select_attributes(cook, from, params->attributes, params->region.allow_empty);
    if (!names)
        return false;
    PlushPart *parts = PLUSH_COPY(arena, PlushPart, from->parts, from->part_count);
    for (size_t p = 0; p < from->part_count; p++)
        for (size_t a = 0; a < from->parts[p].attribute_count; a++)
            if (!map_get_name(names, from->parts[p].attributes[a].name))
                plush_part_remove(arena, &parts[p], from->parts[p].attributes[a].name);
    TransferSource source = transfer_source(arena, &(PlushValue){from->part_count, parts});
    return edit_parts(cook, params, &params->region, &source, change);
}

PLUSH_NODE(attribute_transfer) = {
    .doc =
        "Copies attributes and groups from the nearest place on a mesh, or from the nearest points of anything else.",
    .inputs = {{"in", PLUSH_GEOMETRY, "What gets them."},
               {"from", PLUSH_GEOMETRY, "What has them."},
               {"rest", PLUSH_GEOMETRY, "`in`, in the pose that lines up with `from`, if it moves.", .optional = true}},
    .outputs = {{"out", PLUSH_GEOMETRY, "With the attributes. Out of reach they keep what they had.", .like = "in"}},
    .params =
        {
            PLUSH_PATTERN(attributes, .required = true, .doc = "Those to copy."),
            PLUSH_FLOAT(distance, .range = {0, 1e9}, .unit = "m", .doc = "How far they reach in full. 0 has no limit."),
            PLUSH_FLOAT(falloff, .range = {0, 1e9}, .unit = "m", .doc = "They fade over this much more."),
            PLUSH_INT(samples, .value = 1, .range = {1, TRANSFER_MOST_SAMPLES},
                      .doc = "From points or curves: how many points to blend, by inverse square distance."),
            REGION_PARAMS,
        },
    .cook = cook,
};
