// Follows Lua's grammar just far enough to know scopes. Lua itself reports errors, so nothing is checked here.

#include "lua/names.h"

#include "base/text.h"
#include "lua/vector.h"

#include <ctype.h>

enum { DEEPEST = 500, MOST_LOCALS = 4000 }; // Lua stops at 200 levels, and at 200 locals in a function.

typedef enum { TOKEN_END, TOKEN_NAME, TOKEN_KEYWORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_SIGN } TokenKind;

typedef struct {
    TokenKind kind;
    const char *at;
    size_t size;
    int line;
} Token;

typedef struct {
    PlushArena *arena;
    const char *source;
    Token token;
    LIST(Token) locals;
    NameUses uses;
    int depth;
} Reader;

// Tokens.

// Whether the token is among `words`, each of which is followed by a space.
static bool is_among(Token token, const char *words)
{
    for (const char *word = words; token.size && *word; word++)
        if (*word == *token.at && (word == words || word[-1] == ' ') && !strncmp(word, token.at, token.size) &&
            word[token.size] == ' ')
            return true;
    return false;
}

// Past [[...]] or [==[...]==]; NULL if none starts here.
static const char *skip_long_bracket(const char *at)
{
    size_t level = *at == '[' ? strspn(at + 1, "=") : 0;
    if (*at != '[' || at[level + 1] != '[')
        return NULL;
    for (at += level + 2; *at; at++)
        if (*at == ']' && strspn(at + 1, "=") == level && at[level + 1] == ']')
            return at + level + 2;
    return at;
}

static const char *skip_blanks(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n\f\v");
        if (!string_starts(at, "--"))
            return at;
        const char *end = skip_long_bracket(at + 2);
        at = end ? end : at + strcspn(at, "\r\n");
    }
}

static const char *skip_quoted(const char *at)
{
    char quote = *at++;
    while (*at && *at != quote)
        at += *at == '\\' && at[1] ? 2 : 1;
    return *at ? at + 1 : at;
}

static const char *skip_token(const char *at, TokenKind *kind)
{
    const char *end = at;
    if (isalpha((unsigned char)*at) || *at == '_') {
        *kind = TOKEN_NAME;
        while (isalnum((unsigned char)*end) || *end == '_')
            end++;
        return end;
    }
    if (isdigit((unsigned char)at[*at == '.'])) {
        *kind = TOKEN_NUMBER; // The sign of an exponent reads as an operator, which does no harm.
        while (isalnum((unsigned char)*end) || *end == '.')
            end++;
        return end;
    }
    *kind = TOKEN_STRING;
    if ((end = *at == '"' || *at == '\'' ? skip_quoted(at) : skip_long_bracket(at)))
        return end;
    *kind = *at ? TOKEN_SIGN : TOKEN_END;
    if (!*at || string_starts(at, "..."))
        return *at ? at + 3 : at;
    return at + (at[1] && is_among((Token){.at = at, .size = 2}, "== ~= <= >= << >> // .. :: ") ? 2 : 1);
}

static Token token_after(Token last)
{
    Token token = {.at = skip_blanks(last.at + last.size), .line = last.line};
    for (const char *at = last.at; at < token.at; at++)
        token.line += *at == '\n';
    token.size = (size_t)(skip_token(token.at, &token.kind) - token.at);
    if (token.kind == TOKEN_NAME && is_among(token, "and break do else elseif end false for function goto if in local "
                                                    "nil not or repeat return then true until while "))
        token.kind = TOKEN_KEYWORD;
    return token;
}

static Token advance(Reader *reader)
{
    Token token = reader->token;
    reader->token = token_after(token);
    return token;
}

static bool sees(const Reader *reader, const char *words)
{
    return (reader->token.kind == TOKEN_KEYWORD || reader->token.kind == TOKEN_SIGN) && is_among(reader->token, words);
}

static bool takes(Reader *reader, const char *words)
{
    bool seen = sees(reader, words);
    if (seen)
        advance(reader);
    return seen;
}

