#include "engine/language/model.h"

#include <stdlib.h>

enum {
    MAX_SHOWN = 200,
    MAX_GUESSES = 1000000,
    MAX_JOINED = 40,
    MAX_TRAIL = 12,
    SHOWN_BEFORE_CARET = 100, // Characters of a long line.
    SHOWN_IN_ALL = 160,
};

static void add(Messages *messages, Message message, const char *format, va_list arguments)
{
    messages->dropped = true;
    if (messages->shown.count == MAX_SHOWN) {
        messages->hidden++;
        return;
    }
    Text key = {messages->arena};
    text_add(&key, &message.place, sizeof message.place);
    text_print_list(&key, format, arguments);
    void **seen = map_slot(messages->arena, &messages->seen, key.bytes, key.size);
    if (*seen)
        return;
    *seen = key.bytes;
    message.cause = key.bytes + sizeof message.place;
    message.note = "";
    message.order = messages->shown.count;
    messages->dropped = false;
    LIST_PUSH(messages->arena, &messages->shown, message);
}

bool report(Messages *messages, const Entry *about, Place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(messages, (Message){.severity = "error", .about = about, .place = place}, format, arguments);
    va_end(arguments);
    messages->errors++;
    return false;
}

void report_warning(Messages *messages, const Entry *about, Place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(messages, (Message){.severity = "warning", .about = about, .place = place}, format, arguments);
    va_end(arguments);
}

void report_lines(Messages *messages, const char *lines)
{
    if (messages->dropped)
        return;
    Message *latest = &messages->shown.items[messages->shown.count - 1];
    latest->note = plush_format(messages->arena, "%s%s", latest->note, lines);
}

void report_note(Messages *messages, const char *format, ...)
{
    if (messages->dropped)
        return;
    Text note = {messages->arena};
    text_add(&note, "  ", 2);
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&note, format, arguments);
    va_end(arguments);
    text_add(&note, "\n", 1);
    report_lines(messages, note.bytes);
}

const char *place_brief(PlushArena *arena, Place place)
{
    return plush_format(arena, "%s:%d", place.source->name, place.line);
}

NameList names_of(const char *const *names)
{
    NameList list = {(const char **)names};
    while (names && names[list.count])
        list.count++;
    return list;
}

int name_index(NameList names, const char *name)
{
    for (size_t i = 0; i < names.count; i++)
        if (string_equal(names.items[i], name))
            return (int)i;
    return -1;
}

const char *names_join(PlushArena *arena, NameList names)
{
    Text text = {arena};
    for (size_t i = 0; i < names.count && i < MAX_JOINED; i++)
        text_print(&text, "%s%s", i ? ", " : "", names.items[i]);
    if (names.count > MAX_JOINED)
        text_print(&text, " and %zu more", names.count - MAX_JOINED);
    return text_string(&text);
}

const char *suggest(PlushArena *arena, const char *wrong, NameList names, const char *noun)
{
    const char *nearest = spelling_nearest(wrong, names.items, names.count);
    if (nearest)
        return plush_format(arena, "; did you mean '%s'?", nearest);
    return noun && names.count ? plush_format(arena, "; %s: %s", noun, names_join(arena, names)) : "";
}

bool messages_can_suggest(const Messages *messages) { return messages->guesses < MAX_GUESSES && !messages->hidden; }

const char *messages_suggest(Messages *messages, const char *wrong, NameList names, const char *noun)
{
    if (!messages_can_suggest(messages))
        return "";
    messages->guesses += names.count;
    return suggest(messages->arena, wrong, names, noun);
}

static const char *skip_characters(const char *at, int count)
{
    for (; count > 0 && *at && *at != '\n'; count--)
        for (at++; (*at & 0xc0) == 0x80;)
            at++;
    return at;
}

// A file's control characters must not reach a terminal.
static void add_printable(Text *text, const char *from, const char *to)
{
    for (; from < to; from++)
        text_add(text, (unsigned char)*from < ' ' || *from == 0x7f ? " " : from, 1);
}

