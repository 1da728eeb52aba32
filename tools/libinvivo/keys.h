// The API's structs as JSON. A key is its member's name in snake_case.
#pragma once

#include "tools/libinvivo/include/invivo/api.h"
#include "typesys/support/json.h"

namespace invivo::api {

inline namespace v1 {

INVIVO_JSON(Frame, v.function, v.file, v.line, v.column)
INVIVO_JSON(Stack, v.title, v.frames)
INVIVO_JSON(Finding, v.id, v.kind, v.point, v.function, v.file, v.line, v.input,
            v.report, v.stacks, v.doubt, v.acceptance)
INVIVO_JSON(Argument, v.name, v.type, v.value, v.isFuzzed, v.content)
INVIVO_JSON(Snapshot, v.arguments, v.constraints, v.obstacle, v.callers)
INVIVO_JSON(Point, v.function, v.linkageName, v.file, v.line, v.snapshots)
INVIVO_JSON(Image, v.text, v.json, v.id, v.command, v.points, v.sourceFiles,
            v.binaries)
INVIVO_JSON(Ranking, v.text, v.json, v.functions)
INVIVO_JSON(Capture::Saved, v.function, v.snapshots, v.seeds)
INVIVO_JSON(Capture, v.image, v.imageBytes, v.hostStatus, v.points)
INVIVO_JSON(Progress::Activity, v.phase, v.point, v.file, v.compiledFiles,
            v.totalFiles, v.edges)
INVIVO_JSON(Progress::PointRow, v.point, v.executions, v.seconds, v.newLines,
            v.findings)
INVIVO_JSON(Progress, v.activities, v.points, v.executions, v.seconds,
            v.secondsLeft, v.newLines, v.findings)
INVIVO_JSON(Coverage, v.file, v.lines, v.captured, v.reached)
INVIVO_JSON(Results::Fuzzed, v.function, v.executions, v.corpusInputs,
            v.newLines)
INVIVO_JSON(Results, v.text, v.json, v.executions, v.seconds, v.points,
            v.findings, v.accepted, v.doubtful, v.coverage)
INVIVO_JSON(Replay, v.input, v.point, v.finding, v.ending, v.hostStatus,
            v.output, v.errors, v.refusedCalls)
INVIVO_JSON(Replays, v.text, v.json, v.replays)
INVIVO_JSON(Check::Undecided, v.input, v.reason)
INVIVO_JSON(Check, v.text, v.json, v.fixed, v.remaining, v.added, v.undecided)
INVIVO_JSON(Reports, v.text, v.json, v.html, v.sarif, v.lcov, v.findings)
INVIVO_JSON(Export::Target, v.function, v.program, v.seeds, v.environment)
INVIVO_JSON(Export, v.text, v.json, v.targets)
INVIVO_JSON(ImageOptions, v.image, v.code)
INVIVO_JSON(CaptureOptions, v.command, v.image, v.points, v.config, v.calls,
            v.fileMegabytes, v.imageMegabytes, v.workingFolder, v.environment,
            v.inputFile, v.outputFile, v.divertsOutput, v.isPortable)
INVIVO_JSON(ReplayOptions, v.code, v.points, v.config, v.constraints, v.until,
            v.maxSteps, v.timeoutSeconds, v.checksUndefined, v.findsLeaks,
            v.image, v.inputs, v.data)
INVIVO_JSON(CampaignOptions, v.code, v.points, v.config, v.constraints, v.until,
            v.maxSteps, v.timeoutSeconds, v.checksUndefined, v.findsLeaks,
            v.images, v.capture, v.output, v.seconds, v.runs, v.seed, v.jobs,
            v.vouchesForPoints, v.keepsOtherFindings, v.corpusFolders,
            v.dictionary, v.maxLength, v.memoryMegabytes, v.returnsNull,
            v.failsAllocations, v.synthesized, v.waypoints, v.diff,
            v.sourceRoot, v.shard, v.shards, v.exchange)
INVIVO_JSON(CheckOptions, v.folder, v.images, v.code, v.config,
            v.timeoutSeconds, v.findsLeaks, v.runsCorpus)
INVIVO_JSON(MergeOptions, v.folders, v.output, v.images)
INVIVO_JSON(ExportOptions, v.image, v.output, v.points, v.config, v.constraints,
            v.until, v.maxSteps, v.corpusFolders, v.dictionary)
INVIVO_JSON(FolderOptions, v.folder, v.sourceRoot)
inline void mapJson(JsonObject & /*json*/, Done & /*value*/) {}

inline JsonNames jsonNames(Until /*any*/) { return {"auto", "return", "exit"}; }
inline JsonNames jsonNames(Progress::Phase /*any*/) {
  return {"compiling", "checking", "fuzzing", "measuring_lines"};
}

} // namespace v1

} // namespace invivo::api
