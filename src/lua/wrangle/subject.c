#include "lua/wrangle/subject.h"

#include "base/guard.h"
#include "base/text.h"
#include "geo/attribute.h"

typedef struct Request Request;
typedef const void *(*Maker)(PlushArena *arena, const Request *request);

struct Request {
    Subject *subject;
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

Subject *subject_create(PlushArena *arena, const PlushValue *value, const char *label)
{
    Subject *subject = PLUSH_NEW(arena, Subject, 1);
    *subject = (Subject){arena, value, label, .memos = PLUSH_NEW(arena, Memo * _Atomic, value->part_count + 1),
                         .lock = PTHREAD_MUTEX_INITIALIZER};
    for (PlushDomain domain = 0; domain <= PLUSH_ON_PART; domain++) {
        size_t *starts = subject->starts[domain] = PLUSH_NEW(arena, size_t, value->part_count + 1);
        for (size_t i = 0; i < value->part_count; i++)
            starts[i + 1] = starts[i] + plush_part_count(&value->parts[i], domain);
    }
    return subject;
}

Spot subject_locate(const Subject *subject, PlushDomain domain, size_t element)
{
    const size_t *starts = subject->starts[domain];
    size_t low = 0, high = subject->value->part_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(starts[middle] <= element ? &low : &high) = middle;
    }
    return (Spot){low, element - starts[low]};
}

// Making things once.

static const Memo *find_memo(const Request *request)
{
    const Memo *memo = request->subject->memos[request->part];
    while (memo && (memo->request.make != request->make || memo->request.domain != request->domain ||
                    !string_equal(memo->request.name, request->name)))
        memo = memo->next;
    return memo;
}

static bool add_memo(void *context, PlushError *error)
{
    (void)error;
    const Request *request = context;
    Subject *subject = request->subject;
    Memo memo = {*request, request->make(subject->arena, request), subject->memos[request->part]};
    memo.request.name = string_copy(subject->arena, request->name);
    subject->memos[request->part] = PLUSH_COPY(subject->arena, Memo, &memo, 1);
    return true;
}

static const void *recall(Subject *subject, Maker make, size_t part, PlushDomain domain, const char *name)
{
    Request request = {subject, make, part, domain, name};
    const Memo *memo = find_memo(&request);
    if (memo)
        return memo->thing;
    PlushError error;
    pthread_mutex_lock(&subject->lock);
    bool made = find_memo(&request) || plush_guard(add_memo, &request, &error);
    pthread_mutex_unlock(&subject->lock);
    if (!made)
        guard_raise("%s", error.message);
    return find_memo(&request)->thing;
}

static const PlushPart *part_of(const Request *request) { return &request->subject->value->parts[request->part]; }

static const void *make_point_tree(PlushArena *arena, const Request *request)
{
    const PlushValue *value = request->subject->value;
    return bvh_of_points(arena, value_points_about(arena, value, value_origin(value)), value_point_count(value));
}

static const void *make_surface(PlushArena *arena, const Request *request)
{
    Surface *surface = PLUSH_NEW(arena, Surface, 1);
    surface->mesh = trimesh_of_value(arena, request->subject->value, value_origin(request->subject->value));
    surface->bvh = bvh_of_triangles(arena, &surface->mesh);
    return surface;
}

static const void *make_bounds(PlushArena *arena, const Request *request)
{
    const PlushValue *value = request->subject->value;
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

static const void *recall_whole(Subject *subject, Maker make)
{
    return recall(subject, make, subject->value->part_count, 0, "");
}

const Bvh *subject_point_tree(Subject *subject) { return recall_whole(subject, make_point_tree); }
const Surface *subject_surface(Subject *subject) { return recall_whole(subject, make_surface); }
const Box *subject_bounds(Subject *subject) { return recall_whole(subject, make_bounds); }
const Adjacency *subject_neighbours(Subject *subject, size_t part)
{
    return recall(subject, make_neighbours, part, 0, "");
}
const Adjacency *subject_point_faces(Subject *subject, size_t part)
{
    return recall(subject, make_point_faces, part, 0, "");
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
            count_from(arena, request->subject->starts[PLUSH_ON_FACE][request->part], part->face_count)};
    return stored;
}

// A face takes the mean of its corners; any other element, the value of the first that it touches.
static const void *make_attribute(PlushArena *arena, const Request *request)
{
    const PlushPart *part = part_of(request);
    PlushAttribute attribute = native_attribute(arena, request);
    if (!attribute.name)
        return NULL;
    bool mean = request->domain == PLUSH_ON_FACE && part->kind != PLUSH_CURVES;
    if (attribute.domain != request->domain)
        attribute = attribute_promote(arena, part, &attribute, request->domain, mean ? REDUCE_MEAN : REDUCE_FIRST);
    return PLUSH_COPY(arena, PlushAttribute, &attribute, 1);
}

bool subject_strip(Subject *subject, size_t part, PlushDomain domain, const char *name, Strip *strip)
{
    PlushAttribute stored = stored_attribute(&subject->value->parts[part], name);
    const PlushAttribute *found = &stored;
    if (!stored.name || (stored.domain != domain && stored.domain != PLUSH_ON_PART))
        found = domain == PLUSH_ON_PART ? NULL : recall(subject, make_attribute, part, domain, name);
    if (found)
        *strip = strip_of(found, subject->value->parts[part].origin);
    return found;
}

int subject_type(Subject *subject, PlushDomain domain, const char *name)
{
    Strip strip;
    for (size_t part = 0; part < subject->value->part_count; part++)
        if (subject_strip(subject, part, domain, name, &strip))
            return (int)strip.type;
    return TYPE_UNKNOWN;
}

void subject_names(const Subject *subject, PlushArena *arena, NameList *names)
{
    LIST_PUSH(arena, names, "P");
    for (size_t i = 0; i < subject->value->part_count; i++)
        for (size_t k = 0; k < subject->value->parts[i].attribute_count; k++)
            LIST_PUSH(arena, names, subject->value->parts[i].attributes[k].name);
}
