// Runs libFuzzer's inputs, and ends the process at the first finding. A crash
// that a campaign would doubt, or that is accepted, is passed over.
#pragma once

#include "tools/session/run_depth.h"
#include "tools/target/settings.h"
#include "tools/triage/judge/weighing.h"

namespace invivo::target {

class Tester {
public:
  /// Both outlive this.
  Tester(worker::Session &session, const Settings &settings, double shortShare);

  /// Returns whether libFuzzer may keep the input.
  bool test(std::string_view input, bool isRepair);
  /// Most mutations are spared the slow checks, unless they reach something
  /// new.
  void beginMutations() { isThorough = settings.isReducing; }
  void onNovel(std::string_view input);

private:
  /// Of a fault that the last execution has gone on past.
  bool hasNewPlace();
  bool isPassedOver(const Finding &finding);
  void checkFully(std::string_view input);
  void judge(Finding finding, worker::MaybeInput input);

  worker::Session &session;
  const Settings &settings;
  worker::Reproducer reproducer{session};
  worker::RunDepth depth;
  bool isThorough = true;
  std::uint64_t executions = 0;
  worker::DoubtedFaults doubted{session};
  /// The IDs of the doubtful crashes that it has told of.
  std::set<std::string> announced;
  std::set<Address> seenPlaces;
};

} // namespace invivo::target
