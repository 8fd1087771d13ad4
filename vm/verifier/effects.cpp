// The type rules of the instructions. Those that move only primitives follow from the table of opcodes.
#include "vm/verifier/effects.h"

#include <algorithm>

#include "runtime/records/names.h"
#include "vm/classfile/parser.h"
#include "vm/library/jdk.h"
#include "vm/linker/lookup.h"

namespace demi {
namespace {

constexpr SlotType kIntType{SlotType::kInt};
constexpr SlotType kSecondHalf{SlotType::kSecondHalf};

class Effect {
 public:
  Effect(TypeSystem& types, const Method& method, const Instruction& instruction, TypeState& state)
      : types_(types),
        method_(method),
        class_(*method.holder),
        pool_(method.pool()),
        instruction_(instruction),
        opcode_(instruction.opcode),
        operand_(instruction.operand),
        state_(state) {}

  void apply() {
    if (is_load(opcode_)) return push(load_local(local_type(opcode_)));
    if (is_store(opcode_)) return store_local(pop_any(local_type(opcode_)));
    if (is_array_load(opcode_)) return load_element();
    if (is_array_store(opcode_)) return store_element();
    if (is_shuffle(opcode_)) return shuffle();
    if (is_return(opcode_)) return return_value();
    if (is_field_access(opcode_)) return access_field();
    if (is_invoke(opcode_)) return invoke();
    switch (opcode_) {
      case Opcode::kAconstNull: return push({SlotType::kNull});
      case Opcode::kLdc: return load_constant();
      case Opcode::kIinc: load_local(Type::kInt); return;
      case Opcode::kNew: return create_object();
      case Opcode::kNewarray:
      case Opcode::kAnewarray:
      case Opcode::kMultianewarray: return create_array();
      case Opcode::kArraylength: pop_array("an array", {}); return push(kIntType);
      case Opcode::kAthrow: pop(types_.throwable()); return;
      case Opcode::kCheckcast:
      case Opcode::kInstanceof: return test_type();
      case Opcode::kJsr:
      case Opcode::kRet: reject({"Subroutines cannot be checked with stack maps"});
      default: return apply_table_row();
    }
  }

 private:
  [[noreturn]] void mismatch(std::string_view place, std::string_view expected, SlotType found) const {
    reject({"Bad type ", place, ": expected ", expected, ", found ", types_.describe(found)});
  }

  SlotType primitive(Type type) { return types_.described({reinterpret_cast<const char*>(&type), 1}); }

  void push(SlotType type) {
    if (state_.stack.size() == method_.max_stack) reject({"Operand stack overflow"});
    state_.stack.push_back(type);
    if (type.is_wide()) push(kSecondHalf);
  }

  // A whole value, of one slot or two.
  SlotType pop() {
    if (state_.stack.empty()) reject({"Operand stack underflow"});
    SlotType type = state_.stack.back();
    state_.stack.pop_back();
    return type == kSecondHalf ? pop() : type;
  }

  SlotType pop(SlotType expected) {
    SlotType found = pop();
    if (!types_.is_assignable(found, expected)) mismatch("on operand stack", types_.describe(expected), found);
    return found;
  }

  // A kRef may be uninitialized.
  SlotType expect_any(Type expected, SlotType found, std::string_view place) {
    bool fits = expected == Type::kRef ? found.is_reference() : found == primitive(expected);
    if (!fits) mismatch(place, keyword_of(expected), found);
    return found;
  }
  SlotType pop_any(Type expected) { return expect_any(expected, pop(), "on operand stack"); }

  void apply_table_row() {
    const OpcodeInfo& row = info(opcode_);
    for (size_t left = row.pops.size(); left > 0; --left) pop_any(static_cast<Type>(row.pops[left - 1]));
    if (!row.pushes.empty()) push(types_.described(row.pushes));
  }

  void check_local_index(int slots) const {
    if (operand_ + slots > method_.max_locals) reject({"Illegal local variable number ", std::to_string(operand_)});
  }

