#include "tools/commands/lsp/server.h"

#include "tools/commands/console/console.h"
#include "tools/commands/console/jobs.h"
#include "tools/commands/lsp/views.h"
#include "typesys/support/version.h"

#include <poll.h>
#include <unistd.h>

namespace invivo::lsp {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

struct Found {
  std::vector<Path> images;
  /// Of campaigns.
  std::vector<Path> folders;
};

/// Searches breadth first, so that the limits cut off the deepest folders.
Found search(const Path &root) {
  constexpr int mostLevels = 5;
  constexpr std::size_t mostEntries = 20'000;
  Found found;
  std::size_t entries = 0;
  std::vector<Path> level = {root};
  std::error_code error;
  for (int depth = 0; depth < mostLevels; ++depth)
    for (const Path &folder : std::exchange(level, {})) {
      const bool isOutput = is_directory(folder / "findings", error) &&
                            exists(folder / "summary.json", error);
      if (isOutput)
        found.folders.push_back(folder);
      for (fs::directory_iterator entry(folder, error);
           entry != fs::directory_iterator() && ++entries <= mostEntries;
           entry.increment(error))
        if (entry->path().extension() == ".ivi" &&
            entry->is_regular_file(error))
          found.images.push_back(entry->path());
        else if (!isOutput && !entry->is_symlink(error) &&
                 entry->is_directory(error) &&
                 !entry->path().filename().string().starts_with('.'))
          level.push_back(entry->path());
    }
  std::ranges::sort(found.folders);
  return found;
}

class Server {
public:
  explicit Server(Json given)
      : settings(std::move(given)), images(settings.value("images", Texts())) {
    settings.erase("images");
    settings["default_seconds"] = console::usualSeconds;
  }
  /// Cancels all campaigns before waiting for any, since each takes a moment to
  /// end.
  ~Server() { std::ranges::for_each(subjects, &Subject::stop); }

  int run() {
    Inbox inbox;
    while (!hasExited && !console::wasInterrupted()) {
      if (awaitWork() && !inbox.read())
        break;
      while (const auto message = hasExited ? std::nullopt : inbox.take())
        handle(*message);
      if (isInitialized && !isShutDown)
        advance();
    }
    return isShutDown ? 0 : 1;
  }

private:
  /// Returns whether the editor has sent something.
  bool awaitWork() const {
    constexpr int tickMilliseconds = 75;
    std::vector<pollfd> events = {{STDIN_FILENO, POLLIN}};
    for (const Subject &subject : subjects)
      for (const int descriptor : subject.descriptors())
        events.push_back({descriptor, POLLIN});
    poll(events.data(), events.size(), tickMilliseconds);
    return events.front().revents != 0;
  }

  void lookForImages() {
    nextSearch = Clock::now() + std::chrono::seconds(2);
    Found found = search(documents.root);
    folders = std::move(found.folders);
    if (!images.empty())
      found.images.assign(images.begin(), images.end());
    for (const Path &image : found.images)
      if (std::ranges::count(subjects, image, &Subject::path) == 0)
        subjects.emplace_back(image, settings);
    if (subjects.remove_if([&](const Subject &subject) {
          return std::ranges::count(found.images, subject.path) == 0;
        }) > 0)
      show({true, true});
  }

  void advance() {
    if (Clock::now() >= nextSearch)
      lookForImages();
    for (Subject &subject : subjects)
      show(subject.advance(folders));
    if (isReady())
      for (const Json &message : std::exchange(waiting, {}))
        handle(message);
  }

  bool isReady() const {
    return std::ranges::all_of(subjects, &Subject::isReady);
  }

  void show(Subject::Changes changes) {
    if (changes.points && supports("/workspace/codeLens/refreshSupport"))
      request("lenses-" + std::to_string(++refreshes),
              "workspace/codeLens/refresh", nullptr);
    if (!changes.findings)
      return;
    std::map<std::string, Json> now = views.diagnostics();
    for (const auto &[uri, old] : published)
      now.try_emplace(uri, Json::array());
    for (const auto &[uri, diagnostics] : now)
      notify("textDocument/publishDiagnostics",
             {{"uri", uri}, {"diagnostics", diagnostics}});
    std::erase_if(now, [](const auto &entry) { return entry.second.empty(); });
    published = std::move(now);
  }

  bool supports(const char *capability) const {
    return capabilities.contains(Json::json_pointer(capability)) &&
           capabilities[Json::json_pointer(capability)] == true;
  }

