// Each pass lists the edges afresh and changes only places that the pass has not yet touched, so no linked structure
// has to be kept up.
#include "geo/remesh/isotropic.h"

#include "geo/adjacency.h"

enum {
    ROUNDS = 12,
    FINISHING_ROUNDS = 3, // These keep the number of points, and flip for angles rather than for valence.
    MAX_PASSES = 64,
    RELAX_STEPS = 2,
};
static const float LONG_EDGE = 4.0F / 3, SHORT_EDGE = 4.0F / 5; // Of the target.
static const float FAIR_QUALITY = 0.2F; // No change may make a triangle worse than both this and what it replaces.
static const float EQUILATERAL_AREA = 0.4330127F;

typedef struct {
    PlushArena *arena, *pass;
    const TriMesh *source;
    const Bvh *bvh;
    const Vec3 *normals;
    const int32_t *pieces;
    Net *net;
    float edge;
    // These last for one pass.
    Edges edges;
    Adjacency fans, neighbours;
    bool *touched, *border;
} Work;

static Vec3 point_of(const Work *work, int32_t knot) { return work->net->knots.items[knot].place.point; }
static KnotRole role_of(const Work *work, int32_t knot) { return work->net->knots.items[knot].role; }

static Vec3 normal_of(const Work *work, int32_t knot) { return work->net->knots.items[knot].normal; }

static void put_knot(const Work *work, Knot *knot, SurfaceHit place)
{
    knot->place = place;
    knot->normal = vec3_unit(trimesh_blend(work->source, work->normals, place.triangle, place.weights));
}

static float length_of(const Work *work, const Edge *edge)
{
    return vec3_distance(point_of(work, edge->points[0]), point_of(work, edge->points[1]));
}

// 1 if equilateral, 0 if it has no area, and negative if it faces against the source.
static float quality_of(const Work *work, Triangle triangle)
{
    Vec3 a = point_of(work, triangle.at[0]), b = point_of(work, triangle.at[1]), c = point_of(work, triangle.at[2]);
    Vec3 up = {0};
    for (int k = 0; k < 3; k++)
        up = vec3_add(up, normal_of(work, triangle.at[k]));
    Vec3 ab = vec3_sub(b, a), ac = vec3_sub(c, a);
    float squares = vec3_length2(ab) + vec3_length2(ac) + vec3_length2(vec3_sub(c, b));
    return squares > 0 ? 1.5F * vec3_dot(vec3_cross(ab, ac), vec3_unit(up)) / (EQUILATERAL_AREA * squares) : 0;
}

static void pass_begin(Work *work)
{
    Net *net = work->net;
    plush_poll();
    plush_arena_clear(work->pass);
    size_t kept = 0;
    for (size_t t = 0; t < net->triangles.count; t++)
        if (net->triangles.items[t].at[0] >= 0)
            net->triangles.items[kept++] = net->triangles.items[t];
    net->triangles.count = kept;
    TriMesh mesh = {net->knots.count, kept, NULL, net->triangles.items};
    work->edges = trimesh_edges(work->pass, &mesh);
    work->fans = trimesh_point_triangles(work->pass, &mesh);
    work->neighbours = edges_neighbours(work->pass, &work->edges, mesh.point_count);
    work->touched = PLUSH_NEW(work->pass, bool, max_size(mesh.point_count, kept));
    work->border = PLUSH_NEW(work->pass, bool, mesh.point_count);
    for (size_t e = 0; e < work->edges.count; e++)
        if (work->edges.items[e].uses == 1)
            work->border[work->edges.items[e].points[0]] = work->border[work->edges.items[e].points[1]] = true;
}

static void repeat(Work *work, size_t (*pass)(Work *work))
{
    for (int i = 0; i < MAX_PASSES; i++) {
        pass_begin(work);
        if (pass(work) == 0)
            return;
    }
    pass_begin(work);
}

// The edges that `rank` gives a number of zero or more, lowest first.
static IndexList edges_ranked(const Work *work, float (*rank)(const Work *work, const Edge *edge))
{
    uint64_t *keys = PLUSH_NEW_RAW(work->pass, uint64_t, work->edges.count);
    IndexList list = {PLUSH_NEW_RAW(work->pass, int32_t, work->edges.count)};
    for (size_t e = 0; e < work->edges.count; e++) {
        float value = rank(work, &work->edges.items[e]);
        if (value >= 0) {
            keys[list.count] = (uint64_t)(minf(value, 1) * 0x1p24F);
            list.items[list.count++] = (int32_t)e;
        }
    }
    sort_keys(work->pass, keys, list.items, list.count);
    return list;
}

