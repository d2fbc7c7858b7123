// Brings in meshes at rest, with their morph targets.
#include "base/path.h"
#include "nodes/io/io.h"
#include "value/morphs.h"

struct PlushParams {
    const char *file, *prims;
    PlushData variants;
    bool skin_weights, allow_empty;
};

static bool cook(PlushCook *cook, const PlushParams *params)
{
    FormatIo io = io_begin(cook);
    ReadOptions options = {params->file,        params->prims,  .variants = &params->variants,
                           params->allow_empty, .morphs = true, .weights = params->skin_weights};
    Source source;
    PlushValue read = {0};
    if (!io_end(cook, &io, format_open(&io, &options, &source) && format_read(&io, &source, FORMAT_REST, &read)))
        return false;
    size_t target_count = 0;
    for (size_t i = 0; i < read.part_count; i++) {
        Morphs morphs;
        if (!morphs_of_part(io.arena, &read.parts[i], &morphs, io.error))
            return false;
        PlushPart part = read.parts[i].kind == PLUSH_MORPHS ? read.parts[i] : morphs_part(io.arena, &morphs);
        plush_value_add(io.arena, plush_output(cook, "out"), &part);
        target_count += morphs.targets.count;
    }
    return target_count || params->allow_empty ||
           plush_fail(cook, "%s has no morph targets%s: use `read`, or set `allow_empty`", path_name(params->file),
                      *params->prims ? " on the chosen prims" : "");
}

PLUSH_NODE(read_morphs) = {
    .doc = "Reads meshes at rest with their morph targets: glTF's targets, or the blend shapes of FBX and UsdSkel.",
    .outputs = {{"out", PLUSH_MORPHS, "The parts that `read` would give, each with its targets, for `morph`."}},
    .params =
        {
            PLUSH_PATH(file, .required = true, .doc = "A glTF, FBX or USD file."),
            PLUSH_PATTERN(prims, .text = "", .doc = "The prims to read; by default, all."),
            PLUSH_RECORD(variants, .doc = "USD variants to choose, as for `read`."),
            PLUSH_BOOL(skin_weights, .doc = "Keeps skin weights too, for `skin` to use after `morph`."),
            PLUSH_BOOL(allow_empty, .doc = "Lets `prims` match nothing, and the parts have no targets."),
        },
    .cook = cook,
};
