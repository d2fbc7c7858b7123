#include "geo/attribute.h"

#include "value/part.h"
#include "value/select.h"

size_t type_width(PlushType type)
{
    return type == PLUSH_TYPE_TEXT ? 0 : type_scalar(type) == SCALAR_FLOAT ? plush_type_size(type) / sizeof(float) : 1;
}

static double read_number(const void *items, Scalar scalar, size_t index)
{
    switch (scalar) {
    case SCALAR_BYTE:
        return ((const uint8_t *)items)[index];
    case SCALAR_INT:
        return ((const int32_t *)items)[index];
    case SCALAR_FLOAT:
        return ((const float *)items)[index];
    default:
        return ((const double *)items)[index];
    }
}

static void write_number(void *items, Scalar scalar, size_t index, double number)
{
    if (scalar == SCALAR_BYTE)
        ((uint8_t *)items)[index] = number >= 0.5;
    else if (scalar == SCALAR_INT)
        ((int32_t *)items)[index] = (int32_t)fmin(fmax(round(number), INT32_MIN), INT32_MAX);
    else if (scalar == SCALAR_FLOAT)
        ((float *)items)[index] = (float)number;
    else
        ((double *)items)[index] = number;
}

void type_store(PlushType type, void *items, size_t index, double number)
{
    write_number(items, type_scalar(type), index, number);
}

double attribute_number(const PlushAttribute *attribute, size_t item, size_t component)
{
    return read_number(attribute->items, type_scalar(attribute->type), item * type_width(attribute->type) + component);
}

double attribute_size(const PlushAttribute *attribute, size_t item)
{
    size_t width = type_width(attribute->type);
    if (width == 1)
        return attribute_number(attribute, item, 0);
    double sum = 0;
    for (size_t c = 0; c < width; c++)
        sum += attribute_number(attribute, item, c) * attribute_number(attribute, item, c);
    return sqrt(sum);
}

bool attribute_is_within(const PlushAttribute *attribute, size_t item, double least, double most)
{
    double size = attribute_size(attribute, item);
    return type_scalar(attribute->type) == SCALAR_FLOAT ? (float)size >= (float)least && (float)size <= (float)most
                                                        : size >= least && size <= most;
}

float *attribute_floats(PlushArena *arena, const PlushAttribute *attribute)
{
    size_t count = attribute->count * type_width(attribute->type);
    float *numbers = PLUSH_NEW_RAW(arena, float, count);
    Scalar scalar = type_scalar(attribute->type);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (float)read_number(attribute->items, scalar, i);
    return numbers;
}

// Gives the attribute fresh items for the part's elements, and returns them.
static void *renew(PlushArena *arena, const PlushPart *part, PlushAttribute *attribute)
{
    attribute->count = plush_part_count(part, attribute->domain);
    void *items =
        buffer_create(arena, attribute->count, plush_type_size(attribute->type), type_scalar(attribute->type));
    attribute->items = items;
    return items;
}

static void make_unit(const PlushAttribute *attribute, Vec3 *items)
{
    for (size_t i = 0; attribute->type == PLUSH_TYPE_NORMAL && i < attribute->count; i++)
        items[i] = vec3_unit(items[i]);
}

PlushAttribute attribute_of_floats(PlushArena *arena, const PlushPart *part, const char *name, PlushDomain domain,
                                   PlushType type, const float *numbers)
{
    PlushAttribute attribute = {name, domain, type};
    void *items = renew(arena, part, &attribute);
    Scalar scalar = type_scalar(type);
    for (size_t i = 0, count = attribute.count * type_width(type); i < count; i++)
        write_number(items, scalar, i, numbers[i]);
    make_unit(&attribute, items);
    return attribute;
}

static void lay_text(PlushArena *arena, PlushPart *part, const PlushAttribute *under, const PlushAttribute *over,
                     const float *weights)
{
    const char **strings = PLUSH_NEW_RAW(arena, const char *, over->count);
    for (size_t i = 0; i < over->count; i++)
        strings[i] = weights[i] >= 0.5F ? plush_attribute_text(over, i) : under ? plush_attribute_text(under, i) : "";
    plush_part_set_text(arena, part, over->name, over->domain, strings);
}

// The part's attribute of that name on the same domain, if it holds as many numbers and any of it is going to show.
static const PlushAttribute *find_under(PlushArena *arena, const PlushPart *part, const PlushAttribute *over,
                                        const float *weights)
{
    const PlushAttribute *old = plush_part_find(part, over->name);
    size_t covered = 0;
    while (covered < over->count && weights[covered] == 1)
        covered++;
    if (!old || covered == over->count || type_width(old->type) != type_width(over->type) ||
        old->count != plush_part_count(part, old->domain))
        return NULL;
    PlushAttribute under = attribute_promote(arena, part, old, over->domain, REDUCE_MEAN);
    return PLUSH_COPY(arena, PlushAttribute, &under, 1);
}

