// A finding's two descriptions in its folder: finding.json holds the values,
// and report.txt is drawn from them.
#pragma once

#include "tools/model/finding.h"
#include "typesys/support/files.h"

namespace invivo {

/// The content of each of the two, by its name.
std::map<Path, std::string> filesOf(const SavedFinding &finding);

/// Where the two differ, the text of report.txt is kept. The ID is the folder's
/// name.
SavedFinding readStoredFinding(const Path &folder);

/// What report.txt holds, safe for a terminal.
std::string reportText(const SavedFinding &finding);

/// The part of that from the fault's stack to the notes, for an exported
/// target. It has the titles and frames that parsers of sanitizers' reports
/// expect.
std::string sanitizerBody(const Finding &finding);

} // namespace invivo
