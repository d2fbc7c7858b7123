#include "formats/usd/scan.h"

#include "base/decimal.h"
#include "base/guard.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

void scan_count_lines(const char *from, const char *to, size_t *line, size_t *column)
{
    for (const char *end; (end = memchr(from, '\n', (size_t)(to - from))); from = end + 1) {
        ++*line;
        *column = 0;
    }
    *column += (size_t)(to - from);
}

void scan_expected(const Scanner *scanner, const char *what)
{
    enum { MOST_SHOWN = 24 };
    size_t line = scanner->line, column = scanner->column;
    scan_count_lines(scanner->text, scanner->at, &line, &column);
    int shown = (int)min_size(strcspn(scanner->at, "\r\n"), MOST_SHOWN);
    const char *found = *scanner->at ? plush_format(scanner->arena, "'%.*s'", shown, scanner->at)
                                     : "the end of the file: it may be cut short";
    guard_raise("%s:%zu:%zu: expected %s, and found %s", scanner->name, line + 1, column + 1, what, found);
}

void scan_deeper(Scanner *scanner)
{
    if (++scanner->depth > USD_MOST_DEPTH)
        scan_expected(scanner, plush_format(scanner->arena, "no more than %d levels of nesting", USD_MOST_DEPTH));
}

char scan_peek(Scanner *scanner)
{
    for (const char *at = scanner->at;;) {
        if (*at == ' ' || (*at >= '\t' && *at <= '\r')) {
            at++;
        } else if (*at == '#' || (*at == '/' && at[1] == '/')) {
            at += strcspn(at, "\r\n");
        } else if (*at == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else {
            scanner->at = at;
            return *at;
        }
    }
}

bool scan_accept(Scanner *scanner, char mark)
{
    bool found = scan_peek(scanner) == mark;
    scanner->at += found;
    return found;
}

void scan_expect(Scanner *scanner, char mark)
{
    if (!scan_accept(scanner, mark))
        scan_expected(scanner, plush_format(scanner->arena, "'%c'", mark));
}

static bool in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == ':' || letter & 0x80;
}

bool scan_accept_word(Scanner *scanner, const char *word)
{
    bool found = scan_peek(scanner) == *word && string_starts(scanner->at, word) && !in_word(scanner->at[strlen(word)]);
    scanner->at += found ? strlen(word) : 0;
    return found;
}

bool scan_more(Scanner *scanner, char closer)
{
    char next;
    while ((next = scan_peek(scanner)) == ',' || next == ';')
        scanner->at++;
    if (!next || next == closer) {
        scan_expect(scanner, closer);
        return false;
    }
    return true;
}

const char *scan_word(Scanner *scanner)
{
    if (!in_word(scan_peek(scanner)))
        scan_expected(scanner, "a name");
    const char *start = scanner->at;
    while (in_word(*scanner->at))
        scanner->at++;
    return string_copy_n(scanner->arena, start, (size_t)(scanner->at - start));
}

// `at` follows the backslash, and is moved past the escape.
static char unescape(const char **at)
{
    static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
    char first = *(*at)++;
    const char *letter = strchr(letters, first);
    if (letter)
        return meanings[letter - letters];
    if (first != 'x' && (first < '0' || first > '7'))
        return first;
    char digits[4] = "", *end;
    *at -= first != 'x';
    strncat(digits, *at, first == 'x' ? 2 : 3);
    long code = strtol(digits, &end, first == 'x' ? 16 : 8);
    *at += end - digits;
    return (char)code;
}

const char *scan_string(Scanner *scanner)
{
    char quote = scan_peek(scanner);
    if (!quote || !strchr("\"'@<", quote))
        scan_expected(scanner, "text in quotes");
    size_t width = quote != '<' && scanner->at[1] == quote && scanner->at[2] == quote ? 3 : 1;
    const char *closer = quote == '<' ? ">" : scanner->at, *at = scanner->at + width;
    const char *stops = quote == '"' ? "\"\\\n" : quote == '\'' ? "'\\\n" : quote == '@' ? "@\\\n" : ">\n";
    size_t plain = strcspn(at, stops);
    if (width == 1 && at[plain] == *closer) {
        scanner->at = at + plain + 1;
        return string_copy_n(scanner->arena, at, plain);
    }
    Text text = {scanner->arena};
    while (strncmp(at, closer, width) != 0) {
        if (!*at || (*at == '\n' && width == 1))
            scan_expected(scanner, "this text to be closed");
        char letter = *at++;
        if (letter == '\\' && *at && (quote == '"' || quote == '\'' || (width == 3 && *at == '@')))
            letter = unescape(&at);
        text_add(&text, &letter, 1);
    }
    scanner->at = at + width;
    return text_string(&text);
}

double scan_number(Scanner *scanner)
{
    double number;
    scan_peek(scanner);
    if (decimal_scan(&scanner->at, &number))
        return number;
    if (scan_accept_word(scanner, "true") || scan_accept_word(scanner, "True"))
        return 1;
    if (scan_accept_word(scanner, "false") || scan_accept_word(scanner, "False"))
        return 0;
    scan_expected(scanner, "a number");
}

