// The character file, and the account of it. Names from the shot go in values only, never in comments.
#include "cli/new/new.h"

#include <stdarg.h>

enum { MOST_NAMED = 6, MOST_SIM_POINTS = 40000 };
static const double BAND = 0.05;         // Of a garment's height: what is pinned of one that has no pins.
static const double COARSE_EDGE = 0.012; // Of the root of the skin's area: 15 mm on an adult.
static const unsigned SIMULATED = ROLES(ROLE_SIM) | ROLES(ROLE_RENDER_ONLY);

typedef struct {
    const char *param;
    unsigned roles;
    const char *comment, *lack;
} Slot;

static const Slot SLOTS[] = {
    {"skin", ROLES(ROLE_SKIN), "The animated body."},
    {"volume", ROLES(ROLE_VOLUME), "The skin with room for fur, for cloth to lie on.", "cloth lies on the skin"},
    {"sim", ROLES(ROLE_SIM), "The thin garments that are simulated.", "no garment has a mesh to simulate"},
    {"render", ROLES(ROLE_RENDER) | ROLES(ROLE_RENDER_ONLY), "The garments that are rendered.",
     "no garment is wrapped"},
    {"fur", ROLES(ROLE_FUR), "The groom.", "there is no groom"},
    {0},
};

typedef struct {
    const Shot *shot;
    const char *root, *text;
    Wish *wishes;
} Draft;

PLUSH_PRINTF(2, 3) static void add(Draft *draft, const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t used = strlen(draft->text), size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = PLUSH_NEW(draft->shot->arena, char, used + size);
    vsnprintf(stpcpy(text, draft->text), size, format, again);
    draft->text = text;
    va_end(again);
    va_end(arguments);
}

static size_t count_of(const Shot *shot, unsigned roles)
{
    size_t count = 0;
    EACH_PRIM (prim, shot)
        count += hero_has(shot, prim, roles);
    return count;
}

static const char *pattern_of(const Draft *draft, unsigned roles, const Prim *only)
{
    const Shot *shot = draft->shot;
    EACH_PRIM (prim, shot)
        draft->wishes[prim - shot->prims] = hero_has(shot, prim, roles) && (!only || prim == only) ? WISH_IN : WISH_OUT;
    return shot_pattern(shot, draft->wishes, draft->root, false);
}

// Its volume or, without one, its skin.
static bool is_other_body(const Shot *shot, const Prim *prim)
{
    if (!prim->owner || prim->owner == shot->hero || (prim->role != ROLE_SKIN && prim->role != ROLE_VOLUME))
        return false;
    EACH_PRIM (other, shot)
        if (other->owner == prim->owner && other->role == ROLE_VOLUME)
            return other == prim;
    return true;
}

static void add_surroundings(Draft *draft)
{
    const Shot *shot = draft->shot;
    EACH_PRIM (prim, shot)
        draft->wishes[prim - shot->prims] = path_is_under(prim->path, draft->root) ? WISH_EITHER
                                            : prim->role == ROLE_PROP              ? WISH_IN
                                                                                   : WISH_OUT;
    add(draft, "  # What it may touch outside `root`. Of these, whatever is visible and comes near collides.\n");
    add(draft, "  props: %s\n", shot_pattern(shot, draft->wishes, NULL, true));
    bool any = false;
    EACH_PRIM (prim, shot)
        any |= (draft->wishes[prim - shot->prims] = is_other_body(shot, prim) ? WISH_IN : WISH_OUT) == WISH_IN;
    if (any)
        add(draft, "  # The bodies of other characters.\n  others: %s\n",
            shot_pattern(shot, draft->wishes, NULL, false));
}

