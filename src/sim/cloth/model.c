#include "sim/cloth/model.h"

static const float THINNEST_TRIANGLE = 0.03F; // Of the spacing. Slivers rest as if they were this wide.
static const float LIGHTEST_POINT = 0.2F;     // Of the mean. Heavy neighbours would throw a lighter one about.
static const float SMALLEST_CLOTH = 1e-6F;    // Metres.

// Without a panel, the weft runs along the world's X, or along Z where the cloth faces X.
static Flat flatten(const TriMesh *mesh, size_t triangle)
{
    const int32_t *at = mesh->triangles[triangle].at;
    Vec3 first = vec3_sub(mesh->points[at[1]], mesh->points[at[0]]);
    Vec3 second = vec3_sub(mesh->points[at[2]], mesh->points[at[0]]);
    Vec3 longer = vec3_unit(vec3_length2(first) > vec3_length2(second) ? first : second);
    Vec3 normal = vec3_cross(first, second);
    normal = vec3_unit(vec3_add_scaled(normal, longer, -vec3_dot(normal, longer)));
    if (vec3_length2(normal) == 0)
        normal = vec3_perpendicular(longer);
    Vec3 warp = vec3_unit(vec3_cross(normal, fabsf(normal.x) < 0.9F ? (Vec3){1, 0, 0} : (Vec3){0, 0, 1}));
    Vec3 weft = vec3_cross(warp, normal);
    return (Flat){
        {{0, 0}, {vec3_dot(first, weft), vec3_dot(first, warp)}, {vec3_dot(second, weft), vec3_dot(second, warp)}}};
}

static void widen(Flat *flat, float width)
{
    int base = 0;
    float length = 0;
    for (int k = 0; k < 3; k++) {
        float side = vec2_length(vec2_sub(flat->at[(k + 1) % 3], flat->at[k]));
        base = side > length ? k : base;
        length = maxf(side, length);
    }
    Vec2 *from = &flat->at[base], *to = &flat->at[(base + 1) % 3], *apex = &flat->at[(base + 2) % 3];
    Vec2 along = length > 0 ? vec2_scale(vec2_sub(*to, *from), 1 / length) : (Vec2){1, 0};
    if (length < width)
        *to = vec2_add(*from, vec2_scale(along, width));
    float height = vec2_cross(along, vec2_sub(*apex, *from));
    if (fabsf(height) < width)
        *apex = vec2_add(*apex, vec2_scale((Vec2){-along.y, along.x}, copysignf(width, height) - height));
}

static Triangle sorted(Triangle triangle)
{
    int32_t a = triangle.at[0], b = triangle.at[1], c = triangle.at[2];
    int32_t low = a < b ? a : b, high = a < b ? b : a;
    return c < low ? (Triangle){{c, low, high}} : c < high ? (Triangle){{low, c, high}} : (Triangle){{low, high, c}};
}

// Flags the triangles that have three different points and repeat no earlier one.
static bool *find_distinct(PlushArena *arena, const TriMesh *mesh)
{
    size_t count = mesh->triangle_count;
    uint64_t *keys = PLUSH_NEW_RAW(arena, uint64_t, count);
    int32_t *order = PLUSH_NEW_RAW(arena, int32_t, count);
    for (size_t i = 0; i < count; i++) {
        keys[i] = (uint64_t)sorted(mesh->triangles[i]).at[2];
        order[i] = (int32_t)i;
    }
    sort_keys(arena, keys, order, count);
    for (size_t i = 0; i < count; i++) {
        Triangle own = sorted(mesh->triangles[order[i]]);
        keys[i] = (uint64_t)own.at[0] << 32 | (uint64_t)own.at[1];
    }
    sort_keys(arena, keys, order, count);

    bool *distinct = PLUSH_NEW_RAW(arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        Triangle own = sorted(mesh->triangles[order[i]]);
        bool repeats = i > 0 && keys[i] == keys[i - 1] && own.at[2] == sorted(mesh->triangles[order[i - 1]]).at[2];
        distinct[order[i]] = !repeats && own.at[0] != own.at[1] && own.at[1] != own.at[2];
    }
    return distinct;
}

// Sets the model's mesh, and returns the rest shape of each of its triangles.
static Flat *take_mesh(PlushArena *arena, ClothModel *model, const TriMesh *mesh, const Vec2 *panels)
{
    Vec3 *points = PLUSH_NEW_RAW(arena, Vec3, mesh->point_count);
    int32_t *numbers = PLUSH_NEW_RAW(arena, int32_t, mesh->point_count);
    for (size_t i = 0; i < mesh->point_count; i++) {
        points[i] = mesh->points[model->order[i]];
        numbers[model->order[i]] = (int32_t)i;
    }
    const bool *distinct = find_distinct(arena, mesh);
    Triangle *triangles = PLUSH_NEW_RAW(arena, Triangle, mesh->triangle_count);
    Flat *flats = PLUSH_NEW_RAW(arena, Flat, mesh->triangle_count);
    size_t count = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        if (!distinct[i])
            continue;
        Flat panel = {.from_panel = true};
        for (size_t k = 0; k < 3; k++) {
            triangles[count].at[k] = numbers[mesh->triangles[i].at[k]];
            panel.at[k] = panels ? vec2_sub(panels[3 * i + k], panels[3 * i]) : (Vec2){0};
        }
        flats[count++] = flat_area(&panel) > 0 ? panel : flatten(mesh, i);
    }
    model->mesh = (TriMesh){mesh->point_count, count, points, triangles};
    return flats;
}

