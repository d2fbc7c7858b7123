#include "base/digest.h"
#include "tests/support/support.h"
#include "value/buffer.h"
#include "value/select.h"
#include "value/stored.h"

// A strip of quads with an attribute on each domain.
static PlushPart strip(size_t quads)
{
    PlushArena *arena = test_arena();
    PlushPart part = {"/strip", PLUSH_MESH, {5000, 0, 0}};
    PlushVec3 *points = plush_part_new_points(arena, &part, 2 * quads + 2);
    int32_t *starts = plush_part_new_starts(arena, &part, quads);
    int32_t *corners = plush_part_new_corners(arena, &part, 4 * quads);
    float *weights = plush_part_new_attribute(arena, &part, "weight", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    const char **names = PLUSH_NEW(arena, const char *, quads);
    for (size_t i = 0; i < part.point_count; i++) {
        points[i] = (PlushVec3){(float)(i >> 1), (float)(i & 1), 0};
        weights[i] = (float)i;
    }
    for (int32_t i = 0; i < (int32_t)quads; i++) {
        memcpy(corners + 4 * i, (int32_t[]){2 * i, 2 * i + 2, 2 * i + 3, 2 * i + 1}, 4 * sizeof *corners);
        starts[i + 1] = 4 * i + 4;
        names[i] = i % 2 ? "odd" : "even";
    }
    plush_part_new_attribute(arena, &part, "st", PLUSH_ON_CORNER, PLUSH_TYPE_VEC2);
    plush_part_set_text(arena, &part, "name", PLUSH_ON_FACE, names);
    plush_part_new_array(arena, &part, "times", PLUSH_TYPE_DOUBLE, 3);
    return part;
}

static const Sealed *seal(PlushPart part, PlushError *error)
{
    return sealed_create(test_arena(), &(PlushValue){1, &part}, error);
}

static const char *refusal(PlushPart part)
{
    PlushError *error = PLUSH_NEW(test_arena(), PlushError, 1);
    assert_null(seal(part, error));
    return error->message;
}

static void sealing_shares_buffers_and_digests_content(void **state)
{
    (void)state;
    PlushError error;
    PlushPart part = strip(3), changed[] = {strip(3), strip(3), strip(3), strip(3)};
    const Sealed *sealed = seal(part, &error);
    assert_ptr_equal(sealed->value.parts->points, part.points);
    assert_true(digest_equal(sealed->digest, seal(strip(3), &error)->digest));

    changed[0].name = "/other";
    changed[1].origin.y = 1;
    ((PlushVec3 *)changed[2].points)[7].z = 1e-30F;
    plush_part_new_array(test_arena(), &changed[3], "times", PLUSH_TYPE_VEC2, 3); // The same bytes.
    for (size_t i = 0; i < COUNT_OF(changed); i++)
        assert_false(digest_equal(sealed->digest, seal(changed[i], &error)->digest));
}

static void faults_are_named_with_counts(void **state)
{
    (void)state;
    PlushPart part = strip(40000);
    ((PlushVec3 *)part.points)[70001].y = NAN;
    ((PlushVec3 *)part.points)[80001].z = INFINITY;
    assert_contains(refusal(part), "/strip: P is NaN or infinite on 2 of 80002 points, first on point 70001");
    part = strip(3);
    ((int32_t *)part.corners)[5] = 8;
    assert_contains(refusal(part), "a corner is on point 8, but there are 8 points");
    part = strip(3);
    ((int32_t *)part.starts)[1] = 6;
    assert_contains(refusal(part), "face 1 has 2 corners");
    part = strip(3);
    memset(plush_part_new_points(test_arena(), &part, 9), 0, 9 * sizeof(PlushVec3));
    assert_contains(refusal(part), "weight has 8 items for 9 points");
}

static bool find_buffer(void *context, PlushDigest digest, void *buffer)
{
    const BufferList *large = context;
    for (size_t i = 0; i < large->count; i++)
        if (digest_equal(buffer_digest(large->items[i]), digest))
            return memcpy(buffer, large->items[i], buffer_size(buffer)) != NULL;
    return false;
}

static void stored_values_come_back_whole_or_not_at_all(void **state)
{
    (void)state;
    PlushError error;
    PlushPart parts[] = {strip(2), strip(5000), {"/none", PLUSH_CURVES}};
    const Sealed *sealed = sealed_create(test_arena(), &(PlushValue){COUNT_OF(parts), parts}, &error);
    Text bytes = {test_arena()};
    BufferList large = {0};
    stored_write(&bytes, &large, sealed);
    assert_in_range(bytes.size, 1, 2000);
    for (size_t size = 0; size <= bytes.size; size += size + 7 < bytes.size ? 7 : 1) {
        PlushArena *arena = plush_arena_create(test_arena());
        const Sealed *read = stored_read(arena, &(Unpacker){bytes.bytes, size}, find_buffer, &large);
        assert_true(size == bytes.size ? read && digest_equal(read->digest, sealed->digest) : !read);
        plush_arena_destroy(arena);
    }
    large.count--;
    assert_null(stored_read(test_arena(), &(Unpacker){bytes.bytes, bytes.size}, find_buffer, &large));
}

static void selections_carry_their_attributes(void **state)
{
    (void)state;
    PlushError error;
    PlushPart whole = strip(4), pieces[] = {part_take_faces(test_arena(), &whole, (int32_t[]){3}, 1),
                                            part_keep_points(test_arena(), &whole, (uint8_t[10]){1, 1, 1, 1, 1})};
    assert_int_equal(pieces[0].point_count, 4);
    assert_int_equal(pieces[1].face_count, 1);
    PlushPart joined = part_join(test_arena(), pieces, 2);
    assert_non_null(seal(joined, &error));
    assert_string_equal(plush_attribute_text(plush_part_find(&joined, "name"), 0), "odd");
    assert_string_equal(plush_attribute_text(plush_part_find(&joined, "name"), 1), "even");
    const float *weights = plush_part_items(&joined, "weight", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    for (size_t i = 0; i < joined.point_count; i++)
        assert_near(weights[i], 2 * joined.points[i].x + joined.points[i].y, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(sealing_shares_buffers_and_digests_content),
        TEST(faults_are_named_with_counts),
        TEST(stored_values_come_back_whole_or_not_at_all),
        TEST(selections_carry_their_attributes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
