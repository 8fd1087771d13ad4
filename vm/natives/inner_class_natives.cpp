// The natives of java.lang.Class that read the InnerClasses and EnclosingMethod attributes.
#include <algorithm>
#include <optional>

#include "runtime/records/attributes.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/linker/errors.h"
#include "vm/linker/resolution.h"
#include "vm/loader/inner_classes.h"
#include "vm/objects/arrays.h"
#include "vm/objects/strings.h"

namespace demi {
namespace {

bool check_agreement(Thread& thread, const Class& outer, const Class& inner) {
  std::optional<InnerClass> row = row_for(outer, inner);
  if (row && names(outer, row->outer, outer)) return true;
  return fail(thread, jdk::incompatible_class_change_error,
              {outer.java_name(), " and ", inner.java_name(), " disagree on InnerClasses attribute"});
}

int32_t modifiers(Object* mirror) {
  auto& kept = jdk::klass.inverted_modifiers;
  if (kept.get(mirror) == 0) kept.set(mirror, ~find_modifiers(class_of_mirror(mirror)));
  return ~kept.get(mirror);
}

Class* declaring_class(Thread& thread, Class& klass) {
  std::optional<InnerClass> row = row_for(klass, klass);
  Class* outer = row && row->outer != 0 ? resolve_class(thread, klass, row->outer) : nullptr;
  return outer != nullptr && check_agreement(thread, *outer, klass) ? outer : nullptr;
}

Object* simple_binary_name(Thread& thread, Class& klass) {
  std::optional<InnerClass> row = row_for(klass, klass);
  return row && row->name != 0 ? intern(thread, klass.pool->utf8(row->name)) : nullptr;
}

Array* declared_classes(Thread& thread, Class& klass) {
  std::vector<Class*> members;
  auto fails_to_add = [&](const InnerClass& row) {
    return names(klass, row.outer, klass) && members.emplace_back(resolve_class(thread, klass, row.inner)) == nullptr;
  };
  return find_row(klass, fails_to_add) ? nullptr : new_class_array(thread, members);
}

// The class, and the method's name and descriptor if there is a method.
Object* enclosing_method(Thread& thread, Class& klass) {
  Bytes attribute = find_attribute(klass, "EnclosingMethod");
  Class* outer = attribute.empty() ? nullptr : resolve_class(thread, klass, read_u2(attribute.data()));
  if (outer == nullptr) return nullptr;
  Handle parts = new_handle(thread, new_array(thread, array_class_of(jdk::object.get()), 3));
  if (!parts) return nullptr;
  parts.array()->set(0, outer->mirror);
  int method = read_u2(attribute.data() + 2);
  for (int part = 1; part <= 2 && method != 0; ++part) {
    Object* text = intern(thread, klass.pool->utf8(part == 1 ? klass.pool->first(method) : klass.pool->second(method)));
    if (text == nullptr) return nullptr;
    parts.array()->set(part, text);
  }
  return parts.get();
}

constexpr BuiltinMethod kMethods[] = {
    builtin<modifiers>("getModifiers"),
    builtin<declaring_class>("getDeclaringClass0"),
    builtin<simple_binary_name>("getSimpleBinaryName0"),
    builtin<declared_classes>("getDeclaredClasses0"),
    builtin<enclosing_method>("getEnclosingMethod0"),
};
const BuiltinTable kTable(jdk::klass, kMethods);

}  // namespace
}  // namespace demi