void scan_skip(Scanner *scanner)
{
    size_t depth = 0;
    do {
        char next = scan_peek(scanner);
        if (!next || (!depth && strchr(")]},;=", next)))
            scan_expected(scanner, depth ? "a closing bracket" : "a value");
        if (strchr("\"'@<", next)) {
            scan_string(scanner);
        } else if (next == '[' || next == '{' || (next == '(' && !depth)) {
            depth++;
            scanner->at++;
        } else if (next == ']' || next == '}' || next == ')' || next == '(') {
            depth += next == '(' ? 1 : (size_t)-1;
            scanner->at++;
        } else if (depth) { // The bulk of a large file goes by here.
            const char *at = scanner->at + 1;
            for (; *at && !(*at == ')' && depth == 1); at++) {
                if ((unsigned char)(*at - ',') <= '.' - ',' || (unsigned char)(*at - '0') <= 9 || *at == ' ')
                    continue;
                if (*at != '(' && *at != ')')
                    break;
                depth += *at == '(' ? 1 : (size_t)-1;
            }
            scanner->at = at;
        } else {
            scanner->at += strcspn(scanner->at, " \t\r\n,;)]}(#");
        }
    } while (depth);
}

static UsdValue scan_texts(Scanner *scanner)
{
    NameList texts = {0};
    if (!scan_accept(scanner, '['))
        LIST_PUSH(scanner->arena, &texts, scan_string(scanner));
    else
        while (scan_more(scanner, ']'))
            LIST_PUSH(scanner->arena, &texts, scan_string(scanner));
    return (UsdValue){USD_TEXT, texts.count, 1, .texts = texts.items};
}

// One number, or a tuple of them, or of rows of them.
static void scan_item(Scanner *scanner, const UsdType *type, double *numbers)
{
    const char *start = scanner->at;
    size_t count = 0, depth = 0;
    do {
        char next = scan_peek(scanner);
        if (next == '(' || (depth && (next == ')' || next == ','))) {
            depth += next == '(' ? 1 : next == ')' ? (size_t)-1 : 0;
            scanner->at++;
        } else if (count++ < type->width) {
            numbers[count - 1] = scan_number(scanner);
        } else {
            break;
        }
    } while (depth);
    if (count != type->width) {
        scanner->at = start;
        scan_expected(scanner, plush_format(scanner->arena, "%d numbers, for a %s", type->width, type->name));
    }
    if (type->shape == USD_QUATERNION) {
        double real = numbers[0];
        memmove(numbers, numbers + 1, 3 * sizeof *numbers);
        numbers[3] = real;
    }
}

// The nearest number that a half can hold.
static float to_half(double number)
{
    enum { DIGITS = 11, LEAST_EXPONENT = -13 };
    int exponent = 0;
    frexp(number, &exponent);
    exponent = (exponent < LEAST_EXPONENT ? LEAST_EXPONENT : exponent) - DIGITS;
    return (float)ldexp(nearbyint(ldexp(number, -exponent)), exponent);
}

static void add_item(Scanner *scanner, const UsdType *type, Text *bytes)
{
    double numbers[16];
    union {
        int32_t whole;
        float real;
    } narrow[16];
    scan_item(scanner, type, numbers);
    UsdKind kind = usd_kind_of(type->store);
    for (size_t i = 0; kind != USD_DOUBLE && i < type->width; i++) {
        if (kind == USD_FLOAT)
            narrow[i].real = type->store == USD_STORE_HALF ? to_half(numbers[i]) : (float)numbers[i];
        else if (numbers[i] >= INT32_MIN && numbers[i] <= INT32_MAX)
            narrow[i].whole = (int32_t)numbers[i];
        else
            scan_expected(scanner, "the number before this to fit an int");
    }
    if (kind == USD_DOUBLE)
        text_add(bytes, numbers, type->width * sizeof *numbers);
    else
        text_add(bytes, narrow, type->width * sizeof *narrow);
}

UsdValue scan_typed(Scanner *scanner, const UsdType *type)
{
    if (scan_accept_word(scanner, "None"))
        return (UsdValue){USD_BLOCK};
    if (!type) {
        scan_skip(scanner);
        return (UsdValue){0};
    }
    if (type->store == USD_STORE_TEXT)
        return scan_texts(scanner);
    UsdValue value = {usd_kind_of(type->store), 0, type->width};
    Text bytes = {scanner->arena};
    bool is_array = scan_accept(scanner, '[');
    for (; is_array ? scan_more(scanner, ']') : !value.count; value.count++)
        add_item(scanner, type, &bytes);
    value.items = text_string(&bytes);
    return value;
}

const char *scan_type_name(Scanner *scanner)
{
    const char *name = scan_word(scanner);
    if (!scan_accept(scanner, '['))
        return name;
    scan_expect(scanner, ']');
    return plush_format(scanner->arena, "%s[]", name);
}

UsdValue scan_dictionary(Scanner *scanner)
{
    LIST(UsdEntry) entries = {0};
    scan_deeper(scanner);
    scan_expect(scanner, '{');
    while (scan_more(scanner, '}')) {
        const char *type = scan_type_name(scanner);
        UsdEntry entry = {in_word(scan_peek(scanner)) ? scan_word(scanner) : scan_string(scanner)};
        scan_expect(scanner, '=');
        entry.value =
            string_equal(type, "dictionary") ? scan_dictionary(scanner) : scan_typed(scanner, usd_type_named(type));
        LIST_PUSH(scanner->arena, &entries, entry);
    }
    scanner->depth--;
    return (UsdValue){USD_DICTIONARY, entries.count, 1, .entries = entries.items};
}
