#include "nodes/quality/findings.h"

#include "nodes/geometry/edit.h"

#define ADULT_AREA 1.7 // Square metres of skin.

void findings_add(PlushArena *arena, Findings *findings, const char *part, const Measure *measure, Tally tally,
                  Vec3d origin, float limit)
{
    if (tally.total == 0)
        return;
    const char *detail = plush_format(arena, "%zu of %zu %s", tally.count, tally.total, measure->fault);
    if (tally.count && measure->unit)
        detail = plush_format(arena, "%s, by up to %.1f%s", detail, tally.worst * measure->per_unit, measure->unit);
    LIST_PUSH(arena, findings,
              (Finding){part, measure->name, detail, 100 * (float)tally.count / (float)tally.total, limit,
                        vec3d_add(origin, vec3d_from(tally.place))});
}

void findings_output(PlushCook *cook, const Findings *findings, const char *name)
{
    PlushArena *arena = plush_scratch(cook);
    size_t count = findings->count;
    if (count == 0)
        return;
    PlushPart part = {name, PLUSH_POINTS, origin_near(findings->items[0].place)};
    Vec3 *points = plush_part_new_points(arena, &part, count);
    float *shares = plush_part_new_attribute(arena, &part, "share", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    float *limits = plush_part_new_attribute(arena, &part, "limit", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    const char **parts = PLUSH_NEW_RAW(arena, const char *, 3 * count), **measures = parts + count,
               **details = measures + count;
    for (size_t i = 0; i < count; i++) {
        const Finding *finding = &findings->items[i];
        points[i] = vec3_from(vec3d_sub(finding->place, part.origin));
        shares[i] = finding->share;
        limits[i] = finding->limit;
        parts[i] = finding->part;
        measures[i] = finding->measure;
        details[i] = finding->detail;
    }
    plush_part_set_text(arena, &part, "part", PLUSH_ON_POINT, parts);
    plush_part_set_text(arena, &part, "measure", PLUSH_ON_POINT, measures);
    plush_part_set_text(arena, &part, "detail", PLUSH_ON_POINT, details);
    plush_value_add(arena, plush_output(cook, "out"), &part);
}

static const PlushAttribute *point_text(const PlushPart *part, const char *name)
{
    return plush_part_items(part, name, PLUSH_ON_POINT, PLUSH_TYPE_TEXT) ? plush_part_find(part, name) : NULL;
}

bool findings_read(PlushCook *cook, const PlushValue *value, Findings *findings)
{
    for (size_t p = 0; p < value->part_count; p++) {
        const PlushPart *part = &value->parts[p];
        const PlushAttribute *parts = point_text(part, "part"), *measures = point_text(part, "measure");
        const PlushAttribute *details = point_text(part, "detail");
        const float *shares = plush_part_items(part, "share", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
        const float *limits = plush_part_items(part, "limit", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
        if (!parts || !measures || !details || !shares || !limits)
            return plush_fail(cook,
                              "%s holds no findings: its points need the texts `part`, `measure` and `detail`, and "
                              "the floats `share` and `limit`",
                              part->name);
        for (size_t i = 0; i < part->point_count; i++)
            LIST_PUSH(plush_scratch(cook), findings,
                      (Finding){plush_attribute_text(parts, i), plush_attribute_text(measures, i),
                                plush_attribute_text(details, i), shares[i], limits[i],
                                vec3d_add(part->origin, vec3d_from(part->points[i]))});
    }
    return true;
}

RestSkin rest_skin(PlushCook *cook)
{
    const PlushValue *value = plush_input(cook, "skin_rest");
    TriMesh mesh = trimesh_of_value(plush_scratch(cook), value, value_origin(value));
    double area = trimesh_area(&mesh);
    return (RestSkin){mesh, bvh_of_triangles(plush_scratch(cook), &mesh),
                      area > 0 ? (float)sqrt(area / ADULT_AREA) : 1};
}

bool posed_skin(PlushCook *cook, const RestSkin *rest, const PlushValue *fallback, Solid *solid)
{
    const PlushValue *skin = plush_input(cook, "skin");
    if (!check_same_points(cook, skin, "`skin`", plush_input(cook, "skin_rest"), "`skin_rest`"))
        return false;
    TriMesh mesh = rest->mesh;
    mesh.origin = value_origin(skin->part_count ? skin : fallback);
    mesh.points = value_points_about(plush_scratch(cook), skin, mesh.origin);
    *solid = (Solid){mesh, rest->tree};
    return true;
}
