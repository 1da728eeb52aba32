#include "tools/worker/compiling.h"

#include "jit/compiler/compile_files.h"
#include "sandbox/guest_state.h"

namespace invivo::worker {
namespace {

using Choice = Tiers::Choice;

/// Of compressed bitcode. Optimising this much takes a few seconds.
constexpr std::uint64_t largestSmallProgram = megabyte;

Flavour flavourFor(const Setup &setup, Code code, const Image &image) {
  if (code == Code::Debuggable)
    return Flavour::Debugging;
  if (code == Code::LineFlags || setup.isKnownHang)
    return Flavour::Quick;
  // With many snapshots, some will go past the return. Counting steps in all of
  // them costs less than compiling the code twice.
  constexpr std::size_t manySnapshots = 64;
  return setup.plan.until.goesOn || setup.plan.isOfInputs() ||
                 image.calls().size() > manySnapshots
             ? Flavour::MeteredFuzzing
             : Flavour::Fuzzing;
}

Result<Choice> choiceFor(const Setup &setup, Code code, const Image &image) {
  if (code == Code::Complete)
    return Choice::Best;
  const char *forced = std::getenv("INVIVO_TIER");
  const std::string_view name = forced ? forced : "";
  const auto &drivers = setup.plan.drivers;
  if (name == "quick" || setup.plan.isUnoptimised ||
      (drivers &&
       std::ranges::any_of(drivers->all, &synthesis::Driver::invents)))
    return Choice::Quick;
  if (name == "optimised")
    return Choice::Best;
  if (name == "both")
    return Choice::AsNeeded;
  if (!name.empty())
    return fail("INVIVO_TIER is '{}'; set it to quick, optimised or both, or "
                "unset it",
                name);
  std::uint64_t size = 0;
  for (const LoadedFile &file : image.snapshots.at(setup.plan.snapshot).files)
    size += image.sourceFiles[file.source].bitcode.size();
  return size <= largestSmallProgram ? Choice::Best : Choice::AsNeeded;
}

} // namespace

Result<Tiers> chooseTiers(const Setup &setup, Code code, const Image &image) {
  const Flavour flavour = flavourFor(setup, code, image);
  const auto domains = INVIVO_TRY(loadDomains(setup, image));
  const CodeOptions best = {
      flavour, setup.plan.checksUndefined && flavour != Flavour::Quick,
      sandbox::comparisonGate(), domains.get()};
  const Choice choice = INVIVO_TRY(choiceFor(setup, code, image));
  return Tiers{code, best, best.isOptimised() ? choice : Choice::Best,
               choice != Choice::Best, domains};
}

Result<std::vector<CompiledFile>> compile(const Tiers &tiers,
                                          const Setup &setup,
                                          const Image &image, Status &status) {
  const CodeOptions &best = tiers.best;
  const Snapshot &snapshot = image.snapshots.at(setup.plan.snapshot);
  const bool isMixed = tiers.choice == Choice::AsNeeded;
  std::vector<CompileOrder> orders;
  for (std::size_t i = 0; i < snapshot.files.size(); ++i)
    if (tiers.choice == Choice::Best ||
        (isMixed && setup.optimised.contains(snapshot.files[i].source)))
      orders.push_back({i, best});
    else if (tiers.code != Code::CacheOnly)
      orders.push_back({i,
                        {Flavour::Quick, best.checksUndefined, best.tracingGate,
                         best.waypoints},
                        isMixed && !setup.mustRepeat
                            ? std::optional(best.flavour)
                            : std::nullopt});
  for (CompileOrder &order : orders)
    order.drivers = setup.plan.drivers.get();
  status.totalFiles = orders.size();
  return compileFiles(
      image, snapshot, orders,
      INVIVO_TRY(ObjectCache::open(setup.scratchFolder)),
      {[&](std::size_t file) { status.compilingFile = file + 1; },
       [&] { ++status.compiledFiles; }});
}

} // namespace invivo::worker
