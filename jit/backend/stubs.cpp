#include "jit/backend/stubs.h"

#include <array>
#include <bit>

#include "jit/backend/assembler.h"
#include "runtime/base/fatal.h"
#include "runtime/base/tunables.h"
#include "runtime/code/code_memory.h"
#include "runtime/code/entry_points.h"
#include "runtime/records/arena.h"
#include "runtime/threads/details.h"
#include "runtime/threads/fences.h"
#include "runtime/threads/monitor_table.h"
#include "runtime/threads/safepoint.h"
#include "vm/profile/profile.h"

namespace demi::jit {
namespace {

using namespace asmjit::x86::regs;

constexpr auto kStubCount = static_cast<size_t>(Stub::kCount);
std::array<CodeAddress, kStubCount + 1> addresses;
std::vector<StackDepth> depths;

constexpr RegisterSet kSaved = kIntegerRegisters | kFloatRegisters | set_of(kScratch);

// Between registers and the Registers that `base` points at.
void transfer(Assembler& a, RegisterSet set, Register base, bool stores) {
  for (; set != 0; set &= set - 1) {
    auto reg = static_cast<Register>(std::countr_zero(set));
    asmjit::Operand saved = at(base, reg * sizeof(Value), sizeof(Value));
    asmjit::Operand live = reg < kXmm0 ? asmjit::Operand(gp64(reg)) : xmm(reg);
    a.emit(reg < kXmm0 ? x86::Inst::kIdMov : x86::Inst::kIdMovsd, stores ? saved : live, stores ? live : saved);
  }
}

// The stub's number is on top of the stack, under the return address.
void emit_exit_body(Assembler& a, ExitHandler run_exit, RegisterSet saved, RegisterSet restored) {
  Label redirect = a.newLabel();
  a.set_depth(1);
  a.sub(rsp, sizeof(Anchor));
  int32_t depth = a.depth();
  transfer(a, saved, kRsp, true);
  a.mov(rbx, rsp);
  a.set_depth(depth, true);
  // A method that calls nothing leaves the stack unaligned.
  a.and_(rsp, -16);
  a.mov(rdi, gp64(kThreadRegister));
  a.mov(rsi, rbx);
  a.mov(rax, reinterpret_cast<uintptr_t>(run_exit));
  a.call(rax);
  a.mov(rsp, rbx);
  a.set_depth(depth);
  a.test(rax, rax);
  a.jnz(redirect);
  transfer(a, restored, kRsp, false);
  a.add(rsp, sizeof(Anchor) + sizeof(uint64_t));
  a.ret();
  a.bind(redirect);
  a.set_depth(depth);
  a.mov(gp64(kScratch), rax);
  a.mov(at(kRsp, sizeof(Anchor), 8), rdx);
  transfer(a, kSaved & ~set_of(kScratch), kRsp, false);
  a.mov(rsp, at(kRsp, sizeof(Anchor), 8));
  a.set_depth(0);
  a.jmp(gp64(kScratch));
}

// void (Thread*, uint64_t code, Registers*, const Value* stack, size_t words). It pushes a fixed number of words, so
// that it finds its own frame again after compiled code.
void emit_enter(Assembler& a) {
  constexpr std::array kKept{rbx, rbp, r12, r13, r14, r15, rdx};
  for (const auto& reg : kKept) a.push(reg);
  a.mov(gp64(kThreadRegister), rdi);
  a.mov(gp64(kScratch), rsi);
  a.mov(rbx, rdx);
  RegisterSet arguments = 0;
  ArgumentPlacer placer;
  for (Type type : {Type::kLong, Type::kDouble}) {
    for (Location place = placer.next(type); place.kind == Location::kRegister; place = placer.next(type)) {
      arguments |= set_of(static_cast<int>(place.index));
    }
  }
  transfer(a, arguments & ~set_of(kRcx) & ~set_of(kR8), kRbx, false);
  // Most calls pass a few words or none, and none passes more than a descriptor allows.
  Label large = a.newLabel();
  a.cmp(r8, 4);
  a.ja(large);
  for (int words : {4, 256}) {
    Label copy = a.newLabel();
    Label copied = a.newLabel();
    if (words != 4) a.bind(large);
    a.sub(rsp, words * sizeof(Value));
    a.bind(copy);
    a.dec(r8);
    a.js(copied);
    a.mov(rax, x86::ptr(rcx, r8, 3));
    a.mov(x86::ptr(rsp, r8, 3), rax);
    a.jmp(copy);
    a.bind(copied);
    transfer(a, set_of(kRcx) | set_of(kR8), kRbx, false);
    a.call(gp64(kScratch));
    a.add(rsp, words * sizeof(Value));
    a.pop(rdx);
    transfer(a, set_of(kRax) | set_of(kXmm0), kRdx, true);
    for (size_t i = kKept.size() - 1; i-- > 0;) a.pop(kKept[i]);
    a.ret();
  }
}

// (const Value* stack, size_t words, const Registers*, CodeAddress exit), of which the last may be zero.
void emit_restore(Assembler& a) {
  Label copy = a.newLabel();
  Label go = a.newLabel();
  a.bind(copy);
  a.push(x86::qword_ptr(rdi, rsi, 3, -8));
  a.dec(rsi);
  a.jnz(copy);
  a.mov(rbx, rdx);
  a.test(ecx, ecx);
  a.jnz(go);
  transfer(a, kSurviving | set_of(kRax) | set_of(kXmm0), kRbx, false);
  // A return would be predicted to lead to the entry stub.
  a.pop(gp64(kScratch));
  a.jmp(gp64(kScratch));
  a.bind(go);
  a.push(rcx);
  transfer(a, kSaved & ~set_of(kRbx), kRbx, false);
  transfer(a, set_of(kRbx), kRbx, false);
  a.ret();
}

// The processor predicts returns from a stack of its own. The first one here takes the call of the exit off that, so
// that all that follow are predicted rightly.
void emit_leave(Assembler& a) {
  Label second = a.newLabel();
  a.lea(rax, x86::ptr(second));
  a.push(rax);
  a.ret();
  a.bind(second);
  a.set_depth(0);
  a.ret();
}

// It does what run_exit(), begin_blocking() and end_blocking() would. A thread that is waiting to stop the world is not
// woken, and finds out by itself.
void emit_foreign_call(Assembler& a) {
  Label done = a.newLabel();
  Label wait = a.newLabel();
  Label fenced = a.newLabel();
  auto of_thread = [](size_t offset) { return at(kThreadRegister, offset, 8); };
  auto of_anchor = [](size_t offset) { return at(kRbx, offset, 8); };
  x86::Mem mask = of_anchor(kScratch * sizeof(Value));
  constexpr RegisterSet kResults = set_of(kRax) | set_of(kXmm0);
  a.push(static_cast<int>(Stub::kNative));
  a.sub(rsp, sizeof(Anchor));
  int32_t depth = a.depth();
  transfer(a, kSurviving | set_of(kScratch), kRsp, true);
  a.mov(rbx, rsp);
  a.set_depth(depth, true);
  a.and_(rsp, -16);
  a.mov(rax, of_thread(offsetof(Thread, anchor)));
  a.mov(of_anchor(offsetof(Anchor, previous)), rax);
  a.mov(rax, of_thread(offsetof(Thread, top_frame)));
  a.mov(of_anchor(offsetof(Anchor, top_frame)), rax);
  a.lea(rax, of_anchor(sizeof(Anchor) + sizeof(uint64_t)));
  a.mov(of_anchor(offsetof(Anchor, return_slot)), rax);
  a.mov(of_thread(offsetof(Thread, anchor)), rbx);
  a.mov(rbp, of_thread(offsetof(Thread, details)));
  x86::Mem is_running = at(kRbp, offsetof(ThreadDetails, is_running));
  a.mov(is_running, 0);
  a.call(gp64(kExtra));
  a.and_(rax, mask);
  a.mov(is_running, 1);
  a.mov(rcx, reinterpret_cast<uintptr_t>(&stops_fence_all));
  a.cmp(at(kRcx, 0, 1), 0);
  a.jne(fenced);
  a.lock().or_(at(kRsp, 0), 0);
  a.bind(fenced);
  a.cmp(of_thread(offsetof(Thread, stack_limit)), static_cast<int64_t>(Thread::kStopRequest));
  a.je(wait);
  a.bind(done);
  a.mov(rcx, of_anchor(offsetof(Anchor, previous)));
  a.mov(of_thread(offsetof(Thread, anchor)), rcx);
  transfer(a, kSurviving, kRbx, false);
  a.mov(rsp, rbx);
  a.set_depth(depth);
  a.add(rsp, sizeof(Anchor) + sizeof(uint64_t));
  a.ret();
  a.bind(wait);
  a.set_depth(depth, true);
  transfer(a, kResults, kRbx, true);
  a.mov(rdi, gp64(kThreadRegister));
  a.mov(rax, reinterpret_cast<uintptr_t>(end_blocking));
  a.call(rax);
  transfer(a, kResults, kRbx, false);
  a.jmp(done);
}

// It runs between a call and its callee, so it may use rax and rbx.
void emit_interface_search(Assembler& a, const Label& select) {
  Label probe = a.newLabel();
  Label next = a.newLabel();
  static_assert(sizeof(InterfaceSlot) == 8 && std::has_single_bit<unsigned>(kInterfaceTableSize));
  x86::Mem slot = x86::dword_ptr(gp64(kExtra), rbx, 3, offsetof(Class, interface_table));
  a.mov(ebx, at(kScratch, offsetof(Selector, home_slot)));
  a.mov(eax, tunables::interface_probes);
  a.bind(probe);
  a.and_(ebx, kInterfaceTableSize - 1);
  a.cmp(slot, gp32(kScratch));
  a.jne(next);
  a.mov(eax, slot.cloneAdjusted(offsetof(InterfaceSlot, code)));
  a.jmp(rax);
  a.bind(next);
  a.inc(ebx);
  a.dec(eax);
  a.jnz(probe);
  a.mov(ebx, gp32(kExtra));
  a.xor_(ebx, gp32(kScratch));
  a.imul(ebx, ebx, kOverflowMixer);
  a.shr(ebx, 32 - kOverflowBits);
  a.mov(ebx, x86::ptr_abs(low_address(recent_overflows().data()), rbx, 2));
  a.test(ebx, ebx);
  a.jz(select);
  a.cmp(at(kRbx, offsetof(Overflow, receiver)), gp32(kExtra));
  a.jne(select);
  a.cmp(at(kRbx, offsetof(Overflow, selector)), gp32(kScratch));
  a.jne(select);
  a.mov(eax, at(kRbx, offsetof(Overflow, method)));
  a.mov(eax, at(kRax, offsetof(Method, entry)));
  a.jmp(rax);
}

void emit_super_search(Assembler& a) {
  // A span is its pointer, then its size.
  DEMI_CHECK((std::bit_cast<std::array<size_t, 2>>(std::span<CodeAddress>(addresses))[1]) == addresses.size());
  Label next = a.newLabel();
  Label done = a.newLabel();
  a.push(rax);
  a.push(rcx);
  a.mov(rax, stack_word(3));
  a.mov(rcx, at(kScratch, offsetof(Class, hashed_supers) + sizeof(void*), 8));
  a.mov(gp64(kScratch), at(kScratch, offsetof(Class, hashed_supers), 8));
  a.bind(next);
  a.dec(rcx);
  a.js(done);
  a.cmp(rax, x86::ptr(gp64(kScratch), rcx, 3));
  a.jne(next);
  a.bind(done);
  a.pop(rcx);
  a.pop(rax);
  a.ret(sizeof(Value));
}

void emit_record_type(Assembler& a) {
  Label count = a.newLabel();
  Label claim = a.newLabel();
  Label null = a.newLabel();
  a.push(rax);
  a.mov(eax, stack_word(2, 4));
  a.test(gp32(kScratch), gp32(kScratch));
  a.jz(null);
  a.decode_reference(kScratch, kScratch);
  a.mov(gp32(kScratch), at(kScratch, 0));
  for (int row = 0; row < tunables::profiled_classes; ++row) {
    a.cmp(at(kRax, 0), gp32(kScratch));
    a.je(count);
    a.cmp(at(kRax, 0), 0);
    a.je(claim);
    a.add(eax, sizeof(TypeProfile::Row));
  }
  // Each way ends with rax such that the counter is where a row's would be.
  a.sub(eax, tunables::profiled_classes * sizeof(TypeProfile::Row));
  a.add(eax, offsetof(TypeProfile, others) - offsetof(TypeProfile::Row, count));
  a.jmp(count);
  a.bind(null);
  a.add(eax, offsetof(TypeProfile, nulls) - offsetof(TypeProfile::Row, count));
  a.jmp(count);
  a.bind(claim);
  a.mov(at(kRax, 0), gp32(kScratch));
  a.bind(count);
  a.inc(at(kRax, offsetof(TypeProfile::Row, count)));
  a.pop(rax);
  a.ret(sizeof(Value));
}

// Goes before the exit, and spares it for a lock that is entered again, or whose monitor is idle. The object is in
// kScratch, and rax is free.
void emit_quick_monitor(Assembler& a, bool enters) {
  Label found = a.newLabel();
  Label swap = a.newLabel();
  Label slow = a.newLabel();
  x86::Mem lock_id = at(kThreadRegister, offsetof(Thread, lock_id));
  a.push(rcx);
  a.push(rdx);
  a.decode_reference(kRdx, kScratch);
  a.add(rdx, kLockWordOffset);
  a.mov(eax, at(kRdx, 0));
  a.test(al, kMonitorTag);
  a.jz(found);
  a.shr(eax, kLockTagBits);
  a.imul(rax, rax, kMonitorSize);
  a.mov(rdx, reinterpret_cast<uintptr_t>(&monitor_table));
  a.mov(rdx, at(kRdx, 0, 8));
  a.add(rdx, rax);
  a.mov(eax, at(kRdx, 0));
  a.bind(found);
  // The word is at rdx and in eax, and what is to replace it goes in ecx.
  a.mov(ecx, lock_id);
  enters ? a.test(eax, eax) : a.xor_(ecx, eax);
  a.jz(swap);
  if (enters) a.xor_(ecx, eax);
  a.test(ecx, ~kThinRecursionMask);
  a.jnz(slow);
  a.cmp(ecx, kThinRecursionMask);
  a.je(slow);
  a.lea(ecx, at(kRax, (enters ? 1 : -1) * static_cast<int>(kThinRecursion)));
  a.bind(swap);
  a.lock().cmpxchg(at(kRdx, 0), ecx, eax);
  a.jne(slow);
  a.pop(rdx);
  a.pop(rcx);
  a.ret();
  a.bind(slow);
  a.set_depth(2);
  a.pop(rdx);
  a.pop(rcx);
}

}  // namespace

void generate_stubs(ExitHandler run_exit) {
  Assembler a;
  Label body = a.newLabel();
  Label select = a.newLabel();
  a.note_depths_in(depths);
  auto start = [&](Stub stub) {
    addresses[static_cast<size_t>(stub)] = kInterpreterBridge + a.position();
    a.set_depth(0);
  };
  static_assert(static_cast<int>(Stub::kInterpret) == 0);
  for (int number = 0; number < static_cast<int>(Stub::kExit); ++number) {
    auto stub = static_cast<Stub>(number);
    start(stub);
    if (stub == Stub::kSelect) a.bind(select);
    if (stub == Stub::kLock || stub == Stub::kUnlock) emit_quick_monitor(a, stub == Stub::kLock);
    a.push(number);
    if (stub == Stub::kNative) {
      emit_exit_body(a, run_exit, kSurviving | set_of(kScratch), kSurviving | set_of(kRax) | set_of(kXmm0));
    } else {
      a.jmp(body);
    }
  }
  start(Stub::kExit);
  a.bind(body);
  emit_exit_body(a, run_exit, kSaved, kSaved);
  start(Stub::kEnter);
  emit_enter(a);
  start(Stub::kRestore);
  emit_restore(a);
  start(Stub::kLeave);
  emit_leave(a);
  start(Stub::kForeign);
  emit_foreign_call(a);
  start(Stub::kInterfaceSearch);
  emit_interface_search(a, select);
  start(Stub::kSuperSearch);
  emit_super_search(a);
  start(Stub::kRecordType);
  emit_record_type(a);
  start(Stub::kCount);
  DEMI_CHECK(addresses.back() <= kTrampolineCode.begin);
  a.copy_to(kInterpreterBridge);
}

CodeAddress address_of(Stub stub) { return addresses[static_cast<size_t>(stub)]; }

std::string_view name_of(Stub stub) {
#define DEMI_EXIT_NAME(stub, function) #function " stub",
  constexpr std::array<std::string_view, kStubCount> kNames{DEMI_EXITS(DEMI_EXIT_NAME) "exit stub",
                                                            "entry stub",
                                                            "restoring stub",
                                                            "leaving stub",
                                                            "foreign call stub",
                                                            "interface search stub",
                                                            "supertype search stub",
                                                            "type profile stub"};
#undef DEMI_EXIT_NAME
  return kNames[static_cast<size_t>(stub)];
}

std::span<const StackDepth> stub_depths() { return depths; }

void enter_code(Thread& thread, CodeAddress code, Registers& registers, std::span<const Value> stack) {
  using Enter = void (*)(Thread*, uint64_t, Registers*, const Value*, size_t);
  reinterpret_cast<Enter>(uintptr_t{address_of(Stub::kEnter)})(&thread, code, &registers, stack.data(), stack.size());
}

void restore_frames(Thread& thread, std::span<const Value> stack, Registers& registers, std::optional<Stub> exit) {
  Registers arguments;
  arguments[kRdi] = reinterpret_cast<int64_t>(stack.data());
  arguments[kRsi] = std::ssize(stack);
  arguments[kRdx] = reinterpret_cast<int64_t>(&registers);
  arguments[kRcx] = int64_t{exit ? address_of(*exit) : 0};
  enter_code(thread, address_of(Stub::kRestore), arguments, {});
  for (Register result : {kRax, kXmm0}) registers[result] = arguments[result];
}

int32_t& stress_countdown() {
  static int32_t& countdown = *Arena::permanent().make<int32_t>();
  return countdown;
}

}  // namespace demi::jit
