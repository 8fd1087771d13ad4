// Tables for a terminal, and for a spreadsheet.
#include <fmt/format.h>

#include <algorithm>

#include "tools/lab/views/tables.h"

namespace demi::lab {
namespace {

// Names and source text must not steer the terminal.
std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, ' ');
  return text;
}

// In a terminal's columns, of which some characters take two.
size_t width_of(const std::string& text) {
  size_t limit = 2 * text.size() + 1;
  return limit - (fmt::formatted_size("{:{}}", text, limit) - text.size());
}

std::string styled(const std::string& text, const char* style, bool with_colour) {
  return with_colour ? fmt::format("\033[{}m{}\033[0m", style, text) : text;
}

struct Column {
  size_t width = 0;
  bool is_numeric = false;
};

std::vector<Column> columns_of(const Table& table) {
  std::vector<Column> columns;
  auto measure = [&](const Words& row) {
    if (row.size() == 1) return;
    columns.resize(std::max(columns.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) columns[i].width = std::max(columns[i].width, width_of(printable(row[i])));
  };
  measure(table.headings);
  std::ranges::for_each(table.rows, measure);
  for (size_t i = 0; i < columns.size(); ++i) columns[i].is_numeric = is_numeric(table, i);
  return columns;
}

std::string aligned(const Words& row, const std::vector<Column>& columns) {
  if (row.size() == 1) return "  " + printable(row[0]);
  std::string line;
  for (size_t i = 0; i < row.size(); ++i) {
    std::string cell = printable(row[i]), padding(columns[i].width - width_of(cell), ' ');
    line += "  " + (columns[i].is_numeric ? padding + cell : cell + padding);
  }
  return line.erase(line.find_last_not_of(' ') + 1);
}

std::string csv_field(const std::string& text) {
  // A spreadsheet would take these for the start of a formula.
  size_t first = text.find_first_not_of(' ');
  bool is_number = text.size() > 1 && text.find_first_not_of("0123456789.", 1) == std::string::npos && text[0] == '-';
  bool is_formula =
      first != std::string::npos && std::string_view("=+-@\t\r").find(text[first]) != std::string::npos && !is_number;
  if (!is_formula && text.find_first_of(",;\"\r\n") == std::string::npos) return text;
  std::string field = is_formula ? "\"'" : "\"";
  for (char character : text) field.append(character == '"' ? 2 : 1, character);
  return field + '"';
}

std::string csv_line(Words row) {
  std::ranges::transform(row, row.begin(), csv_field);
  return fmt::format("{}\n", fmt::join(row, ","));
}

}  // namespace

bool is_numeric(const Table& table, size_t column) {
  auto holds_number = [&](const Words& row) {
    return row.size() == 1 || column >= row.size() ||
           row[column].find_first_not_of("0123456789.,%±- ") == std::string::npos;
  };
  return std::ranges::all_of(table.rows, holds_number);
}

std::string to_text(const std::vector<Table>& tables, bool with_colour) {
  std::string text;
  for (const Table& table : tables) {
    if (table.rows.empty()) continue;
    std::vector<Column> columns = columns_of(table);
    text += (text.empty() ? "" : "\n") + styled(printable(table.title), "1", with_colour) + "\n";
    if (!table.headings.empty()) text += styled(aligned(table.headings, columns), "36", with_colour) + "\n";
    for (const Words& row : table.rows) text += aligned(row, columns) + "\n";
  }
  return text;
}

std::string to_csv(const Table& table) {
  std::string text = csv_line(table.headings);
  for (const Words& row : table.rows) text += csv_line(row);
  return text;
}

}  // namespace demi::lab
