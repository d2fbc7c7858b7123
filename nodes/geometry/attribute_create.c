// Sets an attribute to one value.
#include "nodes/geometry/edit.h"

enum { KIND_AUTO }; // Each other choice is a PlushType, plus one.

struct PlushParams {
    const char *name;
    int over, as;
    PlushData value;
    Region region;
};

typedef struct {
    const char *text; // Else it is numbers.
    size_t width;
    double numbers[4];
    PlushType natural;
} Constant;

static bool read_constant(PlushCook *cook, const PlushData *data, Constant *constant)
{
    static const PlushType BY_WIDTH[] = {PLUSH_TYPE_FLOAT, PLUSH_TYPE_VEC2, PLUSH_TYPE_VEC3, PLUSH_TYPE_VEC4};
    *constant = (Constant){.width = 1, .natural = PLUSH_TYPE_BOOL};
    PlushRamp keys;
    if (data->type == PLUSH_DATA_TEXT) {
        *constant = (Constant){data->text, .natural = PLUSH_TYPE_TEXT};
    } else if (data->type == PLUSH_DATA_BOOL) {
        constant->numbers[0] = data->flag;
    } else if (data->type == PLUSH_DATA_RECORD) {
        if (!plush_ramp_read(plush_scratch(cook), data, &keys, plush_error(cook)))
            return false;
        constant->width = keys.width;
        for (size_t c = 0; c < keys.width; c++)
            constant->numbers[c] = plush_ramp_at(&keys, plush_frame(cook), c);
    } else if (data->type != PLUSH_DATA_NONE) {
        const PlushData *items = data->type == PLUSH_DATA_LIST ? data->items : data;
        constant->width = data->type == PLUSH_DATA_LIST ? data->count : 1;
        for (size_t c = 0; c == 0 || c < constant->width; c++) {
            if (constant->width == 0 || constant->width > COUNT_OF(BY_WIDTH) || items[c].type != PLUSH_DATA_NUMBER)
                return plush_fail(cook, "a list in `value` must hold one to four numbers");
            constant->numbers[c] = items[c].number;
        }
    }
    if (data->type != PLUSH_DATA_TEXT && data->type != PLUSH_DATA_BOOL)
        constant->natural = BY_WIDTH[constant->width - 1];
    return true;
}

static bool suits(const Constant *constant, PlushType type)
{
    return constant->width == type_width(type) || (constant->width == 1 && type != PLUSH_TYPE_TEXT);
}

// The value, as an attribute of the whole part.
static PlushAttribute single(const Edit *edit, const Constant *constant, PlushType type)
{
    PlushPart holder = {0};
    const char *name = edit->params->name;
    if (type == PLUSH_TYPE_TEXT) {
        plush_part_set_text(edit->arena, &holder, name, PLUSH_ON_PART, &constant->text);
        return holder.attributes[0];
    }
    const double origin[4] = {edit->part.origin.x, edit->part.origin.y, edit->part.origin.z};
    void *items = plush_part_new_attribute(edit->arena, &holder, name, PLUSH_ON_PART, type);
    for (size_t c = 0; c < type_width(type); c++)
        type_store(type, items, c,
                   constant->numbers[constant->width > 1 ? c : 0] - (type == PLUSH_TYPE_POSITION ? origin[c] : 0));
    return holder.attributes[0];
}

static bool change(Edit *edit)
{
    const PlushParams *params = edit->params;
    const Constant *constant = edit->context;
    const PlushAttribute *old = plush_part_find(&edit->part, params->name);
    bool keeps_type =
        old && suits(constant, old->type) && (old->type != PLUSH_TYPE_BOOL || constant->natural == old->type);
    PlushType type = params->as != KIND_AUTO ? (PlushType)(params->as - 1) : keeps_type ? old->type : constant->natural;
    if (!suits(constant, type))
        return plush_fail(edit->cook, "`value` is of type %s, which cannot be stored as %s",
                          plush_type_name(constant->natural), plush_type_name(type));
    PlushAttribute value = single(edit, constant, type);
    attribute_lay(edit->arena, &edit->part,
                  attribute_promote(edit->arena, &edit->part, &value, params->over, REDUCE_FIRST),
                  edit_weights(edit, params->over));
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    Constant constant;
    return check_attribute_name(cook, params->name) && read_constant(cook, &params->value, &constant) &&
           edit_parts(cook, params, &params->region, &constant, change);
}

PLUSH_NODE(attribute_create) = {
    .doc = "Sets an attribute to one value. Outside the group it keeps what it had, or is zero.",
    .inputs = {{"in", PLUSH_GEOMETRY, "What gets the attribute."}},
    .outputs = {{"out", PLUSH_GEOMETRY, "With the attribute.", .like = "in"}},
    .params =
        {
            PLUSH_STRING(name, .required = true, .doc = "Of the attribute."),
            PLUSH_DATA(value, .text = "0", .doc = "A bool, a number, a list of up to four numbers, keys, or text."),
            PLUSH_ENUM(over, .choices = DOMAIN_NAMES, .doc = "The elements that carry it."),
            PLUSH_ENUM(as,
                       .choices = PLUSH_NAMES("auto", "bool", "int", "float", "double", "vec2", "vec3", "vector",
                                              "normal", "position", "vec4", "text"),
                       .doc = "Its type. `auto` keeps the type that it has, or goes by the value."),
            REGION_PARAMS,
        },
    .cook = cook,
};
