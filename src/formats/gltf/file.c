// The container of a glTF file, its buffers, and safe ways into its JSON.
#include "base/guard.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/gltf/base64.h"
#include "formats/gltf/gltf.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

enum { GLB_HEADER = 12, CHUNK_HEADER = 8 };
static const double FREE_NUMBERS = 3e7, NUMBERS_A_BYTE = 200, LARGEST_SIZE = 1e15;

_Noreturn void gltf_fail(GltfItem item, const char *format, ...)
{
    Text cause = {item.file->arena};
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&cause, format, arguments);
    va_end(arguments);
    if (!item.list)
        guard_raise("%s: %s", item.file->name, text_string(&cause));
    guard_raise("%s: %s[%zu]: %s", item.file->name, item.list, item.index, text_string(&cause));
}

size_t gltf_count(const Gltf *file, const char *list) { return json_array_size(json_object_get(file->root, list)); }

GltfItem gltf_item(Gltf *file, const char *list, size_t index)
{
    GltfItem item = {file, json_array_get(json_object_get(file->root, list), index), list, index};
    if (!json_is_object(item.json))
        gltf_fail(item, "it is not an object");
    return item;
}

static bool is_size(const json_t *json)
{
    double number = json_number_value(json);
    return json_is_number(json) && number >= 0 && number <= LARGEST_SIZE && number == floor(number);
}

GltfItem gltf_follow(GltfItem from, const json_t *reference, const char *list)
{
    size_t count = gltf_count(from.file, list);
    if (!is_size(reference))
        gltf_fail(from, "it lacks the index of one of the %s", list);
    if (json_number_value(reference) >= (double)count)
        gltf_fail(from, "it refers to %s[%.0f], and there are %zu", list, json_number_value(reference), count);
    return gltf_item(from.file, list, (size_t)json_number_value(reference));
}

GltfItem gltf_inside(GltfItem item, const char *field)
{
    item.json = json_object_get(item.json, field);
    return item;
}

size_t gltf_size(GltfItem item, const char *field, size_t otherwise)
{
    const json_t *json = json_object_get(item.json, field);
    if (json && !is_size(json))
        gltf_fail(item, "its %s is not a whole number from 0", field);
    return json ? (size_t)json_number_value(json) : otherwise;
}

bool gltf_numbers(GltfItem item, const char *field, double *numbers, size_t count)
{
    const json_t *list = json_object_get(item.json, field);
    if (!list || json_is_null(list))
        return false;
    bool sound = json_array_size(list) == count;
    for (size_t i = 0; sound && i < count; i++) {
        numbers[i] = json_number_value(json_array_get(list, i));
        sound = json_is_number(json_array_get(list, i)) && isfinite((float)numbers[i]);
    }
    if (!sound)
        gltf_fail(item, "its %s is not a list of %zu numbers", field, count);
    return true;
}

const char *gltf_name(GltfItem item, const char *kind)
{
    const char *name = json_string_value(json_object_get(item.json, "name"));
    PlushArena *arena = item.file->io->arena;
    return name && *name ? string_copy(arena, name) : plush_format(arena, "%s_%zu", kind, item.index);
}

void gltf_spend(GltfItem item, double numbers)
{
    plush_poll();
    item.file->budget -= numbers;
    if (item.file->budget < 0)
        gltf_fail(item, "the file unpacks to over %.0f numbers for each of its bytes", NUMBERS_A_BYTE);
}

static GltfBytes read_whole(Gltf *file, const PlushFile *source)
{
    const char *bytes = plush_file_read_all(file->arena, source, file->io->error);
    format_check(file->io, bytes != NULL);
    file->budget += NUMBERS_A_BYTE * (double)plush_file_size(source);
    return (GltfBytes){(const uint8_t *)bytes, plush_file_size(source)};
}

// Undoes percent signs, and the backslashes of Windows exporters.
static const char *uri_path(PlushArena *arena, const char *uri)
{
    Text path = {arena};
    for (const char *c = uri; *c; c++) {
        bool escaped = *c == '%' && isxdigit((unsigned char)c[1]) && isxdigit((unsigned char)c[2]);
        char byte = (char)(escaped ? strtol((const char[]){c[1], c[2], 0}, NULL, 16) : *c == '\\' ? '/' : *c);
        text_add(&path, &byte, 1);
        c += escaped ? 2 : 0;
    }
    return text_string(&path);
}

static GltfBytes load_buffer(GltfItem buffer)
{
    Gltf *file = buffer.file;
    const char *uri = json_string_value(json_object_get(buffer.json, "uri"));
    if (!uri && (buffer.index != 0 || !file->binary.bytes))
        gltf_fail(buffer, "it has no uri, and is not the binary part of a GLB file");
    if (!uri)
        return file->binary;
    if (string_starts(uri, "data:")) {
        const char *digits = strstr(uri, ";base64,");
        Text bytes = {file->arena};
        if (!digits || !base64_decode(&bytes, digits + strlen(";base64,")))
            gltf_fail(buffer, "its embedded data is not base64");
        return (GltfBytes){(const uint8_t *)text_string(&bytes), bytes.size};
    }
    if (strstr(uri, "://"))
        gltf_fail(buffer, "its uri is an address, %.200s: save that file beside this one, and name it", uri);
    const char *path = path_join(file->arena, path_folder(file->arena, file->path), uri_path(file->arena, uri));
    const PlushFile *source = plush_files_open(file->io->files, path, file->io->error);
    if (!source)
        gltf_fail(buffer, "%s", file->io->error->message);
    return read_whole(file, source);
}

