// Asks the running VM the questions that another run's premises put. It runs no Java code, so it loads, links and
// initializes nothing; it does resolve what it can without that.
#pragma once

#include <optional>
#include <vector>

#include "jit/dispatch/belongings.h"
#include "jit/frontend/premises.h"
#include "jit/saved/packing.h"
#include "vm/startup/class_identity.h"

namespace demi::jit {

// False if a class has no identity.
bool pack_premises(const Premises& premises, Packer& out);

struct AwaitedClass {
  ClassIdentity identity = ClassIdentity::kNone;
  // The least ClassState.
  uint64_t state = 0;

  // Null until it has come so far. It stays valid until the thread polls.
  Class* find() const;
};

// The first class that the premises need and this run lacks.
std::optional<AwaitedClass> missing_class(Unpacker in);

// The classes and the objects stay alive for as long as the thread's scope of handles.
class Answers {
 public:
  explicit Answers(Thread& thread) : thread_(thread) {}

  // Takes the premises, and says whether they all hold. May collect.
  bool find(Unpacker& in);

  // As Premises::value_of() gives it.
  uintptr_t operator[](Answer answer) const { return values_[answer]; }
  template <typename T>
  T& get(Answer answer) const {
    return *at_address<T>(values_[answer]);
  }

  // With the classes that may be unloaded.
  Belongings belongings;

 private:
  // Nothing if the premise does not hold.
  std::optional<uintptr_t> ask(const Premise& premise);
  std::optional<uintptr_t> check_object(const Premise& premise, Object* found);
  const CallTarget* find_call(const Premise& premise);
  template <typename Resolve>
  void resolve_without_java(const Premise& premise, std::string_view named, Resolve resolve);
  Object* object(Answer answer) const;
  // Null if the offset is beyond an array's end.
  Object* holder_of(const Premise& premise) const;

  Thread& thread_;
  std::vector<Class*> classes_;
  std::vector<uintptr_t> values_;
  std::vector<Handle> objects_;
};

}  // namespace demi::jit
