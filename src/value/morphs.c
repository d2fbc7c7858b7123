#include "value/morphs.h"

#include "base/text.h"
#include "value/part.h"

static const char PREFIX[] = ".morph_";
static const char NAMES[] = "morph_targets", WEIGHTS[] = "morph_weights";

// A shape's row in the array .morph_shapes.
typedef struct {
    int32_t target, block_count, has_turns;
} Row;

enum { ROW_INTS = sizeof(Row) / sizeof(int32_t) };

static bool any_change(const Vec3 *deltas, size_t first, size_t count)
{
    bool changes = false;
    for (size_t i = first; deltas && !changes && i < first + count; i++)
        changes |= (deltas[i].x != 0) | (deltas[i].y != 0) | (deltas[i].z != 0);
    return changes;
}

static void gather_blocks(Vec3 *packed, const MorphShape *shape, const Vec3 *deltas, size_t point_count)
{
    if (shape->block_count) // Only the last can run past the points.
        memset(packed + (shape->block_count - 1) * MORPH_BLOCK, 0, MORPH_BLOCK * sizeof(Vec3));
    for (size_t b = 0, run; b < shape->block_count; b += run) {
        size_t first = (size_t)shape->blocks[b] * MORPH_BLOCK;
        for (run = 1; b + run < shape->block_count && shape->blocks[b + run] == shape->blocks[b + run - 1] + 1;)
            run++;
        size_t count = min_size(run * MORPH_BLOCK, point_count - first);
        memcpy(packed + b * MORPH_BLOCK, deltas + first, count * sizeof(Vec3));
    }
}

MorphShape morph_shape_pack(PlushArena *arena, float at, const Vec3 *moves, const Vec3 *turns, size_t point_count)
{
    IndexList blocks = {0};
    for (size_t first = 0; first < point_count; first += MORPH_BLOCK) {
        size_t count = min_size(MORPH_BLOCK, point_count - first);
        if (any_change(moves, first, count) || any_change(turns, first, count))
            LIST_PUSH(arena, &blocks, (int32_t)(first / MORPH_BLOCK));
    }
    MorphShape shape = {at, blocks.count, blocks.items};
    shape.moves = PLUSH_NEW_RAW(arena, Vec3, blocks.count * MORPH_BLOCK);
    shape.turns = turns && blocks.count ? PLUSH_NEW_RAW(arena, Vec3, blocks.count * MORPH_BLOCK) : NULL;
    morph_shape_fill(&shape, moves, turns, point_count);
    return shape;
}

void morph_shape_fill(const MorphShape *shape, const Vec3 *moves, const Vec3 *turns, size_t point_count)
{
    gather_blocks((Vec3 *)shape->moves, shape, moves, point_count);
    if (shape->turns)
        gather_blocks((Vec3 *)shape->turns, shape, turns, point_count);
}

Vec3 *morph_shape_unpack(PlushArena *arena, const MorphShape *shape, const Vec3 *deltas, size_t point_count)
{
    Vec3 *all = PLUSH_NEW(arena, Vec3, point_count + MORPH_BLOCK);
    for (size_t b = 0; deltas && b < shape->block_count; b++)
        memcpy(all + (size_t)shape->blocks[b] * MORPH_BLOCK, deltas + b * MORPH_BLOCK, MORPH_BLOCK * sizeof(Vec3));
    return all;
}

void morph_target_put(PlushArena *arena, MorphTarget *target, MorphShape shape)
{
    MorphShape *shapes = PLUSH_NEW_RAW(arena, MorphShape, target->shape_count + 1);
    size_t count = 0;
    for (size_t i = 0; i < target->shape_count; i++)
        if (target->shapes[i].at < shape.at)
            shapes[count++] = target->shapes[i];
    shapes[count++] = shape;
    for (size_t i = 0; i < target->shape_count; i++)
        if (target->shapes[i].at > shape.at)
            shapes[count++] = target->shapes[i];
    target->shapes = shapes;
    target->shape_count = count;
}

MorphTarget *morphs_find(const Morphs *morphs, const char *name)
{
    for (size_t i = 0; i < morphs->targets.count; i++)
        if (string_equal(morphs->targets.items[i].name, name))
            return &morphs->targets.items[i];
    return NULL;
}

// With no items, it only leaves room.
static void *append(void *to, const void *items, size_t size)
{
    if (size && items)
        memcpy(to, items, size);
    return size ? (char *)to + size : to;
}

static bool has_turns(const MorphShape *shape) { return shape->turns || shape->will_turn; }

