// The stages of a campaign, by their files and roughly in their order.
#pragma once

#include "tools/engine/jobs/campaign/state.h"

namespace invivo::campaign {

// setup.cpp

/// Chooses and ranks the points. It writes nothing to the output folder.
Result<> choosePoints(State &state);
/// Sets the schedule's weights by the code that is left behind each point.
void reweighPoints(State &state);
/// Takes up what an earlier campaign has left, and makes the schedule.
Result<> resume(State &state);
/// A hash of the images' bitcode, and of what is excluded from it.
std::string codeOf(std::span<const Image> images);

// earlier_findings.cpp

/// Into State::earlier, once the points are chosen.
Result<> loadEarlierFindings(State &state);
/// Before a capture replaces the folder's image.ivi: if findings were made on
/// it, copies it to a second name and returns its ID.
Result<std::optional<std::string>>
keepImageOfFindings(const OutputFolder &output);
/// After that capture. The copy stays if the new image lacks one of their
/// points.
Result<> dropImageUnlessNeeded(const OutputFolder &output,
                               const std::string &id);

// shares.cpp

/// Marks the snapshots of other shards as unusable.
void takeShare(State &state, std::vector<Schedule::Entry> &entries);
/// For a shard that cannot fuzz any snapshot of its own. False if there are no
/// others to take.
bool takeOtherShares(State &state);
bool hasShareOf(const State &state, const FuzzedPoint &point);

// waypoints.cpp

Result<> chooseDomains(State &state);
void resumeDomains(const State &state, FuzzedPoint &point);
/// How near the snapshot has come to the changed lines so far.
Nearness nearnessOf(const State &state, const Job &job);
worker::WaypointChoice waypointsFor(const State &state, const Job &job);
/// Warns of the diff's files that have changed since they were compiled.
void noteOtherSources(State &state);
void summarizeWaypoints(const State &state, Summary &summary);

// synthesis.cpp, protocols.cpp and samples.cpp

/// Sets State::requests. With no point named, it is the whole interface.
void chooseRequests(State &state);
/// Puts the points of --synthesize among the captured ones.
Result<> addSynthesizedPoints(State &state);
/// Tries a request's drivers. A target with no driver that passes gets an
/// obstacle.
Result<> tryDrivers(Runner &runner, Synthesis &synthesis);
/// Watches the hosts' runs from their starts.
Result<synthesis::Protocol> learnProtocol(Runner &runner,
                                          const FuzzedPoint &point);
/// Adds the project's files that the point takes to its corpus.
Result<> addProjectSamples(Runner &runner, FuzzedPoint &point,
                           const Target &target);
/// Adds parts of its long starting inputs to its corpus.
Result<> addShorterInputs(Runner &runner, FuzzedPoint &point,
                          const Target &target);
/// The project's files are data for drivers too.
void keepProjectSamples(State &state,
                        const std::map<Path, std::string> &samples);
/// Tells the user of them, once the slices are over.
void noteProjectSamples(State &state);
/// Keeps the captured calls' data, for drivers to start from.
void keepSamples(State &state, const std::vector<Point> &points);
/// The data from `keepSamples`, and if `withCorpora`, some inputs from the
/// points' corpora.
Texts samplesFor(const State &state, bool withCorpora);

// observation.cpp

/// Tries the candidates of the snapshots that speak for the point, and plans
/// them again.
Result<> observePoint(Runner &runner, FuzzedPoint &point);
/// The same for one of the others, which gets no number that those lack.
Result<> observeLater(Runner &runner, FuzzedPoint &point, Target &target);

// flows.cpp

/// Writes to a folder of the job's own what other ways in have found since its
/// last slice, as its inputs. Returns the folder, or nothing if there is none.
Result<std::optional<Path>> gatherFlows(State &state, Job &job);

// preparation.cpp

/// Named points, or else the best ranked. They get a corpus even if they never
/// get a slice.
std::vector<FuzzedPoint *> mainPoints(State &state);
/// Settles which of the point's guesses hold, and opens its corpus.
Result<> preparePoint(Runner &runner, FuzzedPoint &point);
/// Prepares the point, and chooses how far this snapshot's executions go.
Result<> prepareJob(Runner &runner, Job &job);
Until farthestUntil(const State &state, const FuzzedPoint &point);
/// Plans the point's later slices with the repair.
Result<> repairPoint(State &state, FuzzedPoint &point, const Repair &repair);

// runners.cpp, slice.cpp and optimisation.cpp

/// Runs time slices until the budget is spent.
void runSlices(State &state);
/// Has the chore done beside the slices, or with --runs, does it now.
Result<> defer(Runner &runner, Chore chore);
/// Prepares the snapshot if need be and fuzzes it. Its findings and its new
/// lines become chores.
Result<> runSlice(Runner &runner, Lane &lane, const Schedule::Slice &slice);
/// The campaign's executions that no slice has made or been given.
std::uint64_t runsLeft(const State &state);
/// Asks for files that the job has run as quick code to be optimised.
void noteQuickCode(State &state, Job &job, const worker::Sources &sources);
/// Optimises the files from `noteQuickCode` in the background, until `isOver`.
Result<> optimise(Runner &runner, const std::function<bool()> &isOver);

// confirmation.cpp

/// Whether it may take the checks of unoptimised code to show it.
bool needsInspection(const Plan &plan, const Finding &finding);
/// Runs a worker's finding again in a fresh process, as `invivo replay` would,
/// and then minimises and saves it. `target` is a copy, since a repair changes
/// the point's.
Result<> confirm(Runner &runner, FuzzedPoint &point, Target target,
                 const Finding &found);
/// The same once the point is prepared. It may wait for other points to be.
Result<> confirmFuzzed(Runner &runner, FuzzedPoint &point, const Target &target,
                       const Finding &found);
/// Lists an earlier campaign's finding again if it still happens.
Result<> retry(Runner &runner, EarlierFinding &earlier);

// proofs.cpp

/// Tries a doubtful crash through the host's own input, and that of an inner
/// function through the calls that the host makes too.
/// Returns whether one has the same fault, which is then reported there.
Result<bool> promote(Runner &runner, const Target &inner,
                     const Finding &finding);
/// Sets the finding's proof, and returns the files of its reproducer, if any.
FolderFiles prove(Runner &runner, const FuzzedPoint &point,
                  const Target &target, SavedFinding &finding);

// lines.cpp

/// Counts the lines of Job::uncounted, runs the checks that cost much on the
/// same code, and tells the schedule what the slices have gained.
Result<> countSlices(Runner &runner, Job &job);
/// Finds the unreached branches for the reports, once the slices are over.
Result<> findBranches(Runner &runner);

// omissions.cpp

/// The linkage names of the functions that may turn out not to have been
/// fuzzed.
Names possibleOmissions(const State &state);
std::vector<Omission> findOmissions(const State &state);
/// An error if a point that the user has named got no executions.
Result<> checkNamedPoints(const State &state);
/// For a campaign that has executed nothing: says why, and saves that.
void explainLackOfExecutions(State &state);
/// Writes a summary for a capture that found no point, unless the folder
/// already has one.
void summarizeLackOfPoints(const OutputFolder &output,
                           const std::vector<Entrance> &entrances);

// summary.cpp

Summary summarize(const State &state);
Progress describeProgress(const State &state);
/// Writes summary.json, and schedule.json if it has changed.
Result<> saveState(State &state);

} // namespace invivo::campaign
