#include "geo/remesh/subdivide.h"

#include "base/list.h"
#include "geo/adjacency.h"
#include "value/select.h"

// Each new element as a weighted sum of old ones.
typedef struct {
    PlushArena *arena;
    IndexList starts, sources;
    LIST(float) weights;
} Stencils;

static void begin(Stencils *stencils)
{
    LIST_PUSH(stencils->arena, &stencils->starts, (int32_t)stencils->sources.count);
}

static void add(Stencils *stencils, int32_t source, float weight)
{
    LIST_PUSH(stencils->arena, &stencils->sources, source);
    LIST_PUSH(stencils->arena, &stencils->weights, weight);
}

static void add_pair(Stencils *stencils, int32_t a, int32_t b, float weight)
{
    add(stencils, a, weight / 2);
    add(stencils, b, weight / 2);
}

// The mean of a face's corners or, given the part's `corners`, of their points.
static void add_face(Stencils *stencils, const PlushPart *part, const int32_t *corners, size_t face, float weight)
{
    for (int32_t c = part->starts[face]; c < part->starts[face + 1]; c++)
        add(stencils, corners ? corners[c] : c, weight / (float)(part->starts[face + 1] - part->starts[face]));
}

static void apply(Stencils *stencils, PlushArena *arena, PlushPart *to, const PlushPart *from, PlushDomain domain)
{
    begin(stencils);
    part_blend_attributes(arena, to, from, domain, stencils->starts.items, stencils->sources.items,
                          stencils->weights.items);
}

static void apply_to_points(Stencils *stencils, PlushArena *arena, PlushPart *to, const PlushPart *from)
{
    Vec3 *points = plush_part_new_points(arena, to, stencils->starts.count);
    for (size_t i = 0; i < to->point_count; i++) {
        size_t end = i + 1 < to->point_count ? (size_t)stencils->starts.items[i + 1] : stencils->sources.count;
        Vec3d sum = {0};
        for (size_t k = (size_t)stencils->starts.items[i]; k < end; k++)
            sum = vec3d_add(
                sum, vec3d_scale(vec3d_from(from->points[stencils->sources.items[k]]), stencils->weights.items[k]));
        points[i] = vec3_from(sum);
    }
}

static Stencils curve_stencils(PlushArena *arena, const PlushPart *part, Scheme scheme)
{
    Stencils stencils = {arena};
    for (size_t curve = 0; curve < part->face_count; curve++)
        for (int32_t first = part->starts[curve], last = part->starts[curve + 1] - 1, i = first; i <= last; i++) {
            bool is_fixed = scheme == SCHEME_LINEAR || i == first || i == last;
            begin(&stencils);
            add(&stencils, i, is_fixed ? 1 : 0.75F);
            if (!is_fixed)
                add_pair(&stencils, i - 1, i + 1, 0.25F);
            if (i < last) {
                begin(&stencils);
                add_pair(&stencils, i, i + 1, 1);
            }
        }
    return stencils;
}

typedef struct {
    const PlushPart *part;
    Edges edges;
    Adjacency ends; // For each point, twice each of its edges plus which end it is.
    Adjacency faces;
} Cage;

static Cage cage_of(PlushArena *arena, const PlushPart *part)
{
    Edges edges = mesh_edges(arena, part);
    int32_t *ends = PLUSH_NEW_RAW(arena, int32_t, 2 * edges.count);
    for (size_t i = 0; i < 2 * edges.count; i++)
        ends[i] = edges.items[i / 2].points[i % 2];
    return (Cage){part, edges, adjacency_invert(arena, ends, 2 * edges.count, part->point_count),
                  part_point_faces(arena, part)};
}

static void add_old_point(Stencils *stencils, const Cage *cage, int32_t point, Scheme scheme)
{
    const int32_t *ends = cage->ends.items + cage->ends.starts[point];
    int32_t valence = cage->ends.starts[point + 1] - cage->ends.starts[point], sharp = 0;
    for (int32_t k = 0; k < valence; k++)
        sharp += cage->edges.items[ends[k] / 2].uses != 2;
    if (scheme == SCHEME_LINEAR || valence == 0 || (sharp && (sharp != 2 || valence == 2))) {
        add(stencils, point, 1);
        return;
    }
    float n = (float)valence, root = 0.375F + 0.25F * cosf((float)(2 * PI) / n);
    float each = sharp ? 0.125F : scheme == SCHEME_LOOP ? (0.625F - root * root) / n : 1 / (n * n);
    add(stencils, point, sharp ? 0.75F : scheme == SCHEME_LOOP ? 1 - n * each : (n - 2) / n);
    for (int32_t k = 0; k < valence; k++)
        if (!sharp || cage->edges.items[ends[k] / 2].uses != 2)
            add(stencils, cage->edges.items[ends[k] / 2].points[1 - ends[k] % 2], each);
    int32_t first = cage->faces.starts[point], count = cage->faces.starts[point + 1] - first;
    for (int32_t k = 0; !sharp && scheme == SCHEME_CATMULL_CLARK && k < count; k++)
        add_face(stencils, cage->part, cage->part->corners, (size_t)cage->faces.items[first + k],
                 1 / (n * (float)count));
}

