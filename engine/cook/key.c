#include "engine/cook/key.h"

#include "base/digest.h"

PlushDigest key_of_inputs(PlushDigest seed, const GraphNode *node, const Input *inputs, size_t count, uint32_t ports)
{
    Hasher hasher;
    hasher_start(&hasher);
    HASHER_ADD(&hasher, seed);
    for (size_t i = 0; i < node->wire_count; i++) {
        const Wire *wire = &node->wires[i];
        const uint8_t form[] = {(uint8_t)wire->port, wire->label != NULL};
        if (!(ports >> wire->port & 1))
            continue;
        HASHER_ADD(&hasher, form);
        if (wire->label)
            hasher_add_string(&hasher, wire->label);
    }
    for (size_t i = 0; i < count; i++) {
        const Wire *wire = inputs[i].wire;
        if (!(ports >> wire->port & 1))
            continue;
        size_t siblings;
        const uint32_t form[] = {UINT32_MAX, (uint32_t)wire->port,
                                 (uint32_t)(wire - port_wires(node, wire->port, &siblings)), inputs[i].seen};
        HASHER_ADD(&hasher, form);
        HASHER_ADD(&hasher, inputs[i].digest);
    }
    return hasher_digest(&hasher);
}

PlushDigest key_with_time(PlushDigest key, uint32_t reads, double frame, PlushRange range)
{
    if (!reads)
        return key;
    struct {
        PlushDigest key;
        double reads, frame, fps;
        PlushRange range;
    } asked = {key, reads, reads & READS_FRAME ? frame : 0, reads & READS_FPS ? range.fps : 0,
               reads & READS_RANGE ? range : (PlushRange){0}};
    return digest_bytes(&asked, sizeof asked);
}

static const Record *first_match(FileStates *files, const Record *record)
{
    while (record && (record->reads || !file_states_match(files, record)))
        record = record->older;
    return record;
}

Found key_look_up(Cache *cache, FileStates *files, PlushDigest key, double frame, PlushRange range)
{
    Found found = {0};
    for (const Record *entry = cache_find(cache, key); entry; entry = entry->older) {
        if (entry->reads)
            found.record = first_match(files, cache_find(cache, key_with_time(key, entry->reads, frame, range)));
        else if (file_states_match(files, entry))
            found.record = entry;
        found.reads |= entry->reads;
        if (found.record) {
            cache_touch(cache, entry);
            cache_touch(cache, found.record);
            found.reads = entry->reads;
            break;
        }
    }
    return found;
}

const Record *key_record(Cache *cache, Record record, const PlushCook *cook, const Sealed *const *values)
{
    uint32_t reads = cook->notes->reads;
    const Record *signpost = reads ? cache_find(cache, record.key) : NULL;
    while (signpost && signpost->reads != reads)
        signpost = signpost->older;
    if (signpost)
        cache_touch(cache, signpost);
    else if (reads)
        cache_add(cook->scratch, cache, &(Record){record.key, reads}, NULL);
    record.key = key_with_time(record.key, reads, cook->moment.frame, cook->setting.range);
    return cache_add(cook->scratch, cache, &record, values);
}
