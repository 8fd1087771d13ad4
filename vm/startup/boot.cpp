// Starting the class library in the order that it expects, and stopping it.
#include "vm/startup/boot.h"

#include <cstdio>
#include <cstdlib>
#include <initializer_list>

#include "runtime/threads/lifecycle.h"
#include "runtime/threads/monitors.h"
#include "vm/compiler.h"
#include "vm/interpreter/interpreter.h"
#include "vm/jni/libraries.h"
#include "vm/library/jdk.h"
#include "vm/loader/module.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"
#include "vm/objects/threads.h"
#include "vm/options.h"
#include "vm/startup/anticipation.h"
#include "vm/startup/cold_calls.h"
#include "vm/startup/module_archive.h"
#include "vm/startup/saved_classes.h"
#include "vm/upward.h"

namespace demi {
namespace {

// Any but zero.
constexpr uint32_t kHashStateAfterBoot = 0x2545f491;

[[noreturn]] void fail_to_start(const std::string& reason) {
  std::fprintf(stderr, "demi: cannot start the class library in %s: %s\n", vm_options.jdk_home.c_str(), reason.c_str());
  std::exit(1);
}

void require(const std::string& problem) {
  if (!problem.empty()) fail_to_start(problem);
}

// This early, Java code may be unable to print.
void require_no_exception(Thread& thread) {
  std::string chain;
  for (Object* error = thread.pending_exception; error != nullptr;) {
    Object* message = jdk::throwable.detail_message.get(error);
    chain += (chain.empty() ? "" : "\nCaused by: ") + error->klass->java_name();
    if (message != nullptr) chain += ": " + to_utf8(message);
    Object* cause = jdk::throwable.cause.get(error);
    error = cause != error ? cause : nullptr;
  }
  require(chain);
}

void initialize(Thread& thread, std::initializer_list<KnownClass*> classes) {
  for (KnownClass* known : classes) {
    known->initialized(thread);
    require_no_exception(thread);
  }
}

// Its initializer leaves zeros, for the VM to overwrite.
bool fill_unsafe_constants(Thread& thread) {
  if (jdk::unsafe_constants.initialized(thread) == nullptr) return false;
  Object* statics = jdk::unsafe_constants.get().mirror;
  jdk::unsafe_constants.address_size0.set(statics, sizeof(void*));
  jdk::unsafe_constants.page_size.set(statics, kPageSize);
  jdk::unsafe_constants.unaligned_access.set(statics, true);
  return true;
}

void run_first_phase(Thread& thread) {
  ColdCalls briefly;
  initialize(thread, {&jdk::string, &jdk::system, &jdk::klass});
  if (fill_unsafe_constants(thread)) make_main_thread(thread);
  require_no_exception(thread);
  initialize(thread, {&jdk::module, &jdk::reflect_method, &jdk::finalizer});

  call_java(thread, jdk::system.init_phase1.get());
  require_no_exception(thread);
  prepare_errors(thread);
  require_no_exception(thread);
}

void start_library(Thread& thread) {
  run_first_phase(thread);
  if (!start_module_system(thread) && !thread.has_exception()) end_process(thread, 1);
  require_no_exception(thread);
  // Building the modules draws hashes that restoring them does not. From here on, the two give the same ones.
  exchange_hash_state(thread, kHashStateAfterBoot);
  call_java(thread, jdk::system.init_phase3.get());
  require_no_exception(thread);
}

}  // namespace

Thread& boot_vm(std::string_view program) {
  Thread* thread = Thread::current();
  if (thread == nullptr) {
    prepare_vm();
    thread = attach_current_thread();
  }
  if (thread == nullptr) fail_to_start("there is no memory for the main thread");
  initialize_interpreter();
  require(initialize_loading(vm_options.jdk_home));
  use_saved_classes(*thread, program);
  load_first_classes();
  require(load_libjava());
  start_library(*thread);
  return *thread;
}

void prepare_vm() {
  anticipate_boot();
  java_heap.initialize(vm_options.heap);
  set_default_stack_size(vm_options.stack_bytes);
}

void shut_down_vm(Thread& thread, int status) {
  outlive_user_threads(thread);
  take_exception(thread);
  if (jdk::shutdown.initialized(thread) != nullptr) call_java(thread, jdk::shutdown.shutdown.get());
  take_exception(thread);
  halt_vm(thread, status);
}

}  // namespace demi
