// How libinvivo does its work and returns errors. Each job runs in a process of
// its own, so nothing that the fuzzed code does can harm the caller. The
// library starts no thread, installs no signal handler and never prints.
#pragma once

#include "results.h"

#include <functional>
#include <memory>

#pragma GCC visibility push(default)
namespace invivo::api {
inline namespace v1 {

struct Error {
  /// For the user: what it is about, the cause and the remedy.
  std::string message;
};

template <class T> class [[nodiscard]] Result {
public:
  Result(T value) : held(std::move(value)), hasValue(true) {}
  Result(Error error) : problem(std::move(error)) {}

  explicit operator bool() const { return hasValue; }
  /// After an error, the value is an empty one.
  const T &operator*() const & { return held; }
  T operator*() && { return std::move(held); }
  const T *operator->() const { return &held; }
  const Error &error() const { return problem; }

private:
  T held;
  Error problem;
  bool hasValue = false;
};

/// Any may be left out. They are called within `poll` and `wait`.
struct Observer {
  /// Of a campaign, about ten times a second.
  std::function<void(const Progress &)> onProgress;
  /// Of a campaign, once it is stored. Doubtful and accepted ones come too.
  std::function<void(const Finding &)> onFinding;
  /// What was left out or may be wrong, and why.
  std::function<void(const std::string &)> onNote;
  /// Of a campaign that starts with a capture.
  std::function<void(const Capture &)> onCaptured;
};

/// A job that is under way, whether it is watched or not. One thread at a time
/// may poll or wait.
class Job {
public:
  Job(Job &&other) noexcept;
  Job &operator=(Job &&other) noexcept;
  /// Cancels the job, and waits until none of its processes is left.
  ~Job();

  /// Waits that long for an event, and passes on all that have come. Returns
  /// whether the job has ended, so that `wait` will not block.
  bool poll(const Observer &observer, int milliseconds = 0);
  /// The event that is being passed on, or the last one, as the C interface
  /// gives it.
  /// It also has the keys that no struct has a member for.
  std::string event() const;
  /// For an event loop: it is readable when `poll` has something to do.
  int descriptor() const;

  /// A campaign stores what it has and returns that. A capture ends the host
  /// and its descendants with SIGTERM, and saves the calls so far. Safe on any
  /// thread and in a signal handler, as `signal` is.
  void cancel() const;
  /// The same, but a captured host alone gets this signal. After SIGINT, a
  /// campaign that starts with a capture goes on to fuzz.
  void signal(int number) const;

protected:
  struct State;
  explicit Job(std::unique_ptr<State> started);

  std::unique_ptr<State> state;
};

template <class T> class [[nodiscard]] Task : public Job {
public:
  /// Blocks until the job has ended. Later calls return the same.
  Result<T> wait(const Observer &observer = {});

private:
  friend struct Starter;
  using Job::Job;
};

} // namespace v1
} // namespace invivo::api
#pragma GCC visibility pop
