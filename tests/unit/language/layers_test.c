// Templates, layers, overrides and the flags that act as layers.
#include "tests/support/language.h"

#include "base/list.h"
#include "base/random.h"

#include <stdlib.h>

#define SETTLE_HEAD                                                                                                    \
    "inputs: {in: mesh, collider: optional mesh}\nparams: {stiffness: 0.75}\npresets: {denim: {stiffness: 0.5}}\n"
#define SOLVE "{type: solve, in: input.in, collider: input.collider, stretch: $stiffness, open: [substeps]}\n"
#define SETTLED "a=ball fx/solve=solve(a){stretch:0.75"

// A template, and a character that uses it.
static void write_cast(void)
{
    toy_write("settle.yaml", "template: {name: settle, version: 1}\n" SETTLE_HEAD "nodes:\n  solve: " SOLVE
                             "  post: {type: slot, in: solve, body: input.in}\noutputs: {out: post}\n");
    toy_write("rabbit.yaml", "params: {wind: [0, 0, 0], tags: {a: 1, list: [x]}}\n"
                             "nodes:\n  a: {type: ball}\n  fx: {type: settle, in: a}\n  end: {type: join, in: [fx]}\n");
}

static const PlushGraph *shot(const char *overrides)
{
    write_cast();
    return toy_load(plush_format(test_arena(), "extends: rabbit.yaml\noverrides: {%s}", overrides));
}

static const PlushGraph *two_layers(const char *lower, const char *upper)
{
    write_cast();
    toy_write("lower.yaml", plush_format(test_arena(), "extends: rabbit.yaml\noverrides: {%s}", lower));
    return toy_load(plush_format(test_arena(), "extends: lower.yaml\noverrides: {%s}", upper));
}

static void a_template_is_used_like_a_node(void **state)
{
    (void)state;
    write_cast();
    const PlushGraph *graph = toy_load("extends: rabbit.yaml");
    assert_outline(graph, SETTLED "} end=join(fx/solve)");
    assert_ptr_equal(toy_node(graph, "fx"), toy_node(graph, "fx/post"));
    assert_outline(toy_load("extends: rabbit.yaml", "fx.preset=denim", "fx.collider=a"),
                   "a=ball fx/solve=solve(a,a){stretch:0.5} end=join(fx/solve)");
    assert_near(
        toy_params(toy_load("extends: rabbit.yaml", "fx.stiffness=0.25", "fx.preset=denim"), "fx", 1)->stretch.value,
        0.25, 0);
    assert_refused(toy_load("nodes: {fx: {type: settle}}"),
                   "fx: the template settle (settle.yaml, version 1) needs the input 'in'");
    assert_refused(toy_load("nodes: {h: {type: hair}, fx: {type: settle, in: h}}"),
                   "shot.yaml:2:49: error: fx: the input 'in' takes mesh, but h gives curves");
    assert_refused(toy_load("nodes: {fx: {type: rabbit}}"), "rabbit.yaml is not a template");
}

static void a_bad_value_is_blamed_on_whoever_wrote_it(void **state)
{
    (void)state;
    assert_string_equal(toy_errors(shot("fx: {set: {stiffness: 3}}")),
                        "shot.yaml:3:35: error: fx/solve: stretch must be between 0 and 1, not 3\n"
                        "    3 | overrides: {fx: {set: {stiffness: 3}}}\n"
                        "      |                                   ^\n"
                        "  it reaches stretch through $stiffness, at settle.yaml:7\n"
                        "  in fx, an instance of settle at rabbit.yaml:5\n"
                        "  in rabbit.yaml, extended at shot.yaml:2\n");
}

static void templates_are_found_beside_then_on_the_path_then_shipped(void **state)
{
    (void)state;
    static const char text[] = "nodes: {t: {type: shipped}}";
    test_write("shipped.yaml", "some: other file");
    assert_outline(toy_load(text), "t/b=ball{name:shipped}");
    toy_write("studio/shipped.yaml", "template: {name: shipped}\nnodes: {b: {type: ball, name: studio}}");
    setenv("PLUSH_PATH", plush_format(test_arena(), "%s::%s", test_path("absent"), test_path("studio")), 1);
    assert_outline(toy_load(text), "t/b=ball{name:studio}");
    toy_write("shipped.yaml", "template: {name: shipped}\nnodes: {b: {type: ball, name: beside}}");
    assert_outline(toy_load(text), "t/b=ball{name:beside}");
    unsetenv("PLUSH_PATH");
    toy_write("shipped.yaml", "template: {name: shipped\n");
    assert_refused(toy_load(text), "shipped.yaml:3:1: error:");
}

