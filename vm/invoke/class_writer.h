// Writing the small hidden classes that stand for dynamic calls. They are trusted, so nothing verifies them or checks
// their access: whoever writes one must make its code type-safe.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/records/class.h"
#include "runtime/records/constant_pool.h"
#include "runtime/threads/thread.h"
#include "vm/bytecode/opcodes.h"
#include "vm/library/jdk.h"

namespace demi {

class ClassWriter {
 public:
  // The number ends the name of the class, but is no part of its file.
  explicit ClassWriter(std::string_view name, std::string_view number = {});

  void add_interface(Class& interface) { interfaces_.push_back(class_entry(interface)); }
  void add_field(std::string_view name, std::string_view descriptor);

  // Instructions belong to the method that is next ended.
  void op(Opcode opcode) { code_ += static_cast<char>(opcode); }
  void load(Type type, int slot) { access_local(typed(Opcode::kIload, type), slot); }
  void store(Type type, int slot) { access_local(typed(Opcode::kIstore, type), slot); }
  void push(int32_t value);
  void push(int64_t value);
  void push(std::string_view text);
  // A null class is the one being written.
  void op(Opcode opcode, Class* klass) { op_with_index(opcode, klass != nullptr ? class_entry(*klass) : own_entry_); }
  void member(Opcode opcode, Class* holder, std::string_view name, std::string_view descriptor);
  // A static method, a constructor or a virtual one.
  void call(Class* named, const Method& method);
  void call(KnownMethod& method) { call(&method.holder().get(), method.get()); }
  // Turns a primitive into its box, or a box into its primitive.
  void box(Type type) { call(jdk::box_of(type).value_of); }
  void unbox(Type type) { call(jdk::box_of(type).unbox); }
  // Jumps over what `write()` adds, if the branch is taken.
  template <typename Write>
  void skip_if(Opcode branch, Write write) {
    size_t start = code_.size();
    op_with_index(branch, 0);
    write();
    u2(code_.size() - start).copy(&code_[start + 1], 2);
  }
  void return_value(Type type) { op(type == Type::kVoid ? Opcode::kReturn : typed(Opcode::kIreturn, type)); }
  void end_method(uint16_t access, std::string_view name, std::string_view descriptor, int max_stack);

  // In the host's loader, nest and protection domain, and initialized. Its methods are in the order of writing.
  Class* define(Thread& thread, Class& host);
  // The same, but in no nest or in the one given. Finding a nest may load a class.
  Class* define_beside(Thread& thread, Class& host, Class* nest = nullptr);

 private:
  static std::string u2(size_t value) { return {static_cast<char>(value >> 8), static_cast<char>(value)}; }
  static std::string u4(size_t value) { return u2(value >> 16) + u2(value); }
  // From a group of five opcodes: for int, long, float, double and references.
  static Opcode typed(Opcode first, Type type);

  int entry(Tag tag, std::string_view body, std::string_view text = {});
  int utf8(std::string_view text) { return entry(Tag::kUtf8, u2(text.size()), text); }
  int class_entry(Class& klass);
  void op_with_index(Opcode opcode, int index);
  void access_local(Opcode opcode, int slot);
  std::string file_contents();

  std::string name_;
  std::string pool_;
  // Where each entry starts in pool_, by index, and then its end. One that is unusable is empty.
  std::vector<size_t> starts_{0, 0};
  std::vector<std::pair<int, Class*>> classes_;
  int own_entry_;
  std::vector<int> interfaces_;
  std::vector<std::string> fields_;
  std::vector<std::string> methods_;
  std::string code_;
  int max_locals_ = 0;
};

}  // namespace demi
