#include "formats/html/quality_page.h"

enum { CHART_WIDTH = 600, CHART_HEIGHT = 60, MOST_RUNS_NAMED = 12 };

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; style-src "
    "'unsafe-inline'\">\n"
    "<style>\n"
    "body{font:14px/1.45 system-ui,sans-serif;color:#1d2329;background:#fff;max-width:1100px;margin:2em auto;padding:0 "
    "1em}\n"
    "h1{margin:0}h2{font-size:1.1em;margin:1.8em 0 .4em}small,figcaption{color:#66707a}\n"
    ".bad{color:#c22e22;font-weight:600}.good{color:#1c7a43;font-weight:600}\n"
    ".strip{display:flex;gap:6px}figure{margin:0;min-width:0;text-align:center}img{max-width:100%;border-radius:4px}\n"
    "table{width:100%;border-collapse:collapse;table-layout:fixed}\n"
    "td{border-top:1px solid #dde1e5;padding:8px 12px 8px 0;vertical-align:top;overflow-wrap:anywhere}\n"
    "td:first-child{width:30%}td:nth-child(3){width:160px}\n"
    "svg{display:block;width:100%;height:60px;background:#f4f6f8}.axis{display:flex;justify-content:space-between}\n"
    "rect[opacity]:hover{opacity:.15}\n"
    "td img{width:160px}td figure{position:relative;width:160px}td "
    "figure::after{content:'';position:absolute;left:64px;top:64px;width:28px;height:28px;"
    "border:2px solid #d9483b;border-radius:50%}\n"
    "</style>\n";

static void add_escaped(Text *html, const char *text)
{
    for (size_t left = strlen(text), length; left; text += length, left -= length) {
        length = utf8_length(text, left);
        if (length == 0)
            text_print(html, "&#xfffd;");
        else if (strchr("<>&\"'", *text))
            text_print(html, "&#%d;", *text);
        else
            text_add(html, text, length);
        length += length == 0;
    }
}

static void add_base64(Text *html, const Text *bytes)
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < bytes->size; i += 3) {
        size_t count = min_size(bytes->size - i, 3);
        uint32_t bits = 0;
        for (size_t k = 0; k < count; k++)
            bits |= (uint32_t)(uint8_t)bytes->bytes[i + k] << (16 - 8 * k);
        for (size_t k = 0; k < 4; k++)
            text_add(html, k <= count ? &DIGITS[bits >> (18 - 6 * k) & 63] : "=", 1);
    }
}

static void add_thumbnail(Text *html, const Thumbnail *thumbnail)
{
    if (thumbnail->jpeg.size == 0)
        return;
    text_print(html, "<figure><img alt=\"frame %g\" src=\"data:image/jpeg;base64,", thumbnail->frame);
    add_base64(html, &thumbnail->jpeg);
    text_print(html, "\"><figcaption>frame %g</figcaption></figure>", thumbnail->frame);
}

// Such as "frames 41-47, 60".
static void add_failing_frames(Text *html, const Series *series)
{
    const Reading *readings = series->readings.items;
    size_t failing = 0;
    for (size_t i = 0; i < series->readings.count; i++)
        failing += reading_excess(readings[i]) > 0;
    text_print(html, "%s", failing == 1 ? "frame " : "frames ");
    for (size_t i = 0, runs = 0; i < series->readings.count; i++) {
        if (reading_excess(readings[i]) <= 0)
            continue;
        if (runs++ == MOST_RUNS_NAMED) {
            text_print(html, " and more");
            return;
        }
        size_t first = i;
        while (i + 1 < series->readings.count && reading_excess(readings[i + 1]) > 0 &&
               readings[i + 1].frame == readings[i].frame + 1)
            i++;
        text_print(html, "%s%g", runs > 1 ? ", " : "", readings[first].frame);
        if (i > first)
            text_print(html, "-%g", readings[i].frame);
    }
}