void attribute_lay(PlushArena *arena, PlushPart *part, PlushAttribute over, const float *weights)
{
    const PlushAttribute *under = find_under(arena, part, &over, weights);
    if (over.type == PLUSH_TYPE_TEXT) {
        lay_text(arena, part, under, &over, weights);
        return;
    }
    PlushAttribute laid = over;
    void *items = renew(arena, part, &laid);
    Scalar scalar = type_scalar(over.type), old_scalar = type_scalar(under ? under->type : over.type);
    size_t width = type_width(over.type);
    for (size_t i = 0; i < over.count; i++) {
        double weight = scalar == SCALAR_BYTE || scalar == SCALAR_INT ? weights[i] >= 0.5F : weights[i];
        for (size_t k = i * width; k < (i + 1) * width; k++)
            write_number(items, scalar, k,
                         weight * read_number(over.items, scalar, k) +
                             (under ? (1 - weight) * read_number(under->items, old_scalar, k) : 0));
    }
    make_unit(&laid, items);
    plush_part_share(arena, part, laid);
}

// Each element has one other, or none if `items` is NULL.
static Adjacency one_each(PlushArena *arena, size_t count, const int32_t *items)
{
    return (Adjacency){count, items ? sets_create(arena, count + 1) : PLUSH_NEW(arena, int32_t, count + 1), items};
}

Adjacency part_relate(PlushArena *arena, const PlushPart *part, PlushDomain from, PlushDomain to)
{
    size_t from_count = plush_part_count(part, from), count = plush_part_count(part, to);
    if (from_count == 0 || count == 0)
        return one_each(arena, count, NULL);
    if (from == to)
        return one_each(arena, count, sets_create(arena, count));
    if (from == PLUSH_ON_PART)
        return one_each(arena, count, PLUSH_NEW(arena, int32_t, count));
    if (to == PLUSH_ON_PART)
        return adjacency_invert(arena, PLUSH_NEW(arena, int32_t, from_count), from_count, 1);
    if (to == PLUSH_ON_FACE)
        return (Adjacency){count, part->starts,
                           from == PLUSH_ON_POINT && part->corner_count ? part->corners
                                                                        : sets_create(arena, from_count)};
    if (to == PLUSH_ON_CORNER)
        return one_each(arena, count, from == PLUSH_ON_POINT ? part->corners : corner_faces(arena, part));
    return from == PLUSH_ON_FACE ? part_point_faces(arena, part)
                                 : adjacency_invert(arena, part->corners, from_count, count);
}

static double reduce(double so_far, double next, Reduction reduction)
{
    return reduction == REDUCE_LEAST      ? fmin(so_far, next)
           : reduction == REDUCE_GREATEST ? fmax(so_far, next)
           : reduction == REDUCE_FIRST    ? so_far
                                          : so_far + next;
}

PlushAttribute attribute_promote(PlushArena *arena, const PlushPart *part, const PlushAttribute *attribute,
                                 PlushDomain to, Reduction reduction)
{
    if (attribute->domain == to)
        return *attribute;
    Adjacency sources = attribute->count ? part_relate(arena, part, attribute->domain, to)
                                         : one_each(arena, plush_part_count(part, to), NULL);
    PlushAttribute promoted = *attribute;
    promoted.domain = to;
    void *items = renew(arena, part, &promoted);
    Scalar scalar = type_scalar(promoted.type);
    size_t width = max_size(type_width(promoted.type), 1);
    reduction = promoted.type == PLUSH_TYPE_TEXT ? REDUCE_FIRST : reduction;
    for (size_t i = 0; i < promoted.count; i++)
        for (size_t c = 0; c < width; c++) {
            int32_t first = sources.starts[i], count = sources.starts[i + 1] - first;
            double result = 0;
            for (int32_t k = 0; k < count; k++) {
                double next = read_number(attribute->items, scalar, (size_t)sources.items[first + k] * width + c);
                result = k ? reduce(result, next, reduction) : next;
            }
            write_number(items, scalar, i * width + c, reduction == REDUCE_MEAN && count ? result / count : result);
        }
    make_unit(&promoted, items);
    return promoted;
}

const Vec3 *part_centres(PlushArena *arena, const PlushPart *part, const Vec3 *points, PlushDomain domain)
{
    PlushAttribute places = {"P", PLUSH_ON_POINT, PLUSH_TYPE_POSITION, part->point_count, points};
    return attribute_promote(arena, part, &places, domain, REDUCE_MEAN).items;
}

static PlushPart as_points(PlushArena *arena, const PlushPart *part)
{
    PlushPart points = {part->name, PLUSH_POINTS, part->origin, part->point_count, .points = part->points};
    for (const PlushAttribute *own = part->attributes; own < part->attributes + part->attribute_count; own++)
        plush_part_share(
            arena, &points,
            own->domain == PLUSH_ON_PART ? *own : attribute_promote(arena, part, own, PLUSH_ON_POINT, REDUCE_MEAN));
    return points;
}

PlushPart value_as_points(PlushArena *arena, const PlushValue *value)
{
    PlushPart *parts = PLUSH_NEW_RAW(arena, PlushPart, value->part_count);
    for (size_t i = 0; i < value->part_count; i++)
        parts[i] = as_points(arena, &value->parts[i]);
    return value->part_count ? part_join(arena, parts, value->part_count) : (PlushPart){"", PLUSH_POINTS};
}
