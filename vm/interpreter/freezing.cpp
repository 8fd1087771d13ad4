#include "vm/interpreter/freezing.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/heap/heap.h"
#include "vm/bytecode/lock_analysis.h"
#include "vm/compiler.h"
#include "vm/interpreter/control.h"
#include "vm/interpreter/frame_roots.h"
#include "vm/library/jdk.h"
#include "vm/loader/loader.h"

namespace demi {
namespace {

// A piece ends once it has so many frames, or words. Larger ones make each switch copy frames that will not run, and
// smaller ones take more headers and more returns through the VM.
constexpr int kPieceFrames = 8;
constexpr ptrdiff_t kPieceWords = 128;
// A run of compiled frames that is too long for one piece is cut finer. A loop that suspends again and again then soon
// has few frames beneath it on the stack, and they and its callees make one piece.
constexpr int kFinePieceFrames = 2;

constexpr size_t kRefsInAWord = sizeof(Value) / sizeof(Ref);
template <typename T>
constexpr size_t kWordsIn = sizeof(T) / sizeof(Value);

[[gnu::noinline]] bool is_in_monitor(const Scope& innermost) {
  for (const Scope* scope = &innermost; scope != nullptr; scope = scope->caller()) {
    if (scope->method->is_synchronized() || is_in_locked_region(*scope->method, scope->bci)) return true;
  }
  return false;
}

// Replaces one of the continuation's arrays, unless it has that length, and keeps what it holds at its end. The first
// is no longer than it must be, for most are never replaced.
template <typename T>
bool enlarge(Thread& thread, uint32_t offset, Class& array_class, size_t length, size_t used, size_t header) {
  auto present = [&] { return as_array(thread.mount->continuation()->load_ref(offset)); };
  if (present() != nullptr && static_cast<size_t>(present()->length) >= length) return true;
  Array* larger = try_allocate_array(thread, array_class, static_cast<int32_t>(length + used / 2));
  if (larger == nullptr) return false;
  if (Array* old = present()) {
    T* place = larger->data<T>() + larger->length - used;
    std::copy_n(old->data<T>(), header, larger->data<T>());
    Cards::store_in_bulk(place, used * sizeof(T),
                         [&] { std::copy_n(old->data<T>() + old->length - used, used, place); });
  }
  thread.mount->continuation()->store_ref(offset, larger);
  return true;
}

}  // namespace

Freezer& Freezer::of_current_thread() {
  static thread_local Freezer freezer;
  return freezer;
}

// What is copied goes stale if anything is allocated, and is then copied again.
[[gnu::flatten]] bool Freezer::prepare(Thread& thread, Pause pause) {
  HandleScope scope(thread);
  for (;;) {
    copy_frames(thread, pause);
    if (lacking_keepers_.empty() && fits(SuspendedFrames(thread.mount->continuation()))) return true;
    for (CompiledCode* code : lacking_keepers_) {
      if (!scope.keep(the_compiler->keeper_of(thread, *code))) return false;
    }
    if (lacking_keepers_.empty() && !make_room(thread)) return false;
  }
}

void Freezer::commit(const SuspendedFrames& frames) const {
  Suspension& state = frames.state();
  state.used_words += words_.size();
  state.used_references += references_.size();
  state.locking_pieces += locking_pieces_;
  std::copy(words_.begin(), words_.end(), frames.words_at(state.used_words));
  Ref* place = frames.references_at(state.used_references);
  Cards::store_in_bulk(place, references_.size() * sizeof(Ref),
                       [&] { std::copy(references_.begin(), references_.end(), place); });
}

void Freezer::copy_frames(Thread& thread, Pause pause) {
  words_.clear();
  references_.clear();
  lacking_keepers_.clear();
  locking_pieces_ = 0;
  const Mount& mount = *thread.mount;
  InterpretedFrame* frame = thread.top_frame - (pause == Pause::kYield ? 1 : 0);
  for (Anchor* anchor = thread.anchor; anchor != mount.anchor || frame != mount.entry;) {
    const InterpretedFrame* base = anchor != mount.anchor ? anchor->top_frame : mount.entry;
    if (frame != base) {
      frame = copy_interpreted_piece(thread, frame, base);
    } else {
      copy_run(*anchor, pause == Pause::kMonitorEntry && words_.empty());
      anchor = anchor->previous;
    }
  }
}

void Freezer::copy_run(Anchor& anchor, bool is_at_monitor) {
  CompiledFrame frame(anchor);
  if (!frame) return;
  size_t words = words_.size();
  size_t references = references_.size();
  uint32_t locking_pieces = locking_pieces_;
  copy_compiled_piece(frame, is_at_monitor, kPieceFrames);
  if (!frame) return;
  words_.resize(words);
  references_.resize(references);
  locking_pieces_ = locking_pieces;
  for (frame = CompiledFrame(anchor); frame;)
    copy_compiled_piece(frame, std::exchange(is_at_monitor, false), kFinePieceFrames);
}

// Leaves `frame` at the caller of the piece's oldest. That frame's registers go with its own piece, wherever they lie.
void Freezer::copy_compiled_piece(CompiledFrame& frame, bool is_at_monitor, int most_frames) {
  begin_piece();
  piece().is_at_monitor = is_at_monitor;
  uint32_t kept = piece().kept_registers();
  std::array<uint8_t, std::tuple_size_v<Registers>> register_places;
  for (uint32_t rest = kept; rest != 0; rest &= rest - 1) {
    register_places[std::countr_zero(rest)] = words_.size() - piece_start_;
    words_.push_back(frame.register_at(std::countr_zero(rest)));
  }
  auto* first = reinterpret_cast<Value*>(frame.return_slot());
  auto end = [&] { return reinterpret_cast<Value*>(frame.return_slot()); };
  size_t stack_place = words_.size() - piece_start_;
  for (int count = 0; frame && count < most_frames && end() - first < kPieceWords; ++count, frame.step_to_caller()) {
    const Site& site = frame.site();
    for (uint32_t i = 0; i < site.reference_count; ++i) {
      Value* slot = frame.stack() + frame.code().reference_slots[site.first_reference + i];
      add_hole((stack_place + (slot - first)) * kRefsInAWord, slot->as_ref);
    }
    for (uint32_t rest = site.reference_registers; rest != 0; rest &= rest - 1) {
      // Unless a younger frame of this piece has saved it, it has the value that it had where the piece began.
      Value* home = &frame.register_at(std::countr_zero(rest));
      size_t place =
          home >= first && home < end() ? stack_place + (home - first) : register_places[std::countr_zero(rest)];
      add_hole(place * kRefsInAWord, home->as_ref);
    }
    note_code(frame);
  }
  words_.insert(words_.end(), first, end());
  end_piece();
}

void Freezer::note_code(const CompiledFrame& frame) {
  using enum CompiledCode::Locking;
  CompiledCode& code = frame.code();
  piece().result_type = code.method->result_type;
  const Ref* keeper = code.keeper.load(std::memory_order_acquire);
  if (keeper == nullptr || *keeper == nullptr) return lacking_keepers_.push_back(&code);
  if (keepers_.empty() || keepers_.back() != *keeper) keepers_.push_back(*keeper);
  std::atomic<CompiledCode::Locking>& locking = code.locking[&frame.site() - code.sites.data()];
  if (locking == kUnknown) locking = is_in_monitor(code.scopes[frame.site().scope]) ? kInMonitor : kNoMonitor;
  piece().holds_monitor |= locking == kInMonitor;
}

// Returns the frame beneath the piece, which is `base` at the lowest.
[[gnu::noinline]] InterpretedFrame* Freezer::copy_interpreted_piece(const Thread& thread, InterpretedFrame* youngest,
                                                                    const InterpretedFrame* base) {
  // The arguments of a call belong to the callee.
  auto own_end = [&](const InterpretedFrame* frame) {
    return frame == thread.top_frame ? end_of(*frame) : frame[1].slots;
  };
  Value* end = own_end(youngest);
  InterpretedFrame* oldest = youngest;
  while (oldest - 1 != base && youngest - oldest + 1 < kPieceFrames && end - oldest->slots < kPieceWords) --oldest;
  size_t count = youngest - oldest + 1;
  begin_piece();
  piece().interpreted_frames = count;
  words_.resize(words_.size() + count * kWordsIn<KeptFrame>);
  size_t slots_place = words_.size() - piece_start_;
  words_.insert(words_.end(), oldest->slots, end);
  for (size_t i = 0; i < count; ++i) {
    const InterpretedFrame& frame = oldest[i];
    auto first_slot = static_cast<uint32_t>(frame.slots - oldest->slots);
    KeptFrame& kept = piece().frames()[i] = {frame.method, frame.bci, nullptr, first_slot, frame.step};
    add_hole(&kept.locked - reinterpret_cast<Ref*>(&piece()), frame.locked);
    const FrameMap& map = map_of(frame);
    for (uint32_t index : map.reference_slots) {
      if (frame.slots + index < own_end(&frame))
        add_hole((slots_place + first_slot + index) * kRefsInAWord, frame.slots[index].as_ref);
    }
    if (frame.method->holder->is_collectable) keepers_.push_back(frame.method->holder->mirror);
    piece().holds_monitor |= frame.locked != nullptr || map.is_in_locked_region == true;
  }
  end_piece();
  return oldest - 1;
}

void Freezer::begin_piece() {
  piece_start_ = words_.size();
  first_reference_ = references_.size();
  for (Value word : std::bit_cast<std::array<int64_t, kWordsIn<Piece>>>(Piece{})) words_.push_back(word);
}

void Freezer::add_hole(size_t place, Ref value) {
  if (value == nullptr) return;
  holes_.push_back(place);
  references_.push_back(value);
}

void Freezer::end_piece() {
  void* link = &piece().first_hole;
  holes_.push_back(0);
  for (uint32_t hole : holes_)
    std::memcpy(std::exchange(link, reinterpret_cast<Ref*>(&piece()) + hole), &hole, sizeof hole);
  for (Ref keeper : keepers_) references_.push_back(keeper);
  holes_.clear();
  keepers_.clear();
  piece().words = words_.size() - piece_start_;
  piece().references = references_.size() - first_reference_;
  locking_pieces_ += piece().holds_monitor ? 1 : 0;
}

bool Freezer::fits(const SuspendedFrames& frames) const {
  return frames.references != nullptr &&
         kWordsIn<Suspension> + frames.state().used_words + words_.size() <=
             static_cast<size_t>(frames.words->length) &&
         frames.state().used_references + references_.size() <= static_cast<size_t>(frames.references->length);
}

[[gnu::noinline]] bool Freezer::make_room(Thread& thread) const {
  SuspendedFrames frames(thread.mount->continuation());
  Suspension state = frames.is_empty() ? Suspension{} : frames.state();
  return enlarge<Value>(thread, continuation_layout.words, primitive_array_class(Type::kLong),
                        kWordsIn<Suspension> + state.used_words + words_.size(), state.used_words,
                        kWordsIn<Suspension>) &&
         enlarge<Ref>(thread, continuation_layout.references, array_class_of(jdk::object.get()),
                      state.used_references + references_.size(), state.used_references, 0);
}

}  // namespace demi
