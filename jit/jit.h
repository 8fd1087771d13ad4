// The JIT, as the launcher and the report see it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "jit/options.h"
#include "runtime/base/events.h"
#include "runtime/records/class.h"

namespace demi::jit {

// Sets the_compiler. Call it before boot; the first compiler thread starts when there is work for it.
void start_jit(const Options& options);
// After boot. If an earlier run has saved code, a thread begins to install it without waiting for a hot method.
void start_saved_work();

std::vector<std::string_view> strategy_names();
std::vector<std::string_view> optional_pass_names();

// For the SIGSEGV handler, with its ucontext_t. True if the fault was a null check in compiled code: the context then
// resumes in the code that deals with it.
bool handle_fault(void* context);
// The compiled method or the stub that holds an address, or empty. Safe in a fatal signal's handler.
std::string describe_code_address(uintptr_t address);

// A piece of machine code as it is now, patches included.
struct CodeListing {
  struct Position {
    uint32_t offset;
    // The innermost method, if inlined.
    const Method* method;
    int bci;
    // The inlined calls that lead there, the compiled method's first.
    std::vector<Event::Caller> callers;
  };
  // An address that the code mentions: a class, a method's entry, a stub, a selector.
  struct Name {
    uint64_t address;
    std::string text;
  };
  std::string title;
  // Null for a stub.
  const Method* method;
  // "quick", "full" or "stub".
  std::string_view tier;
  uint32_t compilation;
  // The head of the loop at which the code is entered, or -1.
  int loop_bci;
  CodeAddress address;
  std::vector<uint8_t> bytes;
  // Ascending; each holds until the next.
  std::vector<Position> positions;
  std::vector<Name> names;
};

// All installed code, and the inline caches and stubs that it calls. Needs Options::keep_listings.
std::vector<CodeListing> inspect_code();
// Any code may name these, beside what its listing names.
std::vector<CodeListing::Name> stub_names();
// Compiles a method that has run, even one with no profile, in the full tier and on this thread, unless it has code.
// False if it is refused.
bool compile_now(Thread& thread, Method& method);

}  // namespace demi::jit
