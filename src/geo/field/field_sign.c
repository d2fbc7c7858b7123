// Inside and outside, by counting where the surface crosses each row of voxels. Corners are snapped to a fine lattice
// and tested in integers, so a row through an edge or a corner meets exactly one facet of each sheet.
#include "geo/field/field_beam.h"

#include "base/list.h"
#include "geo/adjacency.h"

enum { STEPS_PER_VOXEL = 128, ROWS_PER_BEAM = TILE_SIDE * TILE_SIDE };

typedef struct {
    int64_t y, z;
} Snapped;

typedef struct {
    IndexList columns; // The first voxel past each, counted from the start of the beam.
    IndexList rows;    // Twice the row, plus one if the facet faces along x.
} Crossings;

static Snapped snap(Vec3 point, float steps_per_metre)
{
    return (Snapped){lrintf(point.y * steps_per_metre), lrintf(point.z * steps_per_metre)};
}

static int64_t twice_area(Snapped a, Snapped b, Snapped c)
{
    return (b.y - a.y) * (c.z - a.z) - (b.z - a.z) * (c.y - a.y);
}

// Whether the row lies to the left of a-b. One on the line goes where a tiny shift would take it.
static bool is_left(int64_t area, Snapped a, Snapped b) { return area ? area > 0 : a.z != b.z ? a.z > b.z : a.y < b.y; }

static void cross_facet(PlushArena *arena, const Volume *volume, const Beam *beam, const Facet *facet, Crossings *found)
{
    CellRange range = beam_clip(beam, volume_range(volume, box_pad(facet_box(facet), volume->voxel / 32)));
    float scale = STEPS_PER_VOXEL / volume->voxel;
    Snapped a = snap(facet->a, scale), b = snap(facet->b, scale), c = snap(facet->c, scale);
    int64_t whole = twice_area(a, b, c);
    for (int32_t z = range.low.z; whole && z <= range.high.z; z++)
        for (int32_t y = range.low.y; y <= range.high.y; y++) {
            Snapped row = {(int64_t)y * STEPS_PER_VOXEL, (int64_t)z * STEPS_PER_VOXEL};
            int64_t of_a = twice_area(b, c, row), of_b = twice_area(c, a, row), of_c = whole - of_a - of_b;
            if (is_left(of_a, b, c) + is_left(of_b, c, a) + is_left(of_c, a, b) != (whole > 0 ? 3 : 0))
                continue;
            double x = ((double)of_a * facet->a.x + (double)of_b * facet->b.x + (double)of_c * facet->c.x) /
                       ((double)whole * volume->voxel);
            LIST_PUSH(arena, &found->columns, (int32_t)(x + 1 - volume->low.x * TILE_SIDE));
            LIST_PUSH(arena, &found->rows, (int32_t)(tile_offset((Cell){0, y, z}) / TILE_SIDE * 2 + (whole > 0)));
        }
}

static void mark_run(const Volume *volume, int32_t *slots, int32_t row, int32_t begin, int32_t end)
{
    for (int32_t column = begin; column < end; column++) {
        int32_t *slot = &slots[column >> TILE_SHIFT];
        if (*slot >= 0) {
            volume->values[(size_t)*slot * TILE_VOXELS + (size_t)(row * TILE_SIDE + column % TILE_SIDE)] *= -1;
        } else {
            *slot = TILE_INSIDE;
            column |= TILE_SIDE - 1;
        }
    }
}

void beam_mark_inside(PlushArena *scratch, const Volume *volume, const Beam *beam)
{
    Crossings crossings = {0};
    for (size_t i = 0; i < beam->near_count; i++)
        cross_facet(scratch, volume, beam, &beam->facets[beam->near[i]], &crossings);
    Adjacency in_order =
        adjacency_invert(scratch, crossings.columns.items, crossings.columns.count, (size_t)volume->size.x * TILE_SIDE);
    int32_t *slots = volume_slot(volume, (Cell){volume->low.x, beam->y, beam->z});
    int32_t windings[ROWS_PER_BEAM] = {0}, entered[ROWS_PER_BEAM] = {0};
    for (size_t i = 0; i < crossings.columns.count; i++) {
        int32_t column = crossings.columns.items[in_order.items[i]], code = crossings.rows.items[in_order.items[i]];
        int32_t row = code / 2;
        if (windings[row] == 0)
            entered[row] = column;
        windings[row] += code % 2 ? -1 : 1;
        if (windings[row] == 0)
            mark_run(volume, slots, row, entered[row], column);
    }
}
