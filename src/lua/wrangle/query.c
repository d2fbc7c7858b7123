#include "lua/wrangle/query.h"

#include "base/text.h"
#include "geo/bvh/nearest.h"
#include "value/volume.h"

#include <float.h>

#define HANDLE_TYPE "geometry"

typedef struct {
    UserdataTag tag;
    bool arrays;
    Subject *subject;
} Handle;

static const Handle *check_handle(lua_State *lua)
{
    const Handle *handle = lua_touserdata(lua, 1);
    if (!handle || handle->tag != USERDATA_GEOMETRY)
        sandbox_fail(lua, "call this with a colon, as in geo:point(\"P\", 0)");
    return handle;
}

size_t query_element(lua_State *lua, double number, size_t count, const char *noun, const char *owner)
{
    if (!(number >= 0 && number < (double)count) || number != (double)(size_t)number)
        sandbox_fail(lua, "there is no %s %.15g: %s has %zu, counted from 0", noun, number, owner, count);
    return (size_t)number;
}

static Spot locate(lua_State *lua, const Subject *subject, PlushDomain domain, double number)
{
    size_t element =
        query_element(lua, number, subject_count(subject, domain), plush_domain_name(domain), subject->label);
    return subject_locate(subject, domain, element);
}

// Attributes.

// Zero where the part lacks an attribute that another has.
static Strip find_strip(lua_State *lua, Subject *subject, size_t part, PlushDomain domain, const char *name)
{
    Strip strip;
    if (subject_strip(subject, part, domain, name, &strip))
        return strip;
    int type = subject_type(subject, domain, name);
    if (type != TYPE_UNKNOWN)
        return strip_of(&(PlushAttribute){name, domain, (PlushType)type}, (Vec3d){0});
    NameList names = {0};
    subject_names(subject, subject->arena, &names);
    const char *nearest = spelling_nearest(name, names.items, names.count);
    sandbox_fail(lua, "%s has no attribute '%s'%s", subject->label, name,
                 nearest ? plush_format(subject->arena, "; did you mean '%s'?", nearest) : "");
}

static int check_numeric(lua_State *lua, const Strip *strip, int width)
{
    if (!strip->width || (width && strip->width != width))
        sandbox_fail(lua, "'%s' must be a number or a vector here, and the same on every part", strip->name);
    return strip->width;
}

static int read_attribute(lua_State *lua, PlushDomain domain)
{
    const Handle *handle = check_handle(lua);
    const char *name = luaL_checkstring(lua, 2);
    Operand elements;
    size_t lanes = operand_check(lua, 3, 1, &elements);
    Spot spot = locate(lua, handle->subject, domain, operand_at(&elements, 0, 0));
    Strip strip = find_strip(lua, handle->subject, spot.part, domain, name);
    if (lanes == 1) {
        strip_push(lua, &strip, -1, spot.index, 1, handle->arrays);
        return 1;
    }
    Vector *result = vector_push(lua, check_numeric(lua, &strip, 0), lanes);
    for (size_t lane = 0, part = spot.part; lane < lanes; lane++, part = spot.part) {
        spot = locate(lua, handle->subject, domain, operand_at(&elements, 0, lane));
        if (spot.part != part) {
            strip = find_strip(lua, handle->subject, spot.part, domain, name);
            check_numeric(lua, &strip, result->width);
        }
        for (int component = 0; component < result->width; component++)
            strip_read(&strip, component, spot.index, 1, &result->values[(size_t)component * lanes + lane]);
    }
    return 1;
}

static int read_point(lua_State *lua) { return read_attribute(lua, PLUSH_ON_POINT); }
static int read_corner(lua_State *lua) { return read_attribute(lua, PLUSH_ON_CORNER); }
static int read_face(lua_State *lua) { return read_attribute(lua, PLUSH_ON_FACE); }

static int read_part(lua_State *lua)
{
    if (lua_gettop(lua) == 2)
        lua_pushinteger(lua, 0);
    return read_attribute(lua, PLUSH_ON_PART);
}

static int has(lua_State *lua)
{
    const PlushValue *value = check_handle(lua)->subject->value;
    const char *name = luaL_checkstring(lua, 2);
    bool found = string_equal(name, "P");
    for (size_t i = 0; i < value->part_count; i++)
        found = found || plush_part_find(&value->parts[i], name);
    lua_pushboolean(lua, found);
    return 1;
}

