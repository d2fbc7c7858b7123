// Masses, regions and bodies from a rest shape.
#include "geo/deform/capture.h"
#include "sim/shape/solver.h"

static const float LIGHTEST = 0.05F; // Against the mean: a lighter point would be flung by its contacts.
enum { GRAIN = 256 };

static void find_masses(PlushArena *arena, ShapeModel *model)
{
    const TetMesh *mesh = &model->mesh;
    float *masses = PLUSH_NEW(arena, float, mesh->point_count);
    double total = 0;
    for (const Tet *tet = mesh->tets; tet < mesh->tets + mesh->tet_count; tet++) {
        float volume = fabsf(tet_volume(mesh->points, *tet));
        total += volume;
        for (int k = 0; k < 4; k++)
            masses[tet->at[k]] += volume / 4;
    }
    model->mean_volume = (float)(total / (double)mesh->point_count);
    Wide *rest = PLUSH_NEW_RAW(arena, Wide, mesh->point_count);
    Row *weighted = PLUSH_NEW_RAW(arena, Row, mesh->point_count);
    for (size_t i = 0; i < mesh->point_count; i++) {
        masses[i] = maxf(masses[i] / model->mean_volume, LIGHTEST);
        rest[i] = wide_of(mesh->points[i], masses[i] / (float)(adjacency_count(&model->neighbours, i) + 1));
        weighted[i] = (Row){rest[i][0], rest[i][1], rest[i][2], 1} * rest[i][3];
    }
    model->masses = masses;
    model->rest = rest;
    model->weighted = weighted;
}

static void find_regions(PlushArena *arena, ShapeModel *model)
{
    const Adjacency *ring = &model->neighbours;
    Row *centres = PLUSH_NEW_RAW(arena, Row, ring->count);
    float *scales = PLUSH_NEW(arena, float, ring->count), *edges = PLUSH_NEW(arena, float, ring->count);
    for (size_t i = 0; i < ring->count; i++) {
        double weight = model->rest[i][3];
        Vec3d sum = vec3d_scale(vec3d_from(model->mesh.points[i]), weight);
        float moment = 0;
        for (int32_t k = ring->starts[i]; k < ring->starts[i + 1]; k++) {
            Wide other = model->rest[ring->items[k]];
            Vec3 offset = wide_vector(other - model->rest[i]);
            sum = vec3d_add(sum, vec3d_scale(vec3d_from(wide_vector(other)), other[3]));
            weight += other[3];
            moment += other[3] * vec3_length2(offset);
            edges[i] += vec3_length(offset) / (float)adjacency_count(ring, i);
        }
        centres[i] = (Row){sum.x / weight, sum.y / weight, sum.z / weight, 1 / weight};
        scales[i] = moment > 0 ? 1 / moment : 0;
    }
    model->centres = centres;
    model->scales = scales;
    model->edges = edges;
}

static void find_bodies(PlushArena *arena, ShapeModel *model)
{
    size_t count = model->mesh.point_count;
    int32_t *sets = sets_create(arena, count);
    for (size_t t = 0; t < model->mesh.tet_count; t++)
        for (int k = 1; k < 4; k++)
            sets_join(sets, model->mesh.tets[t].at[0], model->mesh.tets[t].at[k]);
    model->bodies = adjacency_invert(arena, sets, count, sets_number(sets, count));
    model->body_of = sets;
}

const ShapeModel *shape_model_create(PlushArena *arena, const TetMesh *rest)
{
    ShapeModel *model = PLUSH_NEW(arena, ShapeModel, 1);
    model->mesh = *rest;
    model->neighbours = tets_neighbours(arena, rest);
    find_masses(arena, model);
    find_regions(arena, model);
    find_bodies(arena, model);
    model->surface = tets_surface(arena, rest);
    model->surface_tree = bvh_of_triangles(arena, &model->surface);
    const uint8_t *is_outer = tets_surface_points(arena, &model->surface);
    for (size_t i = 0; i < rest->point_count; i++)
        if (is_outer[i])
            LIST_PUSH(arena, &model->outer, (int32_t)i);
    return model;
}

const Adjacency *shape_model_neighbours(const ShapeModel *model) { return &model->neighbours; }

typedef struct {
    const ShapeModel *model;
    ShapeState state;
} Starting;

static void find_turns(void *context, PlushChunk chunk)
{
    const Starting *job = context;
    const Adjacency *ring = &job->model->neighbours;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        Mat3 turn = rotation_fit(job->model->mesh.points, job->state.points, i, ring->items + ring->starts[i],
                                 (size_t)adjacency_count(ring, i));
        job->state.turns[i] =
            quat_of_rotation(&(Transform){vec3d_from(turn.x), vec3d_from(turn.y), vec3d_from(turn.z)});
    }
}

void shape_start(const ShapeModel *model, ShapeState state)
{
    plush_parallel(model->mesh.point_count, GRAIN, find_turns, &(Starting){model, state});
}
