// Chooses the calls to save where the user has named no point.
#pragma once

#include "capture/collector/activity/activity_recorder.h"
#include "capture/collector/calls/origins.h"
#include "capture/collector/code/known_code.h"
#include "capture/collector/process/elf_file.h"

namespace invivo {

/// A function that the host may call.
struct CandidatePoint {
  DefinedFunction function;
  /// Its file in KnownCode::program.
  std::size_t file = 0;
  /// The calls that were looked at, those of them that were saved, and those
  /// that had no data.
  unsigned looks = 0;
  unsigned snapshots = 0;
  unsigned emptyLooks = 0;
  /// One of those had data from outside.
  bool hasOrigin = false;
  /// A snapshot of it was not taken, for the size of the image.
  bool lackedRoom = false;
  /// The same, for the number of points.
  bool isBeyondLimit = false;
  /// The image has one of its snapshots.
  bool isSaved = false;
  /// Whether its signature allows any; known from its first call on.
  std::optional<bool> takesData;
  /// The host calls it, and it may get data by other ways than its arguments.
  std::optional<Entrance> entrance;
  bool mayHoldData = false;
  /// It was saved for those other ways, which a campaign has yet to try.
  bool isTentative = false;
  /// Its objects hold data that an earlier call has handed over.
  bool comesLater = false;
};

class Discovery {
public:
  static constexpr std::size_t mostPoints = 128;
  /// The limit for points that have no data from outside and are not named as
  /// parsers.
  static constexpr std::size_t mostMinorPoints = 32;

  /// The limit for those of them that are tentative.
  static constexpr std::size_t mostTentativePoints = 16;

  Discovery(KnownCode &code, FileRecorder &recorder, ActivityRecorder &activity)
      : code(code), recorder(recorder), activity(activity) {}

  /// Whether any call of it is worth a look.
  bool wantsToSee(CandidatePoint &point);
  /// Nothing unless the call is to be saved. If `planned` has no data, it gets
  /// the likeliest that the call holds.
  std::optional<CallContext> judge(CandidatePoint &point,
                                   const WaitingProcess &process,
                                   const LiveCall &call, PlannedCall &planned);

  /// For one that was called, once the image is chosen. Nothing unless the
  /// host, or one of `programs`, uses it and may give it data that is not
  /// fuzzed.
  std::optional<Entrance> entranceOf(const CandidatePoint &point,
                                     const std::vector<std::string> &programs);

  /// Whether a point was left out for one of the limits.
  /// Such as "128 points"; empty unless a point was turned down for it.
  std::string reachedLimit;

private:
  bool takesData(CandidatePoint &point);
  bool isInnerParser(const CandidatePoint &point);
  bool isLibrarysMemory(const WaitingProcess &process, Address address);
  /// Whether another function has had that data. It may have checked it.
  bool wasHandedOver(const CandidatePoint &point, const LiveCall &call,
                     const Layout &layout, int process);
  std::optional<CallContext> judgeHeldData(CandidatePoint &point,
                                           const WaitingProcess &process,
                                           const LiveCall &call,
                                           PlannedCall &planned);
  /// Counts a point that has no snapshot yet. False if it is one too many.
  bool admit(CandidatePoint &point, bool isFiller);

  /// The struct types to which points with data from outside return pointers.
  std::set<std::string> fuzzedTypes;

  bool isImportedBy(const std::string &module, const CandidatePoint &point);
  bool isCalledFromOutside(const CandidatePoint &point,
                           const WaitingProcess &process);

  KnownCode &code;
  RecentInput recentInput(const WaitingProcess &process);

  FileRecorder &recorder;
  ActivityRecorder &activity;
  NativeSymbolizer symbolizer;
  /// By a module's path.
  std::map<std::string, std::vector<std::string>> imports;
  std::set<std::string> helpersSources;
  std::size_t points = 0;
  std::size_t minorPoints = 0;
  std::size_t tentativePoints = 0;
  /// By process and address: the first function that was given data there, and
  /// the start of that data.
  std::map<std::pair<int, Address>,
           std::pair<const CandidatePoint *, std::string>>
      handedOver;
  /// Some point that is not a helper takes data from outside.
  bool hasOuterPoint = false;
};

} // namespace invivo
