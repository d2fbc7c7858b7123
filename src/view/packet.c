#include "view/packet.h"

#include <math.h>
#include <search.h>
#include <string.h>
#include <xxhash.h>

enum { MOST_HAIRS = 40000, MOST_HAIR_POINTS = 200000, MOST_LOOSE_POINTS = 500000 }; // Drawn of one part.

// If a mesh's edges are in all within this share of their lengths in `st`, that holds flat panels in metres.
static const double PANEL_TOLERANCE = 0.2;

struct Packer {
    PlushArena *arena;
    int axis;
    double share;
    void *arrays; // A tree, by id.
    size_t bytes;
};

struct PacketArray {
    const char *name;
    const Array *array;
    const PacketArray *next;
};

// The elements of one domain that are drawn.
typedef struct {
    size_t count;
    const int32_t *indices; // NULL for all.
} Choice;

typedef struct {
    Packer *packer;
    PlushArena *scratch;
    Packet *packet;
    const PlushPart *part;
    Choice points, faces;
    PlushData arrays;
} Packing;

static int by_id(const void *a, const void *b) { return strcmp(((const Array *)a)->id, ((const Array *)b)->id); }
static void keep(void *array) { (void)array; }
static void forget(void *packer) { tdestroy(((Packer *)packer)->arrays, keep); }

Packer *packer_create(PlushArena *arena, const PlushData *slice)
{
    Packer *packer = PLUSH_NEW(arena, Packer, 1);
    *packer = (Packer){arena, (int)fmin(fmax(plush_data_number(slice, "axis"), 0), 2),
                       fmin(fmax(plush_data_number(slice, "share"), 0), 1)};
    plush_arena_defer(arena, forget, packer);
    return packer;
}

size_t packer_bytes(const Packer *packer) { return packer->bytes; }

static const Array *intern(Packing *packing, const void *bytes, size_t size)
{
    Packer *packer = packing->packer;
    Array array = {plush_format(packing->scratch, "%016llx", (unsigned long long)XXH3_64bits(bytes, size))};
    const Array *const *known = tfind(&array, &packer->arrays, by_id);
    if (known)
        return *known;
    array = (Array){plush_format(packer->arena, "%s", array.id), plush_arena_copy(packer->arena, bytes, size, 1), size};
    const Array *kept = PLUSH_COPY(packer->arena, Array, &array, 1);
    tsearch(kept, &packer->arrays, by_id);
    packer->bytes += size;
    return kept;
}

static void add_array(Packing *packing, const char *name, PlushDomain domain, size_t width, const void *numbers,
                      size_t count)
{
    PlushArena *arena = packing->packer->arena;
    PacketArray use = {plush_format(arena, "%s", name), intern(packing, numbers, count * width * sizeof(float)),
                       packing->packet->arrays};
    packing->packet->arrays = PLUSH_COPY(arena, PacketArray, &use, 1);
    PlushData record = data_of_field(arena, "id", PLUSH_DATA_OF_TEXT(use.array->id));
    plush_data_put(arena, &record, "domain", PLUSH_DATA_OF_TEXT(plush_domain_name(domain)));
    put_number(arena, &record, "width", (double)width);
    plush_data_put(arena, &packing->arrays, use.name, record);
}

// What lies on corners goes to their points.
static void add_attribute(Packing *packing, const PlushAttribute *attribute)
{
    const PlushPart *part = packing->part;
    bool on_corners = attribute->domain == PLUSH_ON_CORNER;
    size_t width = attribute->type < PLUSH_TYPE_VEC2 ? 1 : plush_type_size(attribute->type) / sizeof(float);
    Choice choice = attribute->domain == PLUSH_ON_PART   ? (Choice){1}
                    : attribute->domain == PLUSH_ON_FACE ? packing->faces
                                                         : packing->points;
    float *numbers = plush_arena_alloc(packing->scratch, choice.count, width * sizeof(float), on_corners);
    for (size_t i = 0, count = on_corners ? part->corner_count : choice.count; i < count; i++) {
        size_t from = choice.indices ? (size_t)choice.indices[i] : i, to = on_corners ? (size_t)part->corners[i] : i;
        for (size_t k = 0; k < width; k++)
            numbers[to * width + k] = plush_attribute_number(attribute, from * width + k);
    }
    add_array(packing, attribute->name, on_corners ? PLUSH_ON_POINT : attribute->domain, width, numbers, choice.count);
}

static bool is_drawable(const PlushAttribute *attribute)
{
    return attribute->type != PLUSH_TYPE_TEXT && (attribute->domain != PLUSH_ON_PART || attribute->count == 1) &&
           (attribute->name[0] != '.' || !strcmp(attribute->name, ".morph_widget"));
}

