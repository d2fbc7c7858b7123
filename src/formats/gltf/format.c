// The glTF entry in the table of formats.
#include "formats/gltf/gltf.h"
#include "formats/gltf/writer.h"

static void gltf_open_source(FormatIo *io, Source *source)
{
    asset_open(io, source, gltf_load(io, source->options.path));
}

static Clip gltf_read_clip(FormatIo *io, const ClipOptions *options)
{
    return asset_clip(io, options, gltf_load(io, options->path));
}

static void gltf_add(FormatIo *io, Target *target, const PlushValue *value, double frame)
{
    (void)frame;
    gltf_write(io, target->options.path, value, NULL);
}

static void gltf_write_clip(FormatIo *io, const ClipOptions *options, const Clip *clip)
{
    gltf_write(io, options->path, options->skinned, clip);
}

const Format FORMAT_GLTF = {{".gltf", ".glb"},           .in_seconds = true,           .holds_morphs = true,
                            .open = gltf_open_source,    .read = asset_read,           .add = gltf_add,
                            .read_clip = gltf_read_clip, .write_clip = gltf_write_clip};
