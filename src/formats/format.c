#include "formats/format.h"

#include "base/encoding.h"
#include "base/guard.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/text.h"
#include "value/clip.h"

#include <stdio.h>
#include <strings.h>

enum { MOST_WARNINGS = 20, USUAL_FPS = 24 };

static const Format *const FORMATS[] = {&FORMAT_USD, &FORMAT_OBJ, &FORMAT_PLY, &FORMAT_BVH, &FORMAT_GLTF, &FORMAT_FBX};

const Format *format_for(const char *path, PlushError *error)
{
    char known[256] = "";
    for (size_t i = 0, used = 0; i < COUNT_OF(FORMATS); i++)
        for (const char *const *extension = FORMATS[i]->extensions; *extension; extension++) {
            if (!strcasecmp(*extension, path_extension(path)))
                return FORMATS[i];
            used += (size_t)snprintf(known + used, sizeof known - used, " %s", *extension);
        }
    plush_error_set(error, "cannot tell the format of '%s': its name should end in one of%s", path, known);
    return NULL;
}

// The arguments of a call that is made under a guard.
typedef struct {
    FormatIo *io;
    Source *opening;
    const Source *source;
    Target *target;
    const PlushValue *in;
    PlushValue *out;
    double frame;
    const Format *format;
    const ClipOptions *options;
    const Clip *clip_in;
    Clip *clip_out;
    const ReadOptions *parsing;
    const void **parsed;
} Call;

static bool dispatch(void *context, PlushError *error)
{
    (void)error;
    const Call *call = context;
    if (call->clip_out)
        *call->clip_out = call->format->read_clip(call->io, call->options);
    else if (call->clip_in)
        call->format->write_clip(call->io, call->options, call->clip_in);
    else if (call->parsing)
        *call->parsed = call->format->parse(call->io, call->parsing);
    else if (call->opening)
        call->opening->format->open(call->io, call->opening);
    else if (call->source)
        call->source->format->read(call->io, call->source, call->frame, call->out);
    else if (call->in)
        call->target->format->add(call->io, call->target, call->in, call->frame);
    else
        call->target->format->finish(call->io, call->target);
    return true;
}

static bool guarded(Call call) { return plush_guard(dispatch, &call, call.io->error); }

const void *format_parse(FormatIo *io, const Format *format, const ReadOptions *options)
{
    const void *parsed = NULL;
    guarded((Call){io, .format = format, .parsing = options, .parsed = &parsed});
    return parsed;
}

bool format_open(FormatIo *io, const ReadOptions *options, Source *source)
{
    *source = (Source){format_for(options->path, io->error), *options, .first = 1, .last = 1, .fps = USUAL_FPS};
    if (source->format && !source->format->read)
        return plush_error_set(io->error, "%s holds motion and no geometry: use read_clip", path_name(options->path));
    source->options.path = string_copy(io->arena, options->path);
    source->options.prims = string_copy(io->arena, options->prims ? options->prims : "");
    bool opened = source->format && (!source->format->open || guarded((Call){io, .opening = source}));
    source->options.purposes = NULL; // Only `open` may use what was not copied.
    source->options.variants = NULL;
    source->options.animation = NULL;
    return opened;
}

bool format_read(FormatIo *io, const Source *source, double frame, PlushValue *value)
{
    return guarded((Call){io, .source = source, .out = value, .frame = frame});
}

bool format_start(FormatIo *io, const WriteOptions *options, Target *target)
{
    const Format *format = format_for(options->path, io->error);
    const char *name = path_name(options->path), *extension = path_extension(name);
    bool layered = options->over && *options->over;
    if (!format)
        return false;
    if (!format->read)
        return plush_error_set(io->error, "cannot write %s: %s files hold clips, so use write_clip", name, extension);
    if (!format->add)
        return plush_error_set(io->error, "cannot write %s: %s files are only read", name, extension);
    if (layered && format != &FORMAT_USD)
        return plush_error_set(io->error, "cannot write %s over another file: only USD has layers", name);
    *target = (Target){format, *options, io->arena};
    target->options.path = string_copy(io->arena, options->path);
    target->options.over = layered ? string_copy(io->arena, options->over) : NULL;
    PlushData variants = options->variants ? plush_data_copy(io->arena, options->variants) : PLUSH_DATA_EMPTY_RECORD;
    target->options.variants = PLUSH_COPY(io->arena, PlushData, &variants, 1);
    return true;
}

