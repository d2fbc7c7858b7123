// The tables of a PLY file as a part.
#include "base/guard.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/ply/ply.h"
#include "formats/space.h"
#include "value/image.h"

// Columns that make one attribute together.
static const struct {
    const char *name;
    PlushType type;
    const char *columns[3];
} BUNDLES[] = {
    {"N", PLUSH_TYPE_NORMAL, {"nx", "ny", "nz"}},
    {"v", PLUSH_TYPE_VECTOR, {"vx", "vy", "vz"}},
    {"Cd", PLUSH_TYPE_VEC3, {"red", "green", "blue"}},
    {"Cd", PLUSH_TYPE_VEC3, {"diffuse_red", "diffuse_green", "diffuse_blue"}},
    {"st", PLUSH_TYPE_VEC2, {"s", "t"}},
    {"st", PLUSH_TYPE_VEC2, {"u", "v"}},
    {"st", PLUSH_TYPE_VEC2, {"texture_u", "texture_v"}},
};

typedef struct {
    FormatIo *io;
    const char *name;
    PlushPart part;
} Builder;

static PlyElement *find_element(const PlyElements *elements, const char *name)
{
    for (size_t i = 0; i < elements->count; i++)
        if (string_equal(elements->items[i].name, name) && elements->items[i].rows)
            return &elements->items[i];
    return NULL;
}

// A column that has been used loses its name.
static PlyColumn *find_column(const PlyElement *element, const char *name, bool is_list)
{
    for (size_t i = 0; i < element->columns.count; i++) {
        PlyColumn *column = &element->columns.items[i];
        if (column->name && string_equal(column->name, name) && (column->count_type != NULL) == is_list)
            return column;
    }
    return NULL;
}

static float finite_or_zero(double number) { return isfinite((float)number) ? (float)number : 0; }

// Colours that are stored as whole numbers are in sRGB.
static float color_of(const PlyColumn *column, double number)
{
    if (column->type->kind == PLY_REAL)
        return finite_or_zero(number);
    double share = number / (column->type->size == 2 ? UINT16_MAX : UINT8_MAX);
    return srgb_to_linear(clampf((float)share, 0, 1));
}

// `rows` says which row each element of the domain is; NULL if they are in step.
static void add_bundles(Builder *builder, const PlyElement *element, PlushDomain domain, const int32_t *rows)
{
    size_t count = plush_part_count(&builder->part, domain);
    for (size_t b = 0; b < COUNT_OF(BUNDLES); b++) {
        size_t width = plush_type_size(BUNDLES[b].type) / sizeof(float), found = 0;
        PlyColumn *columns[3];
        while (found < width && (columns[found] = find_column(element, BUNDLES[b].columns[found], false)))
            found++;
        if (found < width)
            continue;
        float *items =
            plush_part_new_attribute(builder->io->arena, &builder->part, BUNDLES[b].name, domain, BUNDLES[b].type);
        for (size_t k = 0; k < width; k++) {
            for (size_t i = 0; i < count; i++) {
                double number = columns[k]->numbers.items[rows ? (size_t)rows[i] : i];
                items[i * width + k] =
                    BUNDLES[b].type == PLUSH_TYPE_VEC3 ? color_of(columns[k], number) : finite_or_zero(number);
            }
            columns[k]->name = NULL;
        }
    }
}

static void add_attributes(Builder *builder, const PlyElement *element, PlushDomain domain, const int32_t *rows)
{
    add_bundles(builder, element, domain, rows);
    for (size_t c = 0; c < element->columns.count; c++) {
        const PlyColumn *column = &element->columns.items[c];
        if (!column->name || column->count_type || plush_part_find(&builder->part, column->name))
            continue;
        bool real = column->type->kind == PLY_REAL;
        void *items = plush_part_new_attribute(builder->io->arena, &builder->part, column->name, domain,
                                               real ? PLUSH_TYPE_FLOAT : PLUSH_TYPE_INT);
        for (size_t i = 0; i < plush_part_count(&builder->part, domain); i++) {
            double number = column->numbers.items[rows ? (size_t)rows[i] : i];
            if (real)
                ((float *)items)[i] = finite_or_zero(number);
            else
                ((int32_t *)items)[i] = (int32_t)fmax(INT32_MIN, fmin(number, INT32_MAX));
        }
    }
}

