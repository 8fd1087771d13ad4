#include "jit/execution/deoptimize.h"

#include <cstring>
#include <string>

#include "jit/backend/registers.h"
#include "jit/execution/exits.h"
#include "jit/execution/late_objects.h"
#include "jit/ir/mixed_objects.h"
#include "jit/ir/simplifier.h"
#include "runtime/base/events.h"
#include "runtime/threads/monitors.h"
#include "vm/bytecode/instruction.h"
#include "vm/compiler.h"
#include "vm/interpreter/interpreter.h"
#include "vm/objects/boxing.h"
#include "vm/objects/exceptions.h"
#include "vm/profile/profile.h"
#include "vm/profile/site_counts.h"

namespace demi::jit {
namespace {

Value value_at(Location location, const CompiledFrame& frame) {
  switch (location.kind) {
    case Location::kRegister: return frame.register_at(location.index);
    case Location::kStack: return frame.stack()[location.index];
    case Location::kConstant: return frame.code().constants[location.index];
    default: return 0;
  }
}

// A compiled frame's contents, read before anything can collect, and kept so that they survive when something does.
class Snapshot {
 public:
  Snapshot(Thread& thread, const CompiledFrame& frame)
      : thread_(thread), code_(static_cast<Code&>(frame.code())), frame_(frame) {
    const Exit& exit = code_.exit_at(frame.site());
    for (uint32_t i = 0; i < exit.object_count; ++i) {
      const Unallocated& record = code_.objects[exit.first_object + i];
      Recipe& recipe = objects_.emplace_back(
          Recipe{record.klass, record.array_length, record.lock_count, record.is_box, new_handle(thread, nullptr), {}});
      for (const Placed& field : record.fields) recipe.fields.push_back(keep(field));
    }
    const Placed* value = &code_.values[exit.first_value];
    for (const Scope* scope = &code_.scopes[frame.site().scope]; scope != nullptr; scope = scope->caller()) {
      Frame& kept = frames_.emplace_back(
          Frame{scope->method, scope->bci, code_.activations[scope - code_.scopes.data()], {}, {}});
      for (; value->destination != Placed::kLock; ++value) {
        if (value->destination < Placed::kOperand) {
          kept.values.push_back(keep(*value));
        } else {
          Value& left = kept.values.back().value;
          left = evaluate(static_cast<Op>(value->destination - Placed::kOperand), left.as_int,
                          read(value->location).as_int);
        }
      }
      kept.lock = keep(*value++);
    }
  }

  Value read(Location location) const { return value_at(location, frame_); }

  // The top frame goes on after its call, with this result.
  void finish_call(Type type) {
    Frame& top = frames_.front();
    Location result{Location::kRegister, static_cast<uint32_t>(result_register(type))};
    if (type != Type::kVoid) top.values.push_back(keep({top.activation.slot_count, type, result}));
    top.activation.slot_count += slot_count(type);
    top.activation.resume = Resume::kExecute;
    top.bci = decode(top.method->bytecode, top.bci).next();
  }

  void allocate_objects() {
    for (const Recipe& recipe : objects_) {
      if (recipe.array_length == kChainOfAppends) {
        std::u16string text;
        for (const Kept& piece : recipe.fields) append_text(text, piece.type, piece.get());
        recipe.made.set(new_builder(thread_, *recipe.klass, text));
        continue;
      }
      if (std::optional<Object*> existing = recipe.existing()) {
        recipe.made.set(*existing);
        continue;
      }
      Object* object = allocate_late(thread_, *recipe.klass, recipe.array_length);
      if (object == nullptr) continue;
      recipe.made.set(object);
      for (const Kept& field : recipe.fields) {
        if (!is_real_field(field.destination)) continue;
        Value value = field.get();
        if (field.type == Type::kRef) {
          object->store_ref(field.destination, value.as_ref);
        } else {
          std::memcpy(&object->at<char>(field.destination), &value, size_t{1} << size_shift(field.type));
        }
      }
      for (int i = 0; i < recipe.lock_count; ++i) enter_monitor(thread_, recipe.made.get());
    }
  }

