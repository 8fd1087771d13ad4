// Spells classes, types and methods for people.
#include "runtime/records/names.h"

#include <algorithm>

#include "runtime/base/concat.h"
#include "runtime/records/unicode.h"

namespace demi {

std::string dotted(std::string_view name) {
  std::string text(name);
  std::ranges::replace(text, '/', '.');
  return text;
}

std::string slashed(std::string_view name) {
  std::string text(name);
  std::ranges::replace(text, '.', '/');
  return text;
}

std::string_view keyword_of(Type type) {
  switch (type) {
    case Type::kBoolean: return "boolean";
    case Type::kByte: return "byte";
    case Type::kChar: return "char";
    case Type::kShort: return "short";
    case Type::kInt: return "int";
    case Type::kLong: return "long";
    case Type::kFloat: return "float";
    case Type::kDouble: return "double";
    case Type::kRef: return "reference";
    default: return "void";
  }
}

std::string descriptor_of(const Class& klass) {
  if (klass.is_primitive()) return {static_cast<char>(klass.type)};
  return klass.is_array() ? std::string(klass.name) : concat({"L", klass.name, ";"});
}

std::string source_type(std::string_view descriptor) {
  if (descriptor[0] == '[') return source_type(descriptor.substr(1)) + "[]";
  if (descriptor[0] == 'L') return to_utf8(dotted(class_name_of(descriptor)));
  return std::string(keyword_of(type_of_letter(descriptor[0])));
}

std::string source_parameters(std::string_view descriptor) {
  std::string text;
  for_each_parameter(descriptor, [&](Type, std::string_view parameter) {
    text += concat({text.empty() ? "" : ", ", source_type(parameter)});
  });
  return concat({"(", text, ")"});
}

std::string source_signature(const Class& holder, std::string_view name, std::string_view descriptor) {
  return concat({source_type(result_descriptor(descriptor)), " ", holder.java_name(), ".", to_utf8(name),
                 source_parameters(descriptor)});
}

}  // namespace demi
