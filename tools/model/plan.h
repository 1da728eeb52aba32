// All that gives an input its meaning. Stored with every corpus and finding.
#pragma once

#include "typesys/inputs/layout.h"
#include "typesys/inputs/limits.h"
#include "typesys/synthesis/drivers.h"

#include <memory>

namespace invivo {

struct Plan {
  /// The name that users see.
  std::string function;
  PointId point;
  std::string imageId;
  std::size_t snapshot = 0;
  Layout layout;
  Limits limits;
  Until until;
  /// It was discovered inside the library, where its callers may check the data
  /// first, and the user has not named it.
  bool isInner = false;
  /// Undefined arithmetic is a finding even where it decides nothing.
  bool checksUndefined = false;
  /// Only unoptimised code shows the fault, or has the checks for it.
  bool isUnoptimised = false;
  /// The ID of the finding that an input is kept for, as it may have several.
  std::string soughtFinding;
  /// Which allocation of an execution fails, from 1; 0 for none.
  std::uint32_t failingAllocation = 0;
  /// If set, an input is a sequence of their calls. The layout is then empty,
  /// and `point` only names the corpus.
  std::shared_ptr<const synthesis::Drivers> drivers;

  /// It runs the program from main, on other files and options.
  bool isOfInputs() const {
    return point.linkageName == "main" && !point.localFile.empty() && !drivers;
  }

  /// These two are not stored, as they follow from the function's signature.
  /// The bits of its result, if that is an integer or a pointer; otherwise 0.
  std::uint8_t resultBits = 0;
  /// The registers in which it may return a pointer.
  std::uint8_t resultWords = 2;
};

} // namespace invivo
