// The steps of `plush new`: measure a shot's prims, guess what each one is, and write that down.
#pragma once

#include "cli/cli.h"

#include <string.h>

typedef struct {
    double low[3], high[3];
} Bounds;

// What a prim's path says of it, in order of precedence within one element.
typedef enum {
    SAYS_NOTHING,
    SAYS_RESULT, // Of an earlier run.
    SAYS_FUR,
    SAYS_ACCESSORY, // Eyes, teeth, shoes.
    SAYS_GARMENT,
    SAYS_VOLUME,
    SAYS_SKIN,
    SAYS_LIMB, // A head or a hand that is a mesh of its own.
    SAYS_SET,
} Meaning;

typedef enum {
    ROLE_PROP, // Whatever is part of no character.
    ROLE_SKIN,
    ROLE_VOLUME,
    ROLE_SIM,
    ROLE_RENDER,
    ROLE_RENDER_ONLY, // A garment with no sim mesh.
    ROLE_FUR,
    ROLE_UNUSED, // Part of a character, but left as it is animated.
    ROLE_UNREAD, // Of a type that `read` refuses.
} Role;

typedef struct Prim Prim;
struct Prim {
    const char *path;
    PlushKind kind;
    size_t point_count, face_count;
    Bounds rest, posed;  // `posed` is on the first frame.
    double area, volume; // At rest.
    bool open;           // It has a border.
    bool shown, pinned, moves, deforms;
    bool changes; // Its number of points.

    Meaning meaning;
    Role role;
    const Prim *owner; // The main skin of its character; NULL for a prop.
    const Prim *sim;   // What a ROLE_RENDER rides on.
};

typedef struct {
    PlushArena *arena;
    Prim *prims; // In the order of their paths, so that all below one path lie together.
    size_t count;
    PlushRange range;
    const Prim *hero; // The main skin of the character that the file is for.
} Shot;

#define EACH_PRIM(prim, shot) for (Prim *prim = (shot)->prims; prim < (shot)->prims + (shot)->count; prim++) // NOLINT

// The roles of a set of prims.
#define ROLES(role) (1U << (role))

static inline bool path_is_under(const char *path, const char *above)
{
    size_t length = strlen(above);
    return !strncmp(path, above, length) && (!path[length] || path[length] == '/');
}

static inline bool hero_has(const Shot *shot, const Prim *prim, unsigned roles)
{
    return prim->owner == shot->hero && (roles & ROLES(prim->role));
}

// Fills in all but the guesses. It prints why it fails.
PlushStatus shot_survey(const Call *call, const char *path, Shot *shot);

// The last element of the path that means anything decides.
Meaning path_meaning(const char *path);
// Whether some element has one of these words, which are in lower case between spaces: " sim proxy ". Case, digits
// and punctuation part the words of a name, and a plural counts.
bool path_says(const char *path, const char *words);
// The length of the longest path that both are under.
size_t path_shared(const char *a, const char *b);

// Guesses every prim's role and owner, and takes for the hero a character under `root`, which may be NULL. False if no
// mesh there could be a skin.
bool shot_cast(Shot *shot, const char *root);
// The deepest path above all of a character, if nothing else lies under it. Otherwise, that of its main skin.
const char *character_root(const Shot *shot, const Prim *skin);
// Whether the prim is a garment that is to be simulated and, with no `pin`, would slide off.
bool garment_needs_pins(const Shot *shot, const Prim *prim);

typedef enum { WISH_OUT, WISH_IN, WISH_EITHER } Wish;

// A short pattern, as a YAML scalar, for the prims that are wished in. It starts from all of them if `from_all`, and
// spells `root` as $root.
const char *shot_pattern(const Shot *shot, const Wish *wishes, const char *root, bool from_all);
// A glob cannot quote, so `?` stands for whatever would mean something in one.
const char *path_as_glob(PlushArena *arena, const char *path);
// A YAML scalar that the language reads as this very text.
const char *yaml_text(PlushArena *arena, const char *text);

// The character file. `shot_path` leads from that file to the shot.
const char *character_file(const Shot *shot, const char *shot_path);
// Prints what was guessed and what was not found. False if, so guessed, a run would fail or simulate nothing.
bool character_report(FILE *stream, const Shot *shot);
