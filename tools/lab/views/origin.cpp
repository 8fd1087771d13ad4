// What every result shows beside its own tables: where it comes from, and whether it is whole.
#include <fmt/format.h>

#include "tools/lab/views/tables.h"

namespace demi::lab {

View view_of(const Result& result) {
  auto view = [&]<typename Body>(const Body& body) {
    View whole = view_of(body);
    const char* warning = std::is_base_of_v<Experiment, Body>
                              ? "Interrupted: some cells are missing, or have fewer processes."
                              : "Interrupted: this is only what the program had done by then.";
    if (!result.complete) whole.tables.insert(whole.tables.begin(), sentences("Incomplete", {warning}));
    return whole;
  };
  return std::visit(view, result.body);
}

std::string origin_of(const Result& result) {
  Words parts{result.date,
              result.commit.empty() ? "" : "commit " + result.commit,
              result.jdk.empty() ? "" : "JDK " + result.jdk,
              "saved code " + result.saved_code,
              result.processor,
              result.load ? fmt::format("load {:.2f} on {} CPUs", *result.load, result.cpus) : ""};
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, " · "));
}

std::string to_text(const Result& result, bool with_colour) {
  std::vector<Table> tables = view_of(result).tables;
  tables.push_back(sentences("Origin", {origin_of(result)}));
  return to_text(tables, with_colour);
}

}  // namespace demi::lab
