#include "sim/shape/fields.h"

#include "base/list.h"

static const double TOLERANCE = 1e-6;    // Of the residual, against the first.
static const float STEEPEST_FLOW = 0.9F; // The cosine to the rise past which a flow cannot be laid in its layer.
enum { MOST_ITERATIONS = 5000 };

// The finite-element Laplacian, with the rows of held points left out.
typedef struct {
    Adjacency neighbours;
    const uint8_t *held;
    double *weights;            // For each neighbour.
    double *diagonal, *volumes; // For each point.
} Laplacian;

static Laplacian laplacian_create(PlushArena *arena, const TetMesh *mesh, const uint8_t *held)
{
    Adjacency ring = tets_neighbours(arena, mesh);
    Laplacian matrix = {ring, held, PLUSH_NEW(arena, double, (size_t)ring.starts[ring.count]),
                        PLUSH_NEW(arena, double, ring.count), PLUSH_NEW(arena, double, ring.count)};
    for (const Tet *tet = mesh->tets; tet < mesh->tets + mesh->tet_count; tet++) {
        Vec3 gradients[4];
        tet_gradients(mesh->points, *tet, gradients);
        double volume = fabsf(tet_volume(mesh->points, *tet));
        for (int a = 0; a < 4; a++) {
            int32_t point = tet->at[a];
            matrix.volumes[point] += volume / 4;
            for (int b = 0; b < 4; b++) {
                if (tet->at[b] == point)
                    continue;
                int32_t k = ring.starts[point];
                while (ring.items[k] != tet->at[b])
                    k++;
                double weight = -volume * vec3_dot(gradients[a], gradients[b]);
                matrix.weights[k] += weight;
                matrix.diagonal[point] += weight;
            }
        }
    }
    return matrix;
}

static bool is_free(const Laplacian *matrix, size_t point)
{
    return !matrix->held[point] && matrix->diagonal[point] > 0;
}

static double laplacian_row(const Laplacian *matrix, const double *values, size_t point)
{
    double sum = 0;
    for (int32_t k = matrix->neighbours.starts[point]; k < matrix->neighbours.starts[point + 1]; k++)
        sum += matrix->weights[k] * (values[point] - values[matrix->neighbours.items[k]]);
    return sum;
}

// Poisson's equation with an even `source`, by conjugate gradients scaled by the diagonal.
static void solve(PlushArena *arena, const Laplacian *matrix, double source, float *values)
{
    size_t count = matrix->neighbours.count;
    double *x = PLUSH_NEW(arena, double, count), *residual = PLUSH_NEW(arena, double, count);
    double *direction = PLUSH_NEW(arena, double, count), *image = PLUSH_NEW(arena, double, count), size = 0;
    IndexList unknown = {0};
    for (size_t i = 0; i < count; i++) {
        x[i] = values[i];
        if (is_free(matrix, i))
            LIST_PUSH(arena, &unknown, (int32_t)i);
    }
    for (size_t n = 0; n < unknown.count; n++) {
        size_t i = (size_t)unknown.items[n];
        residual[i] = source * matrix->volumes[i] - laplacian_row(matrix, x, i);
        direction[i] = residual[i] / matrix->diagonal[i];
        size += residual[i] * direction[i];
    }
    double goal = size * TOLERANCE * TOLERANCE;
    for (int iteration = 0; iteration < MOST_ITERATIONS && size > goal; iteration++) {
        const int32_t *end = unknown.items + unknown.count;
        double curvature = 0, before = size;
        for (const int32_t *i = unknown.items; i < end; i++)
            curvature += direction[*i] * (image[*i] = laplacian_row(matrix, direction, (size_t)*i));
        if (!(curvature > 0))
            break;
        size = 0;
        for (const int32_t *i = unknown.items; i < end; i++) {
            x[*i] += before / curvature * direction[*i];
            residual[*i] -= before / curvature * image[*i];
            size += residual[*i] * residual[*i] / matrix->diagonal[*i];
        }
        for (const int32_t *i = unknown.items; i < end; i++)
            direction[*i] = residual[*i] / matrix->diagonal[*i] + size / before * direction[*i];
        plush_poll();
    }
    for (size_t i = 0; i < count; i++)
        values[i] = (float)x[i];
}