bool format_add(FormatIo *io, Target *target, const PlushValue *value, double frame)
{
    for (size_t i = 0; i < value->part_count; i++)
        if (value->parts[i].kind == PLUSH_MORPHS && !target->format->holds_morphs)
            return plush_error_set(io->error,
                                   "cannot write morphs to %s: use glTF, or write what a `morph` makes of them",
                                   path_name(target->options.path));
    return guarded((Call){io, .target = target, .in = value, .frame = frame});
}

bool format_finish(FormatIo *io, Target *target)
{
    return !target->format->finish || guarded((Call){io, .target = target});
}

bool format_read_clip(FormatIo *io, const ClipOptions *options, Clip *clip)
{
    const Format *format = format_for(options->path, io->error);
    if (format && !format->read_clip)
        return plush_error_set(io->error, "cannot read a clip from %s: %s files hold no skeleton",
                               path_name(options->path), path_extension(options->path));
    return format && guarded((Call){io, .format = format, .options = options, .clip_out = clip});
}

bool format_write_clip(FormatIo *io, const ClipOptions *options, const Clip *clip)
{
    const Format *format = format_for(options->path, io->error);
    const char *name = path_name(options->path);
    if (format && !format->write_clip)
        return plush_error_set(io->error, "cannot write a clip to %s: use BVH, USD or glTF", name);
    if (format && *options->over && format != &FORMAT_USD)
        return plush_error_set(io->error, "cannot write %s over another file: only USD has layers", name);
    return format && guarded((Call){io, .format = format, .options = options, .clip_in = clip});
}

void format_warn(FormatIo *io, const char *format, ...)
{
    if (io->warnings.count >= MOST_WARNINGS) {
        io->warnings.items[MOST_WARNINGS - 1] = "there are more warnings, which are not shown";
        return;
    }
    Text text = {io->arena};
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&text, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < io->warnings.count; i++)
        if (string_equal(io->warnings.items[i], text_string(&text)))
            return;
    LIST_PUSH(io->arena, &io->warnings, text_string(&text));
}

void format_check(FormatIo *io, bool done)
{
    if (done)
        return;
    PlushError cause = *io->error;
    guard_raise("%s", cause.message);
}

const PlushFile *format_open_file(FormatIo *io, const char *path)
{
    const PlushFile *file = plush_files_open(io->files, path, io->error);
    format_check(io, file != NULL);
    return file;
}

PlushSink *format_create_file(FormatIo *io, const char *path)
{
    PlushSink *sink = plush_files_create(io->files, path, io->error);
    format_check(io, sink != NULL);
    return sink;
}

const char *format_text(PlushArena *arena, const PlushFile *file, const char *name)
{
    PlushError error;
    size_t size = plush_file_size(file);
    const char *text = plush_file_read_all(arena, file, &error);
    if (!text)
        guard_raise("%s", error.message);
    size_t length = strlen(text);
    if (length == size)
        return text + (string_starts(text, "\xEF\xBB\xBF") ? 3 : 0);
    Decoded decoded;
    if (length > 3 || !encoding_decode(arena, text, size, &decoded, &error))
        guard_raise("%s is damaged, or is not the kind of file that its name says: byte %zu is zero", name, length);
    return decoded.text;
}

const bool *format_choose(FormatIo *io, const ReadOptions *options, const char *const *names, size_t count)
{
    bool *chosen = PLUSH_NEW(io->arena, bool, count);
    if (!*options->prims)
        return memset(chosen, true, count);
    if (!pattern_select(io->arena, options->prims, names, count, options->allow_empty, "prim", chosen, io->error))
        format_check(io, plush_error_prefix(io->error, "%s", path_brief(io->arena, options->path)));
    const char *nearest = count && !memchr(chosen, true, count) ? spelling_nearest(options->prims, names, count) : NULL;
    if (nearest && spelling_distance(options->prims, nearest) <= 2)
        format_warn(io, "no prim matches %s, which `allow_empty` lets pass: did you mean %s?", options->prims, nearest);
    return chosen;
}

void format_keep_chosen(FormatIo *io, const ReadOptions *options, const PlushValue *all, PlushValue *chosen)
{
    const char **names = PLUSH_NEW_RAW(io->arena, const char *, all->part_count);
    for (size_t i = 0; i < all->part_count; i++)
        names[i] = all->parts[i].name;
    const bool *flags = format_choose(io, options, names, all->part_count);
    for (size_t i = 0; i < all->part_count; i++)
        if (flags[i])
            plush_value_add(io->arena, chosen, &all->parts[i]);
}

const char *format_part_name(PlushArena *arena, const char *path)
{
    const char *name = path_name(path);
    size_t length = strlen(name) - strlen(path_extension(name));
    while (length && strchr("0123456789._- ", name[length - 1]))
        length--;
    return length ? plush_format(arena, "/%.*s", (int)length, name) : "/object";
}