static void a_template_takes_lists_of_nodes(void **state)
{
    (void)state;
    toy_write("all.yaml", "template: {name: all}\ninputs: {in: {type: any, many: true, optional: true}}\n"
                          "nodes: {own: {type: hair}, j: {type: join, in: [own, input.in]}}\noutputs: {out: j}");
    assert_outline(toy_load("nodes: {a: {type: ball}, x: {type: all, in: [a, a]}, y: {type: all}}"),
                   "a=ball x/own=hair x/j=join(x/own,a,a) y/own=hair y/j=join(y/own)");
}

static void what_is_not_open_is_refused_unless_forced(void **state)
{
    (void)state;
    assert_outline(shot("fx/solve: {set: {substeps: 40}}"), SETTLED ",substeps:40} end=join(fx/solve)");
    const char *errors = toy_errors(shot("fx/solve: {set: {layer: 2}}"));
    assert_contains(
        errors,
        "shot.yaml:3:30: error: fx/solve: cannot set 'layer': the template settle (settle.yaml, version 1) is locked");
    assert_contains(errors, "  what is open:\n    fx: stiffness\n    fx/solve: substeps\n    fx/post: slot\n");
    assert_refused(shot("fx/solve: {bypass: true}"), "cannot bypass it");
    assert_refused(shot("fx/solve: {output: a}"), "cannot replace it");
    assert_refused(toy_load("extends: rabbit.yaml", "fx/solve.layer=2"),
                   "--set:1:10: error: fx/solve: cannot set 'layer'");
    assert_refused(shot("fx/solve: {bypass: true, force: true}"), "'force' takes the reason");
    assert_outline(shot("fx/solve: {bypass: true, force: Fixed in animation.}"), "a=ball end=join(a)");
    assert_refused(toy_load("nodes: {a: {type: ball}, g: {type: graph, file: settle.yaml, in: a}}", "g/solve.layer=1"),
                   "is locked");
}

static void a_nested_instance_stays_open_only_where_listed(void **state)
{
    (void)state;
    write_cast();
    static const struct {
        const char *open, *set;
        bool allowed;
    } cases[] = {{"[]", "o/i/solve.substeps=2", false},
                 {"[solve]", "o/i/solve.substeps=2", true},
                 {"[solve]", "o/i/solve.layer=2", false},
                 {"[post]", "o/i/solve.substeps=2", false},
                 {"[solve.substeps]", "o/i/solve.substeps=2", true},
                 {"[solve]", "o/i.stiffness=0", false},
                 {"[stiffness]", "o/i.stiffness=0", true},
                 {"true", "o/i/post.bypass=true", true},
                 {"true", "o/i/solve.layer=2", false},
                 {"[solve]", "o/i/post.bypass=true", false}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        toy_write("outer.yaml",
                  plush_format(test_arena(),
                               "template: {name: outer}\nnodes: {a: {type: ball}, i: {type: settle, in: a, open: %s}}",
                               cases[i].open));
        const PlushGraph *graph = toy_load("nodes: {o: {type: outer}}", cases[i].set);
        cases[i].allowed ? (void)toy_outline(graph) : assert_refused(graph, "is locked");
    }
    toy_write("outer.yaml",
              "template: {name: outer}\nnodes: {a: {type: ball}, i: {type: settle, in: a, open: [slove]}}");
    assert_refused(toy_load("nodes: {o: {type: outer}}"), "cannot open 'slove'");
}

static void a_fix_to_a_template_reaches_a_forced_override(void **state)
{
    (void)state;
    shot("fx/solve: {set: {layer: 2}, force: The coat is worn outside.}");
    toy_write("settle.yaml", "template: {name: settle, version: 2, renamed: {solve: drape, stiffness: stiff}}\ninputs: "
                             "{in: mesh}\nparams: {stiff: 1}\n"
                             "nodes: {fix: {type: move, in: input.in}, drape: {type: solve, in: fix, substeps: 30, "
                             "stretch: $stiff}}\noutputs: {out: drape}");
    assert_outline(
        toy_open(test_path("shot.yaml"), &(PlushGraphOptions){.sets = PLUSH_NAMES("fx.stiffness=0"), .set_count = 1}),
        "a=ball fx/fix=move(a) fx/drape=solve(fx/fix){stretch:0,substeps:30,layer:2} end=join(fx/drape)");
}

