// What studios call things.
#include "cli/new/new.h"

#include <ctype.h>

enum { LONGEST_WORD = 24 };

static const char *const WORDS[] = {
    [SAYS_RESULT] = " solved ",
    [SAYS_FUR] = " fur hair groom mane beard pelt fleece fuzz whisker ",
    [SAYS_ACCESSORY] = " eye eyeball cornea iris brow eyebrow lash eyelash teeth tooth gum tongue nail claw horn shoe "
                       "boot sandal sneaker hat helmet glasses armor armour sword shield ",
    [SAYS_GARMENT] = " cloth clothes clothing garment costume outfit wardrobe shirt tshirt blouse top sweater jumper "
                     "hoodie vest jacket coat tunic dress gown robe skirt kilt pant trouser jean shorts apron cape "
                     "cloak poncho scarf ",
    [SAYS_VOLUME] = " volume vol collider collision col coll ",
    [SAYS_SKIN] = " skin body flesh ",
    [SAYS_LIMB] = " head face neck torso arm hand leg foot feet tail ear ",
    [SAYS_SET] = " prop set env environment ground floor terrain ",
};

static bool is_listed(const char *word, size_t length, const char *words)
{
    char padded[LONGEST_WORD + 3] = " ";
    if (length > LONGEST_WORD)
        return false;
    for (size_t i = 0; i < length; i++)
        padded[i + 1] = (char)tolower((unsigned char)word[i]);
    padded[length + 1] = ' ';
    return strstr(words, padded) || (length > 1 && padded[length] == 's' && is_listed(word, length - 1, words));
}

// A word is a run of capitals, as in GEO and TShirt, or of small letters with perhaps one capital before it.
static size_t word_length(const char *text)
{
    size_t capitals = 0;
    while (isupper((unsigned char)text[capitals]))
        capitals++;
    size_t length = capitals;
    while (islower((unsigned char)text[length]))
        length++;
    return capitals > 1 && length > capitals ? capitals - 1 : length;
}

static bool text_says(const char *text, const char *end, const char *words)
{
    for (size_t length; text < end; text += length ? length : 1)
        if ((length = word_length(text)) && is_listed(text, length, words))
            return true;
    return false;
}

bool path_says(const char *path, const char *words) { return text_says(path, path + strlen(path), words); }

Meaning path_meaning(const char *path)
{
    for (const char *end = path + strlen(path), *start; (start = memrchr(path, '/', (size_t)(end - path))); end = start)
        for (Meaning meaning = SAYS_RESULT; meaning <= SAYS_SET; meaning++)
            if (text_says(start, end, WORDS[meaning]))
                return meaning;
    return SAYS_NOTHING;
}

size_t path_shared(const char *a, const char *b)
{
    size_t shared = 0;
    for (size_t i = 0;; i++) {
        if ((!a[i] || a[i] == '/') && (!b[i] || b[i] == '/'))
            shared = i;
        if (!a[i] || a[i] != b[i])
            return shared;
    }
}
