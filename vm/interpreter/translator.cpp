// Translating one piece of a method's bytecode to steps.
#include <algorithm>
#include <bit>

#include "runtime/base/fatal.h"
#include "runtime/base/locks.h"
#include "runtime/records/arena.h"
#include "vm/bytecode/stack_effect.h"
#include "vm/interpreter/step_writer.h"
#include "vm/interpreter/translation.h"
#include "vm/invoke/invoke.h"
#include "vm/loader/dormant.h"
#include "vm/loader/loader.h"
#include "vm/profile/profile.h"
#include "vm/profile/site_counts.h"

namespace demi {
namespace {

// Its holders never poll, block or allocate objects.
Mutex translation_lock{Rank::kTranslation};

Operand int_constant(int32_t value) { return Operand::constant(value, Type::kInt); }

Action load_action(Type type) {
  if (type == Type::kChar) return Action::kLoadChar;
  return std::array{Action::kLoadByte, Action::kLoadShort, Action::kLoad32, Action::kLoad64}[size_shift(type)];
}

Action store_action(Type type) {
  if (type == Type::kBoolean) return Action::kStoreBoolean;
  if (type == Type::kRef) return Action::kStoreReference;
  return std::array{Action::kStore8, Action::kStore16, Action::kStore32, Action::kStore64}[size_shift(type)];
}

// Every conditional branch is a comparison of two 32-bit values.
Action comparison_action(Opcode opcode) {
  Opcode first = Opcode::kIfnull;
  for (Opcode group : {Opcode::kIfeq, Opcode::kIfIcmpeq, Opcode::kIfAcmpeq}) {
    if (is_between(opcode, group, Opcode::kIfAcmpne)) first = group;
  }
  return static_cast<Action>(static_cast<int>(Action::kIfIcmpeq) + distance(first, opcode));
}

bool can_translate(const Method& method, const Instruction& instruction) {
  return is_resolved(method, instruction) ||
         (instruction.opcode == Opcode::kLdc && method.pool().tag(instruction.operand) == Tag::kString);
}

bool is_jump(const Step& step) {
  return step.action == Action::kGoto || (step.action >= Action::kIfIcmpeq && step.action <= Action::kIfIcmple);
}

class Translator {
 public:
  Translator(Method& method, Translation& translation, int depth)
      : method_(method), translation_(translation), profile_(translation.profile), out_(shared_writer()) {
    out_.reset(translation.stack_base, method.max_stack, depth);
  }

  std::span<Step> translate_from(int start) {
    int bci = start;
    do {
      instruction_ = decode(method_.bytecode, bci);
      out_.begin_instruction(bci);
      if (bci != start && !continue_piece()) break;
      if (is_loading_ahead) confirm_presumptions();
      translate_instruction();
      bci = instruction_.next();
    } while (instruction_.falls_through() && instruction_.opcode != Opcode::kJsr);
    Step* steps = copy_steps();
    for (auto [bci, index] : labels_) translation_.entries[bci].store(low_address(steps + index));
    translation_.entries[start].store(low_address(steps));
    return {steps, out_.steps().size()};
  }

  const Step* resumption(int bci, Resumption resumption) {
    out_.begin_instruction(bci);
    out_.write(Action::kNop);
    if (resumption == Resumption::kAwaitCallee) {
      instruction_ = decode(method_.bytecode, bci);
      out_.push_result(stack_effect(method_, instruction_).pushed);
      bci = instruction_.next();
    }
    aim(out_.write(Action::kGoto), bci);
    return copy_steps();
  }

 private:
  // Keeps its memory from piece to piece.
  static StepWriter& shared_writer() {
    static StepWriter writer;
    return writer;
  }

  Step* copy_steps() {
    auto* steps = static_cast<Step*>(Arena::of(&method_).allocate(out_.steps().size_bytes()));
    std::copy(out_.steps().begin(), out_.steps().end(), steps);
    return steps;
  }

