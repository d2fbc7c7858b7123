// Whatever is cut, and wherever the points lie, the pieces are closed, do not overlap, and add up to the whole.
#include "base/list.h"
#include "geo/adjacency.h"
#include "geo/bvh/bvh.h"
#include "tests/support/shapes.h"
#include "tests/support/support.h"

#include <stdlib.h>

static const double VOLUME_ERROR = 1e-5;

// A torus, an L with a concave face at each end, and a box with a hollow in it.
static const char SOLIDS[] =
    "  cube: {type: box}\n"
    "  ball: {type: sphere, radius: 0.5, rows: 9, columns: 12}\n"
    "  ring:\n    type: wrangle\n    code: |\n"
    "      for i = 0, 127 do\n"
    "        add_point(rotate(rotate({0.15, 0, 0}, {0, 0, 1}, 45 * i) + {0.35, 0, 0}, {0, 1, 0}, 22.5 * (i // 8)))\n"
    "      end\n"
    "      for i = 0, 127 do\n"
    "        local j = i // 8 * 8 + (i + 1) % 8\n"
    "        add_face({i, (i + 8) % 128, (j + 8) % 128, j})\n"
    "      end\n"
    "  ell:\n    type: wrangle\n    code: |\n"
    "      for z = -1, 1, 2 do for _, p in ipairs {{-1, -1}, {1, -1}, {1, 0}, {0, 0}, {0, 1}, {-1, 1}} do\n"
    "        add_point(vec(p[1], p[2], z) / 2) end end\n"
    "      for i = 0, 5 do add_face({i, (i + 1) % 6, (i + 1) % 6 + 6, i + 6}) end\n"
    "      add_face({5, 4, 3, 2, 1, 0}); add_face({6, 7, 8, 9, 10, 11})\n"
    "  hollow:\n    type: wrangle\n    in: cube\n    over: face\n    code: |\n"
    "      local p = geo:points(index)\n"
    "      if index == 0 then\n"
    "        for i = 0, 7 do add_point(geo:point('P', i) * -0.5) end\n"
    "        for f = 0, 5 do local q = geo:points(f); add_face({q[1] + 8, q[2] + 8, q[3] + 8, q[4] + 8}) end\n"
    "      end\n";

static double volume_of(const PlushValue *value)
{
    double volume = 0;
    for (size_t i = 0; i < value->part_count; i++) {
        TriMesh mesh = trimesh_of_part(test_arena(), &value->parts[i]);
        volume += trimesh_volume(&mesh);
    }
    return volume;
}

static void check_closed(const PlushValue *pieces, const char *what)
{
    for (const PlushPart *piece = pieces->parts; piece < pieces->parts + pieces->part_count; piece++) {
        Edges edges = mesh_edges(test_arena(), piece);
        for (size_t i = 0; i < edges.count; i++)
            if (edges.items[i].balance || edges.items[i].uses != 2)
                fail_msg("%s: an edge of %s has %d faces", what, piece->name, edges.items[i].uses);
        if (!(volume_of(&(PlushValue){1, piece}) > 0))
            fail_msg("%s: %s has no volume", what, piece->name);
    }
}

// Along a ray, the length that lies in one piece or more is the sum of the lengths in each only if none overlap.
static void check_apart(const PlushValue *pieces, const char *what)
{
    TriMesh mesh = trimesh_of_value(test_arena(), pieces, value_origin(pieces));
    const Bvh *bvh = bvh_of_triangles(test_arena(), &mesh);
    Box box = bvh_bounds(bvh);
    float size = vec3_length(box_size(box));
    for (size_t ray = 0; ray < 60; ray++) {
        Vec3 direction = vec3_scale(vec3_unit(test_place(1, ray)), 2 * size);
        Vec3 through = vec3_add_scaled(box_centre(box), vec3_mul(box_size(box), test_place(2, ray)), 0.5F);
        SurfaceHitList hits = {0};
        bvh_ray_all(test_arena(), bvh, vec3_add_scaled(through, direction, -0.5F), direction, 1, &hits);
        for (size_t i = 0; i < hits.count; i++) {
            int depth = 0;
            bool is_clear = true;
            for (size_t k = 0; k < hits.count; k++) {
                float ahead = hits.items[k].distance - hits.items[i].distance - 1e-3F;
                is_clear &= fabsf(ahead) > 1e-5F;
                if (ahead < 0)
                    depth += vec3_dot(trimesh_cross(&mesh, (size_t)hits.items[k].triangle), direction) < 0 ? 1 : -1;
            }
            if (is_clear && (depth < 0 || depth > 1))
                fail_msg("%s: a place lies in %d pieces", what, depth);
        }
    }
}