static void add_sim_override(Draft *draft)
{
    const Shot *shot = draft->shot;
    const char *output = "original";
    bool bare = count_of(shot, ROLES(ROLE_RENDER_ONLY)), loose = false;
    EACH_PRIM (prim, shot)
        loose |= garment_needs_pins(shot, prim);
    if (!bare && !loose)
        return;
    add(draft, "  sim:\n    nodes:\n");
    if (bare) {
        add(draft, "      # These garments have no thin mesh, so one is made from each.\n");
        add(draft, "      thick: {type: read, file: $shot, prims: %s, time: rest}\n",
            pattern_of(draft, ROLES(ROLE_RENDER_ONLY), NULL));
        add(draft, "      thin: {type: outer_wall, in: thick}\n      all: {type: merge, in: [original, thin]}\n");
        output = "all";
    }
    int number = 0;
    EACH_PRIM (prim, shot) {
        if (!garment_needs_pins(shot, prim))
            continue;
        const char *name = plush_format(shot->arena, "pinned%d", ++number);
        add(draft, "      # With no `pin` this would slide off, so its top rides on the body.\n");
        add(draft, "      %s: {type: wrangle, in: %s, parts: %s, code: pin = P.y > %.5f and 1 or 0}\n", name, output,
            pattern_of(draft, SIMULATED, prim), prim->rest.high[1] - BAND * (prim->rest.high[1] - prim->rest.low[1]));
        output = name;
    }
    add(draft, "    output: %s\n", output);
}

static void add_edge(Draft *draft)
{
    size_t points = 0;
    EACH_PRIM (prim, draft->shot)
        points += hero_has(draft->shot, prim, ROLES(ROLE_RENDER_ONLY)) ? prim->point_count : 0;
    if (points > MOST_SIM_POINTS)
        add(draft,
            "  # The garments are too fine to simulate as they are. This is in metres.\n  fx: {set: {edge: %.2g}}\n",
            COARSE_EDGE * sqrt(draft->shot->hero->area));
}

// `wrap` binds a garment to the sim meshes whose paths are closest to its own, unless it is told not to.
static bool paths_mislead(const Shot *shot)
{
    EACH_PRIM (prim, shot)
        if (hero_has(shot, prim, ROLES(ROLE_RENDER))) {
            EACH_PRIM (sim, shot)
                if (hero_has(shot, sim, SIMULATED) &&
                    path_shared(prim->path, sim->path) > path_shared(prim->path, prim->sim->path))
                    return true;
        }
    return false;
}

// generic.yaml's names for the prims that it adds suit only its own layout.
static void add_result_names(Draft *draft)
{
    const Shot *shot = draft->shot;
    const char *skin = plush_format(shot->arena, "%s/body/skin", draft->root);
    bool is_one = count_of(shot, ROLES(ROLE_VOLUME)) || count_of(shot, ROLES(ROLE_SKIN)) == 1;
    if (!is_one || !path_is_under(shot->hero->path, skin))
        add(draft, "  # The result adds the collider under this name.\n  collider: {set: {to: '{path}_collider'}}\n");
    EACH_PRIM (prim, shot)
        if (hero_has(shot, prim, SIMULATED) && strcmp(strrchr(prim->path, '/'), "/sim") != 0) {
            add(draft,
                "  # The result adds the simulated meshes under these.\n  solved: {set: {to: '{path}_solved'}}\n");
            break;
        }
}

const char *character_file(const Shot *shot, const char *shot_path)
{
    Draft draft = {shot, character_root(shot, shot->hero), "", PLUSH_NEW(shot->arena, Wish, shot->count)};
    add(&draft, "# Cloth and fur for one character. `plush new` guessed the prims from the shot: check them.\n"
                "# For another shot of this character, run this file with --set shot=FILE.\n"
                "# The fabric is cotton: try --set fx/cloth/solve.preset=denim, and see `plush nodes charfx`.\n"
                "plush: 1\nextends: plush:graphs/characters/generic.yaml\n\nparams:\n");
    add(&draft, "  shot: %s\n  root: %s\n", yaml_text(shot->arena, shot_path),
        yaml_text(shot->arena, path_as_glob(shot->arena, draft.root)));
    for (const Slot *slot = SLOTS; slot->param; slot++)
        add(&draft, "  # %s%s\n  %s: %s\n", slot->comment, count_of(shot, slot->roles) ? "" : " None was found.",
            slot->param, pattern_of(&draft, slot->roles, NULL));
    add_surroundings(&draft);

    const char *head = draft.text;
    draft.text = "";
    add_sim_override(&draft);
    add_edge(&draft);
    if (paths_mislead(shot))
        add(&draft, "  # Paths do not say which garment rides on which.\n  fx/cloth/wrap: {set: {by_name: false}}\n");
    add_result_names(&draft);
    return plush_format(shot->arena, "%s%s%s", head, *draft.text ? "\noverrides:\n" : "", draft.text);
}