// Goes one level deeper or, past all that Lua accepts, to the end of the source.
static bool descend(Reader *reader)
{
    if (++reader->depth > DEEPEST || reader->locals.count > MOST_LOCALS)
        reader->token = (Token){TOKEN_END, strchr(reader->token.at, 0)};
    return reader->token.kind != TOKEN_END;
}

// Scopes.

// Notes a use of the name, and returns its place among the uses; -1 if it is a local.
static ptrdiff_t use_name(Reader *reader, Token name)
{
    for (size_t i = 0; i < reader->locals.count; i++)
        if (reader->locals.items[i].size == name.size && !memcmp(reader->locals.items[i].at, name.at, name.size))
            return -1;
    size_t begin = (size_t)(name.at - reader->source);
    LIST_PUSH(reader->arena, &reader->uses,
              (NameUse){string_copy_n(reader->arena, name.at, name.size), name.line, begin, begin + name.size, -1,
                        .called = sees(reader, "( { ") || reader->token.kind == TOKEN_STRING,
                        .indexed = sees(reader, ". [ ")});
    return (ptrdiff_t)reader->uses.count - 1;
}

// Reads `a, b <const>, c`, declaring the names if asked.
static void read_declared(Reader *reader, bool declare)
{
    do {
        if (reader->token.kind != TOKEN_NAME && !sees(reader, "... "))
            return;
        Token name = advance(reader);
        if (declare)
            LIST_PUSH(reader->arena, &reader->locals, name);
        if (takes(reader, "< ")) {
            advance(reader);
            takes(reader, "> >= ");
        }
    } while (takes(reader, ", "));
}

// The grammar.

static void read_expression(Reader *reader);
static void read_statements(Reader *reader);

static void read_expressions(Reader *reader)
{
    do
        read_expression(reader);
    while (takes(reader, ", "));
}

static void read_function(Reader *reader, bool method)
{
    size_t outer = reader->locals.count;
    if (method)
        LIST_PUSH(reader->arena, &reader->locals, (Token){TOKEN_NAME, "self", strlen("self")});
    takes(reader, "( ");
    read_declared(reader, true);
    takes(reader, ") ");
    read_statements(reader);
    takes(reader, "end ");
    reader->locals.count = outer;
}

static void read_table(Reader *reader)
{
    while (!sees(reader, "} ")) {
        if (takes(reader, "[ ")) {
            read_expression(reader);
            takes(reader, "] ");
        } else if (reader->token.kind == TOKEN_NAME && is_among(token_after(reader->token), "= ")) {
            advance(reader);
        }
        takes(reader, "= ");
        read_expression(reader);
        if (!takes(reader, ", ; "))
            break;
    }
    takes(reader, "} ");
}

static bool read_suffix(Reader *reader)
{
    if (reader->token.kind == TOKEN_STRING || takes(reader, ". : ")) {
        advance(reader);
    } else if (takes(reader, "{ ")) {
        read_table(reader);
    } else if (takes(reader, "( [ ")) {
        if (!sees(reader, ") "))
            read_expressions(reader);
        takes(reader, ") ] ");
    } else {
        return false;
    }
    return true;
}

// A name or a bracket, with its fields and calls. At the start of a statement, it may be what is assigned to.
static void read_chain(Reader *reader, bool starts_statement)
{
    ptrdiff_t found = -1;
    if (reader->token.kind == TOKEN_NAME)
        found = use_name(reader, advance(reader));
    Token field = sees(reader, ". ") ? token_after(reader->token) : (Token){0};
    int suffixes = 0;
    while (read_suffix(reader))
        suffixes++;
    if (found < 0)
        return;
    NameUse *use = &reader->uses.items[found];
    if (suffixes == 1 && field.size == 1 && field.line == use->line && vector_component(*field.at) >= 0) {
        use->component = vector_component(*field.at);
        use->end = (size_t)(field.at + 1 - reader->source);
    }
    if (starts_statement && sees(reader, "= , "))
        *(suffixes == 0 || use->component >= 0 ? &use->assigned : &use->edited) = true;
}

