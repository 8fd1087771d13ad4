// The low 32 GiB. Everything that compiled code names in an immediate or a displacement lies below 2 GiB, where the
// processor does not sign-extend it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace demi {

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;
inline constexpr size_t kGiB = 1024 * kMiB;
inline constexpr size_t kPageSize = 4 * kKiB;
inline constexpr size_t kHugePageSize = 2 * kMiB;

struct Region {
  uintptr_t begin;
  uintptr_t end;
  constexpr size_t size() const { return end - begin; }
  constexpr bool contains(uintptr_t address) const { return address - begin < size(); }
};

// Never mapped, so that any field access through null faults.
inline constexpr Region kNullRegion{0, 16 * kMiB};
inline constexpr Region kCardRegion{kNullRegion.end, 80 * kMiB};
inline constexpr Region kCodeRegion{kCardRegion.end, 304 * kMiB};
inline constexpr Region kRecordRegion{kCodeRegion.end, 816 * kMiB};
inline constexpr Region kMirrorRegion{kRecordRegion.end, 944 * kMiB};
// The most that the heap may take. AddressSanitizer leaves only the part below 2 GiB.
inline constexpr Region kHeapRegion{kMirrorRegion.end, 32 * kGiB};
// Its first part. The old objects follow.
inline constexpr Region kYoungRegion{kHeapRegion.begin, kHeapRegion.begin + 192 * kMiB};

constexpr size_t align_up(size_t size, size_t alignment) { return (size + alignment - 1) & ~(alignment - 1); }

struct Object;
struct Array;

// What follows is for records and code. An object has a Ref.
uint32_t low_address(const Object* object) = delete;
inline uint32_t low_address(const void* pointer) { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer)); }

template <typename T>
T* at_address(uintptr_t address) {
  static_assert(!std::is_same_v<const T, const Object> && !std::is_same_v<const T, const Array>);
  return reinterpret_cast<T*>(address);
}

// A 32-bit pointer.
template <typename T>
class Low {
 public:
  Low() = default;
  Low(T* pointer) : bits_(low_address(pointer)) {}
  operator T*() const { return at_address<T>(bits_); }
  T* operator->() const { return *this; }
  T* get() const { return *this; }
  uint32_t bits() const { return bits_; }

 private:
  uint32_t bits_;
};

// Maps `region` readable and writable, with no memory behind it until it is touched. If it cannot, the process ends
// with a message that names `purpose`.
void reserve(Region region, const char* purpose);

// The same, anywhere in the address space.
void* reserve_anywhere(size_t bytes, const char* purpose);
// Gives the memory behind the whole pages of `region` back to the system. They then read as zeros.
void release_pages(Region region);
// A page fault costs as much as a thousand allocations, but a huge page is too much for a space that stays nearly
// empty.
void use_huge_pages_after_the_first(Region space);

}  // namespace demi
