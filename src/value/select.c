#include "value/select.h"

#include "base/list.h"
#include "base/vec.h"
#include "value/part.h"

#include <string.h>

enum { GRAIN = 1 << 15 };

typedef struct {
    char *to;
    const char *from;
    size_t size;
    const int32_t *sources;
} Gather;

static inline void gather_items(const Gather *job, PlushChunk chunk, size_t size)
{
    for (size_t i = chunk.begin; i < chunk.end; i++)
        if (job->sources[i] < 0)
            memset(job->to + i * size, 0, size);
        else
            memcpy(job->to + i * size, job->from + (size_t)job->sources[i] * size, size);
}

// The common sizes are spelt out so that their copies are inlined.
static void gather_chunk(void *context, PlushChunk chunk)
{
    const Gather *job = context;
    if (job->size == sizeof(float))
        gather_items(job, chunk, sizeof(float));
    else if (job->size == sizeof(Vec3))
        gather_items(job, chunk, sizeof(Vec3));
    else
        gather_items(job, chunk, job->size);
}

static void gather(void *to, const void *from, size_t size, const int32_t *sources, size_t count)
{
    plush_parallel(count, GRAIN, gather_chunk, &(Gather){to, from, size, sources});
}

static void shift_positions(Vec3 *positions, size_t count, const PlushPart *from, const PlushPart *to)
{
    if (vec3d_equal(from->origin, to->origin))
        return;
    Vec3d shift = vec3d_sub(from->origin, to->origin);
    for (size_t i = 0; i < count; i++)
        positions[i] = vec3_from(vec3d_add(vec3d_from(positions[i]), shift));
}

// Gives `to` an attribute like this one, and returns its unfilled items.
static void *add_like(PlushArena *arena, PlushPart *to, PlushAttribute like)
{
    like.count = plush_part_count(to, like.domain);
    void *items = buffer_create(arena, like.count, plush_type_size(like.type), type_scalar(like.type));
    like.items = items;
    plush_part_share(arena, to, like);
    return items;
}

void part_gather_attributes(PlushArena *arena, PlushPart *to, const PlushPart *from, PlushDomain domain,
                            const int32_t *sources)
{
    const PlushPart source = *from; // `to` may be `from`.
    size_t count = plush_part_count(to, domain);
    for (size_t i = 0; i < source.attribute_count; i++) {
        const PlushAttribute *attribute = &source.attributes[i];
        if (attribute->domain != domain)
            continue;
        void *items = add_like(arena, to, *attribute);
        gather(items, attribute->items, plush_type_size(attribute->type), sources, count);
        if (attribute->type == PLUSH_TYPE_POSITION)
            shift_positions(items, count, &source, to);
    }
}

typedef struct {
    void *to;
    const PlushAttribute *from;
    const int32_t *starts, *sources;
    const float *weights;
} Blend;

static void blend_floats(const Blend *job, size_t i)
{
    size_t width = plush_type_size(job->from->type) / sizeof(float);
    float *sum = memset((float *)job->to + i * width, 0, width * sizeof(float));
    for (int32_t k = job->starts[i]; k < job->starts[i + 1]; k++)
        for (size_t c = 0; c < width; c++)
            sum[c] += job->weights[k] * ((const float *)job->from->items)[(size_t)job->sources[k] * width + c];
    if (job->from->type == PLUSH_TYPE_NORMAL)
        *(Vec3 *)sum = vec3_unit(*(Vec3 *)sum);
}

static void blend_doubles(const Blend *job, size_t i)
{
    double sum = 0;
    for (int32_t k = job->starts[i]; k < job->starts[i + 1]; k++)
        sum += job->weights[k] * ((const double *)job->from->items)[job->sources[k]];
    ((double *)job->to)[i] = sum;
}

static void take_heaviest(const Blend *job, size_t i)
{
    size_t size = plush_type_size(job->from->type);
    char *to = memset((char *)job->to + i * size, 0, size);
    int32_t heaviest = job->starts[i];
    for (int32_t k = heaviest; k < job->starts[i + 1]; k++)
        heaviest = job->weights[k] > job->weights[heaviest] ? k : heaviest;
    if (heaviest < job->starts[i + 1])
        memcpy(to, (const char *)job->from->items + (size_t)job->sources[heaviest] * size, size);
}

static void blend_chunk(void *context, PlushChunk chunk)
{
    const Blend *job = context;
    Scalar scalar = type_scalar(job->from->type);
    for (size_t i = chunk.begin; i < chunk.end; i++)
        (scalar == SCALAR_FLOAT ? blend_floats : scalar == SCALAR_DOUBLE ? blend_doubles : take_heaviest)(job, i);
}

void part_blend_attributes(PlushArena *arena, PlushPart *to, const PlushPart *from, PlushDomain domain,
                           const int32_t *starts, const int32_t *sources, const float *weights)
{
    const PlushPart source = *from;
    size_t count = plush_part_count(to, domain);
    for (size_t i = 0; i < source.attribute_count; i++) {
        const PlushAttribute *attribute = &source.attributes[i];
        if (attribute->domain != domain)
            continue;
        Blend job = {add_like(arena, to, *attribute), attribute, starts, sources, weights};
        plush_parallel(count, GRAIN, blend_chunk, &job);
        if (attribute->type == PLUSH_TYPE_POSITION)
            shift_positions(job.to, count, &source, to);
    }
}

