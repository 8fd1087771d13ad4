// The loop that runs steps: the reference for what each instruction means.
#include <algorithm>
#include <functional>

#include "runtime/code/entry_points.h"
#include "runtime/threads/monitors.h"
#include "vm/bytecode/arithmetic.h"
#include "vm/compiler.h"
#include "vm/interpreter/continuations.h"
#include "vm/interpreter/control.h"
#include "vm/interpreter/sampled.h"
#include "vm/library/jdk.h"
#include "vm/linker/call_target.h"
#include "vm/objects/allocation.h"
#include "vm/objects/exceptions.h"
#include "vm/profile/profile.h"
#include "vm/profile/site_counts.h"
#include "vm/upward.h"

// The linker's bounds of the section that holds interpret_sampled().
extern "C" const char __start_sampled_interpreter[], __stop_sampled_interpreter[];

namespace demi {
namespace {

// The step is written first, so it is never older than the frame.
constinit thread_local const Step* volatile noted_step = nullptr;
constinit thread_local const InterpretedFrame* volatile noted_frame = nullptr;

[[gnu::noinline]] Array* new_multi_array(Thread& thread, Class& klass, std::span<const Value> operands) {
  std::vector<int32_t> lengths;
  for (Value operand : operands) lengths.push_back(operand.as_int);
  return new_multi_array(thread, klass, std::span<const int32_t>(lengths));
}

[[gnu::noinline]] Object* load_string(Thread& thread, int index) {
  const Ref* slot = resolve_string(thread, *thread.top_frame->method, index);
  return slot != nullptr ? slot->get() : nullptr;
}

bool is_confirmed(const Step& step) {
  return step.record<std::atomic<uint32_t>>().load(std::memory_order_acquire) == step.right.as_long &&
         (step.left == 0 || at_address<Class>(step.left)->state != ClassState::kLoaded);
}

// All of it is inlined into interpret(), which keeps the members in registers. So no member function may let `this`
// escape, and whatever is rare is a call to a free function.
class Interpreter {
 public:
  Interpreter(Thread& thread, const InterpretedFrame* base, const Step* step) : thread_(thread), base_(base) {
    go_on_at(step);
  }

