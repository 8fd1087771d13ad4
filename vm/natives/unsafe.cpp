// An access is at its base's address plus an offset, which also serves a null base with an absolute address. The
// library has checked the arguments of the methods whose names end in a digit.

#include <emmintrin.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <string>

#include "runtime/base/clock.h"
#include "runtime/heap/bulk.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/waiting.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/linker/defining.h"
#include "vm/loader/loader.h"
#include "vm/natives/kernels/kernel.h"
#include "vm/objects/allocation.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/requests.h"
#include "vm/objects/strings.h"
#include "vm/objects/threads.h"
#include "vm/reflection/members.h"
#include "vm/upward.h"

namespace demi {
namespace {

// The receiver, which no method needs.
using Self = Object*;

template <typename T = char>
T* place(Object* base, int64_t offset) {
  return reinterpret_cast<T*>(address_in(base, offset));
}

// How a value lies in memory.
template <typename T>
using Stored =
    std::conditional_t<std::is_same_v<T, Object*>, Ref, std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>>;

// On x86-64 every aligned load is atomic and acquires, so this is the volatile one too.
template <typename T>
T get(Self /*unsafe*/, Object* base, int64_t offset) {
  Stored<T> stored;
  std::memcpy(&stored, place(base, offset), sizeof stored);
  return static_cast<T>(stored);
}

template <typename T>
void put(Self /*unsafe*/, Object* base, int64_t offset, T value) {
  if constexpr (std::is_same_v<T, Object*>) {
    place<Ref>(base, offset)->store(value);
  } else {
    std::memcpy(place(base, offset), &value, sizeof value);
  }
}

void full_fence() { std::atomic_thread_fence(std::memory_order_seq_cst); }

template <typename T>
void put_volatile(Self unsafe, Object* base, int64_t offset, T value) {
  put(unsafe, base, offset, value);
  full_fence();
}

template <typename T>
T compare_and_exchange(Self /*unsafe*/, Object* base, int64_t offset, T expected, T value) {
  if constexpr (std::is_same_v<T, Object*>) {
    return place<Ref>(base, offset)->compare_and_exchange(expected, value);
  } else {
    place<std::atomic<T>>(base, offset)->compare_exchange_strong(expected, value);
    return expected;
  }
}

template <typename T>
bool compare_and_set(Self unsafe, Object* base, int64_t offset, T expected, T value) {
  return compare_and_exchange(unsafe, base, offset, expected, value) == expected;
}

Object* get_uncompressed_object(Self /*unsafe*/, int64_t address) { return *place<Object*>(nullptr, address); }

int64_t reallocate_memory(Self /*unsafe*/, int64_t address, int64_t bytes) {
  return reinterpret_cast<int64_t>(std::realloc(place(nullptr, address), bytes));
}
int64_t allocate_memory(Self unsafe, int64_t bytes) { return reallocate_memory(unsafe, 0, bytes); }
void free_memory(Self /*unsafe*/, int64_t address) { std::free(place(nullptr, address)); }

void set_memory(Pieces& pieces, Self /*unsafe*/, Object* base, int64_t offset, int64_t bytes, int8_t value) {
  std::span<char> piece = pieces.next(std::span(place(base, offset), bytes));
  std::memset(piece.data(), value, piece.size());
}

void copy_memory(Pieces& pieces, Self /*unsafe*/, Object* from, int64_t from_offset, Object* to, int64_t to_offset,
                 int64_t bytes) {
  move_piece(pieces, from, from_offset, to, to_offset, bytes);
}

template <size_t width>
void reverse_each(std::span<char> bytes) {
  size_t at = 0;
  for (; at + sizeof(__m128i) <= bytes.size(); at += sizeof(__m128i)) {
    // The two bytes of each short change places, and then the shorts of each element.
    constexpr int kShorts = width == 2   ? _MM_SHUFFLE(3, 2, 1, 0)
                            : width == 4 ? _MM_SHUFFLE(2, 3, 0, 1)
                                         : _MM_SHUFFLE(0, 1, 2, 3);
    auto* place = reinterpret_cast<__m128i*>(&bytes[at]);
    __m128i vector = _mm_loadu_si128(place);
    vector = _mm_or_si128(_mm_slli_epi16(vector, 8), _mm_srli_epi16(vector, 8));
    _mm_storeu_si128(place, _mm_shufflehi_epi16(_mm_shufflelo_epi16(vector, kShorts), kShorts));
  }
  for (; at + width <= bytes.size(); at += width) {
    uint64_t element = 0;
    std::memcpy(&element, &bytes[at], width);
    element = __builtin_bswap64(element) >> (64 - 8 * width);
    std::memcpy(&bytes[at], &element, width);
  }
}

// A piece holds whole elements, from whichever end it is counted.
void swap_piece(Pieces& pieces, Object* from, int64_t from_offset, Object* to, int64_t to_offset, int64_t bytes,
                int64_t element_bytes) {
  std::span<char> moved = move_piece(pieces, from, from_offset, to, to_offset, bytes);
  (element_bytes == 2 ? reverse_each<2> : element_bytes == 4 ? reverse_each<4> : reverse_each<8>)(moved);
}

void copy_swap_memory(Thread& thread, Self /*unsafe*/, Object* from, int64_t from_offset, Object* to, int64_t to_offset,
                      int64_t bytes, int64_t element_bytes) {
  in_pieces<swap_piece>(thread, from, from_offset, to, to_offset, bytes, element_bytes);
}

template <bool is_static>
int64_t field_offset(Thread& thread, Self /*unsafe*/, Object* reflected) {
  Field& field = field_of_reflected(reflected);
  if (field.is_static() != is_static) throw_new(thread, jdk::illegal_argument_exception);
  return field.offset;
}

int64_t named_field_offset(Thread& thread, Self /*unsafe*/, Class& holder, Object* name) {
  std::string wanted = to_modified_utf8(name);
  for (const Field& field : holder.fields) {
    if (field.name == wanted) return field.offset;
  }
  throw_new(thread, jdk::internal_error, wanted);
  return 0;
}

Class* static_field_base(Thread& thread, Self /*unsafe*/, Object* reflected) {
  Field& field = field_of_reflected(reflected);
  return field.is_static() ? field.holder : throw_new(thread, jdk::illegal_argument_exception);
}

bool require_array(Thread& thread, const Class& klass) {
  if (!klass.is_array()) throw_new(thread, jdk::illegal_argument_exception, "not an array class");
  return klass.is_array();
}
int32_t array_base_offset(Thread& thread, Self /*unsafe*/, Class& klass) {
  return require_array(thread, klass) ? kArrayDataOffset : 0;
}
int32_t array_index_scale(Thread& thread, Self /*unsafe*/, Class& klass) {
  return require_array(thread, klass) ? 1 << size_shift(klass.element_type) : 0;
}

bool should_be_initialized(Self /*unsafe*/, Class& klass) { return !klass.is_initialized(); }
void ensure_initialized(Thread& thread, Self /*unsafe*/, Class& klass) { initialize_class(thread, klass); }

Object* allocate_instance(Thread& thread, Self /*unsafe*/, Class* klass) {
  if (klass == nullptr) return throw_null_pointer(thread);
  if (klass->is_array() || klass->is_primitive() || klass->is_interface() || klass->is_abstract()) {
    return throw_new(thread, jdk::instantiation_exception, klass->java_name());
  }
  if (jdk::klass.is(*klass)) return throw_new(thread, jdk::illegal_access_exception, klass->java_name());
  return initialize_class(thread, *klass) ? new_instance(thread, *klass) : nullptr;
}

Class* define(Thread& thread, Self /*unsafe*/, Object* name, Array* bytes, int32_t offset, int32_t length,
              Object* loader, Handle protection_domain) {
  if (offset < 0 || length > bytes->length - offset) return throw_new(thread, jdk::array_index_out_of_bounds_exception);
  std::string internal_name = name != nullptr ? to_modified_utf8(name) : "";
  std::replace(internal_name.begin(), internal_name.end(), '.', '/');
  std::vector<uint8_t> copy(bytes->data<uint8_t>() + offset, bytes->data<uint8_t>() + offset + length);
  return define_class(thread, Loader::of(loader),
                      {.bytes = copy, .name = internal_name, .protection_domain = protection_domain.slot()});
}

void throw_exception(Thread& thread, Self /*unsafe*/, Object* exception) {
  thread.pending_exception = exception;
  if (exception == nullptr) throw_null_pointer(thread);
}

// An absolute time is in milliseconds since 1970; a relative one is in nanoseconds, and zero is for ever.
// A lock differs from a latch or a semaphore in that it has an owner, though not at every moment.
bool wants_lock(const Thread& thread) {
  static thread_local const Class* last_owned = nullptr;
  Object* blocker = jdk::thread.park_blocker.get(thread.java_thread);
  if (blocker == nullptr || !jdk::abstract_ownable_synchronizer.is_supertype_of(*blocker->klass)) return false;
  if (jdk::abstract_ownable_synchronizer.exclusive_owner_thread.get(blocker) != nullptr) last_owned = blocker->klass;
  return blocker->klass.get() == last_owned;
}

void park_thread(Thread& thread, Self /*unsafe*/, bool is_absolute, int64_t time) {
  Haste haste = wants_lock(thread) ? Haste::kPatient : Haste::kEager;
  if (is_absolute) {
    park(thread, deadline_after(std::max<int64_t>(time, 0) - wall_clock_ns() / kNanosPerMilli, kNanosPerMilli), haste);
  } else {
    park(thread, time == 0 ? kNever : deadline_after(time, 1), haste);
  }
  heed_requests(thread);
}

void unpark_thread(Self /*unsafe*/, Object* java_thread) {
  if (Thread* target = java_thread != nullptr ? thread_of(java_thread) : nullptr) unpark(*target);
}

int32_t load_average(Self /*unsafe*/, Array* averages, int32_t count) {
  return getloadavg(averages->data<double>(), count);
}

// The overloads that take only an address are bytecode, so these need their descriptors.
#define DEMI_ACCESSORS(Name, T, letter)                                                       \
  builtin<get<T>>("get" Name, "(*J)" letter), builtin<put<T>>("put" Name, "(*J" letter ")V"), \
      builtin<get<T>>("get" Name "Volatile"), builtin<put_volatile<T>>("put" Name "Volatile")
#define DEMI_ATOMICS(Name, T) \
  builtin<compare_and_set<T>>("compareAndSet" Name), builtin<compare_and_exchange<T>>("compareAndExchange" Name)

// The methods that write back cache lines are never called, since DATA_CACHE_LINE_FLUSH_SIZE stays zero.
constexpr BuiltinMethod kUnsafeMethods[] = {
    DEMI_ACCESSORS("Boolean", bool, "Z"),
    DEMI_ACCESSORS("Byte", int8_t, "B"),
    DEMI_ACCESSORS("Char", uint16_t, "C"),
    DEMI_ACCESSORS("Short", int16_t, "S"),
    DEMI_ACCESSORS("Int", int32_t, "I"),
    DEMI_ACCESSORS("Long", int64_t, "J"),
    DEMI_ACCESSORS("Float", float, "F"),
    DEMI_ACCESSORS("Double", double, "D"),
    DEMI_ACCESSORS("Reference", Object*, "*"),
    DEMI_ATOMICS("Int", int32_t),
    DEMI_ATOMICS("Long", int64_t),
    DEMI_ATOMICS("Reference", Object*),
    builtin<do_nothing>("registerNatives"),
    builtin<do_nothing>("loadFence"),
    builtin<do_nothing>("storeFence"),
    builtin<full_fence>("fullFence"),
    builtin<get_uncompressed_object>("getUncompressedObject"),
    builtin<allocate_memory>("allocateMemory0"),
    builtin<reallocate_memory>("reallocateMemory0"),
    builtin<free_memory>("freeMemory0"),
    kernel<set_memory, Touch::kWrites>("setMemory0"),
    kernel<copy_memory, Touch::kWrites>("copyMemory0"),
    builtin<copy_swap_memory>("copySwapMemory0"),
    builtin<field_offset<false>>("objectFieldOffset0"),
    builtin<named_field_offset>("objectFieldOffset1"),
    builtin<field_offset<true>>("staticFieldOffset0"),
    builtin<static_field_base>("staticFieldBase0"),
    builtin<array_base_offset>("arrayBaseOffset0"),
    builtin<array_index_scale>("arrayIndexScale0"),
    builtin<should_be_initialized>("shouldBeInitialized0"),
    builtin<ensure_initialized>("ensureClassInitialized0"),
    builtin<allocate_instance>("allocateInstance"),
    builtin<define>("defineClass0"),
    builtin<throw_exception>("throwException"),
    builtin<park_thread>("park"),
    builtin<unpark_thread>("unpark"),
    builtin<load_average>("getLoadAverage0"),
};
#undef DEMI_ACCESSORS
#undef DEMI_ATOMICS
const BuiltinTable kUnsafeTable(jdk::unsafe, kUnsafeMethods);

}  // namespace

}  // namespace demi
