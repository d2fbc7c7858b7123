// Tracing a node's complaint to the value that it is about. The node often lies in a template, and the value in a shot.
#include "engine/language/evaluate.h"

#include "base/path.h"

#include <ctype.h>

enum { MOST_CULPRITS = 3 };

typedef struct {
    Text note;
    const char *cause;
    const Source *shown;
    int count;
} Search;

static bool is_in_name(char letter) { return isalnum((unsigned char)letter) || letter == '_'; }

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; *word && (at = strstr(at, word)); at++)
        if ((at == text || !is_in_name(at[-1])) && !is_in_name(at[strlen(word)]))
            return true;
    return false;
}

// Messages shorten paths, so a file goes by its last name.
static bool is_named(const Search *search, const PlushParam *type, const char *text)
{
    if (type && (type->type == PLUSH_PARAM_ENUM || type->type == PLUSH_PARAM_CODE))
        return false;
    return has_word(search->cause, type && type->type == PLUSH_PARAM_PATH ? path_name(text) : text);
}

static void search_value(Search *search, const Evaluation *setting, const PlushParam *type, const PlushData *value,
                         const Step *step)
{
    for (size_t i = 0; i < value->count; i++) {
        const char *key = value->type == PLUSH_DATA_RECORD ? value->items[i].key : NULL;
        search_value(search, setting, param_inside(type, key), &value->items[i], &(Step){step, key, i});
    }
    if (value->type != PLUSH_DATA_TEXT || search->count == MOST_CULPRITS || !is_named(search, type, value->text))
        return;
    Place place = writing_place(setting->writing, step);
    if (place.source == search->shown)
        return;
    search->count++;
    text_print(&search->note, "  %s is set at %s\n", step_name(setting, step), place_brief(setting->arena, place));
    place_show(&search->note, place);
}

const char *culprits_note(PlushArena *arena, const Settings *settings, Place shown, const char *cause)
{
    Search search = {{arena}, cause, shown.source};
    for (size_t i = 0; i < settings->count; i++) {
        const Setting *setting = &settings->items[i];
        const PlushParam *type = setting_type(settings->entry->interface, setting->param);
        if (setting->writing)
            search_value(&search, &(Evaluation){arena, .name = type->name, .writing = setting->writing}, type,
                         &setting->value, NULL);
    }
    return text_string(&search.note);
}
