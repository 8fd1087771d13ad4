// Every block is malloc's, with its size rounded up to words, so any thread may delete it. Native libraries have their
// own operators.
#include "runtime/base/recycling.h"

#include <array>
#include <cstdlib>
#include <new>

#include "runtime/base/address_space.h"

namespace demi {
namespace {

constexpr size_t kWord = sizeof(void*);
constexpr size_t kLargestBlock = 512;

struct Spares {
  // By words. Each block begins with the address of the next.
  std::array<void*, kLargestBlock / kWord + 1> first{};
  size_t bytes = 0;
};

[[gnu::tls_model("initial-exec")]] thread_local Spares* spares = nullptr;

}  // namespace

void recycle_small_blocks() { spares = new Spares; }

}  // namespace demi

// The sanitizer needs to see each block's end.
#ifndef __SANITIZE_ADDRESS__
using namespace demi;

void* operator new(size_t bytes) {
  if (bytes <= kLargestBlock) {
    bytes = align_up(bytes != 0 ? bytes : 1, kWord);
    if (void* block = spares != nullptr ? spares->first[bytes / kWord] : nullptr) {
      spares->first[bytes / kWord] = *static_cast<void**>(block);
      spares->bytes -= bytes;
      return block;
    }
  }
  void* block = std::malloc(bytes);
  return block != nullptr ? block : throw std::bad_alloc();
}

void operator delete(void* block) noexcept { std::free(block); }

void operator delete(void* block, size_t bytes) noexcept {
  constexpr size_t kMostKeptBytes = 256 * kKiB;
  if (spares == nullptr || block == nullptr || bytes - 1 >= kLargestBlock || spares->bytes > kMostKeptBytes)
    return std::free(block);
  bytes = align_up(bytes, kWord);
  *static_cast<void**>(block) = std::exchange(spares->first[bytes / kWord], block);
  spares->bytes += bytes;
}
#endif
