// Each influence is a pair of point attributes, so that weights follow the points through any change of topology.
#include "value/skin.h"

#include "base/text.h"
#include "value/part.h"

static const char PREFIX[] = ".skin_";
enum { TRANSFORM_NUMBERS = sizeof(Transform) / sizeof(double) };

static const char *joint_name(PlushArena *arena, size_t k) { return plush_format(arena, "%sjoint_%zu", PREFIX, k); }
static const char *weight_name(PlushArena *arena, size_t k) { return plush_format(arena, "%sweight_%zu", PREFIX, k); }

bool part_has_skin(const PlushPart *part) { return plush_part_find(part, ".skin_names") != NULL; }

void skin_detach(PlushArena *arena, PlushPart *part)
{
    PlushAttribute *kept = PLUSH_NEW_RAW(arena, PlushAttribute, part->attribute_count);
    size_t count = 0;
    for (size_t i = 0; i < part->attribute_count; i++)
        if (!string_starts(part->attributes[i].name, PREFIX))
            kept[count++] = part->attributes[i];
    part->attributes = kept;
    part->attribute_count = count;
}

void skin_attach(PlushArena *arena, PlushPart *part, const Skin *skin)
{
    skin_detach(arena, part);
    PlushPart named = {.point_count = skin->joint_count};
    plush_part_set_text(arena, &named, ".skin_names", PLUSH_ON_POINT, skin->names);
    PlushAttribute names = named.attributes[0];
    names.domain = PLUSH_ON_PART;
    plush_part_share(arena, part, names);
    Transform *unbinds =
        plush_part_new_array(arena, part, ".skin_unbinds", PLUSH_TYPE_DOUBLE, skin->joint_count * TRANSFORM_NUMBERS);
    for (size_t i = 0; i < skin->joint_count; i++)
        unbinds[i] = skin->unbinds[i];
    *(uint8_t *)plush_part_new_array(arena, part, ".skin_dual", PLUSH_TYPE_BOOL, 1) = skin->dual;
    for (size_t k = 0; k < skin->influences; k++) {
        int32_t *joints = plush_part_new_attribute(arena, part, joint_name(arena, k), PLUSH_ON_POINT, PLUSH_TYPE_INT);
        float *weights = plush_part_new_attribute(arena, part, weight_name(arena, k), PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
        for (size_t i = 0; i < part->point_count; i++) {
            weights[i] = skin->weights[i * skin->influences + k];
            joints[i] = weights[i] == 0 ? 0 : skin->joints[i * skin->influences + k];
        }
    }
}

static bool load_influences(PlushArena *arena, const PlushPart *part, Skin *skin)
{
    while (plush_part_find(part, joint_name(arena, skin->influences)))
        skin->influences++;
    int32_t *all_joints = PLUSH_NEW_RAW(arena, int32_t, part->point_count * skin->influences);
    float *all_weights = PLUSH_NEW_RAW(arena, float, part->point_count * skin->influences);
    bool sound = true;
    for (size_t k = 0; k < skin->influences; k++) {
        const int32_t *joints = plush_part_items(part, joint_name(arena, k), PLUSH_ON_POINT, PLUSH_TYPE_INT);
        const float *weights = plush_part_items(part, weight_name(arena, k), PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
        if (!joints || !weights)
            return false;
        for (size_t i = 0; i < part->point_count; i++) {
            sound &= (size_t)joints[i] < skin->joint_count;
            all_joints[i * skin->influences + k] = joints[i];
            all_weights[i * skin->influences + k] = weights[i];
        }
    }
    skin->joints = all_joints;
    skin->weights = all_weights;
    return sound;
}

bool skin_of_part(PlushArena *arena, const PlushPart *part, Skin *skin, PlushError *error)
{
    const PlushAttribute *names = plush_part_find(part, ".skin_names");
    const uint8_t *dual = part_array(part, ".skin_dual", PLUSH_TYPE_BOOL, 1);
    if (!names || names->type != PLUSH_TYPE_TEXT || !dual)
        return plush_error_set(error, "%s has no skin weights", part->name);
    *skin =
        (Skin){names->count, attribute_texts(arena, names),
               part_array(part, ".skin_unbinds", PLUSH_TYPE_DOUBLE, names->count * TRANSFORM_NUMBERS), .dual = *dual};
    return (skin->unbinds && load_influences(arena, part, skin)) ||
           plush_error_set(error, "the skin weights of %s no longer fit its joints", part->name);
}
