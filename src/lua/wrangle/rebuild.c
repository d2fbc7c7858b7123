// Makes the edits that the chunks noted. A part has one kind, so each target grows two sheets: its own part, with the
// new points and faces, and the new curves. They are put together at the end.

#include "base/text.h"
#include "geo/attribute.h"
#include "lua/wrangle/edits.h"
#include "value/select.h"
#include "value/unique.h"

typedef struct {
    PlushPart part;
    size_t counts[PLUSH_ON_PART]; // What it will hold.
    PlushPart before;
    Vec3 *points;
    int32_t *starts, *corners;
    int32_t *sources; // On new curves, the point of the other sheet that each point copies, or -1.
    LIST(Strip *) strips;
    uint8_t *removed[PLUSH_ON_PART];
} Sheet;

typedef struct {
    Sheet main, curves;
    bool existed, touched;
} Target;

// Where an element ends up.
typedef struct {
    Target *target;
    int32_t index;
    bool on_curves;
} Slot;

typedef struct {
    const Edits *edits;
    Target **targets;
    Slot *slots[PLUSH_ON_PART]; // Of the additions.
} Chunk;

typedef struct {
    PlushArena *arena;
    const Subject *subject;
    const PlushData *types;
    LIST(Target *) targets;
    Map by_name;
    Chunk *chunks;
    size_t chunk_count;
    CodeFault *fault;
} Rebuild;

static Sheet *sheet_of(Slot slot) { return slot.on_curves ? &slot.target->curves : &slot.target->main; }

static Slot find_slot(const Rebuild *rebuild, const Chunk *chunk, PlushDomain domain, size_t element)
{
    if (domain == PLUSH_ON_PART)
        return (Slot){chunk->targets[element]};
    size_t existing = subject_count(rebuild->subject, domain);
    if (element >= existing)
        return chunk->slots[domain][element - existing];
    Spot spot = subject_locate(rebuild->subject, domain, element);
    rebuild->targets.items[spot.part]->touched = true;
    return (Slot){rebuild->targets.items[spot.part], (int32_t)spot.index};
}

// Counting.

static Target *add_target(Rebuild *rebuild, const PlushPart *part, bool existed)
{
    Target *target = PLUSH_NEW(rebuild->arena, Target, 1);
    target->main = (Sheet){*part, {part->point_count, part->corner_count, part->face_count}, *part};
    target->existed = existed;
    LIST_PUSH(rebuild->arena, &rebuild->targets, target);
    *map_slot_name(rebuild->arena, &rebuild->by_name, part->name) = target;
    return target;
}

static Slot claim(Target *target, bool on_curves, PlushDomain domain)
{
    Slot slot = {target, 0, on_curves};
    slot.index = (int32_t)sheet_of(slot)->counts[domain]++;
    return slot;
}

// A face joins the part of its points.
static bool claim_face(Rebuild *rebuild, Chunk *chunk, size_t index)
{
    const NewFace *face = &chunk->edits->faces.items[index];
    const size_t *members = chunk->edits->members.items + face->first;
    Target *target =
        face->curve ? chunk->targets[face->target] : find_slot(rebuild, chunk, PLUSH_ON_POINT, *members).target;
    const PlushPart *part = &target->main.part;
    rebuild->fault->line = face->line;
    if (!face->curve && !(part->kind & (PLUSH_MESH | PLUSH_POINTS)))
        return plush_error_set(&rebuild->fault->error, "a face cannot join %s, which holds %s: call into(name) first",
                               part->name, plush_kind_name(part->kind));
    for (size_t i = 0; i < face->count; i++) {
        const Target *home = find_slot(rebuild, chunk, PLUSH_ON_POINT, members[i]).target;
        if (!face->curve && home != target)
            return plush_error_set(&rebuild->fault->error, "a face cannot have points in both %s and %s", part->name,
                                   home->main.part.name);
        chunk->slots[PLUSH_ON_CORNER][face->first + i] =
            claim(target, face->curve, face->curve ? PLUSH_ON_POINT : PLUSH_ON_CORNER);
    }
    chunk->slots[PLUSH_ON_FACE][index] = claim(target, face->curve, PLUSH_ON_FACE);
    return true;
}