  // One indirect jump for all actions: processors predict that better than a jump at the end of each.
  template <bool is_sampled>
  Value run() {
    using enum Action;
    for (;;) {
      if constexpr (is_sampled) {
        noted_step = step_;
        noted_frame = frame_;
      }
      switch (step_->action) {
        case kMoveTwo: slots_[step_->operand] = slots_[step_->left]; [[fallthrough]];
        case kMove: give(right<int64_t>()); continue;

        // Unsigned arithmetic wraps round as Java's does.
        case kIadd: apply<uint32_t>(std::plus()); continue;
        case kIsub: apply<uint32_t>(std::minus()); continue;
        case kImul: apply<uint32_t>(std::multiplies()); continue;
        case kIdiv: divide<int32_t, java_divide>(); continue;
        case kIrem: divide<int32_t, java_remainder>(); continue;
        case kIneg: give(-right<uint32_t>()); continue;
        case kIand: apply<uint32_t>(std::bit_and()); continue;
        case kIor: apply<uint32_t>(std::bit_or()); continue;
        case kIxor: apply<uint32_t>(std::bit_xor()); continue;
        case kIshl: give(left<uint32_t>() << (right<uint32_t>() % 32)); continue;
        case kIshr: give(left<int32_t>() >> (right<uint32_t>() % 32)); continue;
        case kIushr: give(left<uint32_t>() >> (right<uint32_t>() % 32)); continue;
        case kLadd: apply<uint64_t>(std::plus()); continue;
        case kLsub: apply<uint64_t>(std::minus()); continue;
        case kLmul: apply<uint64_t>(std::multiplies()); continue;
        case kLdiv: divide<int64_t, java_divide>(); continue;
        case kLrem: divide<int64_t, java_remainder>(); continue;
        case kLneg: give(-right<uint64_t>()); continue;
        case kLand: apply<uint64_t>(std::bit_and()); continue;
        case kLor: apply<uint64_t>(std::bit_or()); continue;
        case kLxor: apply<uint64_t>(std::bit_xor()); continue;
        case kLshl: give(left<uint64_t>() << (right<uint32_t>() % 64)); continue;
        case kLshr: give(left<int64_t>() >> (right<uint32_t>() % 64)); continue;
        case kLushr: give(left<uint64_t>() >> (right<uint32_t>() % 64)); continue;
        case kFadd: apply<float>(std::plus()); continue;
        case kFsub: apply<float>(std::minus()); continue;
        case kFmul: apply<float>(std::multiplies()); continue;
        case kFdiv: apply<float>(std::divides()); continue;
        case kFrem: give(java_remainder(left<float>(), right<float>())); continue;
        case kFneg: give(-right<float>()); continue;
        case kDadd: apply<double>(std::plus()); continue;
        case kDsub: apply<double>(std::minus()); continue;
        case kDmul: apply<double>(std::multiplies()); continue;
        case kDdiv: apply<double>(std::divides()); continue;
        case kDrem: give(java_remainder(left<double>(), right<double>())); continue;
        case kDneg: give(-right<double>()); continue;

        case kI2b: give(right<int8_t>()); continue;
        case kI2c: give(right<uint16_t>()); continue;
        case kI2s: give(right<int16_t>()); continue;
        case kI2l: give(int64_t{right<int32_t>()}); continue;
        case kI2f: give(static_cast<float>(right<int32_t>())); continue;
        case kI2d: give(static_cast<double>(right<int32_t>())); continue;
        case kL2i: give(right<int32_t>()); continue;
        case kL2f: give(static_cast<float>(right<int64_t>())); continue;
        case kL2d: give(static_cast<double>(right<int64_t>())); continue;
        case kF2i: give(java_truncate<int32_t>(right<float>())); continue;
        case kF2l: give(java_truncate<int64_t>(right<float>())); continue;
        case kF2d: give(static_cast<double>(right<float>())); continue;
        case kD2i: give(java_truncate<int32_t>(right<double>())); continue;
        case kD2l: give(java_truncate<int64_t>(right<double>())); continue;
        case kD2f: give(static_cast<float>(right<double>())); continue;
        case kLcmp: give(java_compare(left<int64_t>(), right<int64_t>())); continue;
        case kFcmpl: give(java_compare(left<float>(), right<float>(), -1)); continue;
        case kFcmpg: give(java_compare(left<float>(), right<float>(), 1)); continue;
        case kDcmpl: give(java_compare(left<double>(), right<double>(), -1)); continue;
        case kDcmpg: give(java_compare(left<double>(), right<double>(), 1)); continue;

        case kIfIcmpeq: branch(std::equal_to()); continue;
        case kIfIcmpne: branch(std::not_equal_to()); continue;
        case kIfIcmplt: branch(std::less()); continue;
        case kIfIcmpge: branch(std::greater_equal()); continue;
        case kIfIcmpgt: branch(std::greater()); continue;
        case kIfIcmple: branch(std::less_equal()); continue;
        case kGoto: jump(); continue;
        case kTableswitch: take_case(std::min(left<uint32_t>() - right<uint32_t>(), step_->operand)); continue;
        case kLookupswitch: take_case(SwitchTable(frame_->method->bytecode, step_->bci).find(left<int>())); continue;
        case kRet: leave_subroutine(); continue;

        case kLoadByte: load_field<int8_t>(); continue;
        case kLoadChar: load_field<uint16_t>(); continue;
        case kLoadShort: load_field<int16_t>(); continue;
        case kLoad32: load_field<int32_t>(); continue;
        case kLoad64: load_field<int64_t>(); continue;
        case kStoreBoolean: store_field<int8_t>(static_cast<int8_t>(left<int32_t>() & 1)); continue;
        case kStore8: store_field(left<int8_t>()); continue;
        case kStore16: store_field(left<int16_t>()); continue;
        case kStore32: store_field(left<int32_t>()); continue;
        case kStore64: store_field(left<int64_t>()); continue;
        case kStoreReference: store_field(left<Ref>()); continue;
        case kLoadGlobal: give(step_->record<Ref>().get()); continue;
        case kLoadString: give_unless_thrown(load_string(seen(), static_cast<int>(step_->operand))); continue;
        case kFence: fence(); continue;

        case kArraylength: array_length(); continue;
        case kBaload: load_element<int8_t>(); continue;
        case kCaload: load_element<uint16_t>(); continue;
        case kSaload: load_element<int16_t>(); continue;
        case kIaload:
        case kFaload:
        case kAaload: load_element<int32_t>(); continue;
        case kLaload:
        case kDaload: load_element<int64_t>(); continue;
        case kBastore: store_element<int8_t>(); continue;
        case kCastore:
        case kSastore: store_element<int16_t>(); continue;
        case kIastore:
        case kFastore: store_element<int32_t>(); continue;
        case kLastore:
        case kDastore: store_element<int64_t>(); continue;
        case kAastore: store_reference_element(); continue;

        case kNew: give_unless_thrown(new_instance(seen(), named())); continue;
        case kNewarray: give_unless_thrown(new_array(seen(), named(), right<int32_t>())); continue;
        case kMultianewarray: create_multi_array(); continue;
        case kCheckcast: check_cast(); continue;
        case kInstanceof: test_instance(); continue;
        case kMonitorenter: lock(); continue;
        case kMonitorexit: unlock(); continue;
        case kCheckLocking:
          step_ = check_locking(seen(), static_cast<Opcode>(step_->operand), right<Ref>()) ? step_ + 1 : &kUnwindStep;
          continue;
        case kInitialize: step_ = initialize_class(seen(), named()) ? step_ + 1 : &kUnwindStep; continue;
        case kConfirm: step_ = is_confirmed(*step_) ? step_ + 1 : confirm(seen(), *step_); continue;

        case kCheckReceiver: check_receiver(); continue;
        case kCountCall: count_site(); continue;
        case kCallStatic: call(&step_->record<Method>()); continue;
        case kCallDirect: call(receiver_class() != nullptr ? &step_->record<Method>() : nullptr); continue;
        case kCallVirtual: call(select_virtual()); continue;
        case kCallInterface: call(select_interface()); continue;
        case kCallIfFinalizable: call_if_finalizable(); continue;
        case kReturn: leave(); continue;
        case kAthrow: raise(); continue;
        case kUnwind:
          if (thread_.top_frame == base_) return result_;
          go_on_at(unwind(thread_, base_));
          continue;
        default: __builtin_unreachable();
      }
    }
  }

