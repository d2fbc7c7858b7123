// A small working use of any node type, for the tests that try them all.
#pragma once

#include "tests/support/support.h"

// Writes the files that specimens read.
void specimens_prepare(void);
// A graph of frames 1-4, the first two being pre-roll, in which the node `it` has this type. Its other nodes are things
// to wire to it.
const PlushGraph *specimen_graph(const PlushCatalogNode *type);
// One of those other nodes that fits a port. NAME2 is like NAME, and not equal to it.
const char *specimen_for(PlushKind kinds);
