#include "tools/session/stack_reader.h"

namespace invivo::worker {

Frame StackReader::describeNative(Address address,
                                  const LoadedModule &module) const {
  Frame frame{{native.describe(address)},
              isSystem(module) ? Frame::Owner::System : Frame::Owner::Host,
              true};
  // The optimiser adds a suffix for each part or copy that it makes.
  if (frame.owner == Frame::Owner::Host)
    frame.function = frame.function.substr(0, frame.function.find('.'));
  for (const LoadedFile &file : snapshot.files) {
    const auto &functions = image.sourceFiles[file.source].functions;
    const auto function = std::ranges::find(functions, frame.function,
                                            &DefinedFunction::linkageName);
    if (&snapshot.modules[file.module] != &module ||
        function == functions.end())
      continue;
    frame.file = function->file;
    frame.line = frame.functionLine = function->line;
    if (isStandardHeader(frame.file))
      frame.owner = Frame::Owner::System;
    else if (library.contains(frame.file, frame.function))
      frame.owner = Frame::Owner::Library;
    break;
  }

  const Surroundings &saved = image.surroundingsOf(snapshot);
  auto row =
      std::ranges::upper_bound(saved.lines, address, {}, &LineRow::address);
  // The last line that is the function's own, as others are of inlined code.
  for (; row != saved.lines.begin() && (row - 1)->file != noIndex; --row)
    if (saved.lineFiles[(row - 1)->file] == frame.file) {
      frame.line = (row - 1)->line;
      break;
    }
  return frame;
}

const std::vector<Frame> &StackReader::framesAt(Address address) {
  const auto [entry, isNew] = known.try_emplace(address);
  std::vector<Frame> &frames = entry->second;
  if (!isNew)
    return frames;
  for (const SourceFrame &source : symbolizer.symbolize(address))
    frames.push_back(
        {source, source.file.empty() || isStandardHeader(source.file)
                     ? Frame::Owner::System
                 : library.contains(source.file, source.function)
                     ? Frame::Owner::Library
                     : Frame::Owner::Host});
  for (std::size_t i = 0; i < files.size(); ++i)
    if (linked.text[i].contains(address))
      for (Frame &frame : frames)
        frame.compiled = &files[i];
  if (const LoadedModule *module = native.moduleAt(address))
    frames.push_back(describeNative(address, *module));
  return frames;
}

std::vector<const Frame *> StackReader::read(const sandbox::Trace &trace) {
  if (forwards.empty())
    for (const LinkedCode::Forward &forward : linked.code.forwards)
      forwards.emplace(forward.nativeEntry, forward.target);
  std::vector<const Frame *> frames;
  Address callee = 0;
  for (const auto &[address, start, stackPointer] :
       std::span(trace.frames).first(trace.depth)) {
    if (!forwards.contains({start, callee}))
      for (const Frame &frame : framesAt(address))
        frames.push_back(&frame);
    callee = start;
  }
  return frames;
}

bool StackReader::isHostsOwn(const Frame &frame) const {
  return frame.owner == Frame::Owner::Host &&
         (!frame.file.empty() ||
          native.moduleAt(frame.address) == &snapshot.modules.front());
}

Address StackReader::findWayOut(const sandbox::Trace &trace) {
  Address slot = 0;
  for (std::size_t i = 0; i + 1 < trace.depth; ++i) {
    const std::vector<Frame> &frames = framesAt(trace.frames[i].address);
    if (std::ranges::any_of(
            frames, [&](const Frame &frame) { return isHostsOwn(frame); }))
      return slot;
    if (std::ranges::any_of(frames, [](const Frame &frame) {
          return frame.owner == Frame::Owner::Library && !frame.isNative;
        }))
      slot = trace.frames[i + 1].stackPointer - sizeof(Address);
  }
  return trace.depth < trace.frames.size() ? slot : 0;
}

Address StackReader::findWayOutOfNative(const sandbox::Trace &trace) {
  bool hasNative = false;
  for (std::size_t i = 0; i < trace.depth; ++i)
    for (const Frame &frame : framesAt(trace.frames[i].address)) {
      if (!frame.isNative || !frame.file.empty() || isHostsOwn(frame))
        return hasNative ? trace.frames[i].stackPointer - sizeof(Address) : 0;
      hasNative = true;
    }
  return 0;
}

} // namespace invivo::worker