typedef struct {
    const Work *work;
    int32_t piece;
} OnPiece;

static bool is_on_piece(const void *context, int32_t triangle)
{
    const OnPiece *on = context;
    return on->work->pieces[on->work->source->triangles[triangle].at[0]] == on->piece;
}

static SurfaceHit place_near(const Work *work, int32_t knot, Vec3 point)
{
    int32_t hint = work->net->knots.items[knot].place.triangle;
    OnPiece on = {work, work->pieces[work->source->triangles[hint].at[0]]};
    return bvh_closest_with(work->bvh, point, INFINITY, hint, &(BvhFilter){is_on_piece, &on});
}

void net_split_side(PlushArena *arena, Net *net, size_t triangle, int side, int32_t knot)
{
    Triangle far = net->triangles.items[triangle];
    far.at[side] = knot;
    net->triangles.items[triangle].at[(side + 1) % 3] = knot;
    LIST_PUSH(arena, &net->triangles, far);
}

static float rank_long(const Work *work, const Edge *edge)
{
    float share = LONG_EDGE * work->edge / length_of(work, edge);
    return edge->uses == 2 && share < 1 ? share : -1;
}

// Only the longest inner edge of a triangle is split, which keeps its angles from getting ever smaller.
static size_t split_pass(Work *work)
{
    IndexList ranked = edges_ranked(work, rank_long);
    size_t count = 0;
    for (size_t i = 0; i < ranked.count; i++) {
        const Edge *edge = &work->edges.items[ranked.items[i]];
        bool busy = work->touched[edge->faces[0]] || work->touched[edge->faces[1]];
        work->touched[edge->faces[0]] = work->touched[edge->faces[1]] = true;
        if (busy)
            continue;
        Vec3 middle = vec3_lerp(point_of(work, edge->points[0]), point_of(work, edge->points[1]), 0.5F);
        Knot knot = {.role = KNOT_FREE, .label = -1};
        put_knot(work, &knot, place_near(work, edge->points[0], middle));
        knot.place.point = middle; // Relaxing lays it on the source. Here that could keep the halves long for ever.
        LIST_PUSH(work->arena, &work->net->knots, knot);
        for (int f = 0; f < 2; f++)
            for (int side = 0; side < 3; side++)
                if (work->edges.of_corner[3 * edge->faces[f] + side] == ranked.items[i])
                    net_split_side(work->arena, work->net, edge->faces[f], side, (int32_t)work->net->knots.count - 1);
        count++;
    }
    return count;
}

static int valence_of(const Work *work, int32_t knot) { return adjacency_count(&work->neighbours, knot); }

// The link condition, and no point left with too few edges.
static bool collapse_keeps_manifold(const Work *work, const Edge *edge, int32_t from, int32_t to)
{
    int shared = 0;
    for (int32_t k = work->neighbours.starts[from]; k < work->neighbours.starts[from + 1]; k++) {
        int32_t other = work->neighbours.items[k];
        if (!adjacency_has(&work->neighbours, other, to))
            continue;
        shared++;
        if (valence_of(work, other) <= (work->border[other] ? 2 : 3))
            return false;
    }
    return shared == edge->uses;
}

static bool collapse_keeps_shape(const Work *work, int32_t from, int32_t to)
{
    bool spare = role_of(work, from) == KNOT_SPARE;
    float before = spare ? FAIR_QUALITY / 100 : FAIR_QUALITY, after = 1;
    for (int32_t k = work->fans.starts[from]; k < work->fans.starts[from + 1]; k++) {
        Triangle triangle = work->net->triangles.items[work->fans.items[k]];
        before = minf(before, quality_of(work, triangle));
        if (triangle_has(triangle, to))
            continue;
        after = minf(after, quality_of(work, triangle_with(triangle, from, to)));
        for (int c = 0; c < 3 && !spare; c++)
            if (vec3_distance(point_of(work, triangle.at[c]), point_of(work, to)) > LONG_EDGE * work->edge)
                return false;
    }
    return after >= before;
}

