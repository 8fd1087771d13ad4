// A Throwable's backtrace is an int[]: whether the youngest frame was hidden, then a TracedFrame for each frame shown.
// It never changes, so Throwables may share one.
#include "vm/objects/backtrace.h"

#include <algorithm>
#include <memory_resource>
#include <vector>

#include "runtime/base/locks.h"
#include "runtime/records/arena.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/stack_walker.h"
#include "runtime/threads/suspended_frames.h"
#include "vm/compiler.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/loader/module.h"
#include "vm/objects/allocation.h"
#include "vm/objects/arrays.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"
#include "vm/objects/threads.h"
#include "vm/options.h"

namespace demi {
namespace {

constexpr size_t kUsualTraceDepth = 1024;
constexpr int kNativeLine = -2;

TracedFrame* locations_in(Object* backtrace) {
  return reinterpret_cast<TracedFrame*>(as_array(backtrace)->data<int32_t>() + 1);
}

// A trace of the usual depth stays on the stack.
struct Trace {
  Trace() { locations.reserve(kUsualTraceDepth); }

  // From the walker's present frame, if `more`. Returns how many there are.
  int32_t collect(StackWalker& frame, bool more) {
    for (; more && locations.size() < vm_options.trace_depth; more = frame.next()) {
      if (!is_hidden_frame(frame.method())) locations.push_back({&frame.method(), frame.bci()});
    }
    return static_cast<int32_t>(locations.size());
  }

