// What `demi --report` writes, and what the lab and the tests read. A member's name is its JSON key, except that
// `klass` is "class". docs/lab.md describes the fields.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace demi::report {

inline constexpr int kFormat = 1;

// An instruction, or with no offset a method.
struct Place {
  std::string klass;
  std::string method;
  std::string descriptor;
  std::string file;
  int line = -1;
  int bci = -1;
  // In the JDK, not in the user's program.
  bool library = false;
};

// A call that the compiler inlined. It is less than a place, because a report has very many.
struct Caller {
  std::string klass;
  std::string method;
  int line = -1;
  int bci = -1;
  std::string descriptor{};
};

struct Decision : Place {
  std::string kind;
  int64_t time_ns = 0;
  int64_t duration_ns = 0;
  uint32_t compilation = 0;
  std::string choice;
  std::vector<std::string> classes;
  std::string reason;
  // If the place is inlined, the calls that lead to it: the compiled method's first.
  std::vector<Caller> callers;
  // What was inlined, or was not: "java.lang.String.charAt(I)C".
  std::string callee;
  // In a report of samples, one record stands for all the failures of a guess, or like changes to a cache.
  uint64_t times = 1;
};

struct Receiver {
  std::string klass;
  uint64_t count = 0;
};

struct Site : Place {
  std::string instruction;
  std::string callee;
  uint64_t calls = 0;
  uint64_t hits = 0;
  uint64_t misses = 0;
  // The commonest first.
  std::vector<Receiver> receivers;
  std::vector<Decision> history;
};

struct CodePosition : Place {
  uint32_t offset = 0;
  std::vector<Caller> callers{};
};

struct CodeName {
  uint64_t address = 0;
  std::string text;
};

// See jit::CodeListing. A stub has an empty place.
struct Code : Place {
  std::string title;
  std::string tier;
  uint32_t compilation = 0;
  int loop_bci = -1;
  uint64_t address = 0;
  std::vector<uint8_t> bytes;
  std::vector<CodePosition> positions;
  std::vector<CodeName> names;
  // It never ran: it was compiled for the report.
  bool compiled_at_exit = false;
};

// In `forwards`: a bridge method or a lambda only passes a call on, to these in turn. The last does the work.
struct MethodName {
  std::string klass;
  std::string name;
  std::string descriptor;
};

struct Slot {
  int index = 0;
  int offset = 0;
  std::string name;
  std::string descriptor;
  // Whose code runs, here and in the parent's slot.
  std::string owner;
  std::string parent_owner;
  // "inherited", "overrides" or "new".
  std::string origin;
  bool abstract = false;
  std::vector<MethodName> forwards;
};

struct InterfaceEntry {
  std::string interface;
  std::string name;
  std::string descriptor;
  int home_slot = 0;
  // One of these is empty.
  std::string owner;
  std::string error;
  std::vector<MethodName> forwards;
};

struct Unslotted {
  std::string name;
  std::string descriptor;
  std::string why;
  std::vector<MethodName> forwards;
};

struct ClassTables {
  std::string klass;
  std::string parent;
  std::vector<Slot> slots;
  std::vector<InterfaceEntry> interface_table;
  std::vector<Unslotted> no_slot;
};

// The search for one receiver class.
struct Lookup {
  std::string klass;
  std::vector<std::string> path;
  // One of these is empty.
  std::string owner;
  std::string error;
  std::vector<MethodName> forwards;
  // Of a lambda: "File.java:21", or without lines "Class.method".
  std::string made_at;
};

struct Call : Place {
  std::string instruction;
  int pool_index = 0;
  // The constant pool's entry.
  std::string named_class;
  std::string named_method;
  std::string named_descriptor;
  // The descriptors of the other methods of that name.
  std::vector<std::string> rivals;
  // Where resolution found the method, unless it failed.
  std::string owner;
  std::string error;
  // "resolution", "receiver" or "bootstrap".
  std::string bound_by;
  // Why no receiver is needed, if none is.
  std::string why;
  // "vtable" or "interface", and the slot in it.
  std::string table;
  int slot = -1;
  std::vector<Lookup> receivers;
  // Of the method, if no receiver is needed.
  std::vector<MethodName> forwards;
  // The call is in a bridge method, and not in the source.
  bool in_bridge = false;
};

// An activation in a sampled stack: of a Java method, or with an empty place of something else.
struct SampledFrame : Place {
  // "interpreter", "quick", "full" or "native"; empty if it is no Java method.
  std::string tier;
  // Into the frame before it in the stack.
  bool inlined = false;
  // Of the machine code that it runs in, or zero.
  uint32_t compilation = 0;
  // What is no Java method: a stub, a C function, "[collector]", "[truncated]", "[unknown]" and the like.
  std::string symbol;
};

struct SampledStack {
  std::string thread;
  // What the time was: "interpreter", "quick", "full", "native", "collector", "compiler" or "vm".
  std::string activity;
  // Indexes into Samples::frames, the outermost first. Never empty.
  std::vector<uint32_t> frames;
  uint64_t count = 0;
};

// Samples whose innermost compiled frame was at this instruction, or in a stub or a kernel that it calls.
struct SampledInstruction {
  uint32_t compilation = 0;
  uint32_t offset = 0;
  uint64_t count = 0;
};

// Each count is of intervals of one thread's processor time.
struct Samples {
  // Zero if the run was not sampled.
  int64_t interval_ns = 0;
  // How many times a stack was looked at. One look may count for several intervals.
  uint64_t taken = 0;
  std::vector<SampledFrame> frames;
  std::vector<SampledStack> stacks;
  std::vector<SampledInstruction> instructions;
};

struct Report {
  int format = kFormat;
  std::string version;
  // Whether the run used saved profiles and code: "off" or "on".
  std::string saved_code = "off";
  std::vector<Decision> events;
  // With --count-sites; the hottest first.
  std::vector<Site> sites;
  // With --report-code.
  std::vector<Code> code;
  // With --inspect.
  ClassTables tables;
  std::vector<Call> calls;
  // With --sample.
  Samples samples;
};

// Whether `wanted` is the class's name or the end of it, with dots or dollars: "Dog" and "Zoo.Dog" name "park.Zoo$Dog".
bool names_class(std::string wanted, std::string klass);
// Whether `where`, which is "File.java:21", "Class.method" or "method", names the place.
bool names_place(const std::string& where, const Place& place);

std::string to_text(const Report& report);
// Throws if the text is no report.
Report parse_report(const std::string& text);

}  // namespace demi::report
