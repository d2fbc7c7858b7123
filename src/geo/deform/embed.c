#include "geo/deform/embed.h"

#include "geo/bvh/nearest.h"

enum { CANDIDATES = 24, GRAIN = 1024 };

typedef struct {
    const Embedding *embedding;
    const Bvh *tree; // Of the tets' centres.
    Seat *seats;
} Seating;

// Of the nearest tets, each point takes the one that it is deepest in, or least far out of.
static void find_seats(void *context, PlushChunk chunk)
{
    const Seating *job = context;
    const TetMesh *rest = &job->embedding->rest;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        Neighbour near[CANDIDATES];
        size_t count = nearest_points(job->tree, job->embedding->points[i], INFINITY, NULL, CANDIDATES, near);
        float best = -INFINITY;
        for (size_t k = 0; k < count && best <= 0; k++) {
            Seat seat = {rest->tets[near[k].index]};
            tet_weights(rest->points, seat.tet, job->embedding->points[i], seat.weights);
            float depth = minf(minf(seat.weights[0], seat.weights[1]), minf(seat.weights[2], seat.weights[3]));
            if (k == 0 || depth > best) {
                best = depth;
                job->seats[i] = seat;
            }
        }
    }
}

// A least-squares gradient over each point's neighbours.
static const Vec3 *find_slopes(PlushArena *arena, const TetMesh *rest, const Adjacency *neighbours)
{
    Vec3 *slopes = PLUSH_NEW(arena, Vec3, (size_t)neighbours->starts[rest->point_count]);
    for (size_t i = 0; i < rest->point_count; i++) {
        Transform spread = {0}, inverse;
        for (int32_t k = neighbours->starts[i]; k < neighbours->starts[i + 1]; k++) {
            Vec3d offset = vec3d_from(vec3_sub(rest->points[neighbours->items[k]], rest->points[i]));
            spread.x = vec3d_add(spread.x, vec3d_scale(offset, offset.x));
            spread.y = vec3d_add(spread.y, vec3d_scale(offset, offset.y));
            spread.z = vec3d_add(spread.z, vec3d_scale(offset, offset.z));
        }
        if (!transform_invert(&spread, &inverse))
            continue;
        for (int32_t k = neighbours->starts[i]; k < neighbours->starts[i + 1]; k++)
            slopes[k] = vec3_from(
                transform_vector(&inverse, vec3d_from(vec3_sub(rest->points[neighbours->items[k]], rest->points[i]))));
    }
    return slopes;
}

Embedding embedding_bind(PlushArena *arena, const TetMesh *rest, const Vec3 *points, size_t count)
{
    Vec3 *centres = PLUSH_NEW(arena, Vec3, rest->tet_count);
    for (size_t i = 0; i < 4 * rest->tet_count; i++)
        centres[i / 4] = vec3_add_scaled(centres[i / 4], rest->points[rest->tets[i / 4].at[i % 4]], 0.25F);
    Seat *seats = PLUSH_NEW(arena, Seat, count);
    Embedding embedding = {*rest, count, points, seats, tets_neighbours(arena, rest)};
    embedding.slopes = find_slopes(arena, rest, &embedding.neighbours);
    plush_parallel(count, GRAIN, find_seats,
                   &(Seating){&embedding, bvh_of_points(arena, centres, rest->tet_count), seats});
    return embedding;
}

typedef struct {
    const Embedding *embedding;
    const Vec3 *posed;
    Mat3 *gradients;
    Vec3 *carried;
} Carrying;

static void find_gradients(void *context, PlushChunk chunk)
{
    const Carrying *job = context;
    const Adjacency *neighbours = &job->embedding->neighbours;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        Mat3 sum = {0};
        for (int32_t k = neighbours->starts[i]; k < neighbours->starts[i + 1]; k++) {
            Vec3 offset = vec3_sub(job->posed[neighbours->items[k]], job->posed[i]), slope = job->embedding->slopes[k];
            sum = (Mat3){vec3_add_scaled(sum.x, offset, slope.x), vec3_add_scaled(sum.y, offset, slope.y),
                         vec3_add_scaled(sum.z, offset, slope.z)};
        }
        job->gradients[i] = sum;
    }
}

static void carry_points(void *context, PlushChunk chunk)
{
    const Carrying *job = context;
    const Embedding *embedding = job->embedding;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        const Seat *seat = &embedding->seats[i];
        Vec3 first = job->posed[seat->tet.at[0]], sum = {0};
        for (int k = 0; k < 4; k++) {
            int32_t corner = seat->tet.at[k];
            Vec3 reach =
                mat3_apply(job->gradients[corner], vec3_sub(embedding->points[i], embedding->rest.points[corner]));
            sum = vec3_add_scaled(sum, vec3_add_scaled(vec3_sub(job->posed[corner], first), reach, 0.5F),
                                  seat->weights[k]);
        }
        job->carried[i] = vec3_add(first, sum);
    }
}

Vec3 *embedding_carry(PlushArena *arena, const Embedding *embedding, const Vec3 *posed)
{
    Carrying job = {embedding, posed, PLUSH_NEW_RAW(arena, Mat3, embedding->rest.point_count),
                    PLUSH_NEW_RAW(arena, Vec3, embedding->count)};
    plush_parallel(embedding->rest.point_count, GRAIN, find_gradients, &job);
    plush_parallel(embedding->count, GRAIN, carry_points, &job);
    return job.carried;
}