static void an_orphaned_override_names_both_files(void **state)
{
    (void)state;
    shot("fx/solve: {set: {substeps: 40}}, fx: {set: {stiffness: 0}}, fx/post: {set: {substeps: 1}}");
    toy_write("settle.yaml",
              "template: {name: settle, version: 2}\ninputs: {in: mesh}\n"
              "nodes:\n  solver: {type: solve, in: input.in}\n  post: {type: move, in: solver}\noutputs: {out: post}");
    const char *errors = toy_errors(toy_open(test_path("shot.yaml"), NULL));
    assert_contains(
        errors,
        "shot.yaml:3:13: error: fx/solve: this override has nothing to apply to: the template settle (settle.yaml, "
        "version 2) has no node 'solve'; did you mean 'solver'?");
    assert_contains(errors,
                    "error: fx: the template settle (settle.yaml, version 2) has no input or parameter 'stiffness'");
    assert_contains(errors, "  fx/post is written at settle.yaml:6\n");
    assert_refused(shot("solve: {bypass: true}"), "did you mean 'fx/solve'?");
    assert_refused(shot("a/b: {bypass: true}"), "a is a ball (rabbit.yaml:4), with no node 'b' inside it");
    assert_refused(shot("a: {}"), "this override does nothing");
    assert_refused(shot("a: {radius: 2}"), "write set: {radius: ...}");
    assert_refused(shot("a: {nodes: {b: {type: ball}}}"), "these nodes go nowhere");
}

#define CALM "fx/post: {nodes: {calm: {type: move, in: original}}, output: calm}"

static void replacements_stack(void **state)
{
    (void)state;
    assert_outline(shot("fx/post: {nodes: {j: {type: join, in: [original, input.in, input.body, a]}}, output: j}"),
                   SETTLED "} fx/post/j=join(fx/solve,fx/solve,a,a) end=join(fx/post/j)");
    assert_outline(two_layers(CALM, CALM ", fx/post/calm: {set: {by: 1}}, fx/post/original/calm: {set: {by: 2}}"),
                   SETTLED "} fx/post/original/calm=move(fx/solve){by:[2,2,2]} "
                           "fx/post/calm=move(fx/post/original/calm){by:[1,1,1]} end=join(fx/post/calm)");
    assert_outline(two_layers(CALM, "fx/post: {output: a}"), SETTLED "} end=join(a)");
    assert_outline(shot("fx: {output: input.in}"), "a=ball end=join(a)");
    assert_outline(shot("fx/post: {nodes: {again: {type: settle, in: original}}, output: again}"),
                   SETTLED "} fx/post/again/solve=solve(fx/solve){stretch:0.75} end=join(fx/post/again/solve)");
    assert_outline(toy_load("nodes: {a: {type: ball}, w: {type: save, in: a, file: f}}\noverrides: {w: {nodes: {v: "
                            "{type: save, in: input.in, file: f}}, output: v}}"),
                   "a=ball w/v=save(a){file:f}");
    assert_outline(toy_load("nodes: {a: {type: ball}, s: {type: solve, in: a}, j: {type: join, in: [s, "
                            "s.state]}}\noverrides: {s: {output: a}}"),
                   "a=ball s=solve(a) j=join(a,s.state)");
    assert_outline(
        toy_load(
            "nodes: {a: {type: ball}, h: {type: hair}, s: {type: solve, in: a}, j: {type: join, in: [s, s.state]}}\n"
            "overrides: {s: {output: {out: a, state: h}}}"),
        "a=ball h=hair j=join(a,h)");
}

static void a_discarded_set_is_an_error(void **state)
{
    (void)state;
    assert_refused(two_layers("fx: {output: a}", "fx/solve: {set: {substeps: 2}}"),
                   "shot.yaml:3:13: error: fx/solve: this override does nothing: the replacement of fx at lower.yaml:3 "
                   "discards the node");
    assert_refused(two_layers("a: {set: {radius: 2}}", "a: {nodes: {b: {type: ball}}, output: b}"),
                   "shot.yaml:3:13: error: a: this replacement discards a, which lower.yaml:3 overrides");
    assert_refused(two_layers(CALM ", fx/post/calm: {set: {by: 1}}", "fx/post: {output: a}"), "discards fx/post/calm");
    assert_outline(two_layers("fx/solve: {set: {substeps: 2}}", "fx: {reset: true, output: a}"), "a=ball end=join(a)");
    assert_outline(two_layers("fx: {output: input.in}", "fx: {nodes: {h: {type: ball}}, set: {in: h}}"),
                   "a=ball fx/h=ball end=join(fx/h)");
}

