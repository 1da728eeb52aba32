// Proposes the fields that no rule gives, and that a trial is to decide on.
#pragma once

#include "tools/engine/planning/targets.h"
#include "typesys/bitcode/program.h"

namespace invivo {

/// For a target at main: the files that its program may read, and its
/// arguments.
CapturedFields proposeInputs(const Target &target);

/// For a call that has its inferred fields. `indexOf` gives a source file's
/// index in `program`.
CapturedFields
proposeForCall(const Point &point, const Target &target, Program &program,
               const std::function<std::size_t(const SourceFile &)> &indexOf);

/// The field of a stored plan as this target has it, if it does.
std::optional<Field> matchCandidate(const Field &stored, const Target &target);

/// The target's bytes for one of its fields.
std::optional<std::string> capturedBytesOf(const Field &field,
                                           const Target &target);

} // namespace invivo
