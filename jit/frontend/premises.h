// All that a compilation has learnt about the running VM and relies on, in a form that another run can check.
//
// Premises are questions, each about the answers to earlier ones: the class of some identity, its third method, what
// the call at an offset in that has resolved to, the object in one of its statics. A run in which each question has a
// fitting answer could have compiled the very same code, but for the addresses, and those are the answers.
//
// Whatever the front end reads that is not fixed by a class's identity must be noted here, or else abandon() called.
// What merely guides it, as a profile does, need not be.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "runtime/objects/object.h"
#include "vm/linker/call_target.h"
#include "vm/linker/resolution.h"

namespace demi {
class MethodProfile;
}

namespace demi::jit {

struct Node;

// The place of a premise in its list, which stands for its answer.
using Answer = uint16_t;
inline constexpr Answer kNoAnswer = UINT16_MAX;

// In the comments, what a Premise's `subject` and `number` are; then what its `first` and `second` must be.
enum class Question : uint8_t {
  // Nothing, and its place in the list of classes.
  kClass,
  // Nothing, and the type.
  kPrimitiveClass,
  // A class.
  kArrayClass,
  kMirror,
  // A class. The answer is the offset of its slot among a subtype's supers.
  kSuperSlot,
  // A class, and an index among its methods.
  kMethod,
  // A method. The second gives it an entry, which the code calls without a test.
  kProfile,
  kEntry,
  // A profile, and an offset; the callee.
  kCalleeProfile,
  // Nothing, and a distance from the start of the executable.
  kNative,
  kFinalizeTarget,
  // A call's target. The second answers with the offset of its selector's slot in an interface table.
  kSelector,
  kSelectorSlot,
  // A call's target, and a Linker.
  kLinker,

  // A class; the one that its loader means by that one's name.
  kLoaded,
  // A method, and an index in its pool; the class, or the holder of the field.
  kResolvedClass,
  kResolvedField,
  // A method, and an offset; the class that is named, and the method unless that is a linker.
  kResolvedCall,
  // An object, and an offset in it; the method.
  kMethodIn,
  // An object, and an offset in it; the halves of the number.
  kNumberIn,

  // The rest answer with objects. Each has the class `first`, and is like no other; or it is the same as `second`; or,
  // with neither, it is null.
  // A method, and an index in its pool.
  kString,
  kConstant,
  // A call's target.
  kAppendix,
  // Nothing, and the type.
  kBoxCache,
  // An object, and an offset in it.
  kObjectIn,
};

struct Premise {
  Question question;
  // The Type of a number, the bits of a FieldAccess, whether a call has an appendix, or whether a string may be
  // interned ahead of its use.
  uint8_t detail = 0;
  Answer subject = kNoAnswer;
  uint32_t number = 0;
  Answer first = kNoAnswer;
  Answer second = kNoAnswer;

  bool operator==(const Premise&) const = default;
};

struct NeededClass {
  const Class* klass;
  // The least.
  ClassState state;
};

inline uintptr_t value_for(const void* record) { return reinterpret_cast<uintptr_t>(record); }
// Nothing for a method that the VM has made.
std::optional<uint32_t> index_in_holder(const Method& method);
uint32_t slot_offset_of(const Class& supertype);
uint32_t slot_offset_of(const Selector& selector);
Region executable_region();

// Once it is abandoned it notes nothing, and every answer is kNoAnswer.
class Premises {
 public:
  explicit Premises(bool is_wanted = false) : is_complete_(is_wanted) {}

  bool is_complete() const { return is_complete_; }
  Answer abandon();

  std::span<const Premise> list() const { return list_; }
  std::span<const NeededClass> classes() const { return classes_; }
  // In this run. That of an object, unless it is a mirror, is the address of its handle.
  uintptr_t value_of(Answer answer) const { return answer != kNoAnswer ? values_[answer] : 0; }

  Answer of(const Class& klass, ClassState least = ClassState::kLoaded);
  Answer of(const Method& method);
  Answer of(const MethodProfile& profile);
  Answer of(const CallTarget& target);
  Answer of_callee(const MethodProfile& caller, int bci, const MethodProfile& profile);
  Answer of_mirror(const Class& klass);
  Answer of_handle(const Ref* handle);
  Answer of_super_slot(const Class& supertype);
  Answer of_selector_slot(const CallTarget& target);
  // Of what is at or around the address, among the records that have been named and the executable. A static is looked
  // for only if `may_be_static`.
  std::optional<Answer> find_around(uintptr_t address, bool may_be_static);

  void note_entry(const Method& method);
  void note_loaded(const Class& context, const Class& found);
  void note_class(const Method& user, int index, const Class& klass);
  void note_field(const Method& user, int index, FieldAccess access, const Field& field);
  void note_call(const Method& caller, int bci, const CallTarget& target);

  // Each of these nodes is a constant.
  void note_constant(const Method& user, int index, const Node& value);
  void note_appendix(const CallTarget& target, const Node& value);
  void note_box_cache(Type type, const Node& array);
  void note_value_in(const Node& object, uint32_t offset, Type type, const Node& value);
  void note_length(const Node& array, int32_t length);
  void note_method_in(const Node& object, uint32_t offset, const Method& method);
  // The code holds some of the characters of this string, or of its array.
  void note_text(const Node& text);

 private:
  // Finds answers by a key, of which it knows only the hash.
  class Index {
   public:
    // Each answer in turn is added.
    void add(uint64_t hash) { earlier_.push_back(std::exchange(latest_[bucket_of(hash)], earlier_.size() + 1)); }
    // The first that passes.
    template <typename Test>
    Answer find(uint64_t hash, Test passes) const {
      Answer found = kNoAnswer;
      for (Answer link = latest_[bucket_of(hash)]; link != 0; link = earlier_[link - 1]) {
        if (passes(link - 1)) found = link - 1;
      }
      return found;
    }

   private:
    static uint8_t bucket_of(uint64_t hash) { return hash * 0x9e3779b97f4a7c15 >> 56; }

    // A link is an answer plus one.
    std::array<Answer, UINT8_MAX + 1> latest_{};
    std::vector<Answer> earlier_;
  };

  Answer add(const Premise& premise, uintptr_t value = 0);
  Answer find(const void* value) const;
  Answer of_object(const Node& constant);
  void note_object(Premise premise, const Node& value);
  void note_number(Answer object, uint32_t offset, Type type, int32_t number);
  bool is_literal(Answer object) const;

  bool is_complete_;
  std::vector<Premise> list_;
  // Parallel to the list. Zero for a premise that only checks.
  std::vector<uintptr_t> values_;
  Index by_premise_;
  Index by_value_;
  Answer last_profile_ = kNoAnswer;
  std::vector<NeededClass> classes_;
};

}  // namespace demi::jit