static void read_expression(Reader *reader)
{
    for (bool more = descend(reader); more;
         more = takes(reader, "+ - * / // % ^ .. == ~= < <= > >= & | ~ << >> and or ")) {
        while (takes(reader, "- not # ~ "))
            continue;
        if (takes(reader, "function "))
            read_function(reader, false);
        else if (takes(reader, "{ "))
            read_table(reader);
        else if (reader->token.kind == TOKEN_NAME || sees(reader, "( "))
            read_chain(reader, false);
        else
            advance(reader);
    }
    reader->depth--;
}

static void read_block(Reader *reader)
{
    size_t outer = reader->locals.count;
    read_statements(reader);
    if (takes(reader, "until "))
        read_expression(reader);
    reader->locals.count = outer;
    takes(reader, "end ");
}

// The names of a `local` or a `for` come into scope after its values.
static void read_declaration(Reader *reader)
{
    Token names = reader->token;
    read_declared(reader, false);
    if (takes(reader, "= in "))
        read_expressions(reader);
    Token after = reader->token;
    reader->token = names;
    read_declared(reader, true);
    reader->token = after;
}

static void read_function_statement(Reader *reader)
{
    ptrdiff_t found = use_name(reader, advance(reader));
    if (found >= 0) {
        NameUse *use = &reader->uses.items[found];
        *(sees(reader, "( ") ? &use->defined : &use->edited) = true;
    }
    bool method = false;
    while (sees(reader, ". : ")) {
        method = *advance(reader).at == ':';
        advance(reader);
    }
    read_function(reader, method);
}

static void read_statement(Reader *reader)
{
    if (takes(reader, "local ")) {
        bool function = takes(reader, "function ");
        read_declaration(reader);
        if (function)
            read_function(reader, false);
    } else if (takes(reader, "for ")) {
        size_t outer = reader->locals.count;
        read_declaration(reader);
        takes(reader, "do ");
        read_block(reader);
        reader->locals.count = outer;
    } else if (takes(reader, "function ")) {
        read_function_statement(reader);
    } else if (takes(reader, "if ")) {
        do {
            if (!sees(reader, "else "))
                read_expression(reader);
            size_t outer = reader->locals.count;
            takes(reader, "then else ");
            read_statements(reader);
            reader->locals.count = outer;
        } while (takes(reader, "elseif ") || sees(reader, "else "));
        takes(reader, "end ");
    } else if (takes(reader, "do repeat ")) {
        read_block(reader);
    } else if (takes(reader, "while return = ")) {
        if (!sees(reader, "end else elseif until ; "))
            read_expressions(reader);
    } else if (sees(reader, "goto :: ")) {
        bool label = *advance(reader).at == ':';
        advance(reader);
        takes(reader, label ? ":: " : "");
    } else if (reader->token.kind == TOKEN_NAME || sees(reader, "( ")) {
        read_chain(reader, true);
    } else {
        advance(reader);
    }
}

static void read_statements(Reader *reader)
{
    for (bool more = descend(reader); more && !sees(reader, "end else elseif until ");) {
        read_statement(reader);
        more = reader->token.kind != TOKEN_END && reader->locals.count <= MOST_LOCALS;
    }
    reader->depth--;
}

NameUses free_names_find(PlushArena *arena, const char *source)
{
    Reader reader = {arena, source, token_after((Token){.at = source, .line = 1})};
    read_statements(&reader);
    return reader.uses;
}

const char *free_names_respell(PlushArena *arena, const char *source, NameUses uses)
{
    Text text = {arena};
    size_t copied = 0;
    for (size_t i = 0; i < uses.count; i++)
        if (uses.items[i].key) {
            text_add(&text, source + copied, uses.items[i].begin - copied);
            text_print(&text, "_ENV[\"%s\"]", uses.items[i].key);
            copied = uses.items[i].end;
        }
    text_add(&text, source + copied, strlen(source + copied));
    return text_string(&text);
}
