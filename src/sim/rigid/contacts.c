// Contacts are found before they close, so nothing passes through anything. Each step adds the nearest points of a pair
// to those that it already has, which is how a tumbling piece comes to rest on a face.
#include "base/map.h"
#include "geo/closest.h"
#include "sim/rigid/footprint.h"
#include "sim/rigid/world.h"

enum { HULLS_PER_CHUNK = 128, STEADY_POINTS = 3 };

static const float DRIFT = 3;           // Margins by which a point's two ends may slide apart.
static const float FLATNESS = 0.1F;     // Margins by which the corners of a level face may differ in height.
static const float SAME_NORMAL = 0.95F; // The cosine of the turn at which a contact starts afresh.
static const float FACING = 0.7F;       // The same between a contact and a triangle that it lies flat on.

static const Placement UNMOVED = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

typedef struct {
    const World *world;
    IndexMap old; // From a pair to its place in the state's contacts.
    ContactList *found;
} Search;

static const Placement *hull_placement(const World *world, int32_t hull)
{
    return &world->placements[world->model->hulls[hull].piece];
}

static size_t triangle_of(const World *world, int32_t side) { return (size_t)side - world->model->hull_count - 1; }

BulletBody side_motion(const World *world, int32_t side, Vec3 place)
{
    const Body *body = hull_body(world, side);
    if (body)
        return body->motion;
    BulletBody motion = {.centre = place};
    if ((size_t)side > world->model->hull_count) {
        const int32_t *at = world->frame->collider.triangles[triangle_of(world, side)].at;
        const Vec3 *points = world->collider_points;
        motion.velocity = trimesh_blend(&world->frame->collider, world->collider_velocities, triangle_of(world, side),
                                        closest_on_triangle(place, points[at[0]], points[at[1]], points[at[2]]));
    }
    return motion;
}

Vec3 contact_place(const World *world, const Contact *contact, int point)
{
    return placement_apply(hull_placement(world, contact->a), contact->points[point].on_a);
}

static Box swept(Box box, Vec3 step) { return box_join(box, (Box){vec3_add(box.low, step), vec3_add(box.high, step)}); }

void collider_place(World *world, float share)
{
    const RigidFrame *frame = world->frame;
    TriMesh mesh = frame->collider;
    for (size_t i = 0; i < mesh.point_count; i++) {
        world->collider_points[i] = vec3_lerp(mesh.points[i], frame->collider_after[i], share);
        world->collider_velocities[i] =
            vec3_scale(vec3_sub(frame->collider_after[i], mesh.points[i]), 1 / frame->seconds);
    }
    Box *boxes = PLUSH_NEW_RAW(world->scratch, Box, mesh.triangle_count);
    mesh.points = world->collider_points;
    for (size_t t = 0; t < mesh.triangle_count; t++) {
        boxes[t] = trimesh_box(&mesh, t);
        for (const int32_t *at = mesh.triangles[t].at; at < mesh.triangles[t].at + 3; at++)
            boxes[t] =
                box_add(boxes[t], vec3_add_scaled(mesh.points[*at], world->collider_velocities[*at], world->seconds));
    }
    if (world->collider_tree)
        bvh_refit_boxes(world->collider_tree, boxes);
    else
        world->collider_tree = bvh_of_boxes(world->arena, boxes, mesh.triangle_count);
}

static void box_hulls(World *world)
{
    for (int32_t i = 0; (size_t)i < world->model->hull_count; i++) {
        const Body *body = hull_body(world, i);
        if (world->tree && !body_is_awake(body))
            continue;
        const Hull *hull = world->model->hulls[i].hull;
        const Placement *at = hull_placement(world, i);
        Box box = BOX_EMPTY;
        for (int k = 0; k < hull->count; k++)
            box = box_add(box, placement_apply(at, hull_point(hull, k)));
        float swing = vec3_length(body->motion.spin) * vec3_length(box_size(box)) / 2 * world->seconds;
        world->boxes[i] = box_pad(swept(box, vec3_scale(motion_at(&body->motion, box_centre(box)), world->seconds)),
                                  hull->margin + world->model->margin / 2 + swing);
    }
    if (world->tree)
        bvh_refit_boxes(world->tree, world->boxes);
    else
        world->tree = bvh_of_boxes(world->arena, world->boxes, world->model->hull_count);
}

