// The mesh is cut open along its lines (borders, seams, creases and non-manifold edges) into manifold sheets. Each
// line is divided evenly, once for all the sheets that meet on it; the sheets are remeshed inside those borders, and
// joined again.
#include "geo/remesh/remesh.h"

#include "base/map.h"
#include "geo/adjacency.h"
#include "geo/remesh/isotropic.h"

#include <string.h>

static const float CORNER_COSINE = 0.87F; // A line that turns by over 30 degrees has a corner.
static const float SAME_POINT = 0.02F;    // Of an edge: a division this near to an old point takes that point.
static const float SLIVER_HEIGHT = 1e-3F; // Of its longest side.
static const float SAME_ST = 1e-6F;
static const float EQUILATERAL_AREA = 0.4330127F;
static const double FIRST_GUESS = 0.985; // Of the old mean edge: a little short, so that one try gives enough points.
enum { MAX_ATTEMPTS = 4, MAX_REFINEMENTS = 24 };

typedef struct {
    PlushArena *arena;
    RemeshOptions options;
    TriMesh mesh;           // Without the dropped faces.
    const int32_t *sources; // For each of its triangles, the caller's.
    Edges edges;
    bool *is_line;
    Adjacency line_ends; // For each point, 2 * edge + end of the lines there.
    TriMesh sheets;      // The same triangles cut open, and laid flat if they are panels.
    int32_t *point_of;   // For each point of the sheets, the mesh's.
    float *lengths;      // Of each edge, on a sheet.
    bool *is_corner;     // For each point of the mesh.
} Cut;

// New points on one edge, as consecutive entries of Division.along that run from the edge's first point.
typedef struct {
    int32_t first, count;
} Run;

typedef struct {
    Run *runs;
    LIST(float) along;
    bool *kept; // For each point of the mesh.
} Division;

static void drop_bad_faces(Cut *cut, const TriMesh *mesh)
{
    Triangle *sorted = PLUSH_NEW_RAW(cut->arena, Triangle, mesh->triangle_count);
    Triangle *kept = PLUSH_NEW_RAW(cut->arena, Triangle, mesh->triangle_count);
    int32_t *sources = PLUSH_NEW_RAW(cut->arena, int32_t, mesh->triangle_count);
    Map seen = {0};
    size_t count = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        int32_t a = mesh->triangles[t].at[0], b = mesh->triangles[t].at[1], c = mesh->triangles[t].at[2];
        int32_t low = a < b ? (a < c ? a : c) : (b < c ? b : c), high = a > b ? (a > c ? a : c) : (b > c ? b : c);
        sorted[t] = (Triangle){{low, a ^ b ^ c ^ low ^ high, high}};
        void **slot = map_slot(cut->arena, &seen, &sorted[t], sizeof(Triangle));
        if (*slot || a == b || b == c || a == c)
            continue;
        *slot = &sorted[t];
        kept[count] = mesh->triangles[t];
        sources[count++] = (int32_t)t;
    }
    cut->mesh = (TriMesh){mesh->point_count, count, mesh->points, kept};
    cut->sources = sources;
}

static int32_t corner_at(const Cut *cut, int32_t triangle, int32_t point)
{
    const int32_t *at = cut->mesh.triangles[triangle].at;
    return 3 * triangle + (at[0] == point ? 0 : at[1] == point ? 1 : 2);
}

static Vec2 st_at(const Cut *cut, int32_t corner) { return cut->options.st[3 * cut->sources[corner / 3] + corner % 3]; }

static bool is_seam(const Cut *cut, const Edge *edge)
{
    for (int end = 0; end < 2 && cut->options.st && edge->uses == 2; end++) {
        Vec2 first = st_at(cut, corner_at(cut, edge->faces[0], edge->points[end]));
        if (vec2_length(vec2_sub(first, st_at(cut, corner_at(cut, edge->faces[1], edge->points[end])))) > SAME_ST)
            return true;
    }
    return false;
}

