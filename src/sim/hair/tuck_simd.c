// Finds the few hairs that cross something. A block's hairs are neighbours, so one search gives the triangles for all
// of them, and the planes of most of those miss every hair.
#include "sim/hair/hair_lanes.h"
#include "sim/hair/kernels.h"

enum { RUN = 4, GROUPS = BLOCK / LANES };

// A few segments of each hair of a block.
typedef struct {
    size_t segment_count;
    Vec3s points[GROUPS][RUN + 1];
    Vec3s lows[GROUPS], highs[GROUPS];
    Box bounds;
} Run;

LANES_INLINE Vec3s lift_roots(const Tucking *job, const int32_t *triangles, Vec3s roots)
{
    Quats plane = gather_rows(&job->around->pose.triangles->plane, sizeof(PosedTriangle), triangles);
    plane = quats_scale(plane, floats_all(job->coat->side));
    Floats height = vec3s_dot(plane.axis, roots) - plane.w;
    return vec3s_add_scaled(roots, plane.axis, floats_max(ROOT_LIFT - height, (Floats){0}));
}

static void load_run(const Tucking *job, size_t b, size_t first, Run *run)
{
    const RootBlock *roots = &job->coat->roots[b];
    run->segment_count = min_size(job->coat->blocks[b].segment_count - first, RUN);
    run->bounds = BOX_EMPTY;
    for (size_t group = 0; group < GROUPS; group++) {
        Vec3s low = vec3s_all(BOX_EMPTY.low), high = vec3s_all(BOX_EMPTY.high);
        for (size_t k = 0; k <= run->segment_count; k++) {
            Vec3s p = gather_points(job->points, roots->firsts + group * LANES, first + k);
            if (first + k == 0)
                p = lift_roots(job, roots->triangles + group * LANES, p);
            run->points[group][k] = p;
            low = vec3s_min(low, p);
            high = vec3s_max(high, p);
        }
        run->lows[group] = low;
        run->highs[group] = high;
        for (int i = 0; i < LANES; i++)
            run->bounds =
                box_join(run->bounds, (Box){{low.x[i], low.y[i], low.z[i]}, {high.x[i], high.y[i], high.z[i]}});
    }
}

// Whether the box of any hair of the group meets this one.
LANES_INLINE bool group_meets(const Run *run, size_t group, Vec3s low, Vec3s high)
{
    Vec3s room = vec3s_sub(vec3s_min(run->highs[group], high), vec3s_max(run->lows[group], low));
    return lanes_bits(floats_min(floats_min(room.x, room.y), room.z) >= 0);
}

// Whether the line through two places, given from the triangle's first corner, passes inside it.
LANES_INLINE Ints pierces(Vec3s from, Vec3s to, Vec3 ab, Vec3 ac, Floats fall)
{
    Vec3s moment = vec3s_cross(from, to);
    Floats per_fall = 1 / fall, u = -vec3s_dot(moment, vec3s_all(ac)) * per_fall,
           v = vec3s_dot(moment, vec3s_all(ab)) * per_fall;
    const float slack = 1e-3F;
    return (u > -slack) & (v > -slack) & (u + v < 1 + slack);
}

// A bit for each hair that crosses the triangle: from the side that `side` names or, if that is 0, from either.
static unsigned crossing_hairs(const Run *run, const TriMesh *mesh, int32_t triangle, float side)
{
    const int32_t *at = mesh->triangles[triangle].at;
    Vec3 a = mesh->points[at[0]], ab = vec3_sub(mesh->points[at[1]], a), ac = vec3_sub(mesh->points[at[2]], a);
    Vec3s corner = vec3s_all(a), normal = vec3s_all(vec3_cross(ab, ac));
    Vec3s b = vec3s_all(mesh->points[at[1]]), c = vec3s_all(mesh->points[at[2]]);
    Vec3s low = vec3s_min(vec3s_min(corner, b), c), high = vec3s_max(vec3s_max(corner, b), c);
    unsigned hairs = 0;
    for (size_t group = 0; group < GROUPS; group++) {
        if (!group_meets(run, group, low, high))
            continue;
        Vec3s from = vec3s_sub(run->points[group][0], corner);
        Floats height = vec3s_dot(from, normal);
        for (size_t k = 1; k <= run->segment_count; k++) {
            Vec3s to = vec3s_sub(run->points[group][k], corner);
            Floats next = vec3s_dot(to, normal);
            Ints straddles = ((height > 0) ^ (next > 0)) & (height * side >= 0);
            if (lanes_bits(straddles))
                hairs |= lanes_bits(straddles & pierces(from, to, ab, ac, next - height)) << group * LANES;
            from = to;
            height = next;
        }
    }
    return hairs;
}

static unsigned search(PlushArena *arena, IndexList *near, const Run *run, const Barrier *barrier, float side)
{
    near->count = 0;
    bvh_overlap(arena, barrier->bvh, run->bounds, near);
    unsigned hairs = 0;
    for (size_t i = 0; i < near->count; i++)
        hairs |= crossing_hairs(run, &barrier->mesh, near->items[i], side);
    return hairs;
}

void SIMD_NAME(tuck_blocks)(void *tucking, PlushChunk chunk)
{
    const Tucking *job = tucking;
    const Barrier skin = {job->around->pose.mesh, job->around->skin};
    IndexList near = {0};
    for (size_t b = chunk.begin; b < chunk.end; b++) {
        unsigned hairs = 0;
        for (size_t first = 0; first < job->coat->blocks[b].segment_count; first += RUN) {
            Run run;
            load_run(job, b, first, &run);
            hairs |= search(chunk.scratch, &near, &run, &skin, job->coat->side);
            hairs |= search(chunk.scratch, &near, &run, &job->around->cloth, 0);
        }
        for (size_t lane = 0; lane < job->coat->blocks[b].used; lane++)
            if (hairs >> lane & 1)
                tuck_hair(job, coat_hair(job->coat, b * BLOCK + lane));
    }
}
