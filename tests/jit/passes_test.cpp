// Each optimizing pass on small graphs: what it must do, and what it must leave alone.
#include "jit/passes/passes.h"

#include "tests/jit/ir_text.h"

namespace demi::jit::test {
namespace {

TEST(Verify, FindsAUseThatItsDefinitionDoesNotDominate) {
  ParsedGraph parsed(R"(
    entry:
      a = Parameter.I
      If a < 0 left right
    left:
      b = Neg.I a
      Return b
    right:
      Return b
  )");
  EXPECT_NE(verify(parsed.graph).find("does not dominate"), std::string::npos);
}

TEST(Loads, AStoreIsForwardedPastOtherFieldsAndTruncated) {
  expect_after({eliminate_loads}, R"(
    entry:
      o = Parameter.L
      other = Parameter.L
      a = Parameter.I
      Store o a Point.tag      ; CHECK:     Narrow.I a B
      Store o a Point.x
      Store other a Point.y
      Poll
      x = Load.I o Point.x     ; CHECK-NOT: Load
      tag = Load.I o Point.tag
      sum = Add.I x tag        ; CHECK:     Add.I a v
      Return sum
  )");
}

TEST(Loads, AStoreThatMayAliasAndAFenceBothKill) {
  expect_after({eliminate_loads}, R"(
    entry:
      o = Parameter.L
      other = Parameter.L
      first = Load.I o Point.x
      Store other 1 Point.x
      second = Load.I o Point.x  ; CHECK: second = Load
      Fence
      third = Load.I o Point.x   ; CHECK: third = Load
      Return third
  )");
}

TEST(Loads, ANewObjectIsZeroAndAliasesNothingOlder) {
  expect_after({eliminate_loads}, R"(
    entry:
      o = Parameter.L
      fresh = New.L =Point
      Store fresh 0 Point.y      ; CHECK-NOT: Store fresh
      Store o 5 Point.x
      x = Load.I fresh Point.x
      Return x                   ; CHECK:     Return 0
  )");
}

TEST(Loads, NeighbouringElementsDoNotAlias) {
  expect_after({eliminate_loads}, R"(
    entry:
      a = Parameter.L
      i = Parameter.I
      j = Parameter.I
      next = Add.I i 1
      Store a[i] 7 I[]
      Store a[next] 8 I[]
      first = Load.I a[i] I[]    ; CHECK-NOT: first =
      Store a[j] first I[]       ; CHECK:     Store a[j] 7
      second = Load.I a[i] I[]   ; CHECK:     second = Load
      Return second
  )");
}

TEST(Loads, AFieldIsCarriedRoundALoopInAPhi) {
  expect_after({eliminate_loads}, R"(
    entry:
      o = Parameter.L
      Store o 3 Point.x
      Goto head
    head:                        ; CHECK:     Phi.I 3 more
      x = Load.I o Point.x       ; CHECK-NOT: Load
      If x < 100 body out
    body:
      more = Add.I x x
      Store o more Point.x
      Goto head
    out:
      Return
  )");
}

TEST(Loads, AnOverwrittenStoreGoesUnlessAGuardCouldShowIt) {
  expect_after({eliminate_loads}, R"(
    entry:
      o = Parameter.L
      a = Parameter.I
      Store o 1 Point.x          ; CHECK-NOT: Store o 1
      Store o 2 Point.x          ; CHECK:     Store o 2
      Guard a > 0
      Store o 3 Point.x          ; CHECK:     Store o 3
      Return
  )");
}

TEST(Threading, AnInlinedBooleanIsNeverMade) {
  expect_after({thread_jumps}, R"(
    entry:
      a = Parameter.I
      If a < 5 small large       ; CHECK:     If a < 5
    small:
      Goto join
    large:
      Goto join
    join:                        ; CHECK-NOT: Phi
      flag = Phi.I 1 0           ; CHECK-NOT: If
      If flag == 0 no yes
    no:
      Return a
    yes:
      Return flag                ; CHECK:     Return 1
  )");
}

TEST(Threading, AValueOfTheCopiedBlockReachesItsStatesThroughAPhi) {
  expect_after({thread_jumps}, R"(
    entry:
      a = Parameter.I
      b = Parameter.I
      If a < 5 small large
    small:
      Goto join
    large:
      Goto join
    join:
      value = Phi.I 1 b
      If value == 0 no yes       ; CHECK: If b == 0
    no:
      Return a
    yes:                         ; CHECK: Phi.I b 1
      Poll @(value)              ; CHECK: Poll @:0(v
      Return a
  )");
}

TEST(Escape, ALocalObjectLosesItsLockAndLivesOnInStates) {
  expect_after({replace_objects}, R"(
    entry:
      a = Parameter.I
      o = New.L =Point           ; CHECK-NOT: New
      Store o a Point.x          ; CHECK-NOT: Monitor
      MonitorEnter o
      Guard a > 0 @(o)           ; CHECK:     Point{a}#1
      MonitorExit o              ; CHECK-NOT: Monitor
      x = Load.I o Point.x
      y = Load.I o Point.y
      sum = Add.I x y
      Return sum                 ; CHECK:     Return a
  )");
}

TEST(Escape, AnObjectIsAllocatedOnlyWhereItEscapes) {
  expect_after({replace_objects}, R"(
    entry:
      a = Parameter.I
      o = New.L =Point           ; CHECK-NOT: New
      Store o a Point.x
      If a < 0 rare usual        ; CHECK:     If a < 0
    rare x0.01:
      Checkpoint @(o)            ; CHECK:     New.L =Point non-null @:0(Point{a})
      Return o                   ; CHECK:     Store v* a Point.x
    usual x0.99:
      Return null
  )");
}

TEST(Escape, AnObjectThatIsUsedAfterItMayHaveEscapedStays) {
  expect_after({replace_objects}, R"(
    entry:
      holder = Parameter.L
      o = New.L =Point           ; CHECK: o = New
      If holder != null rare usual
    rare x0.01:
      Checkpoint @(o)
      Store holder o Point.next
      Goto join
    usual x0.99:
      Goto join
    join:
      x = Load.I o Point.x       ; CHECK: Load.I o
      Return x
  )");
}

TEST(Escape, ObjectsInsideObjectsAndArraysComeApart) {
  expect_after({replace_objects}, R"(
    entry:
      a = Parameter.I
      array = NewArray.L [I 2    ; CHECK-NOT: New
      Store array[1] a I[]
      o = New.L =Point
      Store o array Point.next
      Poll @(o)                  ; CHECK:     Point{[I{a}}
      inner = Load.L o Point.next
      element = Load.I inner[1] I[]
      Return element             ; CHECK:     Return a
  )");
}

TEST(Escape, AnAccumulatorIsAllocatedOnceAfterItsLoop) {
  expect_after({replace_objects}, R"(
    entry:
      first = New.L =Point       ; CHECK-NOT: New
      Goto head
    head x100:
      sum = Phi.L first next     ; CHECK:     Phi.I 0 more
      x = Load.I sum Point.x
      If x < 100 body out
    body x99:
      more = Add.I x 1
      next = New.L =Point        ; CHECK-NOT: New
      Store next more Point.x
      Goto head
    out:                         ; CHECK:     out <- head
      Checkpoint @(sum)          ; CHECK:     New
      Return sum
  )");
}

TEST(Peeling, AnAccumulatorThatStartsElsewhereIsNotAllocatedInItsLoop) {
  expect_after({peel_loops, replace_objects}, R"(
    entry:
      first = Parameter.L
      Goto head
    head x100:                   ; CHECK-NOT: New
      sum = Phi.L first next     ; CHECK:     head <-
      x = Load.I sum Point.x     ; CHECK-NOT: New
      If x < 100 p0.99 body out
    body x99:
      more = Add.I x 1
      next = New.L =Point
      Store next more Point.x
      Poll @(next)               ; CHECK:     Poll @:0(Point{more})
      Goto head
    out:
      Checkpoint @(sum)          ; CHECK:     New
      Return sum                 ; CHECK:     Phi.L
  )");
}

TEST(Escape, AnObjectWithTwoNamesAfterAMergeKeepsItsIdentity) {
  expect_after({replace_objects}, R"(
    entry:
      a = Parameter.I
      first = New.L =Point       ; CHECK: first = New
      If a < 0 same other
    same x0.5:
      Goto join
    other x0.5:
      second = New.L =Point
      Goto join
    join:
      either = Phi.L first second
      Store either a Point.x
      x = Load.I first Point.x   ; CHECK: Load.I first
      Return x
  )");
}

// A loop over `i` from 0 to `n`, entered with a checkpoint.
std::string loop(const std::string& before, const std::string& body, const std::string& step = "1",
                 const std::string& poll = "Poll @(a next)") {
  return R"(
    entry:
      a = Parameter.L
      b = Parameter.L
      n = Parameter.I
      k = Parameter.I
  )" + before +
         R"(
      Checkpoint @(a n)
      Goto head
    head x1001:
      i = Phi.I 0 next
      If i < n body out
    body x1000:
  )" + body +
         "\n next = Add.I i " + step + "\n" + poll + R"(
      Goto head
    out:
      Return i
  )";
}

TEST(Hoisting, GuardsAndLoadsLeaveTheLoopInItsFirstState) {
  expect_after({hoist_invariants}, loop("", R"(
      Guard a != null null-check   ; CHECK: Guard a != null hoisted @:0(a n)
      x = Load.I a Point.x         ; CHECK: x = Load
      Store b x Point.y            ; CHECK: head <-
      y = Load.I a Point.y         ; CHECK: y = Load
      Store b[i] y I[]
  )"));
}

TEST(Hoisting, ALoadStaysBelowATestOfItsBaseThatStays) {
  expect_after({hoist_invariants}, loop("", R"(
      other = Load.L b[i] L[]      ; CHECK: head <-
      Guard a == other
      x = Load.I a Point.x         ; CHECK: x = Load
      Store b x Point.y
  )"));
}

TEST(Peeling, ALoopWhoseCallHasAHandlerIsLeftAlone) {
  expect_after({peel_loops}, R"(
    entry:
      Goto head
    head x3:
      i = Phi.I 0 next           ; CHECK: i = Phi.I 0 next
      If i < 2 body out
    body x2:
      Call
      MayThrow latch handler
    latch x2:
      next = Add.I i 1
      Goto head
    handler:
      exception = Caught.L
      Unwind exception
    out:
      Return
  )");
}

TEST(Peeling, ALoopOfThreeIterationsVanishes) {
  expect_after({peel_loops}, R"(
    entry:
      a = Parameter.L
      Goto head
    head x4:                     ; CHECK-NOT: Phi
      i = Phi.I 5 next           ; CHECK:     Store a[5]
      If i >= 1 body out         ; CHECK:     Store a[3]
    body x3:                     ; CHECK:     Store a[1]
      Store a[i] 0 I[]           ; CHECK-NOT: Store
      next = Add.I i -2
      Goto head
    out:
      Return
  )");
}

TEST(Hoisting, AnElementOfAnotherArrayIsGuessedNotToBeStoredInto) {
  expect_after({hoist_invariants}, loop("", R"(
      factor = Load.I a[k] I[]     ; CHECK: Guard a != b aliased
      Store b[i] factor I[]        ; CHECK: factor = Load
                                   ; CHECK: head <-
  )"));
}

TEST(Hoisting, AnElementTakesABoundsCheckWithIt) {
  expect_after({hoist_invariants}, loop("", R"(
      first = Load.L a[0] L[]      ; CHECK: Guard * hoisted
      Store b first Point.next     ; CHECK: first = Load
                                   ; CHECK: head <-
  )"));
}

TEST(Ranges, ACheckOfTheCounterBecomesOneOfTheLimitAndThePollGoes) {
  expect_after({eliminate_range_checks}, loop("length = ArrayLength.I a", R"(
      Guard i u< length bounds     ; CHECK:     Guard n <= length range @:0(a n)
      ; CHECK:     Guard n <= * long-loop
      Store a[i] 0 I[]             ; CHECK:     i = Phi.I 0 next [0..]
                                   ; CHECK-NOT: Guard
                                   ; CHECK-NOT: Poll
  )"));
}

TEST(Ranges, AnOffsetIsAddedInSixtyFourBits) {
  expect_after({eliminate_range_checks}, loop("length = ArrayLength.I a", R"(
      index = Add.I i k            ; CHECK:     Add.J
      Guard index u< length bounds ; CHECK:     Guard k >= 0 range
      Store a[index] 0 I[]         ; CHECK:     Guard * range
                                   ; CHECK:     Guard * long-loop
                                   ; CHECK-NOT: Guard
  )"));
}

TEST(Ranges, ALongLoopPollsBetweenStrips) {
  expect_after({eliminate_range_checks}, std::regex_replace(loop("", R"(
      ; CHECK:     Min.I * n
      ; CHECK:     head <-
      ; CHECK-NOT: Poll
      ; CHECK:     If i < n
      ; CHECK:     Poll @:0(a i)
  )"),
                                                            std::regex("x100"), "x100000"));
}

TEST(Ranges, ALongStepMustNotOverflowAndALoopWithACallKeepsItsPoll) {
  expect_after({eliminate_range_checks}, loop("", R"(
      Call; CHECK: Guard n <= 2147483640 range
      ; CHECK: Poll
  )",
                                              "8"));
}

TEST(Ranges, AnIndexThatIsNotMonotoneKeepsItsCheck) {
  expect_after({eliminate_range_checks}, loop("length = ArrayLength.I a", R"(
      index = Xor.I i k
      Guard index u< length bounds ; CHECK: Guard index u< length
  )"));
}

std::string diamond(const std::string& probability, const std::string& values) {
  return R"(
    entry:
      a = Parameter.I
      b = Parameter.I
      If a < b )" +
         probability + R"( less more
    less:
      twice = Add.I a a
      Goto join
    more:
      Goto join
    join:
      Return chosen
      chosen = Phi.I )" +
         values;
}

TEST(Selects, OnlyAnUnpredictableBranchBecomesAMove) {
  expect_after({make_selects}, diamond("p0.4", "twice b ; CHECK: Select.I a < b twice b"));
  expect_after({make_selects}, diamond("p0.01", "twice b ; CHECK-NOT: Select"));
}

TEST(Selects, AChoiceOfTheComparedValuesIsAnExtremum) {
  expect_after({remove_dead_code, make_selects}, diamond("p0.01", "a b ; CHECK: Min.I a b"));
  expect_after({remove_dead_code, make_selects}, diamond("p0.01", "b a ; CHECK: Max.I b a"));
}

TEST(Unrolling, TheNewLoopPollsOnceAndHandsItsCounterOn) {
  expect_after({unroll_loops, simplify}, loop("", R"(
      Store a[i] k I[]             ; CHECK:     Store
                                   ; CHECK-NOT: Poll
                                   ; CHECK:     Store
                                   ; CHECK:     Poll
                                   ; CHECK:     i = Phi.I v
  )"));
}

TEST(Splitting, EachFrequentPathGetsItsOwnCopyOfTheNextTest) {
  expect_after({split_merges}, loop("", R"(
      If i < k p0.5 small large
    small x500:
      Goto join
    large x500:
      Goto join
    join x1000:
      value = Phi.I n k
      If value == i p0.001 found latch  ; CHECK: If * == i
    found:                              ; CHECK: If * == i
      Return value
    latch x1000:
  )"));
}

TEST(Vectorizing, ElementsAtTheCounterNeedNoTestOfTheArrays) {
  expect_after({vectorize_loops}, loop("", R"(
      element = Load.I a[i] I[]    ; CHECK-NOT: Select
      sum = Add.I element k        ; CHECK:     Broadcast.Ix* k
      Store b[i] sum I[]           ; CHECK:     Add.Ix
                                   ; CHECK:     EndVectors
  )",
                                       "1", ""));
}

TEST(Vectorizing, AStoreAheadOfALoadIsTestedOrRefused) {
  expect_after({vectorize_loops}, loop("", R"(
      element = Load.I a[i] I[]
      ahead = Add.I i 1
      Store b[ahead] element I[]   ; CHECK: Select.I a == b -2147483648
  )",
                                       "1", ""));
  expect_after({vectorize_loops}, loop("", R"(
      element = Load.I a[i] I[]
      ahead = Add.I i 1
      Store a[ahead] element I[]   ; CHECK-NOT: EndVectors
  )",
                                       "1", ""));
}

}  // namespace
}  // namespace demi::jit::test
