// Running demi-lab, and reading its result.
#pragma once

#include <gtest/gtest.h>

#include "tests/support/java.h"
#include "tools/lab/results/results.h"

namespace demi::lab {

inline host::Outcome lab(const Words& arguments) { return test::run({Words{test::built("demi-lab")} + arguments}); }

template <typename Body>
Body result_of(Words arguments, int status = 0) {
  arguments.insert(arguments.begin() + 1, "--format=json");
  host::Outcome outcome = lab(arguments);
  EXPECT_EQ(outcome.status, status) << outcome.err << outcome.out;
  return std::get<Body>(parse_result(outcome.out).body);
}

}  // namespace demi::lab
