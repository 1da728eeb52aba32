// For each type of object, a few short sequences that have been seen to leave
// one.
#pragma once

#include "tools/session/session.h"

namespace invivo::worker {

class Recipes {
public:
  explicit Recipes(Session &session);

  /// After an execution of it, in which every call returned.
  void learn(const synthesis::Sequence &sequence);

  /// Those whose object would do for the argument, the most direct first.
  const std::vector<synthesis::Sequence> &
  of(const synthesis::Argument &argument) const;

  /// Calls that leave the objects which the driver takes, as far as they can.
  synthesis::Sequence prepare(const synthesis::Driver &driver,
                              unsigned variant) const;

private:
  /// A type, and whether nothing else may hold the object.
  using Need = std::pair<std::uint32_t, bool>;
  struct Known {
    std::vector<synthesis::Sequence> sequences;
    /// Of the first ones, which give it without following a field.
    std::size_t directCount = 0;
  };

  static Need needOf(const synthesis::Argument &argument) {
    return {argument.type, argument.fate >= synthesis::Fate::TakenOver};
  }

  Session &session;
  std::map<Need, Known> known;
};

} // namespace invivo::worker
