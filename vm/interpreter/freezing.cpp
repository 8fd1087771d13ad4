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

template <typename T>
constexpr size_t kWordsIn = sizeof(T) / sizeof(Value);

[[gnu::noinline]] bool is_in_monitor(const Scope& innermost) {
  for (const Scope* scope = &innermost; scope != nullptr; scope = scope->caller()) {
    if (scope->method->is_synchronized() || is_in_locked_region(*scope->method, scope->bci)) return true;
  }
  return false;
}

// The code has a keeper.
bool is_in_monitor(CompiledCode& code, const Site& site) {
  using enum CompiledCode::Locking;
  std::atomic<CompiledCode::Locking>& known = code.locking[&site - code.sites.data()];
  if (known == kUnknown) known = is_in_monitor(code.scopes[site.scope]) ? kInMonitor : kNoMonitor;
  return known == kInMonitor;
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

// Most of these runs are of a few elements, for which a call of memcpy costs more than the copying. So does a string
// instruction: the empty asm keeps the compiler from both.
template <typename T>
T* copy_short(const T* from, const T* end, T* to) {
  for (; from != end; ++from) {
    T element = *from;
    asm("" : "+r"(element));
    *to++ = element;
  }
  return to;
}

}  // namespace

// It has its own cursors, which stay in registers, and gives them back at the end.
class Freezer::PieceWriter {
 public:
  explicit PieceWriter(Freezer& freezer)
      : freezer_(freezer),
        piece_(*new (freezer.end_.words) Piece),
        next_word_(freezer.end_.words + kWordsIn<Piece>),
        next_reference_(freezer.end_.references),
        link_(&piece_.first_hole) {}

  Piece& piece() const { return piece_; }
  // These two return where the words are.
  Value* add_words(const Value* first, const Value* end) {
    return std::exchange(next_word_, std::copy(first, end, next_word_));
  }
  Value* skip_words(size_t count) { return std::exchange(next_word_, next_word_ + count); }

  // The place is among the words that have been added.
  void add_hole(Ref& place, Ref value) {
    if (std::bit_cast<uint32_t>(value) == 0) return;
    link_to(&place - reinterpret_cast<Ref*>(&piece_));
    link_ = &place;
    *next_reference_++ = value;
  }
  void add_keeper(Ref keeper) {
    if (keeper_count_ == 0 || keepers_[keeper_count_ - 1] != keeper) keepers_[keeper_count_++] = keeper;
  }

  void finish(bool holds_monitor) {
    link_to(0);
    Ref* end = copy_short(keepers_.data(), keepers_.data() + keeper_count_, next_reference_);
    piece_.words = next_word_ - freezer_.end_.words;
    piece_.references = end - freezer_.end_.references;
    piece_.holds_monitor = holds_monitor;
    freezer_.end_ = {next_word_, end, freezer_.end_.locking_pieces + (holds_monitor ? 1 : 0)};
  }

 private:
  void link_to(uint32_t hole) { std::memcpy(link_, &hole, sizeof hole); }

  Freezer& freezer_;
  Piece& piece_;
  Value* next_word_;
  Ref* next_reference_;
  void* link_;
  std::array<Ref, kPieceFrames> keepers_;
  size_t keeper_count_ = 0;
};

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
  Value* words = frames.words_at(state.used_words += word_count());
  Ref* references = frames.references_at(state.used_references += reference_count());
  state.locking_pieces += end_.locking_pieces;
  std::copy(words_.get(), end_.words, words);
  Cards::store_in_bulk(references, reference_count() * sizeof(Ref),
                       [&] { copy_short(references_.get(), end_.references, references); });
}

// Enough even if each word of the native stack were a frame, and each frame a piece. What is not used is not touched.
// A piece has no more references than words.
void Freezer::reserve(const Thread& thread) {
  const Mount& mount = *thread.mount;
  size_t native_words = (mount.native_frame - address_of(__builtin_frame_address(0))) / sizeof(Value);
  size_t most = native_words * (1 + kWordsIn<Piece> + std::popcount(kSurviving)) + kWordsIn<Registers> +
                (thread.top_frame - mount.entry) *
                    (kWordsIn<Piece> + kWordsIn<KeptFrame>)+(end_of(*thread.top_frame) - mount.entry->slots);
  if (most <= capacity_) return;
  capacity_ = 2 * most;
  words_ = std::make_unique_for_overwrite<Value[]>(capacity_);
  references_ = std::make_unique_for_overwrite<Ref[]>(capacity_);
}

void Freezer::copy_frames(Thread& thread, Pause pause) {
  reserve(thread);
  end_ = {words_.get(), references_.get(), 0};
  lacking_keepers_.clear();
  const Mount& mount = *thread.mount;
  InterpretedFrame* frame = thread.top_frame - (pause == Pause::kYield && thread.top_frame != mount.entry ? 1 : 0);
  for (Anchor* anchor = thread.anchor; anchor != mount.anchor || frame != mount.entry;) {
    const InterpretedFrame* base = anchor != mount.anchor ? anchor->top_frame : mount.entry;
    if (frame != base) {
      frame = copy_interpreted_piece(thread, frame, base);
    } else {
      copy_run(*anchor, pause == Pause::kMonitorEntry && word_count() == 0);
      anchor = anchor->previous;
    }
  }
}

