#include "geo/adjacency.h"

Adjacency adjacency_invert(PlushArena *arena, const int32_t *keys, size_t count, size_t key_count)
{
    // Counted two places on, so that filling moves each offset to where it belongs.
    int32_t *starts = PLUSH_NEW(arena, int32_t, key_count + 2);
    for (size_t i = 0; i < count; i++)
        if (keys[i] >= 0)
            starts[keys[i] + 2]++;
    for (size_t key = 0; key < key_count; key++)
        starts[key + 2] += starts[key + 1];
    int32_t *items = PLUSH_NEW_RAW(arena, int32_t, starts[key_count + 1]);
    for (size_t i = 0; i < count; i++)
        if (keys[i] >= 0)
            items[starts[keys[i] + 1]++] = (int32_t)i;
    return (Adjacency){key_count, starts, items};
}

// Replaces each item by its entry in `table`.
static Adjacency adjacency_map(PlushArena *arena, Adjacency adjacency, const int32_t *table)
{
    int32_t count = adjacency.starts[adjacency.count], *items = PLUSH_NEW_RAW(arena, int32_t, count);
    for (int32_t i = 0; i < count; i++)
        items[i] = table[adjacency.items[i]];
    adjacency.items = items;
    return adjacency;
}

// The sides of faces, each with a direction.
typedef struct {
    size_t count;
    const int32_t *from, *to, *faces;
} Sides;

static Edges edges_of_sides(PlushArena *arena, Sides sides, size_t point_count)
{
    Edge *edges = PLUSH_NEW_RAW(arena, Edge, sides.count);
    int32_t *of_side = PLUSH_NEW_RAW(arena, int32_t, sides.count), count = 0;
    PlushArena *scratch = plush_arena_create(arena);
    for (size_t i = 0; i < sides.count; i++)
        of_side[i] = sides.from[i] < sides.to[i] ? sides.from[i] : sides.to[i];
    Adjacency by_lower = adjacency_invert(scratch, of_side, sides.count, point_count);
    int32_t *latest = PLUSH_NEW(scratch, int32_t, point_count); // One past the last edge that ends at each point.
    for (size_t lower = 0; lower < point_count; lower++) {
        int32_t first_edge = count;
        for (int32_t k = by_lower.starts[lower]; k < by_lower.starts[lower + 1]; k++) {
            int32_t side = by_lower.items[k], from = sides.from[side], to = sides.to[side];
            int32_t higher = from < to ? to : from;
            if (latest[higher] <= first_edge) {
                edges[count] = (Edge){.points = {from, to}, .faces = {-1, -1}};
                latest[higher] = ++count;
            }
            of_side[side] = latest[higher] - 1;
            Edge *edge = &edges[of_side[side]];
            if (edge->uses < 2)
                edge->faces[edge->uses] = sides.faces[side];
            edge->uses++;
            edge->balance += from == to ? 0 : from == edge->points[0] ? 1 : -1;
        }
    }
    plush_arena_destroy(scratch);
    return (Edges){(size_t)count, edges, of_side};
}

static const int32_t *corner_triangles(PlushArena *arena, const TriMesh *mesh)
{
    int32_t *triangles = PLUSH_NEW_RAW(arena, int32_t, 3 * mesh->triangle_count);
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        triangles[i] = (int32_t)(i / 3);
    return triangles;
}

const int32_t *corner_faces(PlushArena *arena, const PlushPart *part)
{
    int32_t *faces = PLUSH_NEW_RAW(arena, int32_t, part->face_count ? part->starts[part->face_count] : 0);
    for (size_t face = 0; face < part->face_count; face++)
        for (int32_t corner = part->starts[face]; corner < part->starts[face + 1]; corner++)
            faces[corner] = (int32_t)face;
    return faces;
}

Edges trimesh_edges(PlushArena *arena, const TriMesh *mesh)
{
    int32_t *to = PLUSH_NEW_RAW(arena, int32_t, 3 * mesh->triangle_count);
    for (size_t t = 0; t < mesh->triangle_count; t++)
        for (int k = 0; k < 3; k++)
            to[3 * t + k] = mesh->triangles[t].at[(k + 1) % 3];
    Sides sides = {3 * mesh->triangle_count, (const int32_t *)mesh->triangles, to, corner_triangles(arena, mesh)};
    return edges_of_sides(arena, sides, mesh->point_count);
}

Edges mesh_edges(PlushArena *arena, const PlushPart *part)
{
    int32_t *to = PLUSH_NEW_RAW(arena, int32_t, part->corner_count);
    for (size_t face = 0; face < part->face_count; face++)
        for (int32_t corner = part->starts[face]; corner < part->starts[face + 1]; corner++)
            to[corner] = part->corners[corner + 1 < part->starts[face + 1] ? corner + 1 : part->starts[face]];
    Sides sides = {part->corner_count, part->corners, to, corner_faces(arena, part)};
    return edges_of_sides(arena, sides, part->point_count);
}

