// What a program's calls may be made on, found from its code without running any of it.
#pragma once

#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/records/class.h"
#include "runtime/threads/thread.h"
#include "vm/bytecode/instruction.h"

namespace demi::report {

// A lambda or a method reference. Its class is not made, for that may initialize the program's interfaces.
struct Lambda {
  // Where its invokedynamic is.
  const Method* maker;
  int bci;
  std::vector<Class*> interfaces;
  // Of the methods that its class would declare, which all call the implementation.
  std::string_view name;
  std::vector<std::string_view> descriptors;
  Method* implementation;
};

// The program's classes and lambdas, and those of the library that it makes, or that the library's methods and fields
// which it uses can give it.
class Receivers {
 public:
  Receivers(Thread& thread, const std::vector<Class*>& program);

  // Those that can have instances of this type, the program's first. Where it has none, not even a lambda, the
  // library's public classes that the VM has loaded stand in.
  std::vector<Class*> classes_of(Class& type) const;
  std::vector<const Lambda*> lambdas_of(const Class& type) const;

 private:
  // A method, and the type of the objects that are looked for in it.
  using Search = std::pair<Method*, Class*>;

  void search(Method& method, Class& wanted);
  void look_at(Method& method, const Instruction& instruction, Class& wanted);
  void follow_call(Method& caller, const Instruction& instruction, Class& wanted);
  void follow_field(Method& user, int index, Class& wanted);
  void add_lambda(Method& maker, const Instruction& instruction, const Class& wanted);
  Class* add_result(const Class& holder, std::string_view descriptor, Class& wanted);
  void add(Class* klass, const Class& wanted);
  Class* class_of(const Class& user, std::string_view descriptor);
  Class* class_at(const Method& user, int index);
  Method* method_at(const Method& user, int index);
  Class* linked(Class* klass);

  Thread& thread_;
  std::set<const Class*> program_;
  std::vector<Class*> classes_;
  std::vector<Lambda> lambdas_;
  std::vector<Class*> public_classes_;
  std::set<const Class*> known_;
  std::set<Search> searched_;
  std::vector<Search> pending_;
  // What they give depends on the receivers, which grow in number.
  std::vector<Search> virtual_calls_;
};

}  // namespace demi::report