static bool can_go(const Work *work, const Edge *edge, int32_t knot)
{
    return role_of(work, knot) == (edge->uses == 1 ? KNOT_SPARE : KNOT_FREE);
}

static void touch_ring(Work *work, int32_t knot)
{
    work->touched[knot] = true;
    for (int32_t k = work->neighbours.starts[knot]; k < work->neighbours.starts[knot + 1]; k++)
        work->touched[work->neighbours.items[k]] = true;
}

static bool collapse(Work *work, const Edge *edge, int32_t from, int32_t to)
{
    if (!can_go(work, edge, from) || !collapse_keeps_manifold(work, edge, from, to))
        return false;
    // Two free points meet halfway, which lets far more edges go without making long ones.
    SurfaceHit *place = &work->net->knots.items[to].place, old = *place;
    bool meet = role_of(work, to) == KNOT_FREE;
    if (meet)
        place->point = vec3_lerp(old.point, point_of(work, from), 0.5F);
    bool fair = collapse_keeps_shape(work, from, to);
    for (int32_t k = work->fans.starts[to]; meet && fair && k < work->fans.starts[to + 1]; k++) {
        Triangle triangle = work->net->triangles.items[work->fans.items[k]];
        fair = triangle_has(triangle, from) || quality_of(work, triangle) >= 0;
    }
    if (!fair) {
        *place = old;
        return false;
    }
    for (int32_t k = work->fans.starts[from]; k < work->fans.starts[from + 1]; k++) {
        Triangle *triangle = &work->net->triangles.items[work->fans.items[k]];
        *triangle = triangle_has(*triangle, to) ? (Triangle){{-1, -1, -1}} : triangle_with(*triangle, from, to);
    }
    touch_ring(work, from);
    touch_ring(work, to);
    return true;
}

static float rank_short(const Work *work, const Edge *edge)
{
    if (!can_go(work, edge, edge->points[0]) && !can_go(work, edge, edge->points[1]))
        return -1;
    float share = length_of(work, edge) / work->edge;
    return edge->uses == 1 || share < SHORT_EDGE ? share : -1;
}

static size_t collapse_pass(Work *work)
{
    IndexList ranked = edges_ranked(work, rank_short);
    size_t count = 0;
    for (size_t i = 0; i < ranked.count; i++) {
        const Edge *edge = &work->edges.items[ranked.items[i]];
        int32_t a = edge->points[0], b = edge->points[1];
        if (!work->touched[a] && !work->touched[b])
            count += collapse(work, edge, a, b) || collapse(work, edge, b, a);
    }
    return count;
}

// How the squared distance from the ideal valence changes if the knot gains `change` edges.
static int valence_cost(const Work *work, int32_t knot, int change)
{
    int excess = valence_of(work, knot) - (work->border[knot] ? 4 : 6);
    return (excess + change) * (excess + change) - excess * excess;
}

static size_t flip_pass(Work *work, bool for_valence)
{
    static const float GOOD_QUALITY = 0.5F, NOTABLE_GAIN = 1e-3F;
    size_t count = 0;
    for (size_t e = 0; e < work->edges.count; e++) {
        const Edge *edge = &work->edges.items[e];
        int32_t a = edge->points[0], b = edge->points[1];
        if (edge->uses != 2 || work->touched[a] || work->touched[b])
            continue;
        Triangle *left = &work->net->triangles.items[edge->faces[0]],
                 *right = &work->net->triangles.items[edge->faces[1]];
        int32_t c = triangle_opposite(*left, edge), d = triangle_opposite(*right, edge);
        if (c == d || work->touched[c] || work->touched[d] || adjacency_has(&work->neighbours, c, d))
            continue;
        int cost =
            valence_cost(work, a, -1) + valence_cost(work, b, -1) + valence_cost(work, c, 1) + valence_cost(work, d, 1);
        Triangle first = {{a, d, c}}, second = {{b, c, d}};
        float before = minf(quality_of(work, *left), quality_of(work, *right));
        bool by_valence = for_valence && before >= GOOD_QUALITY;
        if (by_valence && cost >= 0)
            continue;
        float after = minf(quality_of(work, first), quality_of(work, second));
        if (after < (by_valence ? GOOD_QUALITY : before + NOTABLE_GAIN))
            continue;
        *left = first;
        *right = second;
        work->touched[a] = work->touched[b] = work->touched[c] = work->touched[d] = true;
        count++;
    }
    return count;
}