 private:
  template <typename T>
  T slot(uint32_t index) const {
    return reinterpret_cast<const T&>(slots_[index]);
  }
  template <typename T>
  T left() const {
    return slot<T>(step_->left);
  }
  template <typename T>
  T right() const {
    return step_->has_constant ? reinterpret_cast<const T&>(step_->right) : slot<T>(step_->right.as_int);
  }
  Class& named() const { return step_->record<Class>(); }

  // Stores the step's result, and goes on to the next step.
  template <typename T>
  void give(T result) {
    if constexpr (std::is_integral_v<T>) {
      slots_[step_->result] = static_cast<std::conditional_t<sizeof(T) == sizeof(int64_t), int64_t, int32_t>>(result);
    } else {
      slots_[step_->result] = result;
    }
    ++step_;
  }
  void give_unless_thrown(Value result) {
    if (thread_.has_exception()) {
      step_ = &kUnwindStep;
    } else {
      give(result);
    }
  }

  // The thread, for a call that may look at the frame.
  Thread& seen() {
    frame_->bci = step_->bci;
    frame_->step = step_;
    return thread_;
  }
  // The thread, for a call that throws.
  Thread& failing() {
    seen();
    abandon_operands(*frame_);
    step_ = &kUnwindStep;
    return thread_;
  }
  // False if it has thrown.
  bool check_not_null(const Object* object) {
    if (object != nullptr) [[likely]] {
      return true;
    }
    throw_null_pointer(failing());
    return false;
  }

  // After a slow path. Unwinding ends the loop once the base is on top, whether or not there is an exception.
  void go_on_at(const Step* step) {
    step_ = step != nullptr ? step : &kUnwindStep;
    if (step == nullptr) return;
    frame_ = thread_.top_frame;
    slots_ = frame_->slots;
  }
  void go_on(Progress progress) {
    if (progress.step != nullptr) return go_on_at(progress.step);
    if (thread_.top_frame == base_) {
      result_ = progress.result;
      return go_on_at(nullptr);
    }
    go_on_at(thread_.top_frame->step);
    give_unless_thrown(progress.result);
  }

  template <typename T, typename Operation>
  void apply(Operation operation) {
    give(operation(left<T>(), right<T>()));
  }

  template <typename T, T (*operation)(T, T)>
  void divide() {
    if (right<T>() != 0) [[likely]] {
      return give(operation(left<T>(), right<T>()));
    }
    throw_zero_divisor(failing());
  }

  template <typename Comparison>
  void branch(Comparison holds) {
    if (holds(left<int32_t>(), right<int32_t>())) return jump();
    if (step_->profile != nullptr) ++static_cast<BranchProfile*>(step_->profile.get())->not_taken;
    ++step_;
  }

  void take_case(uint32_t index) {
    step_ += 1 + index;
    jump();
  }

