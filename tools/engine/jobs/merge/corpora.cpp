// Each point's inputs, less those that none of its snapshots has a use for.
#include "tools/engine/jobs/merge/merge.h"
#include "tools/engine/workers/replayer.h"
#include "tools/model/formats/plan_file.h"
#include "typesys/support/sha1.h"

#include <deque>

namespace invivo::merging {
namespace {

class CorpusMerger {
public:
  CorpusMerger(Merge &merge, const std::deque<Replayer> &replayers,
               const std::string &name)
      : merge(merge), replayers(replayers), name(name),
        pool(merge.scratch / "pool"),
        folder(merge.output->path() / "corpus" / name),
        ledger(merge.stored.points[name].waypoints) {}

  Result<> run() && {
    choosePlan();
    findRoutes();
    std::error_code ignored;
    remove_all(pool, ignored);
    INVIVO_TRY(createFolders(pool));
    for (const Source &source : merge.sources)
      if (source.plans.contains(name))
        INVIVO_TRY(gather(source));
    return store(INVIVO_TRY(findRedundant()));
  }

private:
  /// Shards' plans can differ. The one with the most arguments, and then the
  /// longest bound, is kept.
  void choosePlan() {
    const auto worth = [](const Plan &one) {
      return std::tuple(one.layout.size(), one.until.goesOn, one.until.steps,
                        planText(one));
    };
    const Plan *best = nullptr;
    for (const Source &source : merge.sources)
      if (const auto own = source.plans.find(name);
          own != source.plans.end() &&
          (!best || worth(own->second) > worth(*best)))
        best = &own->second;
    plan = *best;
  }

  /// A corpus of synthesized calls is not minimised: each shard has other
  /// drivers, so no one plan can run it all.
  void findRoutes() {
    for (const Replayer &replayer : replayers)
      if (!plan.drivers && replayer.holds(plan))
        std::ranges::move(
            replayer.routesFor({folder, plan}).value_or(std::vector<Route>()),
            std::back_inserter(routes));
    captured.resize(plan.layout.size());
    for (std::size_t i = 0; i < captured.size() && !routes.empty(); ++i) {
      const worker::Setup &setup = routes.front().setup;
      const Layout &layout = setup.plan.layout;
      if (const auto field =
              std::ranges::find(layout, plan.layout[i].name, &Field::name);
          field != layout.end())
        captured[i] = setup.captured[field - layout.begin()];
    }
  }

  /// Copies the input, since a running shard may prune its own. Returns the
  /// copy's name.
  Result<std::string> addToPool(const std::string &input) {
    std::string hash = sha1Of(input);
    if (sizes.try_emplace(hash, input.size()).second)
      INVIVO_TRY(writeFile(pool / hash, input, Readers::Owner, Flush::No));
    return hash;
  }

  Result<> gather(const Source &source) {
    const Path corpus = source.folder / "corpus" / name;
    const Layout &layout = source.plans.at(name).layout;
    // Arguments are compared by name even where each plan has one, since two
    // shards may have chosen different ones.
    const bool losesFields =
        std::ranges::any_of(layout, [&](const Field &field) {
          return std::ranges::count(plan.layout, field.name, &Field::name) == 0;
        });
    const bool isSame = !losesFields && sameEncoding(layout, plan.layout);
    for (const Path &file : listFiles(corpus)) {
      if (merge.options.isCancelled())
        return fail("interrupted");
      const std::string own = file.lexically_relative(corpus);
      // Shards that trade inputs hold mostly the same.
      if (file.filename().string().starts_with(".invivo-") ||
          (isSame && sizes.contains(own)))
        continue;
      const auto input = INVIVO_TRY(readIfPresent(file));
      if (!input)
        continue;
      if (!isSame)
        INVIVO_TRY(
            addToPool(reencodeInput(*input, layout, plan.layout, captured)));
      const std::string hash = INVIVO_TRY(addToPool(*input));
      if (hash != own)
        named[own].insert(hash);
      else if (losesFields)
        named["other-plan-" + hash].insert(hash);
    }
    return {};
  }

