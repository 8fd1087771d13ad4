// jdk.internal.reflect.ConstantPool, as far as the library uses it: to read the values of annotations.
#include "runtime/records/constant_pool.h"
#include "vm/exceptions/allocation.h"
#include "vm/exceptions/exceptions.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/known.h"
#include "vm/jdk/strings.h"

namespace demi {
namespace {

constinit KnownClass pool_class{"jdk/internal/reflect/ConstantPool"};
// It holds the mirror, and each native is given it.
constinit KnownField<Object*> owner_field{pool_class, "constantPoolOop"};

Object* constant_pool(Thread& thread, Class& klass) {
  if (klass.pool == nullptr || pool_class.initialized(thread) == nullptr) return nullptr;
  Object* pool = new_instance(thread, pool_class.get());
  if (pool != nullptr) owner_field.set(pool, klass.mirror);
  return pool;
}

bool has_tag(Thread& thread, const Class& klass, int index, Tag tag) {
  if (klass.pool->tag(index) == tag) return true;
  bool is_inside = index > 0 && index < klass.pool->size();
  throw_new(thread, "java/lang/IllegalArgumentException",
            is_inside ? "Wrong type at constant pool index" : "Constant pool index out of bounds");
  return false;
}

int32_t size(Object* /*pool*/, Class& klass) { return klass.pool->size(); }

// A float or a double is returned as its bits.
template <Tag tag>
int32_t bits32(Thread& thread, Object* /*pool*/, Class& klass, int32_t index) {
  return has_tag(thread, klass, index, tag) ? static_cast<int32_t>(klass.pool->bits32(index)) : 0;
}

template <Tag tag>
int64_t bits64(Thread& thread, Object* /*pool*/, Class& klass, int32_t index) {
  return has_tag(thread, klass, index, tag) ? static_cast<int64_t>(klass.pool->bits64(index)) : 0;
}

template <Tag tag>
Object* text(Thread& thread, Object* /*pool*/, Class& klass, int32_t index) {
  if (!has_tag(thread, klass, index, tag)) return nullptr;
  return intern(thread, tag == Tag::kUtf8 ? klass.pool->utf8(index) : klass.pool->text(index));
}

constexpr BuiltinMethod kPoolMethods[] = {
    builtin<size>("getSize0"),
    builtin<bits32<Tag::kInteger>>("getIntAt0"),
    builtin<bits32<Tag::kFloat>>("getFloatAt0"),
    builtin<bits64<Tag::kLong>>("getLongAt0"),
    builtin<bits64<Tag::kDouble>>("getDoubleAt0"),
    builtin<text<Tag::kUtf8>>("getUTF8At0"),
    builtin<text<Tag::kString>>("getStringAt0"),
};
const BuiltinTable kPoolTable("jdk/internal/reflect/ConstantPool", kPoolMethods);

constexpr BuiltinMethod kClassMethods[] = {builtin<constant_pool>("getConstantPool")};
const BuiltinTable kClassTable("java/lang/Class", kClassMethods);

}  // namespace
}  // namespace demi
