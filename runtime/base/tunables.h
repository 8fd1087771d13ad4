// Every threshold that a policy rests on, with its reason. Changing one may change speed or size, but never a result.
#pragma once

#include <cstddef>
#include <cstdint>

// clang-format off
//  type, name, default, reason
#define DEMI_TUNABLES(X) \
  /* Records and tables. */ \
  X(size_t, kFirstArenaChunk, 3 << 10, "Bytes that a loader or a small hidden class needs, so that little is wasted.") \
  X(size_t, kLargestArenaChunk, 256 << 10, "With chunks of so many bytes, taking the lock for one costs nothing.") \
  X(size_t, kArenaGrowthDivisor, 4, "The next chunk is this fraction of the arena, which bounds what lies unused.") \
  X(size_t, kOwnChunkDivisor, 8, "A record over this fraction of a chunk gets its own, so that the rest is not lost.") \
  X(size_t, kMostMembersToScan, 48, "Up to this many members of a class, a scan beats hashing their names.") \
  X(uint32_t, kInterfaceProbes, 4, "Slots of an interface table that are tried, before the shared table is quicker.") \
  X(size_t, kFirstInternSweep, 8192, "Fewer interned strings are not worth a search for the dead ones.") \
  X(size_t, kSharedTraces, 16, "The longest traces that are remembered: enough for the frames of one recursion.") \
  /* Threads. */ \
  X(int, kShortestSpin, 4, "Pauses before the second look at what a thread waits for; each later wait doubles.") \
  X(int, kLongestSpin, 128, "Up to these, spinning takes about as long as sleeping and waking would.") \
  X(size_t, kPieceBytes, 2 << 20, "Work between two polls: a millisecond or two of the slowest kernel.") \
  X(int, kProcessorCountMillis, 20, \
    "The number of processors is believed for so long, since asking takes a system call.") \
  X(int, kFirstLockSpin, 32, "Pauses before a second look at a held lock: its owner gets work done meanwhile.") \
  X(int, kLastLockSpin, 512, "Up to these, since a sleeper costs the owner a system call.") \
  X(int64_t, kWakeSpinNanos, 30'000, "A wait that ends sooner is cheaper spun than slept.") \
  X(size_t, kSpareThreadMappings, 8, "Ended threads whose memory is kept for the next to start.") \
  /* Kernels. */ \
  X(size_t, kLongRunBytes, 128, "A shorter run does not repay the call of the wide loop.") \
  X(int32_t, kMostStepsOfPlainProduct, 1 << 20, \
    "The product of two lengths that are multiplied at once, while the world cannot stop.") \
  /* The interpreter. */ \
  X(uint32_t, kHeatOfCall, 4, "A call warms a method as much as this many turns of a loop.") \
  X(uint32_t, kWarmHeat, 48, "A method that has run so much repays a second translation, which profiles.") \
  X(int, kLongestRun, 32, "Instructions that the analysis of a frame replays, at most, to answer for one offset.") \
  X(int, kProfiledClasses, 8, "Classes that a site's profile tells apart: as many as the compiler would test for.") \
  /* The heap. */ \
  X(size_t, kSmallestHeap, 2 << 20, "Bytes. A lower -Xmx is raised to it, so that the spaces stay whole pages.") \
  X(size_t, kSmallestBuffer, 2 << 10, "A thread's first allocation buffer, in bytes: most threads allocate little.") \
  X(size_t, kWastedBuffer, 1 << 10, "A buffer with more room left is kept when an object does not fit in it.") \
  X(size_t, kLargeObjectDivisor, 4, \
    "An object larger than this fraction of eden is too dear to copy, and starts old.") \
  X(size_t, kRoomAfterAnObject, 8 << 20, \
    "What a large object must leave of a limit on mappings, for the rest of the VM.") \
  X(size_t, kShortCopy, 32, "Every object is copied as if it had so many bytes, which spares a loop for most.") \
  X(size_t, kSmallestEden, 4 << 20, "Its first size, since a short program should touch little memory.") \
  X(size_t, kEdenDivisor, 4, \
    "Eden takes at most this fraction of the heap, and old objects leave it as much of what is free.") \
  X(int64_t, kFairShare, 50, "Collections may take one part in this many of the time.") \
  X(int64_t, kNanosPerNewByte, 1, \
    "About what first touching memory costs. Eden doubles once collections have cost that much beyond their share.") \
  X(double, kLeastDeadShare, 0.15, \
    "A larger eden saves little where everything lives on, but that may be about to die.") \
  X(int64_t, kCheapShare, 400, "A collection that takes less than one part in this many of the time is cheap.") \
  X(int, kCheapRun, 16, "Eden halves after so many cheap collections in a row; fewer may be a lull.") \
  X(size_t, kOldGrowthFactor, 2, "The old space grows to so many times its live data, which pays for marking that.") \
  X(size_t, kLeastOldGrowth, 16 << 20, \
    "And by at least so many bytes, since even a small full collection visits every class.") \
  X(size_t, kLeastRecordGrowth, 16 << 20, "Likewise the records that could be unloaded, or by as much as they are.") \
  X(size_t, kRecordGrowthDivisor, 2, "Or by this fraction of the live heap, which unloading them must mark too.") \
  X(size_t, kLeastFreeDivisor, 64, \
    "With less than this fraction of the heap free, a program would do little but collect.") \
  X(size_t, kReserveDivisor, 4, "This fraction of that is kept for objects that compiled code never allocated.") \
  X(int64_t, kPatienceMillis, 250, "How long a collection that can be skipped waits for critical sections to end.") \
  X(size_t, kStressEdenDrift, 8 << 20, \
    "Under --gc-stress each eden starts where the last ended, for so many bytes: a stale pointer finds poison.") \
  X(size_t, kStressCheckBytes, 64 << 10, \
    "And each collection pays for checking so much of the heap, so that a long run ends.") \
  X(size_t, kStreamedBytes, 1 << 20, "So much is zeroed past the cache, which is three times as fast as missing it.") \
  X(size_t, kMostOldStretch, 4, \
    "While large objects make full collections dear, the old space grows up to so many times as far.") \
  X(size_t, kZeroedAtOnce, 8 << 10, \
    "Of a buffer: allocation prefetches so far ahead, and both parts fit the first cache.") \
  X(size_t, kBuffersInEden, 64, "A buffer doubles up to this fraction of eden, so that many threads waste little.") \
  X(size_t, kLongestBuffer, 256 << 10, "And up to so many bytes, of which little prefetches another thread's.") \
  /* Tiers. */ \
  X(uint32_t, kQuickDivisor, 20, \
    "The quick compile comes at this fraction of --jit-threshold: soon, for it costs little.") \
  X(uint32_t, kBackEdgesPerCall, 10, "So many back edges make a method as hot as one call does.") \
  X(uint32_t, kRetryThresholds, 4, \
    "A method in its last tier asks again after this many thresholds, in case it got no code.") \
  X(uint32_t, kLoopChecks, 4, \
    "A running loop looks for better code this often in each threshold's worth of back edges.") \
  X(uint32_t, kRareCalls, 2, \
    "A method that was called no more often may never be again, so only its loop is compiled.") \
  X(uint32_t, kFullFailures, 2, "Failed guesses before full code is compiled again; the first may be chance.") \
  X(uint32_t, kQuickFailures, 24, "The same for quick code, which will soon be replaced anyway.") \
  X(uint32_t, kCompilesPerDoubling, 2, "The allowance doubles after so many compiles, so that they die down.") \
  X(uint32_t, kMostDoublings, 20, "It must not overflow.") \
  X(uint32_t, kLongLoop, 500, "Back edges in one activation that make even one failure worth a compile.") \
  X(uint32_t, kWrapperSampling, 61, \
    "One native call in so many asks for a wrapper. A prime, so that no cycle of calls hides.") \
  X(uint32_t, kQuickUrgency, 16, "How much a quick compile is favoured in the queue, since it costs far less.") \
  X(int, kTriesWhenFull, 256, "While the code cache is full, only one request in so many is tried.") \
  X(size_t, kWorthReclaiming, 512 << 10, "Bytes of replaced code that are worth stopping the world for.") \
  X(uint32_t, kStressGap, 64, "--deopt-stress passes at most so many guards between two failures, at first.") \
  X(uint32_t, kStressFailuresPerStep, 8, "The gap grows by one after so many failures, so that a long run ends.") \
  X(uint32_t, kKeptHeatDivisor, 2, \
    "A profile that proved wrong keeps this fraction of a threshold, so that old and new weigh alike.") \
  X(uint32_t, kCodeBytesPerFailure, 4, "Compiling so many bytes of machine code takes as long as one failed guess.") \
  X(size_t, kRequestsPerCompiler, 8, "Another thread is started when so many requests wait for each that there is.") \
  X(int, kProcessorsPerCompiler, 2, "By default the program keeps the rest for itself.") \
  X(int, kMostCompilers, 8, "By default; more would wait for each other's locks, and each needs memory.") \
  /* Graph building. */ \
  X(size_t, kMaxBytecodes, 32000, "A larger method would hold up the queue for too long, and is interpreted.") \
  X(uint32_t, kMaxNodes, 150000, "Likewise for its graph.") \
  X(uint32_t, kMaxFrameWords, 4000, "A larger frame could pass the margin that the stack check leaves.") \
  X(uint32_t, kLeastSamples, 10, "Fewer say nothing about a branch or a class.") \
  X(double, kUnknownIterations, 8, "Of a loop without a profile: enough to count as hot, too few to unroll.") \
  X(double, kNeverProbability, 1e-4, "Of an exit that has never been taken, so that it is laid out last.") \
  X(double, kRareProbability, 0.001, "Of a case that has come, but must not shape the code.") \
  X(double, kUnusualProbability, 0.01, "Of an intrinsic's slow path.") \
  X(double, kOtherClassProbability, 0.1, "That an object is not of the class that its use suggests.") \
  X(double, kExceptionProbability, 0.05, "Of an instruction that has thrown; the profile does not count how often.") \
  X(double, kUnseenCasesShare, 1.0 / 256, \
    "Spread over a switch's cases, to keep its tree shallow where none was seen.") \
  X(int, kInlineRows, 8, \
    "The most rows of a new array of arrays that are allocated inline, each with its own code.") \
  X(int, kFactSearchSteps, 48, \
    "The simplifier passes over so many facts from elsewhere, which keeps its cost linear.") \
  X(int64_t, kLargestShiftedFactor, 1024, \
    "Below it, a factor one under a power of two is a shift and a subtraction.") \
  X(int, kInlineCopyValues, 16, \
    "So many fields or elements are copied one by one, which lets the copy stay in registers.") \
  X(int, kCallSiteGuesses, 8, \
    "A call site that has outdated so many compiles keeps changing, and its target is called indirectly.") \
  X(int, kLongRangeDepth, 3, "Enough for a sum of products of widened ints. Each level doubles the search.") \
  X(double, kEarlyDifferenceProbability, 0.8, \
    "So often two strings that are put in order differ in their first eight characters.") \
  X(int, kAddressDepth, 4, "Enough for a buffer's address, plus an offset, plus a scaled index.") \
  X(double, kDominantCase, 0.5, "A case with this share of a switch is tested before all others.") \
  X(double, kJumpTableBits, 2.9, \
    "Choosing a case tells this much, so that a tree would take about as many comparisons.") \
  X(int64_t, kJumpTableSparseness, 8, "A table may have this many entries for each range of keys.") \
  X(double, kPatternedShare, 0.35, \
    "If so many keys are changes that their history foretells, comparisons are predicted and a table is not.") \
  X(int32_t, kHashedConstantChars, 256, \
    "The compiler works out the hash of a constant string up to this length, which covers keys.") \
  X(size_t, kInlineTextBytes, 48, "A longer constant takes more code to store than a call to copy it.") \
  X(int, kGuardedCopyValues, 8, "The bytes of a long; more guards and moves would cost more than a call.") \
  X(double, kUtf16Probability, 0.2, "That a text is beyond Latin-1, where no profile says.") \
  X(size_t, kSideEntryGrowth, 8, \
    "Copies for side entries may make a method so many times as long: enough for any usual nest.") \
  X(size_t, kSideEntryBytes, 16000, "And longer by so many bytes, so that its graph is never too large.") \
  /* Class tests, chosen on processors that predict conditional branches far better than indirect ones. `demi-lab */ \
  /* dispatch` shows whether that holds on yours. */ \
  X(size_t, kAlwaysTested, 2, "So many class tests always beat the table.") \
  X(double, kLeastShareOfRest, 0.07, \
    "A further test slows all later classes, so it needs this share of what is left.") \
  X(double, kLeastFrequency, 0.002, "And this many calls for each entry of the method, to be worth its code.") \
  /* Inlining. Sizes are bytes of bytecode, and frequencies are calls for each entry of the compiled method. */ \
  X(size_t, kTrivialBytes, 12, "No larger than the call, so always worth it.") \
  X(size_t, kWarmBytes, 40, "Worth it at a warm call.") \
  X(size_t, kHotBytes, 330, "Worth it at a hot call.") \
  X(size_t, kQuickBytes, 56, "Worth it in the quick tier, where it gives a helper a profile for each caller.") \
  X(double, kWarmFrequency, 0.01, "A rarer call gains too little.") \
  X(double, kHotFrequency, 0.2, "A call that is made this often is hot.") \
  X(uint32_t, kLargeGraph, 2500, "Past so many nodes, compile time and register pressure begin to tell.") \
  X(double, kHotInLargeGraph, 1, "So a call must then be made this often to be hot.") \
  X(uint32_t, kFullGraph, 7000, "Past so many nodes, only trivial and forced methods are inlined.") \
  X(uint32_t, kQuickGraph, 1200, "The same for the quick tier, which must stay quick.") \
  X(uint32_t, kOverfullGraph, 21000, "Past so many, not even those are, so that the method can still be compiled.") \
  X(uint32_t, kLargeCodeBytes, 2600, "A method with more machine code gains too little from being copied.") \
  X(int, kMaxDepth, 18, "Deep enough for a stream's pipeline. Each level adds to every frame state.") \
  X(int, kMaxTrivialDepth, 22, "An accessor at the deepest level should not be a call.") \
  X(int, kMaxQuickDepth, 4, "Each level needs profiles of its own.") \
  X(int, kMaxForcedDepth, 60, "Method handles nest deeply, but the compiler's stack is finite.") \
  X(int, kNewObjectRecursion, 4, "Copies of any recursive method whose argument is new, and so may need no allocation.") \
  X(double, kNewObjectFrequencyGain, 4, "Such a call counts as so many times more frequent.") \
  X(uint32_t, kNewObjectCodeGain, 3, "And its method may have so many times more code.") \
  X(size_t, kRecursiveBytes, 120, \
    "A recursive method is copied into itself as often as fits in this, and at least once.") \
  X(size_t, kMostRecursiveCopies, 3, "Each level of copies halves the calls, and may double the code.") \
  X(uint32_t, kCodeBytesPerBytecode, 6, \
    "A method whose machine code is smaller than this suggests has many bytes that never run.") \
  /* Passes. */ \
  X(int, kLoadSearchSteps, 160, \
    "Blocks and accesses that one load looks back through, which keeps the cost linear.") \
  X(size_t, kThreadedBlockNodes, 8, "The largest block that is worth copying to decide its test early.") \
  X(size_t, kThreadedHotNodes, 16, \
    "Or so large, for a hot path.") \
  X(int, kThreadingRounds, 4, "So many tests in a row may be decided so; each round simplifies the whole graph.") \
  X(double, kLeastProbability, 0.02, \
    "Of either side of a threaded test, since profiles of different sites disagree.") \
  X(double, kSplitShare, 0.25, \
    "Of a hot loop's iterations, that a second way into a merge needs to get its own copy.") \
  X(size_t, kPeeledNodes, 200, "The most code that is worth copying in front of one loop.") \
  X(size_t, kPeeledIterations, 8, "Enough for loops over coordinates and small tuples.") \
  X(int, kPeelingRounds, 2, "So deep a nest of loops may vanish, as over a small matrix.") \
  X(int, kVirtualArrayLength, 16, "A longer array's elements would not fit in registers.") \
  X(double, kEscapeShare, 0.9, \
    "An allocation moves to where its object escapes only if it then runs this much less.") \
  X(double, kHoistedShare, 0.2, "A hoisted value holds a register, so this share of the iterations must need it.") \
  X(double, kHoistedGuardRuns, 1.5, "A hoisted check runs at every entry, so it must have run this often for each.") \
  X(double, kPredicatedShare, 0.2, "Of the iterations, that must make a range check for it to be worth a guess.") \
  X(double, kPredicatedRuns, 3, "A predicate costs more than a check, so its loop must go round this often.") \
  X(int, kUnpolledNodes, 1 << 21, "Between two polls: a millisecond or two, or some tens if most miss the cache.") \
  X(double, kShortLoopShare, 1.0 / 16, \
    "A loop that runs less of that is guessed to stay short, which beats strips.") \
  X(double, kAnotherStrip, 0.01, "The probability that another strip follows. It makes the outer loop cold.") \
  X(double, kUnpredictableShare, 0.15, "A branch whose rarer side has this share loses to a conditional move.") \
  X(size_t, kSpeculatedNodes, 4, "If both its sides together, which then always run, are this small.") \
  X(size_t, kSelectsPerBranch, 3, "And it takes no more moves than this, each with its own comparison.") \
  X(int, kUnrollFactor, 4, "By then the loop's own test is a small part of its work.") \
  X(size_t, kUnrolledNodes, 80, "Likewise, whatever the factor.") \
  X(double, kUnrolledRounds, 6, "An unrolled loop must still go round this often, or its remainder does the work.") \
  X(double, kVectorRounds, 2, "Whole vectors that a loop must usually fill to repay its set-up.") \
  X(double, kUnswitchedShare, 0.5, \
    "Of the iterations, that must make an invariant test for it to be worth copies of the loop.") \
  X(double, kUnswitchedRounds, 8, "A loop that goes round less often saves too few tests.") \
  X(size_t, kUnswitchedNodes, 160, "In a larger loop, a test that is always predicted costs nothing worth a copy.") \
  X(int, kUnswitchingRounds, 2, "Each round may multiply the copies.") \
  X(double, kThreadedFrequency, 0.1, \
    "A path that runs less often gets no copy of a merge for what its own tests have proved.") \
  X(double, kHotPathFrequency, 4, "A path that runs so often in each call is hot.") \
  X(int, kDeferredChain, 6, "Each state that needs a chain of deferred operations describes all of it.") \
  X(double, kNarrowedRuns, 8, "A loop with a long counter must go round this often to repay its strips.") \
  X(size_t, kPartitionedNodes, 120, "The largest loop that is worth a copy to be rid of one test.") \
  X(double, kPartitionedRuns, 12, "A loop must go round this often to repay the start of a second one.") \
  X(double, kLeastPartShare, 1e-4, "Of its iterations, that each part is thought to get.") \
  X(int, kPartitionRounds, 2, "So many tests may leave a loop: enough for both edges of an array.") \
  X(int, kJammedIterations, 4, "So many floating additions can be under way at once.") \
  X(size_t, kJammedNodes, 80, "A larger nest has enough other work to do while it waits for a sum.") \
  X(double, kJammedRuns, 12, "The processor overlaps shorter inner loops by itself.") \
  X(double, kPromotedRuns, 6, "A loop that goes round less often may well not run at all, which fails a guess.") \
  X(double, kReducedVectorRounds, 3, \
    "Whole vectors that a loop must usually fill to repay folding them into one value.") \
  X(double, kAlignedVectors, 32, "With two more for each lane: those that a loop must store to repay aligning them.") \
  X(size_t, kLoopConstants, 4, "More would take the registers that a loop's own values need.") \
  X(size_t, kVectorizedNodes, 200, "A larger loop would keep most of its vectors in the frame.") \
  X(size_t, kSharedIndexes, 8, "Of a loop, that a later access may share: more would not stay in registers.") \
  X(int, kFusingDistance, 16, "Nodes that a value may move down past, to join its user.") \
  X(int, kObjectRounds, 12, "Objects inside objects, or in a chain of phis, come apart one level in each round.") \
  X(double, kMixedShare, 0.1, "Of the runs of a phi that also takes existing objects, that new ones need.") \
  X(double, kMixedEscapeShare, 0.5, "Each use of such a phi costs a test, so it must save more.") \
  X(int, kLockGapNodes, 48, "The most work that is taken into a locked region to join it to the next.") \
  X(int32_t, kLockedRounds, 32, "Iterations for which a loop keeps a lock: a power of two, and brief.") \
  X(double, kLockedCallShare, 0.1, "A loop with more calls may keep a lock for long, and gains little.") \
  /* The back end. */ \
  X(double, kColdShare, 0.02, \
    "Of its loop or its method: a rarer block gets its registers last, and is laid out last.") \
  X(double, kUsualShare, 0.25, \
    "A rarer call, edge or side of a branch should not decide the registers of the others.") \
  X(double, kStoreOnceShare, 0.99, \
    "A value whose spills run this share of its definition's runs is stored there instead.") \
  X(int, kPhiHintSteps, 3, "Phis that are followed in search of a register to prefer.") \
  X(int, kSpareLoopRegisters, 2, "Left free in front of a loop, for its own values.") \
  X(uint32_t, kLoopAlignment, 32, "Bytes that the processor fetches at once.") \
  X(double, kAlignedRounds, 4, "A loop that goes round less often does not repay its padding.") \
  X(double, kAlignedShare, 0.5, "The padding goes before its first block that has this share of the iterations.") \
  X(double, kSavedRegisterFrequency, 0.5, \
    "A register that must be saved first beats a slot in a block that runs this often for each call.") \
  X(double, kSurvivalFrequency, 2, "And beats storing a value round a call that is made this often.") \
  X(double, kRotatedRounds, 2.5, "A loop that goes round less often does not repay the jump into its middle.")
// clang-format on

namespace demi::tunables {

#define DEMI_TUNABLE(type, name, value, reason) inline constexpr type name = value;
DEMI_TUNABLES(DEMI_TUNABLE)
#undef DEMI_TUNABLE

}  // namespace demi::tunables
