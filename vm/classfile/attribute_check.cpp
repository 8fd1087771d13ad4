// Checks the length and the pool indexes of each attribute that the VM knows, where it may stand.
#include "vm/classfile/attribute_check.h"

#include <algorithm>
#include <functional>

#include "runtime/records/names.h"
#include "vm/classfile/parser.h"
#include "vm/library/jdk.h"

namespace demi {
namespace {

constexpr int kMaxArgumentSlots = 255;

struct Rule {
  std::string_view name;
  // Reads the whole body.
  std::function<void(CheckedReader&)> check;
  bool may_repeat = false;
};

void read_nothing(CheckedReader& /*in*/) {}
void read_anything(CheckedReader& in) { in.skip_rest(); }

void repeat(int count, const std::function<void()>& read) {
  for (; count > 0; --count) read();
}

template <typename T>
bool sort_and_find_repeat(std::vector<T>& rows) {
  std::ranges::sort(rows);
  return std::ranges::adjacent_find(rows) != rows.end();
}

class AttributeChecker {
 public:
  explicit AttributeChecker(const CheckedPool& pool) : pool_(pool) {}

  void check_field(CheckedReader& in, const Member& field) {
    std::vector<Rule> rules = declaration_rules();
    if (field.is_static()) {
      rules.push_back({"ConstantValue", [&](CheckedReader& body) { check_constant(body.u2(), field.descriptor); }});
    }
    check_table(in, rules);
  }

  void check_method(CheckedReader& in, const Member& method) {
    int argument_slots = parameter_slots(method.descriptor) + (method.is_static() ? 0 : 1);
    if (argument_slots > kMaxArgumentSlots) malformed({"Too many arguments in the signature of ", method.name});
    std::vector<Rule> rules = declaration_rules();
    rules.insert(rules.end(), {{"Code", [&](CheckedReader& body) { check_code(body, argument_slots); }},
                               {"Exceptions", class_list(), true},
                               {"MethodParameters", [](CheckedReader& body) { body.take(4 * size_t{body.u1()}); }},
                               {"RuntimeVisibleParameterAnnotations", read_anything},
                               {"RuntimeInvisibleParameterAnnotations", read_anything},
                               {"AnnotationDefault", read_anything}});
    bool has_code = check_table(in, rules).contains("Code");
    if (has_code == ((method.access & (kAccNative | kAccAbstract)) == 0)) return;
    malformed({has_code ? "Code attribute in the native or abstract method " : "Absent Code attribute in the method ",
               method.name});
  }

  void check_class(CheckedReader& in, uint16_t access) {
    int bootstrap_count = 0;
    std::vector<Rule> rules = declaration_rules();
    rules.insert(rules.end(),
                 {{"SourceFile", index_of(Tag::kUtf8)},
                  {"SourceDebugExtension", read_anything},
                  {"InnerClasses", [&](CheckedReader& body) { check_inner_classes(body); }},
                  {"EnclosingMethod", [&](CheckedReader& body) { check_enclosing_method(body); }},
                  {"BootstrapMethods", [&](CheckedReader& body) { bootstrap_count = check_bootstrap_methods(body); }},
                  {"NestHost", index_of(Tag::kClass)},
                  {"NestMembers", class_list()},
                  {"Record", [&](CheckedReader& body) { repeat(body.u2(), [&] { check_component(body); }); }},
                  {"PermittedSubclasses", class_list()}});
    Seen seen = check_table(in, rules);
    if (bootstrap_count < pool_.bootstrap_count()) malformed({"A dynamic entry has no bootstrap method"});
    if (seen.contains("NestHost") && seen.contains("NestMembers")) {
      malformed({"Conflicting NestHost and NestMembers attributes"});
    }
    if (seen.contains("PermittedSubclasses") && (access & kAccFinal) != 0) {
      malformed({"PermittedSubclasses attribute in a final class"});
    }
  }

 private:
  struct Seen {
    std::vector<std::string_view> names;
    bool contains(std::string_view name) const { return std::ranges::find(names, name) != names.end(); }
  };
  // Its start, length, name and slot.
  using Variable = std::array<uint16_t, 4>;

  Seen check_table(CheckedReader& in, const std::vector<Rule>& rules) {
    Seen seen;
    for (int left = in.u2(); left > 0; --left) {
      std::string_view name = pool_.utf8(in.u2());
      CheckedReader body(in.take(in.u4()), name);
      auto rule = std::ranges::find(rules, name, &Rule::name);
      if (rule == rules.end() || !is_defined_attribute(name, pool_.version())) continue;
      if (!seen.contains(name)) {
        seen.names.push_back(name);
      } else if (!rule->may_repeat) {
        malformed({"Multiple ", name, " attributes"});
      }
      rule->check(body);
      body.expect_end();
    }
    return seen;
  }

  std::function<void(CheckedReader&)> index_of(Tag tag) {
    return [this, tag](CheckedReader& in) { pool_.expect(in.u2(), tag); };
  }
  std::function<void(CheckedReader&)> class_list() {
    return [this](CheckedReader& in) { repeat(in.u2(), [&] { pool_.expect(in.u2(), Tag::kClass); }); };
  }
  void expect_optional(int index, Tag tag) const {
    if (index != 0) pool_.expect(index, tag);
  }

  std::vector<Rule> component_rules() {
    return {{"Signature", index_of(Tag::kUtf8)},
            {"RuntimeVisibleAnnotations", read_anything},
            {"RuntimeInvisibleAnnotations", read_anything},
            {"RuntimeVisibleTypeAnnotations", read_anything},
            {"RuntimeInvisibleTypeAnnotations", read_anything}};
  }
  std::vector<Rule> declaration_rules() {
    std::vector<Rule> rules = component_rules();
    rules.insert(rules.end(), {{"Synthetic", read_nothing, true}, {"Deprecated", read_nothing, true}});
    return rules;
  }

