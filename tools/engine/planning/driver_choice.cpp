#include "tools/engine/planning/driver_choice.h"

namespace invivo::synthesis {
namespace {

/// What the snapshots of one program have in common.
struct Needs {
  std::set<std::uint32_t> keys;
  /// For each type, the arguments that take one.
  std::map<std::uint32_t, std::size_t> arguments;
  std::vector<std::vector<bool>> reachable;
};

Needs needsOf(const Draft &draft, bool forAll) {
  Needs needs{.reachable = findReachableTypes(draft.drivers.types)};
  for (const Draft::Unfit &unfit : draft.unfit)
    if (unfit.isNamed)
      needs.keys.insert(Driver{unfit.id}.key());
  for (const Driver &driver : draft.drivers.all) {
    if (!forAll && !driver.isTarget)
      continue;
    needs.keys.insert(driver.key());
    for (const Argument &argument : driver.arguments)
      if (argument.type != none && argument.kind != Argument::Kind::Storage)
        ++needs.arguments[argument.type];
  }
  return needs;
}

/// What choosing a snapshot would add, each with its worth: functions, types
/// that its call leads to, and types that the call has itself.
using Offer =
    std::map<std::tuple<const Catalog *, int, std::uint32_t>, std::size_t>;

Offer offerOf(const Basis &basis, const Needs &needs) {
  Offer offer;
  for (const std::uint32_t key : needs.keys)
    offer[{nullptr, 0, key}] = 1;
  for (const Root &root : basis.catalog->rootsOfCall(basis.state()))
    for (const auto &[type, count] : needs.arguments) {
      if (root.type < needs.reachable.size() &&
          needs.reachable[root.type][type])
        offer[{basis.catalog, 1, type}] = count;
      if (root.type == type)
        offer[{basis.catalog, 2, type}] = count;
    }
  return offer;
}

} // namespace

std::vector<Basis> basesIn(Catalog &catalog) {
  const Image &image = catalog.image;
  std::vector<Basis> bases;
  for (std::size_t i = 0; i < image.snapshots.size(); ++i)
    // New code is not applied to every start.
    if (const Basis basis{&catalog, i};
        !basis.isStart() ||
        (image.isAtMain(basis.state()) &&
         (image.patches.empty() || image.patches.contains(i))))
      bases.push_back(basis);
  return bases;
}

std::vector<Basis> chooseBases(const std::vector<Basis> &candidates,
                               const Catalog::Namer &isNamed, bool forAll) {
  struct Option {
    Basis basis;
    Offer offer;
    bool isWithinLibrary;
  };
  std::map<std::pair<const Catalog *, std::vector<std::uint32_t>>, Needs>
      programs;
  std::vector<Option> options;
  std::size_t functions = 1;
  for (const Basis &basis : candidates) {
    const Snapshot &snapshot = basis.state();
    std::vector<std::uint32_t> sources;
    std::ranges::transform(snapshot.files, std::back_inserter(sources),
                           &LoadedFile::source);
    const auto [program, isNew] =
        programs.try_emplace({basis.catalog, sources});
    if (isNew)
      program->second =
          needsOf(basis.catalog->draft(snapshot, isNamed), forAll);
    functions = std::max(functions, program->second.keys.size());
    if (!program->second.keys.empty())
      options.push_back({basis, offerOf(basis, program->second),
                         isWithinLibrary(basis.catalog->image, snapshot)});
  }
  // Crashes on the objects of a call within the library are doubtful.
  if (std::ranges::any_of(options, [](const Option &one) {
        return !one.isWithinLibrary && !one.basis.isStart();
      }))
    std::erase_if(options,
                  [](const Option &one) { return one.isWithinLibrary; });

  // Few snapshots are chosen, since each one tries every driver and runs the
  // whole corpus in each slice.
  constexpr std::size_t mostDiffering = 4;
  const std::size_t mostAlike = std::clamp<std::size_t>(64 / functions, 1, 8);
  std::vector<Basis> chosen;
  Offer had;
  const auto worthOf = [&](const Option &option) {
    std::pair<std::size_t, std::size_t> newAndAll;
    for (const auto &[thing, worth] : option.offer) {
      newAndAll.first += had.contains(thing) ? 0 : worth;
      newAndAll.second += worth;
    }
    return newAndAll;
  };
  std::size_t bestWorth = 0;
  while (!options.empty()) {
    const auto best = std::ranges::max_element(options, {}, worthOf);
    const auto [added, worth] = worthOf(*best);
    bestWorth = std::max(bestWorth, worth);
    // A start has no object that a call lacks.
    if (added == 0 && best->basis.isStart()) {
      options.erase(best);
      continue;
    }
    if (added > 0 ? chosen.size() >= std::max(mostDiffering, mostAlike)
                  : chosen.size() >= mostAlike || worth < bestWorth)
      break;
    chosen.push_back(best->basis);
    had.merge(best->offer);
    options.erase(best);
  }
  return chosen;
}

Drivers withHelpers(Drivers drivers, std::size_t most) {
  const auto reachable = findReachableTypes(drivers.types);
  std::vector<Driver> left = std::exchange(drivers.all, {});
  std::set<std::uint32_t> taken;
  std::set<std::uint32_t> filesWithoutObjects;
  const auto adopt = [&](const auto &isWanted) {
    std::vector<Driver> rest;
    const std::size_t before = drivers.all.size();
    for (Driver &driver : left)
      (drivers.all.size() < most && isWanted(driver) ? drivers.all : rest)
          .push_back(std::move(driver));
    left = std::move(rest);
    for (const Driver &driver : std::span(drivers.all).subspan(before)) {
      const auto types = driver.takenTypes();
      taken.insert(types.begin(), types.end());
      if (types.empty() && driver.isTarget && driver.usesVariables)
        filesWithoutObjects.insert(driver.file);
    }
  };
  const auto givesWanted = [&](const Driver &driver, bool mayFollowFields) {
    for (const std::uint32_t given : driver.givenTypes())
      for (const std::uint32_t wanted : taken)
        if (mayFollowFields
                ? reachable[given][wanted]
                : offsetOfBase(drivers.types, given, wanted).has_value())
          return true;
    return false;
  };
  adopt([](const Driver &driver) { return driver.isTarget; });
  const std::set<std::uint32_t> ofTargets = taken;
  adopt([&](const Driver &driver) { return givesWanted(driver, false); });
  adopt([&](const Driver &driver) {
    const auto types = driver.takenTypes();
    // A library may keep its state in globals.
    if (types.empty())
      return driver.usesVariables && filesWithoutObjects.contains(driver.file);
    return std::ranges::any_of(ofTargets, [&](std::uint32_t type) {
      return offsetOfBase(drivers.types, type, types.front()).has_value();
    });
  });
  adopt([&](const Driver &driver) { return givesWanted(driver, true); });
  return withoutUnusedTypes(std::move(drivers));
}

Result<std::shared_ptr<const Drivers>> driversFor(const Plan &plan,
                                                  const Basis &basis) {
  if (plan.imageId == basis.catalog->image.id &&
      plan.snapshot == basis.snapshot &&
      !basis.catalog->image.patches.contains(basis.snapshot))
    return plan.drivers;
  const Drivers &stored = *plan.drivers;
  const auto isStored = [&](const DefinedFunction &function) {
    return std::ranges::count(stored.all, identify(function), &Driver::id) > 0;
  };
  Drivers drivers = basis.catalog->draft(basis.state(), isStored).drivers;
  const std::vector<Driver> drafted = std::exchange(drivers.all, {});
  for (const Driver &old : stored.all) {
    const auto found = std::ranges::find(drafted, old.key(), &Driver::key);
    if (found == drafted.end() ||
        found->arguments.size() != old.arguments.size())
      return fail("it no longer has '{}' with the same parameters",
                  old.function);
    Driver &driver = drivers.all.emplace_back(*found);
    driver.usage = old.usage;
    driver.precedents = old.precedents;
    // The input chooses among the keys that it knew.
    if (old.keyPosition != none) {
      driver.arguments[old.keyPosition].values =
          old.arguments[old.keyPosition].values;
      driver.arguments[old.keyPosition].valueNames =
          old.arguments[old.keyPosition].valueNames;
    }
    for (std::size_t i = 0; i < old.arguments.size(); ++i) {
      Argument &argument = driver.arguments[i];
      argument.mayBeNull = old.arguments[i].mayBeNull;
      argument.isCheckedBySiblings = old.arguments[i].isCheckedBySiblings;
      if (old.arguments[i].valueNames.empty())
        argument.valueNames.clear();
      if (argument.kind != Argument::Kind::Object)
        continue;
      argument.fate = old.arguments[i].fate;
      if (old.arguments[i].kind == Argument::Kind::Invented)
        argument.invent();
    }
  }
  return std::make_shared<Drivers>(withoutUnusedTypes(std::move(drivers)));
}

} // namespace invivo::synthesis
