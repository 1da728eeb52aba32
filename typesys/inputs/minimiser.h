// Cuts an input down to what its fault needs. Each result is the given input or
// one for which `recurs` has said yes.
#pragma once

#include "typesys/inputs/layout.h"

#include <functional>

namespace invivo {

struct Minimiser {
  const Layout &layout;
  const std::vector<std::string> &captured;
  std::function<bool(const std::string &)> recurs;
  std::function<bool()> isSpent;

  /// With the captured numbers, where those will do. Content keeps an element
  /// if it had one: an empty buffer is a special case to most code, and to
  /// AddressSanitizer, which gives it a byte.
  std::string smallest(const std::string &input) const;

  /// With the least change to the captured call.
  std::string nearest(const std::string &input) const;

  /// The size of the input's change from the captured call.
  std::size_t distance(const std::string &input) const;
};

/// Each field's bytes as the function gets them, after clamping and padding.
std::vector<std::string> fieldsOf(const Layout &layout, std::string_view input,
                                  const std::vector<std::string> &captured);

} // namespace invivo
