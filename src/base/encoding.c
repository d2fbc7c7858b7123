#include "base/encoding.h"

#include "base/text.h"

enum { HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00, SURROGATES_END = 0xE000, REPLACEMENT = 0xFFFD };

static void add_character(Text *text, uint32_t code)
{
    static const unsigned char leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    size_t more = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    unsigned char bytes[4] = {(unsigned char)(leads[more] | code >> 6 * more)};
    for (size_t i = 1; i <= more; i++)
        bytes[i] = (unsigned char)(0x80 | (code >> 6 * (more - i) & 0x3F));
    text_add(text, bytes, more + 1);
}

static Text from_utf16(PlushArena *arena, const unsigned char *bytes, size_t size, bool big_endian)
{
    Text text = {arena};
    for (size_t i = 0; i + 1 < size; i += 2) {
        uint32_t code = (uint32_t)bytes[i + !big_endian] << 8 | bytes[i + big_endian];
        uint32_t next = i + 3 < size ? (uint32_t)bytes[i + 2 + !big_endian] << 8 | bytes[i + 2 + big_endian] : 0;
        if (code >= HIGH_SURROGATE && code < LOW_SURROGATE && next >= LOW_SURROGATE && next < SURROGATES_END) {
            code = 0x10000 + ((code - HIGH_SURROGATE) << 10) + (next - LOW_SURROGATE);
            i += 2;
        } else if (code >= HIGH_SURROGATE && code < SURROGATES_END) {
            code = REPLACEMENT;
        }
        add_character(&text, code);
    }
    return text;
}

static void unify_line_ends(PlushArena *arena, Decoded *decoded)
{
    char *text = PLUSH_NEW_RAW(arena, char, decoded->size + 1);
    size_t size = 0;
    for (size_t i = 0; i < decoded->size; i++) {
        if (decoded->text[i] != '\r')
            text[size++] = decoded->text[i];
        else if (decoded->text[i + 1] != '\n')
            text[size++] = '\n';
    }
    text[size] = '\0';
    *decoded = (Decoded){text, size};
}

// The offset of the first NUL or byte that is not UTF-8; `size` if there is none.
static size_t first_fault(const char *text, size_t size)
{
    const uint64_t high_bits = 0x8080808080808080U;
    size_t end = strnlen(text, size), at = 0;
    while (at < end) {
        uint64_t word = high_bits;
        if (at + sizeof word <= end)
            memcpy(&word, text + at, sizeof word);
        size_t length = word & high_bits ? utf8_length(text + at, end - at) : sizeof word;
        if (length == 0)
            break;
        at += length;
    }
    return at;
}

static bool refuse(PlushArena *arena, Decoded *decoded, size_t fault, PlushError *error)
{
    unsigned char byte = (unsigned char)decoded->text[fault];
    Text shown = {arena};
    decoded->line = decoded->column = 1;
    for (size_t i = 0; i < fault; i++) {
        bool ends = decoded->text[i] == '\n';
        decoded->line += ends;
        decoded->column = ends ? 1 : decoded->column + ((decoded->text[i] & 0xC0) != 0x80);
    }
    text_add(&shown, decoded->text, fault);
    for (const char *at = decoded->text + fault; *at && *at != '\n'; at++)
        add_character(&shown, (unsigned char)*at);
    decoded->text = text_string(&shown);
    decoded->size = shown.size;
    if (byte == 0)
        return plush_error_set(error, "this is not a text file: it holds a zero byte");
    return plush_error_set(
        error, "byte 0x%02X is not UTF-8: the file looks like Latin-1 or Windows-1252; save it as UTF-8", byte);
}

bool encoding_decode(PlushArena *arena, const char *bytes, size_t size, Decoded *decoded, PlushError *error)
{
    const unsigned char *raw = (const unsigned char *)bytes;
    *decoded = (Decoded){bytes, size};
    // Without a byte order mark, UTF-16 shows by the zero half of each of its first two characters.
    bool little = size >= 2 && ((raw[0] == 0xFF && raw[1] == 0xFE) || (size >= 4 && raw[0] && !raw[1] && !raw[3]));
    bool big = size >= 2 && ((raw[0] == 0xFE && raw[1] == 0xFF) || (size >= 4 && !raw[0] && raw[1] && !raw[2]));
    if (little || big) {
        Text text = from_utf16(arena, raw, size, big);
        *decoded = (Decoded){text_string(&text), text.size};
    }
    const char mark[] = "\xEF\xBB\xBF";
    while (string_starts(decoded->text, mark))
        *decoded = (Decoded){decoded->text + strlen(mark), decoded->size - strlen(mark)};
    if (memchr(decoded->text, '\r', decoded->size))
        unify_line_ends(arena, decoded);
    size_t fault = first_fault(decoded->text, decoded->size);
    return fault == decoded->size || refuse(arena, decoded, fault, error);
}
