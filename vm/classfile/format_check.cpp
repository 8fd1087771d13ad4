// Checks a class file's header, flags and members (JVMS 4.1, 4.5 and 4.6).
#include "vm/classfile/format_check.h"

#include <algorithm>
#include <bit>

#include "vm/classfile/attribute_check.h"
#include "vm/classfile/parser.h"
#include "vm/library/jdk.h"

namespace demi {
namespace {

constexpr uint32_t kMagic = 0xcafebabe;
constexpr int kPreviewMinorVersion = 0xffff;
constexpr unsigned kVisibility = kAccPublic | kAccPrivate | kAccProtected;

bool has_any(unsigned access, unsigned flags) { return (access & flags) != 0; }
bool has_all(unsigned access, unsigned flags) { return (access & flags) == flags; }

[[noreturn]] void refuse_flags(std::string_view what, std::string_view name, unsigned access) {
  std::array<char, sizeof "0xFFFF"> hex{};
  std::snprintf(hex.data(), hex.size(), "0x%X", access & UINT16_MAX);
  malformed({"Illegal ", what, " modifiers ", hex.data(), name.empty() ? "" : " of ", name});
}

void check_version(int major, int minor, std::string_view name) {
  auto refuse = [&](std::initializer_list<std::string_view> reason) {
    throw FormatFault{jdk::unsupported_class_version_error,
                      concat({name, " (class file version ", std::to_string(major), ".", std::to_string(minor), ") ",
                              concat(reason)})};
  };
  int newest = library_release.class_file_version();
  if (major > newest) {
    std::string able = list_releases(major - kVersionOfJavaZero);
    refuse({"has been compiled by a more recent version of the Java Runtime, for Java ",
            std::to_string(major - kVersionOfJavaZero), "; this one only recognizes class file versions up to ",
            std::to_string(newest), ".0. Compile it with --release ", std::to_string(library_release.number),
            able.empty() ? "" : concat({", or install JDK ", able, " and name it with JAVA_HOME or --jdk"})});
  }
  if (major < kOldestVersion) refuse({"was compiled with an invalid major version"});
  if (major < kPreviewVersion || minor == 0) return;
  if (minor != kPreviewMinorVersion) refuse({"was compiled with an invalid non-zero minor version"});
  if (major != newest) refuse({"was compiled with the preview features of another Java"});
  if (!accepts_preview_classes) refuse({"uses preview features. Try running with '--enable-preview'"});
}

bool are_field_flags_legal(unsigned access, bool in_interface, int version) {
  if (std::popcount(access & kVisibility) > 1 || has_all(access, kAccFinal | kAccVolatile)) return false;
  return !in_interface || (has_all(access, kAccPublic | kAccStatic | kAccFinal) &&
                           !has_any(access, kAccTransient | (version >= kGenericsVersion ? kAccEnum : 0)));
}

bool are_method_flags_legal(const Member& method, bool in_interface, int version) {
  unsigned access = method.access;
  if (std::popcount(access & kVisibility) > 1) return false;
  // Some combinations went unchecked before Java 5.
  unsigned since_5 = version >= kGenericsVersion ? UINT16_MAX : 0;
  unsigned needs_body = kAccFinal | kAccNative | kAccPrivate | kAccStatic |
                        (since_5 & (kAccSynchronized | (version < kAlwaysStrictVersion ? kAccStrict : 0)));
  if (has_any(access, kAccAbstract) && has_any(access, needs_body)) return false;
  if (method.name == "<init>") {
    return !in_interface && !has_any(access, kAccStatic | kAccFinal | kAccSynchronized | kAccNative | kAccAbstract |
                                                 (since_5 & kAccBridge));
  }
  if (!in_interface) return true;
  if (version < kDefaultMethodVersion) return has_all(access, kAccPublic | kAccAbstract);
  return has_any(access, kAccPublic | kAccPrivate) && !has_any(access, kAccFinal | kAccSynchronized | kAccNative);
}

void check_field(const CheckedPool& pool, CheckedReader& in, Member& field, bool in_interface) {
  pool.check_field({field.name, field.descriptor});
  if (!are_field_flags_legal(field.access, in_interface, pool.version()))
    refuse_flags("field", field.name, field.access);
  check_field_attributes(pool, in, field);
}

void check_method(const CheckedPool& pool, CheckedReader& in, Member& method, bool in_interface) {
  pool.check_method({method.name, method.descriptor});
  if (method.name == "<clinit>") {
    if (!method.is_static() && pool.version() >= kInvokeDynamicVersion) malformed({"Method <clinit> is not static"});
    method.access = kAccStatic;
  } else if (!are_method_flags_legal(method, in_interface, pool.version())) {
    refuse_flags("method", method.name, method.access);
  }
  check_method_attributes(pool, in, method);
}

// Each is a name, and a descriptor or nothing.
void check_distinct(std::vector<std::pair<std::string_view, std::string_view>>& names, std::string_view what) {
  std::ranges::sort(names);
  auto repeated = std::ranges::adjacent_find(names);
  if (repeated != names.end()) malformed({"Duplicate ", what, " name \"", repeated->first, "\" ", repeated->second});
}

void check_members(const CheckedPool& pool, CheckedReader& in, bool in_interface, bool are_methods) {
  std::vector<std::pair<std::string_view, std::string_view>> names;
  for (int left = in.u2(); left > 0; --left) {
    Member member;
    member.access = in.u2();
    member.name = pool.utf8(in.u2());
    member.descriptor = pool.utf8(in.u2());
    (are_methods ? check_method : check_field)(pool, in, member, in_interface);
    names.emplace_back(member.name, member.descriptor);
  }
  check_distinct(names, are_methods ? "method" : "field");
}

void check_supertypes(const CheckedPool& pool, CheckedReader& in, bool is_interface, bool is_object) {
  int super = in.u2();
  if (!(is_object && super == 0) && pool.plain_class_name(super) != jdk::object.class_name() && is_interface) {
    malformed({"Interfaces must have java.lang.Object as superclass"});
  }
  std::vector<std::pair<std::string_view, std::string_view>> names;
  for (int left = in.u2(); left > 0; --left) names.emplace_back(pool.plain_class_name(in.u2()), "");
  check_distinct(names, "interface");
}

void check_file(Bytes file, std::string_view name, bool is_object) {
  CheckedReader in(file, "class file");
  if (uint32_t magic = in.u4(); magic != kMagic) malformed({"Incompatible magic value ", std::to_string(magic)});
  int minor = in.u2();
  int major = in.u2();
  check_version(major, minor, name);
  CheckedPool pool(file.data(), in, major);
  uint16_t access = in.u2();
  check_class_flags(access, major);
  if (pool.describes_module()) malformed({"A class has the constants of a module"});
  pool.plain_class_name(in.u2());
  bool is_interface = has_any(access, kAccInterface);
  check_supertypes(pool, in, is_interface, is_object);
  check_members(pool, in, is_interface, false);
  check_members(pool, in, is_interface, true);
  check_class_attributes(pool, in, access);
  in.expect_end();
}

}  // namespace

void check_class_flags(uint16_t access, int version) {
  if (has_any(access, kAccModule) && version >= kModuleVersion) {
    throw FormatFault{jdk::no_class_def_found_error, "The file describes a module, and not a class"};
  }
  bool is_interface = has_any(access, kAccInterface);
  bool is_abstract = has_any(access, kAccAbstract) || (is_interface && version < kStackMapVersion);
  unsigned forbidden = is_interface ? kAccSuper | kAccEnum : kAccAnnotation;
  if ((is_abstract ? has_any(access, kAccFinal) : is_interface) ||
      (version >= kGenericsVersion && has_any(access, forbidden))) {
    refuse_flags("class", {}, access);
  }
}

std::optional<FormatFault> check_format(Bytes file, std::string_view name, bool is_object) {
  if (name.empty()) name = "<Unknown>";
  try {
    check_file(file, name, is_object);
    return std::nullopt;
  } catch (FormatFault& fault) {
    if (&fault.error == &jdk::class_format_error) fault.message += concat({" in class file ", name});
    return std::move(fault);
  }
}

}  // namespace demi
