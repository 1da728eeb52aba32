#include "typesys/synthesis/siblings.h"

#include <algorithm>
#include <map>

namespace invivo::synthesis {

void noteChecksOfSiblings(Drivers &drivers,
                          const std::set<const Argument *> &checked) {
  struct Taker {
    const Driver *driver;
    Argument *number;
  };
  // By the type of the first object, and the number's name.
  std::map<std::pair<std::uint32_t, std::string>, std::vector<Taker>> groups;
  for (Driver &driver : drivers.all)
    if (const auto types = driver.takenTypes();
        !types.empty() && driver.usage == Usage::Outer)
      for (Argument &argument : driver.arguments)
        if (argument.kind == Argument::Kind::Number &&
            argument.valueNames.empty())
          groups[{types.front(), argument.name}].push_back(
              {&driver, &argument});

  for (const auto &[name, takers] : groups) {
    const std::size_t checkers = std::ranges::count_if(
        takers, [&](const Taker &one) { return checked.contains(one.number); });
    if (checkers == 0 || 3 * checkers < 2 * (takers.size() - 1))
      continue;
    // One against one may be a checked and an unchecked form of the same,
    // unless this one reports failures too. One with no way to do so cannot
    // check.
    for (const auto &[driver, number] : takers)
      number->isCheckedBySiblings =
          !checked.contains(number) &&
          (driver->success || (checkers > 1 && (driver->statusBits != 0 ||
                                                driver->returnsPointer())));
  }
}

} // namespace invivo::synthesis
