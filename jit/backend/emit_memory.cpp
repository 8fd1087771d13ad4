// Loads, stores, allocation and locking.
#include "jit/backend/emitter.h"
#include "runtime/base/tunables.h"
#include "runtime/objects/object.h"

namespace demi::jit {

x86::Mem Emitter::address_of_access(const Step& step, uint32_t bytes) {
  const Node& node = *step.node;
  const Operand& base = step.inputs[0];
  x86::Mem address = base.is_constant() ? absolute(base.value->bits() + node.access().offset, bytes)
                                        : place_in(base, node.access().offset, bytes);
  if (const Node* index = node.index()) {
    address.setIndex(gp64(step.inputs[1].reg), index->type == Type::kInt ? size_shift(node.access().type) : 0);
  }
  return address;
}

asmjit::Operand Emitter::truncated(const Operand& value, Type type) {
  if (value.is_constant()) {
    int unused_bits = 32 - (8 << std::min(size_shift(type), 2));
    return Imm(static_cast<int32_t>(static_cast<uint32_t>(value.value->bits()) << unused_bits) >> unused_bits);
  }
  if (value.reg >= kXmm0) return xmm(value.reg);
  x86::Gp whole = gp64(value.reg);
  return std::array<x86::Gp, 4>{whole.r8(), whole.r16(), whole.r32(), whole}[size_shift(type)];
}

// The next instruction is the null check, if the node is one.
void Emitter::note_fault(const Step& step) {
  if (step.node->state != nullptr) sites_.add(a_.position() + 1, step).reason = Reason::kNull;
}

void Emitter::emit_load(const Step& step) {
  const Node& node = *step.node;
  note_fault(step);
  if (!node.is(Op::kLoad)) {
    a_.mov(gp32(step.result), place_in(step.inputs[0], node.is(Op::kLoadClass) ? 0 : kArrayLengthOffset));
    return;
  }
  Type type = node.access().type;
  if (type == Type::kRef) return load_reference(step.result, address_of_access(step, sizeof(Ref)));
  Instruction instruction = Inst::kIdMov;
  if (node.is_floating()) instruction = type == Type::kDouble ? Inst::kIdMovsd : Inst::kIdMovss;
  if (size_shift(type) < 2) instruction = type == Type::kByte || type == Type::kShort ? Inst::kIdMovsx : Inst::kIdMovzx;
  a_.emit(instruction, source({step.node, step.result}), address_of_access(step, 1 << size_shift(type)));
}

void Emitter::emit_store(const Step& step) {
  const Node& node = *step.node;
  Type type = node.access().type;
  uint32_t bytes = 1 << size_shift(type);
  x86::Mem address = address_of_access(step, bytes);
  Operand value = step.inputs.back();
  if (type == Type::kRef) return store_reference(step, address, value);
  if (value.is_constant() && bytes == 8 && value.value->bits() != value.value->as_int()) {
    move(kScratch, value);
    value.reg = kScratch;
  }
  note_fault(step);
  a_.emit(value.reg < kXmm0 ? Inst::kIdMov
          : bytes == 8      ? Inst::kIdMovsd
                            : Inst::kIdMovss,
          address, truncated(value, type));
}

void Emitter::emit_atomic(const Step& step) {
  const Node& node = *step.node;
  x86::Mem address = x86::ptr(gp64(step.inputs[0].reg), gp64(step.inputs[1].reg));
  if (node.type == Type::kRef) return swap_reference(step, address);
  exchange(step, address);
}

void Emitter::exchange(const Step& step, const x86::Mem& address) {
  const Node& node = *step.node;
  x86::Gp result = gp(step.result, node.type);
  bool compares = node.is(Op::kCompareAndSwap);
  move(compares ? kRax : step.result, step.inputs[2]);
  if (compares) a_.lock().cmpxchg(address, gp(step.inputs[3].reg, node.type), gp(kRax, node.type));
  if (node.is(Op::kAtomicAdd)) a_.lock().xadd(address, result);
  if (node.is(Op::kAtomicSwap)) a_.xchg(address, result);
  if (compares) move(step.result, {step.node, kRax});
}

void Emitter::emit_allocation(const Step& step) {
  const Node& node = *step.node;
  bool is_array = node.is(Op::kNewArray);
  x86::Gp object = gp64(step.result);
  x86::Gp end = gp64(kScratch);
  x86::Mem top = at(kThreadRegister, offsetof(Thread, allocation_top), 8);
  asmjit::Operand klass = is_array ? source(step.inputs[0]) : class_immediate(*node.stamp.klass);
  Label done = a_.newLabel();
  a_.mov(object, top);
  if (!is_array) {
    a_.lea(end, at(step.result, node.stamp.klass->instance_size));
  } else if (const Operand& length = step.inputs[1]; length.is_constant()) {
    a_.mov(end, array_size(node.as<StoredType>().type, std::max(length.value->as_int(), 0)));
    a_.add(end, object);
  } else {
    a_.lea(end, x86::ptr(object, gp64(length.reg), size_shift(node.as<StoredType>().type),
                         kArrayDataOffset + kObjectAlignment - 1));
    a_.and_(end, -static_cast<int>(kObjectAlignment));
  }
  a_.cmp(end, at(kThreadRegister, offsetof(Thread, allocation_end), 8));
  a_.ja(detour(done, [=, this, &step] {
    a_.emit(Inst::kIdMov, gp32(kScratch), klass);
    if (is_array) move(kExtra, step.inputs[1]);
    call_exit(Stub::kAllocate, step).reason = Reason::kAllocation;
    a_.mov(object.r32(), gp32(kScratch));
  }));
  a_.mov(top, end);
  // What is zeroed next is then in the cache.
  a_.prefetcht0(at(kScratch, tunables::zeroed_at_once, 1));
  a_.emit(Inst::kIdMov, at(step.result, 0), klass);
  if (is_array) a_.emit(Inst::kIdMov, at(step.result, kArrayLengthOffset), source(step.inputs[1]));
  a_.bind(done);
}

void Emitter::emit_monitor(const Step& step) {
  bool enters = step.node->is(Op::kMonitorEnter);
  Label done = a_.newLabel();
  a_.mov(gp32(enters ? kScratch : kRax), at(kThreadRegister, offsetof(Thread, lock_id)));
  a_.mov(gp32(enters ? kRax : kScratch), 0);
  a_.lock().cmpxchg(at(step.inputs[0].reg, kLockWordOffset), gp32(kScratch), x86::eax);
  a_.jne(detour(done, [this, enters, &step] {
    move(kScratch, step.inputs[0]);
    encode_if_wide(kScratch);
    call_exit(enters ? Stub::kLock : Stub::kUnlock, step).reason = Reason::kMonitor;
  }));
  a_.bind(done);
}

}  // namespace demi::jit
