// Primvars, and what else a prim says of its elements, as our attributes.
#include "base/text.h"
#include "formats/usd/names.h"
#include "formats/usd/shape.h"
#include "value/part.h"

enum { MOST_PRIMVARS = 1000 }; // With subsets, each of which takes a flag on every face.

static const char *interpolation_of(PlushArena *arena, const UsdPrim *holder, const char *property)
{
    const char *usual = string_starts(property, "primvars:") ? "constant" : "vertex";
    return usd_text(usd_metadata(arena, &holder->opinions, property, "interpolation"), usual);
}

static void add_primvar(UsdMoment *moment, UsdPrimvars *list, Map *taken, UsdPrimvar primvar)
{
    void **slot = map_slot_name(moment->arena, taken, primvar.name);
    if (!*slot)
        LIST_PUSH(moment->arena, list, primvar);
    *slot = taken;
}

// Texture coordinates go by many names. The first set also stands in for `st`.
static void add_st(UsdMoment *moment, UsdPrimvars *list, Map *taken)
{
    for (size_t i = 0; i < list->count; i++) {
        UsdPrimvar other = list->items[i];
        UsdValue type = usd_metadata(moment->arena, &other.holder->opinions, other.property, "typeName");
        if (string_starts(usd_text(type, ""), "texCoord2"))
            add_primvar(moment, list, taken, (UsdPrimvar){other.holder, other.property, "st"});
    }
}

UsdPrimvars usd_primvars_of(UsdMoment *moment, const UsdPrim *prim)
{
    UsdPrimvars list = {0};
    Map taken = {0};
    for (const UsdPrim *holder = prim; holder->parent; holder = holder->parent) {
        NameList properties = usd_property_names(moment->arena, holder, "primvars:");
        for (size_t i = 0; i < properties.count; i++) {
            const char *property = properties.items[i];
            bool reaches = (holder == prim && !usd_is_solid(prim->type)) ||
                           string_equal(interpolation_of(moment->arena, holder, property), "constant");
            if (reaches && !string_starts(property, "primvars:skel:") && !string_ends(property, ":indices") &&
                usd_has(moment, holder, property))
                add_primvar(moment, &list, &taken, (UsdPrimvar){holder, property, usd_our_name(property)});
        }
    }
    for (const UsdAlias *alias = USD_ALIASES; alias->ours; alias++)
        if (!string_starts(alias->property, "primvars:") && usd_has(moment, prim, alias->property))
            add_primvar(moment, &list, &taken, (UsdPrimvar){prim, alias->property, alias->ours});
    for (size_t i = 0; i < prim->children.count; i++)
        if (string_equal(prim->children.items[i]->type, "GeomSubset"))
            add_primvar(moment, &list, &taken,
                        (UsdPrimvar){prim->children.items[i], "indices", prim->children.items[i]->name});
    add_st(moment, &list, &taken);
    if (list.count > MOST_PRIMVARS)
        format_warn(moment->clips.io, "%s: only the first %d of its %zu primvars and subsets are read", prim->path,
                    MOST_PRIMVARS, list.count);
    list.count = min_size(list.count, MOST_PRIMVARS);
    return list;
}

// A subset, or the holes.
static void read_group(UsdMoment *moment, UsdShape *shape, const UsdPrimvar *primvar)
{
    const char *element = usd_get_token(moment, primvar->holder, "elementType", "face");
    bool on_points = string_equal(element, "point");
    UsdValue indices = usd_as(moment->arena, usd_get(moment, primvar->holder, primvar->property), USD_INT, 1);
    if (!on_points && !string_equal(element, shape->part.kind == PLUSH_TETS ? "tetrahedron" : "face"))
        return;
    if (!indices.count && string_equal(primvar->property, "holeIndices"))
        return;
    size_t count = on_points ? shape->part.point_count : shape->file_faces;
    uint8_t *listed = PLUSH_NEW(moment->arena, uint8_t, count);
    for (size_t i = 0; i < indices.count; i++)
        if ((size_t)indices.ints[i] < count)
            listed[indices.ints[i]] = 1;
    PlushDomain domain = on_points ? PLUSH_ON_POINT : PLUSH_ON_FACE;
    uint8_t *flags = plush_part_new_attribute(moment->arena, &shape->part, primvar->name, domain, PLUSH_TYPE_BOOL);
    for (size_t i = 0; i < plush_part_count(&shape->part, domain); i++)
        flags[i] = listed[!on_points && shape->kept_faces ? (size_t)shape->kept_faces[i] : i];
}

