// Finds the records of known names.
#include "vm/library/known.h"

#include <algorithm>

#include "runtime/base/concat.h"
#include "runtime/base/fatal.h"
#include "vm/upward.h"

namespace demi {
namespace {

[[noreturn]] void report_missing(std::initializer_list<std::string_view> name) {
  fatal(concat({"the class library has no ", concat(name), "; is it that of a JDK 17?"}));
}

}  // namespace

Class& KnownClass::find() {
  Class* klass = load_boot_class(name_);
  if (klass == nullptr) report_missing({name_});
  class_ = klass;
  return *klass;
}

Class* KnownClass::initialized(Thread& thread) { return initialize_class(thread, get()) ? &get() : nullptr; }

Method& KnownMethod::get() {
  if (Method* known = method_) return *known;
  Method* method = holder_.get().declared_method(name_, descriptor_);
  if (method == nullptr) report_missing({holder_.get().name, ".", name_, descriptor_});
  method_ = method;
  return *method;
}

uint32_t KnownFieldBase::find() {
  std::span<Field> fields = holder_.get().fields;
  auto field = std::ranges::find(fields, name_, &Field::name);
  if (field == fields.end()) report_missing({holder_.get().name, ".", name_});
  return offset_ = field->offset;
}

}  // namespace demi
