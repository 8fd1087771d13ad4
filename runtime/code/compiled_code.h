// A compiled method, as data: what the stack walker, the collector and deoptimization need to read its frames.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/records/member.h"

namespace demi {

// Where a value is.
struct Location {
  enum Kind : uint32_t {
    kNone,
    // Numbered as in Registers.
    kRegister,
    // In 8-byte words from the stack pointer.
    kStack,
    // In CompiledCode::constants.
    kConstant,
    // An object that was never allocated; its index among those of the site.
    kVirtual,
  };
  Kind kind : 3 = kNone;
  uint32_t index : 29 = 0;

  bool operator==(const Location&) const = default;
};

// One activation in a compiled frame: the method itself, or one that is inlined.
struct Scope {
  Low<Method> method;
  int32_t bci;
  // The distance back to the caller's scope, or zero.
  uint32_t caller_distance;

  const Scope* caller() const { return caller_distance == 0 ? nullptr : this - caller_distance; }
};

// A place at which a frame can be seen: a return address, or one byte into an instruction that may fault.
struct Site {
  uint32_t offset;
  uint32_t scope;
  // The stack map: where CompiledCode::reference_slots lists the stack words that hold references.
  uint32_t first_reference;
  uint16_t reference_count : 15;
  // Otherwise the return address of the code's caller is on top of the stack, and no register has been saved.
  bool has_frame : 1;
  uint16_t reference_registers;
};

struct CompiledCode {
  Method* method = nullptr;
  CodeAddress begin = 0;
  uint32_t size = 0;
  // Between the stack pointer and the return address.
  uint32_t frame_words = 0;
  // Its caller's values of these registers are in the frame's last words, the lowest register's last.
  uint16_t saved_registers = 0;
  // Ascending.
  std::vector<Site> sites;
  std::vector<Scope> scopes;
  std::vector<uint16_t> reference_slots;
  std::vector<Value> constants;

  // Null until a frame of the code is suspended. Then it is a weak global of an array of all that the code refers to,
  // which each suspended frame holds. The code is not freed while that array lives.
  std::atomic<Ref*> keeper = nullptr;
  // Parallel to the sites, and made before the keeper. It is filled in as frames are suspended.
  enum class Locking : uint8_t { kUnknown, kNoMonitor, kInMonitor };
  std::vector<std::atomic<Locking>> locking;

  const Site& site_at(uintptr_t address) const;
  // Null if the address is no site.
  const Site* find_site(uintptr_t address) const;
};

// The code that holds an address, or null. It takes no lock, and is safe in a signal handler.
CompiledCode* code_at(uintptr_t address);
// Says what code_at() finds in the piece's range: the piece, or null once it is freed.
void map_code(const CompiledCode& piece, CompiledCode* found);

}  // namespace demi
