// invivo-engine: started by a client for one job. Not a command for users.
//
// LLVM, ptrace and the workers stay out of the caller's process this way.
#include "tools/engine/operations.h"

#include <csignal>
#include <cstdio>

namespace invivo::engine {
namespace {

/// A terminal's signals reach the engine too, but only the client decides what
/// they mean. They are caught and not ignored, since the programs that we start
/// would inherit an ignored one.
void resetSignals() {
  // A write past the file size limit then fails, and is reported as any other.
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGXFSZ})
    if (std::signal(number, [](int) {}) == SIG_IGN && number != SIGXFSZ)
      std::signal(number, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t none{};
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

Result<Json> answer(const Json &request, Client &client) try {
  return perform(request.at("operation"), request.at("options"), client);
} catch (const std::exception &problem) {
  return fail("{}", problem.what());
}

} // namespace
} // namespace invivo::engine

int main(int count, char **arguments) try {
  using namespace invivo;
  engine::resetSignals();
  const auto request =
      count == 4 ? wire::receive(std::stoi(arguments[1])) : std::nullopt;
  if (!request) {
    std::fputs("invivo-engine is started by libinvivo\n", stderr);
    return 2;
  }
  engine::Client client(std::stoi(arguments[1]), std::stoi(arguments[2]),
                        std::stoi(arguments[3]));
  const auto result = engine::answer(*request, client);
  client.send(result ? wire::event("done", *result)
                     : wire::event("error", result.error().message));
  engine::Client::awaitEnd();
} catch (const std::exception &problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 2;
}
