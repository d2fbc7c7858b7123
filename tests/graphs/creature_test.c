// Tets, fields and the shape solver, against closed forms on a bar 1 m long and 0.2 m thick.
#include "base/simd.h"
#include "geo/bvh/bvh.h"
#include "geo/remesh/tetrahedralize.h"
#include "tests/support/shapes.h"
#include "tests/support/support.h"

static const char SCENE[] = "frames: 1-200\n"
                            "nodes:\n"
                            "  box: {type: box, size: [1, 0.2, 0.2]}\n"
                            "  bar: {type: tetrahedralize, in: box, edge: 0.1}\n"
                            "  ball: {type: sphere, radius: 0.5, rows: 24, columns: 48}\n"
                            "  globe: {type: tetrahedralize, in: ball, edge: 0.14}\n";

#define FREE "type: procdef_solve, preset: weightless"

static const char *graph_of(const char *nodes) { return plush_format(test_arena(), "%s  %s\n", SCENE, nodes); }
static const PlushValue *node_at(const char *nodes, const char *node, double frame)
{
    return test_cook(graph_of(nodes), node, frame);
}
static const PlushPart *at(const char *nodes, double frame) { return node_at(nodes, "x", frame)->parts; }
static const PlushPart *bar(void) { return node_at("", "bar", 1)->parts; }

