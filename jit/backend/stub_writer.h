// What a dispatch strategy writes its machine code with.
//
// A stub stands between a call and the method that it reaches. It starts with the id of the receiver's class in kClass,
// for the receiver is never null. It ends in one of the jumps below, or at `otherwise`, as it does if it runs off its
// end. It can change only the three free registers and the flags: the writer has no instruction that calls or touches
// the stack, and ends the process at one that would store, or write another register. So the arguments reach the
// callee, and no collection or unloading happens while a stub runs.
//
// The VM keeps each jump pointing at its method's current code, and discards the stub with any class that it names.
#pragma once

#include <vector>

#include "jit/backend/assembler.h"
#include "jit/dispatch/class_tables.h"
#include "jit/dispatch/strategy.h"
#include "jit/jit.h"

namespace demi::jit {

// A stub in its place in memory.
struct WrittenStub {
  // Zero if there was no room.
  CodeAddress address = 0;
  uint32_t size = 0;
  // The displacement of each jump that is still to be linked, and where it leads.
  std::vector<std::pair<CodeAddress, Method*>> links;
  // The records that it names.
  std::vector<CodeListing::Name> names;
};

WrittenStub write_stub(const Strategy& strategy, const CacheContents& contents, const CallTarget& target);

class StubWriter : private Assembler {
 public:
  // It carries no argument, and has the shortest compare with a constant, so more tests fit in a fetch.
  static constexpr x86::Gpd kClass = x86::eax;
  static constexpr x86::Gpd kA = x86::ebx, kB = x86::r10d, kC = x86::r11d;

  // The call that the stub is for.
  const CallTarget& target;
  // To the VM's table if the cache ends in it, and else to a miss.
  const Label otherwise = newLabel();

  // asmjit's instructions.
  // clang-format off
  using Assembler::newLabel, Assembler::bind, Assembler::mov, Assembler::movzx, Assembler::lea, Assembler::add,
      Assembler::sub, Assembler::imul, Assembler::and_, Assembler::or_, Assembler::xor_, Assembler::shl, Assembler::shr,
      Assembler::ror, Assembler::popcnt, Assembler::cmove, Assembler::cmovne, Assembler::cmovb, Assembler::cmovae,
      Assembler::cmp, Assembler::test, Assembler::bt, Assembler::jmp, Assembler::je, Assembler::jne, Assembler::jb,
      Assembler::jbe, Assembler::ja, Assembler::jae;
  // clang-format on

  // As immediates. Ids never change, and are ordered as the records' addresses are.
  uint32_t id_of(const Class& klass);
  uint32_t selector_id();
  // The 32 bits at that offset in the record that `pointer` holds.
  static x86::Mem field(x86::Gpd pointer, size_t offset) { return x86::dword_ptr(pointer.r64(), offset); }

  // `to` gets the class_number() of the receiver's class.
  void load_class_number(x86::Gpd to);
  // `to` gets a table's pointer at `index`, which is another register.
  template <typename Record>
  void load(x86::Gpd to, Table<Record>& table, x86::Gpd index) {
    load_slot(to, table.address(), index);
  }
  // `to` gets the record of the receiver's class. `scratch` is another register.
  template <typename Record>
  void load(x86::Gpd to, PerClass<Record>& table, x86::Gpd scratch) {
    load_class_number(scratch);
    load_slot(to, table.address(), scratch);
  }

  // Straight to the method that this class selects, if it is the receiver's.
  void jump_if_class_is(Class& klass);
  // To the Low<Method> in a register, which a miss has selected.
  void jump_to_method(x86::Gpd method);

 private:
  friend WrittenStub write_stub(const Strategy& strategy, const CacheContents& contents, const CallTarget& target);

  StubWriter(const Strategy& strategy, const CallTarget& call, bool is_draft)
      : Assembler(is_draft), target(call), strategy_(strategy) {}

  void write(const CacheContents& contents);
  void jump_through_table();
  void load_slot(x86::Gpd to, uintptr_t table, x86::Gpd index);
  uint32_t named(const void* record, std::string name);
  asmjit::Error _emit(asmjit::InstId instruction, const asmjit::Operand_& first, const asmjit::Operand_& second,
                      const asmjit::Operand_& third, const asmjit::Operand_* more) override;

  const Strategy& strategy_;
  // Whether the instructions are the strategy's own.
  bool is_checking_ = false;
  // Its displacements are offsets as yet.
  WrittenStub stub_;
};

}  // namespace demi::jit