// Items for a domain, by way of an index for each element. An index that is out of range gives zero.
static UsdValue gather(PlushArena *arena, UsdValue value, const int32_t *indices, size_t count)
{
    size_t size = value.width * (value.kind == USD_DOUBLE ? sizeof(double) : sizeof(float));
    size = value.kind == USD_TEXT ? sizeof(char *) : size;
    char *items = plush_arena_alloc(arena, count, size, true);
    for (size_t i = 0; i < count; i++) {
        if ((size_t)indices[i] < value.count)
            memcpy(items + i * size, (const char *)value.items + (size_t)indices[i] * size, size);
        else if (value.kind == USD_TEXT)
            ((const char **)items)[i] = "";
    }
    return (UsdValue){value.kind, count, value.width, .items = items};
}

// How many `varying` items a cubic curve has: one at each end of a segment.
static size_t varying_count(const char *basis, const char *wrap, size_t points)
{
    bool bezier = string_equal(basis, "bezier");
    if (string_equal(wrap, "periodic"))
        return max_size(1, bezier ? points / 3 : points);
    if (bezier)
        return (points - 1) / 3 + 1;
    return string_equal(wrap, "pinned") ? points : max_size(points, 3) - 2;
}

// Spreads the `varying` items of cubic curves over their points. It returns the value as it is if they do not add up.
static UsdValue spread_varying(PlushArena *arena, const PlushPart *part, UsdValue value)
{
    const char *basis = plush_part_text(part, "basis"), *wrap = plush_part_text(part, "wrap");
    if (!basis || value.count == part->point_count)
        return value;
    int32_t *lower = PLUSH_NEW_RAW(arena, int32_t, part->point_count);
    float *shares = PLUSH_NEW_RAW(arena, float, part->point_count);
    size_t first = 0;
    for (size_t curve = 0; curve < part->face_count; curve++) {
        size_t start = (size_t)part->starts[curve], points = (size_t)part->starts[curve + 1] - start;
        size_t items = varying_count(basis, wrap ? wrap : "", points);
        for (size_t i = 0; i < points; i++) {
            size_t steps = max_size(points - 1, 1), along = i * (items - 1);
            lower[start + i] = (int32_t)(first + along / steps);
            shares[start + i] = (float)(along % steps) / (float)steps;
        }
        first += items;
    }
    if (first != value.count)
        return value;
    UsdValue spread = gather(arena, value, lower, part->point_count);
    for (size_t i = 0; value.kind == USD_FLOAT && i < part->point_count; i++)
        for (size_t k = 0; shares[i] > 0 && k < value.width; k++) {
            float *number = (float *)spread.floats + i * value.width + k;
            *number = lerpf(*number, value.floats[((size_t)lower[i] + 1) * value.width + k], shares[i]);
        }
    return spread;
}

static PlushDomain domain_of(const char *interpolation, PlushKind kind)
{
    if (string_equal(interpolation, "constant"))
        return PLUSH_ON_PART;
    if (string_equal(interpolation, "uniform"))
        return kind == PLUSH_POINTS ? PLUSH_ON_PART : PLUSH_ON_FACE;
    bool has_corners = kind == PLUSH_MESH || kind == PLUSH_TETS;
    return has_corners && string_equal(interpolation, "faceVarying") ? PLUSH_ON_CORNER : PLUSH_ON_POINT;
}

static bool fits_ints(UsdValue value)
{
    bool fits = value.kind == USD_DOUBLE && value.width == 1;
    for (size_t i = 0; fits && i < value.count; i++)
        fits = fabs(value.doubles[i]) <= INT32_MAX;
    return fits;
}

