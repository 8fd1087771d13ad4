// Calls from C to a method handle. Each gets a stub of its own, which is the C function.
#include "runtime/base/fatal.h"
#include "runtime/objects/roots.h"
#include "runtime/threads/details.h"
#include "vm/foreign/stub_code.h"
#include "vm/invoke/invoke.h"
#include "vm/jni/functions.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/upward.h"

namespace demi {
namespace {

// A thread that C has made stays attached until it ends.
class Attachment {
 public:
  Attachment() = default;
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  ~Attachment() { the_java_vm()->DetachCurrentThread(); }
};

JNIEnv* env_for_upcall() {
  if (Thread* thread = Thread::current()) {
    if (thread->details->is_running == kIsRunning)
      fatal("a function that was linked as critical has called back into Java");
    return &env_of(*thread);
  }
  void* env = nullptr;
  if (the_java_vm()->AttachCurrentThreadAsDaemon(&env, nullptr) != JNI_OK)
    fatal("cannot attach a thread for an upcall");
  static thread_local Attachment attachment;
  return static_cast<JNIEnv*>(env);
}

// The first slot is left for the handle.
ResultRegisters run_upcall(Ref* handle, Value* slots) {
  JniEntry vm(env_for_upcall());
  slots[0] = handle->get();
  Value result = call_method(vm.thread, basic_target(handle->get()), slots);
  // The library catches what the target throws, so this came on the way there. C cannot be unwound.
  if (vm.thread.has_exception()) fatal("an upcall has thrown " + vm.thread.pending_exception->klass->java_name());
  return {result.as_long, result.as_double};
}

// The frame has the buffer for a struct's registers, then the slots.
int64_t make_upcall(Thread& /*thread*/, Object* handle, Object* /*abi*/, Object* registers, bool needs_buffer,
                    int64_t buffer_bytes) {
  constexpr Storage kFirstArgument{Storage::kInteger, 7};
  constexpr Storage kSecondArgument{Storage::kInteger, 6};
  const Method& target = basic_target(handle);
  Array* moves = as_array(jdk::call_regs.arg_regs.get(registers));
  auto slots_offset = static_cast<int32_t>(needs_buffer ? align_up(buffer_bytes, sizeof(Value)) : 0);
  StubCode code(slots_offset + StubCode::slot(target.argument_slots).offset);
  code.load_address(StubCode::kSlotsRegister, {StubCode::kFrame, slots_offset});
  Array* types = as_array(jdk::method_type.ptypes.get(jdk::method_handle.type.get(handle)));
  for (int32_t i = 0, slot = 1; i < moves->length; ++i) {
    Storage from = Storage::of(moves->get(i));
    if (from.kind == Storage::kStack) code.load(kRaxStorage, code.stack_argument(from.index));
    if (from.kind == Storage::kPlaceholder) code.load_address(kRaxStorage, {StubCode::kFrame, 0});
    code.store(StubCode::slot(slot),
               from.kind == Storage::kInteger || from.kind == Storage::kVector ? from : kRaxStorage);
    slot += slot_count(class_of_mirror(types->get(i)).type);
  }
  Ref* global = new_global(handle);
  code.load_constant(kFirstArgument, reinterpret_cast<uintptr_t>(global));
  code.move(kSecondArgument, StubCode::kSlotsRegister);
  code.load_constant(kRaxStorage, reinterpret_cast<uintptr_t>(run_upcall));
  code.call(kRaxStorage);
  if (needs_buffer) {
    code.transfer_results(jdk::call_regs.ret_regs.get(registers), StubCode::kFrame,
                          [](StubCode& out, Storage reg, StubCode::Memory place) { out.load(reg, place); });
  }
  CodeAddress stub = code.install(global);
  if (stub == 0) release_global(global);
  return stub;
}

bool free_upcall(int64_t stub) {
  release_global(static_cast<Ref*>(StubCode::release(static_cast<CodeAddress>(stub))));
  return true;
}

constexpr BuiltinMethod kLinkerMethods[] = {builtin<do_nothing>("registerNatives"),
                                            builtin<make_upcall>("makeUpcallStub")};
const BuiltinTable kLinker(jdk::upcall_linker, kLinkerMethods);
constexpr BuiltinMethod kStubMethods[] = {builtin<do_nothing>("registerNatives"),
                                          builtin<free_upcall>("freeUpcallStub0")};
const BuiltinTable kStubs(jdk::upcall_stubs, kStubMethods);

}  // namespace
}  // namespace demi
