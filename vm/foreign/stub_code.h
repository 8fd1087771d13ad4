// The machine code between Java's slots and the System V convention. The library has classified the arguments and taken
// structs apart, so a stub only moves words. Stubs are needed where there is no compiler too, and so encode their own
// few instructions.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "runtime/objects/object.h"
#include "runtime/records/member.h"

namespace demi {

// Where C has a word: the library's VMStorage.
struct Storage {
  enum Kind : int8_t { kInteger = 0, kVector = 1, kStack = 3, kPlaceholder = 4 };
  // What a placeholder stands for.
  enum Role : int32_t { kFunction, kReturnBuffer, kCapturedState };

  static Storage of(Object* storage);
  bool operator==(const Storage&) const = default;

  Kind kind;
  // A register's encoding, an offset in bytes among the arguments on the stack, or a role.
  int32_t index;
};

inline constexpr Storage kRaxStorage{Storage::kInteger, 0};

// A C function's result, whichever register it is in.
struct ResultRegisters {
  int64_t integer;
  double vector;
};

// A stub has a frame, at the stack pointer, and keeps a pointer to slots in rbx. It may change rax and r11 at any time
// before its call.
class StubCode {
 public:
  enum Base : uint8_t { kSlots = 3, kFrame = 4, kPointer = 11 };
  struct Memory {
    Base base;
    int32_t offset;
  };
  static constexpr Storage kPointerRegister{Storage::kInteger, kPointer};
  static constexpr Storage kSlotsRegister{Storage::kInteger, kSlots};

  explicit StubCode(int32_t frame_bytes);

  static Memory slot(int index) { return {kSlots, index * static_cast<int32_t>(sizeof(Value))}; }
  // Of the stub's own caller.
  Memory stack_argument(int32_t offset) const;

  void load(Storage reg, Memory from);
  void store(Memory to, Storage reg);
  void load_address(Storage reg, Memory of);
  void load_constant(Storage reg, uint64_t value);
  void move(Storage to, Storage from);
  // The reference in one slot plus the offset in the next.
  void load_heap_address(Storage reg, int slot_index);
  // Between the registers of a struct and the library's buffer for them.
  void transfer_results(Object* registers, Base buffer, void (*transfer)(StubCode&, Storage, Memory));
  void call(Storage reg);

  // Adds the return. Zero if there is no room for code.
  CodeAddress install(void* owned = nullptr);
  // Returns what install() was given.
  static void* release(CodeAddress stub);

 private:
  void add(std::initializer_list<int> bytes);
  template <typename T>
  void add_number(T value);
  void add_access(bool is_wide, std::initializer_list<int> opcode, int reg, Memory memory);

  int32_t frame_bytes_;
  std::vector<uint8_t> bytes_;
};

}  // namespace demi
