#include "vm/foreign/stub_code.h"

#include <array>
#include <bit>
#include <cstring>

#include "runtime/code/code_memory.h"
#include "vm/library/jdk.h"

namespace demi {
namespace {

// Lies before the first instruction.
struct Header {
  size_t bytes;
  void* owned;
};

constexpr int32_t kStackAlignment = 16;
constexpr int32_t kVectorBytes = 16;

// The REX prefix, which holds the fourth bits of two registers.
int rex(bool is_wide, int reg, int base) { return 0x40 | (is_wide ? 8 : 0) | (reg >> 3) << 2 | base >> 3; }

}  // namespace

Storage Storage::of(Object* storage) {
  return {static_cast<Kind>(jdk::vm_storage.type.get(storage)), jdk::vm_storage.index_or_offset.get(storage)};
}

StubCode::StubCode(int32_t frame_bytes)
    : frame_bytes_(static_cast<int32_t>(align_up(frame_bytes, kStackAlignment))), bytes_(sizeof(Header)) {
  add({0x53, 0x48, 0x81, 0xec});  // push rbx; sub rsp
  add_number(frame_bytes_);
}

// Beyond rbx and the return address.
StubCode::Memory StubCode::stack_argument(int32_t offset) const {
  return {kFrame, frame_bytes_ + 2 * static_cast<int32_t>(sizeof(Value)) + offset};
}

void StubCode::load(Storage reg, Memory from) {
  if (reg.kind == Storage::kInteger) return add_access(true, {0x8b}, reg.index, from);
  add({0xf2});  // movsd
  add_access(false, {0x0f, 0x10}, reg.index, from);
}

void StubCode::store(Memory to, Storage reg) {
  if (reg.kind == Storage::kInteger) return add_access(true, {0x89}, reg.index, to);
  add({0xf2});  // movsd
  add_access(false, {0x0f, 0x11}, reg.index, to);
}

void StubCode::load_address(Storage reg, Memory of) { add_access(true, {0x8d}, reg.index, of); }

void StubCode::load_constant(Storage reg, uint64_t value) {
  add({rex(true, 0, reg.index), 0xb8 | (reg.index & 7)});
  add_number(value);
}

void StubCode::move(Storage to, Storage from) {
  add({rex(true, to.index, from.index), 0x8b, 0xc0 | (to.index & 7) << 3 | (from.index & 7)});
}

void StubCode::load_heap_address(Storage reg, int slot_index) {
  static_assert(sizeof(Ref) == sizeof(uint32_t));
  add_access(false, {0x8b}, reg.index, slot(slot_index));
  add({rex(false, 0, reg.index), 0xc1, 0xc8 | (reg.index & 7), kObjectAlignmentShift});  // ror
  add({rex(true, 0, reg.index), 0xc1, 0xe0 | (reg.index & 7), kObjectAlignmentShift});   // shl
  add_access(true, {0x03}, reg.index, slot(slot_index + 1));                             // add
}

void StubCode::transfer_results(Object* registers, Base buffer, void (*transfer)(StubCode&, Storage, Memory)) {
  int32_t offset = 0;
  for (int32_t i = 0; i < as_array(registers)->length; ++i) {
    Storage reg = Storage::of(as_array(registers)->get(i));
    transfer(*this, reg, {buffer, offset});
    offset += reg.kind == Storage::kVector ? kVectorBytes : static_cast<int32_t>(sizeof(Value));
  }
}

void StubCode::call(Storage reg) { add({rex(false, 0, reg.index), 0xff, 0xd0 | (reg.index & 7)}); }

CodeAddress StubCode::install(void* owned) {
  add({0x48, 0x81, 0xc4});  // add rsp
  add_number(frame_bytes_);
  add({0x5b, 0xc3});  // pop rbx; ret
  Header header{bytes_.size(), owned};
  std::memcpy(bytes_.data(), &header, sizeof header);
  CodeAddress address = allocate_code(kMethodCode, bytes_.size());
  if (address == 0) return 0;
  write_code(address, bytes_);
  return address + sizeof(Header);
}

void* StubCode::release(CodeAddress stub) {
  CodeAddress address = stub - sizeof(Header);
  Header header = *at_address<Header>(address);
  free_code(kMethodCode, address, header.bytes);
  return header.owned;
}

void StubCode::add(std::initializer_list<int> bytes) {
  for (int byte : bytes) bytes_.push_back(static_cast<uint8_t>(byte));
}

template <typename T>
void StubCode::add_number(T value) {
  for (uint8_t byte : std::bit_cast<std::array<uint8_t, sizeof value>>(value)) bytes_.push_back(byte);
}

void StubCode::add_access(bool is_wide, std::initializer_list<int> opcode, int reg, Memory memory) {
  add({rex(is_wide, reg, memory.base)});
  add(opcode);
  add({0x80 | (reg & 7) << 3 | (memory.base & 7)});
  // The stack pointer can be a base only in an index byte.
  if (memory.base == kFrame) add({0x24});
  add_number(memory.offset);
}

}  // namespace demi