  void jump() {
    static_assert(offsetof(BranchProfile, taken) == 0);
    if (step_->profile != nullptr) ++*static_cast<uint32_t*>(step_->profile.get());
    if (step_->direction != Direction::kForward && loop_needs_attention()) [[unlikely]] {
      return go_on(attend_loop(thread_, *step_));
    }
    step_ = step_->operand != 0 ? &step_->record<Step>() : link_jump(thread_, *step_);
  }

  bool loop_needs_attention() {
    MethodProfile* profile = frame_->method->profile.load(std::memory_order_relaxed);
    if (profile != nullptr && ++profile->back_edges >= profile->back_edge_limit) return true;
    return step_->direction == Direction::kColdBackward || thread_.should_stop();
  }

  void leave_subroutine() {
    step_ = return_from_subroutine(seen(), right<ReturnAddress>(), static_cast<int>(step_->result));
  }

  template <typename T>
  void load_field() {
    Object* object = right<Ref>();
    if (check_not_null(object)) give(object->at<T>(step_->operand));
  }

  template <typename T>
  void store_field(T value) {
    Object* object = right<Ref>();
    if (!check_not_null(object)) return;
    if constexpr (std::is_same_v<T, Ref>) {
      object->store_ref(step_->operand, value);
    } else {
      object->at<T>(step_->operand) = value;
    }
    ++step_;
  }

  void fence() {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    ++step_;
  }

  void array_length() {
    Array* array = as_array(right<Ref>());
    if (check_not_null(array)) give(array->length);
  }

  bool check_index(Array* array, int32_t index) {
    if (!check_not_null(array)) return false;
    if (static_cast<uint32_t>(index) < static_cast<uint32_t>(array->length)) [[likely]] {
      return true;
    }
    throw_array_index(failing(), index, array->length);
    return false;
  }

  template <typename T>
  void load_element() {
    Array* array = as_array(left<Ref>());
    auto index = right<int32_t>();
    if (check_index(array, index)) give(array->data<T>()[index]);
  }

  template <typename T>
  void store_element() {
    Array* array = as_array(left<Ref>());
    auto index = right<int32_t>();
    T value = slot<T>(step_->result);
    if (!check_index(array, index)) return;
    if (sizeof(T) == 1 && array->klass->element_type == Type::kBoolean) value &= 1;
    array->data<T>()[index] = value;
    ++step_;
  }

  void store_reference_element() {
    Array* array = as_array(left<Ref>());
    auto index = right<int32_t>();
    Object* value = slot<Ref>(step_->result);
    if (!check_index(array, index)) return;
    if (value != nullptr && !value->is_instance_of(*array->klass->component)) [[unlikely]] {
      return static_cast<void>(throw_array_store(failing(), *value->klass));
    }
    array->set(index, value);
    ++step_;
  }

  void create_multi_array() {
    give_unless_thrown(new_multi_array(seen(), named(), std::span<const Value>(slots_ + step_->left, right<int>())));
  }

  // The class of an object, or null, which goes into the step's profile.
  Class* observe(Object* object) {
    auto* profile = static_cast<TypeProfile*>(step_->profile.get());
    if (object == nullptr) {
      if (profile != nullptr) ++profile->nulls;
      return nullptr;
    }
    if (profile != nullptr) profile->record(object->klass);
    return object->klass;
  }

  void check_cast() {
    Class* klass = observe(right<Ref>());
    Class& wanted = named();
    if (klass == nullptr || klass->is_subtype_of(wanted)) [[likely]] {
      ++step_;
    } else {
      throw_class_cast(failing(), *klass, wanted);
    }
  }

  void test_instance() {
    Class* klass = observe(right<Ref>());
    give(klass != nullptr && klass->is_subtype_of(named()));
  }

  void lock() {
    Object* object = right<Ref>();
    if (!check_not_null(object)) return;
    enter_monitor_or_suspend(seen(), object);
    ++step_;
  }

  void unlock() {
    Object* object = right<Ref>();
    if (!check_not_null(object)) return;
    if (exit_monitor(thread_, object)) {
      ++step_;
    } else {
      throw_new(failing(), jdk::illegal_monitor_state_exception, "current thread is not owner");
    }
  }

  void check_receiver() {
    Object* receiver = right<Ref>();
    bool fits = receiver == nullptr || select_method(seen(), step_->record<CallTarget>(), *receiver->klass) != nullptr;
    step_ = fits ? step_ + 1 : &kUnwindStep;
  }