  void push_frames() {
    std::vector<Value> slots;
    for (auto frame = frames_.rbegin(); frame != frames_.rend(); ++frame) {
      slots.assign(frame->activation.slot_count, 0);
      for (const Kept& value : frame->values) slots[value.destination] = value.get();
      Resume resume = frame->activation.resume;
      if (resume == Resume::kThrow) {
        if (!thread_.has_exception()) thread_.pending_exception = slots.back().as_ref;
        slots.pop_back();
      }
      if (resume == Resume::kUnlock) {
        if (Object* kept = slots.back().as_ref) exit_monitor(thread_, kept);
        slots.pop_back();
      }
      // The lock is null only if an object could not be rebuilt. The thread owns it, so this never waits.
      if (Object* lock = frame->lock.get().as_ref; lock != nullptr && frame->activation.borrows_lock)
        enter_monitor(thread_, lock);
      Resumption resumption = resume == Resume::kAwait ? Resumption::kAwaitCallee : Resumption::kExecute;
      if (&*frame == &frames_.front() && thread_.has_exception()) resumption = Resumption::kThrow;
      push_resumed_frame(thread_, *frame->method, frame->bci, resumption, slots, frame->lock.get().as_ref);
    }
  }

 private:
  struct Kept {
    uint32_t destination;
    Type type;
    Value value;
    const Ref* handle;

    Value get() const { return handle != nullptr ? Value(handle->get()) : value; }
  };
  struct Recipe {
    Class* klass;
    int32_t array_length;
    int lock_count;
    bool is_box;
    Handle made;
    std::vector<Kept> fields;

    // Nothing if the object must be made.
    std::optional<Object*> existing() const {
      bool is_mixed = !fields.empty() && !is_real_field(fields[0].destination);
      if (is_mixed && fields[0].get().as_int != 0) return fields[1].get().as_ref.get();
      Object* cached = is_box ? cached_box(fields.back().type, fields.back().get()) : nullptr;
      return cached != nullptr ? std::optional(cached) : std::nullopt;
    }
  };
  struct Frame {
    Method* method;
    int bci;
    Activation activation;
    std::vector<Kept> values;
    Kept lock;
  };

  Kept keep(const Placed& placed) {
    if (placed.location.kind == Location::kVirtual)
      return {placed.destination, Type::kRef, 0, objects_[placed.location.index].made.slot()};
    Value value = read(placed.location);
    return {placed.destination, placed.type, value,
            placed.type == Type::kRef ? new_handle(thread_, value.as_ref).slot() : nullptr};
  }

