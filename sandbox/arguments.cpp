#include "sandbox/arguments.h"

#include "capture/image/snapshot_call.h"
#include "capture/image/stdio_stream.h"
#include "sandbox/checks/heap.h"
#include "sandbox/kernel/mappings.h"
#include "sandbox/kernel/places.h"

namespace invivo::sandbox {
namespace {

std::uint64_t &wordAt(Location location, Registers &registers) {
  return location.kind == Location::Kind::Register
             ? registers.arguments.at(location.index)
             : *pointerAt<std::uint64_t>(
                   stackArgumentAddress(registers.rsp, location));
}

std::optional<Address> setBytes(const Field &field, const FieldValue &value,
                                Registers &registers) {
  const bool isString = field.kind == Field::Kind::String;
  std::uint64_t &pointer = wordAt(field.pointer, registers);
  const Address address =
      heap.allocateArgument(value.size + (isString ? 1 : 0), pointer);
  if (address == 0)
    return std::nullopt;
  char *bytes = pointerAt<char>(address);
  std::fill(bytes + value.bytes.copy(bytes, value.size), bytes + value.size,
            FieldValue::filler);
  if (isString)
    bytes[value.size] = 0;
  else
    wordAt(field.length, registers) = value.size;
  return pointer = address;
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
  // So that it asks for its position.
  stream._offset = -1;
  return setUnread(unread->descriptor,
                   unread->pushedBack.size() + unread->buffered.size(), bytes);
}

bool setExternal(const Field &field, std::string_view bytes,
                 Registers &registers, FILE *standardInput) {
  const std::uint64_t word = field.kind == Field::Kind::StandardInput
                                 ? 0
                                 : wordAt(field.pointer, registers);
  switch (field.kind) {
  case Field::Kind::File: {
    Node *file = findPlace(AT_FDCWD, pointerAt<char>(word)).node;
    return file && setContent(*file, 0, bytes);
  }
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

std::optional<Address> setArgument(const Field &field, const FieldValue &value,
                                   Registers &registers,
                                   Address standardInput) {
  if (field.isInMemory())
    return setBytes(field, value, registers);
  if (!setExternal(field, value.bytes, registers,
                   pointerAt<FILE>(standardInput)))
    return std::nullopt;
  return 0;
}

} // namespace invivo::sandbox
