#include "anim/drawing.h"

#include "base/list.h"

#include <string.h>

typedef struct {
    size_t pose, joint;
    bool is_tip;
} Mark;

typedef struct {
    LIST(Mark) marks;
    IndexList starts;
} Strokes;

static void add_channels(PlushArena *arena, PlushPart *part, const Drawing *drawing, const Mark *marks)
{
    for (size_t k = 0; k < drawing->poses->channel_count; k++) {
        const Channel *first = &drawing->poses->channels[k];
        size_t size = plush_type_size(first->type), stride = first->domain == PLUSH_ON_POINT ? size : 0;
        if (plush_part_find(part, first->name))
            continue;
        char *items = plush_part_new_attribute(arena, part, first->name, PLUSH_ON_POINT, first->type);
        for (size_t i = 0; i < part->point_count; i++)
            memcpy(items + i * size,
                   (const char *)drawing->poses[marks[i].pose].channels[k].numbers + marks[i].joint * stride, size);
    }
}

static PlushPart part_of(PlushArena *arena, const char *name, const Drawing *drawing, const Strokes *strokes)
{
    const Skeleton *skeleton = &drawing->poses->skeleton;
    const Transform **worlds = PLUSH_NEW_RAW(arena, const Transform *, drawing->count);
    const Quat **turns = PLUSH_NEW_RAW(arena, const Quat *, drawing->count);
    for (size_t i = 0; i < drawing->count; i++) {
        worlds[i] = skeleton_worlds(arena, skeleton, drawing->poses[i].locals);
        turns[i] = skeleton_turns(arena, skeleton, drawing->poses[i].locals);
    }
    PlushPart part = {name, PLUSH_CURVES, origin_near(worlds[0][0].offset)};
    Vec3 *points = plush_part_new_points(arena, &part, strokes->marks.count);
    int32_t *starts = plush_part_new_starts(arena, &part, strokes->starts.count);
    for (size_t i = 0; i <= strokes->starts.count; i++)
        starts[i] = i < strokes->starts.count ? strokes->starts.items[i] : (int32_t)strokes->marks.count;
    Quat *orients = plush_part_new_attribute(arena, &part, "orient", PLUSH_ON_POINT, PLUSH_TYPE_VEC4);
    double *frames = plush_part_new_attribute(arena, &part, "frame", PLUSH_ON_POINT, PLUSH_TYPE_DOUBLE);
    const char **names = PLUSH_NEW_RAW(arena, const char *, part.point_count);
    for (size_t i = 0; i < part.point_count; i++) {
        Mark mark = strokes->marks.items[i];
        Vec3d tip = mark.is_tip ? vec3d_from(skeleton->tips[mark.joint]) : (Vec3d){0};
        points[i] = vec3_from(vec3d_sub(transform_point(&worlds[mark.pose][mark.joint], tip), part.origin));
        orients[i] = turns[mark.pose][mark.joint];
        frames[i] = drawing->frames[mark.pose];
        names[i] = mark.is_tip ? "" : skeleton->names[mark.joint];
    }
    plush_part_set_text(arena, &part, "name", PLUSH_ON_POINT, names);
    *(float *)plush_part_new_attribute(arena, &part, "width", PLUSH_ON_PART, PLUSH_TYPE_FLOAT) = drawing->width;
    add_channels(arena, &part, drawing, strokes->marks.items);
    return part;
}

static void begin_stroke(PlushArena *arena, Strokes *strokes)
{
    LIST_PUSH(arena, &strokes->starts, (int32_t)strokes->marks.count);
}

PlushPart drawing_bones(PlushArena *arena, const char *name, const Drawing *drawing)
{
    const Skeleton *skeleton = &drawing->poses->skeleton;
    Strokes strokes = {0};
    for (size_t pose = 0; pose < drawing->count; pose++, plush_poll())
        for (size_t joint = 0; joint < skeleton->count; joint++) {
            int32_t parent = skeleton->parents[joint];
            const Mark marks[] = {{pose, (size_t)parent}, {pose, joint}, {pose, joint, true}};
            const bool drawn[] = {parent >= 0, skeleton->tips && vec3_length2(skeleton->tips[joint]) > 0};
            for (size_t i = 0; drawing->joints[joint] && i < COUNT_OF(drawn); i++)
                if (drawn[i]) {
                    begin_stroke(arena, &strokes);
                    LIST_PUSH(arena, &strokes.marks, marks[i]);
                    LIST_PUSH(arena, &strokes.marks, marks[i + 1]);
                }
        }
    return part_of(arena, name, drawing, &strokes);
}

PlushPart drawing_trails(PlushArena *arena, const char *name, const Drawing *drawing)
{
    Strokes strokes = {0};
    for (size_t joint = 0; joint < drawing->poses->skeleton.count; joint++, plush_poll()) {
        if (!drawing->joints[joint])
            continue;
        begin_stroke(arena, &strokes);
        for (size_t pose = 0; pose < drawing->count; pose++)
            LIST_PUSH(arena, &strokes.marks, (Mark){pose, joint});
    }
    return part_of(arena, name, drawing, &strokes);
}
