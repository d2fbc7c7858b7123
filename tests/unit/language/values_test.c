// Parameters, expressions, wires and bodies within one file.
#include "tests/support/language.h"

#include "base/digest.h"
#include "base/path.h"

static const PlushGraph *ball(const char *fields)
{
    return toy_load(plush_format(test_arena(), "nodes: {a: {type: ball, %s}}", fields));
}

static const PlushGraph *after_ball(const char *params, const char *fields)
{
    return toy_load(
        plush_format(test_arena(), "params: {%s}\nnodes: {a: {type: ball}, b: {in: a, %s}}", params, fields));
}

static bool same_digest(const PlushGraph *a, const PlushGraph *b, const char *node)
{
    return digest_equal(toy_node(a, node)->fixed.digest, toy_node(b, node)->fixed.digest);
}

static void scalars_follow_the_declared_type(void **state)
{
    (void)state;
    assert_outline(
        toy_load("nodes: {no: {type: ball, name: 010, radius: '2', count: 010, wet: yes}, null: {type: move, in: no},"
                 " 7: {type: move, in: null, by: 2}}"),
        "no=ball{radius:2,count:10,name:010,wet:true} null=move(no) 7=move(null){by:[2,2,2]}");
    assert_outline(ball("name: 1.50, mode: high, count: true"), "a=ball{count:1,name:1.50,mode:high}");
    assert_outline(toy_load("params: {shot: 010}\nnodes: {a: {type: ball, name: sh$shot}}", "shot=020"),
                   "a=ball{name:sh020}");
    assert_refused(ball("radius: big"), "a: radius must be a number, not 'big'");
    assert_refused(ball("radius: .nan"), "must be a number");
    assert_refused(ball("radius: 11"), "radius must be between 0 and 10, not 11");
    assert_refused(ball("count: 1.5"), "count must be a whole number");
    assert_refused(ball("wet: 2"), "wet must be true or false");
    assert_refused(ball("mode: hihg"), "mode must be one of low, high, not 'hihg'; did you mean 'high'?");
    assert_refused(after_ball("", "type: move, by: [1, 2]"), "by must be three numbers");
    assert_refused(after_ball("", "type: move, parts: 're:('"), "parts is not a pattern");
}

static void one_number_for_a_velocity_warns(void **state)
{
    (void)state;
    static const char graph[] = "params:\n  wind: {type: vec3, unit: m/s, default: 0}\n"
                                "  size: {type: vec3, unit: m, default: 2}\n"
                                "nodes: {a: {type: ball}, b: {type: move, in: a, by: $wind}}\n";
    assert_string_equal(plush_graph_messages(toy_load(graph)), "");
    assert_string_equal(plush_graph_messages(toy_load(graph, "wind=5,5,5")), "");
    const PlushGraph *diagonal = toy_load(graph, "wind=5");
    assert_contains(plush_graph_messages(diagonal),
                    "--set:1:6: warning: wind has a direction, and one number stands for [5, 5, 5]");
    assert_near(toy_params(diagonal, "b", 1)->by.z, 5, 0);
}

static void an_error_shows_its_place_and_every_error_is_shown(void **state)
{
    (void)state;
    assert_string_equal(
        toy_errors(toy_load("nodes:\n  b: {type: move, in: bal}\n  ball: {type: ball, radios: 1}\n  c: {type: mvoe}\n"
                            "  d: {type: move}\nnodse: 1\n")),
        "shot.yaml:3:23: error: b: there is no node 'bal'; did you mean 'ball'?\n"
        "    3 |   b: {type: move, in: bal}\n"
        "      |                       ^\n"
        "shot.yaml:4:22: error: ball: ball has no input or parameter 'radios'; did you mean 'radius'?\n"
        "    4 |   ball: {type: ball, radios: 1}\n"
        "      |                      ^\n"
        "shot.yaml:5:13: error: c: unknown type 'mvoe'; did you mean 'move'?\n"
        "    5 |   c: {type: mvoe}\n"
        "      |             ^\n"
        "shot.yaml:6:3: error: d: move needs the input 'in'\n"
        "    6 |   d: {type: move}\n"
        "      |   ^\n"
        "shot.yaml:7:1: error: unknown key 'nodse'; did you mean 'nodes'?\n"
        "    7 | nodse: 1\n"
        "      | ^\n");
}

