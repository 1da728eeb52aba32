// What the editor shows of the images, in the protocol's terms.
#pragma once

#include "tools/commands/lsp/documents.h"
#include "tools/commands/lsp/subject.h"

#include <list>

namespace invivo::lsp {

/// Both take an image's path and a point's linkage name, or fewer for all.
inline constexpr const char *fuzzCommand = "invivo.fuzz";
inline constexpr const char *stopCommand = "invivo.stop";

struct Views {
  const std::list<Subject> &subjects;
  const Documents &documents;

  /// These take their request's parameters, and return its result.
  Json lenses(const Json &params) const;
  /// For an editor that has no lenses: the same commands, within the function.
  Json actions(const Json &params) const;
  Json hover(const Json &params, bool asMarkdown) const;

  /// By URI.
  std::map<std::string, Json> diagnostics() const;
};

} // namespace invivo::lsp
