// Distance fields of meshes.
#include "geo/field/field.h"

#include "base/list.h"
#include "geo/adjacency.h"
#include "geo/field/field_beam.h"
#include "geo/remesh/solid.h"

enum { BEAMS_PER_CHUNK = 4 };

// The longest sides, in voxels, of a piece of surface that counts as wholly exposed, or buried, if its centre is.
#define EXPOSED_SIDE 2.5F
#define BURIED_SIDE 1.0F

typedef LIST(Facet) Facets;

static Facets facets_of(PlushArena *arena, const TriMesh *mesh)
{
    Facets facets = {PLUSH_NEW_RAW(arena, Facet, mesh->triangle_count), mesh->triangle_count, mesh->triangle_count};
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const int32_t *at = mesh->triangles[t].at;
        facets.items[t] = (Facet){mesh->points[at[0]], mesh->points[at[1]], mesh->points[at[2]]};
    }
    return facets;
}

// Cuts a facet across its longest side, and returns that side's squared length.
static float halve(const Facet *facet, Facet halves[2])
{
    Vec3 a = facet->a, b = facet->b, c = facet->c;
    float ab = vec3_length2(vec3_sub(a, b)), bc = vec3_length2(vec3_sub(b, c)), ca = vec3_length2(vec3_sub(c, a));
    Facet turned = ab >= bc && ab >= ca ? *facet : bc >= ca ? (Facet){b, c, a} : (Facet){c, a, b};
    halves[0] = halves[1] = turned;
    halves[0].b = halves[1].a = vec3_lerp(turned.a, turned.b, 0.5F);
    return maxf(ab, maxf(bc, ca));
}

// A large facet that lies aslant is far from most of its box, so it is touched piece by piece.
static void touch_facet(Volume *volume, const Facet *facet, float reach)
{
    Box box = facet_box(facet);
    Vec3 size = box_size(box);
    if (minf(size.x, minf(size.y, size.z)) <= maxf(reach, TILE_SIDE * volume->voxel)) {
        volume_touch(volume, box_pad(box, reach));
        return;
    }
    Facet halves[2];
    halve(facet, halves);
    touch_facet(volume, &halves[0], reach);
    touch_facet(volume, &halves[1], reach);
}

static bool make_band(PlushArena *arena, Facets facets, float inset, FieldOptions options, Volume *volume,
                      PlushError *error)
{
    float band = maxf(options.band, 2 * options.voxel);
    Box bounds = BOX_EMPTY;
    for (size_t i = 0; i < facets.count; i++)
        bounds = box_join(bounds, facet_box(&facets.items[i]));
    if (!volume_begin(arena, volume, box_pad(bounds, band + inset), options.voxel, 1, band, error))
        return false;
    for (size_t i = 0; i < facets.count; i++) {
        touch_facet(volume, &facets.items[i], band + inset);
        plush_poll();
    }
    return volume_allocate(arena, volume, error);
}

typedef struct {
    const Volume *volume;
    const Facet *facets;
    Adjacency near; // For each beam.
    float inset;
} BeamJob;

static BeamJob sort_into_beams(PlushArena *arena, const Volume *volume, Facets facets, float reach)
{
    IndexList beams = {0}, members = {0};
    for (size_t i = 0; i < facets.count; i++) {
        CellRange range = volume_range(volume, box_pad(facet_box(&facets.items[i]), reach));
        Cell low = tile_of(range.low), high = tile_of(range.high);
        for (int32_t z = low.z; z <= high.z; z++)
            for (int32_t y = low.y; y <= high.y; y++) {
                LIST_PUSH(arena, &beams, (z - volume->low.z) * volume->size.y + y - volume->low.y);
                LIST_PUSH(arena, &members, (int32_t)i);
            }
    }
    Adjacency near = adjacency_invert(arena, beams.items, beams.count, (size_t)volume->size.y * (size_t)volume->size.z);
    for (size_t i = 0; i < beams.count; i++)
        beams.items[i] = members.items[near.items[i]];
    near.items = beams.items;
    return (BeamJob){volume, facets.items, near};
}