#define BEFORE(name)                                                                                                   \
    "fx/solve: {nodes: {" name ": {type: move, in: input.in}}, set: {in: " name "}, force: It starts inside the "      \
    "body.}"

static void nodes_beside_a_set_edit_what_goes_in(void **state)
{
    (void)state;
    assert_outline(two_layers(BEFORE("p"), BEFORE("q")), "a=ball fx/solve/p=move(a) fx/solve/q=move(fx/solve/p) "
                                                         "fx/solve=solve(fx/solve/q){stretch:0.75} end=join(fx/solve)");
}

static void reset_and_bypass_undo_lower_layers(void **state)
{
    (void)state;
    static const char forced[] = "fx/solve: {set: {substeps: 2, layer: 1}, force: Needed.}";
    assert_outline(two_layers(forced, "fx/solve: {reset: true}"), SETTLED "} end=join(fx/solve)");
    assert_outline(two_layers(forced, "fx/solve: {reset: [substeps]}"), SETTLED ",layer:1} end=join(fx/solve)");
    assert_outline(two_layers(CALM ", fx/post/calm: {set: {by: 1}}", "fx/post: {reset: true}"),
                   SETTLED "} end=join(fx/solve)");
    assert_outline(two_layers(CALM, "fx/post: {bypass: true}"), SETTLED "} end=join(fx/solve)");
    assert_outline(two_layers("fx: {bypass: true}", "fx: {bypass: false}"), SETTLED "} end=join(fx/solve)");
    assert_outline(two_layers("fx: {bypass: true}", "fx: {nodes: {m: {type: move, in: original}}, output: m}"),
                   "a=ball fx/m=move(a) end=join(fx/m)");
    assert_contains(plush_graph_messages(shot("a: {reset: true}")), "warning: a: no lower layer overrides this");
    // What a template says of its own nested instance is part of the template.
    toy_write("outer.yaml", "template: {name: outer}\nnodes: {a: {type: ball}, i: {type: settle, in: a}}\noverrides: "
                            "{i/solve: {set: {substeps: 5}}}");
    assert_int_equal(
        toy_params(toy_load("nodes: {o: {type: outer}}\noverrides: {o: {reset: true}}"), "o/i", 1)->substeps, 5);
}

#define SHOW "extends: rabbit.yaml\nnodes: {m: {type: move, in: a, by: $wind, with: $tags}}\n"

static void records_merge_and_lists_replace_or_append(void **state)
{
    (void)state;
    write_cast();
    assert_contains(toy_outline(toy_load(SHOW "params: {tags: {b: 2, list: {append: [y]}}}", "wind.y=3")),
                    "{by:[0,3,0],with:{a:1,list:[x,y],b:2}}");
    assert_contains(toy_outline(toy_load(SHOW "params: {tags: {a: null, list: [y]}}", "wind=2,0,-1")),
                    "{by:[2,0,-1],with:{list:[y]}}");
    assert_string_equal(toy_params(toy_load(SHOW, "m.parts=coat", "m.parts=hem"), "m", 1)->parts, "hem");
    assert_string_equal(
        toy_params(toy_load(SHOW "overrides: {m: {set: {parts: coat}}}", "m.parts.append=hem"), "m", 1)->parts,
        "coat hem");
    assert_contains(toy_outline(shot("end: {set: {in: {append: [a]}}}")), "end=join(fx/solve,a)");
    assert_contains(toy_outline(two_layers("end: {set: {in: {p: a, q: a}}}", "end: {set: {in: {p: fx, r: a}}}")),
                    "end=join(p:fx/solve,q:a,r:a)");
    assert_outline(toy_load("params: {n: [1, 2]}\nnodes: {a: {type: ball, name: x$n}}", "n={append: [3]}"),
                   "a=ball{name:x123}");
}

