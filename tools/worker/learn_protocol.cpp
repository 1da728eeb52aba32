// Watches a host use the library, and turns its calls into sequences.
#include "tools/worker/history.h"
#include "tools/worker/tasks.h"

#include <gsl/util>

namespace invivo::worker {
namespace {

using namespace synthesis;

/// Makes an episode's calls, and finds the choices that give each the objects
/// which the host gave it.
class EpisodeReplay {
public:
  EpisodeReplay(Session &session, const History &history,
                const Episode &episode)
      : session(session), caller(*session.caller), history(history),
        episode(episode) {}

  Sequence run() && {
    Sequence sequence;
    for (const std::size_t at : episode)
      sequence.calls.push_back(history[at].call);
    caller.beforeCall = [&](std::uint32_t position) {
      noteGivenObjects();
      chooseObjects(history[episode[position]],
                    session.sequence.calls[position]);
    };
    const auto restore = gsl::finally([&] { caller.beforeCall = nullptr; });
    const sandbox::Ending ending = session.run(sequence).ending;
    sequence = session.sequence;
    // The host came to no harm there, so it did something that no driver does.
    if (ending != sandbox::Ending::Returned && !caller.transcript.calls.empty())
      sequence.calls.resize(caller.transcript.calls.back().position);
    return sequence;
  }

private:
  void noteGivenObjects() {
    const Transcript &transcript = caller.transcript;
    if (transcript.calls.empty())
      return;
    const MadeCall &made = transcript.calls.back();
    const HostCall &real = history[episode[made.position]];
    const auto given =
        transcript.valuesOf(made, session.drivers.all[real.call.driver]);
    const auto note = [&](std::uint32_t hosts, std::uint32_t own) {
      if (hosts != none && own != none)
        addresses.try_emplace(hosts, transcript.objects[own].address);
    };
    note(real.result, made.result);
    for (std::size_t i = 0; i < given.size(); ++i)
      note(real.objects[i], given[i].object);
  }

  void chooseObjects(const HostCall &real, Call &call) {
    constexpr std::uint8_t mostChoices = 48;
    std::vector<std::uint32_t> passed;
    for (std::size_t i = 0; i < call.values.size(); ++i) {
      const Argument &argument = session.drivers.all[call.driver].arguments[i];
      std::uint8_t &choice = call.values[i].choice;
      if (argument.kind != Argument::Kind::Object || choice == Value::null)
        continue;
      const auto wanted = addresses.find(real.objects[i]);
      for (std::uint8_t other = 0;
           wanted != addresses.end() && other < mostChoices; ++other)
        if (const std::uint32_t object =
                caller.objects.choose(argument, other, passed);
            object != none &&
            caller.transcript.objects[object].address == wanted->second) {
          choice = other;
          break;
        }
      if (const std::uint32_t object =
              caller.objects.choose(argument, choice, passed);
          object != none)
        passed.push_back(object);
    }
  }

  Session &session;
  sandbox::Caller &caller;
  const History &history;
  const Episode &episode;
  /// Of our objects, by the numbers of the host's.
  std::map<std::uint32_t, Address> addresses;
};

} // namespace

LearnProtocolTask::Answer perform(Session &session,
                                  const LearnProtocolTask & /*task*/,
                                  Status & /*status*/) {
  // A host that takes longer has mostly begun to repeat itself.
  constexpr std::uint64_t mostSteps = 20'000'000;
  constexpr std::uint64_t mostMicroseconds = 2'000'000;
  sandbox::Sandbox::boundCall(mostSteps);
  session.timeoutMicroseconds = mostMicroseconds;
  const History history = recordHistory(session, true);
  sandbox::Sandbox::boundCall(0);
  session.setTimeout(true);

  Protocol protocol{.precedents = findPrecedents(session.drivers, history)};
  protocol.noteLastCalls(session.drivers, history);
  // A corpus gets shared, so it is to hold nothing of the environment.
  const SecretFinder secrets(session.image, session.snapshot);
  for (const Episode &episode : findEpisodes(session.drivers, history))
    if (const Sequence sequence =
            EpisodeReplay(session, history, episode).run();
        !sequence.calls.empty())
      if (std::string input = session.codec->encode(sequence);
          secrets.find(input).empty())
        protocol.sequences.push_back(std::move(input));
  return {std::move(protocol)};
}

} // namespace invivo::worker
