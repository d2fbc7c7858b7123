#include "formats/usd/layer.h"

#include "base/guard.h"
#include "base/path.h"
#include "base/text.h"

enum { MAGIC_BYTES = 8 };

static const double DEFAULT_RATE = 24;

UsdSpec *usd_spec_add(PlushArena *arena, UsdSpec *parent, const char *name, bool is_property)
{
    void **slot = map_slot_name(arena, is_property ? &parent->property_names : &parent->child_names, name);
    if (*slot)
        return *slot;
    if (parent->depth >= USD_MOST_DEPTH)
        guard_raise("%s: prims nest more than %d deep, at '%s'", parent->layer->name, USD_MOST_DEPTH, name);
    UsdSpec *spec = *slot = PLUSH_NEW(arena, UsdSpec, 1);
    *spec = (UsdSpec){parent->layer, parent, name, parent->depth + 1, is_property};
    UsdSpecList *list = is_property ? &parent->properties : &parent->children;
    LIST_PUSH(arena, list, spec);
    return spec;
}

// Variants are left out, as they are from the paths of a stage.
static void add_path(Text *text, const UsdSpec *spec)
{
    if (!spec->parent)
        return;
    add_path(text, spec->parent);
    if (*spec->name != '{')
        text_print(text, "%c%s", spec->is_property ? '.' : '/', spec->name);
}

const char *usd_spec_path(PlushArena *arena, const UsdSpec *spec)
{
    Text text = {arena};
    add_path(&text, spec);
    return text.size ? text_string(&text) : "/";
}

const UsdField *usd_spec_field(const UsdSpec *spec, const char *name)
{
    for (size_t i = 0; i < spec->fields.count; i++)
        if (*spec->fields.items[i].name == *name && string_equal(spec->fields.items[i].name, name))
            return &spec->fields.items[i];
    return NULL;
}

UsdValue usd_spec_value(PlushArena *arena, const UsdSpec *spec, const char *name)
{
    const UsdField *field = usd_spec_field(spec, name);
    if (!field)
        return (UsdValue){0};
    return field->value ? *field->value : usd_decode(arena, spec, field->place);
}

const UsdSpec *usd_layer_find(const UsdLayer *layer, const char *path)
{
    const UsdSpec *spec = &layer->root;
    for (const char *at = path; spec && at[0] == '/' && at[1];) {
        size_t length = strcspn(++at, "/");
        spec = map_get(&spec->child_names, at, length);
        at += length;
    }
    return spec;
}

double usd_layer_rate(PlushArena *arena, const UsdLayer *layer)
{
    double frames = usd_number(usd_spec_value(arena, &layer->root, "framesPerSecond"), 0, DEFAULT_RATE);
    double rate = usd_number(usd_spec_value(arena, &layer->root, "timeCodesPerSecond"), 0, frames);
    if (!(rate > 0 && isfinite(rate)))
        guard_raise("%s: its rate is %g time codes a second, and must be above 0", layer->name, rate);
    return rate;
}

static bool starts_with(const PlushFile *file, const char *magic)
{
    char bytes[MAGIC_BYTES];
    PlushError ignored;
    return plush_file_read(file, 0, bytes, strlen(magic), &ignored) && !memcmp(bytes, magic, strlen(magic));
}

static const UsdLayer *load(UsdLayers *layers, const PlushFile *file, const char *package, const char *member)
{
    PlushArena *arena = layers->io->arena;
    const char *path = plush_file_path(file);
    UsdLayer *layer = map_get_name(&layers->layers, path);
    if (layer || (layers->shared && (layer = map_get_name(layers->shared, path))))
        return layer;
    layer = PLUSH_NEW(arena, UsdLayer, 1);
    *layer = (UsdLayer){path, path_brief(arena, path), package, member, .root = {layer, .name = ""}};
    if (starts_with(file, "PXR-USDC"))
        usd_read_crate(arena, file, layer);
    else
        usd_read_text(arena, file, layer);
    return *map_slot_name(arena, &layers->layers, path) = layer;
}

// With no `member`, opens the package's first.
static const UsdLayer *open_member(UsdLayers *layers, const char *path, const char *member)
{
    FormatIo *io = layers->io;
    const PlushFile *file = plush_files_open(io->files, path, io->error);
    if (!file)
        return NULL;
    const char *name = path_brief(io->arena, path);
    const UsdPackage *package = map_get_name(&layers->packages, path);
    if (!package) {
        package = usd_read_package(io->arena, file, name);
        *map_slot_name(io->arena, &layers->packages, path) = (void *)package;
    }
    member = member ? member : package->first;
    const PlushFile *inner = map_get_name(&package->members, member);
    if (!inner) {
        plush_error_set(io->error, "the package %s holds no %s", name, member);
        return NULL;
    }
    if (starts_with(inner, "PK\3\4"))
        guard_raise("%s: the package %s within a package is not supported: unzip the outer one", name, member);
    return load(layers, inner, path, member);
}

// A member's name, as seen from a folder of its package.
static const char *member_path(PlushArena *arena, const char *folder, const char *asset)
{
    Text path = {arena};
    for (const char *at = plush_format(arena, "%s/%s", folder, asset); *at; at += *at == '/') {
        size_t length = strcspn(at, "/");
        if (length == 2 && !memcmp(at, "..", 2)) {
            const char *slash = path.size ? memrchr(path.bytes, '/', path.size) : NULL;
            path.size = slash ? (size_t)(slash - path.bytes) : 0;
        } else if (length > 1 || (length && *at != '.')) {
            text_print(&path, "/%.*s", (int)length, at);
        }
        at += length;
    }
    return path.size ? string_copy_n(arena, path.bytes + 1, path.size - 1) : "";
}

const UsdLayer *usd_layer_open(UsdLayers *layers, const UsdLayer *from, const char *asset)
{
    FormatIo *io = layers->io;
    char *wanted = string_copy(io->arena, asset);
    if (from && *asset == '`')
        guard_raise("%s: the variable expression %s is not supported: resolve it with `usdcat --flatten`", from->name,
                    asset);
    if (from && strstr(asset, "://")) {
        plush_error_set(io->error, "%s needs an asset resolver, which plush lacks: use `usdcat --flatten`", asset);
        return NULL;
    }
    for (char *slash = wanted; from && (slash = strchr(slash, '\\'));) // As Windows writes paths.
        *slash = '/';
    char *arguments = strstr(wanted, ":SDF_FORMAT_ARGS:");
    if (arguments)
        *arguments = 0;
    if (from && from->package && *wanted != '/') {
        const char *beside = member_path(io->arena, plush_format(io->arena, "%s/..", from->member), wanted);
        const UsdLayer *layer = open_member(layers, from->package, beside);
        return layer ? layer : open_member(layers, from->package, member_path(io->arena, "", wanted));
    }
    char *member = from && string_ends(wanted, "]") ? strchr(wanted, '[') : NULL;
    if (member) {
        wanted[strlen(wanted) - 1] = 0;
        *member++ = 0;
    }
    const char *path =
        from ? path_join(io->arena, path_folder(io->arena, from->path), wanted) : path_absolute(io->arena, wanted);
    const PlushFile *file = plush_files_open(io->files, path, io->error);
    if (!file)
        return NULL;
    return starts_with(file, "PK\3\4") ? open_member(layers, path, member) : load(layers, file, NULL, NULL);
}
