// The bootstrap methods that javac uses most, done in the VM: the library takes milliseconds over each first use. A
// site becomes a call of an ordinary method in a generated class, which the compiler inlines like any other.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/records/attributes.h"
#include "vm/invoke/class_writer.h"

namespace demi {

struct DynamicSite {
  Class& host;
  const ConstantPool& pool;
  std::string_view name;
  std::string_view descriptor;
  IndexList arguments;

  PoolUser user() const { return {host, pool}; }
  bool has_argument(int position, Tag tag) const {
    return position < arguments.size() && pool.tag(arguments[position]) == tag;
  }
  std::string_view text(int position) const { return pool.text(arguments[position]); }
};

// What the static arguments of a lambda's site say, as indexes into the constant pool.
struct LambdaShape {
  int implementation;
  int dynamic_type;
  // Of the interface's method, then of its bridges.
  std::vector<int> types;
  // Further interfaces.
  std::vector<int> markers{};
  bool has_flags = false;
  bool is_serializable = false;
};
// Nothing if they are not as either of LambdaMetafactory's methods wants them.
std::optional<LambdaShape> lambda_shape(const DynamicSite& site);

// A static method that takes the site's arguments, then the appendix if there is one.
struct Shortcut {
  Method* method = nullptr;
  Object* appendix = nullptr;
};

// Each gives no method, and may leave an exception, for a site that is unusual or wrong. The library then links it.
Shortcut link_lambda(Thread& thread, const DynamicSite& site, bool has_flags);
Shortcut link_concatenation(Thread& thread, const DynamicSite& site, bool has_recipe);
Shortcut link_record_method(Thread& thread, const DynamicSite& site);
Shortcut link_type_switch(Thread& thread, const DynamicSite& site);

// Writes the rest of a method that returns a new string. Its length is known before anything is copied.
class Concatenation {
 public:
  // The variables from `free_slot` on are its own.
  Concatenation(ClassWriter& out, int free_slot) : out_(out), free_slot_(free_slot) {}
  static constexpr int kMaxStack = 6;

  // In modified UTF-8.
  void add_text(std::string_view text);
  // Takes the value that is on the operand stack.
  void add_value(std::string_view descriptor);
  void finish();

 private:
  // A value in a variable, or with kVoid none, and the text that follows it.
  struct Piece {
    Type type;
    int slot;
    std::string text;
  };

  void convert_to_string(std::string_view descriptor);
  int64_t measure_text() const;
  void fill_singly(int array);
  void fill_in_pairs(int array);

  ClassWriter& out_;
  int free_slot_;
  std::vector<Piece> pieces_{{Type::kVoid, 0, {}}};
};

}  // namespace demi
