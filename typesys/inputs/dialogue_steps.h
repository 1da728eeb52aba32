// What a program's peers do on their connections, as the bytes of an input.
//
// Each step opens with a mark, such as "\xff<s03>\xfe": a verb and a peer's
// number. Bytes in front of the first mark are a message of peer 0, so a file
// with one request is a dialogue too. Marks, unlike lengths, survive any change
// to the bytes between them.
//
// The virtual system reads this, so nothing here allocates or throws.
#pragma once

#include <string_view>

namespace invivo {

/// Images hold these letters.
enum class Verb : char {
  /// On a stream, an empty message only opens the connection.
  Send = 's',
  Close = 'c',
  Reset = 'r',
  /// For as many seconds as its number says.
  Wait = 'w',
  /// What the program has sent. No input holds it.
  Reply = 'p',
};

inline constexpr unsigned mostPeers = 100;
inline constexpr std::size_t markSize = 7;

struct DialogueStep {
  Verb verb = Verb::Send;
  unsigned peer = 0;
  std::string_view bytes;

  bool operator==(const DialogueStep &) const = default;
};

inline bool startsWithMark(std::string_view text) {
  const auto isDigit = [](char letter) {
    return letter >= '0' && letter <= '9';
  };
  return text.size() >= markSize && text.starts_with("\xff<") &&
         std::string_view("scrw").find(text[2]) != std::string_view::npos &&
         isDigit(text[3]) && isDigit(text[4]) && text[5] == '>' &&
         text[6] == '\xfe';
}

/// Takes the first step off `rest`, which is not empty.
inline DialogueStep takeStep(std::string_view &rest) {
  DialogueStep step;
  if (startsWithMark(rest)) {
    step = {static_cast<Verb>(rest[2]), 10U * (rest[3] - '0') + rest[4] - '0'};
    rest.remove_prefix(markSize);
  }
  std::size_t end = rest.find('\xff');
  while (end != std::string_view::npos && !startsWithMark(rest.substr(end)))
    end = rest.find('\xff', end + 1);
  const std::string_view bytes = rest.substr(0, end);
  rest.remove_prefix(bytes.size());
  step.bytes = step.verb == Verb::Send ? bytes : bytes.substr(0, 0);
  return step;
}

} // namespace invivo
