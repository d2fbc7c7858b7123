#include "lua/wrangle/source.h"

#include "base/guard.h"
#include "base/text.h"
#include "value/select.h"

typedef struct Request Request;
typedef const void *(*Maker)(PlushArena *arena, const Request *request);

struct Request {
    Source *source;
    Maker make;
    size_t part;
    PlushDomain domain;
    const char *name;
};

struct Memo {
    Request request;
    const void *thing;
    Memo *next;
};

Source *source_create(PlushArena *arena, const PlushValue *value, const char *label)
{
    Source *source = PLUSH_NEW(arena, Source, 1);
    *source = (Source){arena, value, label, .memos = PLUSH_NEW(arena, Memo * _Atomic, value->part_count + 1),
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    for (PlushDomain domain = 0; domain <= PLUSH_ON_PART; domain++) {
        size_t *starts = source->starts[domain] = PLUSH_NEW(arena, size_t, value->part_count + 1);
        for (size_t i = 0; i < value->part_count; i++)
            starts[i + 1] = starts[i] + plush_part_count(&value->parts[i], domain);
    }
    return source;
}

Spot source_locate(const Source *source, PlushDomain domain, size_t element)
{
    const size_t *starts = source->starts[domain];
    size_t low = 0, high = source->value->part_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(starts[middle] <= element ? &low : &high) = middle;
    }
    return (Spot){low, element - starts[low]};
}

Vec3d source_place(const Source *source, Spot point)
{
    const PlushPart *part = &source->value->parts[point.part];
    return vec3d_add(part->origin, vec3d_from(part->points[point.index]));
}

// Making things once.

static const Memo *find_memo(const Request *request)
{
    const Memo *memo = request->source->memos[request->part];
    while (memo && (memo->request.make != request->make || memo->request.domain != request->domain ||
                    !string_equal(memo->request.name, request->name)))
        memo = memo->next;
    return memo;
}

static bool add_memo(void *context, PlushError *error)
{
    (void)error;
    const Request *request = context;
    Source *source = request->source;
    Memo memo = {*request, request->make(source->arena, request), source->memos[request->part]};
    memo.request.name = string_copy(source->arena, request->name);
    source->memos[request->part] = PLUSH_COPY(source->arena, Memo, &memo, 1);
    return true;
}

static const void *recall(Source *source, Maker make, size_t part, PlushDomain domain, const char *name)
{
    Request request = {source, make, part, domain, name};
    const Memo *memo = find_memo(&request);
    if (memo)
        return memo->thing;
    PlushError error;
    pthread_mutex_lock(&source->lock);
    bool made = find_memo(&request) || plush_guard(add_memo, &request, &error);
    pthread_mutex_unlock(&source->lock);
    if (!made)
        guard_raise("%s", error.message);
    return find_memo(&request)->thing;
}

static const PlushPart *part_of(const Request *request) { return &request->source->value->parts[request->part]; }

static const void *make_point_tree(PlushArena *arena, const Request *request)
{
    const PlushValue *value = request->source->value;
    return bvh_of_points(arena, value_points_about(arena, value, value_origin(value)), value_point_count(value));
}

static const void *make_surface(PlushArena *arena, const Request *request)
{
    Surface *surface = PLUSH_NEW(arena, Surface, 1);
    surface->mesh = trimesh_of_value(arena, request->source->value, value_origin(request->source->value));
    surface->bvh = bvh_of_triangles(arena, &surface->mesh);
    return surface;
}

static const void *make_bounds(PlushArena *arena, const Request *request)
{
    const PlushValue *value = request->source->value;
    Box box = box_of_points(value_points_about(arena, value, value_origin(value)), value_point_count(value));
    return PLUSH_COPY(arena, Box, &box, 1);
}

static const void *make_neighbours(PlushArena *arena, const Request *request)
{
    return PLUSH_COPY(arena, Adjacency, (Adjacency[]){part_neighbours(arena, part_of(request))}, 1);
}

static const void *make_point_faces(PlushArena *arena, const Request *request)
{
    return PLUSH_COPY(arena, Adjacency, (Adjacency[]){part_point_faces(arena, part_of(request))}, 1);
}

static const void *recall_whole(Source *source, Maker make)
{
    return recall(source, make, source->value->part_count, 0, "");
}

const Bvh *source_point_tree(Source *source) { return recall_whole(source, make_point_tree); }
const Surface *source_surface(Source *source) { return recall_whole(source, make_surface); }
const Box *source_bounds(Source *source) { return recall_whole(source, make_bounds); }
const Adjacency *source_neighbours(Source *source, size_t part) { return recall(source, make_neighbours, part, 0, ""); }
const Adjacency *source_point_faces(Source *source, size_t part)
{
    return recall(source, make_point_faces, part, 0, "");
}

// Attributes that are worked out.

static PlushAttribute face_normals(PlushArena *arena, const PlushPart *part)
{
    TriMesh mesh = trimesh_of_part(arena, part);
    Vec3 *normals = PLUSH_NEW(arena, Vec3, part->face_count);
    for (size_t i = 0; i < mesh.triangle_count; i++)
        normals[mesh.faces[i]] = vec3_add(normals[mesh.faces[i]], trimesh_cross(&mesh, i));
    for (size_t face = 0; face < part->face_count; face++)
        normals[face] = vec3_unit(normals[face]);
    return (PlushAttribute){"N", PLUSH_ON_FACE, PLUSH_TYPE_NORMAL, part->face_count, normals};
}