// The account.

typedef bool (*Test)(const Shot *shot, const Prim *prim);

// A name may hold anything, and this goes to a terminal.
static void print_name(FILE *stream, const char *name)
{
    for (; *name; name++)
        fputc((unsigned char)*name < ' ' ? '?' : *name, stream);
}

// Lists the hero's prims of these roles, or those that pass the test. Returns whether there are any.
static bool print_prims(FILE *stream, const Shot *shot, const char *label, unsigned roles, Test test)
{
    size_t count = 0;
    EACH_PRIM (prim, shot)
        if ((test ? test(shot, prim) : hero_has(shot, prim, roles)) && count++ < MOST_NAMED) {
            fprintf(stream, "  %-12s ", count == 1 ? label : "");
            print_name(stream, prim->path);
            fputc('\n', stream);
        }
    if (count > MOST_NAMED)
        fprintf(stream, "  %-12s and %zu more\n", "", count - MOST_NAMED);
    return count > 0;
}

static bool is_prop(const Shot *shot, const Prim *prim)
{
    (void)shot;
    return !prim->owner && prim->kind == PLUSH_MESH && prim->shown;
}

static bool is_unread(const Shot *shot, const Prim *prim)
{
    (void)shot;
    return prim->role == ROLE_UNREAD;
}

static bool is_unsteady(const Shot *shot, const Prim *prim)
{
    return prim->changes && hero_has(shot, prim, ROLES(ROLE_SKIN) | ROLES(ROLE_VOLUME));
}

static bool is_other_skin(const Shot *shot, const Prim *prim) { return prim->owner == prim && prim != shot->hero; }

bool character_report(FILE *stream, const Shot *shot)
{
    fputs("Guessed from names, shapes and motion:\n", stream);
    for (const Slot *slot = SLOTS; slot->param; slot++)
        if (!print_prims(stream, shot, slot->param, slot->roles, NULL))
            fprintf(stream, "  %-12s not found: %s\n", slot->param, slot->lack);
    if (!print_prims(stream, shot, "props", 0, is_prop))
        fprintf(stream, "  %-12s not found\n", "props");
    print_prims(stream, shot, "left alone", ROLES(ROLE_UNUSED), NULL);
    if (print_prims(stream, shot, "no sim mesh", ROLES(ROLE_RENDER_ONLY), NULL))
        fputs("The outer wall of each garment with no sim mesh is simulated.\n", stream);
    if (print_prims(stream, shot, "no pins", 0, garment_needs_pins))
        fputs("The top of each of those is pinned to the body.\n", stream);
    if (print_prims(stream, shot, "others", 0, is_other_skin))
        fputs("Each other character needs a file of its own: add --root and its path.\n", stream);
    if (print_prims(stream, shot, "not read", 0, is_unread))
        fputs("plush cannot read those types of prim: to collide with them, convert them to meshes.\n", stream);
    bool unsteady = print_prims(stream, shot, "changing", 0, is_unsteady);
    if (unsteady)
        fputs("The number of points changes in those, so a run will fail: a body must keep its topology.\n", stream);
    else if (!shot->hero->moves)
        fputs("The skin does not move: is this a model, and not a shot?\n", stream);
    bool bare = !count_of(shot, SIMULATED | ROLES(ROLE_FUR));
    if (bare)
        fputs("With no garments and no fur, there is nothing to simulate.\n", stream);
    return !unsteady && !bare;
}
