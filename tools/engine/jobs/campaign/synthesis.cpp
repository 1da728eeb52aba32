// The points of --synthesize. Each request has two: one whose drivers have real
// objects, and one for those that invent some, which needs quick code.
#include "capture/collector/code/function_names.h"
#include "tools/engine/jobs/campaign/stages.h"
#include "tools/engine/planning/driver_choice.h"
#include "tools/model/formats/plan_file.h"
#include "typesys/support/text.h"

namespace invivo::campaign {
namespace {

using namespace synthesis;

constexpr std::size_t mostDriversOfAuto = 2048;
constexpr std::size_t mostDriversOfName = 512;

Catalog::Namer namerOf(const std::string &request) {
  return [request](const DefinedFunction &function) {
    return request != automatic && namesFunction(request, function.linkageName);
  };
}

/// The function's canonical name, so that any spelling leads to the same
/// corpus.
Result<std::string> resolveName(const State &state, const std::string &typed) {
  std::set<std::string> all;
  for (const Image &image : state.images)
    all.merge(functionsIn(image));
  std::vector<std::string> matches;
  std::ranges::copy_if(all, std::back_inserter(matches), [&](const auto &name) {
    return namesFunction(typed, name);
  });
  if (matches.empty()) {
    const std::string suggestion = suggestNames(typed, all);
    return fail("{} {} no bitcode for a function '{}'; {}",
                namesOf(state.images),
                state.images.size() == 1 ? "holds" : "hold", typed,
                suggestion.empty() ? "build its file with invivo-cc, link that "
                                     "into the host, and capture again"
                                   : suggestion);
  }
  const bool isOne = std::ranges::all_of(matches, [&](const std::string &name) {
    return qualifiedName(name) == qualifiedName(matches.front());
  });
  const auto namesakes =
      std::ranges::count(all, qualifiedName(matches.front()), qualifiedName);
  return !isOne ? typed
         : std::cmp_equal(namesakes, matches.size())
             ? qualifiedName(matches.front())
             : demangled(matches.front());
}

FuzzedPoint makePoint(const State &state, Synthesis &own, bool invents) {
  FuzzedPoint point{.label = own.request +
                             (invents ? " (invented)" : " (synthesized)"),
                    .synthesis = &own,
                    .invents = invents};
  point.mayReachChange = true;
  for (const Basis &basis :
       std::span(own.bases).first(invents ? 1 : own.bases.size()))
    point.targets.push_back(
        {.image = &basis.catalog->image,
         .plan = {
             .function = own.request,
             .point = {own.request, invents ? inventedMark : synthesizedMark},
             .imageId = basis.catalog->image.id,
             .snapshot = basis.snapshot,
             .limits = state.options.limits(),
             .checksUndefined = state.options.checksUndefined}});
  return point;
}

class Preparation {
public:
  Preparation(Runner &runner, Synthesis &own)
      : runner(runner), state(runner.state), own(own) {}

  Result<> run() && {
    FuzzedPoint &real = pointOf(false);
    if (own.request == automatic)
      protocol = INVIVO_TRY(learnProtocol(runner, real));
    own.seeds = protocol.sequences;
    std::vector<Drivers> tried;
    tried.reserve(own.bases.size());
    for (std::size_t i = 0; i < own.bases.size(); ++i)
      tried.push_back(INVIVO_TRY(tryOn(own.bases[i], real, real.targets[i])));
    for (std::size_t i = 0; i < tried.size(); ++i)
      settle(real.targets[i], tried[i], false);
    settle(pointOf(true).targets.front(), tried.front(), true);
    for (const auto &[name, reason] : reasons)
      if (!kept.contains(name))
        addDropped(name, reason);

    if (untried > 0)
      state.note(fmt::format("left out the {} ranked lowest, beyond the limit "
                             "of {}; name any of them with --synthesize",
                             counted(untried, "function"), mostDriversOfAuto));
    return {};
  }

private:
  FuzzedPoint &pointOf(bool invents) const {
    return *std::ranges::find_if(state.points, [&](const FuzzedPoint &point) {
      return point.synthesis == &own && point.invents == invents;
    });
  }