GltfBytes gltf_view(GltfItem view)
{
    GltfItem buffer = gltf_follow(view, json_object_get(view.json, "buffer"), "buffers");
    GltfBytes *whole = &view.file->buffers[buffer.index];
    if (!whole->bytes)
        *whole = load_buffer(buffer);
    size_t offset = gltf_size(view, "byteOffset", 0), size = gltf_size(view, "byteLength", 0);
    if (offset + size > whole->size)
        gltf_fail(view, "it ends at byte %zu, and buffers[%zu] has %zu: is that cut short?", offset + size,
                  buffer.index, whole->size);
    return (GltfBytes){whole->bytes + offset, size};
}

static uint32_t word_at(GltfBytes all, size_t offset)
{
    uint32_t word;
    memcpy(&word, all.bytes + offset, sizeof word);
    return word;
}

// Finds the binary chunk, and returns the JSON one.
static GltfBytes unpack_glb(Gltf *file, GltfBytes all)
{
    if (word_at(all, 4) != 2)
        guard_raise("%s is glTF version %u, and only 2 is read: export it again", file->name, word_at(all, 4));
    size_t end = word_at(all, 8);
    if (end > all.size)
        guard_raise("%s is cut short: it ends at byte %zu of %zu", file->name, all.size, end);
    GltfBytes json = {0};
    for (size_t at = GLB_HEADER; at + CHUNK_HEADER <= end; at += CHUNK_HEADER + word_at(all, at)) {
        GltfBytes chunk = {all.bytes + at + CHUNK_HEADER, word_at(all, at)};
        if (chunk.size > end - at - CHUNK_HEADER)
            guard_raise("%s is damaged: the chunk at byte %zu runs past the end", file->name, at);
        if (word_at(all, at + 4) == GLB_JSON && !json.bytes)
            json = chunk;
        else if (word_at(all, at + 4) == GLB_BINARY && !file->binary.bytes)
            file->binary = chunk;
    }
    if (!json.bytes)
        guard_raise("%s is damaged: it has no JSON chunk after byte %d", file->name, GLB_HEADER);
    while (json.size && !json.bytes[json.size - 1]) // Some exporters pad with zeros, not spaces.
        json.size--;
    return json;
}

static void release_json(void *json) { json_decref(json); }

static bool leaves_geometry_alone(const char *extension)
{
    static const char *const WORDS[] = {"material", "texture", "light", "technique", "KHR_mesh_quantization", "xmp"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (strstr(extension, WORDS[i]))
            return true;
    return false;
}

static void check_header(const Gltf *file)
{
    const char *version = json_string_value(json_object_get(json_object_get(file->root, "asset"), "version"));
    if (!version)
        guard_raise("%s is not glTF: it has no asset.version", file->name);
    if (version[0] != '2')
        guard_raise("%s is glTF version %.20s, and only 2 is read: export it again", file->name, version);
    for (size_t i = 0; i < gltf_count(file, "extensionsRequired"); i++) {
        const char *extension = json_string_value(json_array_get(json_object_get(file->root, "extensionsRequired"), i));
        if (extension && !leaves_geometry_alone(extension))
            guard_raise("%s needs %.100s, which is not supported: export it without %s", file->name, extension,
                        strstr(extension, "compression") ? "compression" : "that extension");
    }
}

Gltf gltf_open(FormatIo *io, PlushArena *arena, const char *path)
{
    Gltf file = {io, arena, path, path_brief(io->arena, path), .budget = FREE_NUMBERS};
    const PlushFile *source = format_open_file(io, path);
    GltfBytes text = read_whole(&file, source);
    if (text.size >= GLB_HEADER && word_at(text, 0) == GLB_MAGIC) {
        text = unpack_glb(&file, text);
    } else {
        text.bytes = (const uint8_t *)format_text(arena, source, file.name);
        text.size = strlen((const char *)text.bytes);
    }
    json_error_t fault;
    errno = 0;
    json_t *root = json_loadb((const char *)text.bytes, text.size, JSON_DECODE_INT_AS_REAL, &fault);
    bool starved = errno == ENOMEM; // Jansson may then have dropped bytes in silence.
    plush_arena_defer(arena, release_json, root);
    if (starved)
        guard_raise("out of memory for the JSON of %s", file.name);
    if (!root)
        guard_raise("%s:%d:%d: this is not the JSON of a glTF file: %s", file.name, fault.line, fault.column,
                    fault.text);
    file.root = root;
    check_header(&file);
    file.buffers = PLUSH_NEW(arena, GltfBytes, gltf_count(&file, "buffers"));
    return file;
}
