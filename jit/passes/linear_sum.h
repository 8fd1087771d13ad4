// An int as a constant plus multiples of a few other ints, which tells how far apart two indexes are.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "jit/ir/node.h"

namespace demi::jit {

// It wraps round as ints do.
class LinearSum {
 public:
  struct Term {
    Node* node;
    uint32_t factor;
    bool operator==(const Term&) const = default;
  };

  LinearSum() = default;
  // Null stands for zero, and a long is one term.
  explicit LinearSum(Node* value) {
    if (value == nullptr || add(*current(value), 1, kDepth)) return;
    terms_[0] = {current(value), 1};
    count_ = 1;
    constant_ = 0;
  }

  std::span<const Term> terms() const { return std::span(terms_).first(count_); }
  int32_t constant() const { return static_cast<int32_t>(constant_); }
  void add_constant(int32_t value) { constant_ += value; }

  // The other less this one, if that is always the same.
  std::optional<int32_t> distance_to(const LinearSum& other) const {
    if (!std::ranges::equal(terms(), other.terms())) return std::nullopt;
    return static_cast<int32_t>(other.constant_ - constant_);
  }

 private:
  static constexpr int kDepth = 5;

  // False if there are too many terms.
  bool add(Node& value, uint32_t factor, int depth) {
    if (value.type != Type::kInt) return add_term(value, factor);
    if (value.is_constant()) {
      constant_ += factor * value.as_int();
      return true;
    }
    auto part = [&](size_t input, uint32_t times) { return add(*current(value.inputs[input]), times, depth - 1); };
    if (depth == 0) return add_term(value, factor);
    if (value.is(Op::kAdd)) return part(0, factor) && part(1, factor);
    if (value.is(Op::kSub)) return part(0, factor) && part(1, -factor);
    if (value.is(Op::kNeg)) return part(0, -factor);
    if (value.is(Op::kMul) && value.input(1).is_constant()) return part(0, factor * value.input(1).as_int());
    if (value.is(Op::kShl) && value.input(1).is_constant()) return part(0, factor << (value.input(1).as_int() & 31));
    return add_term(value, factor);
  }

  bool add_term(Node& node, uint32_t factor) {
    size_t at = 0;
    while (at < count_ && terms_[at].node->id < node.id) ++at;
    if (at < count_ && terms_[at].node == &node) {
      terms_[at].factor += factor;
      return true;
    }
    if (count_ == terms_.size()) return false;
    for (size_t i = count_++; i > at; --i) terms_[i] = terms_[i - 1];
    terms_[at] = {&node, factor};
    return true;
  }

  // In the order of their ids.
  std::array<Term, 4> terms_{};
  size_t count_ = 0;
  uint32_t constant_ = 0;
};

}  // namespace demi::jit