static void substitutions_keep_types_and_splice_into_text(void **state)
{
    (void)state;
    assert_outline(
        toy_load("frames: 3-7\nparams: {n: 5, half: $(n / 2), w: [1, 2, 3], type: wet}\nnodes:\n"
                 "  a:\n    type: ball\n    radius: $half\n    count: $(last - first + 0.07 * 100)\n    wet: $(type == "
                 "'wet')\n"
                 "    name: $(n * 1.0)_${n}x_$$n_$(\")\")_5$\n"
                 "  b: {type: move, in: a, by: $(w * 2), code: x = '$(n) $x', with: {k: $n, t: '5'}}\n"),
        "a=ball{radius:2.5,count:11,name:5_5x_$n_)_5$,wet:true} b=move(a){by:[2,4,6],code:x='$(n)$x',with:{k:5,t:5}}");
    assert_refused(toy_load("params: {gap: 1}\nnodes: {a: {type: ball, radius: $gpa}}"),
                   "no parameter 'gpa'; did you mean 'gap'?");
    assert_refused(ball("radius: $(true and 1 or typo)"), "no parameter 'typo'");
    assert_refused(ball("radius: $(1 +)"), "2:33: error: a: radius:");
    assert_refused(ball("radius: $iteration"), "only in the body of a loop");
    assert_refused(ball("bypass: $(frame > 3)"), "bypass cannot change from frame to frame; a switch node can");
}

static void values_vary_with_the_frame(void **state)
{
    (void)state;
    const PlushGraph *graph =
        toy_load("fps: 10\nparams: {w: {keys: {1: [0, 0, 0], 11: [10, 0, 20]}}, off: false}\nnodes:\n"
                 "  a: {type: ball, name: s.$F4_$F.obj, radius: $(time), count: {keys: {1: 0, 11: 3}}, wet: {keys: {1: "
                 "false, 8: true}}}\n"
                 "  b: {type: move, in: a, by: $(w * dt)}\n  c: {type: ball, radius: $(off and last or 2)}\n");
    const PlushParams *params = toy_params(graph, "a", 7);
    assert_string_equal(params->name, "s.0007_7.obj");
    assert_near(params->radius, 0.6, 1e-6);
    assert_int_equal(params->count, 2);
    assert_true(!params->wet && toy_params(graph, "a", 8)->wet);
    assert_near(toy_params(graph, "b", 6)->by.z, 1, 1e-6);
    assert_true(toy_node(graph, "b")->reads_time);
    assert_false(toy_node(graph, "c")->varies);
    PlushData settings = node_settings(test_arena(), toy_node(graph, "b"));
    assert_string_equal(plush_data_text(&settings, "by"),
                        "$(w * dt) where w = {\"keys\": {\"1\": [0, 0, 0], \"11\": [10, 0, 20]}}");
    assert_refused(ball("radius: {keys: {1: 1, 50: 12}}"), "2:51: error: a: radius.keys.50 must be between 0 and 10");
    assert_refused(ball("radius: {keys: {1: 1}, intrep: step}"), "did you mean 'interp'?");
    assert_refused(ball("radius: {keys: {}}"), "has no keys");
}

static void a_fault_on_some_frames_is_left_to_them(void **state)
{
    (void)state;
    const PlushGraph *graph = ball("radius: $(frame - 3)");
    assert_near(toy_params(graph, "a", 5)->radius, 2, 0);
    Resolved resolved;
    Fault fault;
    assert_false(node_resolve(test_arena(), graph->nodes, (Moment){20}, &resolved, &fault));
    Text text = {test_arena()};
    graph_describe_fault(&text, "error", graph->nodes, fault.place, 20, fault.error.message);
    assert_contains(text.bytes, "shot.yaml:2:33: error: a (frame 20): radius must be between 0 and 10, not 17\n");
}

static void parameters_are_declared_in_long_form(void **state)
{
    (void)state;
    static const char graph[] =
        "params:\n  n: {type: int, min: 1, max: 4, default: 2}\n  m: {type: enum, choices: [low, high], default: low}\n"
        "  pins: {type: list, of: {type: record, fields: {at: {type: int}, weight: 0.5}}, default: []}\n"
        "nodes: {a: {type: ball, count: $n, mode: $m}, b: {type: move, in: a, pins: $pins}}\n";
    assert_outline(toy_load(graph, "m=high", "pins=[{at: 3}]"),
                   "a=ball{count:2,mode:high} b=move(a){pins:[{at:3,weight:0.5}]}");
    assert_refused(toy_load(graph, "n=5"), "--set:1:3: error: n must be between 1 and 4, not 5");
    assert_refused(toy_load(graph, "pins={weight: 1}"), "pins needs the field 'at'");
    assert_refused(toy_load("params: {shot: {type: path}}"), "2:10: error: the parameter 'shot' has no default");
    assert_refused(toy_load("params: {x: {type: flaot, default: 1}}"), "did you mean 'float'?");
    assert_refused(toy_load("params: {x: {type: float, defualt: 1}}"), "did you mean 'default'?");
}

