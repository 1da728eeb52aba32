// invivo lsp.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

std::string framed(const std::string &body) {
  return fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body);
}

std::string request(int id, const std::string &method,
                    const Json &params = {}) {
  return framed(
      Json{{"id", id}, {"method", method}, {"params", params}}.dump());
}

std::vector<Json> messagesIn(std::string text) {
  std::vector<Json> messages;
  while (!text.empty()) {
    const std::size_t length = std::stoul(text.substr(text.find(':') + 1));
    const std::size_t start = text.find("\r\n\r\n") + 4;
    messages.push_back(Json::parse(text.substr(start, length)));
    text.erase(0, start + length);
  }
  return messages;
}

Json firstWith(const std::vector<Json> &messages, const std::string &key,
               const Json &value) {
  for (const Json &message : messages)
    if (message.contains(key) && message[key] == value)
      return message;
  FAIL("no message has the " << key << ' ' << value);
  return {};
}

} // namespace

TEST_CASE("Neovim fuzzes from a lens, and follows the finding through builds") {
  Workspace space("editor");
  space.writeExamples("guides/editor.md");
  space.set("HOME", space.path("home"));
  // The campaigns end when they are stopped.
  CHECK(
      space.output(
          "[[ $(nvim --version) != 'NVIM v0.7.'* ]] || mv older.lua init.lua\n"
          "sed -i \"s/'lsp'/&, '--seed', '1', '--runs', "
          "'1000000000000'/\" init.lua\n"
          "mkdir 'a ü%'; cd 'a ü%'; cp \"$SOURCE\"/tools/demo/* .\n"
          "invivo-cc -O2 -g ledger.c bank.c -o bank\n"
          "invivo-capture --point ledgerRun -- ./bank >/dev/null\n"
          "nvim --headless -n -i NONE -u ../init.lua -c 'luafile "
          "../session.lua'") == "done");
}

TEST_CASE(
    "the server shows a command's findings, marked if it cannot check them") {
  const Workspace space("new_code");
  space.capture("-DFIRST three_bugs.c");
  const Json finding = space.fuzz(1, "--runs 5000")["findings"][0];
  const bool isRefused = GENERATE(false, true);
  if (isRefused)
    space.expect(0, "invivo-cc -Dtarget=other host.c three_bugs.c -o host");
  const Json place = {
      {"textDocument",
       {{"uri", "file://" + space.path("three_bugs.c").string()}}},
      {"range",
       {{"start",
         {{"line",
           std::stoi(space.output("grep -n 'int target' three_bugs.c"))}}}}}};
  space.write("requests", request(1, "initialize", {{"rootUri", nullptr}}) +
                              request(2, "textDocument/codeAction", place));
  const auto messages = messagesIn(
      space
          .expect(1,
                  "{ cat requests; until grep -q publishD said; do sleep 0.05; "
                  "done; } | invivo lsp --stdio --clientProcessId=$$ >said || "
                  "{ cat said; exit 1; }")
          .out);
  CHECK(firstWith(messages, "id", 2)["result"][0]["command"] == "invivo.fuzz");
  const Json shown =
      firstWith(messages, "method",
                "textDocument/publishDiagnostics")["params"]["diagnostics"][0];
  CHECK(shown["code"] == finding["id"]);
  CHECK(shown["range"]["start"]["line"] == finding["line"].get<int>() - 1);
  CHECK((shown["message"].get<std::string>().find("not checked") !=
         std::string::npos) == isRefused);
  if (isRefused)
    CHECK_THAT(firstWith(messages, "method",
                         "window/showMessage")["params"]["message"],
               contains("capture again"));
}

TEST_CASE("the server answers bad messages, and goes on") {
  const Workspace space;
  space.write(
      "requests",
      request(1, "textDocument/hover") +
          request(2, "initialize", Json::object()) + framed("{]") +
          framed(std::string(100'000, '[')) + request(3, "unknown") +
          request(4, "textDocument/hover", {{"textDocument", 7}}) +
          request(5, "workspace/executeCommand", {{"command", "invivo.fuzz"}}) +
          request(6, "shutdown") + framed(R"({"method": "exit"})"));
  const auto messages = messagesIn(space.output("invivo lsp <requests"));
  for (const auto &[id, code] : std::map<Json, int>{{1, -32002},
                                                    {nullptr, -32700},
                                                    {3, -32601},
                                                    {4, -32602},
                                                    {5, -32602}})
    CHECK(firstWith(messages, "id", id)["error"]["code"] == code);
  CHECK(firstWith(messages, "id", 6).contains("result"));
  CHECK_THAT(space.expect(2, "printf 'help\\r\\n\\r\\n' | invivo lsp").err,
             contains("for an editor to start"));
}

} // namespace invivo::test
