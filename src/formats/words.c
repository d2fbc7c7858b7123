#include "formats/words.h"

#include "base/decimal.h"
#include "base/guard.h"
#include "base/number.h"
#include "base/path.h"

#include <strings.h>

static const double LARGEST = 1e12;
enum { LONGEST_SHOWN = 40 };

static bool is_space(char c) { return c && (unsigned char)c <= ' '; }
static bool ends_line(char c) { return !c || c == '\n' || c == '\r'; }
static bool ends_word(char c) { return (unsigned char)c <= ' ' || c == '{' || c == '}' || c == ':' || c == '#'; }

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (length < LONGEST_SHOWN && (unsigned char)at[length] > ' ')
        length++;
    return length;
}

Words words_open(FormatIo *io, const char *path)
{
    static const char NO_BREAK_SPACE[] = "\xC2\xA0";
    const char *name = path_brief(io->arena, path), *text = format_text(io->arena, format_open_file(io, path), name);
    if (strstr(text, NO_BREAK_SPACE)) {
        char *plain = string_copy(io->arena, text);
        for (char *at = plain; (at = strstr(at, NO_BREAK_SPACE));)
            at[0] = at[1] = ' ';
        text = plain;
    }
    return (Words){io->arena, name, text, text};
}

void words_fail(const Words *words, const char *format, ...)
{
    size_t line = 1;
    for (const char *at = words->text; at < words->at; at++)
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    Text cause = {words->arena};
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&cause, format, arguments);
    va_end(arguments);
    guard_raise("%s:%zu: %s", words->name, line, text_string(&cause));
}

void words_fail_wanting(Words *words, const char *wanted)
{
    if (!words_next(words))
        words_fail(words, "the file ends where %s should be", wanted);
    words_fail(words, "'%.*s' is where %s should be", (int)word_length(words->at), words->at, wanted);
}

bool words_next_on_line(Words *words)
{
    while (is_space(*words->at) && !ends_line(*words->at))
        words->at++;
    if (*words->at == '#')
        words->at += strcspn(words->at, "\r\n");
    return !ends_line(*words->at);
}

bool words_next(Words *words)
{
    while (!words_next_on_line(words) && *words->at)
        words->at++;
    return *words->at != 0;
}

bool words_take(Words *words, const char *word)
{
    size_t length = strlen(word);
    if (!words_next(words) || strncasecmp(words->at, word, length) != 0 ||
        !(ends_word(word[length - 1]) || ends_word(words->at[length])))
        return false;
    words->at += length;
    return true;
}

void words_expect(Words *words, const char *word)
{
    if (!words_take(words, word))
        words_fail_wanting(words, plush_format(words->arena, "'%s'", word));
}

double words_number(Words *words, const char *wanted)
{
    words_next(words);
    const char *end = words->at;
    double number;
    if (!decimal_scan(&end, &number) || !ends_word(*end) || *end == '#') {
        char word[LONGEST_SHOWN + 1] = "";
        end = words->at + word_length(words->at);
        memcpy(word, words->at, (size_t)(end - words->at));
        if (!ends_word(*end) || !number_parse_comma(word, &number))
            words_fail_wanting(words, wanted);
    }
    if (!(fabs(number) < LARGEST))
        words_fail_wanting(words, wanted);
    words->at = end;
    return number;
}

bool words_plain_line(const char *at, double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!decimal_scan(&at, &numbers[i]) || !(fabs(numbers[i]) < LARGEST) || (unsigned char)*at > ' ')
            return false;
        while (*at == ' ' || *at == '\t')
            at++;
    }
    at += *at == '\r';
    return !*at || *at == '\n';
}

const char *words_rest(Words *words, const char *stops)
{
    while (is_space(*words->at) && !ends_line(*words->at))
        words->at++;
    const char *start = words->at, *end = start;
    for (; !ends_line(*words->at) && !strchr(stops, *words->at); words->at++)
        end = is_space(*words->at) ? end : words->at + 1;
    return string_copy_n(words->arena, start, (size_t)(end - start));
}