static void ramps_and_maps_pass_through_parameters(void **state)
{
    (void)state;
    const PlushGraph *graph = after_ball("r: {keys: {0: 0, 1: 4}}", "type: move, curve: $r");
    assert_false(toy_node(graph, "b")->varies);
    assert_near(plush_ramp_at(&toy_params(graph, "b", 1)->curve, 0.25, 0), 1, 1e-12);
    graph = toy_load("params: {k: 0.5}\nnodes: {a: {type: ball}, b: {type: solve, in: a, stretch: $k}}",
                     "k={attribute: stiff}", "k.scale=2");
    assert_string_equal(toy_params(graph, "b", 1)->stretch.attribute, "stiff");
    assert_near(toy_params(graph, "b", 1)->stretch.value, 2, 0);
    assert_refused(ball("radius: {attribute: r}"), "radius cannot be painted");
}

static void paths_are_relative_to_whoever_wrote_them(void **state)
{
    (void)state;
    toy_write("cast/base.yaml",
              "params: {a: {type: path, default: a.obj}, b: b.obj}\n"
              "nodes: {a: {type: load, file: $a}, b: {type: load, file: $b}, w: {type: save, in: a, file: $a}}");
    const PlushGraph *graph = toy_load("extends: cast/base.yaml\nparams: {b: near.obj}");
    assert_string_equal(toy_params(graph, "a", 1)->file, test_path("cast/a.obj"));
    assert_string_equal(toy_params(graph, "b", 1)->file, test_path("near.obj"));
    assert_string_equal(toy_params(graph, "w", 1)->file, "a.obj");
    assert_string_equal(toy_params(toy_load("extends: cast/base.yaml", "b=x.obj"), "b", 1)->file,
                        path_absolute(test_arena(), "x.obj"));
    assert_refused(toy_load("nodes: {a: {type: ball}, v: {type: save, in: a, file: o/$F4.obj}, w: {type: save, in: a, "
                            "file: ./o/$F4.obj}}"),
                   "two writers cannot share a path");
}

static void frames_come_from_text_or_from_a_file(void **state)
{
    (void)state;
    test_write("clip.txt", "1001 1048 30");
    toy_write("base.yaml", "frames: {of: a}\nnodes: {a: {type: load, file: clip.txt}, s: {type: solve, in: a}}");
    static const struct {
        const char *text;
        PlushRange range;
    } cases[] = {{"frames: -10--2", {-10, -2, 24}},
                 {"params: {first: 5}\nfps: 25\nframes: [$first, $(2 * fps)]", {5, 50, 25}},
                 {"extends: base.yaml\npreroll: 6", {1001, 1048, 30, 6}},
                 {"extends: base.yaml\nframes: 1001 - 1010", {1001, 1010, 30}},
                 {"extends: base.yaml\nfps: 60", {1001, 1048, 60}},
                 {"frames: {of: g}\nnodes: {g: {type: graph, file: base.yaml}}", {1001, 1048, 30}}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        PlushRange range = plush_graph_range(toy_load(cases[i].text));
        assert_memory_equal(&range, &cases[i].range, sizeof range);
    }
    assert_near(toy_node(toy_load("extends: base.yaml", "preroll=6"), "s")->start, 995, 0);
    assert_near(toy_node(toy_load("nodes: {g: {type: graph, file: base.yaml, start: -4}}"), "g/s")->start, -4, 0);
    assert_refused(toy_load("frames: {of: a}\nnodes: {a: {type: ball}}"), "has no frames of its own");
    assert_refused(toy_load("frames: {of: a}\nnodes: {a: {type: load, file: $last.txt}}"),
                   "cannot depend on the graph's frames");
    test_remove("clip.txt");
    assert_int_equal(plush_graph_status(toy_load("extends: base.yaml")), PLUSH_FAILED);
}

