// Emitting the hand-placed loops.
#include "bench/hand_placed.h"

#include <asmjit/x86.h>

#include "runtime/base/fatal.h"
#include "runtime/records/arena.h"

namespace demi::bench {
namespace {

namespace x86 = asmjit::x86;
using asmjit::Label;

constexpr uint32_t kSelector = 0x5e1ec7;
constexpr int32_t kSlotOffset = offsetof(Class, interface_table);
constexpr uint32_t kEntryAlignment = 32;

// The receiver is in ecx, and the running result in eax.
class Emitter {
 public:
  Emitter(asmjit::CodeHolder& code, std::span<Class*> classes) : a_(&code), classes_(classes) {
    for (size_t i = 0; i < classes.size(); ++i) callees.push_back(a_.newLabel());
  }

  void emit(Shape shape) {
    emit_loop(shape);
    emit_cache_stub();
    for (size_t i = 0; i < callees.size(); ++i) {
      start(callees[i]);
      a_.add(x86::eax, i + 1);
      a_.ret();
    }
  }

  std::vector<Label> callees;

 private:
  void start(Label label) {
    a_.align(asmjit::AlignMode::kCode, kEntryAlignment);
    a_.bind(label);
  }

  void emit_loop(Shape shape) {
    Label head = a_.newLabel();
    a_.mov(x86::eax, x86::edx);
    a_.lea(x86::rsi, x86::ptr(x86::rdi, x86::rsi, 2));
    start(head);
    a_.mov(x86::ecx, x86::dword_ptr(x86::rdi));
    a_.mov(x86::edx, x86::dword_ptr(x86::rcx));
    emit_call(shape);
    a_.add(x86::rdi, sizeof(Ref));
    a_.cmp(x86::rdi, x86::rsi);
    a_.jb(head);
    a_.ret();
  }

  // The receiver's class is in edx.
  void emit_call(Shape shape) {
    switch (shape) {
      case Shape::kDirect: a_.call(callees[0]); break;
      case Shape::kVtable: a_.call(x86::qword_ptr(x86::rdx, kVtableOffset)); break;
      case Shape::kCacheStub: a_.call(stub_); break;
      case Shape::kInterfaceTable:
        a_.cmp(x86::dword_ptr(x86::rdx, kSlotOffset + offsetof(InterfaceSlot, selector)), kSelector);
        a_.jne(miss_);
        a_.call(x86::qword_ptr(x86::rdx, kVtableOffset));
    }
  }

  void emit_cache_stub() {
    start(stub_);
    for (size_t i = 0; i < classes_.size(); ++i) {
      a_.cmp(x86::edx, low_address(classes_[i]));
      a_.je(callees[i]);
    }
    a_.bind(miss_);
    a_.ud2();
  }

  x86::Assembler a_;
  std::span<Class*> classes_;
  Label stub_ = a_.newLabel();
  Label miss_ = a_.newLabel();
};

}  // namespace

HandPlacedLoop::HandPlacedLoop(Shape shape, int classes, std::span<const int> steps) {
  std::vector<Class*> records;
  std::span<Object> objects = Arena::permanent().make_array<Object>(classes);
  for (Object& object : objects) {
    records.push_back(new (Arena::permanent().allocate(kVtableOffset + sizeof(uint64_t))) Class);
    records.back()->interface_table[0].selector = at_address<Selector>(kSelector);
    object.klass = records.back();
  }
  for (int step : steps) receivers_.emplace_back(&objects[step - 1]);

  static asmjit::JitRuntime runtime;
  asmjit::CodeHolder code;
  code.init(runtime.environment());
  Emitter emitter(code, records);
  emitter.emit(shape);
  DEMI_CHECK(runtime.add(&loop_, &code) == asmjit::kErrorOk);
  for (int i = 0; i < classes; ++i)
    records[i]->vtable()[0] = code.baseAddress() + code.labelOffsetFromBase(emitter.callees[i]);
}

}  // namespace demi::bench