static int find(lua_State *lua)
{
    Subject *subject = check_handle(lua)->subject;
    const char *name = luaL_checkstring(lua, 2);
    luaL_checkany(lua, 3);
    for (size_t part = 0; part < subject->value->part_count; part++) {
        Strip strip = find_strip(lua, subject, part, PLUSH_ON_POINT, name);
        for (size_t i = 0; i < subject->value->parts[part].point_count; i++, lua_pop(lua, 1)) {
            strip_push(lua, &strip, -1, i, 1, false);
            if (lua_compare(lua, 3, -1, LUA_OPEQ)) {
                lua_pushinteger(lua, (lua_Integer)subject->starts[PLUSH_ON_POINT][part] + (lua_Integer)i);
                return 1;
            }
        }
    }
    lua_pushnil(lua);
    return 1;
}

// Topology.

// A list of first + items[i] for i from begin to end; of first + i, if `items` is NULL.
static int push_list(lua_State *lua, size_t first, const int32_t *items, const int32_t *bounds)
{
    lua_createtable(lua, bounds[1] - bounds[0], 0);
    for (int32_t i = bounds[0]; i < bounds[1]; i++) {
        lua_pushinteger(lua, (lua_Integer)first + (items ? items[i] : i));
        lua_rawseti(lua, -2, i - bounds[0] + 1);
    }
    return 1;
}

static int list_points(lua_State *lua)
{
    const Subject *subject = check_handle(lua)->subject;
    Spot face = locate(lua, subject, PLUSH_ON_FACE, luaL_checknumber(lua, 2));
    const PlushPart *part = &subject->value->parts[face.part];
    return push_list(lua, subject->starts[PLUSH_ON_POINT][face.part], part->corner_count ? part->corners : NULL,
                     part->starts + face.index);
}

static int list_adjacent(lua_State *lua, const Adjacency *(*adjacency_of)(Subject *, size_t), PlushDomain domain)
{
    Subject *subject = check_handle(lua)->subject;
    Spot point = locate(lua, subject, PLUSH_ON_POINT, luaL_checknumber(lua, 2));
    const Adjacency *adjacency = adjacency_of(subject, point.part);
    return push_list(lua, subject->starts[domain][point.part], adjacency->items, adjacency->starts + point.index);
}

static int list_neighbours(lua_State *lua) { return list_adjacent(lua, subject_neighbours, PLUSH_ON_POINT); }
static int list_faces(lua_State *lua) { return list_adjacent(lua, subject_point_faces, PLUSH_ON_FACE); }

static void set_count(lua_State *lua, const char *key, size_t count)
{
    lua_pushinteger(lua, (lua_Integer)count);
    lua_setfield(lua, -2, key);
}

