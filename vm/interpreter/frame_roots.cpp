// The references in interpreted and native frames, for the collector.
#include "vm/interpreter/frame_roots.h"

#include <map>
#include <vector>

#include "runtime/base/locks.h"
#include "runtime/objects/roots.h"
#include "runtime/records/arena.h"
#include "runtime/threads/thread.h"
#include "vm/bytecode/frame_analysis.h"
#include "vm/bytecode/lock_analysis.h"
#include "vm/interpreter/translation.h"

namespace demi {
namespace {

using SlotList = std::vector<uint32_t>;

SlotList reference_arguments(const Method& method) {
  SlotList references;
  uint32_t slot = 0;
  if (!method.is_static()) references.push_back(slot++);
  for_each_parameter(method.descriptor, [&](Type type, std::string_view /*descriptor*/) {
    if (type == Type::kRef) references.push_back(slot);
    slot += slot_count(type);
  });
  return references;
}

SlotList reference_slots(Method& method, int bci) {
  const Translation& translation = Translation::of(method);
  if (translation.entries == nullptr) return reference_arguments(method);
  SlotList references;
  for (uint32_t slot = method.max_locals; slot < translation.stack_base; ++slot) references.push_back(slot);
  uint32_t slot = translation.stack_base - method.max_locals;
  for (Type type : FrameAnalysis::of(method).slots_at(bci)) {
    if (type == Type::kRef) references.push_back(slot);
    ++slot;
  }
  return references;
}

// Frames keep being found at the same few places. The collector needs no lock for it, since no holder blocks.
Mutex cache_lock{Rank::kFrameMaps};
auto& cache() {
  static std::map<std::pair<const Method*, uint32_t>, FrameMap> map;
  return map;
}

const UnloadHook kHook([] { std::erase_if(cache(), [](const auto& entry) { return is_dying(entry.first.first); }); });

FrameMap& cached_map(const InterpretedFrame& frame) {
  auto [place, is_new] = cache().try_emplace({frame.method, frame.bci});
  if (is_new) place->second.reference_slots = reference_slots(*frame.method, static_cast<int>(frame.bci));
  return place->second;
}

void visit_frames(Thread& thread, RootVisitor& visitor) {
  if (thread.top_frame == nullptr) return;
  for (InterpretedFrame* frame = thread.frames; frame <= thread.top_frame; ++frame) {
    Ref mirror = frame->method->holder->mirror;
    if (visitor.pass == RootVisitor::kMarking) visitor.visit(mirror);
    for_each_reference(*frame, cached_map(*frame), frame == thread.top_frame, [&](auto& held) { visitor.visit(held); });
  }
}

}  // namespace

const FrameMap& map_of(const InterpretedFrame& frame) {
  std::lock_guard guard(cache_lock);
  FrameMap& map = cached_map(frame);
  if (!map.is_in_locked_region)
    map.is_in_locked_region = is_in_locked_region(*frame.method, static_cast<int>(frame.bci));
  return map;
}

void initialize_interpreter() { visit_interpreted_frames = visit_frames; }

}  // namespace demi
