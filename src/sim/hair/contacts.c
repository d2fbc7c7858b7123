// The rod solver's contacts. Each is a spring on one bead, which the implicit solve takes in whole.
#include "geo/bvh/nearest.h"
#include "geo/closest.h"
#include "sim/hair/beads.h"

enum { SKIN, CLOTH, SURFACES };
enum { RIVALS = 3 }; // Other hairs' segments that a segment minds.

static const float FIRMNESS = 20;      // A surface's stiffness, against the bead's own.
static const float RIVAL_FIRMNESS = 3; // Another hair's, against the bead's inertia.
static const float REST_SHARE = 0.7F;  // Hair that is groomed closer than its thickness keeps this much of that gap.

// What a bead last saw of a surface. Searches are made in the pose at the frame's end, the only one with a tree.
typedef struct {
    int32_t triangle; // -1 if none was near.
    float distance;
    Vec3 asked;
    Vec3 drift; // How far that part of the surface moves in the frame.
} Sighting;

typedef struct {
    int32_t bead; // The end of the other segment; -1 past the last.
    float gap;    // Metres to keep.
} Rival;

typedef struct {
    Sighting sightings[SURFACES];
    Rival rivals[RIVALS];
    float stiffness; // The force that moves the bead by a metre in one substep.
    float reach;     // How far it looks.
} Feeler;

typedef struct {
    Barrier barrier;
    const Vec3 *before;
    float side; // On which the hair lives, or 0 for either.
} Surface;

struct RodContacts {
    const Substep *substep;
    Surface surfaces[SURFACES];
    Feeler *feelers;
    const Bvh *middles; // Of the segments, at the frame's start.
    const int32_t *ends;
};

static void add_spring(Bead *bead, Vec3 normal, float along, float across, Vec3 wanted_shift)
{
    Vec3 a = vec3_scale(normal, along - across);
    Vec3 force = vec3_add_scaled(vec3_scale(wanted_shift, across), a, vec3_dot(normal, wanted_shift));
    Vec3 diagonal = vec3_add(vec3_mul(a, normal), (Vec3){across, across, across});
    bead->force = vector_row(vec3_add(row_vector(bead->force), force));
    bead->diagonal = vector_row(vec3_add(row_vector(bead->diagonal), diagonal));
    bead->skew = vector_row(vec3_add(row_vector(bead->skew), (Vec3){a.x * normal.y, a.x * normal.z, a.y * normal.z}));
}

// Pushes the bead out by `depth`. Friction holds back its `slip` over the substep, within Coulomb's limit.
static void press(const RodContacts *contacts, Bead *bead, float stiffness, Vec3 normal, float depth, Vec3 slip)
{
    float load = maxf(depth + vec3_dot(slip, normal), 0); // The depth before the substep, which the last solve found.
    slip = vec3_add_scaled(slip, normal, -vec3_dot(slip, normal));
    float grip = minf(contacts->substep->options->friction * load / (vec3_length(slip) + 1e-12F), 1);
    add_spring(bead, normal, stiffness, grip * stiffness, vec3_sub(vec3_scale(normal, depth), slip));
}

// A contact is let go only once it is clear both before the substep and at the guess. Otherwise a stiff hair that is
// held down would spring up on every other substep.
static bool holds(float depth, Vec3 slip, Vec3 normal) { return depth + maxf(vec3_dot(slip, normal), 0) > 0; }

static Vec3 stride_of(const Bead *bead) { return vec3_sub(row_vector(bead->guess), row_vector(bead->place)); }

// Searches again only once the bead may have come near something else. False if nothing is in reach.
static bool look(const Surface *surface, Sighting *seen, Vec3 guess, float remaining, float margin, float reach)
{
    Vec3 place = vec3_add_scaled(guess, seen->drift, remaining);
    float moved = vec3_distance(place, seen->asked);
    if (!(moved < maxf(0.5F * (seen->distance - margin), 0.15F * reach))) {
        SurfaceHit hit = bvh_closest_with(surface->barrier.bvh, place, reach, seen->triangle, NULL);
        *seen = (Sighting){hit.triangle, hit.distance, place, seen->drift};
        if (hit.triangle >= 0)
            seen->drift = vec3_sub(
                hit.point, trimesh_blend(&surface->barrier.mesh, surface->before, (size_t)hit.triangle, hit.weights));
    }
    return seen->triangle >= 0;
}