  // The halves of a wide value are only ever together, so the first tells of both.
  SlotType load_local(Type expected) {
    check_local_index(slot_count(expected));
    return expect_any(expected, operand_ < std::ssize(state_.locals) ? state_.locals[operand_] : SlotType(),
                      "in local variable");
  }

  void store_local(SlotType type) {
    int last = operand_ + (type.is_wide() ? 1 : 0);
    check_local_index(last + 1 - operand_);
    std::vector<SlotType>& locals = state_.locals;
    if (last >= std::ssize(locals)) locals.resize(last + 1);
    if (locals[operand_] == kSecondHalf) locals[operand_ - 1] = {};
    if (locals[last].is_wide()) locals[last + 1] = {};
    locals[last] = kSecondHalf;
    locals[operand_] = type;
  }

  // `letters` are those that the component's descriptor may start with, or empty for any. Null passes.
  SlotType pop_array(std::string_view expected, std::string_view letters) {
    SlotType array = pop();
    bool fits = types_.is_array(array) && (letters.empty() || letters.find(types_.name(array)[1]) != letters.npos);
    if (!fits && array.kind != SlotType::kNull) mismatch("on operand stack", expected, array);
    return array;
  }

  SlotType pop_index_and_array() {
    pop(kIntType);
    Type element = element_type(opcode_);
    if (element == Type::kRef) return pop_array("an array of references", "L[");
    if (element == Type::kByte) return pop_array("byte[] or boolean[]", "BZ");
    return pop(types_.named(std::string{'[', static_cast<char>(element)}));
  }

  void load_element() {
    SlotType array = pop_index_and_array();
    if (opcode_ != Opcode::kAaload) return push(primitive(element_type(opcode_)));
    push(array.kind == SlotType::kNull ? array : types_.described(types_.name(array).substr(1)));
  }

  void store_element() {
    pop(opcode_ == Opcode::kAastore ? types_.object() : primitive(element_type(opcode_)));
    pop_index_and_array();
  }

  // Whatever it moves, no long or double may come apart.
  void shuffle() {
    const OpcodeInfo& row = info(opcode_);
    std::vector<SlotType>& stack = state_.stack;
    if (stack.size() < row.pops.size()) reject({"Operand stack underflow"});
    size_t base = stack.size() - row.pops.size();
    std::array<SlotType, 4> moved;
    std::copy_n(&stack[base], row.pops.size(), moved.begin());
    check_whole_values(base);
    stack.resize(base);
    for (char letter : row.pushes) stack.push_back(moved[letter - 'a']);
    if (stack.size() > method_.max_stack) reject({"Operand stack overflow"});
    check_whole_values(base);
  }

  void check_whole_values(size_t base) const {
    bool wants_half = false;
    for (SlotType type : std::span(state_.stack).subspan(base)) {
      if ((type == kSecondHalf) != wants_half || type.kind == SlotType::kTop) {
        mismatch("on operand stack", "a whole value", type);
      }
      wants_half = type.is_wide();
    }
  }

  void return_value() {
    Type result = stack_type(method_.result_type);
    std::string_view pops = info(opcode_).pops;
    Type returned = pops.empty() ? Type::kVoid : static_cast<Type>(pops[0]);
    if (returned != result)
      reject({"Wrong return type: expected ", keyword_of(result), ", found ", keyword_of(returned)});
    if (result != Type::kVoid) pop(types_.described(result_descriptor(method_.descriptor)));
    if (method_.is_constructor() && state_.is_this_uninitialized) {
      reject({"Constructor must call super() or this() before return"});
    }
  }

  [[noreturn]] void bad_entry() const { reject({"Illegal type at constant pool entry ", std::to_string(operand_)}); }

