// Looks for an input of an outer call that brings on an inner function's crash.
#include "tools/triage/judge/weighing.h"
#include "tools/triage/triage.h"
#include "typesys/inputs/difference.h"

namespace invivo::worker {
namespace {

class Promoter {
public:
  Promoter(Session &session, const PromoteTask &task)
      : session(session), task(task) {}

  std::optional<Finding> run() && {
    for (std::size_t i = 0; i < session.captured.size() && !found; ++i)
      if (const Field &field = session.plan.layout[i];
          field.hasContent() && field.kind != Field::Kind::CommandLine)
        tryField(i);
    return std::move(found);
  }

private:
  bool isOver() const {
    constexpr std::uint64_t mostTries = 40'000;
    return found || session.executionCount() > mostTries ||
           std::chrono::steady_clock::now() > deadline;
  }

  void attempt(std::size_t field, const std::string &bytes) {
    if (isOver())
      return;
    Texts fields = session.captured;
    fields[field] = bytes;
    const std::string input =
        encodeInput(session.plan.layout, fields, session.captured);
    auto finding = reproducer.findLike(task.model, input);
    if (!finding || !finding->isAt(task.model))
      return;
    weighDoubts(session, reproducer, input, *finding);
    finding->input = input;
    if (!finding->isDoubtful())
      found = std::move(finding);
  }

  void tryField(std::size_t field) {
    attempt(field, task.crashing);
    const std::string &outer = session.captured[field];
    const auto place = findStretch(outer, task.captured);
    if (!place)
      return;
    const auto [at, size] = *place;
    const std::string before = outer.substr(0, at);
    const Texts placed = {
        before + task.crashing + outer.substr(at + size),
        before + task.crashing,
        std::string(outer).replace(at, task.crashing.size(), task.crashing)};
    for (const std::string &bytes : placed)
      attempt(field, bytes);
    if (!task.searches)
      return;
    // The caller may let through only some of the values that crash, and may
    // keep a length just in front.
    constexpr std::size_t mostBefore = 8;
    constexpr std::size_t mostWithin = 32;
    std::vector<std::size_t> positions;
    for (std::size_t i = 0;
         i < task.crashing.size() && positions.size() < mostWithin; ++i)
      if (i >= task.captured.size() || task.crashing[i] != task.captured[i])
        positions.push_back(at + i);
    for (std::size_t back = 1; back <= std::min(at, mostBefore); ++back)
      positions.push_back(at - back);
    for (const std::size_t position : positions)
      for (std::string bytes : {placed.front(), outer})
        for (int value = 0; value < 256 && position < bytes.size() && !isOver();
             ++value) {
          bytes[position] = static_cast<char>(value);
          attempt(field, bytes);
        }
  }

  Session &session;
  const PromoteTask &task;
  Reproducer reproducer{session};
  const std::chrono::steady_clock::time_point deadline =
      std::chrono::steady_clock::now() + std::chrono::seconds(2);
  std::optional<Finding> found;
};

} // namespace

PromoteTask::Answer promote(Session &session, const PromoteTask &task) {
  session.runUnchanged();
  return {Promoter(session, task).run()};
}

} // namespace invivo::worker