static void store_shapes(PlushArena *arena, PlushPart *part, const Morphs *morphs)
{
    size_t shape_count = 0, block_count = 0, turned_count = 0;
    for (size_t t = 0; t < morphs->targets.count; t++)
        for (size_t s = 0; s < morphs->targets.items[t].shape_count; s++, shape_count++) {
            const MorphShape *shape = &morphs->targets.items[t].shapes[s];
            block_count += shape->block_count;
            turned_count += has_turns(shape) ? shape->block_count : 0;
        }
    Row *rows = part_new_raw(arena, part, ".morph_shapes", PLUSH_ON_PART, PLUSH_TYPE_INT, shape_count * ROW_INTS);
    float *ats = part_new_raw(arena, part, ".morph_at", PLUSH_ON_PART, PLUSH_TYPE_FLOAT, shape_count);
    void *blocks = part_new_raw(arena, part, ".morph_blocks", PLUSH_ON_PART, PLUSH_TYPE_INT, block_count);
    void *moves = part_new_raw(arena, part, ".morph_moves", PLUSH_ON_PART, PLUSH_TYPE_VEC3, block_count * MORPH_BLOCK);
    void *turns = part_new_raw(arena, part, ".morph_turns", PLUSH_ON_PART, PLUSH_TYPE_VEC3, turned_count * MORPH_BLOCK);
    for (size_t t = 0; t < morphs->targets.count; t++)
        for (size_t s = 0; s < morphs->targets.items[t].shape_count; s++) {
            const MorphShape *shape = &morphs->targets.items[t].shapes[s];
            size_t size = shape->block_count * MORPH_BLOCK * sizeof(Vec3);
            *rows++ = (Row){(int32_t)t, (int32_t)shape->block_count, has_turns(shape)};
            *ats++ = shape->at;
            blocks = append(blocks, shape->blocks, shape->block_count * sizeof(int32_t));
            moves = append(moves, shape->moves, size);
            turns = append(turns, shape->turns, has_turns(shape) ? size : 0);
        }
}

void morphs_part_weigh(PlushArena *arena, PlushPart *part, const float *weights, size_t count)
{
    append(plush_part_new_array(arena, part, WEIGHTS, PLUSH_TYPE_FLOAT, count), weights, count * sizeof *weights);
}

PlushPart morphs_part(PlushArena *arena, const Morphs *morphs)
{
    size_t count = morphs->targets.count;
    const char **names = PLUSH_NEW_RAW(arena, const char *, count);
    float *weights = PLUSH_NEW_RAW(arena, float, count);
    for (size_t t = 0; t < count; t++) {
        names[t] = morphs->targets.items[t].name;
        weights[t] = morphs->targets.items[t].weight;
    }
    PlushPart part = morphs->base, named = {.point_count = count};
    part.kind = PLUSH_MORPHS;
    *(int32_t *)plush_part_new_array(arena, &part, ".morph_kind", PLUSH_TYPE_INT, 1) = (int32_t)morphs->base.kind;
    plush_part_set_text(arena, &named, NAMES, PLUSH_ON_POINT, names);
    PlushAttribute texts = named.attributes[0];
    texts.domain = PLUSH_ON_PART;
    plush_part_share(arena, &part, texts);
    morphs_part_weigh(arena, &part, weights, count);
    store_shapes(arena, &part, morphs);
    return part;
}

static PlushPart base_of(PlushArena *arena, const PlushPart *part, PlushKind kind)
{
    PlushPart base = *part;
    PlushAttribute *kept = PLUSH_NEW_RAW(arena, PlushAttribute, part->attribute_count);
    base.kind = kind;
    base.attributes = kept;
    base.attribute_count = 0;
    for (size_t i = 0; i < part->attribute_count; i++) {
        const char *name = part->attributes[i].name;
        if (!string_starts(name, PREFIX) && !string_equal(name, NAMES) && !string_equal(name, WEIGHTS))
            kept[base.attribute_count++] = part->attributes[i];
    }
    return base;
}

// Only morphs_part makes these arrays, and no node takes them apart, so those that are there agree.
bool morphs_of_part(PlushArena *arena, const PlushPart *part, Morphs *morphs, PlushError *error)
{
    *morphs = (Morphs){*part};
    if (part->kind & PLUSH_GEOMETRY)
        return true;
    const int32_t *kind = part_array(part, ".morph_kind", PLUSH_TYPE_INT, 1);
    const PlushAttribute *names = plush_part_find(part, NAMES), *ats = plush_part_find(part, ".morph_at");
    const float *weights = names ? part_array(part, WEIGHTS, PLUSH_TYPE_FLOAT, names->count) : NULL;
    if (!kind || !weights || !ats)
        return plush_error_set(error, "%s holds no morph targets", part->name);
    morphs->base = base_of(arena, part, (PlushKind)*kind);

    const Row *rows = plush_part_items(part, ".morph_shapes", PLUSH_ON_PART, PLUSH_TYPE_INT);
    const int32_t *blocks = plush_part_items(part, ".morph_blocks", PLUSH_ON_PART, PLUSH_TYPE_INT);
    const Vec3 *moves = plush_part_items(part, ".morph_moves", PLUSH_ON_PART, PLUSH_TYPE_VEC3);
    const Vec3 *turns = plush_part_items(part, ".morph_turns", PLUSH_ON_PART, PLUSH_TYPE_VEC3);
    MorphShape *shapes = PLUSH_NEW_RAW(arena, MorphShape, ats->count);
    for (size_t s = 0; s < ats->count; s++) {
        size_t target = (size_t)rows[s].target, count = (size_t)rows[s].block_count;
        shapes[s] =
            (MorphShape){((const float *)ats->items)[s], count, blocks, moves, rows[s].has_turns ? turns : NULL};
        blocks += count;
        moves += count * MORPH_BLOCK;
        turns += rows[s].has_turns ? count * MORPH_BLOCK : 0;
        if (target == morphs->targets.count)
            LIST_PUSH(arena, &morphs->targets,
                      (MorphTarget){plush_attribute_text(names, target), weights[target], 0, &shapes[s]});
        morphs->targets.items[target].shape_count++;
    }
    return true;
}