// How low the hull reaches along a unit direction.
static float lowest(const Hull *hull, const Placement *at, Vec3 direction)
{
    Vec3 own = mat3_unapply(placement_axes(at), direction);
    float least = INFINITY;
    for (int k = 0; k < hull->count; k++)
        least = minf(least, vec3_dot(hull_point(hull, k), own));
    return least + vec3_dot(at->place, direction) - hull->margin;
}

// One pair, on its way to being a contact.
typedef struct {
    Contact contact;
    const Hull *a, *b;
    const Placement *at_a, *at_b;
    Vec3 step;   // Of a against b, in this substep.
    float slack; // A margin, and what turning may add to `step`.
    float margin;
} Pair;

static float reach_of(const Pair *pair, Vec3 normal) { return pair->slack + maxf(-vec3_dot(pair->step, normal), 0); }

// Keeps the points that still hold under a new normal. None can be nearer than `least_gap`.
static void refresh(Pair *pair, Vec3 normal, float least_gap)
{
    Contact *contact = &pair->contact;
    int count = vec3_dot(normal, contact->normal) > SAME_NORMAL ? contact->count : 0;
    contact->normal = normal;
    contact->count = 0;
    for (int i = 0; i < count; i++) {
        ContactPoint point = contact->points[i];
        Vec3 apart = vec3_sub(placement_apply(pair->at_a, point.on_a), placement_apply(pair->at_b, point.on_b));
        float gap = vec3_dot(apart, normal);
        point.gap = maxf(gap, least_gap);
        if (gap < reach_of(pair, normal) && vec3_length(vec3_add_scaled(apart, normal, -gap)) < DRIFT * pair->margin)
            contact->points[contact->count++] = point;
    }
}

// Of four points and a fifth, the one whose loss leaves the widest support. The deepest stays.
static int least_needed(const ContactPoint old[CONTACT_MOST_POINTS], const ContactPoint *added)
{
    int deepest = -1, best = 0;
    for (int i = 0; i < CONTACT_MOST_POINTS; i++)
        deepest = old[i].gap < (deepest < 0 ? added : &old[deepest])->gap ? i : deepest;
    float widest = -1;
    for (int i = 0; i < CONTACT_MOST_POINTS; i++)
        for (int k = 0; i != deepest && k < 3; k++) {
            Vec3 diagonal = vec3_sub(added->on_a, old[(i + 1 + k) % 4].on_a);
            Vec3 other = vec3_sub(old[(i + 1 + (k + 1) % 3) % 4].on_a, old[(i + 1 + (k + 2) % 3) % 4].on_a);
            float area = vec3_length2(vec3_cross(diagonal, other));
            best = area > widest ? i : best;
            widest = maxf(area, widest);
        }
    return best;
}

static void add_point(Pair *pair, Vec3 on_b, float gap)
{
    Contact *contact = &pair->contact;
    ContactPoint point = {placement_unapply(pair->at_a, vec3_add_scaled(on_b, contact->normal, gap)),
                          placement_unapply(pair->at_b, on_b), gap};
    int slot = 0;
    while (slot < contact->count && vec3_distance(contact->points[slot].on_a, point.on_a) > pair->margin)
        slot++;
    if (slot == CONTACT_MOST_POINTS)
        slot = least_needed(contact->points, &point);
    if (slot < contact->count)
        point.impulse = contact->points[slot].impulse;
    else
        contact->count++;
    contact->points[slot] = point;
}

