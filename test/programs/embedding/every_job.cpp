// Takes the demo's ./bank through the jobs, and uses the last member of their
// options and results, which a changed layout would move.
#include "expect.h"

#include <invivo/api.h>

int main() {
  namespace api = invivo::api;
  api::CaptureOptions capturing;
  capturing.command = {"./bank"};
  capturing.isPortable = true;
  EXPECT(valueOf(api::capture(capturing).wait()).points.back().snapshots == 1);
  EXPECT(
      valueOf(api::openImage({capturing.image, {}}).wait()).binaries.size() ==
      1);

  api::CampaignOptions fuzzing;
  fuzzing.images = {capturing.image};
  fuzzing.runs = 100;
  fuzzing.seed = 1;
  fuzzing.shard = fuzzing.shards = 2;
  fuzzing.exchange = "exchange";
  EXPECT(!valueOf(api::fuzz(fuzzing).wait()).coverage.back().reached.empty());
  EXPECT(
      valueOf(api::merge({{fuzzing.output}, "merged", fuzzing.images}).wait())
          .executions == 100);

  api::ReplayOptions replaying;
  replaying.image = capturing.image;
  replaying.data = {"close 3;pay 0 1 7"};
  EXPECT(valueOf(api::replay(replaying).wait())
             .replays.back()
             .finding.value_or(api::Finding())
             .function == "pay");

  api::CheckOptions checking;
  checking.folder = "merged";
  checking.images = fuzzing.images;
  checking.runsCorpus = false;
  EXPECT(valueOf(api::check(checking).wait()).undecided.empty());
  EXPECT(valueOf(api::writeReports({"merged", "."}).wait()).findings == 0);

  api::ExportOptions exporting;
  exporting.image = capturing.image;
  exporting.output = "targets";
  exporting.dictionary = "absent";
  EXPECT(!api::exportLibfuzzer(exporting).wait());
  exporting.dictionary.clear();
  EXPECT(
      valueOf(api::exportLibfuzzer(exporting).wait()).targets.back().function ==
      "ledgerRun");
}
