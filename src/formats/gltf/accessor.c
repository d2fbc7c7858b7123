// glTF's accessors: typed, strided and perhaps sparse views of its buffers.
#include "base/text.h"
#include "formats/gltf/gltf.h"

// Items in a buffer, checked to lie within it.
typedef struct {
    const uint8_t *bytes; // NULL for zeros.
    size_t count, width, type, stride;
    bool normalized;
} Run;

static size_t component_size(size_t type) { return type >= GLTF_UINT ? 4 : type >= GLTF_SHORT ? 2 : 1; }

static size_t component_type(GltfItem item)
{
    size_t type = gltf_size(item, "componentType", 0);
    if (type < GLTF_BYTE || type > GLTF_FLOAT || type == GLTF_UINT - 1)
        gltf_fail(item, "its componentType, %zu, is none of glTF's", type);
    return type;
}

static size_t width_of(GltfItem accessor)
{
    static const struct {
        const char *name;
        size_t width;
    } TYPES[] = {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT2", 4}, {"MAT3", 9}, {"MAT4", 16}};
    const char *type = json_string_value(json_object_get(accessor.json, "type"));
    for (size_t i = 0; type && i < COUNT_OF(TYPES); i++)
        if (string_equal(type, TYPES[i].name))
            return TYPES[i].width;
    gltf_fail(accessor, "its type is none of glTF's");
}

// `holder` has the bufferView and the byteOffset.
static Run locate(GltfItem holder, Run run)
{
    GltfItem view = gltf_follow(holder, json_object_get(holder.json, "bufferView"), "bufferViews");
    GltfBytes bytes = gltf_view(view);
    size_t size = run.width * component_size(run.type), offset = gltf_size(holder, "byteOffset", 0);
    run.stride = gltf_size(view, "byteStride", 0);
    run.stride = run.stride ? run.stride : size;
    double end = run.count ? (double)offset + (double)(run.count - 1) * (double)run.stride + (double)size : 0;
    if (run.stride < size)
        gltf_fail(holder, "its items have %zu bytes, and bufferViews[%zu] a stride of %zu", size, view.index,
                  run.stride);
    if (end > (double)bytes.size)
        gltf_fail(holder, "its %zu items end at byte %.0f, and bufferViews[%zu] has %zu", run.count, end, view.index,
                  bytes.size);
    run.bytes = run.count ? bytes.bytes + offset : NULL;
    return run;
}

static double number_at(const Run *run, size_t item, size_t component)
{
    union {
        int8_t byte;
        uint8_t ubyte;
        int16_t half;
        uint16_t uhalf;
        uint32_t whole;
        float real;
    } bits;
    const uint8_t *at = run->bytes + item * run->stride + component * component_size(run->type);
    if (run->type >= GLTF_UINT) {
        memcpy(&bits, at, 4);
        return run->type == GLTF_FLOAT ? (double)bits.real : bits.whole;
    }
    bool is_signed = run->type == GLTF_BYTE || run->type == GLTF_SHORT;
    double number, greatest;
    if (run->type >= GLTF_SHORT) {
        memcpy(&bits, at, 2);
        number = is_signed ? bits.half : bits.uhalf;
        greatest = is_signed ? INT16_MAX : UINT16_MAX;
    } else {
        bits.ubyte = *at;
        number = is_signed ? bits.byte : bits.ubyte;
        greatest = is_signed ? INT8_MAX : UINT8_MAX;
    }
    return run->normalized ? fmax(number / greatest, -1) : number;
}

static Run open_accessor(GltfItem accessor, size_t width)
{
    Run run = {NULL, gltf_size(accessor, "count", 0), width_of(accessor), component_type(accessor),
               .normalized = json_is_true(json_object_get(accessor.json, "normalized"))};
    if (width && run.width != width)
        gltf_fail(accessor, "its items have %zu numbers, where %zu are needed", run.width, width);
    if (json_object_get(accessor.json, "bufferView"))
        run = locate(accessor, run);
    if (run.count > ASSET_MOST_POINTS)
        gltf_fail(accessor, "it has %zu items, and the most is %d", run.count, ASSET_MOST_POINTS);
    gltf_spend(accessor, (double)run.count * (double)run.width);
    return run;
}

// Gives every item of the accessor to `store`, and then the sparse ones.
static inline void decode(GltfItem accessor, const Run *run, void (*store)(void *to, size_t index, double number),
                          void *to)
{
    for (size_t i = 0; run->bytes && i < run->count; i++)
        for (size_t c = 0; c < run->width; c++)
            store(to, i * run->width + c, number_at(run, i, c));
    GltfItem sparse = gltf_inside(accessor, "sparse"), indices = gltf_inside(sparse, "indices");
    if (!sparse.json)
        return;
    Run places = locate(indices, (Run){NULL, gltf_size(sparse, "count", 0), 1, component_type(indices)});
    Run values = locate(gltf_inside(sparse, "values"),
                        (Run){NULL, places.count, run->width, run->type, .normalized = run->normalized});
    gltf_spend(accessor, (double)places.count * (double)run->width);
    for (size_t i = 0; i < places.count; i++) {
        double place = number_at(&places, i, 0);
        if (!(place >= 0 && place < (double)run->count))
            gltf_fail(accessor, "its sparse value %zu is for item %.0f of %zu", i, place, run->count);
        for (size_t c = 0; c < run->width; c++)
            store(to, (size_t)place * run->width + c, number_at(&values, i, c));
    }
}

static void store_float(void *to, size_t index, double number) { ((float *)to)[index] = (float)number; }

static void store_index(void *to, size_t index, double number)
{
    ((int32_t *)to)[index] = number >= 0 && number < INT32_MAX ? (int32_t)number : INT32_MAX;
}

GltfArray gltf_floats(PlushArena *arena, GltfItem accessor, size_t width, bool strict)
{
    Run run = open_accessor(accessor, width);
    GltfArray array = {run.count, run.width, PLUSH_NEW(arena, float, run.count *run.width)};
    decode(accessor, &run, store_float, array.numbers);
    for (size_t i = 0; i < run.count * run.width; i++)
        if (!isfinite(array.numbers[i])) {
            if (strict)
                gltf_fail(accessor, "its item %zu is not finite", i / run.width);
            array.numbers[i] = 0;
        }
    return array;
}

IndexList gltf_indices(GltfItem accessor, size_t limit)
{
    Run run = open_accessor(accessor, 1);
    IndexList indices = {PLUSH_NEW(accessor.file->arena, int32_t, run.count), run.count, run.count};
    decode(accessor, &run, store_index, indices.items);
    for (size_t i = 0; i < run.count; i++)
        if ((size_t)indices.items[i] >= limit)
            gltf_fail(accessor, "its item %zu is vertex %d, and there are %zu", i, indices.items[i], limit);
    return indices;
}
