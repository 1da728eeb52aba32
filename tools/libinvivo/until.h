// From what the user asks for to where a snapshot's executions end.
#pragma once

#include "tools/libinvivo/examination.h"
#include "tools/libinvivo/worker_process.h"
#include "typesys/config.h"

namespace invivo {

struct UntilOptions {
  using Kind = UntilKind;
  /// Auto unless given.
  std::optional<Kind> kind;
  /// 0 for no bound.
  std::uint64_t steps = 0;
};

struct UntilChoice {
  Until until;
  /// Empty where the user chose.
  std::string reason;
  /// An error of the real run after the return. Executions stop short of it.
  std::optional<worker::Finding> finding;
  /// For worker::Request.
  double shortShare = 0;
};

Result<UntilChoice> chooseUntil(const UntilOptions &options,
                                worker::Request request,
                                const RunTask &runSurvey);

/// To follow "executions".
std::string describeUntil(const Until &until);

} // namespace invivo