void field_interpolate(PlushArena *arena, const TetMesh *mesh, const uint8_t *held, float *values)
{
    Laplacian matrix = laplacian_create(arena, mesh, held);
    solve(arena, &matrix, 0, values);
}

float *field_layers(PlushArena *arena, const TetMesh *mesh)
{
    TriMesh surface = tets_surface(arena, mesh);
    Laplacian matrix = laplacian_create(arena, mesh, tets_surface_points(arena, &surface));
    float *heat = PLUSH_NEW(arena, float, mesh->point_count), hottest = 0;
    solve(arena, &matrix, 1, heat);
    for (size_t i = 0; i < mesh->point_count; i++)
        hottest = maxf(hottest, heat[i]);
    // In a ball, a rod or a slab, the heat falls with the square of the distance from the middle.
    for (size_t i = 0; i < mesh->point_count; i++)
        heat[i] = hottest > 0 ? sqrtf(clampf(1 - heat[i] / hottest, 0, 1)) : 1;
    return heat;
}

typedef struct {
    float distance;
    int32_t point;
} Arrival;

typedef LIST(Arrival) Front; // A binary heap, nearest first.

static void front_add(PlushArena *arena, Front *front, Arrival arrival)
{
    LIST_PUSH(arena, front, arrival);
    size_t slot = front->count - 1;
    for (; slot > 0 && front->items[(slot - 1) / 2].distance > arrival.distance; slot = (slot - 1) / 2)
        front->items[slot] = front->items[(slot - 1) / 2];
    front->items[slot] = arrival;
}

static Arrival front_take(Front *front)
{
    Arrival nearest = front->items[0], last = front->items[--front->count];
    size_t slot = 0;
    for (size_t child = 1; child < front->count; slot = child, child = 2 * child + 1) {
        child += child + 1 < front->count && front->items[child + 1].distance < front->items[child].distance;
        if (front->items[child].distance >= last.distance)
            break;
        front->items[slot] = front->items[child];
    }
    front->items[slot] = last;
    return nearest;
}

// Dijkstra's search. It steps to neighbours' neighbours too, since paths along edges alone zigzag.
float *field_distances(PlushArena *arena, const Vec3 *points, const Adjacency *neighbours, const uint8_t *sources)
{
    float *distances = PLUSH_NEW_RAW(arena, float, neighbours->count);
    Front front = {0};
    for (size_t i = 0; i < neighbours->count; i++) {
        distances[i] = sources[i] ? 0 : INFINITY;
        if (sources[i])
            front_add(arena, &front, (Arrival){0, (int32_t)i});
    }
    while (front.count) {
        Arrival from = front_take(&front);
        if (from.distance > distances[from.point])
            continue;
        for (int32_t k = neighbours->starts[from.point]; k < neighbours->starts[from.point + 1]; k++) {
            int32_t via = neighbours->items[k], end = neighbours->starts[via + 1];
            for (int32_t n = neighbours->starts[via]; n <= end; n++) {
                int32_t to = n < end ? neighbours->items[n] : via;
                float distance = from.distance + vec3_distance(points[from.point], points[to]);
                if (distance < distances[to]) {
                    distances[to] = distance;
                    front_add(arena, &front, (Arrival){distance, to});
                }
            }
        }
        plush_poll();
    }
    return distances;
}

// `a` made square to a unit vector.
static Vec3 square_to(Vec3 a, Vec3 unit)
{
    Vec3 rest = vec3_add_scaled(a, unit, -vec3_dot(a, unit));
    return vec3_length2(rest) > 1e-6F ? vec3_unit(rest) : vec3_perpendicular(unit);
}

Mat3 field_frame(Vec3 flow, Vec3 rise, bool in_layer)
{
    flow = vec3_unit(flow), rise = vec3_unit(rise);
    if (vec3_length2(flow) == 0)
        flow = vec3_length2(rise) > 0 ? vec3_perpendicular(rise) : (Vec3){1, 0, 0};
    if (in_layer && fabsf(vec3_dot(flow, rise)) < STEEPEST_FLOW)
        flow = square_to(flow, rise);
    rise = square_to(rise, flow);
    return (Mat3){flow, vec3_cross(rise, flow), rise};
}