static void meet_surface(const RodContacts *contacts, size_t i, int which, float margin)
{
    const Substep *substep = contacts->substep;
    const Surface *surface = &contacts->surfaces[which];
    Bead *bead = &substep->beads[i];
    Feeler *feeler = &contacts->feelers[i];
    Sighting *seen = &feeler->sightings[which];
    Vec3 guess = row_vector(bead->guess);
    if (!surface->barrier.mesh.triangle_count || !look(surface, seen, guess, 1 - substep->share, margin, feeler->reach))
        return;
    if (which == CLOTH) // Cloth takes the air along with it.
        bead->air = vector_row(vec3_scale(seen->drift, 1 / substep->frame->seconds));

    const int32_t *at = surface->barrier.mesh.triangles[seen->triangle].at;
    Vec3 corners[3];
    for (int c = 0; c < 3; c++)
        corners[c] = vec3_lerp(surface->before[at[c]], surface->barrier.mesh.points[at[c]], substep->share);
    Vec3 normal = vec3_unit(vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])));
    Vec3 slip = vec3_add_scaled(stride_of(bead), seen->drift, -1 / (float)substep->options->substeps);
    float height = vec3_dot(vec3_sub(guess, corners[0]), normal);
    float side = surface->side != 0 ? surface->side : copysignf(1, height - vec3_dot(slip, normal));
    normal = vec3_scale(normal, side);
    height *= side;
    if (!holds(margin - height, slip, normal))
        return;

    Vec3 weights = closest_on_triangle(guess, corners[0], corners[1], corners[2]);
    Vec3 offset = vec3_sub(guess, vec3_blend(corners[0], corners[1], corners[2], weights));
    if (vec3_length2(offset) - height * height > 0.1F * feeler->reach * feeler->reach) // It is beyond an edge.
        return;
    float depth = minf(margin - height, 0.25F * feeler->reach);
    press(contacts, bead, FIRMNESS * feeler->stiffness, normal, depth, slip);
}

// Each of the two gives way by half. Sides are taken from before the substep, so that hairs cannot skip through.
static void meet_rival(const RodContacts *contacts, size_t i, Rival rival)
{
    Bead *own = &contacts->substep->beads[i - 1];
    const Bead *other = &contacts->substep->beads[rival.bead - 1];
    Vec3 a = row_vector(own[0].place), b = row_vector(own[1].place);
    Vec3 c = row_vector(other[0].place), d = row_vector(other[1].place);
    Vec2 along = closest_between_segments(a, b, c, d);
    Vec3 apart = vec3_sub(vec3_lerp(a, b, along.x), vec3_lerp(c, d, along.y)), normal = vec3_unit(apart);
    Vec3 slip = vec3_sub(vec3_lerp(stride_of(own), stride_of(own + 1), along.x),
                         vec3_lerp(stride_of(other), stride_of(other + 1), along.y));
    float depth = rival.gap - vec3_dot(vec3_add(apart, slip), normal);
    float stiffness = RIVAL_FIRMNESS * vec3_distance(a, b) / (contacts->substep->seconds * contacts->substep->seconds);
    for (size_t end = 0; end < 2 && holds(depth, slip, normal); end++)
        press(contacts, own + end, (end ? along.x : 1 - along.x) * stiffness, normal, depth / 2,
              vec3_scale(slip, 0.5F));
}

static void touch_hair(void *context, Hair hair)
{
    const RodContacts *contacts = context;
    const Substep *substep = contacts->substep;
    float thickness = substep->options->thickness;
    for (size_t i = hair.first + 1; i < hair.first + hair.point_count; i++) {
        Bead *bead = &substep->beads[i];
        bead->force = bead->diagonal = bead->skew = (Vec4){0};
        float rest = substep->rods->rest_heights[i];
        meet_surface(contacts, i, SKIN, minf(thickness, minf(rest * REST_SHARE, rest / REST_SHARE)));
        meet_surface(contacts, i, CLOTH, thickness);
        const Rival *rivals = contacts->feelers[i].rivals;
        for (size_t r = 0; r < RIVALS && rivals[r].bead >= 0; r++)
            meet_rival(contacts, i, rivals[r]);
    }
}

void contacts_apply(RodContacts *contacts) { coat_each(contacts->substep->rods->coat, touch_hair, contacts); }

static float segment_gap(Vec3 a, Vec3 b, Vec3 c, Vec3 d)
{
    Vec2 along = closest_between_segments(a, b, c, d);
    return vec3_distance(vec3_lerp(a, b, along.x), vec3_lerp(c, d, along.y));
}

typedef struct {
    const int32_t *ends;
    Hair hair;
} Foreign;

static bool is_foreign(const void *context, int32_t segment)
{
    const Foreign *test = context;
    return (size_t)test->ends[segment] - test->hair.first >= test->hair.point_count;
}