  SlotType constant_type() {
    switch (pool_.tag(operand_)) {
      case Tag::kInteger: return kIntType;
      case Tag::kFloat: return {SlotType::kFloat};
      case Tag::kLong: return {SlotType::kLong};
      case Tag::kDouble: return {SlotType::kDouble};
      case Tag::kString: return types_.named(jdk::string.class_name());
      case Tag::kClass: return types_.named(jdk::klass.class_name());
      case Tag::kMethodHandle: return types_.named(jdk::method_handle.class_name());
      case Tag::kMethodType: return types_.named(jdk::method_type.class_name());
      case Tag::kDynamic: return types_.described(pool_.member(operand_).descriptor);
      default: bad_entry();
    }
  }

  void load_constant() {
    SlotType type = constant_type();
    if (type.is_wide() != (instruction_.written == Opcode::kLdc2W)) bad_entry();
    push(type);
  }

  void test_type() {
    SlotType type = types_.in_pool(operand_);
    pop(types_.object());
    push(opcode_ == Opcode::kCheckcast ? type : kIntType);
  }

  void replace(SlotType from, SlotType to) {
    std::ranges::replace(state_.locals, from, to);
    std::ranges::replace(state_.stack, from, to);
  }

  // An object from an earlier run of this instruction must not be taken for the new one.
  void create_object() {
    if (types_.is_array(types_.in_pool(operand_))) reject({"Illegal new instruction for an array"});
    SlotType fresh{SlotType::kUninitialized, static_cast<uint32_t>(instruction_.bci)};
    replace(fresh, {});
    push(fresh);
  }

  void create_array() {
    int lengths = opcode_ == Opcode::kMultianewarray ? instruction_.count : 1;
    SlotType array;
    if (opcode_ == Opcode::kNewarray) {
      if (newarray_type(operand_) == Type::kVoid) reject({"Illegal primitive array type"});
      array = types_.named(std::string{'[', static_cast<char>(newarray_type(operand_))});
    } else {
      array = opcode_ == Opcode::kAnewarray ? types_.array_of(types_.in_pool(operand_)) : types_.in_pool(operand_);
    }
    if (lengths == 0 || static_cast<size_t>(lengths) > types_.name(array).find_first_not_of('[')) {
      reject({"Illegal number of dimensions for ", types_.describe(array)});
    }
    for (; lengths > 0; --lengths) pop(kIntType);
    push(array);
  }

  // JVMS 4.10.1.8: a superclass's protected member in another package is reached only through this class's instances.
  void check_protected(SlotType owner, SlotType receiver) {
    if (receiver == types_.self()) return;
    const Class* super = class_.super;
    while (super != nullptr && super->name != types_.name(owner)) super = super->super;
    if (super == nullptr) return;
    auto [name, descriptor] = pool_.member(operand_);
    const Class& named = types_.load(super->name);
    const Member* member = nullptr;
    if (is_invoke(opcode_)) {
      member = lookup_method(named, name, descriptor);
    } else {
      member = lookup_field(named, name, descriptor);
    }
    if (member == nullptr || !member->is_protected() || member->holder->package == class_.package) return;
    if (name == "clone" && super->super == nullptr && types_.is_array(receiver)) return;
    bool is_loophole = class_.is_interface() && receiver == types_.object();
    if (is_loophole || !types_.is_assignable(receiver, types_.self())) {
      mismatch("for access to the protected " + dotted(name), class_.java_name(), receiver);
    }
  }

  void access_field() {
    if (pool_.tag(operand_) != Tag::kFieldRef) bad_entry();
    SlotType owner = types_.in_pool(pool_.first(operand_));
    if (types_.is_array(owner)) bad_entry();
    auto [name, descriptor] = pool_.member(operand_);
    bool is_write = opcode_ == Opcode::kPutfield || opcode_ == Opcode::kPutstatic;
    if (is_write) pop(types_.described(descriptor));
    // A constructor may set its own class's fields before it calls another.
    if (opcode_ == Opcode::kPutfield && !state_.stack.empty() &&
        state_.stack.back().kind == SlotType::kUninitializedThis && owner == types_.self() &&
        class_.declared_field(name, descriptor) != nullptr) {
      pop();
    } else if (opcode_ == Opcode::kGetfield || opcode_ == Opcode::kPutfield) {
      check_protected(owner, pop(owner));
    }
    if (!is_write) push(types_.described(descriptor));
  }

