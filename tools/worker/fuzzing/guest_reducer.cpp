#include "tools/worker/fuzzing/steering.h"

#include "tools/triage/judge/verdict.h"

namespace invivo::worker {
namespace {

using sandbox::Word;

struct Remembered {
  Word aggregate = 0;
  Word value = 0;
  std::optional<Word> result;
};
constexpr unsigned memoryBits = 16;

} // namespace

sandbox::Reducer reducerInGuest(Session &session, const std::string &domain,
                                Address function,
                                std::function<void()> beforeRun) {
  const auto memory =
      std::make_shared<std::vector<Remembered>>(1 << memoryBits);
  return [&session, domain, function, memory,
          beforeRun = std::move(beforeRun)](Word aggregate, Word value) {
    constexpr Word spread = 0x9e37'79b9'7f4a'7c15;
    Remembered &entry =
        (*memory)[(aggregate * spread + value) * spread >> (64 - memoryBits)];
    if (entry.result && entry.aggregate == aggregate && entry.value == value)
      return *entry.result;
    beforeRun();
    const auto result = session.sandbox.call(function, aggregate, value);
    if (!result)
      finish(Error{
          fmt::format("the reducer of the domain '{}' does not return from "
                      "the aggregate {} and the value {}; correct it and "
                      "capture again",
                      domain, aggregate, value)});
    entry = {aggregate, value, result};
    return *result;
  };
}

} // namespace invivo::worker
