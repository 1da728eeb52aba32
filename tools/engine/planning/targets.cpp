#include "tools/engine/planning/targets.h"

#include "capture/collector/code/function_names.h"
#include "capture/collector/code/known_code.h"
#include "capture/collector/code/library_scope.h"
#include "tools/engine/planning/candidates.h"
#include "tools/engine/planning/catalog.h"
#include "tools/engine/planning/exposure.h"
#include "typesys/constraints/resolution.h"
#include "typesys/inference/inference.h"
#include "typesys/inputs/difference.h"
#include "typesys/support/text.h"
#include <sys/socket.h>

namespace invivo {
namespace {

/// Two static functions of one name in files of one name can still differ.
bool haveSameParameters(const Signature &first, const Signature &second) {
  const auto typeName = [](const Parameter &one) { return one.type->name; };
  return std::ranges::equal(first.parameters, second.parameters, {}, typeName,
                            typeName);
}

bool haveSameTexts(const Rules &first, const Rules &second) {
  return std::ranges::all_of(
      std::array{&Rules::fuzz, &Rules::constraints}, [&](const auto list) {
        return std::ranges::equal(first.*list, second.*list, {}, &Rule::text,
                                  &Rule::text);
      });
}

bool hasRules(const PointConfig *entry) {
  return entry->afllive || !entry->rules.fuzz.empty() ||
         !entry->rules.constraints.empty();
}

bool takesOnlyNumbers(const Point &point) {
  return namesParser(baseName(point.plan().point.linkageName)) ||
         std::ranges::all_of(
             point.signature.parameters,
             [](const Parameter &one) { return one.type->isNumber(); });
}

void setAside(Point &point, const std::string &obstacle) {
  for (Target &target : point.targets)
    target.obstacle = obstacle;
}

class PointFinder {
public:
  PointFinder(std::span<const Image> images, const PointChoice &choice)
      : images(images), choice(choice),
        entries(choosePoints(choice.config, choice.names)) {
    for (const Image &image : images)
      for (const SourceFile &source : image.sourceFiles)
        sources[&source] =
            addSourceFile(program, source.functions, source.bitcode);
  }

  Result<std::vector<Point>> find() && {
    INVIVO_TRY(checkNames());
    for (const Image &image : images)
      groupSnapshots(image);
    if (std::ranges::all_of(points, &Point::isOnlyCaller))
      return fail("every point of {} is excluded; exclude less",
                  namesOf(images));
    for (Point &point : points)
      readSignature(point);
    for (const std::string &text : choice.constraints)
      INVIVO_TRY(addConstraint(INVIVO_TRY(parseConstraint(text))));
    INVIVO_TRY(planAll());
    doubtNamedPoints();
    if (!choice.changedFunctions.empty() && points.size() > 1)
      for (Point &point : points)
        point.mayReachChange = program.reachesAny(
            sourceOf(point.targets.front()), point.plan().point.linkageName,
            choice.changedFunctions);
    if (choice.isRanked) {
      for (Point &point : points)
        weigh(point);
      std::ranges::sort(points, {}, [](const Point &point) {
        return std::tuple(-point.merits.score(), point.targets.front().image,
                          point.plan().snapshot);
      });
    }
    std::vector<Point> ordered;
    for (const bool isOnlyCaller : {false, true})
      for (Point &point : points)
        if (point.isOnlyCaller == isOnlyCaller)
          ordered.push_back(std::move(point));
    return ordered;
  }

private:
  /// A configuration may serve several images, so its functions need not all
  /// have been captured in this one.
  Result<> checkNames() const {
    std::set<std::string> captured;
    std::set<std::string> all;
    for (const Image &image : images) {
      for (const Snapshot &snapshot : image.snapshots)
        if (!image.isStart(snapshot) || image.isAtMain(snapshot))
          captured.insert(image.pointOf(snapshot).linkageName);
      all.merge(functionsIn(image));
    }
    const auto isAmong = [](const PointConfig &entry, const auto &names) {
      return std::ranges::any_of(names, [&](const std::string &linkageName) {
        return namesFunction(entry.function, linkageName);
      });
    };
    const bool hasAny = std::ranges::any_of(
        entries, [&](const auto &entry) { return isAmong(entry, captured); });
    for (const PointConfig &entry : entries) {
      const bool isConfigured = choice.names.empty();
      if (isAmong(entry, captured) ||
          (hasAny && isConfigured && (entry.afllive || isAmong(entry, all))))
        continue;
      std::string suggestion = suggestNames(entry.function, captured);
      if (isConfigured && isAmong(entry, all))
        suggestion = "capture again with this --config";
      else if (isConfigured && suggestion.empty())
        suggestion = suggestNames(entry.function, all);
      return fail("{}{} {} no point '{}'; {}", entry.place(), namesOf(images),
                  images.size() == 1 ? "holds" : "hold", entry.function,
                  suggestion.empty()
                      ? "'invivo inspect' lists those that it holds"
                      : suggestion);
    }
    return {};
  }

