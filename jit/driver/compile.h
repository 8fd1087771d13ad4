// One run of the pipeline: bytecode to graph, passes, registers, machine code, installation.
#pragma once

#include "jit/request.h"
#include "runtime/threads/thread.h"

namespace demi::jit {

enum class Verdict : uint8_t {
  kInstalled,
  // A class was linked meanwhile, or the code cache is full: another try may succeed.
  kNotNow,
  kNever,
};

// Makes the stubs and the entries, which a run that compiles nothing does without. It may be repeated, and never polls.
void prepare_for_code();

Verdict compile(Thread& thread, const Options& options, const Request& request);
// Compiles on one of the compiler's threads, or under --jit-sync on this one.
void submit(Thread& thread, const Request& request);
// Of all compilations so far.
int64_t compilation_time_ns();

}  // namespace demi::jit