  // Ends the piece instead, if the instruction has been translated or cannot be yet.
  bool continue_piece() {
    int bci = instruction_.bci;
    // A copy of a return is no longer than a jump to it.
    if (is_return(instruction_.opcode)) return true;
    if (translation_.entry(bci) != nullptr || !can_translate(method_, instruction_)) {
      out_.place_label();
      aim(out_.write(Action::kGoto), bci);
      return false;
    }
    if (translation_.entries[bci].load(std::memory_order_relaxed) == Translation::kWantedEntry) {
      out_.place_label();
      labels_.emplace_back(bci, out_.steps().size());
      confirmed_.clear();
    }
    return true;
  }

  void confirm_presumptions() {
    const Class& user = *method_.holder;
    int index = class_entry_of(method_, instruction_);
    if (index == 0) return;
    const Class* named = resolved_class(method_.pool(), index);
    if (!is_presumed(user, *named)) return;
    Opcode opcode = instruction_.opcode;
    const Class* linked = is_invoke(opcode) ? resolved_call(method_, instruction_.bci)->method->holder : nullptr;
    // A static call initializes it.
    if (linked != nullptr && (linked->is_trusted || user.is_subtype_of(*linked) || opcode == Opcode::kInvokestatic))
      linked = nullptr;
    auto covers = [&](const auto& done) { return done.first == index && (linked == nullptr || done.second == linked); };
    if (std::ranges::any_of(confirmed_, covers)) return;
    if (opcode != Opcode::kCheckcast && opcode != Opcode::kInstanceof) confirmed_.emplace_back(index, linked);
    if (opcode == Opcode::kNew) confirmed_.emplace_back(index, named);
    out_.place_label();
    Step& step =
        out_.write(Action::kConfirm, Operand::constant(int64_t{low_address(named)}, Type::kLong), low_address(linked));
    step.operand = low_address(&method_.pool().resolved(index));
    step.result = out_.depth();
  }

  void translate_instruction() {
    Opcode opcode = instruction_.opcode;
    if (is_load(opcode)) return out_.push(Operand::slot(variable(), opcode == Opcode::kAload), local_type(opcode));
    if (is_invoke(opcode)) return call();
    if (is_field_access(opcode)) return access_field();
    if (is_store(opcode)) return out_.store(variable(), local_type(opcode));
    if (is_conditional(opcode)) return branch();
    if (is_return(opcode)) return leave();
    if (is_shuffle(opcode)) return shuffle();
    int32_t operand = instruction_.operand;
    switch (opcode) {
      case Opcode::kNop: return;
      case Opcode::kAconstNull: return push_constant(0, Type::kRef);
      case Opcode::kIconst: return push_constant(operand, Type::kInt);
      case Opcode::kLconst: return push_constant(int64_t{operand}, Type::kLong);
      case Opcode::kFconst: return push_constant(static_cast<float>(operand), Type::kFloat);
      case Opcode::kDconst: return push_constant(static_cast<double>(operand), Type::kDouble);
      case Opcode::kLdc: return load_pool_constant();
      case Opcode::kIinc: return increment();
      case Opcode::kGoto: return jump_or_leave();
      case Opcode::kJsr: return enter_subroutine();
      case Opcode::kRet: return leave_subroutine();
      case Opcode::kTableswitch:
      case Opcode::kLookupswitch: return select_case();
      case Opcode::kNew: return create_instance();
      case Opcode::kNewarray: return create_array(primitive_array_class(newarray_type(operand)));
      case Opcode::kAnewarray: return create_array(array_class_of(named_class()));
      case Opcode::kMultianewarray: return create_multi_array();
      case Opcode::kCheckcast: return test_type(out_.top());
      case Opcode::kInstanceof: test_type(out_.pop(Type::kRef)); return out_.push_result(Type::kInt);
      case Opcode::kMonitorenter: out_.place_references(); [[fallthrough]];
      case Opcode::kMonitorexit:
        return translation_.notes_locks ? check_locking(opcode, out_.pop(Type::kRef)) : compute(opcode);
      default: return compute(opcode);
    }
  }

