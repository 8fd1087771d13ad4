// The StackMapTable of a method (JVMS 4.7.4), and the state that the type checker compares with it.
#pragma once

#include <vector>

#include "vm/verifier/types.h"

namespace demi {

// The types of the slots before some instruction. The locals past the last are kTop.
struct TypeState {
  std::vector<SlotType> locals;
  std::vector<SlotType> stack;
  bool is_this_uninitialized = false;
};

class StackMaps {
 public:
  // `starts` tells at which offsets instructions begin.
  StackMaps(TypeSystem& types, const Method& method, const std::vector<bool>& starts);

  TypeState initial_state() const { return state_of(initial_); }
  bool has_frame(int bci) const { return frame_at(bci) != nullptr; }
  TypeState state_at(int bci) const { return state_of(*frame_at(bci)); }
  // Rejects a transfer to `bci` unless a frame is there, and the state fits it.
  void check_transfer(const TypeState& state, std::span<const SlotType> stack, int bci) const;

 private:
  // Frames share their locals, as a tree of lists from the last slot back, so that they take no more memory than the
  // attribute does. Node zero is the empty list.
  struct Local {
    SlotType type;
    uint32_t previous = 0;
    uint32_t count = 0;
    bool has_uninitialized_this = false;
  };
  struct Frame {
    int bci = -1;
    uint32_t last_local = 0;
    std::vector<SlotType> stack{};
    bool is_this_uninitialized = false;
  };

  Frame read_frame(CheckedReader& in, const Frame& previous);
  SlotType read_type(CheckedReader& in);
  void add_local(Frame& frame, SlotType type);
  void add_operand(Frame& frame, SlotType type) const;
  void chop_local(Frame& frame) const;
  const Frame* frame_at(int bci) const;
  TypeState state_of(const Frame& frame) const;

  TypeSystem& types_;
  const Method& method_;
  const std::vector<bool>& starts_;
  std::vector<Local> locals_{1};
  Frame initial_;
  // By offset.
  std::vector<Frame> frames_;
};

}  // namespace demi
