// Samples the stack of each of the VM's threads, at even intervals of its processor time.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "tools/sampler/sample.h"

namespace demi::sampler {

// In a virtual machine an interrupt can take 15 microseconds, which at this rate is under 1% of the time. It is no
// round number, so that it keeps step with nothing that a program does by the clock.
inline constexpr int kDefaultRate = 499;
inline constexpr int kHighestRate = 10'000;

// Before the VM has any thread. Samples wait in a buffer, and a thread of the sampler's calls `empty_buffer` when that
// is worth its while. Throws std::system_error if there can be no such thread.
void start(int64_t interval_ns, void (*empty_buffer)());
void stop();

// Hands over the samples that wait; one caller at a time. They point at code and at methods, so this must be done
// before any of those is freed. Returns the intervals of the samples that have found the buffer full.
uint64_t take_samples(const std::function<void(const Sample&, std::span<const Spot>)>& visit);

}  // namespace demi::sampler
