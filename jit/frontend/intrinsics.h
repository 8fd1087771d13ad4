// Methods of the class library that the compiler knows the meaning of. Each file in intrinsics/ has a table of them.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "jit/frontend/operations.h"
#include "vm/library/jdk.h"

namespace demi::jit {

struct IntrinsicCall {
  Operations& ops;
  Builder& builder;
  Method& callee;
  // The receiver, if there is one, is first and is not null.
  Arguments arguments;

  Node& operator[](size_t index) const { return *arguments[index]; }
  Type result_type() const { return stack_type(callee.result_type); }
  // What an intrinsic with no result returns.
  Node* done() const { return &builder.graph().null(); }
  // Goes on with `finish` if the comparison holds, and else calls the method: by deoptimizing, until that has happened.
  Node* or_call(const Comparison& comparison, const std::function<Node*()>& finish) const;
};

struct Intrinsic {
  KnownClass& holder;
  // A name that ends in a star matches any that starts so, and the descriptor is a pattern: see fits_pattern().
  std::string_view name;
  std::string_view descriptor;
  // Null if it has added no effect and the method should be called after all. It must not guard after an effect.
  Node* (*expand)(const IntrinsicCall&);
  // It gives way only through or_call(), and so is expanded even where it has failed.
  bool calls_on_failure = false;
  Releases releases{};

  bool matches(const Method& method) const;
};

class IntrinsicTable {
 public:
  explicit IntrinsicTable(std::span<const Intrinsic> intrinsics) noexcept;

  static const IntrinsicTable* newest() { return newest_; }
  const IntrinsicTable* next() const { return next_; }
  std::span<const Intrinsic> intrinsics() const { return intrinsics_; }

 private:
  static inline constinit const IntrinsicTable* newest_ = nullptr;

  std::span<const Intrinsic> intrinsics_;
  const IntrinsicTable* next_;
};

// Null if the method is no intrinsic, or has declined.
Node* expand_intrinsic(Operations& ops, Method& callee, Arguments arguments);

// What expand_intrinsic() does for a kernel in pieces.
Node* call_in_pieces(const IntrinsicCall& call);

// A builtin that needs no frame and never collects is called as the C++ function that it is.
bool is_leaf_builtin(const Method& method);
Node* call_leaf_builtin(Builder& builder, const Method& callee, Arguments arguments);

// After Integer.valueOf and its kin: whichever box that gave, it holds the argument.
void note_boxing(Builder& builder, const Method& callee, Arguments arguments, Node* result);

}  // namespace demi::jit
