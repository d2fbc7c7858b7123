#include "view/http.h"

#include <civetweb.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

enum { TOKEN_BYTES = 16, TOKEN_LENGTH = 2 * TOKEN_BYTES, MOST_BODY_BYTES = 16 << 20, STACK_BYTES = 8 << 20 };
enum { HTTP_BAD_METHOD = 405, HTTP_TOO_LARGE = 413, HTTP_SERVER_ERROR = 500 };

#define LIBRARY "libcivetweb.so.1"
#define FUNCTIONS(EACH)                                                                                                \
    EACH(mg_start)                                                                                                     \
    EACH(mg_stop)                                                                                                      \
    EACH(mg_get_server_ports)                                                                                          \
    EACH(mg_get_request_info)                                                                                          \
    EACH(mg_get_header)                                                                                                \
    EACH(mg_get_response_code_text)                                                                                    \
    EACH(mg_read)                                                                                                      \
    EACH(mg_write)

#define HEADERS                                                                                                        \
    "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\nReferrer-Policy: no-referrer\r\n"                   \
    "Cross-Origin-Resource-Policy: same-origin\r\n"                                                                    \
    "Content-Security-Policy: default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'\r\n"

// Loaded on first use, so that other commands do not pay for it.
static struct {
#define DECLARE(name) __typeof__(name) *name;
    FUNCTIONS(DECLARE)
#undef DECLARE
} civet;

typedef struct {
    char token[TOKEN_LENGTH + 1];
    HttpHandler *handler;
    void *context;
} Server;

typedef struct {
    struct mg_connection *connection;
    const struct mg_request_info *info;
    PlushArena *arena;
    HttpReply reply;
    PlushError error;
} Exchange;

static bool load_library(PlushError *error)
{
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    bool found = library != NULL;
#define FIND(name) found = found && (civet.name = (__typeof__(name) *)dlsym(library, #name));
    FUNCTIONS(FIND)
#undef FIND
    return found ||
           plush_error_set(error, "the viewer needs civetweb, from the package libcivetweb-dev: %s", dlerror());
}

HttpReply http_text(int status, const char *text)
{
    return (HttpReply){status, "text/plain; charset=utf-8", text, strlen(text)};
}

// Any port will do, since a tunnel may lead here from another. Another name is a site that points at loopback.
static bool is_loopback(const char *host)
{
    size_t length = strcspn(host, ":");
    const char *port = host + length + (host[length] == ':');
    return length == strlen("localhost") && !port[strspn(port, "0123456789")] &&
           (!strncmp(host, "localhost", length) || !strncmp(host, "127.0.0.1", length));
}

// It takes as long whichever character is wrong.
static bool has_token(const Server *server, const char *path)
{
    if (strlen(path) < TOKEN_LENGTH + 2)
        return false;
    int difference = (path[0] ^ '/') | (path[TOKEN_LENGTH + 1] ^ '/');
    for (size_t i = 0; i < TOKEN_LENGTH; i++)
        difference |= path[i + 1] ^ server->token[i];
    return !difference;
}

static bool is_welcome(const Exchange *exchange)
{
    static const char SCHEME[] = "http://";
    const char *host = civet.mg_get_header(exchange->connection, "Host");
    const char *origin = civet.mg_get_header(exchange->connection, "Origin");
    return host && is_loopback(host) &&
           (!origin || (!strncmp(origin, SCHEME, strlen(SCHEME)) && !strcmp(origin + strlen(SCHEME), host))) &&
           exchange->info->local_uri && has_token(exchange->info->user_data, exchange->info->local_uri);
}

static bool answer(void *context, PlushError *error)
{
    Exchange *exchange = context;
    const struct mg_request_info *info = exchange->info;
    const Server *server = info->user_data;
    exchange->arena = plush_arena_create(NULL);
    size_t size = info->content_length > 0 ? (size_t)info->content_length : 0;
    char *body = PLUSH_NEW(exchange->arena, char, size + 1);
    for (size_t done = 0; done < size;) {
        int count = civet.mg_read(exchange->connection, body + done, size - done);
        if (count <= 0)
            return plush_error_set(error, "the request ends early");
        done += (size_t)count;
    }
    HttpRequest request = {!strcmp(info->request_method, "POST"), info->local_uri + TOKEN_LENGTH + 2, body, size};
    server->handler(server->context, exchange->arena, &request, &exchange->reply);
    return true;
}