static void ports_are_typed(void **state)
{
    (void)state;
    assert_refused(toy_load("nodes: {h: {type: hair}, m: {type: move, in: h}, s: {type: solve, in: m}}"),
                   "s: the input 'in' takes mesh, but m gives curves");
    assert_outline(toy_load("nodes: {h: {type: hair}, a: {type: ball}, j: {type: join, in: {x: h, y: a}}, s: {type: "
                            "solve, in: j}, m: {type: move, in: s.state}}"),
                   "h=hair a=ball j=join(x:h,y:a) s=solve(j) m=move(s.state)");
    assert_refused(toy_load("nodes: {a: {type: ball}, m: {type: move, in: [a, a]}}"), "takes one node");
    assert_refused(toy_load("nodes: {a: {type: ball}, m: {type: move, in: a.uot}}"), "did you mean 'out'?");
    assert_refused(toy_load("nodes: {a: {type: ball}, w: {type: save, in: a, file: f}, m: {type: move, in: w}}"),
                   "w has no output");
    const GraphNode *solve = toy_node(after_ball("", "type: solve"), "b");
    assert_int_equal(solve->wire_count, 2);
    assert_true(solve->wires[1].implied && solve->wires[1].port == 2);
}

static void a_bypass_passes_the_main_input(void **state)
{
    (void)state;
    assert_outline(toy_load("params: {on: false}\nnodes: {a: {type: ball}, none: {type: ball, bypass: true}, m: {type: "
                            "move, in: a, bypass: $(not on)},"
                            " j: {type: join, in: [none, m]}, s: {type: solve, in: a, collider: none}, w: {type: save, "
                            "in: s, bypass: true}}"),
                   "a=ball j=join(nothing,a) s=solve(a)");
}

static void presets_lie_under_written_values(void **state)
{
    (void)state;
    assert_outline(after_ball("", "type: solve, preset: [denim, silk]"), "a=ball b=solve(a){stretch:0.25,substeps:20}");
    assert_outline(after_ball("p: denim", "type: solve, substeps: 3, preset: $p"),
                   "a=ball b=solve(a){stretch:0.5,substeps:3}");
    assert_refused(after_ball("", "type: solve, preset: denin"), "solve has no preset 'denin'; did you mean 'denim'?");
}

static Resolved resolve_part(const PlushGraph *graph, const bool *matched, bool prepared_only)
{
    Resolved resolved;
    Fault fault;
    assert_true(
        node_resolve_part(test_arena(), toy_node(graph, "b"), (Moment){2}, matched, prepared_only, &resolved, &fault));
    return resolved;
}

static void parts_take_their_own_values(void **state)
{
    (void)state;
    static const char text[] = "params: {g: {coat: {parts: coat, preset: denim, layer: 1}, hem: {parts: 010, "
                               "allow_empty: true, substeps: $frame}}}\n"
                               "nodes: {a: {type: ball}, b: {type: solve, in: a, substeps: 7, per_part: $g}}";
    const PlushGraph *graph = toy_load(text);
    Resolved none = resolve_part(graph, NULL, false), both = resolve_part(graph, (bool[]){true, true}, false);
    assert_int_equal(none.rule_count, 2);
    assert_string_equal(none.rules[1].pattern, "010");
    assert_true(none.rules[1].allow_empty && !none.rules[0].allow_empty);
    assert_int_equal(none.params->substeps, 7);
    assert_int_equal(resolve_part(graph, (bool[]){true, false}, false).params->substeps, 20);
    assert_true(both.params->substeps == 2 && both.params->layer == 1 && both.params->stretch.value == 0.5F);

    Resolved prepared = resolve_part(graph, NULL, true);
    assert_int_equal(prepared.params->substeps, 0);
    assert_true(digest_equal(prepared.digest,
                             resolve_part(toy_load(text, "g.coat.preset=silk", "b.substeps=9"), NULL, true).digest));
    assert_false(digest_equal(prepared.digest, resolve_part(toy_load(text, "g.coat.layer=2"), NULL, true).digest));
    assert_false(
        digest_equal(prepared.digest, resolve_part(toy_load(text, "b.per_part.coat.parts=cape"), NULL, true).digest));
    assert_int_equal(resolve_part(toy_load(text, "b.per_part.hem=null"), NULL, false).rule_count, 1);
    assert_refused(toy_load(text, "g.coat.lyer=2"),
                   "--set:1:13: error: b: per_part.coat has no field 'lyer'; did you mean 'layer'?");
}

#define COAT(on_node, on_coat)                                                                                         \
    "params: {n: 5}\nnodes: {a: {type: ball}, b: {type: solve, in: a, " on_node                                        \
    "per_part: {coat: {parts: coat, " on_coat "}}}}"