static void a_layer_adds_and_sets_but_never_redefines(void **state)
{
    (void)state;
    write_cast();
    assert_refused(toy_load("extends: rabbit.yaml\nnodes: {a: {type: hair}}"),
                   "the node 'a' is already defined at rabbit.yaml:4");
    assert_refused(toy_load("extends: rabbit.yaml\nparams: {wnid: 1}"),
                   "shot.yaml:3:10: error: rabbit.yaml has no parameter 'wnid'; did you mean 'wind'?");
    assert_refused(toy_load("extends: rabbit.yaml\nparams: {wind: strong}"), "wind must be three numbers");
    assert_refused(toy_load("extends: rabbit.yaml\nparams: {wind: {type: int, default: 1}}"),
                   "a layer keeps that type");
    assert_refused(toy_load("extends: absent.yaml"), "shot.yaml:2:10: error:");
    assert_near(
        toy_params(toy_load("extends: rabbit.yaml\nparams: {r: 2}\noverrides: {a: {set: {radius: $(r + 1)}}}"), "a", 1)
            ->radius,
        3, 0);
    toy_write("left.yaml", "extends: rabbit.yaml\noverrides: {a: {set: {radius: 2, count: 1}}}");
    toy_write("right.yaml", "extends: rabbit.yaml\noverrides: {a: {set: {radius: 3}}}");
    assert_contains(toy_outline(toy_load("extends: [left.yaml, right.yaml]")), "a=ball{radius:3,count:1} ");
}

static void a_shot_holds_several_characters(void **state)
{
    (void)state;
    write_cast();
    static const char text[] = "nodes: {p: {type: graph, file: rabbit.yaml}, q: {type: graph, file: rabbit.yaml}, j: "
                               "{type: join, in: [p/end, q/a]}}";
    assert_outline(toy_load(text, "q/a.radius=2", "p/fx.bypass=true", "q/fx/solve.substeps=3"),
                   "p/a=ball p/end=join(p/a) q/a=ball{radius:2} q/fx/solve=solve(q/a){stretch:0.75,substeps:3} "
                   "q/end=join(q/fx/solve) j=join(p/end,q/a)");
    assert_refused(toy_load(text, "q/fx/solve.layer=3"), "is locked");
    assert_refused(toy_load(text, "j.in=p,q"), "lists no 'outputs'");
}

static void an_instance_hands_down_cache_and_preroll(void **state)
{
    (void)state;
    toy_write("hero.yaml",
              "preroll: 10\nparams: {kind: ball}\nnodes: {a: {type: $kind, cache: false}, s: {type: solve, in: a}}");
    static const char text[] = "frames: 101-110\nnodes: {h: {type: graph, file: hero.yaml, cache: true}}";
    const PlushGraph *graph = toy_load(text);
    assert_true(toy_node(graph, "h/s")->cached && !toy_node(graph, "h/a")->cached);
    assert_near(toy_node(graph, "h/s")->start, 91, 0);
    assert_near(toy_node(toy_load(text, "preroll=2"), "h/s")->start, 99, 0);
    assert_refused(toy_load(text, "h.kind=hair"), "h/a gives curves");
}

static const PlushGraph *with_params(const char *name, const char *text, const char *row)
{
    const char *graph = toy_write(
        "g.yaml",
        "params: {size: 1, shot: '', wind: [0, 0, 0], is_wet: false}\n"
        "nodes: {a: {type: ball, radius: $size, name: $shot, wet: $is_wet}, m: {type: move, in: a, by: $wind}}");
    return toy_open(graph, &(PlushGraphOptions){.params_files = PLUSH_NAMES(test_write(name, text)), 1, row});
}