  bool is_callable(Tag tag) const {
    if (opcode_ == Opcode::kInvokedynamic) return tag == Tag::kInvokeDynamic;
    if (tag == Tag::kMethodRef) return opcode_ != Opcode::kInvokeinterface;
    return tag == Tag::kInterfaceMethodRef && opcode_ != Opcode::kInvokevirtual &&
           (opcode_ == Opcode::kInvokeinterface || major_version_of(pool_) >= kDefaultMethodVersion);
  }

  void check_trailing_operands(std::string_view descriptor) const {
    if (info(opcode_).form != OperandForm::kPoolCountZero) return;
    int count = opcode_ == Opcode::kInvokeinterface ? 1 + parameter_slots(descriptor) : 0;
    if (instruction_.count != count || method_.bytecode[instruction_.next() - 1] != 0) {
      reject({"The last two operands must be ", std::to_string(count), " and 0"});
    }
  }

  void invoke() {
    if (!is_callable(pool_.tag(operand_))) bad_entry();
    auto [name, descriptor] = pool_.member(operand_);
    check_trailing_operands(descriptor);
    bool constructs = opcode_ == Opcode::kInvokespecial && name == "<init>";
    if (name.starts_with('<') && !constructs) reject({"Illegal call to internal method ", name});
    std::vector<SlotType> parameters;
    for_each_parameter(descriptor, [&](Type, std::string_view type) { parameters.push_back(types_.described(type)); });
    std::for_each(parameters.rbegin(), parameters.rend(), [&](SlotType type) { pop(type); });
    if (opcode_ != Opcode::kInvokestatic && opcode_ != Opcode::kInvokedynamic) {
      SlotType owner = types_.in_pool(pool_.first(operand_));
      constructs ? construct(owner) : pop_receiver(owner);
    }
    if (std::string_view result = result_descriptor(descriptor); result != "V") push(types_.described(result));
  }

  void pop_receiver(SlotType owner) {
    if (opcode_ == Opcode::kInvokespecial) {
      check_special_owner(owner);
      pop(types_.self());
    } else if (SlotType receiver = pop(owner); opcode_ == Opcode::kInvokevirtual) {
      check_protected(owner, receiver);
    }
  }

  bool is_superclass(SlotType type) const { return class_.super != nullptr && class_.super->name == types_.name(type); }

  void check_special_owner(SlotType owner) {
    bool is_direct = std::ranges::count(class_.interfaces, types_.name(owner), &Class::name) != 0;
    if (is_direct || owner == types_.self() || is_superclass(owner)) return;
    if (pool_.tag(operand_) == Tag::kInterfaceMethodRef || !types_.is_assignable(types_.self(), owner)) {
      reject(
          {"invokespecial names ", types_.describe(owner), ", which is not a superclass or a direct superinterface"});
    }
  }

  void construct(SlotType owner) {
    SlotType raw = pop();
    if (raw.kind == SlotType::kUninitializedThis) {
      if (owner != types_.self() && !is_superclass(owner)) mismatch("of constructor", "this() or super()", owner);
      state_.is_this_uninitialized = false;
      return replace(raw, types_.self());
    }
    if (raw.kind != SlotType::kUninitialized) mismatch("on operand stack", "an uninitialized object", raw);
    SlotType created = types_.in_pool(read_u2(&method_.bytecode[raw.detail + 1]));
    if (owner != created) mismatch("of constructor", types_.describe(created), owner);
    check_protected(owner, created);
    replace(raw, created);
  }

  TypeSystem& types_;
  const Method& method_;
  const Class& class_;
  const ConstantPool& pool_;
  const Instruction& instruction_;
  Opcode opcode_;
  int operand_;
  TypeState& state_;
};

}  // namespace

void apply_instruction(TypeSystem& types, const Method& method, const Instruction& instruction, TypeState& state) {
  Effect(types, method, instruction, state).apply();
}

}  // namespace demi