  void groupSnapshots(const Image &image) {
    const HostCode host = hostCodeOf(image);
    const bool hasNamed =
        std::ranges::count(image.contexts, Role::Named, &CallContext::role) > 0;
    const bool hasNamedMain =
        std::ranges::any_of(image.calls(), [&](const Snapshot &one) {
          return image.isAtMain(one);
        });
    for (std::size_t i = 0; i < image.snapshots.size(); ++i) {
      const Snapshot &snapshot = image.snapshots[i];
      PointId id = identify(image.pointOf(snapshot));
      const auto own = entriesFor(entries, id.linkageName);
      const bool isChosen = !own.empty();
      if (image.isStart(snapshot) &&
          (!image.isAtMain(snapshot) || hasNamedMain ||
           (!isChosen && (hasNamed || !entries.empty()))))
        continue;
      // With rules of the user's, main is a function like any other.
      const bool isOfInputs =
          image.isAtMain(snapshot) &&
          (image.isStart(snapshot) ||
           (choice.constraints.empty() && std::ranges::none_of(own, hasRules)));
      if (isOfInputs)
        id = image.inputsOf(snapshot);
      const bool isOnlyCaller =
          hasNamed && image.contexts[i].role != Role::Named && !isChosen;
      if (!entries.empty() && !isChosen && !isOnlyCaller)
        continue;
      // A point that is named is wanted, whatever a glob says.
      if (const DefinedFunction &function = image.pointOf(image.snapshots[i]);
          entries.empty() &&
          (image.contexts[i].role != Role::Named ||
           !image.laterExclusions.empty()) &&
          host.excludes(function.file, function.linkageName))
        continue;
      auto point = std::ranges::find(
          points, id, [](const Point &known) { return known.plan().point; });
      if (point == points.end())
        point = points.insert(point, {.isOnlyCaller = isOnlyCaller});
      point->isOnlyCaller &= isOnlyCaller;
      point->targets.push_back(
          {.image = &image,
           .plan = {.function = isOfInputs ? "main of " + id.localFile
                                           : qualifiedName(id.linkageName),
                    .point = id,
                    .imageId = image.id,
                    .snapshot = i,
                    .limits = choice.limits,
                    .checksUndefined = choice.checksUndefined}});
    }
  }

  std::size_t sourceOf(const Target &target) const {
    return sources.at(&target.image->pointSource(target.snapshot()));
  }

  void readSignature(Point &point) {
    std::map<std::size_t, Result<Signature>> bySource;
    for (Target &target : point.targets) {
      const auto [entry, isNew] = bySource.try_emplace(sourceOf(target));
      Result<Signature> &signature = entry->second;
      if (isNew)
        signature =
            program.signatureOf(entry->first, target.plan.point.linkageName);
      if (!signature)
        target.obstacle = signature.error().message;
      else if (!point.signature.types)
        point.signature = *signature;
      else if (!haveSameParameters(*signature, point.signature))
        target.obstacle = "it is another function of the same name, with other "
                          "parameters; capture it in a run of its own";
    }
  }

