// Many pictures as one, each with a caption.
#pragma once

#include "value/image.h"

typedef struct {
    Image image;         // No larger than a cell: see sheet_fit.
    const char *caption; // Set smaller, and then cut, to fit. Characters outside ASCII show as '?'.
} SheetCell;

typedef struct {
    int cell_width, cell_height;
    size_t columns;
    const char *title; // "" for none.
} SheetLayout;

// Fails if a sheet of this many cells would be past the limits of a picture.
bool sheet_check_size(const SheetLayout *layout, size_t count, PlushError *error);
// The picture, scaled to fit a cell, in the arena.
Image sheet_fit(PlushArena *arena, const SheetLayout *layout, const Image *image);
// Lays the cells out in rows, from the top left.
bool sheet_compose(PlushArena *arena, const SheetLayout *layout, const SheetCell *cells, size_t count, Image *sheet,
                   PlushError *error);
