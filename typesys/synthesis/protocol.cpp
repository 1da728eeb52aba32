#include "typesys/synthesis/protocol.h"

#include "typesys/support/names.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <span>

namespace invivo::synthesis {
namespace {

using Kind = Argument::Kind;

class EpisodeFinder {
public:
  EpisodeFinder(const Drivers &drivers, const History &history)
      : drivers(drivers), history(history), leaders(history.size()) {
    std::iota(leaders.begin(), leaders.end(), 0);
  }

  std::vector<Episode> find() && {
    constexpr std::size_t window = 20;
    joinByObjects();
    findSetUp();
    std::map<std::size_t, Episode> groups;
    for (std::size_t at = 0; at < history.size(); ++at)
      groups[leaderOf(at)].push_back(at);
    for (const auto &[leader, group] : groups) {
      const Episode calls = withoutLoops(group);
      for (std::size_t at = 0; at < calls.size(); at += window)
        offer(withGivers(
            std::span(calls).subspan(at, std::min(window, calls.size() - at))));
    }
    return std::move(episodes);
  }

private:
  using Step = std::pair<std::uint32_t, std::uint32_t>;

  const Driver &driverAt(std::size_t at) const {
    return drivers.all[history[at].call.driver];
  }

  std::size_t leaderOf(std::size_t at) {
    while (leaders[at] != at)
      at = leaders[at] = leaders[leaders[at]];
    return at;
  }

  void joinByObjects() {
    std::optional<std::size_t> latest;
    for (std::size_t at = 0; at < history.size(); ++at) {
      const HostCall &made = history[at];
      bool hasObjects = made.result != none;
      if (hasObjects)
        givers[made.result] = at;
      for (std::size_t i = 0; i < made.objects.size(); ++i) {
        if (made.objects[i] == none)
          continue;
        hasObjects = true;
        // One that no call has given is most likely a field of the latest.
        const bool isGiven = driverAt(at).arguments[i].kind == Kind::Storage;
        const std::size_t giver =
            givers
                .try_emplace(made.objects[i],
                             isGiven ? at : latest.value_or(at))
                .first->second;
        const std::size_t own = leaderOf(at);
        const std::size_t other = leaderOf(giver);
        leaders[std::max(own, other)] = std::min(own, other);
      }
      latest = hasObjects ? at : latest;
    }
  }

  /// The host's first calls, if they only concern the library as a whole.
  void findSetUp() {
    constexpr std::size_t mostCalls = 3;
    for (std::size_t at = 0; at < std::min(history.size(), mostCalls); ++at)
      if (const Driver &driver = driverAt(at);
          driver.usesVariables && !driver.isLast && !driver.returnsPointer() &&
          std::ranges::all_of(driver.arguments, [](const Argument &one) {
            return one.kind == Kind::Number;
          }))
        setUp.insert(at);
  }

  Episode withoutLoops(const Episode &group) const {
    constexpr unsigned mostRounds = 3;
    std::map<Step, unsigned> counts;
    Episode calls;
    std::uint32_t previous = none;
    for (const std::size_t at : group) {
      const std::uint32_t driver = history[at].call.driver;
      if (++counts[{std::exchange(previous, driver), driver}] <= mostRounds)
        calls.push_back(at);
    }
    return calls;
  }

  /// Leaves out the calls for which there is no room.
  Episode withGivers(std::span<const std::size_t> calls) const {
    std::set<std::size_t> all = setUp;
    for (const std::size_t last : calls) {
      std::set<std::size_t> more = all;
      for (std::vector pending = {last};
           !pending.empty() && more.size() <= Sequence::mostCalls;) {
        const std::size_t at = pending.back();
        pending.pop_back();
        if (more.insert(at).second)
          for (const std::uint32_t object : history[at].objects)
            if (object != none)
              pending.push_back(givers.at(object));
      }
      if (more.size() <= Sequence::mostCalls)
        all = std::move(more);
    }
    return {all.begin(), all.end()};
  }

  /// A few that show nothing new are kept for their data.
  void offer(Episode episode) {
    constexpr std::size_t mostAlike = 32;
    constexpr std::size_t mostEpisodes = 512;
    constexpr std::size_t mostBytes = 1 << 16;
    std::size_t bytes = 0;
    for (const std::size_t at : episode)
      for (const Value &value : history[at].call.values)
        bytes += value.bytes.size();
    if (bytes > mostBytes || episodes.size() == mostEpisodes)
      return;
    bool isNew = false;
    std::uint32_t previous = none;
    for (const std::size_t at : episode) {
      const std::uint32_t driver = history[at].call.driver;
      isNew |= steps.emplace(std::exchange(previous, driver), driver).second;
    }
    if (isNew || ++alike <= mostAlike)
      episodes.push_back(std::move(episode));
  }