static const PlushParams *coat(const PlushGraph *graph) { return resolve_part(graph, (bool[]){true}, false).params; }

static void a_stronger_layer_wins_over_a_part(void **state)
{
    (void)state;
    assert_int_equal(coat(toy_load(COAT("substeps: 7, ", "preset: denim")))->substeps, 20);
    const PlushGraph *shot = toy_load(COAT("", "preset: denim"), "b.substeps=9");
    assert_true(coat(shot)->substeps == 9 && coat(shot)->stretch.value == 0.5F);
    assert_contains(toy_outline(shot), "preset:[denim],substeps:9");
    assert_int_equal(coat(toy_load(COAT("", "substeps: 3"), "b.substeps=10"))->substeps, 10);
    assert_int_equal(coat(toy_load(COAT("", "substeps: 3"), "b.substeps=$(frame * 4)"))->substeps, 8);
    assert_int_equal(coat(toy_load(COAT("", "substeps: $frame"), "b.substeps=9"))->substeps, 9);

    // Each field has the strength of the layer that wrote it, be that through a parameter.
    assert_int_equal(coat(toy_load(COAT("", "substeps: 3"), "b.substeps=9", "b.per_part.coat.layer=1"))->substeps, 9);
    assert_int_equal(coat(toy_load(COAT("", "layer: 1"), "b.substeps=9", "b.per_part.coat.substeps=4"))->substeps, 4);
    assert_int_equal(coat(toy_load(COAT("", "substeps: $n"), "b.substeps=9", "n=6"))->substeps, 6);
    assert_int_equal(coat(toy_load(COAT("substeps: $n, ", "substeps: 3"), "n=6"))->substeps, 3);

    // A preset wins over presets alone, and only if this layer chose it.
    assert_true(coat(toy_load(COAT("", "preset: denim"), "b.preset=silk"))->stretch.value == 0.25F);
    assert_true(coat(toy_load(COAT("preset: silk, ", "preset: denim"), "b.preset=silk"))->stretch.value == 0.25F);
    assert_true(coat(toy_load(COAT("", "stretch: 0.75"), "b.preset=silk"))->stretch.value == 0.75F);
    assert_true(coat(toy_load(COAT("preset: denim, ", "preset: denim"), "b.preset={append: [silk]}"))->stretch.value ==
                0.25F);
}

static void overrides_that_cannot_act_warn(void **state)
{
    (void)state;
    static const char node[] = "frames: 1001-1010\nnodes:\n  a: {type: ball}\n  b: {type: solve, in: a, substeps: 3}";
    const char *warning = plush_graph_messages(toy_load(node, "b.preset=denim"));
    assert_contains(warning, "--set:1:10: warning: b: the preset denim does not change substeps, since the value");
    assert_contains(warning, "shot.yaml:5 wins");
    assert_string_equal(plush_graph_messages(toy_load(node, "b.preset=silk")), "");
    assert_string_equal(plush_graph_messages(toy_load(node, "b.preset=denim", "b.substeps=3")), "");
    assert_contains(plush_graph_messages(toy_load(COAT("", "stretch: 0.75"), "b.preset=silk")),
                    "the preset silk does not change per_part.coat.stretch");
    assert_string_equal(
        plush_graph_messages(toy_load(COAT("preset: denim, ", "substeps: 3"), "b.preset={append: [silk]}")), "");
    toy_write("air.yaml", "template: {name: air}\nparams: {n: 1}\npresets: {gale: {n: 9}}\n"
                          "nodes: {a: {type: ball, count: $n}}\noutputs: {out: a}");
    assert_contains(plush_graph_messages(toy_load("nodes: {fx: {type: air, n: 0}}", "fx.preset=gale")),
                    "fx: the preset gale does not change n");

    assert_contains(plush_graph_messages(toy_load(node, "a.radius={keys: {1: 0, 24: 1}}")),
                    "the keys of radius end at frame 24, before the frames 1001-1010");
    assert_string_equal(plush_graph_messages(toy_load(node, "a.radius={keys: {1: 0, 1002: 1}}")), "");
    assert_string_equal(plush_graph_messages(toy_load(node, "a.radius={keys: {1: 0, 24: 1}, cycle: true}")), "");
    assert_refused(toy_load(node, "b.stretch=starch"), "not 'starch'; a painted map is written {attribute: NAME}");
}

