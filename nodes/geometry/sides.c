#include "nodes/geometry/sides.h"

#include "value/select.h"

static void add_side(const Edit *edit, PlushDomain domain, bool is_inside, PlushValue *side)
{
    uint8_t *keep = edit_flags(edit, domain);
    IndexList kept = {0};
    size_t count = plush_part_count(&edit->part, domain);
    for (size_t i = 0; i < count; i++) {
        keep[i] = keep[i] == is_inside;
        if (keep[i])
            LIST_PUSH(edit->arena, &kept, (int32_t)i);
    }
    if (kept.count == 0)
        return;
    PlushPart part = kept.count == count        ? edit->part
                     : domain == PLUSH_ON_POINT ? part_keep_points(edit->arena, &edit->part, keep)
                                                : part_take_faces(edit->arena, &edit->part, kept.items, kept.count);
    plush_value_add(edit->arena, side, &part);
}

bool cut_sides(PlushCook *cook, const Region *region, int over, PlushValue *inside, PlushValue *outside)
{
    const Edit *edits = edits_begin(cook, NULL, region, NULL);
    for (size_t p = 0; edits && p < plush_input(cook, "in")->part_count; p++) {
        const Edit *edit = &edits[p];
        if (!*region->group || !edit->is_chosen || !(edit->part.kind & PLUSH_GEOMETRY)) {
            PlushValue *side = !*region->group && edit->is_chosen != region->invert ? inside : outside;
            if (side)
                plush_value_add(edit->arena, side, &edit->part);
            continue;
        }
        PlushDomain domain = over == CUT_FACES && edit->part.face_count ? PLUSH_ON_FACE : PLUSH_ON_POINT;
        if (inside)
            add_side(edit, domain, true, inside);
        if (outside)
            add_side(edit, domain, false, outside);
    }
    return edits != NULL;
}