static PlushAttribute curve_shares(PlushArena *arena, const PlushPart *part)
{
    float *shares = PLUSH_NEW(arena, float, part->point_count);
    for (size_t curve = 0; curve < part->face_count; curve++)
        for (int32_t root = part->starts[curve], tip = part->starts[curve + 1] - 1, k = root + 1; k <= tip; k++)
            shares[k] = (float)(k - root) / (float)(tip - root);
    return (PlushAttribute){"u", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT, part->point_count, shares};
}

static int32_t *count_from(PlushArena *arena, size_t first, size_t count)
{
    int32_t *numbers = PLUSH_NEW_RAW(arena, int32_t, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (int32_t)(first + i);
    return numbers;
}

static PlushAttribute stored_attribute(const PlushPart *part, const char *name)
{
    if (string_equal(name, "P") && part->points)
        return (PlushAttribute){"P", PLUSH_ON_POINT, PLUSH_TYPE_POSITION, part->point_count, part->points};
    const PlushAttribute *found = plush_part_find(part, name);
    return found && (found->count || found->domain != PLUSH_ON_PART) ? *found : (PlushAttribute){0};
}

// The attribute on whichever domain it is most at home on. It has no name if there is none.
static PlushAttribute native_attribute(PlushArena *arena, const Request *request)
{
    const PlushPart *part = part_of(request);
    PlushAttribute stored = stored_attribute(part, request->name);
    bool normal = part->kind == PLUSH_MESH && string_equal(request->name, "N");
    if (stored.name)
        return stored;
    if (normal && request->domain == PLUSH_ON_FACE)
        return face_normals(arena, part);
    if (normal) {
        TriMesh mesh = trimesh_of_part(arena, part);
        return (PlushAttribute){"N", PLUSH_ON_POINT, PLUSH_TYPE_NORMAL, part->point_count,
                                trimesh_point_normals(arena, &mesh)};
    }
    if (part->kind == PLUSH_CURVES && string_equal(request->name, "u"))
        return curve_shares(arena, part);
    if (part->kind == PLUSH_CURVES && string_equal(request->name, "curve"))
        return (PlushAttribute){
            "curve", PLUSH_ON_FACE, PLUSH_TYPE_INT, part->face_count,
            count_from(arena, request->source->starts[PLUSH_ON_FACE][request->part], part->face_count)};
    return stored;
}

// For each element of `to`, the first element of `from` that it touches, or -1.
static const int32_t *first_touching(PlushArena *arena, const PlushPart *part, PlushDomain from, PlushDomain to)
{
    size_t count = plush_part_count(part, to);
    int32_t *firsts = memset(PLUSH_NEW_RAW(arena, int32_t, count), -1, count * sizeof(int32_t));
    for (size_t face = part->face_count; face-- > 0;)
        for (int32_t k = part->starts[face + 1]; k-- > part->starts[face];) {
            const int32_t touching[] = {part->corners ? part->corners[k] : k, k, (int32_t)face};
            firsts[touching[to]] = touching[from];
        }
    return firsts;
}

// A face takes the mean of its corners; any other element, the value of the first that it touches.
static const void *make_attribute(PlushArena *arena, const Request *request)
{
    PlushAttribute native = native_attribute(arena, request);
    if (!native.name || native.domain == request->domain)
        return native.name ? PLUSH_COPY(arena, PlushAttribute, &native, 1) : NULL;

    PlushDomain home = native.domain;
    PlushPart from = *part_of(request), to = from;
    native.domain = request->domain;
    from.attributes = &native;
    from.attribute_count = 1;
    to.attribute_count = 0;
    if (request->domain != PLUSH_ON_FACE || !from.corners) {
        part_gather_attributes(arena, &to, &from, native.domain, first_touching(arena, &from, home, native.domain));
        return to.attributes;
    }
    float *weights = PLUSH_NEW_RAW(arena, float, from.corner_count);
    for (size_t face = 0; face < from.face_count; face++)
        for (int32_t k = from.starts[face]; k < from.starts[face + 1]; k++)
            weights[k] = 1 / (float)(from.starts[face + 1] - from.starts[face]);
    const int32_t *sources = home == PLUSH_ON_POINT ? from.corners : count_from(arena, 0, from.corner_count);
    part_blend_attributes(arena, &to, &from, PLUSH_ON_FACE, from.starts, sources, weights);
    return to.attributes;
}

bool source_store(Source *source, size_t part, PlushDomain domain, const char *name, Store *store)
{
    PlushAttribute stored = stored_attribute(&source->value->parts[part], name);
    const PlushAttribute *found = &stored;
    if (!stored.name || (stored.domain != domain && stored.domain != PLUSH_ON_PART))
        found = domain == PLUSH_ON_PART ? NULL : recall(source, make_attribute, part, domain, name);
    if (found)
        *store = store_of(found, source->value->parts[part].origin);
    return found;
}

int source_type(Source *source, PlushDomain domain, const char *name)
{
    Store store;
    for (size_t part = 0; part < source->value->part_count; part++)
        if (source_store(source, part, domain, name, &store))
            return (int)store.type;
    return TYPE_UNKNOWN;
}

void source_names(const Source *source, PlushArena *arena, NameList *names)
{
    LIST_PUSH(arena, names, "P");
    for (size_t i = 0; i < source->value->part_count; i++)
        for (size_t k = 0; k < source->value->parts[i].attribute_count; k++)
            LIST_PUSH(arena, names, source->value->parts[i].attributes[k].name);
}