static bool claim_chunk(Rebuild *rebuild, Chunk *chunk)
{
    const Edits *edits = chunk->edits;
    chunk->targets = PLUSH_NEW(rebuild->arena, Target *, edits->targets.count);
    for (size_t i = 0; i < edits->targets.count; i++) {
        Target *target = map_get_name(&rebuild->by_name, edits->targets.items[i]);
        chunk->targets[i] =
            target ? target : add_target(rebuild, &(PlushPart){edits->targets.items[i], PLUSH_POINTS}, false);
        chunk->targets[i]->touched = true;
    }
    chunk->slots[PLUSH_ON_POINT] = PLUSH_NEW_RAW(rebuild->arena, Slot, edits->points.count);
    chunk->slots[PLUSH_ON_CORNER] = PLUSH_NEW_RAW(rebuild->arena, Slot, edits->members.count);
    chunk->slots[PLUSH_ON_FACE] = PLUSH_NEW_RAW(rebuild->arena, Slot, edits->faces.count);
    for (size_t i = 0; i < edits->points.count; i++) {
        Target *target = chunk->targets[edits->points.items[i].target];
        if (!target->existed && !target->main.counts[PLUSH_ON_POINT])
            target->main.part.origin = origin_near(edits->points.items[i].place);
        chunk->slots[PLUSH_ON_POINT][i] = claim(target, false, PLUSH_ON_POINT);
    }
    for (size_t i = 0; i < edits->faces.count; i++)
        if (!claim_face(rebuild, chunk, i))
            return false;
    return true;
}

// Growing.

static void *keep_front(void *items, const void *old, size_t count, size_t size)
{
    return count ? memcpy(items, old, count * size) : items;
}

static void grow_main(PlushArena *arena, Sheet *sheet)
{
    PlushPart *part = &sheet->part;
    const PlushPart *before = &sheet->before;
    if (sheet->counts[PLUSH_ON_POINT] > before->point_count || !part->points)
        sheet->points = keep_front(plush_part_new_points(arena, part, sheet->counts[PLUSH_ON_POINT]), before->points,
                                   before->point_count, sizeof(Vec3));
    if (sheet->counts[PLUSH_ON_FACE] > before->face_count) {
        part->kind = PLUSH_MESH;
        sheet->starts = keep_front(plush_part_new_starts(arena, part, sheet->counts[PLUSH_ON_FACE]), before->starts,
                                   before->starts ? before->face_count + 1 : 0, sizeof(int32_t));
        sheet->corners = keep_front(plush_part_new_corners(arena, part, sheet->counts[PLUSH_ON_CORNER]),
                                    before->corners, before->corner_count, sizeof(int32_t));
    }
    for (PlushDomain domain = 0; domain < PLUSH_ON_PART; domain++) {
        size_t count = sheet->counts[domain], old_count = plush_part_count(before, domain);
        sheet->removed[domain] = PLUSH_NEW(arena, uint8_t, count);
        if (count == old_count)
            continue;
        int32_t *sources = PLUSH_NEW_RAW(arena, int32_t, count);
        for (size_t i = 0; i < count; i++)
            sources[i] = i < old_count ? (int32_t)i : -1;
        part_gather_attributes(arena, part, before, domain, sources);
    }
}

static void grow_curves(PlushArena *arena, Target *target)
{
    Sheet *sheet = &target->curves;
    sheet->part = (PlushPart){target->main.part.name, PLUSH_CURVES, target->main.part.origin};
    sheet->points = plush_part_new_points(arena, &sheet->part, sheet->counts[PLUSH_ON_POINT]);
    sheet->starts = plush_part_new_starts(arena, &sheet->part, sheet->counts[PLUSH_ON_FACE]);
    sheet->sources = PLUSH_NEW_RAW(arena, int32_t, sheet->part.point_count);
    sheet->removed[PLUSH_ON_POINT] = PLUSH_NEW(arena, uint8_t, sheet->part.point_count);
    sheet->removed[PLUSH_ON_FACE] = PLUSH_NEW(arena, uint8_t, sheet->part.face_count);
}

