#include "runtime/threads/stack_walker.h"

#include <bit>
#include <vector>

#include "runtime/frames/compiled_frame.h"
#include "runtime/threads/suspended_frames.h"

namespace demi {

StackWalker::StackWalker(const Thread& thread)
    : oldest_(thread.frames),
      next_interpreted_(thread.top_frame),
      next_anchor_(thread.anchor),
      next_mount_(thread.mount) {}

StackWalker StackWalker::of_carrier(const Thread& thread) {
  StackWalker walker(thread);
  for (const Mount* mount = thread.mount; mount != nullptr; mount = mount->outer) {
    if (!mount->is_virtual_thread) continue;
    walker.next_interpreted_ = mount->entry;
    walker.step_back();
    walker.next_anchor_ = mount->anchor;
    walker.next_mount_ = mount->outer;
  }
  return walker;
}

bool StackWalker::next() {
  while (next_scope_ == nullptr) {
    if (compiled_ || (next_anchor_ != nullptr && next_anchor_->top_frame == next_interpreted_)) {
      if (compiled_) {
        compiled_.step_to_caller();
      } else {
        compiled_ = CompiledFrame(*std::exchange(next_anchor_, next_anchor_->previous));
      }
      if (compiled_) next_scope_ = &compiled_.code().scopes[compiled_.site().scope];
    } else if (is_suspended()) [[unlikely]] {
      if (next_suspended()) return true;
    } else if (next_mount_ != nullptr && next_mount_->entry == next_interpreted_) [[unlikely]] {
      begin_suspended(next_mount_->continuation());
    } else {
      interpreted_ = next_interpreted_;
      if (interpreted_ == nullptr || interpreted_ < oldest_) return false;
      step_back();
      method_ = interpreted_->method;
      bci_ = static_cast<int>(interpreted_->bci);
      return true;
    }
  }
  interpreted_ = nullptr;
  method_ = next_scope_->method;
  bci_ = next_scope_->bci;
  scope_ = std::exchange(next_scope_, next_scope_->caller());
  ++activations_;
  return true;
}

void StackWalker::begin_suspended(const Ref& continuation) {
  SuspendedFrames frames(continuation);
  continuation_ = &continuation;
  interpreted_ = nullptr;
  piece_ = frames.is_empty() ? 0 : frames.state().used_words;
  references_ = frames.is_empty() ? 0 : frames.state().used_references;
  passed_ = activations_ = 0;
}

// Takes one step. True if that has found an interpreted frame; a compiled one sets next_scope_.
bool StackWalker::next_suspended() {
  if (piece_ == 0) {
    leave_mount();
    return false;
  }
  Piece& piece = SuspendedFrames(*continuation_).piece_at(piece_);
  if (passed_ < piece.interpreted_frames) {
    const KeptFrame& frame = piece.frames()[piece.interpreted_frames - ++passed_];
    method_ = frame.method;
    bci_ = static_cast<int>(frame.bci);
    ++activations_;
    return true;
  }
  if (piece.interpreted_frames == 0 && passed_ < piece.stack().size()) {
    auto address = static_cast<uintptr_t>(piece.stack()[passed_].as_long);
    const CompiledCode& code = *code_at(address);
    const Site& site = code.site_at(address);
    passed_ += 1 + (site.has_frame ? code.frame_words : 0);
    next_scope_ = &code.scopes[site.scope];
  } else {
    piece_ -= piece.words;
    references_ -= piece.references;
    passed_ = activations_ = 0;
  }
  return false;
}

// The frame that mounted a continuation is never shown.
void StackWalker::leave_mount() {
  continuation_ = nullptr;
  if (next_mount_ == nullptr || next_mount_->is_virtual_thread) {
    next_interpreted_ = nullptr;
    next_anchor_ = nullptr;
    next_mount_ = nullptr;
  } else {
    step_back();
    next_mount_ = next_mount_->outer;
  }
}

Object* StackWalker::read_copy(const std::function<Object*(const StackWalker&)>& read) const {
  SuspendedFrames suspended(*continuation_);
  std::vector<Value> words(suspended.words_at(piece_), suspended.words_at(piece_ - suspended.piece_at(piece_).words));
  // A return address that leads to no code ends the run.
  words.emplace_back(0);
  auto& piece = *reinterpret_cast<Piece*>(words.data());
  piece.fill_holes(suspended.references_at(references_));
  std::vector<InterpretedFrame> frames(piece.interpreted_frames);
  Anchor anchor{};
  Thread view;
  if (frames.empty()) {
    piece.restore_registers(anchor.registers);
    anchor.return_slot = reinterpret_cast<uintptr_t*>(piece.stack().data());
    view.anchor = &anchor;
  } else {
    view.frames = frames.data();
    view.top_frame = piece.restore_frames(view.frames, piece.slots().data());
  }
  StackWalker copy(view);
  for (uint32_t i = 0; i < activations_; ++i) copy.next();
  return read(copy);
}

}  // namespace demi
