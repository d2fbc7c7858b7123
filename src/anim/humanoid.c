#include "anim/humanoid.h"

#include "base/list.h"
#include "base/text.h"

#include <ctype.h>

enum { MOST_WORDS = 8 };

// The likeliest first. A shoulder is the arm's joint where nothing else is, and otherwise the collar's.
static const char *const WORDS[LIMB_COUNT][MOST_WORDS] = {
    [LIMB_THIGH] = {"upleg", "upperleg", "upperleg01", "thigh", "femur", "hip"},
    [LIMB_SHIN] = {"lowerleg", "lowerleg01", "lowleg", "shin", "calf", "tibia", "knee", "leg"},
    [LIMB_FOOT] = {"ankle", "foot"},
    [LIMB_TOE] = {"toebase", "toe", "toes", "toe0", "ball"},
    [LIMB_ARM] = {"upperarm", "upperarm01", "uparm", "arm", "humerus", "shldr", "shoulder"},
    [LIMB_FOREARM] = {"forearm", "lowerarm", "lowerarm01", "lowarm", "radius", "elbow"},
    [LIMB_HAND] = {"wrist", "hand"},
    [LIMB_COLLAR] = {"collar", "clavicle", "shoulder"},
};

static Skeleton with_plain_names(PlushArena *arena, const Skeleton *skeleton)
{
    const char **names = PLUSH_NEW_RAW(arena, const char *, skeleton->count);
    for (size_t i = 0; i < skeleton->count; i++) {
        char *plain = PLUSH_NEW(arena, char, strlen(skeleton->names[i]) + 1), *end = plain;
        for (const unsigned char *at = (const unsigned char *)skeleton->names[i]; *at; at++) {
            if (*at == ':' || *at == '|')
                end = plain;
            else if (isalnum(*at) || *at >= 128)
                *end++ = (char)tolower(*at);
        }
        *end = 0;
        static const char *const PREFIXES[] = {"mixamorig", "bip001", "bip01"}; // Namespaces that lost their colon.
        for (size_t k = 0; k < COUNT_OF(PREFIXES); k++)
            plain += string_starts(plain, PREFIXES[k]) ? strlen(PREFIXES[k]) : 0;
        names[i] = plain;
    }
    return (Skeleton){skeleton->count, names, skeleton->parents};
}

static int32_t find_limb(PlushArena *arena, const Skeleton *plain, Limb limb, int side, int32_t taken)
{
    static const char *const SIDES[2][2] = {{"left", "l"}, {"right", "r"}};
    for (const char *const *word = WORDS[limb]; word < WORDS[limb] + MOST_WORDS && *word; word++)
        for (int form = 0; form < 4; form++) {
            const char *mark = SIDES[side][form / 2];
            int32_t joint =
                skeleton_find(plain, plush_format(arena, "%s%s", form % 2 ? *word : mark, form % 2 ? mark : *word));
            if (joint >= 0 && joint != taken)
                return joint;
        }
    return -1;
}

// Parents come first, so the later of two joints is never above the other.
static int32_t common_parent(const Skeleton *skeleton, int32_t a, int32_t b)
{
    while (a != b && a >= 0 && b >= 0)
        *(a > b ? &a : &b) = skeleton->parents[a > b ? a : b];
    return a == b ? a : -1;
}

Humanoid humanoid_find(PlushArena *arena, const Skeleton *skeleton)
{
    Skeleton plain = with_plain_names(arena, skeleton);
    Humanoid body = {.head = skeleton_find(&plain, "head")};
    for (int side = 0; side < 2; side++)
        for (Limb limb = 0; limb < LIMB_COUNT; limb++)
            body.limbs[side][limb] =
                find_limb(arena, &plain, limb, side, limb == LIMB_COLLAR ? body.limbs[side][LIMB_ARM] : -1);
    body.chest = common_parent(skeleton, body.limbs[0][LIMB_ARM], body.limbs[1][LIMB_ARM]);
    body.hips = common_parent(skeleton, body.limbs[0][LIMB_THIGH], body.limbs[1][LIMB_THIGH]);
    if (body.chest >= 0 && body.hips >= 0)
        body.hips = common_parent(skeleton, body.hips, body.chest);
    return body;
}

