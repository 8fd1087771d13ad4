// What `demi --journal` writes, and the lab's explorer reads: all that the compiler made during a run. It is large, so
// methods are named by their index and numbers lie in flat lists. docs/lab.md describes the fields.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tools/report/schema.h"

namespace demi::report {

// Four numbers for each place in a compilation: the index of the call at which its method is inlined, which comes
// earlier, or -1; the method; the offset; the line.
using Origins = std::vector<int>;
inline constexpr size_t kOriginSize = 4;

// Makes a list in which no origin comes twice.
class OriginWriter {
 public:
  // Returns its index.
  int add(int caller, int method, int bci, int line) {
    auto [known, is_new] = indexes_.try_emplace({caller, method, bci}, origins.size() / kOriginSize);
    if (is_new) origins.insert(origins.end(), {caller, method, bci, line});
    return known->second;
  }

  Origins origins;

 private:
  std::map<std::array<int, 3>, int> indexes_;
};

struct JournalMethod : Place {
  // "OFFSET LINE TEXT" for each instruction.
  std::string bytecode{};
};

// See jit::GraphHistory.
struct JournalPass {
  std::string name;
  std::string changes;
};

struct JournalGraphs {
  Origins origins;
  std::vector<JournalPass> passes;
};

// As it was when it was replaced or discarded, or else at the end.
struct JournalCode {
  uint64_t address = 0;
  std::vector<uint8_t> bytes;
  Origins origins;
  // Pairs of an offset, ascending, and the origin that holds from there on.
  std::vector<int> positions;
  std::vector<CodeName> names;
};

// Either part is empty if the journal's limit left it out.
struct JournalCompilation {
  uint32_t number = 0;
  JournalGraphs graphs;
  JournalCode code;
};

struct Journal {
  int format = kFormat;
  int64_t duration_ns = 0;
  // Those that ran, or were compiled or inlined.
  std::vector<JournalMethod> methods;
  std::vector<JournalCompilation> compilations;
  // Of the stubs, which any code may call.
  std::vector<CodeName> names;
};

std::string to_text(const Journal& journal);
// Throws if the text is no journal.
Journal parse_journal(const std::string& text);

}  // namespace demi::report
