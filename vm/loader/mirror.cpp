// Makes mirrors, and tells of new classes.
#include "vm/loader/mirror.h"

#include "runtime/base/events.h"
#include "runtime/base/fatal.h"
#include "runtime/base/locks.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/immovables.h"
#include "runtime/threads/stack_walker.h"
#include "vm/library/jdk.h"
#include "vm/loader/inner_classes.h"
#include "vm/loader/layout.h"
#include "vm/loader/module.h"

namespace demi {
namespace {

Mutex all_classes_lock{Rank::kAllClasses};
std::vector<Class*> all_classes;
size_t unloaded_classes = 0;

const UnloadHook kHook([] {
  std::lock_guard guard(all_classes_lock);
  std::erase_if(all_classes, [](const Class* klass) {
    if (!is_dying(klass) || klass->is_array()) return is_dying(klass);
    ++unloaded_classes;
    if (is_wanted(EventKind::kClassUnloaded)) emit({.kind = EventKind::kClassUnloaded, .classes = {klass}});
    return true;
  });
});

// The program's own code, beneath the loaders' frames; failing that, the top frame.
void locate_cause(Event& event, const Thread& thread) {
  for (StackWalker frame(thread); frame.next();) {
    bool is_program = !frame.method().holder->is_trusted;
    if (is_program || event.method == nullptr) {
      event.method = &frame.method();
      event.bci = frame.bci();
    }
    if (is_program) return;
  }
}

}  // namespace

void make_mirror(Class& klass) {
  Class& mirror_class = jdk::klass.get();
  Object* mirror = allocate_mirror(mirror_class, klass, lay_out_statics(klass, mirror_class.instance_size));
  jdk::klass.class_loader.set(mirror, klass.loader->object());
  jdk::klass.module.set(mirror, *klass.module->object);
  if (klass.is_array()) jdk::klass.component_type.set(mirror, klass.component->mirror);
  if (jdk::klass.modifiers.exists()) {
    jdk::klass.modifiers.set(mirror, static_cast<char16_t>(find_modifiers(klass)));
    jdk::klass.primitive.set(mirror, klass.is_primitive());
  }
}

void announce_class(Class& klass, std::string_view source) {
  {
    std::lock_guard guard(all_classes_lock);
    all_classes.push_back(&klass);
  }
  if (klass.pool == nullptr || !is_wanted(EventKind::kClassLoaded)) return;
  Event event{.kind = EventKind::kClassLoaded, .classes = {&klass}, .reason = std::string(source)};
  if (source.empty() && klass.module->is_in_image) event.reason = "jrt:/" + klass.module->name;
  if (const Thread* thread = Thread::current()) locate_cause(event, *thread);
  emit(std::move(event));
}

size_t unloaded_class_count() {
  std::lock_guard guard(all_classes_lock);
  return unloaded_classes;
}

Class* loaded_class(size_t index) {
  std::lock_guard guard(all_classes_lock);
  return index < all_classes.size() ? all_classes[index] : nullptr;
}

std::vector<Class*> loaded_classes() {
  std::lock_guard guard(all_classes_lock);
  return all_classes;
}

}  // namespace demi
