#include "value/unique.h"

void gathering_add(Gathering *gathering, const PlushPart *part)
{
    PlushPart named = *part;
    size_t *number = map_get_name(&gathering->names, part->name);
    while (number && map_get_name(&gathering->names, named.name))
        named.name = plush_format(gathering->arena, "%s_%zu", part->name, ++*number);
    *map_slot_name(gathering->arena, &gathering->names, named.name) =
        PLUSH_COPY(gathering->arena, size_t, &(size_t){1}, 1);
    plush_value_add(gathering->arena, gathering->value, &named);
}