static const float *floats_of(const PlushPart *part, const char *name)
{
    return plush_part_items(part, name, PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
}

static const Vec3 *vectors_of(const PlushPart *part, const char *name)
{
    return plush_part_items(part, name, PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
}

static Box bounds(const PlushPart *part)
{
    return box_of_points(plush_part_points_about(test_arena(), part, (Vec3d){0}), part->point_count);
}

static double volume(const PlushPart *part)
{
    TetMesh mesh = tets_of_part(part);
    double sum = 0;
    for (size_t t = 0; t < mesh.tet_count; t++)
        sum += tet_volume(mesh.points, mesh.tets[t]);
    return sum;
}

// Where the bar's cross-section at `x` has gone.
static Vec3 section(const PlushPart *part, const PlushPart *rest, float x)
{
    Vec3 sum = {0};
    float count = 0;
    for (size_t i = 0; i < rest->point_count; i++)
        if (fabsf(rest->points[i].x - x) < 0.02F)
            sum = vec3_add(sum, test_point(part, i)), count++;
    assert_true(count > 0);
    return vec3_scale(sum, 1 / count);
}

typedef struct {
    Vec3 centre, linear, angular; // For unit mass.
} Momenta;

static Momenta momenta(const PlushPart *part, const PlushPart *rest)
{
    Momenta sum = {0};
    double whole = volume(rest);
    for (size_t c = 0; c < rest->corner_count; c++) {
        float mass = (float)(tet_volume(rest->points, tets_of_part(rest).tets[c / 4]) / 4 / whole);
        Vec3 place = test_point(part, (size_t)rest->corners[c]), velocity = vectors_of(part, "v")[rest->corners[c]];
        sum = (Momenta){vec3_add_scaled(sum.centre, place, mass), vec3_add_scaled(sum.linear, velocity, mass),
                        vec3_add_scaled(sum.angular, vec3_cross(place, velocity), mass)};
    }
    return sum;
}

static float worst_strain(const PlushPart *part, const PlushPart *rest)
{
    float worst = 0;
    for (size_t c = 0; c < rest->corner_count; c++) {
        int32_t a = rest->corners[c], b = rest->corners[c / 4 * 4 + (c + 1) % 4];
        worst = maxf(worst, fabsf(vec3_distance(part->points[a], part->points[b]) /
                                      vec3_distance(rest->points[a], rest->points[b]) -
                                  1));
    }
    return worst;
}

static void assert_sound(const PlushPart *part)
{
    TetMesh mesh = tets_of_part(part);
    int32_t *sets = sets_create(test_arena(), mesh.point_count);
    for (size_t t = 0; t < mesh.tet_count; t++) {
        assert_true(tet_quality(mesh.points, mesh.tets[t]) >= TETS_LEAST_QUALITY - 1e-4F);
        for (int k = 1; k < 4; k++)
            sets_join(sets, mesh.tets[t].at[0], mesh.tets[t].at[k]);
    }
    assert_int_equal(sets_number(sets, mesh.point_count), 1);
}

static void tets_fill_a_solid_however_it_is_wound_or_holed(void **state)
{
    (void)state;
    const char *const balls[] = {"b: {type: transform, in: ball, translate: [5000, 0, 0]}",
                                 "b: {type: wrangle, in: ball, code: 'P.x = -P.x'}",
                                 "b: {type: wrangle, in: ball, over: face, code: 'remove(P.y > 0.49)'}"};
    for (size_t i = 0; i < 3; i++) {
        const PlushPart *tets =
            at(plush_format(test_arena(), "%s\n  x: {type: tetrahedralize, in: b, points: 800}", balls[i]), 1);
        assert_sound(tets);
        assert_near(volume(tets), PI / 6, 0.04 * PI / 6);
        assert_near((double)tets->point_count, 800, 160);
    }
    assert_near(volume(bar()), 0.04, 0.002);
}

static void thin_parts_get_tets_from_end_to_end(void **state)
{
    (void)state;
    const char *const sizes[] = {"[2, 0.004, 0.004]", "[2, 0.002, 0.5]"};
    for (size_t i = 0; i < 2; i++) {
        const char *nodes = plush_format(test_arena(),
                                         "thin: {type: box, size: %s}\n"
                                         "  askew: {type: transform, in: thin, rotate: [10, 25, 40]}\n"
                                         "  x: {type: tetrahedralize, in: askew, edge: 0.1}",
                                         sizes[i]);
        assert_sound(at(nodes, 1));
        assert_near(vec3_distance(box_size(bounds(at(nodes, 1))), box_size(bounds(node_at(nodes, "askew", 1)->parts))),
                    0, 0.12);
    }
}

static void embedding_is_exact_for_affine_motion(void **state)
{
    (void)state;
    const char *nodes =
        "moved: {type: transform, in: globe, rotate: [20, 50, 0], scale: [2, 0.5, 1], translate: [1, 2, 3]}\n"
        "  y: {type: transform, in: ball, rotate: [20, 50, 0], scale: [2, 0.5, 1], translate: [1, 2, 3]}\n"
        "  x: {type: embed, in: ball, tets: moved, rest: globe}";
    assert_near(test_gap(node_at(nodes, "x", 1), node_at(nodes, "y", 1)), 0, 1e-5);
}

static void fields_match_their_closed_forms(void **state)
{
    (void)state;
    const PlushPart *ramp =
        at("ends: {type: wrangle, in: bar, code: 'paint = P.x'}\n"
           "  x: {type: amplitude_field, in: ends, hints: {surface: true, attribute: paint, value: 2}}",
           1);
    for (size_t i = 0; i < ramp->point_count; i++)
        assert_near(floats_of(ramp, "amplitude")[i], 2 * ramp->points[i].x, 1e-4);

    const PlushPart *ball = at("layers: {type: layer_field, in: globe}\n"
                               "  x: {type: frame_field, in: layers, around: [0, 1, 0], helix: [30, 30]}",
                               1);
    for (size_t i = 0; i < ball->point_count; i++) {
        Vec3 place = ball->points[i], along = vectors_of(ball, "along")[i], through = vectors_of(ball, "through")[i];
        assert_near(floats_of(ball, "layer")[i], 2 * vec3_length(place), 0.1);
        assert_near(vec3_dot(vec3_cross(along, vectors_of(ball, "across")[i]), through), 1, 1e-4);
        if (hypotf(place.x, place.z) < 0.1F)
            continue;
        assert_near(vec3_dot(through, vec3_unit(place)), 1, 0.03);
        assert_near(vec3_dot(along, vec3_unit((Vec3){place.z, 0, -place.x})), cos(PI / 6), 0.03);
    }

    const PlushPart *stroked =
        at("x: {type: frame_field, in: bar, in_layers: false, hints: {at: [[0, 0, 0], [0.1, 0.1, 0]]}}", 1);
    for (size_t i = 0; i < stroked->point_count; i++)
        assert_near(vectors_of(stroked, "along")[i].y, sqrt(0.5), 1e-3);
}

static void phase_goes_through_the_body_and_not_across_a_gap(void **state)
{
    (void)state;
    const PlushPart *ring =
        at("fine: {type: tetrahedralize, in: box, edge: 0.04}\n"
           "  bent: {type: wrangle, in: fine, code: 'P = vec(sin(6 * P.x), cos(6 * P.x), 0) * (1 + P.y / 2) + vec(0, "
           "0, P.z)'}\n"
           "  x: {type: phase_field, in: bent, wave_speed: 2, hints: {at: [-0.14, -0.99, 0], radius: 0.01}}",
           1);
    float latest = 0;
    for (size_t i = 0; i < ring->point_count; i++)
        latest = maxf(latest, floats_of(ring, "phase")[i]);
    assert_near(latest, 0.95 * 6 / 2, 0.1); // Round the inside.;
}

static void a_bar_reaches_the_stretch_of_its_chart(void **state)
{
    (void)state;
    Vec3 rest = box_size(bounds(bar()));
    Vec3 size = box_size(bounds(at("x: {" FREE ", in: bar, along: 1.5, through: 0.8, damping: 20}", 36)));
    assert_near(size.x / rest.x, 1.5, 0.002);
    assert_near(size.y / rest.y, 1, 0.002);
    assert_near(size.z / rest.z, 0.8, 0.002);
    const PlushPart *kept = at("x: {" FREE ", in: bar, along: 0.6, keep_volume: true, damping: 20}", 36);
    assert_near(box_size(bounds(kept)).x / rest.x, 0.6, 0.002);
    assert_near(volume(kept) / volume(bar()), 1, 0.002);
}

// A strain of 0.2 * y / 0.1 is a curvature of 2 a metre, so the ends turn through 2 radians.
static void opposite_amplitudes_bend_a_bar(void **state)
{
    (void)state;
    const PlushPart *rest = at("x: {type: tetrahedralize, in: box, edge: 0.05}", 1);
    const PlushPart *bent = at("fine: {type: tetrahedralize, in: box, edge: 0.05}\n"
                               "  sides: {type: wrangle, in: fine, code: 'amplitude = P.y / 0.1'}\n"
                               "  x: {" FREE ", in: sides, along: 1.2, damping: 12, self_contact: false}",
                               40);
    float sag = section(bent, rest, 0).y - (section(bent, rest, -0.4F).y + section(bent, rest, 0.4F).y) / 2;
    assert_near(sag, (1 - cos(0.8)) / 2, 0.03);
}

// The seconds at which the bar is longest between two sections, by the mean over time of its stretch there.
static double time_of_swell(const char *nodes, float x, int frames)
{
    const PlushPart *rest = bar();
    double sum = 0, weight = 0;
    for (int frame = 1; frame <= frames; frame++) {
        const PlushPart *part = at(nodes, frame);
        double gain = fmax(vec3_distance(section(part, rest, x - 0.1F), section(part, rest, x + 0.1F)) - 0.205, 0);
        sum += gain * (frame - 1) / 24, weight += gain;
    }
    assert_true(weight > 0.05);
    return sum / weight;
}

static void a_phase_gradient_and_a_touch_travel_at_their_speeds(void **state)
{
    (void)state;
    const char *phased =
        "late: {type: phase_field, in: bar, wave_speed: 0.8, hints: {at: [-0.5, 0, 0], radius: 0.01}}\n"
        "  x: {" FREE ", in: late, period: 4, ease: 0, along: {keys: {0: 1, 0.06: 1.3, 0.12: 1}, interp: smooth}}";
    assert_near(0.4 / (time_of_swell(phased, 0.2F, 36) - time_of_swell(phased, -0.2F, 36)), 0.8, 0.04);
    const char *touched =
        "x: {" FREE ", in: bar, touches: {frame: 3, at: [0.6, 0, 0], speed: 1, stretch: [1.3, 1, 1]}}";
    assert_near(time_of_swell(touched, 0.2F, 34), 2.0 / 24 + 0.3 + 0.2, 0.03);
    assert_near(time_of_swell(touched, -0.2F, 34), 2.0 / 24 + 0.7 + 0.2, 0.03);
    assert_null(plush_part_find(at(touched, 40), ".touch0"));
}

static void a_free_body_keeps_its_momenta(void **state)
{
    (void)state;
    const char *nodes = "thrown: {type: wrangle, in: bar, code: 'v = vec(0.3, 0.1, 0) + cross(vec(1, 2, 3), P); "
                        "amplitude = noise(P * 4) + P.y * 8; phase = P.x'}\n"
                        "  x: {" FREE ", in: thrown, along: {keys: {0: 0.7, 0.5: 1.3, 1: 0.7}}}";
    Momenta before = momenta(at(nodes, 1), bar()), after = momenta(at(nodes, 49), bar());
    assert_true(worst_strain(at(nodes, 49), bar()) > 0.1F);
    assert_near(vec3_distance(after.linear, before.linear), 0, 1e-4);
    assert_near(vec3_distance(after.centre, vec3_add_scaled(before.centre, before.linear, 2)), 0, 2e-4);
    assert_near(vec3_distance(after.angular, before.angular) / vec3_length(before.angular), 0, 0.002);
}

static void a_crushed_or_inverted_body_recovers(void **state)
{
    (void)state;
    const char *const harms[] = {"P.y = 0", "P = vec(0)", "P.x = -P.x", "P = -P", "P = 0.3 * rand3(index)"};
    for (size_t i = 0; i < 5; i++) {
        const PlushPart *part = at(plush_format(test_arena(),
                                                "hurt: {type: wrangle, in: bar, code: '%s'}\n"
                                                "  x: {" FREE ", in: hurt, rest: bar, damping: 10}",
                                                harms[i]),
                                   48);
        assert_near(worst_strain(part, bar()), 0, 0.01);
        assert_near(volume(part) / volume(bar()), 1, 0.01);
    }
}

static void friction_stops_a_slide_where_coulomb_says(void **state)
{
    (void)state;
    const char *const floors[] = {"ground_height: -0.1", "ground: false, collider: floor, clearance: 0.03"};
    for (size_t i = 0; i < 2; i++) {
        const char *nodes = plush_format(test_arena(),
                                         "sheet: {type: grid, size: [9, 9], rows: 3, columns: 3}\n"
                                         "  floor: {type: transform, in: sheet, translate: [0, -0.103, 0]}\n"
                                         "  thrown: {type: wrangle, in: bar, code: 'v = vec(2, 0, 0)'}\n"
                                         "  x: {type: procdef_solve, in: thrown, friction: 0.4, %s}",
                                         floors[i]);
        assert_near(momenta(at(nodes, 24), bar()).centre.x, 4 / (2 * 0.4 * 9.81), 0.02);
        assert_near(bounds(at(nodes, 24)).low.y, -0.1, 0.002);
    }
}

// Broadside on, weight and drag balance at the root of 2 g V / A, where A counts both faces.
static void a_sinking_slab_reaches_its_terminal_speed(void **state)
{
    (void)state;
    const char *nodes = "wide: {type: box, size: [2, 0.2, 2]}\n  slab: {type: tetrahedralize, in: wide, edge: 0.2}\n"
                        "  x: {type: procdef_solve, in: slab, preset: water, gravity: [0, -5, 0], damping: 20}";
    assert_near(momenta(at(nodes, 24), node_at(nodes, "slab", 1)->parts).linear.y, -1, 0.1);
}

static void fast_bodies_bounce_and_keep_their_momentum(void **state)
{
    (void)state;
    const char *nodes = "aside: {type: transform, in: bar, translate: [0, 0, -1], rotate: [0, 0, 90]}\n"
                        "  shot: {type: wrangle, in: aside, code: 'v = vec(0, 0, 8)'}\n"
                        "  both: {type: merge, in: [bar, shot]}\n  x: {" FREE ", in: both}";
    const PlushPart *after = at(nodes, 12);
    Momenta hit = momenta(&after[0], bar()), shot = momenta(&after[1], bar());
    assert_true(hit.centre.z > shot.centre.z + 0.15F);
    assert_near(hit.linear.z + shot.linear.z, 8, 1e-3);
}

// It is asked to curl through more than a full turn.
static void a_body_does_not_pass_through_itself(void **state)
{
    (void)state;
    float buried[2];
    for (int on = 0; on < 2; on++) {
        const char *nodes =
            plush_format(test_arena(),
                         "long: {type: box, size: [2, 0.2, 0.4]}\n  rod: {type: tetrahedralize, in: long, edge: 0.1}\n"
                         "  sides: {type: wrangle, in: rod, code: 'amplitude = P.y / 0.1'}\n"
                         "  x: {" FREE ", in: sides, along: 1.55, ease: 2, damping: 8, friction: 5, self_contact: %s}",
                         on ? "true" : "false");
        const PlushPart *part = at(nodes, 72);
        TetMesh mesh = tets_of_part(part);
        TriMesh surface = tets_surface(test_arena(), &mesh);
        const Winding *winding = winding_build(test_arena(), bvh_of_triangles(test_arena(), &surface));
        buried[on] = 0;
        for (size_t i = 0; i < mesh.point_count; i++)
            buried[on] += winding_at(winding, mesh.points[i]) > 1.5F && !tets_surface_points(test_arena(), &surface)[i];
    }
    assert_true(buried[0] > 5);
    assert_near(buried[1], 0, 0);
}

static void a_moving_collider_shoves_a_body_and_sets_off_its_reflex(void **state)
{
    (void)state;
    const char *nodes = "ram: {type: transform, in: ball, translate: '$({0.1 * frame - 1.5, 0, 0})'}\n"
                        "  x: {" FREE ", in: bar, collider: ram, touches: {on_contact: true, stretch: [1, 1.3, 1]}}";
    assert_null(plush_part_find(at(nodes, 4), ".touch0"));
    assert_non_null(plush_part_find(at(nodes, 8), ".touch0"));
    assert_true(bounds(at(nodes, 12)).low.x > 0.19F);
}

static void pushes_drags_and_pins_act_on_their_frames(void **state)
{
    (void)state;
    const char *pushed = "x: {" FREE ", in: bar, pushes: {frame: 3, frames: 2, radius: 1000, velocity: [0, 0, 2]}}";
    for (int frame = 3; frame <= 6; frame++)
        assert_near(momenta(at(pushed, frame), bar()).linear.z, fmin(frame - 3, 2), 1e-3);
    const char *dragged = "x: {type: procdef_solve, in: bar, ground: false, drags: {at: [0.5, 0, 0], to: [1, 1, 0], "
                          "radius: 0.15, frames: 20}}";
    assert_near(vec3_distance(section(at(dragged, 21), bar(), 0.5F), (Vec3){1, 1, 0}), 0, 0.08);
    assert_true(section(at(dragged, 45), bar(), 0.5F).y < -1);
    const char *pinned = "held: {type: wrangle, in: bar, code: 'pin = P.x < -0.3 and 1 or 0; P.z = P.z + time'}\n"
                         "  x: {type: procdef_solve, in: held, ground: false}";
    assert_near(vec3_distance(section(at(pinned, 13), bar(), -0.4F), (Vec3){-0.4F, 0, 0.5F}), 0, 0.01);
    assert_true(section(at(pinned, 13), bar(), 0.4F).y < -0.05F);
}

static void every_vector_level_gives_the_same_bits(void **state)
{
    (void)state;
    const PlushValue *results[2];
    for (int i = 0; i < 2; i++) {
        simd_limit(i ? SIMD_AVX512 : SIMD_BASELINE);
        const char *nodes = plush_format(test_arena(),
                                         "x: {type: procdef_solve, in: globe, ground_height: -0.5, along: 1.3, "
                                         "pushes: {frame: %d}}",
                                         100 + i); // So that neither is reused.
        results[i] = node_at(nodes, "x", 5);
    }
    assert_near(test_gap(results[0], results[1]), 0, 0);
}

static void mistakes_are_named(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"x: {type: tetrahedralize, in: ball, edge: 0.0001}", "too short"},
        {"dot: {type: transform, in: ball, scale: 0}\n  x: {type: tetrahedralize, in: dot}", "no area"},
        {"x: {type: layer_field, in: bar, hints: {group: inside}}", "inside"},
        {"g: {type: wrangle, in: bar, code: 'none = false'}\n  x: {type: phase_field, in: g, hints: {group: none}}",
         "takes no point"},
        {"x: {type: frame_field, in: bar, hints: {at: [0, 0, 0]}}", "needs a stroke"},
        {"x: {type: procdef_solve, in: bar, along: {keys: {1: 1, 24: 2}}}", "one cycle"},
        {"x: {type: procdef_solve, in: bar, along: -1}", "above 0"},
        {"x: {type: procdef_solve, in: bar, rest: globe}", "points"},
        {"flat: {type: transform, in: bar, scale: [1, 0, 1]}\n  x: {type: procdef_solve, in: flat}", "no volume"},
        {"gone: {type: wrangle, in: bar, over: face, code: remove(true)}\n  x: {type: procdef_solve, in: gone}",
         "no tets"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(test_cook_error(graph_of(cases[i][0]), "x", 2), cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(tets_fill_a_solid_however_it_is_wound_or_holed),
        TEST(thin_parts_get_tets_from_end_to_end),
        TEST(embedding_is_exact_for_affine_motion),
        TEST(fields_match_their_closed_forms),
        TEST(phase_goes_through_the_body_and_not_across_a_gap),
        TEST(a_bar_reaches_the_stretch_of_its_chart),
        TEST(opposite_amplitudes_bend_a_bar),
        TEST(a_phase_gradient_and_a_touch_travel_at_their_speeds),
        TEST(a_free_body_keeps_its_momenta),
        TEST(a_crushed_or_inverted_body_recovers),
        TEST(friction_stops_a_slide_where_coulomb_says),
        TEST(a_sinking_slab_reaches_its_terminal_speed),
        TEST(fast_bodies_bounce_and_keep_their_momentum),
        TEST(a_body_does_not_pass_through_itself),
        TEST(a_moving_collider_shoves_a_body_and_sets_off_its_reflex),
        TEST(pushes_drags_and_pins_act_on_their_frames),
        TEST(every_vector_level_gives_the_same_bits),
        TEST(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
