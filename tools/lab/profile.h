// demi-lab profile: where a plain run's time goes.
#pragma once

#include "tools/lab/program.h"
#include "tools/lab/results/profile.h"

namespace demi::lab {

struct ProfileOptions {
  // Rows in each table, which then fit one screen together. Zero is all.
  size_t top = 6;
  bool with_library = false;
};

// All but what only the run itself can tell: its status, its time and its sources.
Profile profile_of(report::Report report, const ProfileOptions& options);
Profile take_profile(const Program& program, const ProfileOptions& options);

}  // namespace demi::lab
