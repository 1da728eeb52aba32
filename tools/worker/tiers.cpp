#include "tools/worker/tiers.h"

#include "jit/compile_files.h"
#include "sandbox/checks/hooks.h"
#include "tools/worker/domains.h"

namespace invivo::worker {
namespace {

using Task = Request::Task;

/// Of compressed bitcode. Optimising this much takes a few seconds.
constexpr std::uint64_t largestSmallProgram = megabyte;

Flavour flavourFor(const Request &request, const Image &image) {
  if (request.task == Task::Debug)
    return Flavour::Debugging;
  if (request.task == Task::MeasureLines ||
      request.task == Task::FindBranches || request.task == Task::Survey ||
      request.task == Task::TryDrivers || request.expectedKind == "timeout")
    return Flavour::Quick;
  // Among many, some will go on, and compiling both costs more than metering.
  constexpr std::size_t manySnapshots = 64;
  return request.plan.until.goesOn || image.snapshots.size() > manySnapshots
             ? Flavour::MeteredFuzzing
             : Flavour::Fuzzing;
}

Result<Tiers::Choice> choiceFor(const Request &request, const Image &image) {
  if (request.task == Task::Export)
    return Tiers::Choice::Best;
  const char *forced = std::getenv("INVIVO_TIER");
  const std::string_view name = forced ? forced : "";
  const auto &drivers = request.plan.drivers;
  if (name == "quick" || request.plan.isUnoptimised ||
      (drivers &&
       std::ranges::any_of(drivers->all, &synthesis::Driver::invents)))
    return Tiers::Choice::Quick;
  if (name == "optimised")
    return Tiers::Choice::Best;
  if (name == "both")
    return Tiers::Choice::AsNeeded;
  if (!name.empty())
    return fail("INVIVO_TIER is '{}'; set it to quick, optimised or both, or "
                "unset it",
                name);
  std::uint64_t size = 0;
  for (const LoadedFile &file : image.snapshots.at(request.plan.snapshot).files)
    size += image.sourceFiles[file.source].bitcode.size();
  return size <= largestSmallProgram ? Tiers::Choice::Best
                                     : Tiers::Choice::AsNeeded;
}

} // namespace

Result<Tiers> Tiers::choose(const Request &request, const Image &image) {
  const Flavour flavour = flavourFor(request, image);
  const auto domains = INVIVO_TRY(loadDomains(request, image));
  const CodeOptions best = {
      flavour, request.plan.checksUndefined && flavour != Flavour::Quick,
      addressOf(&sandbox::tracesComparisons), domains.get()};
  const Choice choice = INVIVO_TRY(choiceFor(request, image));
  return Tiers{best, best.isOptimised() ? choice : Choice::Best,
               choice != Choice::Best, domains};
}

Result<std::vector<CompiledFile>> Tiers::compile(const Request &request,
                                                 const Image &image,
                                                 Status &status) const {
  const Snapshot &snapshot = image.snapshots.at(request.plan.snapshot);
  const bool isMixed = choice == Choice::AsNeeded;
  std::vector<CompileOrder> orders;
  for (std::size_t i = 0; i < snapshot.files.size(); ++i)
    if (choice == Choice::Best ||
        (isMixed && request.optimised.contains(snapshot.files[i].source)))
      orders.push_back({i, best});
    else if (request.task != Task::Compile)
      orders.push_back({i,
                        {Flavour::Quick, best.checksUndefined, best.tracingGate,
                         best.waypoints},
                        isMixed && !request.mustRepeat
                            ? std::optional(best.flavour)
                            : std::nullopt});
  for (CompileOrder &order : orders)
    order.drivers = request.plan.drivers.get();
  status.totalFiles = orders.size();
  return compileFiles(
      image, snapshot, orders,
      INVIVO_TRY(ObjectCache::open(request.scratchFolder)),
      {[&](std::size_t file) { status.compilingFile = file + 1; },
       [&] { ++status.compiledFiles; }});
}

} // namespace invivo::worker
