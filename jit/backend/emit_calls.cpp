// Calls, in each of their forms, and polls.
#include "jit/backend/constraints.h"
#include "jit/backend/emitter.h"
#include "jit/frontend/premises.h"
#include "vm/linker/call_target.h"
#include "vm/profile/profile.h"

namespace demi::jit {

void Emitter::pass_arguments(const Step& step) {
  std::vector<Transfer> transfers;
  for_each_call_input(*step.node, [&](size_t input, Location location) {
    Place to{step.inputs[input].value};
    if (location.kind == Location::kRegister) to.reg = static_cast<Register>(location.index);
    if (location.kind == Location::kStack) to.slot = location.index;
    transfers.push_back({to, place_of(step.inputs[input])});
  });
  move_all(std::move(transfers));
}

void Emitter::emit_call(const Step& step) {
  const Node& node = *step.node;
  const CallInfo& call = *node.as<const CallInfo*>();
  pass_arguments(step);
  switch (call.form) {
    case CallForm::kDirect: code_.calls.push_back({a_.call_to(0), call.method}); break;
    case CallForm::kCache: code_.cache_calls.emplace_back(a_.call_to(0), call.cache); break;
    case CallForm::kTable: emit_table_call(*call.target); break;
    case CallForm::kLookup:
      note_name(reinterpret_cast<uintptr_t>(call.target), [&] { return call.target->method->java_name(); });
      a_.mov(gp64(kScratch), reinterpret_cast<uintptr_t>(call.target));
      call_stub(Stub::kLookup);
      break;
    case CallForm::kNative:
      note_name(low_address(call.method), [&] { return call.method->java_name(); });
      a_.mov(gp32(kScratch), low_address(call.method));
      call_stub(Stub::kNative);
      break;
    case CallForm::kForeign:
      a_.mov(gp64(kScratch), node.type == Type::kInt ? int64_t{UINT32_MAX} : int64_t{-1});
      call_stub(Stub::kForeign);
      break;
    case CallForm::kEntry:
      note_name(low_address(&call.method->entry), [&] { return "entry of " + call.method->java_name(); });
      a_.mov(x86::eax, absolute(low_address(&call.method->entry)));
      a_.call(x86::rax);
      break;
    case CallForm::kComputed: {
      // A method gets its entry only when something links to it.
      Label go = a_.newLabel();
      a_.mov(x86::eax, at(kExtra, offsetof(Method, entry)));
      a_.test(x86::eax, x86::eax);
      a_.jz(detour(go, [this] {
        a_.mov(gp32(kScratch), gp32(kExtra));
        a_.mov(x86::eax, address_of(Stub::kInterpret));
      }));
      a_.bind(go);
      a_.call(x86::rax);
      break;
    }
  }
  Exit& exit = sites_.add(a_.position(), step);
  exit.is_call = true;
  exit.result = node.type;
  exit.intercepts_exceptions = call.intercepts_exceptions;
  if (call.cache != nullptr) exit.cache = code_.cache_calls.size() - 1;
}

// The receiver's class is in kExtra.
void Emitter::emit_table_call(const CallTarget& target) {
  if (target.binding == Binding::kVtable) {
    a_.call(at(kExtra, kVtableOffset + target.method->vtable_index * sizeof(uint64_t), 8));
    return;
  }
  auto in_slot = [&](uint32_t offset) {
    return a_.slot_at(kExtra, slot_offset_of(*target.selector) + offset, Mention::kSelectorSlot, &target);
  };
  uint32_t selector = low_address(target.selector);
  note_name(selector, [&] { return "selector " + target.method->java_name(); });
  Label go = a_.newLabel();
  a_.cmp(in_slot(offsetof(InterfaceSlot, selector)), selector);
  a_.jne(detour(go, [this, selector] {
    a_.mov(gp32(kScratch), selector);
    a_.mov(x86::eax, address_of(Stub::kInterfaceSearch));
  }));
  a_.mov(x86::eax, in_slot(offsetof(InterfaceSlot, code)));
  a_.bind(go);
  a_.call(x86::rax);
}

void Emitter::emit_native_call(const Step& step) {
  pass_arguments(step);
  a_.mov(x86::rax, reinterpret_cast<uintptr_t>(step.node->as<NativeCall>().function));
  a_.call(x86::rax);
  if (step.node->type == Type::kInt) a_.mov(x86::eax, x86::eax);
  if (step.node->type == Type::kRef) encode_if_wide(kRax);
}

void Emitter::emit_poll(const Step& step) {
  Label done = a_.newLabel();
  if (step.node->is(Op::kCountLoop)) {
    auto& profile = *step.node->as<MethodProfile*>();
    a_.inc(absolute(low_address(&profile.back_edges)));
    a_.mov(gp32(kScratch), absolute(low_address(&profile.back_edges)));
    a_.cmp(gp32(kScratch), absolute(low_address(&profile.back_edge_limit)));
    a_.jae(detour(done, [this, &step] { call_exit(Stub::kHotLoop, step).reason = Reason::kHotLoop; }));
  }
  a_.cmp(x86::rsp, at(kThreadRegister, offsetof(Thread, stack_limit), 8));
  a_.jb(detour(done, [this, &step] { call_exit(Stub::kPoll, step); }));
  a_.bind(done);
}

}  // namespace demi::jit
