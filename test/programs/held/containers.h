#pragma once

#include <span>
#include <string>
#include <vector>

int takeString(const std::string &text);
int takeView(std::string_view text);
int takeSpan(std::span<const char> bytes);
int takeVector(const std::vector<char> &bytes);
int takeRange(std::vector<char>::const_iterator first,
              std::vector<char>::const_iterator last);