  // An instruction with no operand of its own: the table says what it takes and gives.
  void compute(Opcode opcode) {
    const OpcodeInfo& row = info(opcode);
    uint32_t stored = row.pops.size() == 3 ? out_.pop_slot(type_of_letter(row.pops[2])) : 0;
    Operand right = out_.pop(type_of_letter(row.pops[row.pops.size() == 1 ? 0 : 1]));
    uint32_t left = row.pops.size() > 1 ? out_.pop_slot(type_of_letter(row.pops[0])) : 0;
    Step& step = out_.write(action_of(opcode), right, left);
    if (is_array_store(opcode)) step.result = stored;
    if (!row.pushes.empty()) out_.push_result(type_of_letter(row.pushes[0]));
  }

  uint32_t variable() const {
    Opcode opcode = instruction_.opcode;
    bool is_reference = opcode == Opcode::kAload || opcode == Opcode::kAstore || opcode == Opcode::kRet;
    return instruction_.operand + (translation_.has_subroutines && is_reference ? method_.max_locals : 0);
  }
  Class& named_class() const { return *resolved_class(method_.pool(), instruction_.operand); }
  void* type_profile() const { return profile_ != nullptr ? &profile_->types(instruction_.bci) : nullptr; }

  void push_constant(Value value, Type type) { out_.push(Operand::constant(value, type), type); }

  void load_global(const Ref* slot) { out_.write(Action::kLoadGlobal).operand = low_address(slot); }

  void load_pool_constant() {
    std::optional<Constant> constant = peek_constant(method_.pool(), instruction_.operand);
    if (!constant) {
      out_.place_references();
      out_.write(Action::kLoadString).operand = instruction_.operand;
    } else if (constant->type == Type::kRef) {
      load_global(constant->slot);
    } else {
      return push_constant(constant->primitive, constant->type);
    }
    out_.push_result(Type::kRef);
  }

  void increment() {
    out_.place_copies_of(variable());
    out_.write(Action::kIadd, int_constant(instruction_.count), variable()).result = variable();
  }

  void shuffle() {
    int popped = static_cast<int>(info(instruction_.opcode).pops.size());
    int pushed = static_cast<int>(info(instruction_.opcode).pushes.size());
    if (pushed == 0) return out_.drop(popped);
    out_.duplicate(std::max(pushed - popped, 1), popped);
    if (instruction_.opcode == Opcode::kSwap) out_.drop(1);
  }

  // Makes a step go to an instruction. The operands are in their places.
  void aim(Step& step, int target) {
    step.target_bci = static_cast<uint16_t>(target);
    step.result = out_.depth();
    step.operand = low_address(translation_.entry(target));
  }

  void aim_branch(Step& step, int target, void* profile) {
    aim(step, target);
    step.profile = profile;
    if (target <= instruction_.bci) {
      step.direction = translation_.is_warm ? Direction::kBackward : Direction::kColdBackward;
    } else if (step.operand == 0) {
      translation_.entries[target].store(Translation::kWantedEntry, std::memory_order_relaxed);
    }
  }

  void jump() {
    out_.place_label();
    aim_branch(out_.write(Action::kGoto), instruction_.operand, nullptr);
  }

  void jump_or_leave() {
    if (!is_return(Opcode{method_.bytecode[instruction_.operand]})) return jump();
    out_.begin_instruction(instruction_.operand);
    leave();
  }

  void branch() {
    Operand right = info(instruction_.opcode).pops.size() == 2 ? out_.pop(Type::kInt) : int_constant(0);
    uint32_t left = out_.pop_slot(Type::kInt);
    out_.place_label();
    aim_branch(out_.write(comparison_action(instruction_.opcode), right, left), instruction_.operand,
               profile_ != nullptr ? &profile_->branch(instruction_.bci) : nullptr);
  }

