// Exact distances from each facet to the voxels near it, a row of voxels at a time.
#include "geo/closest_lanes.h"
#include "geo/field/field_beam.h"

// Rounding must not put a box beyond the facet that it holds, or results would depend on the number of lanes.
#define BOX_SLACK (1 - 1e-4F)

enum { ROWS_AT_ONCE = LANES > TILE_SIDE ? LANES / TILE_SIDE : 1, COLUMNS_AT_ONCE = LANES / ROWS_AT_ONCE };

static const int32_t LANE_NUMBERS[SIMD_MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

LANES_INLINE Floats gap2(Floats at, float low, float high)
{
    Floats gap = at - floats_clamp(at, floats_all(low), floats_all(high));
    return gap * gap * BOX_SLACK;
}

// `least` holds the squared distances of the beam's tiles, by their place along it.
LANES_INLINE void measure_facet(const Volume *volume, const Beam *beam, const Facet *facet, float reach,
                                float *const *least)
{
    Box box = facet_box(facet);
    CellRange range = beam_clip(beam, volume_range(volume, box_pad(box, reach)));
    TriangleLanes triangle = triangle_lanes(vec3s_all(facet->a), vec3s_all(facet->b), vec3s_all(facet->c));
    Ints lanes = ints_load(LANE_NUMBERS);
    for (int32_t x = range.low.x & -COLUMNS_AT_ONCE; x <= range.high.x; x += COLUMNS_AT_ONCE) {
        float *tile = least[(x >> TILE_SHIFT) - volume->low.x];
        Vec3s place = {floats_from_ints(x + (lanes & (TILE_SIDE - 1))) * volume->voxel};
        Floats across = gap2(place.x, box.low.x, box.high.x);
        for (int32_t y = range.low.y & -ROWS_AT_ONCE; tile && y <= range.high.y; y += ROWS_AT_ONCE) {
            place.y = floats_from_ints(y + (lanes >> TILE_SHIFT)) * volume->voxel;
            Floats flat = across + gap2(place.y, box.low.y, box.high.y);
            float *row = tile + tile_offset((Cell){x, y, range.low.z});
            for (int32_t z = range.low.z; z <= range.high.z; z++, row += (size_t)TILE_SIDE * TILE_SIDE) {
                place.z = floats_all((float)z * volume->voxel);
                Floats known = floats_load(row), bound = flat + gap2(place.z, box.low.z, box.high.z);
                if (lanes_bits(bound < known))
                    floats_store(row, floats_min(known, floats_max(triangle_distance2(&triangle, place), bound)));
            }
        }
    }
}

void SIMD_NAME(beam_measure)(PlushArena *scratch, const Volume *volume, const Beam *beam, float inset)
{
    const int32_t *slots = volume_slot(volume, (Cell){volume->low.x, beam->y, beam->z});
    float **least = PLUSH_NEW(scratch, float *, (size_t)volume->size.x), reach = volume->background + inset;
    // Just short of the reach, so that voxels outside a facet's range cannot tell whether they were tried.
    Floats unknown = floats_all(reach * reach * BOX_SLACK * BOX_SLACK), band = floats_all(volume->background);
    for (int32_t x = 0; x < volume->size.x; x++) {
        least[x] = slots[x] >= 0 ? PLUSH_NEW_RAW(scratch, float, TILE_VOXELS) : NULL;
        for (int i = 0; least[x] && i < TILE_VOXELS; i += LANES)
            floats_store(least[x] + i, unknown);
    }
    for (size_t i = 0; i < beam->near_count; i++)
        measure_facet(volume, beam, &beam->facets[beam->near[i]], reach, least);
    for (int32_t x = 0; x < volume->size.x; x++)
        for (int i = 0; least[x] && i < TILE_VOXELS; i += LANES) {
            float *values = volume->values + (size_t)slots[x] * TILE_VOXELS + i;
            Floats distance2 = floats_load(least[x] + i);
            Floats distance =
                floats_max(floats_select(distance2 < unknown, floats_sqrt(distance2) - inset, band), -band);
            floats_store(values, floats_select(floats_load(values) < 0, -distance, distance));
        }
}
