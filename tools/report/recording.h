// What `demi --record-receivers` writes, and `demi-lab replay` replays. docs/lab.md describes the fields.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tools/report/schema.h"

namespace demi::report {

// At one site.
inline constexpr size_t kMostRecordedClasses = 256;
inline constexpr size_t kMostRecordedSites = 64;
// The calls in a window. A site with fewer in all is left out.
inline constexpr size_t kWindowCalls = 4096;

struct RecordedClass {
  std::string klass;
  // The class whose method it runs.
  std::string owner;
};

struct RecordedSite : Place {
  std::string callee;
  // "virtual" or "interface".
  std::string call;
  uint64_t calls = 0;
  // The commonest in the sequence first.
  std::vector<RecordedClass> receivers;
  // Indexes of receivers, as spell_sequence() gives them.
  std::string sequence;
};

struct Recording {
  // At every site, listed or not.
  uint64_t calls = 0;
  // The hottest first.
  std::vector<RecordedSite> sites;
  // The lab adds these: the words that named the program, and how that ended.
  std::vector<std::string> program{};
  int exit_status = 0;
};

// An index is a capital letter, from A for 0. Each further 26 put a small letter in front: 26 is "bA".
std::string spell_sequence(std::span<const uint8_t> indexes);
// Throws std::runtime_error if it is misspelt, or names a receiver that the site lacks.
std::vector<uint8_t> sequence_of(const RecordedSite& site);

std::string to_text(const Recording& recording);
// From what to_text() gave, or from a result of `demi-lab replay`. Throws std::runtime_error if the text is neither.
Recording parse_recording(const std::string& text);

}  // namespace demi::report
