// Located errors and warnings, gathered while a graph loads.
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "engine/graph.h"

typedef struct Entry Entry;

struct Source {
    const char *name;   // As messages show it.
    const char *folder; // What the paths written in it are relative to. NULL: the working directory.
    const char *text;
    char separator; // Of a CSV file; otherwise 0.
    Place extended; // The `extends` that brought it in, if any.
};

typedef struct {
    const char *severity, *cause, *note;
    const Entry *about;
    Place place;
    size_t order;
} Message;

typedef struct {
    PlushArena *arena;
    LIST(Message) shown;
    size_t errors;  // Shown or not, repeats included.
    size_t hidden;  // Past the most that are shown.
    size_t guesses; // Names compared so far in search of a near one.
    bool dropped;   // The latest was a repeat, or hidden.
    Map seen;
} Messages;

// `about` may be NULL. One cause at one place is shown once, however many instances share it. Returns false.
bool report(Messages *messages, const Entry *about, Place place, const char *format, ...) PLUSH_PRINTF(4, 5);
void report_warning(Messages *messages, const Entry *about, Place place, const char *format, ...) PLUSH_PRINTF(4, 5);
// Adds a line below the latest message.
void report_note(Messages *messages, const char *format, ...) PLUSH_PRINTF(2, 3);
// The same for whole lines, as they are.
void report_lines(Messages *messages, const char *lines);
// All of them, by file and line.
const char *messages_print(Messages *messages);

// "; did you mean 'NAME'?" or, if none is near, "; NOUN: a, b, c". With no noun or no names, "".
const char *suggest(PlushArena *arena, const char *wrong, NameList names, const char *noun);
// The same, until a flood of errors in a huge graph has made it too slow to go on.
const char *messages_suggest(Messages *messages, const char *wrong, NameList names, const char *noun);
bool messages_can_suggest(const Messages *messages);
// "a, b, c", cut short if it is long.
const char *names_join(PlushArena *arena, NameList names);
NameList names_of(const char *const *names);      // They end with NULL.
int name_index(NameList names, const char *name); // -1 if absent.
// The source's text from the start of a line on; "" past its end.
const char *source_line(const Source *source, int line);
// Appends its line of the source, with a caret below.
void place_show(Text *text, Place place);
// FILE:LINE
const char *place_brief(PlushArena *arena, Place place);
