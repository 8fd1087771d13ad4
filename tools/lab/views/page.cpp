// The HTML page.
#include "tools/lab/views/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "tools/lab/views/event_tables.h"
#include "tools/lab/views/flame_graph.h"
#include "tools/lab/views/tables.h"

namespace demi::lab {
namespace {

constexpr const char* kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Demitasse lab</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; margin: 2rem; }
h2 { border-bottom: 2px solid #6f4e37; margin-top: 2.5rem; }
h3 { margin-bottom: 0; }
.beside { display: flex; flex-wrap: wrap; gap: 2rem; }
.beside > article { flex: 1 1 34rem; min-width: 0; overflow-x: auto; }
.tables { display: flex; flex-wrap: wrap; gap: 0 2rem; align-items: flex-start; }
.origin { color: #666; margin-top: 0; overflow-wrap: anywhere; }
svg { max-width: 100%; height: auto; }
table { border-collapse: collapse; margin: 1rem 0; font: 13px/1.5 ui-monospace, monospace; }
caption { text-align: left; font: 600 14px system-ui, sans-serif; padding: .3rem 0; }
th, td { text-align: left; padding: 0 .6rem; vertical-align: top; white-space: pre-wrap; }
th { border-bottom: 1px solid #aaa; }
tbody tr:hover { background: #f4f0ec; }
.number { text-align: right; white-space: pre; }
.source td:first-child { color: #888; text-align: right; }
.source .site { background: #fff3d6; }
.source td:last-child { color: #6f4e37; }
</style>
<h1>Demitasse lab</h1>
)";

std::string table_html(const Table& table) {
  if (table.rows.empty() || table.is_drawing) return "";
  std::map<size_t, bool> numeric;
  auto row_html = [&](const Words& row, const char* tag) {
    std::string html = "<tr>";
    for (size_t i = 0; i < row.size(); ++i) {
      if (!numeric.contains(i)) numeric[i] = is_numeric(table, i);
      const char* attribute = row.size() == 1 ? " colspan=99" : numeric[i] ? " class=number" : "";
      html += fmt::format("<{0}{1}>{2}</{0}>", tag, attribute, escaped(row[i]));
    }
    return html + "</tr>\n";
  };
  std::string html = fmt::format("<table><caption>{}</caption><thead>{}</thead><tbody>", escaped(table.title),
                                 row_html(table.headings, "th"));
  for (const Words& row : table.rows) html += row_html(row, "td");
  return html + "</tbody></table>\n";
}

std::string source_html(const Source& source, const std::vector<report::Site>& sites) {
  std::map<size_t, Words> notes;
  for (const report::Site& site : sites) {
    if (!is_source_of(source, site)) continue;
    notes[site.line].push_back(
        fmt::format("{} × {}  {}", site.calls, site.callee.substr(site.callee.rfind('.') + 1), receiver_shares(site)));
  }
  std::string html = fmt::format("<table class=source><caption>{}</caption>\n", escaped(source.file));
  for (size_t line = 1; line <= source.lines.size(); ++line) {
    html +=
        fmt::format("<tr{}><td>{}</td><td>{}</td><td>{}</td></tr>\n", notes[line].empty() ? "" : " class=site", line,
                    escaped(source.lines[line - 1]), escaped(fmt::format("{}", fmt::join(notes[line], "\n"))));
  }
  return html + "</table>\n";
}

std::string figures_html(const Result& result) {
  if (const auto* grid = std::get_if<Grid>(&result.body)) return curves_chart(*grid);
  if (const auto* comparison = std::get_if<Comparison>(&result.body)) return comparison_chart(*comparison);
  if (const auto* benchmarks = std::get_if<Benchmarks>(&result.body)) return comparison_chart(*benchmarks);
  std::string html;
  if (const auto* sites = std::get_if<Sites>(&result.body)) {
    html = timeline_chart(*sites);
    for (const Source& source : sites->sources) {
      auto is_here = [&](const report::Site& site) { return is_source_of(source, site); };
      if (std::ranges::any_of(shown_sites(*sites), is_here)) html += source_html(source, sites->sites);
    }
  }
  return html;
}

std::string article_html(const NamedResult& named) {
  const Result& result = named.result;
  std::string origin =
      fmt::format("demi-lab {} · version {} · {}", fmt::join(result.arguments, " "), result.version, origin_of(result));
  std::string html = fmt::format("<article><h3>{}</h3><p class=origin>{}</p>\n{}<div class=tables>",
                                 escaped(named.name), escaped(origin), figures_html(result));
  for (const Table& table : view_of(result).tables) html += table_html(table);
  html += "</div>";
  // It may be very tall, so it comes after the tables.
  if (const auto* profile = std::get_if<Profile>(&result.body)) html += flame_graph(profile->samples);
  return html + "</article>\n";
}

std::string article_html(const NamedEvents& log) {
  Sites charted;
  std::ranges::copy_if(log.events, std::back_inserter(charted.events), is_about_code);
  std::string html =
      fmt::format("<article><h3>{}</h3>\n{}<div class=tables>", escaped(log.name), timeline_chart(charted));
  for (const Table& table : event_tables(log.events)) html += table_html(table);
  return html + "</div></article>\n";
}

std::string section_html(std::string_view heading, const std::string& articles) {
  return articles.empty() ? "" : fmt::format("<h2>{}</h2>\n<div class=beside>\n{}</div>\n", heading, articles);
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (char character : text) {
    switch (character) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"':
        safe += "&quot;";
        break;
        // XML has no way to write most control characters.
      default:
        safe += std::iscntrl(static_cast<unsigned char>(character)) != 0 && character != '\n' && character != '\t'
                    ? ' '
                    : character;
    }
  }
  return safe;
}

std::string to_page(const std::vector<NamedResult>& results, const std::vector<NamedEvents>& logs) {
  std::string html = kHead;
  for (std::string_view command : kCommands) {
    std::string articles;
    for (const NamedResult& named : results) {
      if (named.result.command() == command) articles += article_html(named);
    }
    html += section_html(command, articles);
  }
  std::string articles;
  for (const NamedEvents& log : logs) articles += article_html(log);
  return html + section_html("events", articles) + "</html>\n";
}

}  // namespace demi::lab