// The segments of curves, or the six edges of each tet.
static Edges other_edges(PlushArena *arena, const PlushPart *part)
{
    size_t most = part->kind == PLUSH_TETS ? 6 * part->face_count : part->point_count, count = 0;
    int32_t *from = PLUSH_NEW_RAW(arena, int32_t, most), *to = PLUSH_NEW_RAW(arena, int32_t, most);
    int32_t *faces = PLUSH_NEW_RAW(arena, int32_t, most);
    bool is_curve = part->kind == PLUSH_CURVES;
    for (size_t face = 0; face < part->face_count; face++)
        for (int32_t last = part->starts[face] + 1; last < part->starts[face + 1]; last++)
            for (int32_t first = is_curve ? last - 1 : part->starts[face]; first < last; first++, count++) {
                from[count] = is_curve ? first : part->corners[first];
                to[count] = is_curve ? last : part->corners[last];
                faces[count] = (int32_t)face;
            }
    return edges_of_sides(arena, (Sides){count, from, to, faces}, part->point_count);
}

Adjacency edges_neighbours(PlushArena *arena, const Edges *edges, size_t point_count)
{
    int32_t *ends = PLUSH_NEW_RAW(arena, int32_t, 2 * edges->count);
    int32_t *others = PLUSH_NEW_RAW(arena, int32_t, 2 * edges->count);
    for (size_t i = 0; i < edges->count; i++)
        for (int end = 0; end < 2; end++) {
            const int32_t *points = edges->items[i].points;
            ends[2 * i + end] = points[0] == points[1] ? -1 : points[end];
            others[2 * i + end] = points[1 - end];
        }
    return adjacency_map(arena, adjacency_invert(arena, ends, 2 * edges->count, point_count), others);
}

Adjacency trimesh_point_triangles(PlushArena *arena, const TriMesh *mesh)
{
    Adjacency corners =
        adjacency_invert(arena, (const int32_t *)mesh->triangles, 3 * mesh->triangle_count, mesh->point_count);
    return adjacency_map(arena, corners, corner_triangles(arena, mesh));
}

Adjacency part_point_faces(PlushArena *arena, const PlushPart *part)
{
    const int32_t *faces = corner_faces(arena, part);
    if (part->kind != PLUSH_CURVES)
        return adjacency_map(arena, adjacency_invert(arena, part->corners, part->corner_count, part->point_count),
                             faces);
    return (Adjacency){part->point_count, sets_create(arena, part->point_count + 1), faces};
}

Adjacency part_neighbours(PlushArena *arena, const PlushPart *part)
{
    Edges edges = part->kind == PLUSH_MESH ? mesh_edges(arena, part) : other_edges(arena, part);
    return edges_neighbours(arena, &edges, part->point_count);
}

const uint8_t *part_border_points(PlushArena *arena, const PlushPart *part)
{
    uint8_t *flags = PLUSH_NEW(arena, uint8_t, part->point_count);
    Edges edges = part->kind == PLUSH_MESH ? mesh_edges(arena, part) : (Edges){0};
    for (size_t i = 0; i < edges.count; i++)
        if (edges.items[i].uses == 1)
            flags[edges.items[i].points[0]] = flags[edges.items[i].points[1]] = 1;
    for (size_t i = 0; part->kind == PLUSH_CURVES && i < part->face_count; i++)
        if (part->starts[i] < part->starts[i + 1])
            flags[part->starts[i]] = flags[part->starts[i + 1] - 1] = 1;
    return flags;
}

int32_t *sets_create(PlushArena *arena, size_t count)
{
    int32_t *sets = PLUSH_NEW_RAW(arena, int32_t, count);
    for (size_t i = 0; i < count; i++)
        sets[i] = (int32_t)i;
    return sets;
}

int32_t sets_find(int32_t *sets, int32_t member)
{
    while (sets[member] != member) {
        sets[member] = sets[sets[member]];
        member = sets[member];
    }
    return member;
}

void sets_join(int32_t *sets, int32_t a, int32_t b)
{
    a = sets_find(sets, a);
    b = sets_find(sets, b);
    sets[a > b ? a : b] = a > b ? b : a;
}

size_t sets_number(int32_t *sets, size_t count)
{
    // Every entry points at a lower one, which already has its number.
    int32_t set_count = 0;
    for (size_t i = 0; i < count; i++)
        sets[i] = sets[i] == (int32_t)i ? set_count++ : sets[sets[i]];
    return (size_t)set_count;
}

int32_t *trimesh_components(PlushArena *arena, const TriMesh *mesh, size_t *component_count)
{
    int32_t *sets = sets_create(arena, mesh->point_count);
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        sets_join(sets, mesh->triangles[t].at[0], mesh->triangles[t].at[1]);
        sets_join(sets, mesh->triangles[t].at[0], mesh->triangles[t].at[2]);
    }
    *component_count = sets_number(sets, mesh->point_count);
    return sets;
}