static void place_points(const Chunk *chunk)
{
    for (size_t i = 0; i < chunk->edits->points.count; i++) {
        Slot slot = chunk->slots[PLUSH_ON_POINT][i];
        Sheet *sheet = sheet_of(slot);
        sheet->points[slot.index] = vec3_from(vec3d_sub(chunk->edits->points.items[i].place, sheet->part.origin));
    }
}

// A new point that a curve takes is the curve's alone, unless a face takes it too: so do the curves first.
static void place_faces(const Rebuild *rebuild, const Chunk *chunk, bool curves)
{
    for (size_t i = 0; i < chunk->edits->faces.count; i++) {
        const NewFace *face = &chunk->edits->faces.items[i];
        Slot slot = chunk->slots[PLUSH_ON_FACE][i];
        Sheet *sheet = sheet_of(slot);
        for (size_t k = face->first; face->curve == curves && k < face->first + face->count; k++) {
            Slot point = find_slot(rebuild, chunk, PLUSH_ON_POINT, chunk->edits->members.items[k]);
            Sheet *home = sheet_of(point);
            int32_t at = chunk->slots[PLUSH_ON_CORNER][k].index;
            sheet->starts[slot.index + 1] = at + 1;
            home->removed[PLUSH_ON_POINT][point.index] = curves && (size_t)point.index >= home->before.point_count;
            if (!curves) {
                sheet->corners[at] = point.index;
                continue;
            }
            Vec3d shift = vec3d_sub(home->part.origin, sheet->part.origin);
            sheet->points[at] = vec3_from(vec3d_add(vec3d_from(home->part.points[point.index]), shift));
            sheet->sources[at] = point.target == slot.target ? point.index : -1;
        }
    }
}

// Setting.

static Strip *open_strip(Rebuild *rebuild, Sheet *sheet, const Setting *setting, PlushDomain domain)
{
    for (size_t i = 0; i < sheet->strips.count; i++)
        if (string_equal(sheet->strips.items[i]->name, setting->name))
            return sheet->strips.items[i];
    PlushAttribute points = {"P", PLUSH_ON_POINT, PLUSH_TYPE_POSITION, .items = sheet->part.points};
    const PlushAttribute *old =
        string_equal(setting->name, "P") ? &points : plush_part_find(&sheet->part, setting->name);
    Strip strip;
    if (old && (old->count || old->domain != PLUSH_ON_PART)) {
        Strip initial = strip_of(old, sheet->part.origin);
        strip = strip_create(rebuild->arena, &sheet->part, setting->name, initial.uniform ? domain : old->domain,
                             old->type, &initial);
    } else {
        int type = type_declared(rebuild->types, setting->name);
        type = type == TYPE_UNKNOWN ? type_conventional(setting->name) : type;
        strip = strip_create(rebuild->arena, &sheet->part, setting->name, domain,
                             type == TYPE_UNKNOWN ? setting->type : (PlushType)type, NULL);
    }
    LIST_PUSH(rebuild->arena, &sheet->strips, PLUSH_COPY(rebuild->arena, Strip, &strip, 1));
    return sheet->strips.items[sheet->strips.count - 1];
}

static bool apply_setting(Rebuild *rebuild, const Setting *setting, Slot slot)
{
    PlushDomain domain = slot.on_curves && setting->domain == PLUSH_ON_CORNER ? PLUSH_ON_POINT : setting->domain;
    const Strip *strip = open_strip(rebuild, sheet_of(slot), setting, domain);
    rebuild->fault->line = setting->line;
    if (strip->domain != domain)
        return plush_error_set(&rebuild->fault->error, "'%s' is a %s attribute of %s, and cannot be set on a %s",
                               setting->name, plush_domain_name(strip->domain), sheet_of(slot)->part.name,
                               plush_domain_name(domain));
    int width = (int)type_width(setting->type);
    Given given = {setting->type, {width, 1, 0, width > 1, setting->numbers}, setting->text};
    return strip_write(rebuild->arena, strip, -1, (size_t)slot.index, 1, NULL, &given, &rebuild->fault->error);
}

