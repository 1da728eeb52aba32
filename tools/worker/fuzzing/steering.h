// The waypoints of a slice. It starts with none and finds them again in the
// corpus, since values are the same in every worker and on every tier.
#pragma once

#include "sandbox/waypoints/reducer_check.h"
#include "tools/worker/fuzzing/validity.h"

namespace invivo::worker {

class Steering {
public:
  /// Runs the unchanged call. The session has domains.
  explicit Steering(Session &session);

  /// Right after an execution.
  void read();
  /// Offers the input to each domain, after `read`. Returns whether that took
  /// further executions, which leave the counters alone.
  bool offer(std::string_view input);

  /// A waypoint to mutate, from each domain in turn.
  const std::string *choose(std::minstd_rand &random);

  WaypointReport report(bool withAllInputs);

private:
  struct Domain {
    std::string name;
    /// For a domain that the code declares, the pool is made at its first
    /// update.
    std::optional<sandbox::WaypointPool> pool;
    std::optional<sandbox::ReducerCheck> check;
  };

  void open(std::size_t index);
  std::optional<bool> judgeLastExecution() const;
  void settleValidity(std::string_view input);
  void prepareOwnRun();
  Record recordOf(std::size_t index) const;

  Session &session;
  std::vector<Domain> domains;
  std::vector<sandbox::Reading> readings;
  std::optional<Validity> validity;
  /// Of the last execution, as far as it matters and is known.
  std::optional<bool> isValid;
  std::optional<Session::KeptCounters> keptCounters;
  std::size_t nextDomain = 0;
  /// The names of those that the last report had.
  std::map<std::shared_ptr<sandbox::WaypointPool::Waypoint>, std::string> names;
};

/// A reducer that is a function of the guest's. Each call is an execution of
/// its own, so whatever it does is undone. `beforeRun` is called where the
/// result is not in a cache. A function that does not return ends the task.
sandbox::Reducer reducerInGuest(Session &session, const std::string &domain,
                                Address function,
                                std::function<void()> beforeRun);

} // namespace invivo::worker
