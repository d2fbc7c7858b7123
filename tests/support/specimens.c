#include "tests/support/specimens.h"

#include "base/text.h"
#include "tests/support/runs.h"

// Each is written twice: with @ standing for nothing, and for 2.
static const char THINGS[] = "  ball@: {type: sphere, radius: 0.10@, rows: 6, columns: 8}\n"
                             "  mesh@: {type: wrangle, in: ball@, code: 'P.x = P.x + 0.002 * frame; weight = 0.5'}\n"
                             "  sheet@: {type: grid, size: [0.10@, 0.1], rows: 4, columns: 4, st: true}\n"
                             "  cloth@: {type: transform, in: sheet@, translate: [0, 0.11, 0]}\n"
                             "  coat@: {type: groom, in: ball@, count: 30, length: 0.02}\n"
                             "  curves@: {type: bind, in: coat@, skin: mesh@}\n"
                             "  points@: {type: scatter, in: mesh@, count: 5}\n"
                             "  volume@: {type: volume_from_mesh, in: ball@, voxel: 0.04}\n"
                             "  wind@: {type: volume_from_points, in: dots@, attribute: v, radius: 0.2, voxel: 0.1}\n"
                             "  dots@: {type: wrangle, in: ball@, code: 'v = vec(1, 0, 0)'}\n"
                             "  clip@: {type: read_clip, file: clip.bvh, unit: 0.10@}\n"
                             "  pose@: {type: motionclip_evaluate, in: clip@}\n"
                             "  bound@: {type: skin_weights, in: ball@, pose: clip}\n"
                             "  drawn@: {type: motionclip_extract, in: clip@}\n"
                             "  tets@: {type: tetrahedralize, in: ball@, points: 40}\n"
                             "  shards@: {type: voronoi_fracture, in: ball@, points: sites@}\n"
                             "  sites@: {type: scatter, in: ball@, count: 3}\n"
                             "  glue@: {type: connect_pieces, in: shards@, strength: 0.10@}\n"
                             "  burst@: {type: force_points, in: sites@}\n"
                             "  bodies@: {type: rigid_solve, in: shards@, forces: burst@, ground: false}\n"
                             "  image@: {type: read_image, file: picture@.png}\n"
                             "  findings@: {type: measure_garments, in: ball@, rest: ball, max_stretch: 1}\n";

static const struct {
    PlushKind kind;
    const char *node;
} BY_KIND[] = {
    {PLUSH_MESH, "mesh"},   {PLUSH_CURVES, "curves"}, {PLUSH_POINTS, "points"}, {PLUSH_VOLUME, "volume"},
    {PLUSH_IMAGE, "image"}, {PLUSH_TETS, "tets"},     {PLUSH_POSE, "pose"},     {PLUSH_CLIP, "clip"},
};

// What a type needs beyond a thing of the right kind on each input that is not optional.
static const struct {
    const char *type, *settings;
} SETTINGS[] = {
    {"attribute_create", "name: heat"},
    {"attribute_from_image", "in: cloth"},
    {"attribute_promote", "attributes: weight"},
    {"attribute_remove", "attributes: weight"},
    {"attribute_rename", "name: weight, to: mass"},
    {"attribute_transfer", "attributes: weight"},
    {"cloth_solve", "in: cloth, collider: mesh"},
    {"contact_sheet", "file: sheet.png, width: 16, height: 16, samples: 1"},
    {"debris_source", "in: shards, points: bodies"},
    {"foreach", "in: mesh, nodes: {step: {type: transform, in: input.in, scale: 2}}, output: step"},
    {"freeze", "frame: 2"},
    {"groom", "count: 30"},
    {"hair_solve", "in: curves"},
    {"interpolate", "in: coat"},
    {"morph", "targets: {big: ball}, weights: {big: 0.5}"},
    {"motionclip_bake", "file: take.keys"},
    {"motionclip_update", "poses: drawn"},
    {"quality_gate", "findings: findings"},
    {"quality_report", "findings: findings, file: report.html"},
    {"read", "file: mesh.obj"},
    {"read_clip", "file: clip.bvh"},
    {"read_image", "file: picture.png"},
    {"read_morphs", "file: mesh.obj, allow_empty: true"},
    {"rename", "to: /other"},
    {"render", "file: look.$F.png, width: 16, height: 16, samples: 1"},
    {"skeleton", "joints: [{name: root}]"},
    {"skin", "in: bound"},
    {"rigid_solve", "in: shards, constraints: glue, forces: burst"},
    {"solver", "in: mesh, nodes: {step: {type: transform, in: input.previous, scale: 2}}, output: step"},
    {"tetrahedralize", "points: 40"},
    {"transform_pieces", "in: shards, points: bodies"},
    {"volume_from_mesh", "voxel: 0.04"},
    {"volume_from_points", "voxel: 0.04, radius: 0.05"},
    {"wrangle", "in: mesh, code: 'P.y = 0'"},
    {"wrap", "in: cloth, onto: cloth"},
    {"write", "file: shot.usdc"},
    {"write_clip", "file: take.bvh"},
};

void specimens_prepare(void)
{
    test_write("clip.bvh", "HIERARCHY ROOT Hips { OFFSET 0 1 0 CHANNELS 2 Zposition Yrotation\n"
                           "JOINT Head { OFFSET 0 1 0 CHANNELS 1 Xrotation End Site { OFFSET 0 1 0 } } }\n"
                           "MOTION Frames: 4 Frame Time: 0.1\n0 0 0\n1 9 20\n3 5 10\n4 0 0\n");
    const PlushGraph *graph =
        test_graph("prepare.yaml", "nodes:\n  cube: {type: box}\n"
                                   "  a: {type: write, in: cube, file: mesh.obj}\n"
                                   "  b: {type: render, in: cube, file: picture.png, width: 16, height: 16}\n"
                                   "  c: {type: render, in: cube, file: picture2.png, width: 17, height: 16}\n");
    PlushReport report = test_run_with((PlushRunOptions){graph, .out = "."}, (PlushEngineOptions){0});
    assert_ok(&report);
}

const char *specimen_for(PlushKind kinds)
{
    for (size_t i = 0; i < COUNT_OF(BY_KIND); i++)
        if (kinds & BY_KIND[i].kind)
            return BY_KIND[i].node;
    fail_msg("there is no specimen of %s", plush_kind_name(kinds));
    return NULL;
}

static void add_things(Text *text, const char *suffix)
{
    for (const char *at = THINGS; *at; at++)
        text_add(text, *at == '@' ? suffix : at, *at == '@' ? strlen(suffix) : 1);
}

const PlushGraph *specimen_graph(const PlushCatalogNode *type)
{
    const char *settings = ", ";
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++)
        if (string_equal(SETTINGS[i].type, type->name))
            settings = plush_format(test_arena(), ", %s", SETTINGS[i].settings);
    Text text = {test_arena()};
    text_print(&text, "frames: 3-4\npreroll: 2\nnodes:\n");
    add_things(&text, "");
    add_things(&text, "2");
    text_print(&text, "  it: {type: %s", type->name);
    for (size_t i = 0; i < PLUSH_MAX_INPUTS && type->type->inputs[i].name; i++) {
        const PlushPort *port = &type->type->inputs[i];
        if (!port->optional && !port->like && !strstr(settings, plush_format(test_arena(), ", %s:", port->name)))
            text_print(&text, ", %s: %s", port->name, specimen_for(port->kinds));
    }
    text_print(&text, "%s}\n", settings);
    return test_graph("specimen.yaml", text_string(&text));
}
