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

Object* make_constant(Thread& thread, Class& holder, int index) {
  // Dynamic constants may be each other's arguments, in a cycle.
  if (is_stack_exhausted(thread)) return throw_stack_overflow(thread);
  switch (holder.pool->tag(index)) {
    case Tag::kMethodType: return method_type(thread, holder, holder.pool->text(index));
    case Tag::kMethodHandle: return method_handle(thread, holder, index);
    default: return bootstrap_constant(thread, holder, index);
  }
}

void resolve_through_library(Thread& thread, Class& holder, int index) {
  std::atomic<uint32_t>& resolved = holder.pool->resolved(index);
  if (repeat_failure(thread, &resolved)) return;
  Object* object = make_constant(thread, holder, index);
  if (thread.has_exception()) return remember_failure(thread, &resolved);
  if (constant_type(*holder.pool, index) == Type::kRef) {
    publish_object(holder, index, object);
    return;
  }
  auto* primitive = Arena::of(&holder).make<Value>();
  unbox(object, *primitive);
  uint32_t unresolved = 0;
  resolved.compare_exchange_strong(unresolved, low_address(primitive));
}

}  // namespace

std::optional<Constant> peek_constant(const Class& holder, int index) {
  const ConstantPool& pool = *holder.pool;
  Type type = constant_type(pool, index);
  if (type != Type::kRef && pool.tag(index) != Tag::kDynamic) {
    return Constant{type, static_cast<int64_t>(slot_count(type) == 2 ? pool.bits64(index) : pool.bits32(index)),
                    nullptr};
  }
  void* resolved = resolved_entry<void>(holder, index);
  if (resolved == nullptr) return std::nullopt;
  if (type != Type::kRef) return Constant{type, *static_cast<Value*>(resolved), nullptr};
  return Constant{
      type, 0, pool.tag(index) == Tag::kClass ? &static_cast<Class*>(resolved)->mirror : static_cast<Ref*>(resolved)};
}

Value load_constant(Thread& thread, Class& holder, int index) {
  if (!peek_constant(holder, index)) {
    switch (holder.pool->tag(index)) {
      case Tag::kString: resolve_string(thread, holder, index); break;
      case Tag::kClass: resolve_class(thread, holder, index); break;
      default: resolve_through_library(thread, holder, index);
    }
  }
  std::optional<Constant> constant = peek_constant(holder, index);
  if (!constant) return 0;
  return constant->type == Type::kRef ? constant->slot->get() : constant->primitive;
}

}  // namespace demi
