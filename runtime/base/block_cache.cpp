// Every block comes from malloc, so any thread may free any. The C library's own cache holds only seven of each size,
// and without this one a compile takes about a seventh longer.
#include "runtime/base/block_cache.h"

#include <array>
#include <cstdlib>
#include <new>
#include <utility>

namespace {

constexpr size_t kWord = sizeof(void*);
constexpr size_t kMostWords = 64;

thread_local bool is_caching = false;
// By size in words. A block's first word is the next.
thread_local std::array<void*, kMostWords + 1> blocks{};

// Zero for the sizes that are not kept.
[[maybe_unused]] size_t words_of(size_t bytes) {
  return bytes % kWord == 0 && bytes <= kMostWords * kWord ? bytes / kWord : 0;
}

}  // namespace

void demi::cache_small_blocks() { is_caching = true; }

// The sanitizers have their own.
#ifdef NDEBUG
void* operator new(size_t bytes) {
  size_t words = words_of(bytes);
  if (blocks[words] != nullptr) {
    return std::exchange(blocks[words], *static_cast<void**>(blocks[words]));
  }
  void* block = std::malloc(bytes);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }

void operator delete(void* block, size_t bytes) noexcept {
  size_t words = words_of(bytes);
  if (!is_caching || block == nullptr || words == 0) return std::free(block);
  *static_cast<void**>(block) = std::exchange(blocks[words], block);
}
#endif