  /// Naming a function vouches for it, and for the constructors of its objects.
  bool isVouchedFor(const Driver &driver) const {
    return (own.request != automatic && driver.takenTypes().empty() &&
            !driver.givenTypes().empty()) ||
           std::ranges::any_of(
               state.options.synthesized, [&](const auto &name) {
                 return namesFunction(name, driver.id.linkageName);
               });
  }

  Drivers choose(const Basis &basis) {
    Draft draft = basis.catalog->draft(basis.state(), namerOf(own.request));
    const bool isAuto = own.request == automatic;

    for (const Draft::Unfit &unfit : draft.unfit)
      if (isAuto || unfit.isNamed)
        reasons.try_emplace(demangled(unfit.id.linkageName), unfit.reason);
    for (Driver &driver : draft.drivers.all)
      if (isVouchedFor(driver))
        driver.usage = Usage::Outer;
    if (!isAuto)
      return withHelpers(std::move(draft.drivers), mostDriversOfName);
    std::vector<Driver> &all = draft.drivers.all;
    const std::size_t targets = std::min(all.size(), mostDriversOfAuto);
    for (Driver &driver : std::span(all).first(targets))
      driver.isTarget = true;
    untried = std::max(untried, all.size() - targets);
    protocol.teach(draft.drivers);
    return withHelpers(std::move(draft.drivers),
                       mostDriversOfAuto + mostDriversOfName);
  }

  /// Thousands of costly functions, as for cryptography, would take hours.
  double secondsOfTrial() const {
    constexpr double least = 40;
    return own.request == automatic
               ? std::max(least, state.options.seconds.value_or(0) / 4)
               : 0;
  }

  /// Tries the drivers on one snapshot, and returns those that pass.
  Result<Drivers> tryOn(const Basis &basis, const FuzzedPoint &point,
                        const Target &target) {
    Drivers drivers = choose(basis);
    const auto drop = [&](const PointId &id, const std::string &reason) {
      if (std::ranges::find(drivers.all, id, &Driver::id)->isTarget)
        reasons.try_emplace(demangled(id.linkageName), reason);
    };
    worker::Setup setup = state.setupFor(target);
    // The same files would pass on another snapshot, and the corpus is shared.
    const worker::TryDriversTask task{
        samplesFor(state, false), own.seeds,
        &basis == own.bases.data() ? state.projectFiles : worker::FileGroups(),
        secondsOfTrial()};
    while (std::ranges::count(drivers.all, true, &Driver::isTarget) > 0) {
      setup.plan.drivers = std::make_shared<Drivers>(drivers);
      std::uint64_t current = 0;
      const auto onTick = [&](worker::Status &status,
                              std::uint64_t) -> Result<> {
        current = status.triedDriver;
        return state.isStopping() ? interrupted() : Result<>();
      };
      const auto reply =
          INVIVO_TRY(ask(runner.once(point, target, {onTick}), setup, task));
      if (reply.drivers) {
        for (const auto &[id, reason] : reply.dropped)
          drop(id, reason);
        keepProjectSamples(state, reply.samples);
        own.seeds.insert(own.seeds.end(), reply.sequences.begin(),
                         reply.sequences.end());
        return *reply.drivers;
      }
      if (!reply.hasDied || current == 0) {
        state.noteSkipped({qualifiedName(drivers.captured.linkageName)},
                          reply.obstacle);
        break;
      }
      drop(drivers.all.at(current - 1).id, "in its trial, " + reply.obstacle);
      drivers.all.erase(drivers.all.begin() +
                        static_cast<std::ptrdiff_t>(current - 1));
    }
    return Drivers();
  }