  Json initialize(const Json &params) {
    capabilities = params.value("capabilities", Json::object());
    for (const char *key : {"/rootUri", "/workspaceFolders/0/uri"})
      if (const Json::json_pointer at(key); documents.root.empty() &&
                                            params.contains(at) &&
                                            params[at].is_string())
        documents.root = pathOf(params[at]);
    if (documents.root.empty())
      documents.root = fs::current_path();
    // The options' paths are then the project's, wherever the editor started.
    std::error_code ignored;
    current_path(documents.root, ignored);
    isInitialized = true;
    lookForImages();
    if (subjects.empty())
      logMessage("there is no image under '" + documents.root.string() +
                 "' yet; make one with invivo-capture or invivo run");
    constexpr int wholeText = 1;
    return {
        {"serverInfo", {{"name", "invivo"}, {"version", toolVersion}}},
        {"capabilities",
         {{"textDocumentSync", {{"openClose", true}, {"change", wholeText}}},
          {"hoverProvider", true},
          {"codeActionProvider", true},
          {"codeLensProvider", {{"resolveProvider", false}}},
          {"executeCommandProvider",
           {{"commands", Json::array({fuzzCommand, stopCommand})}}}}}};
  }

  void execute(const Json &params) {
    const std::string command = params.at("command");
    auto arguments = params.value("arguments", Json()).is_null()
                         ? std::vector<std::string>()
                         : params["arguments"].get<std::vector<std::string>>();
    arguments.resize(2);
    if (command != fuzzCommand && command != stopCommand)
      throw std::invalid_argument("there is no command '" + command + "'");
    bool isKnown = false;
    for (Subject &subject : subjects) {
      if (!arguments[0].empty() &&
          documents.resolve(arguments[0]) != documents.resolve(subject.path))
        continue;
      isKnown = true;
      if (command == stopCommand)
        subject.stop();
      else
        subject.fuzz(arguments[1], supports("/window/workDoneProgress"));
    }
    if (!isKnown)
      throw std::invalid_argument(
          "there is no such image; make one with invivo-capture or invivo run");
  }

  /// Nothing for a method that is not known.
  std::optional<Json> answer(const std::string &method, const Json &params) {
    if (method == "initialize")
      return initialize(params);
    if (method == "textDocument/codeLens")
      return views.lenses(params);
    if (method == "textDocument/codeAction")
      return views.actions(params);
    if (method == "textDocument/hover")
      return views.hover(
          params, std::ranges::count(
                      capabilities.value(
                          "/textDocument/hover/contentFormat"_json_pointer,
                          std::vector<std::string>()),
                      "markdown") > 0);
    if (method == "workspace/executeCommand") {
      execute(params);
      return Json();
    }
    if (method != "shutdown")
      return std::nullopt;
    isShutDown = true;
    for (const Json &message : std::exchange(waiting, {}))
      handle(message);
    std::ranges::for_each(subjects, &Subject::stop);
    subjects.clear();
    return Json();
  }

  void take(const std::string &method, const Json &params) {
    if (method == "exit")
      hasExited = true;
    else if (method == "textDocument/didOpen")
      documents.open(params.at("textDocument").at("uri"),
                     params["textDocument"].at("text"));
    else if (method == "textDocument/didChange")
      for (const Json &change : params.at("contentChanges"))
        documents.open(params.at("textDocument").at("uri"), change.at("text"));
    else if (method == "textDocument/didClose")
      documents.close(params.at("textDocument").at("uri"));
    else if (method == "window/workDoneProgress/cancel")
      for (const Subject &subject : subjects)
        if (subject.progress && params.at("token") == subject.progress->token)
          subject.stop();
    // Publish again: the editor may know the file by another URI, and drops
    // diagnostics when it closes a file.
    if (method == "textDocument/didOpen" && !published.empty())
      show({.findings = true});
  }

  void handle(const Json &message) {
    const Json id = message.value("id", Json());
    try {
      if (!message.contains("method")) {
        for (Subject &subject : subjects)
          if (subject.progress && id == subject.progress->token &&
              !message.contains("error"))
            subject.progress->begin();
        return;
      }
      const std::string method = message["method"];
      const Json params = message.value("params", Json::object());
      if (id.is_null())
        take(method, params);
      else if (!isInitialized && method != "initialize")
        refuse(id, ServerNotInitialized, "send 'initialize' first");
      else if (isShutDown)
        refuse(id, InvalidRequest, "the server has been shut down");
      // Requests wait until the images are open, since few editors ask again
      // after an empty answer.
      else if (method != "shutdown" && !isReady())
        waiting.push_back(message);
      else if (const auto result = answer(method, params))
        respond(id, *result);
      else
        refuse(id, MethodNotFound, "there is no method '" + method + "'");
    } catch (const std::exception &problem) {
      if (id.is_null())
        logMessage(problem.what());
      else
        refuse(id, InvalidParams, problem.what());
    }
  }

  Json settings;
  const Texts images;
  Json capabilities = Json::object();
  Documents documents;
  std::list<Subject> subjects;
  const Views views{subjects, documents};
  std::vector<Path> folders;
  Clock::time_point nextSearch;
  std::vector<Json> waiting;
  /// By URI.
  std::map<std::string, Json> published;
  unsigned refreshes = 0;
  bool isInitialized = false;
  bool isShutDown = false;
  bool hasExited = false;
};

} // namespace

int serve(const console::Invocation &given) {
  return Server(given.options).run();
}

} // namespace invivo::lsp