static void send_reply(const Exchange *exchange, HttpReply reply)
{
    char head[1024];
    int length =
        snprintf(head, sizeof head, "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n%s\r\n", reply.status,
                 civet.mg_get_response_code_text(exchange->connection, reply.status), reply.type, reply.size, HEADERS);
    civet.mg_write(exchange->connection, head, (size_t)length);
    if (reply.size)
        civet.mg_write(exchange->connection, reply.bytes, reply.size);
}

static void *answer_guarded(void *context)
{
    Exchange *exchange = context;
    if (!plush_guard(answer, exchange, &exchange->error)) {
        plush_arena_destroy(exchange->arena); // It may hold a lock.
        exchange->arena = NULL;
        exchange->reply = http_text(HTTP_SERVER_ERROR, exchange->error.message);
    }
    return NULL;
}

// civetweb's own threads have stacks too small for loading a graph.
static void answer_on_thread(Exchange *exchange)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    if (pthread_create(&thread, &attributes, answer_guarded, exchange))
        exchange->reply = http_text(HTTP_SERVER_ERROR, "cannot start a thread");
    else
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

// Every request ends here, so civetweb never looks at the disk.
static int on_request(struct mg_connection *connection)
{
    Exchange exchange = {connection, civet.mg_get_request_info(connection)};
    const char *method = exchange.info->request_method;
    if (!is_welcome(&exchange))
        exchange.reply = http_text(HTTP_FORBIDDEN, "Open the address that `plush view` printed.\n");
    else if (strcmp(method, "GET") != 0 && strcmp(method, "POST") != 0)
        exchange.reply = http_text(HTTP_BAD_METHOD, "");
    else if (exchange.info->content_length > MOST_BODY_BYTES)
        exchange.reply = http_text(HTTP_TOO_LARGE, "the request is over 16 MB");
    else
        answer_on_thread(&exchange);
    send_reply(&exchange, exchange.reply);
    plush_arena_destroy(exchange.arena);
    return exchange.reply.status;
}

static int ignore_message(const struct mg_connection *connection, const char *message)
{
    (void)connection, (void)message;
    return 1;
}

static void stop(void *context) { civet.mg_stop(context); }

const char *http_serve(PlushArena *arena, int port, HttpHandler *handler, void *context, PlushError *error)
{
    Server *server = PLUSH_COPY(arena, Server, (&(Server){.handler = handler, .context = context}), 1);
    unsigned char secret[TOKEN_BYTES];
    if (!load_library(error) ||
        (getentropy(secret, sizeof secret) && !plush_error_set(error, "cannot make a token: %s", strerror(errno))))
        return NULL;
    for (size_t i = 0; i < TOKEN_BYTES; i++)
        snprintf(server->token + 2 * i, 3, "%02x", secret[i]);

    const char *settings[] = {"listening_ports",
                              plush_format(arena, "127.0.0.1:%d", port),
                              "num_threads",
                              "32",
                              "enable_keep_alive",
                              "yes",
                              "keep_alive_timeout_ms",
                              "5000",
                              "tcp_nodelay",
                              "1",
                              NULL};
    const struct mg_callbacks callbacks = {.begin_request = on_request, .log_message = ignore_message};
    struct mg_context *running = civet.mg_start(&callbacks, server, settings);
    if (!running) {
        plush_error_set(error, "cannot listen on port %d; leave out --port to take any that is free", port);
        return NULL;
    }
    plush_arena_defer(arena, stop, running);
    struct mg_server_port listening = {0};
    civet.mg_get_server_ports(running, 1, &listening);
    return plush_format(arena, "http://127.0.0.1:%d/%s/", listening.port, server->token);
}
