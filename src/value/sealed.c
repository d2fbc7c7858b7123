#include "value/sealed.h"

#include "base/digest.h"
#include "base/memory.h"
#include "base/text.h"
#include "value/part.h"
#include "value/validate.h"

#include <stdatomic.h>

typedef struct {
    Sealed sealed;
    PlushArena *arena; // Holds this struct, the parts and their buffers.
    atomic_int references;
} Owner;

typedef struct {
    Owner *owner;
    Hasher hasher;
    bool lacks_array;
} Sealing;

static const Owner EMPTY;

const Sealed *sealed_empty(void) { return &EMPTY.sealed; }

void sealed_retain(const Sealed *sealed)
{
    if (sealed != &EMPTY.sealed)
        ((Owner *)sealed)->references++;
}

void sealed_release(const Sealed *sealed)
{
    Owner *owner = (Owner *)sealed;
    if (owner != &EMPTY && !--owner->references)
        plush_arena_destroy(owner->arena);
}

static void release(void *sealed) { sealed_release(sealed); }

void sealed_hold(PlushArena *arena, const Sealed *sealed)
{
    sealed_retain(sealed);
    plush_arena_defer(arena, release, (void *)sealed);
}

// Shares a buffer that fits exactly, and copies any other, so that unused room never reaches a digest.
static const void *adopt(Sealing *sealing, const void *items, size_t size, Scalar scalar)
{
    PlushArena *arena = sealing->owner->arena;
    bool is_buffer = buffer_is_one(items);
    if (size && (!items || (is_buffer && buffer_size(items) < size))) {
        sealing->lacks_array = true;
        return NULL;
    }
    if (is_buffer && buffer_size(items) == size && buffer_scalar(items) == scalar) {
        buffer_hold(arena, items);
    } else {
        void *copy = buffer_create(arena, size, 1, scalar);
        items = size ? memcpy(copy, items, size) : copy;
    }
    PlushDigest digest = buffer_digest(items);
    HASHER_ADD(&sealing->hasher, digest);
    sealing->owner->sealed.bytes += size;
    return items;
}

static void seal_attribute(Sealing *sealing, PlushAttribute *attribute)
{
    const uint32_t form[] = {attribute->domain, attribute->type};
    attribute->name = string_copy(sealing->owner->arena, attribute->name);
    hasher_add_string(&sealing->hasher, attribute->name);
    HASHER_ADD(&sealing->hasher, form);
    attribute->items = adopt(sealing, attribute->items, attribute->count * plush_type_size(attribute->type),
                             type_scalar(attribute->type));
    if (attribute->type != PLUSH_TYPE_TEXT)
        attribute->text = NULL;
    else if (buffer_is_one(attribute->text))
        adopt(sealing, attribute->text, buffer_size(attribute->text), SCALAR_BYTE);
    else
        sealing->lacks_array = true;
}

static void seal_part(Sealing *sealing, PlushPart *part)
{
    PlushArena *arena = sealing->owner->arena;
    const uint64_t form[] = {part->kind, part->attribute_count};
    part->name = string_copy(arena, part->name ? part->name : "");
    hasher_add_string(&sealing->hasher, part->name);
    HASHER_ADD(&sealing->hasher, form);
    HASHER_ADD(&sealing->hasher, part->origin);

    part->points = adopt(sealing, part->points, part->point_count * sizeof *part->points, SCALAR_FLOAT);
    part->corners = adopt(sealing, part->corners, part->corner_count * sizeof *part->corners, SCALAR_INT);
    bool has_topology = part->face_count || part->kind & (PLUSH_MESH | PLUSH_CURVES | PLUSH_TETS);
    if (has_topology && !part->face_count)
        plush_part_new_starts(arena, part, 0);
    if (has_topology)
        part->starts = adopt(sealing, part->starts, (part->face_count + 1) * sizeof *part->starts, SCALAR_INT);
    else
        part->starts = NULL;

    PlushAttribute *attributes = PLUSH_COPY(arena, PlushAttribute, part->attributes, part->attribute_count);
    for (size_t i = 0; i < part->attribute_count; i++)
        seal_attribute(sealing, &attributes[i]);
    part->attributes = attributes;
}

const Sealed *sealed_create(PlushArena *arena, const PlushValue *value, PlushError *error)
{
    if (!value->part_count)
        return sealed_empty();
    PlushArena *own = plush_arena_create(arena);
    Owner *owner = PLUSH_NEW(own, Owner, 1);
    arena_disown(own);
    owner->arena = own;
    owner->references = 1;
    plush_arena_defer(arena, release, owner);

    Sealing sealing;
    sealing.owner = owner;
    sealing.lacks_array = false;
    hasher_start(&sealing.hasher);
    PlushPart *parts = PLUSH_COPY(own, PlushPart, value->parts, value->part_count);
    for (size_t i = 0; i < value->part_count; i++) {
        seal_part(&sealing, &parts[i]);
        bool sound = sealing.lacks_array ? plush_error_set(error, "an array is shorter than its count")
                                         : part_validate(&parts[i], error);
        if (!sound) {
            plush_error_prefix(error, "part %s", parts[i].name);
            return NULL;
        }
        owner->sealed.kinds |= parts[i].kind;
    }
    owner->sealed.value = (PlushValue){value->part_count, parts};
    owner->sealed.digest = hasher_digest(&sealing.hasher);
    return &owner->sealed;
}
