// Glues pieces that lie face to face.
#include "base/digest.h"
#include "base/map.h"
#include "base/random.h"
#include "base/text.h"
#include "geo/noise.h"
#include "nodes/fracture/rigid_state.h"
#include "sim/rigid/touch.h"

static const float CLUSTER_WARP = 0.6F; // Of a cluster's size, by which noise bends its borders.

struct PlushParams {
    float distance, strength, outer_strength, strength_variation;
    float cluster_size, cluster_strength;
    int seed;
};

typedef struct {
    const char *source;
    Vec3 centre;
    int32_t cluster;
    const PlushParams *params;
} Piece;

typedef struct {
    int32_t ends[2];
    float areas[2]; // As seen from each.
} Joint;

typedef LIST(Joint) JointList;

// A cell of a bent lattice, which each source shifts by its own amount. No two sources share a cell.
static uint64_t cluster_key(const Piece *piece, size_t index)
{
    const PlushParams *params = piece->params;
    uint64_t key = random_bits((uint64_t)params->seed, digest_bytes(piece->source, strlen(piece->source)).low);
    if (params->cluster_size == 0)
        return random_bits(key, index);
    Vec3 shift = {random_unit(key, 0), random_unit(key, 1), random_unit(key, 2)};
    Vec3 place = vec3_add_scaled(vec3_scale(piece->centre, 1 / params->cluster_size), shift, 256);
    place = vec3_add_scaled(place, noise_vector((Noise){params->seed}, place), CLUSTER_WARP);
    for (int axis = 0; axis < 3; axis++)
        key = random_bits(key, (uint64_t)(int64_t)floorf(vec3_axis(place, axis)));
    return key;
}

static Piece *describe_pieces(PlushCook *cook, const PlushValue *in, const TriMesh *mesh)
{
    PlushArena *arena = plush_scratch(cook);
    Piece *pieces = PLUSH_NEW_RAW(arena, Piece, in->part_count);
    IndexMap clusters = {0};
    int32_t count = 0;
    for (size_t i = 0; i < in->part_count; i++) {
        const PlushPart *part = &in->parts[i];
        const char *source = plush_part_text(part, SOURCE_ATTRIBUTE);
        pieces[i] = (Piece){source ? source : part->name, .params = plush_params_for(cook, part->name)};
        if (part->point_count)
            pieces[i].centre = box_centre(box_of_points(mesh->points + mesh->point_starts[i], part->point_count));
        int32_t *cluster = index_map_slot(arena, &clusters, cluster_key(&pieces[i], i) >> 1);
        pieces[i].cluster = *cluster = *cluster < 0 ? count++ : *cluster;
    }
    return pieces;
}

static JointList find_joints(PlushArena *arena, const TriMesh *mesh, float distance)
{
    TouchList touches = touches_find(arena, mesh, distance, 0, 0);
    JointList joints = {0};
    IndexMap known = {0};
    for (size_t i = 0; i < touches.count; i++) {
        const Touch *touch = &touches.items[i];
        int32_t *index = index_map_slot(arena, &known, pair_key(touch->piece, touch->other));
        if (*index < 0) {
            *index = (int32_t)joints.count;
            LIST_PUSH(arena, &joints, (Joint){{touch->piece, touch->other}});
        }
        joints.items[*index].areas[joints.items[*index].ends[1] == touch->piece] += touch->area;
    }
    return joints;
}

