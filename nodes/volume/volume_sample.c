// Reads a volume at points.
#include "nodes/geometry/edit.h"
#include "value/volume.h"

enum { POINTS_PER_CHUNK = 8192 };

struct PlushParams {
    const char *name;
    bool gradient;
    Region region;
};

typedef struct {
    const Volume *volume;
    const Vec3 *places;
    float *numbers; // Or else `vectors`.
    Vec3 *vectors;
} Job;

static void sample_chunk(void *context, PlushChunk chunk)
{
    const Job *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++)
        if (job->numbers)
            job->numbers[i] = volume_sample(job->volume, job->places[i]);
        else if (job->volume->width == 3)
            job->vectors[i] = volume_sample_vector(job->volume, job->places[i]);
        else
            volume_sample_gradient(job->volume, job->places[i], &job->vectors[i]);
}

static bool change(Edit *edit)
{
    const Volume *volume = edit->context;
    size_t count = edit->part.point_count;
    PlushType type = volume->width == 3 || edit->params->gradient ? PLUSH_TYPE_VECTOR : PLUSH_TYPE_FLOAT;
    void *items = plush_arena_alloc(edit->arena, count, plush_type_size(type), false);
    Job job = {volume, plush_part_points_about(edit->arena, &edit->part, volume->origin),
               type == PLUSH_TYPE_FLOAT ? items : NULL, items};
    plush_parallel(count, POINTS_PER_CHUNK, sample_chunk, &job);
    attribute_lay(edit->arena, &edit->part, (PlushAttribute){edit->params->name, PLUSH_ON_POINT, type, count, items},
                  edit_weights(edit, PLUSH_ON_POINT));
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    const PlushValue *volumes = plush_input(cook, "volume");
    if (volumes->part_count > 1)
        return plush_fail(cook, "`volume` holds %zu volumes: choose one with `split`", volumes->part_count);
    Volume volume = {.voxel = 1, .width = 1};
    if (volumes->part_count && !volume_of_part(volumes->parts, &volume, plush_error(cook)))
        return false;
    if (params->gradient && volume.width != 1)
        return plush_fail(cook, "%s holds vectors, which have no gradient", volumes->parts[0].name);
    return check_attribute_name(cook, params->name) && edit_parts(cook, params, &params->region, &volume, change);
}

PLUSH_NODE(volume_sample) = {
    .doc = "Stores a volume's value at each point. Beyond its band, a distance field gives the band's width.",
    .inputs = {{"in", PLUSH_GEOMETRY, "Where to read it."},
               {"volume", PLUSH_VOLUME, "One volume. None reads as zero."}},
    .outputs = {{"out", PLUSH_GEOMETRY, "With a float or vector attribute on the points.", .like = "in"}},
    .params =
        {
            PLUSH_STRING(name, .text = "sample", .doc = "The attribute to make."),
            PLUSH_BOOL(gradient, .doc = "Stores the gradient instead: in a distance field, the way out."),
            REGION_PARAMS,
        },
    .cook = cook,
};