static size_t flip_for_valence(Work *work) { return flip_pass(work, true); }
static size_t flip_for_angles(Work *work) { return flip_pass(work, false); }

static float fan_quality(const Work *work, int32_t knot)
{
    float worst = 1;
    for (int32_t k = work->fans.starts[knot]; k < work->fans.starts[knot + 1]; k++)
        worst = minf(worst, quality_of(work, work->net->triangles.items[work->fans.items[k]]));
    return worst;
}

// Moves each free point to the centre of the area around it, which evens out sizes as well as angles.
static void relax(Work *work)
{
    for (int32_t i = 0; i < (int32_t)work->fans.count; i++) {
        if (role_of(work, i) != KNOT_FREE || valence_of(work, i) == 0)
            continue;
        Vec3 point = point_of(work, i), sum = {0};
        float total = 0;
        for (int32_t k = work->fans.starts[i]; k < work->fans.starts[i + 1]; k++) {
            const int32_t *at = work->net->triangles.items[work->fans.items[k]].at;
            Vec3 a = vec3_sub(point_of(work, at[0]), point), b = vec3_sub(point_of(work, at[1]), point);
            Vec3 c = vec3_sub(point_of(work, at[2]), point);
            float area = vec3_length(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)));
            sum = vec3_add_scaled(sum, vec3_add(vec3_add(a, b), c), area);
            total += 2 * area;
        }
        Vec3 step = vec3_scale(sum, total > 0 ? 1 / total : 0), normal = normal_of(work, i);
        step = vec3_add_scaled(step, normal, -vec3_dot(step, normal));
        Knot *knot = &work->net->knots.items[i], old = *knot;
        put_knot(work, knot, place_near(work, i, vec3_add(point, step)));
        float after = fan_quality(work, i);
        if (after >= FAIR_QUALITY)
            continue;
        Knot moved = *knot;
        *knot = old;
        put_knot(work, knot, after < fan_quality(work, i) ? place_near(work, i, point) : moved.place);
    }
}

static const int32_t *find_centres(const Work *work)
{
    int32_t *centres = PLUSH_NEW_RAW(work->arena, int32_t, work->net->triangles.count);
    for (size_t t = 0; t < work->net->triangles.count; t++) {
        const int32_t *at = work->net->triangles.items[t].at;
        Vec3 sum = vec3_add(vec3_add(point_of(work, at[0]), point_of(work, at[1])), point_of(work, at[2]));
        centres[t] = place_near(work, at[0], vec3_scale(sum, 1.0F / 3)).triangle;
    }
    return centres;
}

void isotropic_remesh(PlushArena *arena, const TriMesh *source, float edge, Net *net)
{
    size_t piece_count;
    Work work = {arena, plush_arena_create(arena), source, bvh_of_triangles(arena, source)};
    work.normals = trimesh_point_normals(arena, source);
    work.pieces = trimesh_components(arena, source, &piece_count);
    work.net = net;
    work.edge = edge;
    for (size_t i = 0; i < net->knots.count; i++)
        put_knot(&work, &net->knots.items[i], net->knots.items[i].place);
    float wanted = (float)trimesh_area(source) / (EQUILATERAL_AREA * edge * edge);
    repeat(&work, flip_for_angles);
    for (int round = 0; round < ROUNDS; round++) {
        bool finishing = round >= ROUNDS - FINISHING_ROUNDS;
        if (!finishing) {
            repeat(&work, split_pass);
            repeat(&work, collapse_pass);
            // Any length between the two limits is stable, so the limits are steered by the count of triangles.
            float surplus = sqrtf((float)net->triangles.count / maxf(wanted, 1));
            work.edge = clampf(work.edge * surplus, SHORT_EDGE * edge, edge / SHORT_EDGE);
        }
        repeat(&work, finishing ? flip_for_angles : flip_for_valence);
        for (int step = 0; step < RELAX_STEPS; step++)
            relax(&work);
    }
    net->centres = find_centres(&work);
    plush_arena_destroy(work.pass);
}
