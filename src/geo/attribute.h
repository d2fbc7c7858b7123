// Attributes as plain numbers, whatever their type, and carrying them from one domain to another.
#pragma once

#include "geo/adjacency.h"

// How many numbers an item holds: 0 for text.
size_t type_width(PlushType type);
// Sets one of the numbers in an array of the type.
void type_store(PlushType type, void *items, size_t index, double number);
double attribute_number(const PlushAttribute *attribute, size_t item, size_t component);
// An item's one number, or the length of its vector.
double attribute_size(const PlushAttribute *attribute, size_t item);
// Whether that lies between inclusive limits, which are first rounded as the attribute's numbers are.
bool attribute_is_within(const PlushAttribute *attribute, size_t item, double least, double most);
// A copy of all its numbers.
float *attribute_floats(PlushArena *arena, const PlushAttribute *attribute);
// A new attribute from type_width numbers for each element. Ints are rounded, and bools are true from a half.
PlushAttribute attribute_of_floats(PlushArena *arena, const PlushPart *part, const char *name, PlushDomain domain,
                                   PlushType type, const float *numbers);

// Lays an attribute over the part's one of the same name and width, whatever its domain and type, or else over zero, by
// a weight for each element. Bools, ints and text change where the weight is at least a half.
void attribute_lay(PlushArena *arena, PlushPart *part, PlushAttribute over, const float *weights);

// For each element of `to`, the elements of `from` that it touches.
Adjacency part_relate(PlushArena *arena, const PlushPart *part, PlushDomain from, PlushDomain to);

typedef enum { REDUCE_MEAN, REDUCE_LEAST, REDUCE_GREATEST, REDUCE_SUM, REDUCE_FIRST } Reduction;

// The attribute on another domain. Text takes the first, and an element that touches nothing gets zero.
PlushAttribute attribute_promote(PlushArena *arena, const PlushPart *part, const PlushAttribute *attribute,
                                 PlushDomain to, Reduction reduction);
// Where each element is: the mean of its points, which may be another pose of the part's.
const Vec3 *part_centres(PlushArena *arena, const PlushPart *part, const Vec3 *points, PlushDomain domain);
// The points of all parts as one part, with the attributes of corners and faces averaged onto them.
PlushPart value_as_points(PlushArena *arena, const PlushValue *value);
