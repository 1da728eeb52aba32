#include "sandbox/loading/arguments.h"

#include "capture/image/queries/snapshot_call.h"
#include "capture/image/queries/stdio_stream.h"
#include "sandbox/guest/control.h"
#include "sandbox/kernel/files/mappings.h"
#include "sandbox/kernel/files/places.h"
#include "sandbox/kernel/network/peers.h"
#include "sandbox/memory/heap.h"
#include "sandbox/memory/page_journal.h"
#include "typesys/inputs/captured_fields.h"
#include "typesys/inputs/command_line.h"

#include <sys/mman.h>

namespace invivo::sandbox {
namespace {

void *spotOf(const Place &place, Registers &registers) {
  void *spot =
      place.root.kind == Location::Kind::Stack
          ? pointerAt<void>(stackArgumentsOf(registers) + place.root.index)
          : registerAt(registers, place.root);
  for (const std::uint64_t offset : place.offsets)
    spot = pointerAt(Place().load(spot) + offset);
  return spot;
}

std::uint64_t load(const Place &place, Registers &registers) {
  return place.load(spotOf(place, registers));
}

void store(const Place &place, std::uint64_t raw, Registers &registers) {
  place.store(spotOf(place, registers), raw);
}

/// Of the elements, without a terminator.
std::uint64_t roomFor(const Field &field, const FieldValue &value) {
  const std::uint64_t size = std::max(value.size(field), field.leastRoom);
  const auto capacity =
      std::ranges::find(field.ties, Tie::Measure::Capacity, &Tie::measure);
  if (capacity == field.ties.end())
    return size;
  // Both C++ libraries count on any string having room for a short one. That of
  // libc++ has an even size.
  return capacity->place.stringPart == StringPart::None
             ? std::max<std::uint64_t>(size, 16)
             : std::max<std::uint64_t>(size, 23) | 1;
}

void setTies(const Field &field, const FieldValue &value, Address start,
             Registers &registers) {
  const std::uint64_t size = value.size(field);
  for (const Tie &tie : field.ties) {
    // By Tie::Measure.
    const std::array<std::uint64_t, 5> measures = {
        static_cast<std::uint64_t>(value.quantity),
        size + terminatorSize(field), start + size,
        // libc++ counts the terminator, and marks the long form by the last
        // bit.
        roomFor(field, value) +
            (tie.place.stringPart == StringPart::None ? 0 : 2),
        start + tie.offset};
    store(tie.place, measures.at(static_cast<std::size_t>(tie.measure)),
          registers);
  }
}

void fill(const Field &field, const FieldValue &value, Address start) {
  value.copyTo(field, pointerAt<char>(start));
  std::fill_n(pointerAt(start) + value.size(field), terminatorSize(field), 0);
}

/// The host's buffer can be a constant. The next restore maps it anew.
bool overwrite(const Field &field, const FieldValue &value, Address original) {
  const AddressRange pages = {
      alignDown(original, pageSize),
      alignUp(original + value.size(field) + terminatorSize(field), pageSize)};
  const PageJournal::Region *region = journal.regionAt(original);
  if (!region || pages.end > region->range.end || !journal.surrender(pages) ||
      mprotect(pointerAt(pages.begin), pages.size(), PROT_READ | PROT_WRITE) !=
          0)
    return false;
  fill(field, value, original);
  return mprotect(pointerAt(pages.begin), pages.size(), region->protection) ==
         0;
}

std::optional<Address> setBlock(const Field &field, const FieldValue &value,
                                Registers &registers) {
  if (field.storage == Field::Storage::InPlace) {
    const Address array = addressOf(spotOf(field.place, registers));
    fill(field, value, array);
    setTies(field, value, array, registers);
    return 0;
  }
  const Address original = load(field.place, registers) + field.lead;
  const bool isOutput = field.kind == Field::Kind::Output;
  // The host reads its own output back, and a null pointer has its own meaning.
  if (value.quantity == value.capturedQuantity &&
      (isOutput || (original == 0 && value.quantity == 0)))
    return 0;
  if (value.usesOriginal) {
    if (!isOutput && !overwrite(field, value, original))
      return std::nullopt;
    setTies(field, value, original, registers);
    return 0;
  }
  const Address block = heap.allocateArgument(
      field.lead + roomFor(field, value) + terminatorSize(field) + value.slack,
      field.storage == Field::Storage::Owned ? 0 : original);
  if (block == 0)
    return std::nullopt;
  const Address start = block + field.lead;
  std::copy_n(pointerAt(original - field.lead), field.lead, pointerAt(block));
  if (isOutput)
    std::copy_n(pointerAt(original),
                std::min(value.quantity, value.capturedQuantity) *
                    field.elementSize,
                pointerAt(start));
  else
    fill(field, value, start);
  setTies(field, value, start, registers);
  store(field.place, block, registers);
  return block;
}

/// The file keeps what comes before `offset`.
bool setContent(Node &file, std::uint64_t offset, std::string_view bytes) {
  if (offset == 0) {
    file.content = bytes;
    file.capacity = 0;
    file.status.size = bytes.size();
  } else {
    const FileStatus before = file.status;
    char *content = resize(file, offset + bytes.size());
    if (!content)
      return false;
    bytes.copy(content + offset, bytes.size());
    file.status = before;
    file.status.size = file.content.size();
    file.isChanged = false;
  }
  showInSharedMappings(file);
  return true;
}

/// `buffered` bytes that the guest has read are to be read again.
bool setUnread(int descriptor, std::uint64_t buffered, std::string_view bytes) {
  OpenFile *file = fileOf(descriptor);
  if (!file)
    return false;
  if (file->node->is(S_IFREG)) {
    file->offset -= std::min(buffered, file->offset);
    return setContent(*file->node, file->offset, bytes);
  }
  // A terminal or a socket can only be fed as a pipe.
  file->node = &makeNode(S_IFIFO | 0600);
  file->node->content = bytes;
  file->node->dropsWrites = true;
  return true;
}

bool setStream(FILE &stream, std::string_view bytes) {
  const auto unread = unreadInputOf(stream);
  if (!unread)
    return false;
  if (stream._flags & streamInBackup) {
    stream._IO_save_base = stream._IO_read_base;
    stream._IO_save_end = stream._IO_read_end;
  }
  stream._flags &= ~(streamInBackup | _IO_EOF_SEEN);
  stream._IO_read_base = stream._IO_read_ptr = stream._IO_read_end =
      stream._IO_buf_base;
  // Makes stdio ask the descriptor for its position.
  stream._offset = -1;
  return setUnread(unread->descriptor,
                   unread->pushedBack.size() + unread->buffered.size(), bytes);
}

bool setHostFile(const Field &field, std::string_view bytes) {
  Node *file = findNode(field.path);
  if (!file || file->is(S_IFREG))
    return file && setContent(*file, 0, bytes);
  file->content = bytes;
  file->capacity = 0;
  file->isSaved = file->isComplete = file->dropsWrites = true;
  return true;
}

/// The words lie side by side with the room after them that Linux leaves, so
/// that no read fails which a sanitizer would let pass.
bool setCommandLine(const Field &field, std::string_view bytes,
                    Registers &registers) {
  constexpr std::uint64_t spare = 256;
  const char *const *given = pointerAt<const char *>(registers.arguments[1]);
  const std::vector<std::string> words = decodeCommandLine(
      field, bytes, {given, given + static_cast<int>(registers.arguments[0])});
  const std::string text = joinWords(words);
  const std::uint64_t listSize = words.size() * sizeof(Address) + spare;
  const Address list =
      heap.allocateForDriver(listSize + text.size() + spare, Family::Malloc);
  if (list == 0)
    return false;
  Address next = list + listSize;
  text.copy(pointerAt<char>(next), text.size());
  for (std::size_t i = 0; i < words.size(); next += words[i++].size() + 1)
    pointerAt<Address>(list)[i] = next;
  registers.arguments[0] = words.size();
  registers.arguments[1] = list;
  return true;
}

bool setExternal(const Field &field, std::string_view bytes,
                 Registers &registers, FILE *standardInput) {
  const std::uint64_t word = field.kind >= Field::Kind::StandardInput
                                 ? 0
                                 : load(field.place, registers);
  switch (field.kind) {
  case Field::Kind::File: {
    Node *file = findPlace(AT_FDCWD, pointerAt<char>(word)).node;
    return file && setContent(*file, 0, bytes);
  }
  case Field::Kind::HostFile:
    return setHostFile(field, bytes);
  case Field::Kind::Dialogue:
    peers->play(bytes, field.keptArguments);
    return true;
  case Field::Kind::Stream:
    return setStream(*pointerAt<FILE>(word), bytes);
  case Field::Kind::Descriptor:
    return setUnread(static_cast<int>(word), 0, bytes);
  default:
    return (standardInput && setStream(*standardInput, bytes)) ||
           setUnread(0, 0, bytes);
  }
}

} // namespace

void setNumber(const Place &place, std::uint64_t raw, Registers &registers) {
  store(place, raw, registers);
}

std::optional<Address> setArgument(const Field &field, const FieldValue &value,
                                   Registers &registers,
                                   Address standardInput) {
  if (field.kind == Field::Kind::Number) {
    store(field.place, value.raw, registers);
    return 0;
  }
  if (field.kind == Field::Kind::Schedule)
    threads->schedule = value.raw;
  if (field.kind >= Field::Kind::Pieces)
    return 0;
  if (field.kind == Field::Kind::CommandLine)
    return !value.isChanged || setCommandLine(field, value.bytes, registers)
               ? std::optional<Address>(0)
               : std::nullopt;
  if (!field.isExternal())
    return setBlock(field, value, registers);
  if (!setExternal(field, value.bytes, registers,
                   pointerAt<FILE>(standardInput)))
    return std::nullopt;
  return 0;
}

} // namespace invivo::sandbox
