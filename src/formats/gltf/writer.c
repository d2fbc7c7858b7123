// The JSON, the buffer and the container of a glTF file that is being written.
#include "formats/gltf/writer.h"

#include "base/guard.h"
#include "base/path.h"
#include "formats/gltf/base64.h"

#include <strings.h>

enum { ALIGNMENT = 4, GLB_OVERHEAD = 28 };

static void check_memory(bool enough)
{
    if (!enough)
        guard_raise("out of memory for the JSON of a glTF file");
}

void gltf_set(json_t *object, const char *field, json_t *item)
{
    check_memory(!json_object_set_new(object, field, item));
}

int gltf_append(json_t *object, const char *list, json_t *item)
{
    if (!json_object_get(object, list))
        json_object_set_new(object, list, json_array()); // If this fails, so does the next, which frees the item.
    check_memory(!json_array_append_new(json_object_get(object, list), item));
    return (int)json_array_size(json_object_get(object, list)) - 1;
}

json_t *gltf_text(GltfWriter *writer, const char *text)
{
    char *clean = string_copy(writer->arena, text);
    for (size_t at = 0, size = strlen(clean); at < size; at += utf8_length(clean + at, size - at))
        if (!utf8_length(clean + at, size - at))
            clean[at] = '_';
    return json_string(clean);
}

void gltf_set_numbers(json_t *object, const char *field, const double *numbers, size_t count)
{
    gltf_set(object, field, json_array());
    for (size_t i = 0; i < count; i++)
        gltf_append(object, field, json_real(numbers[i]));
}

static void pad(Text *text, char filling)
{
    while (text->size % ALIGNMENT)
        text_add(text, &filling, 1);
}

static int add_view(GltfWriter *writer, const void *bytes, size_t size)
{
    json_t *view = json_pack("{s:i, s:I, s:I}", "buffer", 0, "byteOffset", (json_int_t)writer->buffer.size,
                             "byteLength", (json_int_t)size);
    int index = gltf_append(writer->root, "bufferViews", view);
    text_add(&writer->buffer, bytes, size);
    pad(&writer->buffer, 0);
    return index;
}

static json_t *accessor_at(const GltfWriter *writer, int index)
{
    return json_array_get(json_object_get(writer->root, "accessors"), (size_t)index);
}

// With NULL items it is all zeros.
int gltf_add_accessor(GltfWriter *writer, const void *items, size_t count, size_t width, int type)
{
    static const char *const TYPES[] = {[1] = "SCALAR", [2] = "VEC2", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    json_t *accessor =
        json_pack("{s:i, s:I, s:s}", "componentType", type, "count", (json_int_t)count, "type", TYPES[width]);
    int index = gltf_append(writer->root, "accessors", accessor);
    if (items)
        gltf_set(accessor, "bufferView",
                 json_integer(add_view(writer, items, count * width * (type == GLTF_USHORT ? 2 : 4))));
    return index;
}

static int bound(const GltfWriter *writer, int index, const float *numbers, size_t count, size_t width)
{
    double low[] = {INFINITY, INFINITY, INFINITY}, high[] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < width; c++) {
            low[c] = fmin(low[c], numbers[i * width + c]);
            high[c] = fmax(high[c], numbers[i * width + c]);
        }
    gltf_set_numbers(accessor_at(writer, index), "min", low, width);
    gltf_set_numbers(accessor_at(writer, index), "max", high, width);
    return index;
}

int gltf_add_bounded(GltfWriter *writer, const float *numbers, size_t count, size_t width)
{
    return bound(writer, gltf_add_accessor(writer, numbers, count, width, GLTF_FLOAT), numbers, count, width);
}

int gltf_add_deltas(GltfWriter *writer, const Vec3 *deltas, size_t count)
{
    IndexList places = {0};
    LIST(Vec3) values = {0};
    for (size_t i = 0; i < count; i++)
        if (deltas[i].x != 0 || deltas[i].y != 0 || deltas[i].z != 0 || i == 0) { // Readers stumble on no values.
            LIST_PUSH(writer->arena, &places, (int32_t)i);
            LIST_PUSH(writer->arena, &values, deltas[i]);
        }
    if (2 * places.count > count)
        return gltf_add_bounded(writer, &deltas->x, count, 3);
    int index = gltf_add_accessor(writer, NULL, count, 3, GLTF_FLOAT);
    int place_view = add_view(writer, places.items, places.count * sizeof *places.items);
    int value_view = add_view(writer, values.items, values.count * sizeof *values.items);
    gltf_set(accessor_at(writer, index), "sparse",
             json_pack("{s:I, s:{s:i, s:i}, s:{s:i}}", "count", (json_int_t)places.count, "indices", "bufferView",
                       place_view, "componentType", GLTF_UINT, "values", "bufferView", value_view));
    return bound(writer, index, &deltas->x, count, 3);
}

static void write_chunk(PlushSink *sink, uint32_t type, const Text *bytes)
{
    plush_sink_write(sink, (const uint32_t[]){(uint32_t)bytes->size, type}, 2 * sizeof(uint32_t));
    plush_sink_write(sink, bytes->bytes, bytes->size);
}

void gltf_save(GltfWriter *writer, const char *path)
{
    bool binary = !strcasecmp(path_extension(path), ".glb");
    if (writer->buffer.size) {
        json_t *buffer = json_pack("{s:I}", "byteLength", (json_int_t)writer->buffer.size);
        gltf_append(writer->root, "buffers", buffer);
        if (!binary) {
            Text uri = {writer->arena};
            text_print(&uri, "data:application/octet-stream;base64,");
            base64_encode(&uri, writer->buffer.bytes, writer->buffer.size);
            gltf_set(buffer, "uri", json_stringn_nocheck(uri.bytes, uri.size));
        }
    }
    size_t flags = (binary ? JSON_COMPACT : JSON_INDENT(1)), size = json_dumpb(writer->root, NULL, 0, flags);
    Text json = {writer->arena, PLUSH_NEW_RAW(writer->arena, char, size + 1), size, size + 1};
    check_memory(size && json_dumpb(writer->root, json.bytes, size, flags) == size);
    pad(&json, ' ');

    PlushSink *sink = format_create_file(writer->io, path);
    size_t total = GLB_OVERHEAD + json.size + writer->buffer.size - (writer->buffer.size ? 0 : 2 * sizeof(uint32_t));
    if (binary && total > UINT32_MAX)
        guard_raise("%s would have %zu bytes, and a GLB file holds 4 GB: write USD", writer->name, total);
    if (binary) {
        plush_sink_write(sink, (const uint32_t[]){GLB_MAGIC, 2, (uint32_t)total}, 3 * sizeof(uint32_t));
        write_chunk(sink, GLB_JSON, &json);
        if (writer->buffer.size)
            write_chunk(sink, GLB_BINARY, &writer->buffer);
    } else {
        plush_sink_write(sink, json.bytes, size);
        plush_sink_write(sink, "\n", 1);
    }
    format_check(writer->io, plush_sink_close(sink, writer->io->error));
}
