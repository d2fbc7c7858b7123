// The page's files, which the build embeds with scripts/embed.sh.
#pragma once

typedef struct {
    const char *name;
    const char *begin, *end;
} Asset;

// The last has no name.
extern const Asset VIEW_ASSETS[];
