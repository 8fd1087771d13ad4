// StackWalker starts at an anchor, and finds a site at each return address. Here the youngest compiled frames may have
// no anchor yet, and may be half built. Nothing is taken on trust: a run of compiled frames must end at the entry stub.
#include "tools/sampler/walk.h"

#include <unwind.h>

#include <atomic>
#include <csetjmp>

#include "jit/positions.h"
#include "runtime/frames/compiled_frame.h"
#include "runtime/threads/details.h"
#include "runtime/threads/observer.h"
#include "runtime/threads/suspended_frames.h"
#include "vm/interpreter/sampled.h"

namespace demi::sampler {
namespace {

// More than any kernel has, with the handler's own. Deeper C++ is the VM's, which has an anchor.
constexpr int kMostCFrames = 32;
constexpr int kRbxInDwarf = 3;

constinit thread_local std::atomic<sigjmp_buf*> way_out = nullptr;

struct Machine {
  uintptr_t address = 0;
  uintptr_t stack_pointer = 0;
  uintptr_t rbx = 0;
};

// The generated code that has called the interrupted C function, with its address inside that call; or zeros.
Machine find_generated_caller() {
  struct Search {
    Machine found;
    int frames = 0;
  } search;
  auto visit = [](_Unwind_Context* frame, void* argument) {
    auto& [found, frames] = *static_cast<Search*>(argument);
    uintptr_t address = _Unwind_GetIP(frame);
    if (kCodeRegion.contains(address)) found = {address - 1, _Unwind_GetCFA(frame), _Unwind_GetGR(frame, kRbxInDwarf)};
    bool is_over = found.address != 0 || is_in_sampled_interpreter(address) || ++frames == kMostCFrames;
    return is_over ? _URC_NORMAL_STOP : _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, &search);
  return search.found;
}

__attribute__((no_sanitize("address", "undefined"))) uintptr_t word_at(const uintptr_t* slot) { return *slot; }

class Walk {
 public:
  Walk(const Thread& thread, Sample& sample, std::span<Spot> spots) : thread_(thread), sample_(sample), spots_(spots) {}

  void run(Machine at) {
    if (is_in_sampled_interpreter(at.address)) {
      sample_.work = Work::kJava;
    } else if (!add_unanchored(at)) {
      return;
    }
    const Anchor* anchor = thread_.anchor;
    for (const InterpretedFrame* frame = thread_.top_frame;; frame = frame == thread_.frames ? nullptr : frame - 1) {
      for (; anchor != nullptr && anchor->top_frame >= frame; anchor = anchor->previous) {
        if (!add_callers(anchor->return_slot)) return;
      }
      // A continuation's older frames may still be in the heap, where a signal handler must not look.
      if (thread_.mount != nullptr && frame == thread_.mount->entry) return static_cast<void>(stop(Extent::kTruncated));
      if (frame == nullptr || !add({low_address(frame->method), sampled_bci(*frame)})) return;
    }
  }

 private:
  // Each of these returns whether the walk goes on.
  bool add_unanchored(Machine at) {
    if (const CompiledCode* code = code_at(at.address)) {
      sample_.work = Work::kJava;
      return add(*code, jit::address_to_blame(*code, at.address)) && add_callers(return_slot(at));
    }
    sample_.leaf = at.address;
    if (!kCodeRegion.contains(at.address)) {
      // Only a thread whose frames are all anchored may block or collect.
      if (thread_.details->is_running != kIsRunning || current_chore != Chore::kNone) return true;
      at = find_generated_caller();
    }
    if (at.address == 0 || jit::is_in_entry_stub(at.address)) return true;
    const uintptr_t* slot = return_slot(at);
    // An anchor that lies below that slot is this exit's own.
    if (thread_.anchor != nullptr && reinterpret_cast<const uintptr_t*>(thread_.anchor) < slot) return true;
    sample_.work = Work::kJava;
    const CompiledCode* caller = code_at(at.address);
    return (caller == nullptr || add(*caller, at.address)) && add_callers(slot);
  }

  // Only the youngest may be at anything but a Java call, and so have less than its whole frame.
  bool add_callers(const uintptr_t* slot) {
    for (bool is_youngest = true;; is_youngest = false) {
      uintptr_t call = word_at(slot++) - 1;
      const CompiledCode* code = code_at(call);
      if (code == nullptr) return jit::is_in_entry_stub(call) || stop(Extent::kUnknown);
      if (!add(*code, call)) return false;
      slot = is_youngest ? return_slot({call, reinterpret_cast<uintptr_t>(slot)}) : slot + code->frame_words;
    }
  }

  bool add(const CompiledCode& code, uintptr_t address) {
    return add({static_cast<uint32_t>(address), jit::compilation_of(code)});
  }
  bool add(Spot spot) {
    if (sample_.depth == spots_.size()) return stop(Extent::kTruncated);
    spots_[sample_.depth++] = spot;
    return true;
  }
  bool stop(Extent extent) {
    sample_.extent = extent;
    return false;
  }

  static const uintptr_t* return_slot(Machine at) { return jit::return_slot_at(at.address, at.stack_pointer, at.rbx); }

  const Thread& thread_;
  Sample& sample_;
  std::span<Spot> spots_;
};

}  // namespace

// The unwinder fills a table on its first use.
void prepare_walks() { find_generated_caller(); }

void walk_stack(const Thread& thread, const ucontext_t& context, Sample& sample, std::span<Spot> spots) {
  auto value_of = [&](int reg) { return static_cast<uintptr_t>(context.uc_mcontext.gregs[reg]); };
  sigjmp_buf here;
  if (sigsetjmp(here, 0) == 0) {
    way_out = &here;
    Walk(thread, sample, spots).run({value_of(REG_RIP), value_of(REG_RSP), value_of(REG_RBX)});
  } else {
    sample.depth = 0;
    sample.extent = Extent::kUnknown;
  }
  way_out = nullptr;
  if (Chore chore = current_chore; chore != Chore::kNone)
    sample.work = chore == Chore::kCollecting ? Work::kCollecting : Work::kCompiling;
}

void abandon_any_walk() {
  if (sigjmp_buf* place = way_out) siglongjmp(*place, 1);
}

}  // namespace demi::sampler