static Pair pair_of(const Search *search, int32_t a, int32_t b)
{
    const World *world = search->world;
    int32_t old = index_map_get(&search->old, pair_key(a, b));
    Pair pair = {old < 0 ? (Contact){a, b} : world->state->contacts.items[old], world->model->hulls[a].hull,
                 .at_a = hull_placement(world, a), .at_b = &UNMOVED, .margin = world->model->margin};
    Box shared = world->boxes[a];
    if (hull_body(world, b))
        shared = (Box){vec3_max(shared.low, world->boxes[b].low), vec3_min(shared.high, world->boxes[b].high)};
    Vec3 middle = box_centre(shared);
    BulletBody first = side_motion(world, a, middle), second = side_motion(world, b, middle);
    float swing = vec3_length(vec3_sub(first.spin, second.spin)) * vec3_length(box_size(shared)) / 2;
    pair.step = vec3_scale(vec3_sub(motion_at(&first, middle), motion_at(&second, middle)), world->seconds);
    pair.slack = world->model->margin + swing * world->seconds;
    return pair;
}

static void stand_on_ground(Pair *pair, float ground)
{
    const Vec3 up = {0, 1, 0};
    float least = lowest(pair->a, pair->at_a, up) - ground;
    refresh(pair, up, least);
    float limit =
        minf(reach_of(pair, up), pair->contact.count < STEADY_POINTS ? INFINITY : least + FLATNESS * pair->margin);
    for (int k = 0; k < pair->a->count; k++) {
        Vec3 place = placement_apply(pair->at_a, hull_point(pair->a, k));
        float gap = place.y - pair->a->margin - ground;
        if (gap < limit)
            add_point(pair, (Vec3){place.x, ground, place.z}, gap);
    }
}

// False if they cannot meet in this substep. The last normal, or else the line between them, often shows that cheaply.
static bool find_approach(const World *world, Pair *pair, Approach *approach)
{
    Vec3 axis = pair->contact.normal;
    if (vec3_length2(axis) == 0)
        axis = vec3_unit(vec3_sub(pair->at_a->place, pair->at_b->place));
    if (!pair->contact.count &&
        lowest(pair->a, pair->at_a, axis) + lowest(pair->b, pair->at_b, vec3_scale(axis, -1)) > reach_of(pair, axis))
        return false;
    return world->model->bullet->approach(pair->a, pair->at_a, pair->b, pair->at_b, approach);
}

static void take_approach(Pair *pair, const Approach *approach)
{
    refresh(pair, approach->normal, approach->gap);
    if (approach->gap >= reach_of(pair, approach->normal))
        return;
    Vec3 corners[FOOTPRINT_MOST_CORNERS];
    size_t count = 0;
    if (pair->contact.count < STEADY_POINTS)
        count = hulls_footprint(pair->a, pair->at_a, pair->b, pair->at_b, approach, FLATNESS * pair->margin, corners);
    for (size_t i = 0; i < count; i++)
        add_point(pair, corners[i], approach->gap);
    if (count < STEADY_POINTS)
        add_point(pair, approach->on_b, approach->gap);
}

static Contact meet_hull(const Search *search, int32_t a, int32_t b)
{
    Pair pair = pair_of(search, a, b);
    pair.b = search->world->model->hulls[b].hull;
    pair.at_b = hull_placement(search->world, b);
    Approach approach;
    if (find_approach(search->world, &pair, &approach))
        take_approach(&pair, &approach);
    else
        pair.contact.count = 0;
    return pair.contact;
}

// A hull that lies wholly to one side of a triangle meets only its face, so it slides over the seams of a floor.
static Contact meet_triangle(const Search *search, int32_t a, int32_t triangle)
{
    const World *world = search->world;
    const int32_t *at = world->frame->collider.triangles[triangle].at;
    Vec3 hub = world->collider_points[at[0]];
    Vec3 first = vec3_sub(world->collider_points[at[1]], hub), second = vec3_sub(world->collider_points[at[2]], hub);
    Vec3 x = vec3_unit(first), z = vec3_unit(vec3_cross(first, second)), y = vec3_cross(z, x);
    const Vec4 corners[] = {{0}, {vec3_length(first)}, {vec3_dot(second, x), vec3_dot(second, y)}};
    Pair pair = pair_of(search, a, (int32_t)world->model->hull_count + 1 + triangle);
    pair.b = &(Hull){corners, 3};
    pair.at_b = &(Placement){x, y, z, hub};
    Approach approach;
    if (vec3_length2(z) == 0 || !find_approach(world, &pair, &approach))
        return (Contact){a, pair.contact.b, pair.contact.normal};
    Vec3 face = vec3_scale(z, vec3_dot(z, vec3_sub(pair.at_a->place, hub)) < 0 ? -1 : 1);
    float height = lowest(pair.a, pair.at_a, face) - vec3_dot(hub, face), facing = vec3_dot(face, approach.normal);
    if (height > -world->model->margin) {
        if (facing < FACING)
            return (Contact){a, pair.contact.b, face};
        approach = (Approach){approach.on_b, face, maxf(approach.gap * facing, height)};
    }
    take_approach(&pair, &approach);
    return pair.contact;
}