// A sliver's own normal is noise, so it faces as its neighbour across its longest side does.
static Vec3 facing_of(const Cut *cut, int32_t triangle)
{
    const Edge *longest = NULL;
    float most = -1;
    for (int side = 0; side < 3; side++) {
        const Edge *edge = &cut->edges.items[cut->edges.of_corner[3 * triangle + side]];
        float square = vec3_length2(vec3_sub(cut->mesh.points[edge->points[0]], cut->mesh.points[edge->points[1]]));
        if (!longest || square > most) {
            most = square;
            longest = edge;
        }
    }
    Vec3 own = trimesh_cross(&cut->mesh, triangle);
    if (longest->uses != 2 || vec3_length(own) > SLIVER_HEIGHT * most)
        return own;
    return trimesh_cross(&cut->mesh, longest->faces[longest->faces[0] == triangle]);
}

static bool is_crease(const Cut *cut, const Edge *edge)
{
    Vec3 first = facing_of(cut, edge->faces[0]), second = facing_of(cut, edge->faces[1]);
    return vec3_dot(first, second) < cosf(cut->options.crease) * vec3_length(first) * vec3_length(second);
}

static void find_lines(Cut *cut)
{
    const Edges *edges = &cut->edges;
    size_t seams = 0;
    for (size_t e = 0; e < edges->count; e++)
        seams += is_seam(cut, &edges->items[e]);
    // Where every face has a texture square of its own, keeping the seams would keep the whole mesh.
    bool keep_seams = cut->options.flat || 2 * seams < edges->count;
    cut->is_line = PLUSH_NEW(cut->arena, bool, edges->count);
    int32_t *ends = PLUSH_NEW_RAW(cut->arena, int32_t, 2 * edges->count);
    for (size_t e = 0; e < edges->count; e++) {
        const Edge *edge = &edges->items[e];
        cut->is_line[e] = edge->uses != 2 || edge->balance != 0 || (keep_seams && is_seam(cut, edge)) ||
                          (!cut->options.flat && is_crease(cut, edge));
        for (int end = 0; end < 2; end++)
            ends[2 * e + end] = cut->is_line[e] ? edge->points[end] : -1;
    }
    cut->line_ends = adjacency_invert(cut->arena, ends, 2 * edges->count, cut->mesh.point_count);
}

static int line_count(const Cut *cut, size_t point)
{
    return cut->line_ends.starts[point + 1] - cut->line_ends.starts[point];
}

static void cut_open(Cut *cut)
{
    size_t corner_count = 3 * cut->mesh.triangle_count;
    int32_t *sets = sets_create(cut->arena, corner_count);
    for (size_t e = 0; e < cut->edges.count; e++) {
        const Edge *edge = &cut->edges.items[e];
        for (int end = 0; end < 2 && !cut->is_line[e]; end++)
            sets_join(sets, corner_at(cut, edge->faces[0], edge->points[end]),
                      corner_at(cut, edge->faces[1], edge->points[end]));
    }
    size_t count = sets_number(sets, corner_count);
    Vec3 *points = PLUSH_NEW_RAW(cut->arena, Vec3, count);
    Triangle *triangles = PLUSH_NEW_RAW(cut->arena, Triangle, cut->mesh.triangle_count);
    cut->point_of = PLUSH_NEW_RAW(cut->arena, int32_t, count);
    for (int32_t c = 0; c < (int32_t)corner_count; c++) {
        int32_t point = cut->point_of[sets[c]] = cut->mesh.triangles[c / 3].at[c % 3];
        triangles[c / 3].at[c % 3] = sets[c];
        points[sets[c]] = cut->options.flat ? (Vec3){st_at(cut, c).x, st_at(cut, c).y, 0} : cut->mesh.points[point];
    }
    cut->sheets = (TriMesh){count, cut->mesh.triangle_count, points, triangles};
}

// A line of one edge inside a sheet would close again when the sheet is cut, since both of its ends stay whole.
static void drop_lone_lines(Cut *cut)
{
    for (size_t e = 0; e < cut->edges.count; e++) {
        const Edge *edge = &cut->edges.items[e];
        if (edge->uses == 2 && line_count(cut, edge->points[0]) == 1 && line_count(cut, edge->points[1]) == 1)
            cut->is_line[e] = false;
    }
}

static void keep_pins(Cut *cut)
{
    const bool *pinned = cut->options.pinned;
    int *held = PLUSH_NEW(cut->arena, int, cut->mesh.point_count);
    for (size_t e = 0; e < cut->edges.count; e++)
        for (int end = 0; end < 2; end++) {
            int32_t point = cut->edges.items[e].points[end], other = cut->edges.items[e].points[1 - end];
            held[point] += pinned[other];
            if (pinned[point] && !pinned[other] && (cut->is_line[e] || line_count(cut, point) == 0))
                cut->is_corner[point] = true;
        }
    for (size_t i = 0; i < cut->mesh.point_count; i++)
        cut->is_corner[i] |= pinned[i] && held[i] == 0;
}