static void values_come_from_yaml_json_and_tables(void **state)
{
    (void)state;
    static const char outline[] = "a=ball{radius:2.5,count:3,name:010,wet:true} m=move(a){by:[1.5,0,2]}";
    assert_outline(with_params("p.yaml", "size: 2.5\nshot: 010\nwind: [1.5, 0, 2]\nis_wet: on\na: {count: 3}", NULL),
                   outline);
    assert_outline(
        with_params("p.json",
                    "{\"size\": 2.5, \"shot\": \"010\", \"wind\": [1.5, 0, 2], \"is_wet\": true, \"a.count\": 3}",
                    NULL),
        outline);
    assert_outline(with_params("p.csv", "Shot;Size;Wind;Is Wet;a.count\r\n010;2,5;1,5 0 2;TRUE;3\r\n", NULL), outline);
    assert_outline(
        with_params("p.csv", "name,value\nshot,010\nsize,2.5\nwind,\"(1.5, 0, 2)\"\nis_wet,yes\na.count,3\n", NULL),
        outline);
    static const char table[] = "shot,size,wind,is_wet,a.count,artist,due\n010,2.5,\"1.5,0,2\",1,3,Ann,May\n020,,,,,Bo,"
                                "June\n030,big,,,,,\n030,1,,,,,\n040,big,,,,,\n";
    const PlushGraph *graph = with_params("p.csv", table, "shot=010");
    assert_outline(graph, outline);
    assert_contains(plush_graph_messages(graph),
                    "warning: these columns name no parameter, and set nothing: artist, due\n");
    assert_outline(with_params("p.csv", table, "shot=020"), "a=ball{name:020} m=move(a)");
    assert_refused(with_params("p.csv", table, "shot=040"), "p.csv:6:5: error: size must be a number, not 'big'");
    assert_refused(with_params("p.csv", table, "shot=030"), "two rows have shot=030");
    assert_refused(with_params("p.csv", table, "shot=10"), "no row has shot=10; that column holds 010, 020");
    assert_refused(with_params("p.csv", table, NULL), "pick one, as in --row shot=010");
    assert_refused(with_params("p.json", "", NULL), "the file is empty");
    assert_refused(with_params("p.yaml", "szie: 2", NULL), "did you mean 'size'?");
    assert_refused(with_params("p.yaml", "size: 2", "shot=010"), "--row picks a row of a CSV file");
}

static void flags_are_the_strongest_layers(void **state)
{
    (void)state;
    const char *path = toy_write(
        "g.yaml", "nodes: {a: {type: ball, radius: 2}}\noverrides: {a: {set: {radius: 3, count: 3, name: layer}}}");
    PlushGraphOptions options = {NULL,
                                 PLUSH_NAMES(test_write("p.yaml", "a.radius: 4\na.count: 4")),
                                 1,
                                 NULL,
                                 PLUSH_NAMES("a.radius=5", "a.radius=6"),
                                 2};
    assert_outline(toy_open(path, &options), "a=ball{radius:6,count:4,name:layer}");
    assert_outline(toy_load("nodes: {a: {type: ball}}", "a.name=[x], y: #z=1"), "a=ball{name:[x],y:#z=1}");
    assert_refused(toy_load("nodes: {a: {type: ball}}", "radius"), "--set takes NAME=VALUE");
    assert_refused(toy_load("nodes: {a: {type: ball}}", "a/radius=1"), "as in a.radius");
}

static PlushData record(const char *key, PlushData value)
{
    PlushData result = PLUSH_DATA_EMPTY_RECORD;
    plush_data_put(test_arena(), &result, key, value);
    return result;
}

static void a_variant_outlives_its_base_and_its_files(void **state)
{
    (void)state;
    write_cast();
    PlushGraph *base = plush_graph_load(
        toy_write("g.yaml", "extends: rabbit.yaml\nnodes: {b: {type: ball, name: kept, radius: $(wind.x + 1)}}"),
        &(PlushGraphOptions){&toy_catalog});
    test_remove("settle.yaml");
    PlushData windy = record("params", record("wind", PLUSH_DATA_OF_NUMBER(2)));
    PlushData fine = record("overrides", record("a", record("set", record("count", PLUSH_DATA_OF_NUMBER(4)))));
    PlushGraph *first = plush_graph_with(base, &windy);
    assert_outline(base, SETTLED "} end=join(fx/solve) b=ball{name:kept}");
    plush_graph_destroy(base);
    const PlushGraph *second = toy_keep(plush_graph_with(first, &fine));
    plush_graph_destroy(first);
    assert_outline(second,
                   "a=ball{count:4} fx/solve=solve(a){stretch:0.75} end=join(fx/solve) b=ball{radius:3,name:kept}");
    const PlushGraph *undone = toy_keep(
        plush_graph_with_file(second, toy_write("undo.yaml", "extends: g.yaml\noverrides: {a: {reset: true}}")));
    assert_outline(undone, SETTLED "} end=join(fx/solve) b=ball{radius:3,name:kept}");
    PlushData wrong = record("params", record("wnid", PLUSH_DATA_OF_NUMBER(2)));
    assert_refused(toy_keep(plush_graph_with(second, &wrong)), "with:1:13: error:");
}

