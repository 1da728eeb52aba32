#include "typesys/constraints/network.h"

#include <algorithm>

namespace invivo {

Network::Node Network::addNode(Wide least, Wide most) {
  std::vector<Wide> row = limits[zero];
  for (Wide &difference : row)
    difference += most;
  row.push_back(0);
  for (std::vector<Wide> &other : limits)
    other.push_back(other[zero] - least);
  limits.push_back(std::move(row));
  return limits.size() - 1;
}

bool Network::limit(Node left, Node right, Wide difference) {
  if (difference + limits[right][left] < 0)
    return false;
  for (std::vector<Wide> &row : limits)
    for (Node to = 0; to < row.size(); ++to)
      row[to] = std::min(row[to], row[left] + difference + limits[right][to]);
  return true;
}

bool Network::require(Node left, Comparison comparison, Node right,
                      Wide offset) {
  using enum Comparison;
  if (comparison == NotEqual)
    inequalities.push_back({left, right, offset});
  if ((comparison == Equal || comparison == AtMost || comparison == Less) &&
      !limit(left, right, offset - (comparison == Less ? 1 : 0)))
    return false;
  if ((comparison == Equal || comparison == AtLeast || comparison == Greater) &&
      !limit(right, left, -offset - (comparison == Greater ? 1 : 0)))
    return false;
  return std::ranges::none_of(inequalities, [&](const Inequality &unequal) {
    return limits[unequal.left][unequal.right] == unequal.offset &&
           limits[unequal.right][unequal.left] == -unequal.offset;
  });
}

} // namespace invivo