// A speck of an edge points anywhere, so both of its ends pass for corners. Keeping both would keep the sliver.
static void drop_twin_corners(Cut *cut)
{
    double total = 0;
    for (size_t e = 0; e < cut->edges.count; e++)
        total += cut->lengths[e];
    for (size_t e = 0; e < cut->edges.count; e++) {
        const int32_t *ends = cut->edges.items[e].points;
        bool speck = cut->is_line[e] && cut->lengths[e] < SAME_POINT * total / (double)cut->edges.count;
        for (int end = 0; end < 2 && speck; end++)
            if (cut->is_corner[ends[1 - end]] && line_count(cut, ends[end]) == 2)
                cut->is_corner[ends[end]] = false;
    }
}

static void find_corners(Cut *cut)
{
    const TriMesh *sheets = &cut->sheets;
    Vec3 *arriving = PLUSH_NEW(cut->arena, Vec3, sheets->point_count);
    Vec3 *leaving = PLUSH_NEW(cut->arena, Vec3, sheets->point_count);
    cut->lengths = PLUSH_NEW(cut->arena, float, cut->edges.count);
    for (size_t c = 0; c < 3 * sheets->triangle_count; c++) {
        int32_t from = sheets->triangles[c / 3].at[c % 3], to = sheets->triangles[c / 3].at[(c + 1) % 3];
        int32_t e = cut->edges.of_corner[c];
        Vec3 along = vec3_sub(sheets->points[to], sheets->points[from]);
        cut->lengths[e] = maxf(cut->lengths[e], vec3_length(along));
        if (cut->is_line[e])
            leaving[from] = arriving[to] = vec3_unit(along);
    }
    cut->is_corner = PLUSH_NEW(cut->arena, bool, cut->mesh.point_count);
    int *copies = PLUSH_NEW(cut->arena, int, cut->mesh.point_count);
    for (size_t i = 0; i < sheets->point_count; i++) {
        int32_t point = cut->point_of[i];
        copies[point]++;
        if (line_count(cut, point) > 0 && vec3_dot(arriving[i], leaving[i]) < CORNER_COSINE)
            cut->is_corner[point] = true;
    }
    drop_twin_corners(cut);
    for (size_t i = 0; i < cut->mesh.point_count; i++) {
        int lines = line_count(cut, i);
        int sides = lines ? cut->edges.items[cut->line_ends.items[cut->line_ends.starts[i]] / 2].uses : 1;
        cut->is_corner[i] |= (lines != 0 && lines != 2) || copies[i] > sides;
    }
    if (cut->options.pinned)
        keep_pins(cut);
}

static int32_t end_point(const Cut *cut, int32_t end) { return cut->edges.items[end / 2].points[end % 2]; }

// Follows a line from one of its edges' ends to the next corner, and lists the ends by which it enters each edge.
static void trace_line(const Cut *cut, int32_t end, bool *seen, IndexList *path)
{
    for (path->count = 0; !seen[end / 2];) {
        seen[end / 2] = true;
        LIST_PUSH(cut->arena, path, end);
        int32_t point = end_point(cut, end ^ 1);
        if (cut->is_corner[point])
            return;
        const int32_t *both = &cut->line_ends.items[cut->line_ends.starts[point]];
        end = both[0] == (end ^ 1) ? both[1] : both[0];
    }
}

static void divide_line(const Cut *cut, const IndexList *path, float edge, Division *division)
{
    double total = 0, walked = 0;
    for (size_t i = 0; i < path->count; i++)
        total += cut->lengths[path->items[i] / 2];
    int32_t start = end_point(cut, path->items[0]), finish = end_point(cut, path->items[path->count - 1] ^ 1);
    // A loop needs three edges, and two lines between the same corners must not become the same edge.
    double least = start == finish ? 3 : path->count > 1 ? 2 : 1, steps = fmax(round(total / edge), least);
    double step = total / steps, near = SAME_POINT * step;
    division->kept[start] = division->kept[finish] = true;
    int next = 1;
    for (size_t i = 0; i < path->count; i++) {
        int32_t end = path->items[i];
        double length = cut->lengths[end / 2];
        Run run = {(int32_t)division->along.count};
        for (; next < steps && next * step < walked + length - near; next++, run.count++)
            LIST_PUSH(cut->arena, &division->along, (float)((next * step - walked) / length));
        walked += length;
        if (next < steps && next * step <= walked + near) {
            division->kept[end_point(cut, end ^ 1)] = true;
            next++;
        }
        float *along = division->along.items;
        for (int32_t low = run.first, high = low + run.count - 1; end % 2 && low <= high; low++, high--) {
            float first = along[low];
            along[low] = 1 - along[high];
            along[high] = 1 - first;
        }
        division->runs[end / 2] = run;
    }
}