static const char *random_layer(uint64_t seed)
{
    static const char *const paths[] = {"a", "fx", "fx/solve", "fx/post", "end", "fx/post/n", "l", "l/n", "w", "fx/n"};
    static const char *const actions[] = {"bypass: true",
                                          "bypass: false",
                                          "reset: true",
                                          "reset: [in]",
                                          "output: original",
                                          "output: input.in",
                                          "output: fx/solve",
                                          "nodes: {n: {type: move, in: original}}, output: n",
                                          "nodes: {n: {type: settle, in: a}}, output: n",
                                          "nodes: {n: {type: loop, in: a, output: original}}, output: n",
                                          "nodes: {n: {type: move, in: input.in, by: $wind}}, set: {in: n}",
                                          "set: {in: a}",
                                          "set: {radius: 2}",
                                          "set: {by: $frame}",
                                          "set: {stiffness: 0.5}",
                                          "set: {preset: denim}"};
    uint64_t bits = random_mix(seed);
    return plush_format(test_arena(), "params: {wind: %d}\noverrides: {%s: {%s, force: To see.}}", (int)(bits >> 60),
                        paths[bits % COUNT_OF(paths)], actions[(bits >> 20) % COUNT_OF(actions)]);
}

static void assert_same_graph(const PlushGraph *a, const PlushGraph *b)
{
    assert_string_equal(toy_outline(a), toy_outline(b));
    for (size_t i = 0; i < a->node_count; i++) {
        assert_memory_equal(&a->nodes[i].fixed.digest, &b->nodes[i].fixed.digest, sizeof(PlushDigest));
        for (size_t j = 0; j < a->nodes[i].wire_count; j++)
            assert_true(a->nodes[i].wires[j].node < (int)i);
    }
}

static void random_variants_equal_fresh_loads(void **state)
{
    (void)state;
    enum { TRIALS = 100, LAYERS = 8 };
    write_cast();
    const PlushGraph *base =
        toy_load("extends: rabbit.yaml\nnodes: {w: {type: save, in: l, file: f}, "
                 "l: {type: loop, in: end, nodes: {n: {type: move, in: input.previous, by: $wind}}, output: n}}");
    int loaded = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        const PlushGraph *graph = base;
        const char *files = "shot.yaml";
        for (uint64_t i = 0; i < LAYERS; i++) {
            const char *name = plush_format(test_arena(), "layer%d.yaml", (int)i);
            const PlushGraph *variant =
                toy_keep(plush_graph_with_file(graph, toy_write(name, random_layer(trial * LAYERS + i))));
            const char *more = plush_format(test_arena(), "%s, %s", files, name);
            const PlushGraph *fresh =
                toy_open(toy_write("all.yaml", plush_format(test_arena(), "extends: [%s]", more)), NULL);
            assert_int_equal(plush_graph_status(variant), plush_graph_status(fresh));
            if (plush_graph_status(fresh) != PLUSH_OK)
                continue;
            assert_same_graph(variant, fresh);
            graph = variant;
            files = more;
            loaded++;
        }
    }
    assert_true(loaded > TRIALS * LAYERS / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_template_is_used_like_a_node),
        TEST(a_bad_value_is_blamed_on_whoever_wrote_it),
        TEST(templates_are_found_beside_then_on_the_path_then_shipped),
        TEST(a_template_takes_lists_of_nodes),
        TEST(what_is_not_open_is_refused_unless_forced),
        TEST(a_nested_instance_stays_open_only_where_listed),
        TEST(a_fix_to_a_template_reaches_a_forced_override),
        TEST(an_orphaned_override_names_both_files),
        TEST(replacements_stack),
        TEST(a_discarded_set_is_an_error),
        TEST(nodes_beside_a_set_edit_what_goes_in),
        TEST(reset_and_bypass_undo_lower_layers),
        TEST(records_merge_and_lists_replace_or_append),
        TEST(a_layer_adds_and_sets_but_never_redefines),
        TEST(a_shot_holds_several_characters),
        TEST(an_instance_hands_down_cache_and_preroll),
        TEST(values_come_from_yaml_json_and_tables),
        TEST(flags_are_the_strongest_layers),
        TEST(a_variant_outlives_its_base_and_its_files),
        TEST(random_variants_equal_fresh_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
