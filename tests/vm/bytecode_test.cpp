// The decoder, the frame analysis, and the interpreter's side of its contract with the compiler.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "tests/support/vm.h"
#include "vm/bytecode/frame_analysis.h"
#include "vm/bytecode/instruction.h"
#include "vm/interpreter/interpreter.h"
#include "vm/library/jdk.h"
#include "vm/objects/exceptions.h"
#include "vm/upward.h"

namespace demi {
namespace {

using Code = std::vector<uint8_t>;

uint8_t byte(Opcode opcode) { return static_cast<uint8_t>(opcode); }

TEST(Decoder, ShortAndWideFormsBecomeGeneral) {
  Code code{byte(Opcode::kAload3),
            byte(Opcode::kIconstM1),
            byte(Opcode::kBipush),
            0x80,
            byte(Opcode::kWide),
            byte(Opcode::kIinc),
            1,
            0,
            0xFF,
            0xFE,
            byte(Opcode::kGotoW),
            0xFF,
            0xFF,
            0xFF,
            0xF7};
  std::vector<std::tuple<Opcode, int, int>> seen;
  for (const Instruction& each : Instructions(code)) seen.emplace_back(each.opcode, each.operand, each.count);
  decltype(seen) expected{{Opcode::kAload, 3, 0},
                          {Opcode::kIconst, -1, 0},
                          {Opcode::kIconst, -128, 0},
                          {Opcode::kIinc, 256, -2},
                          {Opcode::kGoto, 1, 0}};
  EXPECT_EQ(seen, expected);
}

TEST(Decoder, ASwitchIsPaddedAndSearched) {
  Code code{byte(Opcode::kNop), byte(Opcode::kLookupswitch), 0, 0};
  for (int32_t word : {40, 2, -5, 20, 7, -1}) {
    for (int shift : {24, 16, 8, 0}) code.push_back(static_cast<uint8_t>(word >> shift));
  }
  SwitchTable table(code, 1);
  EXPECT_EQ(decode(code, 1).next(), std::ssize(code));
  EXPECT_EQ(table.target(table.find(-5)), 21);
  EXPECT_EQ(table.target(table.find(7)), 0);
  EXPECT_EQ(table.target(table.find(6)), 41);
}

TEST(Decoder, WhatItAcceptsOfRandomBytesLiesWithinThem) {
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 100'000; ++round) {
    Code code(1 + random() % 24);
    std::generate(code.begin(), code.end(), [&] { return random() % 2 == 0 ? 0 : random(); });
    std::optional<Instruction> instruction = decode_checked(code, 0);
    if (!instruction) continue;
    ++accepted;
    ASSERT_GT(instruction->length, 0);
    ASSERT_LE(instruction->next(), std::ssize(code));
  }
  EXPECT_GT(accepted, 50'000);
}

Method& sample(std::string_view name) {
  static Class& klass = test::load_java(R"(
    public class Main {
      static void work() {}
      static int twice(int value) { return 2 * value; }
      static long dies(Object early, long late) { early.toString(); work(); return late; }
      static int handled(String rescue, int unused) {
        try { work(); } catch (RuntimeException e) { return rescue.length(); }
        return 0;
      }
      static float reused(boolean which) {
        if (which) { String text = ""; work(); return text.length(); }
        float number = 1; twice(0); return number;
      }
      static long stacked(long[] array, int index) { return array[index] += twice(index); }
      static int outer(int base) { return base + twice(5) * 100; }
    })");
  return *std::ranges::find(klass.methods, name, &Method::name);
}

int find_opcode(const Method& method, Opcode opcode, int skipped = 0) {
  for (const Instruction& instruction : Instructions(method.bytecode)) {
    if (instruction.opcode == opcode && skipped-- == 0) return instruction.bci;
  }
  return -1;
}

std::string slots_at(std::string_view name, Opcode opcode, int skipped = 0) {
  Method& method = sample(name);
  std::string letters;
  for (Type type : FrameAnalysis::of(method).slots_at(find_opcode(method, opcode, skipped))) {
    letters += type == Type::kVoid ? '.' : static_cast<char>(type);
  }
  return letters;
}

TEST(FrameAnalysis, AVariableDiesAfterItsLastLoad) {
  EXPECT_EQ(slots_at("dies", Opcode::kAload), "LJ.");
  EXPECT_EQ(slots_at("dies", Opcode::kInvokestatic), ".J.");
}

TEST(FrameAnalysis, AHandlerKeepsItsVariablesAlive) {
  EXPECT_EQ(slots_at("handled", Opcode::kInvokestatic), "L..");
  EXPECT_EQ(slots_at("handled", Opcode::kAstore), "L..L");
  EXPECT_EQ(slots_at("handled", Opcode::kIconst), "...");
}

TEST(FrameAnalysis, ASlotHasATypeOnEachPath) {
  EXPECT_EQ(slots_at("reused", Opcode::kInvokestatic), ".L");
  EXPECT_EQ(slots_at("reused", Opcode::kInvokestatic, 1), ".FI");
}

TEST(FrameAnalysis, ShufflesCarryTypes) {
  EXPECT_EQ(slots_at("stacked", Opcode::kInvokestatic), "..LIJ.I");
  EXPECT_EQ(slots_at("stacked", Opcode::kLastore), "..J.LIJ.");
}

// outer(7) has called twice(), which is about to multiply.
void push_two_frames(Thread& thread) {
  Method& outer = sample("outer");
  Method& twice = sample("twice");
  push_resumed_frame(thread, outer, find_opcode(outer, Opcode::kInvokestatic), Resumption::kAwaitCallee,
                     std::array<Value, 2>{-1, 7}, nullptr);
  push_resumed_frame(thread, twice, find_opcode(twice, Opcode::kImul), Resumption::kExecute,
                     std::array<Value, 3>{-1, 2, 6}, nullptr);
}

TEST(ResumedFrames, GoOnFromTheirOperandsAlone) {
  Thread& thread = test::booted_vm();
  EXPECT_EQ(call_java(thread, sample("outer"), 7).as_int, 1007);
  push_two_frames(thread);
  EXPECT_EQ(resume_frames(thread, nullptr).as_int, 1207);
  EXPECT_EQ(thread.top_frame, nullptr);
}

TEST(ResumedFrames, ThrowAPendingException) {
  Thread& thread = test::booted_vm();
  Method& twice = sample("twice");
  push_resumed_frame(thread, twice, find_opcode(twice, Opcode::kImul), Resumption::kThrow, std::array<Value, 1>{-1},
                     nullptr);
  throw_null_pointer(thread);
  resume_frames(thread, nullptr);
  EXPECT_TRUE(pending_is(thread, jdk::null_pointer_exception));
  EXPECT_EQ(thread.top_frame, nullptr);
  take_exception(thread);

  // A later frame stops at the same instruction with its operands.
  EXPECT_EQ(call_java(thread, sample("outer"), 7).as_int, 1007);
  push_two_frames(thread);
  EXPECT_EQ(resume_frames(thread, nullptr).as_int, 1207);
}

}  // namespace
}  // namespace demi
