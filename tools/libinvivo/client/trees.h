// The API's structs as trees. A key is the member's name in snake_case, so the
// C interface depends on these names.
#pragma once

#include "tools/libinvivo/client/wire.h"

namespace invivo::wire {

/// For the structs of options.h and results.h.
template <class T> Tree toTree(const T &value);

/// Throws std::invalid_argument, naming the key, if the tree does not fit.
/// Options may have no unknown key, but a newer engine's results may.
template <class T> T fromTree(const Tree &tree);

} // namespace invivo::wire
