// Linking invokedynamic, and calls of signature-polymorphic methods.
#include <algorithm>

#include "runtime/heap/immovables.h"
#include "runtime/objects/roots.h"
#include "vm/bytecode/instruction.h"
#include "vm/invoke/invoke.h"
#include "vm/invoke/linkers.h"
#include "vm/invoke/shortcuts.h"
#include "vm/invoke/upcalls.h"
#include "vm/library/jdk.h"
#include "vm/linker/resolution.h"
#include "vm/loader/loader.h"
#include "vm/objects/allocation.h"
#include "vm/objects/exceptions.h"
#include "vm/upward.h"

namespace demi {
namespace {

const CallTarget* direct_target(Class& caller, Method& method, Object* appendix = nullptr) {
  Arena& arena = Arena::of(&caller);
  keep_loaded(*method.holder, arena);
  Ref* global = appendix != nullptr ? new_global(appendix, arena) : nullptr;
  return arena.make<CallTarget>(CallTarget{.method = &method, .named = method.holder, .appendix = global});
}

// `link(Handle box)` is the upcall.
template <typename Link>
const CallTarget* adapter_target(Thread& thread, Class& caller, Link link) {
  HandleScope scope(thread);
  Handle box = scope.keep(new_array(thread, array_class_of(jdk::object.get()), 1));
  Object* member = box ? link(box) : nullptr;
  if (member == nullptr) return nullptr;
  Method& adapter = member_target(scope.keep(member).get());
  if (!initialize_class(thread, *adapter.holder)) return nullptr;
  return direct_target(caller, adapter, box.array()->get(0));
}

// Only the boot loader can define classes of these names.
Shortcut find_shortcut(Thread& thread, PoolUser host, int index) {
  const ConstantPool& pool = host.pool;
  BootstrapMethod bootstrap = bootstrap_method(pool, index);
  if (pool.handle_kind(bootstrap.handle_index) != HandleKind::kInvokeStatic) return {};
  int method = pool.handle_member(bootstrap.handle_index);
  auto is = [&](const KnownMethod& known) {
    return pool.member_class_name(method) == known.holder().class_name() && pool.member(method).name == known.name() &&
           resolve_handle_member(thread, host, bootstrap.handle_index) != nullptr;
  };
  DynamicSite site{host.klass, pool, pool.member(index).name, pool.member(index).descriptor, bootstrap.arguments};
  if (is(jdk::lambda_metafactory.metafactory)) return link_lambda(thread, site, false);
  if (is(jdk::lambda_metafactory.alt_metafactory)) return link_lambda(thread, site, true);
  if (is(jdk::string_concat_factory.make_concat)) return link_concatenation(thread, site, false);
  if (is(jdk::string_concat_factory.make_concat_with_constants)) {
    return link_concatenation(thread, site, true);
  }
  if (is(jdk::switch_bootstraps.type_switch)) return link_type_switch(thread, site);
  return is(jdk::object_methods.bootstrap) ? link_record_method(thread, site) : Shortcut{};
}

}  // namespace

const CallTarget* link_dynamic_call(Thread& thread, Method& caller, int bci) {
  int index = decode(caller.bytecode, bci).operand;
  Shortcut shortcut = find_shortcut(thread, caller, index);
  if (shortcut.method != nullptr) return direct_target(*caller.holder, *shortcut.method, shortcut.appendix);
  // The library would meet a LinkageError again, and report it in its own way.
  if (thread.has_exception() && !pending_is(thread, jdk::linkage_error)) return nullptr;
  take_exception(thread);
  return adapter_target(thread, *caller.holder,
                        [&](Handle box) { return bootstrap_call_site(thread, caller, index, box); });
}

const CallTarget* link_polymorphic_call(Thread& thread, Class& caller, Method& declared, std::string_view descriptor) {
  bool is_basic = jdk::method_handle.invoke_exact.is(declared) && is_accessor(caller);
  if (Method* linker = linker_method(is_basic ? jdk::method_handle.invoke_basic.get() : declared, descriptor))
    return direct_target(caller, *linker);
  return adapter_target(thread, caller,
                        [&](Handle box) { return link_invoker(thread, caller, declared, descriptor, box); });
}

}  // namespace demi
