// Guessing what each prim is. Names come first, and then how a prim moves and where it lies.
#include "cli/new/new.h"

#include <stdlib.h>

static const double SHELL_PLUMPNESS = 0.08;    // Thick cloth has less, and a body several times more.
static const double WITHIN = 0.6, ALIKE = 0.8; // Shares of a box.
static const double REACH = 0.25;              // How far beyond the skin clothes may lie, as a share of its size.
static const double LEAST_GARMENT = 0.05;      // Of the skin's area, for one with no telling name.
static const double INFLATED = 1.01;           // Times the volume.
enum { FEWEST_HAIRS = 100, MOST_CHARACTERS = 200 };
static const char SIM_WORDS[] = " sim simulation simmesh proxy lo low lowres lores ";

// By its volume over that of a ball of its area.
static bool is_shell(const Prim *prim)
{
    return 6 * sqrt(M_PI) * prim->volume < SHELL_PLUMPNESS * pow(prim->area, 1.5);
}

static double size_of(const Bounds *box)
{
    return hypot(hypot(box->high[0] - box->low[0], box->high[1] - box->low[1]), box->high[2] - box->low[2]);
}

// The least share, on any axis, of `inner` that lies in `outer` grown by a share of its size.
static double share_within(const Bounds *inner, const Bounds *outer, double growth)
{
    double least = 1, margin = growth * size_of(outer), slack = 0.01 * size_of(outer);
    for (int axis = 0; axis < 3; axis++) {
        double low = fmax(inner->low[axis], outer->low[axis] - margin);
        double high = fmin(inner->high[axis], outer->high[axis] + margin);
        least = fmin(least, (high - low + slack) / (inner->high[axis] - inner->low[axis] + slack));
    }
    return least;
}

// Clothes and fur may stay in the bind pose while the body is elsewhere.
static bool lies_on(const Prim *prim, const Prim *host, double growth)
{
    return share_within(&prim->posed, &host->posed, growth) > WITHIN ||
           (!prim->deforms && share_within(&prim->rest, &host->rest, growth) > WITHIN);
}

static double likeness(const Bounds *a, const Bounds *b) { return fmin(share_within(a, b, 0), share_within(b, a, 0)); }

// Whether `prim` goes with `a` rather than with `b`, which may be NULL: by its path, and then by its place.
static bool is_closer(const Prim *prim, const Prim *a, const Prim *b)
{
    if (!b)
        return true;
    size_t with_a = path_shared(prim->path, a->path), with_b = path_shared(prim->path, b->path);
    return with_a != with_b ? with_a > with_b : likeness(&prim->rest, &a->rest) > likeness(&prim->rest, &b->rest);
}

// A copy of the skin, pushed outwards.
static bool is_inflated(const Prim *prim, const Prim *skin)
{
    return prim->point_count == skin->point_count && likeness(&prim->posed, &skin->posed) > ALIKE &&
           prim->volume > INFLATED * skin->volume;
}

// Characters.

enum { SURE_SKIN = 8 };

// Negative if it cannot be one.
static int skin_score(const Prim *prim)
{
    static const int BY_NAME[SAYS_SET + 1] = {[SAYS_SKIN] = 6, [SAYS_NOTHING] = 3, [SAYS_LIMB] = 2, [SAYS_VOLUME] = 1};
    if (prim->kind != PLUSH_MESH || prim->area == 0 || prim->meaning == SAYS_RESULT)
        return -1;
    int name = prim->pinned || (!prim->deforms && path_says(prim->path, " prop set env ")) ? 0 : BY_NAME[prim->meaning];
    return name + 3 * prim->deforms + !is_shell(prim) + prim->shown;
}

static int best_skin_first(const void *first, const void *second)
{
    const Prim *a = *(const Prim *const *)first, *b = *(const Prim *const *)second;
    int order = skin_score(b) - skin_score(a);
    order = order ? order : b->moves - a->moves;
    order = order ? order : (a->area < b->area) - (a->area > b->area);
    return order ? order : (a > b) - (a < b);
}

typedef struct {
    Prim *skins[MOST_CHARACTERS];
    size_t count;
} Cast;

// Two characters can stand in one another's boxes, but then they have like names in different groups.
static bool is_new_character(const Cast *cast, const Prim *prim)
{
    const char *name = strrchr(prim->path, '/');
    for (size_t i = 0; i < cast->count; i++) {
        const Prim *skin = cast->skins[i];
        bool namesake = prim->meaning == SAYS_SKIN && name && !strcmp(name, strrchr(skin->path, '/'));
        if (!namesake && share_within(&prim->posed, &skin->posed, REACH / 2) > ALIKE)
            return false;
    }
    return true;
}

