// Reads the stack of the current thread from a signal handler, at whatever instruction the thread was.
#pragma once

#include <ucontext.h>

#include <span>

#include "runtime/threads/thread.h"
#include "tools/sampler/sample.h"

namespace demi::sampler {

// Once, outside any handler.
void prepare_walks();
// Sets the sample's leaf, depth, extent and work. What does not fit in `spots` is cut off.
void walk_stack(const Thread& thread, const ucontext_t& context, Sample& sample, std::span<Spot> spots);
// For the handler of faults. If a walk has followed a wild pointer, this ends that walk and does not return.
void abandon_any_walk();

}  // namespace demi::sampler
