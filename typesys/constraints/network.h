// Bounds on the differences between quantities, kept closed under their
// consequences. Then the quantities can be clamped one by one, in any order,
// and none leaves a later one without a value.
#pragma once

#include "typesys/constraints/syntax.h"

namespace invivo {

class Network {
public:
  using Node = std::size_t;
  /// Its value is 0, so a difference from it is a plain bound.
  static constexpr Node zero = 0;

  /// `left` differs from `right` plus `offset`.
  struct Inequality {
    Node left;
    Node right;
    Wide offset;
  };

  Node addNode(Wide least, Wide most);

  /// Adds `left OP right + offset`. Returns false if nothing satisfies all
  /// that has been added; the network is then of no more use.
  bool require(Node left, Comparison comparison, Node right, Wide offset);

  /// The most that `left` minus `right` can be.
  Wide mostDifference(Node left, Node right) const {
    return limits[left][right];
  }
  Wide least(Node node) const { return -mostDifference(zero, node); }
  Wide most(Node node) const { return mostDifference(node, zero); }

  std::vector<Inequality> inequalities;

private:
  bool limit(Node left, Node right, Wide difference);

  std::vector<std::vector<Wide>> limits = {{0}};
};

} // namespace invivo
