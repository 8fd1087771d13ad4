// The natives behind java.lang.management: uptime, arguments, classes, memory and threads. The heap shows as one pool
// with one collector. Whatever is not a builtin here reaches the table of JVM_GetManagement, and is refused there.
#include <algorithm>
#include <array>
#include <vector>

#include "runtime/base/clock.h"
#include "runtime/base/events.h"
#include "runtime/base/machine.h"
#include "runtime/frames/interpreted_frame.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/roots.h"
#include "runtime/threads/inspection.h"
#include "vm/exceptions/allocation.h"
#include "vm/exceptions/backtrace.h"
#include "vm/exceptions/exceptions.h"
#include "vm/interpreter/interpreter.h"
#include "vm/jdk/boot.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/strings.h"
#include "vm/jdk/thread_dump.h"
#include "vm/jdk/thread_fields.h"
#include "vm/jdk/threads.h"
#include "vm/jni/entry.h"
#include "vm/loader/loader.h"

namespace demi {
namespace {

// What the library takes for a figure that is not known.
constexpr int64_t kUnknown = -1;

constinit KnownClass vm_management_class{"sun/management/VMManagementImpl"};
constinit KnownClass helper_class{"sun/management/ManagementFactoryHelper"};
constinit KnownClass pool_class{"java/lang/management/MemoryPoolMXBean"};
constinit KnownClass manager_class{"java/lang/management/MemoryManagerMXBean"};
constinit KnownClass usage_class{"java/lang/management/MemoryUsage"};
constinit KnownClass info_class{"java/lang/management/ThreadInfo"};
constinit KnownMethod create_pool{helper_class, "createMemoryPool",
                                  "(Ljava/lang/String;ZJJ)Ljava/lang/management/MemoryPoolMXBean;"};
constinit KnownMethod create_collector{
    helper_class, "createGarbageCollector",
    "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;"};
constinit KnownMethod init_usage{usage_class, "<init>", "(JJJJ)V"};
constinit KnownMethod init_info{
    info_class, "<init>",
    "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;)V"};

template <auto value>
auto constant() {
  return value;
}

template <typename... Arguments>
Object* construct(Thread& thread, KnownClass& klass, KnownMethod& constructor, Arguments... arguments) {
  if (klass.initialized(thread) == nullptr) return nullptr;
  Handle made = new_handle(thread, new_instance(thread, klass.get()));
  if (made) call_java(thread, constructor.get(), made, arguments...);
  return thread.has_exception() ? nullptr : made.get();
}

Array* array_of(Thread& thread, KnownClass& element, const std::vector<Handle>& elements) {
  if (thread.has_exception()) return nullptr;
  Array* array = new_array(thread, array_class_of(element.get()), static_cast<int32_t>(elements.size()));
  for (int32_t i = 0; array != nullptr && i < array->length; ++i) array->set(i, elements[i].get());
  return array;
}

void declare_support() {
  for (const char* name : {"currentThreadCpuTimeSupport", "otherThreadCpuTimeSupport", "synchronizerUsageSupport",
                           "objectMonitorUsageSupport"}) {
    KnownField<bool>(vm_management_class, name).set(vm_management_class.get().mirror, true);
  }
}

Array* vm_arguments(Thread& thread) {
  std::vector<Handle> arguments;
  for (const std::string& argument : vm_options.arguments) {
    if (!thread.has_exception()) arguments.push_back(new_handle(thread, new_string(thread, argument)));
  }
  return array_of(thread, string_class, arguments);
}

int64_t uptime_millis() { return uptime_ns() / kNanosPerMilli; }
int64_t start_millis() { return (wall_clock_ns() - uptime_ns()) / kNanosPerMilli; }

int64_t class_count() {
  std::vector<Class*> classes = loaded_classes();
  return std::count_if(classes.begin(), classes.end(),
                       [](Class* one) { return !one->is_array() && !one->is_primitive(); });
}

template <EventKind kind>
bool is_logged() {
  return is_wanted(kind);
}

template <auto field>
auto thread_count() {
  return thread_counts().*field;
}

constexpr BuiltinMethod kVmMethods[] = {
    builtin<declare_support>("initOptionalSupportFields"),
    builtin<constant<false>>("isThreadContentionMonitoringEnabled"),
    builtin<constant<true>>("isThreadCpuTimeEnabled"),
    builtin<constant<false>>("isThreadAllocatedMemoryEnabled"),
    builtin<class_count>("getTotalClassCount"),
    builtin<constant<int64_t{0}>>("getUnloadedClassCount"),
    builtin<is_logged<EventKind::kClassLoaded>>("getVerboseClass"),
    builtin<is_logged<EventKind::kCollected>>("getVerboseGC"),
    builtin<vm_arguments>("getVmArguments0"),
    builtin<start_millis>("getStartupTime"),
    builtin<uptime_millis>("getUptime0"),
    builtin<available_processors>("getAvailableProcessors"),
    builtin<thread_count<&ThreadCounts::started>>("getTotalThreadCount"),
    builtin<thread_count<&ThreadCounts::live>>("getLiveThreadCount"),
    builtin<thread_count<&ThreadCounts::peak>>("getPeakThreadCount"),
    builtin<thread_count<&ThreadCounts::daemons>>("getDaemonThreadCount"),
};
const BuiltinTable kVmTable("sun/management/VMManagementImpl", kVmMethods);

Object* new_usage(Thread& thread, size_t used, size_t committed, int64_t max) {
  return construct(thread, usage_class, init_usage, kUnknown, static_cast<int64_t>(used),
                   static_cast<int64_t>(std::max(used, committed)), max);
}

template <size_t HeapUsage::*figure>
Object* heap_usage_of(Thread& thread) {
  HeapUsage usage = heap_usage();
  return new_usage(thread, usage.*figure, usage.committed, static_cast<int64_t>(usage.max));
}

// Records are handed out in order, so an empty one lies at the end of those that exist.
size_t record_bytes() { return low_address(allocate_record(0)) - kRecordRegion.begin; }

Object* memory_usage(Thread& thread, Object* /*bean*/, bool of_heap) {
  return of_heap ? heap_usage_of<&HeapUsage::used>(thread) : new_usage(thread, record_bytes(), 0, kUnknown);
}

// An array of the one bean of its kind, which `create` makes the first time.
template <typename... Arguments>
Array* only_bean(Thread& thread, Ref* bean, KnownClass& kind, KnownMethod& create, std::string_view name,
                 Arguments... arguments) {
  if (*bean == nullptr && helper_class.initialized(thread) != nullptr) {
    Object* text = new_string(thread, name);
    Object* made = text != nullptr ? call_java(thread, create.get(), text, arguments...).as_ref.get() : nullptr;
    if (!thread.has_exception() && *bean == nullptr) *bean = made;
  }
  return array_of(thread, kind, {Handle(bean)});
}

Array* pools(Thread& thread) {
  static Ref* pool = new_global(nullptr);
  return only_bean(thread, pool, pool_class, create_pool, "Heap", true, kUnknown, kUnknown);
}

Array* managers(Thread& thread) {
  static Ref* collector = new_global(nullptr);
  return only_bean(thread, collector, manager_class, create_collector, "Generational", static_cast<Object*>(nullptr));
}

int64_t collection_count() { return static_cast<int64_t>(heap_usage().collections); }
int64_t collection_millis() { return heap_usage().collection_ns / kNanosPerMilli; }

constexpr BuiltinMethod kMemoryMethods[] = {
    builtin<pools>("getMemoryPools0"),
    builtin<managers>("getMemoryManagers0"),
    builtin<memory_usage>("getMemoryUsage0"),
    builtin<heap_usage_of<&HeapUsage::used>>("getUsage0"),
    builtin<heap_usage_of<&HeapUsage::peak_used>>("getPeakUsage0"),
    builtin<heap_usage_of<&HeapUsage::used_after_collection>>("getCollectionUsage0"),
};
const BuiltinTable kMemoryTable("sun/management/MemoryImpl", kMemoryMethods);
const BuiltinTable kPoolTable("sun/management/MemoryPoolImpl", kMemoryMethods);
const BuiltinTable kManagerTable("sun/management/MemoryManagerImpl", kMemoryMethods);

constexpr BuiltinMethod kCollectorMethods[] = {
    builtin<collection_count>("getCollectionCount"),
    builtin<collection_millis>("getCollectionTime"),
};
const BuiltinTable kCollectorTable("sun/management/GarbageCollectorImpl", kCollectorMethods);

// Zero is the current thread. The world is stopped.
Thread* thread_with_id(Thread& current, int64_t id) {
  if (id == 0) return &current;
  for (Thread* other : all_threads()) {
    if (other->java_thread != nullptr && thread_field::id.get(other->java_thread) == id) return other;
  }
  return nullptr;
}

int64_t processor_time(Thread& thread, int64_t id) {
  if (id == 0) return processor_time_ns(thread);
  StoppedWorld stopped(thread);
  Thread* target = thread_with_id(thread, id);
  return target != nullptr ? processor_time_ns(*target) : kUnknown;
}

void processor_times(Thread& thread, Handle ids, Handle times) {
  for (int32_t i = 0; i < ids.array()->length; ++i) {
    int64_t time = processor_time(thread, ids.array()->data<int64_t>()[i]);
    times.array()->data<int64_t>()[i] = time;
  }
}

// A negative depth is the whole stack.
Array* stack_trace_to_depth(Thread& thread, Handle java_thread, int32_t depth) {
  Handle whole = new_handle(thread, stack_trace_of(thread, java_thread));
  if (!whole || depth < 0 || depth >= whole.array()->length) return whole.array();
  Array* part = new_array(thread, *whole->klass, depth);
  for (int32_t i = 0; part != nullptr && i < depth; ++i) part->set(i, whole.array()->get(i));
  return part;
}

// Null for a thread that is not alive. Nothing counts or times a thread's waits, or records what it has locked.
Object* thread_info(Thread& thread, int64_t id, int32_t depth) {
  HandleScope scope(thread);
  Handle java_thread = scope.keep(nullptr);
  Handle lock = scope.keep(nullptr);
  Handle owner = scope.keep(nullptr);
  ThreadStatus status{};
  {
    StoppedWorld stopped(thread);
    Thread* target = thread_with_id(thread, id);
    if (target == nullptr) return nullptr;
    Awaited awaited = awaited_by(*target);
    java_thread.set(target->java_thread);
    lock.set(awaited.lock);
    owner.set(awaited.owner);
    status = thread_field::status.get(java_thread.get());
  }
  Handle trace = scope.keep(stack_trace_to_depth(thread, java_thread, depth));
  if (thread.has_exception()) return nullptr;
  return construct(thread, info_class, init_info, java_thread, static_cast<int32_t>(status), lock, owner, int64_t{0},
                   kUnknown, int64_t{0}, kUnknown, trace);
}

void thread_infos(Thread& thread, Handle ids, int32_t depth, Handle infos) {
  for (int32_t i = 0; i < ids.array()->length && !thread.has_exception(); ++i) {
    Object* info = thread_info(thread, ids.array()->data<int64_t>()[i], depth);
    infos.array()->set(i, info);
  }
}

// Null ids are all the threads.
Array* dump_threads(Thread& thread, Array* ids, bool /*monitors*/, bool /*synchronizers*/, int32_t depth) {
  std::vector<int64_t> wanted;
  bool wants_all = ids == nullptr;
  if (!wants_all) {
    wanted.assign(ids->data<int64_t>(), ids->data<int64_t>() + ids->length);
  } else if (Array* all = all_java_threads(thread)) {
    for (int32_t i = 0; i < all->length; ++i) wanted.push_back(thread_field::id.get(all->get(i)));
  }
  std::vector<Handle> infos;
  for (int64_t id : wanted) {
    Object* info = thread.has_exception() ? nullptr : thread_info(thread, id, depth);
    if (info != nullptr || !wants_all) infos.push_back(new_handle(thread, info));
  }
  return array_of(thread, info_class, infos);
}

template <bool only_monitors>
Array* find_deadlocked(Thread& thread) {
  std::vector<Handle> found;
  {
    StoppedWorld stopped(thread);
    for (Thread* other : deadlocked_threads(only_monitors)) found.push_back(new_handle(thread, other->java_thread));
  }
  return found.empty() ? nullptr : array_of(thread, thread_class, found);
}

// A thread's clock does not tell its own time from the kernel's, so both figures are their sum.
constexpr BuiltinMethod kThreadMethods[] = {
    builtin<all_java_threads>("getThreads"),
    builtin<thread_infos>("getThreadInfo1"),
    builtin<dump_threads>("dumpThreads0"),
    builtin<processor_time>("getThreadTotalCpuTime0"),
    builtin<processor_time>("getThreadUserCpuTime0"),
    builtin<processor_times>("getThreadTotalCpuTime1"),
    builtin<processor_times>("getThreadUserCpuTime1"),
    builtin<do_nothing>("setThreadCpuTimeEnabled0"),
    builtin<find_deadlocked<true>>("findMonitorDeadlockedThreads0"),
    builtin<find_deadlocked<false>>("findDeadlockedThreads0"),
    builtin<reset_peak_thread_count>("resetPeakThreadCount0"),
};
const BuiltinTable kThreadTable("sun/management/ThreadImpl", kThreadMethods);

// There are none of HotSpot's flags.
Array* flag_names(Thread& thread) { return array_of(thread, string_class, {}); }

constexpr BuiltinMethod kFlagMethods[] = {
    builtin<flag_names>("getAllFlagNames"),
    builtin<constant<0>>("getFlags", "([Ljava/lang/String;[Lcom/sun/management/internal/Flag;I)I"),
    builtin<constant<0>>("getInternalFlagCount"),
};
const BuiltinTable kFlagTable("com/sun/management/internal/Flag", kFlagMethods);

// Every function of the interface takes a JNIEnv first, and returns no more than a register holds.
using ManagementFunction = int64_t (*)(JNIEnv*);
constexpr size_t kManagementFunctions = 64;
constexpr size_t kGetVersionIndex = 2;

int64_t management_version(JNIEnv* /*env*/) { return 0x20030000; }

int64_t refuse(JNIEnv* env) {
  VmEntry vm(env);
  throw_new(vm.thread, "java/lang/UnsupportedOperationException",
            vm.thread.top_frame->method->java_name() + " is not supported");
  return 0;
}

constexpr auto kManagementInterface = [] {
  std::array<ManagementFunction, kManagementFunctions> functions{};
  functions.fill(refuse);
  functions[kGetVersionIndex] = management_version;
  return functions;
}();

}  // namespace

DEMI_EXPORT const void* JVM_GetManagement(jint /*version*/) { return kManagementInterface.data(); }

}  // namespace demi