static bool apply_settings(Rebuild *rebuild, bool on_curves)
{
    for (const Chunk *chunk = rebuild->chunks; chunk < rebuild->chunks + rebuild->chunk_count; chunk++) {
        plush_poll();
        for (size_t i = 0; i < chunk->edits->settings.count; i++) {
            const Setting *setting = &chunk->edits->settings.items[i];
            Slot slot = find_slot(rebuild, chunk, setting->domain, setting->element);
            if (slot.on_curves == on_curves && !apply_setting(rebuild, setting, slot))
                return false;
        }
    }
    for (size_t i = 0; i < rebuild->targets.count; i++) {
        Sheet *sheet = sheet_of((Slot){rebuild->targets.items[i], 0, on_curves});
        for (size_t k = 0; k < sheet->strips.count; k++)
            strip_attach(rebuild->arena, sheet->strips.items[k], &sheet->part);
    }
    return true;
}

// Removing.

// Drops the flagged faces of a mesh or of tets, and keeps every point.
static PlushPart without_faces(PlushArena *arena, const PlushPart *part, const uint8_t *removed)
{
    IndexList faces = {0}, corners = {0};
    for (size_t face = 0; face < part->face_count; face++) {
        if (!removed[face])
            LIST_PUSH(arena, &faces, (int32_t)face);
        for (int32_t k = part->starts[face]; !removed[face] && k < part->starts[face + 1]; k++)
            LIST_PUSH(arena, &corners, k);
    }
    PlushPart rest = *part;
    int32_t *starts = plush_part_new_starts(arena, &rest, faces.count);
    int32_t *points = plush_part_new_corners(arena, &rest, corners.count);
    for (size_t i = 0; i < faces.count; i++)
        starts[i + 1] = starts[i] + part->starts[faces.items[i] + 1] - part->starts[faces.items[i]];
    for (size_t i = 0; i < corners.count; i++)
        points[i] = part->corners[corners.items[i]];
    part_gather_attributes(arena, &rest, part, PLUSH_ON_FACE, faces.items);
    part_gather_attributes(arena, &rest, part, PLUSH_ON_CORNER, corners.items);
    return rest;
}

// A face takes with it the points that no other face uses. Of the rest, only those from `first` to `end` are kept.
static PlushPart after_removals(PlushArena *arena, const Sheet *sheet, PlushPart part, size_t first, size_t end)
{
    const uint8_t *removed = sheet->removed[PLUSH_ON_FACE];
    uint8_t *keep = memset(PLUSH_NEW_RAW(arena, uint8_t, part.point_count), 1, part.point_count);
    bool loses_faces = part.face_count && memchr(removed, 1, part.face_count);
    for (int stays = 0; loses_faces && stays < 2; stays++)
        for (size_t face = 0; face < part.face_count; face++)
            for (int32_t k = part.starts[face]; removed[face] != stays && k < part.starts[face + 1]; k++)
                keep[part.corner_count ? part.corners[k] : k] = (uint8_t)stays;
    for (size_t i = 0; i < part.point_count; i++)
        keep[i] &= i >= first && i < end && !sheet->removed[PLUSH_ON_POINT][i];
    if (loses_faces && part.corner_count)
        part = without_faces(arena, &part, removed);
    return memchr(keep, 0, part.point_count) ? part_keep_points(arena, &part, keep) : part;
}

static PlushPart as_points(PlushArena *arena, const PlushPart *part)
{
    PlushPart points = {part->name, PLUSH_POINTS, part->origin, part->point_count, .points = part->points};
    for (size_t i = 0; i < part->attribute_count; i++)
        if (part->attributes[i].domain == PLUSH_ON_POINT || part->attributes[i].domain == PLUSH_ON_PART)
            plush_part_share(arena, &points, part->attributes[i]);
    return points;
}

// Putting together.