static PlushType type_of(UsdMoment *moment, const UsdPrimvar *primvar, UsdValue value)
{
    if (string_equal(primvar->property, "ids") && fits_ints(value)) // USD has them in 64 bits, and few need that.
        return PLUSH_TYPE_INT;
    for (const UsdAlias *alias = USD_ALIASES; alias->ours; alias++)
        if (string_equal(alias->ours, primvar->name) && (value.kind != USD_INT) == (alias->type != PLUSH_TYPE_INT) &&
            usd_is_numeric(value) && plush_type_size(alias->type) == value.width * sizeof(float))
            return alias->type;
    UsdValue name = usd_metadata(moment->arena, &primvar->holder->opinions, primvar->property, "typeName");
    const UsdType *type = usd_type_named(usd_text(name, ""));
    if (type && type->width == value.width && (value.kind == USD_TEXT) == (type->ours == PLUSH_TYPE_TEXT))
        return type->ours;
    static const PlushType by_width[] = {PLUSH_TYPE_DOUBLE, PLUSH_TYPE_VEC2, PLUSH_TYPE_VEC3, PLUSH_TYPE_VEC4};
    return value.kind == USD_TEXT ? PLUSH_TYPE_TEXT : by_width[value.width <= 4 ? value.width - 1 : 0];
}

static void store(PlushArena *arena, PlushPart *part, PlushAttribute as, UsdValue value)
{
    if (as.type == PLUSH_TYPE_TEXT) {
        plush_part_set_text(arena, part, as.name, as.domain, value.texts);
        return;
    }
    Scalar scalar = type_scalar(as.type);
    UsdKind kind = scalar == SCALAR_DOUBLE ? USD_DOUBLE : scalar == SCALAR_FLOAT ? USD_FLOAT : USD_INT;
    value = usd_as(arena, value, kind, value.width);
    size_t numbers = value.count * value.width;
    void *items = part_new_raw(arena, part, as.name, as.domain, as.type, value.width > 4 ? numbers : value.count);
    for (size_t i = 0; i < numbers; i++) { // Exporters leave NaN in the normals and st of faces with no area.
        if (scalar == SCALAR_BYTE)
            ((uint8_t *)items)[i] = value.ints[i] != 0;
        else if (scalar == SCALAR_INT)
            ((int32_t *)items)[i] = value.ints[i];
        else if (scalar == SCALAR_FLOAT)
            ((float *)items)[i] = isfinite(value.floats[i]) ? value.floats[i] : 0;
        else
            ((double *)items)[i] = isfinite(value.doubles[i]) ? value.doubles[i] : 0;
    }
}

void usd_primvar_read(UsdMoment *moment, UsdShape *shape, UsdPrimvar *primvar)
{
    PlushArena *arena = moment->arena;
    PlushPart *part = &shape->part;
    plush_part_remove(arena, part, primvar->name);
    if (string_equal(primvar->property, "indices") || string_equal(primvar->property, "holeIndices")) {
        read_group(moment, shape, primvar);
        return;
    }
    UsdValue value = usd_get(moment, primvar->holder, primvar->property);
    UsdValue indices = usd_get(moment, primvar->holder, plush_format(arena, "%s:indices", primvar->property));
    if (!value.count || (!usd_is_numeric(value) && value.kind != USD_TEXT))
        return;
    if (indices.kind == USD_INT && indices.count)
        value = gather(arena, value, indices.ints, indices.count);
    const char *interpolation = interpolation_of(arena, primvar->holder, primvar->property);
    PlushDomain domain = domain_of(interpolation, part->kind);
    if (part->kind == PLUSH_CURVES && domain == PLUSH_ON_POINT && !string_equal(interpolation, "vertex"))
        value = spread_varying(arena, part, value);
    const size_t counts[] = {part->point_count, shape->file_corners, shape->file_faces, value.count};
    if (value.count == 1 && counts[domain] != 1)
        domain = PLUSH_ON_PART;
    if (value.count != counts[domain] || (value.width > 4 && domain != PLUSH_ON_PART)) {
        if (part->point_count)
            format_warn(moment->clips.io, "%s: %s is left out: it has %zu numbers or names for %zu %ss", part->name,
                        primvar->property, value.count * value.width, counts[domain], part_element_name(part, domain));
        return;
    }
    const int32_t *kept = domain == PLUSH_ON_FACE ? shape->kept_faces : NULL;
    kept = domain == PLUSH_ON_CORNER ? shape->kept_corners : kept;
    if (kept)
        value = gather(arena, value, kept, plush_part_count(part, domain));
    store(arena, part, (PlushAttribute){primvar->name, domain, type_of(moment, primvar, value)}, value);
}
