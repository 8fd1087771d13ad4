#include "jit/backend/cache_stubs.h"

#include "jit/backend/assembler.h"
#include "jit/backend/stubs.h"
#include "runtime/code/code_memory.h"

namespace demi::jit {
namespace {

// It carries no argument, and has the shortest compare with a constant, so more tests fit in a fetch.
constexpr Register kClassRegister = kRax;

void emit_table_jump(Assembler& a, const CallTarget& target) {
  if (target.binding == Binding::kVtable) {
    a.jmp(at(kClassRegister, kVtableOffset + target.method->vtable_index * sizeof(uint64_t), 8));
  } else {
    a.mov(gp32(kExtra), gp32(kClassRegister));
    a.mov(gp32(kScratch), low_address(target.selector));
    a.jump_to(address_of(Stub::kInterfaceSearch));
  }
}

}  // namespace

CacheCode emit_cache_stub(const CacheContents& contents, const CallTarget& target) {
  Assembler a;
  std::vector<CodeAddress> jumps;
  a.mov(gp32(kClassRegister), at(kReceiverRegister, 0));
  for (const Class* klass : contents.classes) {
    a.cmp(gp32(kClassRegister), low_address(klass));
    jumps.push_back(a.jump_if_equal_to(0));
  }
  if (contents.ends_in_table) {
    emit_table_jump(a, target);
  } else {
    a.jump_to(address_of(Stub::kCacheMiss));
  }
  CodeAddress address = allocate_code(kCacheCode, a.position());
  if (address != 0) a.copy_to(address);
  for (CodeAddress& jump : jumps) jump += address;
  return {address, a.position(), std::move(jumps)};
}

}  // namespace demi::jit