const char *source_line(const Source *source, int line)
{
    const char *at = source->text;
    for (; line > 1 && *at; line--) {
        at = strchrnul(at, '\n');
        at += *at == '\n';
    }
    return at;
}

void place_show(Text *text, Place place)
{
    const char *line = source_line(place.source, place.line);
    if (!*line || *line == '\n')
        return;
    int cut = place.column > SHOWN_BEFORE_CARET ? place.column - SHOWN_BEFORE_CARET : 0;
    line = skip_characters(line, cut);
    text_print(text, "%5d | ", place.line);
    add_printable(text, line, skip_characters(line, SHOWN_IN_ALL));
    text_print(text, "\n      | %*s\n", place.column - cut, "^");
}

static void add_trail(Text *text, const Entry *about, Place place)
{
    PlushArena *arena = text->arena;
    const Source *outermost = place.source;
    const Scope *scope = about ? about->scope : NULL;
    for (int i = 0; scope && scope->owner && i < MAX_TRAIL; i++, scope = scope->owner->scope) {
        const Entry *owner = scope->owner;
        Place where = scope->stage ? scope->stage->patch->place : tree_key_place(owner->tree);
        if (scope->stage)
            text_print(text, "  in the override of %s at %s\n", owner->path, place_brief(arena, where));
        else if (scope->home == scope)
            text_print(text, "  in %s, an instance of %s at %s\n", owner->path, owner->interface->name,
                       place_brief(arena, where));
        else
            text_print(text, "  in the body of %s at %s\n", owner->path, place_brief(arena, where));
        outermost = where.source;
    }
    for (int i = 0; outermost->extended.source && i < MAX_TRAIL; i++, outermost = outermost->extended.source)
        text_print(text, "  in %s, extended at %s\n", outermost->name, place_brief(arena, outermost->extended));
}

static void add_message(Text *text, const Message *message, double frame)
{
    Place place = message->place;
    text_print(text, "%s:%d:%d: %s: ", place.source->name, place.line, place.column, message->severity);
    if (message->about) {
        text_print(text, "%s", message->about->path);
        if (!isnan(frame))
            text_print(text, " (frame %.10g)", frame);
        text_add(text, ": ", 2);
    }
    for (const char *at = message->cause; *at; at++)
        *at == '\n' ? text_add(text, at, 1) : add_printable(text, at, at + 1);
    text_add(text, "\n", 1);
    place_show(text, place);
    text_print(text, "%s", message->note);
    add_trail(text, message->about, place);
}

static int message_compare(const void *left, const void *right)
{
    const Message *a = left, *b = right;
    int by_file = strcmp(a->place.source->name, b->place.source->name);
    if (by_file || a->place.source != b->place.source)
        return by_file ? by_file : (a->order > b->order) - (a->order < b->order);
    if (a->place.line != b->place.line)
        return a->place.line - b->place.line;
    return a->place.column != b->place.column ? a->place.column - b->place.column : a->order > b->order ? 1 : -1;
}

const char *messages_print(Messages *messages)
{
    Text text = {messages->arena};
    if (messages->shown.count)
        qsort(messages->shown.items, messages->shown.count, sizeof(Message), message_compare);
    for (size_t i = 0; i < messages->shown.count; i++)
        add_message(&text, &messages->shown.items[i], NAN);
    if (messages->hidden)
        text_print(&text, "and %zu more\n", messages->hidden);
    return text_string(&text);
}

void graph_describe_fault(Text *text, const char *severity, const GraphNode *node, Place place, double frame,
                          const char *cause)
{
    Text note = {text->arena};
    PlushData overrides = node ? node_overrides(text->arena, node) : PLUSH_DATA_EMPTY_LIST;
    const Entry *about = node ? node->settings->entry : NULL;
    if (node)
        text_print(&note, "%s", culprits_note(text->arena, node->settings, place, cause));
    for (size_t i = 0; i < overrides.count && i < MAX_TRAIL; i++)
        text_print(&note, "  overridden at %s\n", overrides.items[i].text);
    add_message(text, &(Message){severity, cause, text_string(&note), about, place}, frame);
}
