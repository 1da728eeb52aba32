// Which of a project's files the library takes as its input.
#pragma once

#include "tools/session/session.h"

namespace invivo::worker {

enum class Reception : std::uint8_t { Refused, Accepted, LastTry };

/// Offers the groups' files in turn, and gives up on a group whose first few
/// are all refused. Files that hold a value of the environment are passed over.
void offerFiles(
    const Session &session, const FileGroups &files,
    const std::function<Reception(const Path &, std::string)> &offer);

TrySamplesTask::Answer trySamples(Session &session, const TrySamplesTask &task);

} // namespace invivo::worker
