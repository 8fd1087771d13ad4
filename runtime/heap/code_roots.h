// The references in compiled code. They are weak, unless a frame runs the code.
#pragma once

#include <functional>

#include "runtime/code/compiled_code.h"
#include "runtime/objects/roots.h"

namespace demi {

// Code is *settled* once a marking knows that all its objects live and will stay where they are. The pause that ends
// the marking looks only at the rest.
class CodeRoots {
 public:
  // The world is stopped for these four. The second discards code whose slot the visitor clears.
  virtual void visit(RootVisitor& visitor) = 0;
  virtual void visit_unsettled(RootVisitor& visitor) = 0;
  virtual void visit_running(CompiledCode& code, RootVisitor& visitor) = 0;
  virtual void unsettle_all() = 0;
  // Beside the program, for a few microseconds. False when all code has been looked at.
  virtual bool settle_some(const std::function<bool(Ref&)>& is_settled) = 0;

 protected:
  ~CodeRoots() = default;
};

// Null under -Xint. Set before boot.
inline CodeRoots* code_roots = nullptr;

}  // namespace demi