static float largest_piece(PlushArena *arena, const ClothModel *model)
{
    Box *boxes = PLUSH_NEW_RAW(arena, Box, model->piece_count);
    for (size_t i = 0; i < model->piece_count; i++)
        boxes[i] = BOX_EMPTY;
    float size = 0;
    for (size_t i = 0; i < model->mesh.point_count; i++) {
        Box *box = &boxes[model->pieces[i]];
        *box = box_add(*box, model->mesh.points[i]);
        Vec3 sides = box_size(*box);
        size = maxf(size, maxf(sides.x, maxf(sides.y, sides.z)));
    }
    return size > SMALLEST_CLOTH ? size : 1;
}

// Sets the spacing and the points' areas, and widens slivers.
static void measure(PlushArena *arena, ClothModel *model, Flat *flats)
{
    const TriMesh *mesh = &model->mesh;
    double total = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        total += flat_area(&flats[i]);
    float spacing = total > 0 ? (float)sqrt(2 * total / (double)mesh->triangle_count) : 0;
    model->spacing = spacing > SMALLEST_CLOTH ? spacing : model->size;

    float *areas = PLUSH_NEW(arena, float, mesh->point_count);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        widen(&flats[i], THINNEST_TRIANGLE * model->spacing);
        for (int k = 0; k < 3; k++)
            areas[mesh->triangles[i].at[k]] += flat_area(&flats[i]) / 3;
    }
    for (size_t i = 0; i < mesh->point_count; i++)
        areas[i] = maxf(areas[i], LIGHTEST_POINT * model->spacing * model->spacing);
    model->areas = areas;
}

static void build_faces(PlushArena *arena, ClothModel *model, const Flat *flats)
{
    const TriMesh *mesh = &model->mesh;
    Batches batches = zones_batch(arena, &model->zones, (const int32_t *)mesh->triangles, 3, mesh->triangle_count);
    FaceBatch *faces = PLUSH_NEW(arena, FaceBatch, batches.count);
    for (size_t i = 0; i < batches.count * BLOCK; i++) {
        FaceBatch *batch = &faces[i / BLOCK];
        size_t lane = i % BLOCK;
        int32_t face = batches.lanes[i];
        for (int k = 0; k < 3; k++)
            batch->at[k][lane] =
                face < 0 ? (int32_t)zones_spare_slot(&model->zones, (size_t)-face) : mesh->triangles[face].at[k];
        batch->run = batches.runs[i / BLOCK];
        if (face < 0)
            continue;
        const Vec2 *at = flats[face].at;
        Vec2 first = vec2_sub(at[1], at[0]), second = vec2_sub(at[2], at[0]);
        float inverse = 1 / vec2_cross(first, second);
        batch->weft[0][lane] = second.y * inverse;
        batch->weft[1][lane] = -first.y * inverse;
        batch->warp[0][lane] = -second.x * inverse;
        batch->warp[1][lane] = first.x * inverse;
        batch->area[lane] = flat_area(&flats[face]);
    }
    model->faces = faces;
    model->face_starts = batches.starts;
    model->face_batches = batches.count;
}

const ClothModel *cloth_model_build(PlushArena *arena, const TriMesh *mesh, const Vec2 *panels)
{
    ClothModel *model = PLUSH_NEW(arena, ClothModel, 1);
    int32_t *order = PLUSH_NEW_RAW(arena, int32_t, mesh->point_count);
    model->zones = zones_arrange(arena, mesh->points, mesh->point_count, order);
    model->order = order;
    Flat *flats = take_mesh(arena, model, mesh, panels);
    model->edges = trimesh_edges(arena, &model->mesh);
    model->neighbours = edges_neighbours(arena, &model->edges, mesh->point_count);
    model->point_triangles = trimesh_point_triangles(arena, &model->mesh);
    model->pieces = trimesh_components(arena, &model->mesh, &model->piece_count);
    model->size = largest_piece(arena, model);
    measure(arena, model, flats);
    build_faces(arena, model, flats);
    model_build_bends(arena, model, flats);
    model->patches = patches_build(arena, &model->mesh, &model->edges);
    return model;
}

float cloth_model_size(const ClothModel *model) { return model->size; }