void Freezer::copy_run(Anchor& anchor, bool is_at_monitor) {
  CompiledFrame frame(anchor);
  if (!frame) return;
  Cursors before = end_;
  copy_compiled_piece(frame, is_at_monitor, kPieceFrames);
  if (!frame) return;
  end_ = before;
  for (frame = CompiledFrame(anchor); frame;)
    copy_compiled_piece(frame, std::exchange(is_at_monitor, false), kFinePieceFrames);
}

// Leaves `frame` at the caller of the piece's oldest. That frame's registers go with its own piece, wherever they lie.
void Freezer::copy_compiled_piece(CompiledFrame& frame, bool is_at_monitor, int most_frames) {
  PieceWriter out(*this);
  out.piece().is_at_monitor = is_at_monitor;
  uint32_t kept = out.piece().kept_registers();
  std::array<Value*, std::tuple_size_v<Registers>> register_places;
  for (uint32_t rest = kept; rest != 0; rest &= rest - 1) {
    *(register_places[std::countr_zero(rest)] = out.skip_words(1)) = frame.register_at(std::countr_zero(rest));
  }
  auto* first = reinterpret_cast<Value*>(frame.return_slot());
  Value* copy = out.skip_words(0);
  bool holds_monitor = false;
  int count = 0;
  do {
    const Site& site = frame.site();
    CompiledCode& code = frame.code();
    Value* stack = frame.stack();
    out.add_words(stack - 1, stack + (site.has_frame ? code.frame_words : 0));
    for (uint16_t slot : std::span(code.reference_slots.data() + site.first_reference, site.reference_count))
      out.add_hole(copy[stack + slot - first].as_ref, stack[slot].as_ref);
    for (uint32_t rest = site.reference_registers; rest != 0; rest &= rest - 1) {
      // Unless a younger frame of this piece has saved it, it has the value that it had where the piece began.
      Value* home = &frame.register_at(std::countr_zero(rest));
      Value* place = home >= first && home < stack ? copy + (home - first) : register_places[std::countr_zero(rest)];
      out.add_hole(place->as_ref, home->as_ref);
    }
    out.piece().result_type = code.method->result_type;
    if (const Ref* keeper = code.keeper.load(std::memory_order_acquire); keeper != nullptr && *keeper != nullptr) {
      out.add_keeper(*keeper);
      holds_monitor |= is_in_monitor(code, site);
    } else {
      lacking_keepers_.push_back(&code);
    }
    frame.step_to_caller();
  } while (frame && ++count < most_frames && reinterpret_cast<Value*>(frame.return_slot()) - first < kPieceWords);
  oldest_return_slot_ = frame.return_slot();
  out.finish(holds_monitor);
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
  PieceWriter out(*this);
  out.piece().interpreted_frames = count;
  out.skip_words(count * kWordsIn<KeptFrame>);
  Value* slots = out.add_words(oldest->slots, end);
  bool holds_monitor = false;
  for (size_t i = 0; i < count; ++i) {
    const InterpretedFrame& frame = oldest[i];
    auto first_slot = static_cast<uint32_t>(frame.slots - oldest->slots);
    KeptFrame& kept = out.piece().frames()[i] = {frame.method, frame.bci, nullptr, first_slot, frame.step};
    out.add_hole(kept.locked, frame.locked);
    const FrameMap& map = map_of(frame);
    for (uint32_t index : map.reference_slots) {
      if (frame.slots + index < own_end(&frame))
        out.add_hole(slots[first_slot + index].as_ref, frame.slots[index].as_ref);
    }
    if (frame.method->holder->is_collectable) out.add_keeper(frame.method->holder->mirror);
    holds_monitor |= frame.locked != nullptr || map.is_in_locked_region == true;
  }
  out.finish(holds_monitor);
  return oldest - 1;
}

bool Freezer::fits(const SuspendedFrames& frames) const {
  return frames.references != nullptr &&
         kWordsIn<Suspension> + frames.state().used_words + word_count() <= static_cast<size_t>(frames.words->length) &&
         frames.state().used_references + reference_count() <= static_cast<size_t>(frames.references->length);
}

[[gnu::noinline]] bool Freezer::make_room(Thread& thread) const {
  SuspendedFrames frames(thread.mount->continuation());
  Suspension state = frames.is_empty() ? Suspension{} : frames.state();
  return enlarge<Value>(thread, continuation_layout.words, primitive_array_class(Type::kLong),
                        kWordsIn<Suspension> + state.used_words + word_count(), state.used_words,
                        kWordsIn<Suspension>) &&
         enlarge<Ref>(thread, continuation_layout.references, array_class_of(jdk::object.get()),
                      state.used_references + reference_count(), state.used_references, 0);
}

}  // namespace demi
