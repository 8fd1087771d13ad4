// A piece of compiled code as bytes that have no address of this process in them, and back.
#pragma once

#include <optional>
#include <string>

#include "jit/backend/emit.h"
#include "jit/saved/answers.h"

namespace demi::jit {

// Of code that has not been installed. Empty if it cannot be saved.
std::string pack_code(const Graph& graph, Premises& premises, const Emitted& emitted);

// `in` is past the premises, which hold. Nothing if the code cache is full.
std::optional<Emitted> unpack_code(Unpacker& in, Answers& answers);

}  // namespace demi::jit
