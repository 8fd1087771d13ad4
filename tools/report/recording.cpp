// The spelling of a sequence. The JSON is in schema.cpp.
#include "tools/report/recording.h"

#include <algorithm>
#include <stdexcept>

namespace demi::report {
namespace {

constexpr size_t kLetters = 26;

}  // namespace

std::string spell_sequence(std::span<const uint8_t> indexes) {
  std::string text;
  for (uint8_t index : indexes) {
    if (index >= kLetters) text += static_cast<char>('a' + index / kLetters);
    text += static_cast<char>('A' + index % kLetters);
  }
  return text;
}

std::vector<uint8_t> sequence_of(const RecordedSite& site) {
  std::vector<uint8_t> indexes;
  for (const char* letter = site.sequence.c_str(); letter != site.sequence.c_str() + site.sequence.size(); ++letter) {
    size_t base = *letter >= 'a' && *letter <= 'z' ? (*letter++ - 'a') * kLetters : 0;
    if (*letter < 'A' || *letter > 'Z' ||
        base + (*letter - 'A') >= std::min(site.receivers.size(), kMostRecordedClasses))
      throw std::runtime_error("the sequence at " + site.klass + "." + site.method + " names no receiver of that site");
    indexes.push_back(base + (*letter - 'A'));
  }
  return indexes;
}

}  // namespace demi::report