// One from each run of elements, at a place that follows no pattern of rows.
static Choice thin(PlushArena *arena, size_t count, size_t most)
{
    if (count <= most)
        return (Choice){count};
    int32_t *indices = PLUSH_NEW_RAW(arena, int32_t, most);
    for (size_t i = 0; i < most; i++) {
        size_t begin = i * count / most, end = (i + 1) * count / most;
        indices[i] = (int32_t)(begin + ((uint32_t)i * 2654435761U >> 8) % (end - begin));
    }
    return (Choice){most, indices};
}

static void choose_hairs(Packing *packing)
{
    const PlushPart *part = packing->part;
    size_t most = 1 + MOST_HAIR_POINTS * part->face_count / (part->point_count + 1);
    Choice faces = packing->faces = thin(packing->scratch, part->face_count, most < MOST_HAIRS ? most : MOST_HAIRS);
    if (!faces.indices) {
        add_array(packing, ".starts", PLUSH_ON_FACE, 1, part->starts, faces.count + 1);
        return;
    }
    int32_t *starts = PLUSH_NEW(packing->scratch, int32_t, faces.count + 1);
    for (size_t i = 0; i < faces.count; i++)
        starts[i + 1] = starts[i] + part->starts[faces.indices[i] + 1] - part->starts[faces.indices[i]];
    int32_t *points = PLUSH_NEW_RAW(packing->scratch, int32_t, (size_t)starts[faces.count]);
    for (size_t i = 0; i < faces.count; i++)
        for (int32_t k = starts[i]; k < starts[i + 1]; k++)
            points[k] = part->starts[faces.indices[i]] + k - starts[i];
    packing->points = (Choice){(size_t)starts[faces.count], points};
    add_array(packing, ".starts", PLUSH_ON_FACE, 1, starts, faces.count + 1);
}

// For a garment: the most that an edge at each point is stretched beyond its flat panel or, below 0, shortened.
static void add_strain(Packing *packing)
{
    const PlushPart *part = packing->part;
    const PlushVec2 *on_corners = plush_part_items(part, "st", PLUSH_ON_CORNER, PLUSH_TYPE_VEC2);
    const PlushVec2 *flat = on_corners ? on_corners : plush_part_items(part, "st", PLUSH_ON_POINT, PLUSH_TYPE_VEC2);
    if (!flat || plush_part_find(part, "strain"))
        return;
    float *strains = PLUSH_NEW(packing->scratch, float, part->point_count);
    double total = 0, flat_total = 0;
    for (size_t f = 0; f < part->face_count; f++)
        for (int32_t from = part->starts[f + 1] - 1, to = part->starts[f]; to < part->starts[f + 1]; from = to++) {
            const int32_t ends[] = {part->corners[from], part->corners[to]};
            PlushVec3 a = part->points[ends[0]], b = part->points[ends[1]];
            PlushVec2 s = flat[on_corners ? from : ends[0]], t = flat[on_corners ? to : ends[1]];
            float length = sqrtf((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z));
            float rest = sqrtf((s.x - t.x) * (s.x - t.x) + (s.y - t.y) * (s.y - t.y));
            total += length;
            flat_total += rest;
            for (int k = 0; k < 2 && rest > 0; k++)
                if (fabsf(length / rest - 1) > fabsf(strains[ends[k]]))
                    strains[ends[k]] = length / rest - 1;
        }
    if (fabs(total - flat_total) < PANEL_TOLERANCE * flat_total)
        add_array(packing, "strain", PLUSH_ON_POINT, 1, strains, part->point_count);
}

static void add_arrays(Packing *packing)
{
    const PlushPart *part = packing->part;
    packing->points = (Choice){part->point_count};
    packing->faces = (Choice){part->face_count};
    if (part->corner_count) {
        add_array(packing, ".starts", PLUSH_ON_FACE, 1, part->starts, part->face_count + 1);
        add_array(packing, ".corners", PLUSH_ON_CORNER, 1, part->corners, part->corner_count);
        add_strain(packing);
    } else if (part->face_count) {
        choose_hairs(packing);
    } else {
        packing->points = thin(packing->scratch, part->point_count, MOST_LOOSE_POINTS);
    }
    add_attribute(packing, &(PlushAttribute){".points", PLUSH_ON_POINT, PLUSH_TYPE_VEC3, .items = part->points});
    for (size_t i = 0; i < part->attribute_count; i++)
        if (is_drawable(&part->attributes[i]))
            add_attribute(packing, &part->attributes[i]);
}

// {TARGET: weight}
static PlushData weights_of(PlushArena *arena, const PlushPart *part)
{
    const PlushAttribute *names = plush_part_find(part, "morph_targets");
    const PlushAttribute *weights = plush_part_find(part, "morph_weights");
    PlushData record = PLUSH_DATA_EMPTY_RECORD;
    for (size_t i = 0; names && names->text && weights && i < names->count && i < weights->count; i++)
        put_number(arena, &record, plush_attribute_text(names, i), plush_attribute_number(weights, i));
    return record;
}

