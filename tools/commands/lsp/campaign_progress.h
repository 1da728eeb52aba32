// A campaign as the editor's "work done" progress, and its end as a message.
#pragma once

#include "tools/commands/lsp/channel.h"
#include "tools/model/progress.h"
#include "typesys/support/result.h"

#include <chrono>

namespace invivo::lsp {

class CampaignProgress {
public:
  /// Asks the editor for a token, if that can show progress.
  CampaignProgress(std::string name, bool isShown);

  /// Once the editor has agreed. `token` is also the request's id.
  void begin();
  void report(const Progress &progress);
  void note(const std::string &text);
  void end(const Result<Json> &results, const std::string &report) const;

  const std::string token;

private:
  void send(Json value) const;

  std::string name;
  std::string notes;
  bool hasBegun = false;
  std::chrono::steady_clock::time_point nextReport;
};

} // namespace invivo::lsp