static Stencils mesh_stencils(PlushArena *arena, const Cage *cage, Scheme scheme, bool has_centres)
{
    Stencils stencils = {arena};
    const PlushPart *part = cage->part;
    for (size_t point = 0; point < part->point_count; point++) {
        begin(&stencils);
        add_old_point(&stencils, cage, (int32_t)point, scheme);
    }
    for (const Edge *edge = cage->edges.items; edge < cage->edges.items + cage->edges.count; edge++) {
        // Loop's 3/8 and 1/8 come to this much of each triangle's centre.
        float of_face = scheme == SCHEME_LINEAR || edge->uses != 2 ? 0 : scheme == SCHEME_LOOP ? 0.375F : 0.25F;
        begin(&stencils);
        add_pair(&stencils, edge->points[0], edge->points[1], 1 - 2 * of_face);
        for (int side = 0; of_face > 0 && side < 2; side++)
            add_face(&stencils, part, part->corners, (size_t)edge->faces[side], of_face);
        plush_poll();
    }
    for (size_t face = 0; has_centres && face < part->face_count; face++) {
        begin(&stencils);
        add_face(&stencils, part, part->corners, face, 1);
    }
    return stencils;
}

typedef struct {
    const Cage *cage;
    int32_t *corners;
    Stencils stencils;
} Cutter;

// A corner half way from one old corner to the next, or on an old corner that is given twice.
static void cut_corner(Cutter *cutter, int32_t from, int32_t to)
{
    const PlushPart *part = cutter->cage->part;
    *cutter->corners++ =
        from == to ? part->corners[from] : (int32_t)part->point_count + cutter->cage->edges.of_corner[from];
    begin(&cutter->stencils);
    add_pair(&cutter->stencils, from, to, 1);
}

static void cut_face(Cutter *cutter, size_t face, bool has_centre)
{
    const PlushPart *part = cutter->cage->part;
    int32_t first = part->starts[face], last = part->starts[face + 1] - 1;
    for (int32_t c = first; c <= last; c++) {
        cut_corner(cutter, c, c);
        cut_corner(cutter, c, c < last ? c + 1 : first);
        if (has_centre) {
            *cutter->corners++ = (int32_t)(part->point_count + cutter->cage->edges.count + face);
            begin(&cutter->stencils);
            add_face(&cutter->stencils, part, NULL, face, 1);
        }
        cut_corner(cutter, c > first ? c - 1 : last, c);
    }
    for (int32_t c = first; !has_centre && c <= last; c++)
        cut_corner(cutter, c, c < last ? c + 1 : first);
}

static void cut_faces(PlushArena *arena, PlushArena *scratch, const Cage *cage, bool has_centres, PlushPart *fine)
{
    const PlushPart *part = cage->part;
    size_t count = has_centres ? part->corner_count : 4 * part->face_count, sides = has_centres ? 4 : 3;
    Cutter cutter = {cage, plush_part_new_corners(arena, fine, sides * count), {scratch}};
    int32_t *starts = plush_part_new_starts(arena, fine, count), *parents = PLUSH_NEW_RAW(scratch, int32_t, count);
    for (size_t face = 0, made = 0; face < part->face_count; face++) {
        cut_face(&cutter, face, has_centres);
        for (; made * sides < cutter.stencils.starts.count; made++) {
            parents[made] = (int32_t)face;
            starts[made + 1] = (int32_t)((made + 1) * sides);
        }
        plush_poll();
    }
    part_gather_attributes(arena, fine, part, PLUSH_ON_FACE, parents);
    apply(&cutter.stencils, arena, fine, part, PLUSH_ON_CORNER);
}

PlushPart subdivide(PlushArena *arena, const PlushPart *part, Scheme scheme)
{
    PlushArena *scratch = plush_arena_create(arena);
    PlushPart fine = *part;
    Stencils smooth, linear;
    if (part->kind == PLUSH_CURVES) {
        smooth = curve_stencils(scratch, part, scheme);
        linear = curve_stencils(scratch, part, SCHEME_LINEAR);
        int32_t *starts = plush_part_new_starts(arena, &fine, part->face_count);
        for (size_t i = 0; i < part->face_count; i++)
            starts[i + 1] = starts[i] + (int32_t)max_size(2 * (size_t)(part->starts[i + 1] - part->starts[i]), 1) - 1;
    } else {
        Cage cage = cage_of(scratch, part);
        smooth = mesh_stencils(scratch, &cage, scheme, scheme != SCHEME_LOOP);
        linear = mesh_stencils(scratch, &cage, SCHEME_LINEAR, scheme != SCHEME_LOOP);
        cut_faces(arena, scratch, &cage, scheme != SCHEME_LOOP, &fine);
    }
    apply_to_points(&smooth, arena, &fine, part);
    apply(&linear, arena, &fine, part, PLUSH_ON_POINT);
    plush_arena_destroy(scratch);
    return fine;
}
