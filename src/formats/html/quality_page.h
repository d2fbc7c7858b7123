// One HTML file that shows a shot's quality over time. It holds no script and refers to no other file.
#pragma once

#include "base/list.h"
#include "base/text.h"
#include "base/vec.h"

typedef struct {
    double frame;
    float share, limit; // Percent.
} Reading;

typedef struct {
    double frame;
    Text jpeg; // Empty for no picture.
} Thumbnail;

// One measure of one part.
typedef struct {
    const char *part, *measure;
    LIST(Reading) readings; // In order; at least one.
    size_t worst;           // The reading that is furthest over, or nearest to, its limit; and of that one:
    const char *detail;
    Vec3d place;
    Thumbnail close_up;
} Series;

typedef struct {
    const char *title;
    double first, last;
    LIST(Series) series;
    LIST(Thumbnail) thumbnails;
} QualityPage;

static inline float reading_excess(Reading reading) { return reading.share - reading.limit; }
static inline bool series_fails(const Series *series)
{
    return reading_excess(series->readings.items[series->worst]) > 0;
}

void quality_page_write(const QualityPage *page, Text *html);
