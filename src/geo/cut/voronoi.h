// Voronoi fracture.
#pragma once

#include "geo/cut/stock.h"

// Cuts the stocks, which share an origin, into the cells of one or more sites about that origin. Returns a list of
// pieces for each stock, in the order of their sites.
PartList *voronoi_pieces(PlushArena *arena, const Stock *stocks, size_t stock_count, const Vec3 *sites,
                         size_t site_count);
