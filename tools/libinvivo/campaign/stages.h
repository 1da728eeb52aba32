// The stages of a campaign.
#pragma once

#include "tools/libinvivo/campaign/state.h"

namespace invivo::campaign {

/// Chooses and ranks the points. It writes nothing to the output folder.
Result<> choosePoints(State &state);

/// Takes up what an earlier campaign has left, and makes the schedule.
Result<> resume(State &state);

/// Stands for the images' bitcode, and for what of it is excluded.
std::string codeOf(std::span<const Image> images);

/// Leaves the other shards' entries unusable.
void takeShare(State &state, std::vector<Schedule::Entry> &entries);
/// For a shard that can use none of its own. False if there are no others.
bool takeOtherShares(State &state);
bool hasShareOf(const State &state, const FuzzedPoint &point);

/// For choosePoints and resume.
Result<> chooseDomains(State &state);
void resumeDomains(const State &state, FuzzedPoint &point);

/// For the first: those of --synthesize, among the others.
Result<> addSynthesizedPoints(State &state);
void keepSamples(State &state, const std::vector<Point> &points);
/// Those, and with `withCorpora`, some of what fuzzing has made of them.
std::vector<std::string> samplesFor(const State &state, bool withCorpora);
/// Gives the targets of its two points their drivers, or else an obstacle.
Result<> tryDrivers(Lane &lane, Synthesis &synthesis);

/// To the diff, as far as its turns have shown.
Nearness nearnessOf(const State &state, const Job &job);
worker::WaypointChoice waypointsFor(const State &state, const Job &job);
/// Of the diff's files, once the turns have given their checksums.
void noteOtherSources(State &state);
void summarizeWaypoints(const State &state, Summary &summary);

/// Settles which of the point's guesses hold, and opens its corpus.
Result<> preparePoint(Lane &lane, FuzzedPoint &point);
/// That, and how far the snapshot's executions go.
Result<> prepareJob(Lane &lane, Job &job);

/// Of its snapshots.
Until farthestUntil(const State &state, const FuzzedPoint &point);

/// Runs the lanes until the budget is spent.
void takeTurns(State &state);

/// The job has run those files as quick code.
void noteQuickCode(State &state, Job &job, const worker::Sources &sources);
/// Compiles what that has asked for, until `isOver`.
Result<> optimise(Lane &lane, const std::function<bool()> &isOver);

/// Plans the point's later turns with it.
Result<> repairPoint(State &state, FuzzedPoint &point, const Repair &repair);

/// Runs a worker's finding again, minimises it and saves it. The report comes
/// from a fresh process, as that of `invivo replay` does. `target` is a copy,
/// since a repair changes the point's.
Result<> confirm(Lane &lane, FuzzedPoint &point, Target target,
                 const worker::Finding &found);

/// Lists it again if it still happens.
Result<> retry(Lane &lane, EarlierFinding &earlier);

/// The names of inputs, with the second of the campaign that each is from.
using DatedInputs = std::map<std::string, double>;

/// Runs those of the inputs that the job has not yet run for their lines.
/// Returns how many lines no point had reached.
Result<std::uint64_t> measureLines(Lane &lane, Job &job,
                                   const DatedInputs &inputs);

/// Finds the unreached branches for the reports, once the turns are over.
Result<> findBranches(Lane &lane);

Summary summarize(const State &state);
Progress describeProgress(const State &state);
/// Writes summary.json, and schedule.json if it has changed.
Result<> saveState(State &state);

} // namespace invivo::campaign
