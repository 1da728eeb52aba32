// Runs libFuzzer's inputs, and ends the process at the first finding. A crash
// that a campaign would doubt, or that is accepted, is passed over.
#pragma once

#include "tools/target/settings.h"
#include "tools/worker/distances.h"
#include "tools/worker/explanation.h"

namespace invivo::target {

class Tester {
public:
  /// Both outlive this.
  Tester(worker::Session &session, const Settings &settings);

  /// Returns whether libFuzzer may keep the input.
  bool test(std::string_view input);
  /// Most mutations are spared the slow checks, unless they reach something
  /// new.
  void beginMutations() { isThorough = settings.isReducing; }
  void onNovel(std::string_view input);

private:
  bool isPassedOver(const worker::Finding &finding);
  void checkFully(std::string_view input);
  void judge(worker::Finding finding, worker::MaybeInput input);

  worker::Session &session;
  const Settings &settings;
  worker::Reproducer reproducer{session};
  worker::Distances distances{session};
  bool isThorough = true;
  std::uint64_t executions = 0;
  worker::DoubtedFaults doubted{session};
  /// The IDs of the doubtful crashes that it has told of.
  std::set<std::string> announced;
};

} // namespace invivo::target
