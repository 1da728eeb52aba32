// Data that a call is given by way of something else: a stream, a callback, or
// an object with a buffer in it. Only a trial can tell which of the candidates
// the call really reads, so these go by the look of the memory.
#pragma once

#include "typesys/inputs/layout.h"
#include "typesys/types/captured_call.h"
#include "typesys/types/signature.h"

#include <functional>

namespace invivo {

struct Owners {
  /// The library has made that memory itself, so it may trust what is there.
  std::function<bool(Address)> isLibrarys;
  /// The variables that the host's function at that address uses. May be empty.
  std::function<std::vector<AddressRange>(Address)> variablesOf;
};

/// Whether its types leave room for any.
bool mayHoldData(const Signature &signature);

/// Which structs to look into. The library may have checked what is in one.
enum class Structs : std::uint8_t {
  /// Only those with a callback or a stream.
  Sources,
  /// Any, for a pointer with its length or its end.
  Buffers,
  /// Also for strings and containers, as it is given to a parser.
  All,
};

/// The likeliest first. Of candidates with one name, one at most is right.
CapturedFields findHeldData(const Signature &signature,
                            const CapturedCall &call, const Owners &owners,
                            Structs structs);

/// The open files and pipes that have all their input left.
CapturedFields findUnreadFiles(const CapturedCall &call);

} // namespace invivo