// Faces that fold over one another would keep the volume, and add to the area.
static double outer_area(const PlushValue *value)
{
    double area = 0;
    for (const PlushPart *part = value->parts; part < value->parts + value->part_count; part++) {
        const uint8_t *inside = plush_part_items(part, "inside", PLUSH_ON_FACE, PLUSH_TYPE_BOOL);
        TriMesh mesh = trimesh_of_part(test_arena(), part);
        for (size_t t = 0; t < mesh.triangle_count; t++)
            area += inside && inside[mesh.faces[t]] ? 0 : vec3_length(trimesh_cross(&mesh, t)) / 2;
    }
    return area;
}

static const PlushValue *check_fracture(const char *nodes, const char *solid, const char *sites)
{
    const char *graph =
        plush_format(test_arena(), "nodes:\n%s  sites: %s\n  it: {type: voronoi_fracture, in: %s, points: sites}\n",
                     nodes, sites, solid);
    const char *what = plush_format(test_arena(), "%s by %s", solid, sites);
    const PlushValue *pieces = test_cook(graph, "it", 1);
    double ratio = volume_of(pieces) / volume_of(test_cook(graph, solid, 1));
    check_closed(pieces, what);
    if (!(fabs(ratio - 1) < VOLUME_ERROR))
        fail_msg("%s: the pieces hold %.8f of the volume", what, ratio);
    check_apart(pieces, what);
    return pieces;
}

static const char *sites_at(int count, int seed, const char *place)
{
    return plush_format(
        test_arena(),
        "{type: wrangle, seed: %d, code: 'for i = 0, %d do "
        "local r, g = vec(random(), random(), random()) - 0.5, vec(i %% 4, i // 4 %% 4, i // 16) - 1.5; "
        "add_point(%s) end'}",
        seed, count - 1, place);
}

static void any_points_give_sound_pieces(void **state)
{
    (void)state;
    static const char *const solids[] = {"cube", "ball", "ring", "ell", "hollow"};
    static const char *const places[] = {
        "r",
        "g / 4",                        // A lattice whose planes hold faces, edges and points of the solids.
        "g * 0.1",                      // One that floats cannot hold exactly.
        "g / 2 + r * 1e-7",             // Nearly one.
        "rotate(g / 4, {0, 0, 1}, 45)", // One whose planes pass through edges.
        "r * {1, 0, 1}",                // In a plane.
        "vec(r.x, 0, 0)",               // On a line.
        "round(r * 3) / 3",             // Many coincide.
        "round(r * 2) / 3 + r * 1e-6",  // Many nearly do.
        "r * 20",                       // Nearly all outside.
        "normalize(r) * 0.3",           // All cells meet at one point.
        "r + {1000, 0, 0}",             // All far outside.
    };
    int rounds = getenv("PLUSH_LONG") ? 40 : 1;
    for (int seed = 0; seed < rounds; seed++)
        for (size_t s = 0; s < COUNT_OF(solids); s++)
            for (size_t p = 0; p < COUNT_OF(places); p++)
                check_fracture(SOLIDS, solids[s], sites_at(64 - seed, seed, places[p]));
}

static void the_shared_meshes_break_soundly(void **state)
{
    (void)state;
    static const char *const names[] = {"spot", "torus", "koala", "wingnut"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = test_shared_path(plush_format(test_arena(), "data/meshes/%s.obj", names[i]));
        const char *nodes = plush_format(test_arena(), "  %s: {type: read, file: '%s'}\n", names[i], path);
        for (int count = 3; count <= (getenv("PLUSH_LONG") ? 3000 : 300); count *= 10) {
            const char *sites =
                plush_format(test_arena(), "{type: scatter, in: %s, count: %d, inside: true}", names[i], count);
            const PlushValue *pieces = check_fracture(nodes, names[i], sites);
            const PlushValue *whole = test_cook(plush_format(test_arena(), "nodes:\n%s", nodes), names[i], 1);
            assert_true(pieces->part_count >= (size_t)count);
            assert_near(outer_area(pieces) / outer_area(whole), 1, 1e-5);
        }
    }
}

static void islands_part_and_hollows_stay(void **state)
{
    (void)state;
    // The middle of three slabs crosses the ring twice. The ring is a 16-gon of octagons, cut level into two annuli.
    assert_int_equal(check_fracture(SOLIDS, "ring", sites_at(3, 0, "vec(0.2 * i - 0.2, 0, 0)"))->part_count, 4);
    const PlushValue *halves = check_fracture(SOLIDS, "ring", sites_at(2, 0, "vec(0, i - 0.5, 0)"));
    assert_int_equal(halves->part_count, 2);
    TriMesh mesh = trimesh_of_value(test_arena(), halves, (Vec3d){0});
    assert_near(trimesh_area(&mesh) - outer_area(halves), 2 * 8 * sin(PI / 8) * (0.5 * 0.5 - 0.2 * 0.2), 1e-5);
    const PlushValue *hollow = check_fracture(SOLIDS, "hollow", sites_at(2, 0, "vec(0.8 * i, 0, 0)"));
    assert_int_equal(hollow->part_count, 2);
    assert_near(volume_of(&(PlushValue){1, hollow->parts}), 0.9 - 0.125, 1e-6);
}

