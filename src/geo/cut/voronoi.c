// A cell that lies wholly inside a stock is a piece as it is. For the cells that meet a surface, the stock is first
// halved again and again, so that each cuts only the faces near it.
#include "geo/cut/voronoi.h"

#include "geo/cut/cell.h"

#include <stdlib.h>

enum { SITES_PER_CHUNK = 64, ORDERS_PER_CHUNK = 32, FEW_SIDES = 400, FEW_ORDERS = 2 };

static const double TOLERANCE = 1.0 / 64; // Of a grain.
static const float PADDING = 64;          // Grains.
static const float WINDING_DOUBT = 0.25F;

// What one cell takes from one stock.
typedef struct {
    int32_t stock, site;
    Box bounds;
    const Plane *planes; // NULL if there is nothing left to cut.
    size_t plane_count;
    PartList pieces;
    float key; // For sorting.
} Order;

typedef LIST(Order) OrderList;

typedef struct {
    PlushArena *arena;
    const Stock *stocks;
    const Bvh *stock_tree;
    Sites sites;
    OrderList *orders; // Of each chunk of sites.
} Diagram;

static void add_pieces(PlushArena *arena, PlushArena *scratch, const Stock *stock, const Polyhedron *solid,
                       bool is_shell, PartList *pieces)
{
    ShellList shells = {(Polyhedron *)solid, 1};
    if (!is_shell) {
        shells = (ShellList){0};
        polyhedron_shells(scratch, solid, stock->grain, &shells);
    }
    *pieces = (PartList){PLUSH_NEW_RAW(arena, PlushPart, shells.count), shells.count, shells.count};
    for (size_t i = 0; i < shells.count; i++)
        pieces->items[i] = stock_piece(arena, scratch, stock, &shells.items[i]);
}

// Returns whether the cell takes anything.
static bool place_order(PlushArena *arena, const Stock *stock, const Cell *cell, IndexList *faces, Order *order)
{
    faces->count = 0;
    order->bounds = box_pad(order->bounds, PADDING * (float)stock->grain);
    bvh_overlap(cell->arena, stock->bvh, order->bounds, faces);
    float winding = faces->count ? 0.5F : winding_at(stock->winding, box_centre(order->bounds));
    if (fabsf(winding - 1) < WINDING_DOUBT) {
        add_pieces(arena, cell->arena, stock, &cell->shell, cell->shortest > stock->grain, &order->pieces);
    } else if (fabsf(winding) >= WINDING_DOUBT) {
        order->planes = PLUSH_COPY(arena, Plane, cell->borders.items, cell->borders.count);
        order->plane_count = cell->borders.count;
    }
    return order->planes || order->pieces.count;
}

static void find_cells(void *context, PlushChunk chunk)
{
    const Diagram *diagram = context;
    PlushArena *arena = plush_arena_create(diagram->arena);
    Cell cell = {chunk.scratch};
    IndexList stocks = {0}, faces = {0};
    LIST_RESERVE(arena, &diagram->orders[chunk.index], chunk.end - chunk.begin);
    for (size_t site = chunk.begin; site < chunk.end; site++) {
        if (!cell_find(&cell, &diagram->sites, site))
            continue;
        Box bounds = polyhedron_bounds(&cell.shell);
        stocks.count = 0;
        bvh_overlap(chunk.scratch, diagram->stock_tree, bounds, &stocks);
        for (size_t i = 0; i < stocks.count; i++) {
            Order order = {stocks.items[i], (int32_t)site, bounds};
            if (place_order(arena, &diagram->stocks[order.stock], &cell, &faces, &order))
                LIST_PUSH(arena, &diagram->orders[chunk.index], order);
        }
    }
}

// Some orders, and as much of their stock as they need.
typedef struct {
    PlushArena *arena;
    const Stock *stock;
    const Polyhedron *solid;
    Order **orders;
    size_t count;
} Batch;

static void carve(const Batch *batch);

static void carve_each(void *context, PlushChunk chunk)
{
    const Batch *batch = context;
    PlushArena *arena = plush_arena_create(batch->arena), *scratch = plush_arena_create(chunk.scratch);
    Clipper clipper = {chunk.scratch, TOLERANCE * batch->stock->grain};
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        Order *order = batch->orders[i];
        const Polyhedron *solid = batch->solid;
        for (size_t k = 0; k < order->plane_count; k++)
            solid = polyhedron_clip(&clipper, solid, order->planes[k]);
        add_pieces(arena, scratch, batch->stock, solid, false, &order->pieces);
        plush_arena_clear(scratch);
    }
}

