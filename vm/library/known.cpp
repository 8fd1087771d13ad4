#include "vm/library/known.h"

#include <algorithm>

#include "runtime/base/concat.h"
#include "runtime/base/fatal.h"
#include "vm/upward.h"

namespace demi {
namespace {

[[noreturn]] void report_missing(std::initializer_list<std::string_view> name) {
  fatal(concat({"the class library has no ", concat(name), "; is it that of OpenJDK ", list_releases(), "?"}));
}

}  // namespace

std::string KnownClass::descriptor() const { return concat({"L", name_, ";"}); }

Class* KnownClass::initialized(Thread& thread) { return initialize_class(thread, get()) ? &get() : nullptr; }

void KnownClass::bind(Class& klass) {
  for (KnownMember* member = first_member_; member != nullptr; member = member->next_) member->bind(klass);
  class_.store(&klass, std::memory_order_release);
}

Class& KnownClass::load() {
  Class* klass = load_boot_class(name_);
  if (klass == nullptr) report_missing({name_});
  return *klass;
}

bool KnownClass::can_load() const { return load_boot_class(name_) != nullptr; }

const Member* KnownMember::find_in(const Class& klass) const {
  auto find = [](auto members, auto matches) -> const Member* {
    auto found = std::ranges::find_if(members, matches);
    return found != members.end() ? &*found : nullptr;
  };
  if (is_method()) {
    return find(klass.methods,
                [&](const Method& method) { return method.name == name_ && method.descriptor == descriptor_; });
  }
  return find(klass.fields, [&](const Field& field) {
    return field.name == name_ && field.type() == type_of_letter(descriptor_[0]);
  });
}

void KnownMember::bind(const Class& klass) {
  const Member* member = find_in(klass);
  if (member == nullptr) return;
  bound_.store(is_method() ? low_address(member) : static_cast<const Field*>(member)->offset,
               std::memory_order_release);
}

// The statics of the classes that are loaded before java.lang.Class get their offsets late, so it binds once more.
uint32_t KnownMember::bind_or_fail() {
  bind(holder_.get());
  if (bound_ == 0) report_missing({holder_.class_name(), ".", name_, is_method() ? descriptor_ : ""});
  return bound_;
}

}  // namespace demi
