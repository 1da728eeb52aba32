// Whether an execution's input is valid, for the domains that count no other.
#pragma once

#include "tools/session/session.h"
#include "typesys/constraints/resolution.h"

namespace invivo::worker {

class Validity {
public:
  /// Right after an unchanged run.
  static Result<Validity> learn(const Session &session);

  /// Right after an execution. Nothing if the rules read memory that it has
  /// gone on to change.
  std::optional<bool> ofLastExecution() const;

private:
  explicit Validity(const Session &session);
  bool isLikeCaptured() const;

  const Session &session;
  Signature signature;
  std::vector<ResolvedConstraint> rules;
  bool readsMemory = false;
  /// Of the unchanged run.
  bool hasAssumptions;
  sandbox::Ending ending;
  int status;
};

} // namespace invivo::worker