// Keeps those of the nearest segments that could come too close within the frame.
static void find_rivals(const RodContacts *contacts, Hair hair, size_t i)
{
    const Substep *substep = contacts->substep;
    const Bead *beads = substep->beads;
    const Vec3 *rest = substep->rods->coat->rest.points;
    Feeler *feeler = &contacts->feelers[i];
    Vec3 a = row_vector(beads[i - 1].place), b = row_vector(beads[i].place);
    Neighbour near[RIVALS];
    size_t count = nearest_points(contacts->middles, vec3_lerp(a, b, 0.5F), feeler->reach,
                                  &(BvhFilter){is_foreign, &(Foreign){contacts->ends, hair}}, RIVALS, near);
    Rival *kept = feeler->rivals;
    for (size_t n = 0; n < count; n++) {
        int32_t j = contacts->ends[near[n].index];
        float gap =
            minf(2 * substep->options->thickness, REST_SHARE * segment_gap(rest[i - 1], rest[i], rest[j - 1], rest[j]));
        float closing = vec3_distance(row_vector(beads[i].velocity), row_vector(beads[j].velocity));
        float now = segment_gap(a, b, row_vector(beads[j - 1].place), row_vector(beads[j].place));
        if (now < 1.3F * gap + 2 * closing * substep->frame->seconds)
            *kept++ = (Rival){j, gap};
    }
}

static void ready_hair(void *context, Hair hair)
{
    const RodContacts *contacts = context;
    const Substep *substep = contacts->substep;
    const Surface *skin = &contacts->surfaces[SKIN];
    const Vec3 *rest = substep->rods->coat->rest.points;
    Vec3 weights = root_weights(hair.root);
    Vec3 drift =
        vec3_sub(trimesh_blend(&skin->barrier.mesh, skin->barrier.mesh.points, (size_t)hair.root.triangle, weights),
                 trimesh_blend(&skin->barrier.mesh, skin->before, (size_t)hair.root.triangle, weights));
    const Sighting unseen = {.triangle = -1, .asked = {INFINITY, INFINITY, INFINITY}, .drift = drift};
    float along = 0;
    contacts->feelers[hair.first].stiffness = 0;
    for (size_t i = hair.first + 1; i < hair.first + hair.point_count; i++) {
        float length = vec3_distance(rest[i - 1], rest[i]);
        along += length;
        Feeler *feeler = &contacts->feelers[i];
        *feeler = (Feeler){.sightings = {unseen, unseen}, .reach = length + 2 * substep->options->thickness};
        if (length > 0) // Its own inertia, and the stiffness of a cantilever that ends here.
            feeler->stiffness = length / (substep->seconds * substep->seconds) +
                                3 * substep->bending / maxf(along * along * along, 1e-12F);
        for (size_t r = 0; r < RIVALS; r++)
            feeler->rivals[r].bead = -1;
        if (contacts->middles && length > 0)
            find_rivals(contacts, hair, i);
    }
}

static void index_segments(PlushArena *arena, RodContacts *contacts, size_t point_count)
{
    const Strands *strands = &contacts->substep->rods->coat->rest;
    const Bead *beads = contacts->substep->beads;
    Vec3 *middles = PLUSH_NEW_RAW(arena, Vec3, point_count);
    int32_t *ends = PLUSH_NEW_RAW(arena, int32_t, point_count);
    size_t count = 0;
    for (size_t hair = 0; hair < strands->count; hair++) {
        for (int32_t i = strands->starts[hair] + 1; i < strands->starts[hair + 1]; i++) {
            middles[count] = vec3_lerp(row_vector(beads[i - 1].place), row_vector(beads[i].place), 0.5F);
            ends[count++] = i;
        }
    }
    contacts->middles = bvh_of_points(arena, middles, count);
    contacts->ends = ends;
}

RodContacts *contacts_create(PlushArena *arena, const Substep *substep)
{
    const Coat *coat = substep->rods->coat;
    const Surroundings *around = substep->frame->around;
    RodContacts *contacts = PLUSH_NEW(arena, RodContacts, 1);
    *contacts = (RodContacts){
        .substep = substep,
        .surfaces = {[SKIN] = {{around->pose.mesh, around->skin}, substep->frame->before->mesh.points, coat->side},
                     [CLOTH] = {around->cloth, substep->frame->cloth_before, 0}},
        .feelers = PLUSH_NEW_RAW(arena, Feeler, strands_point_count(&coat->rest))};
    if (substep->options->self_contact)
        index_segments(arena, contacts, strands_point_count(&coat->rest));
    coat_each(coat, ready_hair, contacts);
    return contacts;
}