static PlushData pack_part(Packer *packer, Packet *packet, const PlushPart *part)
{
    PlushArena *arena = packer->arena;
    Packing packing = {packer, plush_arena_create(arena), packet, part, .arrays = PLUSH_DATA_EMPTY_RECORD};
    PlushPart slice;
    PlushError malformed; // It is then listed, and not drawn.
    if (part->kind == PLUSH_VOLUME &&
        plush_volume_slice(packing.scratch, part, packer->axis, packer->share, &slice, &malformed))
        packing.part = &slice;
    if (packing.part->point_count)
        add_arrays(&packing);
    plush_arena_destroy(packing.scratch);

    PlushData record = data_of_field(arena, "kind", PLUSH_DATA_OF_TEXT(plush_kind_name(part->kind)));
    put_text(arena, &record, "name", part->name);
    plush_data_put(arena, &record, "origin", data_of_place(arena, part->origin));
    put_number(arena, &record, "points", (double)part->point_count);
    put_number(arena, &record, "faces", (double)part->face_count);
    put_number(arena, &record, "drawn", (double)packing.faces.count);
    plush_data_put(arena, &record, "arrays", packing.arrays);
    if (plush_part_text(part, ".morph_widgets")) {
        put_text(arena, &record, "widgets", plush_part_text(part, ".morph_widgets"));
        plush_data_put(arena, &record, "weights", weights_of(arena, part));
    }
    return record;
}

const Packet *packer_pack(Packer *packer, const char *const *nodes, const PlushValue *const *values, size_t count)
{
    PlushArena *arena = packer->arena;
    Packet *packet = PLUSH_NEW(arena, Packet, 1);
    *packet = (Packet){PLUSH_DATA_EMPTY_LIST, .morphs = PLUSH_NEW(arena, const PlushValue *, count)};
    for (size_t i = 0; i < count; i++) {
        PlushData record = data_of_field(arena, "node", PLUSH_DATA_OF_TEXT(nodes[i])), parts = PLUSH_DATA_EMPTY_LIST;
        for (size_t p = 0; values[i] && p < values[i]->part_count; p++) {
            if (values[i]->parts[p].kind == PLUSH_MORPHS && !packet->morphs[i])
                plush_value_hold(arena, packet->morphs[i] = values[i]);
            plush_data_push(arena, &parts, pack_part(packer, packet, &values[i]->parts[p]));
        }
        plush_data_put(arena, &record, "failed", PLUSH_DATA_OF_BOOL(!values[i]));
        plush_data_put(arena, &record, "parts", parts);
        plush_data_push(arena, &packet->values, record);
    }
    return packet;
}

void packet_visit(const Packet *packet, const char *attribute, void (*visit)(void *context, const Array *array),
                  void *context)
{
    for (const PacketArray *use = packet->arrays; use; use = use->next)
        if (use->name[0] == '.' || !strcmp(use->name, "Cd") || !strcmp(use->name, "parent") ||
            !strcmp(use->name, "value") || !strcmp(use->name, attribute))
            visit(context, use->array);
}

static void add_fault(PlushArena *arena, PlushData *faults, const PlushPart *part, size_t point, double frame)
{
    static const char *const FIELDS[] = {"part", "measure", "detail", "share", "limit"};
    PlushVec3 at = part->points[point];
    PlushData fault = data_of_field(arena, "frame", PLUSH_DATA_OF_NUMBER(frame));
    plush_data_put(
        arena, &fault, "place",
        data_of_place(arena, (PlushVec3d){part->origin.x + at.x, part->origin.y + at.y, part->origin.z + at.z}));
    for (size_t i = 0; i < sizeof FIELDS / sizeof *FIELDS; i++) {
        const PlushAttribute *field = plush_part_find(part, FIELDS[i]);
        if (!field || field->domain != PLUSH_ON_POINT)
            return;
        if (field->type == PLUSH_TYPE_TEXT)
            put_text(arena, &fault, FIELDS[i], plush_attribute_text(field, point));
        else
            put_number(arena, &fault, FIELDS[i], plush_attribute_number(field, point));
    }
    plush_data_push(arena, faults, fault);
}

void faults_add(PlushArena *arena, PlushData *faults, const PlushValue *value, double frame)
{
    for (size_t p = 0; p < value->part_count; p++) {
        const PlushPart *part = &value->parts[p];
        const float *shares = plush_part_items(part, "share", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
        const float *limits = plush_part_items(part, "limit", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
        for (size_t i = 0; shares && limits && i < part->point_count; i++)
            if (shares[i] > limits[i])
                add_fault(arena, faults, part, i, frame);
    }
}