// The target's own part. What cannot go in it is added to `extras`.
static PlushPart finish_target(PlushArena *arena, const Target *target, PlushValue *extras)
{
    const Sheet *main = &target->main, *curves = &target->curves;
    size_t own_points = main->part.kind == PLUSH_CURVES ? main->before.point_count : main->part.point_count;
    PlushPart part = after_removals(arena, main, main->part, 0, own_points);
    if (part.kind == PLUSH_MESH && part.point_count && !part.face_count)
        part = as_points(arena, &part);

    PlushPart others[] = {after_removals(arena, curves, curves->part, 0, SIZE_MAX),
                          after_removals(arena, main, as_points(arena, &main->part), own_points, SIZE_MAX)};
    for (PlushPart *other = others; other < others + COUNT_OF(others); other++) {
        if (!other->point_count)
            continue;
        if (!part.point_count) {
            for (size_t i = 0; i < part.attribute_count; i++)
                if (part.attributes[i].domain == PLUSH_ON_PART && !plush_part_find(other, part.attributes[i].name))
                    plush_part_share(arena, other, part.attributes[i]);
            part = *other;
        } else if (part.kind == other->kind) {
            part = part_join(arena, (PlushPart[]){part, *other}, 2);
        } else {
            other->name = plush_format(arena, "%s_%s", part.name, plush_kind_name(other->kind));
            plush_value_add(arena, extras, other);
        }
    }
    return part;
}

static void put_together(const Rebuild *rebuild, PlushValue *value)
{
    PlushValue extras = {0};
    *value = (PlushValue){0};
    Gathering all = {rebuild->arena, value};
    for (size_t i = 0; i < rebuild->targets.count; i++) {
        const Target *target = rebuild->targets.items[i];
        PlushPart part = target->touched ? finish_target(rebuild->arena, target, &extras) : target->main.part;
        if (target->existed || part.point_count || part.attribute_count)
            gathering_add(&all, &part);
    }
    for (size_t i = 0; i < extras.part_count; i++) {
        PlushPart *earlier = (PlushPart *)plush_value_find(value, extras.parts[i].name);
        if (earlier && earlier->kind == extras.parts[i].kind)
            *earlier = part_join(rebuild->arena, (PlushPart[]){*earlier, extras.parts[i]}, 2);
        else
            gathering_add(&all, &extras.parts[i]);
    }
}

static void place_curves(Rebuild *rebuild)
{
    for (size_t i = 0; i < rebuild->chunk_count; i++)
        place_faces(rebuild, &rebuild->chunks[i], true);
    for (size_t i = 0; i < rebuild->chunk_count; i++)
        place_faces(rebuild, &rebuild->chunks[i], false);
    for (size_t i = 0; i < rebuild->targets.count; i++) {
        Target *target = rebuild->targets.items[i];
        part_gather_attributes(rebuild->arena, &target->curves.part, &target->main.part, PLUSH_ON_POINT,
                               target->curves.sources);
    }
}

bool edits_apply(PlushArena *arena, const Subject *subject, const PlushData *types, const Edits *chunks,
                 size_t chunk_count, PlushValue *value, CodeFault *fault)
{
    Rebuild rebuild = {arena, subject, types, .chunks = PLUSH_NEW(arena, Chunk, chunk_count), chunk_count, fault};
    for (size_t i = 0; i < value->part_count; i++)
        add_target(&rebuild, &value->parts[i], true);
    for (size_t i = 0; i < chunk_count; i++) {
        rebuild.chunks[i].edits = &chunks[i];
        if (!claim_chunk(&rebuild, &rebuild.chunks[i]))
            return false;
    }
    for (size_t i = 0; i < rebuild.targets.count; i++) {
        grow_main(arena, &rebuild.targets.items[i]->main);
        grow_curves(arena, rebuild.targets.items[i]);
    }
    for (size_t i = 0; i < chunk_count; i++)
        place_points(&rebuild.chunks[i]);
    if (!apply_settings(&rebuild, false))
        return false;
    place_curves(&rebuild);
    if (!apply_settings(&rebuild, true))
        return false;
    for (size_t i = 0; i < chunk_count; i++)
        for (size_t k = 0; k < chunks[i].removals.count; k++) {
            Removal removal = chunks[i].removals.items[k];
            Slot slot = find_slot(&rebuild, &rebuild.chunks[i], removal.domain, removal.element);
            sheet_of(slot)->removed[removal.domain][slot.index] = 1;
        }
    put_together(&rebuild, value);
    return true;
}
