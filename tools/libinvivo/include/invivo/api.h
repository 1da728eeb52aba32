// libinvivo, for C++17 and later. Each function starts a job and returns at
// once. All are safe on any thread, and any number of jobs can run together.
//
//   invivo::api::CampaignOptions options;
//   options.images = {"exif.ivi"};
//   options.seconds = 60;
//   const auto results = invivo::api::fuzz(options).wait();
//
// Programs depend on the layouts in namespace v1, so no struct ever changes. A
// new option is given through Named, and a new part of a result is in
// Job::event.
#pragma once

#include "options.h"
#include "task.h"

#pragma GCC visibility push(default)
namespace invivo::api {
inline namespace v1 {

/// Such as "0.1.0".
const char *version();

/// Runs a program and saves it at its points. An error if it reaches none.
Task<Capture> capture(const CaptureOptions &options);

/// Checks an image, and lists its points, snapshots, arguments and constraints.
Task<Image> openImage(const ImageOptions &options);

/// Of an image, or of a program, library or object from invivo-cc.
Task<Ranking> rankPoints(const std::string &path);

/// Runs each input in a fresh process.
Task<Replays> replay(const ReplayOptions &options);

/// A campaign. An error if nothing was executed or found.
Task<Results> fuzz(const CampaignOptions &options);

/// Runs a folder's findings and corpus again, and changes nothing in it.
Task<Check> check(const CheckOptions &options);

/// Joins output folders into one that can be resumed.
Task<Results> merge(const MergeOptions &options);

/// Writes a libFuzzer target for each point. An error if there is none.
Task<Export> exportLibfuzzer(const ExportOptions &options);

/// The findings and the line coverage, also while a campaign adds to them.
Task<Results> readResults(const FolderOptions &options);

/// Writes report.html, findings.sarif and lcov.info again.
Task<Reports> writeReports(const FolderOptions &options);

/// Stops at the first input's fault in gdb, on the caller's terminal.
Task<Done> debug(const ReplayOptions &options);
/// An error if that lacks its gdb.
Task<Done> findDebugger();

/// The same jobs, with further options:
///
///   fuzz(options, {{"exclude", "vendor/*"}})
Task<Capture> capture(const CaptureOptions &options, const Named &named);
Task<Image> openImage(const ImageOptions &options, const Named &named);
Task<Replays> replay(const ReplayOptions &options, const Named &named);
Task<Results> fuzz(const CampaignOptions &options, const Named &named);
Task<Check> check(const CheckOptions &options, const Named &named);
Task<Results> merge(const MergeOptions &options, const Named &named);
Task<Export> exportLibfuzzer(const ExportOptions &options, const Named &named);
Task<Results> readResults(const FolderOptions &options, const Named &named);
Task<Reports> writeReports(const FolderOptions &options, const Named &named);
Task<Done> debug(const ReplayOptions &options, const Named &named);

} // namespace v1
} // namespace invivo::api
#pragma GCC visibility pop