static void take_points(PlushArena *arena, PlushPart *to, const PlushPart *from, const int32_t *points, size_t count)
{
    gather(plush_part_new_points(arena, to, count), from->points, sizeof(Vec3), points, count);
    part_gather_attributes(arena, to, from, PLUSH_ON_POINT, points);
}

// Gives `to` the faces and their attributes, and returns the source of each of their corners or curve points.
static IndexList take_runs(PlushArena *arena, PlushPart *to, const PlushPart *from, const int32_t *faces, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += (size_t)(from->starts[faces[i] + 1] - from->starts[faces[i]]);
    IndexList members = {PLUSH_NEW_RAW(arena, int32_t, total), 0, total};
    int32_t *starts = plush_part_new_starts(arena, to, count);
    for (size_t i = 0; i < count; i++) {
        for (int32_t k = from->starts[faces[i]]; k < from->starts[faces[i] + 1]; k++)
            members.items[members.count++] = k;
        starts[i + 1] = (int32_t)members.count;
    }
    part_gather_attributes(arena, to, from, PLUSH_ON_FACE, faces);
    return members;
}

// Returns each point's new number.
static const int32_t *take_flagged_points(PlushArena *arena, PlushPart *to, const PlushPart *from, const uint8_t *keep)
{
    int32_t *renumbered = PLUSH_NEW_RAW(arena, int32_t, from->point_count + 1);
    int32_t *kept = PLUSH_NEW_RAW(arena, int32_t, from->point_count);
    int32_t count = 0;
    for (size_t i = 0; i < from->point_count; i++) {
        renumbered[i] = count;
        if (keep[i])
            kept[count++] = (int32_t)i;
    }
    renumbered[from->point_count] = count;
    take_points(arena, to, from, kept, (size_t)count);
    return renumbered;
}

static void take_corners(PlushArena *arena, PlushPart *to, const PlushPart *from, IndexList sources,
                         const int32_t *renumbered)
{
    int32_t *corners = plush_part_new_corners(arena, to, sources.count);
    for (size_t i = 0; i < sources.count; i++)
        corners[i] = renumbered[from->corners[sources.items[i]]];
    part_gather_attributes(arena, to, from, PLUSH_ON_CORNER, sources.items);
}

PlushPart part_take_faces(PlushArena *arena, const PlushPart *part, const int32_t *faces, size_t count)
{
    PlushPart taken = *part;
    IndexList members = take_runs(arena, &taken, part, faces, count);
    if (part->kind == PLUSH_CURVES) {
        take_points(arena, &taken, part, members.items, members.count);
        return taken;
    }
    uint8_t *used = PLUSH_NEW(arena, uint8_t, part->point_count);
    for (size_t i = 0; i < members.count; i++)
        used[part->corners[members.items[i]]] = 1;
    take_corners(arena, &taken, part, members, take_flagged_points(arena, &taken, part, used));
    return taken;
}

PlushPart part_keep_points(PlushArena *arena, const PlushPart *part, const uint8_t *keep)
{
    PlushPart kept = *part;
    const int32_t *renumbered = take_flagged_points(arena, &kept, part, keep);
    if (!part->starts)
        return kept;

    bool curves = part->kind == PLUSH_CURVES;
    IndexList faces = {0};
    for (size_t face = 0; face < part->face_count; face++) {
        bool stays = !curves || renumbered[part->starts[face + 1]] > renumbered[part->starts[face]];
        for (int32_t k = part->starts[face]; !curves && k < part->starts[face + 1]; k++)
            stays &= keep[part->corners[k]] != 0;
        if (stays)
            LIST_PUSH(arena, &faces, (int32_t)face);
    }
    if (!curves) {
        take_corners(arena, &kept, part, take_runs(arena, &kept, part, faces.items, faces.count), renumbered);
        return kept;
    }
    int32_t *starts = plush_part_new_starts(arena, &kept, faces.count);
    for (size_t i = 0; i < faces.count; i++)
        starts[i + 1] = renumbered[part->starts[faces.items[i] + 1]];
    part_gather_attributes(arena, &kept, part, PLUSH_ON_FACE, faces.items);
    return kept;
}

static bool is_constant(const PlushAttribute *attribute)
{
    return attribute && attribute->domain == PLUSH_ON_PART && attribute->count == 1;
}

// One value for the whole part serves for any domain.
static const PlushAttribute *find_like(const PlushPart *part, const PlushAttribute *like)
{
    const PlushAttribute *found = plush_part_find(part, like->name);
    return found && (found->domain == like->domain || is_constant(found)) && found->type == like->type ? found : NULL;
}

