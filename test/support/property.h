// RapidCheck, always from the same seed.
#pragma once

#include "test/support/catch.h"

#include <rapidcheck.h>

#include <sstream>

namespace invivo::test {

template <class Property> void checkProperty(Property property) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = 200;
  const auto result = rc::detail::checkTestable(
      std::move(property), rc::detail::TestMetadata(), parameters);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  INFO(message.str());
  CHECK(result.template is<rc::detail::SuccessResult>());
}

} // namespace invivo::test