  // A jump for each case follows the switch, and then the default's.
  void select_case() {
    SwitchTable table(method_.bytecode, instruction_.bci);
    uint32_t value = out_.pop_slot(Type::kInt);
    out_.place_label();
    Operand first_key = int_constant(table.size() == 0 ? 0 : table.key(0));
    out_.write(action_of(instruction_.opcode), first_key, value).operand = table.size();
    uint32_t* counts = profile_ != nullptr ? profile_->cases(instruction_.bci) : nullptr;
    for (int index = 0; index <= table.size(); ++index) {
      aim_branch(out_.write(Action::kGoto), table.target(index), counts != nullptr ? counts + index : nullptr);
    }
  }

  void enter_subroutine() {
    ReturnAddress address{0, instruction_.next()};
    push_constant(std::bit_cast<int64_t>(address), Type::kRef);
    jump();
  }

  void leave_subroutine() {
    out_.place_label();
    out_.write(Action::kRet, Operand::slot(variable())).result = out_.depth();
  }

  // javac's code returns values of the declared type, but the verifier lets any int through.
  void narrow_result() {
    if (method_.result_type == Type::kByte) compute(Opcode::kI2b);
    if (method_.result_type == Type::kChar) compute(Opcode::kI2c);
    if (method_.result_type == Type::kShort) compute(Opcode::kI2s);
    if (method_.result_type != Type::kBoolean) return;
    push_constant(1, Type::kInt);
    compute(Opcode::kIand);
  }

  void check_locking(Opcode opcode, Operand object) {
    out_.write(Action::kCheckLocking, object).operand = static_cast<uint32_t>(opcode);
  }

  void leave() {
    if (translation_.notes_locks) check_locking(Opcode::kReturn, int_constant(0));
    if (!method_.holder->is_trusted) narrow_result();
    Operand result = method_.result_type == Type::kVoid ? int_constant(0) : out_.pop(method_.result_type);
    out_.write(Action::kReturn, result);
  }

  void initialize(Class& klass) {
    if (klass.is_initialized()) return;
    out_.place_references();
    out_.write(Action::kInitialize).operand = low_address(&klass);
  }

  void access_field() {
    FieldAccess access = field_access(instruction_.opcode);
    const Field& field = *resolved_field(method_, instruction_.operand, access);
    if (access.is_static) initialize(*field.holder);
    uint32_t stored = access.is_write ? out_.pop_slot(field.type()) : 0;
    Operand object =
        access.is_static ? Operand::constant(field.holder->mirror.get(), Type::kRef) : out_.pop(Type::kRef);
    out_.write(access.is_write ? store_action(field.type()) : load_action(field.type()), object, stored).operand =
        field.offset;
    if (!access.is_write) out_.push_result(field.type());
    if (access.is_write && field.is_volatile()) out_.write(Action::kFence);
  }

  void call() {
    Opcode opcode = instruction_.opcode;
    const CallTarget& target = *resolved_call(method_, instruction_.bci);
    StackEffect effect = stack_effect(method_, instruction_);
    out_.place_references();
    out_.place_top(effect.popped);
    if (opcode == Opcode::kInvokestatic) initialize(*target.method->holder);
    if (target.appendix != nullptr) load_global(target.appendix);
    out_.drop(effect.popped);

    bool has_receiver = opcode != Opcode::kInvokestatic && opcode != Opcode::kInvokedynamic;
    Operand receiver = has_receiver ? Operand::slot(out_.top_slot()) : int_constant(0);
    if (counting_sites) {
      out_.write(Action::kCountCall, receiver).operand = low_address(&site_counts(method_, instruction_.bci));
    }
    if (target.receiver_check != nullptr) out_.write(Action::kCheckReceiver, receiver).operand = low_address(&target);
    Step& step = out_.write(has_receiver ? Action::kCallDirect : Action::kCallStatic, receiver, out_.top_slot());
    step.operand = low_address(target.method);
    if (target.binding == Binding::kVtable) {
      step.action = Action::kCallVirtual;
      step.operand = target.method->vtable_index;
    } else if (target.binding == Binding::kInterface) {
      step.action = Action::kCallInterface;
      step.operand = low_address(&target);
    } else if (target.method->holder->super == nullptr && target.method->is_constructor()) {
      step.action = Action::kCallIfFinalizable;
    }
    if (opcode == Opcode::kInvokevirtual || opcode == Opcode::kInvokeinterface) step.profile = type_profile();
    out_.push_result(effect.pushed);
  }