// A bar for each frame, with the limit as a dashed line.
static void add_chart(Text *html, const QualityPage *page, const Series *series)
{
    Reading worst = series->readings.items[series->worst];
    double width = CHART_WIDTH / (page->last - page->first + 1),
           top = 1.15 * maxf(maxf(worst.share, worst.limit), 1e-3F);
    text_print(html, "<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\" role=\"img\">", CHART_WIDTH,
               CHART_HEIGHT);
    for (size_t i = 0; i < series->readings.count; i++) {
        Reading reading = series->readings.items[i];
        double x = (reading.frame - page->first) * width, height = fmin(reading.share / top, 1) * CHART_HEIGHT;
        if (reading.share <= 0)
            continue;
        text_print(html, "<rect fill=\"%s\" x=\"%.2f\" y=\"%.1f\" width=\"%.2f\" height=\"%.1f\"/>",
                   reading_excess(reading) > 0 ? "#d9483b" : "#7fa3c7", x, CHART_HEIGHT - height, width, height);
        text_print(html, "<rect opacity=\"0\" x=\"%.2f\" width=\"%.2f\" height=\"%d\">", x, width, CHART_HEIGHT);
        text_print(html, "<title>frame %g: %.3g%%</title></rect>", reading.frame, reading.share);
    }
    double limit = CHART_HEIGHT * (1 - worst.limit / top);
    text_print(html, "<line stroke=\"#1d2329\" stroke-dasharray=\"4\" x2=\"%d\" y1=\"%.1f\" y2=\"%.1f\"/></svg>",
               CHART_WIDTH, limit, limit);
    text_print(html, "<div class=\"axis\"><small>%g</small><small>limit %g%%</small><small>%g</small></div>",
               page->first, worst.limit, page->last);
}

static void add_name(Text *html, const Series *series)
{
    text_print(html, "<span class=\"%s\">", series_fails(series) ? "bad" : "good");
    add_escaped(html, series->measure);
    text_print(html, "</span> ");
    add_escaped(html, series->part);
    text_print(html, "<br>");
}

static void add_series(Text *html, const QualityPage *page, const Series *series)
{
    Reading worst = series->readings.items[series->worst];
    text_print(html, "<tr><td>");
    add_name(html, series);
    if (series_fails(series)) {
        text_print(html, "Over the limit on ");
        add_failing_frames(html, series);
        text_print(html, "<br>");
    }
    text_print(html, "<small>%.3g%% on frame %g: ", worst.share, worst.frame);
    add_escaped(html, series->detail);
    text_print(html, "; worst at (%.3f, %.3f, %.3f)</small>", series->place.x, series->place.y, series->place.z);
    text_print(html, "</td><td>");
    add_chart(html, page, series);
    text_print(html, "</td><td>");
    add_thumbnail(html, &series->close_up);
    text_print(html, "</td></tr>\n");
}

typedef enum { STANDING_OVER, STANDING_WITHIN, STANDING_CLEAN, STANDING_COUNT } Standing;

static Standing standing_of(const Series *series)
{
    bool is_clean = series->readings.items[series->worst].share <= 0;
    return series_fails(series) ? STANDING_OVER : is_clean ? STANDING_CLEAN : STANDING_WITHIN;
}

static void add_section(Text *html, const QualityPage *page, Standing standing)
{
    static const char *const HEADINGS[] = {"Over the limit", "Within the limit", "None on any frame"};
    text_print(html, "<h2>%s</h2>\n%s\n", HEADINGS[standing], standing == STANDING_CLEAN ? "<p>" : "<table>");
    for (size_t i = 0; i < page->series.count; i++) {
        const Series *series = &page->series.items[i];
        if (standing_of(series) != standing)
            continue;
        if (standing == STANDING_CLEAN)
            add_name(html, series);
        else
            add_series(html, page, series);
    }
    text_print(html, "%s\n", standing == STANDING_CLEAN ? "</p>" : "</table>");
}

void quality_page_write(const QualityPage *page, Text *html)
{
    size_t counts[STANDING_COUNT] = {0};
    for (size_t i = 0; i < page->series.count; i++)
        counts[standing_of(&page->series.items[i])]++;
    size_t failures = counts[STANDING_OVER];
    text_print(html, "%s<title>", HEAD);
    add_escaped(html, page->title);
    text_print(html, "</title></head><body>\n<h1>");
    add_escaped(html, page->title);
    text_print(html, "</h1>\n<p>Frames %g-%g: <span class=\"%s\">%zu of %zu measures over their limits</span></p>\n",
               page->first, page->last, failures ? "bad" : "good", failures, page->series.count);
    text_print(html, "<div class=\"strip\">");
    for (size_t i = 0; i < page->thumbnails.count; i++)
        add_thumbnail(html, &page->thumbnails.items[i]);
    text_print(html, "</div>\n");
    for (Standing standing = 0; standing < STANDING_COUNT; standing++)
        if (counts[standing])
            add_section(html, page, standing);
    text_print(html, "</body></html>\n");
}
