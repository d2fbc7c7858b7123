// A server for one user: it listens on loopback, and lets in only requests that hold its token and come from its page.
#pragma once

#include "plush/base.h"

enum { HTTP_OK = 200, HTTP_NO_CONTENT = 204, HTTP_BAD_REQUEST = 400, HTTP_FORBIDDEN = 403, HTTP_NOT_FOUND = 404 };

typedef struct HttpRequest {
    bool is_post;     // Otherwise it is a GET.
    const char *name; // What follows the token.
    const char *body;
    size_t size;
} HttpRequest;

typedef struct HttpReply {
    int status;
    const char *type;
    const void *bytes;
    size_t size;
} HttpReply;

// Called on many threads at once, under a guard, with an arena that lasts until the reply is sent.
typedef void HttpHandler(void *context, PlushArena *arena, const HttpRequest *request, HttpReply *reply);

// Serves until the arena is destroyed. Gives the address, with its token; NULL on failure.
const char *http_serve(PlushArena *arena, int port, HttpHandler *handler, void *context, PlushError *error);
HttpReply http_text(int status, const char *text);
