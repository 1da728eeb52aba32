// Passes on those crashes that the engine does not know yet.
#pragma once

#include "tools/triage/judge/weighing.h"
#include "tools/worker/fuzzing/sequence_filter.h"

namespace invivo::worker {

class FindingFilter {
public:
  /// Both outlive this.
  FindingFilter(Session &session, const FuzzTask &task);

  /// Of the last execution, which was of `input`. Returns whether it is a crash
  /// that the input must not be kept for.
  bool noteCrash(std::string_view input);
  /// Each of these runs the input again.
  void noteUndefined(std::string_view input, std::span<const Address> places);
  void noteLeak(std::string_view input);
  void note(Finding finding, std::string_view input);

  bool hasNew(std::span<const Address> undefinedPlaces) const;

  /// Once a point has hung, executions get a hundredth of the time. Returns
  /// whether the last one ran out of that where no loop is known.
  bool mayOnlyBeSlow();

  const std::set<std::string> &unlisted() const { return synthesized.unlisted; }

  /// The slice should end, as the next one will know of a new loop or repair.
  bool wantsNewSlice = false;
  bool hasHung;
  Reproducer reproducer;
  PassedOver passedOver;

private:
  bool isInKnownLoop(const Finding &finding);
  void weighAndSend(Finding finding, std::string_view input);

  Session &session;
  const FuzzTask &task;
  std::set<std::string> known;
  DoubtedFaults doubted{session};
  std::set<Address> settledPlaces;
  SequenceFilter synthesized{session, known, passedOver};
};

} // namespace invivo::worker