// A volume with no telling name is larger than the skin beside it, and so is found first.
static Prim *innermost(const Shot *shot, Prim *skin)
{
    EACH_PRIM (inner, shot)
        if (!inner->owner && skin_score(inner) == skin_score(skin) && is_inflated(skin, inner) &&
            inner->path + path_shared(inner->path, skin->path) >= strrchr(inner->path, '/'))
            skin = inner;
    return skin;
}

static void find_characters(Shot *shot, const char *root, Cast *cast)
{
    Prim **order = PLUSH_NEW(shot->arena, Prim *, shot->count);
    for (size_t i = 0; i < shot->count; i++)
        order[i] = &shot->prims[i];
    qsort(order, shot->count, sizeof(Prim *), best_skin_first);
    for (size_t i = 0; i < shot->count && !cast->count; i++)
        if (skin_score(order[i]) >= 0 && (!root || path_is_under(order[i]->path, root)))
            cast->skins[cast->count++] = order[i];
    for (size_t i = 0; cast->count && i < shot->count && cast->count < MOST_CHARACTERS; i++)
        if (skin_score(order[i]) >= SURE_SKIN && order[i] != cast->skins[0] && is_new_character(cast, order[i]))
            cast->skins[cast->count++] = order[i];
    for (size_t i = 0; i < cast->count; i++) {
        cast->skins[i] = innermost(shot, cast->skins[i]);
        cast->skins[i]->owner = cast->skins[i];
        cast->skins[i]->role = ROLE_SKIN;
    }
}

// What belongs to them.

// The name of the whole character, such as cape_girl, says nothing of its pieces.
static const char *own_path(const Prim *prim) { return prim->path + path_shared(prim->path, prim->owner->path); }

static Role role_of_curves(const Prim *prim)
{
    if (prim->meaning == SAYS_GARMENT && path_says(prim->path, " stitch stitches stitching thread seam "))
        return ROLE_RENDER;
    bool is_fur = prim->meaning == SAYS_FUR || (prim->face_count >= FEWEST_HAIRS && prim->meaning != SAYS_ACCESSORY);
    return is_fur && prim->shown && !path_says(own_path(prim), " guide ") ? ROLE_FUR : ROLE_UNUSED;
}

// For a mesh with no telling name: a large sheet or shell, close about a body that is seen to bend.
static bool looks_worn(const Prim *prim, const Prim *skin)
{
    return prim->kind == PLUSH_MESH && (prim->open || is_shell(prim)) && skin->deforms &&
           prim->area > LEAST_GARMENT * skin->area && share_within(&prim->rest, &skin->rest, REACH / 2) > ALIKE;
}

// Every garment starts as ROLE_RENDER_ONLY.
static Role role_of_mesh(const Prim *prim, const Prim *skin)
{
    bool whole = likeness(&prim->rest, &skin->rest) > ALIKE;
    bool follows = prim->deforms == skin->deforms && prim->moves == skin->moves;
    if (prim->meaning == SAYS_RESULT || prim->area == 0)
        return ROLE_UNUSED;
    if (prim->pinned || prim->meaning == SAYS_GARMENT)
        return ROLE_RENDER_ONLY;
    if (whole && follows && (prim->meaning == SAYS_VOLUME || prim->meaning == SAYS_FUR))
        return ROLE_VOLUME;
    if (whole && follows && is_inflated(prim, skin))
        return ROLE_VOLUME;
    if (prim->meaning == SAYS_LIMB || prim->meaning == SAYS_SKIN)
        return !whole && prim->shown && prim->moves == skin->moves ? ROLE_SKIN : ROLE_UNUSED;
    return prim->meaning == SAYS_NOTHING && looks_worn(prim, skin) ? ROLE_RENDER_ONLY : ROLE_UNUSED;
}

// What only stands near a character, with no group or name to tie it to one, is a prop.
static bool can_belong(const Prim *prim, const Prim *skin)
{
    bool in_set = path_says(prim->path + path_shared(prim->path, skin->path), " prop set env environment ");
    bool tied = prim->meaning != SAYS_NOTHING || prim->deforms || prim->pinned || prim->kind == PLUSH_CURVES ||
                path_says(prim->path, SIM_WORDS) || looks_worn(prim, skin);
    return tied && !in_set && prim->meaning != SAYS_SET && lies_on(prim, skin, REACH);
}

static void find_owner(const Cast *cast, Prim *prim)
{
    for (size_t i = 0; i < cast->count; i++)
        if (can_belong(prim, cast->skins[i]) && is_closer(prim, cast->skins[i], prim->owner))
            prim->owner = cast->skins[i];
    if (!prim->owner)
        return;
    if (prim->meaning != SAYS_SKIN)
        prim->meaning = path_meaning(own_path(prim));
    prim->role = prim->kind == PLUSH_CURVES ? role_of_curves(prim)
                 : prim->kind == PLUSH_MESH ? role_of_mesh(prim, prim->owner)
                                            : ROLE_UNUSED;
}

