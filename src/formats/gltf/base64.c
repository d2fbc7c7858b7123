#include "formats/gltf/base64.h"

static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void base64_encode(Text *to, const void *bytes, size_t size)
{
    const uint8_t *from = bytes;
    for (size_t at = 0; at < size; at += 3) {
        uint32_t bits = 0;
        for (size_t k = 0; k < 3; k++)
            bits = bits << 8 | (at + k < size ? from[at + k] : 0);
        char four[4];
        for (size_t k = 0; k < 4; k++)
            four[k] = (char)(at + k <= size ? DIGITS[bits >> (18 - 6 * k) & 63] : '=');
        text_add(to, four, sizeof four);
    }
}

bool base64_decode(Text *to, const char *digits)
{
    uint8_t values[256] = {0}; // One more than each digit's.
    for (size_t i = 0; DIGITS[i]; i++)
        values[(uint8_t)DIGITS[i]] = (uint8_t)(i + 1);
    uint8_t *bytes = PLUSH_NEW_RAW(to->arena, uint8_t, strlen(digits));
    size_t size = 0;
    for (uint32_t bits = 0, held = 0; *digits; digits++) {
        uint32_t value = values[(uint8_t)*digits];
        if (!value && !strchr("= \r\n", *digits))
            return false;
        bits = value ? bits << 6 | (value - 1) : bits;
        held += value ? 6 : 0;
        if (held >= 8) {
            held -= 8;
            bytes[size++] = (uint8_t)(bits >> held);
        }
    }
    text_add(to, bytes, size);
    return true;
}