// From `low` up to, and without, `high`. Empty unless the one is below the other.
static IndexList chain_between(PlushArena *arena, const Skeleton *skeleton, int32_t high, int32_t low)
{
    IndexList chain = {0};
    for (; high >= 0 && low > high; low = skeleton->parents[low])
        LIST_PUSH(arena, &chain, low);
    return low == high ? chain : (IndexList){0};
}

// Spines and necks have any number of joints, which are paired in proportion.
static void pair_chains(IndexList target, IndexList source, int32_t *drivers)
{
    for (size_t i = 0; source.count && i < target.count; i++)
        drivers[target.items[i]] =
            source.items[(2 * i * (source.count - 1) + target.count - 1) / max_size(2 * (target.count - 1), 1)];
}

static void pair(int32_t target, int32_t source, int32_t *drivers)
{
    if (target >= 0 && source >= 0)
        drivers[target] = source;
}

int32_t *humanoid_match(PlushArena *arena, const Skeleton *target, const Skeleton *source)
{
    Humanoid to = humanoid_find(arena, target), from = humanoid_find(arena, source);
    int32_t *drivers = memset(PLUSH_NEW_RAW(arena, int32_t, target->count), -1, target->count * sizeof(int32_t));
    pair(to.hips, from.hips, drivers);
    pair_chains(chain_between(arena, target, to.hips, to.chest), chain_between(arena, source, from.hips, from.chest),
                drivers);
    pair_chains(chain_between(arena, target, to.chest, to.head), chain_between(arena, source, from.chest, from.head),
                drivers);
    for (int side = 0; side < 2; side++)
        for (Limb limb = 0; limb < LIMB_COUNT; limb++)
            pair(to.limbs[side][limb], from.limbs[side][limb], drivers);

    bool *used = PLUSH_NEW(arena, bool, source->count);
    for (size_t i = 0; i < target->count; i++)
        if (drivers[i] >= 0)
            used[drivers[i]] = true;
    Skeleton plain_source = with_plain_names(arena, source), plain_target = with_plain_names(arena, target);
    const int32_t *exact = skeleton_match(arena, source, target->names, target->count);
    const int32_t *near = skeleton_match(arena, &plain_source, plain_target.names, target->count);
    for (size_t i = 0; i < target->count; i++) {
        int32_t named = exact[i] >= 0 || !*plain_target.names[i] ? exact[i] : near[i];
        if (drivers[i] < 0 && named >= 0 && !used[named])
            drivers[i] = named;
    }
    return drivers;
}

bool humanoid_is_whole(const Humanoid *body)
{
    return body->hips >= 0 && body->head >= 0 && body->limbs[0][LIMB_FOOT] >= 0 && body->limbs[1][LIMB_FOOT] >= 0;
}

bool humanoid_stands(PlushArena *arena, const Skeleton *skeleton, const Local *locals)
{
    static const float UPRIGHT = 0.8F; // The cosine of the lean.
    Humanoid body = humanoid_find(arena, skeleton);
    if (!humanoid_is_whole(&body))
        return false;
    const Transform *worlds = skeleton_worlds(arena, skeleton, locals);
    Vec3d hips = worlds[body.hips].offset;
    Vec3d feet = vec3d_add(worlds[body.limbs[0][LIMB_FOOT]].offset, worlds[body.limbs[1][LIMB_FOOT]].offset);
    return vec3_unit(vec3_from(vec3d_sub(worlds[body.head].offset, hips))).y > UPRIGHT &&
           vec3_unit(vec3_from(vec3d_sub(hips, vec3d_scale(feet, 0.5)))).y > UPRIGHT;
}
