// The results of the jobs, as text for people and as JSON for scripts.
#pragma once

#include "tools/model/image_description.h"
#include "tools/model/results.h"

namespace invivo {

// terminal.cpp. All of it is safe for a terminal.

std::string terminalText(const ImageDescription &image);
std::string terminalText(const std::vector<ReplayResult> &results);
std::string terminalText(const Regression &regression);
std::string terminalText(const ReportFiles &reports);
std::string terminalText(const std::vector<ExportedTarget> &targets);
/// `code` is what its inputs are to be replayed on.
std::string terminalText(const Summary &summary, const Path &folder,
                         const std::vector<Path> &code);
/// toml.cpp: a configuration, with the evidence in comments.
std::string terminalText(const Ranking &ranking);

// json.cpp, for --json. Scripts depend on these keys. A summary's is its file.

std::string jsonText(const ImageDescription &image);
std::string jsonText(const std::vector<ReplayResult> &results);
std::string jsonText(const Regression &regression);
std::string jsonText(const ReportFiles &reports);
std::string jsonText(const std::vector<ExportedTarget> &targets);
std::string jsonText(const Ranking &ranking);

// An output folder's files. They need the folder and the sources, but no image.

std::string sarifText(const FolderResults &results,
                      std::span<const SavedFinding> findings);
std::string htmlText(const FolderResults &results);
std::string lcovText(const FolderResults &results);

// folder.cpp

/// `summary` is the folder's, for a caller that has it in full.
Result<FolderResults> readResults(const Path &folder,
                                  std::optional<Summary> summary = {});
/// With no `sourceRoot`, it is the campaign's.
Result<ReportFiles> writeReports(const Path &folder,
                                 const Path &sourceRoot = {});
/// An empty one is fine.
Result<> checkSourceRoot(const Path &root);
/// The git checkout that holds the first file, or else the folder that holds
/// them all.
Path guessSourceRoot(const std::vector<Path> &files);
/// Nothing for a file outside the root.
std::optional<Path> relativeTo(const Path &sourceRoot, const std::string &file);

} // namespace invivo