  void count_site() {
    Object* receiver = right<Ref>();
    if (!std::exchange(call_was_counted, false) && (step_->has_constant || receiver != nullptr)) {
      count_call(step_->record<SiteCounts>(), receiver != nullptr ? receiver->klass.get() : nullptr);
    }
    ++step_;
  }

  // These three return null if they have thrown.
  Class* receiver_class() {
    Object* receiver = left<Ref>();
    Class* klass = observe(receiver);
    return check_not_null(receiver) ? klass : nullptr;
  }
  Method* select_virtual() {
    Class* klass = receiver_class();
    if (klass == nullptr) return nullptr;
    Method* method = klass->vtable_methods[step_->operand];
    if (!method->is_abstract()) [[likely]] {
      return method;
    }
    return select_method(seen(), *resolved_call(*frame_->method, step_->bci), *klass);
  }
  Method* select_interface() {
    Class* klass = receiver_class();
    if (klass == nullptr) return nullptr;
    const auto& target = step_->record<CallTarget>();
    Method* method = find_in_interface_table(*klass, *target.selector);
    return method != nullptr ? method : select_method(seen(), target, *klass);
  }

  void call(Method* method) {
    if (method == nullptr) return go_on_at(nullptr);
    Value* arguments = slots_ + step_->left;
    seen();
    const Translation* translation = method->translation.load(std::memory_order_acquire);
    if (translation != nullptr && method->compiled.load(std::memory_order_relaxed) == nullptr) [[likely]] {
      const Step* entry = translation->plain_entry.load(std::memory_order_acquire);
      if (entry != nullptr && has_room(thread_, frame_ + 1, arguments + translation->frame_slots)) [[likely]] {
        return enter(*method, arguments, entry, translation->profile);
      }
      if (translation->leaf != nullptr) return give(translation->leaf(thread_, arguments));
    }
    go_on(start_call(thread_, *method, arguments));
  }

  void call_if_finalizable() {
    if (left<Ref>()->klass->has_finalizer) return call(&step_->record<Method>());
    ++step_;
  }

  void enter(Method& method, Value* arguments, const Step* entry, MethodProfile* profile) {
    // A sampler may look at the frame as soon as it is on top.
    *++frame_ = {&method, arguments, 0, nullptr, nullptr};
    thread_.top_frame = frame_;
    slots_ = arguments;
    step_ = entry;
    bool is_hot = profile != nullptr && ++profile->invocations >= profile->invocation_limit;
    if (is_hot || thread_.should_stop()) [[unlikely]] {
      if (!attend_call(thread_, method)) step_ = &kUnwindStep;
    }
  }

  void leave() {
    auto result = right<Value>();
    if (frame_->locked != nullptr && !unlock_frame(seen(), *frame_)) return go_on_at(nullptr);
    if (frame_ == thread_.frames || frame_ - 1 == base_) [[unlikely]] {
      pop_frame(thread_);
      return go_on({nullptr, result});
    }
    thread_.top_frame = --frame_;
    slots_ = frame_->slots;
    step_ = frame_->step;
    give(result);
  }

  void raise() {
    Object* exception = right<Ref>();
    if (check_not_null(exception)) failing().pending_exception = exception;
  }

  Thread& thread_;
  const InterpretedFrame* base_;
  InterpretedFrame* frame_ = nullptr;
  Value* slots_ = nullptr;
  const Step* step_ = nullptr;
  Value result_ = 0;
};

[[gnu::flatten, gnu::noinline, gnu::section("sampled_interpreter")]] Value interpret_sampled(
    Thread& thread, const InterpretedFrame* base, const Step* step) {
  Value result = Interpreter(thread, base, step).run<true>();
  forget_sampled_step();
  return result;
}

}  // namespace

[[gnu::flatten]] Value interpret(Thread& thread, const InterpretedFrame* base, const Step* step) {
  if (interpreter_is_sampled) [[unlikely]] {
    return interpret_sampled(thread, base, step);
  }
  return Interpreter(thread, base, step).run<false>();
}

void forget_sampled_step() { noted_frame = nullptr; }

bool is_in_sampled_interpreter(uintptr_t address) {
  return Region{reinterpret_cast<uintptr_t>(__start_sampled_interpreter),
                reinterpret_cast<uintptr_t>(__stop_sampled_interpreter)}
      .contains(address);
}

// A frame that has just been pushed may lie where the noted one did.
uint32_t sampled_bci(const InterpretedFrame& frame) {
  bool is_noted =
      noted_frame == &frame && noted_step != &kUnwindStep && noted_step->bci < frame.method->bytecode.size();
  return is_noted ? noted_step->bci : frame.bci;
}

}  // namespace demi