// One volume is enough. A collider may be left from an earlier run.
static void choose_volume(Shot *shot, const Prim *skin)
{
    Prim *best = NULL;
    EACH_PRIM (prim, shot) {
        if (prim->owner != skin || prim->role != ROLE_VOLUME)
            continue;
        prim->role = ROLE_UNUSED;
        if (!best || (path_says(prim->path, " volume vol ") && !path_says(best->path, " volume vol ")))
            best = prim;
    }
    if (best)
        best->role = ROLE_VOLUME;
}

// Garments.

static bool is_sim(const Shot *shot, const Prim *prim)
{
    if (!prim->shown || path_says(own_path(prim), SIM_WORDS))
        return true;
    EACH_PRIM (other, shot)
        if (hero_has(shot, other, ROLES(ROLE_RENDER_ONLY)) && other->shown && other->point_count > prim->point_count &&
            !other->pinned && likeness(&prim->rest, &other->rest) > (1 + ALIKE) / 2)
            return prim->open;
    return false;
}

static bool is_trimming(const Prim *prim, const Prim *garment)
{
    return (prim->kind == PLUSH_CURVES || prim->area < LEAST_GARMENT * garment->area) &&
           share_within(&prim->rest, &garment->rest, REACH / 4) > WITHIN;
}

// A garment rides on the sim mesh that is like it, and a button on whatever is simulated under it.
static void find_sim(const Shot *shot, Prim *prim)
{
    const Prim *found = NULL;
    EACH_PRIM (sim, shot) {
        bool rides = hero_has(shot, sim, ROLES(ROLE_SIM))
                         ? share_within(&prim->rest, &sim->rest, REACH / 4) > ALIKE
                         : hero_has(shot, sim, ROLES(ROLE_RENDER_ONLY)) && sim != prim && is_trimming(prim, sim);
        if (rides && is_closer(prim, sim, found))
            found = sim;
    }
    prim->sim = found;
    prim->role = found ? ROLE_RENDER : prim->role == ROLE_RENDER ? ROLE_UNUSED : prim->role;
}

static void pair_garments(Shot *shot)
{
    EACH_PRIM (prim, shot)
        if (hero_has(shot, prim, ROLES(ROLE_RENDER_ONLY)) && is_sim(shot, prim))
            prim->role = ROLE_SIM;
    EACH_PRIM (prim, shot)
        if (hero_has(shot, prim, ROLES(ROLE_RENDER_ONLY) | ROLES(ROLE_RENDER)))
            find_sim(shot, prim);
    EACH_PRIM (prim, shot)
        if (prim->role == ROLE_RENDER && prim->sim && prim->sim->sim)
            prim->sim = prim->sim->sim;
}

// The first that has anything to simulate.
static const Prim *choose_hero(const Shot *shot, const Cast *cast)
{
    EACH_PRIM (prim, shot)
        if (prim->role == ROLE_RENDER_ONLY || prim->role == ROLE_FUR)
            return prim->owner;
    return cast->skins[0];
}

bool shot_cast(Shot *shot, const char *root)
{
    Cast cast = {0};
    find_characters(shot, root, &cast);
    if (!cast.count)
        return false;
    EACH_PRIM (prim, shot)
        if (prim->role == ROLE_PROP)
            find_owner(&cast, prim);
    for (size_t i = 0; i < cast.count; i++)
        choose_volume(shot, cast.skins[i]);
    shot->hero = root ? cast.skins[0] : choose_hero(shot, &cast);
    pair_garments(shot);
    return true;
}

const char *character_root(const Shot *shot, const Prim *skin)
{
    size_t length = strlen(skin->path);
    EACH_PRIM (prim, shot)
        if (prim->owner == skin && path_shared(prim->path, skin->path) < length)
            length = path_shared(prim->path, skin->path);
    const char *root = plush_format(shot->arena, "%.*s", (int)length, skin->path);
    EACH_PRIM (prim, shot)
        if (prim->owner != skin && prim->role != ROLE_UNREAD && path_is_under(prim->path, root))
            return skin->path;
    return length ? root : skin->path;
}

bool garment_needs_pins(const Shot *shot, const Prim *prim)
{
    return hero_has(shot, prim, ROLES(ROLE_SIM) | ROLES(ROLE_RENDER_ONLY)) && !prim->pinned &&
           path_says(own_path(prim), " skirt kilt pant trouser jean shorts apron cape cloak ");
}
