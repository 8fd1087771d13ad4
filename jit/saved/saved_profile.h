// A method's profile, with those of the callees that quick code has inlined, as bytes that name classes by identity.
#pragma once

#include <string>

#include "jit/saved/answers.h"

namespace demi::jit {

// Empty if it cannot be saved.
std::string pack_profile(const MethodProfile& profile);

// Adds it to this run's. `in` is past the premises, which hold.
void unpack_profile(Unpacker& in, const Answers& answers);

}  // namespace demi::jit