  Result<> addConstraint(const Constraint &constraint) {
    std::optional<Error> mistake;
    bool isUsed = false;
    for (Point &point : points) {
      if (point.isOnlyCaller || point.plan().isOfInputs())
        continue;
      const auto resolved = resolve(constraint, point.signature);
      if (resolved)
        point.given.constraints.push_back({constraint});
      else if (!mistake || namesArgumentsOf(constraint, point.signature))
        mistake = resolved.error();
      isUsed |= resolved.has_value();
    }
    if (!isUsed && mistake)
      return tl::unexpected(*mistake);
    return {};
  }

  Result<> addEntry(Point &point, const PointConfig &entry) {
    for (const Rule &rule : entry.valid) {
      INVIVO_TRY(resolve(rule, withResult(point.signature)));
      point.validRules.push_back(rule.text);
    }
    const Rules rules =
        entry.afllive ? INVIVO_TRY(translate(*entry.afllive, point.signature))
                      : entry.rules;
    for (const auto list : {&Rules::fuzz, &Rules::constraints, &Rules::when})
      (point.given.*list)
          .insert((point.given.*list).begin(), (rules.*list).begin(),
                  (rules.*list).end());
    if (entry.until)
      point.until = entry.until;
    return {};
  }

  static Role roleOf(const Point &point) {
    Role role = Role::Helper;
    for (const Target &target : point.targets)
      role = std::min(role, target.context().role);
    return role;
  }

  const Interface &interfaceOf(const Target &target) {
    const Image &image = *target.image;
    const Snapshot &snapshot = target.snapshot();
    return interfaces
        .try_emplace(
            &snapshot, image, snapshot,
            [this, &image](std::uint32_t source) -> const SourceNotes & {
              return program.notesOf(sources.at(&image.sourceFiles[source]));
            })
        .first->second;
  }

  Exposure exposureOf(const Target &target) {
    const Snapshot &snapshot = target.snapshot();
    return interfaceOf(target).exposureOf(snapshot.files[snapshot.pointFile],
                                          target.image->pointOf(snapshot));
  }

  /// Unless it was named for the capture.
  bool isServersOwn(const Point &point) {
    const Target &target = point.targets.front();
    const Snapshot &snapshot = target.snapshot();
    const auto serves = [&](const Snapshot &one) {
      return isServer(target.image->surroundingsOf(one).activity);
    };
    // The interface takes long to work out.
    return roleOf(point) != Role::Named && !point.plan().isOfInputs() &&
           std::ranges::any_of(target.image->snapshots, serves) &&
           interfaceOf(target).isServersOwn(snapshot.files[snapshot.pointFile],
                                            target.image->pointOf(snapshot));
  }

  /// Beside a shared library, a function of the program that no header declares
  /// has no callers but the program's. Its bugs are found by the program's
  /// input.
  bool isProgramsOwn(const Point &point) {
    const Target &target = point.targets.front();
    const Snapshot &snapshot = target.snapshot();
    const LoadedFile &file = snapshot.files[snapshot.pointFile];
    return roleOf(point) != Role::Named && !point.plan().isOfInputs() &&
           file.module == 0 &&
           std::ranges::any_of(snapshot.files, &LoadedFile::module) &&
           std::ranges::any_of(
               points,
               [&](const Point &other) {
                 return other.plan().isOfInputs() &&
                        other.targets.front().snapshot().modules.front().path ==
                            snapshot.modules.front().path;
               }) &&
           !interfaceOf(target).isInHeader(file,
                                           target.image->pointOf(snapshot));
  }

  /// After a tail call, the two have the same return address.
  static bool mayBeUnder(const Target &outer, const Target &inner) {
    return synthesis::isWithinLibrary(*inner.image, inner.snapshot()) ||
           std::ranges::equal(outer.snapshot().callers,
                              inner.snapshot().callers, {},
                              &StackFrame::address, &StackFrame::address);
  }