static void search_hull(const Search *search, int32_t hull, PlushArena *scratch, IndexList *near, ContactList *found)
{
    const World *world = search->world;
    const Body *body = hull_body(world, hull);
    near->count = 0;
    bvh_overlap(scratch, world->collider_tree, world->boxes[hull], near);
    for (size_t i = 0; i < near->count; i++)
        LIST_PUSH(world->scratch, found, meet_triangle(search, hull, near->items[i]));
    if (!body_is_awake(body))
        return;
    near->count = 0;
    bvh_overlap(scratch, world->tree, world->boxes[hull], near);
    for (size_t i = 0; i < near->count; i++) {
        int32_t other = near->items[i];
        if (hull_body(world, other) != body && (other > hull || !body_is_awake(hull_body(world, other))))
            LIST_PUSH(world->scratch, found,
                      meet_hull(search, other > hull ? hull : other, other > hull ? other : hull));
    }
    if (world->frame->has_ground && world->boxes[hull].low.y < world->frame->ground) {
        Pair pair = pair_of(search, hull, (int32_t)world->model->hull_count);
        stand_on_ground(&pair, world->frame->ground);
        LIST_PUSH(world->scratch, found, pair.contact);
    }
}

static void search_chunk(void *context, PlushChunk chunk)
{
    const Search *search = context;
    IndexList near = {0};
    for (size_t i = chunk.begin; i < chunk.end; i++)
        search_hull(search, (int32_t)i, chunk.scratch, &near, &search->found[chunk.index]);
}

// Such a contact is kept as it is, so that whatever wakes finds its support at once.
static bool is_dormant(const World *world, const Contact *contact)
{
    const Body *other = hull_body(world, contact->b);
    return contact->count && !body_is_awake(hull_body(world, contact->a)) &&
           (other ? !body_is_awake(other) : (size_t)contact->b == world->model->hull_count && world->frame->has_ground);
}

void contacts_renew(World *world)
{
    const ContactList old = world->state->contacts;
    size_t chunks = plush_chunk_count(world->model->hull_count, HULLS_PER_CHUNK), count = old.count;
    Search search = {world, .found = PLUSH_NEW(world->scratch, ContactList, chunks)};
    for (size_t i = 0; i < old.count; i++)
        *index_map_slot(world->scratch, &search.old, pair_key(old.items[i].a, old.items[i].b)) = (int32_t)i;
    box_hulls(world);
    plush_parallel(world->model->hull_count, HULLS_PER_CHUNK, search_chunk, &search);

    for (size_t i = 0; i < chunks; i++)
        count += search.found[i].count;
    ContactList all = {PLUSH_NEW_RAW(world->scratch, Contact, count), .capacity = count};
    for (size_t i = 0; i < chunks; i++)
        for (size_t k = 0; k < search.found[i].count; k++)
            all.items[all.count++] = search.found[i].items[k];
    for (size_t i = 0; i < old.count; i++)
        if (is_dormant(world, &old.items[i]))
            all.items[all.count++] = old.items[i];
    world->state->contacts = all;
}

float closing_speed(const World *world, const Contact *contact, Vec3 place)
{
    BulletBody a = side_motion(world, contact->a, place), b = side_motion(world, contact->b, place);
    return vec3_dot(vec3_sub(motion_at(&b, place), motion_at(&a, place)), contact->normal);
}