  void check_constant(int index, std::string_view descriptor) const {
    switch (type_of_letter(descriptor[0])) {
      case Type::kLong: return pool_.expect(index, Tag::kLong);
      case Type::kFloat: return pool_.expect(index, Tag::kFloat);
      case Type::kDouble: return pool_.expect(index, Tag::kDouble);
      case Type::kRef:
        if (descriptor != jdk::kStringDescriptor) malformed({"ConstantValue for a field of type ", descriptor});
        return pool_.expect(index, Tag::kString);
      default: return pool_.expect(index, Tag::kInteger);
    }
  }

  void check_code(CheckedReader& in, int argument_slots) {
    in.u2();
    max_locals_ = in.u2();
    if (argument_slots > max_locals_) malformed({"Arguments can't fit into locals"});
    uint32_t length = in.u4();
    if (length == 0 || length > UINT16_MAX) malformed({"Invalid method Code length ", std::to_string(length)});
    code_length_ = static_cast<int>(in.take(length).size());
    repeat(in.u2(), [&] { check_handler({in.u2(), in.u2(), in.u2(), in.u2()}); });

    std::vector<Variable> variables;
    std::vector<Variable> generic;
    Seen seen = check_table(
        in, {{"LineNumberTable", [&](CheckedReader& body) { check_lines(body); }, true},
             {"LocalVariableTable", [&](CheckedReader& body) { check_variables(body, variables, false); }, true},
             {"LocalVariableTypeTable", [&](CheckedReader& body) { check_variables(body, generic, true); }, true},
             {"StackMapTable", read_anything}});
    if (pool_.version() < kGenericsVersion || !seen.contains("LocalVariableTable")) return;
    if (sort_and_find_repeat(variables) || sort_and_find_repeat(generic))
      malformed({"Duplicated local variable entry"});
    if (!std::ranges::includes(variables, generic)) malformed({"LocalVariableTypeTable names an unknown variable"});
  }

  void check_handler(ExceptionHandler handler) const {
    if (handler.start >= handler.end || handler.end > code_length_) malformed({"Illegal exception table range"});
    if (handler.target >= code_length_) malformed({"Illegal exception table handler"});
    expect_optional(handler.catch_type, Tag::kClass);
  }

  void check_lines(CheckedReader& in) const {
    for (int left = in.u2(); left > 0; --left, in.u2()) {
      if (in.u2() >= code_length_) malformed({"Invalid pc in LineNumberTable"});
    }
  }

  void check_variables(CheckedReader& in, std::vector<Variable>& variables, bool is_generic) const {
    for (int left = in.u2(); left > 0; --left) {
      auto [start, length, name, type, slot] = std::array{in.u2(), in.u2(), in.u2(), in.u2(), in.u2()};
      if (start >= code_length_ || start + length > code_length_) malformed({"Invalid range of a local variable"});
      std::string_view signature = pool_.utf8(type);
      std::string_view descriptor = is_generic ? "I" : signature;
      pool_.check_field({pool_.utf8(name), descriptor});
      if (slot + slot_count(type_of_letter(descriptor[0])) > max_locals_) {
        malformed({"Invalid index ", std::to_string(slot), " of a local variable"});
      }
      variables.push_back({start, length, name, slot});
    }
  }

  void check_inner_classes(CheckedReader& in) const {
    std::vector<std::array<uint16_t, 4>> rows;
    for (int left = in.u2(); left > 0; --left) {
      auto [inner, outer, name, access] = rows.emplace_back(std::array{in.u2(), in.u2(), in.u2(), in.u2()});
      pool_.expect(inner, Tag::kClass);
      if (outer != 0) pool_.plain_class_name(outer);
      expect_optional(name, Tag::kUtf8);
      if (inner == outer) malformed({"Class is both outer and inner class"});
      check_class_flags(access, pool_.version());
    }
    if (pool_.version() < kGenericsVersion) return in.skip_rest();
    if (sort_and_find_repeat(rows)) malformed({"Duplicate entry in InnerClasses"});
  }

  void check_enclosing_method(CheckedReader& in) const {
    pool_.expect(in.u2(), Tag::kClass);
    expect_optional(in.u2(), Tag::kNameAndType);
  }

  int check_bootstrap_methods(CheckedReader& in) const {
    int count = in.u2();
    repeat(count, [&] {
      pool_.expect(in.u2(), Tag::kMethodHandle);
      repeat(in.u2(), [&] {
        if (!is_loadable(pool_->tag(in.u2()))) malformed({"A bootstrap method's argument is not a constant"});
      });
    });
    return count;
  }

  void check_component(CheckedReader& in) {
    pool_.check_field({pool_.utf8(in.u2()), pool_.utf8(in.u2())});
    check_table(in, component_rules());
  }

  const CheckedPool& pool_;
  // Of the Code being checked.
  int max_locals_ = 0;
  int code_length_ = 0;
};

}  // namespace

void check_field_attributes(const CheckedPool& pool, CheckedReader& in, const Member& field) {
  AttributeChecker(pool).check_field(in, field);
}

void check_method_attributes(const CheckedPool& pool, CheckedReader& in, const Member& method) {
  AttributeChecker(pool).check_method(in, method);
}

void check_class_attributes(const CheckedPool& pool, CheckedReader& in, uint16_t access) {
  AttributeChecker(pool).check_class(in, access);
}

}  // namespace demi