  /// A name alone does not vouch for a function that no user can call, where
  /// the call that led to it can be asked.
  void doubtNamedPoints() {
    for (const Point &outer : points)
      for (Point &point : points)
        if (outer.isOnlyCaller && !point.isOnlyCaller &&
            point.given.fuzz.empty() && point.given.constraints.empty())
          for (Target &target : point.targets)
            if (std::ranges::any_of(outer.targets,
                                    [&](const Target &caller) {
                                      return passesDataOn(caller, target) &&
                                             mayBeUnder(caller, target);
                                    }) &&
                exposureOf(target) == Exposure::Private)
              target.plan.isInner = true;
  }

  Result<> plan(Point &point) {
    const auto own = entriesFor(entries, point.plan().point.linkageName);
    for (const PointConfig *entry : own)
      INVIVO_TRY(addEntry(point, *entry));
    if (!point.plan().isOfInputs())
      INVIVO_TRY(inferFromCalls(point));
    // What 'invivo points' printed is still inference until someone edits it.
    const bool isUnedited =
        !point.given.fuzz.empty() &&
        (haveSameTexts(point.given, point.inferred) ||
         haveSameTexts(point.given, inferRules(point.signature, {})));
    if (isUnedited)
      point.given = {.when = point.given.when};
    const bool isVouched =
        choice.vouchesForNames &&
        (!choice.names.empty() || (!own.empty() && !isUnedited));
    const bool isOfServer = !isVouched && isServersOwn(point);
    const bool isInner =
        isOfServer || (!isVouched && isProgramsOwn(point)) ||
        (!isVouched && roleOf(point) > Role::Entry &&
         exposureOf(point.targets.front()) > Exposure::Exported);
    for (Target &target : point.targets)
      target.plan.isInner = isInner;
    INVIVO_TRY(planTargets(point));
    const bool isDiscovered = !isVouched && roleOf(point) != Role::Named &&
                              choice.constraints.empty();
    if (point.given.fuzz.empty() && point.given.constraints.empty() &&
        !point.isOnlyCaller)
      addCandidates(point);
    point.isTentative =
        isDiscovered &&
        std::ranges::none_of(point.inferred.fuzz, &Rule::isData) &&
        std::ranges::all_of(point.targets, [](const Target &one) {
          return std::ranges::all_of(one.plan.layout, isNumber);
        });
    for (Target &target : point.targets) {
      // Discovery took a path for an input, but the host went on to write
      // there.
      if (isDiscovered && target.obstacle.empty() &&
          std::ranges::all_of(target.plan.layout, isNumber) &&
          std::ranges::all_of(target.candidates.layout, isNumber) &&
          !takesOnlyNumbers(point))
        target.obstacle = "it takes no data";
      target.isVoid = point.isTentative && !target.obstacle.empty();
      if (isOfServer && isDiscovered && !mayHavePeersData(target)) {
        target.obstacle = "it takes nothing from the server's clients";
        target.isVoid = true;
      }
    }
    return {};
  }

  /// Perhaps decoded or decrypted, and so unlike anything in the dialogue.
  static bool mayHavePeersData(const Target &target) {
    const Activity &activity =
        target.image->surroundingsOf(target.snapshot()).activity;
    const bool isInConnection =
        std::ranges::any_of(activity.sockets, [](const SavedSocket &one) {
          return one.isConnected && one.otherEnd == noDescriptor &&
                 one.type != SOCK_DGRAM;
        });
    return std::ranges::any_of(target.plan.layout, &Field::isInMemory) &&
           (isInConnection ||
            (!activity.sockets.empty() && !target.context().origin.empty()));
  }

  static bool isNumber(const Field &field) {
    return field.kind == Field::Kind::Number ||
           field.kind == Field::Kind::Schedule;
  }

