// Puts saved code and profiles to use, each as soon as its premises hold, and saves this run's for the next.
//
// Full code counts nothing, so it would never notice that it was made for other inputs. It is therefore *trusted* only
// until the program has run so long that compiling it all again would be a small part of that. Then all full code is
// discarded with all profiles, and the run learns its own. Quick code goes on being taken from the cache.
//
// Each function does nothing unless Options::uses_saved_code. All may collect.
#pragma once

#include <optional>
#include <string>

#include "jit/request.h"
#include "runtime/threads/thread.h"

namespace demi::jit {

// Before boot.
void prepare_warm_start(const Options& options);

// Whether an earlier run has left any.
bool has_saved_work();
// Uses what has become usable, if it is time to look. Returns the time of the next look, if there is to be one.
std::optional<int64_t> use_saved_work(Thread& thread);
// The same for one entry, at once.
void use_saved_work(Thread& thread, const Request& request);

// Whether a compilation that starts now should note its premises.
bool wants_code_saved();
// The bytes are pack_code()'s, and the code has been installed.
void save_code(Thread& thread, const Request& request, std::string_view bytes, int64_t compile_nanos);

}  // namespace demi::jit