static void digests_follow_values_and_not_spelling(void **state)
{
    (void)state;
    assert_true(same_digest(ball("radius: 2, wet: no, doc: Big."), ball("radius: $(4 / 2)"), "a"));
    static const char *const fields[] = {"count: 0", "radius: 2", "count: 2", "name: '2'", "mode: high", "wet: true"};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        for (size_t j = 0; j < i; j++)
            assert_false(same_digest(ball(fields[i]), ball(fields[j]), "a"));
}

#define LOOP(fields)                                                                                                   \
    "params: {k: 1, w: {keys: {1: 0, 9: 1}}}\nnodes: {a: {type: ball}, h: {type: hair}, l: {type: loop, in: "          \
    "a, " fields "}}"

static void bodies_capture_outer_nodes(void **state)
{
    (void)state;
    const PlushGraph *graph =
        toy_load(LOOP("output: i, nodes: {unused: {type: ball}, i: {type: loop, in: input.previous, "
                      "body: {output: j, nodes: {j: {type: join, in: [input.previous, h, h, a]}}}}}"));
    assert_outline(
        graph, "a=ball h=hair l=loop(a)[l/i=loop(input.previous)[l/i/j=join(input.previous,h,h,a) -> l/i/j] -> l/i]");
    assert_int_equal(toy_node(graph, "l")->wire_count, 3);
    assert_refused(toy_load(LOOP("output: l")), "cycle");
    assert_refused(toy_load(LOOP("output: input.prevous")), "did you mean 'previous'?");
    assert_refused(toy_load(LOOP("nodes: {m: {type: ball}}")), "a body needs an 'output'");
    assert_refused(toy_load(LOOP("output: a, nodes: {unused: {type: ball, radius: 99}}")), "l/unused: radius must be");
    assert_refused(toy_load(LOOP("output: a, nodes: {w: {type: save, in: a, file: f}}")), "cannot be inside a body");
    assert_refused(toy_load(LOOP("output: m, nodes: {m: {type: ball}}}, x: {type: move, in: l/m")),
                   "cannot be read from outside");
    toy_write("timed.yaml", "params: {n: 1}\nframes: $n\nnodes: {b: {type: ball}}\noutputs: {out: b}");
    assert_refused(
        toy_load(LOOP("output: i, nodes: {i: {type: graph, file: timed.yaml, n: $iteration}}"), "frames={of: l/i}"),
        "frames cannot change");
}

// All of these agree on the first frame and iteration, and must still not share a key.
static void a_body_digest_covers_what_varies(void **state)
{
    (void)state;
    static const char text[] =
        LOOP("output: m, nodes: {m: {type: move, in: input.previous, by: $(iteration * k + w)}}");
    const PlushGraph *graph = toy_load(text);
    static const char *const edits[] = {"k=2", "w={keys: {1: 0, 9: 2}}", "l/m.by=$(iteration * k - w)", "l/m.in=a",
                                        "l/m.code=x = 1"};
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++)
        assert_false(same_digest(graph, toy_load(text, edits[i]), "l"));
    assert_true(same_digest(
        graph, toy_load(LOOP("output: n, nodes: {n: {type: move, by: $(iteration * k + w), in: input.previous}}")),
        "l"));
    assert_false(same_digest(toy_load(text, "l/m.by=$time"), toy_load(text, "l/m.by=$time", "fps=30"), "l"));
    const GraphNode *inner = toy_params(toy_load(text, "w=0"), "l", 1)->body->nodes;
    assert_true(inner->varies && !inner->reads_time);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(scalars_follow_the_declared_type),
        TEST(one_number_for_a_velocity_warns),
        TEST(an_error_shows_its_place_and_every_error_is_shown),
        TEST(substitutions_keep_types_and_splice_into_text),
        TEST(values_vary_with_the_frame),
        TEST(a_fault_on_some_frames_is_left_to_them),
        TEST(parameters_are_declared_in_long_form),
        TEST(ramps_and_maps_pass_through_parameters),
        TEST(paths_are_relative_to_whoever_wrote_them),
        TEST(frames_come_from_text_or_from_a_file),
        TEST(ports_are_typed),
        TEST(a_bypass_passes_the_main_input),
        TEST(presets_lie_under_written_values),
        TEST(parts_take_their_own_values),
        TEST(a_stronger_layer_wins_over_a_part),
        TEST(overrides_that_cannot_act_warn),
        TEST(digests_follow_values_and_not_spelling),
        TEST(bodies_capture_outer_nodes),
        TEST(a_body_digest_covers_what_varies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