  void create_instance() {
    initialize(named_class());
    out_.place_references();
    out_.write(Action::kNew).operand = low_address(&named_class());
    out_.push_result(Type::kRef);
  }

  void create_array(Class& klass) {
    out_.place_references();
    out_.write(Action::kNewarray, out_.pop(Type::kInt)).operand = low_address(&klass);
    out_.push_result(Type::kRef);
  }

  void create_multi_array() {
    out_.place_label();
    out_.drop(instruction_.count);
    out_.write(Action::kMultianewarray, int_constant(instruction_.count), out_.top_slot()).operand =
        low_address(&named_class());
    out_.push_result(Type::kRef);
  }

  void test_type(Operand object) {
    Step& step = out_.write(action_of(instruction_.opcode), object);
    step.operand = low_address(&named_class());
    step.profile = type_profile();
  }

  Method& method_;
  Translation& translation_;
  MethodProfile* profile_;
  StepWriter& out_;
  Instruction instruction_{};
  // The offsets within the piece that jumps go to, each with the index of its step.
  std::vector<std::pair<int, size_t>> labels_;
  // The class entries that steps have confirmed since the last label, each with a class that is then linked.
  std::vector<std::pair<int, const Class*>> confirmed_;
};

}  // namespace

const Step* translate(Method& method, Translation& translation, int bci, int depth) {
  std::lock_guard guard(translation_lock);
  const Step* known = translation.entry(bci);
  return known != nullptr ? known : Translator(method, translation, depth).translate_from(bci).data();
}

void translate_ahead(Method& method, Translation& translation, const std::vector<bool>& was_resolved) {
  std::lock_guard guard(translation_lock);
  std::vector<Step*> jumps;
  auto reach = [&](int bci, int depth) {
    for (Instruction seam = decode(method.bytecode, bci); !can_translate(method, seam);
         seam = decode(method.bytecode, bci)) {
      if (!was_resolved[seam.operand]) return;
      StackEffect effect = stack_effect(method, seam);
      depth += slot_count(effect.pushed) - effect.popped;
      bci = seam.next();
    }
    if (translation.entry(bci) != nullptr) return;
    for (Step& step : Translator(method, translation, depth).translate_from(bci)) {
      if (is_jump(step)) jumps.push_back(&step);
    }
  };
  reach(0, 0);
  for (size_t next = 0; next < jumps.size(); ++next) {
    Step& jump = *jumps[next];
    reach(jump.target_bci, static_cast<int>(jump.result));
    jump.operand = low_address(translation.entry(jump.target_bci));
  }
}

const Step* resumption_step(Method& method, Translation& translation, int bci, int depth, Resumption resumption) {
  if (resumption == Resumption::kThrow) return &kUnwindStep;
  std::lock_guard guard(translation_lock);
  if (translation.resumptions == nullptr) {
    translation.resumptions = Arena::of(&method).make_array<Low<const Step>>(method.bytecode.size()).data();
  }
  // No instruction starts at the second byte of a call.
  Low<const Step>& step = translation.resumptions[bci + (resumption == Resumption::kAwaitCallee ? 1 : 0)];
  if (step == nullptr) step = Translator(method, translation, depth).resumption(bci, resumption);
  // The step is shared by all frames that stop here, and holds the depth of the first.
  DEMI_CHECK(step->result == translation.stack_base + depth);
  return step;
}

}  // namespace demi