// The weaker piece decides.
static float strength_of(const Piece *a, const Piece *b, bool is_inner, float chance)
{
    float strength = INFINITY;
    for (int side = 0; side < 2; side++) {
        const PlushParams *own = side ? b->params : a->params;
        float plain = is_inner ? own->strength : own->outer_strength;
        strength = minf(strength, plain * (a->cluster == b->cluster ? own->cluster_strength : 1) *
                                      (1 + own->strength_variation * (2 * chance - 1)));
    }
    return strength;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in");
    if (!in->part_count)
        return true;
    TriMesh mesh = trimesh_of_value(arena, in, value_origin(in));
    const Piece *pieces = describe_pieces(cook, in, &mesh);
    JointList joints = find_joints(arena, &mesh, params->distance);

    PlushPart glue = {"/constraints", PLUSH_CURVES, mesh.origin};
    Vec3 *points = plush_part_new_points(arena, &glue, 2 * joints.count);
    int32_t *starts = plush_part_new_starts(arena, &glue, joints.count);
    int32_t *clusters = plush_part_new_attribute(arena, &glue, "cluster", PLUSH_ON_POINT, PLUSH_TYPE_INT);
    float *strengths = plush_part_new_attribute(arena, &glue, "strength", PLUSH_ON_FACE, PLUSH_TYPE_FLOAT);
    float *areas = plush_part_new_attribute(arena, &glue, "area", PLUSH_ON_FACE, PLUSH_TYPE_FLOAT);
    uint8_t *inner = plush_part_new_attribute(arena, &glue, "inner", PLUSH_ON_FACE, PLUSH_TYPE_BOOL);
    const char **names = PLUSH_NEW_RAW(arena, const char *, glue.point_count);
    for (size_t i = 0; i < joints.count; i++) {
        const Joint *joint = &joints.items[i];
        const Piece *a = &pieces[joint->ends[0]], *b = &pieces[joint->ends[1]];
        starts[i + 1] = (int32_t)(2 * i + 2);
        inner[i] = string_equal(a->source, b->source);
        areas[i] = maxf(joint->areas[0], joint->areas[1]);
        strengths[i] =
            strength_of(a, b, inner[i], random_unit((uint64_t)params->seed, pair_key(joint->ends[0], joint->ends[1])));
        for (size_t k = 0; k < 2; k++) {
            points[2 * i + k] = pieces[joint->ends[k]].centre;
            clusters[2 * i + k] = pieces[joint->ends[k]].cluster;
            names[2 * i + k] = in->parts[joint->ends[k]].name;
        }
    }
    plush_part_set_text(arena, &glue, "name", PLUSH_ON_POINT, names);
    plush_value_add(arena, plush_output(cook, "out"), &glue);
    return true;
}

// clang-format off
PLUSH_NODE(connect_pieces) = {
    .doc = "Makes a constraint between each two parts that lie face to face. Those within one `source`, such as a "
           "brick, have a strength of their own, and may form tougher clusters.",
    .inputs = {{"in", PLUSH_MESH, "The pieces. One with no `source` is its own."}},
    .outputs = {{"out", PLUSH_CURVES, "A curve for each, with `strength`, `area` and the group `inner`. Its two points "
                                      "have their pieces' `name` and `cluster`."}},
    .params = {
        PLUSH_FLOAT(distance, .value = 0.002, .range = {1e-6, 1e3}, .unit = "m", .doc = "The widest gap to glue."),
        PLUSH_FLOAT(strength, .value = 2000, .range = {0, 1e30}, .unit = "N", .doc = "Between pieces of one source."),
        PLUSH_FLOAT(outer_strength, .value = 500, .range = {0, 1e30}, .unit = "N",
                    .doc = "Between pieces of different sources."),
        PLUSH_FLOAT(strength_variation, .value = 0.3, .range = {0, 1},
                    .doc = "The share by which strengths stray, at random."),
        PLUSH_FLOAT(cluster_size, .range = {0, 1e6}, .unit = "m",
                    .doc = "The width of clusters, which never span two sources. 0 for none."),
        PLUSH_FLOAT(cluster_strength, .value = 4, .range = {0, 1e6}, .doc = "Multiplies strength within a cluster."),
        PLUSH_INT(seed, .doc = "Picks other clusters and strengths."),
    },
    .per_part = true,
    .cook = cook,
};
// clang-format on
