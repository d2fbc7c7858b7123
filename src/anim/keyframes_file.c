// The text file of keyframes that an animator edits.
#include "anim/keyframes.h"

#include "base/map.h"
#include "base/text.h"
#include "formats/words.h"

static const char *const CURVE_NAMES[CURVE_COUNT] = {"tx", "ty", "tz", "rx", "ry", "rz", "sx", "sy", "sz"};

typedef struct {
    FormatIo *io;
    const char *path;
    Keyframes *keyframes;
    Words words;
    Map joints, attributes; // The names so far.
} Reader;

static BezierKey read_key(Words *words)
{
    double numbers[6];
    size_t count = 0;
    while (count < COUNT_OF(numbers) && words_next_on_line(words))
        numbers[count++] = words_number(words, "a number of a key");
    if (count < 2 || count == 5 || words_next_on_line(words))
        words_fail(words, "a key is FRAME VALUE, then perhaps SLOPE, or IN OUT, or IN OUT IN_LENGTH OUT_LENGTH");
    if (count == 6 && (fmin(numbers[4], numbers[5]) < 0 || fmax(numbers[4], numbers[5]) > 1))
        words_fail(words, "a handle's length is a share of the way to the next key, from 0 to 1");
    BezierKey key = BEZIER_KEY(numbers[0], numbers[1]);
    if (count > 2) {
        key.in_slope = numbers[2];
        key.out_slope = numbers[count > 3 ? 3 : 2];
    }
    if (count == 6) {
        key.in_length = numbers[4];
        key.out_length = numbers[5];
    }
    return key;
}

static Bezier read_curve(Words *words)
{
    static const double CLOSEST = 1e-7; // Frames.
    LIST(BezierKey) keys = {0};
    while (words_next(words) && strchr("+-.0123456789", *words->at)) {
        BezierKey key = read_key(words);
        if (keys.count && key.frame < keys.items[keys.count - 1].frame + CLOSEST)
            words_fail(words, "frame %g follows frame %g: keys go in rising order", key.frame,
                       keys.items[keys.count - 1].frame);
        LIST_PUSH(words->arena, &keys, key);
    }
    Bezier curve = {keys.count, keys.items};
    bezier_smooth(&curve);
    return curve;
}

static const char *read_name(Words *words, Map *earlier)
{
    const char *name = words_rest(words, "");
    void **seen = map_slot_name(words->arena, earlier, name);
    if (!*name || *seen)
        words_fail(words, *name ? "%s is listed twice" : "a name is missing%s", name);
    *seen = words;
    return name;
}

static KeyedJoint read_joint(Reader *reader)
{
    Words *words = &reader->words;
    KeyedJoint joint = {read_name(words, &reader->joints)};
    const char *order = words_take(words, "order") ? words_rest(words, "#") : EULER_ORDER_NAMES[0];
    if (!euler_order_named(order, &joint.order))
        words_fail(words, "'%.40s' is not an order of rotations, such as ZYX", order);
    for (int curve = 0; curve < CURVE_COUNT; curve++)
        if (words_take(words, CURVE_NAMES[curve])) {
            if (joint.curves[curve].count)
                words_fail(words, "%s has %s twice", joint.name, CURVE_NAMES[curve]);
            joint.curves[curve] = read_curve(words);
            curve = -1;
        }
    return joint;
}

static bool read_file(void *context, PlushError *error)
{
    (void)error;
    Reader *reader = context;
    Keyframes *keyframes = reader->keyframes;
    Words *words = &reader->words;
    *words = words_open(reader->io, reader->path);
    words_expect(words, "fps");
    *keyframes = (Keyframes){words_number(words, "the frames a second")};
    if (keyframes->fps <= 0)
        words_fail(words, "there cannot be %g frames a second", keyframes->fps);
    for (; words_next(words); plush_poll()) {
        if (words_take(words, "joint")) {
            LIST_PUSH(words->arena, &keyframes->joints, read_joint(reader));
        } else if (words_take(words, "attribute")) {
            KeyedAttribute attribute = {read_name(words, &reader->attributes)};
            attribute.curve = read_curve(words);
            if (attribute.curve.count)
                LIST_PUSH(words->arena, &keyframes->attributes, attribute);
        } else {
            words_fail_wanting(words, "'joint', 'attribute' or a channel such as rx");
        }
    }
    return true;
}

bool keyframes_read(FormatIo *io, const char *path, Keyframes *keyframes)
{
    return plush_guard(read_file, &(Reader){io, path, keyframes}, io->error);
}

static void add_rounded(Text *text, double number, size_t column)
{
    size_t start = text->size;
    text_add_number(text, round(number * 1e6) / 1e6 + 0.0);
    if (column)
        text_print(text, " %*s", (int)(column - min_size(column, text->size - start)), "");
}

static void add_curve(Text *text, const Bezier *curve)
{
    for (size_t i = 0; i < curve->count; i++) {
        text_print(text, "    ");
        add_rounded(text, curve->keys[i].frame, 10);
        add_rounded(text, curve->keys[i].value, 12);
        add_rounded(text, curve->keys[i].out_slope, 0);
        text_print(text, "\n");
    }
}

static void add_heading(Text *text, const char *word, const char *name)
{
    text_print(text, "\n%s ", word);
    for (const char *at = name; *at; at++)
        text_add(text, (unsigned char)*at < ' ' ? "_" : at, 1);
    text_print(text, "\n");
}

void keyframes_write(PlushArena *arena, PlushSink *sink, const Keyframes *keyframes)
{
    Text text = {arena};
    text_print(&text, "# Channels for rig_pose, from the rest pose: t in metres, r in degrees, s as factors.\n"
                      "# A key is FRAME VALUE SLOPE. Leave the slope out for a smooth one, or give two to break it.\n"
                      "fps ");
    text_add_number(&text, keyframes->fps);
    text_print(&text, "\n");
    for (size_t i = 0; i < keyframes->joints.count; i++) {
        const KeyedJoint *joint = &keyframes->joints.items[i];
        const int *axes = joint->order.axes;
        add_heading(&text, "joint", joint->name);
        text_print(&text, "  order %c%c%c\n", 'X' + axes[0], 'X' + axes[1], 'X' + axes[2]);
        for (int curve = 0; curve < CURVE_COUNT; curve++) {
            if (joint->curves[curve].count)
                text_print(&text, "  %s\n", CURVE_NAMES[curve]);
            add_curve(&text, &joint->curves[curve]);
        }
    }
    for (size_t i = 0; i < keyframes->attributes.count; i++) {
        add_heading(&text, "attribute", keyframes->attributes.items[i].name);
        add_curve(&text, &keyframes->attributes.items[i].curve);
    }
    plush_sink_write(sink, text.bytes, text.size);
}