static void carve_half(void *context, PlushChunk chunk)
{
    Batch half = *(const Batch *)context;
    half.orders += chunk.begin;
    half.count = chunk.end - chunk.begin;
    Box box = BOX_EMPTY;
    for (size_t i = 0; i < half.count; i++)
        box = box_join(box, half.orders[i]->bounds);
    Clipper clipper = {chunk.scratch, TOLERANCE * half.stock->grain};
    for (int axis = 0; axis < 3; axis++) {
        Vec3d normal = {axis == 0, axis == 1, axis == 2};
        half.solid = polyhedron_clip(&clipper, half.solid, (Plane){normal, vec3_axis(box.high, axis)});
        half.solid = polyhedron_clip(&clipper, half.solid, plane_reversed((Plane){normal, vec3_axis(box.low, axis)}));
    }
    carve(&half);
}

static int by_key(const void *first, const void *second)
{
    const Order *a = *(Order *const *)first, *b = *(Order *const *)second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : a->site - b->site;
}

static void carve(const Batch *batch)
{
    if (batch->count <= FEW_ORDERS || batch->solid->sides.count <= FEW_SIDES) {
        plush_parallel(batch->count, ORDERS_PER_CHUNK, carve_each, (void *)batch);
        return;
    }
    Box centres = BOX_EMPTY;
    for (size_t i = 0; i < batch->count; i++)
        centres = box_add(centres, box_centre(batch->orders[i]->bounds));
    Vec3 size = box_size(centres);
    int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    for (size_t i = 0; i < batch->count; i++)
        batch->orders[i]->key = vec3_axis(box_centre(batch->orders[i]->bounds), axis);
    qsort(batch->orders, batch->count, sizeof *batch->orders, by_key);
    plush_parallel(batch->count, (batch->count + 1) / 2, carve_half, (void *)batch);
}

typedef LIST(Order *) OrderBook;

typedef struct {
    const Diagram *diagram;
    const OrderBook *books; // One for each stock.
    PartList *pieces;
} Delivery;

static void deliver(void *context, PlushChunk chunk)
{
    const Delivery *delivery = context;
    PlushArena *arena = delivery->diagram->arena;
    const Stock *stock = &delivery->diagram->stocks[chunk.index];
    const OrderBook *book = &delivery->books[chunk.index];
    Batch batch = {arena, stock, &stock->solid, PLUSH_NEW_RAW(chunk.scratch, Order *, book->count)};
    for (size_t i = 0; i < book->count; i++)
        if (book->items[i]->planes)
            batch.orders[batch.count++] = book->items[i];
    carve(&batch);
    LIST_RESERVE(arena, &delivery->pieces[chunk.index], book->count);
    for (size_t i = 0; i < book->count; i++)
        for (size_t k = 0; k < book->items[i]->pieces.count; k++)
            LIST_PUSH(arena, &delivery->pieces[chunk.index], book->items[i]->pieces.items[k]);
}

PartList *voronoi_pieces(PlushArena *arena, const Stock *stocks, size_t stock_count, const Vec3 *sites,
                         size_t site_count)
{
    size_t chunks = plush_chunk_count(site_count, SITES_PER_CHUNK);
    Diagram diagram = {arena, stocks,
                       .sites = {sites, site_count, bvh_of_points(arena, sites, site_count), BOX_EMPTY, INFINITY},
                       .orders = PLUSH_NEW(arena, OrderList, chunks)};
    Box *boxes = PLUSH_NEW_RAW(arena, Box, stock_count);
    for (size_t i = 0; i < stock_count; i++) {
        boxes[i] = box_pad(bvh_bounds(stocks[i].bvh), PADDING * (float)stocks[i].grain);
        diagram.sites.bounds = box_join(diagram.sites.bounds, boxes[i]);
        diagram.sites.tolerance = fmin(diagram.sites.tolerance, TOLERANCE * stocks[i].grain);
    }
    diagram.stock_tree = bvh_of_boxes(arena, boxes, stock_count);
    plush_parallel(site_count, SITES_PER_CHUNK, find_cells, &diagram);

    OrderBook *books = PLUSH_NEW(arena, OrderBook, stock_count);
    for (const OrderList *list = diagram.orders; list < diagram.orders + chunks; list++)
        for (Order *order = list->items; order < list->items + list->count; order++)
            LIST_PUSH(arena, &books[order->stock], order);
    Delivery delivery = {&diagram, books, PLUSH_NEW(arena, PartList, stock_count)};
    plush_parallel(stock_count, 1, deliver, &delivery);
    return delivery.pieces;
}
