#include "tools/worker/fuzzing/steering.h"

#include "capture/collector/code/function_names.h"
#include "tools/triage/judge/verdict.h"
#include "typesys/support/sha1.h"

namespace invivo::worker {
namespace {

using sandbox::Reading;

bool needsValidity(const Reading &reading) {
  return reading.traits.onlyValidInputs && !reading.values.empty();
}

} // namespace

Steering::Steering(Session &session) : session(session) {
  for (const WaypointOptions::Entry &entry : session.tiers.domains->domains) {
    domains.push_back({entry.name});
    readings.push_back(
        {entry.hooks ? entry.hooks->traits() : waypoints::Traits(),
         !entry.hooks});
  }
  session.runUnchanged();
  if (std::ranges::any_of(readings, [](const Reading &reading) {
        return reading.traits.onlyValidInputs;
      })) {
    auto learnt = Validity::learn(session);
    if (!learnt)
      finish(Error{learnt.error().message});
    validity.emplace(std::move(*learnt));
  }
  read();
  settleValidity(session.seed());
  for (std::size_t i = 0; i < domains.size(); ++i) {
    open(i);
    if (auto &pool = domains[i].pool)
      pool->setCaptured(readings[i].values);
  }
  keptCounters.reset();
}

void Steering::prepareOwnRun() {
  if (!keptCounters)
    keptCounters.emplace(session.keepCounters());
}

void Steering::open(std::size_t index) {
  Domain &domain = domains[index];
  waypoints::Traits traits = readings[index].traits;
  const auto [function, start] = session.numberedKeys.declarations.at(index);
  const bool isDeclared = !session.tiers.domains->domains[index].hooks;
  if (domain.pool || (isDeclared && readings[index].values.empty()))
    return;
  sandbox::Reducer reduce =
      std::bind_front(sandbox::reduceBy, traits.reduction);
  if (isDeclared) {
    reduce = reducerInGuest(session, domain.name, function,
                            [this] { prepareOwnRun(); });
    traits.start = start;
  } else if (traits.reducer) {
    reduce = traits.reducer;
  }
  if (isDeclared || traits.reducer)
    domain.check.emplace(reduce, traits.start);
  domain.pool.emplace(reduce, traits.start, traits.measure,
                      session.keys->keyCount(index));
}

void Steering::read() {
  for (std::size_t i = 0; i < domains.size(); ++i)
    if (const auto &pool = domains[i].pool)
      readings[i].aggregates = pool->aggregates();
  session.keys->read(readings);
  if (const std::uint32_t domain = session.numberedKeys.overflowingDomain)
    finish(Error{
        fmt::format("the domain '{}' has gone beyond the limit of {} "
                    "numbered keys, which all domains share; give it fewer, "
                    "as by taking the remainder of a division",
                    domains[domain - 1].name, session.numberedKeys.most)});
  isValid = judgeLastExecution();
}

std::optional<bool> Steering::judgeLastExecution() const {
  if (!validity || std::ranges::none_of(readings, needsValidity))
    return true;
  return validity->ofLastExecution();
}

void Steering::settleValidity(std::string_view input) {
  if (!isValid) {
    prepareOwnRun();
    session.sandbox.setUntil({});
    session.run(input);
    isValid = judgeLastExecution();
    session.sandbox.setUntil(session.plan.until);
  }
  if (isValid != true)
    for (Reading &reading : readings)
      if (needsValidity(reading))
        reading.values.clear();
}

bool Steering::offer(std::string_view input) {
  settleValidity(input);
  for (std::size_t i = 0; i < domains.size(); ++i) {
    open(i);
    auto &[name, pool, check] = domains[i];
    if (!pool)
      continue;
    if (check)
      for (const sandbox::KeyValue &one : readings[i].values)
        if (const auto flaw =
                check->findFlaw(pool->aggregateOf(one.key), one.value))
          finish(Error{fmt::format("the reducer of the domain '{}' {}; use one "
                                   "such as a maximum or a union",
                                   name, *flaw)});
    pool->offer(input, readings[i].values);
  }
  const bool hasRun = keptCounters.has_value();
  keptCounters.reset();
  return hasRun;
}

const std::string *Steering::choose(std::minstd_rand &random) {
  for (std::size_t tries = 0; tries < domains.size(); ++tries)
    if (const auto &pool = domains[nextDomain++ % domains.size()].pool;
        pool && !pool->members().empty())
      return &pool->choose(random);
  return nullptr;
}

Record Steering::recordOf(std::size_t index) const {
  const auto &pool = domains[index].pool;
  const auto best = pool ? pool->best() : sandbox::WaypointPool::Best();
  Record record{best.value, best.captured, best.rank,
                readings[index].traits.unit};
  if (!best.waypoint)
    return record;
  record.input = names.at(best.waypoint);
  auto [group, position] = session.keys->locate(index, best.site);
  auto file = session.files.begin();
  for (; group >= file->keyGroups.size(); ++file)
    group -= file->keyGroups.size();
  const CompiledFile::KeyGroup &keys = file->keyGroups[group];
  record.function = qualifiedName(keys.linkageName);
  record.file = keys.file;
  record.line = keys.lines[position];
  return record;
}

WaypointReport Steering::report(bool withAllInputs) {
  WaypointReport report;
  const auto earlier = std::exchange(names, {});
  std::set<std::string> sent;
  for (std::size_t i = 0; i < domains.size(); ++i) {
    WaypointReport::Domain &entry = report.domains[domains[i].name];
    if (const auto &pool = domains[i].pool)
      for (const auto &waypoint : pool->members()) {
        const auto known = earlier.find(waypoint);
        const bool isNew = known == earlier.end();
        const std::string &name = names[waypoint] =
            isNew ? sha1Of(waypoint->input) : known->second;
        entry.names.insert(name);
        if ((isNew || withAllInputs) && sent.insert(name).second)
          report.inputs.push_back(waypoint->input);
      }
    entry.best = recordOf(i);
  }
  return report;
}

} // namespace invivo::worker
