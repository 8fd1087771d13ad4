// The one table of IR operations. The verifier, the printer and the tests' parser follow it, and code that moves or
// drops nodes asks for their effects. Only what folds, matches or emits a particular operation names it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "jit/ir/payloads.h"
#include "jit/ir/types.h"

namespace demi::jit {

enum Effect : uint16_t {
  kPure = 0,
  kCommutes = 1 << 0,
  // It may crash or give nonsense unless a test of its inputs, in a guard or a branch above it, has passed.
  // Node::guards names those tests.
  kNeedsCheckedInputs = 1 << 1,
  // Of the memory that Node::alias() names.
  kReads = 1 << 2,
  kWrites = 1 << 3,
  // No load or store may move across it, and nothing known of memory survives it.
  kBarrier = 1 << 4,
  // It may leave for the interpreter in its state. Every store above it must have happened by then.
  kExits = 1 << 5,
  // The world may stop here, objects may move, and the frame may be deoptimized in its state.
  kSafepoint = 1 << 6,
  // It stays even if nothing uses its value.
  kStays = 1 << 7,
  // No other node has the same value, and it does not move from its place.
  kUnique = 1 << 8,
  kEndsBlock = 1 << 9,
  // Its first two inputs are compared by Node::test().
  kTests = 1 << 10,
  // Its block has one successor; or several. Any other end of a block leaves the method.
  kJumps = 1 << 11,
  kForks = 1 << 12,
};

// clang-format off
//  name            result             inputs                   payload      effects
#define DEMI_IR_OPS(X) \
  /* In no block. */ \
  X(Constant,       kScalar,           (),                      Literal,     kPure) \
  /* In no block, and named only by frame states: an object that is not allocated. Its fields are the inputs. */ \
  X(Virtual,        kRef,              (kScalar | kMany),       Dissolved,   kUnique) \
  X(Parameter,      kScalar,           (),                      ParameterIndex, kUnique) \
  X(Phi,            kValue,            (kSame | kMany),         None,        kUnique) \
  /* The VM's thread. It is for use at once, since a call may return on another carrier. */ \
  X(CurrentThread,  kLong,             (),                      None,        kUnique) \
  /* Thread.currentThread(), in a method that does not change it. */ \
  X(JavaThread,     kRef,              (),                      None,        kPure) \
  /* Arithmetic works on the node's type, and on each lane of a vector. One of MulHigh's vectors has equal lanes. */ \
  X(Add,            kNumber | kVector, (kSame, kSame),          None,        kCommutes) \
  X(Sub,            kNumber | kVector, (kSame, kSame),          None,        kPure) \
  X(Mul,            kNumber | kVector, (kSame, kSame),          None,        kCommutes) \
  X(MulHigh,        kLong | kVector,   (kSame, kSame),          None,        kCommutes) \
  X(Div,            kNumber | kVector, (kSame, kSame),          None,        kNeedsCheckedInputs) \
  X(Rem,            kInteger,          (kSame, kSame),          None,        kNeedsCheckedInputs) \
  X(Neg,            kNumber,           (kSame),                 None,        kPure) \
  X(And,            kInteger | kVector, (kSame, kSame),          None,        kCommutes) \
  X(Or,             kInteger | kVector, (kSame, kSame),          None,        kCommutes) \
  X(Xor,            kInteger | kVector, (kSame, kSame),          None,        kCommutes) \
  /* The distance is masked as in Java, unless it is a vector. */ \
  X(Shl,            kInteger | kVector, (kSame, kInt | kVector), None,        kPure) \
  X(Shr,            kInteger | kVector, (kSame, kInt | kVector), None,        kPure) \
  X(Ushr,           kInteger | kVector, (kSame, kInt | kVector), None,        kPure) \
  X(RotateLeft,     kInteger,          (kSame, kInt),           None,        kPure) \
  X(Min,            kInteger | kVector, (kSame, kSame),          None,        kCommutes) \
  X(Max,            kInteger | kVector, (kSame, kSame),          None,        kCommutes) \
  X(ReverseBytes,   kInteger,          (kSame),                 None,        kPure) \
  X(Abs,            kFloating,         (kSame),                 None,        kPure) \
  X(Sqrt,           kFloating | kVector, (kSame),                 None,        kPure) \
  /* Not every processor has these seven: ask has_instruction(). The last three are Math.min, max and fma. */ \
  X(BitCount,       kInt,              (kInteger),              None,        kPure) \
  X(LeadingZeros,   kInt,              (kInteger),              None,        kPure) \
  X(TrailingZeros,  kInt,              (kInteger),              None,        kPure) \
  X(Round,          kDouble | kVector, (kSame),                 Rounding,    kPure) \
  X(FloatMin,       kFloating | kVector, (kSame, kSame),        None,        kPure) \
  X(FloatMax,       kFloating | kVector, (kSame, kSame),        None,        kPure) \
  X(MulAdd,         kFloating | kVector, (kSame, kSame, kSame), None,        kPure) \
  /* Java's cast between numbers; an int cast to a narrower type and back; the same bits as another type. */ \
  /* A floating lane that is NaN, or out of range, converts to the least int. The bits of a reference are only a */ \
  /* hint, since its object may move. */ \
  X(Convert,        kNumber | kVector, (kNumber | kVector),     None,        kPure) \
  X(Narrow,         kInt,              (kInt),                  StoredType,  kPure) \
  X(Bitcast,        kValue,            (kValue),                None,        kPure) \
  /* 1 if the result of that operation would wrap round, and else 0. */ \
  X(AddOverflows,   kInt,              (kInteger, kAsFirst),    None,        kPure) \
  X(SubOverflows,   kInt,              (kInteger, kAsFirst),    None,        kPure) \
  X(MulOverflows,   kInt,              (kInteger, kAsFirst),    None,        kPure) \
  /* -1, 0 or 1. */ \
  X(Compare,        kInt,              (kNumber, kAsFirst),     Unordered,   kPure) \
  /* left, right, if true, if false */ \
  X(Select,         kScalar,           (kScalar, kAsFirst, kSame, kSame), Choice,      kTests) \
  /* No vector lives across a safepoint. UpperHalf moves the second so many bytes down; EndVectors follows the last */ \
  /* use. */ \
  X(Broadcast,      kVector,           (kNumber),               None,        kUnique) \
  X(Constants,      kVector,           (kInteger | kMany),      None,        kUnique) \
  X(UpperHalf,      kVector,           (kSame),                 ByteCount,   kUnique) \
  X(FirstLane,      kNumber,           (kVector),               None,        kUnique) \
  X(EndVectors,     kVoid,             (),                      None,        kStays) \
  X(ReverseLanes,   kVector,           (kSame),                 None,        kPure) \
  /* All ones in each lane that passes. Integers are tested only by ==, < and >. */ \
  X(Mask,           kVector,           (kVector, kAsFirst),     Choice,      kTests) \
  /* if set, if clear, mask */ \
  X(Blend,          kVector,           (kSame, kSame, kVector), None,        kPure) \
  /* The sign of each byte. */ \
  X(MaskBits,       kInt,              (kVector),               None,        kPure) \
  /* Where the object is, until the next safepoint. Only lowering makes one, and only where references are wide. */ \
  X(Address,        kLong,             (kRef),                  None,        kUnique) \
  X(LoadClass,      kInt,              (kObject),               None,        kNeedsCheckedInputs) \
  X(ArrayLength,    kInt,              (kObject),               None,        kNeedsCheckedInputs) \
  /* base, index; and base, index, value. A volatile access is a plain one beside a Fence. */ \
  X(Load,           kValue,            (kBase, kInteger | kOptional), Access,      kNeedsCheckedInputs | kReads) \
  X(Store,          kVoid,             (kBase, kInteger | kOptional, kValue), Access, \
    kNeedsCheckedInputs | kWrites | kStays) \
  /* base, offset, [expected,] value. Each gives what was there. */ \
  X(CompareAndSwap, kInteger | kRef,   (kObject, kLong, kSame, kSame), None,     kBarrier | kStays | kUnique) \
  X(AtomicAdd,      kInteger,          (kObject, kLong, kSame), None,        kBarrier | kStays | kUnique) \
  X(AtomicSwap,     kInteger | kRef,   (kObject, kLong, kSame), None,        kBarrier | kStays | kUnique) \
  /* Its input, if any, is the object whose field it orders. */ \
  X(Fence,          kVoid,             (kRef | kOptional),      Ordering,    kBarrier | kStays) \
  /* An instance of its stamp's class, zeroed. In a full heap the interpreter throws, from the state. */ \
  X(New,            kRef,              (),                      None,        kSafepoint | kUnique) \
  /* array class, length that is not negative */ \
  X(NewArray,       kRef,              (kInt, kInt),            StoredType,  kSafepoint | kUnique) \
  /* What valueOf gives for a number: the library's cached box, or a new one. */ \
  X(Box,            kRef,              (kInteger),              const Boxing*, kSafepoint | kUnique) \
  /* The exception of the check that has failed for that reason. It takes the numbers or classes for the message. */ \
  X(NewException,   kRef,              (kInt, kInt),            Reason,      kSafepoint | kUnique) \
  /* MonitorEnter's state has the lock taken; MonitorExit's has it still held. */ \
  X(MonitorEnter,   kVoid,             (kObject),               None,        kBarrier | kSafepoint | kStays) \
  X(MonitorExit,    kVoid,             (kObject),               None,        kBarrier | kExits | kStays) \
  X(Guard,          kVoid,             (kScalar, kAsFirst),     Check,       kTests | kExits | kStays) \
  X(Poll,           kVoid,             (),                      None,        kSafepoint | kStays) \
  /* Emits nothing: it offers its state to guards and allocations that move here. One ends each loop's preheader. */ \
  X(Checkpoint,     kVoid,             (),                      None,        kExits | kStays) \
  /* Emits nothing, but its input must be computed, and if it is an object, made. */ \
  X(Consume,        kVoid,             (kScalar),               None,        kStays | kUnique) \
  /* Quick code's profiling. CountLoop counts a back edge, and polls. */ \
  X(Count,          kVoid,             (),                      Counter,     kStays) \
  X(RecordType,     kVoid,             (kRef),                  TypeProfile*, kStays) \
  X(CountLoop,      kVoid,             (),                      MethodProfile*, kSafepoint | kStays) \
  /* The state is that of a frame that awaits the result. */ \
  X(Call,           kScalar | kVoid,   (kScalar | kMany),       const CallInfo*, \
    kBarrier | kSafepoint | kStays | kUnique) \
  /* C++ that only computes, that reads, or that writes too. It takes and gives objects as pointers. */ \
  X(CallPure,       kScalar | kVoid,   (kScalar | kMany),       NativeCall,  kPure) \
  X(CallReader,     kScalar | kVoid,   (kScalar | kMany),       NativeCall,  kNeedsCheckedInputs | kReads | kUnique) \
  X(CallWriter,     kScalar | kVoid,   (kScalar | kMany),       NativeCall, \
    kNeedsCheckedInputs | kReads | kWrites | kStays | kUnique) \
  /* First in the second successor of MayThrow. */ \
  X(Caught,         kRef,              (),                      None,        kStays | kUnique) \
  X(Goto,           kVoid,             (),                      None,        kEndsBlock | kStays | kJumps) \
  /* To the first successor if the test holds. */ \
  X(If,             kVoid,             (kScalar, kAsFirst),     Choice,      kEndsBlock | kStays | kForks | kTests) \
  /* To the successor that its table gives for the input, which is within it. */ \
  X(Switch,         kVoid,             (kInt),                  JumpTable,   kEndsBlock | kStays | kForks) \
  /* Directly follows a Call: to the first successor if it returns, to the second if it throws. */ \
  X(MayThrow,       kVoid,             (),                      None,        kEndsBlock | kStays | kForks) \
  X(Return,         kVoid,             (kScalar | kOptional),   None,        kEndsBlock | kStays) \
  /* Throws its input to the caller. */ \
  X(Unwind,         kVoid,             (kRef),                  None,        kEndsBlock | kStays) \
  X(Deoptimize,     kVoid,             (),                      Reason,      kEndsBlock | kStays | kExits)
// clang-format on

#define DEMI_OP_ENUM(name, ...) k##name,
enum class Op : uint8_t { DEMI_IR_OPS(DEMI_OP_ENUM) };
#undef DEMI_OP_ENUM

struct OpInfo {
  std::string_view name;
  TypeSet result;
  // Zero after the last.
  std::array<TypeSet, 4> inputs;
  // What a new node starts with.
  Payload payload;
  uint16_t effects;
};

#define DEMI_OP_INPUTS(...) \
  { __VA_ARGS__ }
#define DEMI_OP_INFO(name, result, inputs, payload, effects) \
  OpInfo{#name, result, DEMI_OP_INPUTS inputs, Payload(std::in_place_type<payload>), effects},
inline constexpr auto kOps = [] {
  using namespace accepts;
  return std::array{DEMI_IR_OPS(DEMI_OP_INFO)};
}();
#undef DEMI_OP_INFO
#undef DEMI_OP_INPUTS

constexpr bool tells_overflow(Op op) { return op >= Op::kAddOverflows && op <= Op::kMulOverflows; }

constexpr const OpInfo& info(Op op) { return kOps[static_cast<size_t>(op)]; }

}  // namespace demi::jit