static void add_points(Builder *builder, const PlyElement *vertices)
{
    PlyColumn *x = find_column(vertices, "x", false), *y = find_column(vertices, "y", false);
    PlyColumn *z = find_column(vertices, "z", false);
    if (!x || !y || !z)
        guard_raise("%s: its vertices lack the properties x, y and z", builder->name);
    Vec3d *points = PLUSH_NEW_RAW(builder->io->arena, Vec3d, vertices->rows);
    for (size_t i = 0; i < vertices->rows; i++) {
        points[i] = (Vec3d){x->numbers.items[i], y->numbers.items[i], z->numbers.items[i]};
        if (!isfinite((float)vec3d_length(points[i])))
            guard_raise("%s: vertex %zu is not finite", builder->name, i);
    }
    space_place_doubles(builder->io->arena, &builder->part, points, vertices->rows);
    x->name = y->name = z->name = NULL;
    add_attributes(builder, vertices, PLUSH_ON_POINT, NULL);
}

static void add_faces(Builder *builder, const PlyElement *faces)
{
    PlushArena *arena = builder->io->arena;
    PlushPart *part = &builder->part;
    const PlyColumn *lists = find_column(faces, "vertex_indices", true), *sts = find_column(faces, "texcoord", true);
    if (!lists && !(lists = find_column(faces, "vertex_index", true)))
        guard_raise("%s: its faces lack the list vertex_indices", builder->name);
    IndexList rows = {0};
    size_t total = 0;
    for (size_t i = 0; i < faces->rows; i++)
        if (lists->counts.items[i] >= 3) {
            LIST_PUSH(arena, &rows, (int32_t)i);
            total += (size_t)lists->counts.items[i];
        }
    if (rows.count < faces->rows)
        format_warn(builder->io, "%s: %zu faces of under three corners are left out", builder->name,
                    faces->rows - rows.count);
    int32_t *starts = plush_part_new_starts(arena, part, rows.count),
            *corners = plush_part_new_corners(arena, part, total);
    Vec2 *st = sts && sts->numbers.count == 2 * lists->numbers.count
                   ? plush_part_new_attribute(arena, part, "st", PLUSH_ON_CORNER, PLUSH_TYPE_VEC2)
                   : NULL;
    for (size_t i = 0, from = 0, to = 0; i < faces->rows; from += (size_t)lists->counts.items[i++]) {
        if (lists->counts.items[i] < 3)
            continue;
        for (size_t k = from; k < from + (size_t)lists->counts.items[i]; k++, to++) {
            double index = lists->numbers.items[k];
            if (!(index >= 0 && index < (double)part->point_count) || index != floor(index))
                guard_raise("%s: face %zu uses vertex %g, and there are %zu", builder->name, i, index,
                            part->point_count);
            corners[to] = (int32_t)index;
            if (st)
                st[to] =
                    (Vec2){finite_or_zero(sts->numbers.items[2 * k]), finite_or_zero(sts->numbers.items[2 * k + 1])};
        }
        *++starts = (int32_t)to;
    }
    part->kind = PLUSH_MESH;
    add_attributes(builder, faces, PLUSH_ON_FACE, rows.items);
}

static void ply_read(FormatIo *io, const Source *source, double frame, PlushValue *value)
{
    (void)frame;
    const char *path = source->options.path;
    Builder builder = {io, path_brief(io->arena, path), {format_part_name(io->arena, path), PLUSH_POINTS}};
    PlyElements elements = ply_parse(io, path);
    const PlyElement *vertices = find_element(&elements, "vertex"), *faces = find_element(&elements, "face");
    if (find_element(&elements, "tristrips"))
        guard_raise("%s: triangle strips are not supported: export faces", builder.name);
    if (find_element(&elements, "edge") && !faces)
        format_warn(io, "%s: its edges are left out: for lines, export OBJ or USD", builder.name);
    if (vertices)
        add_points(&builder, vertices);
    if (faces)
        add_faces(&builder, faces);
    format_keep_chosen(io, &source->options, &(PlushValue){builder.part.point_count > 0, &builder.part}, value);
}

const Format FORMAT_PLY = {{".ply"}, .read = ply_read, .add = ply_add};
