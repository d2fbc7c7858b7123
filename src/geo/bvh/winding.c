// Fast winding numbers, after Barill and others: from far enough away, a group of triangles acts as one dipole.
#include "geo/bvh/bvh_tree.h"

// How many of its own radii away a group must be.
#define FAR_RADII 2.0F

typedef struct {
    Vec3 centre, area; // `area` is summed as vectors, and `weight` as sizes.
    float weight;
} Dipole;

static Dipole dipole_join(Dipole a, Dipole b)
{
    float weight = a.weight + b.weight;
    return (Dipole){vec3_lerp(a.centre, b.centre, weight > 0 ? b.weight / weight : 1), vec3_add(a.area, b.area),
                    weight};
}

static Dipole triangle_dipole(const Bvh *bvh, size_t slot)
{
    const TrianglePack *pack = &bvh->leaves[slot / FAN];
    Vec3 a = pack_vector(pack->corners[0], slot % FAN), ab = vec3_sub(pack_vector(pack->corners[1], slot % FAN), a);
    Vec3 ac = vec3_sub(pack_vector(pack->corners[2], slot % FAN), a), area = vec3_scale(vec3_cross(ab, ac), 0.5F);
    return (Dipole){vec3_add_scaled(a, vec3_add(ab, ac), 1.0F / 3), area, vec3_length(area)};
}

static Dipole fill_entry(Winding *winding, int level, size_t entry)
{
    const Bvh *bvh = winding->bvh;
    Dipole dipole = {0};
    for (size_t child = entry * FAN; child < min_size((entry + 1) * FAN, bvh->counts[level - 1]); child++)
        dipole = dipole_join(dipole, level == 1 ? triangle_dipole(bvh, child) : fill_entry(winding, level - 1, child));
    Box box = bvh_entry_box(bvh, level, entry);
    Vec3 reach = vec3_max(vec3_sub(box.high, dipole.centre), vec3_sub(dipole.centre, box.low));
    DipolePack *pack = &winding->levels[level][entry / FAN];
    pack_set_vector(pack->centre, entry % FAN, dipole.centre);
    pack_set_vector(pack->area, entry % FAN, dipole.area);
    pack->far2[entry % FAN] = FAR_RADII * FAR_RADII * vec3_length2(reach);
    return dipole;
}

const Winding *winding_build(PlushArena *arena, const Bvh *bvh)
{
    Winding *winding = PLUSH_NEW(arena, Winding, 1);
    winding->bvh = bvh;
    for (int level = 1; level <= bvh->top; level++)
        winding->levels[level] = PLUSH_NEW(arena, DipolePack, bvh->counts[level] / FAN + 1);
    for (size_t entry = 0; entry < bvh->counts[bvh->top]; entry++)
        fill_entry(winding, bvh->top, entry);
    return winding;
}

float winding_at(const Winding *winding, Vec3 point) { return SIMD_CALL(tree_winding)(winding, point); }
