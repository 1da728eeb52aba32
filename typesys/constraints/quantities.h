// The numbers and lengths that one call's constraints speak of, as a Network.
#pragma once

#include "typesys/constraints/network.h"
#include "typesys/constraints/selection.h"

#include <map>

namespace invivo {

class Quantities {
public:
  using Node = Network::Node;

  explicit Quantities(const CapturedCall &call) : call(call) {}

  /// Its ties become other names for it.
  Node addSubject(const Field &field);
  /// An error if it contradicts those before it.
  Result<> addBound(const Bound &bound);

  /// Its value in the call, or that of a quantity that it has to equal.
  std::optional<Wide> capturedValue(Node node) const;
  void setCapturedValue(Node node, Wide value) { known[node].value = value; }
  /// What the call has instead, or empty if it satisfies the bound.
  std::string describeBreach(const Bound &bound);

  /// Makes all but the `free` nodes keep their captured values. False if the
  /// bounds do not allow that.
  bool fixAllBut(const std::vector<Node> &free);

  /// After fixAllBut.
  void narrow(Node node, Domain &domain) const;
  /// `otherIndex` is that of the earlier field.
  void relate(Node node, Node other, std::size_t otherIndex,
              std::vector<Relation> &relations) const;

  /// The numbers that bounds name, but that are no subject and no tie.
  std::vector<std::pair<Node, Operand>> otherValues;
  Network network;

private:
  /// A quantity is its node's value times `scale`, plus `offset`.
  struct Scaled {
    Node node = Network::zero;
    Wide scale = 1;
    Wide offset = 0;
  };
  struct Known {
    std::optional<Wide> value;
    /// It is captured(x), for x at this node.
    std::optional<Node> original;
  };

  Node addNode(Wide least, Wide most, std::optional<Wide> value);
  Scaled find(const Quantity &quantity);
  bool require(Scaled left, Comparison comparison, Scaled right);

  const CapturedCall &call;
  std::vector<Known> known = {{0}};
  std::map<std::string, Scaled> byName;
};

} // namespace invivo
