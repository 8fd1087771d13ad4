// A strategy's code cannot harm the call that it dispatches.
#include "jit/backend/stub_writer.h"

#include <gtest/gtest.h>

namespace demi::jit {
namespace {

class Scripted final : public Strategy {
 public:
  Scripted() noexcept : Strategy("scripted", "whatever a test writes") {}
  DispatchPlan plan(const CallSite& /*site*/, const Options& /*options*/) const override {
    return {{}, DispatchPlan::kCache, ""};
  }
  void emit(StubWriter& code, const CacheContents& /*cache*/) const override { script(code); }

  void (*script)(StubWriter&) = nullptr;
} scripted;

WrittenStub write(void (*script)(StubWriter&)) {
  scripted.script = script;
  return write_stub(scripted, {}, {});
}

TEST(StubWriter, TakesWhatKeepsToTheFreeRegisters) {
  WrittenStub stub = write([](StubWriter& code) {
    code.imul(code.kA, code.kClass, 3);
    code.mov(code.kC, x86::esi);
    code.cmp(code.kClass, code.kA);
    code.je(code.otherwise);
  });
  EXPECT_NE(stub.address, 0);
}

void expect_refused(void (*script)(StubWriter&)) {
  EXPECT_DEATH(write(script), "the strategy scripted may write only kA, kB and kC");
}

TEST(StubWriter, RefusesTheRest) {
  expect_refused([](StubWriter& code) { code.mov(x86::esi, 1); });
  expect_refused([](StubWriter& code) { code.shr(code.kClass, 1); });
  expect_refused([](StubWriter& code) { code.mov(code.field(code.kA, 0), code.kB); });
  expect_refused([](StubWriter& code) { code.imul(code.kA); });
  expect_refused([](StubWriter& code) { code.jmp(code.kA.r64()); });
}

}  // namespace
}  // namespace demi::jit
