// The procedure of JVMS 5.5. One lock stands for those of all classes, since it is held only to change a state.
#include <algorithm>
#include <condition_variable>
#include <optional>

#include "runtime/base/locks.h"
#include "runtime/records/attributes.h"
#include "runtime/threads/lifecycle.h"
#include "runtime/threads/safepoint.h"
#include "vm/library/jdk.h"
#include "vm/linker/errors.h"
#include "vm/linker/resolution.h"
#include "vm/loader/loader.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/strings.h"
#include "vm/upward.h"

namespace demi {
namespace {

Mutex states_lock{Rank::kInitialization};
std::condition_variable_any state_changed;

// Returns the state that the class was in: kLinked if this thread is now to initialize it.
ClassState claim(Thread& thread, Class& klass) {
  for (;;) {
    {
      std::lock_guard guard(states_lock);
      ClassState state = klass.state;
      if (state == ClassState::kLinked) {
        klass.initializing_thread = &thread;
        klass.state = ClassState::kInitializing;
      }
      if (state != ClassState::kInitializing || klass.initializing_thread == &thread) return state;
    }
    Blocked blocked(thread);
    std::unique_lock guard(states_lock);
    state_changed.wait(guard, [&] { return klass.state != ClassState::kInitializing; });
  }
}

std::string describe_failure(Thread& thread) {
  Object* message = jdk::throwable.detail_message.get(thread.pending_exception);
  Object* name = thread.acting_thread == nullptr ? nullptr : jdk::thread.name.get(thread.acting_thread);
  return concat({"Exception ", thread.pending_exception->klass->java_name(),
                 message == nullptr ? "" : ": " + to_utf8(message), " [in thread \"",
                 name == nullptr ? "" : to_utf8(name), "\"]"});
}

// Keeps the words and the stack trace of the pending exception, but not the object, nor what that refers to.
void note_failure(Thread& thread, Class& klass) {
  HandleScope scope(thread);
  ExtraStack headroom(thread);
  Handle original = scope.keep(thread.pending_exception);
  throw_new(thread, jdk::exception_in_initializer_error, describe_failure(thread));
  if (pending_is(thread, jdk::exception_in_initializer_error)) {
    copy_stack_trace(original.get(), thread.pending_exception);
    jdk::klass.initialization_error.set(klass.mirror, thread.pending_exception);
  }
  thread.pending_exception = original.get();
}

void release(Class& klass, ClassState state) {
  std::lock_guard guard(states_lock);
  klass.state = state;
  klass.initializing_thread = nullptr;
  state_changed.notify_all();
}

void throw_failed_before(Thread& thread, const Class& klass) {
  thread.pending_exception = jdk::klass.initialization_error.get(klass.mirror);
  throw_caused(thread, jdk::no_class_def_found_error, "Could not initialize class " + klass.java_name());
}

bool set_constant(Thread& thread, Class& klass, const Field& field, int index) {
  if (field.type() == Type::kRef) {
    Ref* string = resolve_string(thread, klass, index);
    if (string != nullptr) klass.mirror->store_ref(field.offset, *string);
    return string != nullptr;
  }
  uint64_t bits = slot_count(field.type()) == 2 ? klass.pool->bits64(index) : klass.pool->bits32(index);
  if (field.type() == Type::kBoolean) bits &= 1;
  std::copy_n(reinterpret_cast<char*>(&bits), 1 << size_shift(field.type()), &klass.mirror->at<char>(field.offset));
  return true;
}

bool set_constants(Thread& thread, Class& klass) {
  return std::ranges::all_of(klass.fields, [&](const Field& field) {
    Bytes value = field.is_static() ? find_attribute(field, "ConstantValue") : Bytes();
    return value.empty() || set_constant(thread, klass, field, read_u2(value.data()));
  });
}

// Those with default methods, each after its own. `seen` keeps a lattice of interfaces from being walked path by path.
bool initialize_interfaces(Thread& thread, const Class& klass, std::vector<const Class*>& seen) {
  for (Class* interface : klass.interfaces) {
    if (std::ranges::find(seen, interface) != seen.end()) continue;
    seen.push_back(interface);
    if (!initialize_interfaces(thread, *interface, seen)) return false;
    if (interface->declares_concrete_method && !initialize_class(thread, *interface)) return false;
  }
  return true;
}

bool initialize_supertypes(Thread& thread, const Class& klass) {
  if (klass.is_interface() || klass.super == nullptr) return true;
  std::vector<const Class*> seen;
  return initialize_class(thread, *klass.super) && initialize_interfaces(thread, klass, seen);
}

bool run_initializers(Thread& thread, Class& klass) {
  Method* initializer = klass.declared_method("<clinit>", "()V");
  // An overflow would spoil the class for good, which only a program's own initializer should be able to do.
  std::optional<ExtraStack> headroom;
  if (initializer == nullptr || klass.loader->is_boot()) headroom.emplace(thread);
  if (set_constants(thread, klass) && initialize_supertypes(thread, klass) && initializer != nullptr) {
    call_java(thread, *initializer);
  }
  if (!thread.has_exception()) {
    release(klass, ClassState::kInitialized);
    return true;
  }
  note_failure(thread, klass);
  release(klass, ClassState::kFailed);
  if (!pending_is(thread, jdk::error)) throw_caused(thread, jdk::exception_in_initializer_error);
  return false;
}

}  // namespace

bool initialize_slowly(Thread& thread, Class& klass) {
  if (klass.initializing_thread == &thread) return true;
  if (!link_class(thread, klass)) return false;
  if (is_stack_exhausted(thread)) {
    throw_stack_overflow(thread);
    return false;
  }
  ClassState state = claim(thread, klass);
  if (state == ClassState::kLinked) return run_initializers(thread, klass);
  if (state == ClassState::kFailed) throw_failed_before(thread, klass);
  return state != ClassState::kFailed;
}

}  // namespace demi
