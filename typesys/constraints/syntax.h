// The constraint language, as it is typed.
#pragma once

#include "typesys/support/result.h"
#include "typesys/types/place.h"

#include <optional>

namespace invivo {

/// An argument, and the way from it to a field or an element.
struct Reference {
  struct Step {
    /// With neither, it is a star.
    std::string member;
    std::optional<std::uint64_t> index;
  };
  /// A name, or "$N".
  std::string root;
  std::vector<Step> steps;
};

struct Term {
  enum class Measure : std::uint8_t { Constant, Value, Length, Size, End };
  Measure measure = Measure::Constant;
  bool isCaptured = false;
  Reference reference;
  Wide integer = 0;
  /// For a constant with a fraction or an exponent.
  std::optional<double> real;
};

enum class Comparison : std::uint8_t {
  Equal,
  NotEqual,
  Less,
  AtMost,
  Greater,
  AtLeast
};

struct Constraint {
  enum class Form : std::uint8_t {
    Compare,
    String,
    Output,
    File,
    Stream,
    /// Only the bits in `right` change.
    Flags,
  };
  Form form = Form::Compare;
  Term left;
  Comparison comparison = Comparison::Equal;
  Term right;
  std::string text;
  /// "file:line", where it comes from a file.
  std::string origin;

  /// For a message: its origin, if it has one, and its text in quotes.
  std::string describe() const;
};

Result<Constraint> parseConstraint(const std::string &text,
                                   const std::string &origin = "");

/// An entry of `fuzz`. Its `left` is the argument.
Result<Constraint> parseArgumentName(const std::string &text,
                                     const std::string &origin = "");

/// `a OP b` as `b OP a`.
Comparison mirrored(Comparison comparison);
bool compare(Wide left, Comparison comparison, Wide right);

} // namespace invivo