static int list_parts(lua_State *lua)
{
    const Subject *subject = check_handle(lua)->subject;
    lua_newtable(lua);
    for (size_t i = 0; i < subject->value->part_count; i++) {
        const PlushPart *part = &subject->value->parts[i];
        lua_newtable(lua);
        lua_pushstring(lua, part->name);
        lua_setfield(lua, -2, "name");
        set_count(lua, "first_point", subject->starts[PLUSH_ON_POINT][i]);
        set_count(lua, "first_face", subject->starts[PLUSH_ON_FACE][i]);
        set_count(lua, "point_count", part->point_count);
        set_count(lua, "face_count", part->face_count);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

// Space.

static Vec3 place_about(lua_State *lua, const Operand *places, size_t lane, Vec3d origin)
{
    const double farthest = 1e15; // Metres. Its square still fits a float.
    Vec3d place = vec3d_sub(operand_vec3(places, lane), origin);
    if (!(vec3d_length(place) < farthest))
        sandbox_fail(lua, "the place to look from is NaN or infinite");
    return vec3_from(place);
}

static float optional_radius(lua_State *lua, int index)
{
    double radius = luaL_optnumber(lua, index, INFINITY);
    luaL_argcheck(lua, radius >= 0, index, "a distance cannot be negative");
    return radius > FLT_MAX ? INFINITY : (float)radius;
}

// The time that a tree takes to build is not the code's.
static void restart_clock(lua_State *lua, sig_atomic_t ticks) { sandbox_set_ticks(sandbox_of(lua), ticks); }

static const Bvh *point_tree(lua_State *lua, Subject *subject)
{
    sig_atomic_t ticks = sandbox_of(lua)->ticks;
    const Bvh *tree = subject_point_tree(subject);
    restart_clock(lua, ticks);
    return tree;
}

static const Surface *surface_of(lua_State *lua, Subject *subject)
{
    sig_atomic_t ticks = sandbox_of(lua)->ticks;
    const Surface *surface = subject_surface(subject);
    restart_clock(lua, ticks);
    return surface;
}

// Makes room for answers of these widths, the first of which is an element's number.
static void answers_begin(lua_State *lua, Result *answers, const char *widths, size_t lanes)
{
    for (; *widths; widths++, answers++) {
        result_begin(lua, answers, *widths - '0', lanes);
        if (answers->values == &answers->own)
            lua_pushnil(lua);
    }
}

static int answers_end(lua_State *lua, const Handle *handle, const Result *answers, int count)
{
    if (!handle->arrays && answers->own < 0) {
        lua_pushnil(lua);
        return 1;
    }
    for (int i = 0; i < count; i++)
        if (answers[i].values == &answers[i].own) {
            number_push(lua, answers[i].own);
            lua_replace(lua, i - count - 1);
        }
    return count;
}

static int nearest(lua_State *lua)
{
    const Handle *handle = check_handle(lua);
    Operand places;
    size_t lanes = operand_check(lua, 2, 3, &places);
    float radius = optional_radius(lua, 3);
    const Bvh *tree = point_tree(lua, handle->subject);
    Result answers[2];
    answers_begin(lua, answers, "11", lanes);
    for (size_t lane = 0; lane < lanes; lane++) {
        Vec3 place = place_about(lua, &places, lane, value_origin(handle->subject->value));
        Neighbour found = nearest_point(tree, place, radius, NULL);
        result_set(&answers[0], 0, lane, found.index);
        result_set(&answers[1], 0, lane, found.index < 0 ? minf(radius, FLT_MAX) : found.distance);
    }
    return answers_end(lua, handle, answers, 2);
}

static int near(lua_State *lua)
{
    enum { FIRST_TRY = 32, GROWTH = 4 };
    Subject *subject = check_handle(lua)->subject;
    Operand places;
    luaL_argcheck(lua, operand_check(lua, 2, 3, &places) == 1, 2, "the array form has no lists");
    Vec3 place = place_about(lua, &places, 0, value_origin(subject->value));
    float radius = optional_radius(lua, 3);
    lua_Integer most = luaL_optinteger(lua, 4, INT32_MAX);
    luaL_argcheck(lua, most > 0, 4, "it must be at least 1");

    Neighbour few[FIRST_TRY], *found = few;
    size_t wanted = min_size(FIRST_TRY, (size_t)most), count;
    while ((count = nearest_points(point_tree(lua, subject), place, radius, NULL, wanted, found)) == wanted &&
           wanted < (size_t)most) {
        plush_poll();
        wanted = min_size(wanted * GROWTH, (size_t)most);
        found = lua_newuserdatauv(lua, wanted * sizeof *found, 0);
    }
    lua_createtable(lua, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushinteger(lua, found[i].index);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

// Answers with the face, the place and the distance. With `ray`, the third argument is a direction.
static int find_surface(lua_State *lua, bool ray)
{
    const Handle *handle = check_handle(lua);
    Operand places, directions;
    size_t lanes = operand_check(lua, 2, 3, &places);
    lanes = ray ? max_size(lanes, operand_check(lua, 3, 3, &directions)) : lanes;
    float radius = optional_radius(lua, ray ? 4 : 3);
    const Surface *surface = surface_of(lua, handle->subject);
    const TriMesh *mesh = &surface->mesh;
    Result answers[3];
    answers_begin(lua, answers, "131", lanes);
    for (size_t lane = 0; lane < lanes; lane++) {
        Vec3 place = place_about(lua, &places, lane, mesh->origin);
        SurfaceHit hit =
            ray ? bvh_ray(surface->bvh, place, vec3_unit(place_about(lua, &directions, lane, (Vec3d){0})), radius, NULL)
                : bvh_closest(surface->bvh, place, radius);
        const size_t *first_faces = handle->subject->starts[PLUSH_ON_FACE];
        bool found = hit.triangle >= 0;
        result_set(&answers[0], 0, lane,
                   found ? (double)first_faces[trimesh_part_of(mesh, hit.triangle)] + mesh->faces[hit.triangle] : -1);
        result_set_vec3(&answers[1], lane, vec3d_add(mesh->origin, vec3d_from(found ? hit.point : place)));
        result_set(&answers[2], 0, lane, minf(hit.distance, FLT_MAX));
    }
    return answers_end(lua, handle, answers, 3);
}

static int closest(lua_State *lua) { return find_surface(lua, false); }
static int cast_ray(lua_State *lua) { return find_surface(lua, true); }

// An attribute, blended over the nearest triangle.
static int blend_at(lua_State *lua)
{
    Subject *subject = check_handle(lua)->subject;
    const char *name = luaL_checkstring(lua, 2);
    Operand places;
    size_t lanes = operand_check(lua, 3, 3, &places);
    const Surface *surface = surface_of(lua, subject);
    const TriMesh *mesh = &surface->mesh;
    if (!mesh->triangle_count)
        sandbox_fail(lua, "%s has no surface to read '%s' from", subject->label, name);
    Result result = {0};
    for (size_t lane = 0; lane < lanes; lane++) {
        SurfaceHit hit = bvh_closest(surface->bvh, place_about(lua, &places, lane, mesh->origin), INFINITY);
        size_t part = trimesh_part_of(mesh, hit.triangle);
        Strip strip = find_strip(lua, subject, part, PLUSH_ON_CORNER, name);
        int width = check_numeric(lua, &strip, result.width);
        if (lane == 0)
            result_begin(lua, &result, width, lanes);
        for (int component = 0; component < width; component++) {
            double values[3];
            for (int k = 0; k < 3; k++)
                strip_read(&strip, component, (size_t)mesh->corners[hit.triangle].at[k], 1, &values[k]);
            result_set(&result, component, lane,
                       values[0] + hit.weights.y * (values[1] - values[0]) + hit.weights.z * (values[2] - values[0]));
        }
    }
    return result_end(lua, &result);
}

static int bounds(lua_State *lua)
{
    Subject *subject = check_handle(lua)->subject;
    Box box = subject_count(subject, PLUSH_ON_POINT) ? *subject_bounds(subject) : (Box){0};
    vector_push_vec3(lua, vec3d_add(value_origin(subject->value), vec3d_from(box.low)));
    vector_push_vec3(lua, vec3d_add(value_origin(subject->value), vec3d_from(box.high)));
    return 2;
}

static int sample_volume(lua_State *lua, bool gradient)
{
    const Subject *subject = check_handle(lua)->subject;
    const PlushPart *part = subject->value->parts;
    Volume volume;
    PlushError error;
    if (!subject->value->part_count || part->kind != PLUSH_VOLUME)
        sandbox_fail(lua, "%s is not a volume", subject->label);
    if (!volume_of_part(part, &volume, &error))
        sandbox_fail(lua, "%s", error.message);
    if (gradient && volume.width > 1)
        sandbox_fail(lua, "%s holds vectors, and so has no gradient", subject->label);
    Operand places;
    Result result;
    result_begin(lua, &result, gradient ? 3 : volume.width, operand_check(lua, 2, 3, &places));
    for (size_t lane = 0; lane < result.lanes; lane++) {
        Vec3 place = place_about(lua, &places, lane, volume.origin), value = {0};
        if (gradient)
            volume_sample_gradient(&volume, place, &value);
        else if (volume.width > 1)
            value = volume_sample_vector(&volume, place);
        else
            value.x = volume_sample(&volume, place);
        for (int component = 0; component < result.width; component++)
            result_set(&result, component, lane, vec3_axis(value, component));
    }
    return result_end(lua, &result);
}

static int sample(lua_State *lua) { return sample_volume(lua, false); }
static int gradient(lua_State *lua) { return sample_volume(lua, true); }

// The object.

static const luaL_Reg METHODS[] = {
    {"point", read_point},
    {"corner", read_corner},
    {"face", read_face},
    {"curve", read_face},
    {"part", read_part},
    {"has", has},
    {"find", find},
    {"points", list_points},
    {"faces", list_faces},
    {"parts", list_parts},
    {"neighbours", list_neighbours},
    {"nearest", nearest},
    {"near", near},
    {"closest", closest},
    {"ray", cast_ray},
    {"at", blend_at},
    {"bounds", bounds},
    {"sample", sample},
    {"gradient", gradient},
    {NULL, NULL},
};

static int refuse_field(lua_State *lua)
{
    const char *names[COUNT_OF(METHODS) + 1] = {"point_count", "face_count"}, *key = luaL_checkstring(lua, 2);
    for (size_t i = 0; METHODS[i].name; i++)
        names[i + 2] = METHODS[i].name;
    const char *likely = spelling_nearest(key, names, COUNT_OF(names));
    sandbox_fail(lua, "geometry has no '%s'; %s%s%s", key,
                 likely ? "did you mean '" : "attributes are read with :point", likely ? likely : "(name, index)",
                 likely ? "'?" : "");
}

static void set_metatable(lua_State *lua)
{
    lua_createtable(lua, 0, 2);
    lua_insert(lua, -2);
    lua_setfield(lua, -2, "__index");
    lua_pushliteral(lua, HANDLE_TYPE);
    lua_setfield(lua, -2, "__name");
    lua_setmetatable(lua, -2);
}

void query_push(lua_State *lua, Subject *subject, bool arrays)
{
    *(Handle *)lua_newuserdatauv(lua, sizeof(Handle), 0) = (Handle){USERDATA_GEOMETRY, arrays, subject};
    luaL_newlib(lua, METHODS);
    set_count(lua, "point_count", subject_count(subject, PLUSH_ON_POINT));
    set_count(lua, "corner_count", subject_count(subject, PLUSH_ON_CORNER));
    set_count(lua, "face_count", subject_count(subject, PLUSH_ON_FACE));
    set_count(lua, "curve_count", subject_count(subject, PLUSH_ON_FACE));
    lua_pushcfunction(lua, refuse_field);
    set_metatable(lua);
    set_metatable(lua);
}