  Thread& thread_;
  const Code& code_;
  const CompiledFrame& frame_;
  std::vector<Recipe> objects_;
  // From the innermost.
  std::vector<Frame> frames_;
};

// Makes sure that the same guess is not made again, and tells of it.
void record(const Code& code, const Site& site, Reason reason, const Snapshot& snapshot) {
  const Scope& scope = code.scopes[site.scope];
  MethodProfile& profile = *code.activations[site.scope].profile;
  const Placed& witness = code.exit_at(site).witness;
  Value tested = reason == Reason::kStress ? Value(0) : snapshot.read(witness.location);
  if (witness.type == Type::kLong) tested = object_at(tested.as_long);
  Class* klass = witness.type != Type::kInt && tested.as_ref != nullptr
                     ? tested.as_ref->klass.get()
                     : at_address<Class>(static_cast<uint32_t>(tested.as_int));
  if (info(reason).is_guess) profile.mark(scope.bci, mark_of(reason));
  Opcode opcode = decode(scope.method->bytecode, scope.bci).opcode;
  if ((reason == Reason::kClass || reason == Reason::kClassAgain) &&
      (opcode == Opcode::kInvokevirtual || opcode == Opcode::kInvokeinterface)) {
    // The interpreter records it only in the profile that all callers share.
    if (klass != nullptr && &profile != scope.method->profile) profile.types(scope.bci).record(klass);
    if (counting_sites && !code.activations[site.scope].is_counted) count_miss(site_counts(*scope.method, scope.bci));
  }
  if (!is_wanted(EventKind::kDeoptimized)) return;
  Event event{EventKind::kDeoptimized,
              scope.method,
              scope.bci,
              code.compilation,
              info(reason).name,
              {},
              std::string(info(reason).explanation)};
  if (klass != nullptr) event.classes.push_back(klass);
  if (klass != nullptr) event.reason += ": " + klass->java_name();
  for (const Scope* caller = scope.caller(); caller != nullptr; caller = caller->caller())
    event.callers.insert(event.callers.begin(), {caller->method, caller->bci});
  emit(std::move(event));
}

// A hash. Two that are mistaken for each other only make a compile come later.
Guess guess_at(const Scope& place, Reason reason) {
  auto hash = static_cast<uint64_t>(reason);
  for (const Scope* scope = &place; scope != nullptr; scope = scope->caller())
    hash = (hash ^ (uint64_t{low_address(&*scope->method)} << 32 | static_cast<uint32_t>(scope->bci))) *
           0x9e3779b97f4a7c15;
  return Guess{hash};
}

Continuation return_from(const CompiledFrame& caller) { return {*caller.return_slot(), caller.stack()}; }

}  // namespace

Continuation deoptimize_frame(Thread& thread, Anchor& anchor, Reason reason) {
  HandleScope scope(thread);
  CompiledFrame frame(anchor);
  auto& code = static_cast<Code&>(frame.code());
  const Exit& exit = code.exit_at(frame.site());
  Snapshot snapshot(thread, frame);
  if (exit.is_call && !thread.has_exception()) snapshot.finish_call(exit.result);
  record(code, frame.site(), reason, snapshot);
  Guess guess = guess_at(code.scopes[frame.site().scope], reason);
  std::optional<Request> again =
      info(reason).is_guess ? the_policy->after_failed_guess(code, guess, reason) : std::nullopt;

  bool is_counted = code.activations[frame.site().scope].is_counted;

  // From here on the frame is gone, and its code may be freed.
  for (Object* mirror : code.belongings.mirrors) scope.keep(mirror);
  CompiledFrame caller = frame;
  caller.step_to_caller();
  caller.become_youngest();
  snapshot.allocate_objects();
  snapshot.push_frames();
  call_was_counted = is_counted && !thread.has_exception();
  if (again) the_policy->submit(thread, *again);
  // The interpreter that entered the code goes on with the frames itself, so that going to and fro never grows the
  // stack.
  if (!caller) return return_from(caller);
  anchor.registers[kExtra] = reinterpret_cast<int64_t>(anchor.top_frame);
  return {address_of(Stub::kResume), caller.return_slot()};
}

Continuation unwind_frames(Thread& thread, Anchor& anchor) {
  CompiledFrame frame(anchor);
  for (; frame; frame.step_to_caller()) {
    auto& code = static_cast<Code&>(frame.code());
    const Exit& exit = code.exit_at(frame.site());
    if (!exit.intercepts_exceptions) continue;
    frame.become_youngest();
    if (code.is_invalid) return deoptimize_frame(thread, anchor, Reason::kInvalidated);
    if (exit.handler == 0) return deoptimize_frame(thread, anchor, Reason::kException);
    anchor.registers[result_register(Type::kRef)] = take_exception(thread);
    return {code.begin + exit.handler, frame.stack()};
  }
  return return_from(frame);
}

Object* reference_in(const StackWalker& activation, std::optional<int> variable) {
  const CompiledFrame& frame = activation.compiled();
  const auto& code = static_cast<const Code&>(frame.code());
  const Placed* value = &code.values[code.exit_at(frame.site()).first_value];
  for (const Scope* scope = &code.scopes[frame.site().scope]; scope != &activation.scope(); ++value) {
    if (value->destination == Placed::kLock) scope = scope->caller();
  }
  auto wanted = static_cast<uint32_t>(variable.value_or(Placed::kLock));
  while (value->destination != wanted && value->destination != Placed::kLock) ++value;
  if (value->destination != wanted || value->type != Type::kRef) return nullptr;
  return value_at(value->location, frame).as_ref;
}

}  // namespace demi::jit
