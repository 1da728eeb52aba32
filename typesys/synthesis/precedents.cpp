#include "typesys/synthesis/precedents.h"

#include <algorithm>

namespace invivo::synthesis {
namespace {

enum class Aspect : std::uint8_t { Value = 1, Pairing, Order };

/// Plans store it, so it may not change.
Precedent hashOfAspect(Aspect aspect, const std::vector<std::uint64_t> &words) {
  std::string bytes(1, static_cast<char>(aspect));
  bytes.append(reinterpret_cast<const char *>(words.data()),
               words.size() * sizeof(std::uint64_t));
  return stableHash(bytes);
}

/// The functions are keys, or 0.
struct Past {
  std::uint32_t giver = 0;
  /// The object that it has come of through calls, which may be itself.
  std::uint32_t ancestor = none;
  std::uint32_t latest = 0;
  std::uint32_t failed = 0;
  std::uint64_t status = 0;
};

std::vector<std::uint32_t> objectsTakenBy(const Driver &driver,
                                          const HostCall &made) {
  std::vector<std::uint32_t> taken;
  for (std::size_t i = 0; i < made.objects.size(); ++i)
    if (driver.arguments[i].kind == Argument::Kind::Object &&
        made.objects[i] != none)
      taken.push_back(made.objects[i]);
  return taken;
}

class Pasts {
public:
  Circumstances of(const std::vector<std::uint32_t> &taken) {
    if (taken.empty())
      return {};
    std::vector<std::uint64_t> pairing;
    for (const std::uint32_t object : taken) {
      const auto relative =
          std::ranges::find_if(taken, [&](std::uint32_t other) {
            return at(other).ancestor == at(object).ancestor;
          });
      pairing.push_back(at(object).giver);
      pairing.push_back(relative - taken.begin());
      pairing.push_back(std::ranges::count(taken, object));
    }
    const Past &first = at(taken.front());
    return {hashOfAspect(Aspect::Pairing, pairing),
            hashOfAspect(Aspect::Order,
                         {first.latest, first.failed, first.status})};
  }

  void add(const Driver &driver, const HostCall &made,
           const std::vector<std::uint32_t> &taken) {
    const std::uint32_t key = driver.key();
    for (const std::uint32_t object : taken)
      at(object).latest = key;
    if (made.failure && !taken.empty()) {
      at(taken.front()).failed = key;
      at(taken.front()).status =
          NumberFormat{driver.statusBits}.numberOf(*made.failure);
    }
    const auto give = [&](std::uint32_t object) {
      if (object != none)
        all.try_emplace(
            object,
            Past{key, taken.empty() ? object : at(taken.front()).ancestor,
                 key});
    };
    give(made.result);
    std::ranges::for_each(made.objects, give);
  }

private:
  Past &at(std::uint32_t object) {
    return all.try_emplace(object, Past{.ancestor = object}).first->second;
  }

  std::map<std::uint32_t, Past> all;
};

} // namespace

std::vector<Circumstances> circumstancesIn(const Drivers &drivers,
                                           const History &history) {
  std::vector<Circumstances> all;
  Pasts pasts;
  for (const HostCall &made : history) {
    const Driver &driver = drivers.all[made.call.driver];
    const std::vector<std::uint32_t> taken = objectsTakenBy(driver, made);
    all.push_back(pasts.of(taken));
    pasts.add(driver, made, taken);
  }
  return all;
}

Precedent precedentOfValue(std::size_t position, std::uint64_t word) {
  return hashOfAspect(Aspect::Value, {position, word});
}

PrecedentTable findPrecedents(const Drivers &drivers, const History &history) {
  // More than these are counts or offsets, and no settings.
  constexpr unsigned mostValues = 16;
  PrecedentTable table;
  std::map<const Argument *, unsigned> valueCounts;
  const std::vector<Circumstances> all = circumstancesIn(drivers, history);
  for (std::size_t at = 0; at < history.size(); ++at) {
    const Call &call = history[at].call;
    const Driver &driver = drivers.all[call.driver];
    std::set<Precedent> &own = table[driver.key()];
    if (all[at].pairing != 0)
      own.insert({all[at].pairing, all[at].order});
    for (std::size_t i = 0; i < call.values.size(); ++i) {
      const Argument &argument = driver.arguments[i];
      const Value &value = call.values[i];
      if (value.choice == Value::null)
        own.insert(precedentOfValue(i, 0));
      else if (argument.kind == Argument::Kind::Number &&
               argument.holder == Argument::Holder::None &&
               valueCounts[&argument] < mostValues &&
               own.insert(precedentOfValue(i, numberOf(argument, value)))
                   .second)
        ++valueCounts[&argument];
    }
  }
  return table;
}

} // namespace invivo::synthesis
