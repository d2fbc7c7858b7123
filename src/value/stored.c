#include "value/stored.h"

#include "value/part.h"

enum { LARGE_BUFFER_BYTES = 16 << 10 };

typedef struct {
    PlushVec3d origin;
    uint32_t kind, face_count;
} PartHead;

typedef struct {
    uint16_t domain, type;
} AttributeHead;

static void write_buffer(Text *bytes, BufferList *large, const void *buffer)
{
    uint64_t size = buffer ? buffer_size(buffer) : 0;
    PACK(bytes, size);
    if (size < LARGE_BUFFER_BYTES) {
        text_add(bytes, buffer, size);
        return;
    }
    PlushDigest digest = buffer_digest(buffer);
    PACK(bytes, digest);
    LIST_PUSH(bytes->arena, large, buffer);
}

void stored_write(Text *bytes, BufferList *large, const Sealed *sealed)
{
    pack_count(bytes, sealed->value.part_count);
    for (size_t p = 0; p < sealed->value.part_count; p++) {
        const PlushPart *part = &sealed->value.parts[p];
        PartHead head = {part->origin, part->kind, (uint32_t)part->face_count};
        PACK(bytes, head);
        pack_string(bytes, part->name);
        write_buffer(bytes, large, part->points);
        write_buffer(bytes, large, part->starts);
        write_buffer(bytes, large, part->corners);
        pack_count(bytes, part->attribute_count);
        for (size_t a = 0; a < part->attribute_count; a++) {
            const PlushAttribute *attribute = &part->attributes[a];
            AttributeHead form = {attribute->domain, attribute->type};
            PACK(bytes, form);
            pack_string(bytes, attribute->name);
            write_buffer(bytes, large, attribute->items);
            if (attribute->type == PLUSH_TYPE_TEXT)
                write_buffer(bytes, large, attribute->text);
        }
    }
}

typedef struct {
    PlushArena *arena;
    Unpacker *from;
    BufferSource source;
    void *context;
} Reader;

static const void *read_buffer(Reader *reader, Scalar scalar)
{
    uint64_t size;
    UNPACK(reader->from, size);
    void *buffer = buffer_create(reader->arena, size, 1, scalar);
    if (size < LARGE_BUFFER_BYTES) {
        unpack_into(reader->from, buffer, size);
        return buffer;
    }
    PlushDigest digest;
    UNPACK(reader->from, digest);
    reader->from->failed = reader->from->failed || !reader->source(reader->context, digest, buffer);
    return buffer;
}

static PlushAttribute read_attribute(Reader *reader)
{
    AttributeHead form;
    UNPACK(reader->from, form);
    reader->from->failed |= form.domain >= DOMAIN_COUNT || form.type >= TYPE_COUNT;
    if (reader->from->failed)
        return (PlushAttribute){0};
    PlushAttribute attribute = {unpack_string(reader->from), form.domain, form.type};
    attribute.items = read_buffer(reader, type_scalar(attribute.type));
    attribute.count = buffer_size(attribute.items) / plush_type_size(attribute.type);
    if (attribute.type == PLUSH_TYPE_TEXT)
        attribute.text = read_buffer(reader, SCALAR_BYTE);
    return attribute;
}

static PlushPart read_part(Reader *reader)
{
    PartHead head;
    UNPACK(reader->from, head);
    PlushPart part = {unpack_string(reader->from), head.kind, head.origin, .face_count = head.face_count};
    part.points = read_buffer(reader, SCALAR_FLOAT);
    part.starts = read_buffer(reader, SCALAR_INT);
    part.corners = read_buffer(reader, SCALAR_INT);
    part.point_count = buffer_size(part.points) / sizeof *part.points;
    part.corner_count = buffer_size(part.corners) / sizeof *part.corners;
    part.attribute_count = unpack_count(reader->from);
    PlushAttribute *attributes = PLUSH_NEW_RAW(reader->arena, PlushAttribute, part.attribute_count);
    for (size_t i = 0; i < part.attribute_count; i++)
        attributes[i] = read_attribute(reader);
    part.attributes = attributes;
    return part;
}

const Sealed *stored_read(PlushArena *arena, Unpacker *from, BufferSource source, void *context)
{
    Reader reader = {arena, from, source, context};
    size_t count = unpack_count(from);
    PlushPart *parts = PLUSH_NEW_RAW(arena, PlushPart, count);
    for (size_t i = 0; i < count && !from->failed; i++)
        parts[i] = read_part(&reader);
    PlushError ignored;
    return from->failed ? NULL : sealed_create(arena, &(PlushValue){count, parts}, &ignored);
}
