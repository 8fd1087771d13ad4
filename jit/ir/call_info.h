// How a Call node reaches its target. Its inputs are the arguments, one for each value.
#pragma once

#include <array>
#include <string_view>

#include "runtime/records/class.h"

namespace demi {
struct CallTarget;
}

namespace demi::jit {

class InlineCache;

enum class CallForm : uint8_t {
  // A call instruction that is kept pointing at `method`.
  kDirect,
  // Through the entry in the record of `method`.
  kEntry,
  // Through the receiver's vtable or interface table, as `target` says.
  kTable,
  // To the method that a search of the hierarchy finds.
  kLookup,
  // To the stub of `cache`.
  kCache,
  // Through the entry of the method whose record is one more input, after the arguments.
  kComputed,
  // To the VM, for the native `method`. The arguments are on the stack, as the slots of its frame.
  kNative,
  // To the C function whose address is one more input, with the thread blocked. The arguments fit in registers.
  kForeign,
};

inline constexpr std::array<std::string_view, 8> kCallFormNames{"direct", "entry",    "table",  "lookup",
                                                                "cache",  "computed", "native", "foreign"};

struct CallInfo {
  CallForm form;
  Method* method = nullptr;
  const CallTarget* target = nullptr;
  InlineCache* cache = nullptr;
  // Whether an exception must not simply pass through this frame, since it has handlers here or holds a lock. Without a
  // MayThrow, the frame is then deoptimized.
  bool intercepts_exceptions = false;
};

}  // namespace demi::jit
