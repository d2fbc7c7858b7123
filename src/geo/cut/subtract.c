// A binary space partition: the stock is split by the planes of the cutters' faces until no face passes through a
// block, which then lies wholly inside the cutters or wholly outside.
#include "geo/cut/subtract.h"

enum { CANDIDATES = 24, WITNESSES = 512 };

static const double FLUSH = 8; // Faces this many grains apart lie in one plane.

// What a block holds of one of the cutters' triangles: a convex polygon.
typedef struct {
    Plane plane;
    double area; // Of the whole triangle.
    const Vec3d *points;
    size_t count;
} Patch;

typedef LIST(Patch) PatchList;

typedef struct {
    PlushArena *arena; // Holds the rest.
    Polyhedron solid;
    PatchList patches;
} Block;

typedef enum { IN_PLANE = 0, BELOW = 1, ABOVE = 2, ACROSS = BELOW | ABOVE } Placing;

static Placing placing_of(const Patch *patch, Plane plane, double tolerance)
{
    Placing placing = IN_PLANE;
    for (size_t i = 0; i < patch->count; i++) {
        double height = plane_height(plane, patch->points[i]);
        placing |= height < -tolerance ? BELOW : height > tolerance ? ABOVE : IN_PLANE;
    }
    return placing;
}

// A plane that holds much of the cutters' surface, and passes through little of it, leaves few and simple blocks.
static const Patch *best_splitter(const PatchList *patches, double tolerance)
{
    const Patch *best = patches->items;
    double best_score = -1;
    size_t candidates = min_size(patches->count, CANDIDATES), witnesses = min_size(patches->count, WITNESSES);
    for (size_t i = 0; i < candidates; i++) {
        const Patch *candidate = &patches->items[(i * patches->count / candidates + i) % patches->count];
        double held = candidate->area, crossed = 1;
        for (size_t k = 0; k < witnesses; k++) {
            const Patch *witness = &patches->items[k * patches->count / witnesses];
            Placing placing = placing_of(witness, candidate->plane, tolerance);
            held += placing == IN_PLANE ? witness->area : 0;
            crossed += placing == ACROSS;
        }
        if (held / crossed > best_score) {
            best_score = held / crossed;
            best = candidate;
        }
    }
    return best;
}

static Patch patch_below(PlushArena *arena, const Patch *patch, Plane plane)
{
    Vec3d *points = PLUSH_NEW_RAW(arena, Vec3d, 2 * patch->count);
    Patch below = {patch->plane, patch->area, points};
    for (size_t i = 0; i < patch->count; i++) {
        Vec3d from = patch->points[i], to = patch->points[(i + 1) % patch->count];
        double start = plane_height(plane, from), end = plane_height(plane, to);
        if (start <= 0)
            points[below.count++] = from;
        if (start * end < 0)
            points[below.count++] = vec3d_lerp(from, to, start / (start - end));
    }
    return below;
}

static bool patch_enters(const Patch *patch, Box box)
{
    Box own = BOX_EMPTY;
    for (size_t i = 0; i < patch->count; i++)
        own = box_add(own, vec3_from(patch->points[i]));
    return box_overlaps(own, box);
}

static Block block_below(PlushArena *scratch, Clipper *clipper, const Block *block, const Patch *splitter, Plane plane)
{
    Block below = {plush_arena_create(scratch)};
    below.solid = polyhedron_copy(below.arena, polyhedron_clip(clipper, &block->solid, plane));
    Box core = box_pad(polyhedron_bounds(&below.solid), (float)-clipper->tolerance);
    for (const Patch *patch = block->patches.items; patch < block->patches.items + block->patches.count; patch++)
        if (patch != splitter && placing_of(patch, plane, clipper->tolerance) & BELOW) {
            Patch share = patch_below(below.arena, patch, plane);
            if (patch_enters(&share, core))
                LIST_PUSH(below.arena, &below.patches, share);
        }
    return below;
}

static Block whole_block(PlushArena *scratch, const Stock *stock, const TriMesh *cutters, double tolerance)
{
    Block block = {plush_arena_create(scratch), stock->solid};
    Box core = box_pad(bvh_bounds(stock->bvh), (float)-tolerance);
    for (size_t t = 0; t < cutters->triangle_count; t++) {
        if (!box_overlaps(trimesh_box(cutters, t), core))
            continue;
        Vec3d *points = PLUSH_NEW_RAW(block.arena, Vec3d, 3);
        for (int k = 0; k < 3; k++)
            points[k] = vec3d_from(cutters->points[cutters->triangles[t].at[k]]);
        Vec3d cross = vec3d_cross(vec3d_sub(points[1], points[0]), vec3d_sub(points[2], points[0]));
        double length = vec3d_length(cross);
        if (length > 0) {
            Vec3d normal = vec3d_scale(cross, 1 / length);
            LIST_PUSH(block.arena, &block.patches,
                      (Patch){{normal, vec3d_dot(normal, points[0])}, length / 2, points, 3});
        }
    }
    return block;
}

PartList subtract_blocks(PlushArena *arena, const Stock *stock, const TriMesh *cutters, const Winding *winding)
{
    PlushArena *scratch = plush_arena_create(arena);
    Clipper clipper = {scratch, FLUSH * stock->grain};
    PartList blocks = {0};
    LIST(Block) waiting = {0};
    LIST_PUSH(scratch, &waiting, whole_block(scratch, stock, cutters, clipper.tolerance));
    while (waiting.count) {
        plush_poll();
        Block block = waiting.items[--waiting.count];
        if (block.patches.count) {
            const Patch *splitter = best_splitter(&block.patches, clipper.tolerance);
            LIST_PUSH(scratch, &waiting, block_below(scratch, &clipper, &block, splitter, splitter->plane));
            LIST_PUSH(scratch, &waiting,
                      block_below(scratch, &clipper, &block, splitter, plane_reversed(splitter->plane)));
        } else if (fabsf(winding_at(winding, vec3_from(polyhedron_mean(&block.solid)))) < 0.5F) {
            ShellList shells = {0};
            polyhedron_shells(block.arena, &block.solid, stock->grain, &shells);
            for (size_t i = 0; i < shells.count; i++)
                LIST_PUSH(arena, &blocks, stock_piece(arena, block.arena, stock, &shells.items[i]));
        }
        plush_arena_destroy(block.arena);
    }
    plush_arena_destroy(scratch);
    return blocks;
}
