// The graph before it is flat: nodes, and the aliases that instances, slots, replacements and bypasses put between
// them.
#pragma once

#include "engine/language/model.h"

typedef enum {
    VERTEX_NODE,
    VERTEX_BODY_INPUT,
    VERTEX_INPUT,  // An alias: what one writing wires to a port.
    VERTEX_OUTPUT, // An alias: an output, as one stage gives it.
} VertexKind;

typedef enum { VERTEX_UNSEEN, VERTEX_OPEN, VERTEX_DONE } VertexState;

// Where an alias leads in the end.
typedef struct {
    const Vertex *from; // A node or a body's input; NULL for the empty value.
    int output;
    PlushKind kinds; // That it may hold.
    const char *label;
} Feed;

struct Vertex {
    Entry *entry;
    VertexKind kind;
    VertexState state;
    int index; // Of the port; of a node, in its region once it is done.
    int depth; // While it is open, its place on the stack.
    union {
        struct {
            uint16_t kinds[PLUSH_MAX_OUTPUTS];
            Entry *slot; // If the node is a guard, the slot whose `keeps` it checks.
        };
        Region *region; // Of a body's input.
        struct {
            union {
                const Writing *writing;
                Stage *stage; // NULL for the node itself.
            };
            const Feed *feeds;
            size_t feed_count;
        };
    };
};

typedef struct {
    Vertex *from; // NULL for the empty value, and after an error.
    int output;
    int port; // Or one of those below.
    const char *label;
    Place place;
} Link;

enum {
    LINK_TO_BODY = -1,   // A node's links to the outputs of its bodies come last, in the order of the bodies.
    LINK_TO_WRITER = -2, // The `output` that replaces a writer may be another writer.
};

typedef LIST(Link) Links;

// Appends what the vertex depends on, in order of port.
void vertex_add_links(Loader *loader, Vertex *vertex, Links *links);

Vertex *vertex_of_node(Loader *loader, Entry *entry);
// NULL if `writing` is.
Vertex *vertex_of_input(Loader *loader, Entry *entry, Writing *writing);
// An output under `stage`, or with no replacement if that is NULL.
Vertex *vertex_of_output(Loader *loader, Entry *entry, Stage *stage, int output);
// An output as other nodes see it.
Vertex *vertex_of_result(Loader *loader, Entry *entry, int output);

// A node with no replacement and no `bypass`: no alias stands before it.
bool entry_is_plain(const Entry *entry);
bool stage_is_bypassed(Loader *loader, const Entry *entry, const Stage *stage);
// What a replacement gives for an output; NULL if it leaves that one alone.
const Tree *stage_output(const Entry *entry, const Stage *stage, int output);

// emit.c

typedef struct {
    Loader *loader;
    LIST(Feed) feeds; // Scratch.
    LIST(Wire) wires; // Scratch.
    size_t wire_count;
    Map written; // From a path under --out to the entry that writes it.
    Map sound_code;
} Emitter;

// With everything that it links to done: gives an alias its feeds, or adds a node to its region.
void vertex_finish(Emitter *emitter, Vertex *vertex, const Link *links, size_t count);
void report_unwired(Loader *loader, const Entry *entry, const PlushPort *port);
