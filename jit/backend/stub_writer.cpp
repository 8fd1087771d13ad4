#include "jit/backend/stub_writer.h"

#include "jit/backend/stubs.h"
#include "runtime/base/concat.h"
#include "runtime/base/fatal.h"
#include "runtime/code/code_memory.h"
#include "runtime/heap/width.h"

namespace demi::jit {
namespace {

// Of the writer's instructions. Apart from the `imul` of one operand, each writes its first operand at most.
bool is_harmless(asmjit::InstId instruction, const asmjit::Operand_& first, const asmjit::Operand_& second) {
  namespace Inst = x86::Inst;
  if (second.isNone()) return first.isLabel();
  if (instruction == Inst::kIdCmp || instruction == Inst::kIdTest || instruction == Inst::kIdBt) return true;
  return x86::Reg::isGp(first.as<asmjit::Operand>()) &&
         (first.id() == StubWriter::kA.id() || first.id() == StubWriter::kB.id() || first.id() == StubWriter::kC.id());
}

}  // namespace

void Strategy::emit(StubWriter& code, const CacheContents& cache) const {
  for (Class* klass : cache.classes) code.jump_if_class_is(*klass);
}

WrittenStub write_stub(const Strategy& strategy, const CacheContents& contents, const CallTarget& target) {
  StubWriter draft(strategy, target, true), code(strategy, target, false);
  draft.write(contents);
  code.shorten_jumps_like(draft);
  code.write(contents);
  WrittenStub stub = std::move(code.stub_);
  stub.size = code.position();
  stub.address = allocate_code(kCacheCode, stub.size);
  if (stub.address != 0) code.copy_to(stub.address);
  for (auto& [displacement, method] : stub.links) displacement += stub.address;
  return stub;
}

void StubWriter::write(const CacheContents& contents) {
  if (has_wide_references()) decode_reference(kRax, kReceiverRegister);
  mov(kClass, at(has_wide_references() ? kRax : kReceiverRegister, 0));
  is_checking_ = true;
  strategy_.emit(*this, contents);
  is_checking_ = false;
  bind(otherwise);
  if (contents.ends_in_table) {
    jump_through_table();
  } else {
    jump_to(address_of(Stub::kCacheMiss));
  }
}

void StubWriter::jump_through_table() {
  if (target.binding == Binding::kVtable) {
    jmp(x86::qword_ptr(kClass.r64(), kVtableOffset + target.method->vtable_index * sizeof(uint64_t)));
  } else {
    mov(gp32(kExtra), kClass);
    mov(gp32(kScratch), selector_id());
    jump_to(address_of(Stub::kInterfaceSearch));
  }
}

uint32_t StubWriter::named(const void* record, std::string name) {
  stub_.names.push_back({low_address(record), std::move(name)});
  return low_address(record);
}

uint32_t StubWriter::id_of(const Class& klass) { return named(&klass, klass.java_name()); }

uint32_t StubWriter::selector_id() { return named(selector_of(target), "selector " + target.method->java_name()); }

void StubWriter::load_class_number(x86::Gpd to) {
  lea(to, x86::ptr(kClass.r64(), -static_cast<int32_t>(kRecordRegion.begin)));
  shr(to, kClassIdShift);
}

void StubWriter::load_slot(x86::Gpd to, uintptr_t table, x86::Gpd index) {
  DEMI_CHECK(to != index);
  mov(to.r64(), table);
  mov(to, x86::dword_ptr(to.r64(), index.r64(), 2));
}

// A class that selects nothing goes on to a miss, which throws.
void StubWriter::jump_if_class_is(Class& klass) {
  Method* selected = search_method(target, klass);
  if (selected == nullptr) return;
  cmp(kClass, id_of(klass));
  stub_.links.emplace_back(jump_if_equal_to(0), selected);
}

void StubWriter::jump_to_method(x86::Gpd method) {
  is_checking_ = false;
  mov(x86::eax, field(method, offsetof(Method, entry)));
  jmp(x86::rax);
  is_checking_ = true;
}

asmjit::Error StubWriter::_emit(asmjit::InstId instruction, const asmjit::Operand_& first,
                                const asmjit::Operand_& second, const asmjit::Operand_& third,
                                const asmjit::Operand_* more) {
  if (is_checking_ && !is_harmless(instruction, first, second)) {
    fatal(concat(
        {"the stub of the strategy ", strategy_.name(), " may write only kA, kB and kC, and jump only to labels"}));
  }
  return Assembler::_emit(instruction, first, second, third, more);
}

}  // namespace demi::jit