static void join_text(PlushArena *arena, PlushPart *joined, const PlushPart *parts, size_t count,
                      const PlushAttribute *like)
{
    const char **strings = PLUSH_NEW_RAW(arena, const char *, plush_part_count(joined, like->domain)), **next = strings;
    for (size_t p = 0; p < count; p++) {
        const PlushAttribute *own = find_like(&parts[p], like);
        for (size_t i = 0; i < plush_part_count(&parts[p], like->domain); i++)
            *next++ = own ? plush_attribute_text(own, is_constant(own) ? 0 : i) : "";
    }
    plush_part_set_text(arena, joined, like->name, like->domain, strings);
}

static void join_numbers(PlushArena *arena, PlushPart *joined, const PlushPart *parts, size_t count,
                         const PlushAttribute *like)
{
    char *next = plush_part_new_attribute(arena, joined, like->name, like->domain, like->type);
    for (size_t p = 0; p < count; p++) {
        const PlushAttribute *own = find_like(&parts[p], like);
        size_t items = plush_part_count(&parts[p], like->domain), size = items * plush_type_size(like->type);
        size_t run = is_constant(own) ? plush_type_size(like->type) : size;
        for (size_t done = 0; own && done < size; done += run)
            memcpy(next + done, own->items, run);
        if (own && like->type == PLUSH_TYPE_POSITION)
            shift_positions((Vec3 *)next, items, &parts[p], joined);
        next += size;
    }
}

static void join_elements(PlushArena *arena, PlushPart *joined, const PlushPart *parts, size_t count)
{
    size_t point_count = 0, face_count = 0, corner_count = 0;
    for (size_t p = 0; p < count; p++) {
        point_count += parts[p].point_count;
        face_count += parts[p].face_count;
        corner_count += parts[p].corner_count;
    }
    bool has_faces = joined->kind != PLUSH_POINTS, has_corners = has_faces && joined->kind != PLUSH_CURVES;
    Vec3 *points = plush_part_new_points(arena, joined, point_count);
    int32_t *starts = has_faces ? plush_part_new_starts(arena, joined, face_count) : NULL;
    int32_t *corners = has_corners ? plush_part_new_corners(arena, joined, corner_count) : NULL;

    int32_t first_point = 0;
    for (const PlushPart *part = parts; part < parts + count; part++) {
        if (part->point_count)
            memcpy(points + first_point, part->points, part->point_count * sizeof *points);
        shift_positions(points + first_point, part->point_count, part, joined);
        for (size_t i = 0; has_faces && i < part->face_count; i++, starts++)
            starts[1] = starts[0] + part->starts[i + 1] - part->starts[i];
        for (size_t i = 0; has_corners && i < part->corner_count; i++)
            *corners++ = first_point + part->corners[i];
        first_point += (int32_t)part->point_count;
    }
}

static void join_attribute(PlushArena *arena, PlushPart *joined, const PlushPart *parts, size_t count,
                           const PlushAttribute *like)
{
    if (!plush_part_find(joined, like->name))
        (like->type == PLUSH_TYPE_TEXT ? join_text : join_numbers)(arena, joined, parts, count, like);
}

static bool constants_equal(const PlushAttribute *a, const PlushAttribute *b)
{
    return a->type == PLUSH_TYPE_TEXT ? !strcmp(plush_attribute_text(a, 0), plush_attribute_text(b, 0))
                                      : !memcmp(a->items, b->items, plush_type_size(a->type));
}

// Moves an attribute of whole parts to their elements, if two of them disagree on it.
static void join_constants(PlushArena *arena, PlushPart *joined, const PlushPart *parts, size_t count, const char *name,
                           PlushDomain domain)
{
    const PlushAttribute *first = NULL;
    for (size_t p = 0; p < count; p++) {
        const PlushAttribute *own = plush_part_find(&parts[p], name);
        if (is_constant(own) && !first)
            first = own;
        else if (is_constant(own) && own->type == first->type && !constants_equal(first, own))
            join_attribute(arena, joined, parts, count, &(PlushAttribute){name, domain, own->type});
    }
}

PlushPart part_join(PlushArena *arena, const PlushPart *parts, size_t count)
{
    if (count == 1)
        return parts[0];
    PlushPart joined = {.name = parts[0].name, .kind = parts[0].kind, .origin = parts[0].origin};
    join_elements(arena, &joined, parts, count);
    for (size_t p = 0; p < count; p++)
        for (size_t i = 0; i < parts[p].attribute_count; i++)
            if (parts[p].attributes[i].domain != PLUSH_ON_PART)
                join_attribute(arena, &joined, parts, count, &parts[p].attributes[i]);
    join_constants(arena, &joined, parts, count, "Cd", PLUSH_ON_POINT);
    join_constants(arena, &joined, parts, count, "width", PLUSH_ON_POINT);
    join_constants(arena, &joined, parts, count, "material", joined.face_count ? PLUSH_ON_FACE : PLUSH_ON_POINT);
    for (size_t i = 0; i < parts[0].attribute_count; i++)
        if (!plush_part_find(&joined, parts[0].attributes[i].name))
            plush_part_share(arena, &joined, parts[0].attributes[i]);
    return joined;
}
