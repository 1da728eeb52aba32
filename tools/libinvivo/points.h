// The functions that are worth fuzzing, best first, with what is inferred of
// each.
#pragma once

#include "capture/image/files.h"
#include "typesys/constraints/rules.h"
#include "typesys/inference/ranking.h"

namespace invivo {

struct RankedPoint {
  /// With its parameters, where it has overloads.
  std::string function;
  std::string file;
  std::uint32_t line = 0;
  Merits merits;
  Rules rules;
};

struct Ranking {
  /// Only an image has calls to go by.
  bool isOfCalls = false;
  std::vector<RankedPoint> points;
  /// Those that rank too low to be listed.
  std::size_t omitted = 0;
};

/// Of an image, or of a program, library or object from invivo-cc.
Result<Ranking> rankPoints(const Path &path);

/// As a configuration, with the evidence in comments.
std::string toToml(const Ranking &ranking);

} // namespace invivo
