// Adds smooth noise to an attribute, or to the points.
#include "base/text.h"
#include "geo/noise.h"
#include "geo/normals.h"
#include "nodes/geometry/edit.h"

enum { OPERATION_ADD, OPERATION_SET, OPERATION_MULTIPLY };
enum { NOISE_AUTO, NOISE_FLOAT, NOISE_VECTOR, NOISE_CURL, NOISE_ALONG_NORMAL };
enum { ELEMENTS_PER_CHUNK = 2048 };

struct PlushParams {
    const char *name;
    int kind, operation;
    float amplitude, mean, roughness;
    PlushVec3 size, offset;
    int octaves, seed;
    Region region;
};

typedef struct {
    const PlushParams *params;
    const Vec3 *places, *normals;
    size_t width;
    float *numbers;
} Job;

static Vec3 noise_at(const Job *job, size_t i)
{
    const PlushParams *params = job->params;
    Noise noise = {.seed = params->seed, .octaves = params->octaves, .roughness = params->roughness};
    Vec3 place = vec3_add(vec3_mul(job->places[i], (Vec3){1 / params->size.x, 1 / params->size.y, 1 / params->size.z}),
                          params->offset);
    Vec3 ones = {1, 1, 1};
    Vec3 raw = params->kind == NOISE_CURL ? noise_curl(noise, place)
               : job->width > 1 && !job->normals && params->kind != NOISE_FLOAT
                   ? noise_vector(noise, place)
                   : vec3_scale(ones, noise_value(noise, place));
    Vec3 value = vec3_add_scaled(vec3_scale(ones, params->mean), raw, params->amplitude);
    return job->normals ? vec3_mul(value, job->normals[i]) : value;
}

static void add_noise(void *context, PlushChunk chunk)
{
    const Job *job = context;
    int operation = job->params->operation;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        Vec3 value = noise_at(job, i);
        for (size_t c = 0; c < min_size(job->width, 3); c++) {
            float *number = &job->numbers[i * job->width + c], next = vec3_axis(value, (int)c);
            *number = operation == OPERATION_SET ? next : operation == OPERATION_ADD ? *number + next : *number * next;
        }
    }
}

// What the noise is combined with: the points, the attribute, or else a new one.
static bool find_target(const Edit *edit, PlushAttribute *target)
{
    const PlushParams *params = edit->params;
    const PlushPart *part = &edit->part;
    if (string_equal(params->name, "P")) {
        *target = (PlushAttribute){"P", PLUSH_ON_POINT, PLUSH_TYPE_POSITION, part->point_count, part->points};
        return params->operation == OPERATION_ADD || plush_fail(edit->cook, "noise can only be added to P");
    }
    if (plush_part_find(part, params->name)) {
        const PlushAttribute *found = edit_attribute(edit, params->name, params->kind > NOISE_FLOAT ? 3 : 1);
        if (found)
            *target = *found;
        return found != NULL;
    }
    bool is_colour = string_equal(params->name, "Cd");
    PlushType type = is_colour ? PLUSH_TYPE_VEC3 : params->kind > NOISE_FLOAT ? PLUSH_TYPE_VECTOR : PLUSH_TYPE_FLOAT;
    size_t count = part->point_count * type_width(type);
    float *numbers = PLUSH_NEW_RAW(edit->arena, float, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = params->operation == OPERATION_MULTIPLY;
    *target = (PlushAttribute){params->name, PLUSH_ON_POINT, type, part->point_count, numbers};
    return check_attribute_name(edit->cook, params->name);
}

static bool change(Edit *edit)
{
    const PlushParams *params = edit->params;
    const PlushPart *part = &edit->part;
    const Vec3 *points = edit_rest_points(edit, (Vec3d){0});
    PlushAttribute target;
    if (!points || !find_target(edit, &target))
        return false;
    if (params->kind == NOISE_ALONG_NORMAL && (part->kind != PLUSH_MESH || target.domain == PLUSH_ON_PART))
        return plush_fail(edit->cook, "`along_normal` needs the elements of a mesh, and %s has none", part->name);
    if (target.count != plush_part_count(part, target.domain))
        return plush_fail(edit->cook, "'%s' on %s is an array, which has no place to take noise from", target.name,
                          part->name);
    Job job = {params, part_centres(edit->arena, part, points, target.domain),
               params->kind == NOISE_ALONG_NORMAL ? mesh_normals(edit->arena, part, target.domain, (float)PI) : NULL,
               type_width(target.type), attribute_floats(edit->arena, &target)};
    plush_parallel(target.count, ELEMENTS_PER_CHUNK, add_noise, &job);
    if (string_equal(params->name, "P"))
        edit_move(edit, (const Vec3 *)job.numbers, 1);
    else
        attribute_lay(edit->arena, &edit->part,
                      attribute_of_floats(edit->arena, part, target.name, target.domain, target.type, job.numbers),
                      edit_weights(edit, target.domain));
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    return edit_parts(cook, params, &params->region, NULL, change);
}

PLUSH_NODE(attribute_noise) = {
    .doc = "Combines smooth noise with an attribute, which is made on the points if it is missing.",
    .inputs = {{"in", PLUSH_GEOMETRY, "What gets the noise."},
               {"rest", PLUSH_GEOMETRY, "`in`, in a still pose, so that the noise sticks to it.", .optional = true}},
    .outputs = {{"out", PLUSH_GEOMETRY, "With the noise.", .like = "in"}},
    .params =
        {
            PLUSH_STRING(name, .text = "P", .doc = "The attribute. `P` moves the points."),
            PLUSH_ENUM(kind, .choices = PLUSH_NAMES("auto", "float", "vector", "curl", "along_normal"),
                       .doc = "One number, three, swirls, or a mesh's normal times one. `auto` suits the attribute."),
            PLUSH_ENUM(operation, .choices = PLUSH_NAMES("add", "set", "multiply"),
                       .doc = "What the noise does to it."),
            PLUSH_FLOAT(amplitude, .value = 0.1, .doc = "The noise stays within about this of `mean`."),
            PLUSH_FLOAT(mean, .doc = "Its mean."),
            PLUSH_VEC3(size, .vector = {0.25, 0.25, 0.25}, .range = {1e-6, 1e9}, .unit = "m",
                       .doc = "Of its features."),
            PLUSH_VEC3(offset, .doc = "Slides it, in features. Key this to animate it."),
            PLUSH_INT(octaves, .value = 2, .range = {1, 12}, .doc = "Layers, each twice as fine as the last."),
            PLUSH_FLOAT(roughness, .value = 0.5, .range = {0, 1},
                        .doc = "The strength of each layer against the last."),
            PLUSH_INT(seed, .doc = "Picks other noise."),
            REGION_PARAMS,
        },
    .cook = cook,
};