static Beam beam_at(const BeamJob *job, size_t index)
{
    const Volume *volume = job->volume;
    const int32_t *starts = job->near.starts + index;
    return (Beam){volume->low.y + (int32_t)index % volume->size.y, volume->low.z + (int32_t)index / volume->size.y,
                  job->facets, job->near.items + starts[0], (size_t)(starts[1] - starts[0])};
}

static void mark_beams(void *context, PlushChunk chunk)
{
    const BeamJob *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        Beam beam = beam_at(job, i);
        if (beam.near_count)
            beam_mark_inside(chunk.scratch, job->volume, &beam);
    }
}

static void measure_beams(void *context, PlushChunk chunk)
{
    const BeamJob *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        Beam beam = beam_at(job, i);
        if (beam.near_count)
            SIMD_CALL(beam_measure)(chunk.scratch, job->volume, &beam, job->inset);
    }
}

static void mark_inside(PlushArena *arena, const Volume *volume, Facets facets)
{
    BeamJob job = sort_into_beams(arena, volume, facets, volume->voxel / 16);
    plush_parallel(job.near.count, BEAMS_PER_CHUNK, mark_beams, &job);
}

static void measure(PlushArena *arena, const Volume *volume, Facets facets, float inset)
{
    BeamJob job = sort_into_beams(arena, volume, facets, volume->background + inset);
    job.inset = inset;
    plush_parallel(job.near.count, BEAMS_PER_CHUNK, measure_beams, &job);
}

// Appends the pieces of a facet that have an outside voxel next to them. Returns whether that is all of it, in one.
static bool add_exposed(PlushArena *arena, const Volume *volume, const Facet *facet, Facets *exposed)
{
    Facet halves[2];
    float side2 = halve(facet, halves) / (volume->voxel * volume->voxel);
    Vec3 centre = vec3_scale(vec3_add(facet->a, vec3_add(facet->b, facet->c)), 1.0F / 3);
    if (side2 > EXPOSED_SIDE * EXPOSED_SIDE || volume_sample(volume, centre) <= -volume->background) {
        if (side2 <= BURIED_SIDE * BURIED_SIDE)
            return false;
        bool is_whole = add_exposed(arena, volume, &halves[0], exposed);
        if (!add_exposed(arena, volume, &halves[1], exposed) || !is_whole)
            return false;
        exposed->count -= 2;
    }
    LIST_PUSH(arena, exposed, *facet);
    return true;
}

bool field_of_solid(PlushArena *arena, const TriMesh *mesh, FieldOptions options, Volume *volume, PlushError *error)
{
    PlushArena *scratch = plush_arena_create(arena);
    TriMesh closed = solid_close(scratch, mesh);
    Facets facets = facets_of(scratch, &closed), exposed = {0};
    if (!make_band(arena, facets, 0, options, volume, error))
        return false;
    volume->origin = mesh->origin;
    mark_inside(scratch, volume, facets);
    LIST_RESERVE(scratch, &exposed, facets.count);
    for (size_t i = 0; i < facets.count; i++) {
        add_exposed(scratch, volume, &facets.items[i], &exposed);
        plush_poll();
    }
    measure(scratch, volume, exposed, 0);
    plush_arena_destroy(scratch);
    return true;
}

bool field_of_shell(PlushArena *arena, const TriMesh *mesh, float thickness, FieldOptions options, Volume *volume,
                    PlushError *error)
{
    PlushArena *scratch = plush_arena_create(arena);
    Facets facets = facets_of(scratch, mesh);
    if (!make_band(arena, facets, thickness / 2, options, volume, error))
        return false;
    volume->origin = mesh->origin;
    measure(scratch, volume, facets, thickness / 2);
    plush_arena_destroy(scratch);
    return true;
}