static Division divide_lines(const Cut *cut, float edge)
{
    Division division = {PLUSH_NEW(cut->arena, Run, cut->edges.count)};
    division.kept = PLUSH_COPY(cut->arena, bool, cut->is_corner, cut->mesh.point_count);
    bool *seen = PLUSH_NEW(cut->arena, bool, cut->edges.count);
    IndexList path = {0};
    for (int loops = 0; loops < 2; loops++)
        for (int32_t end = 0; end < 2 * (int32_t)cut->edges.count; end++)
            if (cut->is_line[end / 2] && !seen[end / 2] && (loops || cut->is_corner[end_point(cut, end)])) {
                trace_line(cut, end, seen, &path);
                divide_line(cut, &path, edge, &division);
            }
    return division;
}

static SurfaceHit place_on_side(const TriMesh *mesh, int32_t triangle, int side, float along)
{
    float weights[3] = {0};
    weights[side] = 1 - along;
    weights[(side + 1) % 3] = along;
    SurfaceHit place = {triangle, .weights = {weights[0], weights[1], weights[2]}};
    place.point = trimesh_blend(mesh, mesh->points, triangle, place.weights);
    return place;
}

// Puts the division's points on one side of a triangle. Its other sides end up in `holders`.
static void split_side(const Cut *cut, const Division *division, int32_t triangle, int side, size_t *holders, Net *net)
{
    int32_t e = cut->edges.of_corner[3 * triangle + side];
    Run run = division->runs[e];
    bool forward = cut->mesh.triangles[triangle].at[side] == cut->edges.items[e].points[0];
    size_t holder = holders[side];
    for (int32_t i = 0; i < run.count; i++) {
        int32_t index = run.first + (forward ? i : run.count - 1 - i);
        float along = forward ? division->along.items[index] : 1 - division->along.items[index];
        Knot knot = {place_on_side(&cut->sheets, triangle, side, along), KNOT_FIXED,
                     (int32_t)cut->mesh.point_count + index};
        LIST_PUSH(cut->arena, &net->knots, knot);
        net_split_side(cut->arena, net, holder, side, (int32_t)net->knots.count - 1);
        if (holders[(side + 1) % 3] == holder)
            holders[(side + 1) % 3] = net->triangles.count - 1;
        holder = net->triangles.count - 1;
    }
}

// A knot's label is the point of the mesh that it stands for or, above those, the point of the division.
static Net net_of_sheets(const Cut *cut, const Division *division)
{
    const TriMesh *sheets = &cut->sheets;
    Net net = {0};
    LIST_RESERVE(cut->arena, &net.knots, sheets->point_count);
    net.knots.count = sheets->point_count;
    for (int32_t t = 0; t < (int32_t)sheets->triangle_count; t++) {
        LIST_PUSH(cut->arena, &net.triangles, sheets->triangles[t]);
        for (int side = 0; side < 3; side++) {
            int32_t point = cut->mesh.triangles[t].at[side];
            KnotRole role = division->kept[point] ? KNOT_FIXED : line_count(cut, point) ? KNOT_SPARE : KNOT_FREE;
            net.knots.items[sheets->triangles[t].at[side]] = (Knot){place_on_side(sheets, t, side, 0), role, point};
        }
    }
    for (int32_t t = 0; t < (int32_t)sheets->triangle_count; t++) {
        size_t holders[3] = {t, t, t};
        for (int side = 0; side < 3; side++)
            split_side(cut, division, t, side, holders, &net);
    }
    return net;
}

// A spare point that one sheet could not lose must stay on all of them, or the seam would open there.
static bool keep_stubborn_points(const Net *net, Division *division)
{
    bool found = false;
    for (size_t c = 0; c < 3 * net->triangles.count; c++) {
        const Knot *knot = &net->knots.items[net->triangles.items[c / 3].at[c % 3]];
        if (knot->role == KNOT_SPARE)
            found = division->kept[knot->label] = true;
    }
    return found;
}

