// The few pieces of machine code that all compiled methods share.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "jit/backend/stack_depth.h"
#include "runtime/frames/compiled_frame.h"
#include "runtime/threads/thread.h"

namespace demi::jit {

// An *exit* saves every register in an Anchor and runs the C++ function of that name in execution/exits.cpp.
// clang-format off
//  stub            function           arguments in kScratch and kExtra
#define DEMI_EXITS(X) \
  X(Interpret,      interpret)         /* the method; jumped to, in place of its code */ \
  X(Native,         run_native)        /* the method; called in place of it, and saves only what a callee must */ \
  X(Prologue,       prologue)          /* likewise, when the stack check or the call count stops a method's entry */ \
  X(Lookup,         look_up)           /* the CallTarget; called in place of the method */ \
  X(Select,         select)            /* the Selector that is not in the receiver's table; likewise */ \
  X(CacheMiss,      cache_miss)        /* likewise */ \
  X(Unwind,         unwind)            /* the exception; jumped to, in place of a return */ \
  X(Deoptimize,     deoptimize)        \
  X(Stress,         stress)            \
  X(Invalidated,    invalidated)       /* written over what follows each call */ \
  X(Resume,         resume)            /* in kExtra, the frame under those to interpret */ \
  X(Poll,           stop)              \
  X(HotLoop,        hot_loop)          \
  X(Allocate,       allocate)          /* the class, and an array's length; it gives the object */ \
  X(NewException,   new_exception)     /* the inputs of that operation; it gives the object */ \
  X(Lock,           lock)              /* the object */ \
  X(Unlock,         unlock)            /* the object */
// clang-format on

#define DEMI_EXIT_ENUM(stub, function) k##stub,
enum class Stub : uint8_t {
  DEMI_EXITS(DEMI_EXIT_ENUM)
  // What all the exits share.
  kExit,
  // From C++ into compiled code.
  kEnter,
  // Is entered as a method would be, and puts suspended frames in that method's place.
  kRestore,
  // Is jumped to from an exit, and returns from that method for frames that have been suspended again.
  kLeave,
  // Leaves an anchor, and calls the C function in kExtra with the thread blocked. kScratch masks an integer result.
  kForeign,
  // Searches the interface table of the class in kExtra for the selector in kScratch, and jumps to its code.
  kInterfaceSearch,
  // These two take kScratch and one word on the stack, and change no other register. The first sets the zero flag if
  // the class in kScratch has the word among its hashed supertypes. The second records an object in a TypeProfile.
  kSuperSearch,
  kRecordType,
  kCount,
};
#undef DEMI_EXIT_ENUM

CodeAddress address_of(Stub stub);
// Stub::kCount has the end of the last.
std::string_view name_of(Stub stub);
// By offset from the first stub. Those of kEnter and kRestore mean nothing.
std::span<const StackDepth> stub_depths();

struct ExitFrame : Anchor {
  uint64_t stub;
  uintptr_t return_address;
};

// Where an exit goes on, with the anchor's registers. A null `pc` is a plain return.
struct Continuation {
  uintptr_t pc = 0;
  void* stack_pointer = nullptr;
};
using ExitHandler = Continuation (*)(Thread&, ExitFrame&);
void generate_stubs(ExitHandler run_exit);

// Calls `code` with these argument registers and stack words, and stores the result registers.
void enter_code(Thread& thread, CodeAddress code, Registers& registers, std::span<const Value> stack);

// Puts frames back on the stack, with these registers, and stores the result registers when the oldest returns. `stack`
// starts with the return address into the youngest, which goes on there, or as if it had just called `exit`.
void restore_frames(Thread& thread, std::span<const Value> stack, Registers& registers, std::optional<Stub> exit);

// --deopt-stress counts this down at each guard.
int32_t& stress_countdown();

}  // namespace demi::jit
