// The floor for a call site: the loop of DispatchLoop.java in machine code placed by hand, over objects and classes
// with the VM's layout. The callees are one instruction, with no frame.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/objects/object.h"

namespace demi::bench {

enum class Shape : uint8_t { kDirect, kVtable, kInterfaceTable, kCacheStub };

class HandPlacedLoop {
 public:
  // Each step is from 1 to `classes`: it names the receiver's class, whose method adds that number.
  HandPlacedLoop(Shape shape, int classes, std::span<const int> steps);

  int32_t run(int32_t x) const { return loop_(receivers_.data(), receivers_.size(), x); }

 private:
  std::vector<Ref> receivers_;
  int32_t (*loop_)(const Ref* receivers, size_t count, int32_t x) = nullptr;
};

}  // namespace demi::bench
