// A value as plain data, for people and scripts to look at.
#include "base/digest.h"
#include "base/entry.h"
#include "base/text.h"
#include "base/vec.h"
#include "plush/run.h"
#include "value/clip.h"
#include "value/sealed.h"

// Nine digits keep a float, without the noise that it shows as a double.
static PlushData triple(PlushArena *arena, Vec3d a)
{
    const double numbers[] = {a.x, a.y, a.z};
    PlushData list = PLUSH_DATA_EMPTY_LIST;
    for (int i = 0; i < 3; i++) {
        double step = pow(10, 8 - floor(log10(fmax(fabs(numbers[i]), 1e-9))));
        plush_data_push(arena, &list, PLUSH_DATA_OF_NUMBER(round(numbers[i] * step) / step + 0.0));
    }
    return list;
}

typedef struct {
    size_t points, faces;
    Vec3d low, high;
} Extent;

static Extent extent_of(const PlushPart *part)
{
    Box box = box_of_points(part->points, part->point_count);
    return (Extent){part->point_count, part->face_count, vec3d_add(part->origin, vec3d_from(box.low)),
                    vec3d_add(part->origin, vec3d_from(box.high))};
}

static Extent extent_join(Extent a, Extent b)
{
    if (!a.points || !b.points)
        return a.points ? a : b;
    return (Extent){a.points + b.points,
                    a.faces + b.faces,
                    {fmin(a.low.x, b.low.x), fmin(a.low.y, b.low.y), fmin(a.low.z, b.low.z)},
                    {fmax(a.high.x, b.high.x), fmax(a.high.y, b.high.y), fmax(a.high.z, b.high.z)}};
}

static void put_extent(PlushArena *arena, PlushData *record, Extent extent)
{
    plush_data_put(arena, record, "points", PLUSH_DATA_OF_NUMBER(extent.points));
    plush_data_put(arena, record, "faces", PLUSH_DATA_OF_NUMBER(extent.faces));
    if (!extent.points)
        return;
    PlushData bounds = PLUSH_DATA_EMPTY_RECORD;
    plush_data_put(arena, &bounds, "min", triple(arena, extent.low));
    plush_data_put(arena, &bounds, "max", triple(arena, extent.high));
    plush_data_put(arena, record, "bounds", bounds);
}

static void put_motion(PlushArena *arena, PlushData *record, const PlushPart *part)
{
    PlushError ignored;
    Clip clip;
    if (!skeleton_of_part(arena, part, &clip.skeleton, &ignored))
        return;
    PlushData joints = PLUSH_DATA_EMPTY_LIST;
    for (size_t i = 0; i < clip.skeleton.count; i++) {
        PlushData joint = PLUSH_DATA_EMPTY_RECORD;
        plush_data_put(arena, &joint, "name", PLUSH_DATA_OF_TEXT(string_copy(arena, clip.skeleton.names[i])));
        plush_data_put(arena, &joint, "parent", PLUSH_DATA_OF_NUMBER(clip.skeleton.parents[i]));
        plush_data_put(arena, &joint, "at", triple(arena, vec3d_add(part->origin, vec3d_from(part->points[i]))));
        plush_data_push(arena, &joints, joint);
    }
    plush_data_put(arena, record, "joints", joints);
    if (!clip_of_part(arena, part, &clip, &ignored))
        return;
    plush_data_put(arena, record, "start", PLUSH_DATA_OF_NUMBER(clip.start));
    plush_data_put(arena, record, "end", PLUSH_DATA_OF_NUMBER(clip.end));
    plush_data_put(arena, record, "rate", PLUSH_DATA_OF_NUMBER(clip.rate));
    plush_data_put(arena, record, "poses", PLUSH_DATA_OF_NUMBER(clip_pose_times(arena, &clip).count));
}

static PlushData describe_part(PlushArena *arena, const PlushPart *part, Extent extent)
{
    PlushData record = PLUSH_DATA_EMPTY_RECORD, attributes = PLUSH_DATA_EMPTY_LIST;
    plush_data_put(arena, &record, "name", PLUSH_DATA_OF_TEXT(string_copy(arena, part->name)));
    plush_data_put(arena, &record, "kind", PLUSH_DATA_OF_TEXT(plush_kind_name(part->kind)));
    put_extent(arena, &record, extent);
    plush_data_put(arena, &record, "corners", PLUSH_DATA_OF_NUMBER(part->corner_count));
    for (size_t i = 0; i < part->attribute_count; i++) {
        const PlushAttribute *attribute = &part->attributes[i];
        PlushData entry = PLUSH_DATA_EMPTY_RECORD;
        plush_data_put(arena, &entry, "name", PLUSH_DATA_OF_TEXT(string_copy(arena, attribute->name)));
        plush_data_put(arena, &entry, "domain", PLUSH_DATA_OF_TEXT(plush_domain_name(attribute->domain)));
        plush_data_put(arena, &entry, "type", PLUSH_DATA_OF_TEXT(plush_type_name(attribute->type)));
        plush_data_put(arena, &entry, "count", PLUSH_DATA_OF_NUMBER(attribute->count));
        plush_data_push(arena, &attributes, entry);
    }
    plush_data_put(arena, &record, "attributes", attributes);
    if (part->kind & (PLUSH_POSE | PLUSH_CLIP))
        put_motion(arena, &record, part);
    return record;
}

PlushData plush_value_describe(PlushArena *arena, const PlushValue *value)
{
    GUARDED(NULL, (PlushData){0});
    PlushData record = PLUSH_DATA_EMPTY_RECORD, parts = PLUSH_DATA_EMPTY_LIST;
    PlushArena *scratch = plush_arena_create(arena);
    PlushError ignored;
    const Sealed *sealed = sealed_create(scratch, value, &ignored);
    if (sealed)
        plush_data_put(arena, &record, "digest",
                       PLUSH_DATA_OF_TEXT(string_copy(arena, digest_name(sealed->digest).text)));
    plush_arena_destroy(scratch);

    Extent whole = {0};
    for (size_t i = 0; i < value->part_count; i++) {
        Extent extent = extent_of(&value->parts[i]);
        whole = extent_join(whole, extent);
        plush_data_push(arena, &parts, describe_part(arena, &value->parts[i], extent));
    }
    put_extent(arena, &record, whole);
    plush_data_put(arena, &record, "parts", parts);
    return record;
}
