// The functions that a capture watches, in all of its processes.
#pragma once

#include "capture/collector/calls/call_sample.h"
#include "capture/collector/calls/discovery.h"
#include "typesys/constraints/config.h"

namespace invivo {

class PointSet {
public:
  /// Calls of one point that `when` is tried on. Each try forks the host.
  static constexpr unsigned mostLooks = 20'000;

  struct Point : CandidatePoint {
    /// Otherwise it is discovered: where some are named, only as a way to them.
    bool isNamed = false;
    bool isCapturable = false;
    bool seesInlinedCalls = false;
    bool wasOffered = false;
    /// It has its `when` and its filter, which wait for a call that is wanted.
    bool isPlanned = false;
    Result<std::vector<ResolvedConstraint>> when;
    CallSample sample;
  };

  explicit PointSet(Config requests) : requests(std::move(requests)) {}

  /// `file` is its index in KnownCode. Returns the functions to arm, of which
  /// those that are no points only show a process's start.
  std::vector<protocol::Arming> addFile(const Manifest &manifest,
                                        std::size_t file);

  /// A sentence for each request that has no snapshot.
  std::vector<std::string> explainMisses(const std::string &host) const;

  /// One of each point before a second of any.
  std::vector<ImageWriter::Choice> chooseSnapshots() const;

  /// Empty where points are discovered.
  const Config requests;
  std::deque<Point> points;
  /// The indexes of those that are named.
  std::vector<std::size_t> named;

private:
  std::string explainMiss(const std::string &request,
                          const std::string &host) const;

  std::map<std::pair<std::string, std::string>, std::uint32_t> pointsById;
  std::set<std::string> functionNames;
};

} // namespace invivo
