// The collector's own threads. One starts when it is first asked for, so a small program has none. They are no Java
// threads, and take no part in stopping the world.
#pragma once

#include <cstddef>
#include <functional>

namespace demi {

inline constexpr int kMostWorkers = 32;

// How many threads are worth waking for so many bytes of objects.
int workers_for(size_t bytes);

// Offers the job to helpers, numbered from 1. Returns whether there is a thread for it.
bool begin_job(int helpers, std::function<void(int worker)> job);
// Withdraws the offer, and waits for those that have taken it. A job must do without the others.
void end_job();

// The caller is worker 0.
template <typename Job>
void run_job(int workers, Job job) {
  if (workers > 1) begin_job(workers - 1, job);
  job(0);
  if (workers > 1) end_job();
}

}  // namespace demi
