#include "jit/saved/saved_profile.h"

#include <vector>

#include "vm/profile/profile.h"

namespace demi::jit {
namespace {

struct SavedTally {
  Answer profile;
  Answer klass;
  uint16_t bci;
  uint16_t slot;
  uint32_t count;
};

void add_tallies(const MethodProfile& profile, Premises& premises, std::vector<SavedTally>& all) {
  Answer own = premises.of(profile);
  for (auto [bci, slot, count, klass] : profile.tallies()) {
    // The compiler takes a class that is not linked for one that does not come.
    all.push_back({own, klass != nullptr ? premises.of(*klass, ClassState::kLinked) : kNoAnswer, bci, slot, count});
  }
  for (auto [bci, callee] : profile.callees()) {
    premises.of_callee(profile, bci, *callee);
    add_tallies(*callee, premises, all);
  }
}

}  // namespace

std::string pack_profile(const MethodProfile& profile) {
  Premises premises(true);
  premises.of(*profile.method().holder, ClassState::kLinked);
  std::vector<SavedTally> tallies;
  add_tallies(profile, premises, tallies);
  Packer out;
  if (!premises.is_complete() || !pack_premises(premises, out)) return {};
  out.put<SavedTally>(tallies);
  return std::move(out.bytes);
}

void unpack_profile(Unpacker& in, const Answers& answers) {
  for (auto [profile, klass, bci, slot, count] : in.take<SavedTally>())
    answers.get<MethodProfile>(profile).add(
        {bci, slot, count, klass != kNoAnswer ? &answers.get<Class>(klass) : nullptr});
}

}  // namespace demi::jit