  void addCandidates(Point &point) {
    for (Target &target : point.targets) {
      if (!target.obstacle.empty() && !lacksFields(point, target))
        continue;
      target.candidates = point.plan().isOfInputs()
                              ? proposeInputs(target)
                              : proposeForCall(point, target, program,
                                               [&](const SourceFile &source) {
                                                 return sources.at(&source);
                                               });
      if (!target.candidates.layout.empty())
        target.obstacle.clear();
    }
  }

  /// Rules that suit one overload are no mistake for not suiting another, and
  /// AFLive's may be for another version of the library.
  Result<> planAll() {
    std::set<std::string> planned;
    std::vector<std::pair<std::string, Error>> mistakes;
    for (Point &point : points) {
      if (!point.canBeFuzzed())
        continue;
      const Result<> result = plan(point);
      if (result) {
        planned.insert(point.plan().function);
        continue;
      }
      setAside(point, result.error().message);
      if (entries.empty() || !entries.front().afllive)
        mistakes.emplace_back(point.plan().function, result.error());
    }
    for (const auto &[function, mistake] : mistakes)
      if (!planned.contains(function))
        return tl::unexpected(mistake);
    return {};
  }

  void weigh(Point &point) {
    const std::string &name = point.plan().point.linkageName;
    Merits &merits = point.merits = meritsOf(baseName(name), point.inferred);
    merits.memoryOperations =
        program.countMemoryOperations(sourceOf(point.targets.front()), name);
    merits.role = roleOf(point);
    for (const Target &target : point.targets) {
      const Layout &candidates = target.candidates.layout;
      const bool holdsData =
          std::ranges::any_of(candidates, &Field::hasContent);
      merits.takesData |= holdsData;
      merits.isParser |= holdsData && namesParser(baseName(name));
      if (merits.origin.empty() && merits.takesData)
        merits.origin = target.context().origin;
      // A program that is given a file or a message is made to interpret it.
      if (holdsData && point.plan().isOfInputs() &&
          !candidates.front().isGuess && candidates.front().isExternal()) {
        merits.origin = candidates.front().kind == Field::Kind::Dialogue
                            ? "a connection"
                            : "the program's input";
        merits.isParser = true;
      }
    }
  }

  std::span<const Image> images;
  const PointChoice &choice;
  const Config entries;
  Program program;
  /// Their indexes in it.
  std::map<const SourceFile *, std::size_t> sources;
  std::map<const Snapshot *, Interface> interfaces;
  std::vector<Point> points;
};

} // namespace

Result<std::vector<Point>> findPoints(std::span<const Image> images,
                                      const PointChoice &choice) {
  return PointFinder(images, choice).find();
}

bool passesDataOn(const Target &outer, const Target &inner) {
  return outer.obstacle.empty() && inner.obstacle.empty() &&
         !inner.captured.empty() && outer.image == inner.image &&
         outer.snapshot().process.processId ==
             inner.snapshot().process.processId &&
         std::ranges::any_of(outer.captured, [&](const std::string &bytes) {
           return findStretch(bytes, inner.captured.front()).has_value();
         });
}

std::string namesOf(std::span<const Image> images) {
  std::vector<std::string> names;
  for (const Image &image : images)
    names.push_back(fmt::format("'{}'", image.path.string()));
  return joined(names);
}

std::set<std::string> functionsIn(const Image &image) {
  std::set<std::string> names;
  for (const SourceFile &source : image.sourceFiles)
    for (const DefinedFunction &function : source.functions)
      names.insert(function.linkageName);
  return names;
}

worker::Setup setupFor(const Target &target, const Options &options,
                       const Path &scratchFolder) {
  const auto patch = target.image->patches.find(target.plan.snapshot);
  return {.image = target.image->path,
          .patch =
              patch == target.image->patches.end() ? nullptr : patch->second,
          .excluded = target.image->project.excluded,
          .plan = target.plan,
          .captured = target.captured,
          .scratchFolder = scratchFolder,
          .options = options};
}

} // namespace invivo
