// Gives options that no struct has, and reads a key that no struct has.
#include "expect.h"

int main() {
  namespace api = invivo::api;
  api::CampaignOptions options;
  options.capture = api::CaptureOptions();
  options.capture->command = {"./bank"};

  auto task =
      api::fuzz(options, {{"runs", "300000"}, {"seed", "1"}, {"calls", "1"}});
  std::string event;
  api::Observer observer;
  observer.onFinding = [&](const api::Finding &) { event = task.event(); };
  EXPECT(valueOf(task.wait(observer)).executions == 300000);
  EXPECT(event.find(R"("replay_command":"invivo replay )") !=
         std::string::npos);

  for (const api::Named &named : {api::Named{{"exclude", "ledger.c"}},
                                  {{"runs", "many"}},
                                  {{"speed", "1"}}}) {
    const auto result = api::fuzz(options, named).wait();
    EXPECT(!result);
    std::puts(result.error().message.c_str());
  }
}