static Remeshed sew(const Cut *cut, const Net *net, size_t label_count)
{
    size_t corner_count = 3 * net->triangles.count, count = 0;
    int32_t *numbers = PLUSH_NEW(cut->arena, int32_t, label_count + net->knots.count); // From 1.
    Triangle *triangles = PLUSH_NEW_RAW(cut->arena, Triangle, net->triangles.count);
    SurfaceHit *corners = PLUSH_NEW_RAW(cut->arena, SurfaceHit, corner_count);
    SurfaceHit *points = PLUSH_NEW_RAW(cut->arena, SurfaceHit, net->knots.count);
    for (size_t c = 0; c < corner_count; c++) {
        int32_t index = net->triangles.items[c / 3].at[c % 3];
        const Knot *knot = &net->knots.items[index];
        int32_t *number = &numbers[knot->label >= 0 ? (size_t)knot->label : label_count + index];
        corners[c] = knot->place;
        corners[c].triangle = cut->sources[knot->place.triangle];
        if (*number == 0) {
            points[count++] = corners[c];
            *number = (int32_t)count;
        }
        triangles[c / 3].at[c % 3] = *number - 1;
    }
    int32_t *centres = PLUSH_NEW_RAW(cut->arena, int32_t, net->triangles.count);
    for (size_t t = 0; t < net->triangles.count; t++)
        centres[t] = cut->sources[net->centres[t]];
    return (Remeshed){count, net->triangles.count, triangles, points, corners, centres};
}

static Remeshed remesh_to(const Cut *cut, float edge)
{
    Division division = divide_lines(cut, edge);
    for (int attempt = 1;; attempt++) {
        for (size_t i = 0; attempt == MAX_ATTEMPTS && i < cut->mesh.point_count; i++)
            division.kept[i] |= line_count(cut, i) > 0;
        Net net = net_of_sheets(cut, &division);
        isotropic_remesh(cut->arena, &cut->sheets, edge, &net);
        if (!keep_stubborn_points(&net, &division))
            return sew(cut, &net, cut->mesh.point_count + division.along.count);
    }
}

static size_t used_point_count(const Cut *cut)
{
    bool *used = PLUSH_NEW(cut->arena, bool, cut->mesh.point_count);
    size_t count = 0;
    for (size_t i = 0; i < cut->sheets.point_count; i++) {
        count += !used[cut->point_of[i]];
        used[cut->point_of[i]] = true;
    }
    return count;
}

bool remesh(PlushArena *arena, const TriMesh *mesh, RemeshOptions options, Remeshed *result, PlushError *error)
{
    Cut cut = {arena, options};
    drop_bad_faces(&cut, mesh);
    cut.edges = trimesh_edges(arena, &cut.mesh);
    find_lines(&cut);
    drop_lone_lines(&cut);
    cut_open(&cut);
    find_corners(&cut);
    double area = trimesh_area(&cut.sheets), outline = 0;
    if (!(area > 0))
        return plush_error_set(error, "its %zu triangles have no area", mesh->triangle_count);
    if (isinf(area))
        return plush_error_set(error, "it is too large to measure: look at its scale");
    for (size_t e = 0; e < cut.edges.count; e++)
        outline += cut.is_line[e] ? cut.lengths[e] : 0;
    size_t wanted = options.edge > 0 ? 0 : used_point_count(&cut);
    double edge =
        wanted ? FIRST_GUESS * sqrt(area / (EQUILATERAL_AREA * (double)cut.mesh.triangle_count)) : options.edge;
    for (int refinement = 0; refinement < MAX_REFINEMENTS; refinement++) {
        double expected = area / (EQUILATERAL_AREA * edge * edge) + outline / edge;
        if (expected > REMESH_MAX_TRIANGLES)
            return plush_error_set(error, "edges of %g m would make about %.3g triangles, and the limit is %d", edge,
                                   expected, REMESH_MAX_TRIANGLES);
        *result = remesh_to(&cut, (float)edge);
        if (result->point_count >= wanted)
            break;
        edge *= (1 - 0.01 * (refinement + 1)) * sqrt((double)result->point_count / (double)wanted);
    }
    return true;
}