  /// Keeps a driver that invents objects only if no snapshot has real ones for
  /// it.
  void settle(Target &target, Drivers drivers, bool invents) {
    std::erase_if(drivers.all, [&](const Driver &driver) {
      return driver.invents() &&
             (!invents || !driver.isTarget ||
              kept.contains(demangled(driver.id.linkageName)));
    });
    for (Driver &driver : drivers.all) {
      driver.isTarget &= driver.invents() == invents;
      if (driver.isTarget &&
          kept.insert(demangled(driver.id.linkageName)).second)
        addKept(driver);
    }
    if (std::ranges::count(drivers.all, true, &Driver::isTarget) == 0)
      target.obstacle = "it has no driver";
    target.plan.drivers = std::make_shared<Drivers>(std::move(drivers));
  }

  void addKept(const Driver &driver) {
    KeptDriver summary{demangled(driver.id.linkageName), driver.invents()};
    for (const Argument &argument : driver.arguments)
      if (argument.fate != Fate::Stays)
        summary.fates[argument.name] = nameOf(argument.fate);
    state.summary.keptDrivers.push_back(std::move(summary));
  }

  void addDropped(const std::string &function, const std::string &reason) {
    state.summary.droppedDrivers.push_back({function, reason});
    if (own.request != automatic)
      state.note(
          fmt::format("dropped the driver of '{}': {}", function, reason));
  }

  Runner &runner;
  State &state;
  Synthesis &own;
  Protocol protocol;
  /// These two are of targets, by demangled name.
  std::set<std::string> kept;
  std::map<std::string, std::string> reasons;
  std::size_t untried = 0;
};

} // namespace

void chooseRequests(State &state) {
  const JobOptions &options = state.options;
  state.requests = options.synthesized;

  // Else a run whose host never got to the library would pass.
  const bool failedEarly =
      !state.summary.hostFailures.empty() &&
      std::ranges::all_of(state.images, [](const Image &image) {
        return image.calls().empty();
      });
  if (state.requests.empty() && options.synthesizes && !failedEarly &&
      state.hasDiscoveredPoints() && options.pointConfigs.empty() &&
      options.constraints.empty())
    state.requests = {automatic};
}

Result<> addSynthesizedPoints(State &state) {
  const JobOptions &options = state.options;
  std::vector<Basis> candidates;
  for (Catalog &catalog : state.catalogs)
    for (const Basis &basis : basesIn(catalog))
      if (options.points.empty() ||
          std::ranges::any_of(options.points, [&](const std::string &name) {
            return namesFunction(
                name, catalog.image.pointOf(basis.state()).linkageName);
          }))
        candidates.push_back(basis);
  std::vector<FuzzedPoint> points;
  for (const std::string &typed : state.requests) {
    const std::string request =
        typed == automatic ? typed : INVIVO_TRY(resolveName(state, typed));
    if (std::ranges::count(state.syntheses, request, &Synthesis::request) > 0)
      continue;
    Synthesis &own = state.syntheses.emplace_back(
        Synthesis{request, chooseBases(candidates, namerOf(request),
                                       request == automatic)});
    if (!own.bases.empty()) {
      for (const bool invents : {false, true})
        points.push_back(makePoint(state, own, invents));
    } else if (request == automatic) {
      if (!options.synthesized.empty())
        state.note("there is nothing to synthesize, as the library has no "
                   "public function");
    } else {
      return fail(
          "'{}' is not in the process of any chosen point; leave out --point",
          request);
    }
  }
  // Drivers go after the best points, whose corpora give them data. They stay
  // among the first few, which get a slice however small the budget.
  const auto place =
      static_cast<std::ptrdiff_t>(std::min(state.points.size(), fewPoints - 2));
  state.points.insert(state.points.begin() + place,
                      std::move_iterator(points.begin()),
                      std::move_iterator(points.end()));
  state.summary.hasSynthesis = !points.empty() || !options.synthesized.empty();
  return {};
}

Result<> tryDrivers(Runner &runner, Synthesis &synthesis) {
  return runner.doOnce(synthesis.readiness,
                       [&] { return Preparation(runner, synthesis).run(); });
}

} // namespace invivo::campaign
