// The one table of IR operations. Passes ask what an operation does, and never list operations.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace demi::jit {

enum Effect : uint16_t {
  kPure = 0,
  kCommutes = 1 << 0,
  // It may crash or give nonsense unless a test of its inputs, in a guard or a branch above it, has passed.
  kNeedsCheckedInputs = 1 << 1,
  // Of the memory that Node::access names.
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
  // Its first two inputs are compared by Node::test.
  kTests = 1 << 10,
};

inline constexpr int kAny = -1;

// Values are ints, longs, floats, doubles and references. A class record is an int. Arithmetic works on the node's
// type.
// clang-format off
//  name            inputs effects
#define DEMI_IR_OPS(X) \
  /* In no block. `number` holds the bits; a reference is null, or a mirror's address, or has `object`. */ \
  X(Constant,       0,    kPure) \
  /* In no block, and named only by frame states: an object that is not allocated. Its fields are the inputs. */ \
  X(Virtual,        kAny, kUnique) \
  X(Parameter,      0,    kUnique) \
  X(Phi,            kAny, kUnique) \
  X(CurrentThread,  0,    kPure) \
  X(Add,            2,    kCommutes) \
  X(Sub,            2,    kPure) \
  X(Mul,            2,    kCommutes) \
  X(MulHigh,        2,    kCommutes) \
  X(Div,            2,    kNeedsCheckedInputs) \
  X(Rem,            2,    kNeedsCheckedInputs) \
  X(Neg,            1,    kPure) \
  X(And,            2,    kCommutes) \
  X(Or,             2,    kCommutes) \
  X(Xor,            2,    kCommutes) \
  /* The distance is an int, and is masked as in Java. */ \
  X(Shl,            2,    kPure) \
  X(Shr,            2,    kPure) \
  X(Ushr,           2,    kPure) \
  X(RotateLeft,     2,    kPure) \
  /* Of ints or longs. The three counts are ints. */ \
  X(Min,            2,    kCommutes) \
  X(Max,            2,    kCommutes) \
  X(BitCount,       1,    kPure) \
  X(LeadingZeros,   1,    kPure) \
  X(TrailingZeros,  1,    kPure) \
  X(ReverseBytes,   1,    kPure) \
  /* Of floats or doubles. Round's `number` is the processor's rounding mode. */ \
  X(Abs,            1,    kPure) \
  X(Sqrt,           1,    kPure) \
  X(Round,          1,    kPure) \
  /* Math.min and Math.fma of floats or doubles. They need AVX2. */ \
  X(FloatMin,       2,    kPure) \
  X(MulAdd,         3,    kPure) \
  /* Convert is Java's cast between the four numeric types. Narrow casts an int to `access.type` and back. */ \
  X(Convert,        1,    kPure) \
  X(Narrow,         1,    kPure) \
  /* The same bits as another type of the same size. */ \
  X(Bitcast,        1,    kPure) \
  /* -1, 0 or 1; `number` if the inputs are unordered. */ \
  X(Compare,        2,    kPure) \
  /* left, right, if true, if false */ \
  X(Select,         4,    kTests) \
  /* See Node::lanes. UpperHalf moves the second `number` bytes down; EndVectors follows the last use of any vector. */ \
  X(Broadcast,      1,    kUnique) \
  X(UpperHalf,      1,    kUnique) \
  X(FirstLane,      1,    kUnique) \
  X(EndVectors,     0,    kStays) \
  X(LoadClass,      1,    kNeedsCheckedInputs) \
  X(ArrayLength,    1,    kNeedsCheckedInputs) \
  /* base[, index] and base[, index], value: see Access. A volatile access is a plain one and then a Fence. */ \
  X(Load,           kAny, kNeedsCheckedInputs | kReads) \
  X(Store,          kAny, kNeedsCheckedInputs | kWrites | kStays) \
  /* base, offset, [expected,] value. Each gives what was there. */ \
  X(CompareAndSwap, 4,    kBarrier | kStays | kUnique) \
  X(AtomicAdd,      3,    kBarrier | kStays | kUnique) \
  X(AtomicSwap,     3,    kBarrier | kStays | kUnique) \
  /* With `number` 1 it also orders earlier stores before later loads, which takes an instruction. */ \
  X(Fence,          0,    kBarrier | kStays) \
  /* An instance of stamp.klass, zeroed. In a full heap the interpreter throws, from the state. */ \
  X(New,            0,    kSafepoint | kUnique) \
  /* array class, length that is not negative. The elements are of `access.type`. */ \
  X(NewArray,       2,    kSafepoint | kUnique) \
  /* MonitorEnter's state has the lock taken; MonitorExit's has it still held. */ \
  X(MonitorEnter,   1,    kBarrier | kSafepoint | kStays) \
  X(MonitorExit,    1,    kBarrier | kExits | kStays) \
  /* Deoptimizes for `reason` unless the test holds. */ \
  X(Guard,          2,    kTests | kExits | kStays) \
  X(Poll,           0,    kSafepoint | kStays) \
  /* Emits nothing: it offers its state to guards and allocations that move here. One ends each loop's preheader. */ \
  X(Checkpoint,     0,    kExits | kStays) \
  /* Quick code's profiling: add one to the counter at `number`; record a class in the TypeProfile at `number`; */ \
  /* count a back edge in the MethodProfile at `number`, and poll. */ \
  X(Count,          0,    kStays) \
  X(RecordType,     1,    kStays) \
  X(CountLoop,      0,    kSafepoint | kStays) \
  /* See CallInfo. The state is that of a frame that awaits the result. */ \
  X(Call,           kAny, kBarrier | kSafepoint | kStays | kUnique) \
  /* C++ at the address `number` that cannot collect or throw: one that only computes, reads, or writes too. */ \
  X(CallPure,       kAny, kPure) \
  X(CallReader,     kAny, kNeedsCheckedInputs | kReads | kUnique) \
  X(CallWriter,     kAny, kNeedsCheckedInputs | kReads | kWrites | kStays | kUnique) \
  /* First in the second successor of MayThrow. */ \
  X(Caught,         0,    kStays | kUnique) \
  X(Goto,           0,    kEndsBlock | kStays) \
  /* To the first successor if the test holds. */ \
  X(If,             2,    kEndsBlock | kStays | kTests) \
  /* Directly follows a Call: to the first successor if it returns, to the second if it throws. */ \
  X(MayThrow,       0,    kEndsBlock | kStays) \
  X(Return,         kAny, kEndsBlock | kStays) \
  /* Throws its input to the caller. */ \
  X(Unwind,         1,    kEndsBlock | kStays) \
  X(Deoptimize,     0,    kEndsBlock | kStays | kExits)
// clang-format on

#define DEMI_OP_ENUM(name, ...) k##name,
enum class Op : uint8_t { DEMI_IR_OPS(DEMI_OP_ENUM) };
#undef DEMI_OP_ENUM

struct OpInfo {
  std::string_view name;
  int inputs;
  uint16_t effects;
};

#define DEMI_OP_INFO(name, inputs, effects) OpInfo{#name, inputs, effects},
inline constexpr std::array kOps{DEMI_IR_OPS(DEMI_OP_INFO)};
#undef DEMI_OP_INFO

constexpr const OpInfo& info(Op op) { return kOps[static_cast<size_t>(op)]; }

}  // namespace demi::jit