  const Drivers &drivers;
  const History &history;
  /// Following these leads to the first of the calls that share objects.
  std::vector<std::size_t> leaders;
  /// By object.
  std::map<std::uint32_t, std::size_t> givers;
  std::set<std::size_t> setUp;
  std::set<Step> steps;
  std::size_t alike = 0;
  std::vector<Episode> episodes;
};

template <class T>
void addUpTo(std::size_t most, std::vector<T> &items, const T &item) {
  if (items.size() < most && std::ranges::count(items, item) == 0)
    items.push_back(item);
}

void teachValue(Argument &argument, const Value &value) {
  constexpr std::size_t mostValues = 96;
  constexpr std::size_t longestText = 4096;
  if (value.choice == Value::null) {
    argument.mayBeNull |=
        argument.kind != Kind::Number && argument.name != "this";
  } else if (argument.kind == Kind::Number) {
    const std::uint64_t number = numberOf({.format = argument.format}, value);
    // Flags are seldom one of the named values.
    if (numberOf(argument, value) != number)
      argument.valueNames.clear();
    if (argument.valueNames.empty())
      addUpTo(mostValues, argument.values, static_cast<std::int64_t>(number));
  } else if (argument.hasContent() && value.choice == 0 &&
             !value.bytes.empty() && value.bytes.size() <= longestText) {
    addUpTo(mostValues, argument.texts, value.bytes);
  }
}

} // namespace

std::vector<Episode> findEpisodes(const Drivers &drivers,
                                  const History &history) {
  return EpisodeFinder(drivers, history).find();
}

void Protocol::noteLastCalls(const Drivers &drivers, const History &history) {
  std::set<std::uint32_t> usedLater;
  for (auto made = history.rbegin(); made != history.rend(); ++made) {
    const Driver &driver = drivers.all[made->call.driver];
    const std::size_t subject =
        std::ranges::find(driver.arguments, Kind::Object, &Argument::kind) -
        driver.arguments.begin();
    if (subject < driver.arguments.size() && made->objects[subject] != none)
      isAlwaysLast.try_emplace(driver.key(), true).first->second &=
          !usedLater.contains(made->objects[subject]);
    usedLater.insert(made->objects.begin(), made->objects.end());
  }
}

void Protocol::add(const Protocol &other) {
  constexpr std::size_t mostSequences = 2048;
  for (const std::string &input : other.sequences)
    addUpTo(mostSequences, sequences, input);
  for (const auto &[key, isLast] : other.isAlwaysLast)
    isAlwaysLast.try_emplace(key, true).first->second &= isLast;
  for (const auto &[key, more] : other.precedents)
    precedents[key].insert(more.begin(), more.end());
}

void Protocol::teach(Drivers &drivers) const {
  const SequenceCodec codec(drivers);
  for (const std::string &input : sequences) {
    Driver *previous = nullptr;
    for (const Call &call : codec.decode(input).calls) {
      Driver &driver = drivers.all[call.driver];
      for (std::size_t i = 0; i < call.values.size(); ++i)
        if (i != driver.keyPosition)
          teachValue(driver.arguments[i], call.values[i]);
      if (Driver *before = std::exchange(previous, &driver))
        addUpTo(SIZE_MAX, before->followers, driver.key());
    }
  }
  for (const auto &[key, own] : precedents)
    if (const std::uint32_t index = codec.driverOf(key); index != none)
      drivers.all[index].precedents = own;
  // Being last is no proof by itself, as something has to be.
  for (const auto &[key, isLast] : isAlwaysLast)
    if (const std::uint32_t index = codec.driverOf(key);
        isLast && index != none)
      if (Driver &driver = drivers.all[index];
          driver.arguments.size() == 1 &&
          driver.arguments[0].kind == Kind::Object && !driver.endsItsObject() &&
          suggests(driver.function.substr(driver.function.rfind(':') + 1),
                   Meaning::Ends))
        driver.arguments[0].fate = Fate::Kept;
}

} // namespace invivo::synthesis
