// Loadable constants. A dynamic constant of a primitive type resolves to a Value in kRecordRegion.
#include "runtime/records/arena.h"
#include "runtime/threads/lifecycle.h"
#include "vm/bytecode/stack_effect.h"
#include "vm/invoke/invoke.h"
#include "vm/invoke/upcalls.h"
#include "vm/linker/resolution.h"
#include "vm/objects/boxing.h"
#include "vm/objects/exceptions.h"

namespace demi {
namespace {

Object* make_constant(Thread& thread, PoolUser user, int index) {
  // Dynamic constants may be each other's arguments, in a cycle.
  if (is_stack_exhausted(thread)) return throw_stack_overflow(thread);
  switch (user.pool.tag(index)) {
    case Tag::kMethodType: return method_type(thread, user.klass, user.pool.text(index));
    case Tag::kMethodHandle: return method_handle(thread, user, index);
    default: return bootstrap_constant(thread, user, index);
  }
}

void resolve_through_library(Thread& thread, PoolUser user, int index) {
  std::atomic<uint32_t>& resolved = user.pool.resolved(index);
  if (repeat_failure(thread, &resolved)) return;
  Object* object = make_constant(thread, user, index);
  if (thread.has_exception()) return remember_failure(thread, &resolved);
  if (constant_type(user.pool, index) == Type::kRef) {
    publish_object(user, index, object);
    return;
  }
  auto* primitive = Arena::of(&user.klass).make<Value>();
  unbox(object, *primitive);
  uint32_t unresolved = 0;
  resolved.compare_exchange_strong(unresolved, low_address(primitive));
}

}  // namespace

std::optional<Constant> peek_constant(const ConstantPool& pool, int index) {
  Type type = constant_type(pool, index);
  if (type != Type::kRef && pool.tag(index) != Tag::kDynamic) {
    return Constant{type, static_cast<int64_t>(slot_count(type) == 2 ? pool.bits64(index) : pool.bits32(index)),
                    nullptr};
  }
  void* resolved = resolved_entry<void>(pool, index);
  if (resolved == nullptr) return std::nullopt;
  if (type != Type::kRef) return Constant{type, *static_cast<Value*>(resolved), nullptr};
  return Constant{
      type, 0, pool.tag(index) == Tag::kClass ? &static_cast<Class*>(resolved)->mirror : static_cast<Ref*>(resolved)};
}

Value load_constant(Thread& thread, PoolUser user, int index) {
  if (!peek_constant(user.pool, index)) {
    switch (user.pool.tag(index)) {
      case Tag::kString: resolve_string(thread, user, index); break;
      case Tag::kClass: resolve_class(thread, user, index); break;
      default: resolve_through_library(thread, user, index);
    }
  }
  std::optional<Constant> constant = peek_constant(user.pool, index);
  if (!constant) return 0;
  return constant->type == Type::kRef ? constant->slot->get() : constant->primitive;
}

}  // namespace demi
