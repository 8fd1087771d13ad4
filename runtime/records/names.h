// Class names and descriptors, and how messages spell them.
#pragma once

#include <string>
#include <string_view>

#include "runtime/records/class.h"

namespace demi {

// "java/lang/String" to "java.lang.String", and back.
std::string dotted(std::string_view name);
std::string slashed(std::string_view name);

// "java/lang", or nothing.
inline std::string_view package_name(std::string_view class_name) {
  size_t slash = class_name.rfind('/');
  return class_name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

inline std::string_view result_descriptor(std::string_view method_descriptor) {
  size_t start = 1;
  for_each_parameter(method_descriptor, [&](Type, std::string_view parameter) { start += parameter.size(); });
  return method_descriptor.substr(start + 1);
}

// The slots that the parameters take, without a receiver.
inline int parameter_slots(std::string_view method_descriptor) {
  int slots = 0;
  for_each_parameter(method_descriptor, [&](Type type, std::string_view) { slots += slot_count(type); });
  return slots;
}

// The name that a loader knows a reference type by: "Ljava/lang/String;" loses its ends, and "[I" stays.
inline std::string_view class_name_of(std::string_view descriptor) {
  return descriptor[0] == 'L' ? descriptor.substr(1, descriptor.size() - 2) : descriptor;
}

// "int", "void".
std::string_view keyword_of(Type type);
// "I", "[I", "Ljava/lang/String;".
std::string descriptor_of(const Class& klass);

// As in Java source: "java.lang.String[]", "(int, int)", and "int java.lang.String.indexOf(int, int)".
std::string source_type(std::string_view descriptor);
std::string source_parameters(std::string_view descriptor);
std::string source_signature(const Class& holder, std::string_view name, std::string_view descriptor);
inline std::string source_signature(const Method& method) {
  return source_signature(*method.holder, method.name, method.descriptor);
}

}  // namespace demi
