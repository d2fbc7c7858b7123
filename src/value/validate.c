#include "value/validate.h"

#include "value/part.h"

#include <math.h>

typedef struct {
    size_t count, first;
} Culprits;

static Culprits find_not_finite(const void *buffer, size_t count)
{
    bool doubles = buffer_scalar(buffer) == SCALAR_DOUBLE;
    size_t width = buffer_size(buffer) / count / (doubles ? sizeof(double) : sizeof(float));
    Culprits found = {0};
    for (size_t item = count; item-- > 0;) {
        bool finite = true;
        for (size_t i = item * width; i < (item + 1) * width; i++)
            finite &= isfinite(doubles ? ((const double *)buffer)[i] : ((const float *)buffer)[i]) != 0;
        if (!finite)
            found = (Culprits){found.count + 1, item};
    }
    return found;
}

static bool check_finite(const void *buffer, size_t count, const char *name, const char *element, PlushError *error)
{
    if (buffer_facts(buffer).finite)
        return true;
    Culprits found = find_not_finite(buffer, count);
    return plush_error_set(error, "%s is NaN or infinite on %zu of %zu %ss, first on %s %zu", name, found.count, count,
                           element, element, found.first);
}

static bool check_faces(const PlushPart *part, PlushError *error)
{
    bool curves = part->kind == PLUSH_CURVES;
    const char *face = part_element_name(part, PLUSH_ON_FACE), *items = curves ? "points" : "corners";
    size_t total = curves ? part->point_count : part->corner_count;
    if (part->starts[0] != 0 || (size_t)part->starts[part->face_count] != total)
        return plush_error_set(error, "its %ss span %s %d to %d, but it has %zu", face, items, part->starts[0],
                               part->starts[part->face_count], total);

    int32_t least = curves ? 1 : part->kind == PLUSH_TETS ? 4 : 3, most = part->kind == PLUSH_TETS ? 4 : INT32_MAX;
    BufferFacts facts = buffer_facts(part->starts);
    if (facts.low >= 0 && facts.least_step >= least && facts.greatest_step <= most)
        return true;
    for (size_t i = 0; i < part->face_count; i++) {
        long size = (long)part->starts[i + 1] - part->starts[i];
        if (size < least || size > most)
            return plush_error_set(error, "%s %zu has %ld %s, and needs %d", face, i, size, items, least);
    }
    return true;
}

static bool check_corners(const PlushPart *part, PlushError *error)
{
    BufferFacts facts = buffer_facts(part->corners);
    return !part->corner_count || (facts.low >= 0 && (size_t)facts.high < part->point_count) ||
           plush_error_set(error, "a corner is on point %d, but there are %zu points",
                           facts.low < 0 ? facts.low : facts.high, part->point_count);
}

static bool text_is_sound(const PlushAttribute *attribute)
{
    size_t size = buffer_size(attribute->text);
    BufferFacts facts = buffer_facts(attribute->items);
    return !attribute->count || (facts.low >= 0 && (size_t)facts.high < size && !attribute->text[size - 1]);
}

static bool check_attribute(const PlushPart *part, const PlushAttribute *attribute, PlushError *error)
{
    const char *element = part_element_name(part, attribute->domain);
    size_t wanted = plush_part_count(part, attribute->domain);
    if (attribute->domain != PLUSH_ON_PART && attribute->count != wanted)
        return plush_error_set(error, "%s has %zu items for %zu %ss", attribute->name, attribute->count, wanted,
                               element);
    if (attribute->type == PLUSH_TYPE_TEXT && !text_is_sound(attribute))
        return plush_error_set(error, "%s points outside its text", attribute->name);
    return check_finite(attribute->items, attribute->count, attribute->name, element, error);
}

bool part_validate(const PlushPart *part, PlushError *error)
{
    if (__builtin_popcount(part->kind) != 1 || !(part->kind & PLUSH_ANY))
        return plush_error_set(error, "it has no kind");
    if (!isfinite(part->origin.x + part->origin.y + part->origin.z))
        return plush_error_set(error, "its origin is NaN or infinite");
    if (!check_finite(part->points, part->point_count, "P", "point", error) || !check_corners(part, error))
        return false;
    if (part->kind & (PLUSH_MESH | PLUSH_CURVES | PLUSH_TETS) && !check_faces(part, error))
        return false;
    for (size_t i = 0; i < part->attribute_count; i++)
        if (!check_attribute(part, &part->attributes[i], error))
            return false;
    return true;
}
