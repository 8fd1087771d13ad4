#include "jit/jit.h"

namespace demi::jit {

void start_jit(const Options& /*options*/) {}
std::vector<std::string_view> strategy_names() { return {"lookup", "vtable", "mono", "poly", "adaptive"}; }
std::vector<std::string_view> optional_pass_names() { return {}; }
bool handle_fault(void* /*context*/) { return false; }
std::string describe_code_address(uintptr_t /*address*/) { return {}; }
std::vector<CodeListing> inspect_code() { return {}; }
bool compile_now(Thread& /*thread*/, Method& /*method*/) { return false; }

}  // namespace demi::jit
