#include "sandbox/memory/callbacks.h"

#include "sandbox/memory/invented.h"

namespace invivo::sandbox {
namespace {

constexpr std::size_t mostCallbacks = 32;
constinit std::array<synthesis::Answers, mostCallbacks> answersLeft{};
constinit std::size_t callbackCount = 0;

template <std::size_t Index> long giveAnswer() {
  synthesis::Answers &answers = answersLeft[Index];
  invented.hasCalledBack = true;
  if (answers.count == 0)
    return answers.later;
  --answers.count;
  return answers.first;
}

constexpr auto answerers =
    []<std::size_t... Indexes>(std::index_sequence<Indexes...>) {
      return std::array{&giveAnswer<Indexes>...};
    }(std::make_index_sequence<mostCallbacks>());

} // namespace

void resetCallbacks() { callbackCount = 0; }

Address makeCallback(const synthesis::Answers &answers) {
  if (answers == synthesis::Answers() || callbackCount == mostCallbacks)
    return harmlessCallback();
  answersLeft[callbackCount] = answers;
  return addressOf(answerers[callbackCount++]);
}

} // namespace invivo::sandbox