  std::array<TracedFrame, kUsualTraceDepth> room;
  std::pmr::monotonic_buffer_resource memory{room.data(), sizeof room};
  std::pmr::vector<TracedFrame> locations{&memory};
};

// An endless recursion that wraps its StackOverflowError at each level, as reflection does, would fill the heap with
// traces of the greatest length. They are all the same few, so the latest are remembered, weakly, and used again.
Array* share_if_longest(Array* backtrace) {
  // Enough for the frames of one recursion.
  constexpr size_t kSharedTraces = 16;
  static Mutex lock{Rank::kTraces};
  static std::array<Ref*, kSharedTraces> latest{};
  static size_t count = 0;
  if (backtrace->length < 1 + 2 * static_cast<int32_t>(std::min(kUsualTraceDepth, vm_options.trace_depth)))
    return backtrace;
  auto words = [](Array* array) { return std::span(array->data<int32_t>(), array->length); };
  std::lock_guard guard(lock);
  for (Ref* known : latest) {
    Array* other = known != nullptr ? as_array(known->get()) : nullptr;
    if (other != nullptr && std::ranges::equal(words(other), words(backtrace))) return other;
  }
  Ref* oldest = std::exchange(latest[count++ % latest.size()], new_weak_global(backtrace));
  if (oldest != nullptr) release_global(oldest);
  return backtrace;
}

// One class for each arena that the frames' methods could go with.
std::vector<Class*> collectable_holders(std::span<const TracedFrame> frames) {
  std::vector<Class*> holders;
  for (const TracedFrame& frame : frames) {
    if (frame.method->holder->is_collectable) holders.push_back(frame.method->holder);
  }
  auto arena_of = [](const Class* klass) { return &Arena::of(klass); };
  std::ranges::sort(holders, {}, arena_of);
  auto share_arena = [&](const Class* one, const Class* other) { return arena_of(one) == arena_of(other); };
  holders.erase(std::unique(holders.begin(), holders.end(), share_arena), holders.end());
  return holders;
}

Object* fill_in_stack_trace(Thread& thread, Handle throwable) {
  jdk::throwable.stack_trace.set(throwable.get(), nullptr);
  fill_in_backtrace(thread, throwable);
  return throwable.get();
}

void init_elements(Thread& thread, Handle elements, Handle backtrace) {
  // Another thread may have filled it in again.
  if (elements.array()->length > (backtrace ? backtrace.array()->length / 2 : 0)) {
    throw_new(thread, jdk::index_out_of_bounds_exception);
    return;
  }
  for (int32_t index = 0; index < elements.array()->length; ++index) {
    HandleScope scope(thread);
    if (!fill_in_element(thread, scope.keep(elements.array()->get(index)), locations_in(backtrace.get())[index]))
      return;
  }
}

void init_elements_of(Thread& thread, Handle elements, Object* throwable) {
  // If it is filled in again meanwhile, the methods must stay loaded.
  new_handle(thread, jdk::throwable.traced_classes.get(throwable));
  init_elements(thread, elements, new_handle(thread, jdk::throwable.backtrace.get(throwable)));
}

Class* caller_class(Thread& thread) {
  Method* caller = caller_of_caller(thread);
  return caller != nullptr ? caller->holder : nullptr;
}

Array* class_context(Thread& thread) {
  std::vector<Class*> classes;
  for (StackWalker frame(thread); frame.next();) {
    const Method& method = frame.method();
    if (!method.is_native() && !is_transparent_to_callers(method)) classes.push_back(method.holder);
  }
  return new_class_array(thread, classes);
}

// Deserialization looks for classes there.
Object* latest_user_loader(Thread& thread) {
  for (StackWalker frame(thread); frame.next();) {
    const Class* holder = frame.method().holder;
    Object* loader = holder->loader->object();
    if (loader != nullptr && !jdk::platform_class_loader.is_supertype_of(*loader->klass) &&
        !jdk::magic_accessor_impl.is_supertype_of(*holder)) {
      return loader;
    }
  }
  return nullptr;
}

constexpr BuiltinMethod kThrowable[] = {builtin<fill_in_stack_trace>("fillInStackTrace", "(I)")};
constexpr BuiltinMethod kElement[] = {builtin<init_elements>("initStackTraceElements", "([**I)").in(since(21)),
                                      builtin<init_elements_of>("initStackTraceElements", "([**)").in(until(17))};
constexpr BuiltinMethod kReflection[] = {builtin<caller_class>("getCallerClass")};
constexpr BuiltinMethod kSecurityManager[] = {builtin<class_context>("getClassContext").native_in(until(21))};
constexpr BuiltinMethod kVm[] = {builtin<latest_user_loader>("latestUserDefinedLoader0")};
const BuiltinTable kVmTable(jdk::vm, kVm);
const BuiltinTable kThrowableTable(jdk::throwable, kThrowable);
const BuiltinTable kElementTable(jdk::stack_trace_element, kElement);
const BuiltinTable kReflectionTable(jdk::reflection, kReflection);
const BuiltinTable kSecurityManagerTable(jdk::security_manager, kSecurityManager);

// A string, or null.
Object* module_version(const Module& module) {
  Object* object = module.is_named() ? module.object->get() : nullptr;
  for (auto* field : {&jdk::module.descriptor_field, &jdk::module_descriptor.version, &jdk::module_version.version}) {
    if (object != nullptr) object = field->get(object);
  }
  return object;
}

Object* module_name(const Module& module) {
  Object* object = module.is_named() ? module.object->get() : nullptr;
  return object != nullptr ? jdk::module.name.get(object) : nullptr;
}

// The interned string of `text()`, or null if that is empty. A class keeps those of its methods' names, its own and its
// file's, in that order; an index beyond them keeps nothing.
template <typename Text>
Object* traced_name(Thread& thread, const Class& holder, size_t index, Text text) {
  auto count = static_cast<int32_t>(holder.methods.size() + 2);
  auto names = [&] { return as_array(jdk::klass.traced_names.get(holder.mirror)); };
  if (names() == nullptr) {
    if (Array* fresh = try_allocate_array(thread, array_class_of(jdk::object.get()), count))
      jdk::klass.traced_names.set(holder.mirror, fresh);
  }
  auto has_place = [&] { return names() != nullptr && index < static_cast<size_t>(count); };
  if (Object* known = has_place() ? names()->get(static_cast<int32_t>(index)) : nullptr) return known;
  auto made = text();
  Object* string = made.empty() ? nullptr : intern(thread, made);
  if (has_place()) names()->set(static_cast<int32_t>(index), string);
  return string;
}

// Nothing unless the thread is alive or, if it is virtual, mounted. The world is stopped.
std::optional<StackWalker> frames_on_stack(Object* java_thread) {
  if (const Thread* target = thread_of(java_thread)) return StackWalker::of_carrier(*target);
  if (!jdk::virtual_thread.is(*java_thread->klass)) return std::nullopt;
  Object* carrier = jdk::virtual_thread.carrier_thread.get(java_thread);
  const Thread* target = carrier != nullptr ? thread_of(carrier) : nullptr;
  for (const Mount* mount = target != nullptr ? target->mount : nullptr; mount != nullptr; mount = mount->outer) {
    if (mount->continuation().get() == jdk::virtual_thread.cont.get(java_thread)) return StackWalker(*target);
  }
  return std::nullopt;
}

}  // namespace

bool is_hidden_frame(const Method& method) { return method.has(kHiddenFrame) || method.holder->is_hidden; }

void fill_in_backtrace(Thread& thread, Handle throwable) {
  if (!vm_options.traces_throwables) return;
  StackWalker frame(thread);
  bool more = frame.next();
  for (std::string_view making : {jdk::throwable.fill_in_stack_trace.name(), jdk::throwable.init_with_message.name()}) {
    while (more && frame.method().name == making && throwable->is_instance_of(*frame.method().holder)) {
      more = frame.next();
    }
  }
  bool is_origin_hidden = !more || is_hidden_frame(frame.method());
  Trace trace;
  int32_t count = trace.collect(frame, more);
  HandleScope scope(thread);
  Handle classes = scope.keep(nullptr);
  if (std::vector<Class*> holders = collectable_holders(trace.locations); !holders.empty()) {
    classes.set(try_allocate_array(thread, array_class_of(jdk::object.get()), static_cast<int32_t>(holders.size())));
    if (!classes) return;
    for (int32_t index = 0; Class * holder : holders) classes.array()->set(index++, holder->mirror);
  }
  Array* backtrace = try_allocate_array(thread, primitive_array_class(Type::kInt), 1 + 2 * count);
  if (backtrace == nullptr) return;
  backtrace->data<int32_t>()[0] = is_origin_hidden ? 1 : 0;
  std::ranges::copy(trace.locations, locations_in(backtrace));
  jdk::throwable.backtrace.set(throwable.get(), share_if_longest(backtrace));
  jdk::throwable.traced_classes.set(throwable.get(), classes.get());
  jdk::throwable.depth.set(throwable.get(), count);
}

void copy_stack_trace(Object* from, Object* to) {
  jdk::throwable.backtrace.set(to, jdk::throwable.backtrace.get(from));
  jdk::throwable.traced_classes.set(to, jdk::throwable.traced_classes.get(from));
  jdk::throwable.depth.set(to, jdk::throwable.depth.get(from));
  jdk::throwable.stack_trace.set(to, jdk::throwable.stack_trace.get(from));
}

std::optional<TracedFrame> origin_of(Object* throwable) {
  Array* backtrace = as_array(jdk::throwable.backtrace.get(throwable));
  if (backtrace == nullptr || backtrace->data<int32_t>()[0] != 0) return std::nullopt;
  return locations_in(backtrace)[0];
}

bool fill_in_element(Thread& thread, Handle element, TracedFrame location) {
  const Method& method = *location.method;
  const Class& holder = *method.holder;
  jdk::stack_trace_element.declaring_class_object.set(element.get(), holder.mirror);
  jdk::stack_trace_element.line_number.set(element.get(),
                                           method.is_native() ? kNativeLine : method.line_at(location.bci));
  if (!holder.loader->is_boot())
    jdk::stack_trace_element.class_loader_name.set(element.get(), jdk::class_loader.name.get(holder.loader->object()));
  jdk::stack_trace_element.module_version.set(element.get(), module_version(*holder.module));
  jdk::stack_trace_element.module_name.set(element.get(), module_name(*holder.module));
  auto set_text = [&](KnownField<Object*>& field, size_t index, auto text) {
    Object* string = traced_name(thread, holder, index, text);
    field.set(element.get(), string);
    return !thread.has_exception();
  };
  size_t method_index = (address_of(&method) - address_of(holder.methods.data())) / sizeof(Method);
  return set_text(jdk::stack_trace_element.declaring_class, holder.methods.size(),
                  [&] { return holder.java_name(); }) &&
         set_text(jdk::stack_trace_element.file_name, holder.methods.size() + 1, [&] { return holder.source_file; }) &&
         set_text(jdk::stack_trace_element.method_name, method_index < holder.methods.size() ? method_index : SIZE_MAX,
                  [&] { return method.name; });
}

Array* stack_trace_of(Thread& thread, Handle java_thread) {
  Trace trace;
  int32_t count = 0;
  {
    StoppedWorld stopped(thread);
    if (std::optional<StackWalker> frame = frames_on_stack(java_thread.get()))
      count = trace.collect(*frame, frame->next());
  }
  HandleScope scope(thread);
  for (const Class* holder : collectable_holders(trace.locations)) scope.keep(holder->mirror);
  if (jdk::stack_trace_element.initialized(thread) == nullptr) return nullptr;
  Handle element = scope.keep(nullptr);
  return new_filled_array(thread, jdk::stack_trace_element.get(), count, [&](int index) {
    element.set(new_instance(thread, jdk::stack_trace_element.get()));
    if (element) fill_in_element(thread, element, trace.locations[index]);
    return element.get();
  });
}

std::string describe_frame(const Method& method, int bci) {
  if (method.is_native()) return method.java_name() + "(Native Method)";
  if (method.holder->source_file.empty()) return method.java_name() + "(Unknown Source)";
  int line = method.line_at(bci);
  return method.java_name() + "(" + std::string(method.holder->source_file) +
         (line >= 0 ? ":" + std::to_string(line) : "") + ")";
}

std::string describe_module(const Module& module) {
  Object* version = module_version(module);
  return version != nullptr ? module.name + "@" + to_utf8(version) : module.name;
}

Object* reference_variable(const StackWalker& frame, int index) {
  if (frame.is_suspended())
    return frame.read_copy([&](const StackWalker& copy) { return reference_variable(copy, index); });
  return frame.interpreted() != nullptr ? frame.interpreted()->slots[index].as_ref.get()
                                        : the_compiler->reference_in(frame, index);
}

bool is_transparent_to_callers(const Method& method) {
  return method.has(kLambdaForm) || jdk::reflect_method.invoke.is(method) ||
         jdk::method_accessor_impl.is_supertype_of(*method.holder);
}

Method* caller_of_caller(Thread& thread) {
  StackWalker frame(thread);
  for (int depth = 0; frame.next(); ++depth) {
    if (depth >= 2 && !is_transparent_to_callers(frame.method())) return &frame.method();
  }
  return nullptr;
}

}  // namespace demi
