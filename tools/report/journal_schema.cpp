// A journal as text.
#include <stdexcept>

#include "tools/report/compact_json.h"
#include "tools/report/journal_json.h"

namespace demi::report {

std::string to_text(const Journal& journal) {
  std::string text;
  write_compact(text, journal);
  text += '\n';
  return text;
}

Journal parse_journal(const std::string& text) {
  Journal journal;
  std::string_view rest = text;
  if (!read_compact(rest, journal)) throw std::runtime_error("the journal is not one that this version's demi wrote");
  return journal;
}

}  // namespace demi::report
