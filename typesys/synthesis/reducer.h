// Cuts a sequence down to what its fault needs, so that whatever is unusual in
// the result has a part in that.
#pragma once

#include "typesys/synthesis/sequence.h"

#include <functional>

namespace invivo::synthesis {

struct Reducer {
  const Drivers &drivers;
  std::function<bool(const Sequence &)> recurs;

  /// The last call stays.
  void dropCalls(Sequence &sequence) const;
  /// That, with plain values wherever they will do.
  void simplify(Sequence &sequence) const;
  /// Takes bytes out of the content that is left.
  void shorten(Sequence &sequence, const std::function<bool()> &isSpent) const;

private:
  bool adopt(Sequence &sequence, Sequence changed) const;
};

} // namespace invivo::synthesis