  /// Shortest first, so that merging in steps keeps the same inputs.
  Result<Names> findRedundant() {
    if (!merge.hasAllImages)
      return Names();
    std::vector<std::pair<std::uint64_t, std::string>> order;
    order.reserve(sizes.size());
    for (const auto &[hash, size] : sizes)
      order.emplace_back(size, hash);
    std::ranges::sort(order);
    Names useful;
    Names redundant;
    for (const Route &route : routes) {
      worker::MinimiseCorpusTask task{.layout = route.storedLayout};
      for (const auto &[size, hash] : order)
        task.files.push_back(pool / hash);
      auto reply =
          INVIVO_TRY(ask(replayers.front().runner(), route.setup, task));
      if (!reply.obstacle.empty()) {
        merge.options.onNote(
            fmt::format("the corpus of '{}' is not minimised, as {}",
                        plan.function, reply.obstacle));
        return Names();
      }
      useful.merge(reply.usefulInputs);
      redundant.merge(reply.redundantInputs);
    }
    std::erase_if(redundant, [&](const std::string &hash) {
      return useful.contains(hash);
    });
    if (!routes.empty())
      ledger.onlyWaypoints.clear();
    std::erase_if(redundant, [&](const std::string &hash) {
      return ledger.isHeld(hash) && ledger.onlyWaypoints.insert(hash).second;
    });
    return redundant;
  }

  Result<> store(const Names &redundant) {
    INVIVO_TRY(createFolders(folder));
    // A user names a file to keep it. Of several with one name, the others get
    // a further ending.
    std::map<std::string, std::string> files;
    Names keptByName;
    for (const auto &[own, hashes] : named)
      for (const std::string &hash : hashes) {
        files[hash == *hashes.begin() ? own : fmt::format("{}-{}", own, hash)] =
            hash;
        keptByName.insert(hash);
      }
    for (const auto &[hash, size] : sizes)
      if (!redundant.contains(hash) &&
          (!keptByName.contains(hash) || ledger.isHeld(hash)))
        files[hash] = hash;
    std::error_code ignored;
    // Backwards, so that a file gets its longer name before another takes its
    // old one.
    for (auto file = files.rbegin(); file != files.rend(); ++file) {
      const auto &[own, hash] = *file;
      if (own == hash && exists(folder / own, ignored))
        continue;
      INVIVO_TRY(createFolders((folder / own).parent_path()));
      INVIVO_TRY(writeFile(folder / own,
                           INVIVO_TRY(readFile(pool / hash, maxInputSize)),
                           Readers::Default, Flush::No));
    }
    INVIVO_TRY(writeFile(planOfCorpus(folder), planText(plan)));
    for (const Path &file : listFiles(folder))
      if (const std::string own = file.lexically_relative(folder);
          sizes.contains(own) && !files.contains(own))
        remove(file, ignored);
    merge.corpusSizes[Path("corpus") / name] = listFiles(folder).size();
    return {};
  }

  Merge &merge;
  const std::deque<Replayer> &replayers;
  const std::string &name;
  const Path pool;
  const Path folder;
  WaypointLedger &ledger;
  Plan plan;
  std::vector<Route> routes;
  /// For the fields that another plan lacks.
  std::vector<std::string> captured;
  /// Of the pool's files, which are named by their SHA-1.
  std::map<std::string, std::uint64_t> sizes;
  /// For each file that a user has named, the SHA-1 of each of its contents.
  std::map<std::string, Names> named;
};

} // namespace

Result<> mergeCorpora(Merge &merge) {
  const JobOptions &options = merge.options;
  std::deque<Replayer> replayers;
  for (const Image &image : merge.images)
    replayers.push_back(INVIVO_TRY(Replayer::open(options, image)));
  Names names;
  for (const Source &source : merge.sources)
    for (const auto &[name, plan] : source.plans)
      names.insert(name);
  constexpr std::chrono::seconds notePeriod{5};
  auto notedAt = std::chrono::steady_clock::now();
  std::size_t done = 0;
  for (const std::string &name : names) {
    if (const auto now = std::chrono::steady_clock::now();
        now - notedAt > notePeriod) {
      notedAt = now;
      options.onNote(
          fmt::format("minimising corpus {} of {}", done + 1, names.size()));
    }
    INVIVO_TRY(CorpusMerger(merge, replayers, name).run());
    ++done;
  }
  return {};
}

} // namespace invivo::merging
