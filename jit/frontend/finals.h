// Which fields the compiler believes will not change.
//
// Immutability is a fact about a location after its constructor, not about a field. So a final field is trusted only if
// reflection cannot set it and nobody can see its object, or its class, until it has its last value. A later write
// through JNI or Unsafe may go unseen by code that has already read the field, as JLS 17.5.3 allows.
#pragma once

#include <map>
#include <vector>

#include "runtime/records/class.h"

namespace demi::jit {

class Finals {
 public:
  // Whether the field never changes in an object that is seen from outside the constructors of its class.
  bool is_settled(const Field& field);
  // The classes whose methods its answers rest on.
  std::vector<const Class*> inspected() const;

 private:
  bool is_well_behaved(Class& klass, bool statics);

  std::map<std::pair<const Class*, bool>, bool> known_;
};

}  // namespace demi::jit