static void pieces_are_named_and_keep_attributes(void **state)
{
    (void)state;
    const char *nodes = "  plain: {type: box, name: /stone}\n"
                        "  tinted: {type: wrangle, in: plain, code: 'heat = P.x + 2 * P.y'}\n"
                        "  sided: {type: wrangle, in: tinted, over: face, code: 'top = N.y > 0.5'}\n";
    const PlushValue *pieces = check_fracture(nodes, "sided", sites_at(20, 0, "r"));
    assert_string_equal(pieces->parts[7].name, "/stone/piece_7");
    assert_near(outer_area(pieces), 6, 1e-5);
    for (const PlushPart *piece = pieces->parts; piece < pieces->parts + pieces->part_count; piece++) {
        const float *heat = plush_part_items(piece, "heat", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
        const uint8_t *top = plush_part_items(piece, "top", PLUSH_ON_FACE, PLUSH_TYPE_BOOL);
        const uint8_t *inside = plush_part_items(piece, "inside", PLUSH_ON_FACE, PLUSH_TYPE_BOOL);
        const Vec2 *st = plush_part_items(piece, "st", PLUSH_ON_CORNER, PLUSH_TYPE_VEC2);
        assert_string_equal(plush_part_text(piece, "source"), "/stone");
        for (size_t f = 0; f < piece->face_count; f++) {
            const int32_t k = piece->starts[f], *at = piece->corners + k;
            Vec3 a = piece->points[at[0]], b = piece->points[at[1]], c = piece->points[at[2]];
            assert_near(vec2_length(vec2_sub(st[k], st[k + 1])), vec3_distance(a, b), 1e-6);
            if (inside[f])
                continue;
            assert_near(heat[at[0]], a.x + 2 * a.y, 1e-5);
            assert_int_equal(top[f], a.y + b.y + c.y == 1.5F);
        }
    }
}

static void open_meshes_are_capped_or_refused(void **state)
{
    (void)state;
    const char *graph = "nodes:\n  cube: {type: box, name: /crate}\n  sheet: {type: grid, name: /sheet}\n"
                        "  lidless: {type: wrangle, in: cube, over: face, code: 'remove(index == 3)'}\n"
                        "  inverted: {type: wrangle, in: cube, code: 'P = -P'}\n"
                        "  sites: {type: scatter, in: cube, count: 9, inside: true}\n"
                        "  capped: {type: voronoi_fracture, in: lidless, points: sites}\n"
                        "  righted: {type: voronoi_fracture, in: inverted, points: sites}\n"
                        "  strict: {type: voronoi_fracture, in: lidless, points: sites, cap: false}\n"
                        "  flat: {type: voronoi_fracture, in: sheet, points: sites}\n";
    check_closed(test_cook(graph, "capped", 1), "capped");
    assert_near(volume_of(test_cook(graph, "capped", 1)), 1, VOLUME_ERROR);
    assert_near(volume_of(test_cook(graph, "righted", 1)), 1, VOLUME_ERROR);
    assert_contains(test_cook_error(graph, "strict", 1), "/crate is open along 4 edges");
    assert_contains(test_cook_error(graph, "flat", 1), "/sheet is open and encloses nothing");
}

static void subtraction_leaves_the_difference(void **state)
{
    (void)state;
    static const struct {
        const char *solid, *cutters;
        double shared; // The volume that they have in common; negative for all of the cutters'.
    } cases[] = {
        {"cube", "ell", 0.75},          {"cube", "ring", -1},  {"cube", "ball", -1},
        {"cube", "hollow", 0.875},      {"ell", "cube", 0.75}, {"hollow", "ell", 0.75 * 0.875},
        {"cube", "pair", 0.75 + 0.125},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *graph = plush_format(test_arena(),
                                         "nodes:\n%s  moved: {type: transform, in: cube, translate: [0, 0, 0.5]}\n"
                                         "  pair: {type: merge, in: [ell, moved]}\n"
                                         "  it: {type: subtract, in: %s, cutters: %s}\n",
                                         SOLIDS, cases[i].solid, cases[i].cutters);
        const PlushValue *blocks = test_cook(graph, "it", 1);
        double shared = cases[i].shared < 0 ? volume_of(test_cook(graph, cases[i].cutters, 1)) : cases[i].shared;
        check_closed(blocks, cases[i].cutters);
        assert_near(volume_of(blocks), volume_of(test_cook(graph, cases[i].solid, 1)) - shared, VOLUME_ERROR);
        if (blocks->part_count)
            check_apart(blocks, cases[i].cutters);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(any_points_give_sound_pieces),      TEST(the_shared_meshes_break_soundly),
        TEST(islands_part_and_hollows_stay),     TEST(pieces_are_named_and_keep_attributes),
        TEST(open_meshes_are_capped_or_refused), TEST(subtraction_leaves_the_difference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
